//! A model's description, and simulating a batch of particles.

pub mod filament;
mod parameters;
mod series;
mod simulation;

pub use parameters::Parameters;
pub use series::{Series, check_times};
pub use simulation::{Failure, MAX_REPETITIONS, Sampling, Simulation};

use filament::Filament;

use crate::backend::{Interrupt, Launch, Runtime};
use crate::error::{Result, Status};

const MAX_PARTICLES: u64 = 1_000_000;
/// Particles times outputs: 2 GiB of means.
const MAX_VALUES: u64 = 1 << 28;

#[derive(Clone, Debug)]
pub struct Model {
    pub parameters: Parameters,
    pub filament: Filament,
}

impl Model {
    pub fn new(filament: Filament) -> Self {
        Self { parameters: filament::parameters(), filament }
    }

    /// The times of the outputs, in ms.
    pub fn times(&self) -> &[f64] {
        self.filament.times()
    }

    /// What drives the model: the calcium transient.
    pub fn input(&self) -> &Series {
        &self.filament.settings().calcium
    }

    /// The same model with its outputs at other times.
    pub fn at_times(&self, times: &[f64]) -> Result<Self> {
        let settings = filament::Settings { times: Some(times.into()), ..self.filament.settings().clone() };
        Ok(Self { parameters: self.parameters.clone(), filament: Filament::new(settings)? })
    }

    /// Refuses a parameter set that has no meaning. `owner` names it in the message.
    pub fn check_point(&self, point: &[f64], owner: impl std::fmt::Display) -> Result<()> {
        filament::check_point(point, owner)
    }

    /// Refuses more particles than one call may simulate. `argument` names the count in the message.
    pub fn check_batch(&self, particles: u64, argument: &str) -> Result<()> {
        let outputs = self.times().len() as u64;
        let most = MAX_PARTICLES.min(MAX_VALUES / outputs);
        if particles > most {
            return Err(Status::TooLarge.expected(
                argument,
                format!("at most {most} with {outputs} outputs"),
                particles,
            ));
        }
        Ok(())
    }

    /// Simulates the parameter sets that lie end to end in `points`.
    pub fn simulate(
        &self,
        points: &[f64],
        sampling: &Sampling,
        launch: &Launch,
        interrupt: Interrupt,
    ) -> Result<Simulation> {
        if points.is_empty() || !points.len().is_multiple_of(self.parameters.len()) {
            let expected = format!("whole sets of {} parameters", self.parameters.len());
            return Err(Status::WrongCount.expected("The particles", expected, format!("{} values", points.len())));
        }
        let particles = points.len() / self.parameters.len();
        self.check_batch(particles as u64, "The number of particles")?;
        sampling.check(particles)?;
        launch.check()?;
        for (index, point) in points.chunks(self.parameters.len()).enumerate() {
            self.check_point(point, format_args!("particle {}", index + 1))?;
        }
        let backend = Runtime::get().settle(launch.device)?;
        let mut simulation = Simulation::blank(particles, self.times().len(), sampling.repetitions, backend)?;
        self.filament.simulate(points, sampling, launch, interrupt, &mut simulation)?;
        Ok(simulation)
    }
}

//! A model's description, and simulating a batch of parameter sets.

pub mod filament;
mod identity;
mod parameters;
mod ranks;
pub mod schedule;
mod series;
mod sharing;
mod simulation;
pub mod user;

pub use parameters::Parameters;
pub use ranks::join_ranks;
pub use series::{Series, check_output_times};
pub use simulation::{Failure, MAX_REPETITIONS, Sampling, Simulation};

use std::borrow::Cow;
use std::fmt::Display;

use filament::{Filament, Protocol};
use sharing::Batch;
use user::UserModel;

use crate::backend::cluster::Cluster;
use crate::backend::compile::Compile;
use crate::backend::{Backend, Device, Interrupt, Launch, RunFacts, Runtime};
use crate::error::{Result, Status};

const MAX_SETS: u64 = 1_000_000;
/// Parameter sets times outputs, or times parameters: 2 GiB of means.
const MAX_VALUES: u64 = 1 << 28;

#[derive(Clone, Debug)]
pub enum Kind {
    Filament(Filament),
    User(UserModel),
}

#[derive(Clone, Debug)]
pub struct Model {
    pub parameters: Parameters,
    pub kind: Kind,
}

impl Model {
    pub fn new(filament: Filament) -> Self {
        Self { parameters: filament::parameters(), kind: Kind::Filament(filament) }
    }

    /// It is not compiled yet: see `prepare`.
    pub fn of_user(settings: user::Settings, parameters: Parameters) -> Result<Self> {
        Ok(Self { kind: Kind::User(UserModel::new(settings, parameters.len())?), parameters })
    }

    /// Whether the outputs lie at times, and not at pCa values.
    pub fn is_timed(&self) -> bool {
        !matches!(&self.kind, Kind::Filament(filament) if !filament.settings().protocol.is_timed())
    }

    /// Whether the outputs are worked out and not simulated, so that they have no noise and need no device.
    pub fn is_exact(&self) -> bool {
        matches!(&self.kind, Kind::Filament(filament) if filament.settings().protocol == Protocol::Pca)
    }

    /// Where the outputs lie: rising times in ms or, unless `is_timed`, pCa values in any order.
    pub fn times(&self) -> &[f64] {
        match &self.kind {
            Kind::Filament(filament) => filament.times(),
            Kind::User(user) => &user.settings().times,
        }
    }

    pub fn channels(&self) -> usize {
        match &self.kind {
            Kind::Filament(_) => 1,
            Kind::User(user) => user.settings().channels,
        }
    }

    /// The outputs of all channels.
    pub fn values(&self) -> usize {
        self.times().len() * self.channels()
    }

    /// The channels of what drives the model, all at the same times. A twitch's one is calcium.
    pub fn input(&self) -> &[Series] {
        match &self.kind {
            Kind::Filament(filament) => filament.transient().map_or(&[], std::slice::from_ref),
            Kind::User(user) => &user.settings().input,
        }
    }

    /// The work limit, and what it counts.
    pub fn max_events(&self) -> (f64, &'static str) {
        match &self.kind {
            Kind::Filament(filament) => (filament.settings().max_events, "state changes a second"),
            Kind::User(user) => (user.settings().max_events, "events a repetition"),
        }
    }

    pub fn compile(&self) -> Compile {
        match &self.kind {
            Kind::Filament(filament) => filament.settings().compile,
            Kind::User(user) => user.settings().compile,
        }
    }

    /// The same model with its outputs at other times. It must be timed.
    pub fn at_times(&self, times: &[f64]) -> Result<Self> {
        self.rebuilt(Some(times), self.compile())
    }

    pub fn compiled_as(&self, compile: Compile) -> Result<Self> {
        self.rebuilt(None, compile)
    }

    fn rebuilt(&self, times: Option<&[f64]>, compile: Compile) -> Result<Self> {
        let (parameters, times) = (self.parameters.clone(), times.map(Vec::from));
        match &self.kind {
            Kind::Filament(filament) => {
                let times = times.or_else(|| filament.settings().times.clone());
                let settings = filament::Settings { times, compile, ..filament.settings().clone() };
                Ok(Self { parameters, kind: Kind::Filament(Filament::new(settings)?) })
            }
            Kind::User(user) => {
                let times = times.unwrap_or_else(|| self.times().into());
                Self::of_user(user::Settings { times, compile, ..user.settings().clone() }, parameters)
            }
        }
    }

    /// Compiles a user's model for this device now, so that its mistakes show at once.
    pub fn prepare(&self, device: Device) -> Result<RunFacts> {
        match &self.kind {
            Kind::Filament(_) => Ok(RunFacts::default()),
            Kind::User(user) => user.prepare(device),
        }
    }

    /// Refuses a value that has no meaning for a parameter. `owner` says where it was given.
    pub fn check_value(&self, index: usize, value: f64, owner: impl Display) -> Result<()> {
        let name = &self.parameters.names[index];
        match &self.kind {
            Kind::Filament(_) => filament::check_value(index, value, format_args!("{name} of {owner}")),
            Kind::User(_) => user::check_value(value, format_args!("{name} of {owner}")),
        }
    }

    pub fn check_point(&self, point: &[f64], owner: impl Display) -> Result<()> {
        if point.len() != self.parameters.len() {
            let name = format!("The number of values in {owner}");
            return Err(Status::WrongCount.expected(name, self.parameters.len(), point.len()));
        }
        point.iter().enumerate().try_for_each(|(index, &value)| self.check_value(index, value, &owner))
    }

    /// Refuses more parameter sets than one call may simulate. `argument` names the count in the message.
    pub fn check_batch(&self, sets: u64, argument: &str) -> Result<()> {
        let (outputs, parameters) = (self.values() as u64, self.parameters.len() as u64);
        let most = MAX_SETS.min(MAX_VALUES / outputs.max(parameters));
        if sets > most {
            return Err(Status::TooLarge.expected(
                argument,
                format!("at most {most} with {outputs} outputs and {parameters} parameters"),
                sets,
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
            return Err(Status::WrongCount.expected(
                "The parameter sets",
                expected,
                format!("{} values", points.len()),
            ));
        }
        let sets = points.len() / self.parameters.len();
        self.check_batch(sets as u64, "The number of parameter sets")?;
        sampling.check(sets)?;
        launch.check()?;
        for (index, point) in points.chunks(self.parameters.len()).enumerate() {
            self.check_point(point, format_args!("parameter set {}", index + 1))?;
        }
        let backend = match launch.device {
            Device::Auto if self.is_exact() => Backend::Cpu,
            _ => Runtime::get().resolve_launch(launch)?,
        };
        let batch = Batch { places: (0..sets).collect(), points: points.into(), sampling: Cow::Borrowed(sampling) };
        let may_leave = !launch.stays_in_process
            && (self.is_worth_sharing(&batch) || self.sliced(&batch, backend, Cluster::get().ranks()).is_some());
        let mut simulation = match may_leave.then(|| Cluster::get().helpers()).flatten() {
            Some(helpers) => self.run_on_ranks(helpers, &batch, launch, backend, interrupt)?,
            None => self.run_in_process(&batch, launch, backend, interrupt)?,
        };
        simulation.blot_out_failures();
        if launch.means_only {
            Runtime::get().buffer_pool().keep(std::mem::take(&mut simulation.variance));
        }
        Ok(simulation)
    }
}

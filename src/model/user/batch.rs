//! Runs a user's model on a back end, and marks the parameter sets that fail.

use super::{UserModel, push_reals};
use crate::backend::job::{Blob, Fault, Job, Workload};
use crate::backend::{Backend, Interrupt, Launch, Runtime, Summary, cpu, interrupted};
use crate::error::{Error, Result, Status};
use crate::model::sharing::Batch;
use crate::model::{Failure, Simulation};

impl UserModel {
    /// Fills a blank `simulation`. The arguments have been checked.
    pub(in crate::model) fn simulate(
        &self,
        batch: &Batch,
        launch: &Launch,
        interrupt: Interrupt,
        simulation: &mut Simulation,
    ) -> Result<()> {
        let Batch { places, points, sampling } = batch;
        let (sets, precision) = (simulation.sets(), self.settings.code.precision());
        let stride = self.job.parameter_stride as usize;
        let padded = points
            .chunks(points.len() / sets)
            .flat_map(|point| point.iter().copied().chain(std::iter::repeat(f64::NAN)).take(stride));
        let mut parameters = Blob::default();
        push_reals(&mut parameters, precision, padded);
        let workload = Workload {
            program: &self.program,
            compile: self.settings.compile,
            constants: &self.constants,
            job: Job {
                first_repetition: sampling.first_repetition,
                repetitions: sampling.repetitions as u32,
                ..self.job
            },
            real_bytes: precision.bytes(),
            parameters: parameters.words(),
            seeds: &(0..sets).map(|set| sampling.seed_of(set)).collect::<Vec<_>>(),
        };
        let backend = simulation.backend;
        let mut deliver = |set: usize, outcome: std::result::Result<&[Summary], Fault>| {
            simulation.failures[set] = match outcome {
                Ok(summaries) => self.store(summaries, set, simulation),
                Err(fault) => self.failure_of(fault, places[set])?,
            };
            Ok(())
        };
        simulation.facts = match backend {
            Backend::Cpu => cpu::run_job(&workload, launch, interrupt, &mut deliver)?,
            Backend::Gpu => Runtime::get()
                .with_gpu_at(launch.gpus.first(), |gpu| gpu.run_job(&workload, launch, interrupt, &mut deliver))?,
        };
        Ok(())
    }

    /// The summaries have an output's channels together, and a simulation a channel's outputs.
    fn store(&self, summaries: &[Summary], set: usize, simulation: &mut Simulation) -> Failure {
        // One NaN or infinity among the repetitions reaches the mean.
        if !summaries.iter().fold(true, |finite, summary| finite & summary.mean.is_finite()) {
            return Failure::NotFinite;
        }
        let (outputs, channels, values) = (self.settings.times.len(), self.settings.channels, simulation.outputs);
        let per_degree = 1.0 / (simulation.repetitions - 1) as f64;
        for channel in 0..channels {
            let own = set * values + channel * outputs..set * values + (channel + 1) * outputs;
            let slots = simulation.mean[own.clone()].iter_mut().zip(&mut simulation.variance[own]);
            for ((mean, variance), summaries) in slots.zip(summaries.chunks_exact(channels)) {
                // Squares that overflow leave a NaN, which `min` makes infinite.
                (*mean, *variance) =
                    (summaries[channel].mean, summaries[channel].spread.min(f64::INFINITY) * per_degree);
            }
        }
        simulation.events[set] = summaries[values].mean;
        Failure::None
    }

    /// An index out of range is a mistake in the model and not in the parameter set, so it ends the call.
    fn failure_of(&self, fault: Fault, set: usize) -> Result<Failure> {
        let out_of_range = |what: &str, index: i32, limit: String| -> Error {
            Status::ModelIndex.error(format!(
                "For parameter set {}, '{}' used {what} {index}, but {limit}. Indices count from 0.",
                set + 1,
                self.settings.code.name()
            ))
        };
        let Job { outputs, channels, input_channels, arrays, .. } = self.job;
        Err(match fault {
            Fault::WorkLimit => return Ok(Failure::WorkLimit),
            Fault::BadDraw => return Ok(Failure::BadDraw),
            Fault::BadLattice => return Ok(Failure::BadLattice),
            Fault::DivisionByZero => return Ok(Failure::DivisionByZero),
            Fault::ArrayIndex => return Ok(Failure::ArrayIndex),
            Fault::NoSteadyState => return Ok(Failure::NoSteadyState),
            Fault::Crash => return Ok(Failure::Crash),
            Fault::Cancel => interrupted(),
            Fault::OutputIndex(index) => out_of_range("output", index, format!("Time or Outputs gives it {outputs}")),
            Fault::OutputChannel(index) => out_of_range("output channel", index, format!("Channels is {channels}")),
            Fault::InputChannel(index) if input_channels == 0 => {
                out_of_range("input channel", index, "it has no Input".into())
            }
            Fault::InputChannel(index) => out_of_range("input channel", index, format!("Input has {input_channels}")),
            Fault::DataArray(index) => out_of_range("data array", index, format!("Data has {arrays}")),
            Fault::DataIndex(index) => {
                out_of_range("a data array's element", index, "that lies outside the array".into())
            }
        })
    }
}

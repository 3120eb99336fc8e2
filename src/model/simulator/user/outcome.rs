//! Turns what a back end reports of a parameter set into its results, or its failure.

use super::settings::Settings;
use crate::backend::job::{Fault, Job};
use crate::backend::{Summary, interrupted};
use crate::error::{Error, Result, Status};
use crate::model::base::{Failure, Simulation};

/// The summaries have an output's channels together, and a simulation a channel's outputs.
pub fn store(settings: &Settings, summaries: &[Summary], set: usize, simulation: &mut Simulation) -> Failure {
    // One NaN or infinity among the repetitions reaches the mean.
    if !summaries.iter().fold(true, |finite, summary| finite & summary.mean.is_finite()) {
        return Failure::NotFinite;
    }
    let (outputs, channels, values) = (settings.times.len(), settings.channels, simulation.outputs);
    let per_degree = 1.0 / (simulation.repetitions - 1) as f64;
    for channel in 0..channels {
        let own = set * values + channel * outputs..set * values + (channel + 1) * outputs;
        let slots = simulation.mean[own.clone()].iter_mut().zip(&mut simulation.variance[own]);
        for ((mean, variance), summaries) in slots.zip(summaries.chunks_exact(channels)) {
            // Squares that overflow leave a NaN, which `min` makes infinite.
            (*mean, *variance) = (summaries[channel].mean, summaries[channel].spread.min(f64::INFINITY) * per_degree);
        }
    }
    simulation.events[set] = summaries[values].mean;
    Failure::None
}

/// An index out of range is a mistake in the model and not in the parameter set, so it ends the call.
pub fn failure_of(settings: &Settings, job: &Job, fault: Fault, set: usize) -> Result<Failure> {
    let out_of_range = |what: &str, index: i32, limit: String| -> Error {
        Status::ModelIndex.error(format!(
            "For parameter set {}, '{}' used {what} {index}, but {limit}. Indices count from 0.",
            set + 1,
            settings.code.name()
        ))
    };
    let Job { outputs, channels, input_channels, arrays, .. } = *job;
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
        Fault::DataIndex(index) => out_of_range("a data array's element", index, "that lies outside the array".into()),
    })
}

//! Turns what a back end reports of a parameter set into its failure.

use super::settings::Settings;
use crate::backend::interrupted;
use crate::backend::job::{Fault, Job};
use crate::error::{Error, Result, Status};
use crate::model::base::Failure;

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
        Fault::NotFinite => return Ok(Failure::NotFinite),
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

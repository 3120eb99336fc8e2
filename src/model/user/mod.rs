//! A model that the user wrote in CUDA C. See docs/models.md.

mod batch;
mod recording;
mod settings;

pub use settings::{Settings, output_steps};

use std::sync::Arc;

use super::Series;
use super::schedule::Schedule;
use crate::backend::compile::{Precision, Program};
use crate::backend::job::{Blob, Constants, Job};
use crate::backend::{Backend, Device, RunFacts, Runtime};
use crate::error::{Result, Status, exact};

/// NaNs that follow each parameter set's parameters, so that reading a little past the end fails visibly.
const PARAMETER_GUARD: usize = 4;
/// In ms: some hundreds of the engine's ticks.
const CLOSEST_LATTICE_OUTPUTS: f64 = 1e-5;

/// Checked settings, and what the back ends need of them.
#[derive(Clone, Debug)]
pub struct UserModel {
    settings: Settings,
    program: Program,
    constants: Constants,
    job: Job,
}

impl UserModel {
    pub fn new(settings: Settings, parameters: usize) -> Result<Self> {
        settings.check()?;
        let precision = settings.code.precision();
        let input_times = settings.input.first().map_or(&[][..], Series::times);
        let input = input_times.iter().chain(settings.input.iter().flat_map(Series::values));
        let ends = settings.data.iter().scan(0, |end, array| {
            *end += array.len() as u32;
            Some(*end)
        });
        let schedule = settings.code.uses_lattice().then(|| lattice_schedule(&settings)).transpose()?;

        let mut constants = Blob::default();
        let job = Job {
            times: push_reals(&mut constants, precision, settings.times.iter().copied()),
            input: push_reals(&mut constants, precision, input.copied()),
            data: push_reals(&mut constants, precision, settings.data.iter().flatten().copied()),
            data_starts: constants.push(&[0].into_iter().chain(ends).collect::<Vec<_>>()),
            schedule: constants.push(&schedule.map_or_else(Vec::new, |schedule| schedule.to_words())),
            work_limit: settings.max_events as u64,
            parameter_stride: (parameters + PARAMETER_GUARD).next_multiple_of(4) as u32,
            outputs: settings.times.len() as u32,
            channels: settings.channels as u32,
            input_samples: input_times.len() as u32,
            input_channels: settings.input.len() as u32,
            arrays: settings.data.len() as u32,
            input_density: match input_times {
                [first, .., last] => ((input_times.len() - 1) as f64 / (last - first)) as f32,
                _ => 0.0,
            },
            ..Job::default()
        };
        let sizes = vec![
            ("OUTPUTS", job.outputs),
            ("CHANNELS", job.channels),
            ("INPUT_SAMPLES", job.input_samples),
            ("INPUT_CHANNELS", job.input_channels),
            ("ARRAYS", job.arrays),
        ];
        let program = Program::of_user(Arc::clone(&settings.code), sizes, job.channels);
        Ok(Self { program, settings, constants: Constants::new(constants), job })
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn program(&self) -> &Program {
        &self.program
    }

    /// Compiles now what a simulation on this device would, so that mistakes show at once.
    pub fn prepare(&self, device: Device) -> Result<RunFacts> {
        let (runtime, mode) = (Runtime::get(), self.settings.compile);
        match runtime.resolve(device)? {
            Backend::Cpu => Ok(RunFacts::of(&runtime.host_builds().get(&self.program, mode)?)),
            Backend::Gpu => runtime.with_gpu(|gpu| gpu.prepare(&self.program, mode)),
        }
    }
}

/// As the model's `real`. Returns their offset.
fn push_reals(blob: &mut Blob, precision: Precision, values: impl Iterator<Item = f64>) -> u64 {
    match precision {
        Precision::Single => blob.push(&values.map(|value| value as f32).collect::<Vec<_>>()),
        Precision::Double => blob.push(&values.collect::<Vec<_>>()),
    }
}

/// A lattice starts at its input's first sample. Without an input it starts at 0, or at an earlier first output.
fn lattice_schedule(settings: &Settings) -> Result<Schedule> {
    let none = Series::new("Input", &[settings.times[0].min(0.0)], &[0.0])?;
    let input = match settings.input.as_slice() {
        [] => &none,
        [input] => input,
        more => return Err(Status::WrongShape.expected("A lattice's Input", "one channel", more.len())),
    };
    Schedule::check(input, &settings.times, |row| format!("Value {row} of a lattice's Input"))?;
    let is_too_close = |pair: &&[f64]| pair[0] != pair[1] && pair[1] - pair[0] < CLOSEST_LATTICE_OUTPUTS;
    if let Some(pair) = settings.times.windows(2).find(is_too_close) {
        let expected = format!("at equal times, or at least {} ms apart", exact(CLOSEST_LATTICE_OUTPUTS));
        return Err(Status::BadValue.expected(
            "A lattice's outputs",
            expected,
            format!("{} and {}", exact(pair[0]), exact(pair[1])),
        ));
    }
    Ok(Schedule::in_epochs(input, &settings.times))
}

/// Any finite value may have a meaning.
pub(super) fn check_value(value: f64, name: impl std::fmt::Display) -> Result<()> {
    if value.is_finite() { Ok(()) } else { Err(Status::BadValue.expected(name, "finite", exact(value))) }
}

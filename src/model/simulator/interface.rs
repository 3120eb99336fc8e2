//! What a protocol and a fit may ask of a simulator.

use std::fmt::{Arguments, Debug};

use crate::backend::compile::Program;
use crate::backend::{Device, RunFacts};
use crate::error::Result;
use crate::model::base::{Batch, Failure, Run, Sampling, Series, Simulation};

/// The time course that a protocol has a simulator run.
pub struct Stimulus {
    /// The run starts at its first sample.
    pub input: Series,
    /// Of the outputs.
    pub times: Vec<f64>,
    /// Whether all myosin lets go at the start.
    pub is_restretch: bool,
}

pub trait Simulator: Debug + Send + Sync {
    /// Fills a blank `simulation` with the mean and variance of each output. The batch has been checked.
    fn simulate(&self, batch: &Batch, run: &Run, simulation: &mut Simulation) -> Result<()>;

    /// Refuses a value that has no meaning for the parameter at `index`. `name` is for the message.
    fn check_value(&self, index: usize, value: f64, name: Arguments) -> Result<()>;

    /// What is compiled for the GPU.
    fn program(&self) -> Program;

    /// Compiles a user's code for this device now, so that its mistakes show at once.
    fn prepare(&self, _device: Device) -> Result<RunFacts> {
        Ok(RunFacts::default())
    }

    /// Whether a repetition is any code that the user wrote. A lattice runs on our own engine.
    fn runs_any_code(&self, _device: Device) -> Result<bool> {
        Ok(false)
    }

    /// The work of one repetition of the time course, from its `Simulation::events`. The unit is a random word.
    fn work(&self, events: f64) -> f64 {
        events
    }

    /// In proportion to the time that each parameter set will take, if that can be foreseen.
    fn forecast_work(&self, _points: &[f64]) -> Option<Vec<f32>> {
        None
    }

    /// For each parameter set, about the ms in which it forgets its start at this level of the input. It is infinite
    /// where that is too long to find.
    fn memory(&self, batch: &Batch, _level: f64, _run: &Run) -> Result<Vec<f64>> {
        Ok(vec![0.0; batch.places.len()])
    }

    fn as_solvable(&self) -> Option<&dyn Solvable> {
        None
    }

    fn as_summable(&self) -> Option<&dyn Summable> {
        None
    }

    fn as_muscle(&self) -> Option<&dyn Muscle> {
        None
    }
}

/// A simulator that adds up whole numbers. Its repetitions can be cut into slices (`Launch::slice_of`) without
/// changing a bit.
pub trait Summable {
    /// Turns the sums over all slices into what one run would have given.
    fn finish_sums(&self, sampling: &Sampling, simulation: &mut Simulation);
}

/// What the steady state at one calcium level says of the recovery from a restretch.
#[derive(Clone, Copy)]
pub struct RecoveryForecast {
    pub steady_force: f64,
    /// Of one repetition, where that force is simulated.
    pub steady_variance: f64,
    /// The ms that it takes to become steady, or 0 if it can start so.
    pub settling: f64,
    /// The ms in which force would return if it kept its starting speed.
    pub recovery_time: f64,
    /// State changes a second, or NaN.
    pub events: f64,
}

/// One for each calcium level, or why the parameter set cannot run.
pub type Forecasts = std::result::Result<Vec<RecoveryForecast>, Failure>;

/// One parameter set, restretched at one calcium level.
#[derive(Clone, Copy)]
pub struct Recovery<'a> {
    pub point: &'a [f64],
    pub calcium: f64,
    pub seed: u64,
    pub forecast: RecoveryForecast,
    /// How many ms it is followed for.
    pub horizon: f64,
}

/// A simulator whose input is calcium and whose first channel is force. Force-pCa, restretch and ktr need one.
pub trait Muscle {
    fn channels(&self) -> usize {
        1
    }

    /// Fills a blank `simulation` with the steady mean at each calcium level, channel after channel.
    fn fill_steady(&self, batch: &Batch, levels: &[f64], run: &Run, simulation: &mut Simulation) -> Result<()>;

    /// For each parameter set.
    fn forecast_recoveries(&self, batch: &Batch, levels: &[f64], run: &Run) -> Result<Vec<Forecasts>>;

    /// The work of so many state changes.
    fn work_of_changes(&self, changes: f64) -> f64;

    /// The step in ms, if time advances by one. Recoveries that run together must then have one horizon.
    fn fixed_step(&self) -> Option<f64>;

    /// Its sets are the recoveries, with the force at `samples` even times up to each one's horizon.
    fn run_recoveries(&self, recoveries: &[Recovery], samples: usize, run: &Run) -> Result<Simulation>;
}

/// A muscle whose steady state the host works out by itself, for any parameter set.
pub trait Solvable: Muscle {
    /// At a constant calcium level. `None` where there is no single steady state.
    fn steady_force(&self, point: &[f64], calcium: f64) -> Option<f64>;

    /// The state changes a second in that steady state, or NaN.
    fn steady_events(&self, point: &[f64], calcium: f64) -> f64;

    /// Whether more calcium can only raise the mean force at every later time.
    fn is_monotone(&self, point: &[f64]) -> bool;

    fn forecasts_of(&self, point: &[f64], levels: &[f64]) -> Forecasts;
}

//! Checks at a fit's best point that pacing has settled, and that a user's model did what it would do alone and on the
//! CPU.

use super::measure::Measured;
use crate::backend::{Backend, Device, Launch};
use crate::error::{Result, Status, Warning, brief};
use crate::fit::evaluate::Purpose;
use crate::fit::search::Context;
use crate::interrupt::is_pending;
use crate::model::{Failure, Model, Sampling, Simulation};

const REPETITIONS: u64 = 256;
/// The fewest and the most with which two beats are compared.
const PACED_REPETITIONS: [u64; 2] = [4096, 65_536];
/// Two curves differ where they lie further apart than this share of the range, and this many standard errors.
const LEAST_DIFFERENCE: f64 = 0.02;
const STANDARD_ERRORS: f64 = 5.0;

/// Each of these makes the fit unreliable.
pub fn check_models(context: &Context, best: &Measured) -> Result<Vec<Warning>> {
    let mut warnings = Vec::new();
    for (index, (experiment, setup)) in context.problem.experiments.iter().zip(&context.problem.setups).enumerate() {
        let point = setup.point(&best.x);
        let sampling = Sampling::new(context.evaluator.seed_for(Purpose::Checks, index as u64), REPETITIONS);
        let launch = Launch { stays_in_process: true, ..context.options.launch };
        let run = |model: &Model, launch: &Launch| model.simulate(&point, &sampling, launch, &is_pending);
        if setup.model.is_paced() {
            let sampling = Sampling {
                repetitions: best.repetitions.clamp(PACED_REPETITIONS[0], PACED_REPETITIONS[1]),
                ..sampling.clone()
            };
            warnings.extend(unsettled_pacing(&setup.model.simulate(&point, &sampling, &launch, &is_pending)?));
        }
        let Some(name) = setup.model.free_form_source(context.options.launch.device)? else { continue };
        if context.evaluator.backend == Backend::Gpu {
            let on_cpu =
                Launch { device: Device::Cpu, threads: launch.threads, stays_in_process: true, ..Launch::default() };
            warnings.extend(fault_that_the_gpu_missed(name, run(&setup.model, &on_cpu))?);
        }
        if context.problem.targets[index].grid.is_some() && setup.model.times() != experiment.model.times() {
            let (alone, delayed) = (run(&experiment.model, &launch)?, run(&setup.model, &launch)?);
            warnings.extend(change_by_added_times(name, (&experiment.model, &alone), (&setup.model, &delayed)));
        }
    }
    warnings.dedup();
    Ok(warnings)
}

fn unsettled_pacing(simulation: &Simulation) -> Option<Warning> {
    let message = |change: f64| {
        format!(
            "The pacing has not settled: at the fitted values, {}. Give more Beats.",
            Simulation::sign_of_drift(change)
        )
    };
    simulation
        .unsettled
        .first()
        .map(|&(_, change)| Warning { identifier: c"swarmfit:simulate:notSettled", message: message(change) })
}

/// The GPU checks neither the indices of a model's own arrays nor its integer divisions.
fn fault_that_the_gpu_missed(name: &str, on_cpu: Result<Simulation>) -> Result<Option<Warning>> {
    let failure = match on_cpu {
        Ok(simulation) => simulation.failures[0],
        Err(error) if error.status == Status::Interrupted => return Err(error),
        // There may be no C++ compiler, or the model may be written for the GPU alone.
        Err(_) => Failure::None,
    };
    Ok([Failure::ArrayIndex, Failure::DivisionByZero, Failure::Crash].contains(&failure).then(|| Warning {
        identifier: c"swarmfit:fit:uncheckedFault",
        message: format!(
            "On the CPU, '{name}' fails at the fitted values: {}. The GPU does not notice that, so its results may be \
             wrong.",
            failure.reason().to_string_lossy()
        ),
    }))
}

/// With a delay a model runs at other times than the data's. One that takes a step for each output then changes.
fn change_by_added_times(name: &str, alone: (&Model, &Simulation), delayed: (&Model, &Simulation)) -> Option<Warning> {
    let (times, grid) = (alone.0.times(), delayed.0.times());
    let mut largest: f64 = 0.0;
    for (channel, means) in alone.1.mean.chunks(times.len()).enumerate() {
        let range = means.iter().copied().fold(f64::MIN, f64::max) - means.iter().copied().fold(f64::MAX, f64::min);
        for (output, (mean, time)) in means.iter().zip(times).enumerate() {
            let own = channel * times.len() + output;
            let other = channel * grid.len() + grid.partition_point(|sample| sample <= time).saturating_sub(1);
            let gap = (mean - delayed.1.mean[other]).abs();
            let error = alone.1.standard_error(own).hypot(delayed.1.standard_error(other));
            if gap > STANDARD_ERRORS * error && range > 0.0 {
                largest = largest.max(gap / range);
            }
        }
    }
    (largest > LEAST_DIFFERENCE).then(|| Warning {
        identifier: c"swarmfit:fit:timesChangeModel",
        message: format!(
            "With a Delay, '{name}' runs at the times of Time and of Input together. That changes its outputs by up to \
             {}% of their range, so the fitted values do not hold for the model alone. Make its steps independent \
             of the outputs' times.",
            brief((100.0 * largest).round())
        ),
    })
}

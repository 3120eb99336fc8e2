//! The final measurement of a point, with seeds that played no part in choosing it.

use crate::error::{Result, Warning};
use crate::fit::evaluate::Point;
use crate::fit::objective::{Curve, LossEstimate, Trial};
use crate::fit::problem::{Alignment, Problem, Target};
use crate::fit::search::Context;
use crate::fit::search::budget::FINAL_PARTS;
use crate::model::{Failure, Simulation};

#[derive(Clone, Debug)]
pub struct Measured {
    pub x: Vec<f64>,
    pub cost: f64,
    /// From the simulation's noise alone. It is the jackknife's over independent parts, which holds for any cost
    /// function, and for noise that is correlated in time.
    pub cost_se: f64,
    /// These three are for each experiment. The events are the work that MaxEvents limits.
    pub curves: Vec<Curve>,
    pub prediction_se: Vec<Vec<f64>>,
    pub events: Vec<f64>,
    pub(super) level: LossEstimate,
    /// The mean variance of one repetition.
    pub(super) variance: f64,
    pub(super) residuals: Vec<f64>,
    /// The residuals without each part in turn.
    pub(super) partial_residuals: Vec<Vec<f64>>,
    pub(super) notices: Vec<Warning>,
}

impl Measured {
    pub(super) fn nothing(problem: &Problem) -> Self {
        let nan = f64::NAN;
        let blanks: Vec<Vec<f64>> = problem.targets.iter().map(|target| vec![nan; target.data.len()]).collect();
        let alignment = Alignment { scale: nan, offset: nan, delay: nan };
        Self {
            x: vec![nan; problem.slots.len()],
            cost: nan,
            cost_se: nan,
            curves: blanks.iter().map(|blank| Curve { alignment, prediction: blank.clone() }).collect(),
            events: vec![nan; blanks.len()],
            prediction_se: blanks,
            level: LossEstimate::UNKNOWN,
            variance: nan,
            residuals: Vec::new(),
            partial_residuals: Vec::new(),
            notices: Vec::new(),
        }
    }

    pub(super) fn trial(&self) -> Trial {
        Trial { curves: self.curves.clone(), residuals: self.residuals.clone(), cost: self.cost, level: self.level }
    }
}

/// `repetitions` are those of each part. `None` if any part fails.
pub async fn measure(context: &mut Context, point: &Point, repetitions: u64) -> Result<Option<Measured>> {
    let (parts, seeds) = (FINAL_PARTS as usize, context.evaluator.fresh_seeds(FINAL_PARTS as usize, 1));
    let simulations = context.evaluator.simulate(&vec![point.clone(); parts], &seeds, repetitions).await;
    if simulations.iter().flat_map(|simulation| &simulation.failures).any(|&failure| failure != Failure::None) {
        return Ok(None);
    }
    let pooled = simulations.iter().map(pool_parts).collect::<Result<Vec<_>>>()?;
    let trials: Option<Vec<Trial>> =
        context.evaluator.score(&vec![point.clone(); parts + 1], &pooled).await?.into_iter().collect();
    let Some(mut partial) = trials else { return Ok(None) };
    let Trial { curves, residuals, cost, level } = partial.remove(0);
    let mean = partial.iter().map(|trial| trial.cost).sum::<f64>() / parts as f64;
    let spread: f64 = partial.iter().map(|trial| (trial.cost - mean).powi(2)).sum();
    let error_of = |((target, pooled), curve): ((&Target, &Simulation), &Curve)| {
        let errors: Vec<f64> = (0..pooled.outputs).map(|output| pooled.standard_error(output)).collect();
        target.delayed(&errors, curve.alignment.delay).iter().map(|error| curve.alignment.scale * error).collect()
    };
    Ok(Some(Measured {
        x: point.values.clone(),
        cost,
        cost_se: (spread * (parts - 1) as f64 / parts as f64).sqrt(),
        prediction_se: context.problem.targets.iter().zip(&pooled).zip(&curves).map(error_of).collect(),
        curves,
        events: simulations.iter().map(|simulation| simulation.events.iter().sum::<f64>() / parts as f64).collect(),
        level,
        variance: level.noise * (FINAL_PARTS * repetitions) as f64,
        residuals,
        partial_residuals: partial.into_iter().map(|trial| trial.residuals).collect(),
        notices: simulations.iter().filter_map(|simulation| simulation.notice()).collect(),
    }))
}

/// For independent runs of one point: the mean of all, followed by the means that leave out one run each.
fn pool_parts(parts: &Simulation) -> Result<Simulation> {
    let (count, outputs) = (parts.sets(), parts.outputs);
    let mut pooled = Simulation::blank(count + 1, outputs, count as u64 * parts.repetitions, parts.backend)?;
    for output in 0..outputs {
        let total = |values: &[f64]| values[output..].iter().step_by(outputs).sum::<f64>();
        let (sum, variance) = (total(&parts.mean), total(&parts.variance) / count as f64);
        pooled.mean[output] = sum / count as f64;
        for part in 0..count {
            pooled.mean[(part + 1) * outputs + output] = (sum - parts.mean_of(part)[output]) / (count - 1) as f64;
        }
        pooled.variance[output..].iter_mut().step_by(outputs).for_each(|slot| *slot = variance);
    }
    Ok(pooled)
}

//! The user's own cost function. It is given the predictions of least squares, after scale, offset and delay.

use super::interface::{Objective, Scoring};
use super::least_squares::LeastSquares;
use super::trial::{LossEstimate, Trial};
use crate::fit::problem::Target;
use crate::fit::queue::RequestQueue;
use crate::model::Simulation;

/// A question has predictions, each with the number of its experiment. Its answer has a cost for each.
pub type CostQueue = RequestQueue<Vec<(usize, Vec<f64>)>, Vec<f64>>;

pub struct UserCost(pub CostQueue);

impl Objective for UserCost {
    fn has_residuals(&self) -> bool {
        false
    }

    fn is_least_squares(&self) -> bool {
        false
    }

    fn trial(&self, targets: &[Target], simulations: &[Simulation], set: usize) -> Option<Trial> {
        LeastSquares.trial(targets, simulations, set)
    }

    /// A parameter set's cost is the sum over the experiments. It fails if that is not finite.
    fn score<'a>(&'a self, trials: &'a mut [Option<Trial>]) -> Scoring<'a> {
        Box::pin(async move {
            let Some(experiments) = trials.iter().flatten().map(|trial| trial.curves.len()).next() else { return };
            let curves = trials.iter().flatten().flat_map(|trial| trial.curves.iter().enumerate());
            let predictions = curves.map(|(experiment, curve)| (experiment, curve.prediction.clone())).collect();
            let costs = self.0.ask(predictions).await;
            for (trial, costs) in trials.iter_mut().filter(|trial| trial.is_some()).zip(costs.chunks(experiments)) {
                let cost: f64 = costs.iter().sum();
                let loss = LossEstimate { squares: cost, noise: 0.0 };
                *trial = trial.take().filter(|_| cost.is_finite()).map(|trial| Trial { cost, loss, ..trial });
            }
        })
    }
}

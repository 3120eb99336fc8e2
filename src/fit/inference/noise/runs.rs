//! Single runs of the models at a fitted point, whose scatter the data may share.

use nalgebra::DMatrix;

use crate::fit::evaluate::Point;
use crate::fit::inference::measure::Measured;
use crate::fit::search::Context;
use crate::model::Failure;

/// The fewest and the most runs, and the most values that they may have in all.
const COUNTS: [f64; 2] = [64.0, 1024.0];
const MOST_VALUES: usize = 1 << 23;

/// For each experiment, a column for each run: its deviation from the mean, over Sigma, and over the root of the number
/// of runs. The product with its transpose is C. It has no columns where the data cannot share that scatter.
pub struct Runs(pub Vec<DMatrix<f64>>);

impl Runs {
    /// `allowance` is of the budget.
    pub async fn new(context: &Context, at: &Measured, allowance: f64) -> Self {
        let problem = &context.problem;
        let mut all: Vec<DMatrix<f64>> =
            problem.targets.iter().map(|target| DMatrix::zeros(target.present.len(), 0)).collect();
        let wanted: Vec<usize> =
            (0..all.len()).filter(|&index| problem.experiments[index].may_have_run_noise()).collect();
        if wanted.is_empty() || at.variance() == 0.0 {
            return Self(all);
        }
        let count =
            ((allowance / at.price).clamp(COUNTS[0], COUNTS[1]) as usize).min((MOST_VALUES / problem.outputs()).max(8));
        let simulations = context.evaluator.runs(&Point::from(at.x.clone()), count).await;
        let sound: Vec<usize> =
            (0..count).filter(|&run| simulations.iter().all(|one| one.failures[run] == Failure::None)).collect();
        for index in wanted.into_iter().filter(|_| sound.len() > 1) {
            let (target, alignment) = (&problem.targets[index], at.curves[index].alignment);
            let mut runs = DMatrix::zeros(target.present.len(), sound.len());
            for (column, values) in runs.as_mut_slice().chunks_mut(target.present.len()).enumerate() {
                // Groups share their random numbers, but their data do not.
                let run =
                    target.delayed(simulations[index].mean_of(sound[(column + index) % sound.len()]), alignment.delay);
                values
                    .iter_mut()
                    .zip(&target.present)
                    .for_each(|(value, &place)| *value = target.trials_at(place) * alignment.scale * run[place]);
                target.weights.divide_by_sigma(values);
            }
            if runs.column_iter().any(|run| run != runs.column(0)) {
                let mean = runs.column_mean();
                runs.column_iter_mut().for_each(|mut run| run -= &mean);
                all[index] = runs / ((sound.len() - 1) as f64).sqrt();
            }
        }
        Self(all)
    }
}

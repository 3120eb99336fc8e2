//! Fits the Hill equation to force against pCa.

use nalgebra::{Matrix4, Vector4};
use statrs::distribution::{ContinuousCDF, FisherSnedecor};

use super::signal::{extremes, mean, measured, range};
use crate::error::{Result, Status, Warning, brief, check_within};
use crate::interrupt::check_interrupt;

const MAX_ROWS: usize = 100_000;
const MAX_SLOPE: f64 = 100.0;
/// The chance that noise passes for a curve, and that a sound curve loses a point as an outlier.
const NOISE_LEVEL: f64 = 0.01;
const OUTLIER_LEVEL: f64 = 0.002;
/// An outlier also lies at least this share of the curve's height from it, so that noise that grows with the force
/// costs no points.
const LEAST_OUTLIER: f64 = 0.15;
/// A point that lies this share of the height away is seldom sound, so it is tested at the next, laxer level.
const GROSS_OUTLIER: f64 = 0.3;
const GROSS_OUTLIER_LEVEL: f64 = 0.02;
/// The points with the largest residuals, this many, are each tried as the outlier. At most the next many are left out.
const SUSPECTS: usize = 4;
const MOST_OUTLIERS: usize = 5;
/// Among more points than this, one cannot draw the fit far, so the fit without it needs no new starts.
const MANY_POINTS: usize = 100;
/// These tests need more degrees of freedom than this.
const LEAST_DOF: usize = 2;
/// A fitted baseline or maximum is an extrapolation unless some point comes within this share of the height of it.
const PLATEAU_SHARE: f64 = 0.15;
/// A curve is not determined if the standard error of pCa50, or of the slope's logarithm, is larger than these.
const MOST_PCA50_ERROR: f64 = 0.1;
const MOST_SLOPE_ERROR: f64 = 0.4;
/// The Hill equation does not describe forces that scatter about it by more than this share of their range.
const MOST_SCATTER: f64 = 0.12;

/// What is `None` is fitted.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    pub baseline: Option<f64>,
    pub maximum: Option<f64>,
}

/// force = baseline + (maximum - baseline) / (1 + 10^(slope (pCa - pCa50))), by least squares.
#[derive(Clone, Debug)]
pub struct Curve {
    pub pca50: f64,
    pub slope: f64,
    pub baseline: f64,
    pub maximum: f64,
    /// From the scatter about the curve. NaN where there are only as many rows as unknowns.
    pub pca50_se: f64,
    pub slope_se: f64,
    /// The number of points that were left out as outliers.
    pub left_out: usize,
    pub warnings: Vec<Warning>,
}

/// Whether a first column can only be pCa: no twitch is over within so few ms.
pub fn looks_like_pca(column: &[f64]) -> bool {
    column.iter().all(|pca| (3.0..=10.0).contains(pca))
}

/// The rows may come in any order and repeat a pCa. NaN is a missing force.
pub fn fit(pcas: &[f64], forces: &[f64], options: &Options) -> Result<Curve> {
    if pcas.len() > MAX_ROWS {
        return Err(Status::TooLarge.expected("A force-pCa curve", format!("at most {MAX_ROWS} rows"), pcas.len()));
    }
    for (name, number) in [("Baseline", options.baseline), ("Maximum", options.maximum)] {
        number.map_or(Ok(()), |number| check_within(name, number, -1e100..=1e100))?;
    }
    let unknowns = 4 - options.baseline.iter().chain(&options.maximum).count();
    let (pcas, forces) = measured("pCa", pcas, forces, unknowns)?;
    pcas.iter().try_for_each(|&pca| check_within("A pCa", pca, 0.0..=15.0))?;
    let levels = distinct(&pcas).len();
    if levels < unknowns {
        return Err(Status::WrongShape.expected("trace", format!("at least {unknowns} different pCa"), levels));
    }
    let (low, high) = extremes(&forces);
    if low == high || options.baseline.is_some() && options.baseline == options.maximum {
        return Err(Status::BadValue.expected("The force", "one that changes with pCa", "a constant"));
    }

    let scaled = |force: f64| (force - low) / (high - low);
    let fixed = [options.baseline.map(scaled), options.maximum.map(scaled)];
    let mut problem = Problem { forces: forces.iter().copied().map(scaled).collect(), pcas, fixed };
    let (mut best, mut outliers) = (problem.solve(), Vec::new());
    while outliers.len() < MOST_OUTLIERS
        && let Some((pca, rest, solution)) = problem.without_outlier(&best)
    {
        outliers.push(brief(pca));
        (problem, best) = (rest, solution);
    }
    if problem.is_noise(&best) {
        let message = "No force-pCa curve stands clear of the noise in trace: a constant force fits about as well.";
        return Err(Status::Unmeasurable.error(message));
    }

    let variance = if problem.dof() > 0 { problem.cost(&best) / problem.dof() as f64 } else { f64::NAN };
    let covariance = problem.normal_equations(&best).0.cholesky().map(|factor| factor.inverse() * variance);
    let error = |index: usize| covariance.map_or(f64::INFINITY, |covariance| covariance[(index, index)].sqrt());
    let left_out = (!outliers.is_empty()).then(|| Warning {
        identifier: c"swarmfit:metrics:leftOut",
        message: format!(
            "Forces that lie far from the curve through the others were left out, at pCa {}.",
            outliers.join(", ")
        ),
    });
    Ok(Curve {
        pca50: best[0],
        slope: best[1].exp(),
        baseline: options.baseline.unwrap_or(low + best[2] * (high - low)),
        maximum: options.maximum.unwrap_or(low + best[3] * (high - low)),
        pca50_se: error(0),
        slope_se: best[1].exp() * error(1),
        left_out: outliers.len(),
        warnings: left_out.into_iter().chain(doubt(&problem, &best, [error(0), error(1)])).collect(),
    })
}

/// In increasing order.
fn distinct(pcas: &[f64]) -> Vec<f64> {
    let mut distinct = pcas.to_vec();
    distinct.sort_by(f64::total_cmp);
    distinct.dedup();
    distinct
}

/// Warns where the points do not determine the curve. `errors` are those of pCa50 and of the slope's logarithm.
fn doubt(problem: &Problem, best: &Unknowns, errors: [f64; 2]) -> Option<Warning> {
    let pcas = distinct(&problem.pcas);
    let (most_calcium, least_calcium) = (pcas[0], pcas[pcas.len() - 1]);
    let on_the_rise = pcas.iter().filter(|&&pca| (0.02..0.98).contains(&activation(best, pca))).count();
    let scatter = (problem.cost(best) / problem.pcas.len() as f64).sqrt();
    let advice = if scatter > MOST_SCATTER * range(&problem.forces) {
        "They lie far from the best curve. Look at them, and check Baseline and Maximum if you gave them."
    } else if problem.fixed[1].is_none() && activation(best, most_calcium) < 1.0 - PLATEAU_SHARE {
        "They do not reach a plateau. Measure at more calcium, or give Maximum."
    } else if problem.fixed[0].is_none() && activation(best, least_calcium) > PLATEAU_SHARE {
        "They do not reach the relaxed force. Measure at less calcium, or give Baseline."
    } else if !(most_calcium..=least_calcium).contains(&best[0]) || on_the_rise < 2 {
        "Measure on both sides of pCa50, and at two or more pCa on the rise."
    } else if errors[0] <= MOST_PCA50_ERROR && errors[1] <= MOST_SLOPE_ERROR {
        return None;
    } else {
        "They are too few for their scatter. Measure more, or give Baseline and Maximum."
    };
    Some(Warning {
        identifier: c"swarmfit:metrics:undetermined",
        message: format!(
            "The forces from pCa {} to {} do not determine a Hill curve. {advice}",
            brief(least_calcium),
            brief(most_calcium)
        ),
    })
}

/// The chance that more unknowns lower the sum of squares from `simple` to `full` by luck (the extra-sum-of-squares F
/// test): F = ((simple - full) / added) / (full / dof).
fn chance_of_gain(simple: f64, full: f64, added: usize, dof: usize) -> f64 {
    let (added, dof) = (added as f64, dof as f64);
    match (simple - full) / added / (full / dof) {
        f64::INFINITY => 0.0,
        ratio if ratio > 0.0 => FisherSnedecor::new(added, dof).map_or(1.0, |distribution| distribution.sf(ratio)),
        _ => 1.0,
    }
}

/// pCa50, the slope's logarithm, the baseline and the maximum.
type Unknowns = Vector4<f64>;

fn activation(x: &Unknowns, pca: f64) -> f64 {
    1.0 / (1.0 + 10f64.powf(x[1].exp() * (pca - x[0])))
}

/// Forces are scaled to run from 0 to 1.
#[derive(Clone)]
struct Problem {
    pcas: Vec<f64>,
    forces: Vec<f64>,
    /// The baseline and the maximum, where they were given.
    fixed: [Option<f64>; 2],
}

impl Problem {
    fn unknowns(&self) -> usize {
        4 - self.fixed.iter().flatten().count()
    }

    fn dof(&self) -> usize {
        self.pcas.len() - self.unknowns()
    }

    fn solve(&self) -> Unknowns {
        let pcas = distinct(&self.pcas);
        let at = |pca: f64| self.pcas.iter().position(|&other| other == pca).map_or(0.0, |row| self.forces[row]);
        let (baseline, maximum) =
            (self.fixed[0].unwrap_or(at(pcas[pcas.len() - 1])), self.fixed[1].unwrap_or(at(pcas[0])));
        // Starts among the measured pCa, since a steep curve has no gradient elsewhere.
        let starts = (1..8).map(|eighth| pcas[eighth * (pcas.len() - 1) / 8] + 0.01);
        let fits = starts.map(|pca50| self.descend(Vector4::new(pca50, 2f64.ln(), baseline, maximum)));
        fits.min_by(|a, b| self.cost(a).total_cmp(&self.cost(b))).expect("there are starts")
    }

    /// The pCa of an outlier, and the problem and its solution without it. The test is that of the externally
    /// studentized residual, with Bonferroni's correction for the number of points.
    fn without_outlier(&self, best: &Unknowns) -> Option<(f64, Self, Unknowns)> {
        let dof = self.dof().checked_sub(1).filter(|&dof| dof > LEAST_DOF)?;
        let residuals: Vec<f64> = self.residuals(best).map(f64::abs).collect();
        let mut suspects: Vec<usize> = (0..residuals.len()).collect();
        suspects.sort_by(|&a, &b| residuals[b].total_cmp(&residuals[a]));
        // An outlier draws the curve toward it, but not by so much that no residual shows it.
        suspects.truncate(if residuals[suspects[0]] > LEAST_OUTLIER / 4.0 { SUSPECTS } else { 0 });
        let without = |row: usize| {
            let mut rest = self.clone();
            let (pca, force) = (rest.pcas.remove(row), rest.forces.remove(row));
            let solve = || if rest.pcas.len() > MANY_POINTS { rest.descend(*best) } else { rest.solve() };
            let solution = (distinct(&rest.pcas).len() > rest.unknowns()).then(solve)?;
            let distance = (force - solution[2] - (solution[3] - solution[2]) * activation(&solution, pca)).abs();
            Some((pca, distance, rest.cost(&solution), rest, solution))
        };
        let (pca, distance, cost, rest, solution) =
            suspects.into_iter().filter_map(without).min_by(|a, b| a.2.total_cmp(&b.2))?;
        let chance = chance_of_gain(self.cost(best), cost, 1, dof) * self.pcas.len() as f64;
        let level = if distance > GROSS_OUTLIER * range(&rest.forces) { GROSS_OUTLIER_LEVEL } else { OUTLIER_LEVEL };
        (chance < level && distance > LEAST_OUTLIER * range(&rest.forces)).then_some((pca, rest, solution))
    }

    /// Whether the curve fits no better than a constant, beyond chance. A given maximum says that there is a curve.
    fn is_noise(&self, best: &Unknowns) -> bool {
        let level = mean(&self.forces);
        let constant: f64 = self.forces.iter().map(|force| (force - level).powi(2)).sum();
        self.fixed[1].is_none()
            && self.dof() > LEAST_DOF
            && chance_of_gain(constant, self.cost(best), self.unknowns() - 1, self.dof()) > NOISE_LEVEL
    }

    fn residuals(&self, x: &Unknowns) -> impl Iterator<Item = f64> {
        self.pcas.iter().zip(&self.forces).map(|(&pca, force)| force - x[2] - (x[3] - x[2]) * activation(x, pca))
    }

    fn cost(&self, x: &Unknowns) -> f64 {
        self.residuals(x).map(|residual| residual * residual).sum()
    }

    /// A fixed unknown has a row of the identity, so it never moves.
    fn normal_equations(&self, x: &Unknowns) -> (Matrix4<f64>, Unknowns) {
        let free = Vector4::from([true, true, self.fixed[0].is_none(), self.fixed[1].is_none()].map(f64::from));
        let (mut matrix, mut gradient) = (Matrix4::from_diagonal(&free.map(|free| 1.0 - free)), Vector4::zeros());
        for (&pca, residual) in self.pcas.iter().zip(self.residuals(x)) {
            let share = activation(x, pca);
            let steepness = (x[3] - x[2]) * share * (1.0 - share) * std::f64::consts::LN_10 * x[1].exp();
            let row = Vector4::new(steepness, steepness * (x[0] - pca), 1.0 - share, share).component_mul(&free);
            matrix += row * row.transpose();
            gradient += row * residual;
        }
        (matrix, gradient)
    }

    /// Levenberg and Marquardt's method.
    fn descend(&self, mut x: Unknowns) -> Unknowns {
        let (mut damping, mut cost) = (1e-2, self.cost(&x));
        for _ in 0..200 {
            check_interrupt(self.pcas.len());
            let (matrix, gradient) = self.normal_equations(&x);
            let Some(factor) = (matrix + Matrix4::identity() * damping).cholesky() else { break };
            let step = factor.solve(&gradient);
            let mut trial = x + step;
            trial[1] = trial[1].min(MAX_SLOPE.ln());
            match self.cost(&trial) {
                lower if lower < cost => (x, cost, damping) = (trial, lower, damping / 5.0),
                _ => damping *= 10.0,
            }
            if step.norm() < 1e-12 {
                break;
            }
        }
        x
    }
}

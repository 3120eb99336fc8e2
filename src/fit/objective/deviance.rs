//! The greatest likelihood, as the least mean square of deviance residuals. Plain data among them count as usual.
//!
//! The logarithm of a simulated chance is too low on average. The loss has that taken off, term by term.

use super::interface::Objective;
use super::least_squares::plain_part;
use super::parts::{Part, trial_of, variances_of};
use super::trial::{Curve, Trial};
use crate::fit::problem::{Alignment, Blur, NuisanceKind, Target, Term, align};
use crate::model::Simulation;

/// A scale, an offset and a delay are improved until the deviance falls by less than this share, at most so many times.
const TOLERANCE: f64 = 1e-13;
const MOST_ITERATIONS: usize = 60;
/// A step that raises the deviance is halved at most so many times.
const MOST_HALVINGS: usize = 8;
/// After the first step, a delay moves by at most this share of its range.
const DELAY_STEP: f64 = 0.03;

pub struct Deviance;

impl Objective for Deviance {
    fn has_residuals(&self) -> bool {
        true
    }

    fn is_least_squares(&self) -> bool {
        false
    }

    fn trial(&self, targets: &[Target], simulations: &[Simulation], set: usize) -> Option<Trial> {
        let part_of = |target: &Target, simulation: &Simulation, curve: &Curve| match target.likelihood {
            Some(_) => deviance_part(target, simulation, set, curve),
            None => plain_part(target, simulation, set, curve),
        };
        let mut trial = trial_of((targets, simulations, set), |outputs| likeliest_curves(targets, outputs), part_of)?;
        // A few repetitions may all miss the samples' cells.
        trial.is_random |= targets.iter().any(|target| target.samples().is_some());
        Some(trial)
    }
}

fn deviance_part(target: &Target, simulation: &Simulation, set: usize, curve: &Curve) -> Part {
    let (Alignment { scale, delay, .. }, own) = (curve.alignment, variances_of(simulation, set));
    let mut variances = if own.is_empty() { Vec::new() } else { target.delayed(own, delay) };
    for (index, variance) in variances.iter_mut().enumerate() {
        *variance = variance.max(0.0) * (scale * target.trials_at(index)).powi(2) / simulation.repetitions as f64;
    }
    // What a repetition adds to an output that it seldom reaches. That is 1 where it counts something.
    let jump = match target.samples() {
        Some(_) => 1.0,
        None => {
            own.iter().sum::<f64>() / simulation.mean_of(set).iter().map(|mean| mean.abs()).sum::<f64>().max(1e-300)
        }
    };
    let resolution = scale * jump.min(1.0) / (2.0 * simulation.repetitions as f64);
    let terms = target.terms(&curve.prediction, Blur { variances: &variances, resolution });
    let [bias, noise] = terms.iter().map(Term::blur).fold([0.0; 2], |sums, own| [sums[0] + own[0], sums[1] + own[1]]);
    Part { residuals: terms.iter().map(Term::residual).collect(), noise, bias }
}

fn curves_at(targets: &[Target], outputs: &[&[f64]], alignments: impl Iterator<Item = Alignment>) -> Vec<Curve> {
    let curve = |((target, output), alignment): ((&Target, &&[f64]), Alignment)| {
        let values = target.delayed(output, alignment.delay).into_iter().enumerate();
        let prediction = values.map(|(at, value)| target.trials_at(at) * (alignment.scale * value + alignment.offset));
        Curve { alignment, prediction: prediction.collect() }
    };
    targets.iter().zip(outputs).zip(alignments).map(curve).collect()
}

fn deviance_of(targets: &[Target], curves: &[Curve]) -> f64 {
    let own = |(target, Curve { prediction, .. }): (&Target, &Curve)| match target.likelihood {
        _ if is_given(target) => 0.0,
        Some(_) => target.terms(prediction, Blur::NONE).iter().map(Term::deviance).sum(),
        None => target.whitened(|at| prediction[at] - target.data[at]).iter().map(|gap| gap * gap).sum::<f64>(),
    };
    targets.iter().zip(curves).map(own).sum()
}

fn is_given(target: &Target) -> bool {
    NuisanceKind::ALL.iter().all(|&kind| target.ranges[kind].is_fixed())
}

/// The least-squares target that has the deviance's slope at this prediction. Its data are for one trial.
fn working_target(target: &Target, prediction: &[f64]) -> Target {
    if target.likelihood.is_none() || is_given(target) {
        return target.clone();
    }
    let terms = target.terms(prediction, Blur::NONE);
    let weights = terms.iter().zip(&target.present).map(|(term, &at)| term.weight().sqrt() * target.trials_at(at));
    let data = target.data.iter().enumerate().map(|(at, value)| value / target.trials_at(at).max(1.0));
    target.clone().with_data(&data.collect::<Vec<_>>()).with_weights(weights.collect())
}

/// With the likeliest scale, offset and delay, by iteratively reweighted least squares (Green, J. R. Stat. Soc. B 46,
/// 1984).
fn likeliest_curves(targets: &[Target], outputs: &[&[f64]]) -> Vec<Curve> {
    if targets.iter().all(is_given) {
        let given = |Target { ranges, .. }: &Target| Alignment {
            scale: ranges.scale.low,
            offset: ranges.offset.low,
            delay: ranges.delay.low,
        };
        return curves_at(targets, outputs, targets.iter().map(given));
    }
    let aligned = |working: Vec<Target>| Vec::from_iter(align(&working, outputs).into_iter().map(|(found, _)| found));
    let first = aligned(targets.iter().map(|target| working_target(target, &target.first_guess())).collect());
    let mut curves = curves_at(targets, outputs, first.into_iter());
    let mut lowest = deviance_of(targets, &curves);
    for _ in 0..MOST_ITERATIONS {
        let near = |(target, curve): (&Target, &Curve)| {
            let (mut working, range) = (working_target(target, &curve.prediction), target.ranges.delay);
            let ends = [-1.0, 1.0].map(|sign| curve.alignment.delay + sign * DELAY_STEP * (range.high - range.low));
            [working.ranges.delay.low, working.ranges.delay.high] = ends.map(|end| range.nearest(end));
            working
        };
        let goals = aligned(targets.iter().zip(&curves).map(near).collect());
        let part_way = |halvings: usize| {
            let towards = |(goal, curve): (&Alignment, &Curve)| {
                let mut between = *goal;
                for kind in NuisanceKind::ALL {
                    between[kind] += (curve.alignment[kind] - goal[kind]) * (1.0 - 0.5f64.powi(halvings as i32));
                }
                between
            };
            let moved = curves_at(targets, outputs, goals.iter().zip(&curves).map(towards));
            (deviance_of(targets, &moved), moved)
        };
        let slack = TOLERANCE * (lowest + 1.0);
        let Some((deviance, moved)) = (0..=MOST_HALVINGS).map(part_way).find(|(found, _)| *found <= lowest + slack)
        else {
            break;
        };
        curves = moved;
        if std::mem::replace(&mut lowest, deviance) - deviance <= slack {
            break;
        }
    }
    curves
}

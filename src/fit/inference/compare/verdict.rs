//! From the fits of each hypothesis to a ranking and a verdict.

use std::fmt;

use crate::backend::Backend;
use crate::error::{Result, Warning, brief};
use crate::fit::inference::linear::Inference;
use crate::fit::inference::measure::{Measured, measure};
use crate::fit::inference::noise::{SIGNIFICANCE, chi2_sf, t_critical};
use crate::fit::inference::notes::Notes;
use crate::fit::inference::uncertainty::{WIDEST_INTERVAL, goodness};
use crate::fit::problem::Problem;
use crate::fit::search::Context;
use crate::fit::search::descent::Descent;

/// The chance, at most, with which a rival is wrongly ruled out, or a second difference is wrongly seen.
const STRICT: f64 = 0.01;

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The data show no difference that a candidate explains.
    None = 0,
    /// The first candidate explains the difference, and no other does.
    First = 1,
    CannotTell = 2,
}

#[derive(Clone, Debug)]
pub struct Candidate {
    pub name: String,
    /// In chi-square, when it alone differs, and the standard error from the simulation. NaN if its fit failed.
    pub gain: f64,
    pub gain_se: f64,
    /// For each group after the first: its value over the first's, and the ends of a 95% interval.
    pub ratios: Vec<[f64; 3]>,
}

#[derive(Clone, Debug)]
pub struct Comparison {
    /// The largest gain first.
    pub candidates: Vec<Candidate>,
    pub verdict: Verdict,
    pub message: String,
    pub groups: Vec<String>,
    /// The gain that a candidate needs, and the gain when all free parameters differ.
    pub threshold: f64,
    pub full_gain: f64,
    /// What the sums of squares were divided by. With a right Sigma and independent noise it is 1.
    pub inflation: f64,
    pub seed: u64,
    pub backend: Backend,
    pub seconds: f64,
    pub notes: Notes,
    pub warnings: Vec<Warning>,
}

/// A fit under one hypothesis, as it was measured.
pub struct Tested {
    pub descent: Descent,
    pub measured: Measured,
}

impl Tested {
    /// `None` if its point fails.
    pub async fn new(context: &mut Context, descent: Descent, repetitions: u64) -> Result<Option<Self>> {
        let point = descent.values(&context.problem).into();
        Ok(measure(context, &point, repetitions).await?.map(|measured| Self { descent, measured }))
    }

    /// The sum of squares, less the simulation's bias, and its standard error.
    pub fn squares(&self) -> [f64; 2] {
        let Measured { level, cost, cost_se, residuals, .. } = &self.measured;
        [level.squares, 2.0 * cost * cost_se].map(|mean| mean * residuals.len() as f64)
    }
}

/// By the delta method, on the logarithm of the ratio.
fn ratios(problem: &Problem, parameter: usize, inference: &Inference, tested: &Tested) -> Vec<[f64; 3]> {
    let first = problem.slots.iter().position(|slot| slot.parameter == parameter).expect("a slot for each parameter");
    let (axis, values, multiple) =
        (problem.slots[first].axis, &tested.measured.x, t_critical(SIGNIFICANCE, inference.dof));
    let pace = |slot: usize| {
        if axis.log10 { (axis.upper / axis.lower).ln() } else { (axis.upper - axis.lower) / values[slot] }
    };
    let ratio_of = |other: usize| {
        let [a, b] = [first, other].map(|slot| tested.descent.layout.coordinate_of(slot).expect("a free candidate"));
        let covariance = |i, j| inference.covariance[(i, j)];
        let reach = |p: f64, q: f64| {
            multiple
                * (p * p * covariance(a, a) - 2.0 * p * q * covariance(a, b) + q * q * covariance(b, b)).max(0.0).sqrt()
        };
        let (ratio, factor) = (values[other] / values[first], reach(pace(first), pace(other)).exp());
        let is_on_bound =
            [a, b].iter().any(|&coordinate| !(1e-6..1.0 - 1e-6).contains(&tested.descent.centre[coordinate]));
        match 2.0 * reach(1.0, 1.0) <= WIDEST_INTERVAL && factor.is_finite() && ratio > 0.0 && !is_on_bound {
            true => [ratio, ratio / factor, ratio * factor],
            false => [ratio, if axis.lower < 0.0 { f64::NEG_INFINITY } else { 0.0 }, f64::INFINITY],
        }
    };
    (first + 1..first + problem.groups.len()).map(ratio_of).collect()
}

/// The noise's variance as this parameter's differences feel it. Errors that a preparation's values share may make
/// it much larger than for the others.
fn inflation_of(problem: &Problem, parameter: usize, (inference, tested): &(Inference, Tested)) -> f64 {
    let own = (0..problem.slots.len()).filter(|&slot| problem.slots[slot].parameter == parameter);
    let coordinates: Vec<usize> = own.filter_map(|slot| tested.descent.layout.coordinate_of(slot)).collect();
    coordinates[1..].iter().map(|&other| inference.inflation_between([coordinates[0], other])).fold(0.0, f64::max)
}

impl Comparison {
    /// `fits` has each candidate's, and then, unless there is only one free parameter, that in which all differ.
    pub(super) fn new(
        context: &Context,
        parameters: &[usize],
        shared: &Tested,
        fits: &[Option<(Inference, Tested)>],
        mut notes: Notes,
    ) -> Option<Self> {
        let problem = &context.problem;
        // Whatever differs, the fullest fit's residuals are the least spoilt by it.
        let lowest = fits.iter().flatten().min_by(|a, b| a.1.squares()[0].total_cmp(&b.1.squares()[0]))?;
        let (noise, full) = fits.last()?.as_ref().unwrap_or(lowest);
        let gain_of = |tested: &Tested| {
            let ([before, _], [after, error]) = (shared.squares(), tested.squares());
            [(before - after).max(0.0), error].map(|squares| squares / noise.inflation)
        };
        let candidate = |(&parameter, fit): (&usize, &Option<(Inference, Tested)>)| {
            let [gain, gain_se] = fit.as_ref().map_or([f64::NAN; 2], |(_, tested)| gain_of(tested));
            let unknown = vec![[f64::NAN; 3]; problem.groups.len() - 1];
            let ratios =
                fit.as_ref().map_or(unknown, |(inference, tested)| ratios(problem, parameter, inference, tested));
            Candidate { name: problem.parameters.names[parameter].clone(), gain, gain_se, ratios }
        };
        let mut candidates: Vec<Candidate> = parameters.iter().zip(fits).map(candidate).collect();
        candidates.sort_by(|a, b| b.gain.max(-1.0).total_cmp(&a.gain.max(-1.0)));

        // Thresholds of chi-square, raised where the noise's own size is uncertain.
        let contrasts = (problem.groups.len() - 1) as f64;
        let needed = |chance: f64, dof: f64| {
            let plain = (1..).map(|tenths| f64::from(tenths) / 10.0).find(|&gain| !chi2_sf(gain, dof).gt(&chance));
            plain.unwrap_or(f64::INFINITY) * (t_critical(chance, noise.dof) / t_critical(chance, f64::INFINITY)).powi(2)
        };
        let (first, [full_gain, full_se]) = (&candidates[0], gain_of(full));
        let excess = parameters.iter().zip(fits).find(|(at, _)| problem.parameters.names[**at] == first.name);
        let excess =
            excess.and_then(|(&at, fit)| fit.as_ref().map(|fit| inflation_of(problem, at, fit) / noise.inflation));
        let excess = excess.unwrap_or(1.0).max(1.0);
        let threshold = excess * needed(SIGNIFICANCE / candidates.len() as f64, contrasts);
        let clears = |gain: f64, errors: [f64; 2], threshold: f64| gain - 2.0 * errors[0].hypot(errors[1]) > threshold;
        let is_rival = |other: &&Candidate| {
            !clears(first.gain - other.gain, [first.gain_se, other.gain_se], excess * needed(STRICT, 1.0))
        };
        let rivals: Vec<&str> = candidates[1..].iter().filter(is_rival).map(|other| other.name.as_str()).collect();
        let more = (full.descent.centre.len() - shared.descent.centre.len()) as f64 - contrasts;
        let further = more.min(noise.rank as f64 * contrasts / (contrasts + 1.0)).max(1.0);
        let leaves_more =
            more > 0.0 && clears(full_gain - first.gain, [full_se, first.gain_se], excess * needed(STRICT, further));
        // The fullest fit includes the first candidate's, so any lead over it is the luck of the search.
        let sure_gain = first.gain.min(full_gain + 2.0 * full_se);
        let differs = clears(sure_gain, [first.gain_se, shared.squares()[1] / noise.inflation], threshold);

        let name = &first.name;
        let (verdict, message) = if !threshold.is_finite() {
            (Verdict::CannotTell, "There are too few values to judge the noise by. Give Sigma.".into())
        } else if leaves_more {
            let finding = format!("No single candidate explains the difference: {name} does best, but letting all");
            (Verdict::CannotTell, finding + " parameters differ fits clearly better. More than one may have changed.")
        } else if !differs {
            (Verdict::None, "The data show no difference between the groups that a candidate explains.".into())
        } else if !rivals.is_empty() {
            let rivals = rivals.join(", ");
            (Verdict::CannotTell, format!("The groups differ, but the data cannot tell {name} from {rivals}."))
        } else {
            (Verdict::First, format!("A change in {name} explains the difference, and no other single candidate does."))
        };
        let misfit = goodness(problem, &full.measured, noise).filter(|goodness| goodness.chance < STRICT);
        notes.on_noise(problem, &full.measured, noise, misfit);
        let doubt = misfit.map(|_| Warning {
            identifier: c"swarmfit:compare:lackOfFit",
            message: "Even with all parameters free to differ, the model does not fit within Sigma. The gains are \
                      scaled down for that, but the verdict is only as good as the model."
                .into(),
        });
        Some(Self {
            verdict,
            message,
            groups: problem.groups.clone(),
            threshold,
            full_gain,
            inflation: noise.inflation,
            seed: context.evaluator.seed,
            backend: context.evaluator.backend,
            seconds: context.history().clock.seconds(),
            warnings: problem.warning().into_iter().chain(doubt).chain(notes.warnings.clone()).collect(),
            notes,
            candidates,
        })
    }

    /// A candidate's name, "none" or "cannot tell".
    pub fn word(&self) -> &str {
        match self.verdict {
            Verdict::None => "none",
            Verdict::First => &self.candidates[0].name,
            Verdict::CannotTell => "cannot tell",
        }
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let width = self.candidates.iter().map(|one| one.name.chars().count()).fold("Parameter".len(), usize::max);
        write!(f, "  {:width$}  {:>11}", "Parameter", "Gain")?;
        for group in &self.groups[1..] {
            write!(f, "  {:32}", format!("{group} / {}, with 95% interval", self.groups[0]))?;
        }
        for Candidate { name, gain, ratios, .. } in &self.candidates {
            write!(f, "\n  {name:width$}  {gain:11.1}")?;
            for ratio in ratios {
                let [ratio, low, high] = ratio.map(|value| brief(format!("{value:.2e}").parse().unwrap_or(value)));
                write!(f, "  {:32}", format!("{ratio} ({low} to {high})"))?;
            }
        }
        writeln!(
            f,
            "\n\nThe gain is in chi-square, when that parameter alone differs. It takes {:.1} to count.",
            self.threshold
        )?;
        write!(f, "Verdict: {}. {}\n{}", self.word(), self.message, self.notes)
    }
}

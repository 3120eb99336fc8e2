//! From the fits of each hypothesis to a ranking and a verdict.
//!
//! A gain is the fall of the sum of squares when a candidate may differ. Between equal groups it is the square of the
//! noise along that candidate's contrasts, so its threshold follows from the noise model. The level is shared among
//! the candidates by Bonferroni's rule.

use nalgebra::{DMatrix, DVector};

use super::fits::{Fits, fit_hypotheses};
use super::ratios::Ratios;
use super::table::{Candidate, Comparison, Completion, Fitted, Verdict};
use crate::error::{Result, Status, Warning};
use crate::fit::inference::absorbed::{Absorbed, strong_directions};
use crate::fit::inference::dispersions::weigh_by_information;
use crate::fit::inference::distributions::{SIGNIFICANCE, chi2_critical, median};
use crate::fit::inference::estimate::Estimate;
use crate::fit::inference::goodness::goodness;
use crate::fit::inference::histograms::SampleView;
use crate::fit::inference::linear::Inference;
use crate::fit::inference::measure::Measured;
use crate::fit::inference::noise::Runs;
use crate::fit::inference::notes::{Notes, listed};
use crate::fit::inference::pipeline::is_unfinished;
use crate::fit::problem::Problem;
use crate::fit::queue::try_join_all;
use crate::fit::search::{Context, Exit};
use crate::interrupt::is_pending;

/// The chance, at most, with which a rival is wrongly ruled out, or a second difference is wrongly seen.
const STRICT: f64 = 0.01;
/// Groups are not called alike if the likeliest noise gives a candidate's gain with less than this chance.
const STRIKING: f64 = 1e-6;
/// A gain counts only by as much as it exceeds this many of its standard errors.
const STANDARD_ERRORS: f64 = 2.0;
/// A model whose chi-square is this many times its degrees of freedom cannot show that groups are alike.
const GROSS_MISFIT: f64 = 4.0;
/// The share of what is left of the budget for the model's runs.
const FOR_RUNS: f64 = 0.3;

/// One candidate's fit, as it bears on the verdict. Rises are of the mean square.
struct Tested<'a> {
    estimate: &'a Estimate,
    inference: Inference,
    slots: Vec<usize>,
    /// Orthonormal columns, along which noise passes for its differences.
    contrasts: DMatrix<f64>,
}

struct Judge<'a> {
    context: &'a Context,
    fits: &'a Fits,
    /// Of the fullest fit, whose residuals are the least spoilt by whatever differs.
    noise: &'a Inference,
}

impl<'a> Judge<'a> {
    /// The rise of the mean square that is 1 in the printed chi-square.
    fn unit(&self) -> f64 {
        self.noise.inflation / self.context.problem.count() as f64
    }

    fn tested(&self, parameter: usize, estimate: &'a Estimate) -> Tested<'a> {
        let (problem, descent) = (&self.context.problem, &estimate.descent);
        let slots: Vec<usize> =
            (0..problem.slots.len()).filter(|&slot| problem.slots[slot].parameter == parameter).collect();
        let inference = Inference::with_noise(problem, estimate, self.noise.noise.clone());
        let along = |slot: usize| {
            let at = descent.layout.coordinate_of(slot).expect("a free candidate");
            DVector::from_fn(descent.dimensions(), |row, _| f64::from(row == at) * descent.units[at])
        };
        let differences: Vec<DVector<f64>> = slots[1..].iter().map(|&other| along(other) - along(slots[0])).collect();
        let directions = inference.directions(&DMatrix::from_columns(&differences));
        let contrasts = strong_directions(&directions, 1e-6 * directions.norm());
        Tested { estimate, inference, slots, contrasts }
    }

    /// The rise that noise exceeds with this chance, along these directions or else in so many usual ones.
    fn critical(&self, directions: &DMatrix<f64>, dof: usize, chance: f64) -> f64 {
        let plain = chi2_critical(chance, dof as f64);
        match directions.ncols() {
            0 => plain * self.unit(),
            found => {
                self.noise.noise.critical_squares(directions, chance) / self.context.problem.count() as f64 * plain
                    / chi2_critical(chance, found as f64)
            }
        }
    }

    /// Whether only one of the noise model's less likely candidates could have made this gain.
    fn is_striking(&self, one: &Tested) -> bool {
        let (count, dof) = (self.context.problem.count() as f64, one.contrasts.ncols() as f64);
        let usual = || median(self.noise.noise.variances(&one.contrasts).column_sum().as_slice()) / (dof * count);
        dof > 0.0 && self.clears(one.estimate.lead_over(&self.fits.shared), chi2_critical(STRIKING, dof) * usual())
    }

    fn fitted(&self, estimate: Option<&Estimate>) -> Fitted {
        let nothing = Measured::nothing(&self.context.problem);
        let Measured { x, cost, curves, .. } = estimate.map_or(&nothing, |estimate| &estimate.measured);
        let completion = match estimate {
            None => Completion::Failed,
            Some(estimate)
                if self.fits.exit == Exit::MaxTime || is_unfinished(self.context, estimate, self.noise.inflation) =>
            {
                Completion::Unfinished
            }
            // It includes the fit in which the groups are alike, so it cannot truly be worse.
            Some(estimate)
                if self.clears(self.fits.shared.lead_over(estimate), chi2_critical(STRICT, 1.0) * self.unit()) =>
            {
                Completion::Unfinished
            }
            Some(_) => Completion::Converged,
        };
        Fitted {
            completion,
            x: x.clone(),
            cost: *cost,
            predictions: curves.iter().map(|curve| curve.prediction.clone()).collect(),
        }
    }

    fn clears(&self, [lead, error]: [f64; 2], threshold: f64) -> bool {
        lead - STANDARD_ERRORS * error > threshold
    }

    async fn candidates(&self, parameters: &[usize], tested: &[Option<Tested<'_>>]) -> Result<Vec<Candidate>> {
        let (context, contrasts) = (self.context, self.context.problem.groups.len() - 1);
        let gain_of = |one: &Tested| one.estimate.lead_over(&self.fits.shared);
        // Those that gain get the larger part.
        let weight = |one: &Tested| if gain_of(one)[0] > self.unit() { 3.0 } else { 1.0 };
        let each = context.left() / tested.iter().flatten().map(weight).sum::<f64>();
        let ratios_of = |one: &Tested| {
            let (gain, critical) = (gain_of(one)[0].max(0.0), self.critical(&one.contrasts, contrasts, SIGNIFICANCE));
            (gain, critical, weight(one) * each)
        };
        let mut tasks = Vec::new();
        for one in tested.iter().flatten() {
            let (gain, critical, allowance) = ratios_of(one);
            tasks.push(
                Ratios {
                    context,
                    estimate: one.estimate,
                    inference: &one.inference,
                    slots: one.slots.clone(),
                    gain,
                    critical,
                    allowance,
                }
                .all(),
            );
        }
        let (mut ratios, level) = (try_join_all(tasks).await?.into_iter(), SIGNIFICANCE / parameters.len() as f64);
        let candidate = |(&parameter, one): (&usize, &Option<Tested>)| {
            let [gain, gain_se] =
                one.as_ref().map_or([f64::NAN; 2], |one| gain_of(one).map(|rise| rise.max(0.0) / self.unit()));
            Candidate {
                name: context.problem.parameters.names[parameter].clone(),
                gain,
                gain_se,
                threshold: self.critical(
                    one.as_ref().map_or(&DMatrix::zeros(0, 0), |one| &one.contrasts),
                    contrasts,
                    level,
                ) / self.unit(),
                ratios: one.as_ref().and_then(|_| ratios.next()).unwrap_or_else(|| vec![[f64::NAN; 3]; contrasts]),
                fit: self.fitted(one.as_ref().map(|one| one.estimate)),
            }
        };
        Ok(parameters.iter().zip(tested).map(candidate).collect())
    }

    /// Whether the fit in which all may differ is clearly better than this one.
    fn leaves_more(&self, simpler: &Estimate, absorbed: &Absorbed) -> bool {
        let Some(full) =
            self.fits.full.as_ref().filter(|full| full.descent.dimensions() > simpler.descent.dimensions())
        else {
            return false;
        };
        let (all, known) = (&self.noise.absorbed.followed, strong_directions(&absorbed.followed, 0.5f64.sqrt()));
        let further = strong_directions(&(all - &known * known.tr_mul(all)), 0.5f64.sqrt());
        self.clears(full.lead_over(simpler), self.critical(&further, further.ncols().max(1), STRICT))
    }

    /// `ranked` has the largest gain first.
    fn verdict(&self, ranked: &[(Candidate, Option<Tested>)], is_gross_misfit: bool) -> (Verdict, String) {
        let cannot_tell = |message: String| (Verdict::CannotTell, message);
        let names = |is_it: &dyn Fn(&Candidate, &Option<Tested>) -> bool| {
            listed(
                &ranked
                    .iter()
                    .filter(|(one, tested)| is_it(one, tested))
                    .map(|(one, _)| one.name.as_str())
                    .collect::<Vec<_>>(),
            )
        };
        let (Candidate { name, threshold, .. }, Some(first)) = &ranked[0] else {
            return cannot_tell("The fit of every candidate failed.".into());
        };
        let passes = |one: &Candidate| self.clears([one.gain, one.gain_se], one.threshold);
        let may_pass = names(&|one, _| !passes(one) && one.gain - one.gain_se > one.threshold);
        let (passing, broken) =
            (names(&|one, _| passes(one)), names(&|one, _| one.fit.completion != Completion::Converged));
        let is_rival = |one: &Candidate, other: &Option<Tested>| {
            let Some(other) = other.as_ref() else { return true };
            let needed = [first, other].map(|one| self.critical(&one.contrasts, 1, STRICT));
            // An unfinished fit may yet gain several times what its next step promises.
            let doubt = if one.fit.completion == Completion::Converged {
                0.0
            } else {
                3.0 * other.estimate.remainder.gain.max(0.0)
            };
            one.name != *name
                && !self.clears(first.estimate.lead_over(other.estimate), needed[0].max(needed[1]) + doubt)
        };
        if !threshold.is_finite() {
            cannot_tell("There are too few values to judge the noise by. Give Sigma.".into())
        } else if self.fits.exit == Exit::MaxTime {
            cannot_tell("MaxTime ended the comparison before its fits had converged.".into())
        } else if self.leaves_more(first.estimate, &first.inference.absorbed) {
            cannot_tell(format!(
                "No single candidate explains the difference: {name} does best, but letting all parameters differ fits \
                 clearly better. More than one may have changed."
            ))
        } else if passing.is_empty() {
            match () {
                () if !broken.is_empty() => {
                    cannot_tell(format!("No gain counts, but the fit failed or did not converge for {broken}."))
                }
                () if self.fitted(self.fits.full.as_ref()).completion == Completion::Failed => {
                    cannot_tell("No gain counts, but the fit in which all parameters differ failed.".into())
                }
                () if is_gross_misfit => cannot_tell(
                    "No gain counts, but the model fits far too badly to show that the groups are alike.".into(),
                ),
                () if !may_pass.is_empty() => cannot_tell(format!(
                    "The simulation's noise leaves it open whether {may_pass} differs. A larger Budget would tell."
                )),
                () if self.is_striking(first) => cannot_tell(format!(
                    "The groups differ as a change in {name} would make them. But the residuals leave it possible that the \
                     noise drifts slowly or is uneven, which could do the same. Replicates or a covariance in Sigma would tell."
                )),
                () => {
                    (Verdict::None, "The data show no difference between the groups that a candidate explains.".into())
                }
            }
        } else if self.fitted(Some(&self.fits.shared)).completion != Completion::Converged
            && !self.clears(
                first.estimate.lead_over(&self.fits.shared),
                threshold * self.unit() + 3.0 * self.fits.shared.remainder.gain,
            )
        {
            cannot_tell("The fit in which the groups are alike did not converge, so the gains may be its fault.".into())
        } else if !passes(&ranked[0].0) {
            cannot_tell(format!("The groups differ, but the data cannot tell {name} from {passing}."))
        } else if !names(&is_rival).is_empty() {
            cannot_tell(format!("The groups differ, but the data cannot tell {name} from {}.", names(&is_rival)))
        } else {
            (Verdict::First, format!("A change in {name} explains the difference, and no other single candidate does."))
        }
    }
}

impl Notes {
    fn on_candidates(&mut self, problem: &Problem, ranked: &[(Candidate, Option<Tested>)]) {
        for (completion, finding) in [(Completion::Failed, "failed"), (Completion::Unfinished, "did not converge")] {
            let names: Vec<&str> = ranked
                .iter()
                .filter(|(one, _)| one.fit.completion == completion)
                .map(|(one, _)| one.name.as_str())
                .collect();
            if !names.is_empty() {
                self.doubt(format!(
                    "The fit {finding} for {}, which is no evidence against a difference there.",
                    listed(&names)
                ));
            }
        }
        if let (_, Some(Tested { estimate, slots, .. })) = &ranked[0] {
            let is_on_bound = |&slot: &usize| {
                [problem.slots[slot].axis.lower, problem.slots[slot].axis.upper].contains(&estimate.measured.x[slot])
            };
            if slots.iter().any(is_on_bound) {
                self.doubt(format!(
                    "In one group {} is on a bound, so its gain and its ratio may be too small.",
                    ranked[0].0.name
                ));
            }
        }
    }
}

pub async fn compare(mut context: Context, parameters: Vec<usize>) -> Result<Comparison> {
    if !context.can_descend() {
        return Err(
            Status::UnsupportedOption.error("A comparison needs the default cost, and at most 200 free values.")
        );
    }
    let fits = fit_hypotheses(&mut context, &parameters).await?;
    let lowest = fits
        .candidates
        .iter()
        .flatten()
        .chain([&fits.shared])
        .min_by(|a, b| a.least_squares().total_cmp(&b.least_squares()));
    let fullest = fits.full.as_ref().or(lowest).expect("the shared fit");
    weigh_by_information(&mut context, &fullest.measured.curves);
    let (context, problem) = (&context, &context.problem);
    let runs = Runs::new(context, &fullest.measured, FOR_RUNS * context.left()).await;
    let noise = Inference::new(context, fullest, &runs)?;
    let judge = Judge { context, fits: &fits, noise: &noise };
    let tested: Vec<Option<Tested>> = parameters
        .iter()
        .zip(&fits.candidates)
        .map(|(&at, fit)| fit.as_ref().map(|fit| judge.tested(at, fit)))
        .collect();
    let mut ranked: Vec<(Candidate, Option<Tested>)> =
        judge.candidates(&parameters, &tested).await?.into_iter().zip(tested).collect();
    ranked.sort_by(|a, b| b.0.gain.max(-1.0).total_cmp(&a.0.gain.max(-1.0)));

    let misfit = goodness(context, fullest, &noise, &runs).filter(|goodness| goodness.chance < STRICT);
    let (verdict, message) =
        judge.verdict(&ranked, misfit.is_some_and(|misfit| misfit.chi_square > GROSS_MISFIT * misfit.dof));
    let mut notes = Notes::default();
    notes.on_models(context, &fullest.measured)?;
    notes.on_strays(problem, &fullest.measured, &sample_views(context, &fullest.measured.x)?);
    notes.on_delays(problem, fullest);
    notes.on_priors(problem, fullest, &noise);
    notes.on_candidates(problem, &ranked);
    notes.on_search(context, fits.exit);
    notes.on_goodness(misfit, STRICT);
    notes.on_noise(problem, fullest, &noise);
    let doubt = misfit.map(|_| Warning {
        identifier: c"swarmfit:compare:lackOfFit",
        message: "Even with all parameters free to differ, the model does not fit within the noise. The gains are \
                  scaled down for that, but the verdict is only as good as the model."
            .into(),
    });
    let full_gain = fits
        .full
        .as_ref()
        .map_or(f64::NAN, |full| (full.lead_over(&fits.shared)[0] / judge.unit()).max(ranked[0].0.gain).max(0.0));
    let mut comparison = Comparison {
        problem: problem.clone(),
        shared: judge.fitted(Some(&fits.shared)),
        full: judge.fitted(fits.full.as_ref()),
        verdict,
        message,
        full_gain,
        inflation: noise.inflation,
        seed: context.evaluator.seed,
        backend: context.evaluator.backend,
        seconds: context.history().clock.seconds(),
        warnings: problem.warning().into_iter().chain(doubt).chain(notes.warnings.clone()).collect(),
        notes,
        candidates: ranked.into_iter().map(|(candidate, _)| candidate).collect(),
    };
    // For samples, the model's mean at each output takes the place of the counts in the cells.
    let own = comparison.candidates.iter_mut().map(|candidate| &mut candidate.fit);
    for fit in own.chain([&mut comparison.shared, &mut comparison.full]) {
        for (prediction, view) in fit.predictions.iter_mut().zip(sample_views(context, &fit.x)?) {
            view.into_iter().for_each(|view| *prediction = view.mean);
        }
    }
    Ok(comparison)
}

fn sample_views(context: &Context, values: &[f64]) -> Result<Vec<Option<SampleView>>> {
    const REPETITIONS: u64 = 8192;
    SampleView::of_each(&context.evaluator, values, REPETITIONS, &is_pending)
}

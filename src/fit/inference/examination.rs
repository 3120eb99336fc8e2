//! A fit's checks of the model and of the noise, for a point that a sampler has found.

use super::dispersions::weigh_by_information;
use super::goodness::{Goodness, goodness};
use super::histograms::SampleView;
use super::likelihoods::ln_constant_of_samples;
use super::linear::Inference;
use super::measure::Seeds;
use super::noise::Runs;
use super::notes::Notes;
use super::refine::{Refinement, refine};
use super::reweight::reweigh;
use super::uncertainty::autocorrelations;
use crate::error::{Result, brief};
use crate::fit::problem::Realizations;
use crate::fit::search::budget::whole_warps;
use crate::fit::search::{Context, Descent};
use crate::interrupt::is_pending;

/// Shares of what is left of the budget.
const FOR_A_FIRST_LOOK: f64 = 0.02;
const FOR_REFINING: f64 = 0.8;
const FOR_RUNS: f64 = 0.5;
/// The chance below which the data speak against the model.
const LACK_OF_FIT: f64 = 0.002;
const HISTOGRAM_REPETITIONS: u64 = 8192;

pub struct Examination {
    /// Of the slots, where the descent from the start ended.
    pub values: Vec<f64>,
    pub inference: Inference,
    pub notes: Notes,
    /// Where the noise model has inferred that the data scatter as the model's runs do, what it says of that.
    pub run_notes: Vec<String>,
    /// What samples add to the log likelihood besides their residuals, and the standard error of that.
    pub ln_constant: [f64; 2],
}

/// `None` if the point fails. Where Realizations are given, it changes the weights of the context's problem.
pub async fn examine(context: &mut Context, mut start: Descent) -> Result<Option<Examination>> {
    let affordable = whole_warps((FOR_A_FIRST_LOOK * context.left() / context.effort.probe.price).min(1024.0));
    let (point, repetitions) =
        (start.point_at(&context.problem, &start.centre), if context.is_deterministic() { 1 } else { affordable });
    let Some(trial) = context.evaluator.evaluate(&[point], 1, repetitions).await?.remove(0) else { return Ok(None) };
    start.accept(start.centre.clone(), &trial, repetitions);
    reweigh(context, std::slice::from_mut(&mut start)).await?;
    let (seeds, allowance) = (Seeds::fresh(context), FOR_REFINING * context.left());
    let mut found = refine(context, start.clone(), Refinement { seeds: &seeds, allowance, may_move: true }).await?;
    if found.is_none() {
        found = refine(context, start, Refinement { seeds: &seeds, allowance, may_move: false }).await?;
    }
    let Some(estimate) = found else { return Ok(None) };
    let (measured, mut notes) = (&estimate.measured, Notes::default());
    let mut weighed = context.clone();
    weigh_by_information(&mut weighed, &measured.curves);
    let (context, problem) = (&weighed, &*weighed.problem);
    let runs = Runs::new(context, measured, FOR_RUNS * context.left()).await;
    let inference = Inference::new(context, &estimate, &runs)?;

    notes.on_models(context, measured)?;
    let views = SampleView::of_each(&context.evaluator, &measured.x, HISTOGRAM_REPETITIONS, &is_pending)?;
    notes.on_strays(problem, measured, &views);
    notes.on_delays(problem, &estimate);
    notes.on_hidden_conflicts(problem, &estimate);
    let mut of_runs = Notes::default();
    let explained = of_runs.on_runs(problem, &inference);
    let is_inferred = explained.iter().any(|&at| problem.experiments[at].realizations == Realizations::Inferred);
    notes.spoil |= of_runs.spoil;
    if !is_inferred || of_runs.spoil {
        notes.texts.extend(of_runs.texts.clone());
    }
    let run_notes = if is_inferred { of_runs.texts } else { Vec::new() };
    if let Some(Goodness { chi_square, dof, chance }) = goodness(context, &estimate, &inference, &runs)
        .filter(|found| found.chance < LACK_OF_FIT && explained.is_empty())
    {
        notes.doubt(format!(
            "Lack of fit: at the posterior's mode, chi-square is {} for {dof:.0} degrees of freedom (p = {chance:.1e}). \
             The posterior is only as good as the model, the priors and the stated noise.",
            brief(chi_square)
        ));
    }
    let is_untested = |at: usize| {
        !problem.targets[at].weights.are_known && inference.noise.tests[at].is_none() && !explained.contains(&at)
    };
    let correlations = autocorrelations(problem, inference.noise.residuals.as_slice()).into_iter().enumerate();
    let mut suspect = correlations.filter(|&(at, (_, is_clear))| is_clear && is_untested(at));
    if let Some((_, (found, _))) =
        suspect.next().filter(|_| estimate.least_squares() > estimate.remainder.after.noise())
    {
        notes.doubt(format!(
            "The residuals are correlated ({found:.2} from one sample to the next). The posterior is unreliable if this \
             is lack of fit. Give Sigma to test that."
        ));
    }
    let ln_constant = ln_constant_of_samples(context, measured)?;
    Ok(Some(Examination { values: estimate.descent.values(problem), inference, notes, run_notes, ln_constant }))
}

//! What a reader of intervals or of a verdict must know.

use super::linear::Inference;
use super::measure::Measured;
use super::model_checks::check_models;
use super::noise::Goodness;
use super::unrecorded::find_unrecorded_outputs;
use crate::error::{Result, Warning, brief};
use crate::fit::problem::{Experiment, NuisanceKind, Problem, Sigma};
use crate::fit::search::Context;

/// With fewer degrees of freedom, the size of the noise is a guess.
const FEWEST_DOF: f64 = 3.0;
const LINE_WIDTH: usize = 100;

#[derive(Clone, Debug, Default)]
pub struct Notes {
    /// A sentence or two each.
    pub texts: Vec<String>,
    /// Whether any of them makes the intervals unreliable.
    pub spoil: bool,
    /// Those that must not be missed by a user who reads no notes.
    pub warnings: Vec<Warning>,
}

impl Notes {
    pub(super) fn remark(&mut self, text: impl Into<String>) {
        self.texts.push(text.into());
    }

    pub(super) fn doubt(&mut self, text: impl Into<String>) {
        self.spoil = true;
        self.remark(text);
    }

    pub(super) fn append(&mut self, later: Self) {
        self.texts.extend(later.texts);
        self.spoil |= later.spoil;
        self.warnings.extend(later.warnings);
    }

    /// Where the models may not do what the user believes.
    pub(super) fn on_models(&mut self, context: &Context, at: &Measured) -> Result<()> {
        if let Some(message) = context.problem.unshared_parameters() {
            self.remark(&message);
            self.warnings.push(Warning { identifier: c"swarmfit:fit:notShared", message });
        }
        for warning in check_models(context, at)? {
            self.doubt(&warning.message);
            self.warnings.push(warning);
        }
        for finding in find_unrecorded_outputs(context, &at.x, &at.curves)? {
            self.remark(&finding.text);
            if finding.contradicts_the_data {
                self.spoil = true;
                self.warnings.push(Warning { identifier: c"swarmfit:fit:neverRecorded", message: finding.text });
            }
        }
        Ok(())
    }

    pub(super) fn on_limits(&mut self, problem: &Problem, at: &Measured, inference: &Inference) {
        let is_held = problem.targets.iter().zip(&at.curves).any(|(target, curve)| {
            NuisanceKind::ALL.into_iter().any(|kind| {
                let range = target.ranges[kind];
                !range.is_fixed() && [range.low, range.high].contains(&curve.alignment[kind])
            })
        });
        if is_held {
            self.doubt("A fitted Scale, Offset or Delay is on a bound, which makes the intervals unreliable.");
        }
        if inference.is_walled {
            self.doubt(
                "Points close to the best one fail. The fit may want to go there, so the intervals are unreliable.",
            );
        }
    }

    /// `misfit` is the test for lack of fit, if it failed.
    pub(super) fn on_noise(
        &mut self,
        problem: &Problem,
        at: &Measured,
        inference: &Inference,
        misfit: Option<Goodness>,
    ) {
        if let Some(Goodness { chi_square, dof, chance }) = misfit {
            self.doubt(format!(
                "Lack of fit: chi-square is {} for {dof:.0} degrees of freedom (p = {chance:.1e}). The intervals \
                 are widened to match, but are unreliable if the cause is a wrong model or too short a search.",
                brief(chi_square)
            ));
        }
        let known = problem.targets.iter().filter(|target| target.weights.are_known).count();
        if inference.is_correlated() {
            let strongest = inference.series.iter().map(|one| one.noise.autocorrelation).fold(f64::NAN, f64::max);
            let finding = format!(
                "The residuals are correlated ({strongest:.2} from one sample to the next). The intervals allow for \
                 correlated noise"
            );
            if at.level.squares < 2.0 * at.level.noise {
                self.remark("The residuals are mostly the simulation's own noise. A larger Budget would narrow them.");
            } else if known < problem.targets.len() {
                self.doubt(finding + ", but are unreliable if this is lack of fit. Give Sigma to test that.");
            } else {
                self.remark(finding + ".");
            }
        }
        if inference.dof < FEWEST_DOF && !inference.jacobian.is_empty() {
            self.doubt("There are too few independent values to judge the noise by, so the intervals are unreliable.");
        }
        if problem.targets.len() > 1 && known < problem.targets.len() {
            self.remark("An experiment without Sigma weighs by the size of its numbers.");
        }
        let may_share_errors = |one: &Experiment| {
            let is_described = !one.replicates.is_empty() || matches!(one.sigma, Sigma::Covariance(_));
            !is_described && one.data.len() > 1 && (!one.model.is_timed() || one.model.channels() > 1)
        };
        if problem.experiments.iter().any(may_share_errors) {
            self.remark(
                "If the pCa values or channels come from the same preparations, they share errors that the residuals \
                 hardly show, and the intervals are too narrow. Give Replicates to allow for that.",
            );
        }
    }
}

/// Each starts on a new line, and is wrapped.
impl std::fmt::Display for Notes {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.texts.iter().try_for_each(|text| write!(f, "\n{}", textwrap::fill(text, LINE_WIDTH)))?;
        if self.texts.is_empty() { Ok(()) } else { writeln!(f) }
    }
}

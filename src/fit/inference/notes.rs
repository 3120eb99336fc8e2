//! What a reader of intervals or of a verdict must know.

use super::distributions::SIGNIFICANCE;
use super::estimate::Estimate;
use super::goodness::Goodness;
use super::linear::Inference;
use super::measure::Measured;
use super::model_checks::check_models;
use super::uncertainty::{Identifiability, Uncertainty, autocorrelations};
use super::unrecorded::find_unrecorded_outputs;
use crate::error::{Result, Warning, brief};
use crate::fit::problem::{Experiment, NuisanceKind, Problem, Sigma};
use crate::fit::search::{Context, Exit};
use crate::optimize::SearchMethod;

/// With fewer degrees of freedom, the size of the noise is a guess.
const FEWEST_DOF: usize = 3;
/// A mean of fewer runs than this is far from normal if the runs are of two kinds: where it is given, and inferred.
const FEWEST_OF_TWO_KINDS: [f64; 2] = [8.0, 30.0];
/// Runs that the intervals leave out are mentioned if they have this chance.
const POSSIBLE: f64 = 0.15;
/// With a smaller chance, runs that the intervals allow for are only called possible.
const PROBABLE: f64 = 0.8;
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
    pub(in crate::fit) fn remark(&mut self, text: impl Into<String>) {
        self.texts.push(text.into());
    }

    pub(in crate::fit) fn doubt(&mut self, text: impl Into<String>) {
        self.spoil = true;
        self.remark(text);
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

    pub(super) fn on_search(&mut self, context: &Context, exit: Exit) {
        let cause = match exit {
            Exit::Converged | Exit::NothingToSearch | Exit::NoFiniteCost => return,
            Exit::MaxTime => "MaxTime cut the search short".into(),
            _ if context.options.method != SearchMethod::Auto => {
                "Only Method 'auto' restarts to confirm its minimum".into()
            }
            Exit::MaxIterations => "MaxIterations cut the search short".into(),
            Exit::Budget => format!(
                "The search ended before a restart had confirmed its minimum (try 'Budget', {})",
                larger_budget(context, 4.0)
            ),
        };
        self.doubt(format!("{cause}, so a better fit may lie outside the intervals."));
    }

    pub(super) fn on_identifiability(
        &mut self,
        context: &Context,
        known: &Uncertainty,
        has_more_minima: bool,
        exit: Exit,
    ) {
        let names = |status| known.names_of(&context.problem, status);
        let (free, open) = (
            known.identifiability.len() - names(Identifiability::Fixed).len(),
            names(Identifiability::Undetermined).len(),
        );
        if open > 0 && known.explains_nothing {
            self.doubt(
                "The best fit is no better than a constant. If the model can do better, the search has missed a narrow \
                 minimum: narrow the bounds, or give Start.",
            );
        } else if open > 0 {
            let (verb, rank) = (if open == 1 { "is" } else { "are" }, known.rank);
            let combinations = match rank < free {
                true => format!(" The number of combinations that the data constrain is {rank}."),
                false => String::new(),
            };
            let finding = match free {
                1 => "The free parameter is not determined".into(),
                _ => format!("Of the {free} free parameters, {open} {verb} not determined"),
            };
            self.remark(match exit {
                Exit::Budget | Exit::MaxTime | Exit::MaxIterations => format!(
                    "{finding} where the search ended.{combinations} The cause may be the unfinished search, and not the \
                     data. If a finished one says the same, fix some, or add another kind of experiment."
                ),
                _ => format!(
                    "{finding}: very different values fit as well.{combinations} Fix some, or add another kind of \
                     experiment."
                ),
            });
        }
        if known.has_steps {
            self.doubt(
                "The model changes in steps with a parameter, which no descent can follow. A better fit may lie \
                 elsewhere. A smooth edge in place of the step would mend that.",
            );
        }
        if let [_, ..] = names(Identifiability::NotUnique)[..] {
            self.remark(format!(
                "{} separate minima fit alike, and differ in {}. The intervals span them, and the field minima lists \
                 them. Narrow the bounds to choose one.",
                known.other_minima.len() + 1,
                listed(&names(Identifiability::NotUnique))
            ));
        }
        if has_more_minima {
            self.doubt(
                "More minima seem to fit alike than could be followed up, so the intervals may not span them all. If terms of \
                 the model can change places, give them bounds that keep them in order.",
            );
        }
        if let [_, ..] = names(Identifiability::Unresolved)[..] {
            let remedy = match known.noise_ratio {
                f64::INFINITY => format!(
                    "It hides any noise that the data have. 'Budget', {} would halve the errors.",
                    larger_budget(context, 4.0)
                ),
                ratio => format!(
                    "With 'Budget', {} the data should set it.",
                    larger_budget(context, (5.0 * ratio).clamp(4.0, 1e6))
                ),
            };
            let names = listed(&names(Identifiability::Unresolved));
            self.doubt(format!("For {names}, the simulation's noise sets the limit, and not the data. {remedy}"));
        }
        if !known.on_a_bound.is_empty() {
            let names = Vec::from_iter(known.on_a_bound.iter().map(|&slot| context.problem.slots[slot].name.as_str()));
            self.doubt(format!(
                "The fit ended with {} on a bound. It may want to go further, which makes the other intervals \
                 unreliable. Widen the bounds, or fix what is known to lie there.",
                listed(&names)
            ));
        }
    }

    pub(super) fn on_limits(&mut self, problem: &Problem, estimate: &Estimate) {
        let is_held = problem.targets.iter().zip(&estimate.measured.curves).any(|(target, curve)| {
            NuisanceKind::ALL.into_iter().any(|kind| {
                let range = target.ranges[kind];
                !range.is_fixed() && [range.low, range.high].contains(&curve.alignment[kind])
            })
        });
        if is_held {
            self.doubt("A fitted Scale, Offset or Delay is on a bound, which makes the intervals unreliable.");
        }
        if estimate.jacobian.is_walled {
            self.doubt(
                "Points close to the best one fail. The fit may want to go there, so the intervals are unreliable.",
            );
        }
    }

    /// A test for lack of fit fails below the chance `significance`.
    pub(super) fn on_goodness(&mut self, goodness: Option<Goodness>, significance: f64) {
        match goodness {
            Some(Goodness { chi_square, dof, chance }) if chance < significance => self.doubt(format!(
                "Lack of fit: chi-square is {} for {dof:.0} degrees of freedom (p = {chance:.1e}). The intervals \
                 allow for the residuals of each experiment, but are unreliable if the cause is a wrong model or too short a search.",
                brief(chi_square)
            )),
            Some(Goodness { chance, .. }) if chance.is_nan() => {
                self.doubt(
                    "The simulation's noise is too large for a test of the fit. A larger Budget would allow one.",
                );
            }
            _ => {}
        }
    }

    /// Returns the experiments whose residuals the runs explain.
    pub(super) fn on_runs(&mut self, problem: &Problem, inference: &Inference) -> Vec<usize> {
        let mut explained = Vec::new();
        for (index, finding) in inference.noise.run_findings(&inference.absorbed.followed) {
            let data = if problem.experiments.len() > 1 {
                format!("The data of experiment {}", index + 1)
            } else {
                "The data".into()
            };
            if !finding.are_counted {
                if finding.chance > POSSIBLE {
                    self.remark(format!(
                        "{data} are taken as the model's mean plus noise. If they are a mean of only a few of its runs, \
                         which the residuals cannot exclude, give that number as Realizations."
                    ));
                }
                continue;
            } else if finding.is_inferred {
                let count = brief(format!("{:.0e}", finding.count).parse().unwrap_or(finding.count));
                let runs = if finding.count < 1.5 { "one run".into() } else { format!("a mean of about {count} runs") };
                self.remark(if finding.chance > PROBABLE {
                    format!(
                        "{data} scatter like {runs} of the model, and the intervals allow for that. If you know the \
                         number, give it as Realizations."
                    )
                } else {
                    format!(
                        "{data} may be {runs} of the model, and the intervals allow for that. If you know the number, \
                         give it as Realizations. Give Inf if their only noise is that of measurement."
                    )
                });
            }
            if finding.are_of_two_kinds && finding.count < FEWEST_OF_TWO_KINDS[usize::from(finding.is_inferred)] {
                self.doubt(
                    "The model's runs fall into kinds, such as those that die out and those that do not. Their mean is \
                     like none of them, so the intervals are unreliable. Have the model draw only the kind that you saw.",
                );
            }
            explained.push(index);
        }
        self.texts.dedup();
        explained
    }

    pub(super) fn on_noise(&mut self, problem: &Problem, estimate: &Estimate, inference: &Inference) {
        let (explained, after) = (self.on_runs(problem, inference), &estimate.remainder.after);
        let known = problem.targets.iter().filter(|target| target.weights.are_known).count();
        // Residuals of the size of rounding errors, or of the simulation's noise, say nothing of the data's.
        let is_noise_of_data =
            estimate.least_squares() > after.noise().max(problem.noise_variance(0.0) * f64::from(!problem.has_sigma()));
        let correlated = autocorrelations(problem, inference.noise.residuals.as_slice()).into_iter().enumerate();
        let correlated: Vec<(usize, f64)> = correlated
            .filter(|(at, (_, is_clear))| *is_clear && !explained.contains(at))
            .map(|(at, (found, _))| (at, found))
            .collect();
        if let Some(strongest) =
            correlated.iter().map(|(_, found)| *found).reduce(f64::max).filter(|_| is_noise_of_data)
        {
            let finding = format!(
                "The residuals are correlated ({strongest:.2} from one sample to the next). The intervals allow for correlated noise"
            );
            match correlated
                .iter()
                .all(|&(at, _)| problem.targets[at].weights.are_known || inference.noise.tests[at].is_some())
            {
                true => self.remark(finding + "."),
                false => self.doubt(finding + ", but are unreliable if this is lack of fit. Give Sigma to test that."),
            }
        }
        if is_noise_of_data
            && explained.is_empty()
            && !problem.has_likelihood()
            && inference.noise.traces().any(|trace| trace.chance_of_a_shape() > 1.0 - SIGNIFICANCE)
        {
            self.remark("The size of the noise changes along the data. The intervals allow for that, and a Sigma for each value would narrow them.");
        }
        let matters = |rows: &[usize]| inference.absorbed.followed.select_rows(rows).norm_squared() > 0.1;
        if inference.noise.traces_without_help().any(|trace| trace.dof < FEWEST_DOF && matters(&trace.rows)) {
            self.doubt("There are too few independent values to judge the noise by, so the intervals are unreliable. Give Sigma.");
        }
        if problem.targets.len() > 1 && known < problem.targets.len() && !problem.has_sigma() {
            self.remark("An experiment without Sigma weighs by the size of its numbers.");
        }
        let is_described = |one: &&Experiment| {
            !one.is_plain()
                || !one.replicates.is_empty()
                || matches!(one.sigma, Sigma::Covariance(_))
                || one.data.len() == 1
        };
        let undescribed = || problem.experiments.iter().filter(|one| !is_described(one));
        let shared = if undescribed().any(|one| !one.model.is_timed()) {
            "the pCa values come from the same preparations, they share errors"
        } else if undescribed().any(|one| one.model.channels() > 1) && explained.is_empty() {
            "the channels share errors of measurement, they have some"
        } else {
            return;
        };
        self.remark(format!("If {shared} that the residuals hardly show, and the intervals are too narrow. Give Replicates to allow for that."));
    }
}

/// This multiple of the repetitions that were spent, or that the cap allows, rounded up to one digit.
pub fn larger_budget(context: &Context, factor: f64) -> String {
    let counters = context.evaluator.counters();
    let wanted = factor * counters.spent as f64 * (context.effort.total / counters.used.max(1.0)).max(1.0);
    let power = 10f64.powf(wanted.max(1e3).log10().floor());
    format!("{:e}", (wanted / power).ceil() * power)
}

/// Such as "a, b and c". A long list is cut short.
pub fn listed(names: &[&str]) -> String {
    const MOST: usize = 12;
    match names {
        [] => String::new(),
        [only] => (*only).into(),
        _ if names.len() > MOST => format!("{} and {} more", names[..MOST - 2].join(", "), names.len() + 2 - MOST),
        [first @ .., last] => format!("{} and {last}", first.join(", ")),
    }
}

/// Each starts on a new line, and is wrapped.
impl std::fmt::Display for Notes {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.texts.iter().try_for_each(|text| write!(f, "\n{}", textwrap::fill(text, LINE_WIDTH)))?;
        if self.texts.is_empty() { Ok(()) } else { writeln!(f) }
    }
}

//! What a comparison returns.

use std::fmt;
use std::sync::Arc;

use crate::backend::Backend;
use crate::error::{Warning, brief};
use crate::fit::inference::notes::Notes;
use crate::fit::problem::Problem;

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The data show no difference that a candidate explains.
    None = 0,
    /// The first candidate explains the difference, and no other does.
    First = 1,
    CannotTell = 2,
}

/// How the fit of one hypothesis ended.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Completion {
    Converged = 0,
    /// It could still gain.
    Unfinished = 1,
    /// No parameter set could be simulated, and its numbers are NaN.
    Failed = 2,
}

impl Completion {
    pub fn name(self) -> &'static str {
        ["converged", "unfinished", "failed"][self as usize]
    }
}

/// The fit of one hypothesis.
#[derive(Clone, Debug)]
pub struct Fitted {
    pub completion: Completion,
    /// A value for each slot of the comparison's problem.
    pub x: Vec<f64>,
    pub cost: f64,
    /// For each experiment.
    pub predictions: Vec<Vec<f64>>,
}

#[derive(Clone, Debug)]
pub struct Candidate {
    pub name: String,
    /// In chi-square, when it alone differs, and the standard error from the simulation. NaN if its fit failed.
    pub gain: f64,
    pub gain_se: f64,
    /// The gain that it needs. Noise that is not plain weighs on some parameters more than on others.
    pub threshold: f64,
    /// For each group after the first: its value over the first's, and the ends of a 95% interval.
    pub ratios: Vec<[f64; 3]>,
    pub fit: Fitted,
}

#[derive(Clone, Debug)]
pub struct Comparison {
    /// Each free parameter has a slot for each group in it.
    pub problem: Arc<Problem>,
    /// The largest gain first.
    pub candidates: Vec<Candidate>,
    /// The fits in which no candidate differs, and in which all free parameters do.
    pub shared: Fitted,
    pub full: Fitted,
    pub verdict: Verdict,
    pub message: String,
    pub full_gain: f64,
    /// What the sums of squares were divided by. With a right Sigma and independent noise it is 1.
    pub inflation: f64,
    pub seed: u64,
    pub backend: Backend,
    pub seconds: f64,
    pub notes: Notes,
    pub warnings: Vec<Warning>,
}

impl Comparison {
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
        let (groups, mut table) =
            (&self.problem.groups, format!("  {:width$}  {:>11}  {:>7}", "Parameter", "Gain", "Needed"));
        for group in &groups[1..] {
            table += &format!("  {:32}", format!("{group} / {}, with 95% interval", groups[0]));
        }
        for Candidate { name, gain, threshold, ratios, fit, .. } in &self.candidates {
            table += &format!("\n  {name:width$}  {gain:11.1}  {threshold:7.1}");
            for &[ratio, low, high] in ratios {
                // Enough digits to tell the ends apart.
                let digits = (1.5 - ((high - low) / ratio).abs().log10()).clamp(2.0, 4.0).max(2.0) as usize;
                let [ratio, low, high] =
                    [ratio, low, high].map(|value| brief(format!("{value:.digits$e}").parse().unwrap_or(value)));
                table += &format!("  {:32}", format!("{ratio} ({low} to {high})"));
            }
            if fit.completion != Completion::Converged {
                table += &format!("  {}", fit.completion.name());
            }
        }
        table.lines().try_for_each(|line| writeln!(f, "{}", line.trim_end()))?;
        writeln!(
            f,
            "\nThe gain is in chi-square, when that parameter alone differs. When all may, it is {:.1}.",
            self.full_gain
        )?;
        write!(f, "Verdict: {}. {}\n{}", self.word(), self.message, self.notes)
    }
}

//! Says where the priors decided a fit, and where the data contradict them.

use std::ffi::CStr;

use nalgebra::DMatrix;
use statrs::distribution::{ContinuousCDF, FisherSnedecor};

use super::distributions::chi2_critical;
use super::estimate::{Estimate, Pooled, inverse_factor};
use super::linear::Inference;
use super::notes::{Notes, listed};
use super::uncertainty::{Identifiability, Uncertainty};
use crate::error::Warning;
use crate::fit::problem::Problem;

const CONFLICT: &CStr = c"swarmfit:fit:priorConflict";
/// The chance of a false alarm, where the truth was drawn from the priors.
const FALSE_ALARMS: f64 = 0.003;
/// Where the data hardly narrow a prior, a small shift is no conflict.
const LEAST_SHRINKAGE: f64 = 0.05;
/// Priors that multiply the data's sum of squares by less than this are not blamed for that.
const INFLATION: f64 = 4.0;
/// A direction with a smaller share of the slopes has none.
const RIDGE: f64 = 1e-8;

/// For each slot that has a prior: how many of its standard deviations the estimate lies from its centre, and by what
/// share its variance has shrunk. Over the prior's own data, the first has the second as its variance (Box, J. R. Stat.
/// Soc. A 143, 1980).
pub type Shift = (usize, [f64; 2]);

impl Notes {
    pub(in crate::fit) fn on_conflicts(&mut self, problem: &Problem, shifts: &[Shift]) {
        let critical = chi2_critical(FALSE_ALARMS / shifts.len().max(1) as f64, 1.0);
        let is_far = |(_, [shift, shrinkage]): &&Shift| shift * shift > critical * shrinkage.max(LEAST_SHRINKAGE);
        self.on_conflict_with(problem, shifts.iter().filter(is_far).map(|(slot, _)| *slot));
    }

    fn on_conflict_with(&mut self, problem: &Problem, slots: impl Iterator<Item = usize>) {
        let names = Vec::from_iter(slots.map(|slot| problem.slots[slot].name.as_str()));
        if !names.is_empty() && self.warnings.iter().all(|known| known.identifier != CONFLICT) {
            let message = format!(
                "The data conflict with the Prior of {}: they call for values that it finds very unlikely, so the result \
                 may suit neither. Check its units and its width, and the model.",
                listed(&names)
            );
            self.doubt(&message);
            self.warnings.push(Warning { identifier: CONFLICT, message });
        }
    }

    pub(super) fn on_priors(&mut self, problem: &Problem, estimate: &Estimate, inference: &Inference) {
        let shrinkages = problem.prior_rows().map(|row| 1.0 - inference.absorbed.followed.row(row).norm_squared());
        let each = problem.prior_residuals(&estimate.measured.x).into_iter().zip(shrinkages).map(<[f64; 2]>::from);
        self.on_conflicts(problem, &Vec::from_iter(problem.prior_slots.iter().copied().zip(each)));
        self.on_hidden_conflicts(problem, estimate);
    }

    /// Noise of unknown size can grow until a wrong prior decides alone, and nothing seems amiss. So the fall of the
    /// squares without the priors, as the Jacobian has it, gets an F test. It names those whose values move furthest out.
    pub(super) fn on_hidden_conflicts(&mut self, problem: &Problem, estimate: &Estimate) {
        if !problem.fits_noise_level() || problem.has_likelihood() {
            return;
        }
        let (descent, rows) = (&estimate.descent, problem.prior_rows());
        let mut slopes = estimate.jacobian.slopes.rows(0, rows.start).into_owned();
        for at in (0..descent.dimensions()).filter(|&at| estimate.remainder.is_held[at]) {
            slopes.column_mut(at).fill(0.0);
        }
        let residuals = Pooled::of(&estimate.measured).residuals.rows(0, rows.start).into_owned();
        let ridge = RIDGE * slopes.norm().max(1e-100);
        let factor = inverse_factor(&slopes, &DMatrix::from_diagonal_element(slopes.ncols(), slopes.ncols(), ridge));
        let step = -&factor * (&slopes * &factor).tr_mul(&residuals);
        let [with, without] = [residuals.norm_squared(), (&residuals + &slopes * &step).norm_squared()];
        let (count, dof) = (rows.len() as f64, rows.start as f64 - descent.dimensions() as f64);
        let chance =
            FisherSnedecor::new(count, dof).map_or(1.0, |law| law.sf((with / without - 1.0).max(0.0) * dof / count));
        if with > INFLATION * without && chance < FALSE_ALARMS {
            let shifts =
                problem.prior_residuals(&descent.layout.values(problem, &descent.moved(&descent.centre, &step)));
            let furthest = shifts.iter().fold(0.0, |most, shift| shift.abs().max(most));
            let each = problem.prior_slots.iter().zip(shifts).filter(|(_, shift)| shift.abs() >= furthest / 2.0);
            self.on_conflict_with(problem, each.map(|(slot, _)| *slot));
        }
    }

    pub(super) fn on_what_priors_decided(&mut self, problem: &Problem, known: &Uncertainty) {
        if let names @ [_, ..] = &known.names_of(problem, Identifiability::FromThePrior)[..] {
            self.remark(format!(
                "The Prior, more than the data, decided {}. swarmfit.sample shows what the data add.",
                listed(names)
            ));
        }
    }
}

//! A compass search: it tries a step each way along each coordinate, and needs no smoothness.
//! The step doubles after a gain, and halves otherwise.

use serde::{Deserialize, Serialize};

use super::{Context, Members, Strategy, Told};

/// As a share of the starting range.
const FIRST_STEP: f64 = 0.05;
/// As a share of that range, or of the point's own size if that is far smaller.
const LAST_STEP: f64 = 1e-13;
/// Doubling stops here, so that a cost without a lower bound cannot make the step overflow.
const MAX_STEP: f64 = 1e100;
/// A point's size counts as far smaller than the range if this many times it is still smaller.
const FAR_SMALLER: f64 = 100.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pattern {
    pub centre: Members,
    step: f64,
    is_spent: bool,
}

impl Pattern {
    pub fn start(point: &[f64], batch: &mut Vec<f64>) -> Self {
        *batch = point.into();
        Self { centre: Members::default(), step: FIRST_STEP, is_spent: false }
    }
}

impl Strategy for Pattern {
    fn learn(&mut self, context: &mut Context, told: &Told) {
        let leader = context.order.leader(told.scores);
        let has_improved = self.centre.scores.iter().all(|&known| context.order.prefers(told.scores[leader], known));
        if has_improved {
            self.centre = Members::of(told).select(&[leader]);
        }
        self.step *= if has_improved { 2.0 } else { 0.5 };
        self.step = self.step.min(MAX_STEP);
        let (space, step) = (context.space, self.step);
        let is_fine = |(axis, &x): (usize, &f64)| {
            step * space.span[axis] <= LAST_STEP * space.span[axis].min(FAR_SMALLER * space.size_at(axis, x))
        };
        self.is_spent = self.centre.points.iter().enumerate().all(is_fine);
    }

    fn propose(&mut self, context: &mut Context, batch: &mut Vec<f64>) {
        let (space, centre) = (context.space, &self.centre.points);
        batch.clear();
        for (axis, sign) in (0..centre.len()).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]) {
            let slot = batch.len() + axis;
            batch.extend(centre);
            batch[slot] += sign * (self.step * space.span[axis]).max(space.integer_step(axis, centre[axis]));
        }
    }

    fn members(&mut self) -> &mut Members {
        &mut self.centre
    }

    fn is_spent(&self) -> bool {
        self.is_spent
    }
}

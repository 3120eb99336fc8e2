//! A compass search: it tries a step each way along each coordinate, and needs no smoothness.

use serde::{Deserialize, Serialize};

use super::{Context, Members, Strategy, Told};

/// As shares of the starting range.
const FIRST_STEP: f64 = 0.05;
const LAST_STEP: f64 = 1e-13;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pattern {
    pub centre: Members,
    step: f64,
}

impl Pattern {
    pub fn start(point: &[f64], batch: &mut Vec<f64>) -> Self {
        *batch = point.into();
        Self { centre: Members::default(), step: FIRST_STEP }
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
        self.step = self.step.min(1e100);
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
        self.step < LAST_STEP
    }
}

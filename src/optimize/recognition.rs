//! Whether a checkpoint's objective is the one at hand, which its name cannot tell: it may hold other data.

use super::Score;
use crate::checkpoint::Checkpoint;
use crate::error::{Result, exact};

/// Costs that agree this well come from one objective, perhaps on another machine.
const SAME_COST: f64 = 1e-6;

/// The run's first batch is evaluated again. An objective that gives other scores, and the same ones twice, is
/// another. One that varies from call to call cannot be told apart, and passes.
#[derive(Default)]
pub struct Recognition {
    first_try: Option<Vec<Score>>,
}

impl Recognition {
    /// False asks for the batch once more.
    pub fn accepts(&mut self, stored: &[Score], fresh: &[Score], checkpoint: &Checkpoint) -> Result<bool> {
        let is_near = |a: f64, b: f64| a == b || (a - b).abs() < SAME_COST * a.abs().min(b.abs());
        let difference = stored.iter().zip(fresh).find_map(|(then, now)| match is_near(then.cost, now.cost) {
            false => Some(("cost", then.cost, now.cost)),
            true if is_near(1.0 + then.violation, 1.0 + now.violation) => None,
            true => Some(("violation", then.violation, now.violation)),
        });
        let Some((what, then, now)) = difference else { return Ok(true) };
        match &self.first_try {
            None => self.first_try = Some(fresh.into()),
            Some(first_try) if first_try != fresh => return Ok(true),
            Some(_) => {
                return Err(checkpoint.mismatch(format!(
                    "a point whose {what} was {} now has {}",
                    exact(then),
                    exact(now)
                )));
            }
        }
        Ok(false)
    }
}

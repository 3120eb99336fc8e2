//! What an optimizer returns.

use serde::{Deserialize, Serialize};

use super::score::{Order, Score};

/// The best point. While none has had a finite cost, it is NaN and its score the worst.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    pub point: Vec<f64>,
    pub score: Score,
    /// Of a noisy cost that was measured afresh; otherwise NaN.
    pub standard_error: f64,
}

impl Answer {
    /// Takes the best of these points if it is better, and says whether it was.
    pub(super) fn consider(&mut self, points: &[f64], scores: &[Score], order: Order) -> bool {
        let (leader, length) = (order.leader(scores), self.point.len());
        let is_better = !scores[leader].has_failed() && order.prefers(scores[leader], self.score);
        if is_better {
            self.point.copy_from_slice(&points[leader * length..][..length]);
            self.score = scores[leader];
        }
        is_better
    }
}

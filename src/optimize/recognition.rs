//! Whether a checkpoint's objective is the present one, which its name cannot tell: it may hold other data.

use super::{Axis, Evaluated, Score};
use crate::checkpoint::Checkpoint;
use crate::error::{Result, exact};

/// Costs that agree this well come from one objective, perhaps on another machine.
const SAME_COST: f64 = 1e-6;
/// A noisy objective is refused only after this many tries.
const MAX_TRIES: usize = 8;
/// How far a stored value may lie outside its fresh ones, in multiples of their range. The best one was the luckiest
/// of a whole search.
const REACH: f64 = 10.0;
const REACH_OF_THE_BEST: f64 = 100.0;
/// The share by which the best point's neighbour differs from it. What that does to a cost is more than rounding does.
const NUDGE: f64 = 1e-8;
/// Where the nudge does nothing: the rounding of a cost, as a share of the smallest in the first batch.
const ROUNDING: f64 = 1e-12;
/// The fractional parts of its multiples are spread evenly, and none repeats soon.
const GOLDEN_SECTION: f64 = 0.618;

/// What is compared of a score: its name, its value, and the size below which differences count as absolute.
type Part = (&'static str, fn(&Score) -> f64, f64);
const PARTS: [Part; 2] = [("cost", |score| score.cost, 0.0), ("violation", |score| score.violation, 1.0)];

/// Stored points are evaluated again. An objective is another if it gives other scores and the same ones twice, or
/// scores that lie much further from the stored ones than from each other.
#[derive(Default)]
pub struct Recognition {
    tries: Vec<Vec<Score>>,
    /// The batch ends with a neighbour of the best point, and that point.
    has_best: bool,
    is_known_as_noisy: bool,
}

/// A stored value beside those that it now has.
struct Comparison {
    what: &'static str,
    then: f64,
    now: f64,
    /// Of the fresh values that are finite: their range, and the stored one's distance from it beyond `SAME_COST`.
    range: f64,
    gap: f64,
}

impl Recognition {
    /// Also gives the batch to evaluate. It is the first, with the best point in place of its end, since the costs of
    /// random points may dwarf the data. It keeps its size, unless that is 1.
    pub(super) fn with_best(first: &Evaluated, best: &Evaluated, axes: &[Axis], is_noisy: bool) -> (Self, Evaluated) {
        let mut batch = first.clone();
        if let [score] = best.scores[..] {
            let kept = first.scores.len().checked_sub(2).unwrap_or(1);
            batch.points.truncate(kept * axes.len());
            batch.points.extend(neighbour(&best.points, axes).chain(best.points.iter().copied()));
            batch.scores.splice(kept.., [score; 2]);
        }
        (Self { tries: Vec::new(), has_best: !best.scores.is_empty(), is_known_as_noisy: is_noisy }, batch)
    }

    /// False asks for the batch once more.
    pub fn accepts(&mut self, stored: &[Score], fresh: &[Score], checkpoint: &Checkpoint) -> Result<bool> {
        self.tries.push(fresh.into());
        let varies = self.tries.iter().any(|other| other != fresh);
        let plain = stored.len() - 2 * usize::from(self.has_best);
        let is_noisy = varies || self.is_known_as_noisy;
        let difference = self.in_first_batch(&stored[..plain], varies).or_else(|| self.at_best(stored, is_noisy));
        match difference {
            None => Ok(true),
            Some(_) if self.tries.len() < if is_noisy { MAX_TRIES } else { 2 } => Ok(false),
            Some(Comparison { what, then, now, .. }) => {
                Err(checkpoint.mismatch(format!("a point whose {what} was {} now has {}", exact(then), exact(now))))
            }
        }
    }

    /// `points` are places in the batch that share one stored score.
    fn compare(&self, stored: &Score, points: std::ops::Range<usize>, (what, value, floor): Part) -> Comparison {
        let fresh = self.tries.iter().flat_map(|scores| &scores[points.clone()]).map(value);
        let finite = fresh.filter(|value| value.is_finite());
        let (low, high) = (finite.clone().fold(f64::INFINITY, f64::min), finite.fold(f64::NEG_INFINITY, f64::max));
        let (then, now) = (value(stored), value(&self.tries[0][points.end - 1]));
        let gap = match (then.is_finite(), low.is_finite()) {
            (true, true) => {
                let nearest = then.clamp(low, high);
                (then - nearest).abs() - SAME_COST * (floor + then.abs().min(nearest.abs()))
            }
            (false, false) => 0.0,
            _ => f64::INFINITY,
        };
        Comparison { what, then, now, range: (high - low).max(0.0), gap }
    }

    /// Under noise a failure tells nothing, and it takes most of the other points to show a difference.
    fn in_first_batch(&self, stored: &[Score], varies: bool) -> Option<Comparison> {
        PARTS.into_iter().find_map(|part| {
            let all = stored.iter().enumerate().map(|(index, score)| self.compare(score, index..index + 1, part));
            let telling = all.filter(|point| !varies || (point.gap.is_finite() && point.then.is_finite()));
            let (far, near): (Vec<_>, Vec<_>) = telling.partition(|point| point.gap > REACH * point.range);
            let is_enough = !varies || far.len() > near.len();
            far.into_iter().next().filter(|_| is_enough)
        })
    }

    fn at_best(&self, stored: &[Score], is_noisy: bool) -> Option<Comparison> {
        let best = stored.last().filter(|_| self.has_best)?;
        let first = &stored[..stored.len() - 2];
        let sizes = first.iter().map(|score| score.cost.abs()).filter(|size| size.is_normal());
        let rounding = ROUNDING * sizes.reduce(f64::min).unwrap_or(0.0);
        let is_far = |point: &Comparison| match point.range > 0.0 {
            true => point.gap > REACH_OF_THE_BEST * point.range,
            // Noise that comes seldom may have given the best cost, and no fresh one.
            false => !is_noisy && point.gap > rounding,
        };
        PARTS.into_iter().map(|part| self.compare(best, first.len()..stored.len(), part)).find(is_far)
    }
}

/// Each parameter moves by a share of its own, or a ratio of two would stay as it is.
fn neighbour<'a>(point: &'a [f64], axes: &'a [Axis]) -> impl Iterator<Item = f64> + 'a {
    point.iter().zip(axes).enumerate().map(|(index, (&value, axis))| {
        let step = NUDGE * value * (1.0 + (GOLDEN_SECTION * index as f64).fract());
        let is_allowed = |moved: &f64| !axis.integer && moved.is_finite() && (axis.lower..=axis.upper).contains(moved);
        [value - step, value + step].into_iter().find(is_allowed).unwrap_or(value)
    })
}

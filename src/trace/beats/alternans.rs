//! Alternans: beats that are large and small by turns.

use std::ops::Range;

use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::interrupt::check_interrupt;
use crate::trace::signal::{fitted, least_squares, mean};

/// A smaller ratio is not reported, however sure it is.
const LEAST_RATIO: f64 = 0.05;
/// The chance that beats whose heights vary at random are reported to alternate.
const FALSE_ALARM: f64 = 1e-3;
/// Heights seldom vary at random by as much as this ratio, so it is tested at a level that is this many times as lax.
const LARGE_RATIO: f64 = 0.2;
const LAXER_IF_LARGE: f64 = 20.0;
/// Alternans can come and go, or change its phase, so runs of this many beats are tested as well as the whole train.
const RUN_LENGTHS: [usize; 3] = [6, 12, 24];
/// A run whose ratio is below this share of the deepest also holds beats that do not alternate, and is not counted.
const DILUTED_SHARE: f64 = 0.7;

#[derive(Clone, Copy, Debug)]
pub struct Alternans {
    /// The mean heights of the large and of the small beats.
    pub large: f64,
    pub small: f64,
    /// The number of beats that alternate.
    pub beats: usize,
}

impl Alternans {
    /// The alternans ratio.
    pub fn ratio(&self) -> f64 {
        1.0 - self.small / self.large
    }

    /// Among beats that are given by their number in the rhythm and their height.
    pub(super) fn find(beats: &[(usize, f64)]) -> Option<Self> {
        let lengths = RUN_LENGTHS.into_iter().filter(|&length| length < beats.len());
        let runs = lengths.flat_map(|length| (0..=beats.len() - length).map(move |start| start..start + length));
        let runs: Vec<_> = runs.collect();
        // Half of the false alarms go to the whole train, and the runs share the rest (Bonferroni).
        let tests = runs.iter().map(|run| (run.clone(), FALSE_ALARM / (2 * runs.len()) as f64));
        let test = |(run, level): (Range<usize>, f64)| {
            check_interrupt(run.len());
            alternation(&beats[run.clone()], level).map(|(parity, ratio)| (run, parity, ratio))
        };
        let found: Vec<_> = tests.chain([(0..beats.len(), FALSE_ALARM / 2.0)]).filter_map(test).collect();
        let deepest = found.iter().map(|(_, _, ratio)| *ratio).fold(0.0, f64::max);
        let mut is_large: Vec<Option<bool>> = vec![None; beats.len()];
        for (run, parity, _) in found.into_iter().filter(|(_, _, ratio)| *ratio >= DILUTED_SHARE * deepest) {
            run.for_each(|index| _ = is_large[index].get_or_insert(beats[index].0 % 2 == parity));
        }
        let heights = |large: bool| -> Vec<f64> {
            beats
                .iter()
                .zip(&is_large)
                .filter(|(_, is_large)| **is_large == Some(large))
                .map(|(beat, _)| beat.1)
                .collect()
        };
        let (large, small) = (heights(true), heights(false));
        (!small.is_empty()).then(|| Self { large: mean(&large), small: mean(&small), beats: large.len() + small.len() })
    }
}

/// Fits height = a + b n + c (-1)^n to the beats numbered n, and tests c by Student's t at this level. Gives the
/// parity of the large beats and the alternans ratio, if they alternate. With few beats the trend b is left out.
fn alternation(beats: &[(usize, f64)], level: f64) -> Option<(usize, f64)> {
    let even = beats.iter().filter(|beat| beat.0 % 2 == 0).count();
    if even.min(beats.len() - even) < 2 {
        return None;
    }
    let has_trend = beats.len() > RUN_LENGTHS[0];
    let centre = beats.iter().map(|beat| beat.0 as f64).sum::<f64>() / beats.len() as f64;
    let row = |&(number, height): &(usize, f64)| {
        let trend = if has_trend { number as f64 - centre } else { 0.0 };
        ([1.0, trend, if number % 2 == 0 { 1.0 } else { -1.0 }], height)
    };
    let no_trend = (!has_trend).then_some(([0.0, 1.0, 0.0], 0.0));
    let (fit, inverse) = least_squares(beats.iter().map(row).chain(no_trend))?;
    let squares: f64 = beats.iter().map(row).map(|(row, height)| (height - fitted(&fit, row)).powi(2)).sum();
    let dof = (beats.len() - 2 - usize::from(has_trend)) as f64;
    let (contrast, error) = (fit[2].abs(), (squares / dof * inverse[(2, 2)]).sqrt());
    let ratio = 2.0 * contrast / (fit[0] + contrast);
    let level = if ratio >= LARGE_RATIO { LAXER_IF_LARGE * level } else { level };
    let is_sure = || error == 0.0 || StudentsT::new(0.0, 1.0, dof).is_ok_and(|t| 2.0 * t.sf(contrast / error) < level);
    (ratio >= LEAST_RATIO && is_sure()).then_some((usize::from(fit[2] < 0.0), ratio))
}

//! The loss along one coordinate, and its dips. They are starts for descents.

use super::context::Context;
use super::descent::Descent;
use super::proposals::{ranks_of, redrawn};
use crate::error::Result;
use crate::fit::evaluate::Point;
use crate::rng::Philox;

/// A local draw lies between one unit and this many decades less from the centre.
const LOCAL_DECADES: f64 = 3.0;
/// A smooth loss seldom turns this often.
const RUGGED: usize = 4;
/// A turn counts if the loss changes by this much of chi-square beside it.
const NOTICEABLE: f64 = 0.3;
/// The scan is fine enough once halving its steps shows no more than this factor of turns, so many times in a row.
const RESOLVED: (f64, u32) = (1.05, 2);
/// So many dips always count.
const FEWEST_DIPS: usize = 2;

pub struct Scan<'a> {
    context: &'a Context,
    descent: &'a Descent,
    coordinate: usize,
    repetitions: u64,
    /// Each place with its loss, from left to right.
    losses: Vec<(f64, f64)>,
}

impl<'a> Scan<'a> {
    /// Moves one coordinate to `count` values, near and far.
    pub async fn new(
        context: &'a Context,
        descent: &'a Descent,
        coordinate: usize,
        [count, repetitions]: [u64; 2],
        mut random: Philox,
    ) -> Result<Self> {
        let (extent, centre) = (descent.layout.extents[coordinate], descent.centre[coordinate]);
        let draw = |index: u64| match index % 4 {
            _ if index == 0 => centre,
            1 => {
                let distance = descent.units[coordinate] * 0.1f64.powf(LOCAL_DECADES * random.uniform_double());
                (centre + distance.copysign(random.uniform_double() - 0.5)).clamp(extent.low, extent.high)
            }
            _ => redrawn(context, descent, coordinate, &mut random),
        };
        let mut scan = Self { context, descent, coordinate, repetitions, losses: Vec::new() };
        scan.add((0..count).map(draw).collect()).await?;
        Ok(scan)
    }

    fn point_at(&self, place: f64) -> Point {
        let mut coordinates = self.descent.centre.clone();
        coordinates[self.coordinate] = place;
        self.descent.point_at(&self.context.problem, &coordinates)
    }

    async fn add(&mut self, mut places: Vec<f64>) -> Result<()> {
        places.sort_by(f64::total_cmp);
        places.dedup();
        let evaluator = &self.context.evaluator;
        for some in places.chunks((evaluator.capacity() / self.descent.dimensions()).max(1)) {
            let points = Vec::from_iter(some.iter().map(|&place| self.point_at(place)));
            let trials = evaluator.evaluate(&points, points.len(), self.repetitions).await?;
            self.losses.extend(some.iter().copied().zip(ranks_of(&trials)));
        }
        self.losses.sort_by(|a, b| a.0.total_cmp(&b.0));
        self.losses.dedup_by_key(|one| one.0);
        Ok(())
    }

    /// The indices of the dips and the crests.
    fn turns(&self) -> Vec<usize> {
        let least = NOTICEABLE * self.context.problem.chi2_unit(self.descent.loss.squares);
        let is_turn = |&at: &usize| {
            let [before, after] = [at - 1, at + 1].map(|beside| self.losses[beside].1 - self.losses[at].1);
            (before * after).is_finite() && before * after > 0.0 && before.abs().max(after.abs()) > least
        };
        (1..self.losses.len().saturating_sub(1)).filter(is_turn).collect()
    }

    /// Where the loss is rugged, as along a frequency or the place of a peak, its deepest dips may lie between the places.
    /// So the steps about each turn are halved until no new turns appear, or `most` places have been added.
    pub async fn resolve(&mut self, most: usize) -> Result<()> {
        let (mut turns, mut quiet, end) = (self.turns(), 0, self.losses.len() + most);
        while turns.len() >= RUGGED && quiet < RESOLVED.1 && self.losses.len() < end {
            let last = self.losses.len() - 2;
            let mut steps = Vec::from_iter(turns.iter().flat_map(|&at| at.saturating_sub(2)..=(at + 1).min(last)));
            steps.sort_unstable();
            steps.dedup();
            let middles = steps.iter().map(|&at| self.losses[at].0.midpoint(self.losses[at + 1].0));
            self.add(middles.step_by(steps.len().div_ceil(end - self.losses.len())).collect()).await?;
            let before = std::mem::replace(&mut turns, self.turns()).len();
            quiet = if turns.len() as f64 > RESOLVED.0 * before as f64 { 0 } else { quiet + 1 };
        }
        Ok(())
    }

    /// The lowest dips, and all that lie halfway down from the usual one to the centre. The dip that holds the centre
    /// counts only where the scan improves on the centre.
    pub fn dips(&self) -> Vec<Vec<f64>> {
        let is_dip = |&at: &usize| {
            let loss_at = |beside: usize| self.losses.get(beside).map_or(f64::INFINITY, |one| one.1);
            let (place, loss) = self.losses[at];
            place != self.descent.centre[self.coordinate] && loss < loss_at(at.wrapping_sub(1)).min(loss_at(at + 1))
        };
        let mut dips = Vec::from_iter((0..self.losses.len()).filter(is_dip).map(|at| self.losses[at]));
        dips.sort_by(|a, b| a.1.total_cmp(&b.1));
        let deep = dips.get(dips.len() / 2).map_or(0.0, |usual| usual.1.midpoint(self.descent.loss.rank()));
        dips.truncate(dips.partition_point(|dip| dip.1 < deep).max(FEWEST_DIPS));
        dips.into_iter().map(|(place, _)| self.point_at(place).values).collect()
    }
}

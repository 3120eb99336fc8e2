//! Points that a run remembers, with their scores.

use serde::{Deserialize, Serialize};

use crate::optimize::constraints::ConstraintValues;
use crate::optimize::score::Score;

/// An evaluated batch, as it was after any repair.
pub struct Told<'a> {
    pub points: &'a [f64],
    pub scores: &'a [Score],
    pub constraints: &'a ConstraintValues,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Members {
    /// Coordinates, member after member.
    pub points: Vec<f64>,
    pub scores: Vec<Score>,
    /// How many costs each score is the mean of.
    counts: Vec<u32>,
}

impl Members {
    pub fn new(points: &[f64], scores: &[Score]) -> Self {
        Self { points: points.into(), scores: scores.into(), counts: vec![1; scores.len()] }
    }

    pub fn of(told: &Told) -> Self {
        Self::new(told.points, told.scores)
    }

    pub fn len(&self) -> usize {
        self.scores.len()
    }

    pub fn is_empty(&self) -> bool {
        self.scores.is_empty()
    }

    pub fn point(&self, member: usize) -> &[f64] {
        let dimensions = self.points.len() / self.len();
        &self.points[member * dimensions..][..dimensions]
    }

    pub fn replace(&mut self, member: usize, point: &[f64], score: Score) {
        self.points[member * point.len()..][..point.len()].copy_from_slice(point);
        (self.scores[member], self.counts[member]) = (score, 1);
    }

    pub fn append(&mut self, mut others: Self) {
        self.points.append(&mut others.points);
        self.scores.append(&mut others.scores);
        self.counts.append(&mut others.counts);
    }

    pub fn select(&self, chosen: &[usize]) -> Self {
        Self {
            points: chosen.iter().flat_map(|&member| self.point(member)).copied().collect(),
            scores: chosen.iter().map(|&member| self.scores[member]).collect(),
            counts: chosen.iter().map(|&member| self.counts[member]).collect(),
        }
    }

    /// The mean point. There must be a member.
    pub fn centre(&self) -> Vec<f64> {
        let dimensions = self.points.len() / self.len();
        let sum = |axis: usize| self.points[axis..].iter().step_by(dimensions).sum::<f64>();
        (0..dimensions).map(|axis| sum(axis) / self.len() as f64).collect()
    }

    /// The standard deviation of each coordinate.
    pub fn spread(&self) -> Vec<f64> {
        let centre = self.centre();
        let squares = |axis: usize| self.points[axis..].iter().step_by(centre.len()).map(move |&x| (x, axis));
        let variance =
            |axis| squares(axis).map(|(x, axis)| (x - centre[axis]).powi(2)).sum::<f64>() / self.len() as f64;
        (0..centre.len()).map(|axis| variance(axis).sqrt()).collect()
    }

    /// For a noisy objective: takes another score of a member, and keeps the mean. One failure fails the member.
    pub fn revise(&mut self, member: usize, fresh: Score) {
        self.counts[member] += 1;
        let (known, count) = (self.scores[member], f64::from(self.counts[member]));
        let mean = |known: f64, fresh: f64| known + (fresh - known) / count;
        self.scores[member] = Score::new(mean(known.cost, fresh.cost), mean(known.violation, fresh.violation));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_revised_score_is_a_mean_until_it_fails() {
        let score = |cost| Score::new(cost, 0.0);
        let mut members = Members::new(&[0.0], &[score(1.0)]);
        let costs = [4.0, 7.0, f64::NAN, 1.0].map(|cost| {
            members.revise(0, score(cost));
            members.scores[0].cost
        });
        assert_eq!(costs, [2.5, 4.0, f64::INFINITY, f64::INFINITY]);
    }
}

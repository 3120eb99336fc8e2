//! The parameter sets of one call, and how they are to run.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::Sampling;
use crate::backend::{Backend, Interrupt, Launch};

/// Checked parameter sets: all of a call's, or some of them.
#[derive(Serialize, Deserialize)]
pub struct Batch<'a> {
    /// Each parameter set's place in the call, for messages.
    pub places: Vec<usize>,
    pub points: Cow<'a, [f64]>,
    pub sampling: Cow<'a, Sampling>,
}

impl Batch<'_> {
    /// The values of each parameter set.
    pub fn each_point(&self) -> std::slice::Chunks<'_, f64> {
        self.points.chunks(self.points.len() / self.places.len())
    }

    pub fn part(&self, sets: &[usize]) -> Batch<'static> {
        let width = self.points.len() / self.places.len();
        let seeds = sets.iter().map(|&set| self.sampling.seed_of(set)).collect();
        Batch {
            places: sets.iter().map(|&set| self.places[set]).collect(),
            points: sets.iter().flat_map(|&set| &self.points[set * width..][..width]).copied().collect(),
            sampling: Cow::Owned(Sampling { seeds, ..*self.sampling }),
        }
    }
}

/// How a call's repetitions are to run.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    pub sampling: &'a Sampling,
    pub launch: &'a Launch,
    pub backend: Backend,
    pub interrupt: Interrupt<'a>,
}

impl Run<'_> {
    /// Simulated by all repetitions of so many ms.
    pub fn seconds(&self, duration: f64) -> f64 {
        self.launch.slice_of.unwrap_or(self.sampling.repetitions) as f64 * duration / 1000.0
    }

    /// For each repetition and second. A slice keeps its plain sum.
    pub fn events(&self, work: f64, duration: f64) -> f64 {
        match self.seconds(duration) {
            _ if self.launch.slice_of.is_some() => work,
            0.0 => 0.0,
            seconds => work / seconds,
        }
    }
}

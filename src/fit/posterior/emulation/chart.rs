//! The network's inputs: a point's place within the cloud of examples, so that even a thin cloud looks round.
//!
//! Clouds that lie far apart each have inputs of their own, which are 0 for the points of the others.

use serde::{Deserialize, Serialize};

use crate::array::perceptron::WIDEST;
use crate::error::Result;
use crate::fit::posterior::mixture::Component;
use crate::fit::posterior::modes::modes;
use crate::fit::search::Context;

const MOST_CLOUDS: usize = 4;
/// A network learns on while its cloud has shrunk by less than this: on average, and in any direction.
const MOST_SHRINKING: [f64; 2] = [3.0, 40.0];
/// A point that lies further out counts as this many standard deviations away.
const FURTHEST: f64 = 30.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Frame {
    pub mean: Vec<f64>,
    /// The inverse of the covariance's Cholesky factor times the chart's `deviation`, row after row.
    pub whitening: Vec<f64>,
}

impl Frame {
    fn place<'a>(&'a self, point: &'a [f64]) -> impl Iterator<Item = f64> {
        let rows = self.whitening.chunks(self.mean.len()).enumerate();
        rows.map(move |(last, row)| {
            row[..=last].iter().zip(point).zip(&self.mean).map(|((by, at), mean)| by * (at - mean)).sum()
        })
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Chart {
    pub frames: Vec<Frame>,
    /// A standard deviation of a cloud, as an input. The smaller it is, the smoother the network.
    pub deviation: f64,
}

impl Chart {
    /// `None` if the points are too few or alike.
    pub fn new(context: &Context, points: &[&[f64]]) -> Result<Option<Self>> {
        let Some(places) = modes(context, points)? else { return Ok(None) };
        let mut members = vec![Vec::new(); places.iter().map(|(mode, _)| mode + 1).max().unwrap_or(0)];
        places.into_iter().zip(points).for_each(|((mode, _), point)| members[mode].push(*point));
        let mut parts = Vec::from_iter(members.into_iter().filter_map(|own| Component::of_equals(own.into_iter())));
        if !(2..=MOST_CLOUDS.min(WIDEST / (points[0].len() + 1))).contains(&parts.len()) {
            parts = Vec::from_iter(Component::of_equals(points.iter().copied()));
        }
        let frame = |part: Component| {
            let whitening = part.inverse_factor().transpose();
            Frame { whitening: whitening.as_slice().into(), mean: part.mean }
        };
        Ok((!parts.is_empty()).then(|| Self { frames: parts.into_iter().map(frame).collect(), deviation: 1.0 }))
    }

    pub fn with_deviation(&self, deviation: f64) -> Self {
        let (mut frames, factor) = (self.frames.clone(), deviation / self.deviation);
        frames.iter_mut().flat_map(|frame| &mut frame.whitening).for_each(|entry| *entry *= factor);
        Self { frames, deviation }
    }

    pub fn largest_input(&self) -> f64 {
        FURTHEST * self.deviation
    }

    pub fn inputs(&self) -> usize {
        self.frames.len() * (self.frames[0].mean.len() + 1)
    }

    /// The frame that a point is in.
    fn nearest(&self, point: &[f64]) -> usize {
        let distance = |at: &usize| self.frames[*at].place(point).map(|own| own * own).sum::<f64>();
        (0..self.frames.len()).min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(0)
    }

    /// Appends a point's. Coordinates beyond those of the parameters play no part.
    pub fn add_inputs(&self, point: &[f64], inputs: &mut Vec<f32>) {
        let (start, nearest) = (inputs.len(), self.nearest(point));
        inputs.resize(start + nearest * self.inputs() / self.frames.len(), 0.0);
        inputs.extend(
            self.frames[nearest]
                .place(point)
                .map(|at| at.clamp(-self.largest_input(), self.largest_input()) as f32)
                .chain([1.0]),
        );
        inputs.resize(start + self.inputs(), 0.0);
    }

    /// Adds to a function's slopes by the coordinates, from those by the point's inputs.
    pub fn add_slopes(&self, point: &[f64], by_inputs: &[f32], slopes: &mut [f64]) {
        let (nearest, size) = (self.nearest(point), slopes.len());
        for (row, &own) in self.frames[nearest].whitening.chunks(size).zip(&by_inputs[nearest * (size + 1)..]) {
            slopes.iter_mut().zip(row).for_each(|(slope, by)| *slope += by * f64::from(own));
        }
    }

    /// Whether the clouds of a later chart are not much smaller than its own.
    pub fn suits(&self, later: &Self) -> bool {
        let has_room = |new: &Frame| {
            let (old, size) = (&self.frames[self.nearest(&new.mean)], new.mean.len());
            let shrinking = (0..size).map(|at| (new.whitening[at * (size + 1)] / old.whitening[at * (size + 1)]).ln());
            let [most, mean] = [shrinking.clone().fold(0.0, f64::max), shrinking.sum::<f64>() / size as f64];
            mean.exp() < MOST_SHRINKING[0] && most.exp() < MOST_SHRINKING[1]
        };
        later.with_deviation(self.deviation).frames.iter().all(has_room)
    }
}

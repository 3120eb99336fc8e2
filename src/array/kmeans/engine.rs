//! What the loop needs of a back end. Both give the same bits.

use bytemuck::{Pod, Zeroable};

use super::options::Centre;
use super::sums::Scaling;
use crate::array::Real;
use crate::error::Result;

/// The label of a row with a NaN.
pub const NO_CLUSTER: u32 = u32::MAX;
/// What it costs the GPU to read a value of the points, in square terms.
pub const READING_EFFORT: usize = 24;

/// One iteration: points go to their nearest centroid, or stay if they tie, and then the centroids follow.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Step {
    pub moved: u32,
    /// Nonzero if a centroid moved by more than the tolerance.
    pub shifted: u32,
    /// Nonzero if a cluster lost its last point.
    pub emptied: u32,
}

impl Step {
    pub fn has_converged(&self) -> bool {
        self.emptied == 0 && (self.moved == 0 || self.shifted == 0)
    }

    pub fn is_last(&self) -> bool {
        self.emptied != 0 || self.has_converged()
    }
}

/// Centroids lie one after another. That of an empty cluster is NaN.
pub trait Engine<T> {
    /// Each column's least and greatest value. The least is NaN if any value is.
    fn survey(&mut self) -> Result<Vec<[f64; 2]>>;
    /// Needed before `start`.
    fn set_scaling(&mut self, scaling: Scaling, ends: &[[f64; 2]]) -> Result<()>;
    /// The rows that greedy k-means++ picks, with `trials` of the uniform numbers for each cluster.
    fn seed(&mut self, uniforms: &[f64], trials: usize) -> Result<Vec<u32>>;
    /// The points in these rows, one for each cluster.
    fn gather(&mut self, rows: &[u32]) -> Result<Vec<T>>;
    /// No point has a cluster yet.
    fn start(&mut self, centroids: &[T]) -> Result<()>;
    /// From one to `most` iterations, of which none follows one that `is_last`.
    fn iterate(&mut self, most: usize) -> Result<Vec<Step>>;
    /// Replaces the labels, and lets the centroids follow.
    fn adopt(&mut self, labels: &[u32]) -> Result<()>;
    fn centroids(&mut self) -> Result<Vec<T>>;
    /// What `publish` made of them.
    fn targets(&mut self) -> Result<Vec<T>>;
    fn labels(&mut self) -> Result<Vec<u32>>;
    /// Each point's unfinished distance to its own cluster.
    fn totals(&mut self) -> Result<Vec<T>>;
}

/// The candidates that greedy k-means++ tries for each centroid: 2 + ln k, as in scikit-learn.
pub fn trials_for(clusters: usize) -> usize {
    2 + (clusters as f64).ln() as usize
}

/// Turns centroids into the targets that points are measured against.
pub fn publish<T: Real>(centre: Centre, centroids: &[T], targets: &mut [T], columns: usize) {
    if centre != Centre::Direction {
        return targets.copy_from_slice(centroids);
    }
    for (centroid, target) in centroids.chunks(columns).zip(targets.chunks_mut(columns)) {
        let length = centroid.iter().fold(0.0, |squares, value| squares + value.wide() * value.wide()).sqrt();
        // Points that cancel are equally far from any direction in all, so the old one stays.
        if length != 0.0 {
            target.iter_mut().zip(centroid).for_each(|(target, value)| *target = T::of(value.wide() / length));
        }
    }
}

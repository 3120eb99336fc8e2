//! Distances on the GPU. Points that do not fit on the card pass through it in slabs.

mod matrix;
mod nearest;

pub use matrix::fill_matrix;
pub use nearest::search;

use std::ops::Range;

use super::rule::Rule;
use super::{Distance, Execution, Points, Real};
use crate::backend::Device;
use crate::backend::compile::Program;
use crate::backend::gpu::Workspace;
use crate::error::Result;

/// The points of X and of Y that one block takes, and its threads.
const TILE: usize = 128;
const THREADS: u32 = 256;
const MAX_GRID_HEIGHT: usize = 65535;

/// The kernels that a distance needs, for tests that compile them without a card.
pub fn programs<T: Real>(distance: Distance, x: &Points<T>) -> Result<[Program; 3]> {
    let rule = distance.recipe(x, 1, Execution::on(Device::Cpu).executor()?)?.rule;
    Ok([matrix::program::<T>(rule), nearest::program::<T>(rule, false), nearest::program::<T>(rule, true)])
}

/// These two mirror kernels/distance/tile.cuh.
#[repr(C)]
#[derive(Clone, Copy, Default)]
struct Slab {
    values: u64,
    stride: u64,
    rows: u64,
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
struct Pairs {
    x: Slab,
    y: Slab,
    columns: u64,
    parameter: f64,
}

impl Pairs {
    /// That of one tile.
    fn work(&self, rule: Rule) -> f64 {
        (TILE * TILE) as f64 * (self.columns as f64 * rule.effort() + 8.0)
    }
}

/// Brings rows of a matrix to the card as they are wanted.
struct Feed<'a, T: Real> {
    points: &'a Points<'a, T>,
    address: u64,
    /// The rows that are there.
    loaded: Range<usize>,
    /// The most rows that can be.
    capacity: usize,
}

fn slab_limit(workspace: &Workspace, slab_bytes: Option<usize>) -> usize {
    slab_bytes.unwrap_or(usize::MAX).min(workspace.card().memory as usize / 8)
}

impl<'a, T: Real> Feed<'a, T> {
    fn new(name: &str, points: &'a Points<'a, T>, workspace: &mut Workspace, limit: usize) -> Result<Self> {
        let rows = points.rows();
        Ok(match points.admit(name, workspace)? {
            Some(address) => Self { points, address, loaded: 0..rows, capacity: rows },
            None => {
                let capacity = (limit / (points.columns() * size_of::<T>())).clamp(1, rows);
                Self { points, address: 0, loaded: 0..0, capacity }
            }
        })
    }

    fn holds_all(&self) -> bool {
        self.capacity == self.points.rows()
    }

    fn scratch_bytes(&self) -> usize {
        if self.points.is_on_card() { 0 } else { self.capacity * self.points.columns() * size_of::<T>() }
    }

    fn use_scratch(&mut self, address: u64) {
        if !self.points.is_on_card() {
            self.address = address;
        }
    }

    fn slab(&mut self, workspace: &mut Workspace, rows: Range<usize>) -> Result<Slab> {
        assert!(rows.len() <= self.capacity);
        if rows.start < self.loaded.start || rows.end > self.loaded.end {
            let matrix = self.points.matrix();
            if self.holds_all() {
                self.loaded = 0..matrix.rows;
                workspace.upload(self.address, matrix.values)?;
            } else {
                self.loaded = rows.clone();
                let columns = (0..matrix.columns).map(|column| &matrix.column(column)[rows.clone()]);
                workspace.upload_parts(self.address, columns)?;
            }
        }
        let values = self.address + ((rows.start - self.loaded.start) * size_of::<T>()) as u64;
        Ok(Slab { values, stride: self.loaded.len() as u64, rows: rows.len() as u64 })
    }
}

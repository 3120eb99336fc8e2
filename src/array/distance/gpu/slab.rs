//! What both kernels read: slabs of points, which come to the device as they are needed, and the tiles of their pairs.

use std::ops::Range;

use super::arguments::{Pairs, Search, Slab};
use crate::array::distance::rule::Rule;
use crate::array::{Points, Real};
use crate::backend::gpu::Workspace;
use crate::error::Result;

/// The points of X and of Y that one block takes, and its threads.
pub const TILE: usize = 128;
pub const THREADS: u32 = 256;
pub const MAX_GRID_HEIGHT: usize = 65535;

impl Pairs {
    /// That of one tile.
    pub fn work(&self, rule: Rule) -> f64 {
        (TILE * TILE) as f64 * (self.columns as f64 * rule.effort() + 8.0)
    }
}

/// The blocks for a round of a search. Each visits several tiles, once there are enough to keep the device evenly busy.
pub fn visiting_grid(workspace: &Workspace, query_blocks: usize, search: &Search) -> [usize; 2] {
    let tiles = (search.end_visit - search.first_visit) as usize;
    let each = (query_blocks * tiles / (64 * workspace.device().multiprocessors as usize)).clamp(1, 16);
    [query_blocks, tiles.div_ceil(each)]
}

/// Brings rows of a matrix to the device as they are wanted.
pub struct Feed<'a, T: Real> {
    points: &'a Points<'a, T>,
    address: u64,
    /// The rows that are there.
    loaded: Range<usize>,
    /// The most rows that can be.
    pub capacity: usize,
}

pub fn slab_limit(workspace: &Workspace, slab_bytes: Option<usize>) -> usize {
    slab_bytes.unwrap_or(usize::MAX).min(workspace.device().memory as usize / 8)
}

impl<'a, T: Real> Feed<'a, T> {
    pub fn new(name: &str, points: &'a Points<'a, T>, workspace: &mut Workspace, limit: usize) -> Result<Self> {
        let rows = points.rows();
        Ok(match points.admit(name, workspace)? {
            Some(address) => Self { points, address, loaded: 0..rows, capacity: rows },
            None => {
                let capacity = (limit / (points.columns() * size_of::<T>())).clamp(1, rows);
                Self { points, address: 0, loaded: 0..0, capacity }
            }
        })
    }

    pub fn holds_all(&self) -> bool {
        self.capacity == self.points.rows()
    }

    pub fn scratch_bytes(&self) -> usize {
        if self.points.is_on_device() { 0 } else { self.capacity * self.points.columns() * size_of::<T>() }
    }

    pub fn use_scratch(&mut self, address: u64) {
        if !self.points.is_on_device() {
            self.address = address;
        }
    }

    pub fn slab(&mut self, workspace: &mut Workspace, rows: Range<usize>) -> Result<Slab> {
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

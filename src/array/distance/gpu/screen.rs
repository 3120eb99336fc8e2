//! Launches the kernels of kernels/distance/screen.cu.

use super::arguments::{Halves, Screen, Search};
use super::halves::{SCREEN_THREADS, can_screen, held_steps};
use super::slab::{TILE, visiting_grid};
use crate::array::Real;
use crate::array::distance::rule::{Finish, Rule, Term};
use crate::array::distance::shortlist::Ranking;
use crate::backend::compile::Program;
use crate::backend::gpu::{Function, GpuDescription, Grid, Workspace};
use crate::error::Result;

/// The screen has kernels of its own to compile and launch, which only this many terms repay.
const LEAST_TERMS: usize = 1 << 32;
/// With fewer queries, rounding X takes longer than measuring it.
const LEAST_QUERIES: usize = 64;
/// Measuring a pair that passed takes about as long as sifting this many, and several times those wanted pass.
const ROWS_FOR_EACH_WANTED: usize = 1024;

pub fn screen_program<T: Real>(columns: usize) -> Program {
    let squares = Rule::plain(Term::Square, Finish::Same);
    Program::built_in("distance/screen.cu", c"screen", [squares.sizes::<T>(), vec![held_steps(columns)]].concat())
}

pub fn is_worth_screening(device: &GpuDescription, ranking: Ranking, [x, y]: [usize; 2], columns: usize) -> bool {
    let is_large = (x * y).saturating_mul(columns) >= LEAST_TERMS && y >= LEAST_QUERIES;
    can_screen(device, ranking.rule, columns)
        && !ranking.farthest
        && is_large
        && x >= ROWS_FOR_EACH_WANTED * ranking.count
}

#[derive(Clone, Copy)]
pub struct Screener {
    halves: Halves,
    preparing: [Function; 3],
    screen: Function,
    measure: Function,
}

impl Screener {
    pub fn new<T: Real>(workspace: &mut Workspace, halves: Halves) -> Result<Self> {
        let names = [c"choose_frame", c"pack_points", c"pack_targets", c"screen", c"measure"];
        let [preparing @ .., screen, measure] =
            workspace.functions(&screen_program::<T>(halves.columns as usize), names)?;
        Ok(Self { halves, preparing, screen, measure })
    }

    /// Rounds both slabs to halves.
    ///
    /// # Safety
    /// `search` must describe memory on the device, and the halves must have room for its slabs.
    pub unsafe fn prepare(&self, workspace: &mut Workspace, search: Search) -> Result<()> {
        let (x, y) = (search.pairs.x.rows as usize, search.pairs.y.rows as usize);
        let grids = [Grid::of_blocks(1, 512), Grid::covering(y, SCREEN_THREADS), Grid::covering(x, TILE as u32)];
        for (kernel, grid) in self.preparing.into_iter().zip(grids) {
            // SAFETY: the caller's promise.
            unsafe { workspace.launch(kernel, grid, Screen { search, halves: self.halves })? };
        }
        Ok(())
    }

    /// Adds one round's pairs to the lists.
    ///
    /// # Safety
    /// The slabs of `search` must have been prepared.
    pub unsafe fn sift(&self, workspace: &mut Workspace, search: Search) -> Result<()> {
        let (queries, job) = (search.pairs.y.rows as usize, Screen { search, halves: self.halves });
        let blocks = visiting_grid(workspace, queries.div_ceil(SCREEN_THREADS as usize), &search);
        // SAFETY: the caller's promise.
        unsafe {
            workspace.launch(self.screen, Grid { blocks, ..Grid::of_blocks(0, SCREEN_THREADS) }, job)?;
            workspace.launch(self.measure, Grid::of_blocks(queries, 64), job)
        }
    }
}

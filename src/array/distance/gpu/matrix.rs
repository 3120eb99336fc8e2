//! A matrix of distances, written in place on the device or brought to the host a tile at a time.

use super::arguments::{Pairs, Table};
use super::slab::{Feed, MAX_GRID_HEIGHT, THREADS, TILE, slab_limit};
use crate::array::distance::rule::Rule;
use crate::array::{Layout, Output, Points, Real, ranges};
use crate::backend::compile::Program;
use crate::backend::gpu::{Function, Grid, Workspace};
use crate::error::Result;

/// The most of a result for the host that is on the device at once.
const MAX_TILE_BYTES: usize = 256 << 20;
const MAX_TILE_WIDTH: usize = 1 << 16;

pub fn program<T: Real>(rule: Rule) -> Program {
    Program::built_in("distance/matrix.cu", c"all_pairs", rule.sizes::<T>())
}

/// # Safety
/// The table must describe memory on the device.
unsafe fn launch<T: Real>(workspace: &mut Workspace, function: Function, rule: Rule, table: Table) -> Result<()> {
    let [down, across] = [table.pairs.x, table.pairs.y].map(|slab| (slab.rows as usize).div_ceil(TILE));
    let band_work = down as f64 * table.pairs.work(rule);
    for bands in ranges(0..across, ((workspace.work_at_once::<T>() / band_work) as usize).clamp(1, MAX_GRID_HEIGHT)) {
        let grid = Grid { blocks: [down, bands.len()], ..Grid::of_blocks(0, THREADS) };
        let table = Table { first_y: (bands.start * TILE) as u64, ..table };
        // SAFETY: the caller's promise.
        unsafe { workspace.launch(function, grid.with_work(band_work * bands.len() as f64), table) }?;
    }
    Ok(())
}

pub fn fill_matrix<T: Real>(
    workspace: &mut Workspace,
    [x, y]: [&Points<T>; 2],
    rule: Rule,
    layout: Layout,
    out: &mut Output<T>,
    slab_bytes: Option<usize>,
) -> Result<()> {
    let [function] = workspace.functions(&program::<T>(rule), [c"all_pairs"])?;
    let limit = if matches!(out, Output::Device(_)) { usize::MAX } else { slab_limit(workspace, slab_bytes) };
    let pairs = Pairs { columns: x.columns() as u64, parameter: rule.parameter, ..Pairs::default() };
    let (mut x, mut y) = (Feed::new("X", x, workspace, limit)?, Feed::new("Y", y, workspace, limit)?);

    // Points that stream are sent again for each band, so their tiles are nearer to square.
    let values = (limit.min(MAX_TILE_BYTES) / size_of::<T>()).max(1);
    let height = x.capacity.min(if x.holds_all() { values.div_ceil(TILE.min(layout.columns)) } else { values.isqrt() });
    let width = (values / height).min(y.capacity).min(MAX_TILE_WIDTH);
    // Narrow bands waste less above the diagonal.
    let width = if layout.is_triangle { width.min((layout.rows / 8).max(4 * TILE)) } else { width };
    let tile_bytes = if matches!(out, Output::Device(_)) { 0 } else { height * width * size_of::<T>() };
    let [for_x, for_y, for_tile] = workspace.reserve([x.scratch_bytes(), y.scratch_bytes(), tile_bytes])?;
    x.use_scratch(for_x);
    y.use_scratch(for_y);

    match out {
        Output::Device(out) => {
            workspace.admit("The result", out.0, layout.count() * size_of::<T>(), size_of::<T>())?;
            let (x, y) = (x.slab(workspace, 0..layout.rows)?, y.slab(workspace, 0..layout.columns)?);
            let is_triangle = layout.is_triangle.into();
            let table = Table { pairs: Pairs { x, y, ..pairs }, out: out.0, first_y: 0, is_triangle };
            // SAFETY: the slabs are on the device, and the result's extent was just checked.
            unsafe { launch::<T>(workspace, function, rule, table) }
        }
        Output::Host(out) => layout.tiles(out, height, width).try_for_each(|mut tile| {
            let (x, y) = (x.slab(workspace, tile.rows.clone())?, y.slab(workspace, tile.columns)?);
            let table = Table { pairs: Pairs { x, y, ..pairs }, out: for_tile, first_y: 0, is_triangle: 0 };
            // SAFETY: the slabs are on the device, and the buffer holds the largest tile.
            unsafe { launch::<T>(workspace, function, rule, table) }?;
            workspace.download_columns(for_tile, tile.rows.len(), &mut tile.parts)
        }),
    }
}

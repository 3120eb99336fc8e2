//! Drives the rounds of kernels/distance/nearest.cu.

use super::arguments::{Pairs, QUERY_BYTES, Search};
use super::slab::{Feed, MAX_GRID_HEIGHT, THREADS, TILE, slab_limit};
use crate::array::distance::rule::Rule;
use crate::array::distance::shortlist::{Found, Ranking};
use crate::array::{Points, Real, ranges};
use crate::backend::compile::Program;
use crate::backend::gpu::{Function, Grid, Workspace};
use crate::error::Result;

/// More neighbours than this take several passes, each going on where the last ended.
const MAX_WANTED: usize = 512;
/// For the lists and results of one batch of queries.
const MAX_BATCH_BYTES: usize = 512 << 20;
/// A round sifts at most this many times the tiles of all rounds before it.
const MAX_GROWTH: f64 = 7.0;
/// A list has space for this many times the entries that a round is expected to add, so that it seldom overflows.
const LIST_MARGIN: usize = 3;

pub fn program<T: Real>(rule: Rule, farthest: bool) -> Program {
    Program::built_in("distance/nearest.cu", c"sift", [rule.sizes::<T>(), vec![("FARTHEST", farthest.into())]].concat())
}

/// A step that visits every tile once and spreads any run of visits evenly: near the golden section, and coprime.
fn scattering_step(tiles: usize) -> usize {
    fn common_divisor(a: usize, b: usize) -> usize {
        if b == 0 { a } else { common_divisor(b, a % b) }
    }
    ((tiles as f64 * 0.618) as usize..).find(|&step| common_divisor(tiles, step) == 1).expect("tiles + 1 is one")
}

/// Offers one slab of X to the lists, which have seen `seen` tiles before.
///
/// # Safety
/// `search` must describe memory on the device, with lists that `begin_pass` has started.
unsafe fn sift_slab<T: Real>(
    workspace: &mut Workspace,
    [sift, rank]: [Function; 2],
    rule: Rule,
    mut search: Search,
    seen: usize,
) -> Result<()> {
    let (tiles, queries) = ((search.pairs.x.rows as usize).div_ceil(TILE), search.pairs.y.rows as usize);
    let (capacity, wanted) = (search.capacity as usize, search.wanted as usize);
    let tile_work = queries.div_ceil(TILE) as f64 * search.pairs.work(rule);
    let most = ((workspace.work_at_once::<T>() / tile_work) as usize).clamp(1, MAX_GRID_HEIGHT);
    // A round that is g times all before it admits about g times as many as are wanted.
    let growth = ((capacity - wanted) as f64 / (LIST_MARGIN * wanted) as f64).min(MAX_GROWTH);
    let (mut done, mut allowed) = (0, most);
    search.tile_step = scattering_step(tiles) as u64;
    while done < tiles {
        let round = (((seen + done) as f64 * growth) as usize).max(wanted.div_ceil(TILE));
        let round = round.min(allowed).min(tiles - done);
        (search.first_visit, search.end_visit) = (done as u64, (done + round) as u64);
        // A block takes several tiles, once there are blocks enough to keep the device evenly busy.
        let each = (queries.div_ceil(TILE) * round / (64 * workspace.device().multiprocessors as usize)).clamp(1, 16);
        let sifting = Grid { blocks: [queries.div_ceil(TILE), round.div_ceil(each)], ..Grid::of_blocks(0, THREADS) };
        let ranking = Grid { shared_bytes: capacity * (2 * size_of::<T>() + 4), ..Grid::of_blocks(queries, 128) };
        // SAFETY: the caller's promise.
        unsafe {
            workspace.launch(sift, sifting, search)?;
            workspace.launch(rank, ranking, search)?;
        }
        let mut overflowed = [0u32];
        if wanted + round * TILE > capacity || tile_work * round as f64 > 1e9 {
            workspace.peek(search.overflowed, &mut overflowed)?;
        }
        if overflowed == [0] {
            (done, allowed) = (done + round, most.min(2 * allowed));
        } else {
            allowed = round.div_ceil(4);
            workspace.fill(search.overflowed, 0, 4)?;
        }
    }
    Ok(())
}

pub fn search<T: Real>(
    workspace: &mut Workspace,
    [x, y]: [&Points<T>; 2],
    Ranking { rule, count, farthest }: Ranking,
    found: Found<T>,
    slab_bytes: Option<usize>,
) -> Result<()> {
    let names = [c"begin_pass", c"sift", c"rank", c"end_pass"];
    let [begin_pass, sift, rank, end_pass] = workspace.functions(&program::<T>(rule, farthest), names)?;
    let limit = slab_limit(workspace, slab_bytes);
    let (x_rows, y_rows, columns) = (x.rows(), y.rows(), x.columns() as u64);
    let (mut x, mut y) = (Feed::new("X", x, workspace, limit)?, Feed::new("Y", y, workspace, limit)?);

    let capacity = if count <= 64 { 1024 } else { 2048 };
    let each = [QUERY_BYTES, capacity * 2 * size_of::<T>(), count * size_of::<T>(), count * 4];
    let batch = (limit.min(MAX_BATCH_BYTES) / each.iter().sum::<usize>()).clamp(1, y.capacity);
    let batch = y_rows.div_ceil(y_rows.div_ceil(batch));
    let [a, b, c, d] = each.map(|bytes| batch * bytes);
    let [for_x, for_y, queries, lists, distances, rows, overflowed] =
        workspace.reserve([x.scratch_bytes(), y.scratch_bytes(), a, b, c, d, 4])?;
    x.use_scratch(for_x);
    y.use_scratch(for_y);
    workspace.fill(overflowed, 0, 4)?;
    let mut search = Search { queries, lists, distances, rows, overflowed, ..Search::default() };
    (search.capacity, search.all_wanted) = (capacity as u64, count as u64);

    for (queries, found) in ranges(0..y_rows, batch).zip(found.chunks(batch * count)) {
        search.pairs =
            Pairs { y: y.slab(workspace, queries.clone())?, columns, parameter: rule.parameter, ..search.pairs };
        for pass in ranges(0..count, MAX_WANTED) {
            (search.found, search.wanted) = (pass.start as u64, pass.len() as u64);
            // SAFETY: the slabs are on the device, and the arrays were reserved for a whole batch.
            unsafe {
                workspace.launch(begin_pass, Grid::covering(queries.len(), THREADS), search)?;
                for slab in ranges(0..x_rows, x.capacity) {
                    (search.first_row, search.pairs.x) = (slab.start as u64, x.slab(workspace, slab.clone())?);
                    sift_slab::<T>(workspace, [sift, rank], rule, search, slab.start / TILE)?;
                }
                workspace.launch(end_pass, Grid::covering(queries.len() * pass.len(), THREADS), search)?;
            }
        }
        workspace.download(rows, found.rows)?;
        workspace.download(distances, found.distances)?;
    }
    Ok(())
}

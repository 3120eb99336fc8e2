//! Drives the rounds of kernels/distance/nearest.cu.

use super::arguments::{Halves, Pairs, QUERY_BYTES, Search};
use super::halves::screening_work;
use super::screen::{Screener, is_worth_screening};
use super::slab::{Feed, MAX_GRID_HEIGHT, THREADS, TILE, slab_limit, visiting_grid};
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
/// The screen begins once the lists have seen this many rows for each that is wanted. Before, too many would pass.
const ROWS_BEFORE_SCREENING: usize = 64;
/// After so many of its rounds have overflowed, half precision cannot tell these points apart.
const MOST_SCREEN_OVERFLOWS: u32 = 2;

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
/// `search` must describe memory on the device, with lists that `begin_pass` has started. A screener must have been
/// prepared for it.
unsafe fn sift_slab<T: Real>(
    workspace: &mut Workspace,
    [sift, rank]: [Function; 2],
    screener: Option<Screener>,
    rule: Rule,
    mut search: Search,
    seen: usize,
) -> Result<()> {
    let (tiles, queries) = ((search.pairs.x.rows as usize).div_ceil(TILE), search.pairs.y.rows as usize);
    let (capacity, wanted) = (search.capacity as usize, search.wanted as usize);
    // A round that is g times all before it admits about g times as many as are wanted.
    let growth = ((capacity - wanted) as f64 / (LIST_MARGIN * wanted) as f64).min(MAX_GROWTH);
    let (mut done, mut allowed, mut screen_overflows) = (0, MAX_GRID_HEIGHT, 0);
    search.tile_step = scattering_step(tiles) as u64;
    while done < tiles {
        let is_ready = (seen + done) * TILE >= ROWS_BEFORE_SCREENING * wanted;
        let screener = screener.filter(|_| is_ready && screen_overflows < MOST_SCREEN_OVERFLOWS);
        let tile_work = match screener {
            Some(_) => (queries * TILE) as f64 * screening_work(search.pairs.columns as usize),
            None => queries.div_ceil(TILE) as f64 * search.pairs.work(rule),
        };
        let most = ((workspace.work_at_once::<T>() / tile_work) as usize).clamp(1, allowed);
        let round = (((seen + done) as f64 * growth) as usize).max(wanted.div_ceil(TILE)).min(most).min(tiles - done);
        (search.first_visit, search.end_visit) = (done as u64, (done + round) as u64);
        let blocks = visiting_grid(workspace, queries.div_ceil(TILE), &search);
        let ranking = Grid { shared_bytes: capacity * (2 * size_of::<T>() + 4), ..Grid::of_blocks(queries, 128) };
        // SAFETY: the caller's promise.
        unsafe {
            match screener {
                Some(screener) => screener.sift(workspace, search)?,
                None => workspace.launch(sift, Grid { blocks, ..Grid::of_blocks(0, THREADS) }, search)?,
            }
            workspace.launch(rank, ranking, search)?;
        }
        let mut overflowed = [0u32];
        if wanted + round * TILE > capacity || tile_work * round as f64 > 1e9 {
            workspace.peek(search.overflowed, &mut overflowed)?;
        }
        if overflowed == [0] {
            (done, allowed) = (done + round, MAX_GRID_HEIGHT.min(2 * allowed));
        } else {
            allowed = round.div_ceil(4);
            screen_overflows += u32::from(screener.is_some());
            workspace.fill(search.overflowed, 0, 4)?;
        }
    }
    Ok(())
}

pub fn search<T: Real>(
    workspace: &mut Workspace,
    [x, y]: [&Points<T>; 2],
    ranking @ Ranking { rule, count, farthest }: Ranking,
    found: Found<T>,
    slab_bytes: Option<usize>,
) -> Result<()> {
    let names = [c"begin_pass", c"sift", c"rank", c"end_pass"];
    let [begin_pass, sift, rank, end_pass] = workspace.functions(&program::<T>(rule, farthest), names)?;
    let limit = slab_limit(workspace, slab_bytes);
    let (x_rows, y_rows, columns) = (x.rows(), y.rows(), x.columns());
    let (mut x, mut y) = (Feed::new("X", x, workspace, limit)?, Feed::new("Y", y, workspace, limit)?);

    let capacity = if count <= 64 { 1024 } else { 2048 };
    let each = [QUERY_BYTES, capacity * 2 * size_of::<T>(), count * size_of::<T>(), count * 4];
    let is_screened = is_worth_screening(workspace.device(), ranking, [x_rows, y_rows], columns);
    let half_bytes = if is_screened { Halves::row_bytes(columns) } else { 0 };
    let slab_rows = limit.checked_div(half_bytes).unwrap_or(usize::MAX).clamp(1, x.capacity);
    let batch = (limit.min(MAX_BATCH_BYTES) / (each.iter().sum::<usize>() + half_bytes)).clamp(1, y.capacity);
    let batch = y_rows.div_ceil(y_rows.div_ceil(batch));
    let for_halves = Halves::sizes(batch, slab_rows.next_multiple_of(TILE), columns);
    let sizes = [
        &[x.scratch_bytes(), y.scratch_bytes(), 4][..],
        &each.map(|bytes| batch * bytes),
        &for_halves.map(|bytes| bytes * usize::from(is_screened)),
    ];
    let [for_x, for_y, overflowed, queries, lists, distances, rows, halves @ ..] =
        workspace.reserve::<12>(sizes.concat().try_into().expect("there are 12 arrays"))?;
    let screener = is_screened.then(|| Screener::new::<T>(workspace, Halves::at(halves, columns))).transpose()?;
    x.use_scratch(for_x);
    y.use_scratch(for_y);
    workspace.fill(overflowed, 0, 4)?;
    let mut search = Search { queries, lists, distances, rows, overflowed, ..Search::default() };
    (search.capacity, search.all_wanted) = (capacity as u64, count as u64);

    for (queries, found) in ranges(0..y_rows, batch).zip(found.chunks(batch * count)) {
        search.pairs = Pairs {
            y: y.slab(workspace, queries.clone())?,
            columns: columns as u64,
            parameter: rule.parameter,
            ..search.pairs
        };
        for pass in ranges(0..count, MAX_WANTED) {
            (search.found, search.wanted) = (pass.start as u64, pass.len() as u64);
            // SAFETY: the slabs are on the device, and the arrays were reserved for a whole batch.
            unsafe {
                workspace.launch(begin_pass, Grid::covering(queries.len(), THREADS), search)?;
                for slab in ranges(0..x_rows, slab_rows) {
                    (search.first_row, search.pairs.x) = (slab.start as u64, x.slab(workspace, slab.clone())?);
                    screener.iter().try_for_each(|screener| screener.prepare(workspace, search))?;
                    sift_slab::<T>(workspace, [sift, rank], screener, rule, search, slab.start / TILE)?;
                }
                workspace.launch(end_pass, Grid::covering(queries.len() * pass.len(), THREADS), search)?;
            }
        }
        workspace.download(rows, found.rows)?;
        workspace.download(distances, found.distances)?;
    }
    Ok(())
}

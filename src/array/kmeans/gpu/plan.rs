//! The kernels and the memory that a clustering takes on the device.

use super::arguments::{Medians, Screening, Seeding, State};
use crate::array::distance::arguments::Halves;
use crate::array::distance::halves::{can_screen, held_steps};
use crate::array::kmeans::engine::{Step, trials_for};
use crate::array::kmeans::options::{Centre, ClusterDistance, ClusterStart, Options};
use crate::array::kmeans::sums::{Column, LIMBS};
use crate::array::{Points, Real};
use crate::backend::compile::Program;
use crate::backend::environment;
use crate::backend::gpu::Workspace;
use crate::error::Result;

/// These are the kernels' own.
pub const GROUP: usize = 16;
pub const THREADS: u32 = 128;
pub const CHUNK: u32 = 256;

/// The iterations that are queued before the host looks.
pub const MAX_QUEUED: usize = 24;
const WINDOW_BYTES: usize = 32 << 10;
/// The screen has kernels of its own to compile and launch, which only this many terms an iteration repay.
const LEAST_SCREENED_TERMS: usize = 1 << 28;

pub fn lloyd_program<T: Real>(distance: ClusterDistance, is_shared: bool) -> Program {
    let own = vec![("CENTRE", distance.centre() as u32), ("SHARED", is_shared.into())];
    Program::built_in("kmeans/lloyd.cu", c"assign", [distance.rule(1).unfinished().sizes::<T>(), own].concat())
}

pub fn screen_program<T: Real>(columns: usize) -> Program {
    let own = vec![("CENTRE", Centre::Mean as u32), held_steps(columns)];
    Program::built_in("kmeans/screen.cu", c"screen", [ClusterDistance::Sqeuclidean.rule(1).sizes::<T>(), own].concat())
}

pub struct Plan {
    pub state: State,
    /// The values of the targets in shared memory; 0 leaves them in global memory.
    pub window: usize,
    /// The most blocks of `assign` or `recheck`.
    pub blocks: usize,
    pub survey_parts: usize,
    pub ends: u64,
    pub totals: u64,
    pub chosen: u64,
    pub medians: Option<Medians>,
    pub seeding: Option<Seeding>,
    pub screening: Option<Screening>,
}

impl Plan {
    /// The state's `x` is a buffer for the points, unless they are on the device already.
    pub fn new<T: Real>(workspace: &mut Workspace, x: &Points<T>, options: &Options) -> Result<Self> {
        let (rows, columns, clusters, real) = (x.rows(), x.columns(), options.clusters as usize, size_of::<T>());
        let (device, trials, padded) = (workspace.device(), trials_for(clusters), clusters.next_multiple_of(GROUP));
        let places = [("shared", true), ("global", false)];
        let is_shared = environment::choice("SWARMFIT_CENTROIDS", &places, "'shared' or 'global'")?.unwrap_or(true);
        let has_medians = options.distance.centre() == Centre::Median;
        let has_seeding = options.given_start.is_none() && options.start == ClusterStart::Plus;
        // For few clusters, keeping track of the two best scores costs as much as measuring.
        let has_screen = can_screen(device, options.distance.rule(1), columns)
            && clusters >= 64
            && rows * columns * clusters >= LEAST_SCREENED_TERMS;
        let blocks = device.multiprocessors as usize * 32;
        let survey_parts = rows.div_ceil(512).min(16384usize.div_ceil(columns));

        let always = [
            if x.is_on_device() { 0 } else { x.bytes() },
            4 * rows,
            clusters * columns * real,
            padded * columns * real,
            8 * LIMBS * clusters * (columns + 1),
            size_of::<Column>() * columns,
            size_of::<Step>() * MAX_QUEUED,
            16 * columns * survey_parts,
            rows * real,
            4 * clusters,
        ];
        let for_medians = [4 * (clusters + 1), 4 * rows, clusters * columns * real];
        let chunks = rows.div_ceil(CHUNK as usize);
        let for_seeding = [
            8 * clusters * trials,
            4 * clusters * trials,
            4,
            GROUP * columns * real,
            2 * trials * rows * real,
            8 * trials * chunks,
        ];
        let for_halves = Halves::sizes(rows, clusters.next_multiple_of(32), columns);
        let sizes = [
            &always[..],
            &for_medians.map(|bytes| bytes * usize::from(has_medians)),
            &for_seeding.map(|bytes| bytes * usize::from(has_seeding)),
            &[4 * rows, 8 * rows, 4, 8].map(|bytes| bytes * usize::from(has_screen)),
            &for_halves.map(|bytes| bytes * usize::from(has_screen)),
        ];
        let addresses = workspace.reserve::<28>(sizes.concat().try_into().expect("there are 28 arrays"))?;

        let [x, labels, centroids, targets, sums, column_facts, step, ends, totals, chosen, rest @ ..] = addresses;
        let [member_ends, members, medians, rest @ ..] = rest;
        let [uniforms, candidates, best_trial, coordinates, weights, chunk_sums, rest @ ..] = rest;
        let [nearest, list, listed, widest, halves @ ..] = rest;
        let screening = Screening { halves: Halves::at(halves, columns), nearest, list, listed, widest };
        let window = if is_shared { (padded * columns).min(WINDOW_BYTES / real) } else { 0 };
        let [rows, columns, clusters, trials] = [rows, columns, clusters, trials].map(|count| count as u64);
        let state = State {
            x,
            rows,
            columns,
            clusters,
            labels,
            centroids,
            targets,
            sums,
            column_facts,
            step,
            ..State::default()
        };
        let seeding =
            Seeding { round: 0, trials, uniforms, candidates, chosen, best_trial, coordinates, weights, chunk_sums };
        Ok(Self {
            state,
            window,
            blocks,
            survey_parts,
            ends,
            totals,
            chosen,
            medians: has_medians.then_some(Medians { ends: member_ends, members, medians }),
            seeding: has_seeding.then_some(seeding),
            screening: has_screen.then_some(screening),
        })
    }
}

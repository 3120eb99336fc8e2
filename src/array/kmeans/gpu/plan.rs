//! The kernels and the memory that a clustering takes on the device.

use super::arguments::{Medians, Screening, Seeding, State};
use crate::array::distance::rule::Term;
use crate::array::kmeans::engine::{Step, trials_for};
use crate::array::kmeans::options::{Centre, ClusterDistance, ClusterStart, Options};
use crate::array::kmeans::sums::{Column, LIMBS};
use crate::array::{Points, Real};
use crate::backend::compile::Program;
use crate::backend::environment;
use crate::backend::gpu::{Version, Workspace};
use crate::error::Result;

/// These are the kernels' own.
pub const GROUP: usize = 16;
pub const THREADS: u32 = 128;
pub const SCREEN_THREADS: u32 = 192;
pub const CHUNK: u32 = 256;

/// The iterations that are queued before the host looks.
pub const MAX_QUEUED: usize = 24;
const WINDOW_BYTES: usize = 32 << 10;
/// The most steps of 16 columns for which a warp's points stay in registers.
const MAX_HELD_STEPS: usize = 8;
/// The screen has kernels of its own to compile and launch, which only this many terms an iteration repay.
const LEAST_SCREENED_TERMS: usize = 1 << 28;

pub fn lloyd_program<T: Real>(distance: ClusterDistance, is_shared: bool) -> Program {
    let own = vec![("CENTRE", distance.centre() as u32), ("SHARED", is_shared.into())];
    Program::built_in("kmeans/lloyd.cu", c"assign", [distance.rule(1).unfinished().sizes::<T>(), own].concat())
}

pub fn screen_program<T: Real>(columns: usize) -> Program {
    let steps = Some(columns.div_ceil(16)).filter(|&steps| steps <= MAX_HELD_STEPS).unwrap_or(0);
    let own = vec![("CENTRE", Centre::Mean as u32), ("STEPS", steps as u32)];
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
        // In few columns or for few clusters, keeping track of the two best scores costs as much as measuring.
        let has_screen = options.distance.rule(1).term == Term::Square
            && device.capability >= (Version { major: 8, minor: 0 })
            && (8..=4096).contains(&columns)
            && clusters >= 64
            && rows * columns * clusters >= LEAST_SCREENED_TERMS;
        let blocks = device.multiprocessors as usize * 32;
        let survey_parts = rows.div_ceil(512).min(16384usize.div_ceil(columns));
        let (all_rows, halves) = (rows.next_multiple_of(SCREEN_THREADS as usize), 2 * columns.next_multiple_of(16));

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
        let for_screen = [
            8 * columns,
            all_rows * halves,
            clusters.next_multiple_of(32) * halves,
            8 * all_rows,
            16 * clusters.next_multiple_of(32),
            4 * rows,
            4,
            if columns > 16 * MAX_HELD_STEPS { blocks * GROUP * columns * real } else { 0 },
        ];
        let sizes = [
            &always[..],
            &for_medians.map(|bytes| bytes * usize::from(has_medians)),
            &for_seeding.map(|bytes| bytes * usize::from(has_seeding)),
            &for_screen.map(|bytes| bytes * usize::from(has_screen)),
        ];
        let addresses = workspace.reserve::<27>(sizes.concat().try_into().expect("there are 27 arrays"))?;

        let [x, labels, centroids, targets, sums, column_facts, step, ends, totals, chosen, rest @ ..] = addresses;
        let [member_ends, members, medians, rest @ ..] = rest;
        let [uniforms, candidates, best_trial, coordinates, weights, chunk_sums, rest @ ..] = rest;
        let [centre, point_halves, target_halves, point_bounds, target_bounds, list, listed, gathered] = rest;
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
        let screening = Screening {
            centre,
            scale: 0.0,
            point_halves,
            target_halves,
            point_bounds,
            target_bounds,
            list,
            listed,
            gathered,
        };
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

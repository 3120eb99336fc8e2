//! The engine on the GPU. The points go there once, and the host reads a few words for each batch of iterations.
//!
//! Every launch here is sound for one reason: `Plan` reserved the arrays for these sizes, and `arguments` mirrors
//! the kernels' structs.

pub mod arguments;
mod plan;

use std::marker::PhantomData;

use arguments::{State, With};
use plan::{CHUNK, GROUP, MAX_QUEUED, Plan, THREADS, lloyd_program, screen_program};

use super::engine::{Engine, READING_EFFORT, Step};
use super::options::{Centre, ClusterDistance, Options};
use super::sums::{LIMBS, Scaling, scale_for};
use crate::array::distance::halves::{SCREEN_THREADS, screening_work};
use crate::array::{Points, Real, ranges, transpose};
use crate::backend::compile::Program;
use crate::backend::cpu::try_zeroed;
use crate::backend::gpu::{Function, Grid, Workspace};
use crate::error::Result;

/// Values are scaled to below 2 to this power. Doubled, as targets are, they still fit half precision.
const HALF_BITS: i32 = 13;

/// The kernels of a clustering, for tests that compile them without a device. The second needs tensor cores.
pub fn programs<T: Real>(distance: ClusterDistance, columns: usize) -> [Program; 2] {
    [lloyd_program::<T>(distance, true), screen_program::<T>(columns)]
}

macro_rules! kernels {
    ($name:ident { $($field:ident $entry:literal),* }) => {
        #[derive(Clone, Copy)]
        struct $name {
            $($field: Function),*
        }

        impl $name {
            fn load(workspace: &mut Workspace, program: &Program) -> Result<Self> {
                let [$($field),*] = workspace.functions(program, [$($entry),*])?;
                Ok(Self { $($field),* })
            }
        }
    };
}

kernels!(Kernels {
    assign c"assign", adopt c"adopt", update c"update", publish_start c"publish_start", measure c"measure",
    survey c"survey", gather c"gather", draw c"draw", weigh c"weigh",
    place_members c"place_members", list_members c"list_members", find_medians c"find_medians"
});
kernels!(ScreenKernels {
    pack_points c"pack_points", pack_targets c"pack_targets", screen c"screen", recheck c"recheck",
    move_points c"move_points"
});

pub struct GpuEngine<'a, 'w, T> {
    workspace: &'a mut Workspace<'w>,
    plan: Plan,
    kernels: Kernels,
    screen: Option<ScreenKernels>,
    /// Rows, columns and clusters.
    sizes: [usize; 3],
    /// What holds every point and every later target.
    ends: Vec<[f64; 2]>,
    has_directions: bool,
    real: PhantomData<T>,
}

impl<'a, 'w, T: Real> GpuEngine<'a, 'w, T> {
    pub fn new(workspace: &'a mut Workspace<'w>, x: &Points<T>, options: &Options) -> Result<Self> {
        let mut plan = Plan::new(workspace, x, options)?;
        let kernels = Kernels::load(workspace, &lloyd_program::<T>(options.distance, plan.window > 0))?;
        let screen = plan.screening.map(|_| ScreenKernels::load(workspace, &screen_program::<T>(x.columns())));
        match x.admit("X", workspace)? {
            Some(address) => plan.state.x = address,
            None => workspace.upload(plan.state.x, x.matrix().values)?,
        }
        let sizes = [x.rows(), x.columns(), options.clusters as usize];
        let (screen, has_directions) = (screen.transpose()?, options.distance.centre() == Centre::Direction);
        Ok(Self { workspace, plan, kernels, screen, sizes, ends: Vec::new(), has_directions, real: PhantomData })
    }

    fn launch<A: Copy>(&mut self, function: Function, grid: Grid, argument: A) -> Result<()> {
        // SAFETY: the module's contract.
        unsafe { self.workspace.launch(function, grid, argument) }
    }

    fn download<V: bytemuck::Pod>(&mut self, address: u64, length: usize) -> Result<Vec<V>> {
        let mut values = try_zeroed("The clustering", length)?;
        self.workspace.download(address, &mut values).map(|()| values)
    }

    fn clear_sums(&mut self) -> Result<()> {
        let [_, columns, clusters] = self.sizes;
        self.workspace.fill(self.plan.state.sums, 0, 8 * LIMBS * clusters * (columns + 1))
    }

    /// About one reading of the points.
    fn pass_work(&self) -> f64 {
        (self.sizes[0] * self.sizes[1] * READING_EFFORT) as f64
    }

    /// Rounds the points to halves, about the mean of these centroids, at a scale that fits those too.
    fn pack_points(&mut self, centroids: &[T]) -> Result<()> {
        let (Some(kernels), Some(screening)) = (self.screen, self.plan.screening) else { return Ok(()) };
        let [rows, columns, clusters] = self.sizes;
        let (mut centre, mut ends) = (vec![0.0; columns], self.ends.clone());
        for centroid in centroids.chunks(columns) {
            for ((mean, [low, high]), value) in
                centre.iter_mut().zip(&mut ends).zip(centroid.iter().map(|value| value.wide()))
            {
                (*mean, *low, *high) = (*mean + value / clusters as f64, low.min(value), high.max(value));
            }
        }
        let reach = |at: usize| (centre[at] - ends[at][0]).max(ends[at][1] - centre[at]);
        let scale = scale_for((0..columns).map(reach).fold(0.0, f64::max), HALF_BITS);
        self.workspace.upload(screening.halves.frame, &[&centre[..], &[scale]].concat())?;
        self.workspace.fill(screening.widest, 0, 8)?;
        self.launch(kernels.pack_points, Grid::covering(rows, SCREEN_THREADS), With(self.plan.state, screening))
    }

    /// In launches short enough for an interrupt.
    fn queue_assignment(&mut self, state: State) -> Result<()> {
        let [rows, columns, clusters] = self.sizes;
        let screen = self.screen.zip(self.plan.screening);
        let pair_work = if screen.is_some() { screening_work(columns) } else { columns as f64 };
        let row_work = pair_work * clusters as f64 + (columns * READING_EFFORT) as f64;
        let most = (self.workspace.work_at_once::<T>() / row_work) as usize;
        if let Some((kernels, screening)) = screen {
            self.launch(kernels.pack_targets, Grid::covering(clusters, 32), With(state, screening))?;
        }
        for part in ranges(0..rows, most.max(1 << 14).next_multiple_of(SCREEN_THREADS as usize)) {
            let state = State { first_row: part.start as u64, end_row: part.end as u64, ..state };
            let (work, blocks, window) = (row_work * part.len() as f64, self.plan.blocks, self.plan.window);
            let grid =
                |each: u32| Grid::of_blocks(part.len().div_ceil(each as usize).min(blocks), each).with_work(work);
            if let Some((kernels, screening)) = screen {
                self.workspace.fill(screening.listed, 0, 4)?;
                self.launch(kernels.screen, Grid::covering(part.len(), SCREEN_THREADS), With(state, screening))?;
                self.launch(kernels.recheck, grid(SCREEN_THREADS), With(state, screening))?;
            } else {
                let grid = Grid { shared_bytes: window * size_of::<T>(), ..grid(THREADS) };
                self.launch(self.kernels.assign, grid, With(state, window as u64))?;
            }
        }
        let Some((kernels, screening)) = screen else { return Ok(()) };
        self.launch(kernels.move_points, Grid::covering(rows, SCREEN_THREADS), With(state, screening))
    }

    fn queue_update(&mut self, state: State) -> Result<()> {
        let ([rows, columns, clusters], kernels) = (self.sizes, self.kernels);
        if let Some(medians) = self.plan.medians {
            self.workspace.fill(medians.ends + 4 * clusters as u64, 0, 4)?;
            self.launch(kernels.place_members, Grid::covering(clusters, THREADS), With(state, medians))?;
            self.launch(kernels.list_members, Grid::covering(rows, THREADS), With(state, medians))?;
            let grid = Grid::of_blocks(clusters * columns, 256).with_work(40.0 * self.pass_work());
            self.launch(kernels.find_medians, grid, With(state, medians))?;
        }
        let medians = self.plan.medians.map_or(0, |medians| medians.medians);
        self.launch(kernels.update, Grid::covering(32 * clusters, THREADS), With(state, medians))
    }
}

impl<T: Real> Engine<T> for GpuEngine<'_, '_, T> {
    fn survey(&mut self) -> Result<Vec<[f64; 2]>> {
        let (columns, parts) = (self.sizes[1], self.plan.survey_parts);
        let grid = Grid { blocks: [columns, parts], ..Grid::of_blocks(0, 32) };
        self.launch(self.kernels.survey, grid, With(self.plan.state, self.plan.ends))?;
        let join = |a: [f64; 2], b: [f64; 2]| [if b[0] < a[0] || b[0].is_nan() { b[0] } else { a[0] }, a[1].max(b[1])];
        let ends: Vec<[f64; 2]> = self.download(self.plan.ends, columns * parts)?;
        Ok(ends.chunks(parts).filter_map(|parts| parts.iter().copied().reduce(join)).collect())
    }

    fn set_scaling(&mut self, scaling: Scaling, ends: &[[f64; 2]]) -> Result<()> {
        self.plan.state.limb = scaling.limb;
        self.ends = if self.has_directions { vec![[-1.0, 1.0]; ends.len()] } else { ends.into() };
        self.workspace.upload(self.plan.state.column_facts, &scaling.columns)
    }

    fn seed(&mut self, uniforms: &[f64], trials: usize) -> Result<Vec<u32>> {
        let ([rows, columns, clusters], state) = (self.sizes, self.plan.state);
        let mut seeding = self.plan.seeding.expect("the plan is for k-means++");
        assert_eq!((seeding.trials as usize, uniforms.len()), (trials, clusters * trials));
        self.workspace.upload(seeding.uniforms, uniforms)?;
        self.workspace.fill(seeding.coordinates, 0, GROUP * columns * size_of::<T>())?;
        for round in 0..=clusters {
            seeding.round = round as u64;
            let draws = if round == 0 || round == clusters { 1 } else { trials };
            self.launch(self.kernels.draw, Grid::of_blocks(draws, CHUNK), With(state, seeding))?;
            if round < clusters {
                let grid = Grid::covering(rows, CHUNK).with_work(self.pass_work());
                self.launch(self.kernels.weigh, grid, With(state, seeding))?;
            }
        }
        self.download(seeding.chosen, clusters)
    }

    fn gather(&mut self, rows: &[u32]) -> Result<Vec<T>> {
        assert!(rows.len() == self.sizes[2] && rows.iter().all(|&row| (row as usize) < self.sizes[0]));
        self.workspace.upload(self.plan.chosen, rows)?;
        self.launch(self.kernels.gather, Grid::of_blocks(rows.len(), 32), With(self.plan.state, self.plan.chosen))?;
        self.centroids()
    }

    fn start(&mut self, centroids: &[T]) -> Result<()> {
        let ([rows, columns, clusters], state) = (self.sizes, self.plan.state);
        self.workspace.upload(state.centroids, centroids)?;
        self.clear_sums()?;
        // These bytes spell `NO_CLUSTER`, and NaN.
        self.workspace.fill(state.labels, 0xFF, 4 * rows)?;
        self.workspace.fill(state.targets, 0xFF, clusters.next_multiple_of(GROUP) * columns * size_of::<T>())?;
        self.launch(self.kernels.publish_start, Grid::covering(32 * clusters, THREADS), state)?;
        self.pack_points(centroids)?;
        self.workspace.wait()
    }

    fn iterate(&mut self, most: usize) -> Result<Vec<Step>> {
        let mut steps = vec![Step::default(); most.min(MAX_QUEUED)];
        let first = self.plan.state.step;
        self.workspace.fill(first, 0, size_of_val(&steps[..]))?;
        for index in 0..steps.len() {
            let step = first + (index * size_of::<Step>()) as u64;
            let state = State { step, follows: index as u64, ..self.plan.state };
            self.queue_assignment(state)?;
            self.queue_update(state)?;
        }
        self.workspace.peek(first, &mut steps)?;
        steps.truncate(steps.iter().position(Step::is_last).map_or(MAX_QUEUED, |last| last + 1));
        Ok(steps)
    }

    fn adopt(&mut self, labels: &[u32]) -> Result<()> {
        let ([rows, _, clusters], state) = (self.sizes, self.plan.state);
        assert!(labels.len() == rows && labels.iter().all(|&label| (label as usize) < clusters));
        self.workspace.upload(state.labels, labels)?;
        self.clear_sums()?;
        self.launch(self.kernels.adopt, Grid::covering(rows, THREADS), state)?;
        self.queue_update(state)
    }

    fn centroids(&mut self) -> Result<Vec<T>> {
        self.download(self.plan.state.centroids, self.sizes[1] * self.sizes[2])
    }

    fn targets(&mut self) -> Result<Vec<T>> {
        let [_, columns, clusters] = self.sizes;
        let grouped: Vec<T> = self.download(self.plan.state.targets, clusters.next_multiple_of(GROUP) * columns)?;
        let mut targets = try_zeroed("The clustering", grouped.len())?;
        for (group, targets) in grouped.chunks(GROUP * columns).zip(targets.chunks_mut(GROUP * columns)) {
            transpose(group, GROUP, targets);
        }
        targets.truncate(clusters * columns);
        Ok(targets)
    }

    fn labels(&mut self) -> Result<Vec<u32>> {
        self.download(self.plan.state.labels, self.sizes[0])
    }

    fn totals(&mut self) -> Result<Vec<T>> {
        let grid = Grid::covering(self.sizes[0], THREADS);
        self.launch(self.kernels.measure, grid, With(self.plan.state, self.plan.totals))?;
        self.download(self.plan.totals, self.sizes[0])
    }
}

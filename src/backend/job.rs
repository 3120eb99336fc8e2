//! A batch of a user's model, as both back ends receive it.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use xxhash_rust::xxh3::xxh3_128;

use super::compile::{Compile, Program};
use super::summary::{GROUP, RUN, Summary};
use crate::error::Result;

/// The kernels' argument. Mirrors kernels/user/job.cuh; the first thirteen are addresses.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Job {
    pub times: u64,
    pub input: u64,
    pub data: u64,
    pub data_starts: u64,
    pub schedule: u64,
    pub cell_nodes: u64,
    pub cell_branches: u64,
    pub parameters: u64,
    pub seeds: u64,
    pub tables: u64,
    pub values: u64,
    pub summaries: u64,
    pub faults: u64,
    pub cancel: Cancel,
    pub slicing: Slicing,
    pub first_repetition: u64,
    pub work_limit: u64,
    pub unrecorded: f64,
    pub repetitions_before: u32,
    pub repetitions: u32,
    pub first_set: u32,
    pub sets: u32,
    pub parameter_stride: u32,
    pub outputs: u32,
    pub channels: u32,
    pub input_samples: u32,
    pub input_channels: u32,
    pub arrays: u32,
    pub input_density: f32,
    /// How many repetitions after the one before it each parameter set starts.
    pub repetition_step: u32,
    /// Unless these are 0, the results are the shares of the repetitions that fall in each cell.
    pub cells: u32,
    pub cell_trees: u32,
}

impl Job {
    /// The outputs and the channels of its results.
    pub(super) fn shape(&self) -> [u32; 2] {
        if self.cells > 0 { [self.cells, 1] } else { [self.outputs, self.channels] }
    }

    /// The factor from a spread to a variance.
    pub(super) fn per_degree(&self) -> f64 {
        1.0 / f64::from(self.repetitions - 1)
    }

    /// The same for the parameter sets from this one on.
    pub(super) fn starting_at(self, set: usize) -> Self {
        Self { first_repetition: self.first_repetition + set as u64 * u64::from(self.repetition_step), ..self }
    }
}

/// Two addresses, for the GPU. Mirrors kernels/cancel.cuh.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Cancel {
    pub flag: u64,
    /// Of a word that starts as 0.
    pub last_look: u64,
}

/// How the GPU keeps its launches short. Mirrors kernels/user/job.cuh; the first two are addresses.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Slicing {
    pub clock: u64,
    pub is_pending: u64,
    pub nanoseconds: u64,
    pub is_resumed: u64,
}

/// What a compiled model asks of its host. Mirrors kernels/user/job.cuh.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Needs {
    /// For each parameter set, a multiple of 16. It is 0 where there is no setup.
    pub table_bytes: u32,
    /// Of a lattice, and 0 for any other model.
    pub sites: u32,
}

/// Why a repetition stopped. Mirrors kernels/user/job.cuh.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    WorkLimit,
    BadDraw,
    BadLattice,
    DivisionByZero,
    /// These five hold the index that was out of range, held within 2^29 either way.
    OutputIndex(i32),
    OutputChannel(i32),
    InputChannel(i32),
    DataArray(i32),
    DataIndex(i32),
    /// Of one of the model's own arrays. Only the CPU notices.
    ArrayIndex,
    NoSteadyState,
    /// The worker process died.
    Crash,
    Cancel,
    /// A mean is NaN or infinite.
    NotFinite,
}

impl Fault {
    pub(super) fn from_word(word: u64) -> Option<Self> {
        let index = (word as i32) << 2 >> 2;
        Some(match word >> 30 & 0xF {
            0 => return None,
            1 => Self::WorkLimit,
            2 => Self::BadDraw,
            3 => Self::BadLattice,
            4 => Self::DivisionByZero,
            5 => Self::OutputIndex(index),
            6 => Self::OutputChannel(index),
            7 => Self::InputChannel(index),
            8 => Self::DataArray(index),
            9 => Self::DataIndex(index),
            10 => Self::ArrayIndex,
            11 => Self::NoSteadyState,
            13 => Self::NotFinite,
            _ => Self::Cancel,
        })
    }
}

/// Arrays end to end, each on a 16-byte boundary.
#[derive(Clone, Debug, Default)]
pub struct Blob(Vec<Sixteen>);

#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
struct Sixteen([u8; 16]);

impl Blob {
    /// Returns the array's offset in bytes.
    pub fn push<T: Pod>(&mut self, array: &[T]) -> u64 {
        let (start, bytes): (_, &[u8]) = (self.0.len(), bytemuck::cast_slice(array));
        self.0.resize(start + bytes.len().div_ceil(16), Sixteen::default());
        bytemuck::cast_slice_mut(&mut self.0[start..])[..bytes.len()].copy_from_slice(bytes);
        16 * start as u64
    }

    pub fn words(&self) -> &[u64] {
        bytemuck::cast_slice(&self.0)
    }
}

/// What all of a model's parameter sets read: its times, its input and its data.
#[derive(Clone, Debug)]
pub struct Constants {
    blob: Blob,
    /// By which a worker process knows that it has them already.
    pub(super) digest: u128,
}

impl Constants {
    pub fn new(blob: Blob) -> Self {
        Self { digest: xxh3_128(bytemuck::cast_slice(blob.words())), blob }
    }

    pub(super) fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(self.blob.words())
    }
}

pub struct Workload<'a> {
    pub program: &'a Program,
    pub compile: Compile,
    pub constants: &'a Constants,
    /// With its sizes, its repetitions, and offsets into `constants` for its first seven addresses.
    pub job: Job,
    pub real_bytes: usize,
    /// `job.parameter_stride` reals for each parameter set, which make whole words.
    pub parameters: &'a [u64],
    pub seeds: &'a [u64],
}

/// Where a back end puts a batch's results, parameter set after parameter set.
pub struct Results<'a> {
    /// A channel's outputs lie together. Without variances, the second is empty.
    pub mean: &'a mut [f64],
    pub variance: &'a mut [f64],
    /// Of a repetition, on average.
    pub work: &'a mut [f64],
    /// Called in turn for each parameter set that has no results.
    pub report: &'a mut dyn FnMut(usize, Fault) -> Result<()>,
}

impl Results<'_> {
    pub(super) fn fail(&mut self, set: usize, fault: Fault) -> Result<()> {
        self.work[set] = f64::NAN;
        (self.report)(set, fault)
    }

    /// The totals have an output's channels together, and then the work. kernels/finish.cu does the same.
    pub(super) fn store(&mut self, job: &Job, set: usize, totals: &[Summary]) -> Result<()> {
        // One NaN or infinity among the repetitions reaches the mean.
        if !totals.iter().fold(true, |finite, total| finite & total.mean.is_finite()) {
            return self.fail(set, Fault::NotFinite);
        }
        let ([outputs, channels], values) = (job.shape().map(|size| size as usize), totals.len() - 1);
        let per_degree = job.per_degree();
        for channel in 0..channels {
            let (start, own) = (set * values + channel * outputs, || totals[channel..values].iter().step_by(channels));
            self.mean[start..].iter_mut().zip(own()).for_each(|(mean, total)| *mean = total.mean);
            // Squares that overflow leave a NaN, which `min` makes infinite.
            let variances = self.variance.iter_mut().skip(start).zip(own());
            variances.for_each(|(variance, total)| *variance = total.spread.min(f64::INFINITY) * per_degree);
        }
        self.work[set] = totals[values].mean;
        Ok(())
    }
}

impl Workload<'_> {
    /// The number of summaries of a parameter set.
    pub(super) fn values(&self) -> usize {
        self.job.shape().iter().product::<u32>() as usize + 1
    }

    /// The number of values that a repetition leaves: its outputs, and its work.
    pub(super) fn recorded(&self) -> usize {
        self.job.outputs as usize * self.job.channels as usize + 1
    }

    pub(super) fn parameters_of(&self, sets: &Range<usize>) -> &[u64] {
        let words = self.parameters.len() / self.seeds.len();
        &self.parameters[sets.start * words..sets.end * words]
    }

    /// The job, where the constants lie at this address.
    pub(super) fn job_at(&self, constants: u64) -> Job {
        let job = self.job;
        let [times, input, data, data_starts, schedule] =
            [job.times, job.input, job.data, job.data_starts, job.schedule].map(|offset| constants + offset);
        let [cell_nodes, cell_branches] = [job.cell_nodes, job.cell_branches].map(|offset| constants + offset);
        Job { times, input, data, data_starts, schedule, cell_nodes, cell_branches, ..job }
    }

    /// Cuts the batch into passes, so that memory stays bounded. A pass is some whole parameter sets, or whole runs of
    /// one, so the cut changes no bit.
    pub(super) fn plan(&self, max_groups: usize, max_sets: usize) -> Plan {
        let most = (max_groups.min(1 << 17) as u32 * GROUP / RUN).max(1) * RUN;
        let sets =
            ((most / self.job.repetitions.next_multiple_of(GROUP)) as usize).min(max_sets).clamp(1, self.seeds.len());
        Plan { sets, repetitions: most.min(self.job.repetitions), all: (self.seeds.len(), self.job.repetitions) }
    }
}

/// The size of the largest pass.
pub(super) struct Plan {
    pub sets: usize,
    pub repetitions: u32,
    all: (usize, u32),
}

impl Plan {
    pub fn groups(&self) -> usize {
        self.sets * self.repetitions.div_ceil(GROUP) as usize
    }

    pub fn set_ranges(&self) -> impl Iterator<Item = Range<usize>> {
        (0..self.all.0).step_by(self.sets).map(|first| first..self.all.0.min(first + self.sets))
    }

    /// `job` for each pass over its parameter sets.
    pub fn passes(&self, job: Job) -> impl Iterator<Item = Job> {
        (0..self.all.1).step_by(self.repetitions as usize).map(move |before| Job {
            first_repetition: job.first_repetition + u64::from(before),
            repetitions_before: before,
            repetitions: self.repetitions.min(self.all.1 - before),
            ..job
        })
    }
}

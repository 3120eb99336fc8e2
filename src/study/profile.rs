//! Times whole simulations of one point in several launch shapes.

use std::fmt;
use std::time::Instant;

use super::{checked_sizes, simulate_copies};
use crate::backend::compile::Compile;
use crate::backend::{Backend, Device, Interrupt, Interval, Launch, RunFacts, Runtime, cpu};
use crate::error::{Result, Status, brief, check_count};
use crate::model::{Model, Sampling};

/// A shape is timed until it has had both, or until it has had the longer time.
const LEAST_RUNS: usize = 5;
const LEAST_SECONDS: f64 = 0.02;
const ENOUGH_SECONDS: f64 = 0.3;
/// One for each of the driver's hardware queues. With more, a stream's end can be stamped late.
const TIMELINE_STREAMS: u64 = 8;

/// What is `None` takes its default for the device.
#[derive(Clone, Debug)]
pub struct ProfileOptions {
    pub repetitions: u64,
    pub batch_sizes: Option<Vec<u64>>,
    /// The batch size at which block sizes or threads are swept.
    pub sets: Option<u64>,
    pub block_sizes: Option<Vec<u64>>,
    pub threads: Option<Vec<u64>>,
    pub seed: u64,
    pub device: Device,
}

impl ProfileOptions {
    pub fn new(seed: u64) -> Self {
        Self {
            repetitions: Sampling::DEFAULT_REPETITIONS,
            batch_sizes: None,
            sets: None,
            block_sizes: None,
            threads: None,
            seed,
            device: Device::Auto,
        }
    }
}

/// What a timing varies. The numbers never change.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sweep {
    /// The batch size, in the shape that the library picks.
    Batch = 0,
    /// The batch size, with a stream for each parameter set.
    Streams = 1,
    BlockSize = 2,
    Threads = 3,
    /// Nothing: the library's own shape, timed beside the block sizes or threads.
    Picked = 4,
}

impl Sweep {
    pub fn name(self) -> &'static str {
        ["batch", "streams", "block", "threads", "picked"][self as usize]
    }
}

/// One launch shape's speed. What does not apply to the device is 0.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    pub sweep: Sweep,
    /// The number of parameter sets.
    pub particles: u64,
    /// As it ran: a block that does not fit is made smaller.
    pub block_size: u64,
    /// 0 for one launch.
    pub streams: u64,
    pub threads: u64,
    /// For each parameter set: the median of whole calls.
    pub seconds: f64,
    /// The share of a multiprocessor's threads that the kernel can fill.
    pub occupancy: f64,
}

#[derive(Clone, Debug)]
pub struct Profile {
    pub backend: Backend,
    pub device_name: String,
    pub repetitions: u64,
    pub registers: u32,
    pub multiprocessors: u32,
    pub timings: Vec<Timing>,
    /// Of a small batch on streams. Empty on the CPU.
    pub timeline: Vec<Interval>,
}

/// 1, 2, 4, ... and then `last`.
fn doubling_to(last: u64) -> Vec<u64> {
    (0..).map(|power| 1 << power).take_while(|&size| size < last).chain([last]).collect()
}

impl Profile {
    pub fn measure(model: &Model, point: &[f64], options: &ProfileOptions, interrupt: Interrupt) -> Result<Self> {
        if model.is_exact() {
            return Err(Status::BadValue.expected(
                "model",
                "one that is simulated",
                "the Protocol 'pca', which is exact",
            ));
        }
        let backend = Runtime::get().resolve(options.device)?;
        let (on_gpu, cores) = (backend == Backend::Gpu, cpu::cores() as u64);
        let sizes = |name, given: &Option<Vec<u64>>, default: Vec<u64>, most| {
            checked_sizes(name, given.as_ref().unwrap_or(&default), most)
        };
        let batch_sizes =
            sizes("BatchSizes", &options.batch_sizes, doubling_to(if on_gpu { 256 } else { 8 }), u64::MAX)?;
        let block_sizes =
            sizes("BlockSizes", &options.block_sizes, doubling_to(1024).split_off(5), Launch::MAX_BLOCK_SIZE)?;
        let threads =
            sizes("Threads", &options.threads, doubling_to(cores.min(Launch::MAX_THREADS)), Launch::MAX_THREADS)?;
        let sets = options.sets.unwrap_or(if on_gpu { 64 } else { 4 });
        check_count(Status::LaunchSize, "Particles", sets, 1..=u64::MAX)?;
        model.check_batch(sets, "Particles")?;
        model.check_batch(batch_sizes[batch_sizes.len() - 1], "BatchSizes")?;

        let picked = Launch { device: backend.into(), stays_in_process: true, ..Launch::default() };
        // Hybrid would change its build in the middle of a sweep, so it starts with the one that it would end with.
        let mode = model.compile().resolve()?;
        let model = &model.compiled_as(if mode == Compile::Hybrid { Compile::Specialized } else { mode })?;
        let timer = Timer { model, point, options, interrupt };
        let mut timings = Vec::new();
        for &size in &batch_sizes {
            timings.extend(timer.time(size, &[(Sweep::Batch, picked)])?);
        }
        for &size in batch_sizes.iter().filter(|_| on_gpu) {
            let streams = Some(size.min(Launch::MAX_STREAMS));
            timings.extend(timer.time(size, &[(Sweep::Streams, Launch { streams, ..picked })])?);
        }
        let mut shapes: Vec<_> = match backend {
            Backend::Gpu => block_sizes
                .iter()
                .map(|&size| (Sweep::BlockSize, Launch { block_size: Some(size), ..picked }))
                .collect(),
            Backend::Cpu => {
                threads.iter().map(|&count| (Sweep::Threads, Launch { threads: Some(count), ..picked })).collect()
            }
        };
        shapes.push((Sweep::Picked, picked));
        timings.extend(timer.time(sets, &shapes)?);
        timings.dedup_by(|a, b| a.sweep == Sweep::BlockSize && (a.sweep, a.block_size) == (b.sweep, b.block_size));

        let (device_name, repetitions) = (format!("CPU with {cores} threads"), options.repetitions);
        let mut profile =
            Self { backend, device_name, repetitions, registers: 0, multiprocessors: 0, timings, timeline: Vec::new() };
        if on_gpu {
            let gpu = Runtime::get().with_gpu(|gpu| Ok(gpu.description().clone()))?;
            let facts = timer
                .run(2 * TIMELINE_STREAMS, &Launch { streams: Some(TIMELINE_STREAMS), inspect: true, ..picked })?
                .1;
            (profile.device_name, profile.multiprocessors) = (gpu.name, gpu.multiprocessors);
            (profile.registers, profile.timeline) = (facts.registers, facts.timeline);
        }
        Ok(profile)
    }

    /// The library's own shape.
    pub fn picked(&self) -> &Timing {
        &self.timings[self.timings.len() - 1]
    }

    /// The fastest of the swept block sizes or threads.
    pub fn best(&self) -> &Timing {
        let swept = self.timings.iter().filter(|timing| matches!(timing.sweep, Sweep::BlockSize | Sweep::Threads));
        swept.min_by(|a, b| a.seconds.total_cmp(&b.seconds)).unwrap_or(self.picked())
    }
}

struct Timer<'a> {
    model: &'a Model,
    point: &'a [f64],
    options: &'a ProfileOptions,
    interrupt: Interrupt<'a>,
}

impl Timer<'_> {
    /// The seconds of one call. Each parameter set has a seed of its own, as unlike parameter sets would differ.
    fn run(&self, sets: u64, launch: &Launch) -> Result<(f64, RunFacts)> {
        if (self.interrupt)() {
            return Err(crate::backend::interrupted());
        }
        let seeds = (0..sets).map(|set| self.options.seed.wrapping_add(set)).collect();
        let sampling = Sampling { seeds, first_repetition: 0, repetitions: self.options.repetitions };
        let started = Instant::now();
        let simulation = simulate_copies(self.model, self.point, sets, &sampling, launch, self.interrupt)?;
        Ok((started.elapsed().as_secs_f64(), simulation.facts.clone()))
    }

    /// The shapes take turns, so that a drifting clock favours none.
    fn time(&self, sets: u64, shapes: &[(Sweep, Launch)]) -> Result<Vec<Timing>> {
        // An untimed call compiles, allocates, and finds the occupancy.
        let warm_up = |(_, launch): &(Sweep, Launch)| self.run(sets, &Launch { inspect: true, ..*launch });
        let warm_ups: Vec<_> = shapes.iter().map(warm_up).collect::<Result<_>>()?;
        let mut seconds = vec![Vec::new(); shapes.len()];
        loop {
            for ((_, launch), seconds) in shapes.iter().zip(&mut seconds) {
                seconds.push(self.run(sets, launch)?.0);
            }
            let each = seconds.iter().flatten().sum::<f64>() / shapes.len() as f64;
            if each >= if seconds[0].len() >= LEAST_RUNS { LEAST_SECONDS } else { ENOUGH_SECONDS } {
                break;
            }
        }
        let timing = |(index, &(sweep, launch)): (usize, &(Sweep, Launch))| {
            let (seconds, facts) = (&mut seconds[index], &warm_ups[index].1);
            seconds.sort_by(f64::total_cmp);
            Timing {
                sweep,
                particles: sets,
                block_size: facts.block_size.into(),
                streams: launch.streams.unwrap_or(0),
                threads: if launch.device == Device::Cpu { launch.cpu_threads() as u64 } else { 0 },
                seconds: seconds[(seconds.len() - 1) / 2] / sets as f64,
                occupancy: facts.occupancy,
            }
        };
        Ok(shapes.iter().enumerate().map(timing).collect())
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let on_gpu = self.backend == Backend::Gpu;
        write!(f, "{}, {} repetitions a parameter set", self.device_name, self.repetitions)?;
        if on_gpu {
            write!(f, "\n{} multiprocessors, {} registers a thread", self.multiprocessors, self.registers)?;
        }
        let shape_titles = if on_gpu { "Streams  Block  Occupancy" } else { "Threads" };
        writeln!(f, "\n\n  Sweep         Sets  {shape_titles}       ms a set")?;
        for timing in &self.timings {
            write!(f, "  {:7}  {:9}  ", timing.sweep.name(), timing.particles)?;
            if on_gpu {
                let streams = if timing.streams == 0 { "-".into() } else { timing.streams.to_string() };
                write!(f, "{streams:>7}  {:5}  {:8.0}%", timing.block_size, 100.0 * timing.occupancy)?;
            } else {
                write!(f, "{:7}", timing.threads)?;
            }
            writeln!(f, "  {:>13}", brief(1e3 * timing.seconds))?;
        }
        let (best, ratio) = (self.best(), self.picked().seconds / self.best().seconds);
        let (option, size) = if on_gpu { ("BlockSize", best.block_size) } else { ("Threads", best.threads) };
        writeln!(f, "\nThe picked shape takes {ratio:.2} times as long as the sweep's best, '{option}', {size}.")
    }
}

//! Turns parameter sets into tables, runs them on a back end, and marks the parameter sets that fail.

use bytemuck::Zeroable;

use super::chain::{SetConstants, Table};
use super::exact::Exact;
use super::rates::{PARAMETER_COUNT, Point, Rates};
use super::steady::{Middle, SteadyState};
use super::{Filament, Method, Protocol, Start, fixed_step};
use crate::backend::compile::Program;
use crate::backend::cpu::lanes::Instructions;
use crate::backend::gpu::{CountKernel, Sharing};
use crate::backend::{Backend, Ensemble, Interrupt, Launch, Moments, NEVER, RunFacts, Runtime, cpu};
use crate::error::Result;
use crate::interrupt::check_interrupt;
use crate::memory::try_filled;
use crate::model::schedule::Schedule;
use crate::model::{Failure, Sampling, Simulation};

/// For each ms. Sums of such rates stay far from the end of single precision.
const MAX_RATE: f64 = 1e12;
/// Faster proposals would stop the clock, and rejected ones do not count towards the work limit.
const MAX_BINDING_RATE: f64 = 1e5;
/// Of calcium, from which a parameter set's work is foreseen.
const TYPICAL_LEVELS: usize = 3;

/// How a call's repetitions are to run.
#[derive(Clone, Copy)]
pub(super) struct Run<'a> {
    pub sampling: &'a Sampling,
    pub launch: &'a Launch,
    pub backend: Backend,
    pub interrupt: Interrupt<'a>,
}

impl Run<'_> {
    /// Simulated by all repetitions of so many ms.
    pub fn seconds(&self, duration: f64) -> f64 {
        self.launch.slice_of.unwrap_or(self.sampling.repetitions) as f64 * duration / 1000.0
    }

    /// For each repetition and second. A slice keeps its plain sum.
    fn events(&self, work: f64, duration: f64) -> f64 {
        match self.seconds(duration) {
            _ if self.launch.slice_of.is_some() => work,
            0.0 => 0.0,
            seconds => work / seconds,
        }
    }
}

/// Tables that share a timetable, and so a launch.
pub(super) struct Rows<'a> {
    pub schedule: &'a Schedule,
    pub outputs: usize,
    /// In ms. It sets the work limit.
    pub duration: f64,
    pub tables: Vec<SetConstants>,
    pub seeds: Vec<u64>,
    pub expected_work: Vec<f32>,
}

impl Filament {
    /// The kernel that this filament runs on the GPU.
    pub fn program(&self) -> Program {
        let (file, entry) = match self.settings.method {
            Method::Exact => ("filament/exact.cu", c"filament_exact"),
            Method::FixedStep => ("filament/fixed_step.cu", c"filament_fixed_step"),
        };
        Program::built_in(file, entry, vec![("UNITS", self.settings.units as u32)])
    }

    /// Whether the method can follow these rates up to this calcium.
    pub(super) fn check_rates(&self, rates: &Rates, peak: f64) -> std::result::Result<(), Failure> {
        check_interrupt(1000);
        if rates.fastest_exit(peak.max(1.0)) > MAX_RATE || rates.0[0] * peak > MAX_BINDING_RATE {
            Err(Failure::RateOverflow)
        } else if self.settings.method == Method::FixedStep && rates.fastest_exit(peak) * self.settings.step > 1.0 {
            Err(Failure::StepTooLong)
        } else {
            Ok(())
        }
    }

    /// What the back ends need of a parameter set, and its rates.
    pub(super) fn set(&self, point: &[f64]) -> std::result::Result<(SetConstants, Rates), Failure> {
        let (settings, point) = (&self.settings, Point::new(point));
        let rates = Rates::new(&point);
        self.check_rates(&rates, self.schedule.peak.into())?;
        let start = match settings.start {
            Start::Blocked => SteadyState::BLOCKED,
            Start::Steady => {
                SteadyState::new(&point, settings.first_level(), settings.units).ok_or(Failure::NoSteadyState)?
            }
        };
        Ok((SetConstants::new(settings, &rates, 1.0, start), rates))
    }

    /// In proportion to a parameter set's events, as if the filament kept up with these levels of calcium.
    fn expected_work(&self, point: &[f64], rates: &Rates, levels: [f32; TYPICAL_LEVELS]) -> f32 {
        let (point, units) = (Point::new(point), self.settings.units);
        let events: f64 =
            levels.iter().map(|&level| Middle::new(&point, rates, level.into(), units).events(units)).sum();
        // A parameter set stops at its limit. A NaN gives the limit too.
        (events / TYPICAL_LEVELS as f64).min(self.settings.max_events) as f32
    }

    /// In proportion to the time that each parameter set will take, or all alike where that cannot be foreseen.
    pub(in crate::model) fn foreseen_work(&self, points: &[f64]) -> Vec<f32> {
        let follows_events = self.settings.method == Method::Exact && self.settings.protocol.is_timed();
        let levels = follows_events.then(|| self.schedule.typical_levels());
        let work = |point: &[f64]| {
            let rates = Rates::new(&Point::new(point));
            levels.map_or(0.0, |levels| self.expected_work(point, &rates, levels))
        };
        points.chunks(PARAMETER_COUNT).map(work).collect()
    }

    /// Fills a blank `simulation`. The arguments have been checked.
    pub(in crate::model) fn simulate(
        &self,
        points: &[f64],
        sampling: &Sampling,
        launch: &Launch,
        interrupt: Interrupt,
        simulation: &mut Simulation,
    ) -> Result<()> {
        let run = &Run { sampling, launch, backend: simulation.backend, interrupt };
        // Both ktr and pacing read the variances themselves.
        let with_variances = &Run { launch: &Launch { means_only: false, ..*launch }, ..*run };
        match (self.settings.protocol, &self.train) {
            (Protocol::Pca, _) => self.fill_steady_forces(points, interrupt, simulation)?,
            (Protocol::Ktr, _) => self.simulate_ktr(points, with_variances, simulation)?,
            (_, None) => self.simulate_force(points, run, simulation)?,
            (_, Some(train)) => {
                let (sets, outputs) = (simulation.sets(), train.times.len());
                let mut whole = Simulation::blank(sets, outputs, sampling.repetitions, run.backend)?;
                self.simulate_force(points, with_variances, &mut whole)?;
                train.report_last_beat(&mut whole, simulation);
            }
        }
        if let Some(pca) = self.settings.normalize {
            self.normalize(points, pca, simulation);
        }
        Ok(())
    }

    /// Of a row that lasts so many ms, over all its repetitions.
    pub(super) fn work_limit(&self, run: &Run, duration: f64) -> u64 {
        ((self.settings.max_events * run.seconds(duration)) as u64).min(Ensemble::MAX_WORK_LIMIT)
    }

    /// At the outputs of the timetable.
    fn simulate_force(&self, points: &[f64], run: &Run, simulation: &mut Simulation) -> Result<()> {
        let (schedule, outputs, duration) = (&self.schedule, simulation.outputs, self.duration);
        let mut tables = try_filled(SetConstants::zeroed(), simulation.sets())?;
        let (mut runnable, mut expected_work) = (Vec::new(), Vec::new());
        let plans_ahead = run.backend == Backend::Gpu && self.settings.method == Method::Exact;
        let levels = plans_ahead.then(|| schedule.typical_levels());
        for (set, point) in points.chunks(PARAMETER_COUNT).enumerate() {
            match self.set(point) {
                Ok((table, rates)) => {
                    tables[runnable.len()] = table;
                    runnable.push(set);
                    expected_work.push(levels.map_or(1.0, |levels| self.expected_work(point, &rates, levels)));
                }
                Err(failure) => simulation.failures[set] = failure,
            }
        }
        tables.truncate(runnable.len());
        if runnable.is_empty() {
            return Ok(());
        }

        let seeds = runnable.iter().map(|&set| run.sampling.seed_of(set)).collect();
        let rows = Rows { schedule, outputs, duration, tables, seeds, expected_work };
        let mut work = vec![0; runnable.len()];
        let values = runnable.len() * outputs;
        let moments = Moments {
            mean: &mut simulation.mean[..values],
            variance: &mut simulation.variance[..values],
            work: &mut work,
        };
        simulation.facts = self.run_rows(&rows, run, moments)?;

        let work_limit = self.work_limit(run, duration);
        // The results lie at the front. From the back, each moves to its own parameter set's row.
        for (row, &set) in runnable.iter().enumerate().rev() {
            if work[row] > work_limit {
                simulation.failures[set] = Failure::WorkLimit;
                continue;
            }
            simulation.events[set] = run.events(work[row] as f64, duration);
            if row != set {
                simulation.mean.copy_within(row * outputs..(row + 1) * outputs, set * outputs);
                simulation.variance.copy_within(row * outputs..(row + 1) * outputs, set * outputs);
            }
        }
        Ok(())
    }

    /// Whether its outputs are plain means of counts, so that `Launch::slice_of` works.
    pub(in crate::model) fn can_be_sliced(&self) -> bool {
        self.settings.protocol.is_timed() && self.train.is_none() && self.settings.normalize.is_none()
    }

    /// Turns the sums over all slices into what one run would have given.
    pub(in crate::model) fn finish_sums(&self, sampling: &Sampling, simulation: &mut Simulation) {
        let run = &Run { sampling, launch: &Launch::default(), backend: Backend::Cpu, interrupt: NEVER };
        let ensemble = self.ensemble(run, &[], simulation.outputs, self.duration);
        for (count, square) in simulation.mean.iter_mut().zip(&mut simulation.variance) {
            (*count, *square) = ensemble.moments(*count as u64, *square as u64);
        }
        for (failure, events) in simulation.failures.iter_mut().zip(&mut simulation.events) {
            if *failure == Failure::None && *events as u64 > ensemble.work_limit {
                *failure = Failure::WorkLimit;
            }
            *events = if *failure == Failure::None { run.events(*events, self.duration) } else { f64::NAN };
        }
    }

    fn ensemble<'a>(&self, run: &Run, seeds: &'a [u64], outputs: usize, duration: f64) -> Ensemble<'a> {
        Ensemble {
            seeds,
            first_repetition: run.sampling.first_repetition,
            repetitions: run.sampling.repetitions as u32,
            outputs,
            full_count: self.settings.units as u32,
            work_limit: self.work_limit(run, duration),
            gives_sums: run.launch.slice_of.is_some(),
        }
    }

    pub(super) fn run_rows(&self, rows: &Rows, run: &Run, moments: Moments) -> Result<RunFacts> {
        let ensemble = self.ensemble(run, &rows.seeds, rows.outputs, rows.duration);
        match run.backend {
            Backend::Cpu => self.run_on_cpu(rows, &ensemble, run, moments).map(|()| RunFacts::default()),
            Backend::Gpu => self.run_on_gpu(rows, &ensemble, run, moments),
        }
    }

    fn run_on_cpu(&self, rows: &Rows, ensemble: &Ensemble, run: &Run, moments: Moments) -> Result<()> {
        let (schedule, instructions) = (rows.schedule, run.launch.instructions.map_or_else(Instructions::allowed, Ok)?);
        cpu::run(ensemble, run.launch.cpu_threads(), run.interrupt, moments, |set, share| {
            let table = &Table::new(&rows.tables[set]);
            let seed = ensemble.seeds[set];
            match self.settings.method {
                Method::Exact => instructions.run(Exact { table, schedule, seed, share }),
                Method::FixedStep => cpu::with_best_instructions(
                    #[inline(always)]
                    || fixed_step::drain(table, schedule, seed, share),
                ),
            }
        })
    }

    fn run_on_gpu(&self, rows: &Rows, ensemble: &Ensemble, run: &Run, moments: Moments) -> Result<RunFacts> {
        let kernel = CountKernel {
            program: self.program(),
            constants: &rows.schedule.to_words(),
            tables: bytemuck::cast_slice(&rows.tables),
            expected_work: &rows.expected_work,
            compile: self.settings.compile,
            sharing: if self.settings.method == Method::Exact { Sharing::Halves } else { Sharing::Blocks },
        };
        Runtime::get()
            .with_gpu_at(run.launch.gpus.first(), |gpu| gpu.run(&kernel, ensemble, run.launch, run.interrupt, moments))
    }
}

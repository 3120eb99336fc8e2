//! Turns parameter sets into tables, runs them on a back end, and marks the particles that fail.

use bytemuck::Zeroable;

use super::chain::{Particle, Table};
use super::exact::Exact;
use super::rates::{PARAMETER_COUNT, Point, Rates};
use super::steady::{SteadyState, changes_in_the_middle};
use super::{Filament, Method, Start, fixed_step};
use crate::backend::compile::Program;
use crate::backend::cpu::lanes::Instructions;
use crate::backend::gpu::{CountKernel, Sharing};
use crate::backend::{Backend, Ensemble, Interrupt, Launch, Moments, RunFacts, Runtime, cpu};
use crate::error::{Result, try_filled};
use crate::model::{Failure, Sampling, Simulation};

/// For each ms. Sums of such rates stay far from the end of single precision.
const MAX_RATE: f64 = 1e12;
/// Faster proposals would stop the clock, and rejected ones do not count towards the work limit.
const MAX_BINDING_RATE: f64 = 1e5;
/// Of calcium, from which a particle's work is foreseen.
const TYPICAL_LEVELS: usize = 3;

impl Filament {
    /// The kernel that this filament runs on the GPU.
    pub fn program(&self) -> Program {
        let (file, entry) = match self.settings.method {
            Method::Exact => ("filament/exact.cu", c"filament_exact"),
            Method::FixedStep => ("filament/fixed_step.cu", c"filament_fixed_step"),
        };
        Program::built_in(file, entry, vec![("UNITS", self.settings.units as u32)])
    }

    /// What the back ends need of a particle, and its rates.
    pub(super) fn particle(&self, point: &[f64]) -> std::result::Result<(Particle, Rates), Failure> {
        let (settings, point) = (&self.settings, Point::new(point));
        let rates = Rates::new(&point);
        let peak = f64::from(self.schedule.peak);
        if rates.fastest_exit(peak.max(1.0)) > MAX_RATE || point.ca_on * peak > MAX_BINDING_RATE {
            return Err(Failure::RateOverflow);
        }
        let scale = match settings.method {
            Method::Exact => 1.0,
            Method::FixedStep if rates.fastest_exit(peak) * settings.step > 1.0 => return Err(Failure::StepTooLong),
            Method::FixedStep => settings.step * (1u64 << 32) as f64,
        };
        let start = match settings.start {
            Start::Blocked => SteadyState::BLOCKED,
            Start::Steady => {
                SteadyState::new(&point, settings.calcium.values()[0], settings.units).ok_or(Failure::NoSteadyState)?
            }
        };
        Ok((Particle { rates: rates.0.map(|rate| (rate * scale) as f32), units: settings.units as u32, start }, rates))
    }

    /// In proportion to a particle's events, as if the filament kept up with these levels of calcium.
    fn expected_work(&self, point: &[f64], rates: &Rates, levels: [f32; TYPICAL_LEVELS]) -> f32 {
        let (point, units) = (Point::new(point), self.settings.units);
        let changes: f64 = levels.iter().map(|&level| changes_in_the_middle(&point, rates, level.into(), units)).sum();
        // A particle stops at its limit. A NaN gives the limit too.
        (1000.0 * units as f64 * changes / TYPICAL_LEVELS as f64).min(self.settings.max_events) as f32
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
        let (outputs, mut tables) = (simulation.outputs, try_filled(Particle::zeroed(), simulation.particles())?);
        let (mut runnable, mut expected_work) = (Vec::new(), Vec::new());
        let plans_ahead = simulation.backend == Backend::Gpu && self.settings.method == Method::Exact;
        let levels = plans_ahead.then(|| self.schedule.typical_levels());
        for (particle, point) in points.chunks(PARAMETER_COUNT).enumerate() {
            match self.particle(point) {
                Ok((table, rates)) => {
                    tables[runnable.len()] = table;
                    runnable.push(particle);
                    expected_work.push(levels.map_or(1.0, |levels| self.expected_work(point, &rates, levels)));
                }
                Err(failure) => simulation.failures[particle] = failure,
            }
        }
        tables.truncate(runnable.len());
        if runnable.is_empty() {
            return Ok(());
        }

        let seconds = sampling.repetitions as f64 * self.settings.duration() / 1000.0;
        let ensemble = Ensemble {
            seeds: &runnable.iter().map(|&particle| sampling.seed_of(particle)).collect::<Vec<_>>(),
            first_repetition: sampling.first_repetition,
            repetitions: sampling.repetitions as u32,
            outputs,
            full_count: self.settings.units as u32,
            work_limit: ((self.settings.max_events * seconds) as u64).min(Ensemble::MAX_WORK_LIMIT),
        };
        let mut work = vec![0; runnable.len()];
        let values = runnable.len() * outputs;
        let moments = Moments {
            mean: &mut simulation.mean[..values],
            variance: &mut simulation.variance[..values],
            work: &mut work,
        };
        match simulation.backend {
            Backend::Cpu => self.run_on_cpu(&tables, &ensemble, launch, interrupt, moments)?,
            Backend::Gpu => {
                simulation.facts = self.run_on_gpu(&tables, &expected_work, &ensemble, launch, interrupt, moments)?
            }
        }

        // The results lie at the front. From the back, each moves to its own particle's row.
        for (row, &particle) in runnable.iter().enumerate().rev() {
            if work[row] > ensemble.work_limit {
                simulation.failures[particle] = Failure::WorkLimit;
                continue;
            }
            simulation.events[particle] = if seconds > 0.0 { work[row] as f64 / seconds } else { 0.0 };
            if row != particle {
                simulation.mean.copy_within(row * outputs..(row + 1) * outputs, particle * outputs);
                simulation.variance.copy_within(row * outputs..(row + 1) * outputs, particle * outputs);
            }
        }
        Ok(())
    }

    fn run_on_cpu(
        &self,
        tables: &[Particle],
        ensemble: &Ensemble,
        launch: &Launch,
        interrupt: Interrupt,
        moments: Moments,
    ) -> Result<()> {
        let (schedule, instructions) = (&self.schedule, launch.instructions.map_or_else(Instructions::allowed, Ok)?);
        cpu::run(ensemble, launch.cpu_threads(), interrupt, moments, |particle, share| {
            let table = &Table::new(&tables[particle]);
            let seed = ensemble.seeds[particle];
            match self.settings.method {
                Method::Exact => instructions.run(Exact { table, schedule, seed, share }),
                Method::FixedStep => cpu::with_best_instructions(
                    #[inline(always)]
                    || fixed_step::drain(table, schedule, seed, share),
                ),
            }
        })
    }

    fn run_on_gpu(
        &self,
        tables: &[Particle],
        expected_work: &[f32],
        ensemble: &Ensemble,
        launch: &Launch,
        interrupt: Interrupt,
        moments: Moments,
    ) -> Result<RunFacts> {
        let kernel = CountKernel {
            program: self.program(),
            constants: &self.schedule.to_words(),
            tables: bytemuck::cast_slice(tables),
            expected_work,
            compile: self.settings.compile,
            sharing: if self.settings.method == Method::Exact { Sharing::Halves } else { Sharing::Blocks },
        };
        Runtime::get().with_gpu(|gpu| gpu.run(&kernel, ensemble, launch, interrupt, moments))
    }
}

//! A harness in which a test can run on each back end, and can report a skip at run time.
#![allow(dead_code, reason = "each test program uses its own part")]

use libtest_mimic::{Arguments, Completion, Trial};
use swarmfit::backend::{Backend, Launch, NEVER, Runtime};
use swarmfit::model::filament::{Filament, Settings, test_transient};
use swarmfit::model::{Model, Sampling, Series, Simulation};

pub const SET_D: [f64; 12] = [0.09, 0.35, 300.0, 0.327, 0.04, 0.06, 0.01, 200.0, 2.0, 1.5, 0.5, 0.5];
pub const SET_E: [f64; 12] = [0.15, 0.44, 13.0, 0.1, 0.02, 0.05, 0.01, 45.0, 2.0, 2.0, 0.5, 0.5];

/// Pairs each function with its name.
#[macro_export]
macro_rules! named {
    ($($test:path),* $(,)?) => { &[$((stringify!($test), $test)),*] };
}

pub type Named<'a, Test> = &'a [(&'static str, Test)];
/// The error is why the test cannot run.
pub type Skippable = fn() -> Result<(), String>;

#[derive(Default)]
pub struct Suite(Vec<Trial>);

impl Suite {
    fn add(&mut self, name: String, test: impl FnOnce() -> Result<(), String> + Send + 'static) {
        self.0.push(Trial::ignorable_test(name, || {
            Ok(test().map_or_else(Completion::ignored_with, |()| Completion::Completed))
        }));
    }

    pub fn once(mut self, tests: Named<Skippable>) -> Self {
        tests.iter().for_each(|&(name, test)| self.add(name.into(), test));
        self
    }

    pub fn on(mut self, backends: &[Backend], tests: Named<fn(Backend)>) -> Self {
        for (&backend, &(name, test)) in
            backends.iter().flat_map(|backend| tests.iter().map(move |test| (backend, test)))
        {
            self.add(format!("{}::{name}", backend.name()), move || {
                Runtime::get().settle(backend.into()).map(test).map_err(|error| {
                    assert!(error.status.means_no_gpu(), "{error}");
                    error.message
                })
            });
        }
        self
    }

    pub fn on_both(self, tests: Named<fn(Backend)>) -> Self {
        self.on(&[Backend::Cpu, Backend::Gpu], tests)
    }

    /// One test at a time, since each uses all cores and some release the runtime.
    pub fn run(self) -> ! {
        libtest_mimic::run(&Arguments { test_threads: Some(1), ..Arguments::from_args() }, self.0).exit()
    }
}

pub fn on(backend: Backend) -> Launch {
    Launch { device: backend.into(), ..Launch::default() }
}

/// The first count for the CPU, the second for the GPU.
pub fn sized(backend: Backend, cpu: u64, gpu: u64) -> u64 {
    if backend == Backend::Cpu { cpu } else { gpu }
}

pub fn model(settings: Settings) -> Model {
    Model::new(Filament::new(settings).unwrap())
}

pub fn at_times(times: &[f64]) -> Settings {
    Settings { times: Some(times.into()), ..Settings::default() }
}

/// Four units under ten times the test transient: quick, and with little noise.
pub fn small(times: &[f64]) -> Settings {
    let transient = test_transient();
    let levels: Vec<f64> = transient.values().iter().map(|level| 10.0 * level).collect();
    Settings { calcium: Series::new("Calcium", transient.times(), &levels).unwrap(), units: 4, ..at_times(times) }
}

pub fn simulate(model: &Model, points: &[f64], seed: u64, repetitions: u64, backend: Backend) -> Simulation {
    let simulation = model.simulate(points, &Sampling::new(seed, repetitions), &on(backend), NEVER).unwrap();
    assert_eq!(simulation.backend, backend);
    simulation
}

/// A NaN fails.
#[track_caller]
pub fn assert_near(found: f64, truth: f64, tolerance: f64, what: impl std::fmt::Display) {
    assert!((found - truth).abs() <= tolerance, "{what}: found {found}, expected {truth} within {tolerance}");
}

/// All that a simulation returns, as bits, so that NaN equals NaN.
pub fn bits(simulation: &Simulation) -> Vec<u64> {
    let numbers = simulation.mean.iter().chain(&simulation.variance).chain(&simulation.events);
    numbers.map(|number| number.to_bits()).chain(simulation.failures.iter().map(|&failure| failure as u64)).collect()
}

//! A harness in which a test can run on each back end, and can report a skip at run time.
#![allow(dead_code, reason = "each test program uses its own part")]

use libtest_mimic::{Arguments, Completion, Trial};
use proptest::strategy::Strategy;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use swarmfit::backend::compile::{Precision, SourceFile, UserCode};
use swarmfit::backend::gpu::{Nvrtc, Version};
use swarmfit::backend::{Backend, Launch, NEVER, Runtime};
use swarmfit::model::filament::{Settings, test_transient};
use swarmfit::model::{Definition, Model, Parameters, Sampling, Series, Simulation, user};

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
                Runtime::get().resolve(backend.into()).map(test).map_err(reason_to_skip)
            });
        }
        self
    }

    pub fn on_both(self, tests: Named<fn(Backend)>) -> Self {
        self.on(&[Backend::Cpu, Backend::Gpu], tests)
    }

    /// On the CPU these are left to `make test-release`.
    pub fn long_on_both(mut self, tests: Named<fn(Backend)>) -> Self {
        for &(name, test) in tests {
            self.add(format!("cpu::{name}"), move || long_test().map(|()| test(Backend::Cpu)));
        }
        self.on(&[Backend::Gpu], tests)
    }

    /// One test at a time, since each uses all cores and some release the runtime.
    pub fn run(self) -> ! {
        libtest_mimic::run(&Arguments { test_threads: Some(1), ..Arguments::from_args() }, self.0).exit()
    }
}

/// The error leaves a test to `make test-release`.
pub fn long_test() -> Result<(), String> {
    let is_wanted = std::env::var_os("SWARMFIT_LONG_TESTS").is_some_and(|value| value == "1");
    is_wanted.then_some(()).ok_or_else(|| "it is long, so it needs SWARMFIT_LONG_TESTS=1".into())
}

/// The same cases in every run. A failure is shrunk and shown.
pub fn for_all<S: Strategy>(cases: u32, strategy: S, check: impl Fn(S::Value)) {
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        max_shrink_iters: 64,
        ..Config::default()
    };
    let outcome = TestRunner::new(config).run(&strategy, |value| {
        check(value);
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}

#[track_caller]
pub fn assert_refused<T>(outcome: swarmfit::error::Result<T>, status: swarmfit::error::Status, words: &str) {
    let error = outcome.err().unwrap_or_else(|| panic!("no error with '{words}'"));
    assert!(error.status == status && error.message.contains(words), "{:?}: {error}", error.status);
}

pub fn capability(major: i32, minor: i32) -> Version {
    Version { major, minor }
}

/// Fails the test where the GPU is there but broken, or SWARMFIT_REQUIRE_GPU is 1.
fn reason_to_skip(error: swarmfit::error::Error) -> String {
    assert!(error.status.means_no_gpu(), "{error}");
    let is_required = std::env::var_os("SWARMFIT_REQUIRE_GPU").is_some_and(|value| value == "1");
    assert!(!is_required, "SWARMFIT_REQUIRE_GPU is 1, and the test cannot run. {error}");
    error.message
}

/// The error is why there is none.
pub fn gpu() -> Result<Backend, String> {
    Runtime::get().resolve(Backend::Gpu.into()).map_err(reason_to_skip)
}

/// The error is why there is none.
pub fn nvrtc() -> Result<Nvrtc, String> {
    Nvrtc::for_device(capability(9, 0), Version { major: 99, minor: 0 }).map_err(reason_to_skip)
}

pub fn on(backend: Backend) -> Launch {
    Launch { device: backend.into(), ..Launch::default() }
}

/// The first count for the CPU, the second for the GPU.
pub fn sized(backend: Backend, cpu: u64, gpu: u64) -> u64 {
    if backend == Backend::Cpu { cpu } else { gpu }
}

pub fn model(settings: Settings) -> Model {
    Model::of_filament(settings).unwrap()
}

pub fn settings_of(model: &Model) -> Settings {
    let Definition::Filament(settings) = model.definition() else { panic!("not a filament") };
    (**settings).clone()
}

/// A model from CUDA C text, with this many parameters and outputs. `adjust` changes the other settings.
pub fn from_text(
    text: &str,
    precision: Precision,
    parameters: usize,
    outputs: u64,
    adjust: impl FnOnce(&mut user::Settings),
) -> Model {
    let code = UserCode::new(vec![SourceFile { name: "test.cu".into(), text: text.into() }], Vec::new(), precision);
    let mut settings = user::Settings::new(code.unwrap(), user::output_steps(outputs).unwrap());
    adjust(&mut settings);
    let names = (0..parameters).map(|index| format!("p{index}")).collect();
    Model::of_user(settings, Parameters::named(names).unwrap()).unwrap()
}

/// The text of a model with this body.
pub fn with_body(body: &str) -> String {
    format!("__device__ void model(const real* p, Input input, Rng& rng, Output& out) {{\n{body}\n}}\n")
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

/// Models that do not compile, and words of the message. `test.cu:2` also stands for NVRTC's `test.cu(2)`.
pub const MISTAKES: [(&str, &[&str]); 13] = [
    (
        "\n__device__ real f(real x) { if (x > 0) return x; }\n__device__ void model(const real* p, Input, Rng&, Output& o) { o.record(0, f(*p)); }",
        &["test.cu:2", "non-void"],
    ),
    (
        "__device__ void model(const real* p, Input, Rng&, Output& o) {\nreal sum; sum += *p; o.record(0, sum); }",
        &["test.cu:2", "sum"],
    ),
    (
        "__device__ void setup(const real*, Input, int&) {}\n__device__ void model(const real*, Input, Rng&, Output&) {}",
        &["fifth argument"],
    ),
    (
        "\n__device__ void model(const real*, Input, Rng&, Output& out) { out.record(0, speed); }",
        &["test.cu:2", "speed"],
    ),
    ("__device__ void simulate(const real*, Input, Rng&, Output&) {}", &["must define", "void model("]),
    ("__device__ void model(const real*, Rng&) {}", &["must define"]),
    ("struct T { real x; };\n__device__ void model(const real*, Input, Rng&, Output&, const T&) {}", &["void setup("]),
    (
        "__device__ void model(const real*, Input, Rng&, Output&) {\n__shared__ float x[4]; }",
        &["test.cu:2", "use __shared__", "setup"],
    ),
    (
        "__device__ void model(const real*, Input, Rng&, Output&) {\n\n__syncthreads(); }",
        &["test.cu:3", "use __syncthreads"],
    ),
    ("__device__ void model(const real*, Input, Rng&, Output& o) { o.record(0, threadIdx.x); }", &["rng.repetition()"]),
    ("#include <math.h>\n#include \"lost file.h\"", &["test.cu:2", "\"lost file.h\" was not found"]),
    (
        "__device__ void model(const real*, Input, Rng&, Output& o) {\no.record(0.5, 1); }",
        &["test.cu:2", "whole number"],
    ),
    (
        "__device__ real f(Rng copy);\n__device__ void model(const real*, Input, Rng& r, Output&) { f(r); }",
        &["test.cu:2", "deleted"],
    ),
];

/// Older versions cannot see the first, which is a missing return.
pub fn mistakes_for(nvrtc: &Nvrtc) -> &'static [(&'static str, &'static [&'static str])] {
    &MISTAKES[usize::from(nvrtc.version() < capability(12, 4))..]
}

#[track_caller]
pub fn assert_explained(error: &swarmfit::error::Error, words: &[&str]) {
    let has = |word: &&str| {
        let line = word.strip_prefix("test.cu:").unwrap_or("?");
        [word.to_string(), format!("test.cu({line})"), format!("line {line} of test.cu")]
            .iter()
            .any(|form| error.message.contains(form))
    };
    assert!(
        error.status == swarmfit::error::Status::ModelCompile && words.iter().all(has),
        "expected {words:?} in: {error}"
    );
    assert!(!error.message.contains("swarmfit_user_") && !error.message.contains("swarmfit_refuses"), "{error}");
}

/// A mean and a variance lie within 4.5 standard errors of the truth. The variance's comes from the kurtosis.
#[track_caller]
pub fn assert_moments(found: &Simulation, index: usize, [mean, variance, kurtosis]: [f64; 3]) {
    let n = found.repetitions as f64;
    assert_near(found.mean[index], mean, 4.5 * (variance / n).sqrt() + 1e-6 * mean.abs(), format!("mean {index}"));
    let error = variance * ((kurtosis - 1.0 + 2.0 / n) / n).sqrt();
    assert_near(found.variance[index], variance, 4.5 * error + 1e-6 * variance, format!("variance {index}"));
}

/// Two trees of cells for a model with two outputs in each of two channels. One has three levels, of both kinds.
pub fn some_cells() -> std::sync::Arc<swarmfit::backend::cells::Cells> {
    use swarmfit::backend::cells::{Branch, Cells, LEAF, Node};
    let node = |value, is_soft, slopes, first_branch| Node { slopes, value, is_soft, first_branch, branches: 3 };
    let nodes =
        vec![node(1, 1, [0.0; 2], 0), node(2, 0, [0.0; 2], 3), node(0, 1, [0.5, 0.0], 6), node(3, 1, [0.1, -0.3], 9)];
    let children =
        [LEAF, LEAF + 1, LEAF + 2, LEAF + 3, 2, LEAF + 4, LEAF + 5, 3, LEAF + 6, LEAF + 7, LEAF + 8, LEAF + 9];
    let branch = |(at, child)| Branch { position: [-0.4, 0.2, 0.9][at % 3], child, padding: 0 };
    let branches = children.into_iter().enumerate().map(branch).collect();
    Cells { nodes, branches, trees: 2, numbers: (0..10).map(f64::from).collect() }.into()
}

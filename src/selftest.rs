//! Checks an installation against known answers, on each back end that it has.

use std::fmt;

use crate::backend::compile::{Precision, SourceFile, UserCode};
use crate::backend::{Backend, Interrupt, Launch, Runtime};
use crate::error::{Result, Status};
use crate::fit::{Experiment, Fit, FitOptions};
use crate::model::filament::{Method, Settings, test_transient};
use crate::model::{Model, Parameters, Sampling, Series, Simulation, user};
use crate::rng::{Draws, Philox};

/// The default parameters' twitch of four units under ten times the test transient, by the master equation.
const TWITCH_TIMES: [f64; 2] = [50.0, 100.0];
const TWITCH_FORCE: [f64; 2] = [0.242643, 0.262295];

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Passed,
    Failed(String),
    Skipped(String),
}

#[derive(Clone, Debug)]
pub struct Check {
    pub name: &'static str,
    pub backend: Backend,
    pub outcome: Outcome,
}

pub struct SelfTest(pub Vec<Check>);

type Probe = fn(&Launch, Interrupt) -> Result<()>;

impl SelfTest {
    pub fn run(interrupt: Interrupt) -> Result<Self> {
        let probes: [(&str, Probe); 6] = [
            ("random numbers", random_numbers),
            ("exact twitch", |launch, interrupt| twitch(Method::Exact, 8192, launch, interrupt)),
            ("fixed-step twitch", |launch, interrupt| twitch(Method::FixedStep, 512, launch, interrupt)),
            ("same bits for a seed", same_bits),
            ("fit", small_fit),
            ("a model in CUDA C", compiled_model),
        ];
        let mut checks = Vec::new();
        for backend in [Backend::Cpu, Backend::Gpu] {
            let launch = Launch { device: backend.into(), ..Launch::default() };
            let usable = Runtime::get().resolve(launch.device);
            for (name, probe) in probes {
                let outcome = match usable.as_ref().map(|_| probe(&launch, interrupt)) {
                    Ok(Ok(())) => Outcome::Passed,
                    Ok(Err(error)) if error.status == Status::Interrupted => return Err(error),
                    Ok(Err(error)) if error.status == Status::NoCompiler => Outcome::Skipped(error.message),
                    Ok(Err(error)) => Outcome::Failed(error.message),
                    Err(reason) if reason.status.means_no_gpu() => Outcome::Skipped(reason.message.clone()),
                    Err(reason) => Outcome::Failed(reason.message.clone()),
                };
                checks.push(Check { name, backend, outcome });
            }
        }
        Ok(Self(checks))
    }

    /// Passed, failed and skipped.
    pub fn counts(&self) -> [usize; 3] {
        let count = |wanted: fn(&Outcome) -> bool| self.0.iter().filter(|check| wanted(&check.outcome)).count();
        [
            count(|o| *o == Outcome::Passed),
            count(|o| matches!(o, Outcome::Failed(_))),
            count(|o| matches!(o, Outcome::Skipped(_))),
        ]
    }
}

impl fmt::Display for SelfTest {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut why_skipped = Vec::new();
        for Check { name, backend, outcome } in &self.0 {
            write!(f, "  {}  {name:22}", backend.name().to_uppercase())?;
            match outcome {
                Outcome::Passed => writeln!(f, "ok")?,
                Outcome::Failed(reason) => writeln!(f, "FAILED: {reason}")?,
                Outcome::Skipped(reason) => writeln!(f, "skipped").map(|()| why_skipped.push(reason))?,
            }
        }
        why_skipped.dedup();
        why_skipped.iter().try_for_each(|reason| writeln!(f, "{reason}"))?;
        let [passed, failed, skipped] = self.counts();
        writeln!(f, "Of these checks {passed} passed, {failed} failed and {skipped} could not run.")
    }
}

fn require(holds: bool, complaint: impl FnOnce() -> String) -> Result<()> {
    if holds { Ok(()) } else { Err(Status::SelfTest.error(complaint())) }
}

fn random_numbers(launch: &Launch, _: Interrupt) -> Result<()> {
    // cuRAND's first words for the seed 1234, the subsequence 7 and the offset 3.
    let known = [502001991.0, 843890362.0, 2897886456.0];
    let draws = match Runtime::get().resolve(launch.device)? {
        Backend::Cpu => Draws::new(&Philox::new(1234, 7, 3), known.len()),
        Backend::Gpu => Runtime::get().with_gpu(|gpu| gpu.draws(1234, 7, 3, known.len()))?,
    };
    require(draws.bits == known, || format!("expected {known:?}; got {:?}.", draws.bits))
}

fn short_filament(method: Method, times: &[f64]) -> Result<Model> {
    let transient = test_transient();
    let levels: Vec<f64> = transient.values().iter().map(|level| 10.0 * level).collect();
    let calcium = Series::new("Calcium", transient.times(), &levels)?;
    Model::of_filament(Settings { calcium, times: Some(times.into()), units: 4, method, ..Settings::default() })
}

fn simulate_defaults(model: &Model, repetitions: u64, launch: &Launch, interrupt: Interrupt) -> Result<Simulation> {
    model.simulate(&model.parameters.defaults, &Sampling::new(1, repetitions), launch, interrupt)
}

fn twitch(method: Method, repetitions: u64, launch: &Launch, interrupt: Interrupt) -> Result<()> {
    let found = simulate_defaults(&short_filament(method, &TWITCH_TIMES)?, repetitions, launch, interrupt)?;
    let close = TWITCH_FORCE
        .iter()
        .enumerate()
        .all(|(k, truth)| (found.mean[k] - truth).abs() <= 4.0 * found.standard_error(k));
    require(close, || format!("expected {TWITCH_FORCE:?} within four standard errors; got {:?}.", found.mean))
}

fn same_bits(launch: &Launch, interrupt: Interrupt) -> Result<()> {
    let model = short_filament(Method::Exact, &TWITCH_TIMES)?;
    let other = Launch { block_size: Some(256), streams: Some(1), threads: Some(1), ..*launch };
    let (first, second) =
        (simulate_defaults(&model, 1000, launch, interrupt)?, simulate_defaults(&model, 1000, &other, interrupt)?);
    require(first.mean == second.mean, || format!("two launch shapes gave {:?} and {:?}.", first.mean, second.mean))
}

fn small_fit(launch: &Launch, interrupt: Interrupt) -> Result<()> {
    let model = short_filament(Method::Exact, &TWITCH_TIMES)?;
    let detachment = model.parameters.index_of("g", "the self-test")?;
    let mut options = FitOptions {
        fixed: model.parameters.defaults.clone(),
        launch: *launch,
        ..FitOptions::new(&model.parameters, 1)
    };
    options.fixed[detachment] = f64::NAN;
    let mut fit = Fit::new(vec![Experiment::new(model.clone(), TWITCH_FORCE.into())], options)?;
    while fit.ask().is_some() {
        fit.step(interrupt)?;
    }
    let (found, truth) = (fit.result()?.best.x[detachment], model.parameters.defaults[detachment]);
    require((found / truth - 1.0).abs() < 0.2, || format!("expected g within 20% of {truth}; got {found}."))
}

fn compiled_model(launch: &Launch, interrupt: Interrupt) -> Result<()> {
    let text =
        "__device__ void model(const real* p, Input, Rng& rng, Output& out) { out.record(0, p[0] + rng.normal()); }";
    let code = UserCode::new(
        vec![SourceFile { name: "selftest.cu".into(), text: text.into() }],
        Vec::new(),
        Precision::Single,
    )?;
    let model = Model::of_user(user::Settings::new(code, vec![0.0]), Parameters::named(vec!["mean".into()])?)?;
    let found = model.simulate(&[3.0], &Sampling::new(1, 10_000), launch, interrupt)?;
    let (mean, variance) = (found.mean[0], found.variance[0]);
    // Four standard errors of each.
    let close = (mean - 3.0).abs() < 0.04 && (variance - 1.0).abs() < 0.057;
    require(close, || format!("expected a mean of 3 and a variance of 1; got {mean} and {variance}."))
}

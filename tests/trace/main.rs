//! Reading recordings, averaging their beats and measuring them. All data here are simulated.

mod beats;
mod columns;
mod dates;
mod fuzz;
mod instruments;
mod metrics;
mod rows;
mod samples;
mod text;
mod totals;
mod units;
mod workbook;

use proptest::prelude::ProptestConfig;
use proptest::test_runner::RngSeed;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand_distr::{Distribution, StandardNormal};
use swarmfit::error::{Result, Status, Warning};
use swarmfit::trace::{Column, ReadOptions, TimeUnit, Trace, parse};

fn read_with(file: impl AsRef<[u8]>, adjust: impl FnOnce(&mut ReadOptions)) -> Result<Trace> {
    let mut options = ReadOptions::default();
    adjust(&mut options);
    parse(file.as_ref(), "'file'", &options)
}

fn plain(file: impl AsRef<[u8]>) -> Result<Trace> {
    read_with(file, |_| {})
}

/// For a file that states no unit of time.
fn in_ms(file: impl AsRef<[u8]>) -> Result<Trace> {
    read_with(file, |options| options.time_unit = Some(TimeUnit::MILLISECOND))
}

fn sample(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/data/recordings/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// Reports all the cases that fail, each with what it gave.
#[track_caller]
fn assert_all<T: std::fmt::Debug>(
    cases: impl IntoIterator<Item = T>,
    check: impl Fn(&T) -> std::result::Result<(), String>,
) {
    let failures: Vec<_> =
        cases.into_iter().filter_map(|case| Some(format!("{case:?}: {}", check(&case).err()?))).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn named(name: &str) -> Column {
    Column::Name(name.into())
}

/// As text, so that NaN equals NaN.
fn shown(trace: Result<Trace>) -> String {
    trace.map_or_else(|error| error.message, |trace| format!("{:?}", trace.columns))
}

/// The last part of each identifier.
fn kinds<'a>(warnings: impl IntoIterator<Item = &'a Warning>) -> Vec<&'static str> {
    warnings.into_iter().map(|warning| warning.identifier.to_str().unwrap().rsplit(':').next().unwrap()).collect()
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(outcome: Result<T>, status: Status, words: &str) {
    let is_expected = outcome.as_ref().is_err_and(|error| error.status == status && error.message.contains(words));
    assert!(is_expected, "expected {status:?} with {words:?}; got {outcome:?}");
}

/// A NaN fails.
#[track_caller]
fn assert_within(found: f64, truth: f64, tolerance: f64) {
    assert!((found - truth).abs() <= tolerance, "{found} is not within {tolerance} of {truth}");
}

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() }
}

fn normal_draws(seed: u64) -> impl FnMut() -> f64 {
    let mut generator = Xoshiro256PlusPlus::seed_from_u64(seed);
    move || StandardNormal.sample(&mut generator)
}

/// Half a cosine up to 1, and half a cosine down, so that every measure of it has a closed form.
fn twitch_shape(age: f64, rise: f64, fall: f64) -> f64 {
    let phase = if age < rise { age / rise } else { 1.0 + (age - rise) / fall };
    (1.0 - (std::f64::consts::PI * phase.clamp(0.0, 2.0)).cos()) / 2.0
}

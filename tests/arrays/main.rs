//! Distances, neighbours, k-means, the perceptron and trajectories on it against plain code, on each back end.

mod clusters;
#[path = "../common/mod.rs"]
mod common;
mod device;
mod distances;
mod families;
mod kernels;
mod leapfrog;
mod neighbors;
mod perceptron;
mod plain;
#[cfg(target_arch = "x86_64")]
mod roots;

use std::sync::atomic::{AtomicU32, Ordering};

use common::{Suite, assert_refused, for_all};
use plain::Table;
use strum::VariantArray;
use swarmfit::array::distance::{Distance, Metric, between, within};
use swarmfit::array::{Execution, Output, Real};
use swarmfit::backend::Backend;
use swarmfit::error::{Result, Status};

pub fn on(backend: Backend) -> Execution<'static> {
    Execution::on(backend.into())
}

/// Every metric with its default, and Minkowski's with a whole power and another.
pub fn all_distances() -> Vec<Distance<'static>> {
    let minkowski = [&[3.0], &[0.7]].map(|power| Distance { metric: Metric::Minkowski, parameter: Some(power) });
    Metric::VARIANTS.iter().map(|&metric| metric.into()).chain(minkowski).collect()
}

/// No distance is negative, so this shows a value that was not written.
const UNWRITTEN: f64 = -1.0;

pub fn pdist2<T: Real>(x: &Table, y: &Table, distance: Distance, execution: &Execution) -> Vec<f64> {
    let mut out = vec![T::of(UNWRITTEN); x.rows() * y.rows()];
    let facts = between(&x.points(), &y.points(), distance, Output::Host(&mut out), execution).unwrap();
    assert_eq!(execution.launch.device, facts.backend.into());
    wide(&out)
}

pub fn pdist<T: Real>(x: &Table, distance: Distance, execution: &Execution) -> Vec<f64> {
    let mut out = vec![T::of(UNWRITTEN); x.rows() * x.rows().saturating_sub(1) / 2];
    within(&x.points(), distance, Output::Host(&mut out), execution).unwrap();
    wide(&out)
}

pub fn wide<T: Real>(values: &[T]) -> Vec<f64> {
    values.iter().map(|value| value.wide()).collect()
}

/// NaN must be where the truth has it, and nowhere else.
#[track_caller]
pub fn assert_close(found: &[f64], truth: &[f64], [relative, absolute]: [f64; 2], what: &str) {
    assert_eq!(found.len(), truth.len(), "{what}");
    for (at, (&found, &truth)) in found.iter().zip(truth).enumerate() {
        let is_near = truth.is_finite() && (found - truth).abs() <= relative * truth.abs() + absolute;
        let is_same = found == truth || (found.is_nan() && truth.is_nan());
        assert!(is_near || is_same, "{what}: value {at} is {found}, expected {truth}");
    }
}

#[track_caller]
pub fn assert_same(found: &[f64], truth: &[f64], what: &str) {
    assert_close(found, truth, [0.0; 2], what);
}

/// Work that would take minutes must end at an interrupt that comes after its first few polls.
pub fn assert_interruptible(backend: Backend, work: impl FnOnce(&Execution) -> Result<()>) {
    let polls = AtomicU32::new(0);
    let interrupt = || polls.fetch_add(1, Ordering::Relaxed) > 20;
    assert_refused(work(&Execution { interrupt: &interrupt, ..on(backend) }), Status::Interrupted, "interrupted");
}

fn main() {
    let subjects = [
        distances::add,
        neighbors::add,
        clusters::add,
        families::add,
        perceptron::add,
        leapfrog::add,
        device::add,
        kernels::add,
    ];
    let suite = subjects.into_iter().fold(Suite::default(), |suite, add| add(suite));
    #[cfg(target_arch = "x86_64")]
    let suite = roots::add(suite);
    suite.run()
}

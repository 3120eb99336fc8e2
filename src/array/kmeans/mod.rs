//! k-means in five distances. A seed fixes the result, whatever the threads or the back end.

mod cpu;
mod engine;
pub mod families;
mod gpu;
mod lloyd;
mod online;
mod options;
mod start;
mod sums;

pub use engine::NO_CLUSTER;
pub use gpu::{arguments, programs};
pub use options::{ClusterDistance, ClusterLog, ClusterStart, EmptyAction, Options};

use std::time::Instant;

use engine::{Engine, READING_EFFORT, trials_for};
use lloyd::{Account, Lloyd, Partition};
use options::Centre;

use crate::array::distance::by_rule;
use crate::array::distance::prepare::directions;
use crate::array::{Demand, Execution, Facts, Layout, Matrix, Output, Points, Real, transposed};
use crate::backend::Backend;
use crate::backend::cpu::{Executor, try_zeroed};
use crate::backend::gpu::Workspace;
use crate::error::{Result, Status, Warning, exact};

/// A pilot run takes one point in this many.
const PILOT_PART: usize = 10;

/// The best replicate.
pub struct Clusters<T> {
    /// From 0, or `NO_CLUSTER` for a row with a NaN.
    pub labels: Vec<u32>,
    /// A row for each cluster, column after column. That of a dropped cluster is NaN.
    pub centroids: Vec<T>,
    /// Of each cluster's distances to its centroid.
    pub sums: Vec<T>,
    pub iterations: u64,
    pub has_converged: bool,
    /// Each replicate's sum of distances; NaN for one that was given up.
    pub totals: Vec<f64>,
    /// The mean of the batch phase, over all replicates.
    pub iteration_seconds: f64,
    pub seconds: f64,
    /// The share of `seconds` that copying to and from the GPU took.
    pub transfer_share: f64,
    pub log: String,
    pub facts: Facts,
}

struct Solution<T> {
    best: Partition<T>,
    account: Account,
    backend: Backend,
    transfer_seconds: f64,
}

/// The points as the distance takes them.
fn prepared<'a, T: Real>(x: &'a Points<T>, options: &Options, executor: Executor) -> Result<Points<'a, T>> {
    if let Some(form) = options.distance.row_form() {
        return match directions(x.on_host("X", executor)?.matrix(), form, executor)? {
            (points, None) => Ok(points),
            (_, Some(row)) => Err(options.distance.without_direction("X", row, form)),
        };
    }
    if options.distance == ClusterDistance::Hamming {
        let is_other = |value: &&T| **value != T::ZERO && **value != T::ONE && !value.is_nan();
        if let Some(other) = x.on_host("X", executor)?.matrix().values.iter().find(is_other) {
            return Err(Status::BadValue.expected("X", "zeros and ones for 'hamming'", exact(other.wide())));
        }
    }
    Ok(x.borrowed())
}

/// `all_distances` gets a row for each point and a column for each cluster.
#[inline(never)]
pub fn cluster<T: Real>(
    x: &Points<T>,
    options: &Options,
    all_distances: Option<Output<T>>,
    execution: &Execution,
) -> Result<Clusters<T>> {
    let (started, executor, rows, columns) = (Instant::now(), execution.executor()?, x.rows(), x.columns());
    options.check(rows, columns)?;
    let x = prepared(x, options, executor)?;
    let Solution { best, account, backend, transfer_seconds } = match solve(&x, options, execution)? {
        Some(solution) => solution,
        None => solve_without_nan(x.on_host("X", executor)?.matrix(), options, execution)?,
    };
    let seconds = started.elapsed().as_secs_f64();
    if let Some(out) = all_distances {
        let (targets, rule) = (Points::from_rows(&best.targets, columns)?, options.distance.rule(columns));
        by_rule(&x, &targets, rule, Layout::rectangle(rows, targets.rows()), out, execution, executor)?;
    }
    Ok(Clusters {
        labels: best.labels,
        centroids: transposed(&best.centroids, columns)?,
        sums: best.sums.into_iter().map(T::of).collect(),
        iterations: best.iterations,
        has_converged: best.has_converged,
        totals: account.totals,
        iteration_seconds: account.iterating_seconds / account.iterations as f64,
        seconds,
        transfer_share: transfer_seconds / seconds,
        log: account.log,
        facts: Facts { backend, warnings: account.warnings },
    })
}

fn solve_without_nan<T: Real>(x: Matrix<T>, options: &Options, execution: &Execution) -> Result<Solution<T>> {
    let kept = x.rows_without_nan()?;
    if (kept.len() as u64) < options.clusters {
        let expected = format!("at most the {} rows of X without NaN", kept.len());
        return Err(Status::BadValue.expected("k", expected, options.clusters));
    }
    let mut solution = solve(&x.select(&kept)?, options, execution)?.expect("no NaN is left");
    let mut labels = try_zeroed("The labels", x.rows)?;
    labels.fill(NO_CLUSTER);
    kept.iter().zip(&solution.best.labels).for_each(|(&row, &label)| labels[row as usize] = label);
    solution.best.labels = labels;
    // Scripts switch this off by MATLAB's identifier.
    let message = format!("{} of the {} rows of X hold a NaN, and were left out.", x.rows - kept.len(), x.rows);
    solution.account.warnings.insert(0, Warning { identifier: c"stats:kmeans:MissingDataRemoved", message });
    Ok(solution)
}

/// A start for each replicate, from a tenth of the points, which have no NaN.
fn pilot_starts<T: Real>(x: Matrix<T>, options: &Options, execution: &Execution) -> Result<Vec<f64>> {
    let each = options.clusters as usize * x.columns;
    let mut starts: Vec<f64> = try_zeroed("The starts", each * options.replicates as usize)?;
    for (replicate, start) in starts.chunks_mut(each).enumerate() {
        let mut generator = start::generator(options.seed, replicate);
        let some = x.select(&start::some_rows(&mut generator, x.rows, x.rows / PILOT_PART))?;
        let plain = Options::new(options.clusters, rand::Rng::next_u64(&mut generator));
        let pilot = Options { distance: options.distance, start: ClusterStart::Sample, ..plain };
        let targets = solve(&some, &pilot, execution)?.expect("they have no NaN").best.targets;
        start.iter_mut().zip(transposed(&targets, x.columns)?).for_each(|(wide, value)| *wide = value.wide());
    }
    Ok(starts)
}

fn demand<T: Real>(x: &Points<T>, options: &Options, executor: &Executor) -> Demand {
    let (rows, columns, clusters) = (x.rows(), x.columns(), options.clusters as usize);
    // Small clusters, and those in few columns, converge sooner.
    let likely = (2 + rows / (4 * clusters)).min(10 + columns).min(30);
    let (replicates, iterations) = (options.replicates as f64, options.max_iterations.min(likely as u64) as f64);
    let is_seeded = options.given_start.is_none() && options.start == ClusterStart::Plus;
    let rounds = if is_seeded { clusters as f64 } else { 0.0 };
    let round = cpu::round_seconds::<T>(rows, columns, trials_for(clusters), executor);
    let iteration = cpu::iteration_seconds::<T>(rows, columns, clusters, options.distance.centre(), executor);
    // Each of these short steps wakes the threads anew.
    let seconds = replicates * (rounds * executor.seconds_for(round) + iterations * executor.seconds_for(iteration));
    let passes = READING_EFFORT as f64 * rounds + iterations * (clusters + READING_EFFORT) as f64;
    let medians = if options.distance.centre() == Centre::Median { 400.0 * iterations } else { 0.0 };
    let waits_a_round = 0.8 + (columns * size_of::<T>()) as f64 / 256.0;
    Demand {
        cpu_seconds: seconds,
        terms: replicates * (rows * columns) as f64 * (passes + medians),
        bytes_moved: x.bytes() as f64 + replicates * (rows * (4 + size_of::<T>())) as f64,
        waits: 5.0 + replicates * (10.0 + rounds * waits_a_round + 0.7 * iterations),
        is_on_device: x.is_on_device(),
    }
}

/// `None` if a row holds a NaN.
fn solve<T: Real>(x: &Points<T>, options: &Options, execution: &Execution) -> Result<Option<Solution<T>>> {
    let (executor, clusters) = (execution.executor()?, options.clusters as usize);
    if options.given_start.is_none() && options.start == ClusterStart::Cluster && x.rows() / PILOT_PART > clusters {
        let on_host = x.on_host("X", executor)?;
        if on_host.matrix().values.iter().any(|value| value.is_nan()) {
            return Ok(None);
        }
        let starts = pilot_starts(on_host.matrix(), options, execution)?;
        return solve(x, &Options { given_start: Some(&starts), ..*options }, execution);
    }
    let on_host = options.online_phase.then(|| x.on_host("X", executor)).transpose()?;
    let run = |engine: &mut dyn Engine<T>| {
        let (rule, on_host) = (options.distance.rule(x.columns()), on_host.as_ref().map(Points::matrix));
        let mut lloyd = Lloyd { engine, options, rows: x.rows(), rule, on_host, executor, account: Account::default() };
        Ok(lloyd.best()?.map(|best| (best, lloyd.account)))
    };
    let ((found, transfer_seconds), backend) =
        execution.run::<T, _>(&executor, &demand(x, options, &executor), |backend| match backend {
            Backend::Cpu => Ok((run(&mut cpu::CpuEngine::new(x.matrix(), options, executor)?)?, 0.0)),
            Backend::Gpu => Workspace::with(executor, |workspace| {
                let found = run(&mut gpu::GpuEngine::new(workspace, x, options)?)?;
                Ok((found, workspace.transfer_seconds))
            }),
        })?;
    Ok(found.map(|(best, account)| Solution { best, account, backend, transfer_seconds }))
}

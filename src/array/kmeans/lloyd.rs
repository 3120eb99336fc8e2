//! The replicates of Lloyd's iteration on either engine: when they end, and what an empty cluster does.

use std::fmt::Write;
use std::time::Instant;

use super::engine::Engine;
use super::options::{ClusterLog, EmptyAction, Options};
use super::sums::Scaling;
use super::{online, start};
use crate::array::distance::rule::{Rule, Term};
use crate::array::{Matrix, Real};
use crate::backend::cpu::Executor;
use crate::error::{Result, Status, Warning, brief};

/// Where one replicate ended.
#[derive(Default)]
pub struct Partition<T> {
    pub labels: Vec<u32>,
    /// One after another, as are the targets.
    pub centroids: Vec<T>,
    pub targets: Vec<T>,
    pub sums: Vec<f64>,
    pub total: f64,
    pub iterations: u64,
    pub has_converged: bool,
}

/// What all replicates add to.
#[derive(Default)]
pub struct Account {
    /// Of each replicate; NaN for one that failed.
    pub totals: Vec<f64>,
    /// Of the batch phase.
    pub iterations: u64,
    pub iterating_seconds: f64,
    pub log: String,
    pub warnings: Vec<Warning>,
}

pub struct Lloyd<'a, T> {
    pub engine: &'a mut dyn Engine<T>,
    pub options: &'a Options<'a>,
    pub rows: usize,
    pub rule: Rule,
    /// Only for the online phase.
    pub on_host: Option<Matrix<'a, T>>,
    pub executor: Executor<'a>,
    pub account: Account,
}

/// Distances between points, and to any centroid among them, must neither overflow nor vanish.
fn check_range<T: Real>(ends: &[[f64; 2]], rule: Rule, rows: usize) -> Result<()> {
    if ends.as_flattened().iter().any(|end| end.is_infinite()) {
        return Err(Status::BadValue.expected("X", "finite or NaN", "Inf"));
    }
    let power = if rule.term == Term::Square { 2 } else { 1 };
    let widest: f64 = ends.iter().map(|[low, high]| (high - low).powi(power)).sum();
    let range = ends.iter().map(|[low, high]| high - low).fold(0.0, f64::max);
    let vanishes = range > 0.0 && range.powi(power) < (T::LEAST_NORMAL / T::EPSILON).wide();
    if !vanishes && widest < T::LARGEST.wide() / 16.0 && (widest * rows as f64).is_finite() {
        return Ok(());
    }
    let expected = format!("scaled so that its distances fit {} precision", T::CLASS);
    Err(Status::BadValue.expected("X", expected, format!("columns that span at most {}", brief(range))))
}

impl<T: Real> Lloyd<'_, T> {
    /// The replicate with the lowest total, or `None` if a row holds a NaN.
    pub fn best(&mut self) -> Result<Option<Partition<T>>> {
        let ends = self.engine.survey()?;
        if ends.iter().any(|[low, _]| low.is_nan()) {
            return Ok(None);
        }
        check_range::<T>(&ends, self.rule, self.rows)?;
        self.engine.set_scaling(Scaling::new(&ends, self.rows, self.options.tolerance), &ends)?;
        let (mut best, mut failure, mut unconverged) = (None::<Partition<T>>, None, 0);
        for replicate in 0..self.options.replicates as usize {
            let start = start::centroids(self.engine, self.options, replicate, (self.rows, &ends), self.executor)?;
            let partition = match self.run(&start) {
                Err(error) if error.status == Status::EmptyCluster => {
                    self.account.totals.push(f64::NAN);
                    failure = Some(error);
                    continue;
                }
                outcome => outcome?,
            };
            let Partition { iterations, total, .. } = partition;
            let number = replicate + 1;
            self.note(ClusterLog::Final, format_args!("Replicate {number}: {iterations} iterations, sum {total:.6e}"));
            self.account.totals.push(total);
            unconverged += u64::from(!partition.has_converged);
            if best.as_ref().is_none_or(|best| total < best.total) {
                best = Some(partition);
            }
        }
        let Some(best) = best else { return Err(failure.expect("there was a replicate")) };
        self.note(ClusterLog::Final, format_args!("Best sum of distances: {:.6e}", best.total));
        self.warn(unconverged);
        Ok(Some(best))
    }

    /// Scripts switch the first off by MATLAB's identifiers, so it has those.
    fn warn(&mut self, unconverged: u64) {
        let Options { replicates, max_iterations, .. } = *self.options;
        if unconverged > 0 {
            let (identifier, who) = match replicates {
                1 => (c"stats:kmeans:FailedToConverge", "The clustering".into()),
                _ => (c"stats:kmeans:FailedToConvergeRep", format!("{unconverged} of {replicates} replicates")),
            };
            let message = format!("{who} did not converge in {max_iterations} iterations. Raise MaxIter or Tolerance.");
            self.account.warnings.push(Warning { identifier, message });
        }
        let failed = self.account.totals.iter().filter(|total| total.is_nan()).count();
        if failed > 0 {
            let message = format!("{failed} of {replicates} replicates had an empty cluster, and were given up.");
            self.account.warnings.push(Warning { identifier: Status::EmptyCluster.identifier(), message });
        }
    }

    fn note(&mut self, level: ClusterLog, line: std::fmt::Arguments) {
        if self.options.log as u32 >= level as u32 {
            let _ = writeln!(self.account.log, "{line}");
        }
    }

    fn note_iteration(&mut self, iteration: u64, phase: &str, moved: usize) -> Result<()> {
        if self.options.log == ClusterLog::Iter {
            let total: f64 = self.engine.totals()?.into_iter().map(|total| self.rule.finished(total).wide()).sum();
            self.note(ClusterLog::Iter, format_args!("{iteration:>9}  {phase:<6}{moved:>11}  {total:.6e}"));
        }
        Ok(())
    }

    fn run(&mut self, start: &[T]) -> Result<Partition<T>> {
        self.engine.start(start)?;
        self.note(ClusterLog::Iter, format_args!("Iteration  Phase       Moved  Sum"));
        let (most, mut iterations, mut has_converged) = (self.options.max_iterations, 0, false);
        while iterations < most && !has_converged {
            let started = Instant::now();
            let at_once = if self.options.log == ClusterLog::Iter { 1 } else { most - iterations };
            let steps = self.engine.iterate(at_once as usize)?;
            let last = *steps.last().expect("an engine takes a step");
            (iterations, has_converged) = (iterations + steps.len() as u64, last.has_converged());
            if last.emptied != 0 {
                self.mend_empty_clusters(iterations)?;
            }
            self.account.iterations += steps.len() as u64;
            self.account.iterating_seconds += started.elapsed().as_secs_f64();
            self.note_iteration(iterations, "batch", last.moved as usize)?;
        }
        if let Some(x) = self.on_host {
            has_converged = false;
            let mut labels = self.engine.labels()?;
            // The online phase has MaxIter passes of its own.
            for _ in 0..most {
                let moved = online::pass(x, &mut labels, self.options, &self.executor)?;
                iterations += 1;
                self.engine.adopt(&labels)?;
                self.note_iteration(iterations, "online", moved)?;
                if moved == 0 {
                    has_converged = true;
                    break;
                }
            }
        }

        let labels = self.engine.labels()?;
        let sums = self.sums_of_distances(&labels)?;
        let (centroids, targets, total) = (self.engine.centroids()?, self.engine.targets()?, sums.iter().sum());
        Ok(Partition { labels, centroids, targets, sums, total, iterations, has_converged })
    }

    /// For each cluster. The parts do not depend on the threads, so neither do the bits.
    fn sums_of_distances(&mut self, labels: &[u32]) -> Result<Vec<f64>> {
        const LEAST_ROWS_A_PART: usize = 1 << 16;
        const SECONDS_A_ROW: f64 = 2e-9;
        let (clusters, totals, rule) = (self.options.clusters as usize, self.engine.totals()?, self.rule);
        let rows = LEAST_ROWS_A_PART.max(8 * clusters);
        let mut parts = vec![0.0; labels.len().div_ceil(rows) * clusters];
        let tasks = labels.chunks(rows).zip(totals.chunks(rows)).zip(parts.chunks_mut(clusters));
        self.executor.each(SECONDS_A_ROW * labels.len() as f64, tasks, |((labels, totals), sums)| {
            labels.iter().zip(totals).for_each(|(&label, &total)| sums[label as usize] += rule.finished(total).wide());
        })?;
        Ok((0..clusters).map(|cluster| parts[cluster..].iter().step_by(clusters).sum()).collect())
    }

    fn mend_empty_clusters(&mut self, iteration: u64) -> Result<()> {
        match self.options.empty_action {
            EmptyAction::Drop => return Ok(()),
            EmptyAction::Error => {
                return Err(Status::EmptyCluster.error(format!(
                    "A cluster was left empty at iteration {iteration}. Use EmptyAction 'singleton' or 'drop'."
                )));
            }
            EmptyAction::Singleton => {}
        }
        let (mut labels, totals) = (self.engine.labels()?, self.engine.totals()?);
        let mut counts = vec![0usize; self.options.clusters as usize];
        labels.iter().for_each(|&label| counts[label as usize] += 1);
        let empty: Vec<usize> = (0..counts.len()).filter(|&cluster| counts[cluster] == 0).collect();

        // Each other cluster withholds at most its last point, so as many points as clusters are enough.
        let farther =
            |a: &u32, b: &u32| totals[*b as usize].wide().total_cmp(&totals[*a as usize].wide()).then(a.cmp(b));
        let mut rows: Vec<u32> = (0..labels.len() as u32).collect();
        rows.select_nth_unstable_by(counts.len() - 1, farther);
        rows.truncate(counts.len());
        rows.sort_unstable_by(farther);
        let mut rows = rows.into_iter().map(|row| row as usize);
        for cluster in empty {
            let row = rows.find(|&row| counts[labels[row] as usize] > 1).expect("there are as many points as clusters");
            counts[labels[row] as usize] -= 1;
            labels[row] = cluster as u32;
        }
        self.engine.adopt(&labels)
    }
}

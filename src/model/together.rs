//! Runs several batches at once, so that one's slowest repetitions and its work on the host do not leave a GPU idle.

use std::ops::Range;

use super::base::{Sampling, Simulation};
use super::description::Model;
use crate::backend::cluster::Cluster;
use crate::backend::cpu::Executor;
use crate::backend::{Backend, Interrupt, Launch, Runtime};
use crate::error::Result;

/// A batch is divided so that each part gives the host about this many values to handle.
const VALUES_A_PART: usize = 1 << 18;
/// An output by pCa takes the host as long as so many values.
const VALUES_A_PCA: usize = 200;

/// The arguments of one call of `Model::simulate`.
#[derive(Clone, Copy)]
pub struct Order<'a> {
    pub model: &'a Model,
    pub points: &'a [f64],
    pub sampling: &'a Sampling,
}

impl Order<'_> {
    fn sets(&self) -> usize {
        self.points.len() / self.model.parameters.len()
    }

    fn parts(&self, most: usize) -> impl Iterator<Item = Range<usize>> + use<> {
        let (sets, each) = (self.sets(), self.model.values() * if self.model.is_timed() { 1 } else { VALUES_A_PCA });
        let size = (VALUES_A_PART / each).max(sets.div_ceil(most));
        (0..sets).step_by(size).map(move |first| first..sets.min(first + size))
    }

    fn simulate(&self, sets: Range<usize>, launch: &Launch, interrupt: Interrupt) -> Result<Simulation> {
        let (width, seeds) =
            (self.model.parameters.len(), sets.clone().map(|set| self.sampling.seed_of(set)).collect());
        let points = &self.points[sets.start * width..sets.end * width];
        self.model.simulate(points, &Sampling { seeds, ..*self.sampling }, launch, interrupt)
    }
}

/// Gives what `Model::simulate` would for each. A parameter set's bits do not depend on its company.
pub fn simulate_together(orders: &[Order], launch: &Launch, interrupt: Interrupt) -> Result<Vec<Simulation>> {
    // The CPU's threads, several GPUs and ranks share each batch already.
    let can_overlap = Runtime::get().resolve_launch(launch)? == Backend::Gpu
        && launch.streams.is_none()
        && launch.gpus.slots()?.len() == 1
        && Cluster::get().ranks() == 1;
    // The threads mostly wait, so they may outnumber the cores.
    let threads = launch.threads.map_or(usize::MAX, |threads| threads as usize).min(Launch::MAX_OVERLAPPING);
    let most_parts = (2 * threads).div_ceil(orders.len().max(1)).min(threads);
    let mut parts: Vec<(usize, Range<usize>, Option<Result<Simulation>>)> =
        (0..orders.len()).flat_map(|at| orders[at].parts(most_parts).map(move |sets| (at, sets, None))).collect();
    if !can_overlap || threads == 1 || parts.len() == 1 {
        return orders.iter().map(|one| one.model.simulate(one.points, one.sampling, launch, interrupt)).collect();
    }

    // Those that need the GPU start first.
    parts.sort_by_key(|(at, ..)| orders[*at].model.is_exact());
    let alone = Launch { overlaps: true, threads: Some(1), ..*launch };
    let executor = Executor { threads, ..Executor::new(launch, interrupt)? };
    executor.each_with(f64::INFINITY, parts.iter_mut(), |(), (at, sets, outcome), stop| {
        *outcome = Some(orders[*at].simulate(sets.clone(), &alone, &|| stop().is_err()));
        Ok(())
    })?;
    let mut simulations: Vec<Option<Simulation>> = vec![None; orders.len()];
    for (at, _, outcome) in parts {
        let part = outcome.expect("every part has run")?;
        match &mut simulations[at] {
            Some(whole) => whole.append(&part),
            empty => *empty = Some(part),
        }
    }
    Ok(simulations.into_iter().flatten().collect())
}

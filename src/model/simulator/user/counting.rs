//! Counts a lattice's repetitions into cells. Its engine keeps only sums, so each repetition runs as a set of its own.

use std::borrow::Cow;

use crate::backend::Launch;
use crate::backend::cells::Cells;
use crate::error::Result;
use crate::model::base::{Batch, Failure, Run, Sampling, Simulation};
use crate::model::simulator::Simulator;

/// The most repetitions, and the most values, that are simulated at once.
const AT_ONCE: [usize; 2] = [1 << 16, 1 << 22];

/// `plain` gives the outputs themselves, of which it has `values`.
pub fn count_on_the_host(
    (plain, values): (&dyn Simulator, usize),
    cells: &Cells,
    batch: &Batch,
    run: &Run,
    simulation: &mut Simulation,
) -> Result<()> {
    let (launch, all) = (Launch { is_consecutive: true, means_only: true, ..*run.launch }, batch.sampling.repetitions);
    let most = (AT_ONCE[1] / values).clamp(1, AT_ONCE[0]);
    for (set, point) in batch.each_point().enumerate() {
        let (mut sums, mut events) = (vec![[0.0; 2]; cells.count()], 0.0);
        for first in (0..all).step_by(most) {
            let (count, first_repetition) = (most.min((all - first) as usize), batch.sampling.first_repetition + first);
            let sampling = Sampling { seeds: vec![batch.sampling.seed_of(set)], first_repetition, repetitions: 1 };
            let places = vec![batch.places[set]; count];
            let copies = Batch { places, points: point.repeat(count).into(), sampling: Cow::Borrowed(&sampling) };
            let mut runs = Simulation::blank(count, values, 1, run.backend)?;
            plain.simulate(&copies, &Run { sampling: &sampling, launch: &launch, ..*run }, &mut runs)?;
            if let Some(&failure) = runs.failures.iter().find(|failure| **failure != Failure::None) {
                simulation.failures[set] = failure;
                break;
            }
            events += runs.events.iter().sum::<f64>();
            for (outputs, tree) in runs.mean.chunks(values).flat_map(|one| (0..cells.trees).map(move |at| (one, at))) {
                cells.sort(tree, &|at| outputs[at], &mut |cell, share| {
                    sums[cell] = [sums[cell][0] + share, sums[cell][1] + share * share];
                });
            }
        }
        let count = all as f64;
        for (at, [sum, squares]) in (set * cells.count()..).zip(sums) {
            simulation.mean[at] = sum / count;
            simulation.variance[at] = (squares - sum * sum / count).max(0.0) / (count - 1.0);
        }
        simulation.events[set] = events / count;
    }
    Ok(())
}

//! Deals a batch's parameter sets to ranks and to GPUs. A parameter set's bits do not depend on its company, so none
//! changes.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use serde::{Deserialize, Serialize};

use super::{Kind, Model, Sampling, Simulation};
use crate::backend::cpu::Executor;
use crate::backend::{Backend, Gpus, Interrupt, Launch};
use crate::error::Result;
use crate::interrupt::watching;

/// Checked parameter sets: all of a call's, or some of them.
#[derive(Serialize, Deserialize)]
pub(super) struct Batch<'a> {
    /// Each parameter set's place in the call, for messages.
    pub places: Vec<usize>,
    pub points: Cow<'a, [f64]>,
    pub sampling: Cow<'a, Sampling>,
}

impl Batch<'_> {
    pub fn part(&self, sets: &[usize]) -> Batch<'static> {
        let width = self.points.len() / self.places.len();
        let seeds = sets.iter().map(|&set| self.sampling.seed_of(set)).collect();
        Batch {
            places: sets.iter().map(|&set| self.places[set]).collect(),
            points: sets.iter().flat_map(|&set| &self.points[set * width..][..width]).copied().collect(),
            sampling: Cow::Owned(Sampling { seeds, ..*self.sampling }),
        }
    }
}

/// Up to so many hands, none empty and each in rising order. The costliest parameter set left goes to the lightest
/// hand.
fn deal(work: &[f32], hands: usize) -> Vec<Vec<usize>> {
    let mut order = Vec::from_iter(0..work.len());
    order.sort_by(|&a, &b| work[b].total_cmp(&work[a]));
    let mut dealt = vec![Vec::new(); hands.min(work.len())];
    let mut loads: BinaryHeap<_> = (0..dealt.len()).map(|hand| Reverse((0u64, hand))).collect();
    for set in order {
        let Reverse((load, hand)) = &mut *loads.peek_mut().expect("there is a hand");
        dealt[*hand].push(set);
        *load += work[set] as u64 + 1;
    }
    dealt.iter_mut().for_each(|hand| hand.sort_unstable());
    dealt
}

impl Model {
    /// The parameter sets of each of up to so many parts, which should take about equally long.
    pub(super) fn deal(&self, batch: &Batch, parts: usize) -> Vec<Vec<usize>> {
        match &self.kind {
            Kind::Filament(filament) => deal(&filament.foreseen_work(&batch.points), parts),
            Kind::User(_) => deal(&vec![0.0; batch.places.len()], parts),
        }
    }

    pub(super) fn blank_for(&self, batch: &Batch, backend: Backend) -> Result<Simulation> {
        Simulation::blank(batch.places.len(), self.values(), batch.sampling.repetitions, backend)
    }

    /// On this process's threads or GPUs, which `backend` was settled for.
    pub(super) fn run_in_process(
        &self,
        batch: &Batch,
        launch: &Launch,
        backend: Backend,
        interrupt: Interrupt,
    ) -> Result<Simulation> {
        let slots = if backend == Backend::Gpu && self.is_worth_sharing(batch) { launch.gpus.slots()? } else { vec![] };
        if slots.len() < 2 {
            return self.run_whole(batch, launch, backend, interrupt);
        }
        let hands = self.deal(batch, slots.len());
        let mut parts: Vec<Option<Simulation>> = vec![None; hands.len()];
        // A thread attends to each GPU.
        let executor = Executor { threads: hands.len(), ..Executor::new(launch, interrupt)? };
        executor.each_with(
            f64::INFINITY,
            hands.iter().zip(slots).zip(&mut parts),
            |(), ((hand, seat), part), stop| {
                let launch = Launch { gpus: Gpus::only(seat), ..*launch };
                *part = Some(self.run_whole(&batch.part(hand), &launch, backend, &|| stop().is_err())?);
                Ok(())
            },
        )?;
        let mut whole = self.blank_for(batch, backend)?;
        for (hand, part) in hands.iter().zip(parts) {
            whole.take_in(hand, &part.expect("every part has run"));
        }
        Ok(whole)
    }

    pub(super) fn is_worth_sharing(&self, batch: &Batch) -> bool {
        batch.places.len() > 1 && !self.is_exact()
    }

    fn run_whole(&self, batch: &Batch, launch: &Launch, backend: Backend, interrupt: Interrupt) -> Result<Simulation> {
        let mut simulation = self.blank_for(batch, backend)?;
        watching(interrupt, || match &self.kind {
            Kind::Filament(filament) => {
                filament.simulate(&batch.points, &batch.sampling, launch, interrupt, &mut simulation)
            }
            Kind::User(user) => user.simulate(batch, launch, interrupt, &mut simulation),
        })?;
        Ok(simulation)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hands_are_even_in_work_and_none_is_empty() {
        assert_eq!(deal(&[100.0, 900.0, 500.0, 300.0], 2), [vec![1], vec![0, 2, 3]]);
        assert_eq!(deal(&[0.0; 5], 2), [vec![0, 2, 4], vec![1, 3]]);
        assert_eq!(deal(&[0.0, 7.0], 4), [[1], [0]]);
    }
}

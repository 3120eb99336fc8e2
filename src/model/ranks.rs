//! A batch over the ranks of an MPI job: what rank 0 sends, and what the others answer.

use std::borrow::Cow;

use super::base::{Batch, Failure, Parameters, Sampling, Simulation};
use super::description::{Definition, Model};
use super::simulator::Summable;
use crate::backend::cluster::{Cluster, Helpers, Place, decode, encode, local_rank, unlike_builds};
use crate::backend::{Backend, Device, Interrupt, Launch, Runtime};
use crate::error::Result;
use crate::memory::try_filled;

/// Under mpirun, rank 0 returns at once and shares out its later batches. The others simulate until it leaves.
pub fn join_ranks() -> Result<Place> {
    Cluster::get().join(answer)
}

/// An answer's start: failures, events and unsettled parameter sets. The bytes of its means and variances follow.
type Details = (Vec<Failure>, Vec<f64>, Vec<(usize, f64)>);

fn answer(mut task: &[u8], interrupt: Interrupt) -> Result<Vec<u8>> {
    if decode::<String>(&mut task)? != crate::VERSION {
        return Err(unlike_builds());
    }
    // A rank needs none of the user's files.
    let (definition, names, mut launch): (Definition, Vec<String>, Launch) = decode(&mut task)?;
    if launch.device == Device::Gpu {
        launch.gpus = launch.gpus.for_local_rank(local_rank())?;
    }
    let backend = Runtime::get().resolve_launch(&launch)?;
    let part = Model::new(definition, Parameters::named(names)?)?.run_in_process(
        &decode(&mut task)?,
        &launch,
        backend,
        interrupt,
    )?;
    let details = encode(&(&part.failures, &part.events, &part.unsettled))?;
    let pieces = [&details[..], bytemuck::cast_slice(&part.mean), bytemuck::cast_slice(&part.variance)];
    let mut bytes = try_filled(0, pieces.iter().map(|piece| piece.len()).sum())?;
    bytes.clear();
    pieces.iter().for_each(|piece| bytes.extend_from_slice(piece));
    Ok(bytes)
}

impl Model {
    /// The simulator, if the ranks should share each parameter set's repetitions. That is even however the parameter
    /// sets differ, and its integer sums give the same bits. But a short slice leaves lanes idle, and a GPU's are many.
    pub(super) fn sliced(&self, batch: &Batch, backend: Backend, ranks: usize) -> Option<&dyn Summable> {
        const MOST_VALUES: usize = 1 << 20;
        let sets = batch.places.len();
        let shortest = if sets < 2 * ranks { 32 } else { 256 };
        let is_long = batch.sampling.repetitions >= shortest * ranks as u64 && sets * self.values() <= MOST_VALUES;
        self.simulator.as_summable().filter(|_| backend == Backend::Cpu && self.protocol.is_plain() && is_long)
    }

    /// One part on each of the first few ranks.
    fn run_parts(
        &self,
        helpers: Helpers,
        parts: &[Batch],
        launch: &Launch,
        backend: Backend,
        interrupt: Interrupt,
    ) -> Result<Vec<Simulation>> {
        // Every rank must use rank 0's kind of back end, or the bits would depend on the partition.
        let common = (&self.definition, &self.parameters.names, Launch { device: backend.into(), ..*launch });
        let common = [encode(&crate::VERSION)?, encode(&common)?].concat();
        let tasks =
            parts[1..].iter().map(|part| Ok([&common[..], &encode(part)?].concat())).collect::<Result<Vec<_>>>()?;
        let (own, answers) =
            helpers.share(&tasks, interrupt, || self.run_in_process(&parts[0], launch, backend, interrupt))?;
        let read = |(batch, answer): (&Batch, Vec<u8>)| {
            let (mut part, mut rest) = (self.blank_for(batch, backend)?, &answer[..]);
            (part.failures, part.events, part.unsettled) = decode::<Details>(&mut rest)?;
            let (means, variances) = rest.split_at(rest.len() / 2);
            bytemuck::cast_slice_mut(&mut part.mean).copy_from_slice(means);
            bytemuck::cast_slice_mut(&mut part.variance).copy_from_slice(variances);
            Ok(part)
        };
        [Ok(own)].into_iter().chain(parts[1..].iter().zip(answers).map(read)).collect()
    }

    pub(super) fn run_on_ranks(
        &self,
        helpers: Helpers,
        batch: &Batch,
        launch: &Launch,
        backend: Backend,
        interrupt: Interrupt,
    ) -> Result<Simulation> {
        let Some(simulator) = self.sliced(batch, backend, helpers.ranks) else {
            let (shards, mut whole) = (self.partition(batch, helpers.ranks), self.blank_for(batch, backend)?);
            let parts: Vec<_> = shards.iter().map(|shard| batch.part(shard)).collect();
            let parts = self.run_parts(helpers, &parts, launch, backend, interrupt)?;
            shards.iter().zip(&parts).for_each(|(shard, part)| whole.take_in(shard, part));
            return Ok(whole);
        };
        let (all, ranks) = (&*batch.sampling, helpers.ranks as u64);
        let slices = (0..ranks).map(|rank| {
            let [start, end] = [rank, rank + 1].map(|rank| all.repetitions * rank / ranks);
            let own =
                Sampling { first_repetition: all.first_repetition + start, repetitions: end - start, ..all.clone() };
            Batch { places: batch.places.clone(), points: Cow::Borrowed(&batch.points), sampling: Cow::Owned(own) }
        });
        let launch = Launch { slice_of: Some(all.repetitions), ..*launch };
        let mut parts = self.run_parts(helpers, &slices.collect::<Vec<_>>(), &launch, backend, interrupt)?;
        let mut whole = parts.swap_remove(0);
        for part in parts {
            for (sums, more) in [
                (&mut whole.mean, &part.mean),
                (&mut whole.variance, &part.variance),
                (&mut whole.events, &part.events),
            ] {
                sums.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
            }
            let failures = whole.failures.iter_mut().zip(&part.failures);
            failures.filter(|(_, own)| **own != Failure::None).for_each(|(failure, own)| *failure = *own);
        }
        whole.repetitions = all.repetitions;
        simulator.finish_sums(all, &mut whole);
        Ok(whole)
    }
}

//! Predictions on the CPU.

use std::sync::Mutex;

use bytemuck::cast_slice_mut;

use super::cell::Unit;
use super::pass::{Model, Pass, softmax, turn};
use super::shards::{Memories, forward_seconds, passes, shards_for, split};
use crate::array::Aligned;
use crate::array::gru::Destination;
use crate::array::gru::prediction::Prediction;
use crate::backend::cpu::{Executor, Stop};
use crate::backend::lock;
use crate::error::Result;

pub fn predict<T: Unit>(prediction: Prediction, executor: Executor) -> Result<()> {
    let Prediction { network, x, batch_size, .. } = prediction;
    let (shape, weights, size) = (&network.shape, network.weights.view::<T>(), network.shape.state_size());
    let (entering, leaving) = (network.inputs.factors(network.precision(), true)?, network.output_factors()?);
    let (means, scales) = leaving.view::<T>().split_at(shape.outputs);
    let mut turned = Aligned::default();
    let turned = turned.take(weights.len())?;
    turn(shape, weights, turned);
    let model = Model { shape, weights, turned, scaling: entering.view(), instructions: executor.instructions };
    let (shared, first_bad, memories) = (Mutex::new(prediction), Mutex::new(u32::MAX), Memories::default());

    let run = |numbers: &[u32], memory: &mut Aligned<T>, stop: Stop| {
        let mut pass = Pass::new(model, memory, (x, numbers), false, stop)?;
        if let Some(number) = pass.gather(x, numbers) {
            let mut first_bad = lock(&first_bad);
            *first_bad = number.min(*first_bad);
            return Ok(());
        }
        let own =
            |all: &[T]| numbers.iter().flat_map(|&number| &all[number as usize * size..][..size]).copied().collect();
        let mut states: Option<Vec<T>> = lock(&shared).states.as_ref().map(|all| own(all.view()));
        pass.forward(states.as_deref_mut())?;
        for row in pass.outputs.chunks_mut(shape.outputs) {
            if network.has_classes() {
                softmax(row, 0);
            } else {
                row.iter_mut().enumerate().for_each(|(at, value)| *value = value.mul_add(scales[at], means[at]));
            }
        }
        let (mut shared, mut outputs) = (lock(&shared), &*pass.outputs);
        for (index, &number) in numbers.iter().enumerate() {
            let [start, end] = [number, number + 1].map(|number| shared.output_row(number) * shape.outputs);
            let Destination::Host(out) = &mut *shared.out else { panic!("the results are on the device") };
            cast_slice_mut(out)[start..end]
                .copy_from_slice(outputs.split_off(..end - start).expect("each has its rows"));
            if let Some((all, states)) = shared.states.as_mut().zip(states.as_ref()) {
                all.view_mut()[number as usize * size..][..size].copy_from_slice(&states[index * size..][..size]);
            }
        }
        Ok(())
    };
    let mut numbers = x.numbers()?;
    // Batches do not depend on each other here, so no thread waits for one to end.
    let shards: Vec<_> = x
        .batches(&mut numbers, batch_size)
        .into_iter()
        .flat_map(|batch| split(batch, shards_for(batch.len(), shape)))
        .collect();
    executor.each_with(forward_seconds(network, x.all_steps(), &executor), shards.iter(), |(), shard, stop| {
        memories.lend(|memory| passes(shard).try_for_each(|numbers| run(numbers, memory, stop)))
    })?;
    match *lock(&first_bad) {
        u32::MAX => Ok(()),
        number => Err(x.not_finite(number, network.precision())),
    }
}

//! A network's outputs for new sequences.

use super::prediction::{Destination, Prediction, Request};
use super::{Network, Reals, Sequences, cpu, gpu};
use crate::array::Demand;
use crate::backend::Backend;
use crate::backend::compile::Precision;
use crate::backend::gpu::Workspace;
use crate::error::{Result, Status, check_count};

/// Writes values in the targets' units, or the probabilities of the classes. The sequences start from `states`, or
/// else from 0, and leave their last there. After an error `states` are as they were, and `out` may be partly written.
pub fn predict(
    network: &Network,
    x: &Sequences,
    mut out: Destination,
    mut states: Option<&mut Reals<'static>>,
    request: &Request,
) -> Result<Backend> {
    /// Of a batch's working memory, by default.
    const VALUES_AT_ONCE: usize = 64 << 20;
    let (shape, precision, executor) = (network.shape, network.precision(), request.execution.executor()?);
    network.check_inputs(x)?;
    check_count(Status::BadValue, "BatchSize", request.batch_size.unwrap_or(1), 1..=u64::MAX)?;
    if network.needs_origin([x].into_iter()) {
        let mut centred = network.clone();
        let x = x.converted(precision, centred.take_origin([x].into_iter()).as_deref())?.expect("they have an origin");
        return predict(&centred, &x, out, states, &Request { ticket: None, ..*request });
    }
    let converted = x.converted(precision, None)?;
    let (x, steps) = (converted.as_ref().unwrap_or(x), x.all_steps());
    if let Some(states) = &states {
        assert!(states.len() == x.count() * shape.state_size() && states.precision() == precision);
        if let Some(at) = states.iter().position(|value| !value.is_finite()) {
            let got = format!("a NaN or an Inf for sequence {}", at / shape.state_size() + 1);
            return Err(Status::BadValue.expected("State", "finite", got));
        }
    }
    let longest = (0..x.count() as u32).map(|number| x.rows(number).len()).max().unwrap_or(1);
    let usual = VALUES_AT_ONCE / (longest * (shape.features + 5 * shape.hidden + shape.outputs));
    let usual = usual.min(request.execution.slab_bytes.map_or(usize::MAX, |bytes| bytes / (longest * x.row_bytes())));
    let batch_size = request.batch_size.map_or(usual, |size| size as usize).clamp(1, x.count().max(1));

    let terms = steps as f64 * shape.weights() as f64;
    let alone = cpu::forward_seconds(network, steps, &executor);
    let batches = x.count().div_ceil(batch_size) * shape.layers;
    let demand = Demand {
        cpu_seconds: executor.seconds_for(alone).max(alone / x.count().div_ceil(cpu::FEWEST_AT_ONCE).max(1) as f64),
        terms,
        bytes_moved: (steps * x.row_bytes() + (network.output_count(x) + shape.weights()) * precision.bytes()) as f64,
        waits: 8.0 + batches as f64 * (2.0 + longest as f64 * gpu::waits_a_step(&shape, precision)),
        is_on_device: x.is_on_device() || matches!(out, Destination::Device(_)),
    };
    let work = |backend| {
        let mut next = states.as_deref().map(|states| states.converted(precision)).transpose()?;
        let prediction = Prediction { network, x, out: &mut out, states: next.as_mut(), batch_size };
        match backend {
            _ if steps == 0 => {}
            Backend::Cpu => cpu::predict(prediction, executor)?,
            Backend::Gpu => Workspace::with(executor, |workspace| gpu::predict(workspace, prediction, request))?,
        }
        states.iter_mut().zip(next).for_each(|(states, next)| **states = next);
        Ok(())
    };
    let outcome = match precision {
        Precision::Single => request.execution.run::<f32, _>(&executor, &demand, work),
        Precision::Double => request.execution.run::<f64, _>(&executor, &demand, work),
    };
    outcome.map(|((), backend)| backend)
}

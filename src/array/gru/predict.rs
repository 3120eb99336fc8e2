//! A network's outputs for new sequences.

use super::{Meaning, Network, Reals, Scaling, Sequences, cpu, gpu};
use crate::array::distance::{Demand, Execution};
use crate::backend::Backend;
use crate::backend::compile::Precision;
use crate::backend::gpu::{Ticket, Workspace};
use crate::error::{Result, Status, check_count};

/// Room for a row of outputs for each sequence or each step, in the network's precision.
pub enum Destination<'a> {
    /// It must be aligned for that precision.
    Host(&'a mut [u8]),
    /// Its extent is checked when it is used.
    Card(u64),
}

pub struct Request<'a> {
    pub execution: Execution<'a>,
    /// The most sequences at a time. The default is as many as keep the device busy.
    pub batch_size: Option<u64>,
    pub allows_tf32: bool,
    /// Calls with the same ticket must have the same network, which can then stay on the card between them.
    pub ticket: Option<Ticket>,
}

impl<'a> Request<'a> {
    pub fn new(execution: Execution<'a>) -> Self {
        Self { execution, batch_size: None, allows_tf32: false, ticket: None }
    }
}

/// All that a back end needs.
pub struct Prediction<'a, 'b> {
    pub network: &'a Network,
    pub x: &'a Sequences<'a>,
    pub out: &'a mut Destination<'b>,
    /// Each sequence's, layer after layer.
    pub states: Option<&'a mut Reals<'static>>,
    pub batch_size: usize,
}

impl Prediction<'_, '_> {
    /// This sequence's first row of outputs.
    pub fn output_row(&self, number: u32) -> usize {
        self.network.shape.output_rows(number as usize, self.x.start(number))
    }
}

impl Network {
    /// The outputs' means and then their scales. Classes have none that count.
    pub(super) fn output_factors(&self) -> Result<Reals<'static>> {
        match &self.meaning {
            Meaning::Values(scaling) => scaling.factors(self.precision(), false),
            Meaning::Classes { .. } => Scaling::none(self.shape.outputs).factors(self.precision(), false),
        }
    }

    pub fn output_count(&self, x: &Sequences) -> usize {
        self.shape.output_rows(x.count(), x.all_steps()) * self.shape.outputs
    }
}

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
        cpu_seconds: executor.seconds_for(alone).max(alone / x.count().div_ceil(12).max(1) as f64),
        terms,
        bytes_moved: (steps * x.row_bytes() + (network.output_count(x) + shape.weights()) * precision.bytes()) as f64,
        waits: 8.0 + batches as f64 * (2.0 + longest as f64 * gpu::waits_a_step(&shape, precision)),
        is_on_card: x.is_on_card() || matches!(out, Destination::Card(_)),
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

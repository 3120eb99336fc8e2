//! What a caller asks of a prediction, and what a back end receives.

use super::{Meaning, Network, Reals, Scaling, Sequences};
use crate::array::Execution;
use crate::backend::gpu::Ticket;
use crate::error::Result;

/// A buffer with a row of outputs for each sequence or each step, in the network's precision.
pub enum Destination<'a> {
    /// It must be aligned for that precision.
    Host(&'a mut [u8]),
    /// Its extent is checked when it is used.
    Device(u64),
}

pub struct Request<'a> {
    pub execution: Execution<'a>,
    /// The most sequences at a time. The default is as many as keep the device busy.
    pub batch_size: Option<u64>,
    pub allows_tf32: bool,
    /// Calls with the same ticket must have the same network, which can then stay on the device between them.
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

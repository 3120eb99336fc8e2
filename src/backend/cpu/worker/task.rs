//! A range of groups for one worker, the request that it gets and the reply that it gives.

use std::io::{self, Read};
use std::ops::Range;

use bytemuck::{bytes_of, bytes_of_mut, cast_slice, cast_slice_mut};

use super::process::{ModelKey, Worker};
use super::protocol::{END, FAULT, Record, Request, SUMMARIES};
use crate::backend::job::{Fault, Job};
use crate::backend::summary::{GROUP, Summary};

/// After this many seconds a worker hands back the groups that it has not begun, so that others can share them.
const TIME_SLICE: f32 = 0.005;

/// Some parameter sets with some of their repetitions. Its groups are numbered through, set after set.
pub struct Inputs<'a> {
    pub job: Job,
    /// The same number of words for each set.
    pub parameters: &'a [u64],
    pub seeds: &'a [u64],
    /// The sets have this number and those after it, which no other call has.
    pub first_set_id: u64,
}

impl Inputs<'_> {
    pub fn groups_each(&self) -> usize {
        self.job.repetitions.div_ceil(GROUP) as usize
    }
}

/// The groups that are still to run, and where their summaries go.
pub struct Task<'a> {
    pub groups: Range<usize>,
    pub summaries: &'a mut [Summary],
}

impl<'a> Task<'a> {
    /// Takes off the groups before `end`.
    pub fn split_off_before(&mut self, end: usize) -> Self {
        let first = self.groups.start..end.min(self.groups.end);
        let values = self.summaries.len().checked_div(self.groups.len()).unwrap_or(0);
        let (summaries, rest) = std::mem::take(&mut self.summaries).split_at_mut(first.len() * values);
        (self.groups.start, self.summaries) = (first.end, rest);
        Self { groups: first, summaries }
    }

    /// Drops what is left of the first group's parameter set.
    pub fn skip_set(&mut self, inputs: &Inputs) {
        self.split_off_before((self.groups.start + 1).next_multiple_of(inputs.groups_each()));
    }

    /// Runs it for a time slice, and takes off the groups that are done. `fail` is called for each group with a fault.
    /// Returns the seconds of the longest setup. An error means that the worker has died, or talks nonsense.
    pub fn run_on(
        &mut self,
        (worker, key): (&mut Worker, ModelKey),
        inputs: &Inputs,
        flushes_each_group: bool,
        fail: &dyn Fn(usize, Fault),
    ) -> io::Result<f64> {
        let (groups_each, words) = (inputs.groups_each(), inputs.parameters.len() / inputs.seeds.len());
        let sets = self.groups.start / groups_each..self.groups.end.div_ceil(groups_each);
        let request = Request {
            job: Job { sets: sets.len() as u32, ..inputs.job.starting_at(sets.start) },
            first_set_id: inputs.first_set_id + sets.start as u64,
            first_group: (self.groups.start - sets.start * groups_each) as u32,
            end_group: (self.groups.end - sets.start * groups_each) as u32,
            flushes_each_group: flushes_each_group.into(),
            time_slice: TIME_SLICE,
        };
        let parameters = &inputs.parameters[sets.start * words..sets.end * words];
        let reply = worker.run(key, &[bytes_of(&request), cast_slice(&inputs.seeds[sets]), cast_slice(parameters)])?;
        let values = self.summaries.len() / self.groups.len();
        loop {
            let mut record = Record::default();
            reply.read_exact(bytes_of_mut(&mut record))?;
            match (record.kind, Fault::from_word(record.fault)) {
                (END, None) => return Ok(record.setup_seconds.into()),
                (SUMMARIES, None) if !self.groups.is_empty() => {
                    reply.read_exact(cast_slice_mut(&mut self.summaries[..values]))?;
                    self.split_off_before(self.groups.start + 1);
                }
                (FAULT, Some(fault)) if !self.groups.is_empty() => {
                    fail(self.groups.start, fault);
                    self.skip_set(inputs);
                }
                _ => return Err(io::ErrorKind::InvalidData.into()),
            }
        }
    }
}

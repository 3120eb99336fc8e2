//! Each repetition's own outputs, in place of their mean.

use super::base::{Failure, Sampling, Simulation};
use super::description::Model;
use crate::backend::{Gpus, Interrupt, Launch};
use crate::error::{Result, Status};

/// The most repetitions, and the most values, that are simulated in one batch.
const ROWS_A_BATCH: usize = 1 << 16;
const VALUES_A_BATCH: usize = 1 << 24;
/// 2 GiB.
const MAX_VALUES: u64 = 1 << 28;

impl Model {
    /// Whether an output is the mean of what each repetition gives. A rate of recovery is not.
    pub fn has_repetitions(&self) -> bool {
        self.is_timed()
    }

    /// Whether data may be a mean of only a few runs. A muscle has millions of filaments.
    pub fn may_be_seen_in_single_runs(&self) -> bool {
        self.is_of_user()
    }

    /// Like `simulate`, but a parameter set's outputs are those of its first repetition, then of its second, and so
    /// on. There are no variances. A parameter set fails if any of its repetitions does.
    pub fn simulate_raw(
        &self,
        points: &[f64],
        sampling: &Sampling,
        launch: &Launch,
        interrupt: Interrupt,
    ) -> Result<Simulation> {
        let (width, values, repetitions) = (self.parameters.len(), self.values(), sampling.repetitions as usize);
        let sets = self.checked_sets(points, sampling, launch)?;
        if !self.has_repetitions() {
            return Err(Status::BadValue.expected("Raw", "false where the outputs are by pCa", "true"));
        } else if sampling.repetitions > MAX_VALUES / (sets * values) as u64 {
            let expected =
                format!("at most {} with Raw, for {sets} by {values} outputs", MAX_VALUES / (sets * values) as u64);
            return Err(Status::TooLarge.expected("Repetitions", expected, repetitions));
        }
        let gpus = if launch.gpus.are_named() { Gpus::only(launch.gpus.first()) } else { Gpus::First };
        let launch = Launch { stays_in_process: true, gpus, means_only: true, ..*launch };
        let mut whole = Simulation::without_variances(sets, repetitions * values, sampling.repetitions)?;
        let mut keep = |part: Simulation, place_of: &dyn Fn(usize) -> [usize; 2]| {
            for row in 0..part.sets() {
                let [set, repetition] = place_of(row);
                whole.mean[(set * repetitions + repetition) * values..][..values].copy_from_slice(part.mean_of(row));
                whole.events[set] += part.events[row] / repetitions as f64;
                if whole.failures[set] == Failure::None {
                    whole.failures[set] = part.failures[row];
                }
            }
            whole.backend = part.backend;
            whole.facts.take_in(part.facts.clone());
        };
        let one_from = |seeds, first: usize| Sampling {
            seeds,
            first_repetition: sampling.first_repetition + first as u64,
            repetitions: 1,
        };
        if sets >= repetitions {
            for repetition in 0..repetitions {
                let part = self.simulate(points, &one_from(sampling.seeds.clone(), repetition), &launch, interrupt)?;
                keep(part, &|set| [set, repetition]);
            }
        } else {
            let (launch, rows) = (
                Launch { is_consecutive: true, ..launch },
                (VALUES_A_BATCH / values.max(width)).clamp(1, ROWS_A_BATCH),
            );
            for (set, point) in points.chunks(width).enumerate() {
                for first in (0..repetitions).step_by(rows) {
                    let copies = point.repeat(rows.min(repetitions - first));
                    let part =
                        self.simulate(&copies, &one_from(vec![sampling.seed_of(set)], first), &launch, interrupt)?;
                    keep(part, &|row| [set, first + row]);
                }
            }
        }
        whole.blot_out_failures();
        Ok(whole)
    }
}

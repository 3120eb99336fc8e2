//! Paces each parameter set until its beats repeat.
//!
//! It gets as many beats as it takes to forget its start at the input's mean level, and twice as many for as long as its
//! last two differ. The numbers are few, so that parameter sets can run together.

use super::base::{Batch, Failure, MAX_SAMPLES, Pacing, Run, Series, Simulation};
use super::description::Model;
use crate::error::Result;

const MOST_BEATS: u64 = 640;
/// In ms.
const LONGEST_TRAIN: f64 = 5e6;
/// In ms: for a parameter set whose memory is too long to find.
const IF_UNKNOWN: f64 = 4e4;

fn mean_level(input: &Series, period: f64) -> f64 {
    (0..256).map(|step| input.at(input.times()[0] + period * (f64::from(step) + 0.5) / 256.0)).sum::<f64>() / 256.0
}

impl Model {
    /// For a model whose number of beats is open, and that has this period.
    pub(super) fn pace_until_settled(&self, batch: &Batch, period: f64, run: &Run) -> Result<Simulation> {
        let input = &self.input()[0];
        let samples = input.times().partition_point(|time| time - input.times()[0] < period) as u64 + 1;
        let most = MOST_BEATS.min(MAX_SAMPLES as u64 * 9 / (10 * samples)).min((LONGEST_TRAIN / period) as u64);
        let memories = self.simulator.memory(batch, mean_level(input, period), run)?;
        let mut needed = Vec::from_iter(memories.iter().map(|&time| if time.is_finite() { time } else { IF_UNKNOWN }));
        let (mut whole, mut open, mut beats) =
            (self.blank_for(batch, run.backend)?, Vec::from_iter(0..needed.len()), Pacing::FEWEST_BEATS);
        while !open.is_empty() {
            let is_last = 2 * beats > most;
            let sets = Vec::from_iter(
                open.iter().copied().filter(|&set| is_last || needed[set] <= (beats - 1) as f64 * period),
            );
            if !sets.is_empty() {
                let (own, longer) =
                    (batch.part(&sets), (beats > Pacing::FEWEST_BEATS).then(|| self.with_beats(beats)).transpose()?);
                let mut part =
                    longer.as_ref().unwrap_or(self).run_once(&own, &Run { sampling: &own.sampling, ..*run })?;
                sets.iter().for_each(|&set| needed[set] = f64::NAN);
                if !is_last {
                    part.unsettled.drain(..).for_each(|(row, _)| needed[sets[row]] = 0.0);
                }
                // A slow drift hardly shows from one beat to the next.
                let is_short =
                    |row: &usize| needed[sets[*row]].is_nan() && memories[sets[*row]] > beats as f64 * period;
                for row in (0..sets.len()).filter(is_short).filter(|&row| part.failures[row] == Failure::None) {
                    if part.unsettled.iter().all(|known| known.0 != row) {
                        part.unsettled.push((row, f64::NAN));
                    }
                }
                whole.take_in(&sets, &part);
                open.retain(|&set| !needed[set].is_nan());
            }
            beats *= 2;
        }
        Ok(whole)
    }
}

//! Finds out which outputs a model's repetitions record, which their means do not show.

use std::sync::Arc;

use super::base::{Failure, Sampling};
use super::description::{Definition, Model};
use super::simulator::user::UserModel;
use crate::backend::{Interrupt, Launch};
use crate::error::Result;

/// Stands for an output that was not recorded. Both precisions hold it exactly, and no model would record it.
const MARK: f32 = -1.234_567_8e33;

impl Model {
    /// The outputs of up to `count` repetitions, with NaN for those that a repetition did not record. It is empty for
    /// a model that always records them all.
    pub fn recorded_outputs(
        &self,
        point: &[f64],
        seed: u64,
        count: usize,
        launch: &Launch,
        interrupt: Interrupt,
    ) -> Result<Vec<Vec<f64>>> {
        let (Definition::User(settings), Some(_)) = (&self.definition, self.free_form_source(launch.device)?) else {
            return Ok(Vec::new());
        };
        let marking = UserModel::new(settings.clone(), self.parameters.len())?.with_unrecorded(MARK.into());
        let marking = Self { simulator: Arc::new(marking), ..self.clone() };
        let sampling = Sampling { seeds: Sampling::independent_seeds(seed, count), ..Sampling::new(seed, 1) };
        let launch = Launch { stays_in_process: true, ..*launch };
        let runs = marking.simulate(&point.repeat(count), &sampling, &launch, interrupt)?;
        let unmarked = |&value: &f64| if value == f64::from(MARK) { f64::NAN } else { value };
        let sound = (0..count).filter(|&run| runs.failures[run] == Failure::None);
        Ok(sound.map(|run| runs.mean_of(run).iter().map(unmarked).collect()).collect())
    }
}

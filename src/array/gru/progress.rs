//! How far a training has come, which is also what its checkpoint holds, and why it ends.

use serde::{Deserialize, Serialize};

use super::{Network, Options, Reals};
use crate::error::{Result, brief};

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GruExit {
    /// The validation loss stopped falling.
    Patience = 2,
    Epochs = 1,
    /// The caller's function asked for it.
    Stopped = -1,
    Diverged = -3,
    MaxTime = -5,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Epoch {
    /// The mean over its batches, each before its update.
    pub loss: f64,
    /// At its end; NaN without validation.
    pub validation_loss: f64,
    pub seconds: f64,
}

/// The weights after an epoch. Those of epoch 0 are the network's own.
#[derive(Default, Serialize, Deserialize)]
pub struct Kept {
    pub epoch: usize,
    pub weights: Option<Reals<'static>>,
}

#[derive(Serialize, Deserialize)]
pub struct Progress {
    /// After the last epoch.
    pub state: Reals<'static>,
    /// As the engine's slots of these names.
    pub good: Kept,
    pub best: Kept,
    pub history: Vec<Epoch>,
    /// That of the very first batch.
    pub first_loss: Option<f64>,
    /// The validation loss that the first best epoch must stay below.
    pub validation_bar: f64,
}

impl Progress {
    /// Before the first epoch.
    pub fn of(network: &Network) -> Result<Self> {
        let (mut state, weights) =
            (Reals::zeros(network.precision(), 3 * network.weights.len())?, network.weights.bytes());
        state.bytes_mut()[..weights.len()].copy_from_slice(weights);
        let (good, best) = Default::default();
        Ok(Self { state, good, best, history: Vec::new(), first_loss: None, validation_bar: f64::NAN })
    }

    pub fn suits(&self, network: &Network) -> bool {
        let holds = |values: &Reals, copies: usize| {
            values.precision() == network.precision() && values.len() == copies * network.weights.len()
        };
        let is_whole = |kept: &Kept| kept.epoch <= self.history.len() && kept.weights.iter().all(|own| holds(own, 1));
        holds(&self.state, 3) && is_whole(&self.good) && is_whole(&self.best)
    }

    /// The reason to end that follows from the epochs alone.
    pub fn exit(&self, options: &Options, validates: bool) -> Option<GruExit> {
        let epochs = self.history.len();
        if validates && (epochs - self.best.epoch) as u64 >= options.patience {
            return Some(GruExit::Patience);
        }
        (epochs as u64 >= options.epochs).then_some(GruExit::Epochs)
    }

    /// Whether this validation loss is the lowest so far.
    pub fn is_best(&self, loss: f64) -> bool {
        loss < self.best.epoch.checked_sub(1).map_or(self.validation_bar, |index| self.history[index].validation_loss)
    }

    /// The last epoch, in a line.
    pub fn line(&self, options: &Options) -> String {
        let Some(last) = self.history.last() else { return String::new() };
        let mut line = format!("Epoch {} of {}: loss {}", self.history.len(), options.epochs, brief(last.loss));
        if !last.validation_loss.is_nan() {
            line += &format!(", validation {} (best in epoch {})", brief(last.validation_loss), self.best.epoch);
        }
        line
    }

    /// `kept_epoch` is that after which the network had the weights that it ends with.
    pub fn message(&self, exit: GruExit, options: &Options, kept_epoch: usize, validates: bool) -> String {
        let epochs = self.history.len();
        let reason = match exit {
            GruExit::Epochs => format!("Training ended with epoch {epochs}."),
            GruExit::Patience => {
                format!(
                    "Training ended with epoch {epochs}, after {} without a lower validation loss.",
                    options.patience
                )
            }
            GruExit::Stopped => format!("Training was stopped after epoch {epochs}."),
            GruExit::MaxTime => format!("Training reached MaxTime in epoch {epochs}."),
            GruExit::Diverged => format!("The loss diverged by epoch {epochs}: lower LearnRate, or set GradientClip."),
        };
        let which = if validates { "lowest validation loss" } else { "last good weights" };
        match kept_epoch {
            _ if kept_epoch == epochs && exit != GruExit::Diverged => reason,
            0 => format!("{reason} The network has the weights that it began with."),
            _ => format!("{reason} The network is that with the {which}, from epoch {kept_epoch}."),
        }
    }
}

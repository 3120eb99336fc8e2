//! A run of epochs on one engine. Between two chunks the host has all that matters, so the device may be used or freed.

use std::time::Instant;

use rand::seq::SliceRandom;

use super::plan::Plan;
use crate::array::gru::engine::{Engine, Slot};
use crate::array::gru::network::{Purpose, generator};
use crate::array::gru::progress::{Epoch, GruExit, Progress};
use crate::error::Result;

/// A batch has diverged if its loss is this many times the usual, and a whole training if its last epoch's is.
const DIVERGENCE: f64 = 1e4;
const FINAL_DIVERGENCE: f64 = 10.0;
/// Weights are worth keeping while their loss is within this many times that at the start.
const TOLERANCE: f64 = 4.0;

/// Sees the history after each epoch, and says whether to go on. It must not call swarmfit.
pub type Watcher<'a> = &'a dyn Fn(&[Epoch]) -> bool;

pub struct Chunk<'a> {
    pub plan: &'a Plan<'a>,
    pub progress: &'a mut Progress,
    pub engine: &'a mut dyn Engine,
}

impl Chunk<'_> {
    /// Each batch's mean loss, and the mean of all.
    fn run(&mut self, set: usize, numbers: &mut [u32], epoch: Option<usize>) -> Result<(Vec<f64>, f64)> {
        let (Plan { network, options, .. }, x) = (self.plan, &self.plan.sets[set].x);
        let batches = x.batches(numbers, self.plan.batch_size());
        let steps = epoch.map(|epoch| {
            let earlier = epoch * batches.len();
            move |index| options.step(epoch, earlier + index)
        });
        let sums = self.engine.run(set, &batches, steps.as_ref().map(|steps| steps as _))?;
        let terms: Vec<f64> = batches.iter().map(|batch| network.loss_terms(batch.len(), x.steps_in(batch))).collect();
        let mean = sums.iter().sum::<f64>() / terms.iter().sum::<f64>();
        Ok((sums.iter().zip(terms).map(|(sum, terms)| sum / terms).collect(), mean))
    }

    /// It depends on nothing but the seed and the epoch, so a resumed run repeats it.
    fn order(&self, epoch: usize) -> Vec<u32> {
        let (mut order, options) = (self.plan.training.clone(), &self.plan.options);
        if options.shuffles {
            order.shuffle(&mut generator(options.seed, Purpose::Shuffle, epoch as u64));
        }
        order
    }

    /// The usual loss is the largest of the first, the square of any target, and 1.
    fn is_within(&self, times: f64, loss: f64) -> bool {
        let usual = self.progress.first_loss.unwrap_or(0.0).max(self.plan.largest_target.powi(2)).max(1.0);
        loss.is_finite() && loss <= times * usual
    }

    fn validate(&mut self) -> Result<f64> {
        let Some((set, numbers)) = &self.plan.validation else { return Ok(f64::NAN) };
        Ok(self.run(*set, &mut numbers.clone(), None)?.1)
    }

    /// Whether it stayed sound.
    fn epoch(&mut self) -> Result<bool> {
        let (started, epoch) = (Instant::now(), self.progress.history.len());
        if epoch == 0 {
            // A user's network must be bettered. A random one need only not be ruined.
            self.progress.validation_bar = self.validate()? * if self.plan.is_continued { 1.0 } else { TOLERANCE };
        }
        self.engine.copy(Slot::Current, Slot::Start)?;
        let (losses, loss) = self.run(0, &mut self.order(epoch), Some(epoch))?;
        if losses[0] <= TOLERANCE * *self.progress.first_loss.get_or_insert(losses[0]) {
            self.engine.copy(Slot::Start, Slot::Good)?;
            self.progress.good.epoch = epoch;
        }
        let is_sound = losses.iter().all(|&loss| self.is_within(DIVERGENCE, loss));
        let validation_loss = if is_sound { self.validate()? } else { f64::NAN };
        if self.progress.is_best(validation_loss) {
            self.engine.copy(Slot::Current, Slot::Best)?;
            self.progress.best.epoch = epoch + 1;
        }
        self.progress.history.push(Epoch { loss, validation_loss, seconds: started.elapsed().as_secs_f64() });
        Ok(is_sound)
    }

    /// The last update may have ruined the weights. The next epoch's first batch tells, as it would without a break.
    fn ends_soundly(&mut self, is_final: bool) -> Result<bool> {
        let history = &self.progress.history;
        if is_final && !self.is_within(FINAL_DIVERGENCE, history[history.len() - 1].loss) {
            return Ok(false);
        }
        let mut order = self.order(history.len());
        order.truncate(self.plan.batch_size());
        let loss = self.run(0, &mut order, None)?.1;
        Ok(self.is_within(DIVERGENCE, loss))
    }

    /// One epoch or more, and why the training ends, if it does. After an error `progress` is as it was.
    pub fn work(&mut self, seconds: f64, watcher: Watcher) -> Result<Option<GruExit>> {
        let (epochs, good, best) = (self.progress.history.len(), self.progress.good.epoch, self.progress.best.epoch);
        self.try_to_work(seconds, watcher, [good, best]).inspect_err(|_| {
            self.progress.history.truncate(epochs);
            (self.progress.good.epoch, self.progress.best.epoch) = (good, best);
        })
    }

    fn try_to_work(&mut self, seconds: f64, watcher: Watcher, [good, best]: [usize; 2]) -> Result<Option<GruExit>> {
        let (started, plan, count) = (Instant::now(), self.plan, self.plan.network.shape.weights());
        self.engine.write(Slot::Current, &self.progress.state)?;
        let mut exit = None;
        while exit.is_none() {
            if !self.epoch()? {
                exit = Some(GruExit::Diverged);
                break;
            }
            let goes_on = watcher(&self.progress.history);
            exit = (self.progress.exit(&plan.options, plan.validation.is_some()))
                .or((!goes_on).then_some(GruExit::Stopped))
                .or((plan.started.elapsed().as_secs_f64() >= plan.options.max_seconds).then_some(GruExit::MaxTime));
            if started.elapsed().as_secs_f64() >= seconds {
                break;
            }
        }
        let state = self.engine.read(Slot::Current, 3 * count)?;
        if !(state.part(0..count).iter().all(f64::is_finite) && self.ends_soundly(exit.is_some())?) {
            exit = Some(GruExit::Diverged);
        }
        let Progress { good: now_good, best: now_best, .. } = self.progress;
        let mut fetch = |slot, is_new: bool| is_new.then(|| self.engine.read(slot, count)).transpose();
        let fetched = [fetch(Slot::Good, now_good.epoch > good)?, fetch(Slot::Best, now_best.epoch > best)?];
        for (kept, weights) in [now_good, now_best].into_iter().zip(fetched) {
            kept.weights = weights.or(kept.weights.take());
        }
        self.progress.state = state;
        Ok(exit)
    }
}

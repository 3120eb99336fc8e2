//! What a perceptron is trained on.
//!
//! The last target of an example is a flag: 1 if the others are known, and otherwise 0. The last output is its log odds,
//! and has the logistic loss. The others have Huber's loss of the length of their error (Ann. Math. Stat. 35, 1964).
//! The optimizer is Adam (Kingma and Ba, ICLR 2015), along the axes of axes.rs, with a rate that falls evenly to 0.

use super::network::{LAYERS, Perceptron, WIDEST};
use crate::array::learning::Step;

const MEMORY: f64 = 0.9;
const SQUARE_MEMORY: f64 = 0.99;
/// The rate rises over so many steps, while Adam learns the size of the gradient.
const WARM_UP: f64 = 50.0;

/// Whether new axes are found before this step: soon at first, while the network changes fast, and then at intervals.
pub(super) fn renews_axes(step: usize) -> bool {
    [25, 100, 200].contains(&step) || (step > 0 && step.is_multiple_of(400))
}

pub struct Lesson<'a> {
    /// A row of each for each example.
    pub inputs: &'a [f32],
    pub targets: &'a [f32],
    /// Numbers of examples, in whole batches. It starts again when it ends.
    pub order: &'a [u32],
    /// A multiple of 8.
    pub batch_size: usize,
    pub steps: usize,
    pub rate: f64,
    /// Half of this times the weights' squares joins the loss.
    pub weight_decay: f64,
    /// A longer error pulls no harder than one of this length.
    pub clip: f32,
    pub flag_weight: f32,
}

impl Lesson<'_> {
    /// The kernel relies on all of this.
    pub(super) fn assert_suits(&self, Perceptron { sizes, .. }: &Perceptron) {
        let (examples, outputs) = (self.inputs.len() / sizes[0], sizes[sizes.len() - 1]);
        assert!(sizes.iter().all(|size| *size <= WIDEST) && sizes[1..].iter().all(|size| size % 4 == 0));
        assert!(sizes[1..LAYERS].iter().all(|size| *size == sizes[1]));
        assert!(self.targets.len() == examples * outputs && self.order.iter().all(|&row| (row as usize) < examples));
        assert!(self.batch_size.is_multiple_of(8) && self.order.len().is_multiple_of(self.batch_size));
    }

    /// Where a step's batch starts in `order`.
    pub(super) fn first_of(&self, step: usize) -> usize {
        step * self.batch_size % self.order.len()
    }

    pub(super) fn step(&self, number: usize) -> Step {
        let made = (number + 1) as f64;
        let rate = self.rate * (made / WARM_UP).min(1.0) * (1.0 - number as f64 / self.steps as f64);
        Step {
            is_adam: 1,
            rate: rate / (1.0 - MEMORY.powf(made)),
            memory: MEMORY,
            square_memory: SQUARE_MEMORY,
            square_correction: (1.0 - SQUARE_MEMORY.powf(made)).sqrt().recip(),
            epsilon: 1e-8,
            // A little keeps the moments of idle weights from fading to subnormal numbers, which are slow.
            weight_decay: self.weight_decay.max(1e-7),
            clip: f64::INFINITY,
        }
    }
}

//! Decides by how much a default budget is raised for an emulator that has failed its check.

use super::emulation::Check;
use crate::backend::Backend;

/// It is raised if the emulator needs under so many times the first budget's repetitions,
/// and in all at most by this factor. Both are for the CPU and for a GPU.
const WORTH_GOING_ON: [f64; 2] = [12.0, 30.0];
const MOST_EXTENSION: [f64; 2] = [2.0, 12.0];
/// About this share of a budget goes into the rounds at the posterior.
const AT_THE_POSTERIOR: f64 = 0.6;

/// The factor by which a default budget is to be raised in all after this check, if by more than `so_far`.
pub fn extension_for(check: Check, dimensions: usize, backend: Backend, so_far: f64) -> Option<f64> {
    let (device, growth) = (usize::from(backend == Backend::Gpu), check.needed_growth(dimensions));
    let is_hopeful = !check.passes() && check.error[0].is_finite() && so_far * growth < WORTH_GOING_ON[device];
    let extension = (so_far * (AT_THE_POSTERIOR * growth).max(2.0)).min(MOST_EXTENSION[device]);
    (is_hopeful && extension >= 1.5 * so_far).then_some(extension)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_budget_is_raised_by_the_need_and_not_for_a_hopeless_emulator() {
        let after = |error: [f64; 2], shift: f64| {
            let check = Check { error, shift: [shift, 0.1], failed_share: 0.0, has_heavy_tails: false };
            [Backend::Cpu, Backend::Gpu]
                .map(|backend| extension_for(check, 12, backend, 1.0).map(|one| (10.0 * one).round()))
        };
        assert_eq!(after([1.9, 0.1], 0.0), [None, None]);
        assert_eq!(after([-0.1, 0.1], 0.3), [Some(20.0), Some(20.0)]);
        // An error of four times the aim needs eight times the repetitions, as does a check that is eight times too rough.
        assert_eq!(after([6.5, 0.5], 0.0), [Some(20.0), Some(48.0)]);
        assert_eq!(after([0.0, 6.0], 0.0), [Some(20.0), Some(48.0)]);
        assert_eq!(after([14.0, 1.0], 0.0), [None, Some(120.0)]);
        assert_eq!(after([100.0, 1.0], 0.0), [None, None]);
        assert_eq!(after([f64::NAN; 2], 0.0), [None, None]);
    }

    #[test]
    fn it_is_raised_again_only_within_the_limit() {
        let check = Check { error: [2.2, 0.2], shift: [0.0, 0.1], failed_share: 0.0, has_heavy_tails: false };
        let after = |backend| [2.0, 8.0, 10.0].map(|so_far| extension_for(check, 12, backend, so_far));
        assert_eq!([Backend::Cpu, Backend::Gpu].map(after), [[None; 3], [Some(4.0), Some(12.0), None]]);
    }
}

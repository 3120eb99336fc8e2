//! A batch of repetitions whose outputs are counts, and the averages that come of it.

/// What to run, apart from the model.
#[derive(Clone, Copy, Debug)]
pub struct Ensemble<'a> {
    /// One for each parameter set.
    pub seeds: &'a [u64],
    /// Repetition `i` draws from the Philox subsequence `first_repetition + i`.
    pub first_repetition: u64,
    /// As in `Launch`.
    pub is_consecutive: bool,
    pub repetitions: u32,
    pub outputs: usize,
    /// An output is a count divided by this.
    pub full_count: u32,
    /// A parameter set stops once its state changes, over all repetitions, exceed this.
    pub work_limit: u64,
    /// The CPU gives the sums of counts and of their squares, in place of means and variances.
    pub gives_sums: bool,
}

/// Where a back end puts its results, parameter set after parameter set.
pub struct Moments<'a> {
    pub mean: &'a mut [f64],
    /// Of one repetition; NaN when there is only one.
    pub variance: &'a mut [f64],
    /// State changes. Past the work limit the number is arbitrary, and so are the averages.
    pub work: &'a mut [u64],
}

impl Ensemble<'_> {
    /// Centuries of work, and far from overflow.
    pub const MAX_WORK_LIMIT: u64 = 1 << 62;

    /// Mean and variance from the sums of counts and of their squares, as kernels/average.cu has it.
    pub fn moments(&self, count: u64, square: u64) -> (f64, f64) {
        let repetitions = u64::from(self.repetitions);
        // Centring on the mean's integer part is exact, and leaves nothing large to cancel.
        let (whole, rest) = (count / repetitions, count % repetitions);
        let (n, full) = (repetitions as f64, f64::from(self.full_count));
        let spread =
            square.wrapping_sub(whole.wrapping_mul(count.wrapping_add(rest))) as f64 - rest as f64 * rest as f64 / n;
        (count as f64 / (n * full), spread / ((n - 1.0) * full * full))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ensemble(repetitions: u32) -> Ensemble<'static> {
        Ensemble {
            seeds: &[],
            first_repetition: 0,
            is_consecutive: false,
            repetitions,
            outputs: 1,
            full_count: 4,
            work_limit: 0,
            gives_sums: false,
        }
    }

    #[test]
    fn moments_of_a_small_sample() {
        // The counts 1, 2, 4 and 4.
        assert_eq!(ensemble(4).moments(11, 37), (2.75 / 4.0, 2.25 / 16.0));
        assert!(ensemble(1).moments(3, 9).1.is_nan());
    }

    #[test]
    fn one_odd_count_in_a_billion_is_not_lost() {
        let n = 1_000_000_000u64;
        let (_, variance) = ensemble(n as u32).moments(4 * n - 1, 16 * n - 7);
        assert!((variance * 16.0 * n as f64 - 1.0).abs() < 1e-6);
    }
}

//! `rng::block` and `rng::exponential_of` for a stream in each lane.

use super::Lanes;
use crate::rng::{KEY_STEPS, LOG_SERIES, MULTIPLIERS, TWO_THIRDS_BITS};

/// `counter` is the block's two words and then the subsequence's, low first.
#[inline(always)]
pub fn philox_block<L: Lanes>(seed: u64, mut counter: [L; 4]) -> [L; 4] {
    let mut key = [seed as u32, (seed >> 32) as u32];
    for _ in 0..10 {
        let (first, second) =
            (counter[0].wide_product(L::splat(MULTIPLIERS[0])), counter[2].wide_product(L::splat(MULTIPLIERS[1])));
        let mixed = [second[1].xor(counter[1].xor(L::splat(key[0]))), first[1].xor(counter[3].xor(L::splat(key[1])))];
        counter = [mixed[0], second[0], mixed[1], first[0]];
        key = [key[0].wrapping_add(KEY_STEPS[0]), key[1].wrapping_add(KEY_STEPS[1])];
    }
    counter
}

/// Where the scalar function gives -0, this gives 0.
#[inline(always)]
pub fn exponential_of<L: Lanes>(word: L) -> L {
    const STEP: f32 = 1.0 / (1u64 << 32) as f32;
    let uniform = word.unsigned_to_float().fmul_add(L::fsplat(STEP), L::fsplat(STEP / 2.0));
    // The exponent times 2^23, which converts exactly.
    let shifted_exponent = uniform.sub(L::splat(TWO_THIRDS_BITS)).and(L::splat(!0 << 23));
    let m = uniform.sub(shifted_exponent).fsub(L::fsplat(1.0));
    let mut series = L::fsplat(LOG_SERIES[0]);
    for &coefficient in &LOG_SERIES[1..] {
        series = series.fmul_add(m, L::fsplat(coefficient));
    }
    let ln_2 = L::fsplat(std::f32::consts::LN_2 / (1 << 23) as f32);
    L::splat(0).fsub(shifted_exponent.signed_to_float().fmul_add(ln_2, series.fmul(m).fmul_add(m, m)))
}

#[cfg(test)]
mod tests {
    use super::super::{Instructions, Row, Task};
    use super::*;
    use crate::rng;

    struct Compare;

    impl Task for Compare {
        type Output = ();

        #[inline(always)]
        fn run<L: Lanes>(self) {
            let mut random = rng::Philox::new(1, 0, 0);
            for round in 0..20_000 {
                let mut rows = [Row::default(); 4];
                rows.iter_mut().flat_map(|row| &mut row.0).for_each(|word| *word = random.bits());
                rows[0].0[..2].copy_from_slice(&[round, !round]);
                let counter = [L::load(&rows[0]), L::load(&rows[1]), L::load(&rows[2]), L::load(&rows[3])];
                let ([a, b, c, d], mut found) = (philox_block(!7, counter), [Row::default(); 5]);
                for (lanes, row) in [a, b, c, d, exponential_of(counter[0])].into_iter().zip(&mut found) {
                    lanes.store(row);
                }
                for lane in 0..L::COUNT {
                    let wide = |low: usize| u64::from(rows[low].0[lane]) | u64::from(rows[low + 1].0[lane]) << 32;
                    assert_eq!(found.map(|row| row.0[lane])[..4], rng::block(!7, wide(2), wide(0)));
                    assert_eq!(f32::from_bits(found[4].0[lane]), rng::exponential_of(rows[0].0[lane]));
                }
            }
        }
    }

    #[test]
    fn each_lane_has_the_scalar_draws() {
        [Instructions::Portable, Instructions::Avx2, Instructions::Avx512].iter().for_each(|set| set.run(Compare));
    }
}

//! Square roots from products, which only AVX-512 takes, against the divider's.

use swarmfit::array::distance::roots_with_avx512;
use swarmfit::rng::Philox;

use crate::common::Suite;
use crate::named;

/// An odd number below 2^`bits` whose square ends in these bits, by Hensel's lifting.
fn root_of_last_bits(last: i128, bits: u32) -> i128 {
    (3..bits).fold(1, |root, bit| if (root * root - last) >> bit & 1 == 1 { root + (1 << (bit - 1)) } else { root })
}

fn roots_are_rounded_as_the_divider_rounds_them() -> Result<(), String> {
    if !is_x86_feature_detected!("avx512f") {
        return Err("the processor lacks AVX-512".into());
    }
    let mut random = Philox::new(1, 0, 0);
    let mut squares = vec![0.0, 5e-324, f64::MIN_POSITIVE, f64::MAX, f64::INFINITY, f64::NAN];
    squares.extend((0..1_000_000).map(|_| (2090.0 * random.uniform_double() - 1070.0).exp2()));
    squares.extend((1..100_000).map(f64::from));
    // The hardest: the square of a midpoint between two doubles, but for its last few bits.
    for (last, bits) in (-500..500).flat_map(|step| [(8 * step + 1, 54), (8 * step + 1, 55)]) {
        let half = 1 << (bits - 1);
        let root = root_of_last_bits(last, bits) % half;
        let midpoints = [root, half - root, half + root, 2 * half - root].into_iter().filter(|one| one >> 53 == 1);
        squares.extend(midpoints.map(|midpoint| (midpoint * midpoint - last) as f64));
    }
    for square in squares {
        // Each fills a vector, since one doubtful lane sends all to the divider.
        // SAFETY: the processor has AVX-512.
        let roots: [f64; 8] = bytemuck::cast(unsafe { roots_with_avx512(bytemuck::cast([square; 8])) });
        assert!(roots[0] == square.sqrt() || (roots[0].is_nan() && square.is_nan()), "{square:e}");
    }
    Ok(())
}

pub fn add(suite: Suite) -> Suite {
    suite.once(named![roots_are_rounded_as_the_divider_rounds_them])
}

//! The samplers against their distributions, and cuRAND's spellings against its stream.

use swarmfit::backend::compile::Precision;
use swarmfit::backend::{Backend, NEVER};
use swarmfit::model::Sampling;
use swarmfit::rng::{Draws, Philox};

use crate::common::{assert_moments, assert_near, from_text, on, simulate, sized, with_body};

const THRESHOLDS: usize = 17;

struct Case {
    /// The sampler's number in tests/models/samplers.cu, and its arguments.
    call: [f64; 3],
    /// The mean, the variance and the kurtosis.
    moments: [f64; 3],
    cumulative: Box<dyn Fn(f64) -> f64>,
}

/// From `ratio(k)`, the chance of k over that of k - 1, summed outward from the mean.
fn counts(call: [f64; 3], moments: [f64; 3], ratio: impl Fn(f64) -> f64) -> Case {
    let (centre, reach) = (moments[0].floor(), (12.0 * moments[1].sqrt() + 20.0) as usize);
    let mut weights = vec![(centre, 1.0)];
    (0..reach).for_each(|k| weights.push((weights[k].0 + 1.0, weights[k].1 * ratio(weights[k].0 + 1.0).max(0.0))));
    let mut below = weights[0];
    for _ in 0..reach.min(centre as usize) {
        below = (below.0 - 1.0, below.1 / ratio(below.0));
        weights.push(below);
    }
    let total: f64 = weights.iter().map(|weight| weight.1).sum();
    let cumulative =
        move |x: f64| weights.iter().filter(|weight| weight.0 <= x).map(|weight| weight.1).sum::<f64>() / total;
    Case { call, moments, cumulative: Box::new(cumulative) }
}

fn cases() -> Vec<Case> {
    let poisson = |sampler: f64, mean: f64| counts([sampler, mean, 0.0], [mean, mean, 3.0 + 1.0 / mean], |k| mean / k);
    let binomial = |n: f64, p: f64| {
        let variance = n * p * (1.0 - p);
        let kurtosis = 3.0 + (1.0 - 6.0 * p * (1.0 - p)) / variance;
        counts([4.0, n, p], [n * p, variance, kurtosis], |k| (n - k + 1.0) / k * p / (1.0 - p))
    };
    let normal = |sampler: f64| {
        // The midpoint rule, from the mean.
        let density = |z: f64| (-z * z / 2.0).exp() / std::f64::consts::TAU.sqrt();
        let area =
            move |z: f64| (0..4000).map(|k| density(z * (f64::from(k) + 0.5) / 4000.0)).sum::<f64>() * z / 4000.0;
        Case {
            call: [sampler, 2.0, 0.5],
            moments: [2.0, 0.25, 3.0],
            cumulative: Box::new(move |x| 0.5 + area((x - 2.0) / 0.5)),
        }
    };
    let mut cases = vec![
        Case { call: [0.0; 3], moments: [0.5, 1.0 / 12.0, 1.8], cumulative: Box::new(|x| x) },
        Case { call: [5.0, -1.0, 5.0], moments: [2.0, 3.0, 1.8], cumulative: Box::new(|x| (x + 1.0) / 6.0) },
        Case { call: [2.0, 4.0, 0.0], moments: [0.25, 0.0625, 9.0], cumulative: Box::new(|x| 1.0 - (-4.0 * x).exp()) },
        poisson(6.0, 70.0),
    ];
    cases.extend([1.0, 7.0, 8.0].map(normal));
    cases.extend([0.015625, 3.0, 9.875, 10.0, 31.5, 1e3, 4e6].map(|mean| poisson(3.0, mean)));
    let trials =
        [(1.0, 0.25), (12.0, 0.75), (20.0, 0.5), (90.0, 0.125), (1e3, 0.96875), (1e6, 0.375), (1e9, 2f64.powi(-28))];
    cases.extend(trials.map(|(n, p)| binomial(n, p)));
    cases
}

pub fn each_sampler_has_its_distribution(backend: Backend) {
    let repetitions = sized(backend, 200_000, 4_000_000);
    for precision in [Precision::Single, Precision::Double] {
        let model = from_text(include_str!("../models/samplers.cu"), precision, 5, THRESHOLDS as u64 + 1, |_| ());
        for (seed, case) in (0..).zip(cases()) {
            // Thresholds from about four deviations below the mean to four above, exact in single precision.
            let step = (case.moments[1].sqrt() / 2.0).log2().round().exp2();
            let first = ((case.moments[0] / step).round() - 8.0) * step;
            let found = simulate(&model, &[case.call.as_slice(), &[first, step]].concat(), seed, repetitions, backend);
            assert_moments(&found, THRESHOLDS, case.moments);
            for k in 0..THRESHOLDS {
                let (chance, n) = ((case.cumulative)(first + k as f64 * step).clamp(0.0, 1.0), repetitions as f64);
                // In a far tail, a few stray counts are more than the normal approximation allows.
                let tolerance = 4.5 * (chance * (1.0 - chance) / n).sqrt()
                    + if chance * (1.0 - chance) > 1e-12 { 3.0 / n } else { 1e-9 };
                assert_near(found.mean[k], chance, tolerance, format!("threshold {k} of {:?}", case.call));
            }
        }
        let certain = [[3.0, 0.0, 0.0], [4.0, 0.0, 0.3], [4.0, 50.0, 0.0], [4.0, 50.0, 1.0]]
            .map(|call| [call[0], call[1], call[2], 0.0, 0.0]);
        let found = simulate(&model, certain.as_flattened(), 1, 100, backend);
        assert_eq!([0, 1, 2, 3].map(|set| found.mean_of(set)[THRESHOLDS]), [0.0, 0.0, 0.0, 50.0]);
    }
}

/// The Rust stream is itself tested against cuRAND's output.
pub fn curands_calls_give_philoxs_numbers(backend: Backend) {
    let model = from_text(include_str!("../models/curand_calls.cu"), Precision::Double, 2, 4, |_| ());
    let sampling = Sampling { seeds: vec![0xFEDC_BA98_7654_3210], first_repetition: 1 << 40, repetitions: 1 };
    for skipped in 0..6 {
        let fresh = Philox::new(sampling.seeds[0], sampling.first_repetition, skipped);
        let Draws { bits, uniform, normal, uniform_double, normal_double } = Draws::new(&fresh, 8);
        let wide: Vec<f64> = bits
            .chunks(2)
            .map(|pair| ((pair[0] as u64 ^ (pair[1] as u64) << 21) as f64 + 0.5) / 2f64.powi(53))
            .collect();
        let truths = [
            (&bits, 2, 0.0),
            (&uniform, 2, 0.0),
            (&normal, 3, 1e-5),
            (&uniform_double, 1, 0.0),
            (&normal_double, 3, 1e-12),
            (&wide, 2, 0.0),
        ];
        for (call, (truth, _, tolerance)) in
            truths.iter().flat_map(|truth| std::iter::repeat_n(truth, truth.1)).enumerate()
        {
            let found = model.simulate(&[skipped as f64, call as f64], &sampling, &on(backend), NEVER).unwrap();
            (0..4)
                .for_each(|k| assert_near(found.mean[k], truth[k], *tolerance, format!("call {call} after {skipped}")));
        }
    }
}

/// So one seed shows what single precision does to a diffusion. The truth is Box and Muller's formula.
pub fn both_precisions_draw_the_same_normals(backend: Backend) {
    let body = with_body("for (int k = 0; k < out.size(); k++) out.record(k, rng.normal());");
    let words = Draws::new(&Philox::new(5, 0, 0), 2000).bits;
    for precision in [Precision::Single, Precision::Double] {
        let found = simulate(&from_text(&body, precision, 1, 2000, |_| ()), &[0.0], 5, 1, backend);
        for (pair, found) in words.chunks(2).zip(found.mean.chunks(2)) {
            let [first, second] = [pair[0], pair[1]].map(|word| (word + 0.5) / 2f64.powi(32));
            let (radius, angle) = ((-2.0 * first.ln()).sqrt(), std::f64::consts::TAU * second);
            let tolerance = 2e-6 * (radius + radius.recip());
            assert_near(found[0], radius * angle.sin(), tolerance, "the first of a pair");
            assert_near(found[1], radius * angle.cos(), tolerance, "the second");
        }
    }
}

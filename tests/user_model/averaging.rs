//! From recorded values to means and variances.

use swarmfit::backend::compile::{Compile, Precision};
use swarmfit::backend::{Backend, Launch, NEVER, Runtime};
use swarmfit::model::{Model, Sampling, Series};
use swarmfit::rng::Philox;

use crate::common::{assert_near, bits, from_text, on, simulate, sized, with_body};

const SCALED: &str = "out.record(0, p[0] + p[1] * curand_uniform(&rng));";

/// By two passes, about the first value.
fn plain_moments(values: &[f64]) -> (f64, f64) {
    let n = values.len() as f64;
    let shift = values.iter().map(|value| value - values[0]).sum::<f64>() / n;
    (values[0] + shift, values.iter().map(|value| (value - values[0] - shift).powi(2)).sum::<f64>() / (n - 1.0))
}

pub fn any_count_of_repetitions_gives_the_plain_mean_and_variance(backend: Backend) {
    let model = from_text(&with_body(SCALED), Precision::Single, 2, 1, |_| ());
    let first_repetition = (1 << 32) - 40;
    for repetitions in [1, 2, 3, 5, 31, 32, 33, 100, 1023, 1024, 1025, 2049, 9000, 70_001] {
        let found = model
            .simulate(&[0.0, 1.0], &Sampling { seeds: vec![5], first_repetition, repetitions }, &on(backend), NEVER)
            .unwrap();
        let values: Vec<f64> =
            (0..repetitions).map(|index| Philox::new(5, first_repetition + index, 0).uniform().into()).collect();
        let (mean, variance) = plain_moments(&values);
        assert_near(found.mean[0], mean, 1e-14, repetitions);
        match repetitions {
            1 => assert!(found.variance[0].is_nan()),
            _ => assert_near(found.variance[0], variance, 1e-13, repetitions),
        }
        assert_eq!(found.events, [2.0]);
    }
}

pub fn accuracy_is_relative_at_any_magnitude_and_under_a_large_mean(backend: Backend) {
    let single = [[0.0, 1e-12], [0.0, 1e12], [1e-12, 1e-18], [1e12, 1e6], [0.0, 1e-30], [0.0, 1e30], [7e11, 0.0]];
    let double = [[1e-12, 1e-22], [1e12, 1.0], [-1e12, 1e12], [0.0, 1e-140], [1e140, 1e139], [0.1, 0.0]];
    let overflowing =
        simulate(&from_text(&with_body(SCALED), Precision::Double, 2, 1, |_| ()), &[0.0, 1e200], 5, 99, backend);
    assert_eq!((overflowing.mean[0].is_finite(), overflowing.variance[0]), (true, f64::INFINITY));
    for (precision, points) in [(Precision::Single, &single[..]), (Precision::Double, &double)] {
        let found =
            simulate(&from_text(&with_body(SCALED), precision, 2, 1, |_| ()), points.as_flattened(), 5, 5000, backend);
        for (set, &[base, width]) in points.iter().enumerate() {
            let value = |index| match (precision, Philox::new(5, index, 0).uniform()) {
                (Precision::Single, uniform) => f64::from(base as f32 + width as f32 * uniform),
                (Precision::Double, uniform) => base + width * f64::from(uniform),
            };
            let (mean, variance) = plain_moments(&(0..5000).map(value).collect::<Vec<_>>());
            // Rounding a group's mean to a double costs that much of the spread.
            let share = 1e-12 + if width > 0.0 { f64::EPSILON * base.abs() / width } else { 0.0 };
            assert_near(found.mean[set], mean, 1e-14 * mean.abs(), format!("mean of {base} + {width} u"));
            assert_near(found.variance[set], variance, share * variance, format!("variance of {base} + {width} u"));
        }
    }
}

/// Each repetition records a different number of values, in random places, some twice and some never.
const SCATTERED: &str = "
    for (int left = rng.repetition() % 23; left > 0; left--) {
      unsigned word = curand(&rng);
      if (word % 5) out.record(word / 8 % out.size(), word / 4096 % out.channels(), p[0] * (word >> 20));
      else if (word % 3 == 0) return;
    }";

fn scattered(precision: Precision) -> Model {
    from_text(&with_body(SCATTERED), precision, 1, 37, |settings| {
        (settings.channels, settings.compile) = (3, Compile::Generic)
    })
}

pub fn divergent_code_may_record_in_any_order(backend: Backend) {
    let found = simulate(&scattered(Precision::Single), &[1.0], 9, 1500, backend);
    let (mut values, mut work) = (vec![vec![0.0; 1500]; 3 * 37], 0.0);
    for repetition in 0..1500 {
        let mut random = Philox::new(9, repetition, 0);
        for _ in 0..repetition % 23 {
            let word = random.bits() as usize;
            work += 1.0;
            if !word.is_multiple_of(5) {
                values[word / 4096 % 3 * 37 + word / 8 % 37][repetition as usize] = (word >> 20) as f64;
                work += 1.0;
            } else if word.is_multiple_of(3) {
                break;
            }
        }
    }
    for (index, values) in values.iter().enumerate() {
        let (mean, variance) = plain_moments(values);
        assert_near(found.mean[index], mean, 1e-9, index);
        assert_near(found.variance[index], variance, 1e-12 * variance, index);
    }
    assert_near(found.events[0], work / 1500.0, 1e-12, "events");
}

/// A specialised build knows its sizes, and so could work out these functions of them in its own way.
const OF_SIZES: &str = "
    real x = rng.normal() / out.size() + exp(real(1) / out.size()) + sin(real(out.size())) + pow(p[0], real(out.channels()));
    x += log(real(out.size())) + __expf(1.0f / out.channels()) + cbrt(real(input.channels() + 1));
    for (int k = 0; k < out.size(); k++) {
      x = x * p[0] + input.at(out.time(k) * 0.77f) + rng.poisson(20 * p[0]);
      for (int channel = 0; channel < out.channels(); channel++) out.record(k, channel, x / (1 + channel));
    }";

pub fn shape_batch_and_compile_mode_change_no_bit(backend: Backend) {
    let points: Vec<f64> = (0..21).map(|index| f64::from(index) / 21.0).collect();
    for precision in [Precision::Single, Precision::Double] {
        let model = from_text(&with_body(OF_SIZES), precision, 1, 7, |settings| {
            (settings.channels, settings.compile) = (2, Compile::Generic);
            settings.input = vec![Series::new("Input", &[0.0, 1.5, 9.0], &[1.0, -2.0, 0.3]).unwrap()];
        });
        let sampling = Sampling { seeds: (100..121).collect(), first_repetition: 0, repetitions: 1100 };
        let run = |model: &Model, launch| model.simulate(&points, &sampling, &launch, NEVER).unwrap();
        let reference = run(&model, on(backend));
        assert!(reference.mean.iter().all(|mean| mean.is_finite()));
        for (block_size, streams, threads) in [(1, 1, 1), (100, 6, 3), (256, 21, 7), (1024, 1024, 64)] {
            let launch =
                Launch { block_size: Some(block_size), streams: Some(streams), threads: Some(threads), ..on(backend) };
            assert!(bits(&run(&model, launch)) == bits(&reference), "{launch:?}");
        }
        for mode in [Compile::Specialized, Compile::Hybrid] {
            assert!(bits(&run(&model.compiled_as(mode).unwrap(), on(backend))) == bits(&reference), "{mode:?}");
        }
        assert_eq!(simulate(&model, &points[13..14], 113, 1100, backend).mean, reference.mean_of(13));
    }
}

pub fn a_batch_of_many_passes_loses_nothing(backend: Backend) {
    let text = with_body("for (int k = 0; k < out.size(); k++) out.record(k, p[0] + k + rng.repetition());");
    // More repetitions than a pass has, more parameter sets, and so many outputs that a pass is small.
    for (outputs, sets, repetitions) in
        [(1, 2, 9_000_007), (2, 140_000, 3), (sized(backend, 70_000, 200_000), 2, sized(backend, 1100, 9000))]
    {
        let model = from_text(&text, Precision::Double, 1, outputs, |settings| settings.compile = Compile::Generic);
        let found = simulate(&model, &(0..sets).map(f64::from).collect::<Vec<_>>(), 1, repetitions, backend);
        let n = repetitions as f64;
        for (index, (&mean, &variance)) in (0..).zip(found.mean.iter().zip(&found.variance)) {
            assert_near(mean, (index / outputs + index % outputs) as f64 + (n - 1.0) / 2.0, 1e-12 * n + 1e-9, index);
            assert_near(variance, n * (n + 1.0) / 12.0, 1e-12 * n * n, index);
        }
    }
}

/// Values of every size, with a mean that is up to 10,000 times their spread, and with the first often far from the rest.
/// It records how far pairs of floats are from doubles, in mean and in spread, and whether they served.
const PAIRS_AGAINST_DOUBLES: &str = "
    alignas(16) float values[32];
    float width = powf(10, p[0] + p[1] * rng.uniform()), base = width * powf(10, 4 * rng.uniform()) * rng.normal();
    for (int k = 0; k < 32; k++) values[k] = p[2] * base + p[3] * width * rng.normal() * (k || curand(&rng) % 4 ? 1 : 1e4f);
    swarmfit::Summary found, truth = swarmfit::summarize(values, 32);
    if (!swarmfit::summarize_in_pairs(values, found)) return;
    double size = fabs(truth.mean) + sqrt(truth.spread);
    out.record(0, !(fabs(found.mean - truth.mean) <= 2e-14 * size));
    out.record(1, !(fabs(found.spread - truth.spread) <= 5e-12 * truth.spread));
    out.record(2, 1);";

pub fn pairs_of_floats_match_doubles_or_decline(backend: Backend) {
    let model = from_text(&with_body(PAIRS_AGAINST_DOUBLES), Precision::Double, 4, 3, |_| ());
    // The least power of ten and the range of powers, whether there is a mean and a spread, and the share that is served.
    for (point, served) in [
        ([-10.0, 23.0, 0.0, 1.0], 1.0..=1.0),
        ([-10.0, 23.0, 1.0, 1.0], 1.0..=1.0),
        ([-40.0, 70.0, 1.0, 0.0], 1.0..=1.0),
        ([-40.0, 70.0, 0.0, 0.0], 1.0..=1.0),
        ([-40.0, 70.0, 1.0, 1.0], 0.3..=0.5),
        ([-40.0, 20.0, 0.0, 1.0], 0.0..=0.0),
        ([20.0, 10.0, 0.0, 1.0], 0.0..=0.0),
    ] {
        let shares = &simulate(&model, &point, 3, 200_000, backend).mean;
        assert!(shares[..2] == [0.0; 2] && served.contains(&shares[2]), "{point:?}: {shares:?}");
    }
}

pub fn plain_arithmetic_gives_the_bits_of_the_cpu(gpu: Backend) {
    // Other cards sum floats in their own way.
    let has_fast_doubles = Runtime::get().with_gpu(|gpu| Ok(gpu.description().has_fast_doubles())).unwrap();
    let precision = if has_fast_doubles { Precision::Single } else { Precision::Double };
    for repetitions in [7, 1000, 5001] {
        let run = |backend| bits(&simulate(&scattered(precision), &[0.3, -1e7], 2, repetitions, backend));
        assert!(run(gpu) == run(Backend::Cpu), "{repetitions} repetitions");
    }
}

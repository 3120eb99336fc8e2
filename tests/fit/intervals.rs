//! Intervals, against the known truth of a model with three parameters.

use nalgebra::{DMatrix, RowDVector};
use swarmfit::backend::Backend;
use swarmfit::backend::compile::Precision;
use swarmfit::fit::{Experiment, FitOptions, FitResult, Identifiability, Nuisance, Sigma};

use crate::common::{assert_near, from_text, on, with_body};
use crate::{SAMPLES, TRUTH, bleached, bleaching, bleaching_options, fitted, with_sigma};

const NOISE: f64 = 0.05;

/// 95% intervals cover each true value in 90 to 99 of 100 repeats.
fn assert_coverage(backend: Backend, noise: f64, correlation: f64, sigma: &Sigma) {
    let (model, mut covered) = (bleaching(1), [0; 3]);
    for seed in 0..100 {
        let plain = Experiment::new(model.clone(), bleached(TRUTH, noise, correlation, seed));
        let result =
            fitted(vec![Experiment { sigma: sigma.clone(), ..plain }], bleaching_options(&model, seed, backend));
        for (index, (standing, [low, high])) in result.identifiability().into_iter().enumerate() {
            covered[index] +=
                i32::from(standing == Identifiability::Determined && (low..=high).contains(&TRUTH[index]));
        }
    }
    println!("covered {covered:?} with noise {noise} and a correlation of {correlation}");
    assert!(covered.iter().all(|count| (90..=99).contains(count)), "{covered:?}");
}

pub fn intervals_cover_the_truth_under_independent_noise(backend: Backend) {
    assert_coverage(backend, NOISE, 0.0, &Sigma::Unknown);
    assert_coverage(backend, NOISE, 0.0, &Sigma::Each(vec![NOISE]));
}

pub fn intervals_cover_the_truth_under_correlated_noise(backend: Backend) {
    let entry = |index: usize| NOISE * NOISE * 0.7f64.powi((index / SAMPLES).abs_diff(index % SAMPLES) as i32);
    assert_coverage(backend, NOISE, 0.7, &Sigma::Unknown);
    assert_coverage(backend, NOISE, 0.7, &Sigma::Each(vec![NOISE]));
    assert_coverage(backend, NOISE, 0.7, &Sigma::Covariance((0..SAMPLES * SAMPLES).map(entry).collect()));
}

/// On the scales that are searched: natural logarithms for the first two.
fn widths(intervals: impl IntoIterator<Item = [f64; 2]>) -> Vec<f64> {
    let width = |(index, [low, high]): (usize, [f64; 2])| if index < 2 { (high / low).ln() } else { high - low };
    intervals.into_iter().enumerate().map(width).collect()
}

fn widths_of(result: &FitResult) -> Vec<f64> {
    widths(result.identifiability().into_iter().map(|(_, interval)| interval))
}

pub fn intervals_and_correlations_match_those_of_the_exact_mean(backend: Backend) {
    let model = bleaching(1);
    let options = FitOptions { budget: Some(20_000_000), ..bleaching_options(&model, 1, backend) };
    let result = fitted(vec![with_sigma(&model, bleached(TRUTH, 0.0, 0.0, 1), NOISE, "")], options);
    let row = |time: f64| {
        let lit = TRUTH[0] * (-TRUTH[1] * time).exp();
        RowDVector::from_vec(vec![lit, -TRUTH[1] * time * lit, 1.0]) / NOISE
    };
    let jacobian = DMatrix::from_rows(&(0..SAMPLES).map(|time| row(time as f64)).collect::<Vec<_>>());
    let covariance = jacobian.tr_mul(&jacobian).try_inverse().unwrap();
    for (a, width) in widths_of(&result).into_iter().enumerate() {
        assert_near(width / (2.0 * 1.96 * covariance[(a, a)].sqrt()), 1.05, 0.15, &result);
        for b in 0..3 {
            let exact = covariance[(a, b)] / (covariance[(a, a)] * covariance[(b, b)]).sqrt();
            assert_near(result.uncertainty.as_ref().unwrap().correlations[3 * a + b], exact, 0.15, "correlation");
        }
    }
}

pub fn upsampling_does_not_shrink_the_intervals(backend: Backend) {
    let (coarse, fine) = (bleaching(1), bleaching(10));
    for sigma in [Sigma::Unknown, Sigma::Each(vec![NOISE])] {
        let mut logarithms = Vec::new();
        for seed in 0..6 {
            let data = bleached(TRUTH, NOISE, 0.0, seed);
            let between =
                |pair: &[f64]| (0..10).map(|k| pair[0] + (pair[1] - pair[0]) * f64::from(k) / 10.0).collect::<Vec<_>>();
            let upsampled = data.windows(2).flat_map(between).chain([data[SAMPLES - 1]]).collect();
            let [before, after] = [(&coarse, data), (&fine, upsampled)].map(|(model, data)| {
                let experiment = Experiment { sigma: sigma.clone(), ..Experiment::new(model.clone(), data) };
                widths_of(&fitted(vec![experiment], bleaching_options(model, seed, backend)))
            });
            logarithms.extend(after.iter().zip(before).map(|(after, before)| (after / before).ln()));
        }
        // Counting each sample as independent would give 0.32.
        let ratio = (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp();
        println!("upsampling changes the widths by a factor of {ratio:.2}");
        assert_near(ratio, 1.2, 0.3, "the ratio of the widths");
    }
}

pub fn profiles_and_the_bootstrap_agree_with_the_intervals(backend: Backend) {
    let (model, count) = (bleaching(1), 25);
    let beats: Vec<Vec<f64>> = (0..count).map(|seed| bleached(TRUTH, 5.0 * NOISE, 0.0, seed)).collect();
    let mean = (0..SAMPLES).map(|k| beats.iter().map(|beat| beat[k]).sum::<f64>() / count as f64).collect();
    let experiment = Experiment { replicates: beats.concat(), ..with_sigma(&model, mean, NOISE, "") };
    let options = FitOptions {
        profile: vec![true; 3],
        bootstrap: 100,
        budget: Some(4_000_000),
        ..bleaching_options(&model, 1, backend)
    };
    let result = fitted(vec![experiment], options);
    let profiled = result.profiles.iter().map(|profile| profile.interval).collect();
    for (intervals, what) in [(profiled, "profile"), (result.bootstrap.clone().unwrap().intervals, "bootstrap")] {
        assert_eq!(intervals.len(), 3);
        for (index, (width, plain)) in widths(intervals.clone()).into_iter().zip(widths_of(&result)).enumerate() {
            assert_near((width / plain).ln(), 0.0, 0.4, format!("{what} {index}"));
            assert!((intervals[index][0]..intervals[index][1]).contains(&result.best.x[index]), "{what} {index}");
        }
    }
}

pub fn a_product_a_dummy_and_a_bound_get_no_narrow_interval(backend: Backend) {
    let body = "real end = rng.exponential() / p[2];
        for (int k = 0; k < out.size(); k++) out.record(k, p[4] + (k < end ? p[0] * p[1] : 0));";
    let model = from_text(&with_body(body), Precision::Single, 5, SAMPLES as u64, |_| ());
    for seed in 0..4 {
        let options = FitOptions {
            lower: vec![0.2, 0.2, 0.005, 0.0, 0.6],
            upper: vec![10.0, 10.0, 1.0, 1.0, 3.0],
            log10: Some(vec![true, true, true, false, false]),
            launch: on(backend),
            ..FitOptions::new(&model.parameters, seed)
        };
        let result = fitted(vec![with_sigma(&model, bleached(TRUTH, NOISE, 0.0, seed), NOISE, "")], options);
        let (standings, intervals): (Vec<_>, Vec<_>) = result.identifiability().into_iter().unzip();
        use Identifiability::{Determined, OnBound, Undetermined};
        assert_eq!(standings, [Undetermined, Undetermined, Determined, Undetermined, OnBound], "{result}");
        assert_eq!([intervals[0], intervals[3], intervals[4]], [[0.2, 10.0], [0.0, 1.0], [0.6, 3.0]]);
        assert!(!result.is_reliable());
    }
}

pub fn lack_of_fit_and_correlated_residuals_are_reported(backend: Backend) {
    let model = bleaching(1);
    let counts = |bump: f64| {
        (0..20).fold([0; 3], |counts, seed| {
            let mut data = bleached(TRUTH, NOISE, 0.0, seed);
            data[25..35].iter_mut().for_each(|value| *value += bump);
            let options = FitOptions { budget: Some(2_000_000), ..bleaching_options(&model, seed, backend) };
            let result = fitted(vec![with_sigma(&model, data, NOISE, "")], options);
            let found = result.uncertainty.as_ref().unwrap();
            assert_eq!(result.to_string().contains("Lack of fit"), found.lacks_fit);
            let flags = [found.lacks_fit, found.is_correlated, result.notes.spoil];
            [0, 1, 2].map(|index| counts[index] + i32::from(flags[index]))
        })
    };
    assert_eq!(counts(0.3), [20; 3]);
    // Each test has a level of 5%.
    let by_chance = counts(0.0);
    assert!(by_chance.iter().all(|&count| count <= 4), "{by_chance:?}");
}

pub fn no_end_of_a_curved_valley_is_determined(backend: Backend) {
    let body = "for (int k = 0; k < out.size(); k++) out.record(k, 0.5f + p[0] * p[1] * exp(-p[2] * k));";
    let model = from_text(&with_body(body), Precision::Single, 3, SAMPLES as u64, |_| ());
    for (seed, noise) in (0..24).zip([0.0, NOISE].into_iter().cycle()) {
        let bounded = FitOptions {
            lower: vec![0.1, 0.1, 0.0],
            upper: vec![10.0, 10.0, 1.0],
            ..FitOptions::new(&model.parameters, seed)
        };
        let experiment = Experiment::new(model.clone(), bleached(TRUTH, noise, 0.0, seed));
        let result = fitted(vec![experiment], FitOptions { launch: on(backend), ..bounded });
        let determined =
            result.identifiability().into_iter().map(|(standing, _)| standing == Identifiability::Determined);
        assert!(determined.eq([false, false, true]), "{result}");
    }
}

pub fn a_held_scale_and_a_wall_of_failures_spoil_the_intervals(backend: Backend) {
    let body = "for (int k = 0; k < out.size(); k++) out.record(k, exp(-p[0] * k) + 0 * sqrt(p[1] - p[0]));";
    let model = from_text(&with_body(body), Precision::Double, 2, SAMPLES as u64, |_| ());
    for (most_scale, wall, note) in [(3.0, 1.0, None), (1.9, 1.0, Some("Scale")), (3.0, 0.07, Some("fail"))] {
        let plain = with_sigma(&model, bleached([2.0, 0.08, 0.0], 0.0, 0.0, 1), 0.3, "");
        let options = FitOptions {
            lower: vec![0.0; 2],
            upper: vec![1.0; 2],
            fixed: vec![f64::NAN, wall],
            launch: on(backend),
            ..FitOptions::new(&model.parameters, 1)
        };
        let result = fitted(vec![Experiment { scale: Nuisance::Within(0.0, most_scale), ..plain }], options);
        let notes = &result.notes;
        assert!(notes.spoil == note.is_some() && notes.to_string().contains(note.unwrap_or("")), "{result}");
    }
}

//! Twitches and force-pCa curves whose measures have closed forms.

use std::f64::consts::PI;

use proptest::prelude::*;
use swarmfit::error::{Result, Status};
use swarmfit::trace::hill;
use swarmfit::trace::twitch::{self, Twitch};

use crate::beats::simulated::{noise_alone, odd_value};
use crate::{assert_refused, assert_within, kinds, normal_draws, seeded, twitch_shape};

const PCAS: [f64; 11] = [9.0, 6.6, 6.3, 6.1, 6.0, 5.9, 5.8, 5.7, 5.5, 5.2, 4.5];

fn measure(spacing: f64, end: f64, options: twitch::Options, value: impl FnMut(f64) -> f64) -> Result<Twitch> {
    let times: Vec<f64> = (0..=(end / spacing) as u32).map(|row| f64::from(row) * spacing).collect();
    twitch::measure(&times, &times.iter().copied().map(value).collect::<Vec<_>>(), &options)
}

/// The share of a half cosine's duration at which it has covered this share of its height.
fn cosine_reaches(share: f64) -> f64 {
    (1.0 - 2.0 * share).acos() / PI
}

fn hill_curve(pca50: f64, slope: f64) -> [f64; 11] {
    let power = |pca: f64| 10f64.powf(-pca).powf(slope);
    PCAS.map(|pca| power(pca) / (power(pca) + power(pca50)))
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_clean_twitch_has_its_exact_measures(
        (start, rise, fall) in (0.0..300.0, 40.0..200.0, 100.0..400.0),
        (rest, height, is_down) in (-50.0..50.0, 0.01..100.0f64, any::<bool>()),
    ) {
        let signed = if is_down { -height } else { height };
        let options = twitch::Options { stimulus: Some(start), ..Default::default() };
        let value = |time| rest + signed * twitch_shape(time - start, rise, fall);
        let found = measure(0.5, 1000.0, options, value).unwrap();
        assert_within(found.baseline, rest, 1e-3 * height);
        assert_within(found.peak, rest + signed, 1e-3 * height);
        assert_within(found.amplitude, height, 1e-3 * height);
        assert_within(found.onset, start + rise * (1.25 * cosine_reaches(0.1) - 0.125), 0.2);
        assert_within(found.time_to_peak, rise, 0.5);
        assert_within(found.rt50, fall / 2.0, 0.5);
        assert_within(found.rt90, fall * cosine_reaches(0.9), 0.5);
    }

    #[test]
    fn a_clean_hill_curve_is_recovered(
        (pca50, slope, rest, scale) in (5.5..6.3, 0.8..8.0, -1.0..1.0, -6.0..6.0),
        (knows_baseline, knows_maximum) in any::<(bool, bool)>(),
    ) {
        let scale = 10f64.powf(scale);
        let (baseline, maximum) = (scale * rest, scale * (rest + 1.0));
        let options =
            hill::Options { baseline: knows_baseline.then_some(baseline), maximum: knows_maximum.then_some(maximum) };
        let forces = hill_curve(pca50, slope).map(|share| baseline + scale * share);
        let curve = hill::fit(&PCAS, &forces, &options).unwrap();
        assert_within(curve.pca50, pca50, 1e-7);
        assert_within(curve.slope, slope, 1e-6);
        assert_within(curve.baseline, baseline, 1e-7 * scale);
        assert_within(curve.maximum, maximum, 1e-7 * scale);
    }

    #[test]
    fn any_samples_are_measured_or_refused(
        rows in prop::collection::vec((prop_oneof![30 => Just(1.0), 1 => 1e-9..30.0], odd_value()), 0..80),
        (start, height) in (-10.0..40.0, prop_oneof![Just(0.0), -100.0..100.0]),
    ) {
        let times: Vec<f64> = rows.iter().scan(0.0, |time, (step, _)| { *time += step; Some(*time) }).collect();
        let value = |(row, time): (&(f64, f64), &f64)| row.1 + height * twitch_shape(time - start, 6.0, 15.0);
        let values: Vec<f64> = rows.iter().zip(&times).map(value).collect();
        if let Ok(twitch) = twitch::measure(&times, &values, &Default::default()) {
            prop_assert!(twitch.amplitude > 0.0 || kinds(&twitch.warnings).contains(&"incomplete"));
        }
        let pcas: Vec<f64> = times.iter().take(rows.len() / 7).map(|time| time % 9.0).collect();
        if let Ok(curve) = hill::fit(&pcas, &values[..pcas.len()], &Default::default()) {
            prop_assert!(curve.pca50.is_finite() && curve.slope >= 0.0);
        }
    }
}

#[test]
fn a_peak_between_coarse_samples_is_found() {
    let found = measure(30.0, 900.0, Default::default(), |time| twitch_shape(time - 104.0, 150.0, 150.0)).unwrap();
    assert_within(found.peak_time, 254.0, 0.5);
    assert_within(found.peak, 1.0, 0.003);
    assert_within(found.time_to_peak, 254.0 - found.onset, 0.5);
}

#[test]
fn an_artefact_of_the_stimulus_is_not_the_peak() {
    let value = |time: f64| if (90.0..94.0).contains(&time) { -6.0 } else { twitch_shape(time - 100.0, 100.0, 300.0) };
    let found = measure(0.5, 700.0, Default::default(), value).unwrap();
    assert_within(found.peak, 1.0, 1e-3);
    assert_within(found.rt50, 150.0, 0.5);
}

#[test]
fn noise_does_not_bias_a_twitchs_height_or_its_relaxation() {
    const TWITCHES: u64 = 100;
    let noisy = |seed| {
        let mut draw = normal_draws(seed);
        measure(0.2, 900.0, Default::default(), |time| twitch_shape(time - 100.0, 200.0, 200.0) + 0.05 * draw())
            .unwrap()
    };
    let all: Vec<Twitch> = (0..TWITCHES).map(noisy).collect();
    // The highest sample would be 0.14 too high, and the first crossing of 90% 20 ms early.
    type Measure = fn(&Twitch) -> f64;
    let measures: [(Measure, f64, f64); 3] = [
        (|twitch| twitch.amplitude, 1.0, 0.003),
        (|twitch| twitch.rt50, 100.0, 0.5),
        (|twitch| twitch.rt90, 200.0 * cosine_reaches(0.9), 3.0),
    ];
    for (of, truth, allowed_bias) in measures {
        let mean = all.iter().map(of).sum::<f64>() / TWITCHES as f64;
        let variance = all.iter().map(|twitch| (of(twitch) - mean).powi(2)).sum::<f64>() / (TWITCHES - 1) as f64;
        assert_within(mean, truth, allowed_bias + 4.0 * (variance / TWITCHES as f64).sqrt());
    }
}

#[test]
fn a_twitch_that_is_cut_short_has_nan_and_a_train_is_refused() {
    let shape = |time: f64| twitch_shape(time % 600.0 - 50.0, 100.0, 300.0);
    let cut = measure(1.0, 330.0, Default::default(), shape).unwrap();
    assert_within(cut.rt50, 150.0, 0.5);
    assert!(cut.rt90.is_nan() && cut.warnings[0].message.ends_with("in rt90."));
    let raised = measure(1.0, 550.0, twitch::Options { baseline: Some(0.4), ..Default::default() }, shape).unwrap();
    assert_within(raised.rt50, 300.0 * cosine_reaches(0.3), 0.5);
    assert_refused(measure(1.0, 1800.0, Default::default(), shape), Status::BadValue, "swarmfit.beats");
    assert_refused(measure(1.0, 99.0, Default::default(), |_| 2.0), Status::Unmeasurable, "never leave");
    assert_refused(measure(1.0, 99.0, Default::default(), |_| f64::NAN), Status::WrongShape, "at least 3");
}

#[test]
fn noise_alone_is_not_measured() {
    const RECORDINGS: usize = 200;
    let mut refused = 0;
    for noise in (0..RECORDINGS as u64).map(noise_alone) {
        match twitch::measure(&noise.times, &noise.values, &Default::default()) {
            // Slow noise can happen to rise and fall once.
            Ok(twitch) => assert!(!twitch.warnings.is_empty()),
            outcome => {
                assert_refused(outcome, Status::Unmeasurable, "No twitch stands clear of the noise");
                refused += 1;
            }
        }
    }
    assert!(refused >= RECORDINGS - 2, "{refused} were refused");
}

/// A twitch that starts at 200 ms, peaks at 300 and is half gone at 450, with a little noise, changed by `spoil`.
fn spoiled(spoil: impl Fn(f64, f64) -> f64) -> Result<Twitch> {
    let mut draw = normal_draws(1);
    measure(2.0, 1000.0, Default::default(), |time| {
        spoil(time, 5.0 + twitch_shape(time - 200.0, 100.0, 300.0) + 0.003 * draw())
    })
}

#[test]
fn bad_samples_in_a_twitch_are_left_out_and_named() {
    type Spoil = fn(f64, f64) -> f64;
    let spoils: [(Spoil, &str); 5] = [
        (|time, value| if time == 300.0 { 0.0 } else { value }, "frames, at 300 ms"),
        (|time, value| if (380.0..385.0).contains(&time) { value + 0.4 } else { value }, "frames, at 380 to 384 ms"),
        (|time, value| if (700.0..800.0).contains(&time) { 5.02 } else { value }, "frozen value at 700 to 798 ms"),
        (
            |time, value| if (50.0..120.0).contains(&time) { value + (time * time).sin() } else { value },
            "lost tracking",
        ),
        (|time, value| if time < 100.0 { value - 0.5 } else { value }, "step in the level at 0 to 98 ms"),
    ];
    let clean = spoiled(|_, value| value).unwrap();
    assert!(clean.warnings.is_empty() && clean.left_out == 0);
    for (spoil, words) in spoils {
        let found = spoiled(spoil).unwrap();
        assert!(kinds(&found.warnings) == ["leftOut"] && found.left_out > 0, "{found:?}");
        assert!(found.warnings[0].message.contains(words), "{found:?}");
        assert_within(found.amplitude, clean.amplitude, 0.003);
        assert_within(found.time_to_peak, clean.time_to_peak, 2.0);
        assert_within(found.rt90, clean.rt90, 2.0);
    }
}

#[test]
fn what_a_fault_hides_is_not_measured() {
    let lost =
        |from: f64, to: f64| spoiled(move |time, value| if (from..to).contains(&time) { f64::NAN } else { value });
    assert_refused(
        lost(260.0, 340.0),
        Status::Unmeasurable,
        "its peak is lost: trace has missing values at 260 to 338",
    );
    assert_refused(spoiled(|_, value| value.min(5.8)), Status::Unmeasurable, "clipped values");
    assert_refused(
        spoiled(|time, value| value + f64::from(time > 400.0)),
        Status::Unmeasurable,
        "jumps within it, at 402",
    );
    let no_fall = lost(400.0, 500.0).unwrap();
    assert!(no_fall.rt50.is_nan() && kinds(&no_fall.warnings) == ["incomplete"]);
    assert_within(no_fall.peak_time + no_fall.rt90, 300.0 + 300.0 * cosine_reaches(0.9), 1.0);
    assert!(lost(190.0, 250.0).unwrap().time_to_peak.is_nan());
    let no_peak = measure(1.0, 80.0, Default::default(), |time| twitch_shape(time - 20.0, 100.0, 300.0)).unwrap();
    assert!(no_peak.amplitude.is_nan() && no_peak.baseline == 0.0 && kinds(&no_peak.warnings) == ["incomplete"]);
}

#[test]
fn a_doubtful_twitch_gets_a_warning() {
    let second_beat = spoiled(|time, value| value + 0.5 * twitch_shape(time - 450.0, 50.0, 100.0)).unwrap();
    assert_eq!(kinds(&second_beat.warnings), ["shape"]);
    assert_eq!(kinds(&spoiled(|_, value| value.max(5.2)).unwrap().warnings), ["clipped"]);
    let saturating = spoiled(|_, value| (4.0 * (value - 5.0)).tanh()).unwrap();
    assert!(saturating.warnings.iter().any(|warning| warning.message.contains("is flat")), "{saturating:?}");
    let shape = |time: f64| twitch_shape(time - 200.0, 100.0, 300.0);
    let mut draw = normal_draws(1);
    let noisy = measure(10.0, 1000.0, Default::default(), |time| shape(time) + 0.08 * draw()).unwrap();
    assert_eq!(kinds(&noisy.warnings), ["uncertain"]);
    assert_eq!(kinds(&measure(45.0, 1000.0, Default::default(), shape).unwrap().warnings), ["uncertain"]);
}

#[test]
fn neither_drift_nor_a_late_start_moves_the_baseline() {
    for slope in [-2e-4, 2e-4] {
        let found = spoiled(|time, value| value + slope * time).unwrap();
        assert_within(found.amplitude, 1.0, 0.005);
        assert_within(found.peak_time + found.rt90, 300.0 + 300.0 * cosine_reaches(0.9), 1.0);
    }
    let late = measure(1.0, 700.0, Default::default(), |time| twitch_shape(time + 40.0, 100.0, 300.0)).unwrap();
    assert_within(late.amplitude, 1.0, 1e-3);
    assert!(late.time_to_peak.is_nan());
}

#[test]
fn an_upstroke_within_one_sample_is_no_fault() {
    let transient = |time: f64| if time < 200.0 { 0.0 } else { (-(time - 200.0) / 150.0).exp() };
    let found = measure(10.0, 1200.0, Default::default(), transient).unwrap();
    assert!(found.left_out == 0 && kinds(&found.warnings) == ["uncertain"], "{found:?}");
    assert_within(found.rt50, 150.0 * 2f64.ln(), 10.0);
}

#[test]
fn one_wild_force_does_not_bend_a_hill_curve() {
    let mut draw = normal_draws(1);
    for row in 0..PCAS.len() {
        let mut forces = hill_curve(5.85, 3.0).map(|force| force + 0.01 * draw());
        forces[row] = if forces[row] < 0.5 { 1.0 } else { 0.0 };
        let curve = hill::fit(&PCAS, &forces, &Default::default()).unwrap();
        assert!(
            curve.left_out == 1 && curve.warnings[0].message.ends_with(&format!("at pCa {}.", PCAS[row])),
            "{curve:?}"
        );
        assert_within(curve.pca50, 5.85, 0.015);
        assert_within(curve.slope, 3.0, 0.3);
    }
}

#[test]
fn noise_that_grows_with_the_force_costs_no_points_and_leaves_the_errors_fair() {
    const CURVES: usize = 400;
    let mut draw = normal_draws(1);
    let mut noisy = || hill_curve(5.85, 3.0).map(|force| force * (1.0 + 0.04 * draw()) + 0.005 * draw());
    let all: Vec<hill::Curve> = (0..CURVES).map(|_| hill::fit(&PCAS, &noisy(), &Default::default()).unwrap()).collect();
    assert!(all.iter().filter(|curve| !curve.warnings.is_empty()).count() <= CURVES / 100);
    let total = |of: fn(&hill::Curve) -> f64| all.iter().map(|curve| of(curve).powi(2)).sum::<f64>();
    assert_within((total(|curve| curve.pca50 - 5.85) / total(|curve| curve.pca50_se)).sqrt(), 1.0, 0.35);
    assert_within((total(|curve| curve.slope - 3.0) / total(|curve| curve.slope_se)).sqrt(), 1.0, 0.35);
}

#[test]
fn forces_that_are_only_noise_give_no_curve_in_silence() {
    let mut draw = normal_draws(1);
    let outcomes: Vec<_> = (0..100).map(|_| hill::fit(&PCAS, &PCAS.map(|_| draw()), &Default::default())).collect();
    assert!(outcomes.iter().flatten().all(|curve| kinds(&curve.warnings).contains(&"undetermined")));
    assert!(
        outcomes
            .iter()
            .filter(|outcome| outcome.as_ref().is_err_and(|error| error.status == Status::Unmeasurable))
            .count()
            >= 95
    );
}

#[test]
fn a_hill_curves_standard_errors_are_its_scatter() {
    const CURVES: u64 = 1000;
    let mut draw = normal_draws(1);
    let mut noisy = || hill::fit(&PCAS, &hill_curve(5.85, 3.0).map(|force| force + 0.01 * draw()), &Default::default());
    let all: Vec<hill::Curve> = (0..CURVES).map(|_| noisy().unwrap()).collect();
    let total = |of: fn(&hill::Curve) -> f64| all.iter().map(|curve| of(curve).powi(2)).sum::<f64>();
    // The scatter has one degree of freedom for each curve, and the errors have seven.
    let tolerance = 4.0 * ((2.0 + 2.0 / 7.0) / CURVES as f64).sqrt();
    assert_within(total(|curve| curve.pca50 - 5.85) / total(|curve| curve.pca50_se), 1.0, tolerance);
    assert_within(total(|curve| curve.slope - 3.0) / total(|curve| curve.slope_se), 1.0, tolerance);
    assert!(all.iter().all(|curve| curve.warnings.is_empty()));
}

#[test]
fn forces_that_do_not_determine_a_curve_are_flagged_or_refused() {
    let fit = |pcas: &[f64], forces: &[f64]| hill::fit(pcas, forces, &Default::default());
    let step = PCAS.map(|pca| f64::from(pca < 5.95));
    let in_percent = hill::Options { baseline: Some(0.0), maximum: Some(1.0) };
    let wrong_maximum = hill::fit(&PCAS, &hill_curve(5.85, 3.0).map(|force| 100.0 * force), &in_percent);
    let no_plateau = fit(&PCAS[..8], &hill_curve(5.85, 2.0)[..8]);
    for curve in [wrong_maximum, no_plateau, fit(&PCAS, &step), fit(&PCAS[..5], &hill_curve(5.5, 2.0)[..5])] {
        assert_eq!(kinds(&curve.unwrap().warnings), ["undetermined"]);
    }
    assert_refused(fit(&PCAS, &[1.0; 11]), Status::BadValue, "a constant");
    assert_refused(fit(&[6.0, 6.0, 5.0, 5.0], &[0.0, 0.1, 1.0, 1.1]), Status::WrongShape, "4 different");
    assert_refused(fit(&[6.0, 5.0, 4.0, 300.0], &[0.0, 0.1, 1.0, 1.1]), Status::BadValue, "pCa");
}

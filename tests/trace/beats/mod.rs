//! Trains with a known beat.

mod faults;
pub mod simulated;
mod spoiled;

use proptest::prelude::*;
use swarmfit::error::{Result, Status};
use swarmfit::trace::Polarity;
use swarmfit::trace::beats::{Beats, Options, Stimulus, average};

use simulated::odd_value;

use crate::{assert_refused, assert_within, kinds, normal_draws, seeded, twitch_shape};

const RISE: f64 = 100.0;
const FALL: f64 = 250.0;

#[derive(Clone)]
struct Train {
    times: Vec<f64>,
    values: Vec<f64>,
}

impl Train {
    /// Twitches of height 1 on a rest of 0, until a second after the last starts.
    fn new(starts: &[f64], spacing: f64) -> Self {
        let times: Vec<f64> =
            (0..((starts[starts.len() - 1] + 1e3) / spacing) as u32).map(|row| f64::from(row) * spacing).collect();
        let value = |time: &f64| starts.iter().map(|start| twitch_shape(time - start, RISE, FALL)).sum();
        Self { values: times.iter().map(value).collect(), times }
    }

    fn map(mut self, mut change: impl FnMut(f64, f64) -> f64) -> Self {
        self.values.iter_mut().zip(&self.times).for_each(|(value, &time)| *value = change(time, *value));
        self
    }

    fn noisy(self, deviation: f64, seed: u64) -> Self {
        let mut draw = normal_draws(seed);
        self.map(|_, value| value + deviation * draw())
    }

    fn beats(&self, adjust: impl FnOnce(&mut Options)) -> Result<Beats> {
        let mut options = Options::default();
        adjust(&mut options);
        average(&self.times, &self.values, &options)
    }
}

fn regular(count: u32, period: f64) -> Vec<f64> {
    (0..count).map(|index| 400.0 + f64::from(index) * period).collect()
}

/// The greatest distance from the true twitch, whose age at time 0 is given, apart from its level.
fn misfit(beats: &Beats, age: f64) -> f64 {
    let errors: Vec<f64> =
        beats.times.iter().zip(&beats.mean).map(|(time, value)| value - twitch_shape(time + age, RISE, FALL)).collect();
    let level = errors.iter().sum::<f64>() / errors.len() as f64;
    errors.iter().map(|error| (error - level).abs()).max_by(f64::total_cmp).unwrap()
}

#[test]
fn irregular_beats_of_either_polarity_align_on_their_half_rise() {
    let starts = [400.0, 1133.3, 2051.7, 2790.1, 3901.9, 4650.4];
    for (polarity, sign) in [(Polarity::Up, 1.0), (Polarity::Down, -1.0)] {
        let beats = Train::new(&starts, 5.0).map(|_, value| 7.0 + sign * value).beats(|_| {}).unwrap();
        assert!(beats.polarity == polarity && beats.zeros.len() == 6 && beats.warnings.is_empty());
        beats.zeros.iter().zip(starts).for_each(|(&zero, start)| assert_within(zero, start + RISE / 2.0, 0.1));
        assert_within(misfit(&beats, RISE / 2.0), 0.0, 0.002);
        assert_within(beats.mean[0], sign * 7.0, 1e-3);
    }
}

#[test]
fn drift_larger_than_the_beats_is_removed() {
    type Drift = fn(f64) -> f64;
    let drifts: [(Drift, f64); 3] = [
        (|time| time / 2000.0, 0.003),
        (|time| 3.0 * (-time / 8000.0).exp(), 0.005),
        (|time| 1.5 * (time / 3000.0).sin(), 0.01),
    ];
    for (drift, tolerance) in drifts {
        let train = Train::new(&regular(30, 803.0), 2.0).map(|time, value| drift(time) - value);
        let beats = train.beats(|_| {}).unwrap();
        assert!(beats.zeros.len() == 30 && beats.polarity == Polarity::Down && beats.warnings.is_empty());
        assert_within(misfit(&beats, RISE / 2.0), 0.0, tolerance);
        assert!(beats.standard_error.iter().all(|&se| se < tolerance));
        let kept = train.beats(|options| options.keep_drift = true).unwrap();
        assert!(kept.standard_error.iter().all(|&se| se > 0.1));
    }
}

#[test]
fn a_stimulus_gives_the_plain_mean_and_standard_error_of_the_samples() {
    let starts: Vec<f64> = (0..9).map(|index| 800.0 * f64::from(index)).collect();
    let train = Train::new(&starts, 4.0).noisy(0.05, 1);
    for stimulus in [Stimulus::Period(800.0), Stimulus::Times(starts.clone())] {
        let beats = train.beats(|options| (options.stimulus, options.keep_drift) = (Some(stimulus), true)).unwrap();
        assert_eq!((&beats.times[..], &beats.zeros, beats.period), (&train.times[..200], &starts, 800.0));
        beats.each.iter().zip(&train.values).for_each(|(&found, &sample)| assert_within(found, sample, 1e-12));
        for row in 0..200 {
            let samples = (0..9).map(|beat| train.values[200 * beat + row]);
            let (sum, squares) =
                samples.fold((0.0, 0.0), |(sum, squares), value| (sum + value, squares + value * value));
            assert_within(beats.mean[row], sum / 9.0, 1e-12);
            assert_within(beats.standard_error[row], ((squares - sum * sum / 9.0) / 72.0).sqrt(), 1e-10);
        }
    }
}

#[test]
fn the_standard_error_is_the_scatter_of_the_mean_over_recordings() {
    const RECORDINGS: u64 = 200;
    let clean = Train::new(&regular(12, 803.0), 10.0).map(|time, value| value + time / 1e4);
    let all: Vec<Beats> = (0..RECORDINGS)
        .map(|seed| clean.clone().noisy(0.05, seed).beats(|options| options.window = Some([-100.0, 500.0])).unwrap())
        .collect();
    let average = |of: &dyn Fn(&Beats) -> f64| all.iter().map(of).sum::<f64>() / RECORDINGS as f64;
    // At the peak, halfway down and at rest.
    for row in [15, 28, 55] {
        let centre = average(&|beats| beats.mean[row]);
        let ratio =
            average(&|beats| (beats.mean[row] - centre).powi(2)) / average(&|beats| beats.standard_error[row].powi(2));
        assert_within(ratio, 1.0, 4.0 * (2.0 / RECORDINGS as f64).sqrt());
    }
}

#[test]
fn hum_spikes_and_alternans_change_no_count() {
    let train = Train::new(&regular(10, 800.0), 1.0);
    let hum = train.clone().map(|time, value| value + 0.3 * (time * std::f64::consts::TAU * 0.06).sin());
    let spikes = train.clone().map(|time, value| if (390.0..395.0).contains(&(time % 800.0)) { -20.0 } else { value });
    let alternans = train.clone().map(|time, value| if (time - 200.0) % 1600.0 < 800.0 { value } else { 0.55 * value });
    for train in [hum, spikes, alternans, train.noisy(0.5, 1)] {
        let beats = train.beats(|_| {}).unwrap();
        assert_eq!((beats.zeros.len(), beats.polarity), (10, Polarity::Up));
        assert_within(beats.period, 800.0, 20.0);
    }
}

#[test]
fn a_threshold_finds_small_beats() {
    let train = Train::new(&regular(8, 800.0), 5.0)
        .map(|time, value| if (2700.0..3300.0).contains(&time) { 0.2 * value } else { value });
    let count = |threshold| train.beats(|options| options.threshold = threshold).unwrap().zeros.len();
    assert_eq!([count(None), count(Some(0.1))], [7, 8]);
}

#[test]
fn short_gaps_are_bridged_and_long_ones_cost_their_beat() {
    let is_lost = |time: f64| time % 335.0 == 0.0 || (2150.0..2300.0).contains(&time);
    let train = Train::new(&regular(8, 800.0), 5.0).map(|time, value| if is_lost(time) { f64::NAN } else { value });
    let beats = train.beats(|_| {}).unwrap();
    assert_eq!((beats.zeros.len(), beats.left_out.len()), (7, 1));
    assert_within(misfit(&beats, RISE / 2.0), 0.0, 0.003);
}

#[test]
fn doubtful_trains_get_a_warning() {
    let train = Train::new(&regular(10, 800.0), 5.0);
    let paced = |period: f64| train.beats(|options| options.stimulus = Some(Stimulus::Period(period)));
    assert_refused(paced(700.0), Status::Unmeasurable, "about every 800 ms");
    assert!(paced(805.0).unwrap().warnings[0].message.contains("delay from a stimulus"));
    let late = Train::new(&regular(10, 800.0).iter().map(|start| start + 300.0).collect::<Vec<_>>(), 5.0);
    let out_of_phase = late.beats(|options| options.stimulus = Some(Stimulus::Period(800.0))).unwrap();
    assert!(out_of_phase.warnings.iter().any(|warning| warning.message.contains("not at rest")));
    let rundown = train.clone().map(|time, value| value * (1.0 - time / 14e3));
    assert_eq!(kinds(&rundown.beats(|_| {}).unwrap().warnings), ["unlike"]);
    let sine = train.map(|time, _| (time / 100.0).sin());
    assert_eq!(kinds(&sine.beats(|_| {}).unwrap().warnings), ["polarity"]);
    assert!(sine.beats(|options| options.polarity = Polarity::Down).unwrap().warnings.is_empty());
    let single = Train::new(&[400.0], 5.0).beats(|_| {}).unwrap();
    assert!(kinds(&single.warnings) == ["single"] && single.standard_error[0].is_nan());
    assert_within(misfit(&single, RISE / 2.0), 0.0, 0.003);
}

#[test]
fn what_has_no_beats_or_bad_options_is_refused() {
    let train = Train::new(&regular(5, 800.0), 5.0);
    let flat = train.clone().map(|_, _| 3.0);
    let ramp = train.clone().map(|time, _| 0.37 * time);
    for empty in (0..20).map(|seed| flat.clone().noisy(1.0, seed)).chain([flat.clone(), ramp]) {
        assert_refused(empty.beats(|_| {}), Status::Unmeasurable, "No beat stands clear of the noise");
    }
    for (stimulus, status, words) in [
        (Stimulus::Period(0.8), Status::BadValue, "in ms"),
        (Stimulus::Period(f64::NAN), Status::BadValue, "NaN"),
        (Stimulus::Times(vec![900.0, 100.0]), Status::TimeNotIncreasing, "Time 2 of Stimulus"),
        (Stimulus::Times(vec![1e5, 2e5]), Status::BadValue, "within the trace"),
    ] {
        assert_refused(train.beats(|options| options.stimulus = Some(stimulus)), status, words);
    }
    for window in [[5.0, 0.0], [0.0, 1e300], [f64::NAN, 1.0], [5000.0, 5100.0]] {
        assert_refused(train.beats(|options| options.window = Some(window)), Status::BadValue, "Window");
    }
    let far: Vec<f64> = (0..20).map(f64::from).chain([1e12]).collect();
    assert_refused(average(&far, &[0.0; 21], &Options::default()), Status::TooLarge, "gaps");
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn every_beat_of_a_random_train_is_found(
        (count, period, spacing) in (2..15u32, 420.0..1400.0, 1.0..20.0),
        (scale, is_down, slope, noise, seed) in (-9.0..9.0, any::<bool>(), -3e-4..3e-4, 0.0..0.08, any::<u64>()),
    ) {
        let starts = regular(count, period);
        let factor = if is_down { -1.0 } else { 1.0 } * 10f64.powf(scale);
        let train = Train::new(&starts, spacing).noisy(noise, seed);
        let train = train.map(|time, value| factor * (5.0 + value + slope * time));
        let beats = train.beats(|options| options.window = Some([-100.0, 300.0])).unwrap();
        prop_assert_eq!((beats.polarity == Polarity::Down, beats.zeros.len()), (is_down, starts.len()));
        // Noise moves a half rise by its size over the steepness there.
        let tolerance = 2.0 + 5.0 * noise / (std::f64::consts::FRAC_PI_2 / RISE);
        beats.zeros.iter().zip(starts).for_each(|(&zero, start)| assert_within(zero, start + RISE / 2.0, tolerance));
    }

    #[test]
    fn any_samples_are_averaged_or_refused(
        rows in prop::collection::vec((prop_oneof![30 => Just(1.0), 1 => 1e-9..30.0], odd_value()), 0..160),
        (period, threshold) in (prop::option::of(3.0..40.0), prop::option::of(0.1..3.0)),
        (beat_period, beat_height) in (4.0..60.0, prop_oneof![Just(0.0), 0.0..100.0]),
        window in prop::option::of((-30.0..10.0, 1.0..60.0)),
    ) {
        let times: Vec<f64> = rows.iter().scan(0.0, |time, (step, _)| { *time += step; Some(*time) }).collect();
        let beat = |time: f64| beat_height * twitch_shape(time % beat_period, beat_period / 5.0, beat_period / 3.0);
        let values: Vec<f64> = rows.iter().zip(&times).map(|(row, &time)| row.1 + beat(time)).collect();
        let window = window.map(|(start, length)| [start, start + length]);
        let options = Options { stimulus: period.map(Stimulus::Period), threshold, window, ..Default::default() };
        if let Ok(beats) = average(&times, &values, &options) {
            prop_assert_eq!(beats.each.len(), beats.times.len() * beats.zeros.len());
            prop_assert!(beats.each.iter().chain(&beats.times).all(|value| value.is_finite()));
        }
    }
}

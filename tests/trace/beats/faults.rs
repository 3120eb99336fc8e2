//! What is said about each kind of fault in a train.

use swarmfit::error::Status;
use swarmfit::trace::beats::{BeatFault, Beats, Stimulus};
use swarmfit::trace::faults::{BadStretch, SampleFault};

use super::{FALL, RISE, Train, misfit, regular};
use crate::{assert_refused, assert_within, kinds, twitch_shape};

/// Twelve beats that start at 400, 1200, ... ms, with a little noise, after `change` has spoiled them.
fn spoiled(change: impl FnMut(f64, f64) -> f64) -> Train {
    Train::new(&regular(12, 800.0), 5.0).noisy(0.005, 1).map(change)
}

/// Found by their own rises and by their stimuli, each with the twitch's age at time 0.
fn both_ways(train: &Train) -> [(Beats, f64); 2] {
    let paced = train.beats(|options| options.stimulus = Some(Stimulus::Times(regular(12, 800.0))));
    [(train.beats(|_| {}).unwrap(), RISE / 2.0), (paced.unwrap(), 0.0)]
}

/// The number of the beat in whose period each left-out one falls, and the reason.
fn left_out(beats: &Beats) -> Vec<(u32, BeatFault)> {
    beats.left_out.iter().map(|beat| (((beat.time - 390.0) / 800.0) as u32, beat.fault)).collect()
}

fn in_beat(number: u32, time: f64) -> bool {
    ((time - 400.0) / 800.0).floor() == f64::from(number)
}

#[test]
fn a_dark_frame_is_bridged_and_costs_no_beat() {
    for (beats, age) in both_ways(&spoiled(|time, value| if time == 2100.0 { -20.0 } else { value })) {
        assert_eq!(beats.bad_stretches, [BadStretch { start: 2100.0, end: 2100.0, fault: SampleFault::Outlier }]);
        assert!(beats.zeros.len() == 12 && kinds(&beats.warnings) == ["leftOut"]);
        assert!(beats.warnings[0].message.contains("at 2100 ms"));
        assert_within(misfit(&beats, age), 0.0, 0.01);
    }
}

#[test]
fn each_spoiled_beat_is_left_out_with_its_reason() {
    use BeatFault::*;
    type Case = (fn(f64, f64) -> f64, &'static [(u32, BeatFault)], Option<SampleFault>);
    let cases: [Case; 9] = [
        (
            |time, value| if (2850.0..3000.0).contains(&time) { f64::NAN } else { value },
            &[(3, Gap)],
            Some(SampleFault::Missing),
        ),
        (
            |time, value| if (2850.0..3000.0).contains(&time) { 0.5 } else { value },
            &[(3, Gap)],
            Some(SampleFault::Frozen),
        ),
        (
            |time, value| if (2850.0..3100.0).contains(&time) { 3.0 * (time * time).sin() } else { value },
            &[(3, Gap)],
            Some(SampleFault::Erratic),
        ),
        (|time, value| if time > 3000.0 { value + 5.0 } else { value }, &[(3, Gap)], Some(SampleFault::Step)),
        (|time, value| if in_beat(3, time) { (1.25 * value).min(1.05) } else { value }, &[(3, Clipped)], None),
        (|time, value| value - twitch_shape(time - 2800.0, RISE, FALL), &[(3, Missed)], None),
        (|time, value| value + 0.7 * twitch_shape(time - 3050.0, RISE, FALL), &[(3, Overlapped), (3, Extra)], None),
        (|time, value| value + 0.2 * twitch_shape(time - 3150.0, 60.0, 60.0), &[(3, Shape)], None),
        (|time, value| if in_beat(3, time) { 1.6 * value } else { value }, &[(3, Height)], None),
    ];
    for (change, expected, bad_samples) in cases {
        for (beats, age) in both_ways(&spoiled(change)) {
            assert_eq!(left_out(&beats), expected, "{:?}", beats.warnings);
            assert_eq!(beats.bad_stretches.first().map(|stretch| stretch.fault), bad_samples);
            assert!(beats.zeros.len() == 11 && kinds(&beats.warnings) == ["leftOut"], "{:?}", beats.warnings);
            assert_within(beats.period, 800.0, 1.0);
            assert_within(misfit(&beats, age), 0.0, 0.01);
        }
    }
}

#[test]
fn alternans_of_any_depth_keeps_its_beats_and_is_reported() {
    for small in [0.1, 0.3, 0.35, 0.4, 0.7, 0.9] {
        for first_small in [0, 1] {
            let is_small = |time: f64| (0..12).any(|number| number % 2 == first_small && in_beat(number, time));
            for (beats, _) in both_ways(&spoiled(|time, value| if is_small(time) { small * value } else { value })) {
                assert!(
                    beats.zeros.len() == 12 && kinds(&beats.warnings) == ["alternans"],
                    "{small}: {:?}",
                    beats.warnings
                );
                assert_within(beats.alternans_ratio(), 1.0 - small, 0.01);
                assert_within(beats.amplitudes[first_small as usize], small, 0.02);
                assert_within(beats.period, 800.0, 5.0);
            }
        }
    }
}

#[test]
fn a_cell_that_answers_every_second_stimulus_keeps_its_whole_twitch() {
    let train = Train::new(&regular(8, 500.0), 5.0).noisy(0.005, 1);
    let beats = train.beats(|options| options.stimulus = Some(Stimulus::Times(regular(16, 250.0)))).unwrap();
    assert!(beats.zeros == regular(8, 500.0) && beats.alternans.is_none(), "{:?}", beats.warnings);
    assert!(beats.left_out.len() == 8 && beats.left_out.iter().all(|beat| beat.fault == BeatFault::Missed));
    assert_within(misfit(&beats, 0.0), 0.0, 0.01);
}

#[test]
fn stimuli_bring_out_beats_that_are_lost_in_the_noise() {
    let train = Train::new(&regular(150, 800.0), 20.0).noisy(1.0, 1);
    let beats = train.beats(|options| options.stimulus = Some(Stimulus::Times(regular(150, 800.0)))).unwrap();
    assert!(beats.zeros.len() == 150 && beats.warnings.is_empty(), "{:?}", beats.warnings);
    assert_within(misfit(&beats, 0.0), 0.0, 4.0 / 150f64.sqrt());
}

#[test]
fn a_train_whose_peaks_are_all_clipped_is_refused() {
    assert_refused(spoiled(|_, value| value.min(0.9)).beats(|_| {}), Status::Unmeasurable, "a clipped peak at");
}

#[test]
fn many_lost_frames_cost_no_beat() {
    // Every seventh frame is zero, far below the signal or within its range.
    for rest in [20.0, 0.0] {
        let train = spoiled(|time, value| if time % 35.0 == 0.0 { 0.0 } else { rest + value });
        for (beats, age) in both_ways(&train) {
            assert!(beats.zeros.len() == 12 && kinds(&beats.warnings) == ["leftOut"], "{:?}", beats.warnings);
            assert_within(misfit(&beats, age), 0.0, 0.01);
        }
    }
}

#[test]
fn a_clipped_rest_and_beats_that_overlap_unevenly_get_a_warning() {
    assert_eq!(kinds(&spoiled(|_, value| value.max(0.2)).beats(|_| {}).unwrap().warnings), ["clipped"]);
    let bigeminy = spoiled(|time, value| value + twitch_shape((time - 400.0) % 800.0 - 280.0, RISE, FALL));
    let warnings = bigeminy.beats(|_| {}).unwrap().warnings;
    assert!(kinds(&warnings).contains(&"unlike"), "{warnings:?}");
}

#[test]
fn alternans_that_starts_halfway_has_its_own_depth() {
    let is_small = |time: f64| time > 10e3 && (time - 400.0) % 1600.0 > 800.0;
    let train =
        Train::new(&regular(24, 800.0), 5.0).map(|time, value| if is_small(time) { 0.3 * value } else { value });
    let beats = train.noisy(0.005, 1).beats(|_| {}).unwrap();
    assert!(beats.zeros.len() == 24 && kinds(&beats.warnings) == ["alternans"], "{:?}", beats.warnings);
    assert_within(beats.alternans_ratio(), 0.7, 0.1);
}

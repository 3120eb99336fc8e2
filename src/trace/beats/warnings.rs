//! What the user is told about a train.

use strum::VariantArray;

use super::screening::BeatFault;
use super::train::Train;
use super::{Alternans, Beats, LeftOutBeat};
use crate::error::{Warning, brief};
use crate::trace::Polarity;
use crate::trace::faults::{BadStretch, describe, list_of_times};
use crate::trace::signal::{median, quantile, range, steps};

/// Beats differ too much to have one mean if their heights spread over this share of the usual one,
const HEIGHT_SPREAD: f64 = 0.4;
/// or if their latencies spread over this many times the rise from a quarter to three quarters, which slows the mean
/// rise by 5%.
const LATENCY_SPREAD: f64 = 0.6;
/// Beats that overlap do so unevenly if their intervals spread over this share of the period.
const INTERVAL_SPREAD: f64 = 0.3;
/// Among fewer sound beats than this, one that is spoiled may pass unnoticed.
const LEAST_TO_OUTVOTE: usize = 4;
/// A mean beat that is this share of its height above its lowest at the stimulus was under way before it.
const ACTIVE_AT_STIMULUS: f64 = 0.3;

pub fn all(beats: &Beats, train: &Train, inner_stretches: &[BadStretch]) -> Vec<Warning> {
    let warnings = [
        left_out(beats, inner_stretches),
        beats.alternans.map(|alternans| self::alternans(&alternans, beats)),
        polarity(train),
        single(beats),
        unlike(beats, train),
    ];
    warnings.into_iter().flatten().collect()
}

/// Says which beats were left out and why, as in "missed at 2000, 5000 ms; clipped at 7000 ms".
pub fn describe_beats(beats: &[LeftOutBeat]) -> String {
    let describe_fault = |&fault: &BeatFault| {
        let reason = match fault {
            BeatFault::Incomplete => "cut short by an end of the record",
            BeatFault::Gap => "too many bad samples",
            BeatFault::Clipped => "a clipped peak",
            BeatFault::Missed => "a missed beat",
            BeatFault::Extra => "an extra beat",
            BeatFault::Overlapped => "overlapped by another beat",
            BeatFault::Shape => "a shape unlike the others",
            BeatFault::Height => "a height unlike the others",
        };
        let times = beats.iter().filter(|beat| beat.fault == fault).map(|beat| brief(beat.time));
        Some(format!("{reason} at {}", list_of_times(times)?))
    };
    BeatFault::VARIANTS.iter().filter_map(describe_fault).collect::<Vec<_>>().join("; ")
}

/// Every record cuts a beat short at its ends, so that alone gets no warning.
fn left_out(beats: &Beats, stretches: &[BadStretch]) -> Option<Warning> {
    let spoiled: Vec<LeftOutBeat> =
        beats.left_out.iter().copied().filter(|beat| beat.fault != BeatFault::Incomplete).collect();
    let mut sentences = Vec::new();
    if !stretches.is_empty() {
        sentences.push(format!("Bad samples were not used: {}.", describe(stretches)));
    }
    if !spoiled.is_empty() {
        let (kept, count) = (beats.zeros.len(), spoiled.len());
        sentences.push(format!(
            "The mean is of {kept} of {} beats. Left out: {}.",
            kept + count,
            describe_beats(&spoiled)
        ));
    }
    (!sentences.is_empty()).then(|| Warning { identifier: c"swarmfit:beats:leftOut", message: sentences.join(" ") })
}

fn alternans(alternans: &Alternans, beats: &Beats) -> Warning {
    Warning {
        identifier: c"swarmfit:beats:alternans",
        message: format!(
            "{} of the {} beats alternate in height, between {} and {}: an alternans ratio of {:.2}. The mean beat \
             lies between the large and the small ones. To measure them apart, sort the single beats by their \
             amplitudes.",
            alternans.beats,
            beats.zeros.len(),
            brief(alternans.large),
            brief(alternans.small),
            alternans.ratio()
        ),
    }
}

fn polarity(train: &Train) -> Option<Warning> {
    (!train.is_polarity_clear).then(|| Warning {
        identifier: c"swarmfit:beats:polarity",
        message: format!(
            "The trace looks much the same upside down. Its beats were taken to point {}; give Polarity.",
            if train.polarity == Polarity::Up { "up" } else { "down" }
        ),
    })
}

fn single(beats: &Beats) -> Option<Warning> {
    (beats.zeros.len() == 1).then(|| Warning {
        identifier: c"swarmfit:beats:single",
        message: "Only one whole and sound beat was found, so it has no standard error. If there are smaller beats, \
            give Threshold."
            .into(),
    })
}

/// The distance from the tenth to the ninetieth percentile.
fn spread(values: &[f64]) -> f64 {
    let [low, high] = [0.1, 0.9].map(|share| quantile(values.iter().copied(), share).unwrap_or(0.0));
    high - low
}

fn is_unevenly_fused(beats: &Beats, train: &Train) -> bool {
    let intervals: Vec<f64> = steps(&beats.zeros).collect();
    let is_uneven = train.timing.rhythm.is_some_and(|rhythm| !rhythm.is_regular)
        && spread(&intervals) > INTERVAL_SPREAD * beats.period;
    is_uneven
        && train.timing.duration.is_finite()
        && train.timing.interval.is_some_and(|interval| interval < train.timing.duration)
}

/// Warns where the mean may stand for none of the beats.
fn unlike(beats: &Beats, train: &Train) -> Option<Warning> {
    let (kept, height) = (beats.zeros.len(), range(&beats.mean));
    let doubted = beats
        .left_out
        .iter()
        .filter(|beat| matches!(beat.fault, BeatFault::Shape | BeatFault::Height | BeatFault::Clipped))
        .count();
    // Noise alone spreads the heights and the latencies by about this much.
    let noise = 4.0 * train.comparison.usual_scatter();
    let height_spread = spread(&beats.amplitudes) / median(beats.amplitudes.iter().copied()).unwrap_or(height);
    let rise = train.timing.profile.map_or(f64::INFINITY, |profile| profile.rise);
    let latency_spread = spread(&train.latencies);
    let lowest = train.comparison.template.iter().copied().fold(0.0, f64::min);
    let spoiled = beats
        .left_out
        .iter()
        .filter(|beat| !matches!(beat.fault, BeatFault::Incomplete | BeatFault::Missed | BeatFault::Extra))
        .count();
    let reason = if doubted >= kept || spoiled >= kept && kept < LEAST_TO_OUTVOTE {
        format!("Only {kept} of the {} whole beats seem sound, so they may not be typical.", kept + spoiled)
    } else if train.timing.lead == 0.0 && -lowest > ACTIVE_AT_STIMULUS * range(&train.comparison.template) {
        "The beats are not at rest when the stimuli come. If the first stimulus is not at a multiple of the period, \
         give Stimulus as times."
            .into()
    } else if is_unevenly_fused(beats, train) {
        "Some beats start before the one before them has relaxed, and others later, so the mean mixes unlike beats \
         and may cut off their relaxation."
            .into()
    } else if latency_spread > (LATENCY_SPREAD + 2.0 * noise) * rise + 1.0 {
        let spread = brief((latency_spread * train.grid.spacing).round());
        format!(
            "The delay from a stimulus to its beat varies by {spread} ms, which blurs the mean. Check Stimulus, or \
             leave it out."
        )
    } else if beats.alternans.is_none() && height_spread > HEIGHT_SPREAD + noise {
        format!(
            "The heights of the beats spread over {:.0}% of their median, so the mean may stand for none of them.",
            100.0 * height_spread
        )
    } else {
        return None;
    };
    Some(Warning { identifier: c"swarmfit:beats:unlike", message: format!("{reason} Look at the single beats.") })
}

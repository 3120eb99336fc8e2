//! What the user is told about a twitch.

use super::Twitch;
use super::outline::Outline;
use crate::error::{Warning, brief};
use crate::trace::faults::{BadStretch, describe, doubt_floor};

/// A measure whose standard error is a larger share of it gets a warning.
const ROUGH_SHARE: f64 = 0.05;
/// With fewer samples than this from the onset to the peak, neither can be placed to within that share.
const LEAST_RISE_SAMPLES: f64 = 3.0;

/// `errors` are the standard errors of the amplitude, the time to peak, RT50 and RT90.
pub fn all(twitch: &Twitch, outline: &Outline, stretches: &[BadStretch], errors: [f64; 4]) -> Vec<Warning> {
    let warnings = [
        bad_samples(twitch, stretches),
        unknowns(twitch),
        doubt_floor(outline.values, c"swarmfit:metrics:clipped"),
        shape(outline, twitch),
        roughness(outline, twitch, errors),
    ];
    warnings.into_iter().flatten().collect()
}

impl Twitch {
    /// The measures that users report, under the names that the scripts give them.
    fn named_measures(&self) -> [(&'static str, f64); 4] {
        [("amplitude", self.amplitude), ("timeToPeak", self.time_to_peak), ("rt50", self.rt50), ("rt90", self.rt90)]
    }
}

fn bad_samples(twitch: &Twitch, stretches: &[BadStretch]) -> Option<Warning> {
    (twitch.left_out > 0).then(|| Warning {
        identifier: c"swarmfit:metrics:leftOut",
        message: format!("Bad samples were left out: {}.", describe(stretches)),
    })
}

fn unknowns(twitch: &Twitch) -> Option<Warning> {
    let unknown: Vec<&str> =
        twitch.named_measures().into_iter().filter(|(_, measure)| measure.is_nan()).map(|(name, _)| name).collect();
    (!unknown.is_empty()).then(|| Warning {
        identifier: c"swarmfit:metrics:incomplete",
        message: format!("The trace does not hold the whole twitch, which leaves NaN in {}.", unknown.join(", ")),
    })
}

fn shape(outline: &Outline, twitch: &Twitch) -> Option<Warning> {
    let message = match outline.departure(twitch.peak_time + twitch.rt90) {
        Some((time, share)) => format!(
            "Near {} ms the trace departs from one rise and one fall by {:.0}% of its height. If that is an artefact \
             or another beat, the measures may be wrong. Set those samples to NaN.",
            brief(time),
            100.0 * share
        ),
        None if twitch.rt90.is_nan() && outline.ends_at_raised_rest() => "The trace comes to rest well above its \
            baseline. If its level stepped or drifted during the twitch, all the measures may be wrong."
            .into(),
        None if outline.has_flat_top() => "The top of the twitch is flat, as when a signal saturates. The amplitude \
            may be too low, and the time of the peak, on which the other times depend, is uncertain."
            .into(),
        None => return None,
    };
    Some(Warning { identifier: c"swarmfit:metrics:shape", message })
}

fn roughness(outline: &Outline, twitch: &Twitch, errors: [f64; 4]) -> Option<Warning> {
    let shares =
        twitch.named_measures().into_iter().zip(errors).map(|((name, measure), error)| (name, error / measure.abs()));
    let rough: Vec<String> = shares
        .filter(|&(_, share)| share > ROUGH_SHARE)
        .map(|(name, share)| format!("{name} by about {:.0}%", (100.0 * share).min(100.0)))
        .collect();
    let message = if twitch.peak_time - twitch.onset < LEAST_RISE_SAMPLES * outline.spacing {
        format!(
            "The rise takes fewer than {LEAST_RISE_SAMPLES} samples, so the peak may fall between them, and each time \
             is uncertain by up to {} ms.",
            brief(outline.spacing)
        )
    } else if !rough.is_empty() {
        format!("Noise leaves these measures uncertain: {}. A mean of more beats would help.", rough.join(", "))
    } else {
        return None;
    };
    Some(Warning { identifier: c"swarmfit:metrics:uncertain", message })
}

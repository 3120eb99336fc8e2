//! The height and the timing of one twitch.

mod baseline;
mod outline;
mod peak;
mod result;
mod steps;
mod warnings;

pub use result::Twitch;

use baseline::Baseline;
use outline::Outline;
use peak::Peak;

use super::faults::{BadStretch, Ceiling, SampleFault, Samples, describe};
use super::noise::holds_a_twitch;
use super::signal::extremes;
use super::{Polarity, beats};
use crate::error::{Error, Result, Status, brief, check_within};

const LEAST_ROWS: usize = 3;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// The time from which the time to peak counts. By default the onset.
    pub stimulus: Option<f64>,
    /// By default the median before the onset.
    pub baseline: Option<f64>,
    pub polarity: Polarity,
}

/// NaN is a missing value. A trace that holds only noise, or whose peak is lost, is `Status::Unmeasurable`.
pub fn measure(times: &[f64], values: &[f64], options: &Options) -> Result<Twitch> {
    for (name, number) in [("Stimulus", options.stimulus), ("Baseline", options.baseline)] {
        number.map_or(Ok(()), |number| check_within(name, number, -1e100..=1e100))?;
    }
    let samples = Samples::screen(times, values, LEAST_ROWS)?;
    let plain = measure_samples(samples.clone(), values, options);
    let is_sound = |twitch: &Result<Twitch>| {
        twitch.as_ref().is_ok_and(|twitch| twitch.warnings.len() == usize::from(twitch.left_out > 0))
    };
    // A stretch that is much noisier than the rest is lost tracking if a sound twitch remains without it.
    let calmer = samples.without_noisy_stretches(LEAST_ROWS).map(|calmer| measure_samples(calmer, values, options));
    let is_better =
        |calmer: &Result<Twitch>| is_sound(calmer) && (!is_sound(&plain) || is_other_twitch(calmer, &plain));
    calmer.filter(is_better).unwrap_or(plain)
}

fn is_other_twitch(a: &Result<Twitch>, b: &Result<Twitch>) -> bool {
    matches!((a, b), (Ok(a), Ok(b)) if (a.peak_time - b.peak_time).abs() > a.rt50)
}

/// `recorded` are the values as they came.
fn measure_samples(mut samples: Samples, recorded: &[f64], options: &Options) -> Result<Twitch> {
    steps::leave_out_beyond(&mut samples, options.polarity, LEAST_ROWS)?;
    let sign = options.polarity.or_by(outline::upwardness(&samples.values, options.baseline)).sign();
    samples.values.iter_mut().for_each(|value| *value *= sign);
    let (low, high) = extremes(&samples.values);
    if low == high || options.baseline.is_some_and(|baseline| sign * baseline >= high) {
        return Err(no_twitch("its values never leave their baseline", &samples));
    }
    if let Some(ceiling) = Ceiling::of(&samples.values).filter(|ceiling| ceiling.clips(&samples.values, high - low)) {
        samples.leave_out(&ceiling.runs(&samples.values), SampleFault::Clipped, LEAST_ROWS);
    }
    let drift = baseline::linear_drift(&samples.times, &samples.values).filter(|_| options.baseline.is_none());
    if let Some(drift) = drift {
        samples.values.iter_mut().zip(&samples.times).for_each(|(value, &time)| *value -= drift.at(time));
    }
    let outline = Outline::of(&samples.times, &samples.values);
    check_one_twitch(&outline, &samples, recorded)?;
    measure_outline(&outline, &samples, options, sign)
}

fn no_twitch(reason: &str, samples: &Samples) -> Error {
    let left_out = match samples.rejected() {
        0 => String::new(),
        _ => format!(" These were left out: {}.", describe(&samples.bad_stretches())),
    };
    Status::Unmeasurable.error(format!("No twitch stands clear of the noise in trace: {reason}.{left_out}"))
}

/// Refuses noise, and a train, whose twitches would be measured across each other.
fn check_one_twitch(outline: &Outline, samples: &Samples, recorded: &[f64]) -> Result<()> {
    let (is_clear, rival) = (holds_a_twitch(&samples.values), outline.rival_peak());
    if is_clear && rival.is_none() {
        return Ok(());
    }
    // Noise has many peaks too, so a train is named only where its beats can be told from noise.
    let is_train = || {
        beats::average(samples.all_times, recorded, &Default::default())
            .is_ok_and(|beats| beats.zeros.len() + beats.left_out.len() > 1)
    };
    if !is_clear && !is_train() {
        return Err(no_twitch("the values scatter too much about one rise and one fall", samples));
    }
    let mut peaks = [Some(outline.top), rival].map(|index| index.map(|index| samples.times[index]));
    peaks.sort_by(|a, b| a.partial_cmp(b).expect("times are finite"));
    let got = match peaks {
        [Some(first), Some(second)] => format!("peaks near {} and {} ms", brief(first), brief(second)),
        _ => "several".into(),
    };
    Err(Status::BadValue.error(format!("trace must be one twitch; got {got}. swarmfit.beats averages a train.")))
}

fn measure_outline(outline: &Outline, samples: &Samples, options: &Options, sign: f64) -> Result<Twitch> {
    let stretches = samples.bad_stretches();
    if let Some(gap) = outline.gap_at_peak() {
        return Err(lost_peak(gap, &stretches));
    }
    let peak = Peak::of(outline);
    let baseline = match options.baseline {
        Some(level) => Baseline { level: sign * level, error: 0.0 },
        None => Baseline::of(outline, &peak),
    };
    let amplitude = peak.value - baseline.level;
    if amplitude <= 0.0 {
        return Err(no_twitch("its values never leave their baseline", samples));
    }
    let onset = outline.onset(baseline.level, amplitude);
    let relaxation = |share: f64| {
        let level_error = ((1.0 - share) * peak.value_error).hypot(share * baseline.error);
        let (time, error) = outline.fall_through(peak.value - share * amplitude, level_error);
        (time - peak.time, error.hypot(peak.time_error))
    };
    let ((rt50, rt50_error), (rt90, rt90_error)) = (relaxation(0.5), relaxation(0.9));
    let known = |measure: f64| if outline.reaches_peak() { measure } else { f64::NAN };
    let mut twitch = Twitch {
        baseline: sign * baseline.level,
        peak: known(sign * peak.value),
        amplitude: known(amplitude),
        onset: known(onset),
        peak_time: known(peak.time),
        time_to_peak: known(peak.time - options.stimulus.unwrap_or(onset)),
        rt50,
        rt90,
        left_out: samples.rejected(),
        warnings: Vec::new(),
    };
    let onset_error = if options.stimulus.is_some() { 0.0 } else { outline.onset_error(baseline.error) };
    let errors = [
        peak.value_error.hypot(baseline.error).hypot(outline.wander),
        peak.time_error.hypot(onset_error),
        rt50_error,
        rt90_error,
    ];
    twitch.warnings = warnings::all(&twitch, outline, &stretches, errors);
    Ok(twitch)
}

fn lost_peak([start, end]: [f64; 2], stretches: &[BadStretch]) -> Error {
    let causes: Vec<BadStretch> =
        stretches.iter().copied().filter(|stretch| stretch.start > start && stretch.end < end).collect();
    let cause = match causes.is_empty() {
        true => format!("no samples from {} to {} ms", brief(start), brief(end)),
        false => describe(&causes),
    };
    Status::Unmeasurable.error(format!("The twitch cannot be measured, because its peak is lost: trace has {cause}."))
}

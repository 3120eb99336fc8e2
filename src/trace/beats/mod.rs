//! Finds the beats of a train, and averages them.

mod grid;
mod swings;
mod timing;

pub use timing::Stimulus;

use grid::Grid;
use swings::Swings;
use timing::Timing;

use super::Polarity;
use super::signal::{extremes, highest, interpolate, mean, measured_in_time, median, noise, share_below, steps};
use crate::error::{Result, Status, Warning, brief, check_within, exact};

const LEAST_ROWS: usize = 8;
const MAX_VALUES: usize = 1 << 26;
/// Weaker evidence of polarity gets a warning.
const CLEAR_POLARITY: f64 = 0.1;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// It sets each beat's time 0. Without it that is the half rise.
    pub stimulus: Option<Stimulus>,
    /// In ms from time 0. By default one interval between beats.
    pub window: Option<[f64; 2]>,
    pub polarity: Polarity,
    /// The least height of a beat, in the values' unit.
    pub threshold: Option<f64>,
    pub keep_drift: bool,
}

/// Beats point up: those of a train that points down are negated.
#[derive(Clone, Debug)]
pub struct Beats {
    /// In ms from each beat's time 0.
    pub times: Vec<f64>,
    pub mean: Vec<f64>,
    /// NaN for a single beat.
    pub standard_error: Vec<f64>,
    /// The single beats, end to end.
    pub each: Vec<f64>,
    /// The recording's time at each one's time 0.
    pub zeros: Vec<f64>,
    /// The median interval in ms, or NaN.
    pub period: f64,
    /// Up or down.
    pub polarity: Polarity,
    /// Beats that the record's ends or a gap cut short.
    pub left_out: usize,
    pub warnings: Vec<Warning>,
}

/// NaN is a missing value.
pub fn average(times: &[f64], values: &[f64], options: &Options) -> Result<Beats> {
    options.threshold.map_or(Ok(()), |height| check_within("Threshold", height, 1e-100..=1e100))?;
    let (times, values) = measured_in_time(times, values, LEAST_ROWS)?;
    let mut grid = Grid::new(&times, &values)?;
    let paced = options.stimulus.as_ref().map(|stimulus| Timing::of_stimulus(stimulus, &grid)).transpose()?;
    let swings = Swings::find(&grid, options.threshold);
    let upwardness = swings.as_ref().map(Swings::upwardness).or(paced.as_ref().map(|timing| response(&grid, timing)));
    let polarity = options.polarity.or_by(upwardness.unwrap_or(0.0));
    grid.values.iter_mut().for_each(|value| *value *= polarity.sign());

    let rises = swings.filter(|_| paced.is_none()).map(|swings| swings.rises(polarity.sign())).unwrap_or_default();
    let mut timing = paced.or_else(|| Timing::of_rises(&rises)).ok_or_else(|| {
        Status::BadValue.error("No beat stands out of the noise in trace. Give Stimulus, or a lower Threshold.")
    })?;
    if !options.keep_drift {
        remove_drift(&mut grid, &timing);
    }
    if !rises.is_empty() {
        timing.refine(&rises, &grid);
        centre_on_half_rise(&grid, &mut timing);
    }
    let window = options.window.map_or(Ok(timing.default_window(&grid)), |window| in_samples(window, &grid))?;
    let mut beats = gather(&grid, &timing.zeros, window, polarity)?;
    if options.polarity == Polarity::Auto && upwardness.is_some_and(|evidence| evidence.abs() < CLEAR_POLARITY) {
        beats.warnings.push(Warning {
            identifier: c"swarmfit:beats:polarity",
            message: format!(
                "The trace looks much the same upside down. Its beats were taken to point {}; give Polarity.",
                if polarity == Polarity::Up { "up" } else { "down" }
            ),
        });
    }
    beats.warnings.extend(doubt_likeness(&beats, noise(&grid.values)));
    Ok(beats)
}

/// Positive where values mostly lie above the line between stimuli, and at most 1 in size.
fn response(grid: &Grid, timing: &Timing) -> f64 {
    let Ok(beats) = gather(grid, &timing.zeros, timing.default_window(grid), Polarity::Up) else { return 0.0 };
    let (ends, (low, high)) = (beats.mean[0].midpoint(beats.mean[beats.mean.len() - 1]), extremes(&beats.mean));
    if high > low { (high + low - 2.0 * ends) / (high - low) } else { 0.0 }
}

/// Subtracts the lines that join the rests before the beats, and keeps the rests' mean level.
fn remove_drift(grid: &mut Grid, timing: &Timing) {
    let rests = timing.zeros.iter().filter_map(|zero| grid.level_before(zero - timing.lead, timing.rest));
    let (places, levels): (Vec<f64>, Vec<f64>) = rests.unzip();
    if levels.len() > 1 {
        let kept = mean(&levels);
        for (place, value) in grid.values.iter_mut().enumerate() {
            *value -= interpolate(&places, &levels, place as f64) - kept;
        }
    }
}

/// Smoothing moves all half rises alike. This moves them back, by the mean beat, which needs none.
fn centre_on_half_rise(grid: &Grid, timing: &mut Timing) {
    let Ok(beats) = gather(grid, &timing.zeros, timing.default_window(grid), Polarity::Up) else { return };
    let halfway = beats.times.partition_point(|&time| time < 0.0).min(beats.times.len() - 1);
    let climb = &beats.mean[..=halfway + highest(&beats.mean[halfway..])];
    let resting = beats.times.partition_point(|time| time / grid.spacing <= -timing.lead).clamp(1, climb.len());
    let rest = median(climb[..resting].iter().rev().take(timing.rest).copied()).unwrap_or(climb[0]);
    let level = rest.midpoint(climb[climb.len() - 1]);
    let below: f64 = climb[resting - 1..].windows(2).map(|step| share_below(step[0], step[1], level)).sum();
    let shift = (beats.times[resting - 1] / grid.spacing + below).clamp(-timing.lead, timing.lead);
    timing.zeros.iter_mut().for_each(|zero| *zero += shift);
}

fn in_samples([from, to]: [f64; 2], grid: &Grid) -> Result<[f64; 2]> {
    let window = [(from / grid.spacing - 1e-6).ceil(), (to / grid.spacing + 1e-6).floor()];
    if window[0] < window[1] && window[1] - window[0] <= grid.last() {
        return Ok(window);
    }
    let expected =
        format!("[start, end] in ms, from one sample to the trace's {} ms long", brief(grid.last() * grid.spacing));
    Err(Status::BadValue.expected("Window", expected, format!("[{}, {}]", exact(from), exact(to))))
}

/// Cuts out the beats whose windows were recorded whole.
fn gather(grid: &Grid, zeros: &[f64], [first, last]: [f64; 2], polarity: Polarity) -> Result<Beats> {
    let is_whole = |zero: &f64| first < last && grid.covers(zero + first, zero + last, 0.03 * (last - first));
    let whole: Vec<f64> = zeros.iter().copied().filter(is_whole).collect();
    if whole.is_empty() {
        return Err(Status::BadValue.error(format!(
            "None of the {} beats in trace was recorded whole, from {} to {} ms. Give a shorter Window.",
            zeros.len(),
            brief(first * grid.spacing),
            brief(last * grid.spacing)
        )));
    }
    let (rows, count) = ((last - first) as usize + 1, whole.len() as f64);
    if rows.saturating_mul(whole.len()) > MAX_VALUES {
        let got = format!("{count} beats of {rows}");
        return Err(Status::TooLarge.expected("The beats within Window", format!("at most {MAX_VALUES} values"), got));
    }
    let offsets = || (0..rows).map(|row| first + row as f64);
    let each: Vec<f64> = whole.iter().flat_map(|zero| offsets().map(move |offset| grid.at(zero + offset))).collect();
    let across = |row: usize| each[row..].iter().step_by(rows);
    let mean: Vec<f64> = (0..rows).map(|row| across(row).sum::<f64>() / count).collect();
    let squares = |row: usize| across(row).map(|value| (value - mean[row]).powi(2)).sum::<f64>();
    Ok(Beats {
        times: offsets().map(|offset| offset * grid.spacing + 0.0).collect(),
        standard_error: (0..rows).map(|row| (squares(row) / (count * (count - 1.0))).sqrt()).collect(),
        mean,
        each,
        zeros: whole.iter().map(|&zero| grid.time(zero)).collect(),
        period: median(steps(zeros)).map_or(f64::NAN, |interval| interval * grid.spacing),
        polarity,
        left_out: zeros.len() - whole.len(),
        warnings: Vec::new(),
    })
}

/// Warns of a single beat, and of beats that differ by far more than the noise.
fn doubt_likeness(beats: &Beats, noise: f64) -> Option<Warning> {
    if beats.zeros.len() == 1 {
        let message = "Only one whole beat was found, so it has no standard error. If there are more, give Threshold.";
        return Some(Warning { identifier: c"swarmfit:beats:single", message: message.into() });
    }
    let variances: Vec<f64> = beats.standard_error.iter().map(|se| se * se * beats.zeros.len() as f64).collect();
    let (low, high) = extremes(&beats.mean);
    let scatter = (mean(&variances) - 1.5 * noise * noise).sqrt() / (high - low);
    (scatter > 0.2).then(|| Warning {
        identifier: c"swarmfit:beats:unlike",
        message: format!(
            "The beats differ from their mean by {:.0}% of its height, beyond the noise. Look at each one, and check \
             Stimulus, Polarity and Threshold.",
            100.0 * scatter.min(99.0)
        ),
    })
}

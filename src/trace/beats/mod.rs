//! Finds the beats of a train, leaves out those that are spoiled, and averages the rest.

mod alternans;
mod drift;
mod evidence;
mod finding;
mod grid;
mod result;
mod rhythm;
mod screening;
mod search;
mod stimulus;
mod swings;
mod template;
mod timing;
mod train;
mod warnings;

pub use alternans::Alternans;
pub use finding::Options;
pub use result::{Beats, LeftOutBeat};
pub use screening::BeatFault;
pub use stimulus::Stimulus;

use finding::{Finding, LEAST_ROWS, mention};
use grid::Grid;
use timing::Timing;
use train::Train;

use super::faults::{BadStretch, SampleFault, Samples, doubt_floor};
use super::signal::{highest, median, share_below};
use crate::error::{Error, Result, Status, brief, check_within};
use crate::interrupt::check_interrupt;

const MAX_VALUES: usize = 1 << 26;

/// NaN is a missing value. A trace that holds only noise, or no sound beat, is `Status::Unmeasurable`.
pub fn average(times: &[f64], values: &[f64], options: &Options) -> Result<Beats> {
    options.threshold.map_or(Ok(()), |height| check_within("Threshold", height, 1e-100..=1e100))?;
    let samples = Samples::screen(times, values, LEAST_ROWS)?;
    let Finding { train, window, bad_stretches } = Finding::best(&samples, options)?;
    let mut train = train?;
    let mut upright = samples.values;
    upright.iter_mut().for_each(|value| *value *= train.polarity.sign());
    let clipped_rest = doubt_floor(&upright, c"swarmfit:beats:clipped");
    drop(upright);
    let kept = train.kept();
    if kept.is_empty() {
        return Err(no_sound_beat(&train, window, &bad_stretches));
    }

    let level =
        if options.keep_drift || train.timing.interval.is_none() { train.grid.clone() } else { train.without_drift() };
    let window = window.unwrap_or_else(|| train.timing.default_window(&level));
    if options.stimulus.is_none() {
        centre_on_half_rise(&level, &mut train.timing, &kept);
    }
    let mut beats = gather(&level, &train, &kept, window)?;
    // Missing values before the first sample or after the last only pad the column.
    let record = level.time(0.0)..level.time(level.last());
    let is_padding = |stretch: &BadStretch| stretch.fault == SampleFault::Missing && !record.contains(&stretch.start);
    let inner: Vec<BadStretch> = bad_stretches.iter().copied().filter(|stretch| !is_padding(stretch)).collect();
    beats.warnings = warnings::all(&beats, &train, &inner);
    beats.warnings.extend(clipped_rest);
    beats.bad_stretches = bad_stretches;
    Ok(beats)
}

fn no_sound_beat(train: &Train, window: Option<[f64; 2]>, stretches: &[BadStretch]) -> Error {
    let left_out = left_out(train);
    if left_out.iter().all(|beat| beat.fault == BeatFault::Incomplete) {
        let [first, last] =
            window.unwrap_or(train.timing.default_window(&train.grid)).map(|end| brief(end * train.grid.spacing));
        return Status::BadValue.error(format!(
            "None of the {} beats in trace was recorded whole, from {first} to {last} ms. Give a shorter Window.",
            left_out.len()
        ));
    }
    let reasons = warnings::describe_beats(&left_out);
    Status::Unmeasurable.error(format!("No beat in trace can be measured: {reasons}.{}", mention(stretches)))
}

fn left_out(train: &Train) -> Vec<LeftOutBeat> {
    train.left_out().into_iter().map(|(place, fault)| LeftOutBeat { time: train.grid.time(place), fault }).collect()
}

/// Smoothing moves all half rises alike. This moves them back, by the mean beat, which needs none.
fn centre_on_half_rise(grid: &Grid, timing: &mut Timing, kept: &[usize]) {
    let [first, last] = timing.default_window(grid);
    let zeros = || kept.iter().map(|&index| timing.slots[index].zero);
    let offsets = (first as i64..=last as i64).map(|offset| offset as f64);
    let recorded: Vec<f64> =
        offsets.filter(|&offset| zeros().all(|zero| grid.holds(zero + offset, zero + offset))).collect();
    let mean: Vec<f64> = recorded.iter().map(|offset| zeros().map(|zero| grid.at(zero + offset)).sum()).collect();
    let halfway = recorded.partition_point(|&offset| offset < 0.0);
    if halfway >= mean.len() {
        return;
    }
    let climb = &mean[..=halfway + highest(&mean[halfway..])];
    let resting = recorded.partition_point(|&offset| offset <= -timing.lead).clamp(1, climb.len());
    let rest = median(climb[..resting].iter().rev().take(timing.rest).copied()).unwrap_or(climb[0]);
    let level = rest.midpoint(climb[climb.len() - 1]);
    let below: f64 = climb[resting - 1..].windows(2).map(|step| share_below(step[0], step[1], level)).sum();
    let shift = (recorded[resting - 1] + below).clamp(-timing.lead, timing.lead);
    timing.slots.iter_mut().for_each(|slot| slot.zero += shift);
}

/// Cuts the kept beats out of `grid`, and averages them.
fn gather(grid: &Grid, train: &Train, kept: &[usize], [first, last]: [f64; 2]) -> Result<Beats> {
    let (rows, count) = ((last - first) as usize + 1, kept.len() as f64);
    if rows.saturating_mul(kept.len()) > MAX_VALUES {
        let got = format!("{count} beats of {rows}");
        return Err(Status::TooLarge.expected("The beats within Window", format!("at most {MAX_VALUES} values"), got));
    }
    let zeros: Vec<f64> = kept.iter().map(|&index| train.timing.slots[index].zero).collect();
    let offsets = || (0..rows).map(|row| first + row as f64);
    let cut = |&zero: &f64| {
        check_interrupt(rows);
        offsets().map(move |offset| grid.at((zero + offset).clamp(0.0, grid.last())))
    };
    let each: Vec<f64> = zeros.iter().flat_map(cut).collect();
    let across = |row: usize| each[row..].iter().step_by(rows);
    let mean: Vec<f64> = (0..rows).map(|row| across(row).sum::<f64>() / count).collect();
    let squares = |row: usize| across(row).map(|value| (value - mean[row]).powi(2)).sum::<f64>();

    let height = train.comparison.peak_height();
    let amplitudes: Vec<f64> =
        kept.iter().map(|&index| train.comparison.fits[index].map_or(f64::NAN, |fit| fit.gain * height)).collect();
    let numbers = train.timing.numbers();
    let numbered = kept.iter().zip(&amplitudes).map(|(&index, &amplitude)| (numbers[index], amplitude));
    let numbered: Vec<(usize, f64)> = numbered.filter(|beat| !beat.1.is_nan()).collect();
    Ok(Beats {
        times: offsets().map(|offset| offset * grid.spacing + 0.0).collect(),
        standard_error: (0..rows).map(|row| (squares(row) / (count * (count - 1.0))).sqrt()).collect(),
        mean,
        each,
        zeros: zeros.iter().map(|&zero| grid.time(zero)).collect(),
        alternans: Alternans::find(&numbered),
        amplitudes,
        period: train.period().map_or(f64::NAN, |period| period * grid.spacing),
        polarity: train.polarity,
        left_out: left_out(train),
        bad_stretches: Vec::new(),
        warnings: Vec::new(),
    })
}

//! A single twitch whose level jumps and stays. The samples beyond such a step have another baseline than the twitch.

use super::outline::{Outline, upwardness};
use crate::error::{Result, Status, brief};
use crate::trace::Polarity;
use crate::trace::faults::{Jump, SampleFault, Samples};
use crate::trace::noise::holds_a_twitch;
use crate::trace::signal::range;

/// A fast upstroke starts and nearly ends within this many samples of its jump,
const UPSTROKE_REACH: usize = 3;
/// covers at least this share of the trace's range,
const UPSTROKE_SHARE: f64 = 0.75;
/// and follows a rest that keeps within this share of it.
const RESTING_SHARE: f64 = 0.25;
/// After it the twitch loses a tenth within this share of the time in which it loses half. A step stays level for
/// longer.
const PLATEAU_SHARE: f64 = 0.75;
/// Between the steps the twitch must start and end at the same level, to within this share of its height.
const LEVEL_TOLERANCE: f64 = 0.1;

/// Keeps the samples between the steps on either side of the twitch. Fails if a step lies within the twitch.
pub fn leave_out_beyond(samples: &mut Samples, polarity: Polarity, least: usize) -> Result<()> {
    let (times, values) = (&samples.times, &samples.values);
    let mut steps: Vec<Jump> =
        samples.jumps.iter().copied().filter(|jump| jump.is_sharp && jump.shifts_level).collect();
    if steps.first().is_some_and(|jump| is_upstroke(jump, values)) {
        steps.remove(0);
    }
    if steps.is_empty() {
        return Ok(());
    }
    let (mut offset, mut later) = (0.0, steps.iter().peekable());
    let without_steps = |(index, value): (usize, &f64)| {
        offset += later.next_if(|step| step.after == index).map_or(0.0, |step| step.size);
        value - offset
    };
    let mut level: Vec<f64> = values.iter().enumerate().map(without_steps).collect();
    let sign = polarity.or_by(upwardness(&level, None)).sign();
    level.iter_mut().for_each(|value| *value *= sign);
    // Noise is refused later, in words that suit it.
    if !holds_a_twitch(&level)
        && !holds_a_twitch(values)
        && !holds_a_twitch(&values.iter().map(|value| -value).collect::<Vec<_>>())
    {
        return Ok(());
    }
    let outline = Outline::of(times, &level);
    let before = steps.iter().rfind(|step| step.after <= outline.top);
    let after = steps.iter().find(|step| step.after > outline.top);
    let kept = before.map_or(0, |step| step.after)..after.map_or(level.len(), |step| step.before + 1);
    if kept.len() < least
        || (outline.calm[kept.start] - outline.calm[kept.end - 1]).abs() > LEVEL_TOLERANCE * outline.height
    {
        let nearest = [before, after].into_iter().flatten().min_by_key(|step| step.after.abs_diff(outline.top));
        return Err(Status::Unmeasurable.error(format!(
            "The twitch cannot be measured, because the level of trace jumps within it, at {} ms.",
            brief(times[nearest.expect("there is a step").after])
        )));
    }
    samples.leave_out(&[0..kept.start, kept.end..level.len()], SampleFault::Step, least);
    Ok(())
}

fn is_upstroke(jump: &Jump, values: &[f64]) -> bool {
    let (start, end) =
        (jump.before.saturating_sub(UPSTROKE_REACH), (jump.after + UPSTROKE_REACH).min(values.len() - 1));
    let (change, height) = ((values[end] - values[start]).abs().max(jump.size.abs()), range(values));
    let lasts_above =
        |share: f64| values[jump.after..].iter().position(|value| (value - values[start]) / jump.size < share);
    let decays = lasts_above(0.9)
        .zip(lasts_above(0.5))
        .is_some_and(|(top, half)| top <= (2 * UPSTROKE_REACH).max((PLATEAU_SHARE * half as f64) as usize));
    decays
        && !jump.exceeds_signal
        && change > UPSTROKE_SHARE * height
        && range(&values[..=start]) < RESTING_SHARE * height
}

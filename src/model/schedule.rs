//! A lattice's timetable in integer ticks: where its input bends and where outputs fall.
//! kernels/lattice/schedule.cuh mirrors it.

use super::Series;
use crate::error::{Result, Status, brief, check_within, exact};

const MAX_LEVEL: f64 = 1e6;
const MAX_DURATION: f64 = 1e7;
/// The exact method's clock. An epoch of 64 ms fits in 32 bits, and a tick is 0.03 ns.
pub const TICKS_A_MS: f32 = (1 << 25) as f32;
const MAX_EPOCH_TICKS: u64 = 1 << 31;
/// Bounds the search for a span within an epoch.
const MAX_SPANS_AN_EPOCH: usize = 128;
/// The input's ceiling over its floor within an epoch. It bounds the share of rejected proposals.
const MAX_EPOCH_RATIO: f32 = 1.5;
/// The fixed-step method looks at its work limit after each span.
const MAX_STEPS_A_SPAN: u64 = 2048;

/// A stretch of time with a linear input and no output inside.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    /// In ticks from the start of its epoch; for the fixed step, from its own start.
    pub end: u32,
    /// Of the input at the end.
    pub level: f32,
    /// For one tick.
    pub slope: f32,
    /// The first at or after the end.
    pub output: u32,
}

impl Span {
    #[inline(always)]
    pub fn input(&self, ticks_left: f32) -> f32 {
        (-ticks_left).mul_add(self.slope, self.level)
    }
}

/// Spans in a row over which the input changes little.
#[derive(Clone, Copy, Debug)]
pub struct Epoch {
    pub ticks: u32,
    pub floor: f32,
    pub ceiling: f32,
    pub first_span: u32,
    /// Spans for 2^32 ticks, to guess an index from a time.
    pub span_density: u32,
}

#[derive(Clone, Debug)]
pub struct Schedule {
    pub spans: Vec<Span>,
    /// Empty for the fixed step.
    pub epochs: Vec<Epoch>,
    /// The highest input up to the last output.
    pub peak: f32,
}

impl Schedule {
    /// Refuses what the clock or single precision cannot hold. `name` gives a sample's name from its number.
    pub fn check(input: &Series, times: &[f64], name: impl Fn(usize) -> String) -> Result<()> {
        let levels = input.values();
        if let Some(row) = levels.iter().position(|level| !(0.0..=MAX_LEVEL).contains(level)) {
            check_within(&name(row + 1), levels[row], 0.0..=MAX_LEVEL)?;
        }
        let longest = times[times.len() - 1].max(input.times()[levels.len() - 1]) - input.times()[0];
        if longest > MAX_DURATION {
            let expected = format!("at most {} ms long", exact(MAX_DURATION));
            return Err(Status::TooLarge.expected("The record", expected, brief(longest)));
        }
        Ok(())
    }

    /// For the exact engine. It starts at the input's first sample, and has outputs at `times`.
    pub fn in_epochs(input: &Series, times: &[f64]) -> Self {
        let mut schedule = Self::of(cut_into_spans(input, times, TICKS_A_MS.into(), MAX_EPOCH_TICKS));
        schedule.epochs = gather_into_epochs(&mut schedule.spans);
        schedule
    }

    /// For the fixed step, which is its tick.
    pub fn in_steps(input: &Series, times: &[f64], step: f64) -> Self {
        Self::of(cut_into_spans(input, times, 1.0 / step, MAX_STEPS_A_SPAN))
    }

    fn of(spans: Vec<Span>) -> Self {
        Self { peak: spans.iter().map(|span| level_range(span).1).fold(0.0, f32::max), spans, epochs: Vec::new() }
    }

    /// As the kernels read it: a header of four words, the spans, then the epochs.
    pub fn to_words(&self) -> Vec<u32> {
        let ticks = self.epochs.iter().map(|epoch| u64::from(epoch.ticks)).sum::<u64>() as f32;
        let mut words = vec![self.spans.len() as u32, self.epochs.len() as u32, self.peak.to_bits(), ticks.to_bits()];
        words.extend(
            self.spans.iter().flat_map(|span| [span.end, span.level.to_bits(), span.slope.to_bits(), span.output]),
        );
        words.extend(
            self.epochs
                .iter()
                .flat_map(|e| [e.ticks, e.floor.to_bits(), e.ceiling.to_bits(), e.first_span, e.span_density]),
        );
        words
    }
}

/// Each span's `end` is its own length.
fn cut_into_spans(input: &Series, output_times: &[f64], ticks_a_ms: f64, max_ticks: u64) -> Vec<Span> {
    let (times, levels) = (input.times(), input.values());
    let tick_of = |time: f64| ((time - times[0]) * ticks_a_ms + 0.5) as u64; // earlier times give 0
    let mut spans = Vec::with_capacity(output_times.len());
    let (mut now, mut next_sample) = (0, 1);
    for (output, &time) in output_times.iter().enumerate() {
        while now < tick_of(time) {
            while times.get(next_sample).is_some_and(|&time| tick_of(time) <= now) {
                next_sample += 1;
            }
            let (since, from) = (tick_of(times[next_sample - 1]), levels[next_sample - 1]);
            let (until, to) =
                times.get(next_sample).map_or((u64::MAX, from), |&time| (tick_of(time), levels[next_sample]));
            let slope = (to - from) / (until - since) as f64;
            let end = until.min(tick_of(time)).min(now + max_ticks);
            let level = (from + slope * (end - since) as f64).max(0.0);
            spans.push(Span {
                end: (end - now) as u32,
                level: level as f32,
                slope: slope as f32,
                output: output as u32,
            });
            now = end;
        }
    }
    spans
}

/// The least and the most input of a span whose `end` is its length.
fn level_range(span: &Span) -> (f32, f32) {
    let start = span.input(span.end as f32).max(0.0);
    (start.min(span.level), start.max(span.level))
}

/// Also makes each span's `end` count from the start of its epoch.
fn gather_into_epochs(spans: &mut [Span]) -> Vec<Epoch> {
    let mut epochs: Vec<Epoch> = Vec::new();
    for (index, span) in spans.iter_mut().enumerate() {
        let (low, high) = level_range(span);
        let has_room = |epoch: &Epoch| {
            u64::from(epoch.ticks) + u64::from(span.end) <= MAX_EPOCH_TICKS
                && index - (epoch.first_span as usize) < MAX_SPANS_AN_EPOCH
                && epoch.ceiling.max(high) <= MAX_EPOCH_RATIO * epoch.floor.min(low)
        };
        let mut epoch = epochs.pop_if(|epoch| has_room(epoch)).unwrap_or(Epoch {
            ticks: 0,
            floor: low,
            ceiling: high,
            first_span: index as u32,
            span_density: 0,
        });
        epoch.ticks += span.end;
        (epoch.floor, epoch.ceiling) = (epoch.floor.min(low), epoch.ceiling.max(high));
        let count = index as u64 + 1 - u64::from(epoch.first_span);
        epoch.span_density = u32::try_from((count << 32) / u64::from(epoch.ticks)).unwrap_or(u32::MAX);
        span.end = epoch.ticks;
        epochs.push(epoch);
    }
    epochs
}

//! The timetable of a twitch in integer ticks: where calcium bends and where outputs fall.

use super::settings::{Method, Settings};

/// The exact method's clock. An epoch of 64 ms fits in 32 bits, and a tick is 0.03 ns.
pub const TICKS_A_MS: f32 = (1 << 25) as f32;
const MAX_EPOCH_TICKS: u64 = 1 << 31;
/// Bounds the search for a span within an epoch.
const MAX_SPANS_AN_EPOCH: usize = 128;
/// Calcium's ceiling over its floor within an epoch. It bounds the share of rejected proposals.
const MAX_EPOCH_RATIO: f32 = 1.5;
/// The fixed-step method looks at its work limit after each span.
const MAX_STEPS_A_SPAN: u64 = 2048;

/// A stretch of time with linear calcium and no output inside. Mirrors kernels/filament/chain.cuh.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    /// In ticks from the start of its epoch; for the fixed step, from its own start.
    pub end: u32,
    /// Calcium at the end.
    pub level: f32,
    /// For one tick.
    pub slope: f32,
    /// The first at or after the end.
    pub output: u32,
}

impl Span {
    #[inline(always)]
    pub fn calcium(&self, ticks_left: f32) -> f32 {
        (-ticks_left).mul_add(self.slope, self.level)
    }
}

/// Spans in a row over which calcium changes little. Mirrors kernels/filament/exact.cu.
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
    /// The highest calcium up to the last output.
    pub peak: f32,
}

impl Schedule {
    pub fn new(settings: &Settings) -> Self {
        let mut spans = match settings.method {
            Method::Exact => cut_into_spans(settings, TICKS_A_MS.into(), MAX_EPOCH_TICKS),
            Method::FixedStep => cut_into_spans(settings, 1.0 / settings.step, MAX_STEPS_A_SPAN),
        };
        let peak = spans.iter().map(|span| level_range(span).1).fold(0.0, f32::max);
        let epochs = if settings.method == Method::Exact { gather_into_epochs(&mut spans) } else { Vec::new() };
        Self { spans, epochs, peak }
    }

    /// As the kernels read it: a header of four words, the spans, then the epochs.
    pub fn to_words(&self) -> Vec<u32> {
        let mut words = vec![self.spans.len() as u32, self.epochs.len() as u32, self.peak.to_bits(), 0];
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
fn cut_into_spans(settings: &Settings, ticks_a_ms: f64, max_ticks: u64) -> Vec<Span> {
    let (times, levels) = (settings.calcium.times(), settings.calcium.values());
    let tick_of = |time: f64| ((time - times[0]) * ticks_a_ms + 0.5) as u64; // earlier times give 0
    let mut spans = Vec::with_capacity(settings.output_times().len());
    let (mut now, mut next_sample) = (0, 1);
    for (output, &time) in settings.output_times().iter().enumerate() {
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

/// The least and the most calcium of a span whose `end` is its length.
fn level_range(span: &Span) -> (f32, f32) {
    let start = span.calcium(span.end as f32).max(0.0);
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

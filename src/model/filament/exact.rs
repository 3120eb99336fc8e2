//! The exact method on the CPU: the twin of kernels/filament/exact.cu, with the same bits.

use super::chain::{Chain, MAX_GROUPS, Table, has_calcium};
use crate::backend::cpu::{Recorder, Stopped};
use crate::model::schedule::{Epoch, Schedule, Span, TICKS_A_MS};
use crate::rng;

/// Random blocks made at a time, for the vector units. Each serves two events.
const BLOCKS: usize = 32;
const REFILLS_A_REPORT: u64 = 32;

#[inline(always)]
pub fn run(
    table: &Table,
    schedule: &Schedule,
    seed: u64,
    subsequence: u64,
    recorder: &mut Recorder,
) -> Result<(), Stopped> {
    let chain = Chain::draw(table, seed, subsequence);
    let Some((&epoch, later_epochs)) = schedule.epochs.split_first() else {
        recorder.record(0, chain.force);
        return recorder.spend(0);
    };
    let mut simulator = Simulator {
        table,
        groups: table.groups(),
        spans: &schedule.spans,
        chain,
        epoch,
        later_epochs,
        now: 0,
        group_rates: [0.0; MAX_GROUPS + 2],
        pending_output: 0,
        changes: 0,
    };
    simulator.begin_epoch();
    let mut refills = 0;
    loop {
        let words = rng::blocks::<BLOCKS>(seed, subsequence, table.groups() as u64 + refills * BLOCKS as u64);
        let mut waits = [[0.0; BLOCKS]; 2];
        for lane in 0..BLOCKS {
            waits[0][lane] = rng::exponential_of(words[0][lane]) * TICKS_A_MS;
            waits[1][lane] = rng::exponential_of(words[2][lane]) * TICKS_A_MS;
        }
        for event in 0..2 * BLOCKS {
            let (half, lane) = (event % 2, event / 2);
            if !simulator.advance(waits[half][lane], words[2 * half + 1][lane], recorder) {
                recorder.record(simulator.pending_output, simulator.chain.force);
                return recorder.spend(simulator.changes);
            }
        }
        refills += 1;
        if refills % REFILLS_A_REPORT == 0 {
            recorder.spend(std::mem::take(&mut simulator.changes))?;
        }
    }
}

struct Simulator<'a> {
    table: &'a Table<'a>,
    groups: usize,
    spans: &'a [Span],
    chain: Chain,
    epoch: Epoch,
    later_epochs: &'a [Epoch],
    now: u32,
    /// From index 1, with a spare at each end.
    group_rates: [f32; MAX_GROUPS + 2],
    pending_output: u32,
    changes: u32,
}

impl Simulator<'_> {
    #[inline(always)]
    fn begin_epoch(&mut self) {
        self.now = 0;
        for group in 0..self.groups {
            self.group_rates[group + 1] = self.rate_of(self.chain.word(group));
        }
    }

    /// Runs one event, or returns false at the end of the record. `wait` is in ticks at a rate of 1.
    #[inline(always)]
    fn advance(&mut self, wait: f32, which: u32, recorder: &mut Recorder) -> bool {
        let rates = &self.group_rates[1..=self.groups];
        let total = rates.iter().fold(0.0, |sum, rate| sum + rate);
        let wait = (wait / total).min(u32::MAX as f32).round_ties_even() as u32;
        if wait >= self.epoch.ticks - self.now {
            let Some((&next, later)) = self.later_epochs.split_first() else { return false };
            (self.epoch, self.later_epochs) = (next, later);
            self.begin_epoch();
            return true;
        }
        self.now += wait;

        let x = (which >> 8) as f32 / (1 << 24) as f32 * total;
        let (group, x) = choose(&rates[..self.groups - 1], x);
        let mut unit_rates = [0.0; 3];
        for (rate, class) in unit_rates.iter_mut().zip(self.chain.word(group).to_le_bytes()) {
            *rate = (f32::from(!class & 1) * self.table.on)
                .mul_add(self.epoch.ceiling, self.table.exits[usize::from(class)].total);
        }
        let (place, x) = choose(&unit_rates, x);
        let unit = 4 * group + place;
        let class = self.chain.class(unit);
        let ways = &self.table.exits[usize::from(class)];
        let mut step = ways.pick(x);
        if (step == 0) & !has_calcium(class) {
            step = self.binds(x - ways.total).into();
        }
        self.changes += u32::from(step != 0);

        let force = self.chain.force;
        let (index, words) = self.chain.change(unit, step);
        self.group_rates[index] = self.rate_of(words[0]);
        self.group_rates[index + 1] = self.rate_of(words[1]);
        if self.chain.force != force {
            let output = self.span_now().output;
            recorder.record(std::mem::replace(&mut self.pending_output, output), force);
        }
        true
    }

    #[inline(always)]
    fn rate_of(&self, word: u32) -> f32 {
        let rate = |place: u32| self.table.exits[usize::from((word >> (8 * place)) as u8)].total;
        ((!word & 0x0101_0101).count_ones() as f32 * self.table.on)
            .mul_add(self.epoch.ceiling, (rate(0) + rate(1)) + (rate(2) + rate(3)))
    }

    #[inline(always)]
    fn span_now(&self) -> &Span {
        let spans = &self.spans[self.epoch.first_span as usize..];
        let mut index = ((u64::from(self.now) * u64::from(self.epoch.span_density)) >> 32) as usize;
        while spans[index].end <= self.now {
            index += 1;
        }
        while index > 0 && spans[index - 1].end > self.now {
            index -= 1;
        }
        &spans[index]
    }

    /// Whether a proposal that is uniform up to the epoch's ceiling falls under the true binding rate.
    #[inline(always)]
    fn binds(&self, x: f32) -> bool {
        x < self.table.on * self.epoch.floor || {
            let span = self.span_now();
            x < self.table.on * span.input((span.end - self.now) as f32)
        }
    }
}

/// How many of `rates` the draw `x` passes, and what is left of it.
#[inline(always)]
fn choose(rates: &[f32], x: f32) -> (usize, f32) {
    let (mut passed, mut below, mut sum) = (0, 0, 0.0f32);
    for rate in rates {
        sum += rate;
        passed += usize::from(x >= sum);
        below = std::hint::select_unpredictable(x >= sum, sum.to_bits(), below);
    }
    (passed, x - f32::from_bits(below))
}

//! The exact method on the CPU: the twin of kernels/filament/exact.cu, with the same bits.
//!
//! Each lane runs a filament, and takes another when it ends. All lanes do the usual event in step and without
//! branches. What few events need, the span that they fall in or a new epoch, is done for their lane alone.

use super::chain::{Chain, LEFT, MAX_GROUPS, RIGHT, Table};
use crate::backend::cpu::lanes::{Lanes, MAX_LANES, Row, Task, exponential_of, philox_block};
use crate::backend::cpu::{Share, Stopped};
use crate::model::schedule::{Schedule, Span, TICKS_A_MS};

/// Each block serves two events.
const BLOCKS_A_REPORT: u32 = 512;

/// What a step adds to, or takes from, the classes of three units in a row.
const CALCIUM_STEP: u32 = 1 << 8;
const POSITION_STEP: u32 = RIGHT as u32 + (2 << 8) + ((LEFT as u32) << 16);

/// Runs repetitions of one particle until its share has no more.
pub struct Exact<'a, 'b> {
    pub table: &'a Table<'a>,
    pub schedule: &'a Schedule,
    pub seed: u64,
    pub share: &'a mut Share<'b>,
}

/// What only one lane's rare work touches.
#[derive(Clone, Copy, Default)]
struct Filament {
    epoch: usize,
    force: u32,
    recorded: u32,
    /// The first output that has not been recorded.
    unsettled: u32,
}

struct Simulator<'a, 'b> {
    task: Exact<'a, 'b>,
    groups: usize,
    /// A bit for each lane that has a filament.
    running: u32,
    filaments: [Filament; MAX_LANES],
    /// Philox's.
    counter: [Row; 4],
    /// These two have a spare at each end.
    words: [Row; MAX_GROUPS + 2],
    group_rates: [Row; MAX_GROUPS + 2],
    /// Of the epoch. An idle lane has no ticks, so nothing happens in it.
    ticks: Row,
    floor: Row,
    ceiling: Row,
    now: Row,
    changes: Row,
}

/// Each lane's next event.
struct Event<L> {
    unit: L,
    class: L,
    /// What is left of the draw beyond the constant rates: if not negative, calcium binding is proposed.
    beyond: L,
    /// One of the two steps, or 0.
    step: L,
    /// All ones where the step is taken off, or 0.
    is_down: L,
}

impl Task for Exact<'_, '_> {
    type Output = Result<(), Stopped>;

    #[inline(always)]
    fn run<L: Lanes>(self) -> Self::Output {
        let (seed, empty) = (self.seed, Row::default());
        let mut simulator = Simulator {
            groups: self.table.groups(),
            task: self,
            running: 0,
            filaments: [Filament::default(); MAX_LANES],
            counter: [empty; 4],
            words: [empty; MAX_GROUPS + 2],
            group_rates: [empty; MAX_GROUPS + 2],
            ticks: empty,
            floor: empty,
            ceiling: empty,
            now: empty,
            changes: empty,
        };
        let mut has_more = true;
        loop {
            for _ in 0..BLOCKS_A_REPORT {
                if has_more && simulator.running.count_ones() < L::COUNT as u32 {
                    has_more = simulator.fill_idle_lanes(L::COUNT);
                    simulator.sum_all_rates::<L>();
                }
                if simulator.running == 0 && !has_more {
                    return simulator.report();
                }
                let [a, b, c, d] = &mut simulator.counter;
                let counter = [L::load(a), L::load(b), L::load(c), L::load(d)];
                let next = counter[0].add(L::splat(1));
                next.store(a);
                L::select(next.equals(L::splat(0)), counter[1].add(L::splat(1)), counter[1]).store(b);
                let draws = philox_block(seed, counter);
                let waits = [exponential_of(draws[0]), exponential_of(draws[2])];
                simulator.advance(waits[0], draws[1]);
                simulator.advance(waits[1], draws[3]);
            }
            simulator.report()?;
        }
    }
}

/// The lanes whose bits are set.
fn lanes_in(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lane
    })
}

#[inline(always)]
fn class_in<L: Lanes>(word: L, place: u32) -> L {
    word.shift_right(L::splat(8 * place)).and(L::splat(0xFF))
}

/// All lanes in step.
impl Simulator<'_, '_> {
    /// Runs one event in each lane. `wait` is in ms at a rate of 1.
    #[inline(always)]
    fn advance<L: Lanes>(&mut self, wait: L, which: L) {
        let (zero, now) = (L::splat(0), L::load(&self.now));
        let mut total = zero;
        for rate in &self.group_rates[1..=self.groups] {
            total = total.fadd(L::load(rate));
        }
        let x = which.shift_right(L::splat(8)).signed_to_float().fmul(L::fsplat(1.0 / (1 << 24) as f32)).fmul(total);
        let mut event = self.choose(x);

        // Waiting has no memory, so a wait that passes the epoch's end may be drawn afresh from there.
        let wait = wait.fmul(L::fsplat(TICKS_A_MS)).fdiv(total).fround();
        let passes = wait.at_least(L::load(&self.ticks).sub(now));
        L::select(passes, zero, now.add(wait)).store(&mut self.now);
        event.step = L::select(passes, zero, event.step);

        // Calcium surely binds below the epoch's floor. A step between C and M changes the force.
        let in_doubt = L::bits_of(event.step.equals(L::splat(CALCIUM_STEP)))
            & L::bits_of(event.beyond.fat_least(L::fsplat(self.task.table.on).fmul(L::load(&self.floor))));
        let higher_position = event.class.and(L::splat(6)).add(L::splat(2)).add(event.is_down).add(event.is_down);
        let moves_force =
            L::bits_of(event.step.equals(L::splat(POSITION_STEP))) & L::bits_of(higher_position.equals(L::splat(4)));
        if in_doubt | moves_force != 0 {
            let [mut step, mut beyond, mut is_down] = [Row::default(); 3];
            event.step.store(&mut step);
            event.beyond.store(&mut beyond);
            event.is_down.store(&mut is_down);
            for lane in lanes_in(in_doubt) {
                step.0[lane] *= u32::from(self.binds(lane, f32::from_bits(beyond.0[lane])));
            }
            for lane in lanes_in(moves_force) {
                self.change_force(lane, is_down.0[lane] != 0);
            }
            event.step = L::load(&step);
        }
        self.apply(&event);

        let passing = L::bits_of(passes) & self.running;
        if passing != 0 {
            for lane in lanes_in(passing) {
                self.enter_epoch(lane, self.filaments[lane].epoch + 1);
            }
            self.sum_all_rates::<L>();
        }
    }

    /// One draw, uniform up to the total rate, picks a group, a unit in it, and that unit's step.
    #[inline(always)]
    fn choose<L: Lanes>(&self, x: L) -> Event<L> {
        let (zero, table, ceiling) = (L::splat(0), self.task.table, L::load(&self.ceiling));
        let (mut sum, mut below, mut first_unit, mut word) = (zero, zero, zero, L::load(&self.words[1]));
        for group in 1..self.groups {
            sum = sum.fadd(L::load(&self.group_rates[group]));
            let is_past = x.fat_least(sum);
            below = L::select(is_past, sum, below);
            first_unit = L::select(is_past, L::splat(4 * group as u32), first_unit);
            word = L::select(is_past, L::load(&self.words[group + 1]), word);
        }
        let x = x.fsub(below);

        let (mut sum, mut below, mut place, mut class) = (zero, zero, zero, class_in(word, 0));
        for passed in 0..3 {
            let passed_class = class_in(word, passed);
            let binding = L::select(passed_class.and(L::splat(1)).equals(zero), L::fsplat(table.on), zero);
            sum = sum.fadd(binding.fmul_add(ceiling, passed_class.look_up(&table.total)));
            let is_past = x.fat_least(sum);
            below = L::select(is_past, sum, below);
            place = L::select(is_past, L::splat(passed + 1), place);
            class = L::select(is_past, class_in(word, passed + 1), class);
        }
        let x = x.fsub(below);

        let total = class.look_up(&table.total);
        let (past_down, past_release) =
            (x.fat_least(class.look_up(&table.down)), x.fat_least(class.look_up(&table.release)));
        let proposal = L::select(class.and(L::splat(1)).equals(zero), L::splat(CALCIUM_STEP), zero);
        let up = L::select(x.fat_least(total), proposal, L::splat(POSITION_STEP));
        let down = L::select(past_down, L::splat(CALCIUM_STEP), L::splat(POSITION_STEP));
        let (step, is_down) = (L::select(past_release, up, down), L::select(past_release, zero, L::splat(!0)));
        Event { unit: first_unit.add(place), class, beyond: x.fsub(total), step, is_down }
    }

    /// Changes the two words that hold the unit and both its neighbours, and their rates.
    #[inline(always)]
    fn apply<L: Lanes>(&mut self, event: &Event<L>) {
        let left_neighbour = event.unit.add(L::splat(3)); // counted from the spare word
        let (index, shift) =
            (left_neighbour.shift_right(L::splat(2)), left_neighbour.and(L::splat(3)).shift_left(L::splat(3)));
        let mut pair = [L::splat(0); 2];
        for at in 0..=self.groups {
            let is_here = index.equals(L::splat(at as u32));
            pair = [
                L::select(is_here, L::load(&self.words[at]), pair[0]),
                L::select(is_here, L::load(&self.words[at + 1]), pair[1]),
            ];
        }
        // No class leaves its byte, so the two words need no carry.
        let parts = [event.step.shift_left(shift), event.step.shift_right(L::splat(32).sub(shift))];
        for (word, part) in pair.iter_mut().zip(parts) {
            *word = word.add(part.xor(event.is_down).sub(event.is_down));
        }
        let rates = [self.rate_of(pair[0]), self.rate_of(pair[1])];
        let mut is_second = index.equals(L::splat(!0));
        for at in 0..self.groups + 2 {
            let is_first = index.equals(L::splat(at as u32));
            for (row, new) in [(&mut self.words[at], pair), (&mut self.group_rates[at], rates)] {
                L::select(is_first, new[0], L::select(is_second, new[1], L::load(row))).store(row);
            }
            is_second = is_first;
        }
        let changes = L::load(&self.changes);
        L::select(event.step.equals(L::splat(0)), changes, changes.add(L::splat(1))).store(&mut self.changes);
    }

    /// Of all events of a word's units, proposals included.
    #[inline(always)]
    fn rate_of<L: Lanes>(&self, word: L) -> L {
        let table = self.task.table;
        let low = class_in(word, 0).look_up(&table.total).fadd(class_in(word, 1).look_up(&table.total));
        let high = class_in(word, 2).look_up(&table.total).fadd(class_in(word, 3).look_up(&table.total));
        let free = word.xor(L::splat(!0)).and(L::splat(0x0101_0101));
        let free = free.add(free.shift_right(L::splat(16)));
        let free = free.add(free.shift_right(L::splat(8))).and(L::splat(7));
        free.signed_to_float().fmul(L::fsplat(table.on)).fmul_add(L::load(&self.ceiling), low.fadd(high))
    }

    /// For lanes in a new epoch. The others get the rates that they had.
    #[inline(always)]
    fn sum_all_rates<L: Lanes>(&mut self) {
        for at in 1..=self.groups {
            self.rate_of(L::load(&self.words[at])).store(&mut self.group_rates[at]);
        }
    }
}

/// One lane at a time.
impl Simulator<'_, '_> {
    /// Returns false once the share has no more repetitions.
    fn fill_idle_lanes(&mut self, lanes: usize) -> bool {
        for lane in lanes_in(!self.running & ((1 << lanes) - 1)) {
            let Some(subsequence) = self.task.share.next_subsequence() else { return false };
            let chain = Chain::draw(self.task.table, self.task.seed, subsequence);
            self.words.iter_mut().zip(&chain.words[..self.groups + 2]).for_each(|(row, &word)| row.0[lane] = word);
            let counter = [self.groups as u32, 0, subsequence as u32, (subsequence >> 32) as u32];
            self.counter.iter_mut().zip(counter).for_each(|(row, word)| row.0[lane] = word);
            self.filaments[lane] = Filament { force: chain.force, ..Filament::default() };
            self.running |= 1 << lane;
            self.enter_epoch(lane, 0);
        }
        true
    }

    /// After the last epoch, the filament ends.
    fn enter_epoch(&mut self, lane: usize, index: usize) {
        let Some(epoch) = self.task.schedule.epochs.get(index) else {
            self.settle_outputs_before(lane, u32::MAX);
            self.running &= !(1 << lane);
            return self.ticks.0[lane] = 0;
        };
        self.filaments[lane].epoch = index;
        (self.ticks.0[lane], self.floor.0[lane], self.ceiling.0[lane]) =
            (epoch.ticks, epoch.floor.to_bits(), epoch.ceiling.to_bits());
    }

    #[inline(always)]
    fn span_now(&self, lane: usize) -> &Span {
        let (epoch, now) = (&self.task.schedule.epochs[self.filaments[lane].epoch], self.now.0[lane]);
        let spans = &self.task.schedule.spans[epoch.first_span as usize..];
        let mut index = ((u64::from(now) * u64::from(epoch.span_density)) >> 32) as usize;
        while spans[index].end <= now {
            index += 1;
        }
        while index > 0 && spans[index - 1].end > now {
            index -= 1;
        }
        &spans[index]
    }

    /// Whether a proposal that is uniform up to the epoch's ceiling falls under the true binding rate.
    #[inline(always)]
    fn binds(&self, lane: usize, x: f32) -> bool {
        let span = self.span_now(lane);
        x < self.task.table.on * span.input((span.end - self.now.0[lane]) as f32)
    }

    #[inline(always)]
    fn change_force(&mut self, lane: usize, is_down: bool) {
        self.settle_outputs_before(lane, self.span_now(lane).output);
        let force = &mut self.filaments[lane].force;
        *force = *force + 1 - 2 * u32::from(is_down);
    }

    #[inline(always)]
    fn settle_outputs_before(&mut self, lane: usize, output: u32) {
        let Filament { force, recorded, unsettled, .. } = &mut self.filaments[lane];
        self.task.share.record(std::mem::replace(unsettled, output), recorded, *force);
    }

    fn report(&mut self) -> Result<(), Stopped> {
        self.task.share.spend(std::mem::take(&mut self.changes).0.iter().sum())
    }
}

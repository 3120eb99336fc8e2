//! What a simulation is asked for, and what it returns.

use std::collections::HashMap;
use std::ffi::CStr;

use serde::{Deserialize, Serialize};

use crate::backend::{Backend, RunFacts, Runtime, cpu};
use crate::error::{Result, Status, Warning, brief, check_count};
use crate::rng::derive_seed;

pub const MAX_REPETITIONS: u64 = 1_000_000_000;

/// Which repetitions to run. With the model and the points, it fixes every bit of the answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sampling {
    /// One that all parameter sets share, or one for each.
    pub seeds: Vec<u64>,
    /// Counted from 0.
    pub first_repetition: u64,
    pub repetitions: u64,
}

impl Sampling {
    pub const DEFAULT_REPETITIONS: u64 = 1024;

    pub fn new(seed: u64, repetitions: u64) -> Self {
        Self { seeds: vec![seed], first_repetition: 0, repetitions }
    }

    /// Seeds for this many parameter sets that give each random numbers of its own. The first is `seed` itself, and the
    /// others are below 2^53, so that a double holds them.
    pub fn independent_seeds(seed: u64, sets: usize) -> Vec<u64> {
        let later = (1..sets as u64).map(|set| derive_seed(seed, 0, set) >> 11);
        [seed].into_iter().chain(later).collect()
    }

    pub fn seed_of(&self, set: usize) -> u64 {
        self.seeds[set % self.seeds.len()]
    }

    pub fn check(&self, sets: usize) -> Result<()> {
        check_count(Status::LaunchSize, "Repetitions", self.repetitions, 1..=MAX_REPETITIONS)?;
        check_count(
            Status::LaunchSize,
            "FirstRepetition",
            self.first_repetition,
            0..=u64::MAX - (self.repetitions - 1),
        )?;
        if ![1, sets].contains(&self.seeds.len()) {
            let expected = format!("one value, or one for each of the {sets} parameter sets");
            return Err(Status::WrongCount.expected("Seed", expected, self.seeds.len()));
        }
        Ok(())
    }
}

/// Why a parameter set has no result. The numbers never change.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Failure {
    /// It has a result.
    None = 0,
    /// Its work passed MaxEvents.
    WorkLimit = 1,
    /// With the fixed step, a rate times the step passes 1.
    StepTooLong = 2,
    /// Rates of zero leave no single steady state, or a lattice does not forget its start within 8 s.
    NoSteadyState = 3,
    /// A rate passes 1e12 a ms, or calcium binding 1e5.
    RateOverflow = 4,
    /// A repetition recorded a NaN or an infinity.
    NotFinite = 5,
    /// A sampler was given a rate, mean, count or chance that it cannot use.
    BadDraw = 6,
    /// A lattice's rates or states are not valid.
    BadLattice = 7,
    /// An integer was divided by zero. Only the CPU notices.
    DivisionByZero = 8,
    /// At some pCa, force does not recover to half of its steady value within 2 s.
    NoRecovery = 9,
    /// There is no steady force at the pCa of Normalize to divide by.
    NoReferenceForce = 10,
    /// An index lay outside one of the model's own arrays. Only the CPU notices.
    ArrayIndex = 11,
    /// The model crashed on the CPU, as by a stack overflow or a wild pointer.
    Crash = 12,
}

impl Failure {
    const ALL: [Self; 13] = [
        Self::None,
        Self::WorkLimit,
        Self::StepTooLong,
        Self::NoSteadyState,
        Self::RateOverflow,
        Self::NotFinite,
        Self::BadDraw,
        Self::BadLattice,
        Self::DivisionByZero,
        Self::NoRecovery,
        Self::NoReferenceForce,
        Self::ArrayIndex,
        Self::Crash,
    ];

    pub fn from_code(code: i64) -> Result<Self> {
        let known = Self::ALL.into_iter().find(|failure| *failure as i64 == code);
        known.ok_or_else(|| {
            Status::BadValue.expected("A failure code", format!("from 0 to {}", Self::ALL.len() - 1), code)
        })
    }

    /// The warning's identifier and the reason in words.
    fn describe(self) -> (&'static CStr, &'static CStr) {
        match self {
            Self::None => (c"", c""),
            Self::WorkLimit => (c"swarmfit:simulate:workLimit", c"more events than MaxEvents allows"),
            Self::StepTooLong => {
                (c"swarmfit:simulate:stepTooLong", c"a rate times Step passes 1; shorten Step or use the exact method")
            }
            Self::NoSteadyState => (
                c"swarmfit:simulate:noSteadyState",
                c"there is no single steady state: rates of zero cut some states off, or a lattice that does not obey \
                  detailed balance still shows where it started after 8 s",
            ),
            Self::RateOverflow => {
                (c"swarmfit:simulate:rateOverflow", c"a rate passes 1e12 a ms, or calcium binding 1e5")
            }
            Self::NotFinite => (c"swarmfit:simulate:notFinite", c"a repetition recorded NaN or Inf"),
            Self::DivisionByZero => (c"swarmfit:simulate:divisionByZero", c"an integer was divided by zero"),
            Self::ArrayIndex => {
                (c"swarmfit:simulate:arrayIndex", c"an index lies outside one of the model's own arrays")
            }
            Self::Crash => (
                c"swarmfit:simulate:crash",
                c"the model crashed, as by a stack overflow from too deep a recursion, or by a wild pointer",
            ),
            Self::NoRecovery => (c"swarmfit:simulate:noRecovery", c"at some pCa there is no half recovery within 2 s"),
            Self::NoReferenceForce => {
                (c"swarmfit:simulate:noReferenceForce", c"there is no steady force at the pCa of Normalize")
            }
            Self::BadDraw => (
                c"swarmfit:simulate:badDraw",
                c"a sampler's rate, mean, count or chance is negative, not a number or too large",
            ),
            Self::BadLattice => (
                c"swarmfit:simulate:badLattice",
                c"a rate or a factor is negative, not a number or too fast for the clock, or the lattice does not keep to its \
                  WAYS, DRIVEN_WAYS, FACES, STATES or CHANNELS, or to the limit of observe, which with a factor is 0 or 1",
            ),
        }
    }

    /// Empty for `None`.
    pub fn reason(self) -> &'static CStr {
        self.describe().1
    }
}

/// Results, parameter set after parameter set. All numbers of a failed parameter set are NaN.
#[derive(Clone, Debug)]
pub struct Simulation {
    /// Of all channels, one channel after another.
    pub outputs: usize,
    pub repetitions: u64,
    pub mean: Vec<f64>,
    /// Of one repetition: over the repetitions, it is the squared standard error. Empty after `Launch::means_only`.
    pub variance: Vec<f64>,
    pub failures: Vec<Failure>,
    /// The work that MaxEvents limits, as a mean over the repetitions.
    pub events: Vec<f64>,
    /// Paced parameter sets whose last beat differs from the one before, each with that share of its peak. It is NaN for
    /// those that only had too few beats to forget their start.
    pub unsettled: Vec<(usize, f64)>,
    pub backend: Backend,
    pub facts: RunFacts,
}

impl Drop for Simulation {
    fn drop(&mut self) {
        let mut buffer_pool = Runtime::get().buffer_pool();
        buffer_pool.keep(std::mem::take(&mut self.variance));
        buffer_pool.keep(std::mem::take(&mut self.mean));
    }
}

impl Simulation {
    /// Its means and variances are arbitrary.
    pub fn blank(sets: usize, outputs: usize, repetitions: u64, backend: Backend) -> Result<Self> {
        let mut buffer_pool = Runtime::get().buffer_pool();
        Ok(Self {
            outputs,
            repetitions,
            mean: buffer_pool.take(sets * outputs)?,
            variance: buffer_pool.take(sets * outputs)?,
            failures: vec![Failure::None; sets],
            events: vec![f64::NAN; sets],
            unsettled: Vec::new(),
            backend,
            facts: RunFacts::default(),
        })
    }

    /// For results that are gathered from other simulations. Its events start at 0.
    pub fn without_variances(sets: usize, outputs: usize, repetitions: u64) -> Result<Self> {
        let mut simulation = Self::blank(sets, 0, repetitions, Backend::Cpu)?;
        (simulation.outputs, simulation.mean) = (outputs, Runtime::get().buffer_pool().take(sets * outputs)?);
        simulation.events.fill(0.0);
        Ok(simulation)
    }

    /// Some of its parameter sets, in this order.
    pub fn select(&self, sets: &[usize]) -> Self {
        let rows_of = |values: &[f64]| {
            sets.iter().map(|set| &values[set * self.outputs..][..self.outputs]).collect::<Vec<_>>().concat()
        };
        let changes: HashMap<usize, f64> = self.unsettled.iter().copied().collect();
        Self {
            mean: rows_of(&self.mean),
            variance: rows_of(&self.variance),
            failures: sets.iter().map(|&set| self.failures[set]).collect(),
            events: sets.iter().map(|&set| self.events[set]).collect(),
            unsettled: sets.iter().enumerate().filter_map(|(row, set)| Some((row, *changes.get(set)?))).collect(),
            facts: RunFacts::default(),
            ..*self
        }
    }

    /// Adds the parameter sets of a like simulation at the end.
    pub fn append(&mut self, later: &Self) {
        let before = self.sets();
        self.mean.extend(&later.mean);
        self.variance.extend(&later.variance);
        self.failures.extend(&later.failures);
        self.events.extend(&later.events);
        self.unsettled.extend(later.unsettled.iter().map(|&(set, change)| (before + set, change)));
        self.facts.take_in(later.facts.clone());
    }

    /// Fills in these parameter sets, which `part` has simulated in this order.
    pub fn take_in(&mut self, sets: &[usize], part: &Self) {
        let outputs = self.outputs;
        for (row, &set) in sets.iter().enumerate() {
            self.mean[set * outputs..][..outputs].copy_from_slice(part.mean_of(row));
            self.variance[set * outputs..][..outputs].copy_from_slice(part.variance_of(row));
            (self.failures[set], self.events[set]) = (part.failures[row], part.events[row]);
        }
        self.unsettled.extend(part.unsettled.iter().map(|&(row, change)| (sets[row], change)));
        self.facts.take_in(part.facts.clone());
    }

    pub fn blot_out_failures(&mut self) {
        for (set, _) in self.failures.iter().enumerate().filter(|(_, failure)| **failure != Failure::None) {
            self.mean[set * self.outputs..][..self.outputs].fill(f64::NAN);
            self.variance
                .iter_mut()
                .skip(set * self.outputs)
                .take(self.outputs)
                .for_each(|variance| *variance = f64::NAN);
        }
    }

    pub fn sets(&self) -> usize {
        self.failures.len()
    }

    pub fn mean_of(&self, set: usize) -> &[f64] {
        &self.mean[set * self.outputs..][..self.outputs]
    }

    pub fn variance_of(&self, set: usize) -> &[f64] {
        &self.variance[set * self.outputs..][..self.outputs]
    }

    /// The standard error of `mean[index]`.
    pub fn standard_error(&self, index: usize) -> f64 {
        (self.variance[index] / self.repetitions as f64).sqrt()
    }

    /// All of them, in the variances' memory.
    pub fn into_standard_errors(mut self) -> Vec<f64> {
        let repetitions = self.repetitions as f64;
        cpu::with_best_instructions(
            #[inline(always)]
            || self.variance.iter_mut().for_each(|variance| *variance = (*variance / repetitions).sqrt()),
        );
        std::mem::take(&mut self.variance)
    }

    /// In words, for a change among `unsettled`.
    pub fn sign_of_drift(change: f64) -> String {
        match change.is_nan() {
            true => "a state is too slow to have forgotten its start".into(),
            false => {
                format!("the last beat differs from the one before by {}% of the peak", brief((100.0 * change).round()))
            }
        }
    }

    /// A doubt about parameter sets that did not fail.
    pub fn notice(&self) -> Option<Warning> {
        let &(first, change) = self.unsettled.iter().min_by_key(|(set, _)| set)?;
        Some(Warning {
            identifier: c"swarmfit:simulate:notSettled",
            message: format!(
                "For {} of {} parameter sets the pacing has not settled (for number {}, {}). Give more Beats.",
                self.unsettled.len(),
                self.sets(),
                first + 1,
                Self::sign_of_drift(change)
            ),
        })
    }

    /// A warning for each kind of failure that occurred and that `wanted` accepts, and then any notice.
    pub fn warnings(&self, wanted: impl Fn(Failure) -> bool) -> Vec<Warning> {
        let warning = |failure: Failure| {
            let first = self.failures.iter().position(|&found| found == failure)?;
            let count = self.failures.iter().filter(|&&found| found == failure).count();
            let (identifier, reason) = failure.describe();
            let (all, reason) = (self.sets(), reason.to_string_lossy());
            Some(Warning {
                identifier,
                message: format!(
                    "{count} of {all} parameter sets failed and are NaN (the first is number {}): {reason}.",
                    first + 1
                ),
            })
        };
        let failures = Failure::ALL[1..].iter().copied().filter(|&failure| wanted(failure));
        failures.filter_map(warning).chain(self.notice()).collect()
    }
}

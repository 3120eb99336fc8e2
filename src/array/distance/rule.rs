//! What the kernels compute: a term for each column, summed in order, and then a finish.
//! Every metric is one of these on prepared points. kernels/distance/rule.cuh has the same numbers.

use crate::array::Real;

/// A whole power up to this is taken by repeated squaring. kernels/distance/rule.cuh has the same limit.
const MAX_WHOLE_POWER: f64 = 64.0;
/// What `Finish::PowerRoot` costs, in square terms.
pub const POWER_ROOT_EFFORT: f64 = 400.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Term {
    Square,
    /// Each coordinate is the sum of two columns, the second far smaller.
    SplitSquare,
    Absolute,
    /// Not a sum: the largest absolute difference.
    Largest,
    Power,
    Unequal,
    /// Over the count of columns in which either point is not 0.
    UnequalOfNonzero,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finish {
    Same,
    Root,
    Over,
    PowerRoot,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rule {
    pub term: Term,
    pub finish: Finish,
    /// The power, or the divisor.
    pub parameter: f64,
}

impl Rule {
    pub const fn plain(term: Term, finish: Finish) -> Self {
        Self { term, finish, parameter: 1.0 }
    }

    pub const fn over(term: Term, divisor: f64) -> Self {
        Self { term, finish: Finish::Over, parameter: divisor }
    }

    /// The same totals, left as they are.
    pub fn unfinished(self) -> Self {
        Self { finish: Finish::Same, ..self }
    }

    /// It never falls as the total rises.
    #[inline]
    pub fn finished<T: Real>(&self, total: T) -> T {
        match self.finish {
            Finish::Same => total,
            // Rounding a root twice gives the same as once.
            Finish::Root => T::of(total.wide().sqrt()),
            Finish::Over => total / T::of(self.parameter),
            Finish::PowerRoot => T::of(total.wide().powf(1.0 / self.parameter)),
        }
    }

    /// Totals that differ by more than this share never finish as one distance.
    pub fn slack<T: Real>(&self) -> T {
        T::EPSILON * T::of(if self.finish == Finish::PowerRoot { 8.0 + 8.0 * self.parameter } else { 8.0 })
    }

    /// The cost of a term, where a square's is 1.
    pub fn effort(&self) -> f64 {
        match self.term {
            Term::Square | Term::SplitSquare | Term::Absolute => 1.0,
            Term::Largest | Term::Unequal => 2.5,
            Term::UnequalOfNonzero => 4.0,
            Term::Power if self.has_whole_power() => 12.0,
            Term::Power => 200.0,
        }
    }

    /// Then a few products replace `pow`.
    pub fn has_whole_power(&self) -> bool {
        self.parameter <= MAX_WHOLE_POWER && self.parameter.fract() == 0.0
    }

    /// The constants of a kernel.
    pub fn sizes<T: Real>(&self) -> Vec<(&'static str, u32)> {
        vec![("BYTES", size_of::<T>() as u32), ("TERM", self.term as u32), ("FINISH", self.finish as u32)]
    }
}

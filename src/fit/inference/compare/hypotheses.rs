//! The hypotheses of a comparison, and the work that is done on several of them together.

use crate::error::Result;
use crate::fit::inference::estimate::Estimate;
use crate::fit::inference::refine::{Refinement, refine};
use crate::fit::problem::{Layout, Problem};
use crate::fit::queue::try_join_all;
use crate::fit::search::converge::converge;
use crate::fit::search::{Context, Descent};

/// A descent has two iterations more than it has dimensions, within these.
const ITERATIONS: [usize; 2] = [9, 14];

/// The best descent so far under each hypothesis: that no candidate differs, that each does, and that all do.
pub struct Hypotheses(pub Vec<Descent>);

impl Hypotheses {
    pub fn take_in(&mut self, descents: impl IntoIterator<Item = Descent>) {
        for descent in descents {
            for known in self
                .0
                .iter_mut()
                .filter(|known| known.layout == descent.layout && descent.loss.rank() < known.loss.rank())
            {
                *known = descent.clone();
            }
        }
    }

    pub fn last(&self) -> usize {
        self.0.len() - 1
    }

    /// The candidates' places, the best first.
    pub fn ranking(&self) -> Vec<usize> {
        let mut places: Vec<usize> = (1..self.last()).collect();
        places.sort_by(|&a, &b| self.0[a].loss.rank().total_cmp(&self.0[b].loss.rank()));
        places
    }

    /// A start for hypothesis `at` from another's optimum. Values that it ties take their mean.
    pub fn start(&self, problem: &Problem, at: usize, from: &Descent) -> Descent {
        from.offshoot(self.0[at].layout.clone(), &from.values(problem))
    }

    /// Descends from these starts, and onwards from where those at `continued` are.
    pub async fn improve(
        &mut self,
        context: &Context,
        mut starts: Vec<Descent>,
        continued: &[usize],
        share: f64,
    ) -> Result<()> {
        if context.is_out_of_time() && !self.0[0].has_failed() {
            return Ok(());
        }
        starts.extend(continued.iter().map(|&at| self.0[at].clone()).filter(|descent| !descent.has_failed()));
        descend_all(context, &mut starts, share * context.left()).await?;
        // An old loss may have been lucky.
        let is_replaced = |at: usize| starts.iter().any(|new| new.layout == self.0[at].layout && !new.has_failed());
        let stale: Vec<usize> =
            continued.iter().copied().filter(|&at| is_replaced(at) && !context.is_deterministic()).collect();
        stale.into_iter().for_each(|at| self.0[at].loss.squares = f64::INFINITY);
        self.take_in(starts);
        Ok(())
    }
}

pub async fn descend_all(context: &Context, descents: &mut [Descent], allowance: f64) -> Result<()> {
    let dimensions = Layout::free(&context.problem).local_dimensions(&context.problem);
    converge(context, descents, allowance, (dimensions + 2).clamp(ITERATIONS[0], ITERATIONS[1]) as u32).await
}

/// Refines these together. Each has a weight, by which it shares the allowance.
pub async fn refine_all(
    context: &Context,
    descents: Vec<(Descent, f64)>,
    how: Refinement<'_>,
) -> Result<Vec<Option<Estimate>>> {
    let total: f64 = descents.iter().map(|(_, weight)| weight).sum();
    let task = |(descent, weight): (Descent, f64)| {
        refine(context, descent, Refinement { allowance: how.allowance * weight / total, ..how })
    };
    try_join_all(descents.into_iter().map(task).collect::<Vec<_>>()).await
}

//! The nearest or farthest points of X for each point of Y.

use strum::{IntoStaticStr, VariantArray};

use super::cpu::{self, Tree};
use super::shortlist::{Found, Ranking};
use super::{Distance, gpu};
use crate::array::{Demand, Execution, Facts, Points, Real, check_columns};
use crate::backend::cpu::{Executor, check_free_memory, try_zeroed};
use crate::backend::gpu::Workspace;
use crate::backend::{Backend, Device};
use crate::error::{Result, Status, check_count};
use crate::named::Named;

/// All give the same answer.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum NeighborMethod {
    /// Whichever should be faster.
    #[default]
    Auto = 0,
    Exhaustive = 1,
    /// On the CPU. Points that are not finite are searched exhaustively.
    KdTree = 2,
}

#[derive(Clone, Copy)]
pub struct Wanted {
    /// More than the rows of X gives them all.
    pub count: u64,
    pub farthest: bool,
    /// Also those as far away as the last.
    pub include_ties: bool,
    pub method: NeighborMethod,
    /// The most points in a leaf of the tree.
    pub bucket_size: u64,
}

impl Wanted {
    pub const fn nearest(count: u64) -> Self {
        Self { count, farthest: false, include_ties: false, method: NeighborMethod::Auto, bucket_size: 50 }
    }
}

/// Those of one query after another, each in order. Ties go to the lower row, and NaN comes last.
pub struct Neighbors<T> {
    /// Of X, from 0.
    pub rows: Vec<u32>,
    pub distances: Vec<T>,
    /// For each query, unless ties add some.
    pub count: usize,
    /// With ties: where each query's begin, and where the last one's end.
    pub starts: Option<Vec<u64>>,
    /// Never `Auto`.
    pub method: NeighborMethod,
    pub facts: Facts,
}

struct Searcher<'a, T: Real> {
    x: &'a Points<'a, T>,
    wanted: Wanted,
    execution: Execution<'a>,
    executor: Executor<'a>,
    tree: Option<Tree<T>>,
}

#[inline(never)]
pub fn nearest<T: Real>(
    x: &Points<T>,
    y: &Points<T>,
    distance: Distance,
    mut wanted: Wanted,
    execution: &Execution,
) -> Result<Neighbors<T>> {
    check_columns(x, y)?;
    if wanted.count == 0 {
        return Err(Status::BadValue.expected("K", "1 or more", 0));
    }
    check_count(Status::BadValue, "BucketSize", wanted.bucket_size, 1..=u32::MAX.into())?;
    let (executor, mut execution) = (execution.executor()?, *execution);
    let is_on_device = x.is_on_device() || y.is_on_device();
    let hindrance = match () {
        () if !distance.metric.suits_a_tree() => Some(format!("the distance '{}'", distance.metric.name())),
        () if wanted.farthest => Some("the farthest points".into()),
        () if is_on_device || execution.launch.device == Device::Gpu => Some("the GPU".into()),
        () => None,
    };
    match (wanted.method, hindrance) {
        (NeighborMethod::KdTree, Some(hindrance)) => {
            return Err(Status::BadValue.expected("NSMethod", format!("'exhaustive' for {hindrance}"), "'kdtree'"));
        }
        (NeighborMethod::KdTree, None) => execution.launch.device = Device::Cpu,
        (_, Some(_)) => wanted.method = NeighborMethod::Exhaustive,
        (_, None) => {}
    }
    let count = wanted.count.min(x.rows() as u64) as usize;
    // A front makes a copy, with wider indices.
    check_free_memory("The neighbours", (count * y.rows()) as u128 * (12 + 2 * size_of::<T>()) as u128)?;

    let mut recipe = distance.recipe(x, x.rows() * y.rows(), executor)?;
    let (x, y) = (recipe.prepare("X", x, executor)?, recipe.prepare("Y", y, executor)?);
    let mut searcher = Searcher { x: &x, wanted, execution, executor, tree: None };
    let ranking = Ranking { rule: recipe.rule, count, farthest: wanted.farthest };
    let mut neighbors = if wanted.include_ties { searcher.with_ties(&y, ranking) } else { searcher.find(&y, ranking) }?;
    neighbors.facts.warnings = recipe.warnings;
    Ok(neighbors)
}

impl<T: Real> Searcher<'_, T> {
    fn find(&mut self, y: &Points<T>, ranking: Ranking) -> Result<Neighbors<T>> {
        let (x, executor, length) = (self.x, self.executor, ranking.count * y.rows());
        let (mut rows, mut distances) = (try_zeroed("The neighbours", length)?, try_zeroed("The neighbours", length)?);
        let exhaustive = cpu::search_seconds::<T>(ranking, [x.rows(), y.rows()], x.columns(), &executor);
        let by_tree = Tree::<T>::seconds(ranking, [x.rows(), y.rows()], x.columns(), &executor);
        let wants_tree = match self.wanted.method {
            NeighborMethod::Auto => by_tree < exhaustive,
            method => method == NeighborMethod::KdTree,
        };
        let terms = (x.rows() * y.rows()) as f64 * (x.columns() as f64 * ranking.rule.effort() + 4.0);
        // The GPU starts with a tile of 128 points, and each round multiplies those seen by about 8.
        let rounds = 1.0 + (x.rows() as f64 / 128.0).max(1.0).log(8.0);
        let cpu_seconds = match self.wanted.method {
            // The tree runs only there, so a user who names it leaves 'auto' no choice.
            NeighborMethod::KdTree => 0.0,
            _ => executor.seconds_for(if wants_tree { by_tree } else { exhaustive }),
        };
        let demand = Demand {
            cpu_seconds,
            terms: terms + rounds * y.rows() as f64 * (ranking.count + 8) as f64 * 5e3,
            bytes_moved: (x.bytes() + y.bytes() + length * (4 + size_of::<T>())) as f64,
            waits: 7.0 + 2.0 * rounds,
            is_on_device: x.is_on_device() || y.is_on_device(),
        };
        let (method, backend) = self.execution.run::<T, _>(&executor, &demand, |backend| {
            let found = Found { rows: &mut rows, distances: &mut distances };
            if length == 0 {
                return Ok(NeighborMethod::Exhaustive);
            }
            if backend == Backend::Gpu {
                let slab_bytes = self.execution.slab_bytes;
                Workspace::with(executor, |workspace| gpu::search(workspace, [x, y], ranking, found, slab_bytes))?;
                return Ok(NeighborMethod::Exhaustive);
            }
            if wants_tree && self.tree.is_none() {
                self.tree = Tree::new(x.matrix(), self.wanted.bucket_size as usize, &executor)?;
            }
            match &self.tree {
                Some(tree) => tree.search(y.matrix(), ranking, found, &executor).map(|()| NeighborMethod::KdTree),
                None => {
                    cpu::search(x.matrix(), y.matrix(), ranking, found, &executor).map(|()| NeighborMethod::Exhaustive)
                }
            }
        })?;
        let facts = Facts { backend, warnings: Vec::new() };
        Ok(Neighbors { rows, distances, count: ranking.count, starts: None, method, facts })
    }

    /// Asks for one more than is wanted. A query whose last one still ties is asked again for more.
    fn with_ties(&mut self, y: &Points<T>, ranking: Ranking) -> Result<Neighbors<T>> {
        let (y, all, count) = (y.on_host("Y", self.executor)?, self.x.rows(), ranking.count);
        let mut open: Vec<u32> = (0..y.rows() as u32).collect();
        // For each query: the round that completed it, and its range there.
        let (mut rounds, mut places) = (Vec::<Neighbors<T>>::new(), vec![(0, 0..0); y.rows()]);
        let mut asked = all.min(count + 1);
        while rounds.is_empty() || !open.is_empty() {
            let round = self.find(&y.matrix().select(&open)?, Ranking { count: asked, ..ranking })?;
            let mut start = 0;
            open.retain(|&query| {
                let distances = &round.distances[start..start + asked];
                let tied = distances[count..].iter().take_while(|&&distance| distance == distances[count - 1]).count();
                places[query as usize] = (rounds.len(), start..start + count + tied);
                start += asked;
                count + tied == asked && asked < all
            });
            rounds.push(round);
            asked = all.min(4 * asked);
        }

        let length = places.iter().map(|(_, range)| range.len()).sum();
        let (mut rows, mut distances) = (try_zeroed("The neighbours", length)?, try_zeroed("The neighbours", length)?);
        let (mut starts, mut end) = (vec![0], 0);
        for (round, range) in places {
            let own = end..end + range.len();
            rows[own.clone()].copy_from_slice(&rounds[round].rows[range.clone()]);
            distances[own.clone()].copy_from_slice(&rounds[round].distances[range]);
            end = own.end;
            starts.push(end as u64);
        }
        Ok(Neighbors { rows, distances, count, starts: Some(starts), ..rounds.swap_remove(0) })
    }
}

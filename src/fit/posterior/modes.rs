//! The separate modes of a cloud of points. Each is a set of touching components of a mixture that is fitted to them.
//!
//! One component may straddle two modes, above all in many dimensions, so each set is then split at its gaps.

use std::cmp::Reverse;

use nalgebra::DVector;

use super::gaps::split_at_gaps;
use super::mixture::{Component, MOST_COMPONENTS, Mixture};
use super::weights::in_chunks;
use crate::error::Result;
use crate::fit::search::Context;
use crate::trace::signal::highest;

/// Components touch within this squared Mahalanobis distance.
const TOUCHING: f64 = 25.0;
/// So many points are enough to find the modes.
const POINTS: usize = 4096;
/// A mode with a smaller share joins the nearest other.
const LEAST_SHARE: f64 = 0.005;
/// A component may hold so many points of another mode.
const STRAYS: usize = 3;

fn touch(a: &Component, b: &Component) -> bool {
    let [first, second] = [a, b].map(Component::factor);
    let gap = DVector::from_fn(a.mean.len(), |at, _| a.mean[at] - b.mean[at]);
    let sum = (&first * first.transpose() + &second * second.transpose()).cholesky();
    sum.is_none_or(|sum| gap.dot(&sum.solve(&gap)) < TOUCHING)
}

/// A number for each component. Those with the same one form a mode.
fn modes_of(components: &[Component]) -> Vec<usize> {
    let mut modes = Vec::from_iter(0..components.len());
    for (a, b) in (0..components.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
        let (from, to) = (modes[a], modes[b]);
        if from != to && touch(&components[a], &components[b]) {
            modes.iter_mut().filter(|mode| **mode == from).for_each(|mode| *mode = to);
        }
    }
    modes
}

/// For each point: its mode, counted from the largest, and the logarithm of the points' density there. `None` if they are
/// too few or alike.
pub fn modes(context: &Context, points: &[&[f64]]) -> Result<Option<Vec<(usize, f64)>>> {
    let stride = points.len().div_ceil(POINTS).max(1);
    let some = Vec::from_iter(points.iter().step_by(stride).map(|point| (*point, 1.0)));
    let Some(Mixture { components, .. }) = Mixture::fitted(context, &some, None)? else { return Ok(None) };
    let (labels, mut shares) = (modes_of(&components), vec![0.0; components.len()]);
    components.iter().zip(&labels).for_each(|(one, &label)| shares[label] += one.weight);
    let kept = components.into_iter().zip(labels).filter(|&(_, label)| shares[label] > LEAST_SHARE);
    let (components, labels): (Vec<Component>, Vec<usize>) = kept.unzip();
    let mixture = Mixture::new(components);
    let place = |point: &&[f64]| {
        let at = mixture.membership(point);
        (labels[highest(&at.shares[..labels.len()])], at.ln_density)
    };
    let mut places = in_chunks(context, points, |_, some| Ok(some.iter().map(place).collect()))?;
    let members = |label: usize| (0..places.len()).filter(|&at| places[at].0 == label).collect();
    let mut groups = split_at_gaps(points, (0..shares.len()).map(members).collect(), stride);
    groups.sort_by_key(|group| Reverse(group.len()));
    for (rank, group) in groups.iter().enumerate() {
        group.iter().for_each(|&at| places[at].0 = rank);
    }
    Ok(Some(places))
}

/// A component for each mode of these weighted points, if they have parted under a component of this mixture. Its steps
/// would suit neither side, and seldom lead from one mode to another.
pub fn untangled(context: &Context, mixture: &Mixture, points: &[(&[f64], f64)]) -> Result<Option<Mixture>> {
    let places = Vec::from_iter(points.iter().map(|point| point.0));
    let groups = split_at_gaps(&places, vec![(0..places.len()).collect()], 1);
    if !(2..=MOST_COMPONENTS).contains(&groups.len()) {
        return Ok(None);
    }
    let owner = |point: &&[f64]| highest(&mixture.membership(point).shares[..mixture.components.len()]);
    let owners = in_chunks(context, &places, |_, some| Ok(some.iter().map(owner).collect()))?;
    let is_shared = |lane: usize| {
        let counts = groups.iter().map(|group| group.iter().filter(|&&at| owners[at] == lane).count());
        counts.filter(|&count| count > STRAYS).count() > 1
    };
    let around = |group: &Vec<usize>| {
        Component::around(&Vec::from_iter(group.iter().map(|&at| (points[at].0, points[at].1, 1.0))))
    };
    let components = groups.iter().map(around).collect::<Option<Vec<_>>>();
    Ok(components.filter(|_| (0..mixture.components.len()).any(is_shared)).map(Mixture::new))
}

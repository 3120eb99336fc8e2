//! Divides the range of one sampled output into bins that suit its values.
//!
//! Bins hold equal parts of the arcsine of the root of the rank, so they are finest in the tails, where a value says
//! most. Values on a grid get bins with edges. Others are shared between the two nearest knots, which is linear binning
//! (Jones and Lotwick, J. Stat. Comput. Simul. 17, 1983).

use std::f64::consts::FRAC_2_PI;

/// With no more values than this, an output is a choice, and each value has a bin.
const MOST_CATEGORIES: usize = 6;
/// Values lie on a grid if fewer than this share of them occur only once, or if they are whole and span no more than
/// the second.
const LONE_SHARE: f64 = 0.1;
const SMALL_RANGE: f64 = 100.0;
/// Among other values, one is a point mass if it occurs so often, and this many times as often as those near it.
const POINT_MASS: [f64; 2] = [5.0, 4.0];
/// Its half-width as a share of its size, which single precision does not exceed.
const POINT_WIDTH: f64 = 1e-6;
/// A density may change steeply in a tail. So this many values at each end get knots of their own, where those lie the
/// share `CLOSEST` of the usual spacing apart. Those of the second number reach only `NARROWED` of the way to the next.
const TAIL_VALUES: [usize; 2] = [16, 2];
const CLOSEST: f64 = 0.3;
const NARROWED: f64 = 0.25;
/// A bin is at most this many times as wide as those before it, so that it does not join a peak to an empty stretch.
/// Bins that are put in for that grow by the second factor.
const GRADING: [f64; 2] = [6.0, 3.0];
/// Values are counts if this share of the rows are whole numbers.
const MOSTLY_WHOLE: f64 = 0.95;
/// An open end reaches this many times the range of the middle bins.
const OPEN: f64 = 3.0;
/// Beyond the data, bins lie at these multiples of their range.
pub const FAR: [f64; 4] = [2.0, 32.0, 512.0, 8192.0];

/// A distinct value, and the number of rows that have it. That may be a fraction.
pub type Tally = (f64, f64);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// These two have the grid's step.
    Choice(f64),
    Grid(f64),
    Continuous {
        has_point_masses: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Content {
    /// Its chance over this width is a density, or the chance of one value. With open tails it is only rough.
    Data {
        width: f64,
    },
    SameAsBefore,
    Nothing,
    /// Counted from 0, among `FAR`.
    Far(usize),
}

/// How the ends of the range are treated.
#[derive(Clone, Copy, PartialEq)]
pub enum Tails {
    /// Each of the outermost values has a narrow bin.
    Resolved,
    /// The bins end with the data, and no knot's share reaches much further than this, however few the values are.
    Narrow(f64),
    /// The outermost bins reach far beyond. Many small slices whose bins ended with their data would bias a fit.
    Open,
}

/// Its lower edge or its knot, and what it holds.
pub type Bin = (f64, Content);

/// In rising order.
pub fn tallies(mut values: Vec<Tally>) -> Vec<Tally> {
    values.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
    values.chunk_by(|a, b| a.0 == b.0).map(|same| (same[0].0, same.iter().map(|one| one.1).sum())).collect()
}

fn is_point_mass(values: &[Tally], at: usize) -> bool {
    const NEAR: usize = 8;
    let mut others = (at.saturating_sub(NEAR)..values.len().min(at + NEAR + 1)).filter(|&other| other != at);
    values[at].1 >= POINT_MASS[0] && others.all(|other| POINT_MASS[1] * values[other].1 < values[at].1)
}

impl Kind {
    pub fn of(values: &[Tally]) -> Self {
        let (rows, range) = (values.iter().map(|one| one.1).sum::<f64>(), values[values.len() - 1].0 - values[0].0);
        let (is_whole, lone) =
            (values.iter().all(|one| one.0.fract() == 0.0), values.iter().filter(|one| one.1 == 1.0));
        let gaps = values.windows(2).map(|pair| pair[1].0 - pair[0].0).filter(|gap| *gap > 1e-9 * range);
        let step = gaps.reduce(f64::min).unwrap_or(1e-3 * values[0].0.abs());
        let has_ties = (lone.count() as f64) < LONE_SHARE * (rows - values.iter().map(|one| one.1).fold(0.0, f64::max));
        let is_repeated = rows >= 3.0 * values.len() as f64;
        match values.len() <= MOST_CATEGORIES {
            true if is_whole && (is_repeated || range <= SMALL_RANGE) => Self::Choice(1.0),
            true if is_repeated && (has_ties || values.len() <= 2) => Self::Choice(step),
            false if has_ties || (is_whole && range <= SMALL_RANGE) => Self::Grid(step),
            _ => Self::Continuous { has_point_masses: (0..values.len()).any(|at| is_point_mass(values, at)) },
        }
    }

    pub fn is_choice(self) -> bool {
        matches!(self, Self::Choice(_))
    }

    pub fn step(self) -> Option<f64> {
        match self {
            Self::Choice(step) | Self::Grid(step) => Some(step),
            Self::Continuous { .. } => None,
        }
    }

    /// About so many bins for these values, in rising order, between those that lie beyond them.
    pub fn bins(self, values: &[Tally], count: f64, tails: Tails) -> Vec<Bin> {
        let total: f64 = values.iter().map(|one| one.1).sum();
        let mut ranks = vec![0.0];
        ranks.extend(values.iter().scan(0.0, |sum, one| {
            *sum += one.1;
            Some(count * FRAC_2_PI * (*sum / total).min(1.0).sqrt().asin())
        }));
        let is_open_ended = tails == Tails::Open && middle_range(values, &ranks) > 0.0;
        let near = match self {
            Self::Continuous { has_point_masses: false } if is_open_ended => inner_knots(values, &ranks),
            Self::Grid(step) if is_open_ended => widened(edges(values, &ranks, step, f64::INFINITY), values, &ranks),
            Self::Continuous { has_point_masses } => knots(values, &ranks, has_point_masses, tails),
            Self::Choice(step) => {
                edges(values, &ranks.iter().enumerate().map(|(at, _)| at as f64).collect::<Vec<_>>(), step, 1.5 * step)
            }
            Self::Grid(step) => edges(values, &ranks, step, middle_range(values, &ranks) + 3.5 * step),
        };
        // An edge says what lies above it, so below the data each stands one place further out.
        let (low, high, is_hard) = (near[0].0, near[near.len() - 1].0, self.step().is_some());
        let far = |level: usize| (high - low) * FAR[level];
        let below = (0..FAR.len()).rev().map(|level| {
            let content =
                if is_hard { level.checked_sub(1).map_or(Content::Nothing, Content::Far) } else { Content::Far(level) };
            (low - far(level), content)
        });
        let lowest = is_hard.then_some((f64::MIN, Content::Far(FAR.len() - 1)));
        let above = (0..FAR.len()).map(|level| (high + far(level), Content::Far(level)));
        lowest.into_iter().chain(below).chain(near).chain(above).collect()
    }
}

/// The range of the middle half of the bins, which hold 70% of the rows.
fn middle_range(values: &[Tally], ranks: &[f64]) -> f64 {
    let value_at = |share: f64| values[ranks[1..].partition_point(|&rank| rank < share * ranks[values.len()])].0;
    value_at(0.75) - value_at(0.25)
}

/// From the first of these values to that of the fifth row. It is infinite if there are fewer.
fn span_of_a_few<'a>(values: impl Iterator<Item = &'a Tally>) -> f64 {
    let (mut first, mut rows) = (None, 0.0);
    for &(value, count) in values {
        let from = *first.get_or_insert(value);
        rows += count;
        if rows >= 5.0 {
            return (value - from).abs();
        }
    }
    f64::INFINITY
}

/// `ranks` has an entry before each value and after the last, and rises by 1 for each bin. No bin reaches across a gap
/// that is wider than `widest`.
fn edges(values: &[Tally], ranks: &[f64], step: f64, widest: f64) -> Vec<Bin> {
    let half_of = |gap: f64| if gap > widest { 0.5 } else { ((gap / step - 0.5) / 2.0).floor().max(0.0) + 0.5 } * step;
    let (mut bins, mut first, mut low) = (Vec::new(), 0, values[0].0 - step / 2.0);
    // A value that is no whole number has a density, unless it is one of a few.
    let unit = if values.len() <= MOST_CATEGORIES && step.fract() != 0.0 { step } else { 1.0 };
    let rows_of = |is_whole: bool| values.iter().filter(move |one| (one.0.fract() == 0.0) == is_whole).map(|one| one.1);
    let are_counts =
        step < 1.0 && (1.0 - MOSTLY_WHOLE) * rows_of(true).sum::<f64>() > MOSTLY_WHOLE * rows_of(false).sum::<f64>();
    let data_within = |low: f64, high: f64| Content::Data {
        width: if are_counts { (high.ceil() - low.ceil()).max(1.0) } else { (high - low) / unit },
    };
    for (at, pair) in values.windows(2).enumerate() {
        let gap = pair[1].0 - pair[0].0;
        let beside = span_of_a_few(values[..=at].iter().rev()).min(span_of_a_few(values[at + 1..].iter())) + step;
        let is_empty = gap > widest || (widest.is_finite() && gap > GRADING[0] * beside);
        if is_empty || ranks[at + 1] - ranks[first] >= 1.0 || ranks[at + 2] - ranks[at + 1] >= 1.0 {
            let high = pair[0].0 + half_of(if is_empty { step } else { gap });
            bins.push((low, data_within(low, high)));
            bins.extend(is_empty.then_some((high, Content::Nothing)));
            (first, low) = (at + 1, if is_empty { pair[1].0 - step / 2.0 } else { high });
        }
    }
    let last = values[values.len() - 1].0;
    let high = last + half_of(values.iter().nth_back(1).map_or(step, |before| last - before.0));
    bins.extend([(low, data_within(low, high)), (high, Content::Nothing)]);
    bins
}

/// The same edges, with the first and the last far beyond the data.
fn widened(mut edges: Vec<Bin>, values: &[Tally], ranks: &[f64]) -> Vec<Bin> {
    let (last, reach) = (edges.len() - 1, OPEN * middle_range(values, ranks));
    (edges[0].0, edges[last].0) = (edges[0].0 - reach, edges[last].0 + reach);
    edges
}

/// A knot in the middle of each bin's ranks. The outermost take all that lies beyond them, up to a distance.
fn inner_knots(values: &[Tally], ranks: &[f64]) -> Vec<Bin> {
    let (all, reach) = (ranks[values.len()], OPEN * middle_range(values, ranks));
    let place_of =
        |knot: usize| values[ranks[1..].partition_point(|&rank| rank < all * (knot as f64 + 0.5) / all.round())].0;
    let mut places: Vec<f64> = (0..all.round() as usize).map(place_of).collect();
    places.dedup();
    let (low, high) = (places[0] - reach, places[places.len() - 1] + reach);
    let data = Content::Data { width: reach / all };
    let mut knots = vec![(low - reach, Content::Nothing), (low, data)];
    knots.extend(
        places.into_iter().enumerate().map(|(at, place)| (place, if at == 0 { Content::SameAsBefore } else { data })),
    );
    knots.extend([(high, Content::SameAsBefore), (high + reach, Content::Nothing)]);
    knots
}

/// The places in `values` that get a knot by their rank.
fn ranked_knots(ranks: &[f64], is_point_mass: impl Fn(usize) -> bool) -> Vec<usize> {
    let (last, rank_of) = (ranks.len() - 2, |at: usize| ranks[at].midpoint(ranks[at + 1]));
    let (mut chosen, mut reached) = (Vec::new(), 0.0);
    for at in 0..=last {
        let is_due = rank_of(at) - reached >= 1.0 && rank_of(last) - rank_of(at) >= 0.5;
        if at == 0 || at == last || is_due || is_point_mass(at) {
            chosen.push(at);
            reached = if is_point_mass(at) { ranks[at + 1] } else { rank_of(at) };
        }
    }
    chosen
}

/// More places for knots, between two that are far apart beside those on either side. Point masses are left alone.
fn grading(knots: &[Bin]) -> Vec<f64> {
    let is_plain = |knot: &Bin| matches!(knot.1, Content::Data { width } if width.is_nan());
    let mut places = Vec::new();
    for three in knots.windows(3).enumerate().filter(|(_, three)| three.iter().all(is_plain)) {
        let (at, [first, _, last]) = (three.0, [0, 1, 2].map(|place| three.1[place].0));
        let usual = (last - first) / 2.0;
        for (from, next) in [(first, knots.get(at.wrapping_sub(1))), (last, knots.get(at + 3))] {
            let Some(gap) = next.map(|next| next.0 - from).filter(|gap| gap.abs() > GRADING[0] * usual) else {
                continue;
            };
            let distances = std::iter::successors(Some(2.0 * usual), |distance| Some(GRADING[1] * distance));
            places
                .extend(distances.take_while(|one| *one < 0.4 * gap.abs()).take(6).map(|one| from + one.copysign(gap)));
        }
    }
    places
}

fn knots(values: &[Tally], ranks: &[f64], has_point_masses: bool, tails: Tails) -> Vec<Bin> {
    let resolves_tails = tails == Tails::Resolved;
    let (last, size) = (values.len() - 1, values[0].0.abs().max(values[values.len() - 1].0.abs()));
    let range = if last > 0 { values[last].0 - values[0].0 } else { 0.1 * if size > 0.0 { size } else { 1.0 } };
    let half_of_point = |at: usize| POINT_WIDTH * values[at].0.abs().max(1e-3 * range);
    let is_point = |at: usize| {
        let is_clear =
            |other: Option<&Tally>| other.is_none_or(|other| (other.0 - values[at].0).abs() > 20.0 * half_of_point(at));
        has_point_masses
            && is_point_mass(values, at)
            && is_clear(values.get(at.wrapping_sub(1)))
            && is_clear(values.get(at + 1))
    };
    let (mut chosen, usual) = (ranked_knots(ranks, is_point), 2.0 * middle_range(values, ranks) / ranks[last + 1]);
    let outermost = |count: usize| (0..count.min(values.len() / 8)).flat_map(move |at| [at, last - at]);
    for at in outermost(TAIL_VALUES[0]).filter(|_| resolves_tails) {
        if chosen.iter().all(|&other| (values[other].0 - values[at].0).abs() > CLOSEST * usual) {
            chosen.insert(chosen.partition_point(|&other| other < at), at);
        }
    }

    let (mut knots, unknown): (Vec<Bin>, _) = (Vec::new(), Content::Data { width: f64::NAN });
    for (place, &at) in chosen.iter().enumerate() {
        let value = values[at].0;
        let gaps =
            [place.wrapping_sub(1), place + 1].map(|next| chosen.get(next).map(|&next| (values[next].0 - value).abs()));
        let widest = gaps.into_iter().flatten().reduce(f64::max).unwrap_or(range).max(1e-12 * size);
        if is_point(at) {
            let places = [-2.0, -1.0, 1.0, 2.0].map(|offset| value + offset * half_of_point(at));
            knots.extend(places.into_iter().zip([
                unknown,
                Content::Data { width: 1.0 },
                Content::SameAsBefore,
                unknown,
            ]));
            continue;
        }
        let (is_narrowed, reach) = match tails {
            Tails::Narrow(most) => (true, most.max(1e-12 * size).min(widest)),
            _ if resolves_tails && outermost(TAIL_VALUES[1]).any(|other| other == at) => {
                (true, (NARROWED * widest).max(CLOSEST * usual).min(widest))
            }
            _ => (false, widest),
        };
        let [below, above] = [(gaps[0], -reach), (gaps[1], reach)].map(|(gap, offset)| {
            gap.is_none_or(|gap| is_narrowed && gap > 2.5 * reach).then_some((value + offset, unknown))
        });
        knots.extend([below, Some((value, unknown)), above].into_iter().flatten());
    }
    knots.dedup_by(|later, earlier| later.0 <= earlier.0);
    if resolves_tails {
        knots.extend(grading(&knots).into_iter().map(|place| (place, unknown)));
        knots.sort_by(|a, b| a.0.total_cmp(&b.0));
        knots.dedup_by(|later, earlier| later.0 <= earlier.0);
    }
    for at in 0..knots.len() {
        let [from, to] = [at.saturating_sub(1), (at + 1).min(knots.len() - 1)].map(|next| knots[next].0);
        let has_data = values.get(values.partition_point(|one| one.0 <= from)).is_some_and(|next| next.0 < to);
        if matches!(knots[at].1, Content::Data { width } if width.is_nan()) {
            knots[at].1 = if has_data { Content::Data { width: (to - from) / 2.0 } } else { Content::Nothing };
        }
    }
    knots
}

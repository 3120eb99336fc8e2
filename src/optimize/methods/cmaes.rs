//! CMA-ES with negative weights, as in Hansen's tutorial (arXiv:1604.00772).
//!
//! It learns from the points as they were drawn. One that had to be moved to be evaluated is ranked down by how far.

use serde::{Deserialize, Serialize};

use super::principal_axes::{PrincipalAxes, add_multiple, dot};
use super::{Context, Members, Strategy, Told};
use crate::interrupt::check_interrupt;
use crate::optimize::settings::MAX_DENSE_DIMENSIONS;

/// An integer's standard deviation stays above this many of its steps, or it would never change again.
const LEAST_INTEGER_DEVIATION: f64 = 0.25;
/// The covariance's condition number is the square of this, beyond which its smallest eigenvalue is mostly rounding.
const MAX_AXIS_RATIO: f64 = 1e7;
/// A point that was moved by d standard deviations is ranked down by this times d^2 / sqrt(n), as a share of the
/// generation. Without it the mean could drift far beyond a bound, where all points score alike.
const REPAIR_PENALTY: f64 = 0.3;
/// The covariance is decomposed again once about this share of it, over the dimensions, has been learnt anew. That
/// keeps the cost for each point quadratic in the dimensions.
const CHANGE_BETWEEN_DECOMPOSITIONS: f64 = 0.2;
/// The square of a smaller deviation is close to underflow.
const LEAST_DEVIATION: f64 = 1e-150;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cmaes {
    pub mean: Vec<f64>,
    sigma: f64,
    /// A stretch of each coordinate, outside the covariance.
    scales: Vec<f64>,
    shape: PrincipalAxes,
    sigma_path: Vec<f64>,
    shape_path: Vec<f64>,
    /// The generation's draws from the covariance, end to end.
    steps: Vec<f64>,
    pub size: usize,
    generations: u64,
    pub last: Members,
    is_spent: bool,
}

/// The learning rates for one size of generation. In the usual symbols they are w, mu_eff, c_sigma, d_sigma, c_c, c_1
/// and c_mu, in this order.
struct Rates {
    /// By rank. The positive ones sum to 1.
    weights: Vec<f64>,
    effective: f64,
    sigma_path: f64,
    damping: f64,
    shape_path: f64,
    rank_one: f64,
    rank_many: f64,
}

impl Rates {
    fn new(size: usize, dimensions: usize, is_full: bool) -> Self {
        let n = dimensions as f64;
        let raw: Vec<f64> = (1..=size).map(|rank| ((size + 1) as f64 / 2.0 / rank as f64).ln()).collect();
        let (good, bad) = raw.split_at(size / 2);
        let effective_of = |weights: &[f64]| weights.iter().sum::<f64>().powi(2) / dot(weights, weights);
        let effective = effective_of(good);
        // A diagonal has fewer entries to learn (Ros and Hansen, PPSN 2008).
        let haste = if is_full { 1.0 } else { (n + 2.0) / 3.0 };
        let rank_one = haste * 2.0 / ((n + 1.3).powi(2) + effective);
        let rank_many = haste * 2.0 * (effective - 1.75 + 1.0 / effective) / ((n + 2.0).powi(2) + effective);
        let rank_many = rank_many.min(1.0 - rank_one);
        let against = (1.0 + rank_one / rank_many)
            .min(1.0 + 2.0 * effective_of(bad) / (effective + 2.0))
            .min((1.0 - rank_one - rank_many) / (n * rank_many));
        let (good_sum, bad_sum) = (good.iter().sum::<f64>(), -bad.iter().sum::<f64>());
        let sigma_path = (effective + 2.0) / (n + effective + 3.0);
        Self {
            weights: good.iter().map(|w| w / good_sum).chain(bad.iter().map(|w| against * w / bad_sum)).collect(),
            effective,
            sigma_path,
            damping: 1.0 + 2.0 * (((effective - 1.0) / (n + 1.0)).sqrt() - 1.0).max(0.0) + sigma_path,
            shape_path: (4.0 + effective / n) / (n + 4.0 + 2.0 * effective / n),
            rank_one,
            rank_many,
        }
    }
}

impl Cmaes {
    pub fn usual_size(dimensions: usize) -> usize {
        4 + (3.0 * (dimensions as f64).ln()) as usize
    }

    pub fn start(context: &mut Context, size: usize, mean: Vec<f64>, scales: Vec<f64>, batch: &mut Vec<f64>) -> Self {
        let dimensions = mean.len();
        let mut run = Self {
            mean,
            sigma: 1.0,
            scales,
            shape: PrincipalAxes::new(&vec![1.0; dimensions], dimensions <= MAX_DENSE_DIMENSIONS),
            sigma_path: vec![0.0; dimensions],
            shape_path: vec![0.0; dimensions],
            steps: Vec::new(),
            size,
            generations: 0,
            last: Members::default(),
            is_spent: false,
        };
        run.propose(context, batch);
        run
    }

    fn deviation(&self, coordinate: usize) -> f64 {
        self.sigma * self.scales[coordinate] * self.shape.deviation(coordinate)
    }

    fn drawn<'a>(&'a self, step: &'a [f64]) -> impl Iterator<Item = f64> + 'a {
        self.mean.iter().zip(&self.scales).zip(step).map(|((mean, scale), step)| mean + self.sigma * scale * step)
    }

    fn ranking(&self, context: &Context, told: &Told) -> Vec<usize> {
        let dimensions = self.mean.len();
        let deviations: Vec<f64> = (0..dimensions).map(|coordinate| self.deviation(coordinate)).collect();
        let ranking = context.order.ranking(told.scores);
        // Equal scores share a rank, so that the distance alone orders points that were moved to one corner.
        let ties = ranking.chunk_by(|&a, &b| context.order.compare(told.scores[a], told.scores[b]).is_eq());
        let mut keyed = Vec::new();
        for tie in ties {
            let rank = (keyed.len() as f64 + tie.len() as f64 / 2.0) / ranking.len() as f64;
            keyed.extend(tie.iter().map(|&index| {
                let (step, point) = (&self.steps[index * dimensions..], &told.points[index * dimensions..]);
                let moved = self.drawn(step).zip(point).zip(&deviations).map(|((a, b), sd)| ((a - b) / sd).powi(2));
                (rank + REPAIR_PENALTY * moved.sum::<f64>() / (dimensions as f64).sqrt(), index)
            }));
        }
        keyed.sort_by(|a, b| a.0.total_cmp(&b.0));
        keyed.into_iter().map(|(_, index)| index).collect()
    }

    /// The components along the axes, in their standard deviations.
    fn whitened(&self, step: &[f64]) -> Vec<f64> {
        self.shape.components(step).iter().zip(&self.shape.lengths).map(|(part, length)| part / length).collect()
    }

    fn update(&mut self, ranking: &[usize], rates: &Rates) {
        let (dimensions, n) = (self.mean.len(), self.mean.len() as f64);
        let steps = std::mem::take(&mut self.steps);
        let weighted = || ranking.iter().map(|index| &steps[index * dimensions..][..dimensions]).zip(&rates.weights);
        let mut shift = vec![0.0; dimensions];
        weighted()
            .filter(|(_, weight)| **weight > 0.0)
            .for_each(|(step, &weight)| add_multiple(&mut shift, weight, step));
        self.mean = self.drawn(&shift).collect();
        self.generations += 1;

        let extend = |path: &mut [f64], rate: f64, shift: &[f64], gain: f64| {
            let gain = gain * (rate * (2.0 - rate) * rates.effective).sqrt();
            path.iter_mut().zip(shift).for_each(|(path, shift)| *path = (1.0 - rate) * *path + gain * shift);
        };
        let white_shift = self.shape.combine(&self.whitened(&shift));
        extend(&mut self.sigma_path, rates.sigma_path, &white_shift, 1.0);
        // The expected length of a standard normal vector.
        let by_chance = n.sqrt() * (1.0 - 0.25 / n + 1.0 / (21.0 * n * n));
        let length = dot(&self.sigma_path, &self.sigma_path).sqrt() / by_chance;
        let filled = (1.0 - (1.0 - rates.sigma_path).powf(2.0 * self.generations as f64)).sqrt();
        // While sigma is far too small, the path would stretch the covariance in its place. This is h_sigma.
        let is_calm = length / filled < 1.4 + 2.0 / (n + 1.0);
        extend(&mut self.shape_path, rates.shape_path, &shift, f64::from(is_calm));

        let lost = f64::from(!is_calm) * rates.shape_path * (2.0 - rates.shape_path);
        self.shape.scale(1.0 + rates.rank_one * (lost - 1.0) - rates.rank_many * rates.weights.iter().sum::<f64>());
        self.shape.add(rates.rank_one, &self.shape_path);
        for (step, &weight) in weighted() {
            // This keeps the matrix positive definite.
            let white = (weight < 0.0).then(|| self.whitened(step));
            self.shape.add(rates.rank_many * weight * white.map_or(1.0, |white| n / dot(&white, &white)), step);
        }
        self.sigma *= (rates.sigma_path / rates.damping * (length - 1.0)).min(1.0).exp();
    }
}

impl Strategy for Cmaes {
    fn learn(&mut self, context: &mut Context, told: &Told) {
        let dimensions = self.mean.len();
        let rates = Rates::new(told.scores.len(), dimensions, self.shape.is_full() || dimensions == 1);
        self.update(&self.ranking(context, told), &rates);
        self.last = Members::of(told);

        let pause =
            (CHANGE_BETWEEN_DECOMPOSITIONS / (dimensions as f64 * (rates.rank_one + rates.rank_many))).ceil() as u64;
        let is_sound = (self.shape.is_full() && !self.generations.is_multiple_of(pause)) || self.shape.decompose();
        let lengths = self.shape.lengths.iter().copied();
        let ratio = lengths.clone().fold(0.0, f64::max) / lengths.fold(f64::INFINITY, f64::min);
        let moves =
            |axis: usize| self.deviation(axis) > (4.0 * f64::EPSILON * self.mean[axis].abs()).max(LEAST_DEVIATION);
        let is_finite = (0..dimensions).all(|axis| (self.mean[axis].abs() + self.deviation(axis)).is_finite());
        let is_narrow = self.shape.is_full() && ratio > MAX_AXIS_RATIO;
        self.is_spent = !is_sound || is_narrow || !is_finite || !(0..dimensions).any(moves);
    }

    fn propose(&mut self, context: &mut Context, batch: &mut Vec<f64>) {
        let space = context.space;
        for axis in 0..self.mean.len() {
            let least = LEAST_INTEGER_DEVIATION * space.integer_step(axis, self.mean[axis]);
            let (deviation, most) = (self.deviation(axis), (space.high[axis] - space.low[axis]) / 2.0);
            if deviation > 0.0 {
                self.scales[axis] *= deviation.min(most).max(least) / deviation;
            }
        }
        self.steps.clear();
        for _ in 0..self.size {
            check_interrupt(16 * self.mean.len());
            let components: Vec<f64> =
                self.shape.lengths.iter().map(|length| length * context.random.normal()).collect();
            self.steps.extend(self.shape.combine(&components));
        }
        batch.clear();
        batch.extend(self.steps.chunks_exact(self.mean.len()).flat_map(|step| self.drawn(step)));
    }

    fn members(&mut self) -> &mut Members {
        &mut self.last
    }

    fn is_spent(&self) -> bool {
        self.is_spent
    }
}

//! The online phase: single points move while that lowers the total, counting how the centroids then shift.
//! Each move depends on the last, so it runs on one thread, in double precision.
//!
//! This is Hartigan's method. A point at a squared distance d from the mean of n others adds d n / (n + 1) by joining.

use super::options::{Centre, Options};
use crate::array::{Matrix, Real};
use crate::backend::cpu::{Executor, check_free_memory};
use crate::error::Result;

/// A move must gain more than rounding could: this share of its price and, for directions, the second for each point
/// of the cluster. A smaller gain could send a point to and fro for ever.
const PRICE_ROUNDING: f64 = 1e-11;
const DIRECTION_ROUNDING: f64 = 1e-14;

/// What a kind of centroid must know to price a move.
trait Statistics {
    /// What the total would lose without the point in its own cluster, and gain with it in each other.
    fn price(&self, point: &[f64], own: usize, counts: &[usize], prices: &mut [f64]);
    fn move_point(&mut self, point: &[f64], from: usize, to: usize);
}

/// Each column's sum for each cluster.
struct Sums {
    values: Vec<f64>,
    clusters: usize,
    are_directions: bool,
}

impl Statistics for Sums {
    fn price(&self, point: &[f64], own: usize, counts: &[usize], prices: &mut [f64]) {
        // With S a cluster's sum and n its count, this is |S - n x|^2, or |S + x|^2 and |S - x|^2 for directions.
        let weight = |cluster: usize| match self.are_directions {
            false => counts[cluster] as f64,
            true if cluster == own => 1.0,
            true => -1.0,
        };
        let weights: Vec<f64> = (0..self.clusters).map(weight).collect();
        let mut squares = vec![0.0; self.clusters];
        prices.fill(0.0);
        for (sums, value) in self.values.chunks(self.clusters).zip(point) {
            for (((price, square), sum), weight) in prices.iter_mut().zip(&mut squares).zip(sums).zip(&weights) {
                *price += (sum - weight * value).powi(2);
                *square += sum * sum;
            }
        }
        for (cluster, price) in prices.iter_mut().enumerate() {
            let (count, change) = (counts[cluster] as f64, if cluster == own { -1.0 } else { 1.0 });
            *price = match self.are_directions {
                false => *price / (count * (count + change)),
                // A cluster's total is n - |S|.
                true => 1.0 - change * (price.sqrt() - squares[cluster].sqrt()),
            };
        }
    }

    fn move_point(&mut self, point: &[f64], from: usize, to: usize) {
        for (sums, value) in self.values.chunks_mut(self.clusters).zip(point) {
            sums[from] -= value;
            sums[to] += value;
        }
    }
}

/// Each cluster's values in each column, in order.
struct Sorted(Vec<Vec<Vec<f64>>>);

impl Statistics for Sorted {
    /// Any centre between the two middle values is as good as the median.
    fn price(&self, point: &[f64], own: usize, counts: &[usize], prices: &mut [f64]) {
        for (cluster, columns) in self.0.iter().enumerate().filter(|(cluster, _)| counts[*cluster] > 0) {
            let price = |(sorted, value): (&Vec<f64>, &f64)| {
                let (low, high) = (sorted[(sorted.len() - 1) / 2], sorted[sorted.len() / 2]);
                if cluster == own { (value - low).max(high - value) } else { (low - value).max(value - high).max(0.0) }
            };
            prices[cluster] = columns.iter().zip(point).map(price).sum();
        }
    }

    fn move_point(&mut self, point: &[f64], from: usize, to: usize) {
        for (column, &value) in point.iter().enumerate() {
            let [left, joined] = [from, to].map(|cluster| self.0[cluster][column].partition_point(|&one| one < value));
            self.0[from][column].remove(left);
            self.0[to][column].insert(joined, value);
        }
    }
}

/// Visits each point once, and gives the number that moved.
pub fn pass<T: Real>(x: Matrix<T>, labels: &mut [u32], options: &Options, executor: &Executor) -> Result<usize> {
    let (clusters, centre) = (options.clusters as usize, options.distance.centre());
    // Means are taken about the first point, so that an offset costs no digits.
    let origin: Vec<f64> = x.row(0).map(|value| if centre == Centre::Mean { value.wide() } else { 0.0 }).collect();
    let column_of = |column: usize| {
        let origin = origin[column];
        x.column(column).iter().map(move |value| value.wide() - origin)
    };
    let mut counts = vec![0; clusters];
    labels.iter().for_each(|&label| counts[label as usize] += 1);

    let mut statistics: Box<dyn Statistics> = if matches!(centre, Centre::Mean | Centre::Direction) {
        let mut values = vec![0.0; clusters * x.columns];
        for (column, sums) in values.chunks_mut(clusters).enumerate() {
            column_of(column).zip(&*labels).for_each(|(value, &label)| sums[label as usize] += value);
        }
        Box::new(Sums { values, clusters, are_directions: centre == Centre::Direction })
    } else {
        check_free_memory("The online phase", 16 * x.values.len() as u128 + 56 * (clusters * x.columns) as u128)?;
        let mut sorted = vec![vec![Vec::new(); x.columns]; clusters];
        for column in 0..x.columns {
            column_of(column).zip(&*labels).for_each(|(value, &label)| sorted[label as usize][column].push(value));
            sorted.iter_mut().for_each(|columns| columns[column].sort_unstable_by(f64::total_cmp));
            executor.poll()?;
        }
        Box::new(Sorted(sorted))
    };

    let (mut point, mut prices, mut moved) = (vec![0.0; x.columns], vec![0.0; clusters], 0);
    for (row, label) in labels.iter_mut().enumerate() {
        let own = *label as usize;
        if counts[own] == 1 {
            continue;
        }
        executor.poll()?;
        point.iter_mut().zip(x.row(row).zip(&origin)).for_each(|(wide, (value, origin))| *wide = value.wide() - origin);
        statistics.price(&point, own, &counts, &mut prices);
        let rounding = PRICE_ROUNDING * prices[own]
            + if centre == Centre::Direction { DIRECTION_ROUNDING * counts[own] as f64 } else { 0.0 };
        let others = (0..clusters).filter(|&cluster| cluster != own && counts[cluster] > 0);
        let cheapest = others.min_by(|&a, &b| prices[a].total_cmp(&prices[b]));
        if let Some(to) = cheapest.filter(|&to| prices[to] < prices[own] - rounding) {
            statistics.move_point(&point, own, to);
            (counts[own], counts[to], *label, moved) = (counts[own] - 1, counts[to] + 1, to as u32, moved + 1);
        }
    }
    Ok(moved)
}

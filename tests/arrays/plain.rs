//! The textbook formulas, a pair at a time in double precision.

use nalgebra::{DMatrix, DVector};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use swarmfit::array::distance::{Distance, Metric};
use swarmfit::array::kmeans::ClusterDistance;
use swarmfit::array::{Points, Real};

/// Points, with a vector for each.
#[derive(Clone, Debug)]
pub struct Table {
    pub all: Vec<Vec<f64>>,
    pub columns: usize,
}

impl Table {
    pub fn of<const N: usize>(rows: &[[f64; N]]) -> Self {
        Self { all: rows.iter().map(|row| row.to_vec()).collect(), columns: N }
    }

    pub fn from_columns(values: &[f64], columns: usize) -> Self {
        let rows = values.len() / columns;
        Self { all: (0..rows).map(|row| values[row..].iter().step_by(rows).copied().collect()).collect(), columns }
    }

    /// From -1 to 1, and exact in single precision.
    pub fn random(seed: u64, rows: usize, columns: usize) -> Self {
        let mut generator = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut row = |_| (0..columns).map(|_| f64::from(2.0 * generator.random::<f32>() - 1.0)).collect();
        Self { all: (0..rows).map(&mut row).collect(), columns }
    }

    pub fn map(mut self, change: impl Fn(f64) -> f64) -> Self {
        self.all.iter_mut().flatten().for_each(|value| *value = change(*value));
        self
    }

    /// Few distinct values, so many ties and zeros.
    pub fn coarse_if(self, is_coarse: bool) -> Self {
        self.map(|value| if is_coarse { (2.0 * value).round() } else { value })
    }

    /// With columns of zeros.
    pub fn widened(&self, columns: usize) -> Self {
        let mut all = self.all.clone();
        all.iter_mut().for_each(|row| row.resize(columns, 0.0));
        Self { all, columns }
    }

    pub fn part(&self, rows: std::ops::Range<usize>) -> Self {
        Self { all: self.all[rows].into(), columns: self.columns }
    }

    pub fn rows(&self) -> usize {
        self.all.len()
    }

    pub fn column(&self, column: usize) -> Vec<f64> {
        self.all.iter().map(|row| row[column]).collect()
    }

    pub fn values(&self) -> Vec<f64> {
        (0..self.columns).flat_map(|column| self.column(column)).collect()
    }

    pub fn points<T: Real>(&self) -> Points<'static, T> {
        Points::new("X", self.values().into_iter().map(T::of).collect::<Vec<_>>(), self.rows(), self.columns).unwrap()
    }
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn median(values: &[f64]) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    (sorted[(sorted.len() - 1) / 2] + sorted[sorted.len() / 2]) / 2.0
}

fn centred(values: &[f64]) -> Vec<f64> {
    let mean = mean(values);
    values.iter().map(|value| value - mean).collect()
}

fn dot(x: &[f64], y: &[f64]) -> f64 {
    x.iter().zip(y).map(|(x, y)| x * y).sum()
}

fn unit(values: &[f64]) -> Vec<f64> {
    let length = dot(values, values).sqrt();
    values.iter().map(|value| value / length).collect()
}

fn cosine(x: &[f64], y: &[f64]) -> f64 {
    1.0 - dot(x, y) / (dot(x, x) * dot(y, y)).sqrt()
}

fn ranks(values: &[f64]) -> Vec<f64> {
    let rank = |own: &f64| values.iter().map(|other| f64::from(other < own) + f64::from(other == own) / 2.0).sum();
    values.iter().map(rank).collect()
}

fn covariance(x: &Table) -> DMatrix<f64> {
    let whole = x.all.iter().filter(|row| !row.iter().any(|value| value.is_nan()));
    let whole = Table { all: whole.cloned().collect(), columns: x.columns };
    let columns: Vec<_> = (0..x.columns).map(|column| centred(&whole.column(column))).collect();
    DMatrix::from_fn(x.columns, x.columns, |a, b| dot(&columns[a], &columns[b]) / (whole.rows() - 1) as f64)
}

fn deviation(mut values: Vec<f64>) -> f64 {
    values.retain(|value| !value.is_nan());
    (dot(&centred(&values), &centred(&values)) / (values.len() - 1) as f64).sqrt()
}

/// Column after column.
pub fn distances(x: &Table, y: &Table, Distance { metric, parameter }: Distance) -> Vec<f64> {
    let size = x.columns;
    let scales = parameter.map_or_else(|| (0..size).map(|column| deviation(x.column(column))).collect(), Vec::from);
    let inverse = (metric == Metric::Mahalanobis).then(|| {
        parameter
            .map_or_else(|| covariance(x), |given| DMatrix::from_row_slice(size, size, given))
            .try_inverse()
            .unwrap()
    });
    let of_pair = |x: &[f64], y: &[f64]| {
        let gaps = || x.iter().zip(y).map(|(x, y)| x - y);
        let count = |test: fn(f64, f64) -> bool| x.iter().zip(y).filter(|(x, y)| test(**x, **y)).count() as f64;
        let norm = |power: f64| gaps().map(|gap| gap.abs().powf(power)).sum::<f64>().powf(1.0 / power);
        match metric {
            _ if x.iter().chain(y).any(|value| value.is_nan()) => f64::NAN,
            Metric::Euclidean => gaps().map(|gap| gap * gap).sum::<f64>().sqrt(),
            Metric::SquaredEuclidean => gaps().map(|gap| gap * gap).sum(),
            Metric::Seuclidean => gaps().zip(&scales).map(|(gap, scale)| (gap / scale).powi(2)).sum::<f64>().sqrt(),
            Metric::Mahalanobis => {
                let gap = DVector::from_iterator(size, gaps());
                gap.dot(&(inverse.as_ref().unwrap() * &gap)).sqrt()
            }
            Metric::Cityblock => gaps().map(f64::abs).sum(),
            Metric::Minkowski => norm(parameter.map_or(2.0, |power| power[0])),
            Metric::Chebychev => gaps().map(f64::abs).fold(0.0, f64::max),
            Metric::Cosine => cosine(x, y),
            Metric::Correlation => cosine(&centred(x), &centred(y)),
            Metric::Spearman => cosine(&centred(&ranks(x)), &centred(&ranks(y))),
            Metric::Hamming => count(|x, y| x != y) / size as f64,
            Metric::Jaccard => count(|x, y| x != y) / count(|x, y| x != 0.0 || y != 0.0).max(1.0),
        }
    };
    y.all.iter().flat_map(|y| x.all.iter().map(|x| of_pair(x, y))).collect()
}

/// The rows of one query's distances, in the order of results.
pub fn order(distances: &[f64], farthest: bool) -> Vec<u32> {
    let mut rows: Vec<u32> = (0..distances.len() as u32).collect();
    let key = |row: &u32| {
        let distance = distances[*row as usize];
        (
            distance.is_nan(),
            if distance.is_nan() {
                0.0
            } else if farthest {
                -distance
            } else {
                distance
            },
        )
    };
    rows.sort_by(|a, b| key(a).partial_cmp(&key(b)).unwrap());
    rows
}

pub fn to_centroid(distance: ClusterDistance, x: &[f64], centroid: &[f64]) -> f64 {
    let gaps = x.iter().zip(centroid).map(|(x, centroid)| (x - centroid).abs());
    match distance {
        ClusterDistance::Sqeuclidean => gaps.map(|gap| gap * gap).sum(),
        ClusterDistance::Cityblock => gaps.sum(),
        ClusterDistance::Hamming => gaps.sum::<f64>() / x.len() as f64,
        ClusterDistance::Cosine => cosine(x, centroid),
        ClusterDistance::Correlation => cosine(&centred(x), &centred(centroid)),
    }
}

/// NaN for an empty cluster.
pub fn centroids(distance: ClusterDistance, x: &Table, labels: &[u32], clusters: usize) -> Table {
    let prepare = |row: &Vec<f64>| match distance {
        ClusterDistance::Cosine => unit(row),
        ClusterDistance::Correlation => unit(&centred(row)),
        _ => row.clone(),
    };
    let centre = if matches!(distance, ClusterDistance::Cityblock | ClusterDistance::Hamming) { median } else { mean };
    let centroid = |cluster: u32| {
        let members = x.all.iter().zip(labels).filter(|(_, label)| **label == cluster).map(|(row, _)| prepare(row));
        let members = Table { all: members.collect(), columns: x.columns };
        (0..x.columns)
            .map(|column| if members.rows() == 0 { f64::NAN } else { centre(&members.column(column)) })
            .collect()
    };
    Table { all: (0..clusters as u32).map(centroid).collect(), columns: x.columns }
}

pub fn total(distance: ClusterDistance, x: &Table, labels: &[u32], clusters: usize) -> f64 {
    let centroids = centroids(distance, x, labels, clusters);
    x.all.iter().zip(labels).map(|(row, &label)| to_centroid(distance, row, &centroids.all[label as usize])).sum()
}

/// The labels after at most this many iterations. Empty clusters are dropped.
pub fn lloyd(distance: ClusterDistance, x: &Table, start: &Table, iterations: u64) -> Vec<u32> {
    let (mut labels, mut now) = (vec![u32::MAX; x.rows()], start.clone());
    for _ in 0..iterations {
        let before = labels.clone();
        for (row, label) in x.all.iter().zip(&mut labels) {
            let all: Vec<f64> = now.all.iter().map(|centroid| to_centroid(distance, row, centroid)).collect();
            let nearest = order(&all, false)[0];
            if all.get(*label as usize) != Some(&all[nearest as usize]) {
                *label = nearest;
            }
        }
        if labels == before {
            break;
        }
        now = centroids(distance, x, &labels, start.rows());
    }
    labels
}

/// Tight groups, far apart.
pub fn blobs(rows: usize, columns: usize, count: usize, spread: f64) -> Table {
    let (centres, mut x) = (Table::random(1, count, columns), Table::random(2, rows, columns));
    for (row, centre) in x.all.iter_mut().zip(centres.all.iter().cycle()) {
        row.iter_mut().zip(centre).for_each(|(value, centre)| *value = f64::from((centre + spread * *value) as f32));
    }
    x
}

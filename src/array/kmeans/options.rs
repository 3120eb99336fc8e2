//! What a clustering is asked for, and its limits.

use strum::{IntoStaticStr, VariantArray};

use crate::array::distance::prepare::RowForm;
use crate::array::distance::rule::{Finish, Rule, Term};
use crate::error::{Error, Result, Status, check_count, check_finite, check_within};
use crate::named::Named;

const MAX_CLUSTERS: u64 = 1 << 20;
const MAX_COLUMNS: u64 = 1 << 20;
const MAX_CENTROID_VALUES: u64 = 1 << 28;
const MAX_REPLICATES: u64 = 1 << 20;

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum ClusterDistance {
    #[default]
    Sqeuclidean = 0,
    Cityblock = 1,
    Cosine = 2,
    Correlation = 3,
    Hamming = 4,
}

/// How a centroid follows from its points. kernels/kmeans/state.cuh has the same numbers.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Centre {
    Mean,
    /// The mean, of which only the direction counts.
    Direction,
    /// The median of zeros and ones.
    Majority,
    Median,
}

impl ClusterDistance {
    pub(super) fn rule(self, columns: usize) -> Rule {
        match self {
            Self::Sqeuclidean => Rule::plain(Term::Square, Finish::Same),
            Self::Cityblock => Rule::plain(Term::Absolute, Finish::Same),
            Self::Cosine | Self::Correlation => Rule::over(Term::Square, 2.0),
            Self::Hamming => Rule::over(Term::Absolute, columns as f64),
        }
    }

    pub(super) fn centre(self) -> Centre {
        match self {
            Self::Sqeuclidean => Centre::Mean,
            Self::Cityblock => Centre::Median,
            Self::Cosine | Self::Correlation => Centre::Direction,
            Self::Hamming => Centre::Majority,
        }
    }

    /// The refusal of a row that has no direction, and so cannot be given this form.
    pub(super) fn without_direction(self, name: &str, row: usize, form: RowForm) -> Error {
        let expected = format!("free of rows that are {} for '{}'", form.fault(), self.name());
        Status::BadValue.expected(name, expected, format!("one in row {}", row + 1))
    }

    pub(super) fn row_form(self) -> Option<RowForm> {
        match self {
            Self::Cosine => Some(RowForm::Unit),
            Self::Correlation => Some(RowForm::CentredUnit),
            _ => None,
        }
    }
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum ClusterStart {
    /// Greedy k-means++.
    #[default]
    Plus = 0,
    /// Points drawn at random.
    Sample = 1,
    /// Drawn from the box around the points.
    Uniform = 2,
    /// From a pilot run on a tenth of the points.
    Cluster = 3,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum EmptyAction {
    /// The cluster takes the point that is farthest from its centroid.
    #[default]
    Singleton = 0,
    /// Its centroid is NaN.
    Drop = 1,
    Error = 2,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum ClusterLog {
    #[default]
    Off = 0,
    /// A line for each replicate.
    Final = 1,
    /// And for each iteration, which costs a pass over the points.
    Iter = 2,
}

#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub clusters: u64,
    pub distance: ClusterDistance,
    pub start: ClusterStart,
    /// In place of `start`: a matrix of centroids for each replicate, column after column.
    pub given_start: Option<&'a [f64]>,
    pub replicates: u64,
    pub max_iterations: u64,
    /// It ends once no centroid moves by more than this share of a column's range.
    pub tolerance: f64,
    pub empty_action: EmptyAction,
    pub online_phase: bool,
    pub log: ClusterLog,
    pub seed: u64,
}

impl Options<'_> {
    pub const fn new(clusters: u64, seed: u64) -> Self {
        Self {
            clusters,
            distance: ClusterDistance::Sqeuclidean,
            start: ClusterStart::Plus,
            given_start: None,
            replicates: 1,
            max_iterations: 100,
            tolerance: 0.0,
            empty_action: EmptyAction::Singleton,
            online_phase: false,
            log: ClusterLog::Off,
            seed,
        }
    }

    /// For points of this shape.
    pub fn check(&self, rows: usize, columns: usize) -> Result<()> {
        if rows == 0 || columns == 0 {
            return Err(Status::WrongShape.expected("X", "a matrix with values", format!("a {rows}x{columns} array")));
        }
        if !(1..=rows as u64).contains(&self.clusters) {
            return Err(Status::BadValue.expected("k", format!("from 1 to the {rows} rows of X"), self.clusters));
        }
        check_count(Status::TooLarge, "k", self.clusters, 1..=MAX_CLUSTERS)?;
        check_count(Status::TooLarge, "The number of columns of X", columns as u64, 1..=MAX_COLUMNS)?;
        let values = self.clusters * columns as u64;
        check_count(Status::TooLarge, "k times the columns of X", values, 1..=MAX_CENTROID_VALUES)?;
        check_count(Status::BadValue, "Replicates", self.replicates, 1..=MAX_REPLICATES)?;
        check_count(Status::BadValue, "MaxIter", self.max_iterations, 1..=1 << 53)?;
        check_within("Tolerance", self.tolerance, 0.0..=1.0)?;
        match self.given_start {
            Some(start) if start.len() as u64 != values * self.replicates => {
                let expected = format!("{}x{columns}x{}", self.clusters, self.replicates);
                Err(Status::WrongShape.expected("Start", expected, format!("{} values", start.len())))
            }
            Some(start) => check_finite("Start", start),
            None if self.start == ClusterStart::Uniform && self.distance == ClusterDistance::Hamming => {
                Err(Status::BadValue.expected("Start", "'plus', 'sample' or 'cluster' for 'hamming'", "'uniform'"))
            }
            None => Ok(()),
        }
    }
}

//! The metrics by name, and how each becomes a rule on prepared points.

use strum::{IntoStaticStr, VariantArray};

use super::prepare::{self, RowForm};
use super::rule::{Finish, Rule, Term};
use super::whiten::Whitening;
use crate::array::{Points, Real};
use crate::backend::cpu::Executor;
use crate::error::{Result, Status, Warning, exact};
use crate::named::Named;

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Metric {
    #[default]
    Euclidean = 0,
    SquaredEuclidean = 1,
    Seuclidean = 2,
    Mahalanobis = 3,
    Cityblock = 4,
    Minkowski = 5,
    Chebychev = 6,
    Cosine = 7,
    Correlation = 8,
    Spearman = 9,
    Hamming = 10,
    Jaccard = 11,
}

impl Metric {
    /// The name of the option that holds its parameter.
    pub fn parameter_name(self) -> Option<&'static str> {
        match self {
            Self::Seuclidean => Some("Scale"),
            Self::Mahalanobis => Some("Cov"),
            Self::Minkowski => Some("P"),
            _ => None,
        }
    }

    /// Whether a k-d tree can search by it.
    pub fn suits_a_tree(self) -> bool {
        matches!(self, Self::Euclidean | Self::SquaredEuclidean | Self::Cityblock | Self::Minkowski | Self::Chebychev)
    }
}

/// A metric with its parameter: a scale for each column, a covariance or a power. `None` gives the default.
#[derive(Clone, Copy, Default)]
pub struct Distance<'a> {
    pub metric: Metric,
    pub parameter: Option<&'a [f64]>,
}

impl From<Metric> for Distance<'_> {
    fn from(metric: Metric) -> Self {
        Self { metric, parameter: None }
    }
}

enum Preparation {
    None,
    Rows(RowForm),
    Whiten(Whitening),
}

/// A distance once its defaults are taken from X.
pub struct Recipe {
    pub rule: Rule,
    preparation: Preparation,
    pub warnings: Vec<Warning>,
}

fn minkowski(power: f64) -> Result<Rule> {
    Ok(match power {
        1.0 => Rule::plain(Term::Absolute, Finish::Same),
        2.0 => Rule::plain(Term::Square, Finish::Root),
        f64::INFINITY => Rule::plain(Term::Largest, Finish::Same),
        _ if power > 0.0 => Rule { term: Term::Power, finish: Finish::PowerRoot, parameter: power },
        _ => return Err(Status::BadValue.expected("P", "positive", exact(power))),
    })
}

impl Distance<'_> {
    fn check_parameter(&self, columns: usize) -> Result<()> {
        let Some(given) = self.parameter.map(<[f64]>::len) else { return Ok(()) };
        let (needed, expected) = match self.metric {
            Metric::Seuclidean => (columns, format!("{columns} values, one for each column of X")),
            Metric::Mahalanobis => (columns * columns, format!("a {columns}x{columns} matrix")),
            Metric::Minkowski => (1, "one number".into()),
            other => {
                let name = format!("The parameter of '{}'", other.name());
                return Err(Status::BadValue.expected(name, "left out", "one"));
            }
        };
        let name = self.metric.parameter_name().unwrap_or_default();
        if given == needed {
            Ok(())
        } else {
            Err(Status::WrongShape.expected(name, expected, format!("{given} values")))
        }
    }

    pub(super) fn recipe<T: Real>(&self, x: &Points<T>, pairs: usize, executor: Executor) -> Result<Recipe> {
        self.check_parameter(x.columns())?;
        if pairs > 0 && x.columns() == 0 {
            return Err(Status::WrongShape.expected("X", "a matrix with at least one column", "one with none"));
        }
        let mut warnings = Vec::new();
        let as_given = |rule| (rule, Preparation::None);
        // For unit vectors 1 - cos is half the squared distance, which is never negative and loses no digits.
        let by_angle = |form| (Rule::over(Term::Square, 2.0), Preparation::Rows(form));
        let whitened = |whitening| (Rule::plain(Term::SplitSquare, Finish::Root), Preparation::Whiten(whitening));
        let (rule, preparation) = match self.metric {
            _ if pairs == 0 => as_given(minkowski(2.0)?),
            Metric::Euclidean => as_given(minkowski(2.0)?),
            Metric::SquaredEuclidean => as_given(Rule::plain(Term::Square, Finish::Same)),
            Metric::Cityblock => as_given(minkowski(1.0)?),
            Metric::Chebychev => as_given(minkowski(f64::INFINITY)?),
            Metric::Minkowski => as_given(minkowski(self.parameter.map_or(2.0, |power| power[0]))?),
            Metric::Hamming => as_given(Rule::over(Term::Unequal, x.columns() as f64)),
            Metric::Jaccard => as_given(Rule::plain(Term::UnequalOfNonzero, Finish::Same)),
            Metric::Cosine => by_angle(RowForm::Unit),
            Metric::Correlation => by_angle(RowForm::CentredUnit),
            Metric::Spearman => by_angle(RowForm::Ranked),
            Metric::Seuclidean => whitened(Whitening::by_scales(self.parameter, x, executor, &mut warnings)?),
            Metric::Mahalanobis => whitened(Whitening::by_covariance(self.parameter, x, executor)?),
        };
        Ok(Recipe { rule, preparation, warnings })
    }
}

impl Recipe {
    /// The points as the rule takes them. Each depends only on its own row.
    pub fn prepare<'a, T: Real>(
        &mut self,
        name: &str,
        points: &'a Points<T>,
        executor: Executor,
    ) -> Result<Points<'a, T>> {
        match &self.preparation {
            Preparation::None => Ok(points.borrowed()),
            Preparation::Whiten(whitening) => whitening.apply(points.on_host(name, executor)?.matrix(), executor),
            &Preparation::Rows(form) => {
                let (prepared, first_without) =
                    prepare::directions(points.on_host(name, executor)?.matrix(), form, executor)?;
                self.warnings.extend(first_without.map(|row| Warning {
                    identifier: c"swarmfit:distance:noDirection",
                    message: format!("Row {} of {name} is {}, so its distances are NaN.", row + 1, form.fault()),
                }));
                Ok(prepared)
            }
        }
    }
}

//! A model's parameters: their names, defaults and the box that a fit searches.

use crate::error::{Result, Status};

/// All vectors have one entry for each parameter.
#[derive(Clone, Debug, PartialEq)]
pub struct Parameters {
    pub names: Vec<String>,
    pub defaults: Vec<f64>,
    pub lower: Vec<f64>,
    pub upper: Vec<f64>,
    /// Searched on a logarithmic scale.
    pub log10: Vec<bool>,
}

impl Parameters {
    #[expect(clippy::len_without_is_empty, reason = "a model always has parameters")]
    pub fn len(&self) -> usize {
        self.names.len()
    }

    /// Finds a name in any letter case. `argument` is where the name was given.
    pub fn index_of(&self, name: &str, argument: &str) -> Result<usize> {
        let exactly = self.names.iter().position(|known| known == name);
        exactly.or_else(|| self.names.iter().position(|known| known.eq_ignore_ascii_case(name))).ok_or_else(|| {
            Status::BadValue.expected(
                format!("A name in {argument}"),
                format!("one of {}", self.names.join(", ")),
                format!("'{name}'"),
            )
        })
    }
}

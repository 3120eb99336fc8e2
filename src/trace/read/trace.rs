//! What is read from a file.

use super::labels::Labels;
use crate::error::Warning;
use crate::trace::TimeUnit;

#[derive(Clone, Debug)]
pub struct Trace {
    /// The time in ms, or pCa, then the values. NaN is a missing value. A list of events has only its times.
    pub columns: Vec<Vec<f64>>,
    /// One for each column; empty without a header.
    pub names: Vec<String>,
    pub labels: Vec<Labels>,
    /// The date or the time of day that time 0 stands for, as the file writes it.
    pub start: Option<String>,
    /// The file's unit of time, which is one sample where it has no times.
    pub time_unit: TimeUnit,
    /// How many the file holds.
    pub sweeps: usize,
    pub warnings: Vec<Warning>,
}

//! What a user may say about a file.

use strum::{IntoStaticStr, VariantArray};

use super::cell::Decimal;
use super::stamp::DateOrder;
use crate::error::{Result, Status, check_within};
use crate::trace::{CalciumUnit, Calibration, TimeUnit};

/// Whether each trace lies in a column or in a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Layout {
    Columns,
    Rows,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Column {
    /// Counted from 1, as in the file.
    Number(u64),
    /// In any letter case.
    Name(String),
}

/// A sheet is chosen as a column is.
pub type Sheet = Column;

/// What is `None` is found from the file.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    pub time_unit: Option<TimeUnit>,
    pub time_column: Option<Column>,
    /// The values to keep; empty means all.
    pub columns: Vec<Column>,
    /// Counted from 1.
    pub sweep: Option<u64>,
    pub sheet: Option<Sheet>,
    /// In Hz. It replaces any times in the file.
    pub sample_rate: Option<f64>,
    pub decimal: Option<Decimal>,
    pub calcium_unit: Option<CalciumUnit>,
    pub calibration: Option<Calibration>,
    pub date_order: Option<DateOrder>,
    pub layout: Option<Layout>,
    /// Whether rows of numbers that look like totals or means are samples all the same.
    pub keep_totals: bool,
}

impl ReadOptions {
    pub(super) fn check(&self) -> Result<()> {
        self.sample_rate.map_or(Ok(()), |rate| check_within("SampleRate, in Hz,", rate, 1e-6..=1e9))?;
        let clashes = [
            ("SampleRate", "TimeUnit", self.sample_rate.is_some() && self.time_unit.is_some()),
            ("SampleRate", "TimeColumn", self.sample_rate.is_some() && self.time_column.is_some()),
            ("Calibration", "CalciumUnit", self.calibration.is_some() && self.calcium_unit.is_some()),
        ];
        match clashes.iter().find(|(.., both)| *both) {
            Some((one, other, _)) => Err(Status::BadValue.error(format!("Give {one} or {other}, not both."))),
            None => Ok(()),
        }
    }
}

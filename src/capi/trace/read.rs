//! Reading recordings.

use std::ffi::{CString, c_char};
use std::mem::offset_of;
use std::ptr::null;

use crate::capi::boundary::{
    Versioned, array, borrow, c_string, guarded, hand_over, nonzero, optional_array, path, set_warnings, take_back,
    text,
};
use crate::error::{Result, Status, check_count};
use crate::named::Named;
use crate::trace::{self, CalciumUnit, Calibration, Column, DateOrder, Decimal, Layout, ReadOptions, TimeUnit, Trace};

/// The options of swarmfit.readtrace. What is 0 or NULL is found from the file. Numbers count from 1.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct swarmfit_trace_options {
    pub size: usize,
    /// The ms in one of the file's units, such as 1000 for seconds.
    pub time_unit: f64,
    /// In Hz. It replaces any times in the file.
    pub sample_rate: f64,
    pub time_column: u64,
    /// The values to keep: `column_count` of the file's column numbers, or else as many titles.
    pub columns: *const u64,
    pub column_names: *const *const c_char,
    pub column_count: u64,
    pub sweep: u64,
    /// A workbook's sheet, by number or else by name.
    pub sheet: u64,
    pub sheet_name: *const c_char,
    /// "." or ",".
    pub decimal: *const c_char,
    /// "nM", "uM", "mM" or "M".
    pub calcium_unit: *const c_char,
    /// Four numbers that turn a dye's ratio into calcium: Rmin, Rmax, Kd in micromolar, and Beta.
    pub calibration: *const f64,
    /// Nonzero keeps rows of numbers that look like totals or means.
    pub keep_totals: i32,
    /// "dmy", "mdy" or "ymd", for dates such as 03/04/24.
    pub date_order: *const c_char,
    /// "columns" or "rows": how each trace lies in the file.
    pub layout: *const c_char,
}

// SAFETY: it is repr(C), starts with its size and holds only numbers and raw pointers.
unsafe impl Versioned for swarmfit_trace_options {
    const FIRST_SIZE: usize = offset_of!(Self, keep_totals);
}

const DEFAULTS: swarmfit_trace_options = swarmfit_trace_options {
    size: size_of::<swarmfit_trace_options>(),
    time_unit: 0.0,
    sample_rate: 0.0,
    time_column: 0,
    columns: null(),
    column_names: null(),
    column_count: 0,
    sweep: 0,
    sheet: 0,
    sheet_name: null(),
    decimal: null(),
    calcium_unit: null(),
    calibration: null(),
    date_order: null(),
    layout: null(),
    keep_totals: 0,
};

impl swarmfit_trace_options {
    unsafe fn read(self) -> Result<ReadOptions> {
        // SAFETY: the header's rules.
        unsafe {
            let word = |pointer: *const c_char, name| (!pointer.is_null()).then(|| text(pointer, name)).transpose();
            let columns = match optional_array(self.columns, self.column_count, "columns")? {
                Some(numbers) => numbers.iter().copied().map(Column::Number).collect(),
                None => array(self.column_names, self.column_count, "columns or column_names")?
                    .iter()
                    .map(|&name| text(name, "A name in column_names").map(Column::Name))
                    .collect::<Result<_>>()?,
            };
            let dye = optional_array(self.calibration, 4, "calibration")?;
            Ok(ReadOptions {
                time_unit: (self.time_unit != 0.0).then(|| TimeUnit::of_ms(self.time_unit)).transpose()?,
                time_column: nonzero(self.time_column).map(Column::Number),
                columns,
                sweep: nonzero(self.sweep),
                sheet: nonzero(self.sheet)
                    .map(Column::Number)
                    .or(word(self.sheet_name, "sheet_name")?.map(Column::Name)),
                sample_rate: (self.sample_rate != 0.0).then_some(self.sample_rate),
                decimal: choice(word(self.decimal, "decimal")?, &Decimal::named(), "decimal")?,
                calcium_unit: word(self.calcium_unit, "calcium_unit")?
                    .as_deref()
                    .map(CalciumUnit::named)
                    .transpose()?,
                calibration: dye.map(|dye| Calibration::new(dye[0], dye[1], dye[2], dye[3])).transpose()?,
                date_order: choice(word(self.date_order, "date_order")?, &DateOrder::named(), "date_order")?,
                layout: choice(word(self.layout, "layout")?, &Layout::named(), "layout")?,
                keep_totals: self.keep_totals != 0,
            })
        }
    }
}

fn choice<T: Copy>(word: Option<String>, choices: &[(&str, T)], field: &str) -> Result<Option<T>> {
    let Some(word) = word else { return Ok(None) };
    let found = choices.iter().find(|(name, _)| *name == word).ok_or_else(|| {
        let names: Vec<String> = choices.iter().map(|(name, _)| format!("'{name}'")).collect();
        Status::BadValue.expected(field, names.join(" or "), format!("'{word}'"))
    })?;
    Ok(Some(found.1))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_trace_options_init(options: *mut swarmfit_trace_options, size: usize) -> Status {
    // SAFETY: the header's rules.
    guarded(|| unsafe { DEFAULTS.write_to(options, size, "options") })
}

/// A recording.
pub struct swarmfit_trace {
    trace: Trace,
    names: Texts,
    label_names: Texts,
    labels: Texts,
    start: Option<CString>,
}

/// Strings, and the array of pointers to them that C is given.
struct Texts {
    _owned: Vec<CString>,
    pointers: Vec<*const c_char>,
}

impl Texts {
    fn new<'a>(texts: impl IntoIterator<Item = &'a String>) -> Self {
        let owned: Vec<CString> = texts.into_iter().map(|text| c_string(text)).collect();
        Self { pointers: owned.iter().map(|text| text.as_ptr()).collect(), _owned: owned }
    }

    fn as_ptr(&self) -> *const *const c_char {
        if self.pointers.is_empty() { null() } else { self.pointers.as_ptr() }
    }
}

/// Reads delimited text, an instrument's export or a workbook (xlsx, xls or ods). It can warn.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_trace_new(
    file: *const c_char,
    options: *const swarmfit_trace_options,
    trace: *mut *mut swarmfit_trace,
) -> Status {
    // SAFETY: the header's rules.
    guarded(|| unsafe {
        hand_over(trace, "trace", || {
            let trace = trace::read(&path(file, "file")?, &DEFAULTS.overlaid_with(options)?.read()?)?;
            set_warnings(trace.warnings.clone());
            Ok(swarmfit_trace {
                names: Texts::new(&trace.names),
                label_names: Texts::new(trace.labels.iter().map(|column| &column.name)),
                labels: Texts::new(trace.labels.iter().flat_map(|column| &column.texts)),
                start: trace.start.as_deref().map(c_string),
                trace,
            })
        })
    })
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct swarmfit_trace_view {
    pub size: usize,
    /// Those of values, without the time.
    pub channels: u64,
    /// The length of the next two.
    pub samples: u64,
    /// In ms, or pCa.
    pub times: *const f64,
    /// NaN is a missing value. A list of events has one channel, whose values are its times.
    pub values: *const f64,
    /// The channel's title, or NULL without a header.
    pub name: *const c_char,
    /// The ms in one of the file's units.
    pub time_unit: f64,
    /// How many the file holds.
    pub sweeps: u64,
    /// The title of the times or of the pCa, or NULL without a header.
    pub time_name: *const c_char,
    /// The date or the time of day that time 0 stands for, or NULL.
    pub start: *const c_char,
    /// How many columns of labels there are. Without any, the next two are NULL.
    pub label_columns: u64,
    pub label_names: *const *const c_char,
    /// The label of sample i in column k is `labels[k * samples + i]`.
    pub labels: *const *const c_char,
}

// SAFETY: it is repr(C), starts with its size and holds only numbers and raw pointers.
unsafe impl Versioned for swarmfit_trace_view {
    const FIRST_SIZE: usize = offset_of!(Self, time_name);
}

/// `channel` counts the columns of values from 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_trace_describe(
    trace: *const swarmfit_trace,
    channel: u64,
    view: *mut swarmfit_trace_view,
    size: usize,
) -> Status {
    // SAFETY: the header's rules.
    guarded(|| unsafe {
        let swarmfit_trace { trace, names, label_names, labels, start } = borrow(trace, "trace")?;
        let channels = (trace.columns.len() as u64 - 1).max(1);
        check_count(Status::BadValue, "channel", channel, 0..=channels - 1)?;
        let column = (channel as usize + 1).min(trace.columns.len() - 1);
        let described = swarmfit_trace_view {
            size,
            channels,
            samples: trace.columns[0].len() as u64,
            times: trace.columns[0].as_ptr(),
            values: trace.columns[column].as_ptr(),
            name: names.pointers.get(column).copied().unwrap_or(null()),
            time_unit: trace.time_unit.ms(),
            sweeps: trace.sweeps as u64,
            time_name: names.pointers.first().copied().unwrap_or(null()),
            start: start.as_ref().map_or(null(), |start| start.as_ptr()),
            label_columns: trace.labels.len() as u64,
            label_names: label_names.as_ptr(),
            labels: labels.as_ptr(),
        };
        described.write_to(view, size, "view")
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_trace_free(trace: *mut swarmfit_trace) -> Status {
    // SAFETY: the header's rules.
    unsafe { take_back(trace) }
}

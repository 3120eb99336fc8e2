//! Reading recordings.

use std::ffi::{CString, c_char};
use std::ptr::null;

use super::boundary::{Versioned, borrow, c_string, guarded, hand_over, path, set_warnings, take_back};
use crate::error::{Status, check_count};
use crate::trace::{self, ReadOptions, TimeUnit, Trace};

/// The options of swarmfit.readtrace.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct swarmfit_trace_options {
    pub size: usize,
    /// The ms in one of the file's units, such as 1000 for seconds. 0 takes it from the header, or else is 1.
    pub time_unit: f64,
}

// SAFETY: it is repr(C), starts with its size and holds only numbers.
unsafe impl Versioned for swarmfit_trace_options {}

const DEFAULTS: swarmfit_trace_options =
    swarmfit_trace_options { size: size_of::<swarmfit_trace_options>(), time_unit: 0.0 };

#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_trace_options_init(options: *mut swarmfit_trace_options, size: usize) -> Status {
    // SAFETY: the header's rules.
    guarded(|| unsafe { DEFAULTS.write_to(options, size, "options") })
}

/// A recording.
pub struct swarmfit_trace {
    trace: Trace,
    names: Vec<CString>,
}

/// Reads a delimited text file. It can warn.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_trace_new(
    file: *const c_char,
    options: *const swarmfit_trace_options,
    trace: *mut *mut swarmfit_trace,
) -> Status {
    // SAFETY: the header's rules.
    guarded(|| unsafe {
        hand_over(trace, "trace", || {
            let unit = DEFAULTS.overlaid_with(options)?.time_unit;
            let time_unit = (unit != 0.0).then(|| TimeUnit::of_ms(unit)).transpose()?;
            let trace = trace::read(&path(file, "file")?, &ReadOptions { time_unit, columns: Vec::new() })?;
            set_warnings(trace.warning.clone());
            Ok(swarmfit_trace { names: trace.names.iter().map(|name| c_string(name)).collect(), trace })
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
    /// In ms.
    pub times: *const f64,
    /// NaN is a missing value.
    pub values: *const f64,
    /// The channel's title, or NULL without a header.
    pub name: *const c_char,
    /// The ms in one of the file's units.
    pub time_unit: f64,
}

// SAFETY: it is repr(C), starts with its size and holds only numbers and raw pointers.
unsafe impl Versioned for swarmfit_trace_view {}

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
        let swarmfit_trace { trace, names } = borrow(trace, "trace")?;
        let channels = trace.columns.len() as u64 - 1;
        check_count(Status::BadValue, "channel", channel, 0..=channels - 1)?;
        let column = channel as usize + 1;
        let described = swarmfit_trace_view {
            size,
            channels,
            samples: trace.columns[0].len() as u64,
            times: trace.columns[0].as_ptr(),
            values: trace.columns[column].as_ptr(),
            name: names.get(column).map_or(null(), |name| name.as_ptr()),
            time_unit: trace.time_unit.ms(),
        };
        described.write_to(view, size, "view")
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_trace_free(trace: *mut swarmfit_trace) -> Status {
    // SAFETY: the header's rules.
    unsafe { take_back(trace) }
}

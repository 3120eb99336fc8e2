//! The one error type: a C code, a MATLAB identifier and a message.

use std::any::Any;
use std::ffi::CStr;
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::panic::{AssertUnwindSafe, catch_unwind};

use serde::{Deserialize, Serialize};

/// What a call returns. The numbers never change.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Status {
    Ok = 0,
    WrongClass = 1,
    WrongShape = 2,
    WrongCount = 3,
    BadValue = 4,
    TimeNotIncreasing = 5,
    CrossedBounds = 6,
    TooLarge = 7,
    NullPointer = 8,
    UnknownOption = 20,
    UnsupportedOption = 21,
    LaunchSize = 22,
    BadModel = 23,
    CallOrder = 24,
    BadCost = 25,
    ModelCompile = 26,
    NoCompiler = 27,
    ModelIndex = 28,
    BadObjective = 29,
    BadResult = 30,
    FailedResult = 31,
    DroppedParameter = 32,
    FileAccess = 40,
    TraceFormat = 41,
    CheckpointDamaged = 42,
    CheckpointMismatch = 43,
    NetworkFile = 44,
    TraceTimeUnit = 45,
    FileExists = 46,
    Unmeasurable = 47,
    EmptyCluster = 50,
    BadNetwork = 51,
    NoDriver = 60,
    NoDevice = 61,
    GpuTooOld = 62,
    NoNvrtc = 63,
    GpuCompile = 64,
    GpuMemory = 65,
    Cuda = 66,
    Forked = 67,
    Mpi = 70,
    HostMemory = 80,
    Interrupted = 81,
    Internal = 82,
    SelfTest = 83,
}

impl Status {
    pub fn identifier(self) -> &'static CStr {
        match self {
            Self::Ok => c"",
            Self::WrongClass => c"swarmfit:input:class",
            Self::WrongShape => c"swarmfit:input:shape",
            Self::WrongCount => c"swarmfit:input:count",
            Self::BadValue => c"swarmfit:input:value",
            Self::TimeNotIncreasing => c"swarmfit:input:time",
            Self::CrossedBounds => c"swarmfit:input:bounds",
            Self::TooLarge => c"swarmfit:input:tooLarge",
            Self::NullPointer => c"swarmfit:input:null",
            Self::UnknownOption => c"swarmfit:option:unknown",
            Self::UnsupportedOption => c"swarmfit:option:unsupported",
            Self::LaunchSize => c"swarmfit:launch:size",
            Self::BadModel => c"swarmfit:model:invalid",
            Self::CallOrder => c"swarmfit:call:order",
            Self::BadCost => c"swarmfit:fit:cost",
            Self::ModelCompile => c"swarmfit:model:compile",
            Self::NoCompiler => c"swarmfit:model:noCompiler",
            Self::ModelIndex => c"swarmfit:model:index",
            Self::BadObjective => c"swarmfit:optimize:objective",
            Self::BadResult => c"swarmfit:result:invalid",
            Self::FailedResult => c"swarmfit:result:failed",
            Self::DroppedParameter => c"swarmfit:predict:dropped",
            Self::FileAccess => c"swarmfit:file:access",
            Self::FileExists => c"swarmfit:file:exists",
            Self::TraceFormat => c"swarmfit:trace:format",
            Self::TraceTimeUnit => c"swarmfit:trace:timeUnit",
            Self::Unmeasurable => c"swarmfit:trace:unmeasurable",
            Self::CheckpointDamaged => c"swarmfit:checkpoint:damaged",
            Self::CheckpointMismatch => c"swarmfit:checkpoint:mismatch",
            Self::NetworkFile => c"swarmfit:gru:file",
            Self::BadNetwork => c"swarmfit:gru:invalid",
            Self::EmptyCluster => c"swarmfit:kmeans:emptyCluster",
            Self::NoDriver => c"swarmfit:gpu:noDriver",
            Self::NoDevice => c"swarmfit:gpu:noDevice",
            Self::GpuTooOld => c"swarmfit:gpu:tooOld",
            Self::NoNvrtc => c"swarmfit:gpu:noNvrtc",
            Self::GpuCompile => c"swarmfit:gpu:compile",
            Self::GpuMemory => c"swarmfit:gpu:memory",
            Self::Cuda => c"swarmfit:gpu:cuda",
            Self::Forked => c"swarmfit:gpu:forked",
            Self::Mpi => c"swarmfit:mpi:failed",
            Self::HostMemory => c"swarmfit:host:memory",
            Self::Interrupted => c"swarmfit:host:interrupted",
            Self::Internal => c"swarmfit:host:internal",
            Self::SelfTest => c"swarmfit:selftest:failed",
        }
    }

    /// The machine lacks what the GPU needs, as opposed to having it and failing.
    pub fn means_no_gpu(self) -> bool {
        matches!(self, Self::NoDriver | Self::NoDevice | Self::GpuTooOld | Self::NoNvrtc | Self::Forked)
    }

    pub fn error(self, message: impl Into<String>) -> Error {
        Error { status: self, message: message.into() }
    }

    /// The usual form of a complaint about an argument.
    pub fn expected(self, argument: impl Display, expected: impl Display, got: impl Display) -> Error {
        self.error(format!("{argument} must be {expected}; got {got}."))
    }
}

#[derive(Clone, Debug, thiserror::Error, Serialize, Deserialize)]
#[error("{message}")]
pub struct Error {
    pub status: Status,
    pub message: String,
}

pub type Result<T> = std::result::Result<T, Error>;

/// Something that the user should know about a call that succeeded.
#[derive(Clone, Debug, PartialEq)]
pub struct Warning {
    pub identifier: &'static CStr,
    pub message: String,
}

/// Shows a number with up to five significant digits, in exponent form when it is extreme.
pub fn brief(value: f64) -> String {
    if value.is_infinite() {
        return if value > 0.0 { "Inf" } else { "-Inf" }.into();
    }
    let rounded: f64 = format!("{value:.4e}").parse().unwrap_or(value);
    exact(rounded)
}

/// Shows all the digits of a number, in exponent form when it is extreme.
pub fn exact(value: f64) -> String {
    match value.abs() {
        f64::INFINITY => brief(value),
        size if size != 0.0 && !(1e-4..1e12).contains(&size) => format!("{value:e}"),
        _ => value.to_string(),
    }
}

/// Accepts a number in a closed range, which a NaN never is.
pub fn check_within(argument: &str, value: f64, range: RangeInclusive<f64>) -> Result<()> {
    if range.contains(&value) {
        return Ok(());
    }
    let expected = format!("from {} to {}", exact(*range.start()), exact(*range.end()));
    Err(Status::BadValue.expected(argument, expected, exact(value)))
}

pub fn check_finite<'a>(argument: &str, values: impl IntoIterator<Item = &'a f64>) -> Result<()> {
    match values.into_iter().find(|value| !value.is_finite()) {
        Some(&value) => Err(Status::BadValue.expected(argument, "finite", exact(value))),
        None => Ok(()),
    }
}

/// Accepts a count in a closed range.
pub fn check_count(status: Status, argument: &str, count: u64, range: RangeInclusive<u64>) -> Result<()> {
    if range.contains(&count) {
        return Ok(());
    }
    Err(status.expected(argument, format!("from {} to {}", range.start(), range.end()), count))
}

/// Turns a panic, or a thrown error, into an error. `work` must not call the host, whose exceptions would abort here.
pub fn catch_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).map_err(error_of_panic)?
}

/// The part of `catch_panic` that is not generic, so that it is compiled once.
fn error_of_panic(payload: Box<dyn Any + Send>) -> Error {
    if let Some(error) = payload.downcast_ref::<Error>() {
        return error.clone();
    }
    let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
    Status::Internal.error(format!("This is a fault in swarmfit; please report it: {}", text.unwrap_or("a panic")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error_with_its_message() {
        let error = catch_panic::<()>(|| panic!("index {}", 7)).unwrap_err();
        assert_eq!(error.status, Status::Internal);
        assert!(error.message.ends_with("index 7"));
    }

    #[test]
    fn numbers_stay_short() {
        let shown = [0.123456789, 1e300, -2.5e-9, 40000.0, f64::NEG_INFINITY, f64::NAN].map(brief);
        assert_eq!(shown, ["0.12346", "1e300", "-2.5e-9", "40000", "-Inf", "NaN"]);
    }
}

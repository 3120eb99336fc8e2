//! The kernels' sources, embedded at build time.

use std::ffi::CStr;

macro_rules! embed {
    ($($name:literal),* $(,)?) => {
        [$(($name, include_str!(concat!("../../../kernels/", $name)))),*]
    };
}

/// Names, as `#include` spells them, and contents.
pub const SOURCES: &[(&str, &str)] = &embed![
    "average.cu",
    "batch.cuh",
    "filament/chain.cuh",
    "filament/exact.cu",
    "filament/fixed_step.cu",
    "philox.cuh",
    "philox_sample.cu",
];

/// One kernel and how to compile it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Program {
    /// A name in `SOURCES`.
    pub file: &'static str,
    pub entry: &'static CStr,
    pub defines: Vec<(&'static str, u32)>,
}

impl Program {
    pub const AVERAGE: Self = Self { file: "average.cu", entry: c"average", defines: Vec::new() };
    pub const PHILOX_SAMPLE: Self = Self { file: "philox_sample.cu", entry: c"philox_sample", defines: Vec::new() };
}

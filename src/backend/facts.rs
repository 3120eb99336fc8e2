//! How a batch ran. None of it bears on the answer.

use super::compile::{Build, Compile};

#[derive(Clone, Debug, Default)]
pub struct RunFacts {
    /// Specialized or generic; `None` where nothing is compiled at run time.
    pub variant: Option<Compile>,
    /// Spent compiling for this call.
    pub compile_seconds: f64,
    /// These are 0 or empty on the CPU.
    pub block_size: u32,
    pub registers: u32,
    /// These two come only with `Launch::inspect`. The share of a multiprocessor's threads that the kernel can fill.
    pub occupancy: f64,
    pub timeline: Vec<Interval>,
}

/// One parameter set's launch on a stream, in seconds from the first.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Interval {
    /// Counted from 0.
    pub stream: u64,
    pub start: f64,
    pub end: f64,
}

impl RunFacts {
    pub fn of<Loaded>(build: &Build<Loaded>) -> Self {
        Self { variant: Some(build.variant), compile_seconds: build.compile_seconds, ..Self::default() }
    }

    /// Of a call with several launches, the first is described, and all compiling counts.
    pub fn take_in(&mut self, launch: Self) {
        match self.variant {
            None => *self = launch,
            Some(_) => self.compile_seconds += launch.compile_seconds,
        }
    }
}

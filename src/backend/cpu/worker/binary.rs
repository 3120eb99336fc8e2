//! The compiled code that a worker process runs.

use std::sync::{Arc, Mutex};

use xxhash_rust::xxh3::xxh3_128;

pub const LIBRARY_FILE: &str = if cfg!(windows) { "model.dll" } else { "model.so" };
pub const WORKER_FILE: &str = if cfg!(windows) { "swarmfit-worker.exe" } else { "swarmfit-worker" };

/// A model's library, or the worker's program. The host never runs either itself.
pub struct Binary {
    pub(super) code: Vec<u8>,
    pub(super) digest: u128,
    pub pace: Mutex<Pace>,
}

impl Binary {
    pub fn new(code: &[u8]) -> Self {
        Self { code: code.into(), digest: xxh3_128(code), pace: Mutex::default() }
    }
}

#[derive(Clone)]
pub struct Executables {
    pub worker: Arc<Binary>,
    pub model: Arc<Binary>,
}

/// How long a model took in its last task, from which the next is sized. Zeros stand for unknown.
#[derive(Clone, Copy, Default)]
pub struct Pace {
    pub(super) seconds_a_repetition: f64,
    pub(super) setup_seconds: f64,
}

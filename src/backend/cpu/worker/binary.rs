//! The compiled code that a worker process runs.

use std::sync::{Arc, Mutex};

use xxhash_rust::xxh3::xxh3_128;

pub const LIBRARY_FILE: &str = if cfg!(windows) { "model.dll" } else { "model.so" };
pub const WORKER_FILE: &str = if cfg!(windows) { "swarmfit-worker.exe" } else { "swarmfit-worker" };

/// A model's library, or the worker's program. The host never runs either itself.
pub struct Binary {
    pub(super) code: Vec<u8>,
    pub(super) digest: u128,
    /// Of the lattice that a model declares, and 0 for any other code.
    pub sites: u32,
    pub pace: Mutex<Pace>,
}

impl Binary {
    pub fn new(code: &[u8]) -> Self {
        // Mirrors `swarmfit_needs` in kernels/user/model.cu.
        const MARK: &[u8; 16] = b"swarmfit sites:\0";
        let declared = code.windows(MARK.len() + 4).find_map(|bytes| bytes.strip_prefix(MARK)?.try_into().ok());
        Self {
            code: code.into(),
            sites: declared.map_or(0, u32::from_le_bytes),
            digest: xxh3_128(code),
            pace: Mutex::default(),
        }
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

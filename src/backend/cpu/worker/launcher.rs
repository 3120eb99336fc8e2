//! Provides one call's threads with workers that have its model loaded.

use std::io::{self, Write};
use std::path::Path;
use std::sync::{Arc, Mutex, Weak};

use tempfile::TempDir;

use super::binary::{Executables, LIBRARY_FILE, WORKER_FILE};
use super::process::{KillSwitch, ModelKey, Worker};
use crate::backend::cpu::scratch::in_scratch_folder;
use crate::backend::job::Constants;
use crate::backend::lock;
use crate::error::Result;

const CONSTANTS_FILE: &str = "constants";
/// Files this large are written once for a call. Smaller ones are deleted as soon as no worker is loading them, so
/// that a host that is killed leaves nothing behind.
const LEAST_BYTES_KEPT: usize = 1 << 20;

pub struct Launcher<'a> {
    executables: &'a Executables,
    constants: &'a Constants,
    /// The workers that wait between calls.
    idle: &'a Mutex<Vec<Worker>>,
    files: Mutex<Files>,
}

/// The folder that holds the worker's program, the model and its constants.
#[derive(Default)]
struct Files {
    in_use: Weak<TempDir>,
    _kept: Option<Arc<TempDir>>,
}

/// Is told of a worker before that runs any of the model's code, which may never return.
pub type Supervise<'a> = &'a dyn Fn(KillSwitch);

impl<'a> Launcher<'a> {
    pub fn new(executables: &'a Executables, constants: &'a Constants, idle: &'a Mutex<Vec<Worker>>) -> Self {
        Self { executables, constants, idle, files: Mutex::default() }
    }

    pub fn key(&self) -> ModelKey {
        [self.executables.model.digest, self.constants.digest]
    }

    /// One that was kept if there is one, and else a new one.
    pub fn any_worker(&self, supervise: Supervise) -> Result<Worker> {
        let kept = {
            let mut idle = lock(self.idle);
            let best = idle.iter().rposition(|worker| worker.has_loaded(self.key())).or(idle.len().checked_sub(1));
            best.map(|index| idle.remove(index))
        };
        if let Some(mut worker) = kept {
            if worker.has_loaded(self.key()) {
                return Ok(worker);
            }
            let folder = in_scratch_folder("loaded", |empty| self.filled(empty))?;
            if !worker.is_full() && self.load(&mut worker, &folder, supervise).is_ok() {
                return Ok(worker);
            }
        }
        self.fresh_worker(supervise)
    }

    pub fn fresh_worker(&self, supervise: Supervise) -> Result<Worker> {
        in_scratch_folder("loaded", |empty| {
            let folder = self.filled(empty)?;
            let mut worker = start(&folder.path().join(WORKER_FILE)).inspect_err(|_| self.forget_files())?;
            self.load(&mut worker, &folder, supervise).inspect_err(|_| self.forget_files())?;
            Ok(worker)
        })
    }

    pub fn keep(&self, worker: Worker) {
        lock(self.idle).push(worker);
    }

    fn load(&self, worker: &mut Worker, folder: &Arc<TempDir>, supervise: Supervise) -> io::Result<()> {
        supervise(worker.kill_switch());
        worker.load(self.key(), folder, [LIBRARY_FILE, CONSTANTS_FILE], self.constants.bytes().len())
    }

    /// The folder that other workers are loading from, so that all share one copy of the constants; or else `empty`
    /// with the files written into it.
    fn filled(&self, empty: TempDir) -> io::Result<Arc<TempDir>> {
        let mut files = lock(&self.files);
        if let Some(folder) = files.in_use.upgrade() {
            return Ok(folder);
        }
        let mut options = std::fs::File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o700);
        let Executables { worker, model } = self.executables;
        for (name, bytes) in
            [(WORKER_FILE, &worker.code[..]), (LIBRARY_FILE, &model.code), (CONSTANTS_FILE, self.constants.bytes())]
        {
            options.write(true).create_new(true).open(empty.path().join(name))?.write_all(bytes)?;
        }
        let folder = Arc::new(empty);
        let kept = (self.constants.bytes().len() >= LEAST_BYTES_KEPT).then(|| folder.clone());
        *files = Files { in_use: Arc::downgrade(&folder), _kept: kept };
        Ok(folder)
    }

    /// After a failure, so that the next attempt uses its own folder.
    fn forget_files(&self) {
        *lock(&self.files) = Files::default();
    }
}

/// A program cannot start while it is open for writing. It still is in any child that another thread began just then,
/// until that child has started its own program.
fn start(program: &Path) -> io::Result<Worker> {
    const ATTEMPTS: usize = 200;
    for _ in 1..ATTEMPTS {
        match Worker::start(program) {
            Err(error) if error.kind() == io::ErrorKind::ExecutableFileBusy => {
                std::thread::sleep(std::time::Duration::from_millis(1));
            }
            outcome => return outcome,
        }
    }
    Worker::start(program)
}

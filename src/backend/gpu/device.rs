//! A GPU that has been opened: its context, its compiler, and what it keeps between calls.

use super::context::{self, Context, Stream};
use super::cublas::Cublas;
use super::kernel::Kernel;
use super::memory::{Buffers, CancelFlag, SCRATCH_KEPT};
use super::nvrtc::DeviceCompiler;
use super::staging::Staging;
use super::{Function, Nvrtc, Version, driver};
use crate::backend::NEVER;
use crate::backend::compile::{Builds, Program};
use crate::error::{Result, Status};
use crate::rng::Draws;

#[derive(Clone, Debug)]
pub struct GpuDescription {
    pub name: String,
    pub capability: Version,
    pub multiprocessors: u32,
    pub threads_a_multiprocessor: u32,
    /// In bytes.
    pub memory: u64,
    /// The newest CUDA that the driver supports.
    pub driver: Version,
    pub nvrtc: Version,
    pub nvrtc_path: String,
}

impl GpuDescription {
    /// Roughly, for numbers of this size. Only data-centre GPUs have many units for doubles.
    pub fn terms_a_second(&self, bytes: usize) -> f64 {
        let is_for_computing = self.capability.minor == 0 && (6..=10).contains(&self.capability.major);
        let slowness = match (bytes, is_for_computing) {
            (4, _) => 1.0,
            (_, true) => 2.0,
            _ => 48.0,
        };
        f64::from(self.multiprocessors) * 9e10 / slowness
    }
}

/// A context with all that it keeps between calls. Dropping the context frees the rest.
pub struct Gpu {
    pub(super) description: GpuDescription,
    pub(super) compiler: DeviceCompiler,
    pub(super) builds: Builds<Kernel>,
    /// Copies, fused launches and averaging.
    pub(super) main: Stream,
    pub(super) set_streams: Vec<Stream>,
    pub(super) buffers: Buffers,
    pub(super) staging: Staging,
    pub(super) cancel: CancelFlag,
    /// `None` until first wanted.
    pub(super) cublas: Option<Option<Cublas>>,
    lost: bool,
    /// Whether an interrupted kernel had not ended when we last looked.
    pub(super) is_stuck: bool,
    context: Context,
}

// SAFETY: the driver's handles may move between threads, and `enter` makes the context current.
unsafe impl Send for Gpu {}

impl Drop for Gpu {
    fn drop(&mut self) {
        // Closing cuBLAS or the context would wait for the kernel, perhaps for ever.
        if self.check_idle().is_err() {
            std::mem::forget(self.cublas.take());
            self.context.leak();
        }
        if let Some(cublas) = self.cublas.take().flatten() {
            match self.context.enter() {
                Ok(_current) => drop(cublas),
                Err(_) => std::mem::forget(cublas),
            }
        }
    }
}

impl Gpu {
    /// Opens a visible device, counted from 0, or says why it cannot be used and what to do.
    pub(in crate::backend) fn open(number: u8) -> Result<Self> {
        let device = driver::device_info(number)?;
        let nvrtc = Nvrtc::for_device(device.capability, device.driver)?;
        let context = Context::new(device.handle)?;
        let _current = context.enter()?;
        let description = GpuDescription {
            name: device.name,
            capability: device.capability,
            multiprocessors: device.multiprocessors,
            threads_a_multiprocessor: device.threads_a_multiprocessor,
            memory: device.memory,
            driver: device.driver,
            nvrtc: nvrtc.version(),
            nvrtc_path: nvrtc.path().display().to_string(),
        };
        let (main, cancel) = (Stream::new()?, CancelFlag::new()?);
        Ok(Self {
            description,
            compiler: DeviceCompiler { nvrtc, capability: device.capability },
            builds: Builds::default(),
            main,
            set_streams: Vec::new(),
            buffers: Buffers::default(),
            staging: Staging::default(),
            cancel,
            cublas: None,
            lost: false,
            is_stuck: false,
            context,
        })
    }

    pub fn description(&self) -> &GpuDescription {
        &self.description
    }

    /// Runs `work` in our context, and puts the caller's back. Only a kernel that is stuck outlives the call.
    pub(in crate::backend) fn enter<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.check_idle()?;
        self.lost = true;
        let _current = self.context.enter()?;
        self.lost = false;
        self.cancel.set(false);
        crate::error::catch_panic(|| work(self)).map_err(|error| {
            if self.is_stuck {
                return error;
            }
            self.cancel.set(true);
            self.lost = context::synchronize().is_err();
            if !self.lost {
                // The failure to report is the first.
                let _ = self.buffers.trim_scratch(SCRATCH_KEPT);
                return error;
            }
            Status::Cuda.error(format!(
                "{error} The GPU is lost to this process: restart MATLAB, Octave or your program to use it again. \
                 Until then, Device 'auto' runs on the CPU."
            ))
        })
    }

    /// After a fault in a kernel, the driver fails every later call.
    pub(in crate::backend) fn is_lost(&self) -> bool {
        self.lost
    }

    /// An error while an interrupted kernel still runs. Nothing can end one that does not look at the cancel flag.
    pub(in crate::backend) fn check_idle(&mut self) -> Result<()> {
        if self.is_stuck {
            let _current = self.context.enter()?;
            self.is_stuck = self.main.is_busy();
        }
        if !self.is_stuck {
            return Ok(());
        }
        Err(Status::Cuda.error(
            "The GPU is still in a loop of the model that was interrupted, which neither draws nor records. If that \
             loop never ends, restart MATLAB, Octave or your program. Until then, Device 'auto' runs on the CPU.",
        ))
    }

    /// A kernel that has no sizes.
    pub(super) fn function(&mut self, program: &Program) -> Result<Function> {
        Ok(self.builds.exactly(&self.compiler, program)?.code.run)
    }

    /// The GPU's answer to `Draws::new`.
    pub fn draws(&mut self, seed: u64, subsequence: u64, offset: u64, count: usize) -> Result<Draws> {
        let function = self.function(&Program::PHILOX_SAMPLE)?;
        let arguments = [seed, subsequence, offset, count as u64, self.buffers.reserve_results(5 * count)?];
        // SAFETY: the kernel takes these five 64-bit arguments and writes the 5 * count words reserved.
        unsafe { function.launch(&self.main, [1, 1], 1, 0, &arguments)? };
        let words = self.buffers.download(&self.main, 5 * count, NEVER)?;
        let kind = |index: usize| words[index * count..][..count].iter().map(|&word| f64::from_bits(word)).collect();
        Ok(Draws { bits: kind(0), uniform: kind(1), normal: kind(2), uniform_double: kind(3), normal_double: kind(4) })
    }
}

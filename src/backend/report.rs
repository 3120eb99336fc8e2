//! What this machine offers.

use std::fmt;

use super::gpu::GpuDescription;
use super::{Backend, Runtime, cpu};
use crate::error::Result;

pub struct Report {
    pub threads: usize,
    /// The GPU, or why it cannot be used.
    pub gpu: Result<GpuDescription>,
}

impl Report {
    pub fn gather() -> Self {
        Self { threads: cpu::cores(), gpu: Runtime::get().with_gpu(|gpu| Ok(gpu.description().clone())) }
    }

    /// What `'auto'` means here.
    pub fn default_backend(&self) -> Backend {
        if self.gpu.is_ok() { Backend::Gpu } else { Backend::Cpu }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "swarmfit {}", crate::VERSION)?;
        writeln!(f, "  CPU     {} threads", self.threads)?;
        match &self.gpu {
            Ok(gpu) => {
                let gibibytes = gpu.memory as f64 / f64::from(1 << 30);
                writeln!(f, "  GPU     {}, compute capability {}", gpu.name, gpu.capability)?;
                writeln!(f, "          {} multiprocessors, {gibibytes:.1} GiB", gpu.multiprocessors)?;
                writeln!(f, "  Driver  CUDA {}", gpu.driver)?;
                writeln!(f, "  NVRTC   {}, {}", gpu.nvrtc, gpu.nvrtc_path)?;
            }
            Err(reason) => writeln!(f, "  GPU     not usable. {reason}")?,
        }
        writeln!(f, "Simulations run on the {}.", self.default_backend().name().to_uppercase())
    }
}

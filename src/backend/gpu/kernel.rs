//! Compiled programs on the device.

use std::ffi::{CStr, c_void};
use std::ptr::null_mut;

use cudarc::driver::sys::CUfunction_attribute as Attribute;
use cudarc::driver::{result, sys};

use super::context::Stream;
use super::driver::During;
use super::nvrtc::DeviceCompiler;
use crate::backend::compile::{Program, Toolchain};
use crate::backend::job::Needs;
use crate::error::Result;

const LOADING: &str = "loading a kernel";

#[derive(Clone, Copy)]
pub struct Kernel {
    module: sys::CUmodule,
    pub run: Function,
    /// Only for a user's model with a table.
    pub setup: Option<Function>,
    pub needs: Needs,
}

impl Kernel {
    /// Another entry point of the same program.
    pub fn entry(&self, name: &CStr) -> Result<Function> {
        Function::find(self.module, name)
    }
}

impl Toolchain for DeviceCompiler {
    type Loaded = Kernel;

    fn load(&self, program: &Program, code: &[u8]) -> Result<Kernel> {
        // SAFETY: the image is a whole cubin, or PTX that ends in a NUL, as NVRTC wrote it.
        let module = unsafe { result::module::load_data(code.as_ptr().cast()) }.during(LOADING)?;
        let mut needs = Needs::default();
        if program.user.is_some() {
            let mut address = 0;
            // SAFETY: kernels/user/model.cu gives this variable the layout of `Needs`.
            unsafe {
                sys::cuModuleGetGlobal_v2(&mut address, null_mut(), module, c"swarmfit_needs".as_ptr())
                    .during(LOADING)?;
                sys::cuMemcpyDtoH_v2((&raw mut needs).cast(), address, size_of::<Needs>()).during(LOADING)?;
            }
        }
        let setup = (needs.table_bytes > 0).then(|| Function::find(module, c"swarmfit_setup")).transpose()?;
        let entry = if needs.sites > 0 { c"swarmfit_count" } else { program.entry };
        Ok(Kernel { module, run: Function::find(module, entry)?, setup, needs })
    }

    fn unload(&self, kernel: Kernel) {
        // SAFETY: no launch of so stale a kernel is under way, and `Builds` forgets it.
        let _ = unsafe { result::module::unload(kernel.module) };
    }
}

#[derive(Clone, Copy)]
pub struct Function {
    raw: sys::CUfunction,
    pub registers: u32,
    /// The threads and the bytes of shared memory that a block may ask for.
    pub max_block_size: u32,
    pub shared_memory_left: u32,
}

impl Function {
    fn find(module: sys::CUmodule, name: &CStr) -> Result<Self> {
        // SAFETY: the module is loaded.
        let raw = unsafe { result::module::get_function(module, name.into()) }.during(LOADING)?;
        // SAFETY: the function came from the driver.
        let attribute = |which| unsafe { result::function::get_function_attribute(raw, which) }.during(LOADING);
        Ok(Self {
            raw,
            registers: attribute(Attribute::CU_FUNC_ATTRIBUTE_NUM_REGS)? as u32,
            max_block_size: attribute(Attribute::CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)? as u32,
            shared_memory_left: attribute(Attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)? as u32,
        })
    }

    /// The threads that a multiprocessor holds at once, in blocks of this size.
    pub fn resident_threads(&self, block: u32, shared_bytes: u32) -> Result<u32> {
        let mut blocks = 0;
        // SAFETY: the pointer is to a local.
        unsafe {
            sys::cuOccupancyMaxActiveBlocksPerMultiprocessor(&mut blocks, self.raw, block as i32, shared_bytes as usize)
        }
        .during("asking for a kernel's occupancy")?;
        Ok(blocks as u32 * block)
    }

    /// # Safety
    /// `arguments` must match the kernel's, and all that it touches must stay valid until it ends.
    pub unsafe fn launch<T>(
        &self,
        stream: &Stream,
        grid: [u32; 2],
        block: u32,
        shared_bytes: u32,
        arguments: &[T],
    ) -> Result<()> {
        let mut pointers: Vec<*mut c_void> =
            arguments.iter().map(|argument| std::ptr::from_ref(argument).cast_mut().cast()).collect();
        let (grid, block) = ((grid[0], grid[1], 1), (block, 1, 1));
        // SAFETY: the driver copies the arguments before it returns; the rest is the caller's promise.
        unsafe { result::launch_kernel(self.raw, grid, block, shared_bytes, stream.raw, &mut pointers) }
            .during("launching a kernel")
    }
}

//! cuBLAS, where this machine has it.

use std::ffi::{c_int, c_void};
use std::mem::ManuallyDrop;
use std::ptr::null_mut;

use libloading::Library;

use super::arguments::Operand;
use super::context::Stream;
use super::nvrtc_search::cublas_candidates;
use crate::backend::abandonable;
use crate::error::{Result, Status};

type Handle = *mut c_void;
/// `cublasSgemm` and `cublasDgemm`. The scalars are on the host and the matrices on the device.
type Gemm = unsafe extern "C" fn(
    Handle,
    c_int,
    c_int,
    c_int,
    c_int,
    c_int,
    *const c_void,
    u64,
    c_int,
    u64,
    c_int,
    *const c_void,
    u64,
    c_int,
) -> c_int;

/// `out[i][j]` is the sum along line i of `a` and line j of `b`. Its rows are `out_stride` apart.
#[derive(Clone, Copy)]
pub struct Product {
    pub a: Operand,
    pub b: Operand,
    pub out: u64,
    pub out_stride: usize,
    pub rows: usize,
    pub columns: usize,
    pub depth: usize,
    pub adds: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arithmetic {
    Single,
    /// Singles whose factors are rounded to 11 bits, on tensor cores.
    Tf32,
    Double,
}

pub struct Cublas {
    handle: Handle,
    single: Gemm,
    double: Gemm,
    set_math_mode: unsafe extern "C" fn(Handle, c_int) -> c_int,
    destroy: unsafe extern "C" fn(Handle) -> c_int,
}

impl Cublas {
    /// The first that starts in the current context.
    pub fn find(stream: &Stream) -> Result<Option<Self>> {
        for path in cublas_candidates() {
            // Opening it reads hundreds of megabytes, which Ctrl-C should not wait for.
            // SAFETY: we trust a library of this name as the user's other CUDA programs do.
            let library = abandonable(move || Ok(unsafe { Library::new(path) }.ok().map(ManuallyDrop::new)))?;
            if let Some(found) = library.and_then(|library| Self::start(&library, stream)) {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    fn start(library: &Library, stream: &Stream) -> Option<Self> {
        // SAFETY: the types are those of cublas_api.h, and the library is never closed, so the pointers stay valid.
        unsafe {
            let create = library.get::<unsafe extern "C" fn(*mut Handle) -> c_int>("cublasCreate_v2").ok()?;
            let set_stream = library.get::<unsafe extern "C" fn(Handle, Handle) -> c_int>("cublasSetStream_v2").ok()?;
            let mut found = Self {
                handle: null_mut(),
                single: *library.get("cublasSgemm_v2").ok()?,
                double: *library.get("cublasDgemm_v2").ok()?,
                set_math_mode: *library.get("cublasSetMathMode").ok()?,
                destroy: *library.get("cublasDestroy_v2").ok()?,
            };
            (create(&mut found.handle) == 0 && set_stream(found.handle, stream.raw.cast()) == 0).then_some(found)
        }
    }

    /// # Safety
    /// The product's memory must be on the device, and stay there until it is done. Each size must fit 31 bits.
    pub unsafe fn multiply(&self, product: &Product, arithmetic: Arithmetic) -> Result<()> {
        const DEFAULT_MATH: c_int = 0;
        const TF32_MATH: c_int = 3;
        const ALLOC_FAILED: c_int = 3;
        let &Product { a, b, out, out_stride, rows, columns, depth, adds } = product;
        let (singles, doubles) = ([1.0, f32::from(adds)], [1.0, f64::from(adds)]);
        let (gemm, [one, kept]): (_, [*const c_void; 2]) = match arithmetic {
            Arithmetic::Double => (self.double, doubles.each_ref().map(|scalar| std::ptr::from_ref(scalar).cast())),
            _ => (self.single, singles.each_ref().map(|scalar| std::ptr::from_ref(scalar).cast())),
        };
        // cuBLAS is column-major, so it computes the transpose, with b first.
        let (turns_b, turns_a) = (b.is_deep as c_int, 1 - a.is_deep as c_int);
        let [m, n, k, out_stride] = [columns, rows, depth, out_stride].map(|size| size as c_int);
        let [lda, ldb] = [b.stride, a.stride].map(|stride| stride as c_int);
        // SAFETY: the caller's promise, and the scalars are read before the call returns.
        let status = unsafe {
            (self.set_math_mode)(self.handle, if arithmetic == Arithmetic::Tf32 { TF32_MATH } else { DEFAULT_MATH });
            gemm(self.handle, turns_b, turns_a, m, n, k, one, b.values, lda, a.values, ldb, kept, out, out_stride)
        };
        let failure = if status == ALLOC_FAILED { Status::GpuMemory } else { Status::Cuda };
        match status {
            0 => Ok(()),
            _ => Err(failure.error(format!("cuBLAS reported status {status}. SWARMFIT_CUBLAS=off does without it."))),
        }
    }
}

impl Drop for Cublas {
    /// Its context must be current.
    fn drop(&mut self) {
        if !self.handle.is_null() {
            // SAFETY: nothing uses the handle after this. A failure means that the context is gone.
            unsafe { (self.destroy)(self.handle) };
        }
    }
}

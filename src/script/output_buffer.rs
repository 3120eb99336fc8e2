//! A large result that is written straight into the host's memory.
//!
//! The host may unwind from an allocation, so it cannot be asked under the panic guard. A command that lacks its
//! buffer stops; the gateway provides it, and runs the command again.

use std::cell::Cell;

use super::value::{HostArray, Shape, Value};
use crate::array::Real;
use crate::backend::cpu::check_free_memory;
use crate::error::{Result, Status};

/// Its shape, and the bytes of an element.
type Kind = (Shape, usize);

#[derive(Default)]
pub struct OutputBuffer {
    wanted: Cell<Option<Kind>>,
    provided: Cell<Option<(Kind, *mut HostArray, *mut u8)>>,
}

impl OutputBuffer {
    /// Whether a buffer was wanted. If so it comes from `allocate`, which is told the shape and whether the class is
    /// single.
    ///
    /// # Safety
    /// `allocate` must give an array of zeros of that kind, and its elements, alive until the host's call ends.
    pub unsafe fn provide(&self, allocate: impl FnOnce(Shape, bool) -> (*mut HostArray, *mut u8)) -> bool {
        let Some(kind @ (shape, bytes)) = self.wanted.take() else { return false };
        let (array, elements) = allocate(shape, bytes == 4);
        self.provided.set(Some((kind, array, elements)));
        true
    }

    /// Has `fill` write a matrix, and gives it with what `fill` returned. Call it before any long work.
    pub fn fill<T: Real, R>(
        &self,
        shape: Shape,
        fill: impl FnOnce(&mut [T]) -> Result<R>,
    ) -> Result<(Value<'static>, R)> {
        let wanted = (shape, size_of::<T>());
        let Some((_, array, elements)) = self.provided.take().filter(|(kind, ..)| *kind == wanted) else {
            let what = format!("The {}x{} {} result", shape[0], shape[1], T::CLASS);
            check_free_memory(&what, shape[0] as u128 * shape[1] as u128 * size_of::<T>() as u128)?;
            self.wanted.set(Some(wanted));
            return Err(Status::Internal.error("No buffer was provided."));
        };
        let elements = match shape[0] * shape[1] {
            0 => &mut [],
            // SAFETY: the host made that many zeros of this type for this call, and `take` hands them out once.
            count => unsafe { std::slice::from_raw_parts_mut(elements.cast(), count) },
        };
        Ok((Value::InPlace(array), fill(elements)?))
    }
}

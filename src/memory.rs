//! Allocating as much as a user asked for, without aborting the host.

use crate::error::{Result, Status};
use crate::interrupt::check_interrupt;

/// A filled vector, or an error where the allocator would have aborted the host.
pub fn try_filled<T: Clone>(value: T, length: usize) -> Result<Vec<T>> {
    let mut vector = Vec::new();
    vector.try_reserve_exact(length).map_err(|_| {
        let megabytes = length.saturating_mul(size_of::<T>()) >> 20;
        Status::HostMemory.error(format!("There is no memory for {megabytes} MiB of results. Ask for fewer at a time."))
    })?;
    prefer_huge_pages(vector.spare_capacity_mut());
    // Fresh pages are slow to touch.
    while vector.len() < length {
        let more = (length - vector.len()).min(1 << 20);
        vector.resize(vector.len() + more, value.clone());
        check_interrupt(more);
    }
    Ok(vector)
}

/// In a virtual machine, touching small pages can take longer than the work that fills them.
#[cfg(target_os = "linux")]
pub fn prefer_huge_pages<T>(values: &mut [T]) {
    const HUGE_PAGE: usize = 2 << 20;
    let start = values.as_mut_ptr().cast::<u8>();
    let skipped = start.align_offset(HUGE_PAGE);
    let length = size_of_val(values).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    if length > 0 {
        // SAFETY: the range lies within our own array, and the advice changes no value.
        unsafe { libc::madvise(start.add(skipped).cast(), length, libc::MADV_HUGEPAGE) };
    }
}

#[cfg(not(target_os = "linux"))]
pub fn prefer_huge_pages<T>(_: &mut [T]) {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_impossible_allocation_is_an_error() {
        assert_eq!(try_filled(0.0, 1 << 58).unwrap_err().status, Status::HostMemory);
    }
}

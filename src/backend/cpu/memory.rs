//! Large arrays in host memory. A system that promises more than it has would kill the host later, so we ask first.

use bytemuck::Zeroable;

use crate::error::{Error, Result, Status};
use crate::memory::prefer_huge_pages;

/// Asking reads several files, so smaller arrays are left to the allocator.
const LEAST_CHECKED: u128 = 256 << 20;

fn number_in(file: &str, label: &str) -> Option<u128> {
    let text = std::fs::read_to_string(file).ok()?;
    text.lines().find_map(|line| line.strip_prefix(label))?.split_whitespace().next()?.parse().ok()
}

/// The bytes that the process could still fill, as far as the system says.
fn available() -> u128 {
    let in_kibibytes = |label| number_in("/proc/meminfo", label).map(|number| number << 10);
    let free = in_kibibytes("MemAvailable:").map(|memory| memory + in_kibibytes("SwapFree:").unwrap_or(0));
    let container = number_in("/sys/fs/cgroup/memory.max", "");
    [free.or_else(installed_memory), container].into_iter().flatten().fold(isize::MAX as u128, u128::min)
}

/// In bytes.
pub fn installed_memory() -> Option<u128> {
    #[cfg(unix)]
    {
        // SAFETY: sysconf only reads settings.
        let [pages, size] = [libc::_SC_PHYS_PAGES, libc::_SC_PAGESIZE].map(|name| unsafe { libc::sysconf(name) });
        Some(u128::try_from(pages).ok()? * u128::try_from(size).ok()?)
    }
    // Windows promises only what it has.
    #[cfg(not(unix))]
    None
}

fn refusal(what: &str, bytes: u128, why: &str) -> Error {
    Status::HostMemory.error(format!("{what} would take {} MiB, and {why}. Ask for less at a time.", bytes >> 20))
}

pub fn check_free_memory(what: &str, bytes: u128) -> Result<()> {
    match (bytes >= LEAST_CHECKED).then(available) {
        Some(free) if bytes > free => Err(refusal(what, bytes, &format!("{} MiB of memory are free", free >> 20))),
        _ => Ok(()),
    }
}

/// Its pages are first touched by whichever thread fills them.
pub fn try_zeroed<T: Zeroable>(what: &str, length: usize) -> Result<Vec<T>> {
    let bytes = length as u128 * size_of::<T>() as u128;
    check_free_memory(what, bytes)?;
    let mut values =
        bytemuck::try_zeroed_vec(length).map_err(|()| refusal(what, bytes, "there is no memory for it"))?;
    prefer_huge_pages(&mut values);
    Ok(values)
}

//! Runs a measurement so that Ctrl-C need not wait for it.

use crate::backend::abandonable;
use crate::error::Result;
use crate::memory::try_filled;

/// Works on a trace's first column and its others. A long one is copied, so that Ctrl-C can abandon the work.
pub fn on_columns<T: Send + 'static>(
    first: &[f64],
    others: &[f64],
    work: impl FnOnce(&[f64], &[f64]) -> Result<T> + Send + 'static,
) -> Result<T> {
    const MOST_DONE_IN_PLACE: usize = 10_000;
    if others.len() <= MOST_DONE_IN_PLACE {
        return work(first, others);
    }
    let (rows, mut copy) = (first.len(), try_filled(0.0, first.len() + others.len())?);
    copy[..rows].copy_from_slice(first);
    copy[rows..].copy_from_slice(others);
    abandonable(move || work(&copy[..rows], &copy[rows..]))
}

//! Private temporary folders, for files that only another program can use.

use std::path::Path;

use tempfile::TempDir;

use crate::backend::compile::Cache;
use crate::error::{Result, Status};

fn scratch_folder(parent: &Path) -> std::io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("swarmfit-").tempdir_in(std::path::absolute(parent)?)
}

/// Does `work` in the system's temporary folder, or failing that in the cache's: either may be read-only, full,
/// or mounted so that no code runs from it.
pub fn in_scratch_folder<T>(doing: &str, mut work: impl FnMut(TempDir) -> std::io::Result<T>) -> Result<T> {
    let mut attempt = |parent: &Path| scratch_folder(parent).and_then(&mut work);
    let temporary = std::env::temp_dir();
    attempt(&temporary).or_else(|error| {
        Cache::of_the_user().and_then(|cache| attempt(cache.folder()).ok()).ok_or_else(|| {
            Status::FileAccess.error(format!(
                "The model could not be {doing} in '{}': {error}. Set TMPDIR to a folder that can be written and \
                 that programs may run from.",
                temporary.display()
            ))
        })
    })
}

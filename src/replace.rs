//! Replaces files by renames, so that each is whole at every moment.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempPath};

const PARTIAL_SUFFIX: &str = ".partial";
const EARLIER_SUFFIX: &str = ".earlier";

/// The user's code may change the current folder, and a rename would replace a link and not its file.
pub fn resolved(path: &Path) -> io::Result<PathBuf> {
    fs::canonicalize(path).or_else(|_| std::path::absolute(path))
}

/// Up to this many bytes from the start of a file, by which to tell who wrote it. Empty where there is nothing to lose.
pub fn start_of(path: &Path, bytes: u64) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    if path.is_file() {
        File::open(path)?.take(bytes).read_to_end(&mut start)?;
    }
    Ok(start)
}

fn partial_place(path: &Path) -> (&Path, String) {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    (path.parent().unwrap_or(Path::new(".")), format!(".{name}."))
}

/// A writer that was killed leaves its partial file.
pub fn remove_partial_files(path: &Path) {
    let (folder, prefix) = partial_place(path);
    let is_ours = |name: &str| {
        let random = name.strip_prefix(&prefix).and_then(|rest| rest.strip_suffix(PARTIAL_SUFFIX));
        random.is_some_and(|random| random.len() == 6 && random.chars().all(|c| c.is_ascii_alphanumeric()))
    };
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_str().is_some_and(is_ours) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

fn new_file_beside(path: &Path, suffix: &str) -> io::Result<NamedTempFile> {
    let (folder, prefix) = partial_place(path);
    tempfile::Builder::new().prefix(&prefix).suffix(suffix).make_in(folder, |path| File::create_new(path))
}

/// The new contents of `path`, on the disk but under another name. They are deleted unless they are persisted.
fn written_beside(path: &Path, bytes: &[u8]) -> io::Result<TempPath> {
    let earlier = fs::metadata(path).ok();
    match &earlier {
        Some(facts) if facts.is_dir() => return Err(io::Error::other("it is a folder")),
        Some(facts) if !facts.is_file() => return Err(io::Error::other("it is not a plain file")),
        Some(facts) if facts.permissions().readonly() => return Err(io::Error::other("it is read-only")),
        _ => {}
    }
    let mut partial = new_file_beside(path, PARTIAL_SUFFIX)?;
    if let Some(facts) = earlier {
        // Some file systems have no permissions.
        let _ = partial.as_file().set_permissions(facts.permissions());
    }
    partial.as_file_mut().write_all(bytes)?;
    // Or a power cut could leave the new name on a file whose bytes never reached the disk.
    partial.as_file().sync_all()?;
    Ok(partial.into_temp_path())
}

pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    written_beside(path, bytes)?.persist(path).map_err(|failure| failure.error)
}

/// Replaces all of the files or none. An error comes with the index of the file at fault.
pub fn replace_all(files: &[(PathBuf, Vec<u8>)]) -> Result<(), (usize, io::Error)> {
    let written =
        files.iter().enumerate().map(|(index, (path, bytes))| written_beside(path, bytes).map_err(|e| (index, e)));
    let written = written.collect::<Result<Vec<_>, _>>()?;
    // A rename can still fail, as it does on Windows for a file that a spreadsheet has open.
    let mut undo = Vec::new();
    for (index, (new, (path, _))) in written.into_iter().zip(files).enumerate() {
        let swapped = move_aside(path).and_then(|earlier| {
            undo.push((path, earlier));
            new.persist(path).map_err(|failure| failure.error)
        });
        if let Err(error) = swapped {
            undo.into_iter().for_each(|(path, earlier)| put_back(path, earlier));
            return Err((index, error));
        }
    }
    Ok(())
}

fn move_aside(path: &Path) -> io::Result<Option<TempPath>> {
    if !path.exists() {
        return Ok(None);
    }
    let aside = new_file_beside(path, EARLIER_SUFFIX)?.into_temp_path();
    fs::rename(path, &aside).map(|()| Some(aside))
}

fn put_back(path: &Path, earlier: Option<TempPath>) {
    match earlier.map(|earlier| earlier.persist(path)) {
        None => drop(fs::remove_file(path)),
        // Under its other name it is at least not lost.
        Some(Err(failure)) => drop(failure.path.keep()),
        Some(Ok(())) => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[cfg(unix)]
    #[test]
    fn a_rename_that_fails_undoes_the_earlier_ones() {
        let folder = tempfile::tempdir().unwrap();
        let [old, new] = ["old", "new"].map(|name| folder.path().join(name));
        fs::write(&old, "before").unwrap();
        // Its contents can be written beside it, but no file can take a name that ends in a slash.
        let impossible = folder.path().join("last/");
        let files = [&old, &new, &impossible].map(|path| (path.clone(), b"after".to_vec()));
        assert_eq!(replace_all(&files).unwrap_err().0, 2);
        assert_eq!(fs::read(&old).unwrap(), b"before");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
        replace_all(&files[..2]).unwrap();
        assert_eq!([old, new].map(|path| fs::read(path).unwrap()), [b"after"; 2]);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    }
}

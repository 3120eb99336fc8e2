//! Compiled code on disk. The cache only saves time: whatever goes wrong with it counts as a miss.
//!
//! An entry is the code followed by a hash of its key and that code. It is written under another name and then
//! renamed, so other processes see all of it or nothing, and need no lock.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use sha2::{Digest, Sha256};

use crate::backend::environment::variable;

const DEFAULT_MEGABYTES: u64 = 256;
const ENTRY_SUFFIX: &str = ".swarmfit";
const PARTIAL_SUFFIX: &str = ".swarmfit-partial";
/// A partial entry of this age was left by a process that died.
const ABANDONED: Duration = Duration::from_secs(3600);

pub type Key = [u8; 32];

/// Each part is hashed with its length, so no two lists share a key.
pub fn key_of<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> Key {
    let add = |hash: Sha256, part: &[u8]| hash.chain_update((part.len() as u64).to_le_bytes()).chain_update(part);
    parts.into_iter().fold(Sha256::new(), add).finalize().into()
}

pub struct Cache {
    folder: PathBuf,
    max_bytes: u64,
}

impl Cache {
    /// The user's cache, or `None` where it is turned off, cannot be made, or is not theirs alone.
    pub fn of_the_user() -> Option<Self> {
        let usual = || {
            // We document this variable for macOS too, where `dirs` ignores it.
            let chosen = variable("XDG_CACHE_HOME").filter(|_| cfg!(target_os = "macos")).map(PathBuf::from);
            Some(chosen.or_else(dirs::cache_dir)?.join("swarmfit"))
        };
        let megabytes = variable("SWARMFIT_CACHE_MB").and_then(|text| text.to_str()?.trim().parse().ok());
        let folder = variable("SWARMFIT_CACHE").map(PathBuf::from).or_else(usual)?;
        Self::open(folder, megabytes.unwrap_or(DEFAULT_MEGABYTES).saturating_mul(1 << 20))
    }

    fn open(folder: PathBuf, max_bytes: u64) -> Option<Self> {
        (max_bytes > 0 && make_private(&folder)).then_some(Self { folder, max_bytes })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    fn path_of(&self, key: &Key) -> PathBuf {
        self.folder.join(key.iter().map(|byte| format!("{byte:02x}")).collect::<String>() + ENTRY_SUFFIX)
    }

    pub(super) fn get(&self, key: &Key) -> Option<Vec<u8>> {
        let path = self.path_of(key);
        fs::metadata(&path).ok().filter(|entry| entry.is_file() && entry.len() <= self.max_bytes)?;
        let mut code = fs::read(&path).ok()?;
        let seal = code.split_off(code.len().checked_sub(size_of::<Key>())?);
        // The time of the last use decides what is evicted.
        let _ = File::options().append(true).open(&path).and_then(|file| file.set_modified(SystemTime::now()));
        (seal == key_of([key.as_slice(), &code])).then_some(code)
    }

    pub(super) fn put(&self, key: &Key, code: &[u8]) {
        let written = tempfile::Builder::new().suffix(PARTIAL_SUFFIX).tempfile_in(&self.folder).and_then(|mut file| {
            file.write_all(code)?;
            file.write_all(&key_of([key.as_slice(), code]))?;
            Ok(file.persist(self.path_of(key))?)
        });
        if written.is_ok() {
            self.evict();
        }
    }

    /// Keeps the most recently used entries that fit. Files that are not ours are left alone.
    fn evict(&self) {
        let mut entries = Vec::new();
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let Ok((size, used)) = entry.metadata().and_then(|facts| Ok((facts.len(), facts.modified()?))) else {
                continue;
            };
            let name = entry.file_name().to_string_lossy().into_owned();
            if name.strip_suffix(ENTRY_SUFFIX).is_some_and(|key| key.len() == 2 * size_of::<Key>()) {
                entries.push((std::cmp::Reverse(used), size, entry.path()));
            } else if name.ends_with(PARTIAL_SUFFIX) && used.elapsed().is_ok_and(|age| age > ABANDONED) {
                let _ = fs::remove_file(entry.path());
            }
        }
        entries.sort();
        let mut kept = 0;
        for (_, size, path) in entries {
            kept += size;
            if kept > self.max_bytes {
                let _ = fs::remove_file(path);
            }
        }
    }
}

/// Entries are run as code, so nobody else may be able to write them.
#[cfg(unix)]
fn make_private(folder: &Path) -> bool {
    use std::os::unix::fs::{DirBuilderExt, MetadataExt};
    let _ = fs::DirBuilder::new().recursive(true).mode(0o700).create(folder);
    // SAFETY: the call takes nothing and cannot fail.
    let user = unsafe { libc::geteuid() };
    fs::metadata(folder).is_ok_and(|facts| facts.is_dir() && facts.uid() == user && facts.mode() & 0o022 == 0)
}

/// A user's local application data are private already.
#[cfg(not(unix))]
fn make_private(folder: &Path) -> bool {
    fs::create_dir_all(folder).is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cache(max_bytes: u64) -> (Cache, tempfile::TempDir) {
        let parent = tempfile::tempdir().unwrap();
        (Cache::open(parent.path().join("a/b"), max_bytes).unwrap(), parent)
    }

    #[test]
    fn no_damage_to_an_entry_passes() {
        let (cache, _folder) = cache(1000);
        let (key, other) = (key_of([b"ab".as_slice(), b"c"]), key_of([b"a".as_slice(), b"bc"]));
        cache.put(&key, b"machine code");
        assert_eq!((cache.get(&key).unwrap(), cache.get(&other)), (b"machine code".to_vec(), None));
        let whole = fs::read(cache.path_of(&key)).unwrap();
        fs::write(cache.path_of(&other), &whole).unwrap();
        assert_eq!(cache.get(&other), None);
        for place in 0..whole.len() {
            let mut flipped = whole.clone();
            flipped[place] ^= 4;
            for damaged in [&flipped, &whole[..place]] {
                fs::write(cache.path_of(&key), damaged).unwrap();
                assert_eq!(cache.get(&key), None);
            }
        }
    }

    #[test]
    fn the_least_recently_used_entries_and_old_partial_ones_go() {
        let (cache, _folder) = cache(3 * 132);
        let age = |path: PathBuf, seconds| {
            let file = File::options().create(true).append(true).open(path).unwrap();
            file.set_modified(SystemTime::now() - Duration::from_secs(seconds)).unwrap();
        };
        let others =
            ["notes.swarmfit", "new.swarmfit-partial", "old.swarmfit-partial"].map(|name| cache.folder.join(name));
        others.iter().zip([9000, 5, 9000]).for_each(|(path, seconds)| age(path.clone(), seconds));
        for index in 0..3 {
            cache.put(&[index; 32], &[0; 100]);
            age(cache.path_of(&[index; 32]), 100 - u64::from(index));
        }
        cache.get(&[0; 32]).unwrap();
        cache.put(&[3; 32], &[0; 100]);
        assert_eq!([0, 1, 2, 3].map(|index| cache.get(&[index; 32]).is_some()), [true, false, true, true]);
        assert_eq!(others.map(|path| path.exists()), [true, true, false]);
    }

    #[cfg(unix)]
    #[test]
    fn the_folder_is_private_and_one_that_others_can_write_is_not_used() {
        use std::os::unix::fs::PermissionsExt;
        let (cache, _folder) = cache(1000);
        assert_eq!(fs::metadata(&cache.folder).unwrap().permissions().mode() & 0o777, 0o700);
        fs::set_permissions(&cache.folder, fs::Permissions::from_mode(0o770)).unwrap();
        assert!(Cache::open(cache.folder, 1000).is_none());
    }
}

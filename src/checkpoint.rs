//! The file from which a killed search goes on.
//!
//! It is the line `swarmfit checkpoint`, a version as four bytes, low first, the contents as CBOR with named fields,
//! and the SHA-256 of all that. It is replaced by a rename, so it is whole at every moment.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Instant;

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::error::{Error, Result, Status, Warning, check_within};
use crate::interrupt::check_interrupt;
use crate::replace::{remove_partial_files, replace, resolved};

const MAGIC: &[u8] = b"swarmfit checkpoint\n";
/// Version 1 differs only in the state of a fit.
const VERSION: u32 = 2;
/// Writing takes at most one part in this many of the time, unless the interval is 0.
const PACE: f64 = 20.0;

/// Digests of what makes a problem itself, by the name under which a difference is reported.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Identity(BTreeMap<String, [u8; 16]>);

impl Identity {
    pub fn numbers(&mut self, name: &str, numbers: impl IntoIterator<Item = f64>) {
        let mut hasher = Sha256::new();
        // The sign of a zero and the payload of a NaN mean nothing.
        let plain = |number: f64| if number.is_nan() { u64::MAX } else { (number + 0.0).to_bits() };
        numbers.into_iter().for_each(|number| hasher.update(plain(number).to_le_bytes()));
        self.insert(name, hasher);
    }

    pub fn text(&mut self, name: &str, text: &str) {
        self.insert(name, Sha256::new_with_prefix(text));
    }

    pub fn bytes<'a>(&mut self, name: &str, parts: impl IntoIterator<Item = &'a [u8]>) {
        let pieces =
            parts.into_iter().flat_map(|part| part.chunks(1 << 20)).inspect(|piece| check_interrupt(piece.len()));
        self.insert(name, pieces.fold(Sha256::new(), Sha256::chain_update));
    }

    /// For any value that can be stored.
    pub fn value(&mut self, name: &str, value: &impl Serialize) {
        let mut bytes = Vec::new();
        ciborium::into_writer(value, &mut bytes).expect("a vector takes all that is written to it");
        self.bytes(name, [&bytes[..]]);
    }

    pub fn remove(&mut self, name: &str) {
        self.0.remove(name);
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    fn insert(&mut self, name: &str, hasher: Sha256) {
        let digest = hasher.finalize();
        self.0.insert(name.into(), std::array::from_fn(|index| digest[index]));
    }
}

#[derive(Serialize, Deserialize)]
pub struct Contents<State> {
    #[serde(skip)]
    pub version: u32,
    /// The function that wrote it.
    owner: String,
    pub identity: Identity,
    pub seed: u64,
    /// The driver's own state, such as that of the host's generators.
    pub attachment: Vec<f64>,
    pub state: State,
}

pub struct Checkpoint {
    path: PathBuf,
    owner: String,
    identity: Identity,
    interval: f64,
    /// When the last write ended, and the seconds that it took.
    last_write: (Instant, f64),
    has_written: bool,
    has_warned: bool,
}

impl Checkpoint {
    /// In seconds.
    pub const DEFAULT_INTERVAL: f64 = 1.0;

    pub fn new(path: &Path, interval: f64, owner: &str, identity: Identity) -> Result<Self> {
        check_within("CheckpointInterval", interval, 0.0..=f64::INFINITY)?;
        let path = resolved(path).map_err(|error| cannot_use(path, error))?;
        Ok(Self {
            path,
            owner: owner.into(),
            identity,
            interval,
            last_write: (Instant::now(), 0.0),
            has_written: false,
            has_warned: false,
        })
    }

    /// `None` where there is no file yet. `seed` is the user's, if one was given. A refused file is left as it is.
    pub fn read<State: DeserializeOwned>(&self, seed: Option<u64>) -> Result<Option<Contents<State>>> {
        let Some((version, body)) = self.read_body()? else { return Ok(None) };
        let unreadable = |_| self.damaged("its contents cannot be read");
        let outline: Contents<IgnoredAny> = ciborium::from_reader(&body[..]).map_err(unreadable)?;
        if outline.owner != self.owner {
            return Err(self.mismatch(format!("swarmfit.{} wrote it", outline.owner.escape_debug())));
        }
        // A name that only one release knows is no difference.
        let differs =
            |(name, digest): &(&String, &[u8; 16])| outline.identity.0.get(*name).is_some_and(|d| d != *digest);
        let mut names: Vec<&str> = self.identity.0.iter().filter(differs).map(|(name, _)| name.as_str()).collect();
        names.extend(seed.filter(|&seed| seed != outline.seed).map(|_| "Seed"));
        if !names.is_empty() {
            return Err(self.mismatch(format!("it differs in {}", names.join(", "))));
        }
        ciborium::from_reader(&body[..]).map(|contents| Some(Contents { version, ..contents })).map_err(unreadable)
    }

    fn read_body(&self) -> Result<Option<(u32, Vec<u8>)>> {
        let failed = |error| cannot_use(&self.path, error);
        match fs::metadata(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            Ok(facts) if !facts.is_file() => return Err(cannot_use(&self.path, "it is not a plain file")),
            other => other.map_err(failed)?,
        };
        let (mut file, mut bytes) = (File::open(&self.path).map_err(failed)?, Vec::new());
        (&mut file).take(MAGIC.len() as u64).read_to_end(&mut bytes).map_err(failed)?;
        if bytes != MAGIC {
            return Err(self.damaged("it does not begin as a checkpoint does"));
        }
        file.read_to_end(&mut bytes).map_err(failed)?;
        let is_whole = |(signed, digest): &(&[u8], &[u8; 32])| Sha256::digest(signed)[..] == digest[..];
        let parts = bytes.split_last_chunk().filter(is_whole);
        let parts = parts.and_then(|(signed, _)| signed.strip_prefix(MAGIC)?.split_first_chunk());
        let (version, body) = parts.ok_or_else(|| self.damaged("its checksum is wrong"))?;
        match u32::from_le_bytes(*version) {
            known @ 1..=VERSION => Ok(Some((known, body.into()))),
            other => {
                Err(self.refusal(Status::CheckpointMismatch, format!("has version {other}, from a later release")))
            }
        }
    }

    fn refusal(&self, status: Status, fault: String) -> Error {
        let path = self.path.display();
        status.error(format!(
            "Checkpoint '{path}' {fault}. It is untouched: name another file, or remove it to start anew."
        ))
    }

    pub fn damaged(&self, reason: &str) -> Error {
        self.refusal(Status::CheckpointDamaged, format!("is damaged or is another kind of file: {reason}"))
    }

    pub fn mismatch(&self, reason: impl Display) -> Error {
        self.refusal(Status::CheckpointMismatch, format!("is from another problem: {reason}"))
    }

    pub fn is_due(&self) -> bool {
        let (ended, took) = self.last_write;
        self.interval == 0.0 || ended.elapsed().as_secs_f64() >= self.interval.max(PACE * took)
    }

    /// The first write of a new run, which proves that there can be others.
    pub fn create(&mut self, seed: u64, attachment: &[f64], state: impl Serialize) -> Result<()> {
        self.write(seed, attachment, state).map_err(|error| cannot_use(&self.path, error))
    }

    /// A failure, such as a full disk, must not end the run. It is a warning, once.
    pub fn update(&mut self, seed: u64, attachment: &[f64], state: impl Serialize) -> Option<Warning> {
        let error = self.write(seed, attachment, state).err().filter(|_| !self.has_warned)?;
        self.has_warned = true;
        let message = format!("Checkpoint '{}' could not be updated: {error}. The run goes on.", self.path.display());
        Some(Warning { identifier: c"swarmfit:checkpoint:notWritten", message })
    }

    fn write(&mut self, seed: u64, attachment: &[f64], state: impl Serialize) -> io::Result<()> {
        if !std::mem::replace(&mut self.has_written, true) {
            remove_partial_files(&self.path);
        }
        let started = Instant::now();
        let (owner, identity) = (self.owner.clone(), self.identity.clone());
        let mut bytes = [MAGIC, &VERSION.to_le_bytes()].concat();
        let contents = Contents { version: VERSION, owner, identity, seed, attachment: attachment.into(), state };
        ciborium::into_writer(&contents, &mut bytes).map_err(io::Error::other)?;
        let digest = Sha256::digest(&bytes);
        bytes.extend_from_slice(&digest);
        let outcome = replace(&self.path, &bytes);
        self.last_write = (Instant::now(), started.elapsed().as_secs_f64());
        outcome
    }
}

fn cannot_use(path: &Path, reason: impl Display) -> Error {
    let got = format!("'{}': {reason}", path.display());
    Status::FileAccess.expected("Checkpoint", "a file that can be read and written", got)
}

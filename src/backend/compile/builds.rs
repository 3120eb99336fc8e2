//! Chooses a program's variant, and keeps what is loaded.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use super::cache::{Cache, Key, key_of};
use super::{Compile, Program};
use crate::error::{Result, Status};

/// Hybrid specialises a size after this many runs, or once its runs have taken this long.
const RUNS_BEFORE_SPECIALIZING: u32 = 8;
const TIME_BEFORE_SPECIALIZING: Duration = Duration::from_secs(1);
const MAX_LOADED: usize = 128;
const MAX_SIZES_WATCHED: usize = 1024;

pub trait Compiler {
    /// All but the program that decides the code: the compiler, its options and the architecture.
    fn identity(&self) -> String;
    fn compile(&self, program: &Program) -> Result<Vec<u8>>;
}

/// A compiler, and the loader of what it makes.
pub trait Toolchain: Compiler {
    type Loaded: Clone;

    fn load(&self, program: &Program, code: &[u8]) -> Result<Self::Loaded>;
    /// For code that dropping does not free.
    fn unload(&self, _loaded: Self::Loaded) {}
}

pub struct Build<Loaded> {
    pub code: Loaded,
    /// Specialized or generic.
    pub variant: Compile,
    /// 0 if it was loaded already, or came from the cache.
    pub compile_seconds: f64,
}

/// The cache, if there is one, and the program's key in it.
fn cache_entry(compiler: &impl Compiler, program: &Program) -> Option<(Cache, Key)> {
    let cache = Cache::of_the_user()?;
    let (identity, texts) = (compiler.identity(), program.texts());
    let parts = texts.iter().flat_map(|(name, text)| [name.as_bytes(), text.as_bytes()]);
    Some((cache, key_of(parts.chain([identity.as_bytes()]))))
}

/// Gives `load` a program's code from the cache, or else compiles it. Also returns the seconds spent compiling.
pub fn obtain<T>(compiler: &impl Compiler, program: &Program, load: impl Fn(&[u8]) -> Result<T>) -> Result<(T, f64)> {
    let entry = cache_entry(compiler, program);
    if let Some(loaded) = entry.as_ref().and_then(|(cache, key)| load(&cache.get(key)?).ok()) {
        return Ok((loaded, 0.0));
    }
    let started = Instant::now();
    let code = compiler.compile(program)?;
    let seconds = started.elapsed().as_secs_f64();
    if let Some((cache, key)) = entry {
        cache.put(&key, &code);
    }
    Ok((load(&code)?, seconds))
}

/// How much one size has run on the generic build.
#[derive(Default)]
struct Usage {
    runs: u32,
    time: Duration,
}

pub struct Builds<Loaded> {
    /// Each with the number of its last use.
    loaded: HashMap<Program, (Loaded, u64)>,
    uses: u64,
    /// `None` once specialising has failed.
    usage: HashMap<Program, Option<Usage>>,
}

impl<Loaded> Default for Builds<Loaded> {
    fn default() -> Self {
        Self { loaded: HashMap::new(), uses: 0, usage: HashMap::new() }
    }
}

impl<Loaded: Clone> Builds<Loaded> {
    /// `program` has its sizes. Report each run of the result to `note_run`.
    pub fn get(
        &mut self,
        tool: &impl Toolchain<Loaded = Loaded>,
        program: &Program,
        mode: Compile,
    ) -> Result<Build<Loaded>> {
        match mode.resolve()? {
            Compile::Specialized => self.exactly(tool, program),
            Compile::Hybrid if self.should_specialize(tool, program) => self.exactly(tool, program).or_else(|error| {
                if error.status == Status::Interrupted {
                    return Err(error);
                }
                // The generic build may be cached where there is no compiler, and gives the same answer.
                self.usage.insert(program.clone(), None);
                self.exactly(tool, &program.generic())
            }),
            _ => self.exactly(tool, &program.generic()),
        }
    }

    pub fn note_run(&mut self, program: &Program, variant: Compile, time: Duration) {
        if variant == Compile::Generic
            && let Some(Some(usage)) = self.usage.get_mut(program)
        {
            *usage = Usage { runs: usage.runs.saturating_add(1), time: usage.time + time };
        }
    }

    fn should_specialize(&mut self, tool: &impl Toolchain<Loaded = Loaded>, program: &Program) -> bool {
        if self.loaded.contains_key(program) {
            return true;
        }
        if let Some(usage) = self.usage.get(program) {
            return usage
                .as_ref()
                .is_some_and(|usage| usage.runs >= RUNS_BEFORE_SPECIALIZING || usage.time >= TIME_BEFORE_SPECIALIZING);
        }
        if self.usage.len() >= MAX_SIZES_WATCHED {
            self.usage.clear();
        }
        self.usage.insert(program.clone(), Some(Usage::default()));
        // An earlier process may have found that this size runs often.
        let cached = cache_entry(tool, program).and_then(|(cache, key)| tool.load(program, &cache.get(&key)?).ok());
        cached.map(|code| self.keep(tool, program, code)).is_some()
    }

    /// This very variant.
    pub fn exactly(&mut self, tool: &impl Toolchain<Loaded = Loaded>, program: &Program) -> Result<Build<Loaded>> {
        let variant = if program.sizes.is_empty() { Compile::Generic } else { Compile::Specialized };
        self.uses += 1;
        if let Some((code, last_use)) = self.loaded.get_mut(program) {
            *last_use = self.uses;
            return Ok(Build { code: code.clone(), variant, compile_seconds: 0.0 });
        }
        let (code, compile_seconds) = obtain(tool, program, |code| tool.load(program, code))?;
        self.keep(tool, program, code.clone());
        Ok(Build { code, variant, compile_seconds })
    }

    fn keep(&mut self, tool: &impl Toolchain<Loaded = Loaded>, program: &Program, code: Loaded) {
        self.loaded.insert(program.clone(), (code, self.uses));
        if self.loaded.len() > MAX_LOADED {
            let stalest = self.loaded.iter().min_by_key(|(_, (_, last_use))| *last_use).map(|entry| entry.0.clone());
            if let Some((code, _)) = stalest.and_then(|stalest| self.loaded.remove(&stalest)) {
                tool.unload(code);
            }
        }
    }
}

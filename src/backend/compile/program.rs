//! What is compiled: a kernel of ours, with its sizes and perhaps a user's code.

use std::borrow::Cow;
use std::ffi::CStr;
use std::sync::Arc;

use super::UserCode;
use super::diagnosis::explain;
use crate::error::{Error, Status};
use crate::kernels::SOURCES;

/// The one of a program's texts at which the compiler starts.
pub const MAIN_FILE: &str = "swarmfit_main.cu";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Program {
    /// A name in `SOURCES`.
    pub file: &'static str,
    pub entry: &'static CStr,
    /// The constants of a specialised build, by their names in kernels/sizes.cuh. A generic build has none.
    pub sizes: Vec<(&'static str, u32)>,
    pub user: Option<Arc<UserCode>>,
    /// The number of channels of a user's model that calls `record_until`, which even a generic build must know.
    pub record_cursors: Option<u32>,
    /// Whether a warp of a user's model runs several parameter sets.
    pub packs_sets: bool,
    /// Whether its repetitions are counted into cells.
    pub counts_cells: bool,
}

impl Program {
    pub const AVERAGE: Self = Self::built_in("average.cu", c"average", Vec::new());
    pub const FINISH: Self = Self::built_in("finish.cu", c"finish", Vec::new());
    pub const MERGE: Self = Self::built_in("merge.cu", c"merge", Vec::new());
    pub const PHILOX_SAMPLE: Self = Self::built_in("philox_sample.cu", c"philox_sample", Vec::new());
    pub const WORKER: Self = Self::built_in("user/worker.cpp", c"main", Vec::new());

    pub const fn built_in(file: &'static str, entry: &'static CStr, sizes: Vec<(&'static str, u32)>) -> Self {
        Self { file, entry, sizes, user: None, record_cursors: None, packs_sets: false, counts_cells: false }
    }

    pub fn of_user(code: Arc<UserCode>, sizes: Vec<(&'static str, u32)>, channels: u32) -> Self {
        let record_cursors = code.mentions("record_until").then_some(channels);
        Self {
            file: "user/model.cu",
            entry: c"swarmfit_run",
            sizes,
            user: Some(code),
            record_cursors,
            packs_sets: false,
            counts_cells: false,
        }
    }

    pub fn generic(&self) -> Self {
        Self { sizes: Vec::new(), user: self.user.clone(), ..*self }
    }

    /// Every file that the compiler may read, by name. Nothing else of a program reaches it.
    pub fn texts(&self) -> Vec<(Cow<'static, str>, Cow<'static, str>)> {
        let mut main: String =
            self.sizes.iter().map(|(name, size)| format!("#define SWARMFIT_{name} {size}\n")).collect();
        if !self.sizes.is_empty() {
            main += "#define SWARMFIT_SPECIALIZED\n";
        }
        main.extend(self.record_cursors.map(|count| format!("#define SWARMFIT_RECORD_CURSORS {count}\n")));
        if self.packs_sets {
            main += "#define SWARMFIT_PACKS_SETS\n";
        }
        if self.counts_cells {
            main += "#define SWARMFIT_COUNTS_CELLS\n";
        }
        let mut texts: Vec<_> = SOURCES.iter().map(|&(name, text)| (name.into(), text.into())).collect();
        if let Some(user) = &self.user {
            main += &format!("#define SWARMFIT_REAL {}\n", user.precision().c_type());
            texts.extend(user.texts().into_iter().map(|(name, text)| (name.into(), text.into())));
        }
        texts.push((MAIN_FILE.into(), format!("{main}#include \"{}\"\n", self.file).into()));
        texts
    }

    /// The error for a failed compilation. `remedy` is for a failure in our own code.
    pub fn refusal(&self, compiler: &str, remedy: &str, log: &str) -> Error {
        match &self.user {
            Some(user) => Status::ModelCompile.error(explain(user, compiler, log)),
            None if *self == Self::WORKER => Status::NoCompiler.error(format!(
                "{compiler} could not build the worker process in which models run on the CPU. Check that it can build \
                 a C++17 program, or set SWARMFIT_CXX to another compiler.\n{log}"
            )),
            None => Status::GpuCompile.error(format!("{compiler} could not compile {}. {remedy}\n{log}", self.file)),
        }
    }
}

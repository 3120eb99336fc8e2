//! From source to loaded code, for both back ends: programs, their variants, and the cache.

mod builds;
mod cache;
mod diagnosis;
mod includes;
mod program;
mod user_code;

pub use builds::{Build, Builds, Toolchain, obtain};
pub use cache::Cache;
pub use diagnosis::has_too_large_a_frame;
pub use includes::{SourceFile, read_with_includes};
pub use program::{MAIN_FILE, Program};
pub use user_code::{Precision, UserCode};

use crate::error::{Result, Status};

/// How a program's sizes reach it. All give the same bits.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Compile {
    /// What the variable SWARMFIT_COMPILE says, or else hybrid.
    #[default]
    Default = 0,
    /// Sizes are constants, so each size has a build of its own.
    Specialized = 1,
    /// Sizes are passed at run time, so one build serves all.
    Generic = 2,
    /// Generic at first, and specialized for sizes that run often.
    Hybrid = 3,
}

impl Compile {
    pub const NAMED: [(&str, Self); 4] = [
        ("default", Self::Default),
        ("specialized", Self::Specialized),
        ("generic", Self::Generic),
        ("hybrid", Self::Hybrid),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMED[self as usize].0
    }

    /// Never `Default`.
    pub fn settle(self) -> Result<Self> {
        const VARIABLE: &str = "SWARMFIT_COMPILE";
        let Some(word) = std::env::var_os(VARIABLE).filter(|word| self == Self::Default && !word.is_empty()) else {
            return Ok(if self == Self::Default { Self::Hybrid } else { self });
        };
        Self::NAMED[1..].iter().find(|(name, _)| word.eq_ignore_ascii_case(name)).map(|named| named.1).ok_or_else(
            || {
                Status::BadValue.expected(
                    VARIABLE,
                    "'specialized', 'generic' or 'hybrid'",
                    format!("'{}'", word.display()),
                )
            },
        )
    }
}

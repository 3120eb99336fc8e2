//! Settings from environment variables. An empty one counts as unset.

use std::ffi::OsString;

use crate::error::{Result, Status};

pub fn variable(name: &str) -> Option<OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}

/// The one of `choices` that a variable names, in any letter case. `expected` lists them for the error.
pub fn choice<T: Copy>(name: &str, choices: &[(&str, T)], expected: &str) -> Result<Option<T>> {
    let Some(word) = variable(name) else { return Ok(None) };
    match choices.iter().find(|(known, _)| word.eq_ignore_ascii_case(known)) {
        Some(&(_, chosen)) => Ok(Some(chosen)),
        None => Err(Status::BadValue.expected(name, expected, format!("'{}'", word.display()))),
    }
}

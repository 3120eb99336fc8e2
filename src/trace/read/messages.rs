//! Parts of the messages that several steps of the reading give.

use super::cell::quoted;
use crate::error::Warning;

pub fn left_out(message: String) -> Warning {
    Warning { identifier: c"swarmfit:trace:leftOut", message }
}

/// The first few names, for a message.
pub fn listed(names: &[&str]) -> String {
    let shown: Vec<String> = names.iter().take(20).map(|name| quoted(name)).collect();
    shown.join(", ") + if names.len() > shown.len() { ", ..." } else { "" }
}

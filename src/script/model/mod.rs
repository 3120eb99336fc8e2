//! Models as the scripts make and keep them.

pub mod commands;
mod fields;
mod filament;
mod stored;
mod user;

pub use fields::{chosen, overwrite_by_name};
pub use stored::{from_struct, to_struct};

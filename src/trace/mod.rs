//! Recordings: reading them, averaging their beats and measuring them. Times are in ms.

pub mod beats;
mod calcium;
pub mod faults;
pub mod hill;
mod noise;
mod read;
pub(crate) mod signal;
mod time_unit;
mod title;
pub mod twitch;

pub use calcium::{CalciumUnit, Calibration, doubt_micromolar};
pub use read::{Column, DateOrder, Decimal, Labels, Layout, ReadOptions, Sheet, Trace, parse, read};
pub use signal::Polarity;
pub use time_unit::TimeUnit;

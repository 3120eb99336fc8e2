//! Several repetitions in step, one in each lane of a vector. Every instruction set gives the same bits.

mod instructions;
mod portable;
mod random;
mod vector;
#[cfg(target_arch = "x86_64")]
mod x86;

pub use instructions::Instructions;
pub use random::{exponential_of, philox_block};
pub use vector::{Lanes, LookupTable, MAX_LANES, Row, Task};

//! Questions about a model that come before a fit: how fast it runs, and how many repetitions it needs.

mod profile;
mod resolution;

pub use profile::{Profile, ProfileOptions, Sweep, Timing};
pub use resolution::{Resolution, ResolutionOptions};

use crate::backend::{Interrupt, Launch};
use crate::error::{Result, Status, check_count};
use crate::model::{Failure, Model, Sampling, Simulation};

const MAX_SIZES: usize = 64;

/// Simulates copies of one point, which must not fail.
fn simulate_copies(
    model: &Model,
    point: &[f64],
    copies: u64,
    sampling: &Sampling,
    launch: &Launch,
    interrupt: Interrupt,
) -> Result<Simulation> {
    model.check_point(point, "p")?;
    let simulation = model.simulate(&point.repeat(copies as usize), sampling, launch, interrupt)?;
    match simulation.failures.iter().find(|&&failure| failure != Failure::None) {
        None => Ok(simulation),
        Some(failure) => {
            let got = format!("one that fails: {}", failure.reason().to_string_lossy());
            Err(Status::BadValue.expected("p", "a point that the model can simulate", got))
        }
    }
}

/// Sorted and without repeats.
fn checked_sizes(name: &str, sizes: &[u64], most: u64) -> Result<Vec<u64>> {
    check_count(Status::WrongCount, &format!("The length of {name}"), sizes.len() as u64, 1..=MAX_SIZES as u64)?;
    sizes.iter().try_for_each(|&size| check_count(Status::LaunchSize, name, size, 1..=most))?;
    let mut sizes = sizes.to_vec();
    sizes.sort_unstable();
    sizes.dedup();
    Ok(sizes)
}

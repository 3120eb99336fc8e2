//! The text log of every particle of every iteration.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result, Status, exact};

pub struct Log {
    path: PathBuf,
    file: File,
}

impl Log {
    /// Appends, so that an earlier run's log is not lost.
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::options().create(true).append(true).open(path).map_err(|error| cannot_write(path, &error))?;
        Ok(Self { path: path.into(), file })
    }

    /// An iteration reaches the file whole, before the next begins.
    pub fn write<'a>(&mut self, iteration: u64, points: impl Iterator<Item = &'a [f64]>, costs: &[f64]) -> Result<()> {
        let particles = points.zip(costs).enumerate();
        let text: String = particles.map(|(index, (point, &cost))| entry(index + 1, iteration, cost, point)).collect();
        self.file.write_all(text.as_bytes()).map_err(|error| cannot_write(&self.path, &error))
    }
}

fn cannot_write(path: &Path, error: &std::io::Error) -> Error {
    Status::FileAccess.error(format!("Log must be a file that can be written; got '{}': {error}.", path.display()))
}

fn entry(particle: usize, iteration: u64, cost: f64, point: &[f64]) -> String {
    let values: Vec<String> = point.iter().map(|value| format!("{value:.6}")).collect();
    format!(
        "Particle in swarm: {particle}, Iteration: {iteration}, Cost: {}, Parameters:\n[ {} ]\n",
        like_printf_e(cost),
        values.join(", ")
    )
}

/// Rust's own exponent has no sign or padding.
fn like_printf_e(value: f64) -> String {
    let text = format!("{value:.6e}");
    match text.split_once('e').map(|(digits, exponent)| (digits, exponent.parse::<i32>())) {
        Some((digits, Ok(exponent))) => format!("{digits}e{exponent:+03}"),
        _ => exact(value),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_has_the_documented_form() {
        assert_eq!(
            entry(1, 300, 298.36284, &[0.1489121, 439.7679749, 0.795025]),
            "Particle in swarm: 1, Iteration: 300, Cost: 2.983628e+02, Parameters:\n[ 0.148912, 439.767975, 0.795025 ]\n"
        );
        assert_eq!(
            [0.0, -1.5e-7, 1e120, f64::INFINITY].map(like_printf_e),
            ["0.000000e+00", "-1.500000e-07", "1.000000e+120", "Inf"]
        );
    }
}

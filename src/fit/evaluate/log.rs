//! The text log of every particle of every iteration.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::error::{Result, Status, Warning, exact};
use crate::replace::start_of;

const ENTRY_START: &str = "Particle in swarm: ";
/// Six decimals would leave a smaller value fewer than four digits.
const LEAST_WITHOUT_EXPONENT: f64 = 1e-3;

pub struct Log {
    path: PathBuf,
    /// Or why it could not be opened. `None` once that, or a failed write, has been reported.
    file: Option<io::Result<File>>,
}

impl Log {
    /// Appends, so that an earlier run's log is not lost. A file that is no log is refused.
    pub fn open(path: &Path) -> Result<Self> {
        let start = start_of(path, ENTRY_START.len() as u64);
        if start.as_ref().is_ok_and(|start| !ENTRY_START.as_bytes().starts_with(start)) {
            let got = format!("'{}', which holds something else and is untouched", path.display());
            return Err(Status::FileExists.expected("Log", "a new file, or the log of an earlier fit", got));
        }
        let file = start.and_then(|_| File::options().create(true).append(true).open(path));
        Ok(Self { path: path.into(), file: Some(file) })
    }

    /// An iteration reaches the file whole, before the next begins. A failure ends the log with a warning.
    pub fn write<'a>(
        &mut self,
        iteration: u64,
        points: impl Iterator<Item = &'a [f64]>,
        costs: &[f64],
    ) -> Option<Warning> {
        let written = self.file.take()?.and_then(|mut file| {
            let particles = points.zip(costs).enumerate();
            let text: String =
                particles.map(|(index, (point, &cost))| entry(index + 1, iteration, cost, point)).collect();
            let length = file.metadata()?.len();
            file.write_all(text.as_bytes()).inspect_err(|_| _ = file.set_len(length))?;
            Ok(file)
        });
        match written {
            Ok(file) => {
                self.file = Some(Ok(file));
                None
            }
            Err(error) => Some(Warning {
                identifier: c"swarmfit:fit:logNotWritten",
                message: format!(
                    "Log '{}' cannot be written: {error}. The fit goes on without it from iteration {iteration}.",
                    self.path.display()
                ),
            }),
        }
    }
}

fn entry(particle: usize, iteration: u64, cost: f64, point: &[f64]) -> String {
    let shown = |&value: &f64| match value != 0.0 && value.abs() < LEAST_WITHOUT_EXPONENT {
        true => like_printf_e(value),
        false => format!("{value:.6}"),
    };
    let values: Vec<String> = point.iter().map(shown).collect();
    format!(
        "{ENTRY_START}{particle}, Iteration: {iteration}, Cost: {}, Parameters:\n[ {} ]\n",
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
        assert!(entry(1, 1, 0.0, &[0.0, -2.5e-8]).ends_with("[ 0.000000, -2.500000e-08 ]\n"));
        assert_eq!(
            [0.0, -1.5e-7, 1e120, f64::INFINITY].map(like_printf_e),
            ["0.000000e+00", "-1.500000e-07", "1.000000e+120", "Inf"]
        );
    }
}

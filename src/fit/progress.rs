//! How far a fit has come, and how long the rest will take.

use std::fmt;
use std::time::Instant;

use crate::error::brief;

#[derive(Clone, Copy, Debug)]
pub struct Progress {
    pub iteration: u64,
    pub iterations: u64,
    /// The lowest seen. Luck flatters it, so the result's cost is measured afresh.
    pub best_cost: f64,
    pub seconds: f64,
    /// NaN before the first iteration has ended.
    pub seconds_left: f64,
}

impl fmt::Display for Progress {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "Iteration {} of {}, best cost {}, {} gone",
            self.iteration,
            self.iterations,
            brief(self.best_cost),
            duration(self.seconds)
        )?;
        if self.seconds_left.is_nan() { Ok(()) } else { write!(f, ", about {} left", duration(self.seconds_left)) }
    }
}

pub fn duration(seconds: f64) -> String {
    match seconds.round() as u64 {
        ..10 => format!("{seconds:.1} s"),
        whole @ ..120 => format!("{whole} s"),
        whole @ ..3600 => format!("{} min {} s", whole / 60, whole % 60),
        whole => format!("{} h {} min", whole / 3600, whole % 3600 / 60),
    }
}

/// Iterations change in length as the swarm moves, so the pace follows the recent ones.
pub struct Clock {
    start: Instant,
    laps: u64,
    last_lap: f64,
    /// Seconds an iteration; NaN before the first.
    pub pace: f64,
}

impl Clock {
    pub fn start() -> Self {
        Self { start: Instant::now(), laps: 0, last_lap: 0.0, pace: f64::NAN }
    }

    pub fn seconds(&self) -> f64 {
        self.start.elapsed().as_secs_f64()
    }

    /// The first lap includes compiling, so the second replaces it.
    pub fn lap(&mut self) {
        self.laps += 1;
        let now = self.seconds();
        let lap = now - std::mem::replace(&mut self.last_lap, now);
        self.pace = if self.laps <= 2 { lap } else { 0.8 * self.pace + 0.2 * lap };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_line_gives_the_time_left_once_it_is_known() {
        let progress =
            Progress { iteration: 3, iterations: 60, best_cost: 0.0123456, seconds: 4.26, seconds_left: 185.0 };
        assert_eq!(progress.to_string(), "Iteration 3 of 60, best cost 0.012346, 4.3 s gone, about 3 min 5 s left");
        assert!(
            Progress { seconds: 7500.0, seconds_left: f64::NAN, ..progress }.to_string().ends_with("2 h 5 min gone")
        );
    }
}

//! The times at which a model runs when its output is to be delayed.

use super::base::Series;
use super::description::{Definition, Model};
use crate::backend::Device;
use crate::error::Result;

/// The grid has no gap wider than this share of its length, and is not refined below the second.
const COARSEST: f64 = 1.0 / 200.0;
const FINEST: f64 = 1.0 / 20_000.0;

impl Model {
    /// Times at which to run the model, so that its output can be shifted in time and interpolated.
    pub fn delay_grid(&self, device: Device) -> Result<Vec<f64>> {
        let (input_times, times) = (self.input().first().map_or(&[][..], Series::times), self.times());
        Ok(match (&self.definition, self.free_form_source(device)?) {
            (Definition::Filament(_), _) => filled_in(input_times, times),
            (_, None) => united(input_times, times),
            // A user's code may take one step for each output, so it gets no times that the user did not give. It
            // starts at its first output, which therefore stays the first.
            (_, Some(_)) => united(&input_times[input_times.partition_point(|&time| time < times[0])..], times),
        })
    }
}

/// The times of both, less those that single precision can hardly tell from the one before.
fn united(input_times: &[f64], data_times: &[f64]) -> Vec<f64> {
    let mut grid = [input_times, data_times].concat();
    grid.sort_by(f64::total_cmp);
    let near_zero = f64::EPSILON * (grid[grid.len() - 1] - grid[0]);
    let rounding = |time: f64| (f64::from(f32::EPSILON) * time.abs()).max(near_zero);
    grid.dedup_by(|later, earlier| *later - *earlier <= rounding(*later));
    grid
}

/// The input's times, carried on to the data's last. A gap wider than the data's spacing is
/// divided, since the output bends between an input's samples even where the input does not.
fn filled_in(input_times: &[f64], data_times: &[f64]) -> Vec<f64> {
    let (start, data_end) = (input_times[0], data_times[data_times.len() - 1]);
    let end = input_times[input_times.len() - 1].max(data_end);
    let spacing = (data_end - data_times[0]) / (data_times.len() - 1).max(1) as f64;
    let widest = spacing.clamp(FINEST * (end - start), COARSEST * (end - start));
    let mut grid = vec![start];
    for &next in input_times[1..].iter().chain([&end]) {
        let from = grid[grid.len() - 1];
        // Rounding to the nearest leaves a gap alone when it equals the spacing but for jitter.
        let parts = ((next - from) / widest).round();
        grid.extend((1..parts as u32).map(|part| from + (next - from) * f64::from(part) / parts));
        grid.push(next);
    }
    grid.dedup_by(|later, earlier| later <= earlier);
    grid
}

#[cfg(test)]
mod tests {
    use super::*;

    fn every(step: f64, count: u32) -> Vec<f64> {
        (0..count).map(|k| step * f64::from(k)).collect()
    }

    #[test]
    fn a_fine_input_keeps_its_grid() {
        assert_eq!(filled_in(&every(1.0, 901), &every(10.0, 70)), every(1.0, 901));
        assert_eq!(filled_in(&[3.0], &[1.0]), [3.0]);
    }

    #[test]
    fn a_users_model_gets_only_the_times_given() {
        assert_eq!(united(&[0.0, 0.1 * 3.0, 0.45], &[0.1, 0.3, 0.5]), [0.0, 0.1, 0.3, 0.45, 0.5]);
        assert_eq!(united(&[], &[7.0]), [7.0]);
    }

    #[test]
    fn a_coarse_or_short_input_is_filled_in() {
        assert_eq!(filled_in(&[0.0, 20.0, 150.0], &every(2.0, 301)), every(2.0, 301));
    }
}

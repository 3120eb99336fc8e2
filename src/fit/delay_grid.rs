//! The times at which a model runs when its output is to be delayed.

/// The grid has no gap wider than this share of its length, and is not refined below the second.
const COARSEST: f64 = 1.0 / 200.0;
const FINEST: f64 = 1.0 / 20_000.0;

/// The input's times, carried on to the data's last. A gap wider than the data's spacing is
/// divided, since the output bends between an input's samples even where the input does not.
pub fn delay_grid(input_times: &[f64], data_times: &[f64]) -> Vec<f64> {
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
        assert_eq!(delay_grid(&every(1.0, 901), &every(10.0, 70)), every(1.0, 901));
        assert_eq!(delay_grid(&[3.0], &[1.0]), [3.0]);
    }

    #[test]
    fn a_coarse_or_short_input_is_filled_in() {
        assert_eq!(delay_grid(&[0.0, 20.0, 150.0], &every(2.0, 301)), every(2.0, 301));
    }
}

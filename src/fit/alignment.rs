//! Lays a model's output over the data: data(t) = scale * y(t - delay) + offset.
//!
//! None of the three changes the simulation, so each particle gets its own best values by least
//! squares, and the swarm has three dimensions fewer to search.

use crate::error::{Result, Status, check_within, exact};

/// Squares of larger numbers would overflow.
const MAX_MAGNITUDE: f64 = 1e100;
/// A delay is scanned at the data's spacing, but no finer than this many ms, and then refined.
const FINEST_SCAN: f64 = 5.0;
const MAX_SCAN_STEPS: f64 = 512.0;
const HALVINGS: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Nuisance {
    Fixed(f64),
    /// Any scale from 0, any offset, or a delay within a quarter of the data's duration.
    Fit,
    Within(f64, f64),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    pub low: f64,
    pub high: f64,
}

impl Range {
    fn new(name: &str, nuisance: Nuisance, least: f64, free: Self) -> Result<Self> {
        let (low, high) = match nuisance {
            Nuisance::Fit => return Ok(free),
            Nuisance::Fixed(value) => (value, value),
            Nuisance::Within(low, high) => (low, high),
        };
        // An end may be infinite where the free range's is.
        for (end, free_end) in [(low, free.low), (high, free.high)] {
            if !(low < high && end == free_end) {
                check_within(name, end, least..=MAX_MAGNITUDE)?;
            }
        }
        if low > high {
            return Err(Status::CrossedBounds.expected(
                name,
                "[low high] in order",
                format!("[{} {}]", exact(low), exact(high)),
            ));
        }
        Ok(Self { low, high })
    }

    pub fn is_fixed(self) -> bool {
        self.low == self.high
    }

    fn nearest(self, value: f64) -> f64 {
        value.clamp(self.low, self.high)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Alignment {
    pub scale: f64,
    pub offset: f64,
    /// In ms.
    pub delay: f64,
}

/// The data, and the freedom that a model's output has to meet them.
#[derive(Clone, Debug)]
pub struct Target {
    pub times: Vec<f64>,
    /// One channel after another, which share one alignment. NaN is a missing value.
    pub data: Vec<f64>,
    /// Of the scale, the offset and the delay.
    pub ranges: [Range; 3],
    /// The times of the model's outputs, where a delay makes them differ from the data's.
    pub grid: Option<Vec<f64>>,
}

impl Target {
    /// `grid` gives the times at which the model runs if there is a delay.
    pub fn new(
        times: &[f64],
        data: &[f64],
        [scale, offset, delay]: [Nuisance; 3],
        grid: impl FnOnce() -> Vec<f64>,
    ) -> Result<Self> {
        if let Some(row) = data.iter().position(|value| value.abs() > MAX_MAGNITUDE) {
            check_within(&format!("Value {} of data", row + 1), data[row], -MAX_MAGNITUDE..=MAX_MAGNITUDE)?;
        }
        if data.iter().all(|value| value.is_nan()) {
            return Err(Status::BadValue.expected("data", "at least one number", "only NaN"));
        }
        let quarter = (times[times.len() - 1] - times[0]) / 4.0;
        let ranges = [
            Range::new("Scale", scale, 0.0, Range { low: 0.0, high: f64::INFINITY })?,
            Range::new("Offset", offset, -MAX_MAGNITUDE, Range { low: f64::NEG_INFINITY, high: f64::INFINITY })?,
            Range::new("Delay", delay, -MAX_MAGNITUDE, Range { low: -quarter, high: quarter })?,
        ];
        let grid = (ranges[2] != Range { low: 0.0, high: 0.0 }).then(grid);
        Ok(Self { times: times.into(), data: data.into(), ranges, grid })
    }

    /// The least-squares alignment of a model's output, and the prediction that it gives.
    pub fn align(&self, output: &[f64]) -> (Alignment, Vec<f64>) {
        let delay = self.best_delay(output);
        let mut prediction = self.delayed(output, delay);
        let (scale, offset, _) = self.best_line(&prediction);
        prediction.iter_mut().for_each(|value| *value = scale * *value + offset);
        (Alignment { scale, offset, delay }, prediction)
    }

    /// The root mean square of the residuals, over the values that are present.
    pub fn rms(&self, prediction: &[f64]) -> f64 {
        let (count, sum) =
            self.present(prediction).fold((0.0, 0.0), |(count, sum), (y, d)| (count + 1.0, sum + (y - d) * (y - d)));
        (sum / count).sqrt()
    }

    /// `output` at the data's times less `delay`, holding its end values.
    pub fn delayed(&self, output: &[f64], delay: f64) -> Vec<f64> {
        let Some(grid) = &self.grid else { return output.to_vec() };
        let mut values = Vec::with_capacity(self.data.len());
        for channel in output.chunks(grid.len()) {
            values.extend(self.times.iter().map(|time| interpolate(grid, channel, time - delay)));
        }
        values
    }

    fn present<'a>(&'a self, values: &'a [f64]) -> impl Iterator<Item = (f64, f64)> + 'a {
        values.iter().copied().zip(self.data.iter().copied()).filter(|(_, data)| !data.is_nan())
    }

    fn best_delay(&self, output: &[f64]) -> f64 {
        let range = self.ranges[2];
        if range.is_fixed() {
            return range.low;
        }
        let attempt = |delay: f64| (self.best_line(&self.delayed(output, delay)).2, delay);
        let better = |a: (f64, f64), b: (f64, f64)| if b.0 < a.0 { b } else { a };

        let spacing = (self.times[self.times.len() - 1] - self.times[0]) / self.times.len() as f64;
        let steps = ((range.high - range.low) / spacing.max(FINEST_SCAN)).ceil().clamp(8.0, MAX_SCAN_STEPS);
        let mut step = (range.high - range.low) / steps;
        let mut best = attempt(range.nearest(0.0));
        for index in 0..=steps as u32 {
            best = better(best, attempt(range.nearest(range.low + step * f64::from(index))));
        }
        for _ in 0..HALVINGS {
            step /= 2.0;
            let around = [best.1 - step, best.1 + step].map(|delay| attempt(range.nearest(delay)));
            best = better(best, better(around[0], around[1]));
        }
        best.1
    }

    /// The scale and offset within their ranges that give the least sum of squares, and that sum.
    fn best_line(&self, values: &[f64]) -> (f64, f64, f64) {
        let [scales, offsets, _] = self.ranges;
        // Sums about the first pair, so that a constant output has a spread of exactly 0.
        let (y0, d0) = self.present(values).next().unwrap_or_default();
        let (n, y_sum, d_sum) = self
            .present(values)
            .fold((0.0, 0.0, 0.0), |sums, (y, d)| (sums.0 + 1.0, sums.1 + (y - y0), sums.2 + (d - d0)));
        let (y_mean, d_mean) = (y0 + y_sum / n, d0 + d_sum / n);
        let centred = self.present(values).map(|(y, d)| (y - y_mean, d - d_mean));
        let (yy, yd, dd) =
            centred.fold((0.0, 0.0, 0.0), |sums, (y, d)| (sums.0 + y * y, sums.1 + y * d, sums.2 + d * d));

        let slope = |cross: f64, square: f64| scales.nearest(if square > 0.0 { cross / square } else { 0.0 });
        let mut scale = slope(yd, yy);
        let free_offset = d_mean - scale * y_mean;
        let offset = offsets.nearest(free_offset);
        if offset != free_offset {
            // The problem is convex, so the best offset is the bound that the free one passed.
            scale = slope(yd + n * y_mean * (d_mean - offset), yy + n * y_mean * y_mean);
        }
        let gap = d_mean - scale * y_mean - offset;
        (scale, offset, dd - 2.0 * scale * yd + scale * scale * yy + n * gap * gap)
    }
}

/// Linear between the samples, and constant beyond the ends.
fn interpolate(times: &[f64], values: &[f64], time: f64) -> f64 {
    let last = times.len() - 1;
    if time <= times[0] || time >= times[last] {
        return if time <= times[0] { values[0] } else { values[last] };
    }
    // Samples are usually evenly spaced, and then this guess is right.
    let mut before = (((time - times[0]) / (times[last] - times[0]) * last as f64) as usize).min(last - 1);
    if !(times[before]..=times[before + 1]).contains(&time) {
        before = times.partition_point(|&sample| sample <= time) - 1;
    }
    values[before]
        + (values[before + 1] - values[before]) * (time - times[before]) / (times[before + 1] - times[before])
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn bump(time: f64) -> f64 {
        (-((time - 200.0) / 60.0).powi(2)).exp()
    }

    #[test]
    fn a_known_scale_offset_and_delay_are_recovered_past_missing_values() {
        let grid: Vec<f64> = (0..1200).map(|k| f64::from(k) / 2.0 + 0.1 * f64::from(k % 3)).collect();
        let times: Vec<f64> = (0..60).map(|k| f64::from(k) * 10.0).collect();
        let mut data: Vec<f64> = times.iter().map(|time| 3e4 * bump(time - 47.3) - 1e5).collect();
        data[20] = f64::NAN;
        let target = Target::new(&times, &data, [Nuisance::Fit; 3], || grid.clone()).unwrap();
        let (found, prediction) = target.align(&grid.iter().map(|&time| bump(time)).collect::<Vec<_>>());
        assert!(
            (found.delay - 47.3).abs() < 0.01 && (found.scale - 3e4).abs() < 3.0 && (found.offset + 1e5).abs() < 1.0,
            "{found:?}"
        );
        assert!(target.rms(&prediction) < 2.0 && prediction[20].is_finite());
    }

    #[test]
    fn a_delay_holds_the_end_values() {
        let fixed = |delay| [1.0, 0.0, delay].map(Nuisance::Fixed);
        let times = [0.0, 1.0, 2.0];
        let predict = |delay| {
            let target = Target::new(&times, &[0.0; 3], fixed(delay), || times.into()).unwrap();
            let output: Vec<f64> = target.grid.iter().flatten().map(|time| 4.0 + 2.0 * time).collect();
            target.align(&output).1
        };
        assert_eq!(predict(1.5), [4.0, 4.0, 5.0]);
        assert_eq!(predict(-1.5), [7.0, 8.0, 8.0]);
    }

    #[test]
    fn a_flat_output_gets_no_scale() {
        let times = [0.0, 1.0, 2.0];
        let target =
            Target::new(&times, &[1.0, 2.0, 6.0], [Nuisance::Fit, Nuisance::Fit, Nuisance::Fixed(0.0)], Vec::new)
                .unwrap();
        assert_eq!(target.align(&[0.1; 3]).0, Alignment { scale: 0.0, offset: 3.0, delay: 0.0 });
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn no_point_of_a_grid_beats_the_bounded_line(
            pairs in prop::collection::vec((-1.0..1.0, -3.0..3.0), 2..12),
            (least_scale, scale_width, least_offset, offset_width) in (0.0..2.0, 0.0..2.0, -2.0..2.0, 0.0..2.0f64),
        ) {
            let (output, data): (Vec<f64>, Vec<f64>) = pairs.into_iter().unzip();
            let times: Vec<f64> = (0..data.len()).map(|k| k as f64).collect();
            let free = [
                Nuisance::Within(least_scale, least_scale + scale_width),
                Nuisance::Within(least_offset, least_offset + offset_width),
                Nuisance::Fixed(0.0),
            ];
            let target = Target::new(&times, &data, free, Vec::new).unwrap();
            let (found, prediction) = target.align(&output);
            prop_assert!(found.scale == target.ranges[0].nearest(found.scale) && found.offset == target.ranges[1].nearest(found.offset));
            for (i, j) in (0..=20).flat_map(|i| (0..=20).map(move |j| (f64::from(i) / 20.0, f64::from(j) / 20.0))) {
                let other: Vec<f64> = output.iter().map(|y| (least_scale + i * scale_width) * y + least_offset + j * offset_width).collect();
                prop_assert!(target.rms(&prediction) <= target.rms(&other) + 1e-12);
            }
        }
    }
}

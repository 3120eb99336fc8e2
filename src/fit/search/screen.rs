//! What is known of a point without simulating it.
//!
//! An exact model gives its residuals outright. Another may know a band that its mean output stays within. The data's
//! distance from that band is then a floor under the cost.

use crate::backend::{Device, Launch, NEVER};
use crate::fit::problem::{Problem, Setup, Target, align, lowest_between};
use crate::model::{Model, Sampling};
use crate::optimize::dot;

/// The band is compared with at most about this many samples. Fewer only lower the floor.
const SAMPLES: usize = 64;

#[derive(Clone, Copy, Debug, Default)]
pub struct Screening {
    /// The point's true mean square is at least this.
    pub floor: f64,
    /// How poor a start it is for other reasons: 0 for a good one, and about 1 for a useless one.
    pub doubt: f64,
}

impl Problem {
    pub(super) fn can_be_screened(&self) -> bool {
        self.setups.iter().any(|setup| setup.model.is_exact() || setup.model.has_outlook())
    }

    /// That of a repetition, as far as it can be foreseen.
    pub(super) fn forecast_work(&self, values: &[f64]) -> f64 {
        let own = |setup: &Setup| setup.model.forecast_work(&setup.point(values));
        self.setups.iter().filter_map(own).sum()
    }

    pub(super) fn outlook(&self, values: &[f64]) -> Screening {
        let mut all = Screening::default();
        for (setup, target) in self.setups.iter().zip(&self.targets) {
            let point = setup.point(values);
            let (floor, doubt) = match setup.model.outlook(&point) {
                _ if setup.model.is_exact() => (exact_squares(&setup.model, &point, target), 0.0),
                Some(known) => {
                    let band = known.band.filter(|_| !target.weights.are_correlated());
                    (band.map_or(0.0, |band| squares_outside(target, band)), known.doubt)
                }
                None => (0.0, 0.0),
            };
            all = Screening { floor: all.floor + floor / self.count() as f64, doubt: all.doubt.max(doubt) };
        }
        all
    }
}

/// A scale or offset that is shared counts as this experiment's own, which can only lower the floor.
fn exact_squares(model: &Model, point: &[f64], target: &Target) -> f64 {
    let launch = Launch { device: Device::Cpu, ..Launch::default() };
    let Ok(simulation) = model.simulate(point, &Sampling::new(0, 1), &launch, NEVER) else { return 0.0 };
    let (_, prediction) = align(std::slice::from_ref(target), &[&simulation.mean]).remove(0);
    let residuals = target.whitened(|index| prediction[index] - target.data[index]);
    Some(dot(&residuals, &residuals)).filter(|squares| !squares.is_nan()).unwrap_or(f64::INFINITY)
}

/// The least sum of squares that a curve within the band can leave, at any allowed scale and offset.
fn squares_outside(target: &Target, [rest, peak]: [f64; 2]) -> f64 {
    let stride = target.present.len().div_ceil(SAMPLES);
    let samples = || target.present.iter().map(|&index| target.data[index]).zip(&target.weights.each).step_by(stride);
    let outside = |low: f64, high: f64| -> f64 {
        samples().map(|(value, weight)| (weight * (low - value).max(value - high).max(0.0)).powi(2)).sum()
    };
    let (least, most) =
        samples().fold((f64::MAX, f64::MIN), |(least, most), (value, _)| (least.min(value), most.max(value)));
    let (scales, offsets) = (target.ranges.scale, target.ranges.offset);
    if offsets.is_fixed() {
        let at = |scale: f64| outside(scale * rest + offsets.low, scale * peak + offsets.low);
        let enough = scales.nearest((most - offsets.low).max(0.0) / peak.max(f64::MIN_POSITIVE));
        return at(if scales.is_fixed() { scales.low } else { lowest_between(scales.low, enough, at) });
    }
    let width = scales.high * (peak - rest);
    let at = |low: f64| outside(low, low + width);
    if width < most - least { at(lowest_between(least, most - width, at)) } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fit::search::population::screen_limit;
    use crate::fit::{Experiment, FitOptions, Nuisance};
    use crate::model::Series;
    use crate::model::filament::{Protocol, Settings, Start};
    use crate::rng::Philox;

    /// The limit is never below 1.5 times the lowest cost, even if the truth itself has set that.
    #[test]
    fn the_screen_never_rejects_the_truth_and_does_reject_others() {
        let (mut random, launch) = (Philox::new(1, 0, 0), Launch { device: Device::Cpu, ..Launch::default() });
        let (mut tried, mut rejected) = (0, 0);
        for case in 0..240 {
            let levels = [0.05, 3.0, 0.5, 0.05].map(|level| level * (1.0 + 2.0 * random.uniform_double()));
            let twitch = Settings {
                times: Some((0..30).map(|step| f64::from(step) * 10.0).collect()),
                start: if case % 5 == 0 { Start::Blocked } else { Start::Steady },
                ..Settings::new(Series::new("Calcium", &[0.0, 30.0, 120.0, 250.0], &levels).unwrap())
            };
            let pca = Settings { protocol: Protocol::Pca, pca: vec![7.0, 6.5, 6.0, 5.0], ..Settings::default() };
            let model = Model::of_filament(Settings { units: 6, ..if case % 4 == 3 { pca } else { twitch } }).unwrap();
            let options = FitOptions::new(&model.parameters, 1);
            let (scale, offset, line) = match case % 3 {
                0 => (Nuisance::Fixed(1.0), Nuisance::Fixed(0.0), [1.0, 0.0]),
                1 => (Nuisance::Fit, Nuisance::Fixed(0.0), [40.0, 0.0]),
                _ => (Nuisance::Within(1.0, 3.0), Nuisance::Fit, [2.0, -5.0]),
            };
            let problem_of = |data| {
                let experiment = Experiment { scale, offset, ..Experiment::new(model.clone(), data) };
                Problem::new(vec![experiment], &options, &options.separate).unwrap()
            };
            let blank = problem_of(vec![0.0; model.values()]);
            let [truth, other] = [(); 2]
                .map(|()| blank.slots.iter().map(|slot| slot.axis.at(random.uniform_double())).collect::<Vec<_>>());
            let runs = model.simulate(
                &truth.repeat(2),
                &Sampling { seeds: vec![1, 2], ..Sampling::new(0, 256) },
                &launch,
                NEVER,
            );
            let runs = runs.unwrap();
            let [data, rerun] =
                [0, 1].map(|run| runs.mean_of(run).iter().map(|y| line[0] * y + line[1]).collect::<Vec<_>>());
            if data.iter().chain(&rerun).any(|value| value.is_nan()) {
                continue;
            }
            // With a little noise of measurement, since a filament that never stirred has none of its own.
            let data: Vec<f64> = data.iter().map(|value| value + 0.002 * line[0] * random.normal_double()).collect();
            let cost = (data.iter().zip(&rerun).map(|(a, b)| (a - b).powi(2)).sum::<f64>() / data.len() as f64).sqrt();
            let (problem, limit) = (problem_of(data), screen_limit(cost, &[0.0]));
            assert!(problem.outlook(&truth).floor <= limit, "case {case}: {truth:?}");
            (tried, rejected) = (tried + 1, rejected + i32::from(problem.outlook(&other).floor > limit));
        }
        assert!(tried > 200 && rejected > tried / 4, "{rejected} of {tried}");
    }
}

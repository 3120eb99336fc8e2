//! What is known of a point without simulating it.
//!
//! An exact model gives its residuals outright. A filament whose neighbours cooperate is monotone in calcium, so its
//! mean force stays between the steady forces at the least and the most calcium. The data's distance from that band
//! is a floor under the cost.

use super::alignment::{align, lowest_between};
use super::problem::Problem;
use super::target::{Target, dot};
use crate::backend::{Device, Launch, NEVER};
use crate::model::filament::Filament;
use crate::model::{Kind, Model, Sampling};

/// The band is compared with at most about this many samples. Fewer only lower the floor.
const SAMPLES: usize = 64;

#[derive(Clone, Copy, Debug, Default)]
pub struct Outlook {
    /// The point's true mean square is at least this.
    pub floor: f64,
    /// How poor a start it is for other reasons: 0 for a good one, and about 1 for a useless one.
    pub doubt: f64,
}

impl Problem {
    pub(super) fn can_be_screened(&self) -> bool {
        let has_band = |model: &Model| matches!(&model.kind, Kind::Filament(one) if one.calcium_range().is_some());
        self.rigs.iter().any(|rig| rig.model.is_exact() || has_band(&rig.model))
    }

    /// The mean square that a constant for each experiment leaves.
    pub(super) fn flat_squares(&self) -> f64 {
        self.targets.iter().map(|target| target.moments(&target.data).dd).sum::<f64>() / self.count() as f64
    }

    pub(super) fn outlook(&self, values: &[f64]) -> Outlook {
        let mut all = Outlook::default();
        for (rig, target) in self.rigs.iter().zip(&self.targets) {
            let point: Vec<f64> = rig.slots.iter().map(|&slot| values[slot]).collect();
            let own = match &rig.model.kind {
                _ if rig.model.is_exact() => Outlook { floor: exact_squares(&rig.model, &point, target), doubt: 0.0 },
                Kind::Filament(filament) => twitch_outlook(filament, &point, target).unwrap_or_default(),
                Kind::User(_) => Outlook::default(),
            };
            all = Outlook { floor: all.floor + own.floor / self.count() as f64, doubt: all.doubt.max(own.doubt) };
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

fn twitch_outlook(filament: &Filament, point: &[f64], target: &Target) -> Option<Outlook> {
    let [least, most] = filament.calcium_range()?;
    let force = |calcium| filament.steady_force(point, calcium).ok().filter(|force| force.is_finite());
    let (rest, peak) = (if filament.starts_steady() { force(least)? } else { 0.0 }, force(most)?);
    // The swing against one filament's standard deviation, which is at most about the root of its force.
    let clarity = (peak - rest) / peak.sqrt().max(f64::MIN_POSITIVE);
    let work = filament.steady_events(point, (least + most) / 2.0) / filament.settings().max_events;
    let doubt = (1.0 - clarity / super::tune("CLAR", 0.3)).max(0.0) + (work - 0.7).clamp(0.0, 1.0);
    let has_floor = Filament::is_monotone(point) && !target.weights.are_correlated();
    Some(Outlook { floor: if has_floor { squares_outside(target, [rest, peak]) } else { 0.0 }, doubt })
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
    let [scales, offsets, _] = target.ranges;
    if offsets.is_fixed() {
        let at = |scale: f64| outside(scale * rest + offsets.low, scale * peak + offsets.low);
        let enough = scales.nearest((most - offsets.low).max(0.0) / peak.max(f64::MIN_POSITIVE));
        return at(if scales.is_fixed() { scales.low } else { lowest_between(scales.low, enough, at) });
    }
    let width = scales.high * (peak - rest);
    let at = |low: f64| outside(low, low + width);
    if width < most - least { at(lowest_between(least, most - width, at)) } else { 0.0 }
}

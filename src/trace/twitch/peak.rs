//! The time and the height of a twitch's peak, from a polynomial through the samples around it.

use std::ops::Range;

use nalgebra::SVector;

use super::outline::Outline;
use crate::trace::signal::{fitted, least_squares};

/// The polynomial takes in the samples down to one of these shares of the height below the top. A deeper one averages
/// more noise, but follows the shape less well, so they are taken in turn until the time is precise enough.
const DEPTHS: [f64; 9] = [0.0, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5];
/// The standard error of the peak's time that is precise enough, over the time from the foot to the peak.
const WANTED_PRECISION: f64 = 0.006;
/// A deeper fit has stopped following the shape once its time differs from that of the shallower ones by about this
/// many of their standard errors. This is Lepski's rule, with weights in place of a sharp choice.
const AGREEMENT: f64 = 3.0;
/// Fits that would have less weight than this are not made.
const LEAST_TRUST: f64 = 0.01;
/// The vertex of a cubic or a quartic through n samples with the noise s, over a half-width w in which the peak drops
/// by d, has the standard error s w / (d sqrt(n)) times this, which is the root of 75/16.
const VERTEX_ERROR: f64 = 2.17;
/// Noise alone makes the highest sample stand out by about this many of its standard deviations.
const NOISE_BAND: f64 = 3.0;
/// A quartic and a cubic need this many samples. Fewer get a parabola.
const LEAST_FOR_QUARTIC: usize = 6;
const LEAST_FOR_CUBIC: usize = 4;
/// A top that is reached in one step of this share of the height is a corner, which any polynomial would overshoot.
const CORNER_STEP: f64 = 0.65;
/// The maximum is sought at this many points, and then refined by Newton's method.
const SEARCH_POINTS: u32 = 32;

#[derive(Clone, Copy)]
pub struct Peak {
    pub time: f64,
    pub value: f64,
    /// Their standard errors.
    pub time_error: f64,
    pub value_error: f64,
}

impl Peak {
    pub fn of(outline: &Outline) -> Self {
        let (times, top) = (outline.times, outline.top);
        let highest_sample = Self {
            time: times[top],
            value: outline.calm[top],
            time_error: outline.spacing,
            value_error: outline.noise,
        };
        if top == 0
            || top + 1 == times.len()
            || outline.values[top] - outline.values[top - 1] > CORNER_STEP * outline.height
        {
            return highest_sample;
        }
        // A twitch rises faster than it falls. Against the logarithm of the time since its foot, its peak is nearly
        // symmetric, so a polynomial follows it much farther down.
        let half_rise = outline.rise_through(outline.calm[top] - outline.height / 2.0);
        let to_peak = (times[top] - half_rise + outline.rise_time()).max(outline.spacing);
        let (mut best, mut trust): (Option<Self>, f64) = (None, 1.0);
        for depth in DEPTHS {
            let near = outline.above(outline.calm[top] - depth * outline.height);
            let near = near.start.min(top - 1)..near.end.max(top + 2);
            // The fit's own error is not enough, because noise can make a narrow fit look sharply bent, and so precise.
            let error = expected_error(outline, &near, depth);
            let peak = match near.len() {
                LEAST_FOR_QUARTIC.. => Self::fit::<5>(outline, near, Some(to_peak)),
                LEAST_FOR_CUBIC.. => Self::fit::<4>(outline, near, Some(to_peak)),
                _ => Self::fit::<3>(outline, near, None),
            };
            let Some(peak) = peak else { continue };
            let peak = Self { time_error: error.min(to_peak).max(peak.time_error), ..peak };
            best = Some(best.map_or(peak, |best| {
                let disagreement = (peak.time - best.time).abs() / (AGREEMENT * best.time_error.max(peak.time_error));
                trust /= 1.0 + disagreement.powi(4);
                best.toward(peak, trust)
            }));
            // The next depth counts less and less as the precision is approached, so that a little more or less noise
            // makes no sudden change.
            trust *= (peak.time_error / (WANTED_PRECISION * to_peak) - 0.5).clamp(0.0, 1.0);
            if trust < LEAST_TRUST {
                break;
            }
        }
        best.unwrap_or(Self { time_error: to_peak / 4.0, ..highest_sample })
    }

    fn toward(self, other: Self, share: f64) -> Self {
        let between = |own: f64, other: f64| if own.is_finite() { own + share * (other - own) } else { other };
        Self {
            time: between(self.time, other.time),
            value: between(self.value, other.value),
            time_error: between(self.time_error, other.time_error),
            value_error: between(self.value_error, other.value_error),
        }
    }

    /// The maximum of a polynomial with N coefficients, in the time or in its logarithm from `to_peak` before the top.
    /// `None` if it has none among the samples.
    fn fit<const N: usize>(outline: &Outline, near: Range<usize>, to_peak: Option<f64>) -> Option<Self> {
        let (centre, level) = (outline.times[outline.top], outline.calm[outline.top]);
        let [first, last] = [near.start, near.end - 1].map(|index| outline.times[index] - centre);
        let to_peak = to_peak.map(|to_peak| to_peak.max(-1.5 * first));
        let warp = |time: f64| to_peak.map_or(time, |to_peak| to_peak * (time / to_peak).ln_1p());
        let unwarp = |place: f64| to_peak.map_or(place, |to_peak| to_peak * (place / to_peak).exp_m1());
        let width = warp(last) - warp(first);
        let powers = |x: f64| std::array::from_fn::<f64, N, _>(|power| x.powi(power as i32));
        let rows =
            near.map(|index| (powers(warp(outline.times[index] - centre) / width), outline.values[index] - level));
        let (coefficients, inverse) = least_squares(rows)?;

        let slopes =
            |x: f64| std::array::from_fn::<f64, N, _>(|power| power as f64 * x.powi((power as i32 - 1).max(0)));
        let bend = |x: f64| {
            (2..N)
                .map(|power| (power * (power - 1)) as f64 * coefficients[power] * x.powi(power as i32 - 2))
                .sum::<f64>()
        };
        let start = warp(first) / width;
        let points = (0..=SEARCH_POINTS).map(|point| start + f64::from(point) / f64::from(SEARCH_POINTS));
        let rough =
            points.max_by(|&a, &b| fitted(&coefficients, powers(a)).total_cmp(&fitted(&coefficients, powers(b))))?;
        let x = (0..4).fold(rough, |x, _| x - fitted(&coefficients, slopes(x)) / bend(x));
        if !(bend(x) < 0.0 && (start..=start + 1.0).contains(&x)) {
            return None;
        }
        let error_of = |weights: [f64; N]| outline.noise * fitted(&(inverse * SVector::from(weights)), weights).sqrt();
        Some(Self {
            time: centre + unwarp(x * width),
            value: level + fitted(&coefficients, powers(x)),
            // Slow noise tilts the peak by about its own size over the time of the rise.
            time_error: (error_of(slopes(x)).hypot(outline.wander * width / outline.rise_time().max(outline.spacing)))
                * width
                / -bend(x),
            value_error: error_of(powers(x)),
        })
    }
}

/// The standard error of the peak's time from these samples, if it is a parabola that drops by this share of the height
/// across them, or by what they show beyond the noise.
fn expected_error(outline: &Outline, near: &Range<usize>, depth: f64) -> f64 {
    let half_width = (outline.times[near.end - 1] - outline.times[near.start]) / 2.0;
    let edges = outline.calm[near.start].midpoint(outline.calm[near.end - 1]);
    let drop = (depth * outline.height).max(outline.calm[outline.top] - edges - NOISE_BAND * outline.noise);
    // The noise both raises the highest sample and ends the run of samples early, so it counts twice.
    if drop < (2.0 * NOISE_BAND * outline.noise).min(DEPTHS[DEPTHS.len() - 2] * outline.height) {
        // The samples surround a bump of the noise, which may be anywhere on the top.
        f64::INFINITY
    } else if outline.noise > 0.0 {
        VERTEX_ERROR * outline.noise * half_width / (drop * (near.len() as f64).sqrt())
    } else {
        0.0
    }
}

//! Trajectories on the calling thread. They pass through the network together.

use nalgebra::{DVectorView, DVectorViewMut};

use super::landscape::{Landscape, MOST_BOUNCES, Trajectory};
use crate::error::Result;
use crate::fit::posterior::emulation::Scratch;

impl Landscape<'_> {
    fn drift(&self, point: &mut [f64], velocity: &mut [f64], mut time: f64) {
        for _ in 0..MOST_BOUNCES {
            let until_hit = |at: usize| {
                let end = self.ends[at][usize::from(velocity[at] > 0.0)];
                (((end - point[at]) / velocity[at]).abs(), at)
            };
            let hit = (0..point.len()).map(until_hit).filter(|hit| hit.0 < time).min_by(|a, b| a.0.total_cmp(&b.0));
            let flight = hit.map_or(time, |hit| hit.0);
            point.iter_mut().zip(&*velocity).for_each(|(at, speed)| *at += flight * speed);
            let Some((_, wall)) = hit else { return };
            let push = 2.0 * velocity[wall] / self.covariance[(wall, wall)];
            velocity.iter_mut().zip(self.covariance.column(wall)).for_each(|(speed, along)| *speed -= push * along);
            time -= flight;
        }
        point.fill(f64::NAN);
    }

    /// Those of the log density, for rows of the parameters' coordinates.
    pub fn slopes_at(&self, points: &[f64]) -> Result<Vec<f64>> {
        let (mut values, mut slopes) = (vec![0.0; points.len() / self.priors.len()], vec![0.0; points.len()]);
        self.evaluate(points, &mut values, &mut slopes, &mut Scratch::default())?;
        Ok(slopes)
    }

    /// The logarithm of each point's density as the guide has it, and its slopes.
    fn evaluate(&self, points: &[f64], values: &mut [f64], slopes: &mut [f64], scratch: &mut Scratch) -> Result<()> {
        slopes.fill(0.0);
        self.guide.evaluate(points, values, slopes, scratch)?;
        let size = self.priors.len();
        for ((point, slopes), value) in points.chunks(size).zip(slopes.chunks_mut(size)).zip(values) {
            *value *= self.power;
            for ((at, own), [place, slope, curvature]) in point.iter().zip(slopes).zip(&self.priors) {
                *own = self.power * *own + slope + curvature * (at - place);
                *value += (slope + curvature * (at - place) / 2.0) * (at - place);
            }
        }
        Ok(())
    }
}

pub fn integrate(
    landscape: &Landscape,
    trajectories: &mut [Trajectory],
    steps: usize,
    scratch: &mut Scratch,
) -> Result<()> {
    let (size, count) = (landscape.priors.len(), trajectories.len());
    let (mut points, mut values, mut slopes) = (Vec::new(), vec![0.0; count], vec![0.0; count * size]);
    for made in 0..=steps {
        points.clear();
        trajectories.iter().for_each(|one| points.extend(&one.point));
        landscape.evaluate(&points, &mut values, &mut slopes, scratch)?;
        for ((one, slopes), &value) in trajectories.iter_mut().zip(slopes.chunks(size)).zip(&values) {
            one.ln_densities[usize::from(made > 0)] = value;
            let (kick, slopes) =
                (if made % steps == 0 { one.step / 2.0 } else { one.step }, DVectorView::from_slice(slopes, size));
            DVectorViewMut::from_slice(&mut one.velocity, size).gemv(kick, &landscape.covariance, &slopes, 1.0);
            if made < steps {
                landscape.drift(&mut one.point, &mut one.velocity, one.step);
            }
        }
    }
    Ok(())
}

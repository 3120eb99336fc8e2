//! The slope of the log likelihood by the parameters, as an emulator gives it. It steers Hamiltonian steps.
//!
//! The residuals are taken as linear in the network's outputs about one point. The steps are accepted by the likelihood
//! itself, so this needs to be only roughly right.

use nalgebra::DMatrix;

use super::chart::Chart;
use super::emulator::Emulator;
use crate::array::learning::{Effect, View, multiply};
use crate::array::perceptron::{Differentiable, LAYERS, Passes};
use crate::error::Result;
use crate::fit::posterior::likelihood::Likelihood;

/// The change of an output by which the residuals' slopes are found, in the data's errors.
const NUDGE: f64 = 0.3;

pub struct Guide<'a> {
    pub chart: &'a Chart,
    pub network: Differentiable<'a>,
    /// The log likelihood is -(g + H d / 2)' d, where d is the outputs' change from `centre`. These are g and H.
    pub centre: Vec<f32>,
    pub slopes: Vec<f32>,
    pub curvature: Vec<f32>,
}

#[derive(Default)]
pub struct Scratch {
    passes: Passes,
    inputs: Vec<f32>,
    changes: Vec<f32>,
    slopes: Vec<f32>,
}

impl<'a> Guide<'a> {
    /// `None` if the likelihood is 0 at that point or beside it.
    pub fn new(emulator: &'a Emulator, likelihood: &Likelihood, point: &[f64]) -> Result<Option<Self>> {
        let (width, mut centre) = (emulator.network.sizes[LAYERS], emulator.predict(&[point])?);
        let nudge = (NUDGE / emulator.reduction.unit).clamp(1e-4, 1.0) as f32;
        centre[width - 1] = 1.0;
        // The last output is the flag, so its row gives the centre itself.
        let mut rows = centre.repeat(width);
        rows.iter_mut().step_by(width + 1).for_each(|output| *output += nudge);
        let residuals_of = |outputs: Option<Vec<f64>>| Some(likelihood.compare(&outputs?, point)?.residuals);
        let all: Option<Vec<Vec<f64>>> = emulator.outputs_from(&rows)?.into_iter().map(residuals_of).collect();
        let Some(all) = all else { return Ok(None) };
        let own = &all[width - 1];
        let jacobian = DMatrix::from_fn(own.len(), width, |row, at| (all[at][row] - own[row]) / f64::from(nudge));
        let single = |matrix: DMatrix<f64>| matrix.iter().map(|&value| value as f32).collect();
        Ok(Some(Self {
            chart: &emulator.chart,
            network: Differentiable::new(&emulator.network),
            centre,
            slopes: single(jacobian.tr_mul(&DMatrix::from_column_slice(own.len(), 1, own))),
            curvature: single(jacobian.tr_mul(&jacobian)),
        }))
    }

    /// For rows of the parameters' coordinates: gives the log likelihood of each, up to a constant, and adds its slopes.
    pub fn evaluate(
        &self,
        points: &[f64],
        ln_likelihoods: &mut [f64],
        slopes: &mut [f64],
        scratch: &mut Scratch,
    ) -> Result<()> {
        let (Scratch { passes, inputs, changes, slopes: falls }, chart) = (scratch, self.chart);
        let (count, size, width) = (ln_likelihoods.len(), points.len() / ln_likelihoods.len(), self.centre.len());
        inputs.clear();
        points.chunks(size).for_each(|point| chart.add_inputs(point, inputs));
        changes.clear();
        for outputs in self.network.forward(inputs, passes)?.chunks(width) {
            changes.extend(outputs.iter().zip(&self.centre).map(|(output, centre)| output - centre));
        }
        falls.resize(changes.len(), 0.0);
        let (rows, curvature) = (View::new(changes, [count, width]), View::new(&self.curvature, [width, width]));
        multiply((falls, width), Effect::Set, rows, curvature, &|| Ok(()))?;
        for ((row, changes), value) in falls.chunks_mut(width).zip(changes.chunks(width)).zip(ln_likelihoods) {
            let each = row.iter().zip(&self.slopes).zip(changes);
            *value = -f64::from(each.map(|((bend, slope), change)| (slope + bend / 2.0) * change).sum::<f32>());
            row.iter_mut().zip(&self.slopes).for_each(|(bend, slope)| *bend = -(*bend + slope));
        }
        self.network.backward(falls, passes)?;
        for ((point, own), slopes) in points.chunks(size).zip(falls.chunks(chart.inputs())).zip(slopes.chunks_mut(size))
        {
            chart.add_slopes(point, own, slopes);
        }
        Ok(())
    }
}

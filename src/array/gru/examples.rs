//! Inputs with their targets: checking them, and making a network and targets that suit each other.

use std::collections::HashMap;

use super::{GruTask, Meaning, Network, Options, OutputMode, Reals, Scaling, Sequences, Shape};
use crate::backend::cpu::Executor;
use crate::error::{Result, Status, exact};

#[derive(Clone)]
pub struct Examples<'a> {
    pub x: Sequences<'a>,
    /// One step for each sequence of `x`, or as many as it has.
    pub y: Sequences<'a>,
}

/// A label as a key. The two zeros are one.
fn key(label: f64) -> u64 {
    (label + 0.0).to_bits()
}

impl Examples<'_> {
    pub fn on_host(&self, executor: Executor) -> Result<Examples<'_>> {
        Ok(Examples { x: self.x.on_host(executor)?, y: self.y.on_host(executor)? })
    }

    pub fn check_shapes(&self, mode: OutputMode) -> Result<()> {
        let Self { x, y } = self;
        if x.count() == 0 {
            return Err(Status::WrongShape.expected(x.name, "1 sequence or more", "none"));
        }
        if y.count() != x.count() {
            let expected = format!("targets for the {} sequences of {}", x.count(), x.name);
            return Err(Status::WrongShape.expected(y.name, expected, format!("those for {}", y.count())));
        }
        for number in 0..x.count() as u32 {
            let (steps, found) =
                (if mode == OutputMode::Last { 1 } else { x.rows(number).len() }, y.rows(number).len());
            if found != steps {
                let expected = match mode {
                    OutputMode::Last => "1 step, since OutputMode is 'last'".into(),
                    OutputMode::Sequence => format!("{steps} steps, as in {}", x.name),
                };
                return Err(Status::WrongShape.expected(
                    format!("Sequence {} of {}", number + 1, y.name),
                    expected,
                    found,
                ));
            }
        }
        Ok(())
    }

    /// The sizes of a new network, which has a class for each label in any of the sets. They must be on the host.
    pub fn design(sets: &[Examples], options: &Options) -> Result<(Shape, Option<Vec<f64>>)> {
        let labels = (options.task == GruTask::Classification).then(|| {
            let all = sets.iter().flat_map(|set| set.y.values().iter());
            let keys: std::collections::HashSet<u64> = all.map(key).collect();
            let mut labels: Vec<f64> = keys.into_iter().map(f64::from_bits).collect();
            labels.sort_by(f64::total_cmp);
            labels
        });
        match &labels {
            Some(labels) if labels.len() < 2 => {
                return Err(Status::BadValue.expected(sets[0].y.name, "labels of two classes or more", "one"));
            }
            Some(labels) if labels.iter().any(|label| label.fract() != 0.0) => {
                let got = labels.iter().copied().find(|label| label.fract() != 0.0).map(exact).unwrap_or_default();
                return Err(Status::BadValue.expected(sets[0].y.name, "labels, which are whole numbers", got));
            }
            _ => {}
        }
        let shape = Shape {
            features: sets[0].x.columns(),
            hidden: options.hidden as usize,
            layers: options.layers as usize,
            outputs: labels.as_ref().map_or(sets[0].y.columns(), Vec::len),
            mode: options.mode,
            reset: options.reset,
        };
        shape.check().map(|()| (shape, labels))
    }

    /// A new network for these sets, which are on the host. Only the `training` sequences of the first set its scaling.
    pub fn new_network(sets: &[Examples], training: &[u32], options: &Options, executor: &Executor) -> Result<Network> {
        let ((shape, labels), precision) = (Self::design(sets, options)?, options.precision);
        let scaling = |sequences: &Sequences, is_wanted| match is_wanted {
            true => Scaling::of(sequences, training, precision, executor),
            false => Ok(Scaling::none(sequences.columns())),
        };
        let meaning = match labels {
            Some(labels) => Meaning::Classes { labels, names: Vec::new() },
            None => Meaning::Values(scaling(&sets[0].y, options.scales_targets)?),
        };
        let (weights, inputs) =
            (shape.random_weights(precision, options.seed)?, scaling(&sets[0].x, options.scales_inputs)?);
        Ok(Network { shape, weights, inputs, meaning })
    }

    /// The targets as the network's head should give them. They must be on the host.
    pub fn targets_for(&self, network: &Network) -> Result<Sequences<'static>> {
        let (y, precision) = (&self.y, network.precision());
        network.check_inputs(&self.x)?;
        if y.columns() != network.target_columns() {
            let what = if network.has_classes() { "labels" } else { "targets" };
            let name = format!("The number of {what} in a step of {}", y.name);
            return Err(Status::WrongShape.expected(name, network.target_columns(), y.columns()));
        }
        let (values, columns) = (y.values(), y.columns());
        let targets = match &network.meaning {
            Meaning::Values(Scaling { mean, scale }) => Reals::from_fn(precision, values.len(), |at| {
                (values.at(at) - mean[at % columns]) / scale[at % columns]
            })?,
            Meaning::Classes { labels, .. } => {
                let indices: HashMap<u64, u32> = labels.iter().map(|&label| key(label)).zip(0..).collect();
                if let Some(row) = values.iter().position(|label| !indices.contains_key(&key(label))) {
                    let got = format!("{} in sequence {}", exact(values.at(row)), y.holding(row) + 1);
                    return Err(Status::BadValue.expected(y.name, "labels of the network's classes", got));
                }
                Reals::from_fn(precision, values.len(), |at| indices[&key(values.at(at))].into())?
            }
        };
        Ok(y.with_values(targets))
    }
}

impl Network {
    /// Whether these inputs are doubles that must have the means taken off before they are rounded to single.
    pub fn needs_origin<'a>(&self, inputs: impl Iterator<Item = &'a Sequences<'a>> + Clone) -> bool {
        let is_rounded = inputs.clone().any(|x| x.precision().bytes() > self.precision().bytes());
        is_rounded && !inputs.clone().any(Sequences::is_on_device) && self.inputs.has_large_offset()
    }

    /// Gives those means, if they are needed. The network then expects inputs without them.
    pub fn take_origin<'a>(&mut self, inputs: impl Iterator<Item = &'a Sequences<'a>> + Clone) -> Option<Vec<f64>> {
        self.needs_origin(inputs).then(|| std::mem::replace(&mut self.inputs.mean, vec![0.0; self.shape.features]))
    }

    pub fn check_inputs(&self, x: &Sequences) -> Result<()> {
        if x.columns() == self.shape.features {
            return Ok(());
        }
        let expected = format!("sequences with the network's {} features", self.shape.features);
        Err(Status::WrongShape.expected(x.name, expected, format!("{} with {}", x.count(), x.columns())))
    }
}

//! How a model's mean output settles as the repetitions grow.

use std::fmt;

use super::{checked_sizes, simulate_copies};
use crate::backend::{Backend, Interrupt, Launch};
use crate::error::{Result, Status, brief, exact};
use crate::model::{MAX_REPETITIONS, Model, Sampling};

/// Of a channel's largest mean.
const DEFAULT_TOLERANCE: f64 = 0.01;

#[derive(Clone, Debug)]
pub struct ResolutionOptions {
    pub repetitions: Vec<u64>,
    /// In the output's units: one for all channels, or one for each.
    pub tolerance: Option<Vec<f64>>,
    pub seed: u64,
    pub launch: Launch,
}

impl ResolutionOptions {
    pub fn new(seed: u64) -> Self {
        Self { repetitions: vec![1, 16, 128, 512, 8192], tolerance: None, seed, launch: Launch::default() }
    }
}

#[derive(Clone, Debug)]
pub struct Resolution {
    /// In rising order. Each run is the start of the next.
    pub repetitions: Vec<u64>,
    /// Count after count, laid out as a simulation's parameter sets are.
    pub mean: Vec<f64>,
    /// The same. It comes from the longest run's variance, so one repetition has one too.
    pub standard_error: Vec<f64>,
    /// For each count, each channel's largest standard error.
    pub noise: Vec<f64>,
    /// For each channel.
    pub tolerance: Vec<f64>,
    /// The fewest repetitions whose noise is within the tolerance in all channels. It may be infinite.
    pub needed: f64,
    pub seed: u64,
    pub backend: Backend,
}

impl Resolution {
    pub fn measure(model: &Model, point: &[f64], options: &ResolutionOptions, interrupt: Interrupt) -> Result<Self> {
        let repetitions = checked_sizes("Repetitions", &options.repetitions, MAX_REPETITIONS)?;
        let (outputs, channels) = (model.times().len(), model.channels());
        let (&most, fewer) = repetitions.split_last().expect("the list was checked");
        if most < 2 {
            return Err(Status::LaunchSize.expected(
                "The largest of Repetitions",
                "at least 2, to show a spread",
                most,
            ));
        }
        if let Some(given) = &options.tolerance {
            if ![1, channels].contains(&given.len()) {
                let expected = format!("one value, or one for each of the {channels} channels");
                return Err(Status::WrongCount.expected("Tolerance", expected, given.len()));
            }
            if let Some(&wrong) = given.iter().find(|&&tolerance| tolerance.is_nan() || tolerance <= 0.0) {
                return Err(Status::BadValue.expected("Tolerance", "above 0", exact(wrong)));
            }
        }

        let run =
            |count| simulate_copies(model, point, 1, &Sampling::new(options.seed, count), &options.launch, interrupt);
        let longest = run(most)?;
        let mut mean = Vec::new();
        for &count in fewer {
            mean.extend(&run(count)?.mean);
        }
        mean.extend(&longest.mean);
        let largest_of_each = |values: &[f64]| -> Vec<f64> {
            values
                .chunks(outputs)
                .map(|channel| channel.iter().fold(0.0, |largest, value| value.abs().max(largest)))
                .collect()
        };
        let errors_at = |&count: &u64| longest.variance.iter().map(move |variance| (variance / count as f64).sqrt());
        let standard_error: Vec<f64> = repetitions.iter().flat_map(errors_at).collect();
        let tolerance: Vec<f64> = match &options.tolerance {
            Some(given) => given.iter().copied().cycle().take(channels).collect(),
            None => largest_of_each(&longest.mean).iter().map(|peak| DEFAULT_TOLERANCE * peak).collect(),
        };
        // A channel that is always 0 gives 0 / 0, which `max` passes over.
        let needs = largest_of_each(&longest.variance).into_iter().zip(&tolerance);
        let needed =
            needs.map(|(variance, tolerance)| (variance.sqrt() / tolerance).powi(2).ceil()).fold(1.0, f64::max);
        let (noise, seed, backend) = (largest_of_each(&standard_error), options.seed, longest.backend);
        Ok(Self { repetitions, mean, standard_error, noise, tolerance, needed, seed, backend })
    }
}

impl fmt::Display for Resolution {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let row = |values: &[f64]| values.iter().map(|&value| format!("  {:>11}", brief(value))).collect::<String>();
        let channels = self.tolerance.len();
        writeln!(f, "  Repetitions  Largest standard error{}", if channels > 1 { " of each channel" } else { "" })?;
        for (count, noise) in self.repetitions.iter().zip(self.noise.chunks(channels)) {
            writeln!(f, "  {count:11}{}", row(noise))?;
        }
        writeln!(f, "    Tolerance{}", row(&self.tolerance))?;
        writeln!(f, "\nThe fewest repetitions that meet the tolerance: {}.", exact(self.needed))?;
        if self.needed > MAX_REPETITIONS as f64 {
            writeln!(f, "That is more than a simulation may have. Give a wider Tolerance.")?;
        }
        Ok(())
    }
}

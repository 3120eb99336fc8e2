//! What a fit's parameters predict for another experiment. Parameters are matched by name.

use crate::backend::{Interrupt, Launch};
use crate::error::{Result, Status, Warning};
use crate::model::{Failure, Model, Sampling, Simulation};

/// The share of a sample that lies outside its middle 95% on each side.
const TAIL: f64 = 0.025;

/// What a prediction needs of a fit.
pub struct Estimates<'a> {
    /// Such as `g`, or `wt.g` for one group's value.
    pub names: Vec<&'a str>,
    pub is_free: Vec<bool>,
    pub groups: Vec<&'a str>,
    pub best: &'a [f64],
    /// Other parameter sets, end to end.
    pub others: Vec<f64>,
    /// Whether those are a random sample. Then their spread is the middle 95%, and otherwise their whole range.
    pub are_sampled: bool,
}

/// Where a model's parameters come from.
pub struct Matching {
    /// For each, its place among the estimates. One without keeps its default.
    places: Vec<Option<usize>>,
    pub unmatched: Vec<String>,
}

pub struct Prediction {
    /// The parameter sets, end to end, as the model takes them.
    pub points: Vec<f64>,
    pub simulation: Simulation,
}

fn listed(names: &[&str]) -> String {
    const MOST_CHARACTERS: usize = 400;
    let all = names.join(", ");
    all.char_indices().nth(MOST_CHARACTERS).map_or_else(|| all.clone(), |(end, _)| format!("{}...", &all[..end]))
}

impl<'a> Estimates<'a> {
    /// `group` is one of `groups`. It is needed if any of the model's parameters differs between them.
    pub fn matching(&self, model: &Model, group: Option<&str>) -> Result<Matching> {
        let own = &model.parameters;
        let place_of = |name: &str| self.names.iter().position(|known| *known == name);
        let place_in = |label: &str, name: &str| place_of(&format!("{label}.{name}"));
        let differs = |name: &&String| self.groups.first().is_some_and(|label| place_in(label, name).is_some());
        if let Some(name) = own.names.iter().find(differs).filter(|_| group.is_none()) {
            let expected = format!("one of '{}', since {name} differs between them", self.groups.join("', '"));
            return Err(Status::WrongCount.expected("Group", expected, "none"));
        }
        let place = |name: &String| group.and_then(|label| place_in(label, name)).or_else(|| place_of(name));
        let places: Vec<Option<usize>> = own.names.iter().map(place).collect();
        let unmatched: Vec<usize> = (0..own.len()).filter(|&at| places[at].is_none()).collect();
        if unmatched.len() == own.len() {
            let names = listed(&own.names.iter().map(String::as_str).collect::<Vec<_>>());
            return Err(Status::BadValue
                .error(format!("model must share a parameter's name with result; got one with only {names}.")));
        } else if let Some(&at) = unmatched.iter().find(|&&at| own.defaults[at].is_nan()) {
            let name = &own.names[at];
            return Err(
                Status::BadValue.error(format!("model must have Defaults for what result lacks; got none for {name}."))
            );
        }
        Ok(Matching { places, unmatched: unmatched.iter().map(|&at| own.names[at].clone()).collect() })
    }

    /// Refuses a model that lacks a fitted parameter, unless that `is_ignored`.
    pub fn check_nothing_is_dropped(&self, model: &Model, is_ignored: impl Fn(&str) -> bool) -> Result<()> {
        let has = |name: &str| model.parameters.names.iter().any(|own| own == name);
        let mut dropped = Vec::new();
        for (&name, _) in self.names.iter().zip(&self.is_free).filter(|(name, is_free)| **is_free && !has(name)) {
            let stem =
                name.split_once('.').filter(|(label, _)| self.groups.contains(label)).map_or(name, |parts| parts.1);
            if !has(stem) && !is_ignored(stem) && !dropped.contains(&stem) {
                dropped.push(stem);
            }
        }
        match dropped.is_empty() {
            true => Ok(()),
            false => Err(Status::DroppedParameter.error(format!(
                "model must have every parameter that was fitted; got one without {}. The other values were fitted \
                 together with these. To predict without them all the same, name them in 'Ignore'.",
                listed(&dropped)
            ))),
        }
    }

    /// Simulates `sets`, which are `best` or `others`.
    pub fn predict(
        &self,
        sets: &[f64],
        (model, matching): (&Model, &Matching),
        sampling: &Sampling,
        launch: &Launch,
        interrupt: Interrupt,
    ) -> Result<Prediction> {
        let own = |set: &'_ [f64]| -> Vec<f64> {
            let sources = matching.places.iter().zip(&model.parameters.defaults);
            sources.map(|(place, &default)| place.map_or(default, |at| set[at])).collect()
        };
        let points: Vec<f64> = sets.chunks(self.names.len()).flat_map(own).collect();
        Ok(Prediction { simulation: model.simulate(&points, sampling, launch, interrupt)?, points })
    }
}

impl Prediction {
    /// The low and the high end for each output, over the parameter sets that did not fail.
    pub fn spread(&self, is_sample: bool) -> [Vec<f64>; 2] {
        let simulation = &self.simulation;
        let ends = |output: usize| {
            let values = simulation.mean[output..].iter().step_by(simulation.outputs).copied();
            let mut values: Vec<f64> = values.filter(|value| !value.is_nan()).collect();
            values.sort_by(f64::total_cmp);
            let Some(last) = values.len().checked_sub(1) else { return (f64::NAN, f64::NAN) };
            let outside = if is_sample { (TAIL * last as f64) as usize } else { 0 };
            (values[outside], values[last - outside])
        };
        let (low, high) = (0..simulation.outputs).map(ends).unzip();
        [low, high]
    }

    /// `is_best` says whether it is of the best set, or of the others.
    pub fn warnings(&self, is_best: bool) -> Vec<Warning> {
        let failures = &self.simulation.failures;
        let failed: Vec<&Failure> = failures.iter().filter(|failure| **failure != Failure::None).collect();
        let warning = failed.first().map(|failure| {
            let subject = match is_best {
                true => "The best set fails".into(),
                false => format!("The spread leaves out {} of {} sets, which fail", failed.len(), failures.len()),
            };
            let message = format!("{subject} in this model: {}", failure.reason().to_string_lossy());
            Warning { identifier: c"swarmfit:predict:failed", message }
        });
        self.simulation.notice().into_iter().chain(warning).collect()
    }
}

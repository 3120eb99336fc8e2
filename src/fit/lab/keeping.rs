//! A fit's checkpoint. It holds the search; what follows the search is made again.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Lab, Ledger, Point, Trial};
use crate::checkpoint::{Checkpoint, Identity};
use crate::error::Result;
use crate::fit::progress::Seen;
use crate::fit::{Nuisance, Sigma};
use crate::model::{Kind, Model};
use crate::optimize::{Recognition, Score};

const WITNESSES: usize = 8;

/// Some of the first points and their costs, by which a resumed fit knows its models and its cost function again.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Witness {
    points: Vec<Point>,
    seeds: Vec<u64>,
    repetitions: u64,
    scores: Vec<Score>,
}

#[derive(Serialize, Deserialize)]
struct Stored<Plan> {
    ledger: Ledger,
    seen: Seen,
    witness: Option<Witness>,
    plan: Plan,
}

/// What a fit found in its checkpoint.
pub enum Resumed<Plan> {
    Nothing,
    /// The search goes on from here.
    Plan(Plan),
    /// The checkpoint does not say which model it is of, so its points may be good but their costs are not to be trusted.
    Points(Plan),
}

fn score_of(trial: &Option<Trial>) -> Score {
    Score::new(trial.as_ref().map_or(f64::NAN, |trial| trial.cost), 0.0)
}

impl Lab {
    fn identity(&self) -> Result<Identity> {
        let (mut identity, options, effort) = (Identity::default(), &self.options, &self.effort);
        let experiments = &self.problem.experiments;
        options.search_settings(options.method, effort.size, 1).identify(&self.problem.space()?, &mut identity);
        let samples = experiments.iter().flat_map(|one| one.model.times().iter().chain(&one.data));
        identity.numbers("data", samples.copied());
        let sigmas = experiments.iter().flat_map(|one| match &one.sigma {
            Sigma::Unknown => &[f64::NAN][..],
            Sigma::Each(values) | Sigma::Covariance(values) => values,
        });
        identity.numbers("Sigma", sigmas.copied());
        for (which, name) in ["Scale", "Offset", "Delay"].into_iter().enumerate() {
            let ends = experiments.iter().flat_map(|one| match one.nuisances()[which] {
                Nuisance::Fixed(value) => [value; 2],
                Nuisance::Within(low, high) => [low, high],
                Nuisance::Fit => [f64::NAN, 0.0],
                Nuisance::Shared => [f64::NAN, 1.0],
            });
            identity.numbers(name, ends);
        }
        let slots = self.problem.rigs.iter().flat_map(|rig| rig.slots.iter().map(|&slot| slot as f64));
        identity.numbers("Group or Separate", slots);
        identity.numbers("Repetitions", [effort.repetitions as f64, options.first_repetition as f64]);
        identity.numbers("Budget", options.budget.map(|budget| budget as f64));
        identity.numbers("Screen or Cost", [options.screens().into(), options.custom_cost.into()]);
        identity.text("Device", self.backend.name());
        identity.text("the code of Cost", &options.cost_code);
        Model::identify(experiments.iter().map(|one| &one.model), &mut identity);
        Ok(identity)
    }

    /// Takes up the checkpoint's plan, or makes a checkpoint that has none yet.
    pub async fn resume<Plan: Serialize + DeserializeOwned>(&mut self, owner: &str) -> Result<Resumed<Plan>> {
        let Some(path) = &self.options.checkpoint else { return Ok(Resumed::Nothing) };
        let mut file = Checkpoint::new(path, self.options.checkpoint_interval, owner, self.identity()?)?;
        let Some(contents) =
            file.read::<Stored<Option<Plan>>>(self.options.is_seed_given.then_some(self.options.seed))?
        else {
            file.create(self.options.seed, &[], self.stored(None::<Plan>))?;
            self.checkpoint = Some(file);
            return Ok(Resumed::Nothing);
        };
        let has_own_models = self.problem.rigs.iter().any(|rig| matches!(rig.model.kind, Kind::User(_)));
        if has_own_models && !contents.identity.has(Model::SOURCE) {
            (self.options.seed, self.checkpoint) = (contents.seed, Some(file));
            return Ok(contents.state.plan.map_or(Resumed::Nothing, Resumed::Points));
        }
        let Stored { ledger, seen, witness, plan } = contents.state;
        (self.options.seed, self.mailbox.open().watch.seen) = (contents.seed, seen);
        let mut recognition = Recognition::default();
        while let Some(Witness { points, seeds, repetitions, scores }) = &witness {
            self.ledger = ledger.clone();
            let simulations = self.simulate(points, seeds, *repetitions).await;
            let fresh: Vec<Score> = self.judge(points, &simulations).await?.iter().map(score_of).collect();
            if recognition.accepts(scores, &fresh, &file)? {
                break;
            }
        }
        (self.ledger, self.witness, self.checkpoint) = (ledger, witness, Some(file));
        Ok(plan.map_or(Resumed::Nothing, Resumed::Plan))
    }

    pub(super) fn note_witness(&mut self, points: &[Point], seeds: &[u64], repetitions: u64, trials: &[Option<Trial>]) {
        if self.checkpoint.is_some() && self.witness.is_none() && !points.is_empty() {
            let count = points.len().min(WITNESSES).min(self.room());
            let scores = trials[..count].iter().map(score_of).collect();
            self.witness =
                Some(Witness { points: points[..count].into(), seeds: seeds[..count].into(), repetitions, scores });
        }
    }

    fn stored<Plan>(&self, plan: Plan) -> Stored<Plan> {
        let seen = self.mailbox.open().watch.seen.clone();
        Stored { ledger: self.ledger.clone(), seen, witness: self.witness.clone(), plan }
    }

    /// After an iteration. The last one is always kept.
    pub fn keep<Plan: Serialize>(&mut self, plan: impl FnOnce() -> Plan, is_last: bool) {
        if self.checkpoint.as_ref().is_some_and(|file| is_last || file.is_due()) {
            let (stored, seed) = (self.stored(Some(plan())), self.options.seed);
            let unsaved = self.checkpoint.as_mut().and_then(|file| file.update(seed, &[], stored));
            self.mailbox.open().warnings.extend(unsaved);
        }
    }
}

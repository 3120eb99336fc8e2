//! The steps of the loop in `swarmfit.traingru`.

use std::collections::BTreeSet;
use std::sync::Mutex;

use super::network::{named_classes, to_struct};
use super::training_input::{OPTIONS, read_examples, read_settings, texts};
use crate::array::gru::{Epoch, GruTask, Trained, Trainer};
use crate::backend::lock;
use crate::error::{Error, Result, Status};
use crate::script::arrays::execution;
use crate::script::call::{Call, Reply, exactly, leading};
use crate::script::display::for_script;
use crate::script::handles::Handles;
use crate::script::value::Value;

/// Between two looks by the script.
const SECONDS_A_STEP: f64 = 0.25;

struct Job {
    trainer: Trainer<'static>,
    /// Those of a new network's classes, if its labels were texts.
    new_names: Option<Vec<String>>,
    is_delivered: bool,
}

impl Job {
    fn result(&self) -> Result<Trained> {
        let mut trained = self.trainer.result()?;
        if let Some(names) = &self.new_names {
            trained.network.meaning = named_classes(names.clone());
        }
        Ok(trained)
    }
}

static JOBS: Handles<Job> = Handles::new();
static INTERRUPTED: Mutex<Option<Trained>> = Mutex::new(None);

pub fn new<'a>(call: &Call, arguments: &'a [Value<'a>]) -> Result<Reply> {
    let ([x, y], rest) = leading(OPTIONS.function, ["X", "Y"], arguments)?;
    let (options, interrupt, labels) = (OPTIONS.parse(rest)?, || call.interrupted(), texts(y.value));
    let (mut settings, execution) = (read_settings(&options, labels.is_some())?, execution(&options, &interrupt)?);
    (settings.launch, settings.slab_bytes) = (execution.launch, execution.slab_bytes);
    let mut given = vec![[("X", x.value), ("Y", y.value)]];
    if let Some(validation) = options.get("Validation") {
        match validation.value {
            Value::Cell(_, pair) if pair.len() == 2 => {
                given.push([("Validation{1}", &pair[0]), ("Validation{2}", &pair[1])])
            }
            _ => {
                let refusal = |error: Error| validation.refuse(error.status, "{XV, YV}, or a share of X");
                settings.validation_share = validation.number().map_err(refusal)?;
            }
        }
    }
    settings.check()?;
    let script_options = for_script(&options)?;
    (settings.seed, settings.is_seed_given) = (call.seed(&options)?, options.get("Seed").is_some());

    let new_names = (labels.is_some() && settings.start.is_none()).then(|| {
        let all: BTreeSet<&str> = given.iter().filter_map(|[_, (_, y)]| texts(y)).flatten().collect();
        all.into_iter().map(String::from).collect::<Vec<_>>()
    });
    let classes = new_names.clone().map(named_classes).or(settings.start.as_ref().map(|start| start.meaning.clone()));
    let (executor, validates) = (execution.executor()?, given.len() > 1 || settings.validation_share > 0.0);
    let sets = given.into_iter().map(|pair| read_examples(pair, &settings, classes.as_ref(), &executor));
    let mut sets = sets.collect::<Result<Vec<_>>>()?;
    let loss_name = match settings.task {
        GruTask::Regression => "Mean squared error of the scaled targets",
        GruTask::Classification => "Cross-entropy",
    };
    let trainer = Trainer::new(sets.remove(0), sets.pop(), settings, &interrupt)?;
    lock(&INTERRUPTED).take();
    Ok(Reply::of([Value::record([
        ("handle", JOBS.insert(Job { trainer, new_names, is_delivered: false }).into()),
        ("options", script_options),
        ("validates", validates.into()),
        ("lossName", loss_name.into()),
    ])]))
}

/// Says whether the training goes on, and how far it is.
pub fn step<'a>(call: &Call, arguments: &'a [Value<'a>]) -> Result<Reply> {
    let [handle] = exactly("gru_step", ["handle"], arguments)?;
    JOBS.with(&handle, |Job { trainer, .. }| {
        trainer.advance(SECONDS_A_STEP, &|_| true, &|| call.interrupted())?;
        let state = Value::record([
            ("line", Value::Text(trainer.line())),
            ("seconds", trainer.seconds().into()),
            ("secondsLeft", trainer.seconds_left().into()),
        ]);
        Ok(Reply::of([trainer.goes_on().into(), state]))
    })
}

fn each(history: &[Epoch], value: impl Fn(&Epoch) -> f64) -> Vec<f64> {
    history.iter().map(value).collect()
}

/// A column for training, and one for validation.
pub fn losses<'a>(_: &Call, arguments: &'a [Value<'a>]) -> Result<Reply> {
    let [handle] = exactly("gru_losses", ["handle"], arguments)?;
    JOBS.with(&handle, |Job { trainer, .. }| {
        let history = trainer.history();
        let both = [each(history, |epoch| epoch.loss), each(history, |epoch| epoch.validation_loss)];
        Ok(Reply::of([Value::matrix([history.len(), 2], both.concat())]))
    })
}

fn reply(trained: &Trained) -> Result<Reply> {
    let Trained { history, times, .. } = trained;
    let phases = Value::record([
        ("forward", times.forward.into()),
        ("loss", times.loss.into()),
        ("backward", times.backward.into()),
        ("update", times.update.into()),
        ("transfer", times.transfer.into()),
    ]);
    let info = Value::record([
        ("loss", Value::column(&each(history, |epoch| epoch.loss))),
        ("validationLoss", Value::column(&each(history, |epoch| epoch.validation_loss))),
        ("epochSeconds", Value::column(&each(history, |epoch| epoch.seconds))),
        ("keptEpoch", (trained.kept_epoch as u64).into()),
        ("heldOut", Value::column(&trained.held_out.iter().map(|&number| f64::from(number) + 1.0).collect::<Vec<_>>())),
        ("exitflag", f64::from(trained.exit as i32).into()),
        ("message", trained.message.as_str().into()),
        ("seconds", trained.seconds.into()),
        ("phaseSeconds", phases),
        ("seed", trained.seed.into()),
        ("device", trained.backend.name().into()),
        ("products", trained.products.into()),
    ]);
    Ok(Reply::of([to_struct(&trained.network)?, info]).warning(trained.warnings.clone()))
}

pub fn result<'a>(_: &Call, arguments: &'a [Value<'a>]) -> Result<Reply> {
    let [handle] = exactly("gru_result", ["handle"], arguments)?;
    JOBS.with(&handle, |job| reply(&job.result()?).inspect(|_| job.is_delivered = true))
}

/// Says whether the training was cut short after an epoch or more, whose network is then kept.
pub fn free<'a>(_: &Call, arguments: &'a [Value<'a>]) -> Result<Reply> {
    let [handle] = exactly("gru_free", ["handle"], arguments)?;
    let cut_short = JOBS.remove(&handle)?.filter(|job| !job.is_delivered && !job.trainer.history().is_empty());
    if let Some(job) = &cut_short {
        *lock(&INTERRUPTED) = Some(job.result()?);
    }
    Ok(Reply::of([cut_short.is_some().into()]))
}

pub fn interrupted<'a>(_: &Call, arguments: &'a [Value<'a>]) -> Result<Reply> {
    let [] = exactly("gru_interrupted", [], arguments)?;
    reply(
        lock(&INTERRUPTED)
            .as_ref()
            .ok_or_else(|| Status::CallOrder.error("The last training was not cut short after an epoch or more."))?,
    )
}

//! The options and the data of `swarmfit.traingru`.

use std::collections::HashMap;

use super::network::from_struct;
use super::sequences::Given;
use crate::array::gru::{self, Examples, GruOptimizer, GruTask, Meaning, OutputMode, Reals, ResetGate, Sequences};
use crate::backend::compile::Precision;
use crate::backend::cpu::Executor;
use crate::error::{Result, Status};
use crate::named::Named;
use crate::script::argument::Argument;
use crate::script::options::{Catalogue, Options};
use crate::script::value::Value;

pub static OPTIONS: Catalogue = Catalogue {
    function: "swarmfit.traingru",
    supported: &[
        &["HiddenUnits", "Layers", "OutputMode", "Task", "ScaleInputs", "ScaleTargets", "ResetGate", "Precision"],
        &["Network", "Epochs", "BatchSize", "Optimizer", "LearnRate", "LearnRateDecay", "Momentum", "WeightDecay"],
        &["GradientClip", "Shuffle", "Validation", "Patience", "MaxTime", "Checkpoint", "CheckpointInterval"],
        &["Seed", "Device", "Threads", "TF32", "CacheSize", "Display", "Plot"],
    ],
    later: &[],
};

pub fn read_settings(options: &Options, has_text_labels: bool) -> Result<gru::Options> {
    let task = if has_text_labels { GruTask::Classification } else { GruTask::Regression };
    let mut settings = gru::Options { task, ..gru::Options::default() };
    if let Some(start) = options.read("Network", from_struct)? {
        settings = settings.continuing(start);
    }
    for (name, setting) in [
        ("HiddenUnits", &mut settings.hidden),
        ("Layers", &mut settings.layers),
        ("Epochs", &mut settings.epochs),
        ("BatchSize", &mut settings.batch_size),
        ("Patience", &mut settings.patience),
    ] {
        options.update(name, setting, |number| {
            number.whole_number(Status::BadValue).or_else(|error| match name {
                "Patience" if number.number()? == f64::INFINITY => Ok(u64::MAX),
                _ => Err(error),
            })
        })?;
    }
    for (name, setting) in [
        ("LearnRate", &mut settings.learn_rate),
        ("LearnRateDecay", &mut settings.learn_rate_decay),
        ("Momentum", &mut settings.momentum),
        ("WeightDecay", &mut settings.weight_decay),
        ("GradientClip", &mut settings.gradient_clip),
        ("MaxTime", &mut settings.max_seconds),
        ("CheckpointInterval", &mut settings.checkpoint_interval),
    ] {
        options.update(name, setting, Argument::number)?;
    }
    for (name, setting) in [
        ("ScaleInputs", &mut settings.scales_inputs),
        ("ScaleTargets", &mut settings.scales_targets),
        ("Shuffle", &mut settings.shuffles),
        ("TF32", &mut settings.allows_tf32),
    ] {
        options.update(name, setting, Argument::switch)?;
    }
    options.update("Precision", &mut settings.precision, |word| word.choice(&Precision::named()))?;
    options.update("OutputMode", &mut settings.mode, |word| word.choice(&OutputMode::named()))?;
    options.update("ResetGate", &mut settings.reset, |word| word.choice(&ResetGate::named()))?;
    options.update("Task", &mut settings.task, |word| word.choice(&GruTask::named()))?;
    options.update("Optimizer", &mut settings.optimizer, |word| word.choice(&GruOptimizer::named()))?;
    settings.checkpoint = options.read("Checkpoint", Argument::path)?;
    Ok(settings)
}

/// The labels, if they are texts.
pub fn texts<'a>(y: &'a Value) -> Option<Vec<&'a str>> {
    let Value::Cell(_, items) = y else { return None };
    let all = items.iter().map(|item| if let Value::Text(text) = item { Some(text.as_str()) } else { None });
    all.collect::<Option<Vec<_>>>().filter(|all| !all.is_empty())
}

/// `classes` are the names and labels that texts may have.
pub fn read_examples<'a>(
    [(x_name, x), (y_name, y)]: [(&'static str, &'a Value<'a>); 2],
    settings: &gru::Options,
    classes: Option<&Meaning>,
    executor: &Executor,
) -> Result<Examples<'static>> {
    // Doubles stay so until their means are known.
    let x = Given::read(x_name, x).and_then(|x| x.packed(x.precision(), 1, executor))?;
    let y = match (texts(y), classes) {
        (Some(texts), Some(Meaning::Classes { labels, names })) if settings.task == GruTask::Classification => {
            let known: HashMap<&str, f64> = names.iter().map(String::as_str).zip(labels.iter().copied()).collect();
            let label = |text: &&str| {
                let refusal =
                    || Status::BadValue.expected(y_name, "names of the network's classes", Value::from(*text));
                known.get(text).copied().ok_or_else(refusal)
            };
            let values: Vec<f64> = texts.iter().map(label).collect::<Result<_>>()?;
            Sequences::new(y_name, texts.iter().map(|_| 1), 1, |_| Ok(Reals::Double(values.into())))?
        }
        (None, Some(_)) if settings.start.is_none() => {
            return Err(Argument::new(y_name, y).refuse(Status::WrongClass, "a cell of texts, as Y is"));
        }
        _ if settings.mode == OutputMode::Last => {
            Given::read(y_name, y)?.one_step_each(x.count()).packed(Precision::Double, 1, executor)?
        }
        _ => Given::read(y_name, y)?.packed(Precision::Double, 1, executor)?,
    };
    Ok(Examples { x, y })
}

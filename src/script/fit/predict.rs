//! `swarmfit.predict`.

use super::stored::{Stored, StoredFit};
use super::tables::rows_of;
use crate::error::{Result, Status};
use crate::fit::{Estimates, Prediction};
use crate::model::{Model, Sampling};
use crate::script::argument::Argument;
use crate::script::call::{Call, Reply, leading};
use crate::script::model::from_struct;
use crate::script::options::{Catalogue, Options};
use crate::script::simulate::{SIMULATION_OPTIONS, describe, read_launch, read_sampling};
use crate::script::value::Value;

const MAX_GROUPS: usize = 256;

static OPTIONS: Catalogue = Catalogue {
    function: "swarmfit.predict",
    supported: &[&["Group", "Spread", "Ignore"], SIMULATION_OPTIONS],
    later: &[],
};

pub fn predict<'a>(call: &Call, arguments: &'a [Value<'a>]) -> Result<Reply> {
    let ([result], rest) = leading(OPTIONS.function, ["result"], arguments)?;
    let fit = fitted(&result)?;
    let is_options = |value: &Value| match value {
        Value::Struct(fields) => fields.iter().all(|(name, _)| name != "format"),
        other => matches!(other, Value::Text(_)),
    };
    let (given, rest) = match rest {
        [models, rest @ ..] if !is_options(models) => (Some(Argument::new("model", models)), rest),
        _ => (None, rest),
    };
    let options = OPTIONS.parse(rest)?;
    let estimates = estimates_of(&fit, &options)?;
    let (subjects, in_cells) = subjects(&fit, given, options.get("Group"))?;
    let ignored = options.read("Ignore", read_ignored)?.unwrap_or(Some(Vec::new()));
    let mut matchings = Vec::new();
    for (model, group) in &subjects {
        matchings.push(estimates.matching(model, *group)?);
        // A fit's own models may lack each other's parameters, of which the fit has warned.
        if !fit.experiments.iter().any(|one| one.model.parameters.names == model.parameters.names) {
            estimates
                .check_nothing_is_dropped(model, |name| ignored.as_ref().is_none_or(|names| names.contains(&name)))?;
        }
    }

    let (launch, sampling) = (read_launch(&options)?, read_sampling(call, &options, 1)?);
    let (mut outputs, mut warnings) = ([const { Vec::new() }; 4], Vec::new());
    for ((model, _), matching) in subjects.iter().zip(&matchings) {
        let predict = |sets| estimates.predict(sets, (model, matching), &sampling, &launch, &|| call.interrupted());
        let best = predict(estimates.best)?;
        warnings.extend(best.warnings(true));
        let spread = (call.wanted > 2).then(|| predict(&estimates.others)).transpose()?;
        warnings.extend(spread.iter().flat_map(|spread| spread.warnings(false)));
        let errors: Vec<f64> = (0..model.values()).map(|output| best.simulation.standard_error(output)).collect();
        outputs[0].push(Value::columns(model.times().len(), &best.simulation.mean));
        outputs[1].push(Value::columns(model.times().len(), &errors));
        outputs[2].push(spread.map_or(Value::EMPTY, |spread| spread_to_struct(&spread, model, estimates.are_sampled)));
        outputs[3].push(info_of(&best, &sampling, model, &matching.unmatched));
    }
    let values = outputs.map(|mut each| if in_cells { Value::Cell([1, each.len()], each) } else { each.remove(0) });
    Ok(Reply::of(values).warning(warnings))
}

fn fitted<'a>(result: &Argument<'a>) -> Result<Box<StoredFit<'a>>> {
    match Stored::read(result)? {
        Stored::Comparison(_) => Err(Status::BadResult.error(
            "result must be a result of swarmfit.fit; got a comparison. Fit with Separate to predict for each group.",
        )),
        Stored::Fit(fit) if fit.x.iter().all(|value| value.is_finite()) => Ok(fit),
        Stored::Fit(fit) => {
            let reason = fit.fields.get("message")?.text()?;
            Err(Status::FailedResult.error(format!("result must have parameters; got a fit that failed. {reason}")))
        }
    }
}

fn estimates_of<'a>(fit: &StoredFit<'a>, options: &Options) -> Result<Estimates<'a>> {
    let are_sampled =
        options.read("Spread", |source| source.choice(&[("good", false), ("bootstrap", true)]))? == Some(true);
    let others = match fit.bootstrap {
        _ if !are_sampled => fit.good_sets,
        Some([samples, _]) if !samples.is_empty() => samples,
        _ => return Err(Status::BadValue.expected("Spread", "'good' for a fit without Bootstrap", "'bootstrap'")),
    };
    Ok(Estimates {
        names: fit.names.clone(),
        is_free: fit.lower.iter().zip(fit.upper).map(|(lower, upper)| lower != upper).collect(),
        groups: fit.groups(),
        best: fit.x,
        others: rows_of(others, fit.names.len()).flatten().collect(),
        are_sampled,
    })
}

/// `None` stands for all.
fn read_ignored<'a>(given: &Argument<'a>) -> Result<Option<Vec<&'a str>>> {
    match given.value {
        Value::Logical([1, 1], all) => Ok((!all[0]).then(Vec::new)),
        _ => {
            let names = given.items().iter().map(Argument::text).collect::<Result<_>>();
            names.map(Some).map_err(|_| given.refuse(Status::WrongClass, "true, false, or names of parameters"))
        }
    }
}

type Subject<'a> = (Model, Option<&'a str>);

/// Each model with its group, and whether the outputs are to be cells.
fn subjects<'a>(
    fit: &StoredFit<'a>,
    models: Option<Argument>,
    groups: Option<Argument>,
) -> Result<(Vec<Subject<'a>>, bool)> {
    let is_cell = |given: &Argument| matches!(given.value, Value::Cell(..));
    let in_cells = models.as_ref().map_or(fit.in_cells, is_cell) || groups.as_ref().is_some_and(is_cell);
    let labels = fit.groups();
    let label_of = |item: &Argument| match item.value {
        Value::Text(text) if text.is_empty() => Ok(None),
        value if value.is_empty() => Ok(None),
        value if labels.is_empty() => {
            Err(Status::BadValue.expected("Group", "left out for a fit without groups", value))
        }
        value => Argument::new("Group", value).one_of(&labels).map(Some),
    };
    let groups: Vec<Option<&str>> = match (&groups, &models) {
        (Some(groups), _) => groups.items().iter().map(label_of).collect::<Result<_>>()?,
        (None, Some(_)) => vec![None],
        (None, None) => fit.experiments.iter().map(|one| Some(one.group).filter(|label| !label.is_empty())).collect(),
    };
    let models: Vec<Model> = match models {
        Some(models) => models.items().iter().map(from_struct).collect::<Result<_>>()?,
        None => fit.experiments.iter().map(|one| one.model.clone()).collect(),
    };
    if models.is_empty() {
        return Err(Status::WrongCount.expected("model", "one model or more", "an empty cell"));
    } else if groups.is_empty() || (models.len() > 1 && ![1, models.len()].contains(&groups.len())) {
        let expected = format!("one label, or one for each of the {} models", models.len());
        return Err(Status::WrongCount.expected("Group", expected, groups.len()));
    } else if groups.len() > MAX_GROUPS.max(models.len()) {
        return Err(Status::TooLarge.expected(
            "Group",
            format!("at most {MAX_GROUPS} labels for one model"),
            groups.len(),
        ));
    }
    let pair = |at: usize| (models[at % models.len()].clone(), groups[at % groups.len()]);
    Ok(((0..models.len().max(groups.len())).map(pair).collect(), in_cells))
}

fn spread_to_struct(spread: &Prediction, model: &Model, is_sample: bool) -> Value<'static> {
    let (sets, times) = (spread.simulation.sets(), model.times().len());
    let [low, high] = spread.spread(is_sample).map(|ends| Value::columns(times, &ends));
    Value::record([
        ("low", low),
        ("high", high),
        ("x", Value::Rows([sets, model.parameters.len(), 1], spread.points.clone())),
        ("y", Value::pages([times, model.channels(), sets], spread.simulation.mean.clone())),
    ])
}

fn info_of(best: &Prediction, sampling: &Sampling, model: &Model, unmatched: &[String]) -> Value<'static> {
    let mut info = describe(&best.simulation, sampling, model);
    if let Value::Struct(fields) = &mut info {
        fields.extend([("x".into(), Value::row(&best.points)), ("unmatched".into(), Value::texts(unmatched))]);
    }
    info
}

//! Checks the arguments of `swarmfit.plot`, and works out what it is to show.

use std::ops::RangeInclusive;

use super::stored::{Stored, StoredFit};
use crate::error::{Result, Status, exact};
use crate::script::argument::Argument;
use crate::script::call::{Call, Reply, leading};
use crate::script::files::file_to_write;
use crate::script::options::{Catalogue, Options};
use crate::script::value::Value;

const RESOLUTIONS: RangeInclusive<f64> = 50.0..=600.0;
const DEFAULT_RESOLUTION: f64 = 200.0;

static FOR_FIT: Catalogue = Catalogue {
    function: "swarmfit.plot",
    supported: &[&["Parameters", "Resolution", "Experiments", "Channels"]],
    later: &[],
};
static FOR_COMPARISON: Catalogue =
    Catalogue { function: "swarmfit.plot", supported: &[&["Parameters", "Resolution"]], later: &[] };

/// Indices count from 1.
pub fn choices<'a>(_: &Call, arguments: &'a [Value<'a>]) -> Result<Reply> {
    let ([result], rest) = leading(FOR_FIT.function, ["result"], arguments)?;
    let result = Stored::read(&result)?;
    let (file, rest) = match rest {
        // No option's name has a dot.
        [name @ Value::Text(text), rest @ ..] if text.contains('.') => {
            file_to_write(&Argument::new("file", name), &["png"]).map(|_| (text.as_str(), rest))?
        }
        _ => ("", rest),
    };
    let is_comparison = matches!(result, Stored::Comparison(_));
    let options = if is_comparison { &FOR_COMPARISON } else { &FOR_FIT }.parse(rest)?;
    let resolution =
        options.read("Resolution", |given| whole_numbers(given, RESOLUTIONS).and_then(|_| given.number()))?;
    let mut fields = vec![
        ("isComparison", is_comparison.into()),
        ("file", file.into()),
        ("resolution", resolution.unwrap_or(DEFAULT_RESOLUTION).into()),
    ];
    match &result {
        Stored::Fit(fit) => fields.extend(parts_of_fit(fit, &options)?),
        Stored::Comparison(comparison) => {
            let all: Vec<_> = comparison.names.iter().copied().enumerate().collect();
            fields.push(("parameters", by_name(options.get("Parameters"), &all, &[])?));
        }
    }
    Ok(Reply::of([Value::Struct(fields.into_iter().map(|(name, value)| (name.into(), value)).collect())]))
}

fn parts_of_fit(fit: &StoredFit, options: &Options) -> Result<[(&'static str, Value<'static>); 5]> {
    let among = |name, count: usize| {
        let chosen =
            options.read(name, |given| whole_numbers(given, 1.0..=count as f64))?.filter(|chosen| !chosen.is_empty());
        Ok(chosen.unwrap_or_else(|| (1..=count).map(|number| number as f64).collect()))
    };
    let experiments = among("Experiments", fit.experiments.len())?;
    let channels = experiments.iter().map(|&number| fit.experiments[number as usize - 1].model.channels());
    let free: Vec<_> = fit.names.iter().copied().enumerate().filter(|&(at, _)| fit.lower[at] < fit.upper[at]).collect();
    let sigmas = fit.experiments.iter().map(|one| Value::columns(one.model.times().len(), &one.sigma));
    let residuals = fit.experiments.iter().map(|one| Value::columns(one.model.times().len(), &one.quantile_residuals));
    Ok([
        ("residuals", Value::Cell([1, fit.experiments.len()], residuals.collect())),
        ("channels", Value::row(&among("Channels", channels.max().unwrap_or(1))?)),
        ("experiments", Value::row(&experiments)),
        ("parameters", by_name(options.get("Parameters"), &free, &fit.groups())?),
        ("sigma", Value::Cell([1, fit.experiments.len()], sigmas.collect())),
    ])
}

/// In rising order, and each once.
fn whole_numbers(given: &Argument, allowed: RangeInclusive<f64>) -> Result<Vec<f64>> {
    let mut numbers = given.numbers("real numbers", |_| true)?.1.into_owned();
    if let Some(&bad) = numbers.iter().find(|number| !allowed.contains(number) || number.fract() != 0.0) {
        let expected = format!("whole, from {} to {}", allowed.start(), allowed.end());
        return Err(Status::BadValue.expected(&given.name, expected, exact(bad)));
    }
    numbers.sort_by(f64::total_cmp);
    numbers.dedup();
    Ok(numbers)
}

/// A parameter's own name stands for its copy in each group too.
fn by_name(given: Option<Argument>, offered: &[(usize, &str)], groups: &[&str]) -> Result<Value<'static>> {
    let stem_of =
        |name| str::split_once(name, '.').filter(|(label, _)| groups.contains(label)).map_or(name, |parts| parts.1);
    let mut words: Vec<&str> = offered.iter().map(|&(_, name)| name).collect();
    for stem in offered.iter().map(|&(_, name)| stem_of(name)) {
        if !words.contains(&stem) {
            words.push(stem);
        }
    }
    let items = given.map_or(Vec::new(), |given| given.items());
    let wanted = items.iter().map(|item| Argument::new("A name in Parameters", item.value).one_of(&words));
    let wanted: Vec<&str> = wanted.collect::<Result<_>>()?;
    let is_shown = |name| wanted.is_empty() || wanted.contains(&name) || wanted.contains(&stem_of(name));
    let shown = offered.iter().filter(|&&(_, name)| is_shown(name));
    Ok(Value::row(&shown.map(|&(at, _)| (at + 1) as f64).collect::<Vec<_>>()))
}

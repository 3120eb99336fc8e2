//! The models, the data and the options about them, for one experiment or a cell of several.

use std::borrow::Cow;

use crate::error::{Result, Status, check_count};
use crate::fit::{Experiment, Nuisance, Sigma};
use crate::model::Model;
use crate::script::argument::Argument;
use crate::script::model::from_struct;
use crate::script::options::Options;
use crate::script::value::Value;

/// A cell has an item for each experiment, and anything else serves all.
fn for_each<'a>(argument: &Argument<'a>, count: usize) -> Result<Vec<Argument<'a>>> {
    match argument.value {
        Value::Cell(_, items) if items.len() == count => Ok(argument.items()),
        Value::Cell(..) => {
            Err(argument.refuse(Status::WrongCount, &format!("one value, or a cell with {count} like data")))
        }
        _ => Ok(vec![argument.clone(); count]),
    }
}

pub fn read(models: &Argument, data: &Argument, options: &Options) -> Result<Vec<Experiment>> {
    let data = data.items();
    check_count(Status::WrongCount, "The number of experiments", data.len() as u64, 1..=u64::MAX)?;
    let mut experiments = Vec::new();
    for (model, data) in for_each(models, data.len())?.iter().zip(&data) {
        let model = from_struct(model)?;
        let values = read_data(data, &model)?.into();
        experiments.push(Experiment::new(model, values));
    }
    let has_times = experiments.iter().any(|one| one.model.is_timed());
    type Reader = fn(&Argument, &mut Experiment) -> Result<()>;
    let readers: [(&str, Reader); 6] = [
        ("Sigma", |given, one| read_sigma(given, &one.model).map(|sigma| one.sigma = sigma)),
        ("Scale", |given, one| read_nuisance(given).map(|scale| one.scale = scale)),
        ("Offset", |given, one| read_nuisance(given).map(|offset| one.offset = offset)),
        ("Delay", |given, one| read_nuisance(given).map(|delay| one.delay = delay)),
        ("Group", |given, one| given.text().map(|label| one.group = label.into())),
        ("Replicates", |given, one| {
            let expected = format!("a matrix of {} rows, with a column for each beat or preparation", one.data.len());
            given.numbers(&expected, |[rows, _]| rows == one.data.len()).map(|(_, all)| one.replicates = all.into())
        }),
    ];
    for (name, reader) in readers {
        let Some(argument) = options.get_if_known(name) else { continue };
        // One delay for all is for those that have times.
        let is_for_timed = name == "Delay" && has_times && !matches!(argument.value, Value::Cell(..));
        for (given, one) in for_each(&argument, data.len())?.iter().zip(&mut experiments) {
            if !given.value.is_empty() && (one.model.is_timed() || !is_for_timed) {
                reader(given, one)?;
            }
        }
    }
    Ok(experiments)
}

/// A vector, or with several channels a matrix with a column for each, or one parameter set of a simulation.
fn read_data<'a>(data: &Argument<'a>, model: &Model) -> Result<Cow<'a, [f64]>> {
    let shape @ [outputs, channels] = [model.times().len(), model.channels()];
    match data.value {
        _ if channels == 1 => return data.vector(),
        Value::Pages(pages, values) if pages[1..] == shape => return Ok(values.into()),
        _ => {}
    }
    let expected = format!("a {outputs}-by-{channels} real matrix, with a column for each channel");
    Ok(data.numbers(&expected, |given| given == shape)?.1)
}

fn read_sigma(sigma: &Argument, model: &Model) -> Result<Sigma> {
    let (count, outputs, channels) = (model.values(), model.times().len(), model.channels());
    let each = |values: &[f64]| Sigma::Each(values.into());
    match sigma.value {
        Value::Pages(_, values) => return Ok(each(values)),
        Value::Real([1, columns], values) if *columns == channels && outputs > 1 => {
            return Ok(Sigma::Each(values.iter().flat_map(|&value| std::iter::repeat_n(value, outputs)).collect()));
        }
        _ => {}
    }
    let expected =
        format!("one number, one for each channel, {count} like the data, or their {count}-by-{count} covariance");
    let shapes = [[1, 1], [count, 1], [1, count], [outputs, channels], [count, count]];
    let (shape, values) = sigma.numbers(&expected, |shape| shapes.contains(&shape))?;
    Ok(if count > 1 && shape == [count, count] { Sigma::Covariance(values.into()) } else { each(&values) })
}

fn read_nuisance(argument: &Argument) -> Result<Nuisance> {
    let expected = "a number, 'fit', 'shared' or [low high]";
    match argument.value {
        Value::Text(_) => {
            let words = [("fit", Nuisance::Fit), ("shared", Nuisance::Shared)];
            argument.choice(&words).map_err(|error| argument.refuse(error.status, expected))
        }
        _ => argument.one_or_two(expected).map(|[low, high]| Nuisance::Within(low, high)),
    }
}

//! `swarmfit.beats`.

use super::columns::on_columns;
use crate::error::Result;
use crate::named::Named;
use crate::script::argument::Argument;
use crate::script::call::{Call, Reply, leading};
use crate::script::options::Catalogue;
use crate::script::value::Value;
use crate::trace::Polarity;
use crate::trace::beats::{self, Stimulus};

static OPTIONS: Catalogue = Catalogue {
    function: "swarmfit.beats",
    supported: &[&["Stimulus", "Window", "Polarity", "Threshold", "Drift"]],
    later: &[],
};

pub fn beats<'a>(_: &Call, arguments: &'a [Value<'a>]) -> Result<Reply> {
    let ([trace], rest) = leading(OPTIONS.function, ["trace"], arguments)?;
    let ([rows, _], numbers) = trace.numbers("an n-by-2 real matrix of [time, value]", |[_, columns]| columns == 2)?;
    let options = OPTIONS.parse(rest)?;
    let options = beats::Options {
        stimulus: options.read("Stimulus", read_stimulus)?,
        window: options.read("Window", |window| window.vector_of(2).map(|ends| [ends[0], ends[1]]))?,
        polarity: options.read("Polarity", |word| word.choice(&Polarity::named()))?.unwrap_or_default(),
        threshold: options.read("Threshold", Argument::number)?,
        keep_drift: options.read("Drift", |word| word.choice(&[("remove", false), ("keep", true)]))? == Some(true),
    };
    let beats =
        on_columns(&numbers[..rows], &numbers[rows..], move |times, values| beats::average(times, values, &options))?;
    let (left_out, stretches) = (&beats.left_out, &beats.bad_stretches);
    let ends = stretches.iter().map(|stretch| stretch.start).chain(stretches.iter().map(|stretch| stretch.end));
    let info = Value::record([
        ("times", Value::column(&beats.zeros)),
        ("period", beats.period.into()),
        ("polarity", beats.polarity.name().into()),
        ("leftOut", (left_out.len() as u64).into()),
        ("leftOutTimes", Value::matrix([left_out.len(), 1], left_out.iter().map(|beat| beat.time).collect())),
        ("leftOutReasons", column_of(left_out.iter().map(|beat| beat.fault.name().into()).collect())),
        ("badStretches", Value::matrix([stretches.len(), 2], ends.collect())),
        ("badReasons", column_of(stretches.iter().map(|stretch| stretch.fault.name().into()).collect())),
        ("amplitudes", Value::column(&beats.amplitudes)),
        ("alternans", beats.alternans_ratio().into()),
    ]);
    let rows = beats.times.len();
    let beat = Value::matrix([rows, 2], [beats.times, beats.mean].concat());
    let each = Value::matrix([rows, beats.zeros.len()], beats.each);
    Ok(Reply::of([beat, Value::column(&beats.standard_error), each, info]).warning(beats.warnings))
}

fn column_of(cells: Vec<Value<'static>>) -> Value<'static> {
    Value::Cell([cells.len(), 1], cells)
}

fn read_stimulus(stimulus: &Argument) -> Result<Stimulus> {
    Ok(match &stimulus.vector()?[..] {
        &[period] => Stimulus::Period(period),
        times => Stimulus::Times(times.into()),
    })
}

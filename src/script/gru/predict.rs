//! `swarmfit.predictgru`.

use super::network::from_struct;
use super::sequences::{Block, Given, array_from};
use crate::array::gru::{self, Destination, Meaning, Network, Reals, Request, Sequences};
use crate::backend::compile::Precision;
use crate::error::{Result, Status};
use crate::script::argument::Argument;
use crate::script::arrays::execution;
use crate::script::call::{Call, Reply, leading};
use crate::script::options::Catalogue;
use crate::script::value::Value;

static OPTIONS: Catalogue = Catalogue {
    function: "swarmfit.predictgru",
    supported: &[&["State", "BatchSize", "TF32", "CacheSize", "Device", "Threads", "Seed"]],
    later: &[],
};

fn read_states(state: &Argument, network: &Network, count: usize) -> Result<Reals<'static>> {
    let (hidden, layers) = (network.shape.hidden, network.shape.layers);
    let expected = format!("{count}x{hidden}x{layers}, for the sequences, the hidden units and the layers");
    let Block { sizes, values } = Block::read(state, &expected)?;
    if sizes != [count, hidden, layers] {
        return Err(state.refuse(Status::WrongShape, &expected));
    }
    let size = hidden * layers;
    Reals::from_fn(network.precision(), values.len(), |at| values.at(at % size * count + at / size))
}

/// Gives rows of outputs the form that the inputs had.
struct Form<'a> {
    given: &'a Given<'a>,
    x: &'a Sequences<'a>,
    is_every_step: bool,
}

impl Form<'_> {
    /// `value` takes a row and a column.
    fn numbers(
        &self,
        precision: Precision,
        columns: usize,
        value: impl Fn(usize, usize) -> f64,
    ) -> Result<Value<'static>> {
        let (count, steps) = (self.x.count(), self.given.steps());
        match self.given.cell_shape {
            _ if !self.is_every_step => {
                array_from(precision, [count, columns, 1], |[row, column, _]| value(row, column))
            }
            None => {
                array_from(precision, [count, steps, columns], |[one, step, column]| value(one * steps + step, column))
            }
            Some(shape) => {
                let items = (0..count as u32).map(|number| self.x.rows(number)).map(|rows| {
                    array_from(precision, [rows.len(), columns, 1], |[step, column, _]| {
                        value(rows.start + step, column)
                    })
                });
                Ok(Value::Cell(shape, items.collect::<Result<_>>()?))
            }
        }
    }
}

pub fn predict<'a>(call: &Call, arguments: &'a [Value<'a>]) -> Result<Reply> {
    let ([net, inputs], rest) = leading(OPTIONS.function, ["net", "X"], arguments)?;
    let (mut network, given, options) = (from_struct(&net)?, Given::read("X", inputs.value)?, OPTIONS.parse(rest)?);
    let (shape, precision, interrupt) = (network.shape, network.precision(), || call.interrupted());
    let mut request = Request::new(execution(&options, &interrupt)?);
    request.batch_size = options.whole_number("BatchSize", Status::BadValue)?;
    options.update("TF32", &mut request.allows_tf32, Argument::switch)?;
    let packing = if network.inputs.has_large_offset() { given.precision() } else { precision };
    let x = given.packed(packing, shape.features, &request.execution.executor()?)?;
    network.check_inputs(&x)?;
    let mut states = options.read("State", |state| read_states(state, &network, x.count()))?;
    if call.wanted > 1 && states.is_none() {
        states = Some(Reals::zeros(precision, x.count() * shape.state_size())?);
    }
    // The targets' means are added here, in double precision.
    let mut means = vec![0.0; shape.outputs];
    if let Meaning::Values(scaling) = &mut network.meaning {
        std::mem::swap(&mut means, &mut scaling.mean);
    }
    let mut out = Reals::zeros(precision, network.output_count(&x))?;
    let backend = gru::predict(&network, &x, Destination::Host(out.bytes_mut()), states.as_mut(), &request)?;

    let (form, class) = (Form { given: &given, x: &x, is_every_step: shape.is_every_step() }, given.precision());
    let output = |row: usize, column: usize| out.at(row * shape.outputs + column) + means[column];
    let likeliest =
        |row| (0..shape.outputs).rev().max_by(|&a, &b| output(row, a).total_cmp(&output(row, b))).unwrap_or(0);
    let y = match &network.meaning {
        Meaning::Values(_) => form.numbers(class, shape.outputs, output)?,
        Meaning::Classes { names, .. } if !names.is_empty() && !shape.is_every_step() => {
            Value::Cell([x.count(), 1], (0..x.count()).map(|row| names[likeliest(row)].as_str().into()).collect())
        }
        Meaning::Classes { labels, .. } => form.numbers(Precision::Double, 1, |row, _| labels[likeliest(row)])?,
    };
    let Some(states) = states.filter(|_| call.wanted > 1) else { return Ok(Reply::of([y])) };
    let state = array_from(precision, [x.count(), shape.hidden, shape.layers], |[one, unit, layer]| {
        states.at((one * shape.layers + layer) * shape.hidden + unit)
    })?;
    let probabilities = if network.has_classes() { form.numbers(class, shape.outputs, output)? } else { Value::EMPTY };
    Ok(Reply::of([y, state, Value::record([("device", backend.name().into()), ("probabilities", probabilities)])]))
}

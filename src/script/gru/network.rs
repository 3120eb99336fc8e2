//! A network as a plain struct.

use super::sequences::{Block, array_from};
use crate::array::gru::{Meaning, Network, OutputMode, Reals, ResetGate, Scaling, Tensor, assemble};
use crate::error::{Result, Status};
use crate::named::Named;
use crate::script::argument::Argument;
use crate::script::value::Value;

const FORMAT: &str = "swarmfit.gru";
const FORMAT_VERSION: u64 = 1;

pub fn to_struct(network: &Network) -> Result<Value<'static>> {
    let weights = network.tensors().into_iter().map(|Tensor { name, sizes, values }| {
        let columns = sizes.get(1).copied().unwrap_or(1);
        let at = |[row, column, _]: [usize; 3]| values.at(row * columns + column);
        Ok((name, array_from(values.precision(), [sizes[0], columns, 1], at)?))
    });
    let [target_mean, target_scale, classes] = match &network.meaning {
        Meaning::Values(Scaling { mean, scale }) => [Value::row(mean), Value::row(scale), Value::EMPTY],
        Meaning::Classes { labels, names } if names.is_empty() => [Value::EMPTY, Value::EMPTY, Value::row(labels)],
        Meaning::Classes { names, .. } => [Value::EMPTY, Value::EMPTY, Value::texts(names)],
    };
    Ok(Value::record([
        ("format", FORMAT.into()),
        ("version", FORMAT_VERSION.into()),
        ("outputMode", network.shape.mode.name().into()),
        ("resetGate", network.shape.reset.name().into()),
        ("weights", Value::Struct(weights.collect::<Result<_>>()?)),
        ("inputMean", Value::row(&network.inputs.mean)),
        ("inputScale", Value::row(&network.inputs.scale)),
        ("targetMean", target_mean),
        ("targetScale", target_scale),
        ("classes", classes),
    ]))
}

/// Classes with names are labelled from 1.
pub fn named_classes(names: Vec<String>) -> Meaning {
    Meaning::Classes { labels: (1..=names.len()).map(|label| label as f64).collect(), names }
}

fn read_tensor(name: &str, argument: &Argument) -> Result<Tensor<'static>> {
    let Block { sizes: [rows, columns, pages], values } = Block::read(argument, "a real matrix")?;
    let sizes = match (name.contains("bias"), pages) {
        (true, 1) if rows == 1 || columns == 1 => vec![rows * columns],
        (_, 1) => vec![rows, columns],
        _ => return Err(argument.refuse(Status::WrongShape, "a real matrix")),
    };
    let mut places = (0..rows).flat_map(|row| (0..columns).map(move |column| column * rows + row));
    let values = Reals::from_fn(values.precision(), values.len(), |_| places.next().map_or(0.0, |at| values.at(at)))?;
    Ok(Tensor { name: name.into(), sizes, values })
}

fn read(net: &Argument) -> Result<Network> {
    if net.field("version")?.number()? != FORMAT_VERSION as f64 {
        return Err(net.field("version")?.refuse(Status::BadValue, "1. A higher one is from a later release"));
    }
    let weights = net.field("weights")?.pairs("a struct of weights")?;
    let tensors = weights.iter().map(|(name, argument)| read_tensor(name, argument)).collect::<Result<_>>()?;
    let mode = net.field("outputMode")?.choice(&OutputMode::named())?;
    let mut network = assemble(tensors, mode, net.field("resetGate")?.choice(&ResetGate::named())?)?;
    let vector = |name| net.field(name)?.vector().map(|values| values.into_owned());
    network.inputs = Scaling { mean: vector("inputMean")?, scale: vector("inputScale")? };
    let classes = net.field("classes")?;
    network.meaning = match classes.value {
        Value::Cell(..) => {
            named_classes(classes.items().iter().map(|name| name.text().map(String::from)).collect::<Result<_>>()?)
        }
        value if value.is_empty() => {
            Meaning::Values(Scaling { mean: vector("targetMean")?, scale: vector("targetScale")? })
        }
        _ => Meaning::Classes { labels: vector("classes")?, names: Vec::new() },
    };
    network.check().map(|()| network)
}

/// Users may have edited the struct, so all of it is checked.
pub fn from_struct(net: &Argument) -> Result<Network> {
    if !net.field("format").and_then(|format| format.text()).is_ok_and(|format| format == FORMAT) {
        let status = if matches!(net.value, Value::Struct(_)) { Status::BadNetwork } else { Status::WrongClass };
        return Err(net.refuse(status, "a network from swarmfit.traingru or swarmfit.loadgru"));
    }
    read(net).map_err(|error| match error.status {
        Status::HostMemory => error,
        _ => Status::BadNetwork.error(format!("{} is not a sound network. {error}", net.name)),
    })
}

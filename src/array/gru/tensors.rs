//! A network's weights under PyTorch's names.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{Meaning, Network, OutputMode, Reals, ResetGate, Scaling, Shape};
use crate::backend::compile::Precision;
use crate::error::{Result, Status};

pub struct Tensor<'a> {
    /// As in `torch.nn.GRU`, or `head_weight` or `head_bias`.
    pub name: String,
    /// The rows and columns of a matrix, or the length of a vector.
    pub sizes: Vec<usize>,
    /// Row after row.
    pub values: Reals<'a>,
}

fn places(shape: &Shape) -> Vec<(String, Vec<usize>, Range<usize>)> {
    let (hidden, gates, [matrix, biases]) = (shape.hidden, 3 * shape.hidden, shape.head());
    let of_layer = |layer| {
        let place = shape.layer(layer);
        let middle = place.biases.start + gates;
        [
            (format!("weight_ih_l{layer}"), vec![gates, place.inputs], place.input),
            (format!("weight_hh_l{layer}"), vec![gates, hidden], place.recurrent),
            (format!("bias_ih_l{layer}"), vec![gates], place.biases.start..middle),
            (format!("bias_hh_l{layer}"), vec![gates], middle..place.biases.end),
        ]
    };
    let head = [
        ("head_weight".into(), vec![shape.outputs, hidden], matrix),
        ("head_bias".into(), vec![shape.outputs], biases),
    ];
    (0..shape.layers).flat_map(of_layer).chain(head).collect()
}

impl Network {
    pub fn tensors(&self) -> Vec<Tensor<'_>> {
        let tensor = |(name, sizes, range)| Tensor { name, sizes, values: self.weights.part(range) };
        places(&self.shape).into_iter().map(tensor).collect()
    }
}

fn shown(sizes: &[usize]) -> String {
    let sizes: Vec<_> = sizes.iter().map(usize::to_string).collect();
    if sizes.is_empty() { "a scalar".into() } else { sizes.join("x") }
}

/// A network without scaling or classes, which is double if any tensor is. Absent biases are 0, and without a head the
/// outputs are the last layer's state. The caller must `check` it.
pub fn assemble(tensors: Vec<Tensor>, mode: OutputMode, reset: ResetGate) -> Result<Network> {
    let precision = tensors.iter().map(|tensor| tensor.values.precision()).max_by_key(|precision| precision.bytes());
    let mut given = BTreeMap::new();
    for tensor in tensors {
        if let Some(twin) = given.insert(tensor.name.clone(), tensor) {
            return Err(Status::BadValue.expected("The weights", format!("one {}", twin.name), "two"));
        }
    }
    let missing = |name: &str| Status::BadValue.expected("The weights", "those of a GRU", format!("no {name}"));
    let sizes_of = |name: &str| match given.get(name).ok_or_else(|| missing(name))?.sizes[..] {
        [rows, columns] => Ok([rows, columns]),
        ref other => Err(Status::WrongShape.expected(name, "a matrix", shown(other))),
    };
    let ([_, features], [_, hidden]) = (sizes_of("weight_ih_l0")?, sizes_of("weight_hh_l0")?);
    let has_head = given.contains_key("head_weight") || given.contains_key("head_bias");
    let outputs = if has_head { sizes_of("head_weight")?[0] } else { hidden };
    let layers = (0..).take_while(|layer| given.contains_key(&format!("weight_ih_l{layer}"))).count();
    let shape = Shape { features, hidden, layers, outputs, mode, reset };
    shape.check()?;

    let precision = precision.unwrap_or(Precision::Single);
    let mut weights = Reals::zeros(precision, shape.weights())?;
    for (name, sizes, range) in places(&shape) {
        let values = match given.remove(&name) {
            Some(tensor) if tensor.sizes == sizes => tensor.values.converted(precision)?,
            Some(tensor) => return Err(Status::WrongShape.expected(name, shown(&sizes), shown(&tensor.sizes))),
            None if sizes.len() == 1 => continue,
            None if name == "head_weight" => {
                Reals::from_fn(precision, range.len(), |at| f64::from(at % (hidden + 1) == 0))?
            }
            None => return Err(missing(&name)),
        };
        weights.bytes_mut()[range.start * precision.bytes()..][..values.bytes().len()].copy_from_slice(values.bytes());
    }
    if let Some(other) = given.keys().next() {
        let other: String = other.escape_debug().take(80).collect();
        return Err(Status::BadValue.expected(
            "The weights",
            "a one-way GRU's and a linear head's",
            format!("'{other}'"),
        ));
    }
    Ok(Network { shape, weights, inputs: Scaling::none(features), meaning: Meaning::Values(Scaling::none(outputs)) })
}

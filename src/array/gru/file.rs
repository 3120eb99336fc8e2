//! Networks in safetensors files, as the state of a PyTorch module with a `gru` and a linear `head`.
//!
//! Scaling is in four more tensors, where there is any. The rest is in the metadata.

use std::collections::HashMap;
use std::fmt::Display;
use std::io::Read;
use std::path::Path;

use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use sha2::{Digest, Sha256};

use super::network::MAX_WEIGHTS;
use super::{GruTask, Meaning, Network, OutputMode, Reals, ResetGate, Scaling, Tensor, assemble};
use crate::backend::compile::Precision;
use crate::backend::cpu::try_zeroed;
use crate::error::{Error, Result, Status};
use crate::named::Named;
use crate::replace::{replace, resolved, start_of};

const FORMAT: &str = "swarmfit.gru";
const VERSION: &str = "1";
const MAX_HEADER_BYTES: u64 = 32 << 20;
const MAX_FILE_BYTES: u64 = 8 * MAX_WEIGHTS as u64 + 2 * MAX_HEADER_BYTES;
const SCALING_NAMES: [[&str; 2]; 2] = [["input_mean", "input_scale"], ["target_mean", "target_scale"]];

/// What the user says of a file. It must agree with what the file says, and PyTorch's way is the default.
#[derive(Clone, Copy, Default)]
pub struct Assumed {
    pub mode: Option<OutputMode>,
    pub reset: Option<ResetGate>,
    pub task: Option<GruTask>,
}

/// What the checksum covers of the metadata.
const SETTINGS: [&str; 5] = ["output_mode", "reset_gate", "task", "classes", "class_names"];

/// Of the settings, and of the tensors in the order of their names. safetensors itself would not notice a flipped bit.
fn checksum(metadata: &HashMap<String, String>, tensors: &mut [(String, TensorView)]) -> String {
    tensors.sort_by(|a, b| a.0.cmp(&b.0));
    let settings = SETTINGS.iter().filter_map(|key| metadata.get(*key)).map(String::as_bytes);
    let parts = settings.chain(tensors.iter().flat_map(|(name, view)| [name.as_bytes(), view.data()]));
    let digest = parts.fold(Sha256::new(), Sha256::chain_update).finalize();
    digest.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn cannot(verb: &str, path: &Path, reason: impl Display) -> Error {
    Status::FileAccess.expected(
        "The file",
        format!("one that can be {verb}"),
        format!("'{}': {reason}", path.display()),
    )
}

pub fn save(network: &Network, path: &Path) -> Result<()> {
    let mut tensors = network.tensors();
    for Tensor { name, .. } in &mut tensors {
        *name = name.strip_prefix("head_").map_or_else(|| format!("gru.{name}"), |rest| format!("head.{rest}"));
    }
    let mut metadata = vec![
        ("swarmfit_format", FORMAT.into()),
        ("swarmfit_version", VERSION.into()),
        ("output_mode", network.shape.mode.name().into()),
        ("reset_gate", network.shape.reset.name().into()),
    ];
    let (task, targets) = match &network.meaning {
        Meaning::Values(scaling) => (GruTask::Regression, Some(scaling)),
        Meaning::Classes { labels, names } => {
            metadata.push(("classes", serde_json::json!(labels).to_string()));
            metadata.extend((!names.is_empty()).then(|| ("class_names", serde_json::json!(names).to_string())));
            (GruTask::Classification, None)
        }
    };
    metadata.push(("task", task.name().into()));
    for (names, scaling) in SCALING_NAMES.into_iter().zip([Some(&network.inputs), targets]) {
        let Some(Scaling { mean, scale }) = scaling.filter(|scaling| !scaling.is_none()) else { continue };
        for (name, values) in names.into_iter().zip([mean, scale]) {
            tensors.push(Tensor { name: name.into(), sizes: vec![values.len()], values: Reals::Double(values.into()) });
        }
    }
    let mut views: Vec<_> = (tensors.iter())
        .map(|Tensor { name, sizes, values }| {
            let dtype = if values.precision() == Precision::Single { Dtype::F32 } else { Dtype::F64 };
            (name.clone(), TensorView::new(dtype, sizes.clone(), values.bytes()).expect("the sizes are the values'"))
        })
        .collect();
    let mut metadata: HashMap<_, _> = metadata.into_iter().map(|(key, text)| (key.to_string(), text)).collect();
    metadata.insert("swarmfit_sha256".into(), checksum(&metadata, &mut views));
    if metadata.values().map(|text| 2 * text.len() as u64).sum::<u64>() > MAX_HEADER_BYTES - (1 << 20) {
        return Err(Status::TooLarge.expected("The classes and their names", "at most 15 MiB of text", "more"));
    }
    let bytes = safetensors::serialize(views, Some(metadata)).map_err(|error| cannot("written", path, error))?;
    // A safetensors file begins with eight bytes of length and a JSON object.
    let start = start_of(path, 9).map_err(|error| cannot("written", path, error))?;
    if !matches!(start[..], [] | [_, _, _, _, 0, 0, 0, 0, b'{']) {
        let path = path.display();
        return Err(Status::FileExists.error(format!("'{path}' exists, and holds no network. Choose another name.")));
    }
    resolved(path).and_then(|path| replace(&path, &bytes)).map_err(|error| cannot("written", path, error))
}

fn refusal(path: &Path, reason: impl Display) -> Error {
    Status::NetworkFile.error(format!("'{}' cannot be loaded as a GRU. {reason}", path.display()))
}

/// The sizes are checked before anything large is read.
fn read_whole(path: &Path) -> Result<Vec<u8>> {
    let failed = |error| cannot("read", path, error);
    let facts = std::fs::metadata(path).map_err(failed)?;
    if !facts.is_file() {
        return Err(cannot("read", path, "it is not a plain file"));
    } else if facts.len() > MAX_FILE_BYTES {
        return Err(refusal(
            path,
            format!("It has {} MiB, and the limit is {}.", facts.len() >> 20, MAX_FILE_BYTES >> 20),
        ));
    }
    let (mut file, mut start) = (std::fs::File::open(path).map_err(failed)?, [0; 8]);
    if file.read_exact(&mut start).is_err() || u64::from_le_bytes(start) > MAX_HEADER_BYTES.min(facts.len()) {
        return Err(refusal(path, "It is not a safetensors file. Convert one from torch.save with safetensors.torch."));
    }
    let mut bytes = try_zeroed("The file", facts.len() as usize)?;
    (&start[..]).chain(file).read_exact(&mut bytes).map_err(failed)?;
    Ok(bytes)
}

fn from_half(bits: u16) -> f64 {
    let (exponent, fraction) = (i32::from(bits >> 10 & 31), f64::from(bits & 1023));
    let size = match exponent {
        0 => fraction * 2f64.powi(-24),
        31 => f64::NAN,
        _ => (1024.0 + fraction) * 2f64.powi(exponent - 25),
    };
    if bits >> 15 == 0 { size } else { -size }
}

fn values_of(name: &str, view: &TensorView) -> Result<Reals<'static>> {
    let (bytes, count) = (view.data(), view.shape().iter().product());
    let half = |at: usize| u16::from_le_bytes([bytes[2 * at], bytes[2 * at + 1]]);
    let precision = match view.dtype() {
        Dtype::F32 => Precision::Single,
        Dtype::F64 => Precision::Double,
        Dtype::F16 => return Reals::from_fn(Precision::Single, count, |at| from_half(half(at))),
        Dtype::BF16 => {
            return Reals::from_fn(Precision::Single, count, |at| f32::from_bits(u32::from(half(at)) << 16).into());
        }
        other => return Err(Status::WrongClass.expected(name.escape_debug(), "F16, BF16, F32 or F64", other)),
    };
    let mut values = Reals::zeros(precision, count)?;
    values.bytes_mut().copy_from_slice(bytes);
    Ok(values)
}

/// The file's own word, or else the assumed variant, or else the first.
fn setting<T: Named + PartialEq>(
    metadata: &HashMap<String, String>,
    [key, option]: [&str; 2],
    assumed: Option<T>,
) -> Result<T> {
    let Some(word) = metadata.get(key) else { return Ok(assumed.unwrap_or(T::VARIANTS[0])) };
    match (T::VARIANTS.iter().find(|variant| variant.name() == word), assumed) {
        (None, _) => {
            let names: Vec<_> = T::VARIANTS.iter().map(|variant| variant.name()).collect();
            Err(Status::BadValue.expected(key, names.join(" or "), "another word"))
        }
        (Some(&own), Some(other)) if own != other => {
            Err(Status::BadValue.expected(option, format!("the file's '{word}'"), format!("'{}'", other.name())))
        }
        (Some(&own), _) => Ok(own),
    }
}

fn list<T: serde::de::DeserializeOwned>(metadata: &HashMap<String, String>, key: &str) -> Result<Option<Vec<T>>> {
    let parsed = metadata.get(key).map(|text| serde_json::from_str(text)).transpose();
    parsed.map_err(|error| Status::BadValue.expected(key, "a list in JSON", error))
}

fn parse(bytes: &[u8], assumed: Assumed) -> Result<Network> {
    let damaged = |error| Status::NetworkFile.error(format!("It is damaged, or no safetensors file: {error}."));
    let metadata = SafeTensors::read_metadata(bytes).map_err(damaged)?.1.metadata().clone().unwrap_or_default();
    let mut views = SafeTensors::deserialize(bytes).map_err(damaged)?.tensors();
    if metadata.get("swarmfit_version").is_some_and(|version| version != VERSION) {
        return Err(Status::NetworkFile.error("It is from a later release of swarmfit."));
    }
    let sum = checksum(&metadata, &mut views);
    if metadata.get("swarmfit_sha256").is_some_and(|stated| *stated != sum) {
        let advice = "If you changed it yourself, leave swarmfit_sha256 out of its metadata.";
        return Err(Status::NetworkFile.error(format!("It is damaged: its checksum is wrong. {advice}")));
    }
    let (mut tensors, mut vectors) = (Vec::new(), HashMap::new());
    for (name, view) in &views {
        // The modules may have any names.
        let (values, own) = (values_of(name, view)?, name.rsplit('.').next().unwrap_or_default());
        match own {
            _ if SCALING_NAMES.as_flattened().contains(&own) => drop(vectors.insert(own, values.iter().collect())),
            "weight" | "bias" => {
                tensors.push(Tensor { name: format!("head_{own}"), sizes: view.shape().into(), values })
            }
            _ => tensors.push(Tensor { name: own.into(), sizes: view.shape().into(), values }),
        }
    }
    let mode = setting(&metadata, ["output_mode", "OutputMode"], assumed.mode)?;
    let reset = setting(&metadata, ["reset_gate", "ResetGate"], assumed.reset)?;
    let mut network = assemble(tensors, mode, reset)?;
    let mut scaling = |[mean, scale]: [&str; 2], columns| {
        let none = Scaling::none(columns);
        Scaling { mean: vectors.remove(mean).unwrap_or(none.mean), scale: vectors.remove(scale).unwrap_or(none.scale) }
    };
    let outputs = network.shape.outputs;
    network.inputs = scaling(SCALING_NAMES[0], network.shape.features);
    network.meaning = match setting(&metadata, ["task", "Task"], assumed.task)? {
        GruTask::Regression => Meaning::Values(scaling(SCALING_NAMES[1], outputs)),
        GruTask::Classification => Meaning::Classes {
            labels: list(&metadata, "classes")?.unwrap_or_else(|| (0..outputs).map(|label| label as f64).collect()),
            names: list(&metadata, "class_names")?.unwrap_or_default(),
        },
    };
    network.check().map(|()| network)
}

pub fn load(path: &Path, assumed: Assumed) -> Result<Network> {
    let blame = |error: Error| if error.status == Status::HostMemory { error } else { refusal(path, error) };
    parse(&read_whole(path)?, assumed).map_err(blame)
}

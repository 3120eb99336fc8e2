//! Recurrent networks: their data, their handle and their files.

mod predict;
mod train;

use std::ffi::{CString, c_char, c_void};
use std::ptr::null;

use strum::VariantArray;

use super::arrays::check_pointer;
use super::boundary::{Versioned, borrow, c_string, guarded, hand_over, optional_array, path, take_back, variant};
use crate::array::gru::{self, Assumed, Epoch, GruTask, Meaning, Network, Reals, Sequences, Trained};
use crate::backend::Device;
use crate::backend::compile::Precision;
use crate::backend::gpu::Ticket;
use crate::error::{Result, Status, check_count};

/// Sequences that lie end to end, with the values of a step together, as in `float x[count][steps][columns]`. They are
/// read in place.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct swarmfit_sequences {
    /// floats or doubles.
    pub values: *const c_void,
    pub count: u64,
    /// Of each sequence, unless `lengths` gives them one by one, on the host.
    pub steps: u64,
    pub lengths: *const u64,
    pub columns: u64,
    /// A swarmfit_precision.
    pub precision: i32,
    /// Nonzero for a pointer to the first GPU's memory, as from cudaMalloc. Your writes to it must have ended.
    pub on_device: i32,
}

impl swarmfit_sequences {
    unsafe fn read<'a>(sequences: *const Self, name: &'static str) -> Result<Sequences<'a>> {
        // SAFETY: the header's rules, and `check_pointer` refuses null and what is not aligned.
        unsafe {
            let &Self { values, count, steps, lengths, columns, precision, on_device } = borrow(sequences, name)?;
            check_count(Status::TooLarge, &format!("The count of {name}"), count, 0..=1 << 28)?;
            let (precision, own) =
                (variant(precision, Precision::VARIANTS, "precision")?, optional_array(lengths, count, "lengths")?);
            let lengths = (0..count as usize).map(|number| own.map_or(steps, |own| own[number]));
            if on_device != 0 {
                return Sequences::on_device(name, lengths, columns, (values as u64, precision));
            }
            Sequences::new(name, lengths, columns, |count| match precision {
                _ if count == 0 => Reals::zeros(precision, 0),
                Precision::Single => check_pointer::<f32>(values, count, name)
                    .map(|()| Reals::Single(std::slice::from_raw_parts(values.cast(), count).into())),
                Precision::Double => check_pointer::<f64>(values, count, name)
                    .map(|()| Reals::Double(std::slice::from_raw_parts(values.cast(), count).into())),
            })
        }
    }
}

/// A network, and how it was trained. For a loaded one all from `epochs` on is 0 or empty.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct swarmfit_gru_view {
    pub size: usize,
    pub features: u64,
    pub hidden_units: u64,
    pub layers: u64,
    pub outputs: u64,
    /// A swarmfit_output_mode, a swarmfit_reset_gate, a swarmfit_gru_task and a swarmfit_precision.
    pub output_mode: i32,
    pub reset_gate: i32,
    pub task: i32,
    pub precision: i32,
    /// In that precision and in PyTorch's order: weight_ih, weight_hh, bias_ih and bias_hh of each layer, and then the
    /// head's weight and bias.
    pub weights: *const c_void,
    pub weight_count: u64,
    pub input_mean: *const f64,
    pub input_scale: *const f64,
    /// For each output. These two are NULL for a classifier, and `classes` is NULL for others.
    pub target_mean: *const f64,
    pub target_scale: *const f64,
    pub classes: *const f64,
    pub epochs: u64,
    /// For each epoch. Without validation its losses are NaN.
    pub loss: *const f64,
    pub validation_loss: *const f64,
    pub epoch_seconds: *const f64,
    /// The epoch whose weights these are.
    pub kept_epoch: u64,
    /// The sequences that `validation_share` held out, from 0.
    pub held_out: *const u32,
    pub held_out_count: u64,
    pub seconds: f64,
    pub forward_seconds: f64,
    pub loss_seconds: f64,
    pub backward_seconds: f64,
    pub update_seconds: f64,
    pub transfer_seconds: f64,
    pub seed: u64,
    pub message: *const c_char,
    /// What multiplied the large matrices: "cuBLAS", "swarmfit" or "gemm".
    pub products: *const c_char,
    /// A swarmfit_gru_exit, and the swarmfit_device that trained it.
    pub exit_flag: i32,
    pub device: i32,
}

// SAFETY: it is repr(C), starts with its size and holds only numbers and raw pointers.
unsafe impl Versioned for swarmfit_gru_view {}

/// A network. It never changes, so several threads may use it at once.
pub struct swarmfit_gru {
    network: Network,
    ticket: Ticket,
    view: swarmfit_gru_view,
    /// What the view points into, beside the network.
    _owned: ([Vec<f64>; 3], Vec<u32>, [CString; 2]),
}

impl swarmfit_gru {
    fn new(network: Network) -> Self {
        let shape = network.shape;
        let (task, [target_mean, target_scale, classes]) = match &network.meaning {
            Meaning::Values(scaling) => (GruTask::Regression, [scaling.mean.as_ptr(), scaling.scale.as_ptr(), null()]),
            Meaning::Classes { labels, .. } => (GruTask::Classification, [null(), null(), labels.as_ptr()]),
        };
        let view = swarmfit_gru_view {
            features: shape.features as u64,
            hidden_units: shape.hidden as u64,
            layers: shape.layers as u64,
            outputs: shape.outputs as u64,
            output_mode: shape.mode as i32,
            reset_gate: shape.reset as i32,
            task: task as i32,
            precision: network.precision() as i32,
            weights: network.weights.bytes().as_ptr().cast(),
            weight_count: shape.weights() as u64,
            input_mean: network.inputs.mean.as_ptr(),
            input_scale: network.inputs.scale.as_ptr(),
            target_mean,
            target_scale,
            classes,
            message: c"".as_ptr(),
            products: c"".as_ptr(),
            // SAFETY: `Versioned` promises that any bits are valid.
            ..unsafe { std::mem::zeroed() }
        };
        Self { network, ticket: Ticket::fresh(), view, _owned: Default::default() }
    }

    fn trained(trained: Trained) -> Self {
        let Trained { history, times, held_out, .. } = trained;
        let each = |value: fn(&Epoch) -> f64| history.iter().map(value).collect::<Vec<_>>();
        let columns = [each(|epoch| epoch.loss), each(|epoch| epoch.validation_loss), each(|epoch| epoch.seconds)];
        let (texts, plain) = ([&trained.message, trained.products].map(c_string), Self::new(trained.network));
        let view = swarmfit_gru_view {
            epochs: history.len() as u64,
            loss: columns[0].as_ptr(),
            validation_loss: columns[1].as_ptr(),
            epoch_seconds: columns[2].as_ptr(),
            kept_epoch: trained.kept_epoch as u64,
            held_out: held_out.as_ptr(),
            held_out_count: held_out.len() as u64,
            seconds: trained.seconds,
            forward_seconds: times.forward,
            loss_seconds: times.loss,
            backward_seconds: times.backward,
            update_seconds: times.update,
            transfer_seconds: times.transfer,
            seed: trained.seed,
            message: texts[0].as_ptr(),
            products: texts[1].as_ptr(),
            exit_flag: trained.exit as i32,
            device: Device::from(trained.backend) as i32,
            ..plain.view
        };
        Self { view, _owned: (columns, held_out, texts), ..plain }
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_gru_describe(
    gru: *const swarmfit_gru,
    view: *mut swarmfit_gru_view,
    size: usize,
) -> Status {
    // SAFETY: the header's rules.
    guarded(|| unsafe { borrow(gru, "gru")?.view.write_to(view, size, "view") })
}

/// Writes a safetensors file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_gru_save(gru: *const swarmfit_gru, file: *const c_char) -> Status {
    // SAFETY: the header's rules.
    guarded(|| unsafe { gru::save(&borrow(gru, "gru")?.network, &path(file, "file")?) })
}

/// Reads one. The three settings are for a file that does not state them; -1 leaves each to the file, or else takes
/// the first of its enum.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_gru_load(
    file: *const c_char,
    output_mode: i32,
    reset_gate: i32,
    task: i32,
    gru: *mut *mut swarmfit_gru,
) -> Status {
    fn stated<T: VariantArray + Copy>(number: i32, name: &str) -> Result<Option<T>> {
        (number != -1).then(|| variant(number, T::VARIANTS, name)).transpose()
    }
    guarded(|| {
        let assumed = Assumed {
            mode: stated(output_mode, "output_mode")?,
            reset: stated(reset_gate, "reset_gate")?,
            task: stated(task, "task")?,
        };
        // SAFETY: the header's rules.
        unsafe { hand_over(gru, "gru", || gru::load(&path(file, "file")?, assumed).map(swarmfit_gru::new)) }
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_gru_free(gru: *mut swarmfit_gru) -> Status {
    // SAFETY: the header's rules.
    unsafe { take_back(gru) }
}

//! Training a network.

use std::ffi::{c_char, c_int, c_void};
use std::ptr::{null, null_mut};

use strum::VariantArray;

use super::{swarmfit_gru, swarmfit_sequences};
use crate::array::gru::{Epoch, Examples, GruOptimizer, GruTask, Options, OutputMode, ResetGate, Trainer};
use crate::backend::NEVER;
use crate::backend::compile::Precision;
use crate::capi::arrays::execution;
use crate::capi::boundary::{
    Versioned, guarded, hand_over, path, poller, set_warnings, swarmfit_interrupt_callback, variant,
};
use crate::error::{Result, Status};
use crate::rng::fresh_seed;

/// Called after each epoch, which counts from 1. Nonzero ends the training, and its network is still returned. It must
/// not call swarmfit.
pub type swarmfit_epoch_callback =
    Option<unsafe extern "C" fn(context: *mut c_void, epoch: u64, loss: f64, validation_loss: f64) -> c_int>;

/// The options of swarmfit.traingru.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct swarmfit_gru_options {
    pub size: usize,
    /// A network to go on from, or NULL. With one, the next eight are not read.
    pub network: *const swarmfit_gru,
    pub hidden_units: u64,
    pub layers: u64,
    /// A swarmfit_output_mode, a swarmfit_reset_gate, a swarmfit_gru_task and a swarmfit_precision.
    pub output_mode: i32,
    pub reset_gate: i32,
    pub task: i32,
    pub precision: i32,
    pub scale_inputs: i32,
    pub scale_targets: i32,
    pub epochs: u64,
    pub batch_size: u64,
    pub shuffle: i32,
    /// A swarmfit_gru_optimizer.
    pub optimizer: i32,
    pub learn_rate: f64,
    pub learn_rate_decay: f64,
    pub momentum: f64,
    pub weight_decay: f64,
    pub gradient_clip: f64,
    /// Both or neither. Without them, `validation_share` of x is held out.
    pub validation_x: *const swarmfit_sequences,
    pub validation_y: *const swarmfit_sequences,
    pub validation_share: f64,
    pub patience: u64,
    /// In seconds.
    pub max_time: f64,
    /// NULL takes the checkpoint's, or else draws one from the operating system.
    pub seed: *const u64,
    pub checkpoint: *const c_char,
    pub checkpoint_interval: f64,
    /// A swarmfit_device.
    pub device: i32,
    pub allow_tf32: i32,
    /// 0 leaves each of these two to the library. The second is the most that the data may take on the GPU.
    pub threads: u64,
    pub slab_bytes: u64,
    pub on_epoch: swarmfit_epoch_callback,
    pub interrupted: swarmfit_interrupt_callback,
    /// For both.
    pub context: *mut c_void,
}

// SAFETY: it is repr(C), starts with its size and holds only numbers and raw pointers.
unsafe impl Versioned for swarmfit_gru_options {}

fn defaults() -> swarmfit_gru_options {
    let usual = Options::default();
    swarmfit_gru_options {
        size: size_of::<swarmfit_gru_options>(),
        network: null(),
        hidden_units: usual.hidden,
        layers: usual.layers,
        output_mode: usual.mode as i32,
        reset_gate: usual.reset as i32,
        task: usual.task as i32,
        precision: usual.precision as i32,
        scale_inputs: usual.scales_inputs.into(),
        scale_targets: usual.scales_targets.into(),
        epochs: usual.epochs,
        batch_size: usual.batch_size,
        shuffle: usual.shuffles.into(),
        optimizer: usual.optimizer as i32,
        learn_rate: usual.learn_rate,
        learn_rate_decay: usual.learn_rate_decay,
        momentum: usual.momentum,
        weight_decay: usual.weight_decay,
        gradient_clip: usual.gradient_clip,
        validation_x: null(),
        validation_y: null(),
        validation_share: usual.validation_share,
        patience: usual.patience,
        max_time: usual.max_seconds,
        seed: null(),
        checkpoint: null(),
        checkpoint_interval: usual.checkpoint_interval,
        device: usual.launch.device as i32,
        allow_tf32: usual.allows_tf32.into(),
        threads: 0,
        slab_bytes: 0,
        on_epoch: None,
        interrupted: None,
        context: null_mut(),
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_gru_options_init(options: *mut swarmfit_gru_options, size: usize) -> Status {
    // SAFETY: the header's rules.
    guarded(|| unsafe { defaults().write_to(options, size, "options") })
}

unsafe fn read_options(given: &swarmfit_gru_options) -> Result<Options> {
    let execution = execution(given.device, given.threads, given.slab_bytes, NEVER)?;
    // SAFETY: the header's rules.
    let (seed, start, checkpoint) = unsafe {
        let checkpoint = (!given.checkpoint.is_null()).then(|| path(given.checkpoint, "checkpoint"));
        (given.seed.as_ref(), given.network.as_ref(), checkpoint.transpose()?)
    };
    let options = Options {
        epochs: given.epochs,
        batch_size: given.batch_size,
        shuffles: given.shuffle != 0,
        optimizer: variant(given.optimizer, GruOptimizer::VARIANTS, "optimizer")?,
        learn_rate: given.learn_rate,
        learn_rate_decay: given.learn_rate_decay,
        momentum: given.momentum,
        weight_decay: given.weight_decay,
        gradient_clip: given.gradient_clip,
        validation_share: given.validation_share,
        patience: given.patience,
        max_seconds: given.max_time,
        seed: seed.map_or_else(fresh_seed, |&seed| seed),
        is_seed_given: seed.is_some(),
        checkpoint,
        checkpoint_interval: given.checkpoint_interval,
        launch: execution.launch,
        allows_tf32: given.allow_tf32 != 0,
        slab_bytes: execution.slab_bytes,
        ..Options::default()
    };
    if let Some(start) = start {
        return Ok(options.continuing(start.network.clone()));
    }
    Ok(Options {
        hidden: given.hidden_units,
        layers: given.layers,
        mode: variant(given.output_mode, OutputMode::VARIANTS, "output_mode")?,
        reset: variant(given.reset_gate, ResetGate::VARIANTS, "reset_gate")?,
        task: variant(given.task, GruTask::VARIANTS, "task")?,
        precision: variant(given.precision, Precision::VARIANTS, "precision")?,
        scales_inputs: given.scale_inputs != 0,
        scales_targets: given.scale_targets != 0,
        ..options
    })
}

/// Trains a network. `y` has one step for each sequence of `x`, or as many as that has; a classifier's has one column,
/// of labels. A diverging loss is a warning, and the network then has the last good weights.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_gru_new(
    x: *const swarmfit_sequences,
    y: *const swarmfit_sequences,
    options: *const swarmfit_gru_options,
    gru: *mut *mut swarmfit_gru,
) -> Status {
    // SAFETY: the header's rules.
    guarded(|| unsafe {
        hand_over(gru, "gru", || {
            let given = defaults().overlaid_with(options)?;
            let read = |[x, y]: [_; 2], [x_name, y_name]: [_; 2]| {
                Ok(Examples { x: swarmfit_sequences::read(x, x_name)?, y: swarmfit_sequences::read(y, y_name)? })
            };
            let pair = [given.validation_x, given.validation_y];
            let validation = (pair != [null(); 2]).then(|| read(pair, ["validation_x", "validation_y"])).transpose()?;
            let interrupt = poller(given.interrupted, given.context);
            let watcher = |history: &[Epoch]| {
                let (epoch, last) = (history.len() as u64, history[history.len() - 1]);
                given
                    .on_epoch
                    .is_none_or(|on_epoch| on_epoch(given.context, epoch, last.loss, last.validation_loss) == 0)
            };
            let trainer = Trainer::new(read([x, y], ["x", "y"])?, validation, read_options(&given)?, &interrupt)?;
            let trained = trainer.finish(&watcher, &interrupt)?;
            set_warnings(trained.warnings.clone());
            Ok(swarmfit_gru::trained(trained))
        })
    })
}

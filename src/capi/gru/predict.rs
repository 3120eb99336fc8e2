//! A network's outputs.

use std::ffi::c_void;
use std::ptr::null_mut;

use super::{swarmfit_gru, swarmfit_sequences};
use crate::array::gru::{Destination, Reals, Request, predict};
use crate::backend::Device;
use crate::backend::compile::Precision;
use crate::capi::arrays::{check_pointer, execution};
use crate::capi::boundary::{Versioned, borrow, guarded, nonzero, poller, swarmfit_interrupt_callback};
use crate::error::{Result, Status};

/// The options of swarmfit.predictgru.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct swarmfit_gru_predict_options {
    pub size: usize,
    /// Unless NULL: [count][layers][hidden_units] on the host, in the network's precision. The sequences start from
    /// these states, and leave their last there.
    pub states: *mut c_void,
    /// Nonzero if the outputs go to the GPU's memory.
    pub result_on_device: i32,
    pub allow_tf32: i32,
    /// A swarmfit_device. Unless it is NULL, `used_device` gets the one that ran.
    pub device: i32,
    pub used_device: *mut i32,
    /// 0 leaves each of these three to the library. The last is the most that one slab may take on the GPU.
    pub batch_size: u64,
    pub threads: u64,
    pub slab_bytes: u64,
    pub interrupted: swarmfit_interrupt_callback,
    pub context: *mut c_void,
}

// SAFETY: it is repr(C), starts with its size and holds only numbers and raw pointers.
unsafe impl Versioned for swarmfit_gru_predict_options {}

const DEFAULTS: swarmfit_gru_predict_options = swarmfit_gru_predict_options {
    size: size_of::<swarmfit_gru_predict_options>(),
    states: null_mut(),
    result_on_device: 0,
    allow_tf32: 0,
    device: Device::Auto as i32,
    used_device: null_mut(),
    batch_size: 0,
    threads: 0,
    slab_bytes: 0,
    interrupted: None,
    context: null_mut(),
};

#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_gru_predict_options_init(
    options: *mut swarmfit_gru_predict_options,
    size: usize,
) -> Status {
    // SAFETY: the header's rules.
    guarded(|| unsafe { DEFAULTS.write_to(options, size, "options") })
}

unsafe fn bytes_of<'a>(values: *mut c_void, count: usize, precision: Precision, name: &str) -> Result<&'a mut [u8]> {
    match precision {
        _ if count == 0 => return Ok(&mut []),
        Precision::Single => check_pointer::<f32>(values, count, name)?,
        Precision::Double => check_pointer::<f64>(values, count, name)?,
    }
    // SAFETY: the header's rules.
    Ok(unsafe { std::slice::from_raw_parts_mut(values.cast(), count * precision.bytes()) })
}

/// Writes a row of outputs for each sequence or each step, in the network's precision: values in the targets' units, or
/// the probabilities of the classes. After an error they may be partly written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_gru_predict(
    gru: *const swarmfit_gru,
    x: *const swarmfit_sequences,
    options: *const swarmfit_gru_predict_options,
    outputs: *mut c_void,
) -> Status {
    // SAFETY: the header's rules.
    guarded(|| unsafe {
        let (swarmfit_gru { network, ticket, .. }, given) = (borrow(gru, "gru")?, DEFAULTS.overlaid_with(options)?);
        let (x, precision) = (swarmfit_sequences::read(x, "x")?, network.precision());
        let out = match given.result_on_device {
            0 => Destination::Host(bytes_of(outputs, network.output_count(&x), precision, "outputs")?),
            _ => Destination::Device(outputs as u64),
        };
        let (count, mut states) = (x.count() * network.shape.state_size(), None);
        if !given.states.is_null() {
            let own = bytes_of(given.states, count, precision, "states")?;
            states.insert(Reals::zeros(precision, count)?).bytes_mut().copy_from_slice(own);
        }
        let interrupt = poller(given.interrupted, given.context);
        let request = Request {
            execution: execution(given.device, given.threads, given.slab_bytes, &interrupt)?,
            batch_size: nonzero(given.batch_size),
            allows_tf32: given.allow_tf32 != 0,
            ticket: Some(*ticket),
        };
        let backend = predict(network, &x, out, states.as_mut(), &request)?;
        if let Some(states) = states {
            bytes_of(given.states, count, precision, "states")?.copy_from_slice(states.bytes());
        }
        if !given.used_device.is_null() {
            given.used_device.write(Device::from(backend) as i32);
        }
        Ok(())
    })
}

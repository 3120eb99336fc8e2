//! One step of the optimizer, as both back ends receive it.

/// One step of the optimizer. It is part of `Update` in kernels/gru/batch.cu.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Step {
    pub is_adam: u64,
    /// With Adam's correction of the first moment.
    pub rate: f64,
    pub memory: f64,
    pub square_memory: f64,
    pub square_correction: f64,
    pub epsilon: f64,
    pub weight_decay: f64,
    pub clip: f64,
}

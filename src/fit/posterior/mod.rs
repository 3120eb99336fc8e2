//! The posterior: parameter sets drawn in proportion to the prior times the likelihood.
//!
//! | Data and model | Method |
//! |---|---|
//! | A mean, from a model without randomness | `tempering`: sequential Monte Carlo on the model itself |
//! | A mean, or many samples, from a random model | The same on an emulator, which `emulation` refines in rounds |
//! | A few samples | `nearness`: importance sampling, by the repetitions that fall near each |
//!
//! Each method makes two independent runs, which must agree.

mod alignments;
mod bands;
mod boxes;
mod combinations;
mod draws;
mod emulation;
mod evidence;
mod extension;
mod gaps;
mod hamiltonian;
pub mod leapfrog;
mod likelihood;
mod logarithms;
mod missed;
mod mixture;
mod modes;
mod nearness;
mod pipeline;
mod population;
mod result;
mod review;
mod rounds;
mod source;
mod space;
mod summary;
mod tempering;
mod weights;

pub use bands::Bands;
pub use combinations::Quantity;
pub use draws::SamplingMethod;
pub use pipeline::{check, sample};
pub use result::{Marginal, Posterior};

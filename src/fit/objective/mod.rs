//! What a fit minimises. Each objective has a file.

mod cost;
mod deviance;
mod interface;
mod least_squares;
mod parts;
mod trial;

pub use cost::{CostQueue, UserCost};
pub use deviance::Deviance;
pub use interface::Objective;
pub use least_squares::LeastSquares;
pub use trial::{Curve, LossEstimate, Trial};

//! The noise of the data, judged from the residuals.
//!
//! A least-squares value errs by u'e, where e is the noise and u follows from the Jacobian. Its variance is u'Vu, and V
//! is taken as
//!
//! V = level * S R S + w C.
//!
//! S is diagonal, and lets the noise grow with the signal. R correlates it in time. C is the covariance of the model's
//! own runs, and w is 1 over the number of them in the data. Each has several candidates. They are weighed by their
//! restricted likelihood, which allows for the part of the noise that the fit has absorbed (Patterson and Thompson,
//! Biometrika 58, 1971). An interval is a quantile of the mixture over them, which for plain noise is Student's t.

mod cosines;
mod model;
mod runs;
mod shape;
mod shares;
mod spectrum;
mod trace;

pub use model::NoiseModel;
pub use runs::Runs;
pub use shape::autocorrelation;

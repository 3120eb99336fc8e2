//! How a swarm moves. With fresh uniform r1 and r2 for each component:
//!
//! ```text
//! v = constriction * (inertia * v + self_weight * r1 * (own best - x) + social_weight * r2 * (neighbours' best - x))
//! ```

use strum::{IntoStaticStr, VariantArray};

use crate::error::{Result, Status, check_count, check_finite, check_within, exact};

/// A set of defaults for the rule.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Variant {
    /// MATLAB's: the neighbourhood and the inertia follow the swarm's success.
    Adaptive = 1,
    /// That of Eberhart and Shi (Proc. CEC 2000).
    Constricted = 2,
    /// Draws its random factors along the principal axes of the best points, so that it follows a slanting valley.
    Rotating = 3,
}

/// Whose best point a particle follows.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Neighborhood {
    /// The best of some others, drawn anew for each move. There are more of them while the swarm finds nothing.
    Adaptive = 1,
    Global = 2,
    /// The best of itself and the two beside it.
    Ring = 3,
}

/// What is `None` follows the variant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SwarmOptions {
    pub variant: Variant,
    pub neighborhood: Option<Neighborhood>,
    pub min_neighbors_fraction: Option<f64>,
    pub constriction: Option<f64>,
    /// At the first move and at the last; linear in between.
    pub inertia: Option<[f64; 2]>,
    /// The moves over which `inertia` changes. By default they are all of the run's.
    pub inertia_moves: Option<u64>,
    /// The ends between which the inertia adapts.
    pub inertia_range: Option<[f64; 2]>,
    pub self_weight: Option<f64>,
    pub social_weight: Option<f64>,
    /// As a share of each parameter's starting range.
    pub velocity_limit: Option<f64>,
}

#[derive(Clone, Copy)]
pub enum Inertia {
    Linear([f64; 2]),
    Adaptive([f64; 2]),
}

#[derive(Clone, Copy)]
pub struct Rule {
    pub neighborhood: Neighborhood,
    pub min_neighbors_fraction: f64,
    pub constriction: f64,
    pub inertia: Inertia,
    pub self_weight: f64,
    pub social_weight: f64,
    pub velocity_limit: f64,
    /// The most of its speed that a particle keeps when it turns at a bound.
    pub rebound: f64,
}

impl SwarmOptions {
    pub fn new(variant: Variant) -> Self {
        Self {
            variant,
            neighborhood: None,
            min_neighbors_fraction: None,
            constriction: None,
            inertia: None,
            inertia_moves: None,
            inertia_range: None,
            self_weight: None,
            social_weight: None,
            velocity_limit: None,
        }
    }

    pub(super) fn rule(&self) -> Rule {
        let (neighborhood, constriction, inertia, weights, velocity_limit, rebound) = match self.variant {
            Variant::Adaptive => {
                (Neighborhood::Adaptive, 1.0, Inertia::Adaptive([0.1, 1.1]), [1.49; 2], f64::INFINITY, 0.0)
            }
            Variant::Constricted => (Neighborhood::Global, 0.729, Inertia::Linear([1.0; 2]), [2.05; 2], 0.5, 0.5),
            Variant::Rotating => (Neighborhood::Adaptive, 1.0, Inertia::Linear([0.45; 2]), [1.5, 1.7], 0.5, 0.5),
        };
        let given_inertia = self.inertia.map(Inertia::Linear).or(self.inertia_range.map(Inertia::Adaptive));
        Rule {
            neighborhood: self.neighborhood.unwrap_or(neighborhood),
            min_neighbors_fraction: self.min_neighbors_fraction.unwrap_or(if self.variant == Variant::Rotating {
                0.15
            } else {
                0.25
            }),
            constriction: self.constriction.unwrap_or(constriction),
            inertia: given_inertia.unwrap_or(inertia),
            self_weight: self.self_weight.unwrap_or(weights[0]),
            social_weight: self.social_weight.unwrap_or(weights[1]),
            velocity_limit: self.velocity_limit.unwrap_or(velocity_limit),
            rebound,
        }
    }

    pub fn has_adaptive_neighborhood(&self) -> bool {
        self.rule().neighborhood == Neighborhood::Adaptive
    }

    pub fn check(&self) -> Result<()> {
        let rule = self.rule();
        check_within("MinNeighborsFraction", rule.min_neighbors_fraction, 0.0..=1.0)?;
        check_within("Constriction", rule.constriction, 0.0..=1.0)?;
        check_within("VelocityLimit", rule.velocity_limit, 1e-12..=f64::INFINITY)?;
        check_count(Status::BadValue, "InertiaIterations", self.inertia_moves.unwrap_or(1), 1..=u64::MAX)?;
        check_finite("SelfAdjustmentWeight", &self.self_weight)?;
        check_finite("SocialAdjustmentWeight", &self.social_weight)?;
        check_finite("Inertia", self.inertia.iter().flatten())?;
        check_finite("InertiaRange", self.inertia_range.iter().flatten())?;
        match (self.inertia_range, self.inertia) {
            (Some(_), Some(_)) => {
                Err(Status::BadValue.expected("The inertia", "set by InertiaRange or Inertia", "both"))
            }
            (_, None) if self.inertia_moves.is_some() => {
                Err(Status::BadValue.expected("InertiaIterations", "given with Inertia", "it alone"))
            }
            (Some([a, b]), _) if a * b < 0.0 => {
                Err(Status::BadValue.expected("InertiaRange", "of one sign", format!("[{} {}]", exact(a), exact(b))))
            }
            _ => Ok(()),
        }
    }
}

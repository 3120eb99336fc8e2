//! What decides the course of a search.

use strum::{IntoStaticStr, VariantArray};

use super::methods::{GeneticOptions, SwarmOptions, Variant};
use super::{LinearConstraint, SearchSpace};
use crate::checkpoint::Identity;
use crate::error::{Result, Status, check_count, check_finite, check_within};
use crate::named::Named;

/// Past this many coordinates no method keeps a full matrix of them.
pub const MAX_DENSE_DIMENSIONS: usize = 300;
/// A trial of differential evolution is made from its parent, a leader and two other members.
pub const LEAST_EVOLUTION_SIZE: usize = 4;
const MAX_SIZE: u64 = 1_000_000;
/// Points times parameters.
const MAX_VALUES: u64 = 1 << 26;

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum SearchMethod {
    /// A portfolio of the others.
    Auto = 0,
    Pso = 1,
    Cmaes = 2,
    De = 3,
    Ga = 4,
    /// Local, for a smooth objective.
    Sqp = 5,
    /// Local, for any objective without noise.
    Pattern = 6,
}

impl SearchMethod {
    pub fn is_local(self) -> bool {
        matches!(self, Self::Sqp | Self::Pattern)
    }
}

#[derive(Clone, Debug)]
pub struct SearchSettings {
    pub method: SearchMethod,
    /// Of every population. By default each run's suits its method.
    pub size: Option<u64>,
    pub swarm: SwarmOptions,
    pub genetic: GeneticOptions,
    /// End to end. They are brought within the bounds and evaluated first.
    pub initial_points: Vec<f64>,
    pub linear: Vec<LinearConstraint>,
    pub constraint_tolerance: f64,
    /// How many runs may follow one that has converged. With `None` a run is never judged to have.
    pub restarts: Option<u64>,
    /// The same point may get different costs.
    pub noisy: bool,
    /// With noise: the share of the remembered points, from the top, that are scored again in each iteration.
    pub rescore: f64,
    /// What schedules are laid out for: the evaluations in all, and the iterations after the first.
    pub evaluations: Option<u64>,
    pub moves: Option<u64>,
}

impl SearchSettings {
    pub const DEFAULT_RESCORE: f64 = 0.25;

    pub fn new(method: SearchMethod) -> Self {
        Self {
            method,
            size: None,
            swarm: SwarmOptions::new(Variant::Rotating),
            genetic: GeneticOptions::default(),
            initial_points: Vec::new(),
            linear: Vec::new(),
            constraint_tolerance: 1e-6,
            restarts: None,
            noisy: false,
            rescore: Self::DEFAULT_RESCORE,
            evaluations: None,
            moves: None,
        }
    }

    pub(super) fn largest_size(space: &SearchSpace) -> u64 {
        MAX_SIZE.min(MAX_VALUES / space.axes().len() as u64)
    }

    /// `size_name` is what the user calls the population's size.
    pub(super) fn check(&self, space: &SearchSpace, size_name: &str) -> Result<()> {
        let (parameters, largest) = (space.axes().len(), Self::largest_size(space));
        let smallest = match self.method {
            _ if space.free_parameters() == 0 => 1,
            SearchMethod::Auto | SearchMethod::De => LEAST_EVOLUTION_SIZE,
            _ => 2,
        };
        if let Some(size) = self.size {
            check_count(Status::BadValue, size_name, size, smallest as u64..=largest)?;
        }
        self.swarm.check()?;
        self.genetic.check(self.size.unwrap_or(largest))?;
        check_within("ConstraintTolerance", self.constraint_tolerance, 0.0..=f64::MAX)?;
        check_within("Rescore", self.rescore, 0.0..=1.0)?;
        let rows = (self.initial_points.len() / parameters) as u64;
        check_count(Status::TooLarge, "The number of initial points", rows, 0..=largest)?;
        check_finite("The initial points", &self.initial_points)?;
        if self.method.is_local() {
            let counted = format!("The number of free parameters for Method '{}'", self.method.name());
            check_count(Status::TooLarge, &counted, space.dimensions() as u64, 1..=MAX_DENSE_DIMENSIONS as u64)?;
            if self.noisy {
                let got = format!("'{}'", self.method.name());
                return Err(Status::BadValue.expected("Method", "one with a population, since costs are noisy", got));
            }
        }
        Ok(())
    }

    /// Adds all that a checkpoint must agree on. The schedules' lengths may change, so that a run can be extended.
    pub fn identify(&self, space: &SearchSpace, identity: &mut Identity) {
        let axes = space.axes();
        identity.numbers("bounds", axes.iter().flat_map(|axis| [axis.lower, axis.upper]));
        identity.numbers("Log10", axes.iter().map(|axis| f64::from(axis.log10)));
        identity.numbers("integers", axes.iter().map(|axis| f64::from(axis.integer)));
        identity.numbers("starting range", axes.iter().flat_map(|axis| axis.start.numbers()));
        identity.numbers("initial points", self.initial_points.iter().copied());
        let row_numbers =
            |row: &LinearConstraint| [&row.coefficients[..], &[row.limit, row.is_equality.into()]].concat();
        identity.numbers("linear constraints", self.linear.iter().flat_map(row_numbers));
        identity.text("Method", self.method.name());

        let SwarmOptions { variant, neighborhood, inertia, inertia_moves, inertia_range, .. } = self.swarm;
        let (swarm, genetic, count) =
            (&self.swarm, &self.genetic, |count: Option<u64>| count.map(|count| count as f64));
        identity.numbers("Inertia", inertia.into_iter().flatten());
        identity.numbers("InertiaRange", inertia_range.into_iter().flatten());
        for (name, value) in [
            ("population size", count(self.size)),
            ("ConstraintTolerance", Some(self.constraint_tolerance)),
            ("Noisy", Some(self.noisy.into())),
            ("Rescore", Some(self.rescore)),
            ("Variant", Some(f64::from(variant as u8))),
            ("Neighborhood", neighborhood.map(|kind| f64::from(kind as u8))),
            ("MinNeighborsFraction", swarm.min_neighbors_fraction),
            ("Constriction", swarm.constriction),
            ("InertiaIterations", count(inertia_moves)),
            ("SelfAdjustmentWeight", swarm.self_weight),
            ("SocialAdjustmentWeight", swarm.social_weight),
            ("VelocityLimit", swarm.velocity_limit),
            ("EliteCount", count(genetic.elite_count)),
            ("CrossoverFraction", Some(genetic.crossover_fraction)),
            ("SelectionFcn", Some(f64::from(genetic.selection as u8))),
            ("CrossoverFcn", Some(f64::from(genetic.crossover as u8))),
            ("MutationFcn", Some(f64::from(genetic.mutation as u8))),
        ] {
            identity.numbers(name, value);
        }
    }
}

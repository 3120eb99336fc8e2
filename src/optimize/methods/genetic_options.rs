//! The genetic algorithm's options and the names of its operators.

use strum::{IntoStaticStr, VariantArray};

use crate::error::{Result, Status, check_count, check_within};

/// The first two give the member of rank r a share in proportion to 1 / sqrt(r).
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
pub enum Selection {
    /// Evenly spaced pointers, so that each member gets its share to within one child.
    #[strum(serialize = "selectionstochunif")]
    StochasticUniform = 0,
    #[strum(serialize = "selectionroulette")]
    Roulette = 1,
    /// The best of four.
    #[strum(serialize = "selectiontournament")]
    Tournament = 2,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
pub enum Crossover {
    /// By turns `Scattered`, a point in the parents' box enlarged by half, and one on their line past the better.
    #[strum(serialize = "crossoverblend")]
    Blend = 0,
    /// Each gene is from either parent.
    #[strum(serialize = "crossoverscattered")]
    Scattered = 1,
    #[strum(serialize = "crossoversinglepoint")]
    SinglePoint = 2,
    #[strum(serialize = "crossovertwopoint")]
    TwoPoint = 3,
    /// A point in the parents' box.
    #[strum(serialize = "crossoverintermediate")]
    Intermediate = 4,
    /// A point on the line between the parents.
    #[strum(serialize = "crossoverarithmetic")]
    Arithmetic = 5,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
pub enum Mutation {
    /// Normal steps: as wide as the population in all genes, or of any size up to the starting range in a few.
    #[strum(serialize = "mutationadaptfeasible")]
    Adaptive = 0,
    /// Normal steps in all genes, which shrink from the starting range to nothing over the run.
    #[strum(serialize = "mutationgaussian")]
    Gaussian = 1,
    /// One gene in a hundred is drawn anew.
    #[strum(serialize = "mutationuniform")]
    Uniform = 2,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GeneticOptions {
    /// By default a twentieth of the population.
    pub elite_count: Option<u64>,
    /// Of the members that are not elite.
    pub crossover_fraction: f64,
    pub selection: Selection,
    pub crossover: Crossover,
    pub mutation: Mutation,
}

impl Default for GeneticOptions {
    fn default() -> Self {
        Self {
            elite_count: None,
            crossover_fraction: 0.8,
            selection: Selection::StochasticUniform,
            crossover: Crossover::Blend,
            mutation: Mutation::Adaptive,
        }
    }
}

impl GeneticOptions {
    pub fn check(&self, size: u64) -> Result<()> {
        check_count(Status::BadValue, "EliteCount", self.elite_count.unwrap_or(0), 0..=size - 1)?;
        check_within("CrossoverFraction", self.crossover_fraction, 0.0..=1.0)
    }

    pub fn elite(&self, size: usize) -> usize {
        self.elite_count.map_or(size.div_ceil(20), |count| count as usize).min(size - 1)
    }
}

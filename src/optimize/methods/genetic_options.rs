//! The genetic algorithm's options and the names of its operators.

use crate::error::{Result, Status, check_count, check_within};

/// The first two give the member of rank r a share in proportion to 1 / sqrt(r).
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Selection {
    /// Evenly spaced pointers, so that each member gets its share to within one child.
    StochasticUniform = 0,
    Roulette = 1,
    /// The best of four.
    Tournament = 2,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Crossover {
    /// By turns `Scattered`, a point in the parents' box enlarged by half, and one on their line past the better.
    Blend = 0,
    /// Each gene is from either parent.
    Scattered = 1,
    SinglePoint = 2,
    TwoPoint = 3,
    /// A point in the parents' box.
    Intermediate = 4,
    /// A point on the line between the parents.
    Arithmetic = 5,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mutation {
    /// Normal steps: as wide as the population in all genes, or of any size up to the starting range in a few.
    Adaptive = 0,
    /// Normal steps in all genes, which shrink from the starting range to nothing over the run.
    Gaussian = 1,
    /// One gene in a hundred is drawn anew.
    Uniform = 2,
}

impl Selection {
    pub const NAMED: [(&str, Self); 3] = [
        ("selectionstochunif", Self::StochasticUniform),
        ("selectionroulette", Self::Roulette),
        ("selectiontournament", Self::Tournament),
    ];
}

impl Crossover {
    pub const NAMED: [(&str, Self); 6] = [
        ("crossoverblend", Self::Blend),
        ("crossoverscattered", Self::Scattered),
        ("crossoversinglepoint", Self::SinglePoint),
        ("crossovertwopoint", Self::TwoPoint),
        ("crossoverintermediate", Self::Intermediate),
        ("crossoverarithmetic", Self::Arithmetic),
    ];
}

impl Mutation {
    pub const NAMED: [(&str, Self); 3] = [
        ("mutationadaptfeasible", Self::Adaptive),
        ("mutationgaussian", Self::Gaussian),
        ("mutationuniform", Self::Uniform),
    ];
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

//! Reads the search that a checkpoint of version 1 holds, and hands over the parameter sets that it found.

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::error::Result;
use crate::fit::objective::LossEstimate;
use crate::fit::problem::{Layout, Problem};
use crate::optimize::{Search, SearchMethod, SearchSettings, SearchState};

#[derive(Deserialize)]
pub enum Plan {
    Race(Race),
    /// Which stretch of the search it is, and its population.
    Population(usize, Box<SearchState>),
}

#[derive(Deserialize)]
pub struct Race {
    stage: Stage,
    running: Vec<Descent>,
    champions: Vec<Descent>,
    retired: Vec<Descent>,
    #[serde(default)]
    reserves: Vec<Vec<f64>>,
}

#[derive(Deserialize)]
enum Stage {
    Begin,
    Explore(Box<SearchState>),
    Heat(IgnoredAny, IgnoredAny),
    Done,
}

#[derive(Deserialize)]
struct Descent {
    /// For each free value, its share of the way between its bounds.
    centre: Vec<f64>,
    level: LossEstimate,
}

fn points_of(problem: &Problem, state: SearchState) -> Result<Vec<Vec<f64>>> {
    let mut search = Search::new(problem.space()?, SearchSettings::new(SearchMethod::De), 0, "SwarmSize")?;
    search.restore(state);
    Ok(search.candidates())
}

impl Plan {
    /// The best first.
    pub fn points(self, problem: &Problem) -> Result<Vec<Vec<f64>>> {
        let Race { stage, running, champions, retired, reserves } = match self {
            Self::Population(_, state) => return points_of(problem, *state),
            Self::Race(race) => race,
        };
        let (layout, mut descents) =
            (Layout::free(problem), [champions, running, retired].into_iter().flatten().collect::<Vec<_>>());
        descents.sort_by(|a, b| a.level.rank().total_cmp(&b.level.rank()));
        let values_of = |descent: &Descent| {
            let share_of =
                |slot: usize| layout.coordinate_of(slot).and_then(|at| descent.centre.get(at).copied()).unwrap_or(0.0);
            problem.slots.iter().enumerate().map(|(slot, one)| one.axis.at(share_of(slot))).collect()
        };
        let mut points: Vec<Vec<f64>> = descents.iter().map(values_of).collect();
        if let Stage::Explore(state) = stage {
            points.extend(points_of(problem, *state)?);
        }
        Ok([points, reserves].concat())
    }
}

//! Which run comes next: restarts for one method, and the mix of methods that is `'auto'`.

use serde::{Deserialize, Serialize};

use super::methods::{Cmaes, Context, Evolution, Genetic, MAX_DENSE_DIMENSIONS, Members, Pattern, Sqp, Swarm};
use super::run::{Machine, Run};
use super::{SearchMethod, SearchSettings};

/// The usual budget. A search without one is planned in stretches at least this long.
pub const EVALUATIONS_A_DIMENSION: u64 = 2000;

/// The parts of `'auto'`.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    /// SQP: far the quickest in a smooth basin, so it also tries the most basins.
    Local,
    /// CMA-ES with a growing population: for rough landscapes with a trend, and for narrow ridges.
    Wide,
    /// Differential evolution that changes few parameters at a time: for those that act apart.
    Apart,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Portfolio {
    /// Runs that have begun, without the first sample.
    pub runs: u64,
    /// For each part of `'auto'`: its runs, and the evaluations that they took.
    parts: [[u64; 2]; 3],
    /// The part that is under way.
    current: Option<usize>,
}

/// What a new run may build on.
pub struct Past<'a> {
    /// `None` at the start.
    pub last: Option<&'a Run>,
    /// The best point so far, if there is one.
    pub best: &'a Members,
    pub evaluations: u64,
}

impl Portfolio {
    /// Starts a run, and puts its first points into `batch`.
    pub fn next(&mut self, context: &mut Context, past: &Past, batch: &mut Vec<f64>) -> Run {
        let (space, settings) = (context.space, context.settings);
        let usual = EVALUATIONS_A_DIMENSION * space.dimensions() as u64;
        let left = settings.evaluations.map_or(usual + past.evaluations, |all| all.saturating_sub(past.evaluations));
        let has_population = matches!(settings.method, SearchMethod::Pso | SearchMethod::De | SearchMethod::Ga);
        *batch = if past.last.is_none() { space.encode(&settings.initial_points) } else { Vec::new() };
        if space.free_parameters() == 0 {
            *batch = vec![0.0];
            return Run::new(Machine::Sample(Members::default()), left);
        }
        if past.last.is_none() && settings.method == SearchMethod::Auto && !settings.noisy {
            batch.extend(space.start.iter().zip(&space.span).map(|(start, span)| start + span / 2.0));
            context.scatter(batch, 2 * space.dimensions().min(50));
        }
        if !batch.is_empty() && !has_population {
            return Run::new(Machine::Sample(Members::default()), left);
        }
        let follows_sample = past.last.is_some_and(|run| matches!(run.machine, Machine::Sample(_)));
        let mut starter = Starter { context, batch, left, from: past.best.points.as_slice() };
        if !follows_sample {
            starter.from = &[];
        }
        let earlier = self.runs;
        self.runs += u64::from(past.last.is_none_or(|run| follows_sample || !run.is_blind()));
        let earlier = earlier.min(self.runs - 1);
        match settings.method {
            SearchMethod::Auto if !settings.noisy => self.next_part(starter, past),
            SearchMethod::Pso => starter.swarm(earlier),
            // No lucky cost can lead CMA-ES for long, and no mix of methods did better under noise.
            SearchMethod::Auto | SearchMethod::Cmaes => starter.cmaes(1, earlier),
            SearchMethod::De => starter.evolution(),
            SearchMethod::Ga => starter.genetic(earlier),
            SearchMethod::Sqp => starter.sqp(),
            SearchMethod::Pattern => starter.pattern(),
        }
    }

    /// The part that is furthest behind its share goes next.
    fn next_part(&mut self, mut starter: Starter, past: &Past) -> Run {
        if let (Some(part), Some(last)) = (self.current, past.last) {
            self.parts[part][1] += last.spent;
        }
        let space = starter.context.space;
        let (n, all) = (space.dimensions() as u64, starter.left + past.evaluations);
        let is_smooth = (0..space.dimensions()).any(|axis| !space.axis_of(axis).integer);
        let shares = [(Part::Local, 0.08), (Part::Wide, 0.7), (Part::Apart, 0.1)];
        let lead = |index: usize| match shares[index] {
            (Part::Local, _) if !is_smooth || space.dimensions() > MAX_DENSE_DIMENSIONS => f64::INFINITY,
            (_, share) => self.parts[index][1] as f64 / share,
        };
        let index = (0..shares.len()).min_by(|&a, &b| lead(a).total_cmp(&lead(b))).expect("parts");
        let earlier = self.parts[index][0];
        (self.parts[index][0], self.current) = (earlier + 1, Some(index));
        match shares[index].0 {
            Part::Local => {
                starter.left = starter.left.min((20 * n + 100) * (n + 3));
                starter.sqp()
            }
            Part::Wide => {
                starter.from = &[];
                // SQP has taken the easy basins, so even the first population is large if the budget allows.
                let boost = (starter.left / (250 * n)).clamp(1, 4);
                starter.cmaes(boost as usize, earlier)
            }
            Part::Apart => {
                starter.left = starter.left.min(all / 3);
                let sizes = [24, 6].map(|usual| starter.size(usual, 0));
                starter.evolution_of(sizes, 0.0)
            }
        }
    }
}

/// Starts runs of each method, with the sizes that did best on the bbob suite.
struct Starter<'a, 'c> {
    context: &'a mut Context<'c>,
    /// It holds any initial points.
    batch: &'a mut Vec<f64>,
    /// The evaluations that the run may take.
    left: u64,
    /// Where a run from one point starts. Empty means anywhere.
    from: &'a [f64],
}

impl Starter<'_, '_> {
    fn dimensions(&self) -> usize {
        self.context.space.dimensions()
    }

    /// The user's size, or else `usual` grown for each earlier run. Initial points past it are dropped.
    fn size(&mut self, usual: usize, earlier_runs: u64) -> usize {
        let (space, settings, n) = (self.context.space, self.context.settings, self.dimensions());
        let grown = usual as f64 * 2f64.powf(earlier_runs as f64);
        // With noise there is one run, and a larger population averages more.
        let lasting = |iterations: usize| self.left as f64 / iterations as f64;
        let wanted = if settings.noisy { lasting(60 + 10 * n) } else { grown.min(lasting(20 + 4 * n)) };
        let suitable = (wanted as usize).max(usual.min(self.left as usize / 10)).max(self.batch.len() / n).max(4);
        let size = settings.size.unwrap_or((suitable as u64).min(SearchSettings::largest_size(space))) as usize;
        self.batch.truncate(size * n);
        size
    }

    fn origin(&mut self) -> Vec<f64> {
        let mut point = self.from.to_vec();
        self.context.scatter(&mut point, 1);
        point
    }

    fn swarm(mut self, earlier_runs: u64) -> Run {
        let size = self.size(20 + 2 * self.dimensions().min(50), earlier_runs);
        Run::new(Machine::Swarm(Swarm::start(self.context, size, self.batch)), self.left)
    }

    fn genetic(mut self, earlier_runs: u64) -> Run {
        let size = self.size(30 + 2 * self.dimensions().min(50), earlier_runs);
        Run::new(Machine::Genetic(Genetic::start(self.context, size, self.batch)), self.left)
    }

    fn cmaes(mut self, boost: usize, earlier_runs: u64) -> Run {
        let size = self.size(boost * Cmaes::usual_size(self.dimensions()), earlier_runs);
        let (space, is_anywhere) = (self.context.space, self.from.is_empty());
        let mut mean = self.origin();
        if is_anywhere {
            // Well inside, so that most of the first generations are.
            for (x, (start, span)) in mean.iter_mut().zip(space.start.iter().zip(&space.span)) {
                *x = 0.8 * *x + 0.2 * (start + span / 2.0);
            }
        }
        let scales = space.span.iter().map(|span| 0.2 * span).collect();
        Run::new(Machine::Cmaes(Cmaes::start(self.context, size, mean, scales, self.batch)), self.left)
    }

    fn evolution(mut self) -> Run {
        let usual = (8 * self.dimensions().min(50)).min(self.left as usize / 100).max(12);
        let first = self.size(usual, 0);
        let keeps_its_size = self.context.settings.size.is_some() || self.context.settings.noisy;
        self.evolution_of([first, if keeps_its_size { first } else { Evolution::SMALLEST }], 0.5)
    }

    fn evolution_of(self, [first, last]: [usize; 2], crossover: f64) -> Run {
        let evolution = Evolution::start(self.context, [first, last.min(first)], crossover, self.batch);
        Run::new(Machine::Evolution(evolution), self.left)
    }

    fn sqp(mut self) -> Run {
        let origin = self.origin();
        Run::new(Machine::Sqp(Sqp::start(self.context.space, &origin, self.batch)), self.left)
    }

    fn pattern(mut self) -> Run {
        let origin = self.origin();
        Run::new(Machine::Pattern(Pattern::start(&origin, self.batch)), self.left)
    }
}

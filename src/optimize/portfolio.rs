//! Which run comes next: restarts for one method, and the mix of methods that is `'auto'`.

use serde::{Deserialize, Serialize};

use super::methods::{Cmaes, Context, Evolution, Genetic, Members, Pattern, Sqp, Swarm};
use super::run::{Machine, Run};
use super::settings::{LEAST_EVOLUTION_SIZE, MAX_DENSE_DIMENSIONS};
use super::{SearchMethod, SearchSettings, SearchSpace};

/// The usual budget. A search without one is planned in stretches at least this long.
pub const EVALUATIONS_A_DIMENSION: u64 = 2000;
/// The weights by which the parts of `'auto'` share the evaluations. Most go to the part that needs long runs.
const SHARES: [(Part, f64); 3] = [(Part::Local, 0.08), (Part::Wide, 0.7), (Part::Apart, 0.1)];
/// Populations grow with the dimensions only up to here, or too few iterations would be left.
const MAX_SIZING_DIMENSIONS: usize = 50;
/// The first population of `Part::Wide` is the usual one times the evaluations for each dimension over this, but at
/// most `MAX_BOOST` times.
const EVALUATIONS_A_BOOST: u64 = 250;
const MAX_BOOST: u64 = 4;
/// The first and the last population of `Part::Apart`. Changing one parameter at a time needs only a small one.
const APART_SIZES: [usize; 2] = [24, 6];
/// The first standard deviation of CMA-ES, as a share of the starting range, so that few points fall outside it.
const FIRST_DEVIATION: f64 = 0.2;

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
    /// A part of `'auto'` has yet to end its first turn.
    pub is_in_first_round: bool,
    /// Of a single method: the runs that have begun, even those that saw nothing.
    turns: u64,
}

/// What a new run may build on.
pub struct Past<'a> {
    /// `None` at the start.
    pub last: Option<&'a Run>,
    /// The parameters of the best point so far, if there is one.
    pub best: &'a [f64],
    pub evaluations: u64,
    /// The last run's best point has left the vicinity, which has followed it.
    pub has_strayed: bool,
}

impl Portfolio {
    /// Starts a run, and puts its first points into `batch`. `context` comes with the whole space, and leaves with the
    /// run's: every other turn is in `near`, where there is one.
    pub fn next<'c>(
        &mut self,
        context: &mut Context<'c>,
        near: Option<&'c SearchSpace>,
        past: &Past,
        batch: &mut Vec<f64>,
    ) -> Run {
        let (settings, n) = (context.settings, context.space.dimensions() as u64);
        let usual = EVALUATIONS_A_DIMENSION * n;
        let left = settings.evaluations.map_or(usual + past.evaluations, |all| all.saturating_sub(past.evaluations));
        if context.space.free_parameters() == 0 {
            *batch = vec![0.0];
            return Run::new(Machine::Sample(Members::default()), left);
        }
        let is_mixed = settings.method == SearchMethod::Auto && !settings.noisy;
        let Some(last) = past.last else {
            self.is_in_first_round = is_mixed;
            context.space = near.unwrap_or(context.space);
            let mut run = self.first(Starter { context, batch, left, from: &[] }, near.is_some());
            run.is_near = near.is_some();
            return run;
        };
        let follows_sample = matches!(last.machine, Machine::Sample(_));
        // A local method goes on in the whole space, in case the initial values were too small to be a guide.
        let widens = settings.method.is_local() && last.is_near && !follows_sample && !last.is_blind();
        let goes_on = widens || past.has_strayed;
        self.runs += u64::from(follows_sample || !(last.is_blind() || goes_on));
        self.turns += u64::from(!past.has_strayed);
        let part = is_mixed.then(|| self.choose_part(context.space, last));
        let turn = part.map_or(self.turns, |(_, earlier)| earlier + 1);
        let is_near = near.is_some() && (past.has_strayed || turn % 2 == 1);
        context.space = near.filter(|_| is_near).unwrap_or(context.space);

        let from = if follows_sample || goes_on { context.space.encode(past.best) } else { Vec::new() };
        *batch = if past.has_strayed { from.clone() } else { Vec::new() };
        let starter = Starter { context, batch, left, from: &from };
        let mut run = match part {
            Some((part, earlier)) => starter.part(part, earlier, left + past.evaluations),
            None => starter.method(self.runs.saturating_sub(1), is_near),
        };
        run.is_near = is_near;
        run
    }

    fn first(&mut self, starter: Starter, is_near: bool) -> Run {
        let (space, settings) = (starter.context.space, starter.context.settings);
        let has_population = matches!(settings.method, SearchMethod::Pso | SearchMethod::De | SearchMethod::Ga);
        *starter.batch = space.encode(&settings.initial_points);
        if self.is_in_first_round {
            starter.batch.extend(space.start.iter().zip(&space.span).map(|(start, span)| start + span / 2.0));
            starter.context.scatter(starter.batch, 2 * space.dimensions().min(MAX_SIZING_DIMENSIONS));
        } else if starter.batch.is_empty() || has_population {
            (self.runs, self.turns) = (1, 1);
            return starter.method(0, is_near);
        }
        Run::new(Machine::Sample(Members::default()), starter.left)
    }

    /// The part that is furthest behind its share goes next. Also gives the turns that it has had.
    fn choose_part(&mut self, space: &SearchSpace, last: &Run) -> (Part, u64) {
        if let Some(part) = self.current {
            self.parts[part][1] += last.spent;
        }
        let is_smooth = (0..space.dimensions()).any(|axis| !space.axis_of(axis).integer);
        let lead = |index: usize| match SHARES[index] {
            (Part::Local, _) if !is_smooth || space.dimensions() > MAX_DENSE_DIMENSIONS => f64::INFINITY,
            (_, share) => self.parts[index][1] as f64 / share,
        };
        let index = (0..SHARES.len()).min_by(|&a, &b| lead(a).total_cmp(&lead(b))).expect("parts");
        let earlier = self.parts[index][0];
        (self.parts[index][0], self.current, self.is_in_first_round) = (earlier + 1, Some(index), earlier == 0);
        (SHARES[index].0, earlier)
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
    fn method(mut self, earlier_runs: u64, is_near: bool) -> Run {
        // Noise hides that a run is over, so one in the vicinity leaves time for one outside it.
        if is_near && self.context.settings.noisy {
            self.left /= 2;
        }
        match self.context.settings.method {
            SearchMethod::Pso => self.swarm(earlier_runs),
            // No lucky cost can lead CMA-ES for long, and no mix of methods did better under noise.
            SearchMethod::Auto | SearchMethod::Cmaes => self.cmaes(1, earlier_runs),
            SearchMethod::De => self.evolution(),
            SearchMethod::Ga => self.genetic(earlier_runs),
            SearchMethod::Sqp => self.sqp(),
            SearchMethod::Pattern => self.pattern(),
        }
    }

    /// `budget` is that of the whole search.
    fn part(mut self, part: Part, earlier_turns: u64, budget: u64) -> Run {
        let n = self.dimensions() as u64;
        match part {
            Part::Local => {
                // A step takes n differences and a few trials.
                let (steps, evaluations_a_step) = (20 * n + 100, n + 3);
                self.left = self.left.min(steps * evaluations_a_step);
                self.sqp()
            }
            Part::Wide => {
                self.from = &[];
                // SQP has taken the easy basins, so even the first population is large if the budget allows.
                let boost = (self.left / (EVALUATIONS_A_BOOST * n)).clamp(1, MAX_BOOST);
                self.cmaes(boost as usize, earlier_turns)
            }
            Part::Apart => {
                self.left = self.left.min(budget / 3);
                let sizes = APART_SIZES.map(|usual| self.size(usual, 0));
                self.evolution_of(sizes, 0.0)
            }
        }
    }

    fn dimensions(&self) -> usize {
        self.context.space.dimensions()
    }

    /// The user's size, or else `usual` doubled for each earlier run, as in IPOP-CMA-ES, while the budget still lasts
    /// enough iterations. Initial points past it are dropped.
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
        let size = self.size(20 + 2 * self.dimensions().min(MAX_SIZING_DIMENSIONS), earlier_runs);
        Run::new(Machine::Swarm(Swarm::start(self.context, size, self.batch)), self.left)
    }

    fn genetic(mut self, earlier_runs: u64) -> Run {
        let size = self.size(30 + 2 * self.dimensions().min(MAX_SIZING_DIMENSIONS), earlier_runs);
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
        let scales = space.span.iter().map(|span| FIRST_DEVIATION * span).collect();
        Run::new(Machine::Cmaes(Cmaes::start(self.context, size, mean, scales, self.batch)), self.left)
    }

    fn evolution(mut self) -> Run {
        let usual = (8 * self.dimensions().min(MAX_SIZING_DIMENSIONS)).min(self.left as usize / 100).max(12);
        let first = self.size(usual, 0);
        let keeps_its_size = self.context.settings.size.is_some() || self.context.settings.noisy;
        self.evolution_of([first, if keeps_its_size { first } else { LEAST_EVOLUTION_SIZE }], 0.5)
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

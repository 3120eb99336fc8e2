//! The default search for a model without randomness: independent rounds, until they agree on the best minimum.
//!
//! A round descends from many random points. From the best minimum that those reach it then hops: it tries other
//! values of each parameter and the model's likely symmetries, for as long as that finds better minima (Wales and
//! Doye, J. Phys. Chem. A 101, 1997). Later rounds are larger.

use serde::{Deserialize, Serialize};

use super::context::Context;
use super::converge::most_at_once;
use super::descent::{Descent, keep_distinct};
use super::magnitudes::Magnitudes;
use super::probe::is_random_at;
use super::proposals::{best_of, mirror_images, redrawn};
use super::scan::Scan;
use super::smooth::{self, Precision};
use crate::error::Result;
use crate::fit::evaluate::Purpose;
use crate::fit::objective::Trial;
use crate::fit::problem::{Layout, Problem};
use crate::fit::queue::try_join_all;
use crate::rng::Philox;

/// The rounds that must end at the best loss: where many descents reach it, as a rule, and where the residuals do
/// not look like noise, or are large, as at a wrong minimum.
const AGREEING_ROUNDS: [usize; 3] = [2, 3, 6];
/// That share of a round's descents is many.
const MANY: f64 = 0.3;
/// Residuals are large above this share of the data's variance. Those of a wrong frequency at irregular
/// times look like noise.
const LARGE: f64 = 0.1;
/// Two losses agree within this much of chi-square. A minimum within the second of the best may be an alternative.
const AGREEMENT: f64 = 0.5;
const ALTERNATIVE: f64 = 40.0;
/// Each round after the second is larger by this factor, up to the last.
const GROWTH: [f64; 2] = [1.5, 16.0];
/// Half of the descents start from the best of this many random points each.
const SAMPLES_A_START: usize = 24;
/// For each parameter: as a rule, and once the best minimum is in doubt.
const SCAN_POINTS: [f64; 2] = [40.0, 4000.0];
/// Where the loss is rugged, a scan takes up to so many more, and all scans of a hop this share of what is left.
const FOR_RUGGED_GROUND: (f64, f64) = (3000.0, 0.05);
const MOST_HOPS: u32 = 8;
/// A descent is dropped if so many more iterations at its recent pace would not bring it near the round's best. It
/// has the second number of iterations before that, and the third in all.
const OUTLOOK: f64 = 30.0;
const GRACE: u32 = 4;
const MOST_ITERATIONS: u32 = 300;
/// A descent takes about this many iterations.
const USUAL_ITERATIONS: f64 = 15.0;
const MOST_MINIMA: usize = 48;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Multistart {
    /// The loss with which each round ended.
    outcomes: Vec<f64>,
    running: Vec<Descent>,
    /// The best that this round has finished, and the losses of its descents from random points.
    leader: Option<Descent>,
    first_losses: Vec<f64>,
    /// How many times this round has launched descents, and its best loss at the last of them.
    launches: u32,
    loss_at_launch: f64,
    /// Of all rounds, the best first.
    minima: Vec<Descent>,
    /// The best loss that the user's starts led to, once they have been tried.
    from_starts: Option<f64>,
    /// Whether the residuals of the best minimum are like those of a wrong one.
    is_in_doubt: bool,
    is_done: bool,
    pub has_converged: bool,
    /// The probe was wrong.
    pub met_randomness: bool,
}

/// Whether the residuals could be noise: they are small beside the data, and not correlated by the test of Ljung and
/// Box (Biometrika 65, 1978).
fn look_like_noise(problem: &Problem, trial: &Trial) -> bool {
    const LAGS: usize = 4;
    /// Chi-square with that many degrees of freedom exceeds it once in a hundred.
    const CRITICAL: f64 = 13.3;
    let (residuals, squares, count) = (&trial.residuals, trial.loss.squares, trial.residuals.len() as f64);
    let correlation =
        |lag: usize| residuals.iter().zip(&residuals[lag..]).map(|(a, b)| a * b).sum::<f64>() / (count * squares);
    let terms = (1..=LAGS.min(residuals.len() - 1)).map(|lag| correlation(lag).powi(2) / (count - lag as f64));
    let is_exact = squares < problem.chi2_unit(0.0);
    let is_small =
        if problem.has_sigma() { squares < 1.0 + 4.0 / count.sqrt() } else { squares < 0.5 * problem.flat_squares };
    is_exact || (is_small && count * (count + 2.0) * terms.sum::<f64>() < CRITICAL)
}

impl Multistart {
    pub fn is_done(&self) -> bool {
        self.is_done
    }

    /// All that it has found, the best first.
    pub fn found(&self, problem: &Problem) -> Vec<Descent> {
        let mut all: Vec<Descent> = self.minima.iter().chain(&self.running).cloned().collect();
        keep_distinct(&mut all, problem, MOST_MINIMA);
        all
    }

    /// One iteration, or the start of a round or a hop.
    pub async fn step(&mut self, context: &Context, layout: &Layout) -> Result<()> {
        if !self.running.is_empty() {
            return self.descend(context).await;
        }
        let (problem, best) =
            (&context.problem, self.leader.as_ref().map_or(f64::INFINITY, |leader| leader.loss.squares));
        let mut random = Philox::new(
            context.evaluator.seed_for(Purpose::Proposals, self.outcomes.len() as u64),
            self.launches.into(),
            0,
        );
        let has_gained = best + problem.chi2_unit(best) < self.loss_at_launch || self.launches == 1;
        let starts = match (&self.leader, self.from_starts) {
            (_, None) if self.launches == 0 && !context.starts.is_empty() => context.starts.clone(),
            (_, None) => {
                (self.from_starts, self.leader, self.launches) = (Some(best), None, 0);
                self.first_losses.clear();
                return Ok(());
            }
            _ if self.launches == 0 => self.random_starts(context, layout, &mut random).await?,
            (Some(leader), _) if has_gained && self.launches <= MOST_HOPS && self.affordable(context, layout) > 0 => {
                self.hops(context, leader, &mut random).await?
            }
            _ => return self.end_round(context, layout).await,
        };
        (self.launches, self.loss_at_launch) = (self.launches + 1, best);
        self.running = starts.iter().map(|values| Descent::new(layout.clone(), values)).collect();
        Ok(())
    }

    fn growth(&self) -> f64 {
        GROWTH[0].powi(self.outcomes.len().saturating_sub(1).min(64) as i32).min(GROWTH[1])
    }

    /// How many descents may start now. It leaves enough for the rounds that are still needed.
    fn affordable(&self, context: &Context, layout: &Layout) -> usize {
        let launches_to_come = 2 * AGREEING_ROUNDS[1].saturating_sub(self.outcomes.len()).max(1);
        let each = USUAL_ITERATIONS * smooth::iteration_price(layout.dimensions()) + SAMPLES_A_START as f64;
        ((context.left_to_search() / (launches_to_come as f64 * each)).ceil() as usize)
            .min(most_at_once(context, layout.dimensions()))
    }

    /// The best of a sample are mostly flat curves, so half of the starts are not chosen at all.
    async fn random_starts(&self, context: &Context, layout: &Layout, random: &mut Philox) -> Result<Vec<Vec<f64>>> {
        let usual = self.growth() * (8 + 4 * layout.dimensions()).min(48) as f64;
        let count = context
            .options
            .swarm_size
            .map_or(usual as usize, |size| size as usize)
            .min(self.affordable(context, layout))
            .max(2);
        let (problem, magnitudes) = (&context.problem, Magnitudes::new(&context.problem));
        let mut draw = |count: usize| (0..count).map(|_| magnitudes.draw(problem, random)).collect::<Vec<_>>();
        let unchosen = draw(count / 2);
        Ok([best_of(context, draw(SAMPLES_A_START * count.div_ceil(2)), count.div_ceil(2), 1).await?, unchosen]
            .concat())
    }

    async fn hops(&self, context: &Context, leader: &Descent, random: &mut Philox) -> Result<Vec<Vec<f64>>> {
        const MOST_IMAGES: usize = 4;
        const MOST_OF_A_KIND: usize = 16;
        let (size, most) = (leader.dimensions(), self.affordable(context, &leader.layout));
        let wanted = SCAN_POINTS[usize::from(self.is_in_doubt)] * self.growth();
        let points = wanted.min(0.1 * context.left_to_search() / size as f64) as u64;
        let seed = u64::from(random.bits());
        let further = FOR_RUGGED_GROUND.0.min(FOR_RUGGED_GROUND.1 * context.left_to_search() / size as f64);
        let dips_along = async |at: usize| -> Result<_> {
            let mut scan = Scan::new(context, leader, at, [points.max(4), 1], Philox::new(seed, at as u64, 0)).await?;
            scan.resolve(further as usize).await?;
            Ok(scan.dips())
        };
        let dips = try_join_all(Vec::from_iter((0..size).map(dips_along))).await?.concat();
        let mut starts = best_of(context, dips, MOST_OF_A_KIND, 1).await?;
        starts.extend(best_of(context, mirror_images(context, leader), MOST_IMAGES, 1).await?);
        // A parameter on a bound, or without effect, often belongs to a term that has switched itself off.
        let ([low, high], rms) = (leader.limits(&leader.centre), leader.loss.squares.sqrt());
        let is_stuck = |at: usize| low[at] == 0.0 || high[at] == 0.0 || leader.sensitivities[at] < rms;
        for index in 0..(size + 2).min(MOST_OF_A_KIND) {
            let (mut coordinates, first) = (leader.centre.clone(), random.bits() as usize % size);
            for (at, coordinate) in coordinates.iter_mut().enumerate() {
                let is_chosen = (first..first + 1 + index % 3).contains(&at) || (index % 2 == 0 && is_stuck(at));
                if is_chosen {
                    *coordinate = redrawn(context, leader, at, random);
                }
            }
            starts.push(leader.layout.values(&context.problem, &coordinates));
        }
        starts.truncate(most);
        Ok(starts)
    }

    async fn descend(&mut self, context: &Context) -> Result<()> {
        let (problem, at_once) = (&context.problem, most_at_once(context, self.running[0].dimensions()));
        smooth::iterate(context, self.running.iter_mut().take(at_once).collect(), Precision::Statistical).await?;
        let waiting = self.running.split_off(at_once.min(self.running.len()));
        let best = self.running.iter().chain(&self.leader).map(|one| one.loss.squares).fold(f64::INFINITY, f64::min);
        let cutoff = best + ALTERNATIVE * problem.chi2_unit(best);
        let is_spent = context.left_to_search()
            < self.running.len() as f64 * smooth::iteration_price(self.running[0].dimensions());
        let goes_on = |descent: &Descent| {
            let is_hopeless = descent.iterations >= GRACE && descent.loss.squares - OUTLOOK * descent.trend > cutoff;
            // One that has joined the leader has nothing more to show.
            let has_joined = self.leader.as_ref().is_some_and(|leader| {
                leader.is_near(descent, problem)
                    && (0.0..AGREEMENT)
                        .contains(&((descent.loss.squares - leader.loss.squares) / problem.chi2_unit(best)))
            });
            !(is_spent
                || descent.has_failed()
                || smooth::has_converged(descent)
                || is_hopeless
                || has_joined
                || descent.iterations >= MOST_ITERATIONS)
        };
        let (running, mut ended): (Vec<_>, Vec<_>) = std::mem::take(&mut self.running).into_iter().partition(goes_on);
        self.running = if is_spent { Vec::new() } else { [running, waiting].concat() };
        if self.launches == 1 {
            self.first_losses.extend(ended.iter().map(|descent| descent.loss.squares));
        }
        if !ended.is_empty() {
            ended.extend(self.leader.take());
            keep_distinct(&mut ended, problem, MOST_MINIMA);
            self.leader = ended.first().cloned();
            self.minima.append(&mut ended);
            keep_distinct(&mut self.minima, problem, MOST_MINIMA);
        }
        Ok(())
    }

    async fn end_round(&mut self, context: &Context, layout: &Layout) -> Result<()> {
        let (problem, first_losses) = (&context.problem, std::mem::take(&mut self.first_losses));
        self.outcomes.push(self.leader.take().map_or(f64::INFINITY, |leader| leader.loss.squares));
        self.launches = 0;
        if let Some(best) = self.minima.first() {
            let point = best.point_at(problem, &best.centre);
            self.met_randomness = is_random_at(context, point.clone()).await?;
            let agrees = |loss: &&f64| **loss < best.loss.squares + AGREEMENT * problem.chi2_unit(best.loss.squares);
            let trial = context.evaluator.evaluate(&[point], 1, 1).await?.remove(0);
            let is_large = best.loss.squares > LARGE * problem.flat_squares;
            let needed = match trial.is_some_and(|trial| look_like_noise(problem, &trial)) {
                true if first_losses.iter().filter(agrees).count() as f64 >= MANY * first_losses.len() as f64 => {
                    AGREEING_ROUNDS[0]
                }
                true if problem.has_sigma() || !is_large => AGREEING_ROUNDS[1],
                _ => AGREEING_ROUNDS[2],
            };
            self.is_in_doubt = is_large && needed == AGREEING_ROUNDS[2];
            let agreeing = self.outcomes.iter().filter(agrees).count();
            // The user's own start may lie in a basin that is too small to be found by chance.
            let start_stands = self.from_starts.iter().any(|loss| agrees(&loss)) && self.outcomes.len() >= 2 * needed;
            let is_last =
                context.left_to_search() < 2.0 * USUAL_ITERATIONS * smooth::iteration_price(layout.dimensions());
            self.has_converged = agreeing >= needed || start_stands || (is_last && agreeing >= AGREEING_ROUNDS[1]);
            self.is_done = is_last;
        }
        // Where every point fails, more of them will fail too.
        let is_in_vain = self.minima.is_empty() && self.outcomes.len() >= AGREEING_ROUNDS[2];
        self.is_done |= self.has_converged || self.met_randomness || is_in_vain || context.left_to_search() == 0.0;
        Ok(())
    }
}

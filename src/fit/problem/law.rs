//! How one observed value y scatters about its prediction m.
//!
//! The deviance is d = 2 (log f(y; y) - log f(y; m)), and the deviance residual is its root with the sign of m - y
//! (McCullagh and Nelder, Generalized Linear Models, 1989). The least sum of their squares is the greatest likelihood.

use std::f64::consts::{PI, SQRT_2, TAU};

use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;
use rand_distr::{Binomial, Distribution, Gamma, Poisson, StandardNormal, StudentT};
use statrs::function::beta::beta_reg;
use statrs::function::erf::erfc_inv;
use statrs::function::gamma::{gamma_ur, ln_gamma};

/// A count of 0 under a negative prediction has this deviance for each unit of it. That keeps predictions from going
/// below 0.
const BELOW_ZERO: f64 = 20.0;
/// A count whose mean is this many standard deviations, squared, is so nearly normal that its deviance residual is too.
const NEARLY_NORMAL: f64 = 400.0;
/// Beyond this a tail's chance is lost in rounding.
const FAR_OUT: f64 = 6.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Law {
    Normal {
        sd: f64,
    },
    /// log y is normal about log m, so m is the median.
    Lognormal {
        sd: f64,
    },
    /// (y - m) / scale has Student's t.
    Student {
        scale: f64,
        dof: f64,
    },
    Poisson,
    /// The variance is m + m^2 / size.
    NegativeBinomial {
        size: f64,
    },
    /// The chance of each trial is m / trials.
    Binomial {
        trials: f64,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct Term {
    pub law: Law,
    pub observed: f64,
    /// The prediction, moved to where the law allows it, and by how much it lay beyond.
    pub mean: f64,
    pub excess: f64,
    /// That of the prediction, from the simulation.
    pub variance: f64,
}

/// a log(a / b) - a + b, where `gap` is a - b.
fn divergence(a: f64, b: f64, gap: f64) -> f64 {
    let t = gap / b;
    match t.abs() {
        _ if a == 0.0 => b,
        ..1e-3 => gap * t * (0.5 - t * (1.0 / 6.0 - t * (1.0 / 12.0 - t / 20.0))),
        _ => a * (a / b).ln() - gap,
    }
}

/// x log x - x - log x!.
fn ln_poisson_at_its_mean(x: f64) -> f64 {
    if x == 0.0 { 0.0 } else { x * x.ln() - x - ln_gamma(x + 1.0) }
}

impl Term {
    /// A prediction nearer than `floor` to a value that would make the observed one impossible counts as that far.
    pub fn new(law: Law, observed: f64, prediction: f64, floor: f64) -> Self {
        let clear_of_zero = |count: f64| if count > 0.0 { floor } else { 0.0 };
        let [low, high] = match law {
            Law::Normal { .. } | Law::Student { .. } => [f64::NEG_INFINITY, f64::INFINITY],
            Law::Lognormal { .. } => [1e-12 * observed, f64::INFINITY],
            Law::Poisson | Law::NegativeBinomial { .. } => [clear_of_zero(observed), f64::INFINITY],
            Law::Binomial { trials } => [
                clear_of_zero(observed).min(trials / 4.0),
                trials - clear_of_zero(trials - observed).clamp(0.0, trials / 4.0),
            ],
        };
        let high = match law {
            // So near its end, a difference would be lost in rounding.
            Law::Binomial { trials } if observed < trials => high.min(trials * (1.0 - 1e-14)),
            _ => high,
        };
        let excess = match law {
            Law::Normal { .. } | Law::Student { .. } => 0.0,
            Law::Binomial { trials } if prediction > trials => prediction - trials,
            _ => prediction.min(0.0),
        };
        Self { law, observed, mean: prediction.clamp(low, high), excess, variance: 0.0 }
    }

    pub fn deviance(&self) -> f64 {
        let Self { observed: y, mean: m, .. } = *self;
        let within = match self.law {
            Law::Normal { sd } => ((y - m) / sd).powi(2),
            Law::Lognormal { sd } => (((y / m).ln() + (self.excess.abs() / y).ln_1p()) / sd).powi(2),
            Law::Student { scale, dof } => (dof + 1.0) * (((y - m) / scale).powi(2) / dof).ln_1p(),
            Law::Poisson => 2.0 * divergence(y, m, y - m),
            Law::NegativeBinomial { size } => 2.0 * (divergence(y, m, y - m) - divergence(y + size, m + size, y - m)),
            Law::Binomial { trials } => 2.0 * (divergence(y, m, y - m) + divergence(trials - y, trials - m, m - y)),
        };
        within.max(0.0) + if matches!(self.law, Law::Lognormal { .. }) { 0.0 } else { BELOW_ZERO * self.excess.abs() }
    }

    pub fn residual(&self) -> f64 {
        self.deviance().sqrt().copysign(self.mean - self.observed + self.excess)
    }

    /// The logarithm of the likelihood if the prediction were the observed value.
    pub fn ln_saturated(&self) -> f64 {
        let y = self.observed;
        match self.law {
            Law::Normal { sd } => -(TAU.sqrt() * sd).ln(),
            Law::Lognormal { sd } => -(TAU.sqrt() * sd * y).ln(),
            Law::Student { scale, dof } => {
                ln_gamma((dof + 1.0) / 2.0) - ln_gamma(dof / 2.0) - ((PI * dof).sqrt() * scale).ln()
            }
            Law::Poisson => ln_poisson_at_its_mean(y),
            Law::NegativeBinomial { size } => {
                ln_poisson_at_its_mean(y) + ln_poisson_at_its_mean(size)
                    - ln_poisson_at_its_mean(y + size)
                    - (y / size).ln_1p()
            }
            Law::Binomial { trials } => {
                ln_poisson_at_its_mean(y) + ln_poisson_at_its_mean(trials - y) - ln_poisson_at_its_mean(trials)
            }
        }
    }

    pub fn ln_likelihood(&self) -> f64 {
        self.ln_saturated() - self.deviance() / 2.0
    }

    /// One over the root of Fisher's information about the mean. For counts it is their standard deviation.
    pub fn spread(&self) -> f64 {
        let m = self.mean;
        match self.law {
            Law::Normal { sd } => sd,
            Law::Lognormal { sd } => sd * m,
            Law::Student { scale, dof } => scale * ((dof + 3.0) / (dof + 1.0)).sqrt(),
            Law::Poisson => m.sqrt(),
            Law::NegativeBinomial { size } => (m + m * m / size).sqrt(),
            Law::Binomial { trials } => (m * (trials - m) / trials.max(1.0)).sqrt(),
        }
    }

    /// The w for which w (y - m)^2 has the deviance's slope.
    pub fn weight(&self) -> f64 {
        const LEAST_VARIANCE: f64 = 1e-8;
        let Self { observed: y, mean: m, .. } = *self;
        match self.law {
            Law::Lognormal { sd } if self.excess != 0.0 || y == m => (sd * y).powi(-2),
            Law::Lognormal { sd } => ((y - m) / m).ln_1p() / ((y - m) * m.max(1e-3 * y) * sd * sd),
            Law::Student { scale, dof } => (dof + 1.0) / (dof * scale * scale + (y - m).powi(2)),
            Law::Normal { sd } => sd.powi(-2),
            _ if self.excess != 0.0 => BELOW_ZERO / 2.0 / (self.excess.abs() + (y - m).abs()).max(LEAST_VARIANCE),
            _ => self.spread().powi(2).max(LEAST_VARIANCE).recip(),
        }
    }

    /// The slope of the log likelihood over its standard deviation, with the sign of the residual.
    pub fn score(&self) -> f64 {
        self.weight() * (self.mean - self.observed) * self.spread()
    }

    /// The factor from the residual's slope to the root of the information.
    pub fn information_over_slope(&self) -> f64 {
        match self.residual() / self.score() {
            ratio if ratio.is_finite() && ratio > 0.0 => ratio,
            _ => 1.0,
        }
    }

    /// What the simulation's noise adds to the deviance, and the variance that it gives the residual. Both are judged
    /// one standard error to each side, or less near an end of the law.
    pub fn blur(&self) -> [f64; 2] {
        /// With this the bias is nearly right down to a simulated count of 1.
        const MOST_STRETCH: f64 = 3.0;
        let room = match self.law {
            Law::Normal { .. } | Law::Student { .. } => f64::INFINITY,
            Law::Binomial { trials } => self.mean.min(trials - self.mean),
            _ => self.mean,
        };
        let step = self.variance.sqrt().min(room / 2.0);
        if step == 0.0 {
            return [0.0; 2];
        }
        let [down, up] = [-step, step].map(|shift| Self { mean: self.mean + shift, ..*self }.residual());
        let stretch = self.variance / (step * step);
        let bias = ((down * down + up * up) / 2.0 - self.deviance()) * stretch.min(MOST_STRETCH);
        [bias, ((up - down) / 2.0).powi(2) * stretch.min(10.0 * MOST_STRETCH)]
    }

    /// The chance of a count up to this one.
    fn chance_up_to(&self, count: f64) -> f64 {
        match self.law {
            _ if count < 0.0 => 0.0,
            _ if self.mean == 0.0 => 1.0,
            Law::NegativeBinomial { size } if size < 1e3 * (self.mean + 1.0) => {
                beta_reg(size, count + 1.0, size / (size + self.mean))
            }
            Law::Binomial { trials } if count >= trials => 1.0,
            Law::Binomial { trials } => {
                beta_reg(trials - count, count + 1.0, (1.0 - self.mean / trials).clamp(0.0, 1.0))
            }
            _ => gamma_ur(count + 1.0, self.mean),
        }
    }

    /// A residual that is standard normal if the law is right. `uniform` spreads a count over its share of the
    /// distribution (Dunn and Smyth, J. Comput. Graph. Stat. 5, 1996).
    pub fn quantile_residual(&self, uniform: f64) -> f64 {
        let (y, plain) = (self.observed, self.residual());
        let below = match self.law {
            Law::Normal { .. } | Law::Lognormal { .. } => return plain,
            _ if !plain.is_finite() || plain.abs() > FAR_OUT => return plain,
            Law::Student { scale, dof } => {
                let tail = beta_reg(dof / 2.0, 0.5, dof / (dof + ((y - self.mean) / scale).powi(2))) / 2.0;
                if y > self.mean { 1.0 - tail } else { tail }
            }
            Law::Binomial { trials } if (trials - self.mean).min(self.mean) > NEARLY_NORMAL => return plain,
            Law::Poisson | Law::NegativeBinomial { .. } if (self.mean / self.spread()).powi(2) > NEARLY_NORMAL => {
                return plain;
            }
            _ => self.chance_up_to(y - 1.0) * (1.0 - uniform) + self.chance_up_to(y) * uniform,
        };
        SQRT_2 * erfc_inv(2.0 * below.clamp(1e-15, 1.0 - 1e-15))
    }

    /// Another value that could have been observed.
    pub fn draw(&self, random: &mut Xoshiro256PlusPlus) -> f64 {
        let (m, normal): (_, f64) = (self.mean, random.sample(StandardNormal));
        let count = |mean: f64, random: &mut _| Poisson::new(mean).map_or(mean.round(), |law| law.sample(random));
        match self.law {
            Law::Normal { sd } => m + sd * normal,
            Law::Lognormal { sd } => m * (sd * normal).exp(),
            Law::Student { scale, dof } => m + scale * StudentT::new(dof).map_or(normal, |law| law.sample(random)),
            Law::Poisson => count(m, random),
            Law::NegativeBinomial { size } => {
                count(Gamma::new(size, m / size).map_or(m, |law| law.sample(random)), random)
            }
            Law::Binomial { trials } => {
                Binomial::new(trials as u64, (m / trials).clamp(0.0, 1.0)).map_or(0.0, |law| law.sample(random) as f64)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use statrs::distribution::{self as exact, Continuous, Discrete};

    use super::*;

    const LAWS: [Law; 6] = [
        Law::Normal { sd: 1.5 },
        Law::Lognormal { sd: 0.4 },
        Law::Student { scale: 2.0, dof: 3.0 },
        Law::Poisson,
        Law::NegativeBinomial { size: 2.5 },
        Law::Binomial { trials: 12.0 },
    ];

    #[test]
    fn each_likelihood_is_that_of_its_distribution() {
        for (y, m) in [(3.0, 4.2), (12.0, 0.3), (7.0, 7.001), (0.0, 1.1)] {
            let truths = [
                exact::Normal::new(m, 1.5).unwrap().ln_pdf(y),
                exact::LogNormal::new(f64::ln(m), 0.4).unwrap().ln_pdf(y),
                exact::StudentsT::new(m, 2.0, 3.0).unwrap().ln_pdf(y),
                exact::Poisson::new(m).unwrap().ln_pmf(y as u64),
                exact::NegativeBinomial::new(2.5, 2.5 / (2.5 + m)).unwrap().ln_pmf(y as u64),
                exact::Binomial::new(m / 12.0, 12).unwrap().ln_pmf(y as u64),
            ];
            for (law, truth) in LAWS.into_iter().zip(truths).filter(|(_, truth)| truth.is_finite()) {
                let term = Term::new(law, y, m, 1e-12);
                assert!((term.ln_likelihood() - truth).abs() < 1e-10, "{law:?} at {y} and {m}");
                let [down, up] = [-1e-6, 1e-6].map(|step| Term::new(law, y, m + step, 1e-12).deviance());
                assert!(((up - down) / 2e-6 - 2.0 * term.weight() * (m - y)).abs() < 1e-5, "{law:?} at {y} and {m}");
            }
        }
    }

    #[test]
    fn scores_and_quantile_residuals_of_drawn_values_are_standardised() {
        const COUNT: usize = 20_000;
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        for (law, mean) in LAWS.into_iter().flat_map(|law| [(law, 0.3), (law, 6.0)]) {
            let mut sums = [0.0; 4];
            for _ in 0..COUNT {
                let term = Term::new(law, Term::new(law, 1.0, mean, 0.0).draw(&mut random), mean, 1e-12);
                let (score, residual) = (term.score(), term.quantile_residual(random.random()));
                let values = [score, score * score - 1.0, residual, residual * residual - 1.0];
                sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value / (COUNT as f64).sqrt());
            }
            // A square has a deviation of 1.4, or up to 3 for the score of a small count.
            let deviations = [1.0, 3.0, 1.0, SQRT_2];
            assert!(sums.iter().zip(deviations).all(|(sum, sd)| sum.abs() < 4.0 * sd), "{law:?}, {mean}: {sums:?}");
        }
    }

    #[test]
    fn impossible_predictions_are_finite_and_worse_the_further_they_go() {
        for (law, y) in LAWS[3..].iter().flat_map(|&law| [(law, 0.0), (law, 4.0)]).chain([(LAWS[1], 4.0)]) {
            let deviances = [1e-3, 0.0, -1.0, -50.0].map(|m| Term::new(law, y, m, 1e-12).deviance());
            assert!(deviances[1..].is_sorted_by(|a, b| a < b) && deviances[3].is_finite(), "{law:?}: {deviances:?}");
        }
        assert_eq!(Term::new(Law::Poisson, 0.0, 0.0, 1e-12).residual(), 0.0);
        assert_eq!(Term::new(LAWS[5], 12.0, 12.0, 1e-12).residual(), 0.0);
    }
}

//! The dispersion that makes the data likeliest, for a given prediction.

use super::alignment::lowest_between;
use super::experiment::Noise;
use super::law::{Law, Term};
use super::likelihood::{Blur, Likelihood};
use super::target::Target;
use crate::interrupt::check_interrupt;
use crate::trace::signal::root_mean_square;

/// No data are more exact than this share of their size.
const EXACT: f64 = 1e-7;
/// Below the first, Student's likelihood may have no maximum. At the second it is as good as normal.
const STUDENT_DOFS: [f64; 2] = [1.0, 300.0];
const LEAST_SIZE: f64 = 1e-3;
/// A size of this many times the largest mean is as good as Poisson.
const MOST_SIZE: f64 = 1e4;

fn ln_likelihood(terms: impl Iterator<Item = Term>) -> f64 {
    terms.inspect(|_| check_interrupt(100)).map(|term| term.ln_likelihood()).sum()
}

/// By expectation maximisation (Lange, Little and Taylor, J. Am. Stat. Assoc. 84, 1989). Dividing by the sum of the
/// weights, and not by their number, has the same end and gets there sooner.
fn student_scale(terms: &[Term], dof: f64, mut scale: f64) -> f64 {
    let least = EXACT * root_mean_square(terms.iter().map(|term| term.observed)) + 1e-50;
    for _ in 0..50 {
        let (mut squares, mut weights) = (0.0, 0.0);
        for square in terms.iter().map(|term| (term.observed - term.mean).powi(2)) {
            let weight = (dof + square / (scale * scale)).recip();
            (squares, weights) = (squares + weight * square, weights + weight);
        }
        let old = std::mem::replace(&mut scale, (squares / weights).sqrt().max(least));
        if (scale / old - 1.0).abs() < 1e-7 {
            break;
        }
    }
    scale
}

fn fit_student(likelihood: &mut Likelihood, target: &Target, terms: &[Term]) {
    let (has_sigma, channel_of) =
        (likelihood.has_known_size(), |place: usize| target.present[place] / target.times.len());
    let scale_for = |places: &std::ops::Range<usize>, dof: f64| {
        (!has_sigma)
            .then(|| student_scale(&terms[places.clone()], dof, likelihood.dispersions[channel_of(places.start)]))
    };
    let loss = |ln_dof: f64| {
        let dof = ln_dof.exp();
        let of_channel = |places: std::ops::Range<usize>| {
            let fitted = scale_for(&places, dof);
            let law_of = |term: &Term| match term.law {
                Law::Student { scale, .. } => Law::Student { scale: fitted.unwrap_or(scale), dof },
                other => other,
            };
            ln_likelihood(terms[places].iter().map(|term| Term { law: law_of(term), ..*term }))
        };
        -target.channels().map(of_channel).sum::<f64>()
    };
    let dof = lowest_between(STUDENT_DOFS[0].ln(), STUDENT_DOFS[1].ln(), loss).exp();
    let scales: Vec<_> =
        target.channels().filter_map(|places| Some((channel_of(places.start), scale_for(&places, dof)?))).collect();
    scales.into_iter().for_each(|(channel, scale)| likelihood.dispersions[channel] = scale);
    likelihood.student_dof = dof;
}

impl Target {
    /// The same target with the likeliest dispersion, and the gain in the logarithm of the likelihood.
    pub fn with_best_dispersion(&self, prediction: &[f64]) -> (Self, f64) {
        let Some(mut likelihood) = self.likelihood.clone().filter(|own| own.fitted_count() > 0) else {
            return (self.clone(), 0.0);
        };
        let terms = self.terms(prediction, Blur::NONE);
        match likelihood.noise {
            Noise::Student => fit_student(&mut likelihood, self, &terms),
            Noise::Negbin => {
                let most = MOST_SIZE * terms.iter().map(|term| term.mean).fold(1.0, f64::max);
                let law_of = |ln_size: f64| Law::NegativeBinomial { size: ln_size.exp() };
                let loss = |ln_size| -ln_likelihood(terms.iter().map(|term| Term { law: law_of(ln_size), ..*term }));
                likelihood.dispersions.fill(lowest_between(LEAST_SIZE.ln(), most.ln(), loss).exp());
            }
            noise => {
                let size =
                    if noise == Noise::Normal { root_mean_square(terms.iter().map(|term| term.observed)) } else { 1.0 };
                let deviation = likelihood.dispersions[0] * root_mean_square(terms.iter().map(Term::residual));
                likelihood.dispersions.fill(deviation.max(EXACT * size + 1e-50));
            }
        }
        let mut best = self.clone();
        best.likelihood = Some(likelihood);
        let gain = ln_likelihood(best.terms(prediction, Blur::NONE).into_iter()) - ln_likelihood(terms.into_iter());
        (best, gain)
    }
}

//! Runs the search on a recording's usable samples, and says why if it finds no train.

use super::grid::Grid;
use super::search::Search;
use super::stimulus::Stimulus;
use super::train::Train;
use crate::error::{Error, Result, Status, brief, exact};
use crate::trace::Polarity;
use crate::trace::faults::{BadStretch, Ceiling, SampleFault, Samples, describe};

pub const LEAST_ROWS: usize = 8;
/// The periods of mains hum, in ms. A train that keeps one of them to within the tolerance is that hum.
const MAINS_PERIODS: [f64; 2] = [1000.0 / 50.0, 1000.0 / 60.0];
const MAINS_TOLERANCE: f64 = 0.03;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// It sets each beat's time 0. Without it that is the half rise.
    pub stimulus: Option<Stimulus>,
    /// In ms from time 0. By default one interval between beats.
    pub window: Option<[f64; 2]>,
    pub polarity: Polarity,
    /// The least height of a beat, in the values' unit.
    pub threshold: Option<f64>,
    pub keep_drift: bool,
}

/// What the search finds in one choice of samples.
pub struct Finding {
    /// The error says why there is no train.
    pub train: Result<Train>,
    /// The user's, in samples.
    pub window: Option<[f64; 2]>,
    pub bad_stretches: Vec<BadStretch>,
}

impl Finding {
    /// From the samples as they are, or without their noisy stretches if that shows the train better.
    pub fn best(samples: &Samples, options: &Options) -> Result<Self> {
        let mut finding = Self::of(samples, options)?;
        if finding.train.as_ref().map_or(true, |train| train.has_suspects() || !train.is_convincing())
            && let Some(calmer) = samples.without_noisy_stretches(LEAST_ROWS)
            && let Ok(other) = Self::of(&calmer, options)
            && other.is_better_than(&finding)
        {
            finding = other;
        }
        Ok(finding)
    }

    /// Fails for options that do not suit the record.
    fn of(samples: &Samples, options: &Options) -> Result<Self> {
        let (grid, bad_stretches) = (Grid::new(samples)?, bad_stretches(samples));
        let window = options.window.map(|window| in_samples(window, &grid)).transpose()?;
        let stimuli = options.stimulus.as_ref().map(|stimulus| stimulus.places(&grid)).transpose()?;
        let negated: Vec<f64> = samples.values.iter().map(|value| -value).collect();
        let ceilings = [Ceiling::of(&samples.values), Ceiling::of(&negated)];
        drop(negated);
        let search = Search { grid: &grid, ceilings, polarity: options.polarity, threshold: options.threshold, window };
        let train = match &stimuli {
            Some(stimuli) => search.by_stimuli(stimuli),
            None => search.by_rises().filter(|train| !is_hum(train)),
        };
        let train = train.ok_or_else(|| no_beats(&search, stimuli.is_some(), &bad_stretches));
        Ok(Self { train, window, bad_stretches })
    }

    /// Whether it shows a convincing train where the other does not, or else nearly as many sound beats.
    fn is_better_than(&self, other: &Self) -> bool {
        let Ok(train) = &self.train else { return false };
        let other_stretches = other.bad_stretches.len();
        let Ok(other) = &other.train else { return train.kept().len() > 1 };
        // Noise that grows with the signal makes a noisy stretch of every beat, and those are no faults.
        if other.is_convincing() && 2 * self.bad_stretches.len().saturating_sub(other_stretches) > other.kept().len() {
            return false;
        }
        let rank = |train: &Train, handicap: usize| (train.is_convincing(), train.kept().len() + handicap);
        rank(train, 1) >= rank(other, 0)
    }
}

/// The samples that were left out, and the lasting steps between those that remain.
fn bad_stretches(samples: &Samples) -> Vec<BadStretch> {
    let steps = samples.jumps.iter().filter(|jump| jump.exceeds_signal).map(|jump| {
        let time = samples.times[jump.after];
        BadStretch { start: time, end: time, fault: SampleFault::Step }
    });
    let mut stretches: Vec<BadStretch> = samples.bad_stretches().into_iter().chain(steps).collect();
    stretches.sort_by(|a, b| a.start.total_cmp(&b.start));
    stretches
}

fn is_hum(train: &Train) -> bool {
    let period = train.period().map_or(f64::NAN, |period| period * train.grid.spacing);
    MAINS_PERIODS.iter().any(|mains| (period / mains - 1.0).abs() < MAINS_TOLERANCE)
}

/// A sentence on the bad samples for the end of an error, if there are any.
pub fn mention(stretches: &[BadStretch]) -> String {
    if stretches.is_empty() { String::new() } else { format!(" Its bad samples: {}.", describe(stretches)) }
}

fn no_beats(search: &Search, is_paced: bool, stretches: &[BadStretch]) -> Error {
    let unpaced_period =
        is_paced.then(|| search.by_rises().filter(|train| train.is_convincing() && !is_hum(train))?.period()).flatten();
    Status::Unmeasurable.error(match unpaced_period {
        Some(period) => format!(
            "The beats in trace do not follow Stimulus; they come about every {} ms. Check Stimulus, or leave it out.",
            brief(period * search.grid.spacing)
        ),
        None if is_paced => format!(
            "No beat stands clear of the noise in trace, even in the mean over the stimuli.{}",
            mention(stretches)
        ),
        None => {
            format!("No beat stands clear of the noise in trace.{} If it was paced, give Stimulus.", mention(stretches))
        }
    })
}

fn in_samples([from, to]: [f64; 2], grid: &Grid) -> Result<[f64; 2]> {
    let window = [(from / grid.spacing - 1e-6).ceil(), (to / grid.spacing + 1e-6).floor()];
    if window[0] < window[1] && window[1] - window[0] <= grid.last() {
        return Ok(window);
    }
    let expected =
        format!("[start, end] in ms, from one sample to the trace's {} ms long", brief(grid.last() * grid.spacing));
    Err(Status::BadValue.expected("Window", expected, format!("[{}, {}]", exact(from), exact(to))))
}

//! Clean recordings of many kinds are spoiled in many ways. Each measure must stay within 5% of the clean one, or the
//! call must say that it cannot tell, and that must be rare.

use swarmfit::error::{Result, Status};
use swarmfit::trace::beats::{Options, Stimulus, average};
use swarmfit::trace::twitch::{self, Twitch};

use super::simulated::{Cell, Dice, Recording, Spoiling, noise_alone};
use crate::{assert_refused, kinds};

const TOLERANCE: f64 = 0.05;
const CELLS: u64 = 30;

#[derive(Debug)]
struct Answer {
    /// The amplitude, the time to peak, RT50, RT90 and, of a train, the period.
    measures: Vec<f64>,
    beats: usize,
    warnings: Vec<&'static str>,
}

impl Answer {
    fn of(twitch: &Twitch) -> Self {
        let measures = vec![twitch.amplitude, twitch.time_to_peak, twitch.rt50, twitch.rt90];
        Self { measures, beats: 1, warnings: kinds(&twitch.warnings) }
    }

    /// To say what was left out, or that the beats alternate, is not to doubt the measures.
    fn is_sure(&self) -> bool {
        self.warnings.iter().all(|kind| ["leftOut", "alternans"].contains(kind))
    }
}

fn measure(cell: &Cell, recording: &Recording) -> Result<Answer> {
    if cell.count == 1 {
        return Ok(Answer::of(&twitch::measure(&recording.times, &recording.values, &Default::default())?));
    }
    let beats = average(&recording.times, &recording.values, &cell.options())?;
    let options = twitch::Options { stimulus: cell.is_paced.then_some(0.0), ..Default::default() };
    let mut answer = Answer::of(&twitch::measure(&beats.times, &beats.mean, &options)?);
    answer.measures.push(beats.period);
    answer.warnings.extend(kinds(&beats.warnings));
    Ok(Answer { beats: beats.zeros.len(), ..answer })
}

fn cells(count: u64) -> impl Iterator<Item = Cell> {
    (0..count).map(|index| Cell::random(10 * index))
}

/// Checks each cell's measures under each spoiling, and gives for each spoiling the number that could not be told.
fn count_untold(cells: impl Iterator<Item = Cell>, spoilings: &[Spoiling]) -> Vec<u64> {
    let mut untold = vec![0; spoilings.len()];
    for cell in cells {
        let clean = measure(&cell, &cell.clean()).unwrap();
        for (&spoiling, untold) in spoilings.iter().zip(&mut untold) {
            match measure(&cell, &cell.spoiled(&[spoiling])) {
                Ok(answer) if answer.is_sure() => {
                    let mut expected = clean.measures.clone();
                    if spoiling == Spoiling::Alternans {
                        assert!(answer.warnings.contains(&"alternans"), "{cell:?}: {answer:?}");
                        // An odd number of beats has one large or small one too many, which differs by up to 74%.
                        let excess = 0.74 * (answer.beats % 2) as f64 / answer.beats as f64;
                        expected[0] = answer.measures[0].clamp(expected[0] - excess, expected[0] + excess);
                    }
                    let is_near = |(found, clean): (&f64, &f64)| (found / clean - 1.0).abs() <= TOLERANCE;
                    let are_near = answer.measures.iter().zip(&expected).all(is_near);
                    assert!(are_near, "{spoiling:?} of {cell:?} gave {answer:?}, and not {clean:?}");
                }
                Ok(_) => *untold += 1,
                Err(error) => {
                    assert_eq!(error.status, Status::Unmeasurable, "{spoiling:?} of {cell:?}: {error}");
                    *untold += 1;
                }
            }
        }
    }
    untold
}

#[test]
fn clean_trains_keep_their_beats_and_get_no_warning() {
    for cell in cells(3 * CELLS) {
        let mut recording = cell.clean();
        // An instrument rounds its values, which repeats them.
        let resolution = Dice::new(cell.seed).one_of(&[1e-12, 0.001, 0.01]);
        recording.values.iter_mut().for_each(|value| *value = (*value / resolution).round() * resolution);
        let answer = measure(&cell, &recording).unwrap();
        // The record can end a sample short of the last beat's window.
        assert!(
            answer.warnings.is_empty() && (cell.count - 1..=cell.count).contains(&answer.beats),
            "{cell:?}: {answer:?}"
        );
        let misses = [answer.measures[0] - 1.0, answer.measures[4] / cell.period - 1.0];
        assert!(misses.iter().all(|miss| miss.abs() <= 0.03), "{cell:?}: {answer:?}");
    }
}

#[test]
fn a_spoiled_train_keeps_its_measures_or_says_that_it_cannot_tell() {
    for (spoiling, untold) in Spoiling::ALL.into_iter().zip(count_untold(cells(CELLS), &Spoiling::ALL)) {
        // Clipping takes every peak unless the level drifts, and then there is nothing to measure.
        let most = if spoiling == Spoiling::ClippedPeaks { CELLS - 3 } else { CELLS / 10 };
        assert!(untold <= most, "{untold} of {CELLS} trains with {spoiling:?} were not measured");
    }
}

#[test]
fn a_spoiled_twitch_keeps_its_measures_or_says_that_it_cannot_tell() {
    use Spoiling::*;
    // One twitch has no others to be compared with, so its samples must be close and calm enough to show a fault.
    let single = |cell: Cell| Cell {
        count: 1,
        drift: 0.0,
        noise: 0.003,
        spacing: cell.spacing.min(cell.time_to_peak / 14.0),
        ..cell
    };
    let spoilings = [
        Dropouts,
        DarkFrames,
        SaturatedFrames,
        Spikes,
        FlickeringTracking,
        FrozenTracking,
        RandomTracking,
        LevelStep,
        ClippedPeaks,
    ];
    for (spoiling, untold) in spoilings.into_iter().zip(count_untold(cells(2 * CELLS).map(single), &spoilings)) {
        // A fault hides the peak or a flank about as often as it falls on the twitch.
        assert!(untold <= CELLS || spoiling == ClippedPeaks, "{untold} twitches with {spoiling:?} were not measured");
    }
}

#[test]
fn noise_alone_has_no_beats() {
    for (index, noise) in (0..60).map(noise_alone).enumerate() {
        let period = noise.times[noise.times.len() - 1] / 8.3;
        let options = Options { stimulus: (index % 2 == 1).then_some(Stimulus::Period(period)), ..Default::default() };
        assert_refused(
            average(&noise.times, &noise.values, &options),
            Status::Unmeasurable,
            "No beat stands clear of the noise",
        );
    }
}

//! Simulated cells of many kinds, and the ways in which their recordings get spoiled.

use std::ops::Range;

use proptest::prelude::{Just, Strategy, prop_oneof};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use swarmfit::trace::beats::{Options, Stimulus};

use crate::twitch_shape;

/// Mostly small values, among which are repeated, missing and huge ones.
pub fn odd_value() -> impl Strategy<Value = f64> {
    prop_oneof![40 => -1.0..1.0, 20 => Just(0.0), 2 => Just(f64::NAN), 1 => -1e3..1e3, 1 => Just(1e99)]
}

pub struct Dice(Xoshiro256PlusPlus);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    pub fn within(&mut self, range: Range<f64>) -> f64 {
        self.0.random_range(range)
    }

    pub fn one_of<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.0.random_range(0..choices.len())]
    }

    /// Noise of variance 1 in which each sample has this correlation with the last.
    pub fn noise(&mut self, count: usize, correlation: f64) -> Vec<f64> {
        let mut last: f64 = self.0.sample(StandardNormal);
        let next = |_| {
            last =
                correlation * last + (1.0 - correlation * correlation).sqrt() * self.0.sample::<f64, _>(StandardNormal);
            last
        };
        (0..count).map(next).collect()
    }
}

/// Recordings with no twitch: white, correlated, drifting and coarsely rounded noise, and mains hum.
pub fn noise_alone(seed: u64) -> Recording {
    let mut dice = Dice::new(seed);
    let (rows, spacing) = (dice.one_of(&[250, 600, 1500]), dice.one_of(&[1.0, 4.0, 10.0]));
    let correlation = dice.one_of(&[0.0, 0.0, 0.5, 0.9]);
    let times: Vec<f64> = (0..rows).map(|row| row as f64 * spacing).collect();
    let kind = dice.one_of(&["plain", "plain", "drifting", "rounded", "hum"]);
    let value = |(noise, &time): (f64, &f64)| match kind {
        "drifting" => noise + 20.0 * time / times[rows - 1],
        "rounded" => (0.4 * noise).round(),
        "hum" if spacing < 5.0 => noise + 3.0 * (time * std::f64::consts::TAU * 0.06).sin(),
        _ => noise,
    };
    Recording { values: dice.noise(rows, correlation).into_iter().zip(&times).map(value).collect(), times }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// A twitch of force or of shortening, t^2 exp(-t).
    Force,
    /// Two half cosines, with no tail.
    Cosine,
    /// A calcium transient: a fast rise and a slow exponential fall.
    Calcium,
}

impl Shape {
    /// It peaks at 1 at the age 1.
    fn at(self, age: f64) -> f64 {
        let age = age.max(0.0);
        match self {
            Self::Force => (age * (1.0 - age).exp()).powi(2),
            Self::Cosine => twitch_shape(age, 1.0, 1.6),
            Self::Calcium => (1.0 - (-2.92 * age).exp()).powi(2) * (-age / 3.0).exp() / 0.6413,
        }
    }

    /// The age at which 99% of it is gone.
    fn duration(self) -> f64 {
        match self {
            Self::Force => 4.9,
            Self::Cosine => 2.6,
            Self::Calcium => 15.0,
        }
    }
}

/// Times are in ms, and noise, drift and scatter are shares of the height.
#[derive(Clone, Debug)]
pub struct Cell {
    pub shape: Shape,
    pub time_to_peak: f64,
    pub period: f64,
    pub count: usize,
    pub spacing: f64,
    pub rest: f64,
    /// Negative for beats that point down.
    pub height: f64,
    pub noise: f64,
    pub correlation: f64,
    /// In one period.
    pub drift: f64,
    /// Of the beats' heights.
    pub scatter: f64,
    pub is_paced: bool,
    pub seed: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Spoiling {
    Dropouts,
    DarkFrames,
    SaturatedFrames,
    Spikes,
    ClippedPeaks,
    RandomTracking,
    FlickeringTracking,
    FrozenTracking,
    WanderingTracking,
    LevelStep,
    Bump,
    Alternans,
    MissedBeats,
    ExtraBeats,
}

impl Spoiling {
    /// Those that spoil samples come first, and then those that change the beats.
    pub const ALL: [Self; 14] = [
        Self::Dropouts,
        Self::DarkFrames,
        Self::SaturatedFrames,
        Self::Spikes,
        Self::ClippedPeaks,
        Self::RandomTracking,
        Self::FlickeringTracking,
        Self::FrozenTracking,
        Self::WanderingTracking,
        Self::LevelStep,
        Self::Bump,
        Self::Alternans,
        Self::MissedBeats,
        Self::ExtraBeats,
    ];
}

#[derive(Clone)]
pub struct Recording {
    pub times: Vec<f64>,
    pub values: Vec<f64>,
}

impl Cell {
    pub fn random(seed: u64) -> Self {
        let mut dice = Dice::new(seed);
        let shape = dice.one_of(&[Shape::Force, Shape::Cosine, Shape::Calcium]);
        let time_to_peak = dice.within(if shape == Shape::Calcium { 30.0..90.0 } else { 50.0..200.0 });
        Self {
            shape,
            time_to_peak,
            period: shape.duration() * time_to_peak * dice.within(1.3..3.0),
            count: dice.one_of(&[6, 8, 10, 14, 20]),
            spacing: time_to_peak / dice.one_of(&[6.0, 9.0, 14.0, 25.0, 50.0]),
            rest: dice.one_of(&[0.0, 2.0, 20.0]),
            height: dice.one_of(&[-1.0, 1.0]),
            noise: dice.one_of(&[0.0, 0.003, 0.01, 0.01, 0.02]),
            correlation: dice.one_of(&[0.0, 0.0, 0.7]),
            drift: dice.one_of(&[0.0, 1.0]) * dice.within(-0.1..0.1),
            scatter: dice.one_of(&[0.0, 0.02]),
            is_paced: dice.one_of(&[false, true]),
            seed,
        }
    }

    /// The time at which a beat starts. Its stimulus comes a little earlier.
    pub fn start(&self, beat: usize) -> f64 {
        (beat as f64 + 0.4) * self.period
    }

    pub fn options(&self) -> Options {
        let stimuli = (0..self.count).map(|beat| self.start(beat) - 0.1 * self.time_to_peak);
        Options { stimulus: self.is_paced.then(|| Stimulus::Times(stimuli.collect())), ..Default::default() }
    }

    pub fn clean(&self) -> Recording {
        self.recording(&self.beats())
    }

    /// The start and the height of each beat.
    fn beats(&self) -> Vec<(f64, f64)> {
        let heights = Dice::new(self.seed + 1).noise(self.count, 0.0);
        (0..self.count).map(|beat| (self.start(beat), 1.0 + self.scatter * heights[beat])).collect()
    }

    pub fn recording(&self, beats: &[(f64, f64)]) -> Recording {
        let rows = (self.start(self.count) / self.spacing) as usize;
        let times: Vec<f64> = (0..rows).map(|row| row as f64 * self.spacing).collect();
        let value = |(&time, noise): (&f64, f64)| {
            let is_active = |beat: &&(f64, f64)| (0.0..2.0 * self.period).contains(&(time - beat.0));
            let twitches = beats
                .iter()
                .filter(is_active)
                .map(|(start, height)| height * self.shape.at((time - start) / self.time_to_peak));
            self.rest + self.height * (twitches.sum::<f64>() + self.noise * noise + self.drift * time / self.period)
        };
        Recording {
            values: times.iter().zip(Dice::new(self.seed + 2).noise(rows, self.correlation)).map(value).collect(),
            times,
        }
    }

    /// The clean recording, with the same noise, spoiled in each of these ways.
    pub fn spoiled(&self, spoilings: &[Spoiling]) -> Recording {
        let (mut dice, mut beats) = (Dice::new(self.seed + 3), self.beats());
        spoilings.iter().for_each(|&spoiling| self.spoil_beats(&mut beats, spoiling, &mut dice));
        let mut recording = self.recording(&beats);
        spoilings.iter().for_each(|&spoiling| self.spoil_samples(&mut recording.values, spoiling, &mut dice));
        recording
    }

    /// How often a fault recurs: up to once in five beats.
    fn repeats(&self, dice: &mut Dice) -> usize {
        dice.within(1.0..1.0 + (self.count / 5).max(1) as f64) as usize
    }

    fn spoil_beats(&self, beats: &mut Vec<(f64, f64)>, spoiling: Spoiling, dice: &mut Dice) {
        match spoiling {
            // The mean height stays the same.
            Spoiling::Alternans => {
                let (small, parity) = (dice.within(0.15..0.8), dice.one_of(&[0, 1]));
                for (index, beat) in beats.iter_mut().enumerate() {
                    beat.1 *= if index % 2 == parity { small } else { 1.0 } * 2.0 / (1.0 + small);
                }
            }
            Spoiling::MissedBeats => {
                (0..self.repeats(dice)).for_each(|_| beats[dice.within(1.0..self.count as f64 - 1.0) as usize].1 = 0.0);
            }
            Spoiling::ExtraBeats => {
                for _ in 0..self.repeats(dice) {
                    let after = dice.within(0.0..self.count as f64 - 2.0) as usize;
                    beats.push((self.start(after) + dice.within(0.2..0.7) * self.period, dice.within(0.3..1.1)));
                    // A compensatory pause, and a potentiated beat after it.
                    if dice.one_of(&[false, true]) {
                        (beats[after + 1].1, beats[after + 2].1) = (0.0, beats[after + 2].1 * dice.within(1.0..1.5));
                    }
                }
            }
            _ => {}
        }
    }

    fn spoil_samples(&self, values: &mut [f64], spoiling: Spoiling, dice: &mut Dice) {
        let (rows, height, rest) = (values.len(), self.height, self.rest);
        let run_of = |length: f64, dice: &mut Dice| {
            let start = dice.within(0.0..rows as f64) as usize;
            start..rows.min(start + (length as usize).max(1))
        };
        if spoiling == Spoiling::ClippedPeaks {
            let top = values.iter().map(|value| height * value).fold(f64::MIN, f64::max) - dice.within(0.03..0.4);
            return values.iter_mut().for_each(|value| *value = height * (height * *value).min(top));
        }
        let is_brief = matches!(spoiling, Spoiling::DarkFrames | Spoiling::SaturatedFrames | Spoiling::Spikes);
        for _ in 0..self.repeats(dice) * if is_brief { 2 } else { 1 } {
            let frames = run_of(dice.one_of(&[1.0, 1.0, 2.0, 3.0, 6.0, 15.0]), dice);
            let longest = if self.count == 1 { 0.3 } else { 1.2 };
            let stretch = run_of(dice.within(0.05..longest) * self.period / self.spacing, dice);
            let size = dice.one_of(&[-1.0, 1.0]) * dice.one_of(&[0.3, 0.8, 2.0, 10.0]);
            let level = values[stretch.start];
            match spoiling {
                Spoiling::Dropouts => values[dice.one_of(&[&frames, &stretch]).clone()].fill(f64::NAN),
                Spoiling::DarkFrames => values[frames].fill(0.0),
                Spoiling::SaturatedFrames => values[frames].fill(rest + 4.0),
                Spoiling::Spikes => values[frames].iter_mut().take(2).for_each(|value| *value += size),
                Spoiling::RandomTracking => values[stretch].fill_with(|| level + size * dice.within(-0.7..1.0)),
                Spoiling::FlickeringTracking => {
                    let dwell = dice.one_of(&[1, 3, 10, 25]);
                    values[stretch].chunks_mut(dwell).step_by(2).flatten().for_each(|value| *value += size);
                }
                Spoiling::FrozenTracking => values[stretch].fill(level),
                Spoiling::WanderingTracking => {
                    let wander = dice.noise(stretch.len(), 0.95);
                    values[stretch].iter_mut().zip(wander).for_each(|(value, wander)| *value = level + size * wander);
                }
                Spoiling::LevelStep => values[stretch.start..].iter_mut().for_each(|value| *value += size),
                Spoiling::Bump => {
                    let half = stretch.len() as f64 / 2.0;
                    let bump = |step: usize| size * twitch_shape(step as f64, half, half);
                    values[stretch].iter_mut().enumerate().for_each(|(step, value)| *value += bump(step));
                }
                _ => {}
            }
        }
    }
}

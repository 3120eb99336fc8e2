//! Checks counts and their trials, and finds which of them make up one multinomial.

use super::experiment::{Experiment, Noise};
use crate::error::{Error, Result, Status, exact};

/// Doubles hold every whole number up to here.
const MAX_COUNT: f64 = 1e15;

impl Experiment {
    /// Where value `index` of the data stands, such as "row 3 of channel 2".
    pub(in crate::fit) fn place_of(&self, index: usize) -> String {
        let rows = self.model.times().len();
        match self.model.channels() {
            1 => format!("row {}", index + 1),
            _ => format!("row {} of channel {}", index % rows + 1, index / rows + 1),
        }
    }

    fn refuse_value(&self, argument: &str, index: usize, expected: &str, value: f64) -> Error {
        Status::BadValue.expected(format!("In {}, {argument}", self.place_of(index)), expected, exact(value))
    }

    pub(super) fn check_values(&self, present: &[usize]) -> Result<()> {
        let noise = self.noise.label();
        let (expected, is_allowed): (_, fn(f64) -> bool) = match self.noise {
            Noise::Normal | Noise::Student => return Ok(()),
            Noise::Lognormal => (format!("above 0 with {noise}"), |value| value > 0.0),
            _ => (format!("a whole number from 0 with {noise}"), is_count),
        };
        let bad = present.iter().find(|&&index| !is_allowed(self.data[index]));
        bad.map_or(Ok(()), |&index| Err(self.refuse_value("data", index, &expected, self.data[index])))
    }

    /// One for each value of the data, or none if this noise has no trials.
    pub(super) fn trials_of_each(&self, present: &[usize]) -> Result<Vec<f64>> {
        let (count, model) = (self.data.len(), &self.model);
        let is_one_histogram = self.noise == Noise::Multinomial && (model.channels() == 1 || model.times().len() == 1);
        let trials = match self.trials[..] {
            [] if !self.noise.has_trials() => return Ok(Vec::new()),
            _ if !self.noise.has_trials() => {
                return Err(
                    Status::UnsupportedOption.error("Trials applies only with Noise 'binomial' or 'multinomial'.")
                );
            }
            [] if is_one_histogram => vec![present.iter().map(|&index| self.data[index]).sum(); count],
            [] => return Err(Status::WrongCount.error(format!("{} needs Trials.", self.noise.label()))),
            [all] => vec![all; count],
            ref each if each.len() == count => each.into(),
            ref each => {
                let expected = format!("one number, or {count} like the data");
                return Err(Status::WrongCount.expected("Trials", expected, each.len()));
            }
        };
        for &index in present {
            if !is_count(trials[index]) {
                return Err(self.refuse_value("Trials", index, "a whole number from 0", trials[index]));
            } else if self.data[index] > trials[index] {
                let expected = format!("at most its Trials, {}", exact(trials[index]));
                return Err(self.refuse_value("data", index, &expected, self.data[index]));
            }
        }
        if present.iter().all(|&index| trials[index] == 0.0) {
            return Err(Status::BadValue.expected("Trials", "above 0 somewhere", "only 0"));
        }
        Ok(trials.into_iter().map(|count| if is_count(count) { count } else { f64::NAN }).collect())
    }

    /// For each multinomial, its places in `present`: a row across the channels, or one or more whole channels. The
    /// counts show which, by adding up to their trials.
    pub(super) fn multinomials(&self, present: &[usize], trials: &[f64]) -> Result<Vec<Vec<usize>>> {
        let rows = self.model.times().len();
        let grouped = |count: usize, group_of: &dyn Fn(usize) -> usize| {
            let mut groups = vec![Vec::new(); count];
            present.iter().enumerate().for_each(|(place, &index)| groups[group_of(index)].push(place));
            groups.retain(|group| !group.is_empty());
            groups
        };
        // NaN unless its values have the same trials.
        let left_over = |group: &Vec<usize>| {
            let total = trials[present[group[0]]];
            let is_one = group.iter().all(|&place| trials[present[place]] == total);
            if is_one { total - group.iter().map(|&place| self.data[present[place]]).sum::<f64>() } else { f64::NAN }
        };
        let (whole, by_row) = (grouped(1, &|_| 0), grouped(rows, &|index| index % rows));
        let by_channel = grouped(self.model.channels(), &|index| index / rows);
        let mut joined: Vec<Vec<usize>> = Vec::new();
        for channel in &by_channel {
            let is_empty = channel.iter().all(|&place| self.data[present[place]] == 0.0);
            let has_same_trials = |last: &[usize]| trials[present[last[0]]] == trials[present[channel[0]]];
            match joined.last_mut().filter(|last| left_over(last) > 0.0 || (is_empty && has_same_trials(last))) {
                Some(last) => last.extend(channel),
                None => joined.push(channel.clone()),
            }
        }
        let is_complete = |groups: &Vec<Vec<usize>>| groups.iter().all(|group| left_over(group) == 0.0);
        let overfull = |groups: &Vec<Vec<usize>>| groups.iter().position(|group| !left_over(group).ge(&0.0));
        let has_rows = self.model.channels() > 1;
        match (overfull(&by_channel), overfull(&by_row).or((!has_rows).then_some(0))) {
            _ if has_rows && is_complete(&by_row) => Ok(by_row),
            _ if is_complete(&joined) => Ok(joined),
            _ if overfull(&whole).is_none() => Ok(whole),
            (None, Some(_)) => Ok(by_channel),
            (Some(_), None) => Ok(by_row),
            (None, None) => Err(Status::BadValue.error(
                "The counts fall short of Trials, so they do not show whether each row or each channel is a \
                 multinomial. Add a channel or a row for the other outcomes, or fit each as an experiment.",
            )),
            (Some(channel), Some(row)) => {
                let (name, group) = if has_rows { ("row", &by_row[row]) } else { ("channel", &by_channel[channel]) };
                let index = present[group[0]];
                let (number, sum) =
                    (if has_rows { index % rows } else { index / rows } + 1, trials[index] - left_over(group));
                let got = if sum.is_nan() {
                    "Trials that differ within it".into()
                } else {
                    format!("a sum of {}", exact(sum))
                };
                let expected = format!("at most one number of Trials in all, {}", exact(trials[index]));
                Err(Status::BadValue.expected(format!("The counts of {name} {number}"), expected, got))
            }
        }
    }
}

fn is_count(value: f64) -> bool {
    (0.0..=MAX_COUNT).contains(&value) && value.fract() == 0.0
}

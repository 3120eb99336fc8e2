//! Finds outputs that have data, and that the model leaves at 0 by mistake.
//!
//! An output that a repetition does not record counts as 0. A histogram means just that, and so does a molecule that
//! has bleached. But a loop that ends before its last outputs does not, and its mean then falls away in silence.

use std::ops::Range;

use crate::error::{Result, brief};
use crate::fit::evaluate::Purpose;
use crate::fit::objective::Curve;
use crate::fit::problem::Target;
use crate::fit::search::Context;
use crate::interrupt::is_pending;

/// Repetitions that are looked at, and the most values that they may have in all.
const REPETITIONS: usize = 128;
const MAX_VALUES: usize = 1 << 22;
/// An output that fewer of the repetitions leave out is hardly changed by that.
const LEAST_SHARE: f64 = 0.05;
/// The data contradict a zero if they lie further from it than the prediction does, by this share of their largest
/// value and by this many standard errors.
const LEAST_EXCESS: f64 = 0.05;
const STANDARD_ERRORS: f64 = 4.0;

pub struct Finding {
    pub text: String,
    /// If not, the zeros are only suspicious.
    pub contradicts_the_data: bool,
}

/// One channel of some repetitions. NaN is an output that was not recorded.
struct Channel<'a>(Vec<&'a [f64]>);

impl Channel<'_> {
    fn recorded(&self) -> impl Iterator<Item = f64> {
        self.0.iter().copied().flatten().copied().filter(|value| !value.is_nan())
    }

    fn share_left_out(&self, output: usize) -> f64 {
        self.0.iter().filter(|run| run[output].is_nan()).count() as f64 / self.0.len() as f64
    }

    /// Whether it counts events: it records only ones, or each repetition begins to record at an output of its own.
    fn is_a_count(&self) -> bool {
        let mut firsts = self.0.iter().filter_map(|run| run.iter().position(|value| !value.is_nan()));
        let Some(first) = firsts.next() else { return false };
        firsts.any(|other| other != first) || self.recorded().all(|value| value == 1.0)
    }

    /// Whether it records a zero where it means one, and yet stops at other values.
    fn stops_short_of_zero(&self) -> bool {
        let last_of = |run: &[f64]| run.iter().rfind(|value| !value.is_nan()).copied();
        let mut stopped = self.0.iter().filter(|run| run[run.len() - 1].is_nan());
        self.recorded().any(|value| value == 0.0) && stopped.all(|run| last_of(run) != Some(0.0))
    }

    /// Whether every repetition records just the outputs before this one, as a loop that is one short does.
    fn always_stops_at(&self, output: usize) -> bool {
        output > 0 && self.share_left_out(output - 1) == 0.0 && self.share_left_out(output) == 1.0
    }

    /// Each stretch of outputs that are often left out, narrowed to where they are left out most.
    fn gaps(&self) -> Vec<Range<usize>> {
        let shares: Vec<f64> = (0..self.0[0].len()).map(|output| self.share_left_out(output)).collect();
        let (mut gaps, mut start) = (Vec::new(), 0);
        for stretch in shares.chunk_by(|a, b| (*a >= LEAST_SHARE) == (*b >= LEAST_SHARE)) {
            let most = stretch.iter().copied().fold(0.0, f64::max);
            let is_high = |share: &f64| *share >= (most / 2.0).max(LEAST_SHARE);
            let ends = stretch.iter().position(is_high).zip(stretch.iter().rposition(is_high));
            gaps.extend(ends.map(|(first, last)| start + first..start + last + 1));
            start += stretch.len();
        }
        gaps
    }
}

/// The noise's standard deviation, from the median second difference, which a smooth trend hardly changes.
fn rough_noise(data: &[f64]) -> f64 {
    const MEDIAN_OF_ABSOLUTE_NORMAL: f64 = 0.6745;
    let bends = data.windows(3).map(|three| (three[0] - 2.0 * three[1] + three[2]).abs());
    let mut bends: Vec<f64> = bends.filter(|bend| !bend.is_nan()).collect();
    bends.sort_by(f64::total_cmp);
    bends.get(bends.len() / 2).map_or(0.0, |median| median / (MEDIAN_OF_ABSOLUTE_NORMAL * 6f64.sqrt()))
}

/// `None` where there are no data. `values` and `channel` are ranges of the data.
fn contradicts_zeros(target: &Target, curve: &Curve, values: Range<usize>, channel: Range<usize>) -> Option<bool> {
    let rows = [values.start, values.end].map(|end| target.present.partition_point(|&index| index < end));
    let present = Some(&target.present[rows[0]..rows[1]]).filter(|present| !present.is_empty())?;
    let (zero, count) = (curve.alignment.offset, present.len() as f64);
    let height = |all: &[f64]| (present.iter().map(|&index| all[index] - zero).sum::<f64>() / count).abs();
    let error = match target.weights.are_known {
        true => target.weights.each[rows[0]..rows[1]].iter().map(|weight| weight.powi(-2)).sum::<f64>().sqrt() / count,
        false => rough_noise(&target.data[channel.clone()]) / count.sqrt(),
    };
    let largest = target.data[channel].iter().map(|value| (value - zero).abs()).fold(0.0, f64::max);
    Some(height(&target.data) - height(&curve.prediction) > (LEAST_EXCESS * largest).max(STANDARD_ERRORS * error))
}

/// Whether the prediction steps at value `at`, and the data do not. A fitted offset hides the zeros, but not that step.
fn lacks_the_step(target: &Target, curve: &Curve, at: usize, channel: Range<usize>) -> bool {
    let (step, data) = (|all: &[f64]| (all[at] - all[at - 1]).abs(), &target.data[channel]);
    let largest = data.iter().map(|value| (value - curve.alignment.offset).abs()).fold(0.0, f64::max);
    let error = 2f64.sqrt() * rough_noise(data);
    step(&curve.prediction) - step(&target.data) > (LEAST_EXCESS * largest).max(STANDARD_ERRORS * error)
}

/// The first finding that contradicts the data, or else the first of any kind.
fn examine(target: &Target, curve: &Curve, runs: &[Vec<f64>]) -> Option<Finding> {
    let length = target.times.len();
    let channel_at = |first: usize| Channel(runs.iter().map(|run| &run[first..first + length]).collect());
    let channels: Vec<Channel> = (0..target.data.len()).step_by(length).map(channel_at).collect();
    let has_counts = channels.iter().any(Channel::is_a_count);
    let mut findings = Vec::new();
    for (number, channel) in channels.iter().enumerate() {
        // An empty channel beside counts is a count too.
        if channel.is_a_count() || (has_counts && channel.recorded().next().is_none()) {
            continue;
        }
        let first = number * length;
        for gap in channel.gaps() {
            let values = first + gap.start..first + gap.end;
            let Some(is_above_zero) = contradicts_zeros(target, curve, values, first..first + length) else {
                continue;
            };
            let is_cut_short = gap.end == length && channel.always_stops_at(gap.start);
            let contradicts_the_data = is_above_zero
                || (is_cut_short && lacks_the_step(target, curve, first + gap.start, first..first + length));
            let is_suspicious = is_cut_short || (gap.end == length && channel.stops_short_of_zero());
            if !contradicts_the_data && !is_suspicious {
                continue;
            }
            let share = gap.clone().map(|output| channel.share_left_out(output)).fold(0.0, f64::max);
            let [from, to] = [gap.start, gap.end - 1].map(|output| brief(target.times[output]));
            let outputs =
                if gap.len() == 1 { format!("output at {from}") } else { format!("outputs from {from} to {to}") };
            let channel = if channels.len() > 1 { format!(" of channel {}", number + 1) } else { String::new() };
            let remedy = if contradicts_the_data { "which the data contradict. To" } else { "and lowers the mean. To" };
            let text = format!(
                "There are data for the {outputs}{channel}, which up to {:.0}% of the repetitions never recorded. An \
                 output that is not recorded counts as 0, {remedy} hold a value to the end, call \
                 out.record_until(INFINITY, x).",
                100.0 * share
            );
            findings.push(Finding { text, contradicts_the_data });
        }
    }
    findings.into_iter().min_by_key(|finding| !finding.contradicts_the_data)
}

/// At most one finding for each experiment, at these values of the slots and with these fitted curves.
pub fn find_unrecorded_outputs(context: &Context, values: &[f64], curves: &[Curve]) -> Result<Vec<Finding>> {
    let (problem, mut findings) = (&context.problem, Vec::new());
    for (index, (experiment, setup)) in problem.experiments.iter().zip(&problem.setups).enumerate() {
        if problem.targets[index].samples().is_some() {
            continue;
        }
        let point = setup.point(values);
        let (seed, count) =
            (context.evaluator.seed_for(Purpose::Recording, index as u64), MAX_VALUES / experiment.model.values());
        let runs = experiment.model.recorded_outputs(
            &point,
            seed,
            count.min(REPETITIONS),
            &context.options.launch,
            &is_pending,
        )?;
        let finding = (!runs.is_empty()).then(|| examine(&problem.targets[index], &curves[index], &runs)).flatten();
        findings.extend(finding.map(|finding| match problem.experiments.len() {
            1 => finding,
            _ => Finding { text: format!("Experiment {}: {}", index + 1, finding.text), ..finding },
        }));
    }
    Ok(findings)
}

//! Several experiments in one fit.

use swarmfit::backend::Backend;
use swarmfit::fit::{Experiment, FitOptions, Nuisance, Standing};

use crate::common::assert_near;
use crate::{TRUTH, bleached, bleaching, bleaching_options, fitted, with_sigma};

const FASTER: [f64; 3] = [2.0, 0.16, 0.5];

pub fn groups_share_all_but_the_separate_parameters(backend: Backend) {
    let model = bleaching(1);
    // The third is so noisy that it would spoil the fit if its Sigma were ignored.
    let experiments = [(TRUTH, 0.03, "wt"), (FASTER, 0.03, "mutant"), (FASTER, 3.0, "mutant")].into_iter().zip(1..);
    let experiments = experiments
        .map(|((truth, noise, group), seed)| with_sigma(&model, bleached(truth, noise, 0.0, seed), noise, group));
    let options = FitOptions {
        separate: vec![false, true, false],
        budget: Some(1_000_000),
        ..bleaching_options(&model, 1, backend)
    };
    let result = fitted(experiments.collect(), options);
    let names: Vec<&str> = result.problem.slots.iter().map(|slot| slot.name.as_str()).collect();
    assert_eq!(names, ["p0", "wt.p1", "mutant.p1", "p2"]);
    for ((standing, [low, high]), truth) in result.standings().into_iter().zip([2.0, 0.08, 0.16, 0.5]) {
        assert!(standing == Standing::Determined && high / low < 1.2, "{result}");
        // A width is 3.9 standard errors.
        assert_near((low + high) / 2.0, truth, high - low, &result);
    }
    assert!(result.warnings().is_empty());
}

pub fn a_shared_scale_is_recovered_and_own_ones_warn(backend: Backend) {
    let model = bleaching(1);
    let run = |scale: Nuisance| {
        let experiment = |truth, group| {
            let data = bleached(truth, 0.0, 0.0, 1).iter().map(|value| 40.0 * value).collect();
            Experiment { scale, ..with_sigma(&model, data, 0.4, group) }
        };
        let options = FitOptions {
            separate: vec![true, false, false],
            fixed: vec![f64::NAN, f64::NAN, 0.5],
            budget: Some(1_000_000),
            ..bleaching_options(&model, 1, backend)
        };
        fitted(vec![experiment(TRUTH, "wt"), experiment([1.0, 0.08, 0.5], "mutant")], options)
    };
    let shared = run(Nuisance::Shared);
    assert!(shared.best.curves[0].alignment == shared.best.curves[1].alignment && shared.warnings().is_empty());
    assert_near(shared.best.curves[0].alignment.scale, 40.0, 1.5, &shared);
    assert_near(shared.best.x[1] / shared.best.x[0], 0.5, 0.02, &shared);
    assert_eq!(run(Nuisance::Fit).warnings()[0].identifier, c"swarmfit:fit:hiddenDifference");
}

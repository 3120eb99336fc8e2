//! Which parameter differs between two groups.

use swarmfit::backend::Backend;
use swarmfit::fit::{Comparison, FitOptions, Verdict};
use swarmfit::rng::Philox;

use crate::common::{SET_E, on, simulate};
use crate::{TRUTH, bleached, bleaching, bleaching_options, compared, steady, with_sigma};

fn against_the_truth(mutant: [f64; 3], repeats: u64, budget: u64, backend: Backend) -> Vec<Comparison> {
    let model = bleaching(1);
    let repeat = |seed| {
        let groups = [(TRUTH, "wt", 2 * seed), (mutant, "mutant", 2 * seed + 1)];
        let experiments =
            groups.map(|(truth, group, seed)| with_sigma(&model, bleached(truth, 0.05, 0.0, seed), 0.05, group));
        compared(
            experiments.into(),
            FitOptions { budget: Some(budget), ..bleaching_options(&model, seed, backend) },
            None,
        )
    };
    (0..repeats).map(repeat).collect()
}

pub fn the_changed_parameter_is_named_with_its_ratio(backend: Backend) {
    let found = against_the_truth([2.0, 0.04, 0.5], 20, 400_000, backend);
    let covers = |one: &&Comparison| (one.candidates[0].ratios[0][1]..one.candidates[0].ratios[0][2]).contains(&0.5);
    assert!(found.iter().all(|one| one.candidates[0].name == "p1" && one.candidates[0].ratios[0][2] < 0.7));
    let [named, covered] = [found.iter().filter(|one| one.word() == "p1").count(), found.iter().filter(covers).count()];
    assert!(named >= 18 && covered >= 16, "named {named} and covered {covered} times");
}

pub fn like_groups_show_no_difference(backend: Backend) {
    let nones =
        against_the_truth(TRUTH, 100, 120_000, backend).iter().filter(|one| one.verdict == Verdict::None).count();
    println!("'none' in {nones} of 100");
    assert!(nones >= 90, "{nones}");
}

pub fn two_changes_are_not_blamed_on_one(backend: Backend) {
    for found in against_the_truth([3.0, 0.16, 0.5], 10, 200_000, backend) {
        assert!(found.verdict == Verdict::CannotTell && found.message.contains("More than one"), "{found}");
    }
}

pub fn force_against_pca_cannot_tell_binding_from_release(backend: Backend) {
    let model = steady(15);
    let mut mutant = SET_E;
    mutant[0] *= 2.0;
    for seed in 0..2 {
        let mut random = Philox::new(seed, 0, 0);
        let experiments = [(SET_E, "wt"), (mutant, "mutant")].map(|(point, group)| {
            let exact = simulate(&model, &point, 1, 1, backend);
            with_sigma(
                &model,
                exact.mean.iter().map(|force| force + 0.004 * random.normal_double()).collect(),
                0.004,
                group,
            )
        });
        let found = compared(
            experiments.into(),
            FitOptions { launch: on(backend), ..FitOptions::new(&model.parameters, seed) },
            None,
        );
        let passes = |name: &str| found.candidates.iter().any(|one| one.name == name && one.gain > one.threshold);
        let has_both = ["kCaOn", "kCaOff"].iter().all(|name| found.message.contains(name) && passes(name));
        assert!(found.verdict == Verdict::CannotTell && has_both, "{found}");
    }
}

pub fn a_candidate_is_not_blamed_for_another_parameters_change(backend: Backend) {
    let model = bleaching(1);
    let groups = [(TRUTH, "wt", 1), ([2.0, 0.16, 0.5], "mutant", 2)];
    let experiments =
        groups.map(|(truth, group, seed)| with_sigma(&model, bleached(truth, 0.05, 0.0, seed), 0.05, group));
    let options = FitOptions { budget: Some(400_000), ..bleaching_options(&model, 1, backend) };
    let found = compared(experiments.into(), options, Some(vec![true, false, false]));
    assert!(found.verdict == Verdict::CannotTell && found.candidates.len() == 1, "{found}");
}

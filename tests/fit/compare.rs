//! Which parameter differs between two groups.

use swarmfit::backend::Backend;
use swarmfit::fit::{Comparison, Experiment, Fit, FitOptions, Outcome, Verdict};
use swarmfit::model::filament::{Protocol, Settings};
use swarmfit::rng::Philox;

use crate::common::{SET_E, model, on, simulate};
use crate::{TRUTH, bleached, bleaching, bleaching_options, finished, with_sigma};

fn compared(experiments: Vec<Experiment>, options: FitOptions) -> Comparison {
    match finished(Fit::comparing(experiments, options, None).unwrap()).outcome().unwrap() {
        Outcome::Comparison(found) => found.clone(),
        Outcome::Fit(_) => panic!("a fit"),
    }
}

fn against_the_truth(mutant: [f64; 3], repeats: u64, backend: Backend) -> Vec<Comparison> {
    let model = bleaching(1);
    let repeat = |seed| {
        let groups = [(TRUTH, "wt", 2 * seed), (mutant, "mutant", 2 * seed + 1)];
        let experiments =
            groups.map(|(truth, group, seed)| with_sigma(&model, bleached(truth, 0.05, 0.0, seed), 0.05, group));
        compared(experiments.into(), FitOptions { budget: Some(120_000), ..bleaching_options(&model, seed, backend) })
    };
    (0..repeats).map(repeat).collect()
}

pub fn the_changed_parameter_is_named_with_its_ratio(backend: Backend) {
    let found = against_the_truth([2.0, 0.04, 0.5], 20, backend);
    let covers = |one: &&Comparison| (one.candidates[0].ratios[0][1]..one.candidates[0].ratios[0][2]).contains(&0.5);
    assert!(found.iter().all(|one| one.candidates[0].name == "p1" && one.candidates[0].ratios[0][2] < 0.7));
    let [named, covered] = [found.iter().filter(|one| one.word() == "p1").count(), found.iter().filter(covers).count()];
    assert!(named >= 18 && covered >= 16, "named {named} and covered {covered} times");
}

pub fn like_groups_show_no_difference(backend: Backend) {
    let nones = against_the_truth(TRUTH, 100, backend).iter().filter(|one| one.verdict == Verdict::None).count();
    println!("'none' in {nones} of 100");
    assert!(nones >= 90, "{nones}");
}

pub fn two_changes_are_not_blamed_on_one(backend: Backend) {
    for found in against_the_truth([3.0, 0.16, 0.5], 10, backend) {
        assert!(found.verdict == Verdict::CannotTell && found.message.contains("More than one"), "{found}");
    }
}

pub fn force_against_pca_cannot_tell_binding_from_release(backend: Backend) {
    let pca = (0..15).map(|step| 7.0 - f64::from(step) / 7.0).collect();
    let model = model(Settings { protocol: Protocol::Pca, pca, ..Settings::default() });
    let mut mutant = SET_E;
    mutant[0] *= 2.0;
    for seed in 0..3 {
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
        );
        let gain = |name: &str| found.candidates.iter().find(|one| one.name == name).unwrap().gain;
        let has_both =
            ["kCaOn", "kCaOff"].iter().all(|name| found.message.contains(name) && gain(name) > found.threshold);
        assert!(found.verdict == Verdict::CannotTell && has_both, "{found}");
    }
}

//! The example models against closed forms.

use std::process::Command;

use swarmfit::backend::Backend;
use swarmfit::backend::compile::Precision;
use swarmfit::model::user::Settings;
use swarmfit::model::{Series, Simulation};

use crate::common::{assert_moments, assert_near, from_text, gpu, simulate, sized};

/// In each precision.
fn run(name: &str, point: &[f64], backend: Backend, adjust: impl Fn(&mut Settings)) -> [Simulation; 2] {
    let text = std::fs::read_to_string(format!("matlab/examples/models/{name}.cu")).unwrap();
    [Precision::Single, Precision::Double].map(|precision| {
        let model = from_text(&text, precision, point.len(), 20, &adjust);
        simulate(&model, point, 1, sized(backend, 30_001, 1_000_001), backend)
    })
}

pub fn ornstein_uhlenbeck_has_its_moments(backend: Backend) {
    let (point @ [rate, level, noise, start], times) = ([0.2, 3.0, 0.7, -1.0], [1.0, 1.5, 3.0, 4.0, 9.0, 20.0]);
    for found in run("ornstein_uhlenbeck", &point, backend, |settings| settings.times = times.into()) {
        // Ten Euler steps of dt shrink the distance from the level by a^10, and add a geometric sum of variances.
        let (mut distance, mut variance) = (start - level, 0.0);
        for k in 1..times.len() {
            let dt = (times[k] - times[k - 1]) / 10.0;
            let a: f64 = 1.0 - rate * dt;
            distance *= a.powi(10);
            variance = variance * a.powi(20) + noise * noise * dt * (1.0 - a.powi(20)) / (1.0 - a * a);
            assert_moments(&found, k, [level + distance, variance, 3.0]);
        }
        assert_eq!((found.mean[0], found.variance[0]), (start, 0.0));
    }
}

pub fn gene_expression_has_its_moments(backend: Backend) {
    let (point @ [transcription, decay, translation, loss], times) =
        ([1.5, 0.5, 0.8, 0.25], [0.0, 1.0, 3.0, 8.0, 45.0]);
    for found in
        run("gene_expression", &point, backend, |settings| (settings.times, settings.channels) = (times.into(), 2))
    {
        let (mrna, protein) = (transcription / decay, transcription / decay * translation / loss);
        for (k, time) in times.iter().enumerate().skip(1) {
            // The mRNA is Poisson at all times.
            let (fast, slow) = ((-decay * time).exp(), (-loss * time).exp());
            let mean = mrna * (1.0 - fast);
            assert_moments(&found, k, [mean, mean, 3.0 + 1.0 / mean]);
            let mean = protein * (1.0 - (decay * slow - loss * fast) / (decay - loss));
            assert_near(found.mean[5 + k], mean, 4.5 * found.standard_error(5 + k), "protein");
        }
        // Translation comes in bursts, which widens the steady protein. Its kurtosis is below 4.
        assert_moments(&found, 9, [protein, protein * (1.0 + translation / (decay + loss)), 4.0]);
    }
}

pub fn the_ion_channel_relaxes_after_a_step(backend: Backend) {
    let point @ [opening, closing, slope, conductance, reversal] = [0.2, 0.1, 25.0, 0.02, -80.0];
    let step = Series::new("Input", &[2.0, 2.0001], &[-30.0, 20.0]).unwrap();
    for found in
        run("ion_channel", &point, backend, |settings| (settings.input, settings.channels) = (vec![step.clone()], 2))
    {
        let rates = |voltage: f64| (opening * (voltage / slope).exp(), closing * (-voltage / slope).exp());
        let [rest, steady] = [-30.0, 20.0].map(rates).map(|(open, close)| open / (open + close));
        for k in 0..20 {
            let since = (k as f64 - 2.0).max(0.0);
            let open = steady + (rest - steady) * (-since * (rates(20.0).0 + rates(20.0).1)).exp();
            let spread = open * (1.0 - open);
            let kurtosis = 3.0 + (1.0 - 6.0 * spread) / (100.0 * spread);
            assert_moments(&found, k, [open, spread / 100.0, kurtosis]);
            let all_open = 100.0 * conductance * (if k > 2 { 20.0 } else { -30.0 } - reversal);
            assert_moments(&found, 20 + k, [all_open * open, all_open * all_open * spread / 100.0, kurtosis]);
        }
    }
}

/// The mean, variance and kurtosis of output k, for a diffusion of 0.5 and a rate of 0.05.
fn bleaching(k: usize) -> [f64; 3] {
    let steps = k as f64 + 1.0;
    // The raw moments of a squared normal, for the survivors.
    let [m1, m2, m3, m4] = [(1.0, 1), (3.0, 2), (15.0, 3), (105.0, 4)]
        .map(|(factor, power)| factor * steps.powi(power) * (-0.05 * steps).exp());
    let variance = m2 - m1 * m1;
    [m1, variance, (m4 - 4.0 * m3 * m1 + 6.0 * m2 * m1 * m1 - 3.0 * m1.powi(4)) / (variance * variance)]
}

pub fn the_ported_kernel_has_its_closed_form(backend: Backend) {
    for found in run("bleaching", &[0.5, 0.05], backend, |_| ()) {
        (0..20).for_each(|k| assert_moments(&found, k, bleaching(k)));
    }
}

pub fn the_kernel_before_its_port_has_the_same_closed_form() -> Result<(), String> {
    gpu()?;
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("before");
    let built = Command::new("nvcc")
        .args(["-arch=native", "matlab/examples/models/bleaching_before.cu", "-o"])
        .arg(&program)
        .status();
    assert!(built.map_err(|_| "there is no nvcc")?.success());
    let printed = String::from_utf8(Command::new(program).args(["0.5", "0.05"]).output().unwrap().stdout).unwrap();
    assert_eq!(printed.lines().count(), 20);
    for (k, line) in printed.lines().enumerate() {
        let [mean, variance, _] = bleaching(k);
        assert_near(line.parse().unwrap(), mean, 4.5 * (variance / 65536.0).sqrt(), k);
    }
    Ok(())
}

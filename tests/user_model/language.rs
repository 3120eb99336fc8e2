//! What a model may use: inputs, data, a table, and CUDA's functions.

use swarmfit::backend::Backend;
use swarmfit::backend::compile::Precision;
use swarmfit::model::Series;
use swarmfit::rng::Philox;

use swarmfit::model::Failure;

use crate::common::{MISTAKES, assert_explained, assert_near, for_all, from_text, simulate, with_body};

pub fn inputs_are_interpolated_and_data_are_read(backend: Backend) {
    let text = with_body(
        "const real* weights = input.data(1);
         for (int k = 0; k < out.size(); k++) {
           real time = input.data(2)[k];
           out.record(k, 0, input.at(time));
           out.record(k, 1, input.at(time, input.channels() - 1) * weights[1] + input.data(0).size());
         }",
    );
    let mut random = Philox::new(1, 0, 0);
    let mut uneven = vec![-3.0];
    (0..60).for_each(|_| uneven.push(uneven[uneven.len() - 1] + 0.01 + random.uniform_double().powi(6) * 4.0));
    for times in [uneven, (0..200).map(|k| f64::from(k) * 0.1).collect(), vec![2.0], vec![1.0, 4.0]] {
        let values: Vec<f64> = (0..2 * times.len()).map(|_| random.uniform_double()).collect();
        let (first, last) = (times[0], times[times.len() - 1]);
        let between = (0..300).map(|_| first - 1.0 + (last - first + 2.0) * random.uniform_double());
        let asked: Vec<f64> = between.chain(times.iter().copied()).chain([f64::INFINITY, f64::NEG_INFINITY]).collect();
        let plain = |time: f64, values: &[f64]| match times.iter().rposition(|&sample| sample <= time) {
            None => values[0],
            Some(k) if k + 1 == times.len() => values[k],
            Some(k) => values[k] + (values[k + 1] - values[k]) * (time - times[k]) / (times[k + 1] - times[k]),
        };
        for (precision, tolerance) in [(Precision::Single, 1e-3), (Precision::Double, 1e-12)] {
            let model = from_text(&text, precision, 1, asked.len() as u64, |settings| {
                (settings.channels, settings.input) = (2, Series::channels("Input", &times, &values).unwrap());
                settings.data = vec![Vec::new(), vec![9.0, -2.0, 9.0], asked.clone()];
            });
            let found = simulate(&model, &[0.0], 1, 1, backend).mean.clone();
            for (k, &time) in asked.iter().enumerate() {
                assert_near(found[k], plain(time, &values[..times.len()]), tolerance, time);
                assert_near(found[asked.len() + k], -2.0 * plain(time, &values[times.len()..]), tolerance, time);
            }
        }
    }
}

pub fn setup_fills_a_table_for_each_set(backend: Backend) {
    // A small table goes to shared memory on the GPU, and a large one does not.
    for size in [3, 5000] {
        let text = format!(
            "struct Powers {{ int calls; real of[{size}]; }};
             __device__ void setup(const real* p, Input input, Powers& table) {{
               table.calls++;
               for (int i = 0; i < {size}; i++) table.of[i] = p[0] * i + input.data(0)[0];
             }}
             __device__ void model(const real*, Input, Rng& rng, Output& out, const Powers& table) {{
               out.record(0, table.calls);
               out.record(1, table.of[{size} - 1 - rng.repetition() % 2]);
             }}"
        );
        let model = from_text(&text, Precision::Single, 1, 2, |settings| settings.data = vec![vec![0.25]]);
        let points: Vec<f64> = (0..70).map(f64::from).collect();
        let truth: Vec<f64> = points.iter().flat_map(|p| [1.0, p * (f64::from(size) - 1.5) + 0.25]).collect();
        (0..2).for_each(|_| assert_eq!(simulate(&model, &points, 1, 96, backend).mean, truth));
    }
}

pub fn cudas_functions_are_there_and_right(backend: Backend) {
    for precision in [Precision::Single, Precision::Double] {
        let model =
            from_text(include_str!("../models/functions.cu"), precision, 1, 1, |settings| settings.channels = 62);
        simulate(&model, &[0.3], 1, 1, backend)
            .mean
            .iter()
            .enumerate()
            .for_each(|(index, &one)| assert_near(one, 1.0, 3e-6, index));
    }
}

pub fn mistakes_are_shown_with_file_line_and_advice(backend: Backend) {
    let mistakes =
        if backend == Backend::Gpu { crate::common::mistakes_for(&crate::common::nvrtc().unwrap()) } else { &MISTAKES };
    for &(text, words) in mistakes {
        assert_explained(
            &from_text(text, Precision::Single, 1, 1, |_| ()).prepare(backend.into()).expect_err(text),
            words,
        );
    }
}

/// Each call is four parameters: 0 for `record` and 1 for `record_until`, an output or a time, a channel and a value.
pub fn record_until_follows_its_plain_rule(backend: Backend) {
    const TIMES: [f64; 6] = [0.0, 1.0, 1.0, 2.0, 4.0, 5.0];
    let body = "int left = 0;
        for (const real* call = p; call < p + 32; call += 4) {
          if (call[0]) left = 2 * left + out.record_until(call[1] > 6 ? INFINITY : call[1], (int)call[2], call[3]);
          else out.record((int)call[1] % 6, (int)call[2], call[3]);
        }
        out.record(0, 3, left);";
    let model = from_text(&with_body(body), Precision::Double, 32, 1, |settings| {
        (settings.times, settings.channels) = (TIMES.into(), 4);
    });
    for_all(200, proptest::collection::vec((0..2usize, 0..8usize, 0..3usize, 1..99usize), 8), |calls| {
        let (mut outputs, mut left) = ([[None; 6]; 4], 0);
        for &(holds, at, channel, value) in &calls {
            let own = &mut outputs[channel];
            if holds == 0 {
                own[at % 6] = Some(value);
                continue;
            }
            let next = own.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
            (next..6).filter(|&k| TIMES[k] < at as f64).for_each(|k| own[k] = Some(value));
            left = 2 * left + usize::from(own[5].is_none());
        }
        outputs[3][0] = Some(left);
        let point: Vec<f64> = calls.iter().flat_map(|&(a, b, c, d)| [a, b, c, d].map(|number| number as f64)).collect();
        let expected: Vec<f64> = outputs.as_flattened().iter().map(|value| value.unwrap_or(0) as f64).collect();
        assert_eq!(simulate(&model, &point, 1, 40, backend).mean, expected);
    });
    let no_time = from_text(&with_body("out.record_until(p[0] / p[0], 1);"), Precision::Double, 1, 2, |_| ());
    assert_eq!(simulate(&no_time, &[0.0, 1.0], 1, 1, backend).failures, [Failure::NotFinite, Failure::None]);
}

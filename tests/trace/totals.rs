//! Rows of totals and other summaries, and samples that only resemble them.

use proptest::prelude::*;
use swarmfit::error::Status;

use crate::{assert_all, assert_refused, kinds, normal_draws, plain, read_with, seeded, shown};

const SAMPLES: &str = "Time (ms),F,G\n0,1,7\n10,4,9\n20,3,8\n30,2,7\n40,1.5,6\n";

#[test]
fn summaries_below_the_samples_are_left_out_with_a_warning() {
    let summaries = [
        "100,11.5,37",
        "\n100,11.5,37",
        ",11.5,37",
        ",11.5,",
        "100,11.5,37,Total",
        "20,2.3,7.4",
        "\n20,2.3,7.4\n15.81,1.204,1.14",
        "100,11.5,37\n20,2.3,7.4\n14.142,1.077,1.0198\n5,5,5",
        ",2.3,7.4\n,0.54,0.51",
        "\n,1,6\n,4,9",
        "\n50,11.5,37",
        "\n999,11.5,7.4",
        "\n0,11.5,37",
        "Total,11.5,37",
        "Mean,2.3,7.4\n,1.2,1.1",
        "\nSummary\n100,11.5,37",
    ];
    assert_all(summaries, |summary| {
        let trace = plain(format!("{SAMPLES}{summary}\n")).map_err(|error| error.message)?;
        let is_right = trace.columns == plain(SAMPLES).unwrap().columns && kinds(&trace.warnings).contains(&"leftOut");
        if is_right { Ok(()) } else { Err(format!("{trace:?}")) }
    });
}

#[test]
fn summaries_are_found_in_other_layouts() {
    let files = [
        "Time (ms),F\nTotal,8.25\n0,1.25\n10,4\n20,3",
        "Time (ms),F\n0,1.25\n10,4\nSubtotal,5.25\n20,3",
        "Time (ms),F\n0,1.25\n10,4\n20,3\n30,8.25",
        "Cell,Time (ms),F\na,0,1.25\na,10,4\na,20,3\nTotal,,8.25\nStd. dev.,10,1.39\nn,3,3",
        "Cell,Time (ms),F\na,0,1.25\na,10,4\na,20,3\nMittelwert,7,9",
        "Time (ms),F,Note\n0,1.25,\n10,4,max\n20,3,\n10,2.75,mean",
        "Sample rate: 100 Hz\nF\n1.25\n4\n3\n\n8.25",
        "Frame rate: 100 fps\nFrame,F\n0,1.25\n1,4\n2,3\n,8.25",
        "pCa,F\n9,1.25\n6,4\n4.5,3\n19.5,8.25",
        "pCa,F\n9,1.25\n6,4\n4.5,3\n\n6.5,2.75",
    ];
    assert_all(files, |text| {
        let trace = plain(text).map_err(|error| error.message)?;
        let is_right = trace.columns[1] == [1.25, 4.0, 3.0] && kinds(&trace.warnings) == ["leftOut"];
        if is_right { Ok(()) } else { Err(format!("{trace:?}")) }
    });
}

#[test]
fn samples_that_resemble_summaries_are_kept() {
    let files = [
        "t (s),F\n0,1\n10,2\n20,3\n30,6",
        "t (s),F\n1,1\n2,2\n3,3",
        "t (s),F\n0,0\n5,0\n10,0\n15,0\n30,0",
        "t (s),F\n0,0\n5,1.25\n10,2.5\n15,3.75\n30,7.5",
        "t (s),F\n0,1\n10,4\n20,3\n30,2\n60,1.5",
        "t (s),F,G\n0,1,5\n10,4,5\n20,3,5\n30,2,5\n60,10,5",
        "t (h),N\n0,111\n1,111\n2,222\n3,444\n4,888\n5,1776",
        "t (s),F\n0,1\n1,3\n2,2\n3,2\n\n4,2",
        "t (s),F,Note\n0,1,\n1,3,\n2,4,max",
        "pCa,F\n5,1\n7,0\n6,0.5",
        "pCa,F,Note\n9,0,min\n6,0.5,\n4.5,1,max",
        "pCa,F\n4.5,1\n9,0\n6,0.5\n4.5,1",
        "Curve,pCa,F\na,9,0\na,5,1\nmean,9,0.1\nmean,5,0.9",
    ];
    assert_all(files, |text| {
        let trace = plain(text).map_err(|error| error.message)?;
        let rows = text.lines().filter(|line| !line.is_empty()).count() - 1;
        if trace.columns[0].len() == rows && trace.warnings.is_empty() { Ok(()) } else { Err(format!("{trace:?}")) }
    });
    assert_refused(plain(format!("{SAMPLES},1.25,6")), Status::TraceFormat, "line 7");
    assert_eq!(kinds(&plain(format!("{SAMPLES}\n100,55,6")).unwrap().warnings), ["lastRow"]);
    let kept = read_with(format!("{SAMPLES}100,11.5,37"), |options| options.keep_totals = true);
    assert!(shown(kept).contains("40.0, 100.0]"));
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn a_noisy_record_loses_its_totals_and_nothing_else(
        (seed, rows, decimals) in (any::<u64>(), 5..150_usize, 0..5_usize),
        has_times: bool,
    ) {
        let mut noise = normal_draws(seed);
        let rounded = |value: f64| format!("{value:.decimals$}").parse().unwrap();
        let values: Vec<f64> = (0..rows).map(|_| rounded(50.0 + 3.0 * noise())).collect();
        let row = |time: usize, value: f64| match has_times {
            true => format!("{time},{value:.decimals$}\n"),
            false => format!("{value:.decimals$}\n"),
        };
        let header = if has_times { "t (ms),F\n" } else { "Sample rate: 1 kHz\nF\n" };
        let samples: String = values.iter().enumerate().map(|(time, &value)| row(time, value)).collect();
        let text = header.to_owned() + &samples;
        prop_assert_eq!(&plain(&text).unwrap().columns[1], &values);
        let totals = row((0..rows).sum(), values.iter().sum());
        prop_assert_eq!(&plain(text + &totals).unwrap().columns[1], &values);
    }
}

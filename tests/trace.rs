//! Reading delimited text.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use swarmfit::error::{Result, Status};
use swarmfit::trace::{Column, ReadOptions, TimeUnit, Trace, parse, read};

fn plain(text: &str) -> Result<Trace> {
    parse(text.as_bytes(), "'file'", &ReadOptions::default())
}

#[test]
fn the_usual_spellings_give_the_same_trace() {
    let spellings = [
        "0,1.5\n9,-2\n20,3e-2",
        "\u{feff}t,Ca\r\n0,1.5\r\n9,-2\r\n20,0.03\r\n",
        "0\t1.5\r9\t-2\r20\t.03\r",
        "\"Time, total\";\"Force; raw\"\n0;1.5\n\n9;-2\n;\n20;+0.03\n",
        "  0   1.5\n  9  -2\n 20   3.0E-02  \n",
        "\"0\",\"1.5\"\n\"9\",\"-2\"\n\"20\",\"0.03\"",
        "0, 1.5,\n9, -2,\n20, 0.03,\n",
        "Time (s),Force\n0,1.5\n0.009,-2\n0.02,0.03",
        "Time (s) Force [mN]\n0 1.5\n0.009 -2\n0.02 0.03",
        "t,y\n0,1.5,\n9,-2,\n20,0.03,",
        "time_us\tf\n0\t1.5\n9000\t-2\n20000\t0.03",
    ];
    for text in spellings {
        let trace = plain(text).unwrap_or_else(|error| panic!("{text:?}: {error}"));
        assert_eq!(
            (trace.columns, trace.warning),
            (vec![vec![0.0, 9.0, 20.0], vec![1.5, -2.0, 0.03]], None),
            "{text:?}"
        );
    }
}

#[test]
fn time_unit_overrides_the_header_and_an_unlikely_default_warns() {
    let options = ReadOptions { time_unit: Some(TimeUnit::of_ms(0.01).unwrap()), ..ReadOptions::default() };
    assert_eq!(parse(b"t (s),y\n0,1\n7000,2", "'file'", &options).unwrap().columns[0], [0.0, 70.0]);
    for text in ["t,y\n0,1\n0.001,2", "0,1\n1000,2", "t (10 us),y\n0,1\n1000,2"] {
        let trace = plain(text).unwrap();
        assert!(
            trace.time_unit == TimeUnit::MILLISECOND && trace.warning.unwrap().message.contains("TimeUnit"),
            "{text:?}"
        );
    }
}

#[test]
fn a_latin_1_micro_sign_and_a_first_gap_after_a_tab_are_read() {
    let trace = parse(b"Time (\xb5s)\tF\n0\t\n100\t2", "'file'", &ReadOptions::default()).unwrap();
    assert_eq!(format!("{:?}", trace.columns), "[[0.0, 0.1], [NaN, 2.0]]");
}

#[test]
fn columns_are_chosen_by_number_or_title_and_gaps_are_nan() {
    let choose =
        |columns: Vec<Column>| parse(b"t,a,b\n0,1,\n1,NaN,4", "'file'", &ReadOptions { columns, time_unit: None });
    let trace = choose(vec![Column::Name("B".into()), Column::Number(2)]).unwrap();
    assert_eq!(trace.names, ["t", "b", "a"]);
    assert_eq!(format!("{:?}", trace.columns), "[[0.0, 1.0], [NaN, 4.0], [1.0, NaN]]");
    for column in [Column::Number(1), Column::Number(4), Column::Name("c".into())] {
        assert_eq!(choose(vec![column]).unwrap_err().status, Status::BadValue);
    }
}

#[test]
fn a_file_that_cannot_be_read_plainly_is_refused_with_its_line() {
    let cases = [
        ("t,y\n0,1\n\n2,1\n2,5", Status::TimeNotIncreasing, "line 5"),
        ("0,1\n1,x", Status::TraceFormat, "Column 2 on line 2"),
        ("0,1x\n1,2", Status::TraceFormat, "Column 2 on line 1"),
        ("0,1\n1,inf", Status::TraceFormat, "finite"),
        ("0,1\n1,2,3", Status::TraceFormat, "Line 2"),
        (",1\n1,2", Status::TraceFormat, "line 1"),
        ("0;1,5\n1;2,5", Status::TraceFormat, "decimal point"),
        ("0,5 1,5\n1,5 2,5", Status::TraceFormat, "line 1"),
        ("1\n2\n3", Status::TraceFormat, "a time and its values"),
        ("t,y\n", Status::TraceFormat, "rows of numbers"),
        ("", Status::TraceFormat, "rows of numbers"),
        ("0\0,\0", Status::TraceFormat, "UTF-16"),
    ];
    for (text, status, words) in cases {
        let error = plain(text).unwrap_err();
        assert!(error.status == status && error.message.contains(words), "{text:?}: {error}");
    }
}

#[test]
fn only_a_file_within_the_size_limit_is_opened() {
    let folder = tempfile::tempdir().unwrap();
    let huge = folder.path().join("huge.csv");
    std::fs::File::create(&huge).unwrap().set_len((256 << 20) + 1).unwrap();
    let statuses = [&huge, folder.path(), &folder.path().join("absent")]
        .map(|path| read(path, &ReadOptions::default()).unwrap_err().status);
    assert_eq!(statuses, [Status::TooLarge, Status::FileAccess, Status::FileAccess]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn printed_numbers_read_back_exactly(values in prop::collection::vec(prop::num::f64::NORMAL, 1..8), mark in "[,;\t ]") {
        let text: String = values.iter().enumerate().map(|(row, value)| format!("{row}{mark}{value:e}\n")).collect();
        prop_assert_eq!(&plain(&text).unwrap().columns[1], &values);
    }

    #[test]
    fn any_text_gives_an_error_or_increasing_times(text in "[0-9,;\t \n\r\".eNa\u{b5}-]{0,40}") {
        if let Ok(trace) = plain(&text) {
            prop_assert!(trace.columns.len() >= 2 && trace.columns.iter().all(|column| column.len() == trace.columns[0].len()));
            prop_assert!(trace.columns[0].windows(2).all(|pair| pair[0] < pair[1]));
        }
    }
}

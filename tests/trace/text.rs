//! Delimited text, as people save it.

use swarmfit::error::Status;
use swarmfit::trace::{Column, Decimal, ReadOptions, TimeUnit, read};

use crate::{assert_refused, in_ms, kinds, named, plain, read_with, shown};

const CLEAN: &str = "[[0.0, 9.0, 20.0], [1.5, -2.0, 0.03]]";

pub const SPELLINGS: &[&str] = &[
    "\u{feff}t (ms),F\r\n0,1.5\r\n9,-2\r\n20,0.03\r\n\u{1a}",
    "t_ms\tF\r0\t1.5\r9\t-2\r20\t.03\r",
    "t_ms,F\r\r\n0,1.5\r\r\n9,-2\r\r\n20,0.03\r\r\n",
    "\"Time, ms\";\"Force; raw\"\n0;1.5\n\n9;-2\n;\n20;+0.03\n",
    "  TimeMs   F\n  0   1.5\n  9  -2\n 20   3.0D-02  \n",
    "\"Time\n(ms)\",\"Force\n(mN)\"\n\"0\",\"1.5\"\n\"9\",\"-2\"\n\"20\",\"0.03\"",
    "time ms, F,\n0, 1.5,\n9, -2,\n20, 0.03,\n",
    "time ms,\tF\n0,\t1.5\n9,\t-2\n20,\t0.03\n",
    "Time (s) Force [mN]\n0 1.5\n0.009 -2\n0.02 0.03",
    "Time in s    Total force\n0 1.5\n0.009 -2\n0.02 0.03",
    "time_us\tf\n0\t1.5\n9000\t\u{2212}2\n20000\t0.03",
    "Zeit [s];Kraft\n0;1,5\n0,009;-2\n0,02;3,0E-02",
    "Zeit/s\tKraft\n0\t1,5\n0,009\t-2\n0,02\t0,03",
    "t(s) F\n0,000 1,5\n0,009 -2,0\n0,020 0,03",
    "t (s),F\n0,\"1,5\"\n\"0,009\",-2\n\"0,02\",\"0,03\"",
    "t (us);F\n0;1,5\n9.000;-2\n20.000;0,03",
    "t (us),F\n0,1.5\n\"9,000\",-2\n\"20,000\",0.03",
    "t (us);F\n0;1,5\n9\u{a0}000;-2\n20 000;0,03",
    "sep=;\nTrabecula 3, 37 C;\n2024-03-01\n\nTime;Force\nms;mN\n0;1.5\n9;-2\n20;0.03",
    "2024\nGain,10\nCells,3\n\nTime,Force\n(s),(mN)\n----,----\n0,1.5\n0.009,-2\n0.02,0.03",
    "3 beats at 37 C\nTime Force\n[ms] [mN]\n0 1.5\n9 -2\n20 0.03",
    "# made by a script, run 2\n# time_ms force\n0 1.5 # rest\n% 5 7\n9 -2\n// end\n20 0.03\n",
    "t (ms),F\n0,1.5 # rest\n9,-2,# drug, 5 uM\n20,0.03,,see the notebook",
    ",,\n,t (ms),F\n,0,1.5\n,9,-2\n,,\n,20,0.03\n,,\n",
    ",time_ms,F\n0,0,1.5\n1,9,-2\n2,20,0.03",
    "\"time_ms\" \"F\"\n\"1\" 0 1.5\n\"2\" 9 -2\n\"3\" 20 0.03",
    "Frame,F,Time (ms)\n1,1.5,0\n2,-2,9\n3,0.03,20",
    "t (ms),F\n0,1.5\nt (ms),F\n9,-2\n20,0.03",
    "| t (ms) | F |\n|---|---|\n| 0 | 1.5 |\n| 9 | -2 |\n| 20 | 0.03 |",
    "Time,F\n00:00:00.000,1.5\n00:00:00.009,-2\n00:00:00.020,0.03",
    "Time \u{ff08}ms\u{ff09},F\n0,1.5\n9,-2\n20,0.03",
    "Time (ms),Ca (nM)\nms,-\n0,1500\n9,-2000\n20,30",
    "Group,t_ms,F\nwt,0,1.5\nwt,9,-2\nwt,20,0.03",
    "t_ms,F,Note\n0,1.5,\n9,-2,\"a, b; c\"\n20,0.03,",
    "Time unit: s\nt,F\n0,1.5\n0.009,-2\n0.02,0.03",
    "Time (s),Time (ms),F\n0,0,1.5\n0.009,9,-2\n0.02,20,0.03",
    "Time,F\n0 s,1.5\n9 ms,-2\n0.02 s,0.03",
    "ms,mN\n0,1.5\n9,-2\n20,0.03",
];

#[test]
fn each_spelling_gives_the_clean_trace_without_a_warning() {
    let is_misread = |text: &&&str| shown(plain(text)) != CLEAN || !plain(text).unwrap().warnings.is_empty();
    let misread: Vec<_> = SPELLINGS.iter().filter(is_misread).map(|text| (text, plain(text))).collect();
    assert!(misread.is_empty(), "{misread:?}");
}

#[test]
fn each_encoding_keeps_the_micro_sign() {
    let text = "Time (\u{b5}s)\tF (\u{b5}N)\r\n0\t1.5\r\n9000\t-2\r\n20000\t0.03";
    let marked = || [0xFEFF].into_iter().chain(text.encode_utf16());
    let latin: Vec<u8> = text.chars().map(|letter| letter as u8).collect();
    for bytes in [latin, marked().flat_map(u16::to_le_bytes).collect(), marked().flat_map(u16::to_be_bytes).collect()] {
        assert_eq!(shown(plain(&bytes)), CLEAN);
        assert_eq!(plain(&bytes).unwrap().names, ["Time (\u{b5}s)", "F (\u{b5}N)"]);
    }
}

#[test]
fn what_is_left_out_is_named_in_a_warning() {
    for (text, words) in [
        ("t_ms,F\n0,1.5\n9,-2\n20,0.03\n\nMean,0.2\nEnd of file", "'Mean,0.2' on line 6"),
        ("t_ms,F\n0,1.5\ndrug added\n9,-2\n20,0.03", "'drug added' on line 3"),
        ("t_ms,F,,Mean\n0,1.5,,0.2\n9,-2,,\n20,0.03,,", "column 4 'Mean'"),
    ] {
        assert_eq!(shown(plain(text)), CLEAN, "{text:?}");
        let warnings = plain(text).unwrap().warnings;
        assert!(kinds(&warnings) == ["leftOut"] && warnings[0].message.contains(words), "{warnings:?}");
    }
}

#[test]
fn missing_values_are_nan() {
    for gap in ["", "NaN", "NA", "#N/A", "n/a", "-", "#DIV/0!"] {
        for mark in [',', '\t', ';'] {
            let text = format!("0,{gap},7\n1,2,{gap}\n2,3,4\n3,5").replace(',', &mark.to_string());
            assert_eq!(shown(in_ms(&text)), "[[0.0, 1.0, 2.0, 3.0], [NaN, 2.0, 3.0, 5.0], [7.0, NaN, 4.0, NaN]]");
        }
    }
    assert_eq!(shown(in_ms("t\tF\n0\t\n1\t2")), "[[0.0, 1.0], [NaN, 2.0]]");
}

#[test]
fn columns_are_chosen_by_number_title_or_name() {
    let choose = |columns: &[Column]| {
        read_with("t_ms,a (mN),b,c,c\n0,1,,x,5\n1,NaN,4,6,7", |options| options.columns = columns.into())
    };
    assert_eq!(choose(&[named("B"), named("a")]).unwrap().names, ["t_ms", "b", "a (mN)"]);
    assert_eq!(shown(choose(&[named("B"), Column::Number(2)])), "[[0.0, 1.0], [NaN, 4.0], [1.0, NaN]]");
    assert_refused(choose(&[]), Status::TraceFormat, "Column 4 on line 2");
    assert_refused(choose(&[Column::Number(1)]), Status::BadValue, "the time");
    assert_refused(choose(&[Column::Number(6)]), Status::BadValue, "from 1 to 5");
    assert_refused(choose(&[named("d")]), Status::BadValue, "'a (mN)', 'b'");
    assert_refused(choose(&[named("c")]), Status::BadValue, "columns 4 and 5");
    let turned = read_with("1.5,0\n-2,9\n0.03,20", |options| {
        (options.time_column, options.time_unit) = (Some(Column::Number(2)), Some(TimeUnit::MILLISECOND))
    });
    assert_eq!(shown(turned), CLEAN);
    assert_eq!(in_ms("Time,1,2\n0,5,6\n1,7,8").unwrap().names, ["Time", "1", "2"]);
}

#[test]
fn values_alone_take_their_times_from_the_sample_rate() {
    let at_rate = |text: &str| read_with(text, |options| options.sample_rate = Some(250.0));
    let expected = "[[0.0, 4.0, 8.0], [1.5, NaN, 0.03]]";
    for text in [
        "1.5\nNaN\n0.03\n\n",
        "Force\n1,5\n#N/A\n0,03",
        "Total force (mN)\n1.5\n\nNA\n\n0.03",
        "1.5,\nNaN,\n0.03,",
        "Frame,F\n0,1.5\n1,\n2,0.03",
        "Time (s),F\n0.00,1.5\n0.00,\n0.01,0.03",
    ] {
        assert_eq!(shown(at_rate(text)), expected, "{text:?}");
    }
    assert_eq!(shown(plain("Sampling rate: 0.25 kHz\nForce\n1.5\nNaN\n0.03")), expected);
    assert_eq!(shown(at_rate("NaN\n1\n2")), "[[0.0, 4.0, 8.0], [NaN, 1.0, 2.0]]");
    assert_eq!(shown(at_rate("1.5,7\n2,8")), "[[0.0, 4.0], [1.5, 2.0], [7.0, 8.0]]");
    assert_refused(at_rate("1.5\n2\n\n3\n4"), Status::TraceFormat, "line 3");
    assert_refused(at_rate("1.5\n2\nlost\n3"), Status::TraceFormat, "line 3");
    assert_refused(at_rate("1.5\n2\n3x"), Status::TraceFormat, "line 3");
    assert_refused(at_rate("Force\n(1.5)\n2\n3"), Status::TraceFormat, "line 2");
    assert_refused(at_rate("1.5x\n2\n3"), Status::TraceFormat, "line 1");
    assert_refused(plain("Frame,F\n0,1.5\n1,2"), Status::TraceFormat, "SampleRate");
}

#[test]
fn a_mark_that_is_in_doubt_is_refused_until_decimal_settles_it() {
    for (text, rate, point, comma) in [
        ("0;1,234\n1;2,500", None, "[1234.0, 2500.0]]", "[1.234, 2.5]]"),
        ("0;1.234\n1;2.500", None, "[1.234, 2.5]]", "[1234.0, 2500.0]]"),
        ("12,5\n13,25", Some(1e3), "[12.0, 13.0], [5.0, 25.0]]", "[12.5, 13.25]]"),
    ] {
        let with = |decimal| {
            read_with(text, |options| {
                (options.decimal, options.sample_rate) = (decimal, rate);
                options.time_unit = rate.is_none().then_some(TimeUnit::MILLISECOND);
            })
        };
        assert_refused(with(None), Status::TraceFormat, "on line 1 of 'file'");
        assert_eq!(shown(with(Some(Decimal::Point))), format!("[[0.0, 1.0], {point}"));
        assert_eq!(shown(with(Some(Decimal::Comma))), format!("[[0.0, 1.0], {comma}"));
    }
}

#[test]
fn sweeps_below_each_other_are_chosen_by_number() {
    for between in ["\n", "Sweep 2\nt (s),F\n", "# again\n"] {
        let text = format!("t (s),F\n0,7\n0.009,8\n{between}0,1.5\n0.009,-2\n0.02,0.03");
        let sweep = |sweep| read_with(&text, |options| options.sweep = sweep);
        assert_eq!((shown(sweep(Some(2))).as_str(), sweep(Some(1)).unwrap().sweeps), (CLEAN, 2));
        assert_eq!(shown(sweep(Some(1))), "[[0.0, 9.0], [7.0, 8.0]]");
        assert_refused(sweep(None), Status::TraceFormat, "Sweep, from 1 to 2");
        assert_refused(sweep(Some(3)), Status::BadValue, "Sweep");
    }
}

#[test]
fn a_column_of_pca_is_not_a_time() {
    let trace = plain("pCa,Force\n9,0\n5.8,0.5\n4.5,1").unwrap();
    assert!(trace.columns[0] == [9.0, 5.8, 4.5] && trace.warnings.is_empty());
}

#[test]
fn a_damaged_file_is_refused_with_its_line() {
    for (text, status, words) in [
        ("t,y\n0,1\n\n2,1\n2,5", Status::TimeNotIncreasing, "line 5"),
        ("0,1\n1,x", Status::TraceFormat, "Column 2 on line 2"),
        ("0,1x\n1,2", Status::TraceFormat, "Column 2 on line 1"),
        ("0x,1\n1,2\n2,3", Status::TraceFormat, "Column 1 on line 1"),
        ("inf,1\n1,2\n2,3", Status::TraceFormat, "Column 1 on line 1"),
        ("t,y\nstart,1\n1,2\n2,3", Status::TraceFormat, "line 2"),
        ("about 0,1\n1,2\n2,3", Status::TraceFormat, "line 1"),
        ("0 x\n1 2\n2 3", Status::TraceFormat, "Column 2 on line 1"),
        ("0 1\n1 2\n2 3\n3 over 5\n4 5", Status::TraceFormat, "line 4"),
        ("0,1\n1,2\nx,2\n3,3", Status::TraceFormat, "line 3"),
        ("0,1\n1,inf", Status::TraceFormat, "finite"),
        ("0,1\n1,2,3", Status::TraceFormat, "3 cells on line 2"),
        ("0 1 2\n1 2 3\n2 3", Status::TraceFormat, "2 cells on line 3"),
        ("t,y\n0,000,1,5\n0,001,1,6", Status::TraceFormat, "Commas cannot both"),
        (",1\n1,2\n2,3", Status::TraceFormat, "line 1"),
        ("0;1,5\n1;2,5\n2;0.5", Status::TraceFormat, "decimal mark"),
        ("1. März 2024,1,5\n2. März 2024,2,6", Status::TraceFormat, "TimeColumn"),
        ("t,F\n0,1 mN\n1,2 mN", Status::TraceFormat, "'1 mN'"),
        ("1\n2\n3", Status::TraceFormat, "SampleRate"),
        ("t,y\n", Status::TraceFormat, "rows of numbers"),
        ("", Status::TraceFormat, "rows of numbers"),
        ("0\0,\0", Status::TraceFormat, "UTF-16"),
    ] {
        assert_refused(plain(text), status, words);
    }
}

#[test]
fn each_size_limit_is_kept() {
    let folder = tempfile::tempdir().unwrap();
    let huge = folder.path().join("huge.csv");
    std::fs::File::create(&huge).unwrap().set_len((256 << 20) + 1).unwrap();
    let statuses = [&huge, folder.path(), &folder.path().join("absent")]
        .map(|path| read(path, &ReadOptions::default()).unwrap_err().status);
    assert_eq!(statuses, [Status::TooLarge, Status::FileAccess, Status::FileAccess]);
    assert_refused(plain("1,".repeat(10_001)), Status::TooLarge, "10000 columns");
    assert_refused(plain("1".repeat((1 << 20) + 1)), Status::TooLarge, "line 1");
    assert_refused(plain("0,1\n1,2\n\n".repeat(10_001)), Status::TooLarge, "10000 sweeps");
    assert_refused(plain(format!("t{}\n{}", ",y".repeat(9999), "1,2\n".repeat(7000))), Status::TooLarge, "values");
}

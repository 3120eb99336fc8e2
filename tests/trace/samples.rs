//! The simulated files in `tests/data/recordings`, each of which is laid out as some laboratory's are.

use swarmfit::error::Status;

use crate::{assert_refused, in_ms, kinds, named, plain, read_with, sample, shown};

#[test]
fn wavelengths_are_not_concentrations() {
    let trace = plain(sample("wavelengths.csv")).unwrap();
    assert_eq!(trace.columns[1..], [[1000.0, 1500.0, 1200.0], [500.0, 400.0, 450.0]]);
    assert!(trace.names[1] == "Fura 340 nm" && trace.warnings.is_empty());
}

#[test]
fn totals_are_not_a_sample() {
    let trace = plain(sample("totals.csv")).unwrap();
    assert!(trace.columns[1] == [1.0, 4.0, 3.0, 2.0, 1.5] && trace.warnings[0].message.contains("line 8"));
}

#[test]
fn a_slow_camera_without_a_unit_is_refused_with_each_reading() {
    for words in ["'s', samples are 70 ms apart (14.286 Hz)", "'ms', samples are 0.07 ms apart", "Give TimeUnit"] {
        assert_refused(plain(sample("camera_14hz.csv")), Status::TraceTimeUnit, words);
    }
}

#[test]
fn days_and_dates_become_ms() {
    assert_eq!(plain(sample("days.csv")).unwrap().columns[0], [1.0, 2.0, 3.0, 4.0].map(|day| day * 864e5));
    let stamped = plain(sample("stamped.csv")).unwrap();
    assert_eq!(stamped.columns[0], (0..20).map(|row| f64::from(20 * row)).collect::<Vec<_>>());
    assert!(stamped.start.unwrap() == "2024-03-05 10:15:00.000" && stamped.warnings.is_empty());
}

#[test]
fn xls_and_ods_are_read() {
    let old = plain(sample("old_book.xls")).unwrap();
    assert!(old.names == ["Time (ms)", "Force"] && old.columns[0].len() == 20 && old.columns[0][19] == 190.0);
    assert_eq!(shown(in_ms(sample("calc_book.ods"))), "[[0.0, 10.0, 20.0, 30.0, 40.0], [0.0, 1.0, 2.0, 3.0, 4.0]]");
    assert_refused(plain(sample("calc_book.ods")), Status::TraceTimeUnit, "TimeUnit");
}

#[test]
fn each_kind_of_workbook_has_dates_merged_titles_and_numbers_as_text() {
    for file in ["dated.xlsx", "dated.xls", "dated.ods"] {
        let [dated, clock] = ["Sheet", "Clock"]
            .map(|sheet| read_with(sample(file), |options| options.sheet = Some(named(sheet))).unwrap());
        assert_eq!(dated.names, ["Time", "Cell A Force", "Cell A Length", "Cell B Force", "Cell B Length"], "{file}");
        assert_eq!(dated.columns[..2], [[0.0, 20.0, 40.0], [1.125, 0.25, 1.5]], "{file}");
        assert!(dated.start.unwrap().replace('T', " ").starts_with("2024-02-29 23:59:59.98"), "{file}");
        assert_eq!(clock.columns, dated.columns, "{file}");
    }
}

#[test]
fn transients_in_rows_become_columns() {
    let trace = plain(sample("one_beat_per_row.xlsx")).unwrap();
    assert_eq!(trace.names, ["Time (ms)", "Transient 1", "Transient 2", "Transient 3"]);
    assert_eq!(trace.columns[0], (-5..100).map(|sample| f64::from(4 * sample)).collect::<Vec<_>>());
    assert!(trace.columns[3][5..7] == [1.0, 1.0077] && trace.warnings.is_empty());
}

#[test]
fn pacer_marks_are_a_list_of_times_in_ms() {
    let marks = read_with(sample("pacer_marks.txt"), |options| options.columns = vec![named("Mark Time")]).unwrap();
    assert!(marks.columns == [[100.0, 1100.0, 2100.0]] && marks.labels[0].texts == ["Pacer"; 3]);
    let length = plain(sample("pacer_marks.txt")).unwrap();
    assert!(length.names == ["Time 0", "Length"] && length.columns[0][1] == 4.0 && length.labels.is_empty());
    assert!(kinds(&length.warnings) == ["leftOut"] && length.warnings[0].message.contains("'Mark Time'"));
}

#[test]
fn two_rows_of_titles_tell_cells_apart() {
    let names = plain(sample("two_title_rows.xlsx")).unwrap().names;
    assert_eq!(names, ["Time (s)", "Cell A Ratio", "Cell A Signal", "Cell B Ratio", "Cell B Signal"]);
}

#[test]
fn numbers_and_text_with_commas_mix_in_a_sheet() {
    assert_eq!(shown(plain(sample("mixed_commas.xlsx"))), "[[0.0, 10.0, 20.0], [0.25, 1.5, 12.0]]");
}

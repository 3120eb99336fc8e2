//! Dates and the times of clocks.

use proptest::prelude::*;
use proptest::sample::select;
use swarmfit::error::Status;
use swarmfit::trace::{DateOrder, TimeUnit};

use crate::{assert_all, assert_refused, plain, read_with, seeded, shown};

/// A file with these cells, which bars divide, in its first column.
fn file_of(title: &str, cells: &str) -> String {
    format!("{title}\tF\n")
        + &cells.split('|').zip(1..).map(|(cell, row)| format!("{cell}\t{row}.5\n")).collect::<String>()
}

#[test]
fn dates_count_from_the_first_row() {
    let cases = [
        ("2024-03-05T10:15:00Z|2024-03-05T10:15:00.25Z", 250.0),
        ("2024/03/05 10:15|2024/03/05 10:16", 6e4),
        ("2023-12-31 23:59:59,999|2024-01-01 00:00:00,001", 2.0),
        ("2024-03-05 10:15:00.000000100|2024-03-05 10:15:00.000000600", 0.0005),
        ("2024-03-31T01:59:59+01:00|2024-03-31T03:00:00+02:00", 1e3),
        ("2024-03-05 10:15:00 CET|2024-03-05 10:15:02 CET", 2e3),
        ("2024-02-28|2024-03-01", 1728e5),
        ("20240229|20240301", 864e5),
        ("20240305T101500|20240305T101501", 1e3),
        ("05.03.2024 10:15:00|06.03.2024 10:15:00", 864e5),
        ("05.03.24 10:15|05.03.24 10:17", 12e4),
        ("03/05/2024 10:15:00|03/05/2024 10:15:01", 1e3),
        ("12/03/2024|13/03/2024", 864e5),
        ("3/5/2024 11:59:59 AM|3/5/2024 12:00:01 PM", 2e3),
        ("3/5/2024 11:59:58 PM|3/5/2024 11:59:59 PM|3/6/2024 12:00:00 AM", 2e3),
        ("05/03/24 23:59:58|05/03/24 23:59:59|06/03/24 00:00:00", 2e3),
        ("05-Mar-2024 10:15:00|05-Mar-2024 10:15:03", 3e3),
        ("Mar 5, 2024 10:15|Mar 6, 2024 10:15", 864e5),
        ("31 January 2024|1 February 2024", 864e5),
        ("23:59:59.98|00:00:00.00|00:00:00.02", 40.0),
        ("08:00:00|20:00:00|08:00:00|20:00:00", 1296e5),
        ("12:59:59 PM|1:00:00 PM", 1e3),
    ];
    assert_all(cases.iter().flat_map(|case| ["Date", "Time"].map(|title| (title, case))), |(title, (cells, last))| {
        let is_undated = *title == "Time" && cells.starts_with("20240229");
        let trace = plain(file_of(if is_undated { "Datum" } else { title }, cells)).map_err(|error| error.message)?;
        let is_right = trace.columns[0][0] == 0.0 && trace.columns[0].last() == Some(last) && trace.warnings.is_empty();
        if is_right { Ok(()) } else { Err(format!("{trace:?}")) }
    });
}

#[test]
fn dates_are_read_in_any_layout() {
    let files = [
        "2024-03-05 10:15:00,1.5\n2024-03-05 10:15:01,\n\n2024-03-05 10:15:02,1",
        "Logger 7\nWhen,F\n5 Mar 2024 10:15:00,1.5\n5 Mar 2024 10:15:01,\n5 Mar 2024 10:15:02,1",
        "Datum;Uhrzeit;F\n05.03.2024;23:59:59;1,5\n06.03.2024;00:00:00;\n;00:00:01;1",
        "Time,Date,F\n11:59:59 PM,3/15/2024,1.5\n12:00:00 AM,3/16/2024,NaN\n12:00:01 AM,3/16/2024,1",
        "Timestamp F\n2024-03-05 23:59:59 1.5\n2024-03-06 00:00:00 NaN\n2024-03-06 00:00:01 1",
        "F,Timestamp\n1.5,2024-03-05 10:15:00\n,2024-03-05 10:15:01\n1,2024-03-05 10:15:02",
        "#,Date Time,F\n1,2024-03-05 10:15:00,1.5\n2,2024-03-05 10:15:01,\n3,2024-03-05 10:15:02,1",
        "Timestamp,Time (s),F\n2024-03-05 10:15,0,1.5\n2024-03-05 10:15,1,\n2024-03-05 10:15,2,1",
        "Timestamp,F\n10:15:00,1.5\n10:15:01,\n10:15:02,1",
        "Time (mm:ss),F\n0:00,1.5\n0:01,\n0:02,1",
        "Timestamp,F\n2024-03-05 10:15:00,1.5\n2024-03-05 10:15:01,\n2024-03-05 10:15:02,1\nMean,1.25",
    ];
    assert_all(files, |text| match shown(plain(text)) {
        found if found == "[[0.0, 1000.0, 2000.0], [1.5, NaN, 1.0]]" => Ok(()),
        found => Err(found),
    });
}

#[test]
fn a_stopwatch_keeps_its_zero() {
    let trace = plain(file_of("Time", "1:00:00|25:00:00")).unwrap();
    assert!(trace.columns[0] == [36e5, 9e7] && trace.start.is_none());
}

#[test]
fn what_could_be_read_in_two_ways_is_refused_until_an_option_settles_it() {
    let days_or_months = file_of("Date", "01/03/2024|02/03/2024|03/03/2024");
    assert_refused(plain(&days_or_months), Status::TraceFormat, "1 days with 'DateOrder', 'dmy', and 31 days");
    let in_order = |order| read_with(&days_or_months, |options| options.date_order = Some(order));
    assert_eq!(in_order(DateOrder::DayFirst).unwrap().columns[0], [0.0, 864e5, 1728e5]);
    assert_eq!(in_order(DateOrder::MonthFirst).unwrap().columns[0][1], 31.0 * 864e5);
    assert_refused(in_order(DateOrder::YearFirst), Status::TraceFormat, "DateOrder");

    let hours_or_minutes = file_of("Time", "1:30|2:00");
    assert_refused(plain(&hours_or_minutes), Status::TraceTimeUnit, "hours and minutes, or minutes and seconds");
    for (unit, first) in [("h", 54e5), ("min", 9e4)] {
        let trace = read_with(&hours_or_minutes, |options| options.time_unit = TimeUnit::named(unit).ok());
        assert_eq!(trace.unwrap().columns[0][0], first);
    }
}

#[test]
fn a_damaged_date_is_refused_with_its_line() {
    for (cells, status) in [
        ("2024-02-28|2024-02-30|2024-03-01", Status::TraceFormat),
        ("2024-03-31 01:59 CET|2024-03-31 03:00 CEST", Status::TraceFormat),
        ("2024-03-05 10:15:01|2024-03-05 10:15:00", Status::TimeNotIncreasing),
        ("10:15:01|10:15:00|10:15:02", Status::TimeNotIncreasing),
    ] {
        assert_refused(plain(file_of("Time", cells)), status, "line 3");
    }
    let first_value = "Time,F\n2024-03-05,about 1\n2024-03-06,2\n2024-03-07,3";
    assert_refused(plain(first_value), Status::TraceFormat, "Column 2 on line 2");
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn any_record_that_passes_midnight_has_its_true_times(
        (month, day) in (1..=12, 1..28_i64),
        step in 1..40_000_000_i64,
        form in select(&["2023-M-D", "D.M.2023", "D/M/2023", "M/D/2023", "M/D/23", "D-M-23"][..]),
    ) {
        let stamp = |row: i64| {
            let ms = 86_399_999 + (row - 2) * step;
            let date = form.replace('M', &format!("{month:02}")).replace('D', &format!("{:02}", day + ms / 86_400_000));
            format!("{date} {:02}:{:02}:{:02}.{:03}", ms / 3_600_000 % 24, ms / 60_000 % 60, ms / 1000 % 60, ms % 1000)
        };
        let trace = plain(file_of("Time", &(0..5).map(stamp).collect::<Vec<_>>().join("|"))).unwrap();
        prop_assert_eq!(&trace.columns[0], &(0..5).map(|row| (row * step) as f64).collect::<Vec<_>>());
    }
}

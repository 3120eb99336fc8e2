//! Seeded random input. Each call must give a sound result or an error, and never panic.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use swarmfit::error::Result;
use swarmfit::trace::{Calibration, Column, Layout, TimeUnit, Trace};

use crate::instruments::{ASI_600A, ATF, DMC, ION_WIZARD, LAB_CHART};
use crate::text::SPELLINGS;
use crate::workbook::{rows_of, workbook};
use crate::{in_ms, plain, read_with, rows, sample, seeded};

const PIECES: &[&str] = &[
    "",
    "\n",
    "\n\n",
    "\r",
    "\t",
    ",",
    ";",
    " ",
    "\"",
    "#",
    ".",
    "-",
    ":",
    "(",
    ")",
    "=",
    "0",
    "7",
    "1e308",
    "1e-320",
    "NaN",
    "\u{b5}",
    "\u{130}",
    "\u{feff}",
    "Time",
    "Ca (M)",
    "Sample",
    "Interval=",
    "99999999999",
    "2024-03-05 10:15:00",
    "3/4/24",
    "23:59",
    "Total",
    "Cell",
    "Mark time",
    "pCa",
];

const EXPORTS: &[&str] = &[DMC, ASI_600A, LAB_CHART, ATF, ION_WIZARD];

/// A separator and a decimal mark.
const DIALECTS: &[(&str, &str)] =
    &[(",", "."), (";", "."), ("\t", "."), (" ", "."), (";", ","), ("\t", ","), ("  ", ",")];

type Edit = (Index, usize, &'static str);

fn edits() -> impl Strategy<Value = Vec<Edit>> {
    prop::collection::vec((any::<Index>(), prop_oneof![0..3usize, 0..40usize], select(PIECES)), 1..6)
}

fn edited(mut bytes: Vec<u8>, edits: &[Edit]) -> Vec<u8> {
    for (place, length, piece) in edits {
        let start = place.index(bytes.len() + 1);
        bytes.splice(start..bytes.len().min(start + length), piece.bytes());
    }
    bytes
}

fn is_sound(outcome: Result<Trace>) -> bool {
    let Ok(Trace { columns, names, labels, sweeps, .. }) = outcome else { return true };
    let times = &columns[0];
    let is_whole = |column: &Vec<f64>| column.len() == times.len() && !column.iter().any(|value| value.is_infinite());
    let has_title = |word: &str| names.first().is_some_and(|name| name.to_lowercase().contains(word));
    // Only a list of events has no values.
    let may_turn_back = has_title("pca") || sweeps > 1 && !labels.is_empty() || columns.len() == 1;
    (columns.iter().all(is_whole) && [0, columns.len()].contains(&names.len()))
        && labels.iter().all(|column| column.texts.len() == times.len())
        && (!times.is_empty() && times.iter().all(|time| time.is_finite()))
        && (may_turn_back || times.is_sorted_by(|a, b| a < b))
}

proptest! {
    #![proptest_config(seeded(20_000))]

    #[test]
    fn edited_files_are_read_or_refused(
        text in prop_oneof![select(SPELLINGS), select(rows::SPELLINGS), select(EXPORTS)],
        edits in edits(),
        option in 0..10,
    ) {
        let outcome = read_with(edited(text.into(), &edits), |options| match option {
            0 => options.sample_rate = Some(30.0),
            1 | 2 => options.sweep = Some(option as u64),
            3 => options.columns = vec![Column::Number(3), Column::Number(2)],
            4 => options.calibration = Calibration::new(0.1, 9.0, 0.2, 5.0).ok(),
            5 => options.time_unit = Some(TimeUnit::SECOND),
            6 => options.layout = Some(Layout::Rows),
            7 => options.columns = vec![Column::Number(3)],
            _ => {}
        });
        prop_assert!(is_sound(outcome));
    }

    #[test]
    fn any_run_of_pieces_is_read_or_refused(pieces in prop::collection::vec(select(PIECES), 0..30)) {
        prop_assert!(is_sound(in_ms(pieces.concat())));
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn edited_workbooks_are_read_or_refused(edits in edits(), is_inside: bool) {
        let rows = rows_of(ION_WIZARD);
        let file = match is_inside {
            true => workbook(&[("Data", String::from_utf8_lossy(&edited(rows.into(), &edits)).into())]),
            false => edited(workbook(&[("Data", rows)]), &edits),
        };
        prop_assert!(is_sound(plain(file)));
    }

    #[test]
    fn damaged_xls_and_ods_files_are_read_or_refused(
        name in select(&["dated.xls", "dated.ods"][..]),
        changes in prop::collection::vec((any::<Index>(), any::<u8>()), 1..4),
    ) {
        let mut file = sample(name);
        changes.iter().for_each(|(place, byte)| *place.get_mut(&mut file) = *byte);
        prop_assert!(is_sound(plain(file)));
    }
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn printed_numbers_read_back_exactly(
        values in prop::collection::vec(prop::num::f64::NORMAL, 1..8),
        (mark, decimal) in select(DIALECTS),
        header in select(&["", "Cell 3\n\n", "# note\n", "Time|Force\nms|mN\n"][..]),
        end in select(&["\n", "\r\n", "\r", "\n\n"][..]),
    ) {
        let rows: String = values.iter().enumerate().map(|(row, value)| format!("{row}|{value:e}\n")).collect();
        let text = (header.to_owned() + &rows).replace('.', decimal).replace('|', mark).replace('\n', end);
        prop_assert_eq!(&in_ms(text).unwrap().columns[1..], [values]);
    }
}

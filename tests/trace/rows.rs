//! Traces that lie in rows.

use proptest::collection::vec;
use proptest::prelude::*;
use swarmfit::error::Status;
use swarmfit::trace::{Layout, ReadOptions};

use crate::workbook::one_sheet;
use crate::{assert_all, assert_refused, in_ms, kinds, named, plain, read_with, seeded, shown};

const CLEAN: &str = "[[0.0, 4.0, 8.0, 12.0], [1.5, 3.0, 2.0, 1.0], [1.0, NaN, 4.0, 2.0]]";

pub const SPELLINGS: &[&str] = &[
    "Time (ms),0,4,8,12\nA,1.5,3,2,1\nB,1,,4,2",
    "Plate 3\n\nZeit [s];0;0,004;0,008;0,012\nZelle 1;1,5;3;2;1\nZelle 2;1;NaN;4;2\n",
    "Time (ms),0,4,8,12\n,1.5,3,2,1\n,1,,4,2",
    "A,1.5,3,2,1\nB,1,,4,2\nTime (ms),0,4,8,12",
    "Time,ms,0,4,8,12\nForce,mN,1.5,3,2,1\nLength,mm,1,,4,2",
    "Time (ms) 0 4 8 12\nCell 1 1.5 3 2 1\nCell 2 1 NaN 4 2",
    "Genotype,Cell,0 ms,4 ms,8 ms,12 ms\nwt,1,1.5,3,2,1\nko,2,1,,4,2",
    "0 ms,4 ms,8 ms,12 ms\n1.5,3,2,1\n1,,4,2",
    "ROI\tt=0.000s\tt=0.004s\tt=0.008s\tt=0.012s\n1\t1.5\t3\t2\t1\n2\t1\t\t4\t2",
    "Beat,Sample rate (kHz),v0,v1,v2,v3\n1,0.25,1.5,3,2,1\n2,0.25,1,,4,2",
    "Frame rate: 250 fps\nName,Frame 0,Frame 1,Frame 2,Frame 3\nA,1.5,3,2,1\nB,1,,4,2",
    "Time,0:00:00.000,0:00:00.004,0:00:00.008,0:00:00.012\nA,1.5,3,2,1\nB,1,,4,2",
    "Well,2024-03-05 10:15:00.000,2024-03-05 10:15:00.004,2024-03-05 10:15:00.008,2024-03-05 10:15:00.012\n\
     A1,1.5,3,2,1\nA2,1,,4,2",
    "Beat,Time (ms),,,\n,0,4,8,12\nfirst,1.5,3,2,1\nsecond,1,,4,2",
];

fn check_clean(found: String) -> Result<(), String> {
    if found == CLEAN { Ok(()) } else { Err(found) }
}

#[test]
fn rows_under_their_times_are_read_as_columns_would_be() {
    assert_all(SPELLINGS, |text| check_clean(shown(plain(text))));
    assert_all(&SPELLINGS[2..5], |text| check_clean(shown(plain(one_sheet(&text.replace(',', "\t"))))));
    assert_eq!(plain(SPELLINGS[6]).unwrap().names, ["Time (ms)", "wt 1", "ko 2"]);
    assert_eq!(
        read_with(SPELLINGS[0], |options| options.columns = vec![named("b")]).unwrap().names,
        ["Time (ms)", "B"]
    );
    assert_eq!(shown(plain("pCa,9,6,4.5\nFibre 1,0,0.5,1")), "[[9.0, 6.0, 4.5], [0.0, 0.5, 1.0]]");
    assert_eq!(plain("Well,Day 1,Day 2,Day 4\nA,1,2,3").unwrap().columns[0], [864e5, 1728e5, 3456e5]);
    assert_eq!(plain("Time (s),0,1,2\nCa (nM),100,900,300").unwrap().columns[1], [0.1, 0.9, 0.3]);
}

#[test]
fn times_without_a_unit_need_time_unit() {
    let files =
        ["0,4,8,12\n1.5,3,2,1\n1,,4,2", "Cell,0,4,8,12\n1,1.5,3,2,1\n2,1,,4,2", ",0,4,8,12\nA,1.5,3,2,1\nB,1,,4,2"];
    assert_all(files, |text| check_clean(shown(in_ms(text))));
    files.iter().for_each(|text| assert_refused(plain(text), Status::TraceTimeUnit, "TimeUnit"));
}

#[test]
fn rows_without_times_need_the_sample_rate() {
    let at_rate =
        |text: &str, layout| read_with(text, |options| (options.sample_rate, options.layout) = (Some(250.0), layout));
    let named = "A,1,3,5,4,3,2,2,1,1\nB,2,3,6,5,3,2,1,1,1";
    assert_refused(plain(named), Status::TraceFormat, "lies in a row, and no row gives their times. Give SampleRate");
    let trace = at_rate(named, None).unwrap();
    assert!(trace.names == ["Time (ms)", "A", "B"] && trace.columns[0][8] == 32.0 && trace.columns[2][2] == 6.0);
    assert_eq!(at_rate("1,3,5,4,3,2,2,1,1", None).unwrap().columns[..], trace.columns[..2]);

    let unnamed = named.replace("A,", "").replace("B,", "");
    assert_refused(at_rate(&unnamed, None), Status::TraceFormat, "'Layout', 'rows' or 'Layout', 'columns'");
    assert_eq!(at_rate(&unnamed, Some(Layout::Rows)).unwrap().columns, trace.columns);
    assert_eq!(at_rate(&unnamed, Some(Layout::Columns)).unwrap().columns.len(), 10);
}

#[test]
fn columns_with_numbered_titles_stay_columns() {
    let files = [
        "Time (ms),1,2,3,4\n0,5,6,7,8\n4,5,6,7,8",
        "Time (ms),340,360,380\n0,5,6,7\n4,5,6,7",
        "Time (ms),y1,y2,y3\n0,5,6,7\n4,5,6,7",
        "Time (ms),0 min,5 min,10 min\n0,5,6,7\n4,5,6,7",
        "Channel,1,2,3\nGain,1,1,1\nTime (ms),A,B,C\n0,5,6,7\n4,5,6,7",
        "Group,Time (ms),1,2,3\nwt,0,5,6,7\nwt,4,5,6,7",
        "Group,Time (ms),A,B,C\nwt,0,5,6,7\nko,4,5,6,7",
        "Sample rate: 250 Hz\nT1,T2,T3\n5,6,7\n5,6,7",
        "Sample rate: 250 Hz\nROI 1,ROI 2,ROI 3,ROI 4,ROI 5,ROI 6,ROI 7,ROI 8\n5,6,7,8,9,9,9,9\n5,6,7,8,9,9,9,9",
        "Sample rate: 250 Hz\nA,B,C,D,E,F,G,H\n5,6,7,8,9,9,9,9\n5,6,7,8,9,9,9,9",
    ];
    assert_all(files, |text| match shown(plain(text)) {
        found if found.starts_with("[[0.0, 4.0], [5.0, 5.0], [6.0, 6.0]") => Ok(()),
        found => Err(found),
    });
}

#[test]
fn summaries_of_rows_are_left_out_and_faults_are_named() {
    for text in [
        format!("{}\nMean,1.25,3,3,1.5", SPELLINGS[0]),
        format!("{}\n,2.5,3,6,3", SPELLINGS[0]),
        "Time (ms),0,4,8,12,Peak\nA,1.5,3,2,1,3\nB,1,,4,2,4".into(),
    ] {
        assert!(shown(plain(&text)) == CLEAN && kinds(&plain(&text).unwrap().warnings) == ["leftOut"], "{text}");
    }
    assert_refused(plain("Time (ms),0,4,8\nA,1,x,3"), Status::TraceFormat, "Column 3 on line 2");
    assert_refused(plain("Time (ms),0,4,8\nA,1,2,3,4"), Status::TraceFormat, "at most 3 values");
    assert_refused(plain("Time (ms),0,4,4\nA,1,2,3"), Status::TimeNotIncreasing, "column 4");
    assert_refused(plain(SPELLINGS[9].replace("2,0.25", "2,1")), Status::TraceFormat, "the other traces, 250 Hz");
    for times in ["NaN,4,8,12,16", "0x,4,8,12,16", "0,4,8,x,16"] {
        assert_refused(plain(format!("Time (ms),{times}\nA,1.5,2,3,2,1")), Status::TraceFormat, "The time in column");
    }
    let numbered = "Time (ms),0,4,8,12\n1,1.5,3,2,1\n2,1,,4,2";
    assert_refused(plain(numbered), Status::TraceFormat, "Layout");
    let in_rows = |options: &mut ReadOptions| options.layout = Some(Layout::Rows);
    assert_eq!(shown(read_with(numbered, in_rows)), CLEAN);
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_table_and_its_transpose_give_the_same_trace(
        traces in (3..15_usize).prop_flat_map(|samples| vec(vec(-9.0..9.0, samples), 1..12)),
    ) {
        let times = (0..traces[0].len()).map(|sample| (4 * sample).to_string());
        let mut cells = vec![["Time (ms)".to_owned()].into_iter().chain(times).collect::<Vec<_>>()];
        for (number, trace) in traces.iter().enumerate() {
            cells.push([format!("Cell {number}")].into_iter().chain(trace.iter().map(f64::to_string)).collect());
        }
        let in_rows: Vec<_> = cells.iter().map(|row| row.join(",")).collect();
        let line = |at: usize| cells.iter().map(|row| row[at].as_str()).collect::<Vec<_>>().join(",");
        let in_columns: Vec<_> = (0..cells[0].len()).map(line).collect();
        let [one, other] = [in_rows, in_columns].map(|lines| plain(lines.join("\n")).unwrap());
        prop_assert_eq!(&one.columns[1..], &traces[..]);
        prop_assert_eq!((one.columns, one.names), (other.columns, other.names));
    }
}

//! What each column is taken for: its names, and whether it holds values, pCa, labels or the times of events.

use swarmfit::error::Status;
use swarmfit::trace::{TimeUnit, Trace};

use crate::workbook::{one_sheet, rows_of, workbook};
use crate::{assert_all, assert_refused, kinds, named, plain, read_with, shown};

#[test]
fn several_rows_of_titles_make_one_name() {
    let cases = [
        (",A,,B,\nTime (s),F,L,F,L", "A F|A L|B F|B L"),
        ("Cell,A,A,B,B\nTime (s),F,L,F,L", "A F|A L|B F|B L"),
        ("Time (s),A,,B,\n,F,L,F,L", "A F|A L|B F|B L"),
        ("Time,A,,B,\n(s),F,L,F,L", "A F|A L|B F|B L"),
        ("Time (s),A,,B\nTime (s),F,L,F,L", "A F|A L|B F|B L"),
        (",1,,2,\nTime (s),F,L,F,L", "1 F|1 L|2 F|2 L"),
        (",A,,B,\nTime,F,L,F,L\ns,mN,mm,mN,mm", "A F (mN)|A L (mm)|B F (mN)|B L (mm)"),
        ("Time,A,,B,\n,F,L,F,L\ns,mN,mm,mN,mm", "A F (mN)|A L (mm)|B F (mN)|B L (mm)"),
        ("Study 4\n,WT,,KO,\n,a,b,a,b\nTime (s),F,F,F,F", "WT a F|WT b F|KO a F|KO b F"),
        ("Genotype,WT,,KO,\nCell,a,b,c,d\nTime (s),F,F,F,F", "WT a F|WT b F|KO c F|KO d F"),
        ("Time (s),A,,B,\n,340,380,340,380", "A 340|A 380|B 340|B 380"),
        (",WT,,KO,\nSeconds,Mean,SD,Mean,SD", "WT Mean|WT SD|KO Mean|KO SD"),
        ("Operator,Ann\nTime (s),F,L,G,M", "F|L|G|M"),
        ("Trabecula 3,,,,\nTime (s),F,L,F,L", "F|L|F|L"),
    ];
    assert_all(cases, |(header, names)| {
        let trace = plain(format!("{header}\n0,1,2,3,4\n1,5,6,7,8")).map_err(|error| error.message)?;
        if trace.names[1..].join("|") == *names && trace.columns[0][1] == 1e3 {
            Ok(())
        } else {
            Err(format!("{trace:?}"))
        }
    });
    let paired = "A,,B,\nTime (s),F,Time (s),F\n0,1,0,2\n1,3,1,4";
    assert_eq!(plain(paired).unwrap().names, ["Time (s)", "A F", "B F"]);
    let choose = |name| read_with(paired, |options| options.columns = vec![named(name)]);
    assert_eq!(shown(choose("b f")), "[[0.0, 1000.0], [2.0, 4.0]]");
    assert_refused(choose("F"), Status::BadValue, "columns 2 and 4");
}

/// A sheet with these ranges merged.
fn merged(text: &str, ranges: &[&str]) -> Vec<u8> {
    let ranges: String = ranges.iter().map(|range| format!(r#"<mergeCell ref="{range}"/>"#)).collect();
    workbook(&[("Data", format!("{}</sheetData><mergeCells>{ranges}</mergeCells><sheetData>", rows_of(text)))])
}

#[test]
fn a_merged_cell_reaches_as_far_as_it_is_merged() {
    let text = "Study 4\nTime (s)\tA\t\tBath\n\tF\tL\n0\t1\t2\t3\n1\t4\t5\t6";
    assert_eq!(
        plain(merged(text, &["A1:D1", "A2:A3", "B2:C2", "D2:D3"])).unwrap().names,
        ["Time (s)", "A F", "A L", "Bath"]
    );
    let text = "\tA\nTime (s)\tF\tL\tBath\n0\t1\t2\t3\n1\t4\t5\t6";
    assert_eq!(plain(merged(text, &["B1:C1"])).unwrap().names, ["Time (s)", "A F", "A L", "Bath"]);
    let text = "Drug\tTime (s)\tF\nnone yet\t0\t1\n\t1\t2\niso\t2\t3\n\t3\t4";
    assert_eq!(labels(&plain(merged(text, &["A2:A3", "A4:A5"])).unwrap()), "Drug: none yet|none yet|iso|iso");
}

fn labels(trace: &Trace) -> String {
    let columns = trace.labels.iter().map(|column| format!("{}: {}", column.name, column.texts.join("|")));
    columns.collect::<Vec<_>>().join("; ")
}

#[test]
fn pca_is_found_in_any_column_and_each_row_has_its_labels() {
    let both = "genotype: wt|wt|ko|ko; curve: 1|1|2|2";
    let cases = [
        ("genotype,curve,pCa,force\nwt,1,9,0\nwt,1,5,1\nko,2,9,0.1\nko,2,5,0.8", both),
        ("genotype,curve,pCa,force\nwt,1,9,0\n,,5,1\n\nko,2,9,0.1\n,,5,0.8", both),
        ("force,pCa,genotype,curve\n0,9,wt,1\n1,5,wt,1\n0.1,9,ko,2\n0.8,5,ko,2", both),
        ("pCa,force,genotype,curve\n9,0,wt,1\n5,1,wt,1\n\n9,0.1,ko,2\n5,0.8,ko,2", both),
        ("Fibre,Bath pCa,force\n1,9,0\n1,5,1\n2b,9,0.1\nx,5,0.8", "Fibre: 1|1|2b|x"),
        ("Sample,-log[Ca2+],force\n1,9,0\n1,5,1\n2,9,0.1\n2,5,0.8", "Sample: 1|1|2|2"),
        ("drug,pCa,force\nnone,9,0\nnone,5,1\nOM,9,0.1\nOM,5,0.8", "drug: none|none|OM|OM"),
        (
            "Date,pCa,force\n2024-03-05,9,0\n2024-03-05,5,1\n2024-03-06,9,0.1\n2024-03-06,5,0.8",
            "Date: 2024-03-05|2024-03-05|2024-03-06|2024-03-06",
        ),
        ("pCa,force,note\n9,0,\n5,1,torn\n9,0.1,\n5,0.8,", "note: |torn||"),
    ];
    assert_all(
        cases.iter().flat_map(|case| [false, true].map(|is_sheet| (case, is_sheet))),
        |((text, expected), is_sheet)| {
            let file = if *is_sheet { one_sheet(&text.replace(',', "\t")) } else { text.as_bytes().into() };
            let trace = plain(file).map_err(|error| error.message)?;
            let is_right = trace.columns == [[9.0, 5.0, 9.0, 5.0], [0.0, 1.0, 0.1, 0.8]] && trace.warnings.is_empty();
            if is_right && labels(&trace) == *expected { Ok(()) } else { Err(format!("{trace:?}")) }
        },
    );
    let chosen = read_with(cases[0].0, |options| {
        (options.time_column, options.columns) = (Some(named("pCa")), vec![named("force")])
    });
    assert_eq!(labels(&chosen.unwrap()), both);
}

#[test]
fn other_titles_that_mention_pca_or_time_hold_values() {
    assert_eq!(shown(plain("Time (s),pCa,F\n0,9,0\n1,5,1")), "[[0.0, 1000.0], [9.0, 5.0], [0.0, 1.0]]");
    for title in ["pCa50", "PCA1", "Force at pCa 4.5"] {
        assert_refused(plain(format!("{title},F\n5,1\n6,2")), Status::TraceTimeUnit, title);
    }
    for title in ["Relaxation time (ms)", "Time to peak (ms)", "Sample", "NO", "Cell", "Stim", "Lifetime (ns)"] {
        let found = shown(plain(format!("Time (ms),{title}\n0,3\n1,5\n2,9\n3,20")));
        assert_eq!(found, "[[0.0, 1.0, 2.0, 3.0], [3.0, 5.0, 9.0, 20.0]]", "{title}");
    }
}

#[test]
fn labels_divide_a_long_table_into_sweeps() {
    for text in ["Cell,Time (ms),F\na,0,1\na,5,2\nb,0,3\nb,5,4", "Time (ms),Cell,F\n0,1,1\n0,2,3\n5,1,2\n5,2,4"] {
        let all = plain(text).unwrap();
        assert!(all.sweeps == 2 && all.columns.len() == 2 && all.labels[0].texts.len() == 4, "{all:?}");
        assert_eq!(shown(read_with(text, |options| options.sweep = Some(2))), "[[0.0, 5.0], [3.0, 4.0]]");
    }
    assert_refused(plain("Time (ms),F,Note\n0,1,\n5,2,\n5,3,again\n9,4,"), Status::TimeNotIncreasing, "line 4");
    assert_eq!(kinds(&plain("Time (ms),F,G\n0,1,2 mN\n5,2,3 mN").unwrap().warnings), ["leftOut"]);
}

/// Six samples over 2.5 s, beside a short list.
fn with_events(time_title: &str, title: &str, events: [&str; 2]) -> String {
    let row = |row: usize| format!("{},7,{}\n", row as f64 / 2.0, events.get(row).unwrap_or(&""));
    format!("{time_title},F,{title}\n") + &(0..6).map(row).collect::<String>()
}

#[test]
fn a_list_of_events_is_read_by_itself_and_in_ms() {
    let cases = [
        ("Stimulus times", ["0.1", "1.1"]),
        ("Event time (ms)", ["100", "1100"]),
        ("Pacer", ["0.1", "1.1"]),
        ("Trigger [s]", ["0.1", "1.1"]),
        ("Flash (ms)", ["100", "1100"]),
        ("Injection time", ["0.1", "1.1"]),
        ("Marks", ["0:00:00.1", "0:00:01.1"]),
    ];
    assert_all(cases, |(title, events)| {
        let text = with_events("Time (s)", title, *events);
        let list = shown(read_with(&text, |options| options.columns = vec![named(title)]));
        let rest = plain(&text).map_err(|error| error.message)?;
        let is_right = list == "[[100.0, 1100.0]]" && rest.columns.len() == 2 && kinds(&rest.warnings) == ["leftOut"];
        if is_right { Ok(()) } else { Err(format!("{list} {rest:?}")) }
    });
    assert_eq!(shown(plain("Stimulus time (s)\n0.1\n1.1")), "[[100.0, 1100.0]]");
    let dated = "Timestamp,F,Event time\n2024-03-05 10:15:00,1,10:15:00.1\n\
                 2024-03-05 10:15:01,2,10:15:01.1\n2024-03-05 10:15:02,3,";
    assert_eq!(shown(read_with(dated, |options| options.columns = vec![named("Event time")])), "[[100.0, 1100.0]]");
}

#[test]
fn events_never_have_a_guessed_unit() {
    let marks = |text: &str, unit: &str, time_column| {
        read_with(text, |options| {
            (options.columns, options.time_unit) = (vec![named("Mark time")], TimeUnit::named(unit).ok());
            options.time_column = time_column;
        })
    };
    let unstated = with_events("Time", "Mark time", ["0.1", "1.1"]);
    assert_refused(marks(&unstated, "", None), Status::TraceTimeUnit, "TimeUnit");
    assert_eq!(shown(marks(&unstated, "s", None)), "[[100.0, 1100.0]]");
    for events in [["100", "1100"], ["0.0001", "0.0011"]] {
        assert_refused(
            marks(&with_events("Time (s)", "Mark time", events), "", None),
            Status::TraceTimeUnit,
            "states no unit",
        );
    }
    let in_other_unit = with_events("Time (s)", "Mark time", ["100", "1100"]);
    assert_eq!(shown(marks(&in_other_unit, "ms", Some(named("Mark time")))), "[[100.0, 1100.0]]");
    let both = read_with(&in_other_unit, |options| options.columns = vec![named("F"), named("Mark time")]);
    assert_refused(both, Status::BadValue, "a call of its own");
}

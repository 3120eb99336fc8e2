//! Units of time and of calcium.

use swarmfit::error::Status;
use swarmfit::trace::{CalciumUnit, Calibration, TimeUnit, doubt_micromolar};

use crate::{assert_refused, assert_within, kinds, plain, read_with, shown};

#[test]
fn the_unit_of_time_is_the_options_or_else_the_headers() {
    let text = "t (s),y\n0,1\n7000,2";
    assert_eq!(
        read_with(text, |options| options.time_unit = TimeUnit::of_ms(0.01).ok()).unwrap().columns[0],
        [0.0, 70.0]
    );
    for (title, ms) in [("t (10 us)", 0.01), ("Time 1 [min]", 6e4), ("TIME_S", 1e3), ("Elapsed time, sec.", 1e3)] {
        let trace = plain(format!("{title}\ty\n0\t1\n7\t2")).unwrap();
        assert!(trace.time_unit.ms() == ms && trace.warnings.is_empty(), "{title}");
    }
}

#[test]
fn an_unstated_unit_of_time_is_inferred_with_a_warning() {
    for (spacing, rows, unit) in [
        (0.001, 500, "'s'"),
        (1.0 / 30.0, 150, "'s'"),
        (0.1, 100, "'s'"),
        (0.1, 5000, "'ms'"),
        (2.0, 300, "'ms'"),
        (1e3, 9, "'us'"),
    ] {
        for header in ["", "t,y\n", "time_10_us,y\n"] {
            let rows: String = (0..rows).map(|row| format!("{},1\n", f64::from(row) * spacing)).collect();
            let trace = plain(header.to_owned() + &rows).unwrap();
            assert_eq!(trace.time_unit, TimeUnit::named(unit.trim_matches('\'')).unwrap(), "{spacing}");
            assert!(kinds(&trace.warnings) == ["timeUnit"] && trace.warnings[0].message.contains(unit));
        }
    }
}

#[test]
fn calcium_becomes_micromolar_and_other_columns_stay() {
    for (title, rest, peak, name) in [
        ("Ca (nM)", "100", "1500", "Ca (uM)"),
        ("[Ca2+]i [\u{3bc}M]", "0.1", "1.5", "[Ca2+]i (uM)"),
        ("calcium_mM", "0.0001", "0.0015", "calcium (uM)"),
        ("Free Ca nmol/L", "100", "1500", "Free Ca (uM)"),
        ("[Ca] (M)", "1e-7", "1.5e-6", "[Ca] (uM)"),
    ] {
        let trace = plain(format!("t_ms,{title},Drug (nM),Length (mm)\n0,{rest},5,2\n1,{peak},5,2")).unwrap();
        assert_within(trace.columns[1][0], 0.1, 1e-16);
        assert_within(trace.columns[1][1], 1.5, 1e-15);
        assert!(
            trace.columns[2..] == [[5.0; 2], [2.0; 2]] && trace.names[1] == name && trace.warnings.is_empty(),
            "{trace:?}"
        );
    }
    let in_nanomolar = |text| shown(read_with(text, |options| options.calcium_unit = CalciumUnit::named("nM").ok()));
    assert_eq!(in_nanomolar("0,100\n1,900"), "[[0.0, 1.0], [0.1, 0.9]]");
    assert_eq!(in_nanomolar("t,F,Ca\n0,3,100\n1,4,900"), "[[0.0, 1.0], [3.0, 4.0], [0.1, 0.9]]");
}

#[test]
fn a_level_that_cannot_be_micromolar_is_flagged() {
    for (levels, guess) in [([100.0, 900.0], "in nM"), ([1e-7, 9e-7], "in M"), ([1e-4, 9e-4], "in mM")] {
        let warnings = plain(format!("t_ms,Ca\n0,{}\n1,{}", levels[0], levels[1])).unwrap().warnings;
        assert!(kinds(&warnings) == ["calciumLevel"] && warnings[0].message.contains(guess), "{warnings:?}");
    }
    for levels in [[0.1, 100.0], [1e-3, 1e-3], [0.0, 0.0], [f64::NAN, 0.5]] {
        assert_eq!(doubt_micromolar("Calcium", &levels), None);
    }
    assert!(plain("t_ms,Concentration,Capacitance\n0,100,100\n1,900,900").unwrap().warnings.is_empty());
}

#[test]
fn calibration_recovers_the_calcium_that_gave_a_ratio() {
    // Free and bound dye shine at two wavelengths, and the bound share follows mass action.
    let (kd, free, bound) = (0.224, [0.3, 1.0], [1.2, 0.2]);
    let ratio = |level: f64| (kd * free[0] + level * bound[0]) / (kd * free[1] + level * bound[1]);
    let dye = Calibration::new(free[0] / free[1], bound[0] / bound[1], kd, free[1] / bound[1]).ok();
    let calibrated = |text: &str| read_with(text, |options| options.calibration = dye);
    let text = format!("t_ms,Force,F340/F380\n0,7,{}\n1,8,\n2,9,{}", ratio(0.1), ratio(1.3));
    let trace = calibrated(&text).unwrap();
    assert!(trace.columns[1] == [7.0, 8.0, 9.0] && trace.columns[2][1].is_nan() && trace.warnings.is_empty());
    assert_within(trace.columns[2][0], 0.1, 1e-14);
    assert_within(trace.columns[2][2], 1.3, 1e-14);

    assert_eq!(kinds(&plain(&text).unwrap().warnings), ["calibration"]);
    let dark = calibrated("t_ms,R\n0,1\n1,0.29").unwrap();
    assert!(dark.columns[1][1] == 0.0 && dark.warnings[0].message.contains("line 3"));
    assert_refused(calibrated("t_ms,R\n0,1\n1,6.5"), Status::BadValue, "line 3");
    assert_refused(Calibration::new(2.0, 1.0, 0.2, 1.0), Status::BadValue, "above Rmin");
    assert_refused(Calibration::new(0.0, 1.0, f64::NAN, 1.0), Status::BadValue, "Kd");
}

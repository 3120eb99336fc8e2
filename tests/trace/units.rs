//! Units of time and of calcium.

use swarmfit::error::Status;
use swarmfit::trace::{CalciumUnit, Calibration, TimeUnit, doubt_micromolar};

use crate::{assert_all, assert_refused, assert_within, kinds, plain, read_with, shown};

#[test]
fn the_unit_of_time_is_the_options_or_else_the_headers() {
    let text = "t (s),y\n0,1\n7000,2";
    assert_eq!(
        read_with(text, |options| options.time_unit = TimeUnit::of_ms(0.01).ok()).unwrap().columns[0],
        [0.0, 70.0]
    );
    let titles = [
        (1e-6, "Time (ns)|t_ns|Time [nanoseconds]|Zeit in Nanosekunden"),
        (1e-3, "t/\u{b5}s|Time (micro sec)|time_microseconds"),
        (0.01, "t (10 us)"),
        (1.0, "TIME (MS)|timeInMs|Time (msec.)|Tiempo (milisegundos)|Время, мс|ms elapsed|t1_ms|Time (ms).1"),
        (
            1e3,
            "TIME_S|Elapsed time, sec.|Zeit [Sek.]|Temps (en secondes)|時間（秒）|Seconds|\
             Time (s) [cell 2]|Time 1 / s",
        ),
        (6e4, "Time 1 [min]|Time (mins)|Minutes after dose"),
        (3.6e6, "Time (h)|time_hrs|Zeit (Std)|Hours|Time after peak (hours)|hpi"),
        (864e5, "Time (d)|time_d|Day|Days since infection|Zeit [Tage]|Temps (jours)|Time (days post infection)"),
        (6048e5, "Week"),
    ];
    assert_all(
        titles.iter().flat_map(|(ms, titles)| titles.split('|').map(move |title| (title, *ms))),
        |(title, ms)| {
            let trace = plain(format!("{title}\ty\n0\t1\n7\t2")).map_err(|error| error.message)?;
            if trace.time_unit.ms() == *ms && trace.warnings.is_empty() { Ok(()) } else { Err(format!("{trace:?}")) }
        },
    );
    assert_eq!(plain("Cases,Day\n3,1\n2,2").unwrap().columns, [[864e5, 1728e5], [3.0, 2.0]]);
}

#[test]
fn a_unit_of_time_is_never_guessed() {
    let titles = "t|Time|Timestamp|time_10_us|Time of day|Time D|S|Force min|Time (s) x 1000|Time (1/s)|G (mS)|\
                  Time (10^-3 s)|Time (tenths of a second)|Time in half hours|Time day 2|Time (1,000 ms)";
    assert_all(titles.split('|'), |title| match plain(format!("{title}\ty\n0\t1\n0.001\t2")) {
        Err(error) if error.status == Status::TraceTimeUnit && error.message.contains("Give TimeUnit") => Ok(()),
        other => Err(format!("{other:?}")),
    });
    assert_refused(plain("0,1\n2,2\n4,1"), Status::TraceTimeUnit, "In 's', samples are 2000 ms apart (0.5 Hz)");
    for (header, unit) in [
        ("Time (m),y", "'m'"),
        ("Time [months],y", "'months'"),
        ("time_ticks,y", "'ticks'"),
        ("Time,y\nyr,mN", "'yr'"),
        ("Time,y\n(a.u.),(mN)", "'a.u.'"),
    ] {
        assert_refused(plain(format!("{header}\n0,1\n1,2")), Status::TraceTimeUnit, &format!("{unit} in the title"));
    }
}

#[test]
fn only_a_plain_concentration_of_calcium_is_converted() {
    let titles = "Fura 340 nm|Fura-2 (380 nm)|Fluo-4 488nm|Indo-1 405 NM|Fura 340 (nM)|Ca 510 nm|Ca (nm)|ca_mm|\
                  Ca wave distance (mm)|Ca spark width (um)|Length in Ca (m)|Ca 2 mM|Ca_100_nM|Force at Ca 1.8 mM|\
                  Force, high Ca (mM)|Ca channel blocker (nM)|Fura-2 AM (mM)|Dopamine CA1 (nM)|CaM (nM)|\
                  Caffeine (mM)|Ca M";
    assert_all(titles.split('|'), |title| {
        let trace = plain(format!("t_ms\t{title}\n0\t2\n1\t9")).map_err(|error| error.message)?;
        if trace.columns[1] == [2.0, 9.0] && trace.names[1] == *title { Ok(()) } else { Err(format!("{trace:?}")) }
    });
    assert!(plain("t_ms,Ca (nm)\n0,2\n1,9").unwrap().warnings[0].message.contains("CalciumUnit"));
    let with_errors = plain("t_ms,Ca (nM),SD,SEM (nM),Force,SD\n0,100,20,10,3,4").unwrap();
    assert!(with_errors.columns[1..] == [[0.1], [0.02], [0.01], [3.0], [4.0]] && with_errors.names[2] == "SD (uM)");
    let shared = plain(",Ca (nM),,Force (mN),\nt_ms,Cell 1,Cell 2,Cell 1,Cell 2\n0,100,200,3,4").unwrap();
    assert!(shared.columns[1..] == [[0.1], [0.2], [3.0], [4.0]] && shared.names[2] == "Ca (uM) Cell 2", "{shared:?}");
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
    let in_nanomolar = |text| {
        shown(read_with(text, |options| {
            (options.calcium_unit, options.time_unit) = (CalciumUnit::named("nM").ok(), Some(TimeUnit::MILLISECOND))
        }))
    };
    assert_eq!(in_nanomolar("0,100\n1,900"), "[[0.0, 1.0], [0.1, 0.9]]");
    assert_eq!(in_nanomolar("t,Force,Signal\n0,3,100\n1,4,900"), "[[0.0, 1.0], [3.0, 4.0], [0.1, 0.9]]");
    assert_eq!(in_nanomolar("t,Ratio,Ca\n0,3,100\n1,4,900"), "[[0.0, 1.0], [3.0, 4.0], [0.1, 0.9]]");
    assert!(in_nanomolar("t,Force,Length\n0,3,100\n1,4,900").contains("nothing to apply to"));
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

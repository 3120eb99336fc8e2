//! Brings calcium to micromolar, and doubts levels that cannot be.

use crate::error::{Result, Status, Warning, brief, check_within, exact};

/// A unit of concentration, as the power of ten that gives micromolar.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CalciumUnit(i32);

impl CalciumUnit {
    pub fn named(name: &str) -> Result<Self> {
        Self::look_up(name)
            .ok_or_else(|| Status::BadValue.expected("CalciumUnit", "'nM', 'uM', 'mM' or 'M'", format!("'{name}'")))
    }

    fn look_up(name: &str) -> Option<Self> {
        let name = name.to_lowercase().replace(' ', "").replace("l-1", "/l");
        match ["molar", "mol/l", "m"].iter().find_map(|molar| name.strip_suffix(molar))? {
            "p" | "pico" => Some(Self(-6)),
            "n" | "nano" => Some(Self(-3)),
            "u" | "\u{b5}" | "\u{3bc}" | "micro" => Some(Self(0)),
            "m" | "milli" => Some(Self(3)),
            "" => Some(Self(6)),
            _ => None,
        }
    }

    /// A unit in a file. There the letter case counts, since `nm` and `mm` are lengths.
    pub(super) fn written(unit: &str) -> Option<Self> {
        let is_symbol = unit.chars().count() <= 2;
        let is_molar = unit.strip_suffix('M').is_some_and(|prefix| !prefix.contains(char::is_uppercase));
        Self::look_up(unit).filter(|_| !is_symbol || is_molar)
    }

    /// Dividing rounds once, so 100 nM is exactly the number 0.1.
    pub(super) fn to_micromolar(self, level: f64) -> f64 {
        let factor = 10f64.powi(self.0.abs());
        if self.0 < 0 { level / factor } else { level * factor }
    }
}

/// A ratiometric dye: calcium = Kd Beta (R - Rmin) / (Rmax - R).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Calibration {
    r_min: f64,
    r_max: f64,
    /// Kd times Beta, in micromolar.
    half_level: f64,
}

impl Calibration {
    /// `kd` is in micromolar.
    pub fn new(r_min: f64, r_max: f64, kd: f64, beta: f64) -> Result<Self> {
        check_within("Rmin of Calibration", r_min, 0.0..=1e12)?;
        check_within("Rmax of Calibration", r_max, 0.0..=1e12)?;
        check_within("Kd of Calibration, in micromolar,", kd, 1e-3..=1e3)?;
        check_within("Beta of Calibration", beta, 1e-6..=1e6)?;
        if r_max <= r_min {
            let expected = format!("above Rmin, {}", exact(r_min));
            return Err(Status::BadValue.expected("Rmax of Calibration", expected, exact(r_max)));
        }
        Ok(Self { r_min, r_max, half_level: kd * beta })
    }

    /// Turns ratios into micromolar. `place` names a row.
    pub(super) fn apply(self, ratios: &mut [f64], place: impl Fn(usize) -> String) -> Result<Option<Warning>> {
        if let Some(row) = ratios.iter().position(|&ratio| ratio >= self.r_max) {
            let expected = format!("below Rmax, {}, where the dye saturates", exact(self.r_max));
            return Err(Status::BadValue.expected(format!("The ratio {}", place(row)), expected, exact(ratios[row])));
        }
        let warning = ratios.iter().position(|&ratio| ratio < self.r_min).map(|row| Warning {
            identifier: c"swarmfit:trace:calibration",
            message: format!(
                "The ratio {} is {}, below Rmin. All such ratios were taken as no calcium. Check Calibration.",
                place(row),
                exact(ratios[row])
            ),
        });
        for ratio in ratios {
            *ratio = self.half_level * (ratio.clamp(self.r_min, self.r_max) - self.r_min) / (self.r_max - *ratio);
        }
        Ok(warning)
    }
}

/// Warns of levels that no muscle sees in micromolar: a peak above pCa 4, or a transient that stays below 5 nM.
pub fn doubt_micromolar(what: &str, levels: &[f64]) -> Option<Warning> {
    let measured = || levels.iter().copied().filter(|level| !level.is_nan());
    let (least, peak) = (measured().reduce(f64::min)?, measured().reduce(f64::max)?);
    // A constant pCa 9 or 10 is a relaxing solution.
    let floor = if least == peak { 0.99e-4 } else { 5e-3 };
    let guess = match peak {
        100.001.. => "nM",
        _ if peak <= 0.0 || peak >= floor => return None,
        ..1e-4 => "M",
        _ => "mM",
    };
    Some(Warning {
        identifier: c"swarmfit:trace:calciumLevel",
        message: format!(
            "{what} peaks at {} micromolar, where a muscle's calcium peaks at about 0.3 to 30. It may be in {guess}: \
             swarmfit.readtrace converts that with CalciumUnit. The Kd of Calibration is in micromolar too.",
            brief(peak)
        ),
    })
}

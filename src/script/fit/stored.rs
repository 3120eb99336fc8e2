//! Reads a result that a script hands back. It may have been saved by an earlier release, or edited.

use std::borrow::Cow;

use super::experiments::{for_each, read_sigma};
use super::result::{COMPARISON_FORMAT, RESULT_FORMAT};
use crate::error::{Error, Result, Status};
use crate::fit::Sigma;
use crate::model::Model;
use crate::script::argument::Argument;
use crate::script::model::from_struct;
use crate::script::value::Value;

/// Rows and columns. `None` is any number, and also allows `[]`.
type Size = [Option<usize>; 2];

const ONE: Size = [Some(1); 2];
const COLUMN: Size = [None, Some(1)];

fn invalid(error: Error) -> Error {
    Status::BadResult.error(error.message)
}

/// A struct whose fields must be as swarmfit made them.
#[derive(Clone)]
pub struct Fields<'a>(Argument<'a>);

fn doubles<'a>(field: &Argument<'a>, size: Size) -> Result<&'a [f64]> {
    match field.value {
        Value::Real([0, 0], _) if size.contains(&None) => Ok(&[]),
        Value::Real(shape, values) if (0..2).all(|at| size[at].is_none_or(|own| own == shape[at])) => Ok(values),
        _ => {
            let [rows, columns] = size.map(|length| length.map_or("N".into(), |length| length.to_string()));
            Err(invalid(field.refuse(Status::BadResult, &format!("double, of size {rows}x{columns}"))))
        }
    }
}

impl<'a> Fields<'a> {
    pub fn get(&self, name: &str) -> Result<Argument<'a>> {
        self.0.field(name).map_err(|_| {
            let expected = "as swarmfit.fit or swarmfit.compare made it";
            Status::BadResult.expected(&self.0.name, expected, format!("one without the field {name}"))
        })
    }

    /// Column after column.
    fn doubles(&self, name: &str, size: Size) -> Result<&'a [f64]> {
        doubles(&self.get(name)?, size)
    }

    fn flags(&self, name: &str, count: usize) -> Result<&'a [bool]> {
        let field = self.get(name)?;
        match field.value {
            Value::Logical(shape, flags) if *shape == [1, count] => Ok(flags),
            _ => Err(invalid(field.refuse(Status::BadResult, &format!("logical, of size 1x{count}")))),
        }
    }

    fn text(&self, name: &str) -> Result<&'a str> {
        self.get(name)?.text().map_err(invalid)
    }

    fn cell(&self, name: &str, count: Option<usize>) -> Result<Vec<Argument<'a>>> {
        let field = self.get(name)?;
        match field.value {
            Value::Cell(_, items) if count.is_none_or(|count| count == items.len()) => Ok(field.items()),
            _ => {
                let expected = count.map_or("a cell".into(), |count| format!("a cell of {count} items"));
                Err(invalid(field.refuse(Status::BadResult, &expected)))
            }
        }
    }

    pub fn texts(&self, name: &str, count: Option<usize>) -> Result<Vec<&'a str>> {
        self.cell(name, count)?.iter().map(|item| item.text().map_err(invalid)).collect()
    }
}

pub struct StoredExperiment<'a> {
    pub model: Model,
    pub group: &'a str,
    /// These six have a value for each of the model's outputs. The data are NaN for samples.
    pub data: Cow<'a, [f64]>,
    pub quantile_residuals: Cow<'a, [f64]>,
    pub sigma: Cow<'a, [f64]>,
    pub prediction: &'a [f64],
    pub prediction_se: &'a [f64],
    pub band: &'a [f64],
    /// Its scale, offset and delay.
    pub alignment: [f64; 3],
    /// For each channel, and Student's degrees of freedom. NaN is one that was not fitted.
    pub dispersions: &'a [f64],
    pub student_dof: f64,
    /// Only samples have any.
    pub histograms: Vec<StoredHistogram<'a>>,
}

pub struct StoredHistogram<'a> {
    /// Its column, the column and the value of the choice that it is for, and its rows.
    pub subject: [f64; 4],
    pub edges: &'a [f64],
    /// The data's, and the model's.
    pub shares: [&'a [f64]; 2],
    pub quantiles: [&'a [f64]; 2],
}

pub struct StoredProfile<'a> {
    pub name: &'a str,
    pub values: &'a [f64],
    pub rises: &'a [f64],
    pub threshold: f64,
    pub interval: &'a [f64],
}

/// Matrices lie column after column, as in the struct.
pub struct StoredFit<'a> {
    pub fields: Fields<'a>,
    pub names: Vec<&'a str>,
    pub status: Vec<&'a str>,
    pub x: &'a [f64],
    pub intervals: &'a [f64],
    pub lower: &'a [f64],
    pub upper: &'a [f64],
    pub log10: &'a [bool],
    pub good_sets: &'a [f64],
    pub good_costs: &'a [f64],
    /// The best point and the minima that fit alike, if they were stored.
    pub minima: &'a [f64],
    pub minimum_costs: &'a [f64],
    /// The samples and their intervals.
    pub bootstrap: Option<[&'a [f64]; 2]>,
    pub profiles: Vec<StoredProfile<'a>>,
    pub experiments: Vec<StoredExperiment<'a>>,
    /// Whether the experiments came in a cell.
    pub in_cells: bool,
}

pub struct StoredComparison<'a> {
    pub fields: Fields<'a>,
    pub names: Vec<&'a str>,
    pub groups: Vec<&'a str>,
    pub gains: &'a [f64],
    pub gain_errors: &'a [f64],
    pub ratios: &'a [f64],
    pub intervals: &'a [f64],
    pub thresholds: Vec<f64>,
    /// How each candidate's fit ended. It is empty text where that was not stored.
    pub status: Vec<&'a str>,
}

pub enum Stored<'a> {
    Fit(Box<StoredFit<'a>>),
    Comparison(StoredComparison<'a>),
}

impl<'a> Stored<'a> {
    pub fn read(result: &Argument<'a>) -> Result<Self> {
        let expected = "a result of swarmfit.fit or swarmfit.compare";
        if !matches!(result.value, Value::Struct(_)) {
            return Err(Status::WrongClass.expected(&result.name, expected, result.value));
        }
        let fields = Fields(result.clone());
        let format = [RESULT_FORMAT, COMPARISON_FORMAT]
            .into_iter()
            .find(|known| fields.text("format").is_ok_and(|name| name == known.0));
        let format = format.ok_or_else(|| Status::BadResult.expected(&result.name, expected, "another struct"))?;
        if !fields.get("version")?.number().is_ok_and(|version| version == format.1 as f64) {
            let expected = format!("{}, the newest that this swarmfit reads", format.1);
            return Err(Status::BadResult.expected("result.version", expected, "another"));
        }
        fields.text("message")?;
        fields.texts("notes", None)?;
        fields.flags("reliable", 1)?;
        match format == RESULT_FORMAT {
            true => StoredFit::read(fields).map(Box::new).map(Self::Fit),
            false => StoredComparison::read(fields).map(Self::Comparison),
        }
    }
}

impl<'a> StoredComparison<'a> {
    fn read(fields: Fields<'a>) -> Result<Self> {
        let (names, groups) = (fields.texts("names", None)?, fields.texts("groups", None)?);
        let (count, later) = (Some(names.len()), groups.len().saturating_sub(1));
        fields.text("verdict")?;
        let (threshold, has) = (fields.doubles("threshold", ONE)?[0], |name: &str| fields.get(name).is_ok());
        Ok(Self {
            thresholds: match has("thresholds") {
                true => fields.doubles("thresholds", [count, Some(1)])?.into(),
                false => vec![threshold; names.len()],
            },
            status: if has("status") { fields.texts("status", count)? } else { vec![""; names.len()] },
            gains: fields.doubles("gain", [count, Some(1)])?,
            gain_errors: fields.doubles("gainSE", [count, Some(1)])?,
            ratios: fields.doubles("ratio", [count, Some(later)])?,
            intervals: fields.doubles("ci", [count, Some(2 * later)])?,
            fields,
            names,
            groups,
        })
    }
}

impl<'a> StoredFit<'a> {
    fn read(fields: Fields<'a>) -> Result<Self> {
        let names = fields.texts("names", None)?;
        let count = names.len();
        let (row, sets, pairs) = ([Some(1), Some(count)], [None, Some(count)], [Some(count), Some(2)]);
        // Only the pictures read these.
        fields.doubles("history", COLUMN)?;
        fields.flags("identifiable", count)?;
        ["lackOfFit", "correlatedResiduals"].iter().try_for_each(|name| fields.flags(name, 1).map(drop))?;
        for name in ["cost", "costSE", "chi2", "dof", "pValue", "exitflag"] {
            fields.doubles(name, ONE)?;
        }
        let (x, good_sets, good_costs) =
            (fields.doubles("x", row)?, fields.doubles("goodX", sets)?, fields.doubles("goodCost", COLUMN)?);
        if count == 0 {
            return Err(Status::BadResult.expected("result.names", "one name or more", "none"));
        }
        let bootstrap = match Fields(fields.get("bootstrap")?) {
            none if none.0.value.is_empty() => None,
            found => Some([found.doubles("x", sets)?, found.doubles("ci", pairs)?]),
        };
        let minima = if fields.get("minima").is_ok() { fields.doubles("minima", sets)? } else { &[] };
        let minimum_costs = match minima.len() / count {
            0 => &[],
            rows => fields.doubles("minimaCost", [Some(rows), Some(1)])?,
        };
        let in_cells = matches!(fields.get("model")?.value, Value::Cell(..));
        Ok(Self {
            status: fields.texts("status", Some(count))?,
            intervals: fields.doubles("ci", pairs)?,
            lower: fields.doubles("lower", row)?,
            upper: fields.doubles("upper", row)?,
            log10: fields.flags("log10", count)?,
            profiles: fields.cell("profiles", None)?.into_iter().map(read_profile).collect::<Result<_>>()?,
            experiments: read_experiments(&fields, in_cells)?,
            fields,
            names,
            x,
            good_sets,
            good_costs,
            minima,
            minimum_costs,
            bootstrap,
            in_cells,
        })
    }

    /// Each label once, in the order in which they first come.
    pub fn groups(&self) -> Vec<&'a str> {
        let mut labels = Vec::new();
        for one in &self.experiments {
            if !one.group.is_empty() && !labels.contains(&one.group) {
                labels.push(one.group);
            }
        }
        labels
    }
}

fn read_profile(profile: Argument) -> Result<StoredProfile> {
    let fields = Fields(Argument::new("result.profiles", profile.value));
    let values = fields.doubles("values", COLUMN)?;
    Ok(StoredProfile {
        name: fields.text("name")?,
        values,
        rises: fields.doubles("chi2", [Some(values.len()), Some(1)])?,
        threshold: fields.doubles("threshold", ONE)?[0],
        interval: fields.doubles("ci", [Some(1), Some(2)])?,
    })
}

fn read_histogram(histogram: Argument) -> Result<StoredHistogram> {
    let fields = Fields(Argument::new("result.histograms", histogram.value));
    let number = |name| fields.doubles(name, ONE).map(|value| value[0]);
    let (data, quantiles) = (fields.doubles("data", COLUMN)?, fields.doubles("dataQuantiles", COLUMN)?);
    let column_of = |name, count: usize| fields.doubles(name, [Some(count), Some(1)]);
    Ok(StoredHistogram {
        subject: [number("column")?, number("givenColumn")?, number("givenValue")?, number("rows")?],
        edges: column_of("edges", data.len() + 1)?,
        shares: [data, column_of("model", data.len())?],
        quantiles: [quantiles, column_of("modelQuantiles", quantiles.len())?],
    })
}

fn read_experiments<'a>(fields: &Fields<'a>, in_cells: bool) -> Result<Vec<StoredExperiment<'a>>> {
    let count = if in_cells { fields.cell("model", None)?.len().max(1) } else { 1 };
    let each = |name: &str| if in_cells { fields.cell(name, Some(count)) } else { Ok(vec![fields.get(name)?]) };
    let [scale, offset, delay] = ["scale", "offset", "delay"].map(|name| fields.doubles(name, [Some(1), Some(count)]));
    let (scale, offset, delay) = (scale?, offset?, delay?);
    let (models, groups, data) = (each("model")?, each("group")?, each("data")?);
    let (predictions, errors, bands) = (each("prediction")?, each("predictionSE")?, each("band")?);
    // The first release has none of these.
    let later = |name: &str| fields.get(name).is_ok().then(|| each(name)).transpose();
    let (sigmas, residuals) = (later("sigma")?, later("quantileResiduals")?);
    let (dispersions, histograms) = (later("dispersion")?, later("histograms")?);
    let dofs =
        fields.get("studentDof").is_ok().then(|| fields.doubles("studentDof", [Some(1), Some(count)])).transpose()?;
    let read = |at: usize| {
        let model = from_struct(&Argument::new("result.model", models[at].value)).map_err(invalid)?;
        let size = [Some(model.times().len()), Some(model.channels())];
        let sigma = match &sigmas {
            Some(sigmas) => doubles(&sigmas[at], size)?.into(),
            None => sigma_of_options(fields, &model, [at, count]).map_err(invalid)?.of_each(model.values()).into(),
        };
        let histograms = match histograms.as_ref().map(|all| &all[at]) {
            Some(own) if matches!(own.value, Value::Cell(..)) => own.items().into_iter().map(read_histogram).collect(),
            Some(other) => Err(invalid(other.refuse(Status::BadResult, "a cell"))),
            None => Ok(Vec::new()),
        }?;
        let unknown = || Cow::from(vec![f64::NAN; model.values()]);
        let data = match histograms[..] {
            [] => doubles(&data[at], size)?.into(),
            _ => doubles(&data[at], [None, Some(model.values())]).map(|_| unknown())?,
        };
        Ok(StoredExperiment {
            quantile_residuals: residuals
                .as_ref()
                .map_or(Ok(unknown()), |all| doubles(&all[at], size).map(Cow::from))?,
            dispersions: dispersions.as_ref().map_or(Ok(&[][..]), |all| doubles(&all[at], [Some(1), size[1]]))?,
            student_dof: dofs.map_or(f64::NAN, |dofs| dofs[at]),
            histograms,
            group: groups[at].text().map_err(invalid)?,
            data,
            prediction: doubles(&predictions[at], size)?,
            prediction_se: doubles(&errors[at], size)?,
            band: doubles(&bands[at], size)?,
            alignment: [scale[at], offset[at], delay[at]],
            sigma,
            model,
        })
    };
    (0..count).map(read).collect()
}

/// A result without the field `sigma` has it only as it was given.
fn sigma_of_options(fields: &Fields, model: &Model, [experiment, count]: [usize; 2]) -> Result<Sigma> {
    let options = fields.get("options")?.pairs("a struct")?;
    let Some((_, given)) = options.iter().find(|(name, _)| name.eq_ignore_ascii_case("Sigma")) else {
        return Ok(Sigma::Unknown);
    };
    match &for_each(given, count)?[experiment] {
        own if own.value.is_empty() => Ok(Sigma::Unknown),
        own => read_sigma(own, model),
    }
}

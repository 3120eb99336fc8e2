//! `swarmfit.families`.

use crate::array::kmeans::families::{self, Family, Grouping, Range};
use crate::array::transposed;
use crate::error::{Result, Status};
use crate::script::argument::Argument;
use crate::script::call::{Call, Reply, leading};
use crate::script::options::Catalogue;
use crate::script::study::what_to_show;
use crate::script::value::Value;

static OPTIONS: Catalogue = Catalogue {
    function: "swarmfit.families",
    supported: &[&["Radius", "MaxFamilies", "Seed", "Display", "Plot"]],
    later: &[],
};

fn read_ranges(result: &Argument) -> Result<Vec<Range>> {
    let names = result.field("names")?.items();
    let (lower, upper) =
        (result.field("lower")?.vector_of(names.len())?, result.field("upper")?.vector_of(names.len())?);
    let flags = result.field("log10")?.flags(names.len())?;
    let range =
        |at: usize| Ok(Range { name: names[at].text()?.into(), lower: lower[at], upper: upper[at], log10: flags[at] });
    (0..names.len()).map(range).collect()
}

pub fn families<'a>(call: &Call, arguments: &'a [Value<'a>]) -> Result<Reply> {
    let ([result], rest) = leading(OPTIONS.function, ["result"], arguments)?;
    let (options, ranges, mut grouping) = (OPTIONS.parse(rest)?, read_ranges(&result)?, Grouping::DEFAULT);
    options.update("Radius", &mut grouping.radius, Argument::number)?;
    options.update("MaxFamilies", &mut grouping.max_families, |most| most.whole_number(Status::BadValue))?;
    options.update("Seed", &mut grouping.seed, |seed| seed.whole_number(Status::BadValue))?;
    let (width, show) = (ranges.len(), what_to_show(&options)?);
    let expected = format!("a matrix with {width} columns");
    let ([count, _], sets) = result.field("goodX")?.numbers(&expected, |[_, columns]| columns == width)?;
    let costs = result.field("goodCost")?.vector_of(count)?;
    let found = families::families(&transposed(&sets, count)?, &costs, ranges, grouping, &|| call.interrupted())?;

    let rows = |values: Vec<f64>| Value::Rows([values.len() / width, width, 1], values);
    let each = |values: &dyn Fn(&Family) -> Vec<f64>| found.families.iter().flat_map(values).collect::<Vec<_>>();
    let end = |which: usize| rows(each(&|family| family.ends.iter().map(|ends| ends[which]).collect()));
    let labels: Vec<f64> = found.labels.iter().map(|&label| f64::from(label) + 1.0).collect();
    let names: Vec<String> = found.ranges.iter().map(|range| range.name.clone()).collect();
    let record = Value::record([
        ("count", (found.families.len() as u64).into()),
        ("x", rows(each(&|family| found.best_set(family).into()))),
        ("cost", Value::column(&each(&|family| vec![costs[family.best]]))),
        ("size", Value::column(&each(&|family| vec![family.size as f64]))),
        ("low", end(0)),
        ("high", end(1)),
        ("best", Value::column(&each(&|family| vec![family.best as f64 + 1.0]))),
        ("label", Value::column(&labels)),
        ("share", rows(found.shares.clone())),
        ("differs", Value::Logical([1, width], (0..width).map(|parameter| found.differ_in(parameter)).collect())),
        ("separation", Value::row(&found.separations)),
        ("tight", found.are_tight.into()),
        ("names", Value::texts(&names)),
    ]);
    Ok(Reply::of([record, Value::Text(found.to_string()), show]))
}

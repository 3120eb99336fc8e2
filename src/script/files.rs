//! Writes the files of `swarmfit.export` and `swarmfit.plot`.

use crate::error::{Result, Status};
use crate::replace::{replace_all, resolved, start_of};
use crate::script::call::{Call, Reply, exactly};
use crate::script::value::Value;

/// How each of our tables begins. That of the sets also has the row `best` below its titles.
const TABLE_STARTS: [&str; 6] = [
    "name,value,ci_low,ci_high,status,lower,upper,log10,profile_low,profile_high,bootstrap_low,bootstrap_high\n",
    "experiment,group,channel,time_ms,pCa,data,sigma,prediction,prediction_se,band_low,band_high,residual\n",
    "name,value,chi2_rise,threshold\n",
    "name,gain,gain_se,group,reference,ratio,ci_low,ci_high\n",
    "name,value\ncost,",
    "name,value\nverdict,",
];

fn is_our_table(start: &[u8]) -> bool {
    let text = String::from_utf8_lossy(start);
    let text = text.trim_start_matches('\u{FEFF}');
    TABLE_STARTS.iter().any(|ours| text.starts_with(ours))
        || (text.starts_with("source,cost,") && text.contains("\nbest,"))
}

/// Writes all of the files or none. Unless `Overwrite` is true, it replaces only tables of our own.
pub fn write<'a>(_: &Call, arguments: &'a [Value<'a>]) -> Result<Reply> {
    let [names, contents, overwrite] = exactly("write_files", ["file", "contents", "Overwrite"], arguments)?;
    let (names, overwrites) = (names.items(), !overwrite.value.is_empty() && overwrite.switch()?);
    let cannot = |name: &str, error| {
        Status::FileAccess.error(format!("'{name}' cannot be written: {error}. No file was changed."))
    };
    let mut files = Vec::new();
    for (name, bytes) in names.iter().zip(contents.items()) {
        let (path, name) = (name.path()?, name.text()?);
        let path = resolved(&path).map_err(|error| cannot(name, error))?;
        let start =
            if overwrites { Vec::new() } else { start_of(&path, 1 << 20).map_err(|error| cannot(name, error))? };
        if !start.is_empty() && !is_our_table(&start) {
            return Err(Status::FileExists.error(format!(
                "'{name}' exists, and is no table that swarmfit wrote. No file was changed. Choose another name, or \
                 give 'Overwrite', true."
            )));
        }
        files.push((path, bytes.vector()?.iter().map(|&byte| byte as u8).collect()));
    }
    replace_all(&files).map_err(|(index, error)| cannot(names[index].text().unwrap_or_default(), error))?;
    Ok(Reply::default())
}

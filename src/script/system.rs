//! `swarmfit.info`, `selftest` and `release`.

use crate::backend::{Report, Runtime};
use crate::error::Result;
use crate::script::call::{Call, Reply, exactly};
use crate::script::value::Value;
use crate::selftest::SelfTest;

/// The facts, and the same in words.
pub fn info<'a>(_: &Call, arguments: &'a [Value<'a>]) -> Result<Reply> {
    let [] = exactly("swarmfit.info", [], arguments)?;
    let report = Report::gather();
    let gpu = report.gpu.as_ref().map_or(Value::EMPTY, |gpu| {
        Value::record([
            ("name", gpu.name.as_str().into()),
            ("capability", Value::Text(gpu.capability.to_string())),
            ("multiprocessors", u64::from(gpu.multiprocessors).into()),
            ("memory", gpu.memory.into()),
            ("driver", Value::Text(gpu.driver.to_string())),
            ("nvrtc", Value::Text(gpu.nvrtc.to_string())),
            ("nvrtcPath", gpu.nvrtc_path.as_str().into()),
        ])
    });
    let facts = Value::record([
        ("version", crate::VERSION.into()),
        ("device", report.default_backend().name().into()),
        ("threads", (report.threads as u64).into()),
        ("instructions", report.instructions.as_deref().unwrap_or("").into()),
        ("compiler", report.compiler.as_deref().unwrap_or("").into()),
        ("cache", Value::Text(report.cache.as_ref().map_or_else(String::new, |folder| folder.display().to_string()))),
        ("gpu", gpu),
        ("gpus", (report.gpus as u64).into()),
        ("ranks", (report.ranks as u64).into()),
        ("reason", report.gpu.as_ref().err().map_or("", |error| &error.message).into()),
    ]);
    Ok(Reply::of([facts, Value::Text(report.to_string())]))
}

/// The counts, and each check in words.
pub fn selftest<'a>(call: &Call, arguments: &'a [Value<'a>]) -> Result<Reply> {
    let [] = exactly("swarmfit.selftest", [], arguments)?;
    let test = SelfTest::run(&|| call.interrupted())?;
    let [passed, failed, skipped] = test.counts().map(|count| (count as u64).into());
    Ok(Reply::of([
        Value::record([("passed", passed), ("failed", failed), ("skipped", skipped)]),
        Value::Text(test.to_string()),
    ]))
}

pub fn release<'a>(_: &Call, arguments: &'a [Value<'a>]) -> Result<Reply> {
    let [] = exactly("swarmfit.release", [], arguments)?;
    Runtime::get().release();
    Ok(Reply::default())
}

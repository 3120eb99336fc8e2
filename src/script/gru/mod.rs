//! The commands for recurrent networks.

mod network;
mod predict;
mod sequences;
mod train;
mod training_input;

use crate::array::gru::{self, Assumed, GruTask, OutputMode, ResetGate};
use crate::error::Result;
use crate::named::Named;
use crate::script::call::{Call, Commands, Reply, exactly, leading};
use crate::script::options::Catalogue;
use crate::script::value::Value;

pub const COMMANDS: Commands = &[
    ("gru_new", train::new, 1),
    ("gru_step", train::step, 2),
    ("gru_losses", train::losses, 1),
    ("gru_result", train::result, 2),
    ("gru_free", train::free, 1),
    ("gru_interrupted", train::interrupted, 2),
    ("predictgru", predict::predict, 3),
    ("savegru", save, 0),
    ("loadgru", load, 1),
];

fn save<'a>(_: &Call, arguments: &'a [Value<'a>]) -> Result<Reply> {
    let [net, file] = exactly("swarmfit.savegru", ["net", "file"], arguments)?;
    gru::save(&network::from_struct(&net)?, &file.path()?).map(|()| Reply::default())
}

fn load<'a>(_: &Call, arguments: &'a [Value<'a>]) -> Result<Reply> {
    static OPTIONS: Catalogue =
        Catalogue { function: "swarmfit.loadgru", supported: &[&["OutputMode", "ResetGate", "Task"]], later: &[] };
    let ([file], rest) = leading(OPTIONS.function, ["file"], arguments)?;
    let options = OPTIONS.parse(rest)?;
    let assumed = Assumed {
        mode: options.read("OutputMode", |word| word.choice(&OutputMode::named()))?,
        reset: options.read("ResetGate", |word| word.choice(&ResetGate::named()))?,
        task: options.read("Task", |word| word.choice(&GruTask::named()))?,
    };
    Ok(Reply::of([network::to_struct(&gru::load(&file.path()?, assumed)?)?]))
}

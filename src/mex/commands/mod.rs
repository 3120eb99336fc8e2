//! What `pso_mex` does: the low-level call, and the commands that are private to `+swarmfit`.

mod arrays;
mod display;
mod filament;
mod files;
mod fit;
mod gru;
mod model;
mod optimize;
mod simulate;
mod study;
mod system;
mod trace;
mod user_model;

use std::cell::Cell;

use super::argument::Argument;
use super::host::Host;
use super::options::Options;
use super::room::Room;
use super::value::Value;
use crate::error::{Result, Status, Warning};

pub struct Call<'a> {
    arguments: &'a [Value<'a>],
    /// The caller's `nargout`.
    wanted: usize,
    host: &'a Host,
    pub host_seed: Option<u64>,
    lacked_a_seed: Cell<bool>,
    pub room: Room,
}

#[derive(Default)]
pub struct Reply {
    pub values: Vec<Value<'static>>,
    pub warnings: Vec<Warning>,
}

impl Reply {
    fn of(values: impl IntoIterator<Item = Value<'static>>) -> Self {
        Self { values: values.into_iter().collect(), warnings: Vec::new() }
    }

    fn warning(self, warnings: impl IntoIterator<Item = Warning>) -> Self {
        Self { warnings: warnings.into_iter().collect(), ..self }
    }
}

impl<'a> Call<'a> {
    pub fn new(arguments: &'a [Value<'a>], wanted: usize, host: &'a Host) -> Self {
        Self { arguments, wanted, host, host_seed: None, lacked_a_seed: Cell::new(false), room: Room::default() }
    }

    /// Whether the command stopped for want of `host_seed`, and is to be run again with one.
    pub fn lacked_a_seed(&self) -> bool {
        self.lacked_a_seed.get()
    }

    /// For an omitted seed. Ask before doing anything that lasts.
    fn drawn_seed(&self) -> Result<u64> {
        self.lacked_a_seed.set(self.host_seed.is_none());
        self.host_seed.ok_or_else(|| Status::Internal.error("No seed was drawn."))
    }

    /// The option `Seed`, or else a drawn one.
    fn seed(&self, options: &Options) -> Result<u64> {
        options.whole_number("Seed", Status::BadValue)?.map_or_else(|| self.drawn_seed(), Ok)
    }

    fn interrupted(&self) -> bool {
        self.host.interrupted()
    }
}

/// Names the first arguments, and returns those that follow.
fn leading<'a, const N: usize>(
    function: &str,
    names: [&'static str; N],
    arguments: &'a [Value<'a>],
) -> Result<([Argument<'a>; N], &'a [Value<'a>])> {
    if let Some(missing) = names.get(arguments.len()) {
        return Err(Status::WrongCount.error(format!("{function} needs {}; {missing} is missing.", names.join(", "))));
    }
    Ok((std::array::from_fn(|index| Argument::new(names[index], &arguments[index])), &arguments[N..]))
}

/// The same, where nothing may follow.
fn exactly<'a, const N: usize>(
    function: &str,
    names: [&'static str; N],
    arguments: &'a [Value<'a>],
) -> Result<[Argument<'a>; N]> {
    match leading(function, names, arguments)? {
        (named, []) => Ok(named),
        _ => Err(Status::WrongCount.expected(format!("The number of arguments to {function}"), N, arguments.len())),
    }
}

type Command = for<'a> fn(&Call<'a>, &'a [Value<'a>]) -> Result<Reply>;

/// Each with its name and its most outputs.
type Commands = &'static [(&'static str, Command, usize)];

const COMMANDS: Commands = &[
    ("filament", filament::new, 1),
    ("model", user_model::new, 1),
    ("profile", study::profile, 3),
    ("resolution", study::resolution, 3),
    ("simulate", simulate::simulate, 3),
    ("info", system::info, 2),
    ("selftest", system::selftest, 2),
    ("release", system::release, 0),
    ("write_files", files::write, 0),
];

/// Whether this command's arguments keep their classes.
pub fn keeps_classes(name: &str) -> bool {
    arrays::COMMANDS.iter().chain(gru::COMMANDS).any(|command| command.0 == name)
}

pub fn run(call: &Call) -> Result<Reply> {
    let named = match call.arguments {
        [Value::Text(name), rest @ ..] => {
            let mut commands =
                [COMMANDS, arrays::COMMANDS, fit::COMMANDS, gru::COMMANDS, optimize::COMMANDS, trace::COMMANDS]
                    .into_iter()
                    .flatten();
            commands.find(|command| command.0 == name).map(|command| (command.1, command.2, rest))
        }
        _ => None,
    };
    let (command, most, arguments) = named.unwrap_or((simulate::low_level, 3, call.arguments));
    if call.wanted > most {
        return Err(Status::WrongCount.expected("The number of outputs", format!("at most {most}"), call.wanted));
    }
    command(call, arguments)
}

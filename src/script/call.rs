//! One call of a command: its arguments, what it may ask of the host, and its reply.

use std::cell::Cell;

use super::argument::Argument;
use super::options::Options;
use super::output_buffer::OutputBuffer;
use super::value::Value;
use crate::error::{Result, Status, Warning};
use crate::interrupt::Interrupt;

pub struct Call<'a> {
    pub arguments: &'a [Value<'a>],
    /// The caller's `nargout`.
    pub wanted: usize,
    interrupt: Interrupt<'a>,
    pub host_seed: Option<u64>,
    lacked_a_seed: Cell<bool>,
    pub output: OutputBuffer,
}

#[derive(Default)]
pub struct Reply {
    pub values: Vec<Value<'static>>,
    pub warnings: Vec<Warning>,
}

impl Reply {
    pub fn of(values: impl IntoIterator<Item = Value<'static>>) -> Self {
        Self { values: values.into_iter().collect(), warnings: Vec::new() }
    }

    pub fn warning(self, warnings: impl IntoIterator<Item = Warning>) -> Self {
        Self { warnings: warnings.into_iter().collect(), ..self }
    }
}

impl<'a> Call<'a> {
    pub fn new(arguments: &'a [Value<'a>], wanted: usize, interrupt: Interrupt<'a>) -> Self {
        let output = OutputBuffer::default();
        Self { arguments, wanted, interrupt, host_seed: None, lacked_a_seed: Cell::new(false), output }
    }

    /// Whether the command stopped for want of `host_seed`, and is to be run again with one.
    pub fn lacked_a_seed(&self) -> bool {
        self.lacked_a_seed.get()
    }

    /// For an omitted seed. Ask before doing anything that lasts.
    pub fn drawn_seed(&self) -> Result<u64> {
        self.lacked_a_seed.set(self.host_seed.is_none());
        self.host_seed.ok_or_else(|| Status::Internal.error("No seed was drawn."))
    }

    /// The option `Seed`, or else a drawn one.
    pub fn seed(&self, options: &Options) -> Result<u64> {
        options.whole_number("Seed", Status::BadValue)?.map_or_else(|| self.drawn_seed(), Ok)
    }

    pub fn interrupted(&self) -> bool {
        (self.interrupt)()
    }
}

/// Names the first arguments, and returns those that follow.
pub fn leading<'a, const N: usize>(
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
pub fn exactly<'a, const N: usize>(
    function: &str,
    names: [&'static str; N],
    arguments: &'a [Value<'a>],
) -> Result<[Argument<'a>; N]> {
    match leading(function, names, arguments)? {
        (named, []) => Ok(named),
        _ => Err(Status::WrongCount.expected(format!("The number of arguments to {function}"), N, arguments.len())),
    }
}

pub type Command = for<'a> fn(&Call<'a>, &'a [Value<'a>]) -> Result<Reply>;

/// Each with its name and its most outputs.
pub type Commands = &'static [(&'static str, Command, usize)];

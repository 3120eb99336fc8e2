//! A MATLAB value that pure Rust can read and build.

use std::borrow::Cow;
use std::fmt;

use crate::error::{Result, Status, exact};
use crate::memory::try_filled;

/// Rows and columns. Elements lie column after column.
pub type Shape = [usize; 2];

/// An array in the host's own memory. Only the gateway can look inside.
#[repr(C)]
pub struct HostArray([u8; 0]);

#[derive(Clone, Debug)]
pub enum Value<'a> {
    /// Any real numeric class but uint64. Doubles are borrowed from the host.
    Real(Shape, Cow<'a, [f64]>),
    /// Rows, columns and pages. Of arguments, only one row of doubles in several pages comes so.
    Pages([usize; 3], Vec<f64>),
    /// A result with four dimensions.
    Volumes([usize; 4], Vec<f64>),
    /// The same as `Pages` for a result whose rows lie end to end. It is turned round as it goes to the host.
    Rows([usize; 3], Vec<f64>),
    /// Only the array routines and the GRU get these three, since for them the class counts.
    Single(Shape, Cow<'a, [f32]>),
    Integer(Shape, Vec<f64>),
    /// Rows, columns and pages, and their elements as a column.
    Stack([usize; 3], Box<Value<'a>>),
    /// A result that was written in the host's own memory.
    InPlace(*mut HostArray),
    /// Kept apart, since a double cannot hold every seed.
    Uint64(Shape, Cow<'a, [u64]>),
    Logical(Shape, Vec<bool>),
    Text(String),
    Cell(Shape, Vec<Value<'a>>),
    Struct(Vec<(String, Value<'a>)>),
    /// One of this call's inputs, which can only be handed back.
    Function(*mut HostArray),
    /// What no command takes. The error waits until the argument's name is known.
    Unusable(Status, String),
}

impl<'a> Value<'a> {
    pub const EMPTY: Self = Self::Real([0, 0], Cow::Borrowed(&[]));

    pub fn matrix(shape: Shape, values: Vec<f64>) -> Self {
        assert_eq!(shape[0] * shape[1], values.len());
        Self::Real(shape, values.into())
    }

    pub fn pages(shape: [usize; 3], values: Vec<f64>) -> Self {
        assert_eq!(shape.iter().product::<usize>(), values.len());
        if shape[2] == 1 { Self::matrix([shape[0], shape[1]], values) } else { Self::Pages(shape, values) }
    }

    /// Columns of this length.
    pub fn columns(rows: usize, values: &[f64]) -> Self {
        Self::matrix([rows, values.len() / rows], values.into())
    }

    pub fn row(values: &[f64]) -> Self {
        Self::matrix([1, values.len()], values.into())
    }

    pub fn column(values: &[f64]) -> Self {
        Self::matrix([values.len(), 1], values.into())
    }

    pub fn texts(texts: &[String]) -> Self {
        Self::Cell([1, texts.len()], texts.iter().cloned().map(Self::Text).collect())
    }

    /// Doubles where they are exact, and otherwise uint64.
    pub fn whole_numbers(numbers: &[u64]) -> Self {
        match numbers.iter().all(|&number| number <= 1 << 53) {
            true => Self::matrix([numbers.len(), 1], numbers.iter().map(|&number| number as f64).collect()),
            false => Self::Uint64([numbers.len(), 1], numbers.to_vec().into()),
        }
    }

    pub fn record<const N: usize>(fields: [(&str, Self); N]) -> Self {
        Self::Struct(fields.map(|(name, value)| (name.into(), value)).into())
    }

    /// `[]`, which asks for an option's default.
    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Real([0, 0], _))
    }
}

impl From<f64> for Value<'_> {
    fn from(number: f64) -> Self {
        Self::matrix([1, 1], vec![number])
    }
}

impl From<u64> for Value<'_> {
    fn from(number: u64) -> Self {
        Self::whole_numbers(&[number])
    }
}

impl From<bool> for Value<'_> {
    fn from(truth: bool) -> Self {
        Self::Logical([1, 1], vec![truth])
    }
}

impl From<&str> for Value<'_> {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

/// Describes what came, for an error message.
impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Real([1, 1], values) => write!(f, "{}", exact(values[0])),
            Self::Real([rows, columns], _)
            | Self::Uint64([rows, columns], _)
            | Self::Single([rows, columns], _)
            | Self::Integer([rows, columns], _) => {
                write!(f, "a {rows}x{columns} numeric array")
            }
            Self::Pages([rows, columns, pages], _)
            | Self::Stack([rows, columns, pages], _)
            | Self::Rows([rows, columns, pages], _) => {
                write!(f, "a {rows}x{columns}x{pages} numeric array")
            }
            Self::Logical([rows, columns], _) => write!(f, "a {rows}x{columns} logical array"),
            Self::Text(text) => write!(f, "'{}'", text.chars().take(60).collect::<String>()),
            Self::Cell([rows, columns], _) => write!(f, "a {rows}x{columns} cell array"),
            Self::Struct(_) => write!(f, "a struct"),
            Self::InPlace(_) | Self::Volumes(..) => write!(f, "a numeric array"),
            Self::Function(_) => write!(f, "a function handle"),
            Self::Unusable(_, description) => write!(f, "{description}"),
        }
    }
}

/// A copy in another class.
pub fn converted<A: Copy, B: Clone + Default>(values: &[A], convert: impl Fn(A) -> B) -> Result<Vec<B>> {
    let mut copy = try_filled(B::default(), values.len())?;
    copy.iter_mut().zip(values).for_each(|(new, &old)| *new = convert(old));
    Ok(copy)
}

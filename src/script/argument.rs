//! A value with the name that the user knows it by, read as the type that a command needs.

use std::borrow::Cow;
use std::path::PathBuf;

use super::value::{Shape, Value, converted};
use crate::error::{Error, Result, Status, exact};

#[derive(Clone)]
pub struct Argument<'a> {
    pub name: Cow<'a, str>,
    pub value: &'a Value<'a>,
}

impl<'a> Argument<'a> {
    pub fn new(name: impl Into<Cow<'a, str>>, value: &'a Value<'a>) -> Self {
        Self { name: name.into(), value }
    }

    pub fn refuse(&self, status: Status, expected: &str) -> Error {
        match self.value {
            Value::Unusable(Status::TooLarge, description) => {
                Status::TooLarge.error(format!("{} is too large: {description}.", self.name))
            }
            Value::Unusable(status, _) => status.expected(&self.name, expected, self.value),
            _ => status.expected(&self.name, expected, self.value),
        }
    }

    /// Real numbers of any numeric class, if `accepts` their shape.
    pub fn numbers(&self, expected: &str, accepts: impl Fn(Shape) -> bool) -> Result<(Shape, Cow<'a, [f64]>)> {
        match self.value {
            Value::Real(shape, _) | Value::Uint64(shape, _) | Value::Single(shape, _) | Value::Integer(shape, _)
                if !accepts(*shape) =>
            {
                Err(self.refuse(Status::WrongShape, expected))
            }
            _ => self.doubles(expected),
        }
    }

    /// The part of `numbers` that is not generic, so that it is compiled once.
    fn doubles(&self, expected: &str) -> Result<(Shape, Cow<'a, [f64]>)> {
        match self.value {
            Value::Pages(..) | Value::Stack(..) => Err(self.refuse(Status::WrongShape, expected)),
            Value::Real(shape, values) => Ok((*shape, Cow::Borrowed(values))),
            Value::Integer(shape, values) => Ok((*shape, Cow::Borrowed(values))),
            Value::Uint64(shape, values) => Ok((*shape, converted(values, |value| value as f64)?.into())),
            Value::Single(shape, values) => Ok((*shape, converted(values, f64::from)?.into())),
            _ => Err(self.refuse(Status::WrongClass, expected)),
        }
    }

    pub fn number(&self) -> Result<f64> {
        Ok(self.numbers("one real number", |shape| shape == [1, 1])?.1[0])
    }

    /// A row or a column, which may be empty.
    pub fn vector(&self) -> Result<Cow<'a, [f64]>> {
        Ok(self.numbers("a real vector", |shape| shape.contains(&1) || shape == [0, 0])?.1)
    }

    pub fn vector_of(&self, length: usize) -> Result<Cow<'a, [f64]>> {
        Ok(self
            .numbers(&format!("a real vector of {length} values"), |shape| {
                shape == [1, length] || shape == [length, 1]
            })?
            .1)
    }

    /// A vector of whole numbers from 0. `status` is that of a number that is not one.
    pub fn whole_numbers(&self, status: Status) -> Result<Vec<u64>> {
        let doubles = self.vector()?;
        if let Value::Uint64(_, values) = self.value {
            return Ok(values.to_vec());
        }
        let whole = |&number: &f64| match number {
            0.0..18_446_744_073_709_551_616.0 if number.fract() == 0.0 => Ok(number as u64),
            _ => Err(status.expected(&self.name, "a whole number, not negative and below 2^64", exact(number))),
        };
        doubles.iter().map(whole).collect()
    }

    pub fn whole_number(&self, status: Status) -> Result<u64> {
        self.number()?;
        Ok(self.whole_numbers(status)?[0])
    }

    /// A vector of logicals, or of zeros and ones.
    pub fn flags(&self, length: usize) -> Result<Vec<bool>> {
        let expected = format!("a logical vector of {length} values");
        match self.value {
            Value::Logical(shape, flags) if shape.contains(&1) && flags.len() == length => Ok(flags.clone()),
            Value::Logical(..) => Err(self.refuse(Status::WrongShape, &expected)),
            _ => {
                let flag = |&number: &f64| [0.0, 1.0].contains(&number).then_some(number == 1.0);
                self.vector_of(length)?
                    .iter()
                    .map(flag)
                    .collect::<Option<_>>()
                    .ok_or_else(|| self.refuse(Status::BadValue, &expected))
            }
        }
    }

    /// True, false, 'on' or 'off'.
    pub fn switch(&self) -> Result<bool> {
        let found = self.choice(&[("on", true), ("off", false)]).or_else(|error| match self.value {
            Value::Text(_) => Err(error),
            _ => self.flags(1).map(|flags| flags[0]),
        });
        found.map_err(|error| self.refuse(error.status, "true, false, 'on' or 'off'"))
    }

    /// One number stands for both.
    pub fn one_or_two(&self, expected: &str) -> Result<[f64; 2]> {
        let (_, values) = self.numbers(expected, |[rows, columns]| (1..=2).contains(&(rows * columns)))?;
        Ok([values[0], values[values.len() - 1]])
    }

    pub fn text(&self) -> Result<&'a str> {
        match self.value {
            Value::Text(text) => Ok(text),
            _ => Err(self.refuse(Status::WrongClass, "text")),
        }
    }

    /// A file's name, in which a leading `~/` is the home folder, as it is for the hosts.
    pub fn path(&self) -> Result<PathBuf> {
        let text = self.text()?;
        Ok(text
            .strip_prefix("~/")
            .zip(std::env::home_dir())
            .map_or_else(|| text.into(), |(rest, home)| home.join(rest)))
    }

    /// One of these words, in any letter case.
    pub fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Result<T> {
        self.choice_so_far(choices, &[])
    }

    /// The same among the user's own words, of which two may differ only in letter case.
    pub fn one_of<'w>(&self, words: &[&'w str]) -> Result<&'w str> {
        let exactly = words.iter().position(|word| self.text().is_ok_and(|text| text == *word));
        Ok(words[exactly.map_or_else(|| self.place_among(words, &[]), Ok)?])
    }

    /// The same as `choice`, where the words in `later` are planned but not supported.
    pub fn choice_so_far<T: Copy>(&self, choices: &[(&str, T)], later: &[&str]) -> Result<T> {
        let words: Vec<&str> = choices.iter().map(|(word, _)| *word).collect();
        Ok(choices[self.place_among(&words, later)?].1)
    }

    /// The part of `choice_so_far` that is not generic, so that it is compiled once.
    fn place_among(&self, words: &[&str], later: &[&str]) -> Result<usize> {
        let expected = || words.iter().map(|word| format!("'{word}'")).collect::<Vec<_>>().join(" or ");
        let Value::Text(text) = self.value else { return Err(self.refuse(Status::WrongClass, &expected())) };
        match words.iter().position(|word| word.eq_ignore_ascii_case(text)) {
            Some(place) => Ok(place),
            None if later.iter().any(|word| word.eq_ignore_ascii_case(text)) => Err(Status::UnsupportedOption
                .error(format!("This version does not support {} '{text}'. Use {}.", self.name, expected()))),
            None => Err(self.refuse(Status::BadValue, &expected())),
        }
    }

    /// The names and values of a struct, or of an n-by-2 cell.
    pub fn pairs(&self, expected: &str) -> Result<Vec<(&'a str, Self)>> {
        let pair = |name: &'a str, value| (name, Self::new(format!("{name} of {}", self.name), value));
        match self.value {
            Value::Struct(fields) => Ok(fields.iter().map(|(name, value)| pair(name, value)).collect()),
            Value::Cell([rows, 2] | [rows @ 0, _], items) => {
                let name = |item| Argument::new(format!("A name in {}", self.name), item).text();
                items.iter().zip(&items[*rows..]).map(|(item, value)| Ok(pair(name(item)?, value))).collect()
            }
            Value::Cell(..) => Err(self.refuse(Status::WrongShape, expected)),
            _ => Err(self.refuse(Status::WrongClass, expected)),
        }
    }

    /// A cell's items, or else this value alone.
    pub fn items(&self) -> Vec<Self> {
        let Value::Cell(_, items) = self.value else { return vec![self.clone()] };
        items
            .iter()
            .enumerate()
            .map(|(index, item)| Self::new(format!("Item {} of {}", index + 1, self.name), item))
            .collect()
    }

    pub fn field(&self, name: &str) -> Result<Self> {
        let Value::Struct(fields) = self.value else { return Err(self.refuse(Status::WrongClass, "a struct")) };
        match fields.iter().find(|(field, _)| field == name) {
            Some((_, value)) => Ok(Self::new(format!("{}.{name}", self.name), value)),
            None => Err(Status::BadValue.expected(
                &self.name,
                format!("a struct with the field '{name}'"),
                "one without it",
            )),
        }
    }
}

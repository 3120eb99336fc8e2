//! Numbered lines of a file.

use std::fmt;

use super::cell::is_missing;

/// Quoted titles may hold line ends, and carry their row on for so many lines.
const MAX_QUOTED_LINES: usize = 32;

/// A stretch of a file. As an iterator it gives each line with its number, counted from 1.
#[derive(Clone, Copy)]
pub struct Lines<'a> {
    text: &'a str,
    next_number: usize,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        // Old programs end a file with Ctrl-Z.
        Self { text: text.trim_end_matches('\u{1a}'), next_number: 1 }
    }

    /// Those before `rest`, which is a later state of these.
    pub fn until(self, rest: Self) -> Self {
        Self { text: &self.text[..self.text.len() - rest.text.len()], ..self }
    }

    /// Those above the line that has this number.
    pub fn before(self, number: usize) -> Self {
        let mut rest = self;
        while rest.next_number < number && rest.next().is_some() {}
        self.until(rest)
    }

    pub fn is_empty(self) -> bool {
        self.text.is_empty()
    }

    pub fn next_number(self) -> usize {
        self.next_number
    }

    /// Those after the first that holds `words`.
    pub fn after(mut self, words: &str) -> Option<Self> {
        self.find(|(_, line)| line.contains(words)).map(|_| self)
    }

    /// Without blank lines and comments.
    pub fn filled(self) -> impl Iterator<Item = (usize, &'a str)> + Clone {
        self.filter(|(_, line)| !is_blank(line) && comment_in(line).is_none())
    }
}

impl<'a> Iterator for Lines<'a> {
    type Item = (usize, &'a str);

    fn next(&mut self) -> Option<Self::Item> {
        if self.text.is_empty() {
            return None;
        }
        let mut lines = self.text.split_inclusive('\n');
        let first = lines.next()?;
        let (mut length, mut count) = (first.len(), 1);
        if leaves_a_quote_open(first)
            && let Some(last) = lines.clone().take(MAX_QUOTED_LINES).position(has_odd_quotes)
        {
            length += lines.take(last + 1).map(str::len).sum::<usize>();
            count += last + 1;
        }
        let (line, rest) = self.text.split_at(length);
        let number = self.next_number;
        *self = Self { text: rest, next_number: number + count };
        Some((number, line.trim_end_matches('\n').trim_start_matches('\u{feff}')))
    }
}

fn has_odd_quotes(line: &str) -> bool {
    line.matches('"').count() % 2 == 1
}

fn leaves_a_quote_open(line: &str) -> bool {
    line.rsplit_once('"')
        .is_some_and(|(before, _)| (before.is_empty() || before.ends_with([',', ';', '\t'])) && !has_odd_quotes(before))
}

/// Empty cells and ruled lines are blank too.
pub fn is_blank(line: &str) -> bool {
    line.chars().all(|letter| letter.is_whitespace() || ",;|\"-=_+:".contains(letter))
}

/// The text of a line that is only a comment.
pub fn comment_in(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let text = line.strip_prefix(['#', '%']).or(line.strip_prefix("//"))?;
    let first_cell = line.split([',', ';', '\t', ' ']).next()?;
    (!is_missing(first_cell)).then(|| text.trim_start_matches(['#', '%', ' ']))
}

/// A file or one of its sheets, as messages name it.
#[derive(Clone)]
pub struct Source {
    pub name: String,
    pub is_sheet: bool,
    /// Whether the traces lay in rows, so that each row of the table came from a column of the file.
    pub is_transposed: bool,
}

impl Source {
    /// Such as "line 7 of 'force.csv'".
    pub fn line(&self, number: usize) -> String {
        let kind = match (self.is_transposed, self.is_sheet) {
            (true, _) => "column",
            (false, true) => "row",
            (false, false) => "line",
        };
        format!("{kind} {number} of {}", self.name)
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.name)
    }
}

//! Options that are declared once. A function's catalogue and its part of `help` both follow from their table.

use super::options::Catalogue;

/// The width of a line of help, after its comment sign and indent.
const HELP_WIDTH: usize = 96;
/// Where the descriptions start.
const NAME_WIDTH: usize = 18;

/// One option, or a few that are described together.
pub struct Declared<Reader> {
    pub names: &'static [&'static str],
    /// Whole sentences, which end with the default.
    pub help: &'static str,
    pub reader: Reader,
}

/// Options under a heading.
pub type Section<'a, Reader> = (&'static str, Vec<&'a Declared<Reader>>);

pub fn catalogue<Reader>(
    function: &'static str,
    sections: &[Section<Reader>],
    later: &'static [&'static str],
) -> Catalogue {
    let names: Vec<_> = sections.iter().flat_map(|(_, options)| options).map(|option| option.names).collect();
    // It is made once for the life of the library.
    Catalogue { function, supported: names.leak(), later }
}

/// The lines of help, without their comment signs.
pub fn help<Reader>(sections: &[Section<Reader>]) -> Vec<String> {
    let mut lines = Vec::new();
    for (heading, options) in sections.iter().filter(|(_, options)| !options.is_empty()) {
        lines.push(format!("Options for {heading}"));
        for option in options {
            let names = option.names.join(", ");
            let mut label = names.as_str();
            if names.len() >= NAME_WIDTH {
                lines.extend(textwrap::wrap(std::mem::take(&mut label), HELP_WIDTH).into_iter().map(String::from));
            }
            for line in textwrap::wrap(option.help, HELP_WIDTH - NAME_WIDTH) {
                lines.push(format!("{:NAME_WIDTH$}{line}", std::mem::take(&mut label)));
            }
        }
        lines.push(String::new());
    }
    lines
}

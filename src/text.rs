//! Turns the bytes of a user's file into text, for recordings and for models' sources alike.

use encoding_rs::{UTF_8, WINDOWS_1252};

/// The text, with `\n` for every line end, or `None` if the bytes are binary. A byte-order mark decides the
/// encoding. Without one it is UTF-8, or else Windows-1252, which has all the letters of Latin-1.
///
/// A statistical detector has too little to go on in a table of numbers: chardetng takes the titles `Time (µs)` and
/// `Force (µN)` for Big5, even with a hint of a Western language, and the units would be lost.
pub fn decode(bytes: &[u8]) -> Option<String> {
    let unmarked = if str::from_utf8(bytes).is_ok() { UTF_8 } else { WINDOWS_1252 };
    let (text, ..) = unmarked.decode(bytes);
    (!text.contains('\0')).then(|| text.replace("\r\n", "\n").replace('\r', "\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_documented_encoding_keeps_symbols_and_accents() {
        let titles = ["Ca (µM)", "Time (µs)\tForce (µN)", "Größe (µm);Sarkomerlänge", "5\u{A0}µM", "37°C ± 1 – “warm”"];
        let numbers = "0.5,1.5\n".repeat(20_000);
        for text in titles.iter().flat_map(|title| [title.repeat(50), format!("{title}\n0"), numbers.clone() + title]) {
            let marked = format!("\u{FEFF}{text}");
            for bytes in [
                text.clone().into_bytes(),
                WINDOWS_1252.encode(&text).0.into(),
                marked.clone().into_bytes(),
                marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
                marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            ] {
                assert!(decode(&bytes).unwrap() == text, "{:?}", text.lines().last());
            }
        }
    }
}

//! Turns a compiler's complaints about a user's model into a message with their file names and advice.

use super::user_code::{ALIAS_PREFIX, REFUSED, UserCode, alias, refused};

const SIGNATURES: &str = "The file must define\n  \
    __device__ void model(const real* p, Input input, Rng& rng, Output& out)\n\
    or that with a fifth argument, const Table& table, and then also\n  \
    __device__ void setup(const real* p, Input input, Table& table)";

/// Words of the warnings that we treat as errors, and the advice for each.
const FATAL_WARNINGS: [(&str, &str); 3] = [
    ("missing return statement", "A function must return a value on every path."),
    ("before its value is set", "A variable must be given a value before it is used."),
    ("-Wframe-larger-than", "A model's local variables may take at most 512 KiB."),
];

/// Older compilers wrongly find the first two in our own headers, so those count only in the user's files.
pub fn is_fatal_warning(log: &str) -> bool {
    let [(first, _), (second, _), (frame, _)] = FATAL_WARNINGS;
    let is_theirs = |line: &&str| line.contains(ALIAS_PREFIX);
    log.contains(frame) || log.lines().filter(is_theirs).any(|line| line.contains(first) || line.contains(second))
}

pub fn explain(user: &UserCode, compiler: &str, log: &str) -> String {
    let mut advice = String::new();
    let mut log: String = log.lines().filter(|line| !is_noise(line)).map(|line| format!("{line}\n")).collect();
    let errors = || log.lines().filter(|line| line.contains("error"));
    if errors().next().is_some_and(|first| first.contains("user/model.cu")) {
        advice += &format!("{SIGNATURES}\n");
    }
    advice.extend(
        FATAL_WARNINGS.iter().filter(|(words, _)| log.contains(words)).map(|(_, remedy)| format!("{remedy}\n")),
    );
    for (names, remedy) in REFUSED {
        for name in names.split_whitespace() {
            if log.contains(&refused(name)) {
                advice += &format!("A model cannot use {name}. {remedy}\n");
                log = log.replace(&refused(name), name);
            }
        }
    }
    for (index, file) in user.files().iter().enumerate() {
        log = log.replace(&format!("./{}", alias(index)), &file.name).replace(&alias(index), &file.name);
    }
    format!("{compiler} could not compile '{}'.\n{advice}{}", user.name(), log.trim_end())
}

/// g++ and clang list how they reached a file, which is mostly through ours, and NVRTC reports on registers.
fn is_noise(line: &str) -> bool {
    ["In file included from ", "ptxas info", "ptxas    "].iter().any(|start| line.starts_with(start))
        || (line.starts_with("    ") && line.trim_start().starts_with("from "))
}

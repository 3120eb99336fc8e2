//! Finds the parameters that a model's source plainly reads. A pointer has no size, so the compilers cannot check those.

/// Words, numbers and single marks, without the comments.
fn tokens(mut text: &str) -> Vec<&str> {
    let mut all = Vec::new();
    while let Some(first) = text.chars().next() {
        let word = text.find(|letter: char| !letter.is_alphanumeric() && letter != '_').unwrap_or(text.len());
        let (token, rest) = text.split_at(word.max(first.len_utf8()));
        text = match (first, rest.chars().next()) {
            ('/', Some('/')) => rest.split_once('\n').map_or("", |(_, after)| after),
            ('/', Some('*')) => rest.split_once("*/").map_or("", |(_, after)| after),
            _ => {
                all.extend((!first.is_whitespace()).then_some(token));
                rest
            }
        };
    }
    all
}

/// The highest number that the body of `model` writes as an index of its first argument. `None` also where a part of
/// the body may be switched off, or the name may stand for something else.
pub fn highest_parameter_index(source: &str, defined: &[&str]) -> Option<usize> {
    let all = tokens(source);
    let function = &all[all.windows(3).position(|three| three == ["void", "model", "("])?..];
    let name = function[function.iter().position(|token| *token == ",")? - 1];
    let body = &function[function.iter().position(|token| ["{", ";"].contains(token))?..];
    let mut depth = 0;
    let body = &body[..body.iter().position(|token| {
        depth += i32::from(*token == "{") - i32::from(*token == "}");
        depth == 0
    })?];
    let has_switches = all.windows(2).any(|pair| pair[0] == "#" && pair[1].starts_with("if"))
        || body.iter().any(|token| defined.contains(token));
    let is_type = |token: &str| ["real", "double", "float", "int", "auto", "const"].contains(&token);
    let is_declared = |three: &[&str]| {
        three[2] == name && (is_type(three[1]) || three[1] == "," || (is_type(three[0]) && three[1] != ")"))
    };
    if has_switches || body.windows(4).any(|four| is_declared(&four[..3]) && (four[1] != "," || four[3] != "[")) {
        return None;
    }
    let index_in = |five: &[&str]| match *five {
        [before, own, "[", index, "]"] if own == name && ![".", ">"].contains(&before) => index.parse().ok(),
        _ => None,
    };
    body.windows(5).filter_map(index_in).max()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_plain_reads_count() {
        let highest = |body: &str| {
            let source = format!("real f(real* p) {{ return p[9]; }} void model(const real* p, Input in) {{ {body} }}");
            highest_parameter_index(&source, &["MODE"])
        };
        assert_eq!(highest("if (u < p[1]) x = fmax(a, p[ 3 ]) * p[0];"), Some(3));
        assert_eq!(highest("x = p[0]; // p[4]\n /* p[5] */ y = s.p[6] + q->p[7] + pp[8] + p[k];"), Some(0));
        for body in
            ["{ real p[4]; }", "{ const real* p = q; x = p[4]; }", "if (MODE) x = p[4];", "\n#if A\np[4];\n#endif"]
        {
            assert_eq!(highest(body), None, "{body}");
        }
    }
}

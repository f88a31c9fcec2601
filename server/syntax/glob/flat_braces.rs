//! Expands braces as VS Code does: they do not nest, and an unclosed group is dropped.

use crate::syntax::Span;

/// Splits `text` at the commas outside `{}` and `[]`. The first closing bracket ends a group.
pub fn split_commas_outside_unnested_brackets(text: &str) -> Vec<Span> {
    let (mut parts, mut start) = (Vec::new(), 0);
    let (mut in_braces, mut in_brackets) = (false, false);
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'{' | b'}' => in_braces = byte == b'{',
            b'[' | b']' => in_brackets = byte == b'[',
            b',' if !in_braces && !in_brackets => parts.push(std::mem::replace(&mut start, at + 1)..at),
            _ => {}
        }
    }
    parts.extend((start < text.len()).then_some(start..text.len()));
    parts
}

/// Expands the braces of `pattern`. Returns `None` if there are more than `limit` expansions.
pub fn expand_unnested_braces(pattern: &str, limit: usize) -> Option<Vec<String>> {
    let mut expanded = vec![String::new()];
    for piece in pattern.split_inclusive('}') {
        let (before, group) = piece.split_once('{').unwrap_or((piece.trim_end_matches('}'), ""));
        let group = group.strip_suffix('}').unwrap_or_default();
        let mut choices: Vec<&str> = split_commas_outside_unnested_brackets(group)
            .into_iter()
            .map(|part| &group[part])
            .collect();
        if choices.is_empty() {
            choices.push("");
        }
        if expanded.len() * choices.len() > limit {
            return None;
        }
        let with_each_choice = |prefix: &String| -> Vec<String> {
            let with_choice = |choice: &&str| [prefix, before, choice.split('{').next().unwrap_or_default()].concat();
            choices.iter().map(with_choice).collect()
        };
        expanded = expanded.iter().flat_map(with_each_choice).collect();
    }
    Some(expanded.into_iter().filter_map(without_unmatched_brackets).collect())
}

/// Truncates the pattern at an unclosed `[`. Returns `None` if it has an unmatched `]`, since such a pattern matches
/// nothing.
fn without_unmatched_brackets(mut pattern: String) -> Option<String> {
    let mut open_bracket = None;
    for (at, byte) in pattern.bytes().enumerate() {
        match (byte, open_bracket) {
            (b'[', None) => open_bracket = Some(at),
            (b']', None) => return None,
            (b']', Some(start)) if at > start + 1 => open_bracket = None,
            _ => {}
        }
    }
    pattern.truncate(open_bracket.unwrap_or(pattern.len()));
    Some(pattern)
}

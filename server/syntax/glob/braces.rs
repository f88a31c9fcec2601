//! Expands and splits `{a,b}` groups in patterns.

use crate::syntax::Span;

/// Expands the braces of `pattern`. Returns `None` if there are more than `limit` expansions.
pub fn expand_braces(pattern: &str, limit: usize) -> Option<Vec<String>> {
    expand(pattern, limit, first_group)
}

/// Expands braces like [`expand_braces`], but leaves a group without a comma, such as `{a}`, as it is.
pub fn expand_braces_with_commas(pattern: &str, limit: usize) -> Option<Vec<String>> {
    expand(pattern, limit, first_group_with_comma)
}

/// Expands groups until `next_group`, which returns the span inside the next group's braces, finds no more.
fn expand(pattern: &str, limit: usize, next_group: fn(&str) -> Option<Span>) -> Option<Vec<String>> {
    let mut finished = Vec::new();
    let mut pending = vec![pattern.to_owned()];
    while let Some(pattern) = pending.pop() {
        match next_group(&pattern) {
            None => finished.push(pattern),
            Some(group) => {
                let (before, after) = (&pattern[..group.start - 1], &pattern[group.end + 1..]);
                let inner = &pattern[group];
                pending.extend(
                    split_commas(inner)
                        .into_iter()
                        .rev()
                        .map(|part| [before, &inner[part], after].concat()),
                );
            }
        }
        if finished.len() + pending.len() > limit {
            return None;
        }
    }
    Some(finished)
}

/// Splits `text` at the commas outside braces.
pub fn split_commas(text: &str) -> Vec<Span> {
    let mut parts = Vec::new();
    let (mut start, mut depth) = (0, 0_usize);
    for (at, byte) in text.bytes().enumerate() {
        depth = (depth + usize::from(byte == b'{')).saturating_sub(usize::from(byte == b'}'));
        if byte == b',' && depth == 0 {
            parts.push(start..at);
            start = at + 1;
        }
    }
    parts.push(start..text.len());
    parts
}

/// Removes the spaces around the alternatives in braces.
pub fn trim_brace_alternatives(pattern: &str) -> String {
    let without_spaces = |piece: &str| match piece.strip_suffix('}').and_then(|unclosed| unclosed.split_once('{')) {
        Some((before, group)) => {
            let alternatives: Vec<&str> = group.split(',').map(str::trim).collect();
            format!("{before}{{{}}}", alternatives.join(","))
        }
        None => piece.to_owned(),
    };
    pattern.split_inclusive('}').map(without_spaces).collect()
}

/// Returns the span inside the first pair of braces.
fn first_group(pattern: &str) -> Option<Span> {
    let start = pattern.find('{')? + 1;
    let mut depth = 1;
    let length = pattern[start..].bytes().position(|byte| {
        depth += i32::from(byte == b'{') - i32::from(byte == b'}');
        depth == 0
    })?;
    Some(start..start + length)
}

/// Returns the span inside the first pair of braces that has a comma outside any nested braces.
fn first_group_with_comma(pattern: &str) -> Option<Span> {
    // `open_groups` holds, for each unclosed `{`, the offset after it and whether a comma has followed.
    let (mut open_groups, mut groups_with_comma) = (Vec::new(), Vec::new());
    for (at, byte) in pattern.bytes().enumerate() {
        match byte {
            b'{' => open_groups.push((at + 1, false)),
            b',' if let Some((_, has_comma)) = open_groups.last_mut() => *has_comma = true,
            b'}' if let Some((start, true)) = open_groups.pop() => groups_with_comma.push(start..at),
            _ => {}
        }
    }
    groups_with_comma.into_iter().min_by_key(|group| group.start)
}

/// Rewrites each shell "extglob" group of the form `@(a|b)` as `{a,b}`.
pub fn extglobs_as_braces(pattern: &str) -> String {
    let (mut text, mut rest) = (String::new(), pattern);
    while let Some((before, (inside, after))) = rest
        .split_once("@(")
        .and_then(|(before, group)| Some((before, group.split_once(')')?)))
    {
        let group = if inside.contains('|') {
            format!("{{{}}}", inside.replace('|', ","))
        } else {
            inside.to_owned()
        };
        text.extend([before, &group]);
        rest = after;
    }
    text + rest
}

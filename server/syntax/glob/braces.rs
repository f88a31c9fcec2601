//! `{a,b}` in patterns.

use crate::syntax::Span;

/// Every pattern that the braces of `pattern` stand for, or `None` if they are more than `limit`.
pub fn expand_braces(pattern: &str, limit: usize) -> Option<Vec<String>> {
    let mut finished = Vec::new();
    let mut pending = vec![pattern.to_owned()];
    while let Some(pattern) = pending.pop() {
        match first_group(&pattern) {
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

/// The parts of `text` between the commas that lie outside braces.
pub fn split_commas(text: &str) -> Vec<Span> {
    split_outside(text, b"{", b"}")
}

/// The same, where commas inside `[]` stay too.
pub fn split_commas_outside_classes(text: &str) -> Vec<Span> {
    split_outside(text, b"{[", b"}]")
}

fn split_outside(text: &str, openers: &[u8], closers: &[u8]) -> Vec<Span> {
    let mut parts = Vec::new();
    let (mut start, mut depth) = (0, 0_usize);
    for (at, byte) in text.bytes().enumerate() {
        depth = (depth + usize::from(openers.contains(&byte))).saturating_sub(usize::from(closers.contains(&byte)));
        if byte == b',' && depth == 0 {
            parts.push(start..at);
            start = at + 1;
        }
    }
    parts.push(start..text.len());
    parts
}

/// What lies inside the first pair of braces.
fn first_group(pattern: &str) -> Option<Span> {
    let start = pattern.find('{')? + 1;
    let mut depth = 1;
    let length = pattern[start..].bytes().position(|byte| {
        depth += i32::from(byte == b'{') - i32::from(byte == b'}');
        depth == 0
    })?;
    Some(start..start + length)
}

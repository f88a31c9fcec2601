//! Writes shapes (parsed globs that belong to no dialect) as patterns that are safe in a tool's dialect.
//!
//! If no safe pattern is exact, the result matches slightly more.

use super::pattern_mistakes::Mistake;
use super::patterns::{Anchoring, Braces, GlobDialect};
use crate::model::Severity;
use crate::syntax::glob::{Shape, Token};

impl GlobDialect {
    /// Writes `shapes` as patterns in this dialect.
    ///
    /// No pattern starts with `!`, because a tool that reads another's rule folder may take it as "every other file".
    pub fn spell(&self, shapes: &[Shape]) -> Vec<String> {
        let expanded = |shape: &Shape| {
            if self.syntax.classes {
                vec![shape.clone()]
            } else {
                shape.without_classes()
            }
        };
        let spelled = |shape: Shape| {
            let text = self.join(shape.tokens());
            match self.anchoring {
                Anchoring::Gitignore => as_gitignore(&shape, text),
                Anchoring::AbsoluteOrName if !text.starts_with("**/") => format!("**/{text}"),
                _ => text,
            }
        };
        shapes.iter().flat_map(expanded).map(spelled).collect()
    }

    /// Escapes a path, or a part of one, for use in a pattern.
    pub fn escape(&self, path: &str) -> String {
        self.join(&path.chars().map(Token::Literal).collect::<Vec<_>>())
    }

    fn join(&self, tokens: &[Token]) -> String {
        let mut text = String::new();
        for token in tokens {
            match token {
                Token::Literal(character) => self.push_literal(&mut text, *character),
                Token::One { ranges, negated, .. } => {
                    let is_alphanumeric_range = |range: &std::ops::RangeInclusive<char>| {
                        range.start().is_alphanumeric() && range.end().is_alphanumeric()
                    };
                    if self.syntax.classes
                        && (!negated || self.syntax.negated_classes)
                        && !ranges.is_empty()
                        && ranges.iter().all(is_alphanumeric_range)
                    {
                        text.push_str(if *negated { "[!" } else { "[" });
                        for (first, last) in ranges.iter().map(|range| (range.start(), range.end())) {
                            text.push_str(&if first == last {
                                first.to_string()
                            } else {
                                format!("{first}-{last}")
                            });
                        }
                        text.push(']');
                    } else {
                        text.push('?');
                    }
                }
                Token::Star => text.push('*'),
                Token::Anything => text.push_str("**"),
                Token::Folders => text.push_str("**/"),
            }
        }
        text
    }

    fn push_literal(&self, text: &mut String, character: char) {
        // A tool whose matcher is unknown also reads its front matter line by line, without quotes.
        let is_matcher_unknown = self.severity == Severity::Hint;
        let is_unsafe = match character {
            '[' | ']' if self.syntax.escapes => return text.extend(['\\', character]),
            '[' | ']' if self.mistakes.contains(&Mistake::RouteFolder) => true,
            '[' if self.syntax.classes => return text.push_str("[[]"),
            '[' | ']' | ' ' | '#' | '\'' if is_matcher_unknown => true,
            '{' | '}' | ',' => self.braces != Braces::Literal || self.anchoring == Anchoring::AbsoluteOrName,
            '!' | '#' | ' ' => text.is_empty(),
            '(' => text.ends_with(['?', '*', '+', '@', '!']),
            '-' => text.ends_with("--"),
            _ => "*?\\\"".contains(character) || character.is_control(),
        };
        text.push(if is_unsafe { '?' } else { character });
    }
}

/// Adapts a pattern to gitignore anchoring.
///
/// Claude Code drops a final `/**`, and a name without a `/` then matches at any depth.
fn as_gitignore(shape: &Shape, text: String) -> String {
    let is_misread =
        |folders: Shape| folders.last_segment().contains(&Token::Star) || !text[..text.len() - 3].contains('/');
    match shape.folders() {
        Some(folders) if is_misread(folders.clone()) => format!("{text}/*"),
        _ if !text.contains('/') => format!("/{text}"),
        _ => text,
    }
}

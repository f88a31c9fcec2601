//! Writes shapes as patterns in a tool's glob dialect. A shape is a parsed glob that belongs to no dialect.
//!
//! A character that the tool might misread is written as `?`, so a pattern may match slightly more than its shape.

use super::pattern_mistakes::Mistake;
use super::patterns::{Anchoring, Braces, GlobDialect};
use crate::model::Severity;
use crate::syntax::glob::{Shape, Token};

impl GlobDialect {
    /// Writes `shapes` as patterns in this dialect.
    ///
    /// No pattern starts with `!`, because a tool that reads another tool's rule folder may take it as a negation.
    pub fn write_patterns(&self, shapes: &[Shape]) -> Vec<String> {
        let expand_unsupported_classes = |shape: &Shape| {
            if self.syntax.classes {
                vec![shape.clone()]
            } else {
                shape.expand_small_character_classes()
            }
        };
        let to_pattern = |shape: Shape| {
            let text = self.write_tokens(shape.tokens());
            match self.anchoring {
                Anchoring::Gitignore => as_gitignore(&shape, text),
                Anchoring::AbsolutePathOrFileName if !text.starts_with("**/") => format!("**/{text}"),
                _ => text,
            }
        };
        shapes
            .iter()
            .flat_map(expand_unsupported_classes)
            .map(to_pattern)
            .collect()
    }

    /// Escapes a path, or a part of one, for use in a pattern.
    pub fn escape(&self, path: &str) -> String {
        self.write_tokens(&path.chars().map(Token::Literal).collect::<Vec<_>>())
    }

    fn write_tokens(&self, tokens: &[Token]) -> String {
        let mut text = String::new();
        for token in tokens {
            match token {
                Token::Literal(character) => self.push_literal(&mut text, *character),
                Token::CharacterClass { ranges, negated, .. } => {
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
                Token::AnyTextAcrossFolders => text.push_str("**"),
                Token::ZeroOrMoreFolders => text.push_str("**/"),
            }
        }
        text
    }

    /// Appends `character` so that it matches itself: as it is, escaped, or as `?` if the dialect has no safe form for
    /// it.
    fn push_literal(&self, text: &mut String, character: char) {
        // Mistakes are only hints in a dialect whose matcher is unknown. Such tools also read front matter line by
        // line, without regard to quotes, so more characters are unsafe.
        let is_matcher_unknown = self.severity == Severity::Hint;
        let is_unsafe = match character {
            '[' | ']' if self.syntax.escapes => return text.extend(['\\', character]),
            '[' | ']' if self.mistakes.contains(&Mistake::BracketedFolderName) => true,
            '[' if self.syntax.classes => return text.push_str("[[]"),
            '[' | ']' | ' ' | '#' | '\'' if is_matcher_unknown => true,
            '{' | '}' | ',' => self.braces != Braces::Literal || self.anchoring == Anchoring::AbsolutePathOrFileName,
            '!' | '#' | ' ' => text.is_empty(),
            '(' => text.ends_with(['?', '*', '+', '@', '!']),
            '-' => text.ends_with("--"),
            _ => "*?\\\"".contains(character) || character.is_control(),
        };
        text.push(if is_unsafe { '?' } else { character });
    }
}

/// Adapts `text`, which is the pattern written for `shape`, to gitignore anchoring.
///
/// A pattern without a `/` would match at any depth, so `a.md` becomes `/a.md`. Claude Code drops a final `/**`, which
/// would change the meaning of a pattern such as `src/**`, so that becomes `src/**/*`.
fn as_gitignore(shape: &Shape, text: String) -> String {
    let changes_without_final_globstar =
        |folders: Shape| folders.last_segment().contains(&Token::Star) || !text[..text.len() - 3].contains('/');
    match shape.whole_folder_shape() {
        Some(folders) if changes_without_final_globstar(folders.clone()) => format!("{text}/*"),
        _ if !text.contains('/') => format!("/{text}"),
        _ => text,
    }
}

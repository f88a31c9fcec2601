//! Detects pattern syntax that authors carry over from other tools, and that a tool's glob dialect does not support.

use crate::syntax::glob::trim_brace_alternatives;
use crate::syntax::{CURLY_QUOTES, path};

/// A kind of pattern syntax that a dialect may not support.
#[derive(Clone, Copy, PartialEq)]
pub enum Mistake {
    /// Typographic quotes around the pattern, as in `“src/**”`.
    CurlyQuotes,
    /// A quote or a comment that the tool's front matter parser leaves in the pattern.
    LeftoverQuoteOrComment,
    /// A leading `!`.
    Negation,
    LeadingSlash,
    /// A leading `./`.
    LeadingDot,
    /// A leading `../`.
    LeadingParentFolder,
    TrailingSlash,
    /// A backslash, in a dialect where it is an ordinary character.
    Backslash,
    /// A group in the shell's extended syntax, such as `@(a|b)`.
    Extglob,
    /// Backslashes used as separators, in a dialect where a backslash escapes.
    WindowsPath,
    /// A folder named after a web framework's route parameter, such as `[id]`, in a dialect with character classes.
    BracketedFolderName,
    /// A character class such as `[!a]` or `[^a]`.
    NegatedClass,
    /// Spaces, line ends or semicolons between patterns, in a dialect that splits at commas.
    NonCommaSeparators,
    /// A space inside braces, in a dialect that does not trim the alternatives.
    SpaceInBraces,
    /// Nested or unbalanced braces.
    OddBraces,
    /// A pattern that has a `/` but no leading `**/`, in a dialect that matches the absolute path.
    Unanchored,
}

impl Mistake {
    /// The mistakes that apply to a plain glob dialect, which has none of gitignore's extra syntax.
    pub const IN_PLAIN_GLOBS: &[Self] = &[
        Self::CurlyQuotes,
        Self::LeftoverQuoteOrComment,
        Self::Negation,
        Self::LeadingSlash,
        Self::LeadingDot,
        Self::LeadingParentFolder,
        Self::Backslash,
        Self::TrailingSlash,
        Self::Extglob,
    ];

    /// Looks for this mistake in `pattern`. Returns the cause, and the corrected pattern if there is one.
    /// `anchor` is the prefix that ties a pattern to the root in this dialect.
    pub fn find(self, pattern: &str, anchor: &str) -> Option<(&'static str, Option<String>)> {
        let anchored = |rest: &str| Some([anchor, rest].concat());
        Some(match self {
            Self::Unanchored if pattern.contains('/') && !pattern.starts_with("**/") => (
                "it is tested against the absolute path",
                Some(format!(
                    "**/{}",
                    pattern.trim_start_matches("./").trim_start_matches('/')
                )),
            ),
            Self::CurlyQuotes if pattern.starts_with(CURLY_QUOTES) || pattern.ends_with(CURLY_QUOTES) => (
                "curly quotes are part of the pattern",
                Some(pattern.trim_matches(CURLY_QUOTES).into()),
            ),
            Self::LeftoverQuoteOrComment if pattern.contains(" #") => (
                "the comment is read as part of the pattern",
                pattern
                    .split(" #")
                    .next()
                    .map(|without_comment| without_comment.trim().trim_matches(['"', '\'']).into()),
            ),
            Self::LeftoverQuoteOrComment
                if pattern.contains('"') || pattern.starts_with('\'') || pattern.ends_with('\'') =>
            {
                (
                    "a quote is read as part of the pattern, since the patterns are not one string",
                    None,
                )
            }
            Self::Negation if pattern.starts_with('!') => ("a leading `!` excludes nothing here", None),
            Self::LeadingSlash => (
                "a leading `/` does not mean the project's root here",
                anchored(pattern.strip_prefix('/')?),
            ),
            Self::LeadingDot => (
                "paths are matched without a leading `./`",
                anchored(pattern.strip_prefix("./")?),
            ),
            Self::LeadingParentFolder if pattern.starts_with("../") => {
                ("a pattern cannot go up a folder with `../`", None)
            }
            Self::TrailingSlash if pattern.ends_with('/') => (
                "no file's path ends with `/`",
                Some(format!("{}/**", pattern.trim_end_matches('/').trim_end_matches("/**"))),
            ),
            Self::Backslash if pattern.contains('\\') => {
                let is_separator = !pattern.contains('/');
                let repaired = pattern.replace('\\', if is_separator { "/" } else { "" });
                ("a backslash is neither an escape nor a separator here", Some(repaired))
            }
            Self::Extglob if is_extglob(pattern) => ("groups such as `@(a|b)` are not understood", None),
            Self::WindowsPath
                if !pattern.contains('/')
                    && pattern
                        .split('\\')
                        .skip(1)
                        .any(|rest| rest.starts_with(char::is_alphanumeric) || rest.starts_with("**")) =>
            {
                (
                    "a backslash does not separate folders",
                    Some(pattern.replace('\\', "/")),
                )
            }
            Self::BracketedFolderName if pattern.split('/').any(is_route_parameter) => {
                let with_brackets_as_wildcards = |segment: &str| {
                    if is_route_parameter(segment) {
                        segment.replace(['[', ']'], "?")
                    } else {
                        segment.into()
                    }
                };
                (
                    "brackets match one of the characters between them",
                    Some(
                        pattern
                            .split('/')
                            .map(with_brackets_as_wildcards)
                            .collect::<Vec<_>>()
                            .join("/"),
                    ),
                )
            }
            Self::NegatedClass if pattern.contains("[!") || pattern.contains("[^") => {
                ("`[!a]` and `[^a]` do not negate here", None)
            }
            Self::NonCommaSeparators if rejoined_with_commas(pattern).is_some() => {
                ("only a comma separates patterns here", rejoined_with_commas(pattern))
            }
            Self::SpaceInBraces if trim_brace_alternatives(pattern) != pattern => (
                "a space inside braces is part of the name",
                Some(trim_brace_alternatives(pattern)),
            ),
            Self::OddBraces if has_nested_or_unbalanced_braces(pattern) => {
                ("braces must be closed, and cannot nest here", None)
            }
            _ => return None,
        })
    }
}

/// Rejoins the text with commas, if it is clearly several patterns separated by whitespace or semicolons.
fn rejoined_with_commas(pattern: &str) -> Option<String> {
    let pieces = pattern.split(|c: char| c.is_whitespace() || c == ';');
    let pieces: Vec<&str> = pieces.filter(|piece| !piece.is_empty()).collect();
    let is_pattern = |piece: &&str| piece.contains('*') && piece.contains('{') == piece.contains('}');
    // Each piece must end like a pattern, so that `**/my docs/**` is not split at its space.
    let ends_like_pattern = |piece: &&str| piece.ends_with('*') || path::extension(piece).is_some();
    (pieces.len() > 1 && pieces.iter().all(|piece| is_pattern(piece) && ends_like_pattern(piece)))
        .then(|| pieces.join(","))
}

fn has_nested_or_unbalanced_braces(pattern: &str) -> bool {
    let braces: String = pattern.matches(['{', '}']).collect();
    braces != "{}".repeat(braces.len() / 2)
}

fn is_extglob(pattern: &str) -> bool {
    pattern.contains(')') && (pattern.contains("!(") || pattern.contains('|') && pattern.contains('('))
}

/// Whether a segment is a route parameter such as `[id]`, which is unlikely to be meant as a character class.
fn is_route_parameter(segment: &str) -> bool {
    let inner = segment.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    inner.is_some_and(|inner| inner.len() > 1 && inner.chars().all(|c| c.is_ascii_alphabetic() || "._[]".contains(c)))
}

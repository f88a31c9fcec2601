//! Tokenizes a pattern in a given glob dialect.

use std::ops::RangeInclusive;

/// The syntax that a kind of glob supports. Braces are expanded beforehand, by the dialects that have them.
#[derive(Clone, Copy)]
pub struct Dialect {
    /// Whether `[a-z]` is a character class.
    pub classes: bool,
    /// Whether `[!a]` and `[^a]` match every character but `a`.
    pub negated_classes: bool,
    /// Whether a backslash makes the next character literal.
    pub escapes: bool,
    /// Whether `*` and `?` also match `/`.
    pub wildcards_cross_folders: bool,
    /// Whether `?` and a character class match one byte, and so only a part of a letter such as `é`.
    pub classes_match_bytes: bool,
    pub ignore_case: bool,
}

impl Dialect {
    /// The dialect with only `*`, `**` and `?`.
    pub const PLAIN: Self = Self {
        classes: false,
        negated_classes: false,
        escapes: false,
        wildcards_cross_folders: false,
        classes_match_bytes: false,
        ignore_case: false,
    };
    /// The dialect that adds character classes and backslash escapes to [`Self::PLAIN`].
    pub const SHELL: Self = Self {
        classes: true,
        negated_classes: true,
        escapes: true,
        ..Self::PLAIN
    };
}

/// One element of a glob.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Token {
    Literal(char),
    /// Any single character in `ranges`, or outside them if `negated`. A `?` is a negated class without ranges.
    CharacterClass {
        ranges: Vec<RangeInclusive<char>>,
        negated: bool,
        /// Whether the character may be `/`.
        or_slash: bool,
        /// Whether the class matches one byte instead of one character.
        is_one_byte: bool,
    },
    /// Any run of characters within a segment.
    Star,
    /// Any run of characters.
    AnyTextAcrossFolders,
    /// Zero or more whole folders, each with its `/`.
    ZeroOrMoreFolders,
}

pub fn tokenize(pattern: &str, dialect: Dialect) -> Vec<Token> {
    let characters: Vec<char> = pattern.chars().collect();
    let mut tokens = Vec::with_capacity(characters.len());
    let mut at = 0;
    while let Some(&character) = characters.get(at) {
        let rest = &characters[at + 1..];
        let (token, length) = match character {
            '*' => parse_stars(&characters, at, dialect),
            '?' => (
                Token::CharacterClass {
                    ranges: Vec::new(),
                    negated: true,
                    or_slash: dialect.wildcards_cross_folders,
                    is_one_byte: dialect.classes_match_bytes,
                },
                1,
            ),
            '[' if dialect.classes => parse_class(rest, dialect).unwrap_or((Token::Literal('['), 1)),
            '\\' if dialect.escapes && !rest.is_empty() => (Token::Literal(rest[0]), 2),
            _ => (Token::Literal(character), 1),
        };
        at += length;
        // Simplify `**/**/` to `**/`, and both `**/*` and `**/**` to `**`.
        match (tokens.last_mut(), token) {
            (Some(Token::ZeroOrMoreFolders), Token::ZeroOrMoreFolders) => {}
            (Some(last @ Token::ZeroOrMoreFolders), Token::Star | Token::AnyTextAcrossFolders) => {
                *last = Token::AnyTextAcrossFolders
            }
            (_, token) => tokens.push(token),
        }
    }
    tokens
}

/// Parses the run of `*` that starts at index `at`. Returns its token and the number of characters consumed.
fn parse_stars(characters: &[char], at: usize, dialect: Dialect) -> (Token, usize) {
    let count = characters[at..]
        .iter()
        .take_while(|character| **character == '*')
        .count();
    let starts_segment = at == 0 || characters[at - 1] == '/';
    match characters.get(at + count) {
        _ if dialect.wildcards_cross_folders => (Token::AnyTextAcrossFolders, count),
        Some('/') if count > 1 && starts_segment => (Token::ZeroOrMoreFolders, count + 1),
        None if count > 1 && starts_segment => (Token::AnyTextAcrossFolders, count),
        _ => (Token::Star, count),
    }
}

/// Parses the character class after a `[`. Returns its token and its length, including both brackets, or `None` if the
/// class is never closed.
fn parse_class(rest: &[char], dialect: Dialect) -> Option<(Token, usize)> {
    let negated = dialect.negated_classes && matches!(rest.first(), Some('!' | '^'));
    let mut at = usize::from(negated);
    let mut ranges = Vec::new();
    loop {
        let mut first = *rest.get(at)?;
        at += 1;
        if first == ']' && !ranges.is_empty() {
            return Some((
                Token::CharacterClass {
                    ranges,
                    negated,
                    or_slash: dialect.wildcards_cross_folders,
                    is_one_byte: dialect.classes_match_bytes,
                },
                at + 1,
            ));
        }
        if first == '\\' && dialect.escapes {
            first = *rest.get(at)?;
            at += 1;
        }
        match rest.get(at..at + 2) {
            Some(&['-', last]) if last != ']' => {
                ranges.push(first..=last);
                at += 2;
            }
            _ => ranges.push(first..=first),
        }
    }
}

//! Matches paths against one pattern.
//!
//! Compiling a glob costs as much as a thousand string comparisons. So the literal parts are tested first, the
//! common shapes (`src/**`, `src/**/*.ts`, `*.md`) need nothing more, and the rest is compiled on first use.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::rc::Rc;

use super::automaton::Automaton;
use super::tokens::{Dialect, Token, tokenize};

/// A glob without braces, split into a literal prefix, a wildcard middle and a literal suffix.
#[derive(Debug, Default)]
pub struct Glob {
    /// The literal prefix, in the letter case that the author used.
    original_case_prefix: String,
    /// All tokens in the author's letter case, kept only if `middle` and `suffix` were converted to lower case.
    original_case_tokens: Option<Box<[Token]>>,
    /// The text before the first wildcard. Like `middle` and `suffix`, it is in lower case if `ignore_case` is set.
    prefix: String,
    middle: Vec<Token>,
    suffix: String,
    /// The longest literal run inside `middle`.
    longest_middle_literal: String,
    /// The fewest characters that `middle` can match.
    shortest_middle: usize,
    ignore_case: bool,
    /// Whether the glob matches only folders, because it ends in `/` in a dialect where that has a meaning.
    pub folders_only: bool,
    /// The automaton for `middle`, built on first use. It holds `None` if compiling failed.
    compiled: OnceCell<Option<Rc<Automaton>>>,
}

impl Glob {
    /// Parses one line of a gitignore file, given without its `!`.
    pub fn gitignore(line: &str, dialect: Dialect) -> Self {
        let without_trailing_slash = line.strip_suffix('/').unwrap_or(line);
        let pattern = if without_trailing_slash.contains('/') {
            without_trailing_slash
                .strip_prefix('/')
                .unwrap_or(without_trailing_slash)
                .into()
        } else {
            format!("**/{without_trailing_slash}")
        };
        Self {
            folders_only: without_trailing_slash.len() < line.len(),
            ..Self::new(&pattern, dialect)
        }
    }

    /// Creates a glob that matches exactly `path`, with no character treated as a wildcard.
    pub(super) fn exactly(path: &str, ignore_case: bool) -> Self {
        let path = &*composed_on_macos(path);
        Self {
            original_case_prefix: path.to_owned(),
            prefix: if ignore_case {
                path.to_lowercase()
            } else {
                path.to_owned()
            },
            ignore_case,
            ..Self::default()
        }
    }

    /// Creates a glob that matches every path that starts with `start`.
    pub(super) fn starting_with(start: &str, ignore_case: bool) -> Self {
        Self {
            middle: vec![Token::AnyTextAcrossFolders],
            ..Self::exactly(start, ignore_case)
        }
    }

    pub fn new(pattern: &str, dialect: Dialect) -> Self {
        let (pattern, ignore_case) = (&*composed_on_macos(pattern), dialect.ignore_case);
        let original_tokens = tokenize(pattern, dialect);
        if !ignore_case || !may_have_capitals(pattern) {
            return Self {
                ignore_case,
                ..Self::of_tokens(original_tokens)
            };
        }
        Self {
            original_case_prefix: leading_literals(&original_tokens),
            original_case_tokens: Some(original_tokens.into()),
            ignore_case,
            ..Self::of_tokens(tokenize(&pattern.to_lowercase(), dialect))
        }
    }

    /// Returns the tokens in the author's letter case.
    pub(super) fn tokens(&self) -> Vec<Token> {
        let literals = |text: &str| text.chars().map(Token::Literal).collect();
        let joined = || {
            [
                literals(&self.original_case_prefix),
                self.middle.clone(),
                literals(&self.suffix),
            ]
            .concat()
        };
        self.original_case_tokens
            .as_deref()
            .map_or_else(joined, <[Token]>::to_vec)
    }

    /// Creates a case-sensitive glob from its tokens.
    pub(super) fn of_tokens(tokens: Vec<Token>) -> Self {
        let is_wildcard = |token: &Token| !matches!(token, Token::Literal(_));
        let start = tokens.iter().position(is_wildcard).unwrap_or(tokens.len());
        let end = tokens.iter().rposition(is_wildcard).map_or(start, |last| last + 1);
        let middle = &tokens[start..end];
        let matches_one_character = |token: &&Token| matches!(token, Token::Literal(_) | Token::CharacterClass { .. });
        Self {
            original_case_prefix: leading_literals(&tokens),
            original_case_tokens: None,
            prefix: leading_literals(&tokens),
            longest_middle_literal: middle
                .split(is_wildcard)
                .max_by_key(|run| run.len())
                .map(leading_literals)
                .unwrap_or_default(),
            shortest_middle: middle.iter().filter(matches_one_character).count(),
            middle: middle.to_vec(),
            suffix: leading_literals(&tokens[end..]),
            ignore_case: false,
            folders_only: false,
            compiled: OnceCell::new(),
        }
    }

    /// The text before the first wildcard.
    pub fn literal_prefix(&self) -> &str {
        &self.original_case_prefix
    }

    pub fn ignores_case(&self) -> bool {
        self.ignore_case
    }

    /// Returns the runs of literal text between the wildcards. For every matching path, `/{path}/` contains each run.
    pub(super) fn literal_runs(&self) -> Vec<String> {
        let mut runs = Vec::new();
        let mut run = format!("/{}", self.prefix);
        for token in &self.middle {
            if let Token::Literal(character) = token {
                run.push(*character);
                continue;
            }
            // The text after `**/` starts a segment, so a `/` always comes before it.
            let next = if *token == Token::ZeroOrMoreFolders { "/" } else { "" };
            runs.push(std::mem::replace(&mut run, next.to_owned()));
        }
        runs.push(format!("{run}{}/", self.suffix));
        runs
    }

    pub fn matches(&self, path: &str) -> bool {
        let path = self.lowercase_if_needed(path);
        let rest = path
            .strip_prefix(&self.prefix)
            .and_then(|rest| rest.strip_suffix(&self.suffix));
        let Some(rest) = rest else { return false };
        match self.middle[..] {
            [] => rest.is_empty(),
            [Token::Star] => !rest.contains('/'),
            [Token::AnyTextAcrossFolders] => true,
            [Token::ZeroOrMoreFolders] => rest.is_empty() || rest.ends_with('/'),
            _ if rest.len() < self.shortest_middle || !rest.contains(&self.longest_middle_literal) => false,
            _ => {
                let compiled = self.compiled.get_or_init(|| Automaton::shared(&self.middle));
                compiled.as_ref().is_some_and(|automaton| automaton.matches(rest))
            }
        }
    }

    fn lowercase_if_needed<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let needs_lowercasing = self.ignore_case && may_have_capitals(text);
        if needs_lowercasing {
            text.to_lowercase().into()
        } else {
            text.into()
        }
    }
}

/// Equal globs match the same paths.
impl PartialEq for Glob {
    fn eq(&self, other: &Self) -> bool {
        (&self.prefix, &self.middle, &self.suffix) == (&other.prefix, &other.middle, &other.suffix)
            && (self.ignore_case, self.folders_only) == (other.ignore_case, other.folders_only)
    }
}

/// On macOS, converts the pattern to Unicode NFC, which is the form in which we list file names there.
fn composed_on_macos(pattern: &str) -> Cow<'_, str> {
    match cfg!(target_os = "macos") {
        true => crate::syntax::path::to_composed_unicode(pattern),
        false => pattern.into(),
    }
}

fn may_have_capitals(text: &str) -> bool {
    // A fold has no early exit, so it is compiled to vector instructions.
    text.bytes().fold(false, |found, byte| {
        found | byte.is_ascii_uppercase() | !byte.is_ascii()
    })
}

/// Returns the text of the tokens before the first wildcard.
fn leading_literals(tokens: &[Token]) -> String {
    tokens
        .iter()
        .map_while(|token| {
            if let Token::Literal(character) = token {
                Some(character)
            } else {
                None
            }
        })
        .collect()
}

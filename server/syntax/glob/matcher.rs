//! Matches paths against one pattern.
//!
//! Compiling a glob costs as much as a thousand string comparisons. So the literal parts are tested first, the
//! common shapes (`src/**`, `src/**/*.ts`, `*.md`) need nothing more, and globset compiles the rest on first use.

use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::rc::{Rc, Weak};

use globset::{Candidate, GlobBuilder, GlobSet, GlobSetBuilder};

use super::tokens::{Dialect, Token, tokenize};
use crate::syntax::path;

#[derive(Debug)]
pub struct Glob {
    /// The literal start, in the author's case.
    written_prefix: String,
    prefix: String,
    middle: Vec<Token>,
    suffix: String,
    /// The longest literal run inside `middle`.
    needle: String,
    ignore_case: bool,
    /// It was written with a final `/`, in a dialect that gives that a meaning.
    pub folders_only: bool,
    compiled: OnceCell<Option<Rc<GlobSet>>>,
}

impl Glob {
    pub fn new(pattern: &str, dialect: Dialect) -> Self {
        let written = tokenize(pattern, dialect);
        let written_prefix = literal_run(&written);
        let tokens = if dialect.ignore_case { tokenize(&pattern.to_lowercase(), dialect) } else { written };
        let is_wild = |token: &Token| !matches!(token, Token::Literal(_));
        let start = tokens.iter().position(is_wild).unwrap_or(tokens.len());
        let end = tokens.iter().rposition(is_wild).map_or(start, |last| last + 1);
        let middle = &tokens[start..end];
        Self {
            written_prefix,
            prefix: literal_run(&tokens),
            needle: middle.split(is_wild).max_by_key(|run| run.len()).map(literal_run).unwrap_or_default(),
            middle: middle.to_vec(),
            suffix: literal_run(&tokens[end..]),
            ignore_case: dialect.ignore_case,
            folders_only: false,
            compiled: OnceCell::new(),
        }
    }

    /// One line of a gitignore file, without its `!`.
    pub fn gitignore(line: &str, dialect: Dialect) -> Self {
        let bare = line.strip_suffix('/').unwrap_or(line);
        let pattern =
            if bare.contains('/') { bare.strip_prefix('/').unwrap_or(bare).into() } else { format!("**/{bare}") };
        Self { folders_only: bare.len() < line.len(), ..Self::new(&pattern, dialect) }
    }

    /// The text before the first wildcard.
    pub fn literal_prefix(&self) -> &str {
        &self.written_prefix
    }

    pub fn ignores_case(&self) -> bool {
        self.ignore_case
    }

    /// False if no path with this last segment can match.
    pub fn may_end(&self, name: &str) -> bool {
        let ending = path::name(&self.suffix);
        path::ends_with_any_case(name, ending) || !ending.is_ascii()
    }

    /// False if no file directly in this folder can match.
    pub fn may_match_in(&self, folder: &str) -> bool {
        let inner_folders = path::parent(&self.needle);
        inner_folders.is_empty() || self.fold(folder).contains(inner_folders)
    }

    pub fn matches(&self, path: &str) -> bool {
        let path = self.fold(path);
        let rest = path.strip_prefix(&self.prefix).and_then(|rest| rest.strip_suffix(&self.suffix));
        let Some(rest) = rest else { return false };
        match self.middle[..] {
            [] => rest.is_empty(),
            [Token::Star] => !rest.contains('/'),
            [Token::Anything] => true,
            [Token::Folders] => rest.is_empty() || rest.ends_with('/'),
            _ => rest.contains(&self.needle) && self.compiled_matches(rest),
        }
    }

    fn fold<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let changes = self.ignore_case && text.bytes().any(|byte| byte.is_ascii_uppercase() || !byte.is_ascii());
        if changes { text.to_lowercase().into() } else { text.into() }
    }

    fn compiled_matches(&self, rest: &str) -> bool {
        // The frame keeps globset from giving the ends of the pattern a meaning of their own.
        let mut framed = String::from("=");
        rest.chars().for_each(|character| push_marked(&mut framed, character));
        framed.push('=');
        let compiled = self.compiled.get_or_init(|| compile(&self.middle));
        compiled.as_ref().is_some_and(|set| set.is_match_candidate(&Candidate::from_bytes(&framed)))
    }
}

fn literal_run(tokens: &[Token]) -> String {
    tokens
        .iter()
        .map_while(|token| if let Token::Literal(character) = token { Some(character) } else { None })
        .collect()
}

/// globset matches bytes. A wide character is preceded by its width, so that `?` can take exactly one.
fn push_marked(text: &mut String, character: char) {
    text.extend(['\u{2}', '\u{3}', '\u{4}'].get(character.len_utf8().wrapping_sub(2)));
    text.push(character);
}

fn push_escaped(pattern: &mut String, character: char) {
    if character.is_ascii_punctuation() && character != '/' {
        pattern.push('\\');
    }
    push_marked(pattern, character);
}

/// `None` if nothing can match.
fn compile(tokens: &[Token]) -> Option<Rc<GlobSet>> {
    let mut pattern = String::from("=");
    for token in tokens {
        match token {
            Token::Literal(character) => push_escaped(&mut pattern, *character),
            Token::Star => pattern.push_str("{*}"),
            Token::Anything => pattern.push_str("{*,*/**/*}"),
            Token::Folders => pattern.push_str("{,*/**/}"),
            Token::One { ranges, negated, or_slash } => pattern.push_str(&one_of(ranges, *negated, *or_slash)?),
        }
    }
    pattern.push('=');
    COMPILED.with_borrow_mut(|compiled| {
        compiled.get(&pattern).and_then(Weak::upgrade).or_else(|| {
            let glob = GlobBuilder::new(&pattern)
                .literal_separator(true)
                .backslash_escape(true)
                .empty_alternates(true)
                .build();
            let set = Rc::new(GlobSetBuilder::new().add(glob.ok()?).build().ok()?);
            compiled.retain(|_, set| set.strong_count() > 0);
            compiled.insert(pattern, Rc::downgrade(&set));
            Some(set)
        })
    })
}

thread_local! {
    /// A compiled pattern takes tens of kilobytes, and many patterns differ only in their literal ends.
    static COMPILED: RefCell<HashMap<String, Weak<GlobSet>>> = RefCell::default();
}

fn one_of(ranges: &[RangeInclusive<char>], negated: bool, or_slash: bool) -> Option<String> {
    const ANY_WIDE: &str = "\u{2}??,\u{3}???,\u{4}????";
    const WIDE_MEMBERS: usize = 128;
    let escaped = |character| {
        let mut text = String::new();
        push_escaped(&mut text, character);
        text
    };
    if ranges.is_empty() {
        return Some(format!("{{{},{ANY_WIDE}}}", if or_slash { "[ -~]" } else { "[ -.0-~]" }));
    }
    let is_member = |c: &char| ranges.iter().any(|range| range.contains(c)) != negated && (or_slash || *c != '/');
    let mut choices: Vec<String> = (' '..='~').filter(is_member).map(escaped).collect();
    let wide: Vec<char> = ranges.iter().cloned().flatten().filter(|c| !c.is_ascii()).take(WIDE_MEMBERS).collect();
    // Past what can be listed, every wide character counts as a member.
    if negated || wide.len() == WIDE_MEMBERS {
        choices.push(ANY_WIDE.into());
    } else {
        choices.extend(wide.into_iter().map(escaped));
    }
    (!choices.is_empty()).then(|| format!("{{{}}}", choices.join(",")))
}

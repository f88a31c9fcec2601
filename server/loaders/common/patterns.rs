//! Patterns as written in a header, and the syntax that authors bring from other tools.

use super::files::over_limit;
use crate::model::words::{code, grouped};
use crate::model::{Code, Document, Fix};
use crate::syntax::{Span, limits, yaml};

#[derive(Clone)]
pub struct Written {
    pub text: String,
    pub span: Span,
}

impl Written {
    /// A fix that puts `pattern` in its place.
    fn replace(&self, pattern: &str) -> Fix {
        Fix::replace(format!("Write {}", code(pattern)), self.span.clone(), yaml::quote(pattern))
    }
}

/// Syntax that a dialect may lack.
#[derive(Clone, Copy, PartialEq)]
pub enum Slip {
    CurlyQuotes,
    Negation,
    LeadingSlash,
    LeadingDot,
    Climbing,
    TrailingSlash,
    Backslash,
    Extglob,
}

const CURLY_QUOTES: [char; 4] = ['“', '”', '‘', '’'];

impl Slip {
    /// The cause, and the pattern without the slip where there is one.
    fn find(self, pattern: &str) -> Option<(&'static str, Option<String>)> {
        let anchored = |rest: &str| Some(rest.to_owned());
        Some(match self {
            Self::CurlyQuotes if pattern.starts_with(CURLY_QUOTES) => {
                ("curly quotes are part of the pattern", Some(pattern.trim_matches(CURLY_QUOTES).into()))
            }
            Self::Negation if pattern.starts_with('!') => ("a leading `!` excludes nothing here", None),
            Self::LeadingSlash => {
                ("a leading `/` does not mean the project's root here", anchored(pattern.strip_prefix('/')?))
            }
            Self::LeadingDot => ("no path starts with `./`", anchored(pattern.strip_prefix("./")?)),
            Self::Climbing if pattern.starts_with("../") => ("a pattern cannot climb with `../`", None),
            Self::TrailingSlash if pattern.ends_with('/') => {
                ("no file's path ends with `/`", Some(format!("{pattern}**")))
            }
            Self::Backslash if pattern.contains('\\') => {
                let separates = !pattern.contains('/');
                let repaired = pattern.replace('\\', if separates { "/" } else { "" });
                ("a backslash is neither an escape nor a separator here", Some(repaired))
            }
            Self::Extglob if is_extglob(pattern) => ("groups such as `@(a|b)` are not understood", None),
            _ => return None,
        })
    }
}

fn is_extglob(pattern: &str) -> bool {
    pattern.contains(')') && (pattern.contains("!(") || pattern.contains('|') && pattern.contains('('))
}

/// Warns of the first of `slips` in the pattern, and says whether there was one.
pub fn check_slips(document: &mut Document, written: &Written, slips: &[Slip]) -> bool {
    let Some((slip, (cause, mut repaired))) = slips.iter().find_map(|slip| Some((*slip, slip.find(&written.text)?)))
    else {
        return false;
    };
    // One fix mends them all, or the same diagnostic would come back.
    while let Some((_, next)) = repaired.as_ref().and_then(|text| slips.iter().find_map(|slip| slip.find(text))) {
        repaired = next;
    }
    let repaired = repaired.filter(|pattern| !pattern.is_empty());
    let help = match &repaired {
        Some(pattern) => format!("write {}", code(pattern)),
        None => "list only the paths that it should govern, from the project's root".into(),
    };
    let is_plain = !matches!(slip, Slip::LeadingSlash | Slip::Backslash);
    let fix = repaired.map(|pattern| written.replace(&pattern).certain_if(is_plain));
    warn_unsupported(document, written, cause, help, fix);
    true
}

pub fn warn_unsupported(document: &mut Document, written: &Written, cause: &str, help: String, fix: Option<Fix>) {
    let message = format!("{} will not match {} as it was meant: {cause}", document.tool.name, code(&written.text));
    document.warn(Code::UnsupportedGlob, written.span.clone(), message).help(help).fix(fix);
}

/// Refuses the document if its patterns are past our limits, and says whether they are within them.
pub fn within_limits(document: &mut Document, patterns: &[Written]) -> bool {
    if let Some(extra) = patterns.get(limits::PATTERNS) {
        too_many(document, extra);
    } else if let Some(long) = patterns.iter().find(|pattern| pattern.text.len() > limits::PATTERN_BYTES) {
        over_limit(
            document,
            long.span.clone(),
            &format!("{} bytes in a pattern", grouped(limits::PATTERN_BYTES as u64)),
        );
    } else {
        return true;
    }
    false
}

fn too_many(document: &mut Document, at: &Written) {
    over_limit(document, at.span.clone(), &format!("{} patterns in a document", grouped(limits::PATTERNS as u64)));
}

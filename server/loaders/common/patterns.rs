//! Patterns as written in a header, and the syntax that authors bring from other tools.

use super::files::over_limit;
use super::ids::inner_span;
use crate::model::words::{code, grouped};
use crate::model::{Code, Diagnostic, Document, Fix, Severity};
use crate::syntax::glob::{Glob, Pattern, Patterns, expand_braces};
use crate::syntax::{CURLY_QUOTES, Span, limits, trim, yaml};

#[derive(Clone)]
pub struct Written {
    pub text: String,
    pub span: Span,
    pub form: Form,
}

/// What a pattern's span holds, which decides how a fix must write another.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// A whole YAML value.
    Value,
    /// The pattern's own characters, inside a longer value.
    Bare,
    /// Escapes hide where it lies.
    Unknown,
}

impl Written {
    pub fn value(text: &str, span: Span) -> Self {
        Self { text: text.to_owned(), span, form: Form::Value }
    }

    /// The `parts` of `value`, a string that stands at `span` in `text`. Blank parts are dropped.
    pub fn parts(text: &str, span: Span, value: &str, parts: Vec<Span>) -> Vec<Self> {
        let start = inner_span(text, span.clone(), value).map(|inner| inner.start);
        let parts = parts.into_iter().map(|part| trim(value, part)).filter(|part| !part.is_empty());
        parts
            .map(|part| match start {
                Some(start) => {
                    Self { span: start + part.start..start + part.end, text: value[part].into(), form: Form::Bare }
                }
                None => Self { span: span.clone(), text: value[part].into(), form: Form::Unknown },
            })
            .collect()
    }

    /// A fix that puts `pattern` in its place.
    pub fn replace(&self, pattern: &str) -> Option<Fix> {
        let text = match self.form {
            Form::Value => yaml::quote(pattern),
            Form::Bare if !pattern.contains('\\') => pattern.to_owned(),
            _ => return None,
        };
        Some(Fix::replace(format!("Write {}", code(pattern)), self.span.clone(), text))
    }
}

/// What a dialect lacks.
pub struct Lacks {
    pub slips: &'static [Slip],
    /// What ties a pattern to its base folder.
    pub anchor: &'static str,
    /// A hint where the tool's matcher is known only from reports.
    pub severity: Severity,
}

/// Syntax that a dialect may lack.
#[derive(Clone, Copy, PartialEq)]
pub enum Slip {
    CurlyQuotes,
    /// A quote or a comment that a lenient reader left in.
    Leftovers,
    Negation,
    LeadingSlash,
    LeadingDot,
    Climbing,
    TrailingSlash,
    Backslash,
    Extglob,
    /// In a dialect where a backslash escapes.
    WindowsPath,
    /// In a dialect with sets of characters.
    RouteFolder,
    NegatedClass,
}

impl Slip {
    /// For a dialect that takes none of gitignore's liberties.
    pub const OF_PLAIN_GLOBS: &[Self] = &[
        Self::CurlyQuotes,
        Self::Leftovers,
        Self::Negation,
        Self::LeadingSlash,
        Self::LeadingDot,
        Self::Climbing,
        Self::Backslash,
        Self::TrailingSlash,
        Self::Extglob,
    ];

    /// The cause, and the pattern without the slip where there is one.
    fn find(self, pattern: &str, anchor: &str) -> Option<(&'static str, Option<String>)> {
        let anchored = |rest: &str| Some([anchor, rest].concat());
        Some(match self {
            Self::CurlyQuotes if pattern.starts_with(CURLY_QUOTES) => {
                ("curly quotes are part of the pattern", Some(pattern.trim_matches(CURLY_QUOTES).into()))
            }
            Self::Leftovers if pattern.contains(" #") => (
                "the comment is read as part of the pattern",
                pattern.split(" #").next().map(|bare| bare.trim().trim_matches(['"', '\'']).into()),
            ),
            Self::Leftovers if pattern.contains('"') || pattern.starts_with('\'') || pattern.ends_with('\'') => {
                ("a quote is read as part of the pattern, since the patterns are not one string", None)
            }
            Self::Negation if pattern.starts_with('!') => ("a leading `!` excludes nothing here", None),
            Self::LeadingSlash => {
                ("a leading `/` does not mean the project's root here", anchored(pattern.strip_prefix('/')?))
            }
            Self::LeadingDot => ("no path starts with `./`", anchored(pattern.strip_prefix("./")?)),
            Self::Climbing if pattern.starts_with("../") => ("a pattern cannot climb with `../`", None),
            Self::TrailingSlash if pattern.ends_with('/') => (
                "no file's path ends with `/`",
                Some(format!("{}/**", pattern.trim_end_matches('/').trim_end_matches("/**"))),
            ),
            Self::Backslash if pattern.contains('\\') => {
                let separates = !pattern.contains('/');
                let repaired = pattern.replace('\\', if separates { "/" } else { "" });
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
                ("a backslash does not separate folders", Some(pattern.replace('\\', "/")))
            }
            Self::RouteFolder if pattern.split('/').any(names_route) => {
                let literal = |segment: &str| {
                    if names_route(segment) { segment.replace(['[', ']'], "?") } else { segment.into() }
                };
                (
                    "brackets match one of the characters between them",
                    Some(pattern.split('/').map(literal).collect::<Vec<_>>().join("/")),
                )
            }
            Self::NegatedClass if pattern.contains("[!") || pattern.contains("[^") => {
                ("`[!a]` and `[^a]` do not negate here", None)
            }
            _ => return None,
        })
    }
}

fn is_extglob(pattern: &str) -> bool {
    pattern.contains(')') && (pattern.contains("!(") || pattern.contains('|') && pattern.contains('('))
}

/// A segment such as `[id]`: as a set of letters it would be an odd thing to ask for.
fn names_route(segment: &str) -> bool {
    let inner = segment.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    inner.is_some_and(|inner| inner.len() > 1 && inner.chars().all(|c| c.is_ascii_alphabetic() || "._[]".contains(c)))
}

/// Reports the first slip in the pattern, and says whether there was one.
pub fn check_slips(document: &mut Document, written: &Written, lacks: &Lacks) -> bool {
    let find = |pattern: &str| lacks.slips.iter().find_map(|slip| Some((*slip, slip.find(pattern, lacks.anchor)?)));
    let Some((slip, (cause, mut repaired))) = find(&written.text) else { return false };
    // One fix mends them all, or the same diagnostic would come back.
    for _ in lacks.slips {
        repaired = repaired.and_then(|text| find(&text).map_or(Some(text), |(_, (_, next))| next));
    }
    let repaired = repaired.filter(|pattern| !pattern.is_empty() && find(pattern).is_none());
    let help = match &repaired {
        Some(pattern) => format!("write {}", code(pattern)),
        None => "list only the paths that it should govern, from the project's root".into(),
    };
    let is_plain = lacks.severity == Severity::Warning
        && matches!(slip, Slip::CurlyQuotes | Slip::LeadingDot | Slip::TrailingSlash);
    let fix = repaired.and_then(|pattern| written.replace(&pattern)).map(|fix| fix.certain_if(is_plain));
    report_unsupported(document, written, lacks.severity, cause).help(help).fix(fix);
    true
}

pub fn report_unsupported<'a>(
    document: &'a mut Document,
    written: &Written,
    severity: Severity,
    cause: &str,
) -> &'a mut Diagnostic {
    let certainty = if severity == Severity::Warning { "will" } else { "may" };
    let message =
        format!("{} {certainty} not match {} as it was meant: {cause}", document.tool.name, code(&written.text));
    document.report(severity, Code::UnsupportedGlob, written.span.clone(), message)
}

/// Checks the patterns, expands their braces and compiles each expansion. Past a limit it refuses the document.
pub fn compile(
    document: &mut Document,
    written: Vec<Written>,
    lacks: &Lacks,
    globs: impl Fn(&str) -> Vec<Glob>,
) -> Option<Patterns> {
    let mut room = within_limits(document, &written).then_some(limits::PATTERNS)?;
    let mut items = Vec::new();
    for pattern in written {
        let Some(expanded) = expand_braces(&pattern.text, room) else {
            too_many(document, &pattern);
            return None;
        };
        room -= expanded.len();
        check_slips(document, &pattern, lacks);
        items.push(Pattern::new(&pattern.text, pattern.span, expanded.iter().flat_map(|text| globs(text)).collect()));
    }
    Some(Patterns::any_of(items))
}

/// Whether a value, whatever its quotes and brackets, asks for no file in particular.
pub fn scopes_nothing(value: &str) -> bool {
    value.chars().all(|c| "*/\"'[]-".contains(c) || c.is_whitespace())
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

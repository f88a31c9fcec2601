//! Checks and compiles the patterns in front matter, in each tool's glob dialect.

use super::files::mark_over_whichrules_limit;
use super::ids::find_value_within_span;
use crate::model::words::{code, with_thousands_commas};
use crate::model::{Code, Diagnostic, Document, Fix, Severity};
use crate::syntax::glob::{
    Dialect, Glob, Pattern, PatternEffect, Patterns, expand_braces, expand_braces_with_commas, expand_unnested_braces,
    extglobs_as_braces, split_commas,
};
use crate::syntax::{CURLY_QUOTES, Span, limits, lines, path, trim, yaml};

pub use super::pattern_mistakes::Mistake;

/// How a tool matches patterns.
pub struct GlobDialect {
    /// The wildcard syntax, such as whether there are character classes and escapes.
    pub syntax: Dialect,
    pub anchoring: Anchoring,
    pub braces: Braces,
    /// The kinds of syntax that the tool does not read as authors intend, in the order in which they are checked.
    pub mistakes: &'static [Mistake],
    /// The severity of those mistakes. It is a hint if we have not seen the source of the tool's matcher.
    pub severity: Severity,
}

/// What `{a,b}` means.
#[derive(Clone, Copy, PartialEq)]
pub enum Braces {
    /// The braces are ordinary characters.
    Literal,
    /// The group expands to both alternatives, and may contain further groups.
    Nested,
    /// The group expands to both alternatives, and ends at the first `}`.
    Flat,
}

/// The point in a file's path from which a pattern must match.
#[derive(Clone, Copy, PartialEq)]
pub enum Anchoring {
    /// At the folder that the rule belongs to.
    Folder,
    /// At the rule's folder or at the root, when it is not known which the tool uses.
    FolderOrRoot,
    /// Anywhere in the absolute path.
    AnyDepth,
    /// As in a gitignore file.
    Gitignore,
    /// At the project root if the pattern has a `/`, and otherwise on the file name alone. A leading `!` selects all
    /// other files. The tool's spec must also set `patterns_are_root_relative`.
    RootOrName,
    /// At the root, as in the JavaScript library picomatch: `@(a|b)` is supported, and a character class also matches
    /// its own literal text. A leading `!` selects all other files.
    Picomatch,
    /// At the start of the absolute path, or on the file's name alone.
    AbsolutePathOrFileName,
}

impl GlobDialect {
    /// The dialect of a tool whose matcher is unknown. A bare name is assumed to match at any depth.
    pub const UNKNOWN: Self = Self {
        syntax: Dialect::PLAIN,
        anchoring: Anchoring::RootOrName,
        braces: Braces::Nested,
        mistakes: &[
            Mistake::CurlyQuotes,
            Mistake::LeftoverQuoteOrComment,
            Mistake::LeadingSlash,
            Mistake::LeadingParentFolder,
            Mistake::Backslash,
            Mistake::TrailingSlash,
        ],
        severity: Severity::Hint,
    };

    /// Compiles a pattern whose braces are already expanded, for a rule of `folder`.
    pub fn globs(&self, pattern: &str, folder: &str) -> Vec<Glob> {
        let glob = |pattern: &str| Glob::new(pattern, self.syntax);
        match self.anchoring {
            Anchoring::Folder => vec![glob(pattern)],
            Anchoring::FolderOrRoot => {
                let from_root = path::relative(folder, pattern).filter(|_| !folder.is_empty());
                [pattern].into_iter().chain(from_root).map(glob).collect()
            }
            Anchoring::AnyDepth if pattern.starts_with('/') && !starts_with_globstar(pattern) => Vec::new(),
            Anchoring::AnyDepth => {
                // Leading `*/` and `**/` can match the project's folder and those above it, so they are dropped.
                let mut rest = pattern.trim_start_matches('/');
                while let Some(shorter) = rest.strip_prefix("**/").or_else(|| rest.strip_prefix("*/")) {
                    rest = shorter;
                }
                // `a/**` also matches a file named `a`.
                let variants = [rest].into_iter().chain(rest.strip_suffix("/**"));
                variants.map(|variant| glob(&format!("**/{variant}"))).collect()
            }
            Anchoring::Gitignore => vec![Glob::gitignore(pattern, self.syntax)],
            Anchoring::RootOrName => match pattern.strip_prefix("./").unwrap_or(pattern) {
                name if !name.contains('/') => vec![glob(&format!("**/{name}"))],
                from_root => vec![glob(from_root)],
            },
            Anchoring::AbsolutePathOrFileName if !pattern.contains('/') => vec![glob(&format!("**/{pattern}"))],
            Anchoring::AbsolutePathOrFileName => {
                pattern.starts_with("**/").then(|| glob(pattern)).into_iter().collect()
            }
            Anchoring::Picomatch => {
                let pattern = pattern.strip_prefix("./").unwrap_or(pattern).replace("[!", "[\\!");
                let with_literal_brackets =
                    (pattern.contains('[') && !pattern.contains(['\\', '^', '-'])).then(|| pattern.replace('[', "\\["));
                // `a/**` also matches a file named `a`.
                let folder = pattern.strip_suffix("/**").filter(|folder| !folder.ends_with('*'));
                [Some(pattern.as_str()), with_literal_brackets.as_deref(), folder]
                    .into_iter()
                    .flatten()
                    .map(glob)
                    .collect()
            }
        }
    }
}

/// Whether the first segment after the leading `/` is `**`, so that the pattern can match below any folder.
fn starts_with_globstar(absolute_pattern: &str) -> bool {
    absolute_pattern == "/**" || absolute_pattern.starts_with("/**/")
}

/// A pattern as it is written in a document, with its location.
#[derive(Clone)]
pub struct WrittenPattern {
    pub text: String,
    pub span: Span,
    span_content: SpanContent,
}

/// What a pattern's span contains, which determines how a fix must write a replacement.
#[derive(Clone, PartialEq)]
enum SpanContent {
    /// A whole YAML value.
    Value,
    /// The pattern's own characters, inside a longer value.
    Substring,
    /// The pattern's own characters, inside a longer value that is enclosed in curly quotes. The span is that value's.
    InCurlyQuotes(Span),
    /// The exact location is unknown, because of escapes or folded lines.
    Unknown,
}

impl WrittenPattern {
    /// Creates a pattern from a whole YAML value, which is at `span` in `text`.
    pub fn from_yaml_value(text: &str, pattern: &str, span: Span) -> Self {
        let span_content = match yaml::is_block_text(text, &span) {
            false => SpanContent::Value,
            true if text[span.clone()] == *pattern => SpanContent::Substring,
            true => SpanContent::Unknown,
        };
        Self {
            text: pattern.to_owned(),
            span,
            span_content,
        }
    }

    /// Creates a pattern for each of the `parts` of `value`, a string at `span` in `text`. Blank parts are dropped.
    pub fn from_spans_within_value(text: &str, span: Span, value: &str, parts: Vec<Span>) -> Vec<Self> {
        let value_start = find_value_within_span(text, span.clone(), value.trim_end()).map(|inner| inner.start);
        let inside_curly = text[span.clone()]
            .strip_prefix(CURLY_QUOTES)
            .and_then(|rest| rest.strip_suffix(CURLY_QUOTES));
        let is_enclosed =
            inside_curly.is_some_and(|inner| !inner.contains(CURLY_QUOTES)) && !yaml::is_block_text(text, &span);
        let span_content = if is_enclosed {
            SpanContent::InCurlyQuotes(span.clone())
        } else {
            SpanContent::Substring
        };
        let parts = parts
            .into_iter()
            .map(|part| trim(value, part))
            .filter(|part| !part.is_empty());
        // If the value is wrapped over several lines, it is not found as a whole, so each part is searched for in turn.
        let mut unsearched = span.clone();
        let to_pattern = |part: Span| {
            let span_by_offset = value_start.map(|value_start| value_start + part.start..value_start + part.end);
            let part_span =
                span_by_offset.or_else(|| find_value_within_span(text, unsearched.clone(), &value[part.clone()]));
            unsearched.start = part_span
                .as_ref()
                .map_or(unsearched.end, |part_span| part_span.end.min(unsearched.end));
            Self {
                span_content: part_span
                    .as_ref()
                    .map_or(SpanContent::Unknown, |_| span_content.clone()),
                span: part_span.unwrap_or(span.clone()),
                text: value[part].into(),
            }
        };
        parts.map(to_pattern).collect()
    }

    /// Returns a fix that replaces this pattern with `pattern`, if that can be written safely.
    pub fn replacement_fix(&self, pattern: &str) -> Option<Fix> {
        let text = match self.span_content {
            SpanContent::Value => yaml::quote(pattern),
            SpanContent::Substring | SpanContent::InCurlyQuotes(_) if !pattern.contains('\\') => pattern.to_owned(),
            _ => return None,
        };
        Some(Fix::replace(
            format!("Write {}", code(pattern)),
            self.span.clone(),
            text,
        ))
    }
}

/// Reports the first mistake in the pattern, and returns whether there was one.
pub fn check_mistakes(document: &mut Document, written: &WrittenPattern, dialect: &GlobDialect) -> bool {
    // The prefix that ties a corrected pattern to the project root.
    let anchor = if dialect.anchoring == Anchoring::Gitignore {
        "/"
    } else {
        ""
    };
    let find_mistake = |pattern: &str| {
        let is_harmless = |mistake: &&Mistake| {
            **mistake == Mistake::LeadingSlash
                && dialect.anchoring == Anchoring::AnyDepth
                && starts_with_globstar(pattern)
        };
        dialect
            .mistakes
            .iter()
            .filter(|mistake| !is_harmless(mistake))
            .find_map(|mistake| Some((*mistake, mistake.find(pattern, anchor)?)))
    };
    let Some((mistake, (cause, mut repaired))) = find_mistake(&written.text) else {
        return false;
    };
    if let (Mistake::CurlyQuotes, SpanContent::InCurlyQuotes(value)) = (mistake, &written.span_content) {
        // The two quotes are one problem, which is reported at the opening quote.
        if written.span.start == value.start {
            let with_straight_quotes = yaml::quote(document.text()[value.clone()].trim_matches(CURLY_QUOTES));
            let fix = Fix::replace("Make the quotes straight", value.clone(), &with_straight_quotes);
            report_unsupported(document, written, dialect.severity, cause)
                .help(format!("write {}", code(&with_straight_quotes)))
                .fix(fix.safe_without_asking_if(dialect.severity == Severity::Warning));
        }
        return true;
    }
    // Repair the remaining mistakes too, one in each round, or the diagnostic would come back after the fix.
    for _ in dialect.mistakes {
        repaired = repaired.and_then(|text| find_mistake(&text).map_or(Some(text), |(_, (_, next))| next));
    }
    let repaired = repaired.filter(|pattern| !pattern.is_empty() && find_mistake(pattern).is_none());
    let help = match &repaired {
        Some(pattern) => format!("write {}", code(pattern)),
        None => "list only the paths that it should apply to, from the project's root".into(),
    };
    let is_fix_certain = dialect.severity == Severity::Warning
        && matches!(
            mistake,
            Mistake::CurlyQuotes | Mistake::LeadingDot | Mistake::TrailingSlash
        );
    let fix = repaired
        .and_then(|pattern| written.replacement_fix(&pattern))
        .map(|fix| fix.safe_without_asking_if(is_fix_certain));
    report_unsupported(document, written, dialect.severity, cause)
        .help(help)
        .fix(fix);
    true
}

/// Reports a list item that is meant as several patterns, but uses braces or commas that the tool takes literally.
fn check_alternatives(document: &mut Document, pattern: &WrittenPattern, dialect: &GlobDialect) {
    const MAX_ALTERNATIVES_IN_FIX: usize = 32;
    let group = pattern.text.split_once('{').and_then(|(_, rest)| rest.rsplit_once('}'));
    let has_braces = dialect.braces == Braces::Literal && group.is_some_and(|(inner, _)| inner.contains(','));
    let parts: Vec<&str> = split_commas(&pattern.text)
        .into_iter()
        .map(|part| pattern.text[part].trim())
        .collect();
    let has_commas =
        pattern.span_content == SpanContent::Value && parts.len() > 1 && parts.iter().all(|part| part.contains('*'));
    if !has_braces && !has_commas {
        return;
    }
    let parts = if has_commas { parts } else { vec![&pattern.text[..]] };
    let expanded: Option<Vec<_>> = parts
        .into_iter()
        .map(|part| expand_braces(part, MAX_ALTERNATIVES_IN_FIX))
        .collect();
    let text = document.text();
    let fix = expanded
        .filter(|_| pattern.span_content == SpanContent::Value)
        .map(|expanded| {
            let line_prefix = &text[lines::line_at(text, pattern.span.start).start..pattern.span.start];
            let separator = if line_prefix.trim() == "-" {
                [lines::line_ending(text), line_prefix].concat()
            } else {
                ", ".into()
            };
            let items: Vec<_> = expanded.iter().flatten().map(|item| yaml::quote(item)).collect();
            Fix::replace("List each alternative", pattern.span.clone(), items.join(&separator))
        });
    let cause = if has_braces {
        "braces are literal here"
    } else {
        "a comma does not separate patterns here"
    };
    report_unsupported(document, pattern, dialect.severity, cause)
        .help("list each alternative as a pattern of its own")
        .fix(fix);
}

/// Reports that the tool does not match the pattern as its author intended, because of `cause`.
pub fn report_unsupported<'a>(
    document: &'a mut Document,
    written: &WrittenPattern,
    severity: Severity,
    cause: &str,
) -> &'a mut Diagnostic {
    let certainty = if severity == Severity::Warning { "will" } else { "may" };
    let message = format!(
        "{} {certainty} not match {} as it was meant: {cause}",
        document.tool.name,
        code(&written.text)
    );
    document.report(severity, Code::UnsupportedGlob, written.span.clone(), message)
}

/// Checks and compiles the patterns, and limits the document to the files that they match.
///
/// If the patterns exceed one of whichrules's limits, reports that instead.
pub fn set_scope(document: &mut Document, written_patterns: Vec<WrittenPattern>, dialect: &GlobDialect) {
    if !within_limits(document, &written_patterns) {
        return;
    }
    let mut patterns_left = limits::PATTERNS;
    let mut items = Vec::new();
    for pattern in written_patterns {
        let may_negate = matches!(dialect.anchoring, Anchoring::RootOrName | Anchoring::Picomatch);
        let without_negation = pattern.text.strip_prefix('!').filter(|_| may_negate);
        let text = without_negation.unwrap_or(&pattern.text);
        let expanded = match dialect.braces {
            Braces::Literal => Some(vec![text.to_owned()]),
            Braces::Nested if dialect.anchoring == Anchoring::Picomatch => {
                expand_braces_with_commas(&extglobs_as_braces(text), patterns_left)
            }
            Braces::Nested => expand_braces(text, patterns_left),
            Braces::Flat => expand_unnested_braces(text, patterns_left),
        };
        let Some(expanded) = expanded else {
            return report_too_many_patterns(document, &pattern);
        };
        patterns_left = patterns_left.saturating_sub(expanded.len());
        if !check_mistakes(document, &pattern, dialect) {
            check_alternatives(document, &pattern, dialect);
        }
        let globs = |text: &String| match without_negation {
            // `!p` selects a file unless `p` matches both its path and its name.
            Some(_) if dialect.anchoring == Anchoring::RootOrName => {
                let can_match_name = !text.trim_start_matches("**/").contains('/');
                can_match_name
                    .then(|| Glob::new(text, dialect.syntax))
                    .into_iter()
                    .collect()
            }
            _ => dialect.globs(text, document.scope.folder()),
        };
        let compiled = Pattern::new(
            &pattern.text,
            pattern.span.clone(),
            expanded.iter().flat_map(globs).collect(),
        );
        items.push(if without_negation.is_some() {
            Pattern {
                effect: PatternEffect::SelectsNonMatching,
                literal_folder: String::new(),
                ..compiled
            }
        } else {
            compiled
        });
        if without_negation.is_some() && !dialect.mistakes.is_empty() {
            let message = format!(
                "{} excludes nothing with {}: the pattern matches nearly every other file",
                document.tool.name,
                code(&pattern.text)
            );
            document
                .report(dialect.severity, Code::UnsupportedGlob, pattern.span, message)
                .help("remove it, and list the files that the rule is for");
        }
    }
    document.scope.set_patterns(Some(Patterns {
        items,
        like_gitignore: dialect.anchoring == Anchoring::Gitignore,
    }));
}

/// Whether a value is empty or only wildcards, ignoring quotes and brackets, and so selects no particular files.
pub fn is_empty_or_only_wildcards(value: &str) -> bool {
    value.chars().all(|c| "*/\"'[]-".contains(c) || c.is_whitespace())
}

/// Returns whether the patterns are within whichrules's limits. If not, marks the document uncertain.
pub fn within_limits(document: &mut Document, patterns: &[WrittenPattern]) -> bool {
    if let Some(extra) = patterns.get(limits::PATTERNS) {
        report_too_many_patterns(document, extra);
    } else if let Some(long) = patterns
        .iter()
        .find(|pattern| pattern.text.len() > limits::PATTERN_BYTES)
    {
        mark_over_whichrules_limit(
            document,
            long.span.clone(),
            &format!(
                "{} bytes in a pattern",
                with_thousands_commas(limits::PATTERN_BYTES as u64)
            ),
        );
    } else {
        return true;
    }
    false
}

fn report_too_many_patterns(document: &mut Document, first_excess_pattern: &WrittenPattern) {
    mark_over_whichrules_limit(
        document,
        first_excess_pattern.span.clone(),
        &format!(
            "{} patterns in a document",
            with_thousands_commas(limits::PATTERNS as u64)
        ),
    );
}

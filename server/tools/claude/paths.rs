//! Reads a Claude Code rule's `paths`, which are parsed as YAML (repaired first, if it is invalid) and matched as in
//! `.gitignore`.

use crate::model::words::code;
use crate::model::{Code, Document, Fix, Format, Key, Kind, Message, Schema, Severity, Unscoped, Values};
use crate::syntax::glob::{
    Dialect, Pattern, PatternEffect, Patterns, expand_braces, split_commas, trim_brace_alternatives,
};
use crate::syntax::line_shapes::{line_shapes, unquoted};
use crate::syntax::node::{Field, Node, SyntaxError, Value};
use crate::syntax::{Span, front_matter, yaml};
use crate::tools::readers::pattern_mistakes::Mistake;
use crate::tools::readers::patterns::{self, Anchoring, Braces, GlobDialect, WrittenPattern};
use crate::tools::readers::{front_matter_mistakes, lenient_front_matter};

pub static SCHEMA: Schema = Schema {
    title: "Claude Code rule",
    format: Format::FrontMatter,
    keys: &[Key::list(
        "paths",
        Values::Patterns,
        "The rule loads when Claude Code reads, writes or edits a matching file. Patterns match as in `.gitignore`, in \
         any letter case, so `*.ts` and `src/**` match at any depth. Without `paths`, a rule always loads.",
    )
    .required()
    .aliases(front_matter_mistakes::SCOPING_KEYS)],
};

pub const DIALECT: GlobDialect = GlobDialect {
    syntax: Dialect {
        negated_classes: false,
        ignore_case: true,
        ..Dialect::SHELL
    },
    anchoring: Anchoring::Gitignore,
    braces: Braces::Nested,
    severity: Severity::Warning,
    mistakes: &[
        Mistake::CurlyQuotes,
        Mistake::Leftovers,
        Mistake::LeadingDot,
        Mistake::Climbing,
        Mistake::WindowsPath,
        Mistake::Extglob,
        Mistake::RouteFolder,
        Mistake::NegatedClass,
        Mistake::Separators,
    ],
};
/// The most patterns that brace expansion may produce. Past this limit, a pattern's braces are literal characters.
const MAX_EXPANSIONS: usize = 1000;

/// Sets the document's scope from its front matter, if it has any.
pub fn read(document: &mut Document) {
    let earlier_findings = document.diagnostics.len();
    match lenient_front_matter::patterns_field(document, &SCHEMA, parse_up_to_dashes) {
        Some((field, header)) => {
            report_cut_patterns(document, &field, header.clone());
            read_field(document, &field, header);
        }
        None => report_paths_lost_to_dashes(document, earlier_findings),
    }
}

/// Returns the offset of a `---` inside the front matter, where Claude Code ends it before the closing line.
pub fn early_end(text: &str, header: Span) -> Option<usize> {
    text[header.clone()].find("---").map(|at| header.start + at)
}

fn parse_up_to_dashes(text: &str, header: Span) -> Result<Node, SyntaxError> {
    parse(
        text,
        header.start..early_end(text, header.clone()).unwrap_or(header.end),
    )
}

/// Reports patterns that are lost to a `---` among them, as in a comment that divides a list.
fn report_cut_patterns(rule: &mut Document, parsed_field: &Field, header: Span) {
    let Some(at) = early_end(rule.text(), header.clone()) else {
        return;
    };
    let values = |node: &Node| -> Vec<String> {
        let all = std::iter::once(node).chain(node.items());
        all.filter_map(Node::as_text).map(String::from).collect()
    };
    let uncut_root = parse(rule.text(), header).ok();
    let written = uncut_root.as_ref().and_then(|root| root.get("paths"));
    if written.is_some_and(|written| values(written) != values(&parsed_field.node)) {
        report_dashes(rule, at, "reads no pattern after this");
    }
}

fn report_dashes(rule: &mut Document, at: usize, outcome: &str) {
    let message = Message::new(
        format!("Claude Code {outcome}"),
        "`---` closes the header even in the middle of a line",
    );
    rule.warn(Code::InvalidFrontMatter, at..at + 3, message)
        .help("write another mark in its place");
}

/// Reports a `---` that kept a rule's `paths` from being read. Keeps only the first `earlier_findings` findings,
/// because that `---` also caused the later ones.
fn report_paths_lost_to_dashes(rule: &mut Document, earlier_findings: usize) {
    let text = rule.text();
    let found = front_matter::find(text).filter(|found| {
        found.closing.is_some()
            && front_matter_mistakes::top_keys(text, found.inner.clone()).any(|(key, _)| key == "paths")
    });
    if let Some(at) = found
        .and_then(|found| early_end(text, found.inner))
        .filter(|_| rule.loads())
    {
        rule.diagnostics.truncate(earlier_findings);
        if rule.kind == Kind::Rule {
            rule.scope.set_unscoped(Unscoped::Unparsed);
        }
        report_dashes(rule, at, "loads this rule for every file");
    }
}

/// Checks the patterns of a `paths` field, and sets the document's scope from them.
pub fn read_field(document: &mut Document, field: &Field, header: Span) {
    let Some(source) = document.source.clone() else { return };
    let text = &source.text;
    report_tags(document, text, header);
    let written = lenient_front_matter::written_patterns(document, field);
    if !written.is_empty() && patterns::within_limits(document, &written) {
        check(document, text, &field.node, &written);
        document.scope.set_patterns(compile(written));
    }
}

/// Parses front matter as it is written. Claude Code ignores YAML tags, but rejects one that starts with `!*`.
fn parse_without_repair(text: &str, header: Span) -> Result<Node, SyntaxError> {
    let has_star_tag = |value: &str| {
        value.starts_with("!*") || value.starts_with('[') && (value.starts_with("[!*") || value.contains(", !*"))
    };
    match line_shapes(text, header.clone()).find(|line| has_star_tag(&text[line.value.clone()])) {
        Some(line) => Err(SyntaxError::new(line.value, "an unquoted `!` starts a tag")),
        None => yaml::parse_ignoring_tags(text, header),
    }
}

/// Parses front matter as Claude Code does. If strict YAML fails, it retries with tab indentation as spaces, and with
/// one-line values that contain YAML syntax as plain text.
pub fn parse(text: &str, header: Span) -> Result<Node, SyntaxError> {
    let first_attempt = parse_without_repair(text, header.clone());
    if !first_attempt.as_ref().is_err_and(|error| !error.over_limit) {
        return first_attempt;
    }
    // Each replacement is as long as the text it replaces, so spans stay valid.
    let mut repaired = text[..header.end].to_owned();
    let mut plain_text_spans = Vec::new();
    for line in line_shapes(text, header.clone()) {
        let value = &text[line.value.clone()];
        let needs_quotes = value.contains(|c| "{}[]*&#!|>%@`".contains(c)) || value.contains(": ");
        // With CRLF line endings, these values still fail to parse.
        let fails_with_crlf =
            value.starts_with("!*") || value.starts_with('[') && (!value.ends_with(']') || value.contains("] ["));
        let needs_quotes = needs_quotes && !(fails_with_crlf && text[line.span.end..].starts_with('\r'));
        let is_valid_list =
            value.starts_with('[') && value.ends_with(']') && parse_without_repair(text, line.value.clone()).is_ok();
        if line.indent == 0
            && !line.is_item
            && line.key.is_some()
            && needs_quotes
            && unquoted(value).is_none()
            && !is_valid_list
        {
            repaired.replace_range(line.value.clone(), &"x".repeat(value.len()));
            plain_text_spans.push(line.value);
        }
        repaired.replace_range(line.span.start..line.span.start + line.indent, &" ".repeat(line.indent));
    }
    let mut root = parse_without_repair(&repaired, header)?;
    if let Value::Map(fields) = &mut root.value {
        for field in fields.iter_mut().filter(|field| {
            plain_text_spans
                .binary_search_by_key(&field.node.span.start, |span| span.start)
                .is_ok()
        }) {
            field.node.value = Value::Text(text[field.node.span.clone()].into());
        }
    }
    Ok(root)
}

fn report_tags(document: &mut Document, text: &str, header: Span) {
    let items = front_matter_mistakes::unquoted_patterns(text, header)
        .into_iter()
        .filter(|(line, _)| line.is_item);
    for (_, value) in items.filter(|(_, value)| text[value.clone()].starts_with('!')) {
        let message = "Claude Code loses this pattern: YAML reads an unquoted `!` as a tag".to_owned();
        document
            .warn(Code::MisreadValue, value.clone(), message)
            .help("put the pattern in quotes")
            .fix(front_matter_mistakes::quote(text, value));
    }
}

fn check(document: &mut Document, text: &str, node: &Node, written: &[WrittenPattern]) {
    let raw = &text[node.span.clone()];
    if node.as_text().is_some() && raw.starts_with('[') && raw.ends_with(']') {
        let items = split_commas(&raw[1..raw.len() - 1])
            .into_iter()
            .map(|part| raw[1..][part].trim());
        let list = format!(
            "[{}]",
            items
                .map(|item| yaml::quote(unquoted(item).unwrap_or(item)))
                .collect::<Vec<_>>()
                .join(", ")
        );
        let message =
            "Claude Code takes the brackets as part of the patterns: with unquoted stars this is no list".to_owned();
        let fix = Fix::replace("Put each pattern in quotes", node.span.clone(), &list);
        document
            .warn(Code::MisreadValue, node.span.clone(), message)
            .help(format!("write {}", code(&list)))
            .fix(fix);
    } else if written.iter().all(|pattern| pattern.text.starts_with('!')) {
        patterns::report_unsupported(
            document,
            &written[0],
            Severity::Warning,
            "negations alone match nothing",
        )
        .help("put `**/*.*` before them");
    } else {
        for pattern in written {
            patterns::check_mistakes(document, pattern, &DIALECT);
        }
    }
}

/// Compiles the patterns, or returns `None` if they amount to always loading the rule.
fn compile(written: Vec<WrittenPattern>) -> Option<Patterns> {
    let mut remaining_expansions = MAX_EXPANSIONS;
    let mut matches_every_file = true;
    let mut items = Vec::new();
    for WrittenPattern { text, span, .. } in written {
        let without_negation = text.strip_prefix('!').unwrap_or(&text);
        let expanded = expand_braces(&trim_brace_alternatives(without_negation), remaining_expansions)
            .unwrap_or_else(|| vec![without_negation.to_owned()]);
        remaining_expansions = remaining_expansions.saturating_sub(expanded.len());
        let lines: Vec<_> = expanded
            .iter()
            .map(|line| line.strip_suffix("/**").unwrap_or(line))
            .filter(|line| !line.is_empty())
            .collect();
        matches_every_file &= without_negation == text && lines.iter().all(|line| *line == "**");
        let is_usable = |line: &&str| {
            !line.starts_with('#')
                && line
                    .rfind('[')
                    .is_none_or(|at| line[at..].contains(']') || line[..at].ends_with('\\'))
        };
        let globs = lines
            .into_iter()
            .filter(is_usable)
            .flat_map(|line| DIALECT.globs(line, ""))
            .collect();
        let effect = if without_negation == text {
            PatternEffect::Selects
        } else {
            PatternEffect::Removes
        };
        items.push(Pattern {
            effect,
            ..Pattern::new(&text, span, globs)
        });
    }
    (!matches_every_file).then_some(Patterns {
        items,
        like_gitignore: true,
    })
}

//! Reads a Claude Code rule's `paths`, which are parsed as YAML (repaired first, if it is invalid) and matched as in
//! `.gitignore`.

use super::yaml_repair::parse;
use crate::model::words::code;
use crate::model::{Code, Document, Fix, Format, Key, Kind, Message, Schema, Severity, Unscoped, Values};
use crate::syntax::glob::{
    Dialect, Pattern, PatternEffect, Patterns, expand_braces, split_commas, trim_brace_alternatives,
};
use crate::syntax::node::{Field, Node, SyntaxError};
use crate::syntax::yaml_lines::unquoted;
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

/// How Claude Code matches patterns, and the kinds of unsupported pattern syntax that are reported.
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
        // A quote or comment that the front matter parser leaves in the pattern.
        Mistake::LeftoverQuoteOrComment,
        Mistake::LeadingDot,
        // A leading `../`.
        Mistake::LeadingParentFolder,
        Mistake::WindowsPath,
        Mistake::Extglob,
        // A folder name such as `[id]`, which is read as a character class.
        Mistake::BracketedFolderName,
        Mistake::NegatedClass,
        // Spaces, line breaks or semicolons between patterns, in place of commas.
        Mistake::NonCommaSeparators,
    ],
};
/// The most patterns that brace expansion may produce. Past this limit, a pattern's braces are literal characters.
const MAX_EXPANSIONS: usize = 1000;

/// Sets the document's scope, the files to which it applies, from the `paths` in its front matter.
pub fn read(document: &mut Document) {
    let earlier_diagnostic_count = document.diagnostics.len();
    match lenient_front_matter::patterns_field(document, &SCHEMA, parse_up_to_dashes) {
        Some((field, front_matter_span)) => {
            report_patterns_lost_to_dashes(document, &field, front_matter_span.clone());
            read_field(document, &field, front_matter_span);
        }
        None => report_paths_lost_to_dashes(document, earlier_diagnostic_count),
    }
}

/// Returns the offset of the first `---` inside the front matter. Claude Code ends the front matter there, even in the
/// middle of a line.
pub fn find_dashes_in_front_matter(text: &str, front_matter_span: Span) -> Option<usize> {
    text[front_matter_span.clone()]
        .find("---")
        .map(|at| front_matter_span.start + at)
}

/// Parses the front matter as far as Claude Code reads it, which is up to the first `---`.
fn parse_up_to_dashes(text: &str, front_matter_span: Span) -> Result<Node, SyntaxError> {
    parse(
        text,
        front_matter_span.start
            ..find_dashes_in_front_matter(text, front_matter_span.clone()).unwrap_or(front_matter_span.end),
    )
}

/// Reports a `---` in the middle of the patterns, as in the comment `# --- tests`, which hides the later ones.
///
/// `parsed_field` is the `paths` field as Claude Code reads it, up to that `---`.
fn report_patterns_lost_to_dashes(rule: &mut Document, parsed_field: &Field, front_matter_span: Span) {
    let Some(dashes_offset) = find_dashes_in_front_matter(rule.text(), front_matter_span.clone()) else {
        return;
    };
    let pattern_texts = |node: &Node| -> Vec<String> {
        let node_and_items = std::iter::once(node).chain(node.items());
        node_and_items.filter_map(Node::as_text).map(String::from).collect()
    };
    let whole_front_matter = parse(rule.text(), front_matter_span).ok();
    let whole_paths = whole_front_matter.as_ref().and_then(|root| root.get("paths"));
    if whole_paths.is_some_and(|whole_paths| pattern_texts(whole_paths) != pattern_texts(&parsed_field.node)) {
        report_dashes(rule, dashes_offset, "reads no pattern after this");
    }
}

/// Warns about the `---` at `dashes_offset`. `outcome` completes the sentence "Claude Code ...".
fn report_dashes(rule: &mut Document, dashes_offset: usize, outcome: &str) {
    let message = Message::new(
        format!("Claude Code {outcome}"),
        "`---` closes the front matter even in the middle of a line",
    );
    rule.warn(Code::InvalidFrontMatter, dashes_offset..dashes_offset + 3, message)
        .help("replace it with other punctuation");
}

/// Reports a `---` that kept a rule's `paths` from being read. Keeps only the first `earlier_diagnostic_count`
/// diagnostics, because the later ones are side effects of that `---`.
fn report_paths_lost_to_dashes(rule: &mut Document, earlier_diagnostic_count: usize) {
    let text = rule.text();
    let front_matter_with_paths = front_matter::find(text).filter(|found| {
        found.closing.is_some()
            && front_matter_mistakes::top_keys(text, found.inner.clone()).any(|(key, _)| key == "paths")
    });
    if let Some(dashes_offset) = front_matter_with_paths
        .and_then(|found| find_dashes_in_front_matter(text, found.inner))
        .filter(|_| rule.loads())
    {
        rule.diagnostics.truncate(earlier_diagnostic_count);
        if rule.kind == Kind::Rule {
            rule.scope.set_unscoped(Unscoped::Unparsed);
        }
        report_dashes(rule, dashes_offset, "loads this rule for every file");
    }
}

/// Checks the patterns of a `paths` field, and sets the document's scope from them.
pub fn read_field(document: &mut Document, field: &Field, front_matter_span: Span) {
    let Some(source) = document.contents.clone() else {
        return;
    };
    let text = &source.text;
    report_tags(document, text, front_matter_span);
    let written_patterns = lenient_front_matter::written_patterns(document, field);
    if !written_patterns.is_empty() && patterns::within_limits(document, &written_patterns) {
        check_patterns(document, text, &field.node, &written_patterns);
        document.scope.set_patterns(compile_patterns(written_patterns));
    }
}

/// Reports list items that start with an unquoted `!`, which YAML reads as a tag and not as a negated pattern.
fn report_tags(document: &mut Document, text: &str, front_matter_span: Span) {
    let items = front_matter_mistakes::unquoted_patterns(text, front_matter_span)
        .into_iter()
        .filter(|(line, _)| line.is_item);
    for (_, value) in items.filter(|(_, value)| text[value.clone()].starts_with('!')) {
        let message = "Claude Code loses this pattern: YAML reads an unquoted `!` as a tag".to_owned();
        document
            .warn(Code::MisreadValue, value.clone(), message)
            .help("put the pattern in quotes")
            .fix(front_matter_mistakes::quoting_fix(text, value));
    }
}

/// Reports a bracketed list that was read as one string, patterns that are all negated, or else each pattern's own
/// mistakes. `paths_value` is the value of the `paths` field.
fn check_patterns(document: &mut Document, text: &str, paths_value: &Node, written_patterns: &[WrittenPattern]) {
    let source_text = &text[paths_value.span.clone()];
    if paths_value.as_text().is_some() && source_text.starts_with('[') && source_text.ends_with(']') {
        let items = split_commas(&source_text[1..source_text.len() - 1])
            .into_iter()
            .map(|part| source_text[1..][part].trim());
        let quoted_list = format!(
            "[{}]",
            items
                .map(|item| yaml::quote(unquoted(item).unwrap_or(item)))
                .collect::<Vec<_>>()
                .join(", ")
        );
        let message =
            "Claude Code takes the brackets as part of the patterns: with an unquoted `*`, this is not a YAML list"
                .to_owned();
        let fix = Fix::replace("Put each pattern in quotes", paths_value.span.clone(), &quoted_list);
        document
            .warn(Code::MisreadValue, paths_value.span.clone(), message)
            .help(format!("write {}", code(&quoted_list)))
            .fix(fix);
    } else if written_patterns.iter().all(|pattern| pattern.text.starts_with('!')) {
        patterns::report_unsupported(
            document,
            &written_patterns[0],
            Severity::Warning,
            "negations alone match nothing",
        )
        .help("put `**/*.*` before them");
    } else {
        for pattern in written_patterns {
            patterns::check_mistakes(document, pattern, &DIALECT);
        }
    }
}

/// Compiles the patterns. Returns `None` if they are all `**`, which means that the rule always loads.
fn compile_patterns(written_patterns: Vec<WrittenPattern>) -> Option<Patterns> {
    let mut remaining_expansions = MAX_EXPANSIONS;
    let mut matches_every_file = true;
    let mut compiled_patterns = Vec::new();
    for WrittenPattern { text, span, .. } in written_patterns {
        let without_negation = text.strip_prefix('!').unwrap_or(&text);
        let expanded = expand_braces(&trim_brace_alternatives(without_negation), remaining_expansions)
            .unwrap_or_else(|| vec![without_negation.to_owned()]);
        remaining_expansions = remaining_expansions.saturating_sub(expanded.len());
        // Claude Code drops a trailing `/**`, and treats each expanded pattern as a line of a `.gitignore` file.
        let gitignore_lines: Vec<_> = expanded
            .iter()
            .map(|line| line.strip_suffix("/**").unwrap_or(line))
            .filter(|line| !line.is_empty())
            .collect();
        matches_every_file &= without_negation == text && gitignore_lines.iter().all(|line| *line == "**");
        // A line matches nothing if it is a comment, or has a `[` that is neither closed nor escaped.
        let is_usable = |line: &&str| {
            !line.starts_with('#')
                && line.rfind('[').is_none_or(|bracket_offset| {
                    line[bracket_offset..].contains(']') || line[..bracket_offset].ends_with('\\')
                })
        };
        let globs = gitignore_lines
            .into_iter()
            .filter(is_usable)
            // The empty string is the rule's folder, which gitignore matching does not use.
            .flat_map(|line| DIALECT.globs(line, ""))
            .collect();
        let effect = if without_negation == text {
            PatternEffect::Selects
        } else {
            PatternEffect::Removes
        };
        compiled_patterns.push(Pattern {
            effect,
            ..Pattern::new(&text, span, globs)
        });
    }
    (!matches_every_file).then_some(Patterns {
        items: compiled_patterns,
        like_gitignore: true,
    })
}

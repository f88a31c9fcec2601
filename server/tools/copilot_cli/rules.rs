//! Reads a rule's front matter as Copilot does. If the front matter is not valid YAML, the patterns are taken from
//! the line of their key. A rule without a pattern always loads.

use crate::db::View;
use crate::model::{Code, Document, LeftOut, Severity, Unscoped};
use crate::syntax::glob::{Dialect, split_commas};
use crate::syntax::node::{Node, SyntaxError};
use crate::syntax::yaml_lines::unquoted;
use crate::syntax::{Span, front_matter, yaml};
use crate::tools::copilot::scoped;
use crate::tools::readers::files::{leave_out_if_blank, mark_over_whichrules_limit};
use crate::tools::readers::front_matter_format::FrontMatterFormat;
use crate::tools::readers::pattern_mistakes::Mistake;
use crate::tools::readers::patterns::{self, Anchoring, Braces, GlobDialect, WrittenPattern};
use crate::tools::readers::{front_matter_mistakes, lenient_front_matter, skill_metadata};

const PATTERN_KEYS: [&str; 2] = ["applyTo", "paths"];
/// The outcome that a finding states when Copilot reads no pattern from a rule.
const LOADS_FOR_EVERY_FILE: &str = "loads this rule for every file";

/// The front matter format of `*.instructions.md` files. They have the same keys as in VS Code (`scoped::SCHEMA`).
pub static INSTRUCTIONS: FrontMatterFormat = FrontMatterFormat {
    schema: &scoped::SCHEMA,
    dialect: GlobDialect {
        syntax: Dialect {
            classes_match_bytes: true,
            ..Dialect::SHELL
        },
        // A pattern with a `/` is relative to the project root. Any other pattern matches the file name alone.
        anchoring: Anchoring::RootOrName,
        braces: Braces::Nested,
        mistakes: &[
            Mistake::CurlyQuotes,
            // A quote or comment that the front matter parser leaves in the pattern.
            Mistake::LeftoverQuoteOrComment,
            Mistake::LeadingSlash,
            // A leading `../`.
            Mistake::LeadingParentFolder,
            Mistake::TrailingSlash,
            Mistake::WindowsPath,
            Mistake::Extglob,
            // A folder name such as `[id]`, which is read as a character class.
            Mistake::BracketedFolderName,
            // Spaces, line breaks or semicolons between patterns, in place of commas.
            Mistake::NonCommaSeparators,
        ],
        severity: Severity::Warning,
    },
    read: read_rule,
};
/// The format of Claude Code's rules as Copilot reads them.
pub static CLAUDE_RULE: FrontMatterFormat = FrontMatterFormat {
    schema: &scoped::SCHEMA,
    dialect: GlobDialect {
        mistakes: &[],
        ..INSTRUCTIONS.dialect
    },
    read: |view, rule, format| {
        read_rule(view, rule, format);
        // The rule was written for Claude Code, so keep only findings about the whole file, whose span is `0..0`. If
        // the front matter did not parse, keep all findings.
        let is_unparsed = rule.scope.is_unparsed();
        rule.diagnostics
            .retain(|diagnostic| is_unparsed || diagnostic.span == (0..0));
    },
};

/// Renders the front matter of a new rule. With no patterns, the rule applies to every file.
pub fn write_front_matter(patterns: &[String]) -> String {
    let value = if patterns.is_empty() {
        "**".into()
    } else {
        patterns.join(",")
    };
    format!("---\napplyTo: {}\n---\n\n", yaml::quote(&value))
}

/// Limits the rule to the files that its `applyTo` or `paths` matches, and reports patterns that are not read.
fn read_rule(view: &View, rule: &mut Document, format: &FrontMatterFormat) {
    leave_out_if_blank(view, rule);
    let Some(source) = rule.contents.clone() else { return };
    let text = &source.text;
    let Some(found_front_matter) =
        front_matter::find(text).filter(|found_front_matter| found_front_matter.closing.is_some())
    else {
        return front_matter_mistakes::check_misplaced(rule, &PATTERN_KEYS, LOADS_FOR_EVERY_FILE);
    };
    // Copilot sends the front matter along, but it is no part of the rule's text.
    rule.body_start = found_front_matter.body_start;
    rule.scope.set_unscoped(Unscoped::FrontMatterLacksKey("applyTo"));
    let patterns_value = match parse_front_matter(text, found_front_matter.inner.clone()) {
        Err(error) if error.over_limit => return mark_over_whichrules_limit(rule, error.span, &error.message),
        parsed => match parsed
            .ok()
            .and_then(|root| skill_metadata::reject_duplicate_keys(root).ok())
        {
            Some(root) => {
                apply_exclude_agent(rule, &root);
                PATTERN_KEYS.iter().find_map(|key| root.get(key)).cloned()
            }
            None => recover_patterns(rule, text, found_front_matter.inner.clone()),
        },
    };
    let Some(patterns_value) = patterns_value else {
        let inner = &found_front_matter.inner;
        if PATTERN_KEYS
            .iter()
            .any(|key| lenient_front_matter::report_missing_space_after_colon(rule, text, inner.clone(), key))
        {
            return;
        }
        return front_matter_mistakes::warn_about_misnamed_scope_key(
            rule,
            found_front_matter.inner,
            format.schema,
            "applyTo",
            LOADS_FOR_EVERY_FILE,
        );
    };
    let written_patterns: Vec<WrittenPattern> = match patterns_value.as_text() {
        Some(comma_separated) => WrittenPattern::from_spans_within_value(
            text,
            patterns_value.span.clone(),
            comma_separated,
            split_outside_brackets(comma_separated),
        ),
        None => patterns_value
            .texts()
            .filter(|(item, _)| !item.trim().is_empty())
            .map(|(item, span)| WrittenPattern::from_yaml_value(text, item.trim(), span))
            .collect(),
    };
    let matches_every_file = |pattern: &WrittenPattern| ["*", "**", "**/*"].contains(&&*pattern.text);
    if !written_patterns.is_empty() && written_patterns.iter().all(matches_every_file) {
        rule.scope.set_unscoped(Unscoped::EveryFile);
    } else if !written_patterns.is_empty() {
        patterns::set_scope(rule, written_patterns, &format.dialect);
    }
}

/// Parses front matter as YAML in which an unknown tag such as `!a` is ignored, unless a `]` ends the tag.
fn parse_front_matter(text: &str, span: Span) -> Result<Node, SyntaxError> {
    let mut words = text[span.clone()].split_whitespace();
    let is_tag_with_bracket = |(before, tag): (&str, &str)| !before.contains(['"', '\'']) && tag.contains(']');
    if words.any(|word| word.split_once('!').is_some_and(is_tag_with_bracket)) {
        yaml::parse(text, span)
    } else {
        yaml::parse_leniently(text, span)
    }
}

/// Splits a list of patterns at its commas, except at those inside `{}` or `[]`.
fn split_outside_brackets(patterns: &str) -> Vec<Span> {
    let mut parts: Vec<Span> = Vec::new();
    let mut is_in_brackets = false;
    for part in split_commas(patterns) {
        match parts.last_mut().filter(|_| is_in_brackets) {
            Some(last) => last.end = part.end,
            None => parts.push(part.clone()),
        }
        let last_bracket = patterns[part].chars().rfind(|c| "[]".contains(*c));
        is_in_brackets = last_bracket.map_or(is_in_brackets, |bracket| bracket == '[');
    }
    parts
}

/// Recovers the patterns from front matter that is not valid YAML. Only a value on the key's own line is read.
fn recover_patterns(rule: &mut Document, text: &str, front_matter_span: Span) -> Option<Node> {
    let (_, line) =
        front_matter_mistakes::top_keys(text, front_matter_span).find(|(key, _)| PATTERN_KEYS.contains(key))?;
    let value_text = &text[line.value.clone()];
    if value_text.is_empty() {
        rule.scope.set_unscoped(Unscoped::Unparsed);
        let message =
            format!("Copilot {LOADS_FOR_EVERY_FILE}: it cannot read a list from front matter that is not valid YAML");
        rule.warn(Code::MisreadValue, line.span, message)
            .help("put each pattern, and any text with `: ` in it, in quotes, and indent without tabs");
    }
    Some(Node::text(
        line.value.clone(),
        unquoted(value_text).unwrap_or(value_text),
    ))
}

/// Leaves the rule out if its `excludeAgent` names `coding-agent` or `cloud-agent`, which Copilot takes to mean
/// itself.
fn apply_exclude_agent(rule: &mut Document, root: &Node) {
    const KEY: &str = "excludeAgent";
    const AGENTS: &[&str] = &["code-review", "cloud-agent", "coding-agent"];
    let Some(node) = root.get(KEY) else { return };
    skill_metadata::check_value_is_one_of(rule, node, AGENTS, "hides this rule from no agent");
    let mut names = node.as_text().into_iter().chain(node.texts().map(|(name, _)| name));
    if names.any(|name| ["coding-agent", "cloud-agent"].contains(&name)) {
        rule.leave_out(LeftOut::ExcludedBy(KEY));
    }
}

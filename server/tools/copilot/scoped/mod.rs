//! Reads which files a Copilot rule applies to. The front matter is parsed as VS Code parses it: leniently, and keeping
//! the first of two equal keys.

mod misread;

use crate::db::View;
use crate::model::words::code;
use crate::model::{Code, Document, Format, Key, LeftOut, Offer, Schema, Severity, Unscoped, Values};
use crate::syntax::front_matter;
use crate::syntax::glob::{Dialect, split_commas_outside_unnested_brackets};
use crate::syntax::node::{Node, Value};
use crate::syntax::yaml::forgiving::{self, ForgivingParse};
use crate::tools::claude::paths;
use crate::tools::readers::files::mark_over_whichrules_limit;
use crate::tools::readers::front_matter_format::FrontMatterFormat;
use crate::tools::readers::front_matter_mistakes;
use crate::tools::readers::pattern_mistakes::Mistake;
use crate::tools::readers::patterns::{self, Anchoring, Braces, GlobDialect, WrittenPattern};

/// The front matter format of Copilot's own rules, the `*.instructions.md` files.
pub static INSTRUCTIONS: FrontMatterFormat = FrontMatterFormat {
    schema: &SCHEMA,
    dialect: DIALECT,
    read: read_instructions,
};
/// The format of Claude Code's rules as Copilot reads them. Pattern mistakes are not reported, because these rules were
/// written for another matcher.
pub static CLAUDE_RULE: FrontMatterFormat = FrontMatterFormat {
    schema: &paths::SCHEMA,
    dialect: GlobDialect {
        mistakes: &[],
        ..DIALECT
    },
    read: read_claude_rule,
};

pub static SCHEMA: Schema = Schema {
    title: "Copilot instructions",
    format: Format::FrontMatter,
    keys: &[
        Key::one(
            "applyTo",
            Values::Patterns,
            "One string of patterns, separated by commas. The file loads when the agent reads a matching file, and with \
             `**` always.",
        )
        .required()
        .aliases(front_matter_mistakes::SCOPING_KEYS),
        Key::one(
            "description",
            Values::Text,
            "Shown to the model, which may then ask for the file.",
        ),
        Key::one("name", Values::Text, "The name that VS Code shows."),
        Key::one(
            "excludeAgent",
            Values::OneOf(&["code-review", "cloud-agent"]),
            "Hides it from one of GitHub's hosted features.",
        ),
    ],
};

/// How VS Code matches patterns, and the kinds of unsupported pattern syntax that are reported.
const DIALECT: GlobDialect = GlobDialect {
    syntax: Dialect {
        escapes: false,
        ignore_case: true,
        ..Dialect::SHELL
    },
    anchoring: Anchoring::AnyDepth,
    // Braces do not nest: a group ends at the first `}`.
    braces: Braces::Flat,
    severity: Severity::Warning,
    mistakes: &[
        Mistake::CurlyQuotes,
        // A quote or comment that the front matter parser leaves in the pattern.
        Mistake::LeftoverQuoteOrComment,
        Mistake::Negation,
        Mistake::LeadingSlash,
        Mistake::LeadingDot,
        // A leading `../`.
        Mistake::LeadingParentFolder,
        Mistake::Backslash,
        Mistake::TrailingSlash,
        Mistake::Extglob,
        // A folder name such as `[id]`, which is read as a character class.
        Mistake::BracketedFolderName,
        Mistake::SpaceInBraces,
        // Nested or unbalanced braces.
        Mistake::OddBraces,
        // Spaces, line breaks or semicolons between patterns, in place of commas.
        Mistake::NonCommaSeparators,
    ],
};

/// Renders the front matter of a new rule. With no patterns, the rule applies to every file.
pub fn write_front_matter(patterns: &[String]) -> String {
    let value = if patterns.is_empty() {
        "**".into()
    } else {
        patterns.join(",")
    };
    format!("---\napplyTo: \"{value}\"\n---\n\n")
}

/// Reads and checks the `applyTo` patterns of an `*.instructions.md` file.
fn read_instructions(view: &View, document: &mut Document, format: &FrontMatterFormat) {
    let Some(found_front_matter) = front_matter::find(document.text()) else {
        front_matter_mistakes::check_misplaced(document, &["applyTo"], misread::NEVER_ATTACHES);
        misread::check_no_pattern_or_description(document);
        return apply_patterns(document, Vec::new(), format);
    };
    if found_front_matter.closing.is_none() {
        let message = "Copilot Local (legacy) gets no text from this file: its front matter is never closed, so the whole file is read as front matter";
        document
            .warn(
                Code::InvalidFrontMatter,
                found_front_matter.opening.clone(),
                message.to_owned(),
            )
            .help("end the front matter with a `---` line");
    }
    let Some(parsed) = read_front_matter(document, &found_front_matter) else {
        return;
    };
    let apply_to = first_value(&parsed, "applyTo");
    match apply_to {
        Some(apply_to) => misread::check_value(document, &parsed, apply_to, found_front_matter.inner.end),
        // `check_unread_key` returns true if it reported an `applyTo` that the parser missed.
        None if misread::check_unread_key(document, &parsed, found_front_matter.inner.clone()) => {}
        None => front_matter_mistakes::warn_about_misnamed_scope_key(
            document,
            found_front_matter.inner,
            &SCHEMA,
            "applyTo",
            misread::NEVER_ATTACHES,
        ),
    }
    let written_patterns = apply_to.map_or(Vec::new(), |apply_to| split_patterns(document, apply_to));
    if written_patterns.is_empty() && first_value(&parsed, "description").is_none() {
        misread::check_no_pattern_or_description(document);
    }
    for folder_pattern in written_patterns.iter().filter(|pattern| {
        !pattern.text.ends_with('/') && !pattern.text.starts_with(['.', '/']) && view.is_folder(&pattern.text)
    }) {
        let help = format!("write {}", code(&format!("{}/**", folder_pattern.text)));
        patterns::report_unsupported(
            document,
            folder_pattern,
            Severity::Warning,
            "a folder's name does not match what is in it",
        )
        .help(help)
        .fix(folder_pattern.replacement_fix(&format!("{}/**", folder_pattern.text)));
    }
    apply_patterns(document, written_patterns, format);
}

/// Reads the `paths` of a rule in `.claude/rules`. Without `paths`, the rule applies to every file.
fn read_claude_rule(_: &View, document: &mut Document, format: &FrontMatterFormat) {
    let parsed = front_matter::find(document.text()).and_then(|found| read_front_matter(document, &found));
    match parsed.as_ref().and_then(|parsed| first_value(parsed, "paths")) {
        Some(value) if !matches!(value.value, Value::Map(_)) => {
            // VS Code joins a list before splitting it, so an unclosed brace merges the later items into one pattern.
            let texts = std::iter::once(value).chain(value.items()).filter_map(Node::as_text);
            let joined = texts.collect::<Vec<_>>().join(", ");
            let written_patterns = WrittenPattern::from_spans_within_value(
                document.text(),
                value.span.clone(),
                &joined,
                split_commas_outside_unnested_brackets(&joined),
            );
            apply_patterns(document, written_patterns, format);
        }
        _ => document.scope.set_unscoped(Unscoped::EveryFile),
    }
}

/// Parses the front matter, and records where the body starts. Returns `None` if the front matter exceeds one of
/// whichrules's own limits.
fn read_front_matter(document: &mut Document, found: &front_matter::FrontMatter) -> Option<ForgivingParse> {
    document.body_start = found.body_start;
    let parsed = forgiving::parse(document.text(), found.inner.clone());
    parsed
        .map_err(|error| mark_over_whichrules_limit(document, error.span, &error.message))
        .ok()
}

/// Returns the value of the first top-level field with this key. VS Code ignores any later ones.
fn first_value<'a>(parsed: &'a ForgivingParse, key: &str) -> Option<&'a Node> {
    let field = parsed.root.fields().iter().find(|field| field.key == key);
    field.map(|field| &field.node)
}

/// Splits a comma-separated value into its patterns. Returns no patterns unless the value is text.
pub fn split_patterns(document: &Document, value: &Node) -> Vec<WrittenPattern> {
    let text = value.as_text().unwrap_or_default();
    WrittenPattern::from_spans_within_value(
        document.text(),
        value.span.clone(),
        text,
        split_commas_outside_unnested_brackets(text),
    )
}

/// Limits the rule to the files that the patterns match. A rule with no patterns is only offered.
fn apply_patterns(document: &mut Document, written_patterns: Vec<WrittenPattern>, format: &FrontMatterFormat) {
    if written_patterns
        .iter()
        .any(|pattern| ["*", "**", "**/*"].contains(&&*pattern.text))
    {
        document.scope.set_unscoped(Unscoped::EveryFile);
    } else if !written_patterns.is_empty() {
        patterns::set_scope(document, written_patterns, &format.dialect);
    } else if document.loads() {
        // The only documents of another tool that reach this point are Claude Code's rules.
        let key = if document.belongs_to_another_tool {
            "paths"
        } else {
            "applyTo"
        };
        document.leave_out(LeftOut::Offered(Offer::NoPattern(key)));
    }
}

//! Reads a Copilot rule's front matter as VS Code does: leniently, and keeping the first of two equal keys.

mod misread;

use crate::db::View;
use crate::model::words::code;
use crate::model::{Code, Document, Format, Key, LeftOut, Offer, Schema, Severity, Unscoped, Values};
use crate::syntax::front_matter;
use crate::syntax::glob::{Dialect, split_flat};
use crate::syntax::node::{Node, Value};
use crate::syntax::yaml::forgiving::{self, ForgivingParse};
use crate::tools::claude::paths;
use crate::tools::readers::files::over_limit;
use crate::tools::readers::front_matter_format::FrontMatterFormat;
use crate::tools::readers::front_matter_mistakes;
use crate::tools::readers::pattern_mistakes::Mistake;
use crate::tools::readers::patterns::{self, Anchoring, Braces, GlobDialect, WrittenPattern};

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
            "One string of patterns, separated by commas; never a list. The file is attached when one matches a file \
             in the request, at any depth and in any letter case. `**` attaches it always.",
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

const DIALECT: GlobDialect = GlobDialect {
    syntax: Dialect {
        escapes: false,
        ignore_case: true,
        ..Dialect::SHELL
    },
    anchoring: Anchoring::AnyDepth,
    braces: Braces::Flat,
    severity: Severity::Warning,
    mistakes: &[
        Mistake::CurlyQuotes,
        Mistake::Leftovers,
        Mistake::Negation,
        Mistake::LeadingSlash,
        Mistake::LeadingDot,
        Mistake::Climbing,
        Mistake::Backslash,
        Mistake::TrailingSlash,
        Mistake::Extglob,
        Mistake::RouteFolder,
        Mistake::SpaceInBraces,
        Mistake::OddBraces,
        Mistake::Separators,
    ],
};

pub fn write_front_matter(patterns: &[String]) -> String {
    let value = if patterns.is_empty() {
        "**".into()
    } else {
        patterns.join(",")
    };
    format!("---\napplyTo: \"{value}\"\n---\n\n")
}

fn read_instructions(view: &View, document: &mut Document, header_format: &FrontMatterFormat) {
    let Some(found) = front_matter::find(document.text()) else {
        front_matter_mistakes::check_misplaced(document, &["applyTo"], misread::NEVER_ATTACHES);
        misread::check_no_pattern_or_description(document);
        return apply_patterns(document, Vec::new(), header_format);
    };
    if found.closing.is_none() {
        let message = "Copilot gets no text from this file: its header is never closed, so all of it is header";
        document
            .warn(Code::InvalidFrontMatter, found.opening.clone(), message.to_owned())
            .help("end the header with a line `---`");
    }
    let Some(reading) = read_front_matter(document, &found) else {
        return;
    };
    let value = first_value(&reading, "applyTo");
    match value {
        Some(value) => misread::check_value(document, &reading, value, found.inner.end),
        None if misread::check_unread_key(document, &reading, found.inner.clone()) => {}
        None => front_matter_mistakes::check_ignored_scope(
            document,
            found.inner,
            &SCHEMA,
            "applyTo",
            misread::NEVER_ATTACHES,
        ),
    }
    let written = value.map_or(Vec::new(), |value| parts(document, value));
    if written.is_empty() && first_value(&reading, "description").is_none() {
        misread::check_no_pattern_or_description(document);
    }
    for folder in written
        .iter()
        .filter(|part| !part.text.ends_with('/') && !part.text.starts_with(['.', '/']) && view.is_folder(&part.text))
    {
        let help = format!("write {}", code(&format!("{}/**", folder.text)));
        patterns::report_unsupported(
            document,
            folder,
            Severity::Warning,
            "a folder's name does not match what is in it",
        )
        .help(help)
        .fix(folder.replace(&format!("{}/**", folder.text)));
    }
    apply_patterns(document, written, header_format);
}

fn read_claude_rule(_: &View, document: &mut Document, header_format: &FrontMatterFormat) {
    let reading = front_matter::find(document.text()).and_then(|found| read_front_matter(document, &found));
    match reading.as_ref().and_then(|reading| first_value(reading, "paths")) {
        Some(value) if !matches!(value.value, Value::Map(_)) => {
            // VS Code joins a list before splitting it, so an unclosed brace merges the later items into one pattern.
            let texts = std::iter::once(value).chain(value.items()).filter_map(Node::as_text);
            let joined = texts.collect::<Vec<_>>().join(", ");
            let written = WrittenPattern::parts(document.text(), value.span.clone(), &joined, split_flat(&joined));
            apply_patterns(document, written, header_format);
        }
        _ => document.scope.set_unscoped(Unscoped::EveryFile),
    }
}

fn read_front_matter(document: &mut Document, found: &front_matter::FrontMatter) -> Option<ForgivingParse> {
    document.body_start = found.body;
    let reading = forgiving::parse(document.text(), found.inner.clone());
    reading
        .map_err(|error| over_limit(document, error.span, &error.message))
        .ok()
}

fn first_value<'a>(reading: &'a ForgivingParse, key: &str) -> Option<&'a Node> {
    let field = reading.root.fields().iter().find(|field| field.key == key);
    field.map(|field| &field.node)
}

/// Splits a comma-separated value into its patterns. Returns no patterns unless the value is text.
pub fn parts(document: &Document, value: &Node) -> Vec<WrittenPattern> {
    let text = value.as_text().unwrap_or_default();
    WrittenPattern::parts(document.text(), value.span.clone(), text, split_flat(text))
}

fn apply_patterns(document: &mut Document, written: Vec<WrittenPattern>, header_format: &FrontMatterFormat) {
    if written.iter().any(|part| ["*", "**", "**/*"].contains(&&*part.text)) {
        document.scope.set_unscoped(Unscoped::EveryFile);
    } else if !written.is_empty() {
        patterns::set_scope(document, written, &header_format.dialect);
    } else if document.loads() {
        let key = if document.is_borrowed { "paths" } else { "applyTo" };
        document.leave_out(LeftOut::Offered(Offer::NoPattern(key)));
    }
}

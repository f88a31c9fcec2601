//! Reads the header of a scoped file as VS Code does: leniently, the first of two equal keys winning.

use super::READER;
use crate::loaders::common::header;
use crate::loaders::common::patterns::{self, Lacks, Slip, Written};
use crate::model::words::code;
use crate::model::{Code, Document, Fix, Format, Key, LeftOut, Schema, Severity, Values};
use crate::project::View;
use crate::syntax::glob::{Dialect, Glob, split_commas, split_commas_outside_classes};
use crate::syntax::outline::{outline, unquoted, without_comment};
use crate::syntax::{Span, front_matter, trim, yaml};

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
        .aliases(header::SCOPING_KEYS),
        Key::one("description", Values::Text, "Shown to the model, which may then ask for the file."),
        Key::one("name", Values::Text, "The name that VS Code shows."),
        Key::one(
            "excludeAgent",
            Values::OneOf(&["code-review", "cloud-agent"]),
            "Hides it from one of GitHub's hosted features.",
        ),
    ],
};

const LACKS: Lacks = Lacks {
    anchor: "",
    severity: Severity::Warning,
    slips: &[
        Slip::CurlyQuotes,
        Slip::Leftovers,
        Slip::Negation,
        Slip::LeadingSlash,
        Slip::LeadingDot,
        Slip::Climbing,
        Slip::Backslash,
        Slip::TrailingSlash,
        Slip::Extglob,
        Slip::RouteFolder,
    ],
};
const DIALECT: Dialect = Dialect { escapes: false, ignore_case: true, ..Dialect::SHELL };
const NEVER_ATTACHES: &str = "never attaches this file by itself";

pub fn instructions(view: &View, file: &str) -> Document {
    let mut document = Document { schema: Some(&SCHEMA), ..READER.open_for(view, file, "") };
    let Some(source) = document.source.clone() else { return document };
    let text = &source.text;
    let mut written = Vec::new();
    match front_matter::find(text) {
        None => header::check_misplaced(&mut document, &["applyTo"], NEVER_ATTACHES),
        Some(found) => {
            document.body = found.body;
            if found.closing.is_none() {
                let message = "Copilot gets no text from this file: its header is never closed, so all of it is header"
                    .to_owned();
                document
                    .warn(Code::InvalidFrontMatter, found.opening, message)
                    .help("end the header with a line `---`");
            }
            match value_of(text, found.inner.clone(), "applyTo") {
                None => header::check_ignored_scope(&mut document, found.inner, &SCHEMA, "applyTo", NEVER_ATTACHES),
                Some(Setting::Text(parts)) => written = parts,
                Some(Setting::List(span, items)) => report_list(&mut document, text, span, &items),
            }
        }
    }
    if written.is_empty() {
        document.leave_out(LeftOut::Offered, "it has no `applyTo` pattern, so the model must ask for it");
    }
    for folder in written
        .iter()
        .filter(|part| !part.text.ends_with('/') && !part.text.starts_with(['.', '/']) && view.is_folder(&part.text))
    {
        let help = format!("write {}", code(&format!("{}/**", folder.text)));
        patterns::report_unsupported(
            &mut document,
            folder,
            Severity::Warning,
            "a folder's name does not match what is in it",
        )
        .help(help)
        .fix(folder.replace(&format!("{}/**", folder.text)));
    }
    scope(document, written, &LACKS)
}

/// It reads Claude Code's rules too. They were written for another matcher, so its own is not held against them.
pub fn claude_rule(view: &View, file: &str) -> Document {
    let mut document = READER.open_for(view, file, "");
    let found = front_matter::find(document.text());
    let written = match found.as_ref().and_then(|found| value_of(document.text(), found.inner.clone(), "paths")) {
        Some(Setting::Text(parts) | Setting::List(_, parts)) => parts,
        None => Vec::new(),
    };
    document.body = found.map_or(document.body, |found| found.body);
    document.is_borrowed = true;
    scope(document, written, &Lacks { slips: &[], ..LACKS })
}

fn scope(mut document: Document, written: Vec<Written>, lacks: &Lacks) -> Document {
    if !written.is_empty() && !written.iter().any(|part| ["*", "**", "**/*"].contains(&&*part.text)) {
        let floating = |pattern: &str| match pattern.starts_with('/') {
            true => Vec::new(),
            false => vec![Glob::new(&format!("**/{pattern}"), DIALECT)],
        };
        document.scope.patterns = patterns::compile(&mut document, written, lacks, floating);
    }
    document
}

enum Setting {
    Text(Vec<Written>),
    List(Span, Vec<Written>),
}

fn value_of(text: &str, header: Span, key: &str) -> Option<Setting> {
    let (_, line) = header::top_keys(text, header.clone()).find(|(found, _)| *found == key)?;
    let split = |span: Span| {
        let span = without_comment(text, span);
        let value = unquoted(&text[span.clone()]).unwrap_or(&text[span.clone()]);
        Written::parts(text, span, value, split_commas_outside_classes(value))
    };
    let value = without_comment(text, line.value.clone());
    let below = line.span.end..header::raw_value(text, header, &line).end.max(line.span.end);
    let nested: Vec<_> = outline(text, below.clone()).collect();
    Some(if text[value.clone()].starts_with('[') {
        let whole = if nested.is_empty() { value } else { value.start..below.end };
        let inner = whole.start + 1..whole.end - usize::from(whole.len() > 1 && text[whole.clone()].ends_with(']'));
        let items = split_commas(&text[inner.clone()])
            .into_iter()
            .map(|part| trim(text, inner.start + part.start..inner.start + part.end));
        Setting::List(whole, items.flat_map(split).collect())
    } else if value.is_empty() && nested.first().is_some_and(|first| first.is_item) {
        Setting::List(trim(text, below), nested.into_iter().flat_map(|item| split(item.value)).collect())
    } else if matches!(&text[value.clone()], "" | ">" | ">-" | "|" | "|-") {
        Setting::Text(nested.into_iter().flat_map(|line| split(line.value)).collect())
    } else {
        // A value may wrap onto the lines below.
        Setting::Text(split(if nested.is_empty() { value } else { trim(text, value.start..below.end) }))
    })
}

fn report_list(document: &mut Document, text: &str, span: Span, items: &[Written]) {
    let string = yaml::quote(&items.iter().map(|item| item.text.as_str()).collect::<Vec<_>>().join(","));
    let after_key = text[..span.start].trim_end().len()..span.end;
    // Comments among the items would be lost.
    let fix =
        (!items.is_empty() && !text[after_key.clone()].contains('#') && text[..after_key.start].ends_with("applyTo:"))
            .then(|| Fix::replace("Join the patterns into one string", after_key, format!(" {string}")));
    let message = format!("Copilot {NEVER_ATTACHES}: a list in `applyTo` counts as no pattern");
    document
        .warn(Code::MisreadValue, span, message)
        .help(format!("write {}", code(&format!("applyTo: {string}"))))
        .fix(fix);
}

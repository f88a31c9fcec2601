//! Reads the header of a scoped file as VS Code does: leniently, the first of two equal keys winning.

use crate::loaders::claude::paths;
use crate::loaders::common::header;
use crate::loaders::common::patterns::{self, Anchoring, GlobDialect, Mistake, Written};
use crate::loaders::description::Header;
use crate::model::words::code;
use crate::model::{Code, Document, Fix, Format, Key, LeftOut, Offer, Schema, Severity, Unscoped, Values};
use crate::project::View;
use crate::syntax::glob::{Dialect, split_commas, split_commas_outside_classes};
use crate::syntax::outline::{outline, unquoted, without_comment};
use crate::syntax::{Span, front_matter, lines, trim, yaml};

pub static INSTRUCTIONS: Header = Header {
    schema: &SCHEMA,
    dialect: DIALECT,
    read: read_instructions,
};
/// It reads Claude Code's rules too. They were written for another matcher, so its own is not held against them.
pub static CLAUDE_RULE: Header = Header {
    schema: &paths::SCHEMA,
    dialect: GlobDialect {
        mistakes: &[],
        ..DIALECT
    },
    read: read_claude_rule,
};

static SCHEMA: Schema = Schema {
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
    has_braces: true,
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
    ],
};
const NEVER_ATTACHES: &str = "never attaches this file by itself";

fn read_instructions(view: &View, document: &mut Document, header: &Header) {
    let Some(source) = document.source.clone() else { return };
    let text = &source.text;
    let mut written = Vec::new();
    match front_matter::find(text) {
        None => header::check_misplaced(document, &["applyTo"], NEVER_ATTACHES),
        Some(found) => {
            document.body = found.body;
            if found.closing.is_none() {
                let message = "Copilot gets no text from this file: its header is never closed, so all of it is header"
                    .to_owned();
                document
                    .warn(Code::InvalidFrontMatter, found.opening, message)
                    .help("end the header with a line `---`");
            }
            let stop = first_stray_text(text, found.inner.clone());
            let is_hidden =
                |stop: &Span| header::top_keys(text, stop.start..found.inner.end).any(|(key, _)| key == "applyTo");
            match value_of(text, found.inner.clone(), "applyTo") {
                _ if let Some(stop) = stop.clone().filter(is_hidden) => {
                    let message =
                        format!("Copilot {NEVER_ATTACHES}: it stops reading the header after this closing quote");
                    document
                        .warn(Code::InvalidFrontMatter, stop, message)
                        .help("within quotes, write `\\\"` for a double one and `''` for a single one");
                }
                None => header::check_ignored_scope(document, found.inner, &SCHEMA, "applyTo", NEVER_ATTACHES),
                Some(Setting::Text(parts)) => {
                    let is_on_its_line = |stop: &Span| {
                        parts.last().is_some_and(|last| {
                            last.span.end <= stop.start && lines::line_at(text, stop.start).contains(&last.span.start)
                        })
                    };
                    if let Some(stop) = stop
                        .filter(is_on_its_line)
                        .filter(|stop| text[stop.clone()].trim() != ",")
                    {
                        let message = "Copilot loses these patterns: `applyTo` ends at its closing quote".to_owned();
                        document
                            .warn(Code::MisreadValue, stop, message)
                            .help("put all the patterns in one pair of quotes, with commas between them");
                    }
                    written = parts;
                }
                Some(Setting::List(span, items)) => report_list(document, text, span, &items),
            }
        }
    }
    if written.is_empty() {
        document.leave_out(LeftOut::Offered(Offer::NoPattern("applyTo")));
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
    scope(document, written, &header.dialect);
}

fn read_claude_rule(_: &View, document: &mut Document, header: &Header) {
    let found = front_matter::find(document.text());
    let written = match found
        .as_ref()
        .and_then(|found| value_of(document.text(), found.inner.clone(), "paths"))
    {
        Some(Setting::Text(parts) | Setting::List(_, parts)) => parts,
        None => Vec::new(),
    };
    document.body = found.map_or(document.body, |found| found.body);
    scope(document, written, &header.dialect);
}

fn scope(document: &mut Document, written: Vec<Written>, dialect: &GlobDialect) {
    if written.is_empty() || written.iter().any(|part| ["*", "**", "**/*"].contains(&&*part.text)) {
        document.scope.set_unscoped(Unscoped::EveryFile);
    } else {
        patterns::set_scope(document, written, dialect);
    }
}

enum Setting {
    Text(Vec<Written>),
    List(Span, Vec<Written>),
}

fn value_of(text: &str, header: Span, key: &str) -> Option<Setting> {
    let header = header.start..first_stray_text(text, header.clone()).map_or(header.end, |stray| stray.start);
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
        let whole = if nested.is_empty() {
            value
        } else {
            value.start..below.end
        };
        let inner = whole.start + 1..whole.end - usize::from(whole.len() > 1 && text[whole.clone()].ends_with(']'));
        let items = split_commas(&text[inner.clone()])
            .into_iter()
            .map(|part| trim(text, inner.start + part.start..inner.start + part.end));
        Setting::List(whole, items.flat_map(split).collect())
    } else if value.is_empty() && nested.first().is_some_and(|first| first.is_item) {
        Setting::List(
            trim(text, below),
            nested.into_iter().flat_map(|item| split(item.value)).collect(),
        )
    } else if matches!(&text[value.clone()], "" | ">" | ">-" | "|" | "|-") {
        Setting::Text(nested.into_iter().flat_map(|line| split(line.value)).collect())
    } else {
        // A value may wrap onto the lines below.
        Setting::Text(split(if nested.is_empty() {
            value
        } else {
            trim(text, value.start..below.end)
        }))
    })
}

/// The first text that follows a quoted value on its line. VS Code reads no further.
fn first_stray_text(text: &str, header: Span) -> Option<Span> {
    header::top_keys(text, header).find_map(|(_, line)| {
        let rest = line.value.start + quoted_length(&text[line.value.clone()])?..line.value.end;
        let stray = text[rest.clone()].trim_start();
        (!stray.is_empty() && !stray.starts_with('#')).then_some(rest)
    })
}

/// `None` unless the value starts with a quote that it also closes.
fn quoted_length(value: &str) -> Option<usize> {
    let mut characters = value.char_indices().peekable();
    let (_, quote) = characters.next().filter(|(_, first)| matches!(first, '"' | '\''))?;
    while let Some((at, character)) = characters.next() {
        let is_doubled =
            quote == '\'' && character == quote && characters.peek().is_some_and(|(_, next)| *next == quote);
        if is_doubled || quote == '"' && character == '\\' {
            characters.next();
        } else if character == quote {
            return Some(at + 1);
        }
    }
    None
}

fn report_list(document: &mut Document, text: &str, span: Span, items: &[Written]) {
    let string = yaml::quote(
        &items
            .iter()
            .map(|item| item.text.as_str())
            .collect::<Vec<_>>()
            .join(","),
    );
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

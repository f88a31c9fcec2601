//! Reads one module: a strict YAML header whose only key is `paths`.

use super::{READER, root_for};
use crate::loaders::common::files::over_limit;
use crate::loaders::common::header;
use crate::loaders::common::patterns::{self, Lacks, Slip, Written};
use crate::model::words::code;
use crate::model::{Code, Document, Fix, Format, Key, Schema, Severity, Values};
use crate::project::View;
use crate::syntax::glob::{Dialect, Glob, Pattern, Patterns, expand_braces, split_commas};
use crate::syntax::node::{Field, Node, SyntaxError, Value};
use crate::syntax::{Span, front_matter, lines, path, yaml};

pub static SCHEMA: Schema = Schema {
    title: "Elowen module",
    format: Format::FrontMatter,
    keys: &[Key::list(
        "paths",
        Values::Patterns,
        "The module attaches when the agent reads, writes or edits a file that one of these patterns matches. They \
         match the whole path from the root, and know `*`, `**` and `?`. Without a header, a module always loads.",
    )
    .required()
    .aliases(header::SCOPING_KEYS)],
};

const LACKS: Lacks = Lacks { anchor: "", severity: Severity::Warning, slips: Slip::OF_PLAIN_GLOBS };
const LIST_HELP: &str =
    "write a list of patterns, such as `paths: [\"src/**\"]`, or remove the header to load it always";

pub fn read(view: &View, file: &str) -> Document {
    let mut module = READER.open_for(view, file, root_for(view, path::parent(file)));
    module.schema = Some(&SCHEMA);
    let Some(source) = module.source.clone() else { return module };
    let text = &source.text;
    let Some(found) = front_matter::find(text) else {
        header::check_misplaced(&mut module, header::SCOPING_KEYS, "loads this module for every file");
        return module;
    };
    if found.closing.is_none() {
        module
            .refuse(Code::InvalidFrontMatter, found.opening, "its header is never closed")
            .help("end the header with a line `---`");
        return module;
    }
    module.body = found.body;
    match yaml::parse(text, found.inner.clone()) {
        Ok(Node { value: Value::Null, .. }) => {}
        Ok(Node { value: Value::Map(fields), .. }) => read_fields(&mut module, text, &fields),
        Ok(other) => {
            let cause = format!("its header is {}, not a map of keys", other.kind());
            module.refuse(Code::InvalidFrontMatter, other.span, cause).help(LIST_HELP);
        }
        Err(error) => report_syntax(&mut module, text, found.inner, error),
    }
    module
}

fn report_syntax(module: &mut Document, text: &str, header: Span, error: SyntaxError) {
    if error.over_limit {
        return over_limit(module, error.span, &error.message);
    }
    let unquoted = header::unquoted_patterns(text, header.clone());
    if unquoted.is_empty() {
        let (cause, help) = header::explain_yaml_error(&text[lines::line_at(text, error.span.start)], &error.message);
        module.refuse(Code::InvalidFrontMatter, error.span, cause).help(help);
    }
    for (line, value) in unquoted {
        let cause = format!(
            "YAML does not read an unquoted value that starts with {} as text",
            code(&text[value.start..=value.start])
        );
        let (help, fix) = match line.is_item {
            true => ("put the pattern in quotes", header::quote(text, value.clone())),
            false => ("write a list of quoted patterns", as_list(value.clone(), &text[value.clone()])),
        };
        module.refuse(Code::InvalidFrontMatter, value, cause).help(help).fix(fix);
    }
    let keys: Vec<_> = header::top_keys(text, header).collect();
    let has_paths = keys.iter().any(|(key, _)| *key == "paths");
    for (key, line) in keys.into_iter().filter(|(key, _)| *key != "paths") {
        report_unknown(module, key, line.key.unwrap_or(line.span), has_paths, None);
    }
}

fn read_fields(module: &mut Document, text: &str, fields: &[Field]) {
    let first = fields.iter().position(|field| field.key == "paths");
    for (number, field) in fields.iter().enumerate() {
        if Some(number) == first {
            read_paths(module, text, field);
        } else if field.key == "paths" {
            module
                .refuse(Code::InvalidFrontMatter, field.key_span.clone(), "`paths` is given twice")
                .help("merge the two lists");
        } else {
            report_unknown(module, &field.key, field.key_span.clone(), first.is_some(), Some(&field.node));
        }
    }
}

fn report_unknown(module: &mut Document, key: &str, span: Span, has_paths: bool, value: Option<&Node>) {
    let meant = SCHEMA.meant(key).filter(|_| !has_paths);
    let fix = meant.map(|meant| {
        let rename = header::rename(span.clone(), meant);
        match value.and_then(|node| Some((node, node.as_text()?))) {
            Some((node, patterns)) => rename.and(node.span.clone(), flow_list(patterns)),
            None => rename,
        }
    });
    let cause = format!("{} is not a key it knows", code(key));
    module.refuse(Code::UnknownKey, span, cause).help(header::unknown_key_help(&SCHEMA, meant)).fix(fix);
}

fn read_paths(module: &mut Document, text: &str, Field { key_span, node, .. }: &Field) {
    let place = |node: &Node| if node.span.is_empty() { key_span.clone() } else { node.span.clone() };
    if node.items().is_empty() {
        let cause = match node.value {
            Value::Null | Value::List(_) => "`paths` is empty".into(),
            _ => format!("`paths` is {}, not a list", node.kind()),
        };
        let lone = node.as_text().filter(|lone| !lone.trim().is_empty());
        let help =
            lone.map_or(LIST_HELP.into(), |lone| format!("write {}", code(&format!("paths: {}", flow_list(lone)))));
        module
            .refuse(Code::InvalidFrontMatter, place(node), cause)
            .help(help)
            .fix(lone.map(|lone| as_list(place(node), lone)));
        return;
    }
    let mut written = Vec::new();
    for item in node.items() {
        match item.as_text() {
            Some(pattern) if !pattern.trim().is_empty() => written.push(Written::value(pattern, item.span.clone())),
            other => {
                let cause = format!("an item of `paths` is {}", if other.is_some() { "empty" } else { item.kind() });
                module
                    .refuse(Code::InvalidFrontMatter, place(item), cause)
                    .help("write each pattern as a string in quotes");
            }
        }
    }
    if patterns::within_limits(module, &written) {
        let is_flow = text[node.span.clone()].starts_with('[');
        for pattern in &written {
            if !patterns::check_slips(module, pattern, &LACKS) {
                check_alternatives(module, text, pattern, is_flow);
            }
        }
        let compile = |Written { text, span, .. }| Pattern::new(&text, span, vec![Glob::new(&text, Dialect::PLAIN)]);
        module.scope.patterns = Some(Patterns::any_of(written.into_iter().map(compile).collect()));
    }
}

/// Braces, or commas between patterns: one item that stands for several.
fn check_alternatives(module: &mut Document, text: &str, pattern: &Written, is_flow: bool) {
    const WORTH_LISTING: usize = 32;
    let has_braces = pattern
        .text
        .split_once('{')
        .and_then(|(_, rest)| rest.rsplit_once('}'))
        .is_some_and(|(inner, _)| inner.contains(','));
    let parts: Vec<&str> = split_commas(&pattern.text).into_iter().map(|part| pattern.text[part].trim()).collect();
    let has_commas = parts.len() > 1 && parts.iter().all(|part| part.contains('*'));
    if !has_braces && !has_commas {
        return;
    }
    let parts = if has_commas { parts } else { vec![&pattern.text[..]] };
    let expanded: Option<Vec<_>> = parts.into_iter().map(|part| expand_braces(part, WORTH_LISTING)).collect();
    let fix = expanded.map(|expanded| {
        let before = &text[lines::line_at(text, pattern.span.start).start..pattern.span.start];
        let separator = if is_flow { ", ".into() } else { [lines::line_ending(text), before].concat() };
        let items: Vec<_> = expanded.iter().flatten().map(|item| yaml::quote(item)).collect();
        Fix::replace("List each alternative", pattern.span.clone(), items.join(&separator))
    });
    let cause = if has_braces { "braces are literal here" } else { "a comma does not separate patterns here" };
    patterns::report_unsupported(module, pattern, Severity::Warning, cause)
        .help("list each alternative as a pattern of its own")
        .fix(fix);
}

fn as_list(span: Span, patterns: &str) -> Fix {
    Fix::replace("Make it a list", span, flow_list(patterns))
}

fn flow_list(patterns: &str) -> String {
    let parts = split_commas(patterns).into_iter().map(|part| patterns[part].trim()).filter(|part| !part.is_empty());
    format!("[{}]", parts.map(yaml::quote).collect::<Vec<_>>().join(", "))
}

//! The documents that a tool's settings list by path or by pattern.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::settings;
use crate::db::{EntryKind, View};
use crate::model::words::{code, grouped};
use crate::model::{Code, Diagnostic, Document, Kind, LeftOut, NamedPath, Severity, Unread, Unscoped};
use crate::syntax::glob::{Dialect, Glob, expand_braces, extglobs_as_braces};
use crate::syntax::node::Node;
use crate::syntax::{Span, limits, path};
use crate::tools::readers::settings::Settings;
use crate::tools::readers::{rule_folder, settings_file};
use crate::tools::spec::{Source, ToolSpec};

/// Returns the name of the setting that lists documents, if the tool has one.
fn key(spec: &ToolSpec) -> Option<&'static str> {
    spec.sources.iter().find_map(|source| {
        if let Source::Listed(key) = source {
            Some(*key)
        } else {
            None
        }
    })
}

/// Returns the entries under `key` whose brace expansions fit the total pattern limit, and the span of the first entry
/// that exceeds it.
pub fn within_limit<'a>(root: &'a Node, key: &str) -> (Vec<(&'a str, Span)>, Option<Span>) {
    let (mut entries, mut patterns_left) = (Vec::new(), limits::PATTERNS);
    for (entry, span) in root.get(key).into_iter().flat_map(Node::texts) {
        let searched = if is_in_project(entry) { entry } else { "" };
        match expand_braces(&extglobs_as_braces(searched), patterns_left) {
            Some(patterns) => patterns_left -= patterns.len(),
            None => return (entries, Some(span)),
        }
        entries.push((entry, span));
    }
    (entries, None)
}

/// Reads the listed files, resolving each entry against the start folder and every folder above it.
pub fn documents(view: &View, spec: &'static ToolSpec, settings: &Settings, from: &str) -> Vec<Rc<Document>> {
    let patterns = settings.listed.iter().filter(|entry| is_in_project(entry));
    let patterns = patterns.flat_map(|entry| {
        path::folders_from_root(from)
            .rev()
            .filter_map(|folder| pattern_in_folder(folder, entry))
    });
    let mut seen = FxHashSet::default();
    let files: Vec<String> = patterns
        .flat_map(|pattern| view.memo_steady(&pattern, matching_files).to_vec())
        .filter(|file| seen.insert(file.clone()))
        .collect();
    files.iter().map(|file| view.memo_for(spec, file, read)).collect()
}

fn is_in_project(entry: &str) -> bool {
    !entry.starts_with(['~', '!'])
        && !path::is_absolute(entry)
        && !entry.contains("://")
        && entry.len() <= limits::PATTERN_BYTES
}

/// Resolves `entry` against `folder`, escaping `[` so that the folder's name is not read as a pattern.
fn pattern_in_folder(folder: &str, entry: &str) -> Option<String> {
    path::resolve_lexically(&folder.replace('[', "[[]"), entry)
}

/// Finds the files that match a pattern. Past its first wildcard, it sees only what the directory walk finds.
fn matching_files(view: &View, pattern: &str) -> Vec<String> {
    let mut found = Vec::new();
    for pattern in expand_braces(&extglobs_as_braces(pattern), limits::PATTERNS).unwrap_or_default() {
        let (start, glob) = (
            rule_folder::literal_start(&pattern),
            Glob::new(&pattern, Dialect::SHELL),
        );
        let in_folder = |folder: &str| {
            view.list(folder)
                .iter()
                .map(|(name, _)| path::join(folder, name))
                .collect::<Vec<_>>()
        };
        match path::relative(start, &pattern).unwrap_or_default() {
            "" => found.push(pattern.clone()),
            rest if !rest.contains('/') && rest != "**" => {
                found.extend(in_folder(start).into_iter().filter(|file| glob.matches(file)))
            }
            _ => found.extend(
                view.tree()
                    .below(start)
                    .flat_map(in_folder)
                    .filter(|file| glob.matches(file)),
            ),
        }
    }
    found.retain(|file| view.locate(file).is_ok_and(|end| end.kind == EntryKind::File));
    found
}

fn read(view: &View, spec: &'static ToolSpec, file: &str) -> Document {
    if let Some(placeholder) = view
        .is_guarded()
        .then(|| settings::withheld(view, spec, "", Kind::Rule, file))
        .flatten()
    {
        return placeholder;
    }
    let mut document = spec.reader.open(view, Kind::Rule, file);
    document
        .scope
        .set_unscoped(Unscoped::AlwaysByKey(key(spec).unwrap_or_default()));
    document.is_borrowed = true;
    document.is_named_by_setting = true;
    if document.is_blank() {
        document.leave_out(LeftOut::NeverLoaded(Unread::Blank));
    }
    document
}

/// Reports problems with the listed entries in this folder's settings files.
pub fn findings(view: &View, spec: &'static ToolSpec, folder: &str) -> Vec<Diagnostic> {
    let (Some(key), Some(settings_files)) = (key(spec), &spec.settings) else {
        return Vec::new();
    };
    let (tool, mut found) = (spec.reader.tool, Vec::new());
    for file in settings_files
        .paths
        .iter()
        .map(|name| path::join(folder, name))
        .filter(|file| view.has(file))
    {
        let Some(Ok(root)) = view
            .text(&file)
            .map(|source| settings_file::parse(&source.text, settings_files))
        else {
            continue;
        };
        let (entries, first_over_limit) = within_limit(&root, key);
        if let Some(span) = first_over_limit {
            let message = format!(
                "From here on, the entries are left out: they are past whichrules's own limit of {} patterns",
                grouped(limits::PATTERNS as u64)
            );
            let error = Diagnostic::new(NamedPath::new(&file), span, Severity::Error, Code::OverLimit, message);
            found
                .push_mut(error)
                .help("list fewer, with wildcards")
                .tools
                .push(tool);
        }
        for (entry, span) in entries.into_iter().filter(|(entry, _)| is_in_project(entry)) {
            let patterns: Vec<String> = path::folders_from_root(folder)
                .filter_map(|outer| pattern_in_folder(outer, entry))
                .collect();
            let files: Vec<String> = patterns
                .iter()
                .flat_map(|pattern| view.memo_steady(pattern, matching_files).to_vec())
                .collect();
            let (severity, kind, message, help) = match files.iter().find(|file| rule_folder::has_patterns(view, file))
            {
                Some(scoped) => (
                    Severity::Info,
                    Code::MisreadValue,
                    format!("loads {} for every file: it reads no header", code(scoped)),
                    "list only the rules that are for all files",
                ),
                None if files.is_empty() && !patterns.is_empty() => {
                    let is_surely_missing =
                        !entry.contains(['*', '?', '[', '{']) && !patterns.iter().any(|file| view.is_ignored(file));
                    let severity = if is_surely_missing {
                        Severity::Warning
                    } else {
                        Severity::Hint
                    };
                    (
                        severity,
                        Code::DeadGlob,
                        format!("loads nothing for {}: no file has that path", code(entry)),
                        "correct it; for a folder, add `/*.md`",
                    )
                }
                None => continue,
            };
            let finding = found.push_mut(Diagnostic::new(
                NamedPath::new(&file),
                span,
                severity,
                kind,
                format!("{} {message}", tool.name),
            ));
            finding.help(help).tools.push(tool);
        }
    }
    found
}

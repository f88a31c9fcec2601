//! The documents that a tool's settings list by path or by pattern.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::settings;
use crate::db::{EntryKind, View};
use crate::model::words::{code, with_thousands_commas};
use crate::model::{Code, Diagnostic, Document, Kind, LeftOut, NamedPath, Severity, Unread, Unscoped};
use crate::syntax::glob::{Dialect, Glob, expand_braces, extglobs_as_braces};
use crate::syntax::node::Node;
use crate::syntax::{Span, limits, path};
use crate::tools::readers::settings::Settings;
use crate::tools::readers::{rule_folder, settings_file};
use crate::tools::spec::{Source, ToolSpec};

/// Returns the name of the setting that lists documents, if the tool has one.
fn setting_key(spec: &ToolSpec) -> Option<&'static str> {
    spec.sources.iter().find_map(|source| {
        if let Source::ListedInSetting(key) = source {
            Some(*key)
        } else {
            None
        }
    })
}

/// Returns the entries of the setting `key`, up to whichrules's limit on the total number of patterns after brace
/// expansion. The second value is the span of the first entry that exceeds the limit, if any does.
pub fn entries_within_limit<'a>(root: &'a Node, key: &str) -> (Vec<(&'a str, Span)>, Option<Span>) {
    let (mut entries, mut patterns_left) = (Vec::new(), limits::PATTERNS);
    for (entry, span) in root.get(key).into_iter().flat_map(Node::texts) {
        let pattern = if is_in_project(entry) { entry } else { "" };
        match expand_braces(&extglobs_as_braces(pattern), patterns_left) {
            Some(patterns) => patterns_left -= patterns.len(),
            None => return (entries, Some(span)),
        }
        entries.push((entry, span));
    }
    (entries, None)
}

/// Reads the listed files, resolving each entry against the start folder and every folder above it.
pub fn documents(view: &View, spec: &'static ToolSpec, settings: &Settings, start_folder: &str) -> Vec<Rc<Document>> {
    let patterns = settings
        .extra_document_patterns
        .iter()
        .filter(|entry| is_in_project(entry));
    let patterns = patterns.flat_map(|entry| {
        path::folders_from_root(start_folder)
            .rev()
            .filter_map(|folder| pattern_in_folder(folder, entry))
    });
    let mut seen = FxHashSet::default();
    let files: Vec<String> = patterns
        .flat_map(|pattern| view.memo_with_equality_check(&pattern, matching_files).to_vec())
        .filter(|file| seen.insert(file.clone()))
        .collect();
    files
        .iter()
        .map(|file| view.memo_with_argument(spec, file, read_listed_file))
        .collect()
}

/// Whether an entry is a relative path or pattern that can be searched for in the project. This rules out absolute and
/// home paths, negations, URLs and overlong entries.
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

/// Finds the files that match a pattern. A pattern with a wildcard for folders does not search ignored folders or
/// nested projects.
fn matching_files(view: &View, pattern: &str) -> Vec<String> {
    let mut found = Vec::new();
    for pattern in expand_braces(&extglobs_as_braces(pattern), limits::PATTERNS).unwrap_or_default() {
        let (literal_prefix, glob) = (
            rule_folder::folders_before_wildcard(&pattern),
            Glob::new(&pattern, Dialect::SHELL),
        );
        let paths_in_folder = |folder: &str| {
            view.list(folder)
                .iter()
                .map(|(name, _)| path::join(folder, name))
                .collect::<Vec<_>>()
        };
        match path::relative(literal_prefix, &pattern).unwrap_or_default() {
            "" => found.push(pattern.clone()),
            rest if !rest.contains('/') && rest != "**" => found.extend(
                paths_in_folder(literal_prefix)
                    .into_iter()
                    .filter(|file| glob.matches(file)),
            ),
            _ => found.extend(
                view.walked_folders()
                    .below(literal_prefix)
                    .flat_map(paths_in_folder)
                    .filter(|file| glob.matches(file)),
            ),
        }
    }
    found.retain(|file| {
        view.resolve_links(file)
            .is_ok_and(|target| target.kind == EntryKind::File)
    });
    found
}

fn read_listed_file(view: &View, spec: &'static ToolSpec, file: &str) -> Document {
    // A guarded view, whose output may be shared, must not read a private file that a setting names.
    if let Some(placeholder) = view
        .refuses_private_files()
        .then(|| settings::placeholder_if_private(view, spec, "", Kind::Rule, file))
        .flatten()
    {
        return placeholder;
    }
    let mut document = spec.reader.open(view, Kind::Rule, file);
    document
        .scope
        .set_unscoped(Unscoped::AlwaysByKey(setting_key(spec).unwrap_or_default()));
    // The file was not written in this tool's format.
    document.belongs_to_another_tool = true;
    document.is_named_by_setting = true;
    if document.is_blank() {
        document.leave_out(LeftOut::NeverLoaded(Unread::Blank));
    }
    document
}

/// Reports problems with the listed entries in this folder's settings files.
pub fn findings(view: &View, spec: &'static ToolSpec, folder: &str) -> Vec<Diagnostic> {
    let (Some(key), Some(settings_files)) = (setting_key(spec), &spec.settings) else {
        return Vec::new();
    };
    let (tool, mut diagnostics) = (spec.reader.tool, Vec::new());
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
        let (entries, first_over_limit) = entries_within_limit(&root, key);
        if let Some(span) = first_over_limit {
            let message = format!(
                "From here on, the entries are left out: they exceed whichrules's own limit of {} patterns",
                with_thousands_commas(limits::PATTERNS as u64)
            );
            let error = Diagnostic::new(NamedPath::new(&file), span, Severity::Error, Code::OverLimit, message);
            diagnostics
                .push_mut(error)
                .help("list fewer, with wildcards")
                .tools
                .push(tool);
        }
        for (entry, span) in entries.into_iter().filter(|(entry, _)| is_in_project(entry)) {
            let patterns: Vec<String> = path::folders_from_root(folder)
                .filter_map(|ancestor| pattern_in_folder(ancestor, entry))
                .collect();
            let files: Vec<String> = patterns
                .iter()
                .flat_map(|pattern| view.memo_with_equality_check(pattern, matching_files).to_vec())
                .collect();
            let (severity, diagnostic_code, message, help) =
                match files.iter().find(|file| rule_folder::has_patterns(view, file)) {
                    Some(file_with_patterns) => (
                        Severity::Info,
                        Code::MisreadValue,
                        format!(
                            "loads {} for every file: it ignores front matter",
                            code(file_with_patterns)
                        ),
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
            let finding = diagnostics.push_mut(Diagnostic::new(
                NamedPath::new(&file),
                span,
                severity,
                diagnostic_code,
                format!("{} {message}", tool.name),
            ));
            finding.help(help).tools.push(tool);
        }
    }
    diagnostics
}

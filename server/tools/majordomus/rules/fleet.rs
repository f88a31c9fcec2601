//! Reads the fleet package: a second set of vendored rules, which an organisation shares among its projects.
//!
//! Each row of the package's `MANIFEST` has a file's SHA-256, its path from the root, its kind and its source.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::rule;
use super::vendor::Package;
use crate::db::View;
use crate::model::words::code;
use crate::model::{Code, Diagnostic, Document, Kind, Message, Severity};
use crate::syntax::{Span, digest, lines, path};
use crate::tools::majordomus::manifest::open_file_named_by_manifest;

const FIRST_LINE: &str = "# ai-fleet-stamp/v1";
const RESERVED_ID_PREFIXES: [&str; 2] = ["majordomus.", "project."];

/// Adds the rules of the fleet package in `folder` to `package`, with an error for each difference from its manifest.
pub fn add_to(package: &mut Package, view: &View, folder: &str) {
    let (manifest_file, rules_folder) = (path::join(folder, "MANIFEST"), path::join(folder, "rules"));
    if !view.has(&manifest_file) {
        return;
    }
    let manifest = Rc::new(open_file_named_by_manifest(view, Kind::Settings, &manifest_file));
    let (text, errors) = (manifest.text(), &mut package.modified_vendored_file_errors);
    let first_line = lines::line_at(text, 0);
    if text[first_line.clone()] != *FIRST_LINE {
        errors.push(integrity_error(
            &manifest,
            first_line,
            format!("the first line is not `{FIRST_LINE}`"),
        ));
    }
    let mut listed_files = BTreeSet::new();
    for line in lines::lines(text, 0..text.len()) {
        let fields: Vec<&str> = text[line.span.clone()].split('\t').collect();
        let [hash, file, "rule", _source] = fields[..] else {
            continue;
        };
        if hash.starts_with('#') || !listed_files.insert(file) {
            continue;
        } else if path::parent(file) != rules_folder || !view.has(file) {
            let cause = format!(
                "{} is listed, but is no file in {}",
                code(file),
                code(&path::show_folder(&rules_folder))
            );
            errors.push(integrity_error(&manifest, line.span, cause));
            continue;
        }
        let rule = view.memo(file, rule::read_vendored);
        if digest(rule.document.text()) != hash {
            errors.push(integrity_error(
                &rule.document,
                0..0,
                "this file no longer matches its hash".into(),
            ));
        } else if let Some(prefix) = RESERVED_ID_PREFIXES.iter().find(|prefix| rule.id.starts_with(**prefix)) {
            errors.push(integrity_error(
                &rule.document,
                0..0,
                format!("a fleet rule's id cannot start with `{prefix}`"),
            ));
        }
        package.rules.push(rule);
    }
    let listing = view.list(&rules_folder);
    let files = listing.files().map(|name| path::join(&rules_folder, name));
    for file in files.filter(|file| !listed_files.contains(file.as_str())) {
        errors.push(integrity_error(
            &manifest,
            0..0,
            format!("{} is not listed", code(&file)),
        ));
    }
    package.documents.push(manifest.clone());
}

fn integrity_error(document: &Document, span: Span, cause: String) -> Diagnostic {
    let message = Message::new("Majordomus's check of the fleet package fails", cause);
    let mut error = document.new_unrecorded_diagnostic(Severity::Error, Code::VendorModified, span, message);
    error.help("install the fleet package again, and keep your own rules in `project/`");
    error
}

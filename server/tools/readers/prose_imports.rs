//! Finds `@path` imports as Claude Code does: in prose, but not in code or comments.

use super::imports::unseen::{self, spaced_path};
use super::imports::{self, Destination};
use crate::db::View;
use crate::model::words::code;
use crate::model::{Code, Document, Severity};
use crate::syntax::markdown::imports::{Mention, in_prose};
use crate::syntax::{front_matter, path};

/// Records the body's imports, and reports those that fail.
/// `extensions` is a space-separated list of the extensions that the tool imports. Files with none are imported too.
pub fn read(view: &View, document: &mut Document, extensions: &str) {
    // The imports of a link are resolved relative to its target.
    let folder = path::parent(&document.real).to_owned();
    // A byte-order mark is removed along with front matter, and stays if there is no front matter.
    let find = |text: &str| {
        let header = front_matter::find(text).filter(|header| header.closing.is_some());
        in_prose(text, header.map_or(0, |header| header.body))
    };
    let mentions = unseen::found_by(view, document, &folder, find);
    for mention in imports::within_limit(document, mentions) {
        resolve_import(view, document, &folder, mention, extensions);
    }
}

fn resolve_import(view: &View, document: &mut Document, folder: &str, mention: Mention, extensions: &str) {
    let extension = path::extension(&mention.path).map(str::to_lowercase);
    let has_importable_extension = extension
        .as_ref()
        .is_some_and(|extension| extensions.split_whitespace().any(|known| known == extension));
    let outcome = format!(
        "{} silently skips the import of {}",
        document.tool.name,
        code(&mention.path)
    );
    match imports::destination(view, folder, &mention.path) {
        Destination::File(file) if has_importable_extension || extension.is_none() => {
            imports::record(view, document, mention, file)
        }
        Destination::File(_) => {
            document.report(
                Severity::Hint,
                Code::BrokenImport,
                mention.span,
                format!("{outcome}: it is not known to read this kind of file"),
            );
        }
        Destination::Unfetched(file) => imports::record_unfetched(document, mention, &file),
        Destination::Punctuated => {
            document
                .warn(
                    Code::BrokenImport,
                    mention.span,
                    format!("{outcome}: the punctuation is read as part of the path"),
                )
                .help("put a space after the path");
        }
        Destination::Misspelled(lookalike) if has_importable_extension => {
            imports::report_misspelled(document, mention, &lookalike)
        }
        Destination::Outside if has_importable_extension => imports::record_outside(document, mention),
        Destination::Nothing(target) if has_importable_extension && is_wildcard(view, &target) => {
            document
                .warn(
                    Code::BrokenImport,
                    mention.span,
                    format!("{outcome}: it does not expand `*`"),
                )
                .help("import each file by its name");
        }
        Destination::Nothing(_) if let Some(path_with_spaces) = spaced_path(view, document, folder, &mention) => {
            let help = format!("write {}", code(&format!("@{}", path_with_spaces.replace(' ', "\\ "))));
            document
                .warn(
                    Code::BrokenImport,
                    mention.span,
                    format!("{outcome}: the path ends at the first space"),
                )
                .help(help);
        }
        // `@scope/package` and `@someone` are prose, and a pattern or a placeholder does not name a single file.
        Destination::Nothing(target)
            if has_importable_extension && !target.contains(['*', '<', '{', '$']) && !view.is_folder(&target) =>
        {
            // `@mock.patch` and `@next.js` are prose, although they end in file extensions.
            let is_clearly_a_path = mention.path.contains('/')
                || matches!(
                    extension.as_deref(),
                    Some("md" | "txt" | "json" | "yaml" | "yml" | "toml")
                );
            let severity = if !is_clearly_a_path || view.is_ignored(&target) {
                Severity::Hint
            } else {
                Severity::Warning
            };
            let help = imports::remedy(view, folder, &mention.path);
            document
                .report(
                    severity,
                    Code::BrokenImport,
                    mention.span,
                    format!("{outcome}: there is no file {}", code(&view.spelled(&target))),
                )
                .help(help);
        }
        _ => {}
    }
}

/// Whether `target` is a pattern for files in a folder that exists.
fn is_wildcard(view: &View, target: &str) -> bool {
    target
        .split_once('*')
        .is_some_and(|(start, _)| view.is_folder(path::parent(start)))
}

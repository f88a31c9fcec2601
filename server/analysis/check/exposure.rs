//! Warns about symbolic links that make agents read a file that is not part of the repository.

use crate::db::{EntryKind, View};
use crate::model::words::code;
use crate::model::{Code, Diagnostic, Document, Message, NamedPath, Private, Severity};
use crate::syntax::path;

/// Returns a warning if the document is reached through a symbolic link to a private file: one that is untracked,
/// ignored by git, or inside `.git`.
pub fn private_link_warning(view: &View, document: &Document) -> Option<Diagnostic> {
    let has_no_text = document.contents.is_none();
    if !document.kind.is_instructions() || !document.is_link() && !has_no_text {
        return None;
    }
    let (target, private_reason) = view.private_file_behind_link(&document.path)?;
    // Report a linked folder once, on the link, so that the private file names inside it are not revealed.
    let link = path::folders_from_root(&document.path).find(|ancestor| view.kind(ancestor) == Some(EntryKind::Link));
    let link = link.map_or(document.path.clone(), NamedPath::new);
    let target = if link == document.path {
        target
    } else {
        view.real_path(&link)
    };
    let (cause, help) = match private_reason {
        Private::GitFolder => ("which is in git's own folder", "delete the link"),
        Private::Ignored => (
            "which git ignores",
            "commit the target, or stop tracking the link in git",
        ),
        Private::Untracked => (
            "which git does not track",
            "commit the target, or stop tracking the link in git",
        ),
        Private::PersonalName | Private::GitStatusUnknown => return None,
    };
    let message = Message::new(
        "This link may hand a private file to an agent",
        format!("it leads to {}, {cause}", code(&target)),
    );
    let mut warning = document.new_unrecorded_diagnostic(Severity::Warning, Code::RefusedPath, 0..0, message);
    warning.path = link;
    warning.help(help);
    Some(warning)
}

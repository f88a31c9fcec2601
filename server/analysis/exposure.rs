//! Links by which a repository has agents read a file that is no part of it.

use crate::model::words::code;
use crate::model::{Code, Diagnostic, Document, Message, Private, Severity};
use crate::project::View;

pub fn by_link(view: &View, document: &Document) -> Option<Diagnostic> {
    let is_unread = document.source.is_none();
    if !document.kind.is_instructions() || !document.is_link() && !is_unread {
        return None;
    }
    let (target, why) = view.exposure_by_link(&document.path)?;
    let (cause, help) = match why {
        Private::GitFolder => ("which is in git's own folder", "delete the link"),
        Private::Ignored => ("which git ignores", "commit the target, or take the link out of git"),
        Private::Untracked => (
            "which git does not track",
            "commit the target, or take the link out of git",
        ),
        Private::Unknown => return None,
    };
    let message = Message::new(
        "This link may hand a private file to an agent",
        format!("it leads to {}, {cause}", code(&target)),
    );
    let mut warning = document.finding(Severity::Warning, Code::RefusedPath, 0..0, message);
    warning.help(help);
    Some(warning)
}

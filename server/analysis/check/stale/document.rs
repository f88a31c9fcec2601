//! A document whose names are checked, with the folders from which they may be written.

use std::rc::Rc;

use crate::db::{ReadError, View};
use crate::model::words::code;
use crate::model::{Cause, Code, Diagnostic, Severity, Source};
use crate::syntax::markdown::destinations::base_folders_of;
use crate::syntax::{Span, front_matter, path};

/// A Markdown file that is read for the paths and commands that it names.
pub struct CheckedDocument<'a> {
    pub view: &'a View,
    pub source: Rc<Source>,
    /// The folders that a link may be relative to. For a symbolic link, its target's folder counts too.
    pub link_bases: Vec<String>,
    /// The folder that the document is about: its own, or the parent of a hidden folder such as `.claude`.
    pub folder: String,
}

impl<'a> CheckedDocument<'a> {
    /// Returns `None` unless the file is readable Markdown.
    pub fn open(view: &'a View, file: &str) -> Option<Self> {
        let is_markdown =
            path::extension(file).is_none_or(|extension| ["md", "mdc"].contains(&&*extension.to_lowercase()));
        let source = view.text(file).filter(|_| is_markdown)?;
        let mut link_bases = base_folders_of(file).to_vec();
        link_bases.insert(1, path::parent(&source.real).to_owned());
        link_bases.dedup();
        let visible_folders =
            path::folders_from_root(path::parent(file)).take_while(|folder| !path::name(folder).starts_with('.'));
        Some(Self {
            view,
            source,
            link_bases,
            folder: visible_folders.last().unwrap_or_default().to_owned(),
        })
    }

    pub fn text(&self) -> &str {
        &self.source.text
    }

    pub fn body_start(&self) -> usize {
        front_matter::body_start(self.text())
    }

    /// Returns the folders that a path in code may be relative to, nearest first.
    pub fn path_bases(&self) -> Vec<String> {
        let mut bases = self.link_bases.clone();
        let ancestors = path::folders_from_root(&self.link_bases[0]).rev();
        bases.extend(
            ancestors
                .filter(|folder| !self.link_bases.iter().any(|base| base == folder))
                .map(String::from),
        );
        bases
    }

    /// Creates a finding about a name that refers to nothing. It is on the file that symbolic links resolve to, so that
    /// it is reported once.
    pub fn finding(&self, span: Span, severity: Severity, code: Code, name: &str, message: String) -> Diagnostic {
        let mut finding = Diagnostic::new((&self.source.real).into(), span, severity, code, message);
        finding.caused_by(Cause::MissingName(name.into()));
        finding
    }

    /// Returns advice for a missing file of which the history says nothing. It names the only file of that name, if any.
    pub fn help_without_history(&self, missing: &str) -> String {
        let name = path::name(missing);
        match &self.view.folders_holding(name)[..] {
            [folder] => format!("it may have moved to {}", code(&path::join(folder, name))),
            _ => "update it, or silence it with `<!-- whichrules-ignore -->`".into(),
        }
    }

    /// Whether a path exists, or cannot be checked: it is behind a link that leaves the project, ignored by git, inside
    /// a submodule that is not checked out, or left out by a sparse checkout.
    pub fn may_exist(&self, target: &str) -> bool {
        let view = self.view;
        !matches!(
            view.resolve_links(target),
            Err(ReadError::Missing | ReadError::BrokenLink { .. })
        ) || view.is_ignored(target)
            || view.absent_submodule_containing(target).is_some()
            || view.is_sparse_excluded(target)
    }
}

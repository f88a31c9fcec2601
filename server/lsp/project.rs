//! One project in the server.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use tower_lsp_server::ls_types::Uri;

use super::convert;
use super::counts::Counts;
use super::watch::{Messenger, Notice};
use crate::analysis::answer::Answer;
use crate::analysis::inventory::Inventory;
use crate::analysis::resolve::resolve;
use crate::model::{Filters, Target};
use crate::project::root::{self, Basis, Root};
use crate::project::{AccessLog, BackgroundGit, Pace, Paused, ToolChoice, View, WorkingTree, git_folder};

pub struct Project {
    pub root: Root,
    /// The root as the client names it, which may be through a link.
    pub spelling: PathBuf,
    pub view: Rc<View>,
    pub counts: Counts,
    /// What it has read and is not watched yet.
    pub accesses: AccessLog,
    git: BackgroundGit,
    identity: Option<root::FolderIdentity>,
    /// The lens, the hover and a status line all ask about the same file.
    last_answer: Option<(u64, Filters, Rc<Answer>)>,
}

/// A link to a line, as Markdown viewers take it.
pub fn link(root: &Path, path: &str, line: usize) -> String {
    let uri = convert::uri(&root::absolute(root, path));
    uri.map(|uri| format!("{}#L{line}", uri.as_str())).unwrap_or_default()
}

impl Project {
    pub fn new(root: Root, spelling: PathBuf, tools: ToolChoice, messenger: Messenger) -> Self {
        tracing::info!("opened the project at {}", root.describe());
        let (accesses, path) = (AccessLog::default(), root.path.clone());
        let git = BackgroundGit::new(&root.path, move || messenger(Notice::IndexRead(path.clone())));
        let view = Rc::new(View::live(
            WorkingTree::served(&root.path, accesses.clone(), git.clone()),
            tools,
        ));
        Self {
            identity: root::identity(&root.path),
            root,
            spelling,
            view,
            counts: Counts::default(),
            accesses,
            git,
            last_answer: None,
        }
    }

    pub fn uri(&self, path: &str) -> Option<Uri> {
        convert::uri(&root::absolute(&self.spelling, path))
    }

    pub fn link(&self, path: &str, line: usize) -> String {
        link(&self.spelling, path, line)
    }

    /// A stray file's folder may be anything, the home folder for one, so it is not walked.
    pub fn may_walk(&self) -> bool {
        self.root.basis != Basis::Fallback
    }

    pub fn answer(&mut self, target: &Target, filters: Filters) -> Rc<Answer> {
        let revision = self.view.revision();
        if let Some((then, asked, answer)) = &self.last_answer
            && (*then, asked, &answer.target) == (revision, &filters, target)
        {
            return answer.clone();
        }
        let answer = Rc::new(resolve(&self.view, target, &filters));
        self.last_answer = Some((revision, filters, answer.clone()));
        answer
    }

    /// `folders` are looked at in any case.
    pub fn inventory<'a>(&self, folders: impl IntoIterator<Item = &'a str>, pace: &Pace) -> Result<Inventory, Paused> {
        if self.may_walk() {
            Inventory::take_paced(&self.view, folders, pace)
        } else {
            Ok(Inventory::along(&self.view, folders))
        }
    }

    pub fn take_in(&self, changed: &BTreeSet<PathBuf>) {
        let own: BTreeSet<String> = changed
            .iter()
            .filter_map(|path| root::relative(&self.root.path, path))
            .collect();
        let is_index = |path: &Path| path.ends_with("index") && path.parent() == git_folder(&self.root.path).as_deref();
        if own.contains("") || own.contains(".git") || changed.iter().any(|path| is_index(path)) {
            self.git.reload();
        }
        let is_outer_list = |path: &Path| path.ends_with(".gitignore") && !path.starts_with(&self.root.path);
        if changed
            .iter()
            .any(|path| path.ends_with("info/exclude") || is_outer_list(path))
        {
            self.view.refresh_git_excludes();
        }
        self.view.refresh(&own);
    }

    /// No watch tells of a folder above the root that is moved or replaced.
    pub fn is_replaced(&self) -> bool {
        root::identity(&self.root.path) != self.identity
    }

    pub fn read_afresh(&self) {
        self.git.reload();
        self.view.refresh_all();
    }
}

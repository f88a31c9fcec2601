//! Which files git tracks.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::git::{self, GitError};
use crate::syntax::path;

#[derive(Clone, Default)]
pub enum GitIndex {
    /// The project is in no repository.
    #[default]
    Absent,
    /// A server is still waiting for git, and will look again.
    Pending,
    Failed(GitError),
    Files(Arc<TrackedFiles>),
}

/// In byte order.
pub struct TrackedFiles {
    /// Each path ends with a zero byte.
    text: String,
    starts: Vec<u32>,
}

impl GitIndex {
    /// Each path of `text` ends with a zero byte.
    pub(super) fn of_paths(mut text: String) -> Self {
        text.shrink_to_fit();
        let ends = text.match_indices('\0').map(|(at, _)| at + 1);
        let starts = std::iter::once(0).chain(ends).filter(|start| *start < text.len());
        Self::Files(Arc::new(TrackedFiles {
            starts: starts.filter_map(|start| start.try_into().ok()).collect(),
            text,
        }))
    }

    pub(super) fn read(root: &Path) -> Self {
        // An empty `.git` marks a root for us, and is no repository to git.
        if !git::git_folder(root).is_some_and(|folder| folder.join("HEAD").exists()) {
            return Self::Absent;
        }
        match git::run(git::git(root).args(["ls-files", "-z"])).map(String::from_utf8) {
            Ok(Ok(text)) => Self::of_paths(text),
            Ok(Err(error)) => Self::of_paths(String::from_utf8_lossy(error.as_bytes()).into_owned()),
            Err(error) => Self::Failed(error),
        }
    }

    pub fn files(&self) -> Option<&TrackedFiles> {
        if let Self::Files(files) = self {
            Some(files)
        } else {
            None
        }
    }
}

impl TrackedFiles {
    /// The file `base`, or the files below that folder.
    pub fn below<'a>(&'a self, base: &'a str) -> impl Iterator<Item = &'a str> {
        let file = |start: &u32| self.text[*start as usize..].split('\0').next().unwrap_or_default();
        let from = |start: &str| self.starts.partition_point(|other| file(other) < start);
        let itself = self.starts.get(from(base)).map(file).filter(|found| *found == base);
        let first_inside = if base.is_empty() { 0 } else { from(&format!("{base}/")) };
        let inside = self.starts[first_inside..]
            .iter()
            .map(file)
            .take_while(move |found| path::contains(base, found));
        itself.into_iter().chain(inside)
    }
}

/// Reads the index on a thread of its own, so that a server never waits for git. The last reading stands meanwhile.
#[derive(Clone)]
pub struct BackgroundIndex(Arc<Loader>);

struct Loader {
    root: PathBuf,
    state: Mutex<LoaderState>,
    on_read: Box<dyn Fn() + Send + Sync>,
}

#[derive(Default)]
struct LoaderState {
    /// `None` until some answer needs it.
    index: Option<GitIndex>,
    is_reading: bool,
    is_outdated: bool,
}

impl BackgroundIndex {
    pub fn new(root: &Path, on_read: impl Fn() + Send + Sync + 'static) -> Self {
        Self(Arc::new(Loader {
            root: root.to_owned(),
            state: Mutex::default(),
            on_read: Box::new(on_read),
        }))
    }

    pub(super) fn current(&self) -> GitIndex {
        let known = self.state().index.clone();
        known.unwrap_or_else(|| {
            self.state().index = Some(GitIndex::Pending);
            self.reload();
            GitIndex::Pending
        })
    }

    /// Reads it again, if it was ever needed.
    pub fn reload(&self) {
        let mut state = self.state();
        state.is_outdated = true;
        if state.index.is_some() && !state.is_reading {
            let itself = self.clone();
            let thread = std::thread::Builder::new()
                .name("index".into())
                .spawn(move || itself.read_until_current());
            state.is_reading = thread.is_ok();
        }
    }

    fn read_until_current(&self) {
        loop {
            let mut state = self.state();
            state.is_reading = std::mem::take(&mut state.is_outdated);
            if !state.is_reading {
                return;
            }
            drop(state);
            let index = GitIndex::read(&self.0.root);
            self.state().index = Some(index);
            (self.0.on_read)();
        }
    }

    fn state(&self) -> MutexGuard<'_, LoaderState> {
        self.0.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

//! Which files git tracks.

use std::collections::BTreeMap;
use std::io::{self, BufRead};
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

/// By folder, the names of its files, each followed by a zero byte.
#[derive(Default)]
pub struct TrackedFiles(BTreeMap<String, String>);

impl GitIndex {
    pub(super) fn of_paths(files: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut tracked = TrackedFiles::default();
        for file in files {
            tracked.add(file.as_ref());
        }
        Self::Files(Arc::new(tracked))
    }

    pub(super) fn read(root: &Path) -> Self {
        // An empty `.git` marks a root for us, and is no repository to git.
        if !git::git_folder(root).is_some_and(|folder| folder.join("HEAD").exists()) {
            return Self::Absent;
        }
        match git::run_within(
            git::git(root).args(["ls-files", "-z"]),
            git::TIME_LIMIT,
            TrackedFiles::read,
        ) {
            Ok(tracked) => Self::Files(Arc::new(tracked)),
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
    fn read(output: &mut dyn BufRead) -> io::Result<Self> {
        let (mut tracked, mut file) = (Self::default(), Vec::new());
        while output.read_until(0, &mut file)? > 0 {
            tracked.add(String::from_utf8_lossy(&file).trim_end_matches('\0'));
            file.clear();
        }
        Ok(tracked)
    }

    fn add(&mut self, file: &str) {
        let (folder, name) = file.rsplit_once('/').unwrap_or(("", file));
        // Git lists them in order, so the folder is nearly always the last one.
        let names = match self.0.last_entry().filter(|last| last.key() == folder) {
            Some(last) => last.into_mut(),
            None => {
                if let Some(mut finished) = self.0.last_entry() {
                    finished.get_mut().shrink_to_fit();
                }
                self.0.entry(folder.to_owned()).or_default()
            }
        };
        names.push_str(name);
        names.push('\0');
    }

    pub fn has(&self, file: &str) -> bool {
        let names = self.0.get(path::parent(file));
        names.is_some_and(|names| names.split_terminator('\0').any(|name| name == path::name(file)))
    }

    /// The file `base`, or the files below that folder.
    pub fn below<'a>(&'a self, base: &'a str) -> impl Iterator<Item = String> + 'a {
        let siblings = self
            .0
            .get(path::parent(base))
            .into_iter()
            .flat_map(|names| names.split_terminator('\0'));
        let itself = siblings
            .filter(move |name| *name == path::name(base))
            .map(move |_| base.to_owned());
        let start = if base.is_empty() {
            String::new()
        } else {
            format!("{base}/")
        };
        let deeper = self
            .0
            .range(start..)
            .take_while(move |(folder, _)| path::contains(base, folder));
        let folders = self
            .0
            .get_key_value(base)
            .filter(|_| !base.is_empty())
            .into_iter()
            .chain(deeper);
        itself.chain(
            folders.flat_map(|(folder, names)| names.split_terminator('\0').map(|name| path::join(folder, name))),
        )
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

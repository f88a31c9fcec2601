//! Reads the project's files on disk as a snapshot.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::{Arc, OnceLock};
use std::thread::JoinHandle;
use std::time::{Duration, SystemTime};
use std::{fs, io};

use ropey::Rope;

use super::files::{read_regular, read_small_text};
use super::{BackgroundGit, IoStats, drafts, git, root, system};
use crate::db::file_text::{self, Contents, ReadResult};
use crate::db::snapshot::FileId;
use crate::db::view::buffers::Buffer;
use crate::db::{EntryKind, GitIndex, GitIndexSubset, History, Listing, ReadError, Renames, Snapshot};
use crate::parallel;
use crate::syntax::lines;

/// A record of listing a folder or reading a file, with the time at which it began.
pub struct Access {
    pub path: PathBuf,
    pub is_folder: bool,
    /// Whether another program had the file locked. No file event reports the release of a lock.
    pub was_locked: bool,
    time: SystemTime,
}

/// A shared queue of accesses, from which the server learns what to watch.
pub type AccessLog = Rc<RefCell<VecDeque<Access>>>;

impl Access {
    /// Whether the file or folder may have been modified since this access.
    pub fn may_be_outdated(&self) -> bool {
        let modified = self.path.symlink_metadata().and_then(|metadata| metadata.modified());
        modified.is_ok_and(|modified| may_be_modified_after(modified, self.time, SystemTime::now()))
    }
}

/// Whether a file with the modification time `modified` may have been changed after the time `access`.
///
/// A time in the future does not count, because the file would then appear modified on every check.
pub(super) fn may_be_modified_after(modified: SystemTime, access: SystemTime, now: SystemTime) -> bool {
    // File times are coarser than the system clock. HFS+ has a resolution of one second, and FAT of two.
    let is_whole_second = modified
        .duration_since(SystemTime::UNIX_EPOCH)
        .is_ok_and(|time| time.subsec_nanos() == 0);
    let resolution = Duration::from_millis(if is_whole_second { 2000 } else { 16 });
    (access - resolution..=now).contains(&modified)
}

/// The snapshot of the files on disk under a root.
pub struct WorkingTree {
    root: PathBuf,
    accesses: Option<AccessLog>,
    /// The server's background reader of git data. If this is `None`, each request runs git and waits for it.
    git: Option<BackgroundGit>,
    /// The thread that `start_git_index` started to read the index ahead of time.
    index_thread: RefCell<Option<JoinHandle<GitIndex>>>,
    /// The history, which is read once, by whichever thread asks first.
    history: Arc<OnceLock<Arc<History>>>,
}

impl WorkingTree {
    /// Creates the snapshot for `root`, which must be canonical.
    pub fn new(root: &Path) -> Self {
        Self::with_access_log(root, None)
    }

    /// Creates a snapshot that records its accesses in `accesses`, if given.
    pub fn with_access_log(root: &Path, accesses: Option<AccessLog>) -> Self {
        Self {
            root: root.to_owned(),
            accesses,
            git: None,
            index_thread: RefCell::default(),
            history: Arc::default(),
        }
    }

    /// Creates the snapshot for a server. It logs accesses, which determine what to watch, and never waits for git.
    pub fn for_server(root: &Path, accesses: AccessLog, git: BackgroundGit) -> Self {
        Self {
            git: Some(git),
            ..Self::with_access_log(root, Some(accesses))
        }
    }

    /// Decodes a file's contents. If the file was locked, this logs that, so that the server reads it again later.
    fn decode(&self, file: &str, contents: io::Result<Contents>, limit: u64) -> ReadResult {
        let reading = file_text::decode(file, contents, limit);
        if let (Err(ReadError::Locked), Some(accesses)) = (&reading, &self.accesses) {
            accesses.borrow_mut().push_back(Access {
                path: root::absolute(&self.root, file),
                is_folder: false,
                was_locked: true,
                time: SystemTime::now(),
            });
        }
        reading
    }

    /// Logs accesses to the git folder and its index, so that the server watches both.
    fn log_index_access(&self) {
        if let Some(folder) = git::git_folder(&self.root) {
            let index = self.log_access(folder, /* is_folder */ true).join("index");
            self.log_access(index, /* is_folder */ false);
        }
    }

    /// Adds an access to the log, if there is a log, and returns `path` unchanged.
    fn log_access(&self, path: PathBuf, is_folder: bool) -> PathBuf {
        if let Some(accesses) = &self.accesses {
            accesses.borrow_mut().push_back(Access {
                path: path.clone(),
                is_folder,
                was_locked: false,
                time: SystemTime::now(),
            });
        }
        path
    }
}

impl Snapshot for WorkingTree {
    fn list(&self, folder: &str) -> Listing {
        list(&self.log_access(root::absolute(&self.root, folder), /* is_folder */ true))
    }

    fn list_many(&self, folders: &[&str]) -> Vec<Listing> {
        let paths: Vec<_> = folders
            .iter()
            .map(|folder| self.log_access(root::absolute(&self.root, folder), /* is_folder */ true))
            .collect();
        parallel::map(&paths, |path| list(path))
    }

    fn read_many(&self, files: &[&str], limit: u64) -> Vec<ReadResult> {
        let paths: Vec<_> = files
            .iter()
            .map(|file| self.log_access(root::absolute(&self.root, file), /* is_folder */ false))
            .collect();
        let contents = parallel::map(&paths, |path| read_regular(path, limit));
        let decode = |(file, contents): (&&str, _)| self.decode(file, contents, limit);
        files.iter().zip(contents).map(decode).collect()
    }

    fn read(&self, file: &str, limit: u64) -> ReadResult {
        let path = self.log_access(root::absolute(&self.root, file), /* is_folder */ false);
        self.decode(file, read_regular(&path, limit), limit)
    }

    fn read_link(&self, link: &str) -> io::Result<String> {
        let target = fs::read_link(self.root.join(link))?;
        Ok(target.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
    }

    fn resolve_link_target(&self, link: &str) -> io::Result<Option<String>> {
        let link = self.root.join(link);
        match system::real_path(&link) {
            Ok(resolved_target) => Ok(root::relative(&self.root, &resolved_target)),
            // Return a missing target that is inside the root, so that the view notices when it is created.
            Err(error) => {
                let unresolved_target = link.parent().unwrap_or(&self.root).join(fs::read_link(&link)?);
                root::relative(&self.root, &root::with_folder_links_resolved(&unresolved_target))
                    .map(Some)
                    .ok_or(error)
            }
        }
    }

    fn hard_link_id(&self, file: &str) -> Option<FileId> {
        let facts = system::id_and_link_count(&root::absolute(&self.root, file)).ok()?;
        (facts.hard_link_count > 1).then_some(facts.id)
    }

    fn is_executable(&self, file: &str) -> Option<bool> {
        system::is_executable(&root::absolute(&self.root, file))
    }

    fn composes_names(&self) -> bool {
        system::NORMALIZES_NAMES_TO_NFC
    }

    fn has_links_as_text(&self) -> bool {
        git::has_links_as_text(&self.root)
    }

    fn git_ignores_case(&self) -> bool {
        git::ignores_case(&self.root)
    }

    fn location(&self) -> String {
        self.root.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
    }

    fn is_in_git(&self) -> bool {
        git::git_folder(&self.root).is_some()
    }

    fn submodule_index(&self, folder: &str) -> GitIndex {
        GitIndex::read(&self.root.join(folder), GitIndexSubset::Tracked)
    }

    fn nested_excludes(&self, folder: &str) -> Option<String> {
        read_small_text(&git::common_git_folder(&self.root.join(folder))?.join("info/exclude"))
    }

    fn git_index(&self) -> GitIndex {
        let prefetched = self.index_thread.take().and_then(|thread| thread.join().ok());
        prefetched.unwrap_or_else(|| self.git_selection(GitIndexSubset::Tracked))
    }

    fn start_git_index(&self) {
        if self.git.is_none() && self.index_thread.borrow().is_none() {
            let root = self.root.clone();
            let thread = std::thread::Builder::new().spawn(move || GitIndex::read(&root, GitIndexSubset::Tracked));
            self.index_thread.replace(thread.ok());
        }
    }

    fn git_selection(&self, selection: GitIndexSubset) -> GitIndex {
        self.log_index_access();
        match &self.git {
            Some(git) => git.index(selection),
            None => GitIndex::read(&self.root, selection),
        }
    }

    fn git_moves(&self) -> Arc<Renames> {
        self.log_index_access();
        match &self.git {
            Some(git) => git.moves(),
            None => Arc::new(Renames::read(&self.root)),
        }
    }

    fn git_history(&self) -> Option<Arc<History>> {
        self.log_index_access();
        match &self.git {
            Some(git) => git.history(),
            None => Some(self.history.get_or_init(|| Arc::new(History::read(&self.root))).clone()),
        }
    }

    fn start_git_history(&self) {
        if self.git.is_none() && self.history.get().is_none() {
            let (root, history) = (self.root.clone(), self.history.clone());
            // If the thread cannot start, `git_history` does the reading.
            let _ = std::thread::Builder::new().spawn(move || {
                history.get_or_init(|| Arc::new(History::read(&root)));
            });
        }
    }

    fn search_words(&self, words: &[&str], folders: &[&str]) -> Option<Vec<(String, String)>> {
        git::search::words(&self.root, None, words, folders)
    }

    /// Returns `info/exclude` and each `.gitignore` above the root, as the root's path relative to the folder that the
    /// patterns apply to, and the file's text.
    fn outer_ignores(&self) -> Vec<(String, String)> {
        let repository_root = system::checkout_containing(&self.root);
        let Some((repository_root, shared_git_folder)) = repository_root.zip(git::common_git_folder(&self.root)) else {
            return Vec::new();
        };
        let folders_above_root = self
            .root
            .ancestors()
            .skip(1)
            .take_while(|folder| folder.starts_with(repository_root));
        // Each entry is the folder to which the patterns are relative, the ignore file's folder, and the file's name.
        let mut ignore_files: Vec<_> = folders_above_root
            .map(|folder| (folder, folder.to_owned(), ".gitignore"))
            .collect();
        ignore_files.push((repository_root, shared_git_folder.join("info"), "exclude"));
        let read = |(base_folder, folder, name): (&Path, PathBuf, &str)| {
            let text = read_small_text(&self.log_access(folder, /* is_folder */ true).join(name))?;
            Some((root::relative(base_folder, &self.root)?, text))
        };
        ignore_files.into_iter().rev().filter_map(read).collect()
    }

    /// Returns the root's path within the repository, and the text of the user's global ignore file.
    fn user_ignores(&self) -> Option<(String, String)> {
        let repository_root = system::checkout_containing(&self.root)?;
        let file = root::real_path_if_exists(&repository_root.join(git::user_ignore_file(&self.root)?))?;
        Some((root::relative(repository_root, &self.root)?, read_small_text(&file)?))
    }
}

fn list(folder: &Path) -> Listing {
    IoStats::count_folder();
    match fs::read_dir(folder) {
        Ok(entries) => entries.flatten().filter_map(|entry| name_and_kind(&entry)).collect(),
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
            Listing::default()
        }
        Err(error) => Listing::failed(error.kind().to_string()),
    }
}

/// Returns an entry's name and kind. Returns `None` if its type is unreadable, or if it is a draft: a temporary file of
/// the writer.
fn name_and_kind(entry: &fs::DirEntry) -> Option<(String, EntryKind)> {
    let file_type = entry.file_type().ok()?;
    Some(match entry.file_name().into_string() {
        Ok(name) if file_type.is_file() && drafts::is_draft(&name) => return None,
        Ok(name) if file_type.is_file() => (name, EntryKind::File),
        Ok(name) if file_type.is_dir() => (name, EntryKind::Folder),
        Ok(name) if file_type.is_symlink() => (name, EntryKind::Link),
        Ok(name) => (name, EntryKind::Special),
        Err(name) if file_type.is_dir() => (name.to_string_lossy().into_owned(), EntryKind::NonUtf8NamedFolder),
        Err(name) => (name.to_string_lossy().into_owned(), EntryKind::NonUtf8NamedFile),
    })
}

impl Buffer {
    /// Whether the file contains `text`, ignoring a byte-order mark and final newlines, which editors add and remove.
    pub fn is_on_disk(file: &Path, text: &Rope) -> bool {
        /// The size in bytes of a byte-order mark plus a CRLF.
        const MAX_SIZE_DIFFERENCE: u64 = 5;
        let length = text.len_bytes() as u64;
        let has_similar_size =
            |metadata: std::fs::Metadata| metadata.is_file() && metadata.len().abs_diff(length) <= MAX_SIZE_DIFFERENCE;
        let read = || read_regular(&root::real_path_if_exists(file)?, length + MAX_SIZE_DIFFERENCE).ok();
        let Some(Contents::Bytes(bytes)) = file.metadata().is_ok_and(has_similar_size).then(read).flatten() else {
            return false;
        };
        fn trimmed(text: &str) -> &str {
            text.trim_start_matches(lines::BOM).trim_end_matches(['\r', '\n'])
        }
        trimmed(&String::from_utf8_lossy(&bytes)) == trimmed(&text.to_string())
    }
}

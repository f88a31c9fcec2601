//! Reads a commit or the index as a snapshot, without checking anything out.

use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::git::blobs::Blobs;
use super::{WorkingTree, git};
use crate::db::file_text::{self, Contents, ReadResult};
use crate::db::git_error::GitError;
use crate::db::{EntryKind, GitIndex, Listing, Snapshot};
use crate::syntax::path;

/// A snapshot stored in git: a commit or the index.
#[derive(Clone)]
pub struct GitSnapshot(Rc<SnapshotData>);

/// The data that all clones of a [`GitSnapshot`] share.
struct SnapshotData {
    /// The files, sorted by path in byte order.
    files: Vec<StoredFile>,
    blobs: Blobs,
    /// The working tree, which supplies the snapshot's location and its Unicode normalization of names.
    checkout: WorkingTree,
    /// The project's root and the commit, if the snapshot is that of a commit.
    commit: Option<(PathBuf, String)>,
}

struct StoredFile {
    path: Box<str>,
    kind: EntryKind,
    /// The hash of the blob with the file's contents.
    object: Box<str>,
}

impl GitSnapshot {
    /// Creates the snapshot of a commit, given its full hash.
    pub fn commit(root: &Path, commit: &str) -> Result<Self, GitError> {
        // Each record is `mode type object`, a tab and the path.
        Ok(Self::from_git_output(
            root,
            &git::run(git::git(root).args(["ls-tree", "-r", "-z", commit]))?,
            /* object_field */ 2,
            Some(commit),
        ))
    }

    /// Creates the snapshot of the index. A file with a conflict has the current branch's version.
    pub fn index(root: &Path) -> Result<Self, GitError> {
        // Each record is `mode object stage`, a tab and the path.
        let output = git::run(git::git(root).args(["ls-files", "--stage", "-z"]))?;
        // For a file with a conflict, git lists the common ancestor (stage 1) before the current branch's version. Drop
        // the ancestor, because only the first record of each path is kept.
        let is_ancestor = |record: &&[u8]| {
            record
                .split(|byte| *byte == b'\t')
                .next()
                .is_some_and(|fields| fields.ends_with(b" 1"))
        };
        let records = output
            .split_inclusive(|byte| *byte == 0)
            .filter(|record| !is_ancestor(record));
        Ok(Self::from_git_output(
            root,
            &records.collect::<Vec<_>>().concat(),
            /* object_field */ 1,
            None,
        ))
    }

    /// Creates an empty snapshot, which represents the state before the first commit.
    pub fn empty(root: &Path) -> Self {
        Self::from_git_output(root, &[], /* object_field */ 0, None)
    }

    /// Builds a snapshot from git's zero-terminated records. `object_field` is the position of the object's hash among
    /// the space-separated fields of a record.
    fn from_git_output(root: &Path, records: &[u8], object_field: usize, commit: Option<&str>) -> Self {
        let mut files: Vec<_> = records
            .split(|byte| *byte == 0)
            .filter_map(|record| parse_record(record, object_field))
            .collect();
        files.sort_by(|a, b| a.path.cmp(&b.path));
        // A file with a conflict is listed once for each version.
        files.dedup_by(|a, b| a.path == b.path);
        Self(Rc::new(SnapshotData {
            files,
            blobs: Blobs::new(root),
            checkout: WorkingTree::new(root),
            commit: commit.map(|commit| (root.to_owned(), commit.to_owned())),
        }))
    }

    /// Treats symlinks that git checked out as text files as regular files.
    ///
    /// A comparison with the working tree would otherwise report the document that such a link points to as removed.
    pub fn with_links_as_checked_out(mut self, root: &Path) -> Self {
        let data = Rc::get_mut(&mut self.0).filter(|_| git::has_links_as_text(root));
        for file in data.into_iter().flat_map(|data| &mut data.files) {
            if file.kind == EntryKind::Link && !root.join(&*file.path).is_symlink() {
                file.kind = EntryKind::File;
            }
        }
        self
    }

    /// Returns the error if any file could not be read. Results are then unreliable, since they may lack a document.
    pub fn failure(&self) -> Option<GitError> {
        self.0.blobs.failure()
    }

    /// Returns the index in `files` of the first file whose path does not sort before `path`.
    fn first_at_or_after(&self, path: &str) -> usize {
        self.0.files.partition_point(|file| &*file.path < path)
    }

    fn contents(&self, path: &str) -> io::Result<Contents> {
        let file = self
            .0
            .files
            .get(self.first_at_or_after(path))
            .filter(|file| &*file.path == path);
        self.0.blobs.read(&file.ok_or(io::ErrorKind::NotFound)?.object)
    }
}

/// Parses a record of `git ls-tree` or `git ls-files --stage`: space-separated fields that begin with the file's mode,
/// then a tab and the path.
fn parse_record(record: &[u8], object_field: usize) -> Option<StoredFile> {
    let (fields, path) = record.split_at(record.iter().position(|byte| *byte == b'\t')?);
    let (fields, path) = (std::str::from_utf8(fields).ok()?, &path[1..]);
    let kind = match fields.split(' ').next()? {
        _ if std::str::from_utf8(path).is_err() => EntryKind::NonUtf8NamedFile,
        "120000" => EntryKind::Link,
        // A submodule, which a checkout leaves empty.
        "160000" => EntryKind::Folder,
        _ => EntryKind::File,
    };
    Some(StoredFile {
        path: String::from_utf8_lossy(path).into(),
        kind,
        object: fields.split(' ').nth(object_field)?.into(),
    })
}

impl Snapshot for GitSnapshot {
    fn list(&self, folder: &str) -> Listing {
        let prefix = if folder.is_empty() {
            String::new()
        } else {
            format!("{folder}/")
        };
        let mut entries = Vec::new();
        let mut next_index = self.first_at_or_after(&prefix);
        while let Some((file, relative_path)) = self
            .0
            .files
            .get(next_index)
            .and_then(|file| Some((file, file.path.strip_prefix(&prefix)?)))
        {
            match relative_path.split_once('/') {
                None => {
                    entries.push((relative_path, file.kind));
                    next_index += 1;
                }
                Some((name, _)) => {
                    let is_name_not_utf8 =
                        file.kind == EntryKind::NonUtf8NamedFile && name.contains(char::REPLACEMENT_CHARACTER);
                    entries.push((
                        name,
                        if is_name_not_utf8 {
                            EntryKind::NonUtf8NamedFolder
                        } else {
                            EntryKind::Folder
                        },
                    ));
                    // Skip the other files below `name`. `0` is the character after `/`.
                    next_index = self.first_at_or_after(&format!("{prefix}{name}0"));
                }
            }
        }
        // Git refuses to check out these names, and only a crafted commit contains them.
        entries
            .into_iter()
            .filter(|(name, _)| !["", ".", "..", ".git"].contains(name))
            .collect()
    }

    fn read(&self, file: &str, limit: u64) -> ReadResult {
        file_text::decode(file, self.contents(file), limit)
    }

    fn read_link(&self, link: &str) -> io::Result<String> {
        match self.contents(link)? {
            Contents::Bytes(target) => Ok(String::from_utf8_lossy(&target).into_owned()),
            Contents::TooLarge(_) => Err(io::ErrorKind::InvalidData.into()),
        }
    }

    fn resolve_link_target(&self, link: &str) -> io::Result<Option<String>> {
        let (stored_target, root) = (self.read_link(link)?, self.location());
        let base = if path::is_absolute(&stored_target) {
            String::new()
        } else {
            path::join(&root, path::parent(link))
        };
        let resolved_target = path::resolve_lexically(&base, &stored_target);
        Ok(resolved_target.and_then(|resolved_target| {
            Some(path::relative(root.trim_start_matches('/'), &resolved_target)?.to_owned())
        }))
    }

    fn composes_names(&self) -> bool {
        self.0.checkout.composes_names()
    }

    fn location(&self) -> String {
        self.0.checkout.location()
    }

    fn is_in_git(&self) -> bool {
        true
    }

    fn search_words(&self, words: &[&str], folders: &[&str]) -> Option<Vec<(String, String)>> {
        let (root, commit) = self.0.commit.as_ref()?;
        git::search::words(root, Some(commit), words, folders)
    }

    fn git_index(&self) -> GitIndex {
        GitIndex::of_paths(self.0.files.iter().map(|file| &file.path))
    }
}

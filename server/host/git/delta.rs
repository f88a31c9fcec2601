//! Finds the changed and renamed paths between two states of a repository, without modifying the user's index.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::renames::{self, Rename};
use super::{git, git_folder, run};
use crate::db::git_error::GitError;
use crate::syntax::path;

/// The difference between two states of a repository.
#[derive(Clone, Default)]
pub struct Delta {
    /// The changed paths, in byte order. A rename contributes both of its paths.
    pub paths: Vec<String>,
    /// The changed paths that git does not track.
    pub untracked: Vec<String>,
    /// The renamed files, as a map from old path to new path.
    pub renames: BTreeMap<String, String>,
    /// The files deleted from git. An ignored file may still exist at the same path.
    pub deleted: Vec<String>,
}

impl Delta {
    /// Compares a commit with the working tree, including untracked files.
    ///
    /// `commit` is a full hash, or `None` if the repository has no commits yet.
    pub fn to_working_tree(root: &Path, commit: Option<&str>) -> Result<Self, GitError> {
        let index = IndexCopy::for_root(root);
        let (untracked, tracked_delta) = std::thread::scope(|scope| {
            let untracked_thread = scope.spawn(|| list_files(root, &["--others", "--exclude-standard"]));
            let tracked_delta = commit.map_or_else(
                || Self::to_index(root, None),
                |commit| compare(root, &index, &[commit], &[]),
            );
            (
                untracked_thread
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
                tracked_delta,
            )
        });
        let (untracked, mut delta) = (untracked?, tracked_delta?);
        // A deleted file may have moved to an untracked path. Git detects that only if the new path is in the index.
        if let Some(commit) = commit.filter(|_| !delta.deleted.is_empty() && !untracked.is_empty()) {
            index.add(root, &untracked, commit)?;
            let pathspecs = covering_paths(delta.paths.iter().chain(&untracked));
            delta.renames = compare(root, &index, &[commit], &pathspecs)?.renames;
        }
        delta.untracked = untracked
            .iter()
            .map(|file| file.trim_end_matches('/').to_owned())
            .collect();
        delta.paths.extend_from_slice(&delta.untracked);
        delta.paths.sort_unstable();
        delta.paths.dedup();
        Ok(delta)
    }

    /// Compares a commit with the index. Without a commit, every file in the index counts as changed.
    pub fn to_index(root: &Path, commit: Option<&str>) -> Result<Self, GitError> {
        match commit {
            Some(commit) => compare(root, &IndexCopy::for_root(root), &["--cached", commit], &[]),
            None => Ok(Self {
                paths: list_files(root, &[])?,
                ..Self::default()
            }),
        }
    }

    /// Compares two commits.
    pub fn between(root: &Path, first: &str, second: &str) -> Result<Self, GitError> {
        compare(root, &IndexCopy(None), &[first, second], &[])
    }

    /// Compares the index with the working tree, ignoring untracked files.
    pub fn unstaged(root: &Path) -> Result<Self, GitError> {
        compare(root, &IndexCopy::for_root(root), &[], &[])
    }
}

/// Runs `git ls-files`. The path of a nested repository ends with `/`.
fn list_files(root: &Path, options: &[&str]) -> Result<Vec<String>, GitError> {
    let output = run(git(root).args(["ls-files", "-z"]).args(options))?;
    let output = String::from_utf8_lossy(&output);
    Ok(output.split_terminator('\0').map(String::from).collect())
}

/// Returns paths that cover all of `files` and fit on a command line. An empty list means the whole project.
fn covering_paths<'a>(files: impl Iterator<Item = &'a String>) -> Vec<&'a str> {
    const MAX_PATHS: usize = 64;
    let mut covering: BTreeSet<&str> = files.map(|file| file.trim_end_matches('/')).collect();
    while covering.len() > MAX_PATHS {
        let deepest = covering.iter().map(|covering_path| path::depth(covering_path)).max();
        let parent_if_deepest = |covering_path| {
            if Some(path::depth(covering_path)) == deepest {
                path::parent(covering_path)
            } else {
                covering_path
            }
        };
        covering = covering.into_iter().map(parent_if_deepest).collect();
    }
    if covering.contains("") {
        Vec::new()
    } else {
        covering.into_iter().collect()
    }
}

/// Runs `git diff`. `revisions` are the arguments that say what to compare, and `pathspecs` limits the paths.
fn compare(root: &Path, index: &IndexCopy, revisions: &[&str], pathspecs: &[&str]) -> Result<Delta, GitError> {
    let run_diff = |rename_option: &str| {
        let mut diff = index.git(root);
        diff.args([
            "--literal-pathspecs",
            "-c",
            "diff.autoRefreshIndex=true",
            "diff",
            "-z",
            "--raw",
            "--no-abbrev",
            "--relative",
        ]);
        diff.args([
            "--no-ext-diff",
            "--no-textconv",
            "--ignore-submodules=dirty",
            "-l0",
            rename_option,
        ]);
        run(diff.args(revisions).arg("--").args(pathspecs))
    };
    // A partial clone may lack the contents needed to detect a file that was both renamed and edited.
    let output = match run_diff("--find-renames") {
        Err(GitError::Failed(_)) => run_diff("--find-renames=100%"),
        output => output,
    }?;

    let (mut paths, mut reported_renames, mut deleted) = (Vec::new(), Vec::new(), Vec::new());
    let output = String::from_utf8_lossy(&output);
    let mut fields = output.split_terminator('\0');
    // A record is the old and new mode, the old and new object ID, and a status: `D` for deleted or `R` for renamed.
    while let (Some(record), Some(old)) = (fields.next(), fields.next()) {
        paths.push(old.to_owned());
        deleted.extend(record.ends_with('D').then(|| old.to_owned()));
        if let [_, _, object, _, status] = record.split(' ').collect::<Vec<_>>()[..]
            && status.starts_with('R')
            && let Some(new) = fields.next()
        {
            paths.push(new.to_owned());
            reported_renames.push(Rename { old, new, object });
        }
    }
    paths.sort_unstable();
    Ok(Delta {
        paths,
        untracked: Vec::new(),
        renames: renames::most_likely_renames(reported_renames),
        deleted,
    })
}

/// A temporary copy of the index, or `None` if there is no index to copy.
///
/// `git diff` gets a copy because it rewrites the index whenever a file's timestamp has changed.
struct IndexCopy(Option<tempfile::TempDir>);

impl IndexCopy {
    fn for_root(root: &Path) -> Self {
        Self(
            tempfile::tempdir()
                .ok()
                .filter(|temp_dir| copy_index(root, &temp_dir.path().join("index")).is_some()),
        )
    }

    /// Builds a git command that uses the copy as its index, and runs no filter programs.
    fn git(&self, root: &Path) -> Command {
        let mut command = git(root);
        disable_filters(root, &mut command);
        command.args(["-c", "core.splitIndex=false"]);
        if let Some(temp_dir) = &self.0 {
            command.env("GIT_INDEX_FILE", temp_dir.path().join("index"));
        }
        command
    }

    /// Adds untracked files to the copy, so that git can detect renames to them.
    ///
    /// `git add -N` would write to the repository, so the entries point to `any_object` instead.
    /// Git sees that the entries do not match the files, and so reads the files.
    fn add(&self, root: &Path, files: &[String], any_object: &str) -> Result<(), GitError> {
        let Some(temp_dir) = self.0.as_ref().filter(|_| !files.is_empty()) else {
            return Ok(());
        };
        let prefix = run(git(root).args(["rev-parse", "--show-prefix"]))?;
        let prefix = String::from_utf8_lossy(&prefix);
        let prefix = prefix.trim_end_matches('\n');
        let files = files.iter().filter(|file| !file.ends_with('/'));
        let entries: String = files
            .map(|file| format!("100644 {any_object}\t{prefix}{file}\0"))
            .collect();
        let entries_file = temp_dir.path().join("entries");
        let input = fs::write(&entries_file, entries).and_then(|()| fs::File::open(&entries_file));
        let input =
            input.map_err(|error| GitError::Failed(format!("cannot write {} ({error})", entries_file.display())))?;
        run(self
            .git(root)
            .args(["update-index", "--add", "-z", "--index-info"])
            .stdin(input))
        .map(drop)
    }
}

/// Disables git's clean and smudge filters. Comparing a file would otherwise run the filter program that
/// `.gitattributes` names for that file.
fn disable_filters(root: &Path, command: &mut Command) {
    let keys = run(git(root).args(["config", "-z", "--name-only", "--get-regexp", r"^filter\."])).unwrap_or_default();
    for key in keys.split(|byte| *byte == 0).filter(|key| !key.is_empty()) {
        #[cfg(unix)]
        let name = <OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(key).to_owned();
        #[cfg(not(unix))]
        let name = OsStr::new(&*String::from_utf8_lossy(key)).to_owned();
        // Set each key to the empty string. `-c` would cut the key at its first `=`, so such a key needs
        // `--config-env`. Git before 2.31 rejects that option and exits, so no filter runs there either.
        if key.contains(&b'=') {
            let option = [OsStr::new("--config-env="), &name, OsStr::new("=WHICHRULES_NOTHING")];
            command.env("WHICHRULES_NOTHING", "").arg(OsString::from_iter(option));
        } else {
            command.arg("-c").arg(OsString::from_iter([&name, OsStr::new("=")]));
        }
    }
}

/// Copies the repository's index to `copy`, keeping its modification time. Returns `None` on failure.
fn copy_index(root: &Path, copy: &Path) -> Option<()> {
    let index = std::env::var_os("GIT_INDEX_FILE")
        .map(PathBuf::from)
        .or_else(|| Some(git_folder(root)?.join("index")))?;
    let modified_time = fs::metadata(&index)
        .ok()
        .filter(fs::Metadata::is_file)?
        .modified()
        .ok()?;
    fs::copy(index, copy).ok()?;
    // Git uses the index's modification time to decide which entries it can trust.
    fs::File::options()
        .write(true)
        .open(copy)
        .ok()?
        .set_modified(modified_time)
        .ok()
}

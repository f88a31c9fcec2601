//! A git change set: the two snapshots, and the paths at which they differ.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::rc::Rc;

use super::git::{GitError, git, git_folder, run};
use super::{Edits, Stored, View};

pub enum Baseline {
    /// The last commit against the working tree and its untracked files.
    WorkingTree,
    /// The last commit against the index.
    Staged,
    /// This revision against the working tree and its untracked files.
    Revision(String),
}

impl Baseline {
    pub fn new(staged: bool, base: Option<String>) -> Self {
        base.map_or(if staged { Self::Staged } else { Self::WorkingTree }, Self::Revision)
    }
}

pub struct Changes {
    /// What git does not compare, such as an ignored file, is the same on both sides.
    pub before: Rc<View>,
    pub after: Rc<View>,
    /// In byte order. A rename is both of its paths.
    pub paths: Vec<String>,
    /// From the old path to the new.
    pub renames: BTreeMap<String, String>,
    stored: Vec<Stored>,
}

impl Changes {
    /// Fails if git could not give some file that was asked for so far.
    pub fn check_complete(&self) -> Result<(), GitError> {
        self.stored.iter().find_map(Stored::failure).map_or(Ok(()), Err)
    }
}

pub fn changes(root: &Path, working_tree: &Rc<View>, baseline: &Baseline) -> Result<Changes, String> {
    if git_folder(root).is_none() {
        return Err(format!(
            "`{}` is not in a git repository, so there is no change to look at",
            root.display()
        ));
    }
    run(git(root).args(["rev-parse", "--git-dir"]))?;
    let is_staged = matches!(baseline, Baseline::Staged);
    let commit = find_commit(root, baseline)?;
    let (mut paths, renames) = match &commit {
        Some(commit) if is_staged => differences(root, &["--cached", commit])?,
        Some(commit) => differences(root, &[commit])?,
        None => (list_files(root, &[])?, BTreeMap::new()),
    };
    if !is_staged {
        paths.extend(list_files(root, &["--others", "--exclude-standard"])?);
    }
    paths.sort_unstable();
    paths.dedup();

    let earlier = commit.map_or_else(|| Ok(Stored::empty(root)), |commit| Stored::commit(root, &commit))?;
    let index = is_staged.then(|| Stored::index(root)).transpose()?;
    let after = match &index {
        Some(index) => {
            let (unstaged, _) = differences(root, &[])?;
            with_files_from(working_tree, index, paths.iter().chain(&unstaged))
        }
        None => working_tree.clone(),
    };
    let before = with_files_from(&after, &earlier, &paths);
    Ok(Changes {
        before,
        after,
        paths,
        renames,
        stored: index.into_iter().chain([earlier]).collect(),
    })
}

/// `base`, but for these paths, which are as `stored` has them or lacks them.
fn with_files_from<'a>(base: &Rc<View>, stored: &Stored, paths: impl IntoIterator<Item = &'a String>) -> Rc<View> {
    let source = Rc::new(View::fixed(stored.clone(), base.tools.clone()));
    let mut edits = Edits::over(base);
    for path in paths {
        edits.copy(path, &source, path);
    }
    Rc::new(View::fixed(edits, base.tools.clone()))
}

/// The full hash. `None` before the first commit.
fn find_commit(root: &Path, baseline: &Baseline) -> Result<Option<String>, String> {
    let revision = if let Baseline::Revision(revision) = baseline {
        revision
    } else {
        "HEAD"
    };
    let options = ["rev-parse", "--verify", "--quiet", "--end-of-options"];
    match (
        run(git(root).args(options).arg(format!("{revision}^{{commit}}"))),
        baseline,
    ) {
        (Ok(name), _) => Ok(Some(String::from_utf8_lossy(&name).trim().to_owned())),
        (Err(GitError::Failed(_)), Baseline::Revision(_)) => Err(format!(
            "`{revision}` is not a commit here: name a branch, a tag or a hash, and fetch it first"
        )),
        (Err(GitError::Failed(_)), _) => Ok(None),
        (Err(error), _) => Err(error.into()),
    }
}

fn list_files(root: &Path, options: &[&str]) -> Result<Vec<String>, GitError> {
    let listed = run(git(root).args(["ls-files", "-z"]).args(options))?;
    let listed = String::from_utf8_lossy(&listed);
    Ok(listed
        .split_terminator('\0')
        .map(|path| path.trim_end_matches('/').to_owned())
        .collect())
}

/// `sides` are the arguments that tell `git diff` what to compare.
fn differences(root: &Path, sides: &[&str]) -> Result<(Vec<String>, BTreeMap<String, String>), GitError> {
    let mut diff = git(root);
    disable_filters(root, &mut diff);
    // `git diff` rewrites the index whenever a file was merely touched, so it gets a copy.
    let scratch = tempfile::tempdir().ok();
    if let Some(copy) = scratch.as_ref().and_then(|scratch| copy_index(root, scratch.path())) {
        diff.env("GIT_INDEX_FILE", copy);
    }
    diff.args(["-c", "diff.autoRefreshIndex=true", "-c", "core.splitIndex=false"]);
    diff.args([
        "diff",
        "-z",
        "--name-status",
        "--relative",
        "--no-ext-diff",
        "--no-textconv",
    ]);
    // Only a file that moved unchanged counts as renamed, which takes no reading of contents.
    diff.args(["--find-renames=100%", "--ignore-submodules=dirty"]);
    let listed = run(diff.args(sides).arg("--"))?;

    let (mut paths, mut renames) = (Vec::new(), BTreeMap::new());
    let listed = String::from_utf8_lossy(&listed);
    let mut fields = listed.split_terminator('\0');
    while let (Some(status), Some(path)) = (fields.next(), fields.next()) {
        paths.push(path.to_owned());
        if status.starts_with('R')
            && let Some(new) = fields.next()
        {
            paths.push(new.to_owned());
            renames.insert(path.to_owned(), new.to_owned());
        }
    }
    Ok((paths, renames))
}

/// Comparing a file would run the filter that `.gitattributes` names for it.
fn disable_filters(root: &Path, command: &mut Command) {
    let keys = run(git(root).args(["config", "-z", "--name-only", "--get-regexp", r"^filter\."])).unwrap_or_default();
    for key in keys.split(|byte| *byte == 0).filter(|key| !key.is_empty()) {
        #[cfg(unix)]
        let name = <OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(key).to_owned();
        #[cfg(not(unix))]
        let name = OsStr::new(&*String::from_utf8_lossy(key)).to_owned();
        // `-c` would cut the name at its first `=`. A git before 2.31 refuses the other option, and so runs nothing.
        if key.contains(&b'=') {
            let option = [OsStr::new("--config-env="), &name, OsStr::new("=WHICHRULES_NOTHING")];
            command.env("WHICHRULES_NOTHING", "").arg(OsString::from_iter(option));
        } else {
            command.arg("-c").arg(OsString::from_iter([&name, OsStr::new("=")]));
        }
    }
}

fn copy_index(root: &Path, scratch: &Path) -> Option<PathBuf> {
    let index = std::env::var_os("GIT_INDEX_FILE")
        .map(PathBuf::from)
        .or_else(|| Some(git_folder(root)?.join("index")))?;
    let copy = scratch.join("index");
    let written = fs::metadata(&index)
        .ok()
        .filter(fs::Metadata::is_file)?
        .modified()
        .ok()?;
    fs::copy(index, &copy).ok()?;
    // Git judges by this time which entries it can trust.
    fs::File::options()
        .write(true)
        .open(&copy)
        .ok()?
        .set_modified(written)
        .ok()?;
    Some(copy)
}

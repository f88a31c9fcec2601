//! What a git change set touches.

use std::fs;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use super::git::{git, git_folder};

pub enum Comparison {
    /// The last commit against the working tree and its untracked files.
    WorkingTree,
    /// The last commit against the index.
    Staged,
    /// This revision against the working tree and its untracked files.
    Base(String),
}

impl Comparison {
    pub fn new(staged: bool, base: Option<String>) -> Self {
        base.map_or(if staged { Self::Staged } else { Self::WorkingTree }, Self::Base)
    }
}

pub struct Changes {
    /// In byte order. A rename is both of its paths.
    pub paths: Vec<String>,
    root: PathBuf,
    /// `None` before the first commit.
    commit: Option<String>,
}

pub fn changes(root: &Path, comparison: &Comparison) -> Result<Changes, String> {
    if git_folder(root).is_none() {
        return Err(format!("`{}` is not in a git repository, so there is no change to look at", root.display()));
    }
    run(git(root).args(["rev-parse", "--git-dir"]))?;
    let list = |options: &[&str]| run(git(root).args(["ls-files", "-z"]).args(options));
    let mut listed =
        if matches!(comparison, Comparison::Staged) { Vec::new() } else { list(&["--others", "--exclude-standard"])? };
    let revision = if let Comparison::Base(revision) = comparison { revision } else { "HEAD" };
    let commit = run(git(root)
        .args(["rev-parse", "--verify", "--quiet", "--end-of-options"])
        .arg(format!("{revision}^{{commit}}")));
    let commit = commit.ok().map(|name| String::from_utf8_lossy(&name).trim().to_owned());
    listed.extend(match (&commit, comparison) {
        (Some(commit), _) => differences(root, commit, matches!(comparison, Comparison::Staged))?,
        (None, Comparison::Base(_)) => {
            return Err(format!(
                "`{revision}` is not a commit here: name a branch, a tag or a hash, and fetch it first"
            ));
        }
        (None, _) => list(&[])?,
    });
    let mut paths: Vec<_> = String::from_utf8_lossy(&listed)
        .split_terminator('\0')
        .map(|path| path.trim_end_matches('/').to_owned())
        .collect();
    paths.sort_unstable();
    paths.dedup();
    Ok(Changes { paths, root: root.to_owned(), commit })
}

fn differences(root: &Path, commit: &str, is_staged: bool) -> Result<Vec<u8>, String> {
    let mut diff = git(root);
    disable_filters(root, &mut diff);
    // `git diff` rewrites the index whenever a file was merely touched, so it gets a copy.
    let scratch = tempfile::tempdir().ok();
    if let Some(copy) = scratch.as_ref().and_then(|scratch| copy_index(root, scratch.path())) {
        diff.env("GIT_INDEX_FILE", copy);
    }
    diff.args([
        "-c",
        "diff.autoRefreshIndex=true",
        "-c",
        "core.splitIndex=false",
        "diff",
        "-z",
        "--name-only",
        "--relative",
        "--no-renames",
    ]);
    diff.args(["--no-ext-diff", "--no-textconv", "--ignore-submodules=dirty"]).args(is_staged.then_some("--cached"));
    run(diff.args([commit, "--"]))
}

/// Comparing a file would run the filter that `.gitattributes` names for it.
fn disable_filters(root: &Path, command: &mut Command) {
    let keys = run(git(root).args(["config", "-z", "--name-only", "--get-regexp", r"^filter\."])).unwrap_or_default();
    let mut count: usize = std::env::var("GIT_CONFIG_COUNT").ok().and_then(|count| count.parse().ok()).unwrap_or(0);
    for key in keys.split(|byte| *byte == 0).filter(|key| !key.is_empty()) {
        #[cfg(unix)]
        let key = <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(key);
        #[cfg(not(unix))]
        let key = &*String::from_utf8_lossy(key);
        command.env(format!("GIT_CONFIG_KEY_{count}"), key).env(format!("GIT_CONFIG_VALUE_{count}"), "");
        count += 1;
    }
    command.env("GIT_CONFIG_COUNT", count.to_string());
}

fn copy_index(root: &Path, scratch: &Path) -> Option<PathBuf> {
    let index =
        std::env::var_os("GIT_INDEX_FILE").map(PathBuf::from).or_else(|| Some(git_folder(root)?.join("index")))?;
    let copy = scratch.join("index");
    let written = fs::metadata(&index).ok().filter(fs::Metadata::is_file)?.modified().ok()?;
    fs::copy(index, &copy).ok()?;
    // Git judges by this time which entries it can trust.
    fs::File::options().write(true).open(&copy).ok()?.set_modified(written).ok()?;
    Some(copy)
}

fn run(command: &mut Command) -> Result<Vec<u8>, String> {
    let output =
        command.output().map_err(|error| format!("cannot run git ({error}): install it, or put it on PATH"))?;
    if output.status.success() {
        Ok(output.stdout)
    } else {
        Err(format!("git failed: {}", String::from_utf8_lossy(&output.stderr).trim()))
    }
}

impl Changes {
    /// What these files held before the change, where git can say.
    pub fn earlier_texts<'a>(&self, files: &[&'a str]) -> Vec<(&'a str, String)> {
        let files: Vec<_> = files.iter().copied().filter(|file| !file.contains('\n')).collect();
        let output = self.commit.as_ref().filter(|_| !files.is_empty()).and_then(|commit| {
            let mut requests = tempfile::tempfile().ok()?;
            requests
                .write_all(files.iter().map(|file| format!("{commit}:./{file}\n")).collect::<String>().as_bytes())
                .ok()?;
            requests.rewind().ok()?;
            run(git(&self.root).args(["cat-file", "--batch=%(objectsize)"]).stdin(requests)).ok()
        });
        let mut rest = output.as_deref().unwrap_or_default();
        let next = |file| {
            let (line, after) = rest.split_at(rest.iter().position(|byte| *byte == b'\n')?);
            rest = &after[1..];
            let (blob, after) = rest.split_at_checked(std::str::from_utf8(line).ok()?.parse().ok()?)?;
            rest = after.get(1..)?;
            Some((file, String::from_utf8_lossy(blob).into_owned()))
        };
        files.into_iter().filter_map(next).collect()
    }
}

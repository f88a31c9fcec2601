//! Runs git with a time limit, and prevents a repository's configuration from starting other programs.

pub mod ages;
pub mod background;
pub mod blobs;
pub mod delta;
mod history;
mod index;
mod moves;
pub mod newer;
mod renames;
pub mod revisions;
pub mod search;
pub mod trailers;
pub mod worktrees;

use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::RwLock;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use super::files::read_small_text;
use super::system;
use crate::db::git_error::GitError;

/// The time limit for a git command. A network disk, or a FIFO in place of one of git's files, can block git forever.
pub const TIME_LIMIT: Duration = Duration::from_secs(60);

/// A lock that is held for reading while a process is started, and for writing once the program is about to exit.
static SPAWNING: RwLock<()> = RwLock::new(());

/// Builds a git command for `root`, with the pager, hooks, the file system monitor and network access disabled.
pub fn git(root: &Path) -> Command {
    let mut command = Command::new("git");
    command.arg("-C").arg(root).stdin(Stdio::null());
    command.args([
        "--no-pager",
        "--no-optional-locks",
        "-c",
        "core.fsmonitor=false",
        "-c",
        "core.hooksPath=/dev/null",
        // The order does not matter to us, and git fails if the configured file is missing.
        "-c",
        "diff.orderFile=/dev/null",
    ]);
    // A partial clone would fetch missing objects, through whatever program its remote names.
    command.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "none");
    // When whichrules runs in a git hook, these variables are set, and may name a repository other than `root`'s.
    command.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE");
    // These would change the meaning of the paths that we pass, or conflict with our own options.
    for style in ["GLOB", "NOGLOB", "LITERAL", "ICASE"] {
        command.env_remove(format!("GIT_{style}_PATHSPECS"));
    }
    command
}

/// The path of the user's global ignore file, which need not exist.
pub(super) fn user_ignore_file(root: &Path) -> Option<PathBuf> {
    if let Ok(configured) = run(git(root).args(["config", "--type=path", "--get", "core.excludesFile"])) {
        return Some(String::from_utf8_lossy(&configured).trim_end().into());
    }
    ignore::gitignore::gitconfig_excludes_path()
}

/// Runs the command within `TIME_LIMIT`, and returns its stdout.
pub fn run(command: &mut Command) -> Result<Vec<u8>, GitError> {
    run_within(command, TIME_LIMIT, read_all)
}

/// Runs the command within `limit`. Its stdout is parsed as it arrives, so that long output need not be buffered.
pub fn run_within<T: Send + 'static>(
    command: &mut Command,
    limit: Duration,
    parse_output: OutputParser<T>,
) -> Result<T, GitError> {
    let started = Instant::now();
    let mut child = spawn(command.stderr(Stdio::piped()))?;
    let (stdout, stderr) = (
        parse_in_background(child.stdout.take(), parse_output),
        parse_in_background(child.stderr.take(), read_all),
    );
    let time_left = || limit.saturating_sub(started.elapsed());
    let outcome = match stdout
        .recv_timeout(time_left())
        .ok()
        .zip(stderr.recv_timeout(time_left()).ok())
    {
        Some((output, _)) if child.wait().is_ok_and(|status| status.success()) => Ok(output),
        Some((_, error_output)) => Err(GitError::Failed(String::from_utf8_lossy(&error_output).into_owned())),
        None => {
            stop(&mut child);
            Err(GitError::TimedOut(limit))
        }
    };
    tracing::debug!(arguments = ?command.get_args(), took = ?started.elapsed(), error = ?outcome.as_ref().err(), "ran git");
    outcome
}

/// Starts the command with its stdout piped.
pub(super) fn spawn(command: &mut Command) -> Result<Child, GitError> {
    let _spawning = SPAWNING.read();
    command
        .stdout(Stdio::piped())
        .spawn()
        .map_err(|error| GitError::CannotStart(error.to_string()))
}

/// Waits for every git process that is just being started, and blocks the threads that would start another. On Windows,
/// the program must call this before it exits.
///
/// Windows creates a process suspended, and then resumes it. If its parent exits in between, the process stays suspended
/// and holds the parent's output open, so the program that reads that output waits forever.
pub fn prepare_for_exit() {
    std::mem::forget(SPAWNING.write());
}

/// Kills the child process, and waits for it to exit.
pub(super) fn stop(child: &mut Child) {
    // The child may have exited already.
    let _ = child.kill();
    let _ = child.wait();
}

/// A function that parses a command's output as it arrives.
pub type OutputParser<T> = fn(&mut dyn BufRead) -> io::Result<T>;

pub(super) fn read_all(output: &mut dyn BufRead) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    output.read_to_end(&mut bytes).map(|_| bytes)
}

/// Parses `pipe` on a new thread, and returns the channel on which the result arrives.
fn parse_in_background<T: Send + 'static>(
    pipe: Option<impl Read + Send + 'static>,
    parse_output: OutputParser<T>,
) -> Receiver<T> {
    const PIPE_BYTES: usize = 64 * 1024;
    let (sender, receiver) = channel();
    let forward_output = move || {
        if let Some(Ok(output)) = pipe.map(|pipe| parse_output(&mut BufReader::with_capacity(PIPE_BYTES, pipe))) {
            let _ = sender.send(output);
        }
    };
    // If the thread cannot start, the channel closes, which the caller treats as a timeout.
    let _ = std::thread::Builder::new().name("git".into()).spawn(forward_output);
    receiver
}

/// Returns the git folder, which holds the index, of the repository that contains `root`.
pub fn git_folder(root: &Path) -> Option<PathBuf> {
    let repository_root = super::system::checkout_containing(root)?;
    let dot_git = repository_root.join(".git");
    // In a linked worktree or a submodule, `.git` is a file that contains `gitdir: PATH`.
    match read_small_text(&dot_git) {
        Some(gitdir_line) => system::real_path(&repository_root.join(gitdir_line.strip_prefix("gitdir:")?.trim())).ok(),
        None => Some(dot_git),
    }
}

/// Whether `root` is in a real git repository. An empty `.git` marks a project root, but git does not accept it.
pub fn is_repository(root: &Path) -> bool {
    git_folder(root).is_some_and(|folder| folder.join("HEAD").exists())
}

/// Whether git checks symlinks out as text files. Git sets `core.symlinks = false` when it cannot create them.
pub(super) fn has_links_as_text(root: &Path) -> bool {
    has_setting(root, "symlinks", "false")
}

/// Whether git matches its ignore rules in any letter case. Git sets `core.ignoreCase` on a disk that ignores case.
pub(super) fn ignores_case(root: &Path) -> bool {
    has_setting(root, "ignorecase", "true")
}

/// Whether the repository's own configuration has a line that sets `key`, given in lower case, to `value`.
fn has_setting(root: &Path, key: &str, value: &str) -> bool {
    let config = common_git_folder(root).and_then(|folder| read_small_text(&folder.join("config")));
    let is_the_setting = |line: &str| line.split('=').map(str::trim).eq([key, value]);
    config.is_some_and(|config| config.to_lowercase().lines().any(is_the_setting))
}

/// Returns the git folders that a project reads: that of its worktree, and the one that all worktrees share.
pub fn git_folders(root: &Path) -> impl Iterator<Item = PathBuf> {
    git_folder(root).into_iter().chain(common_git_folder(root))
}

/// Returns the git folder that all worktrees share.
pub(super) fn common_git_folder(root: &Path) -> Option<PathBuf> {
    let worktree_git_folder = git_folder(root)?;
    match read_small_text(&worktree_git_folder.join("commondir")) {
        Some(common_dir) => system::real_path(&worktree_git_folder.join(common_dir.trim())).ok(),
        None => Some(worktree_git_folder),
    }
}

//! Reads from `git log` which files and targets each commit added, renamed and removed.

use std::io::{self, BufRead};
use std::path::Path;
use std::process::Command;

use rustc_hash::FxHashMap;

use super::record::Record;
use crate::db::git_error::GitError;
use crate::db::history::{PastFile, Removal};
use crate::host::git::{self, renames};
use crate::syntax::task_files::{self, Runner};

/// The length to which a commit's hash is abbreviated.
const SHOWN_HASH_LENGTH: usize = 9;

/// Adds `commits[first..]` to the record. `commits` is the whole first-parent history, oldest first.
pub fn add_commits(root: &Path, mut record: Record, commits: &[&str], first: usize) -> Result<Record, GitError> {
    let log = || {
        let mut command = git::git(root);
        // Each of the later options overrides a setting that would change the output or start a program.
        command.args([
            "-c",
            "core.quotePath=false",
            "-c",
            "log.showRoot=true",
            "-c",
            "log.follow=false",
            "log",
        ]);
        command.args([
            "--first-parent",
            "--diff-merges=first-parent",
            "--reverse",
            "--relative",
            "--format=commit %H",
        ]);
        command.args([
            "--no-show-signature",
            "--no-textconv",
            "--no-ext-diff",
            "--no-color",
            "--no-abbrev",
        ]);
        command
            .args(commits.last())
            .args(commits[..first].last().map(|commit| format!("^{commit}")));
        command
    };
    let rename_option = if record.reads_contents {
        "--find-renames"
    } else {
        "--find-renames=100%"
    };
    let (changes, target_changes) = std::thread::scope(|scope| {
        let targets = record.reads_contents.then(|| scope.spawn(|| target_changes(log())));
        let changes = git::run(log().args(["--raw", "-z", "--diff-filter=ADR", "-l200", rename_option, "--"]));
        (changes, targets.and_then(|thread| thread.join().ok()))
    });
    for TargetChange {
        target,
        file,
        removing_commit,
    } in target_changes.transpose()?.unwrap_or_default()
    {
        record.targets.entry(target).or_default().insert(file, removing_commit);
    }
    add_file_changes(&mut record, &String::from_utf8_lossy(&changes?), commits);
    Ok(record)
}

fn add_file_changes(record: &mut Record, output: &str, commits: &[&str]) {
    let positions: FxHashMap<&str, u32> = commits.iter().copied().zip(0..).collect();
    let mut files: FxHashMap<String, PastFile> = record.files.drain(..).map(|file| (file.path.clone(), file)).collect();
    let (mut fields, mut at, mut commit) = (output.split('\0').map(|field| field.trim_start_matches('\n')), 0, "");
    while let Some(field) = fields.next() {
        if let Some(hash) = field.strip_prefix("commit ") {
            (at, commit) = (positions.get(hash).copied().unwrap_or(at), abbreviated(hash));
            continue;
        }
        let (old, new) = match field.rsplit(' ').next().and_then(|status| status.chars().next()) {
            Some('A') => (None, fields.next()),
            Some('D') => (fields.next(), None),
            Some('R') => (fields.next(), fields.next()),
            _ => continue,
        };
        // The cache cannot hold such a path, and no code span names one.
        let [old, new] = [old, new].map(|path| path.filter(|path| !path.contains(['\t', '\n'])));
        let is_rename = old
            .zip(new)
            .is_some_and(|(old, new)| renames::is_believable(field, old, new));
        let mut added_at = at;
        if let Some(old) = old {
            let file = files.entry(old.into()).or_insert_with(|| PastFile {
                path: old.into(),
                added_at: 0,
                removal: None,
            });
            file.removal = Some(Removal {
                at,
                commit: Some(commit.into()),
                new_path: new.filter(|_| is_rename).map(String::from),
            });
            if is_rename {
                added_at = file.added_at;
            }
        }
        if let Some(new) = new {
            files.insert(
                new.into(),
                PastFile {
                    path: new.into(),
                    added_at,
                    removal: None,
                },
            );
        }
    }
    record.files = files.into_values().collect();
    record.files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
}

/// An added or removed line that defines a target.
struct TargetChange {
    target: String,
    file: String,
    /// The commit that removed the line, or `None` if the line was added.
    removing_commit: Option<String>,
}

/// Returns the changes to the lines that define targets, oldest first.
fn target_changes(mut log: Command) -> Result<Vec<TargetChange>, GitError> {
    log.args([
        "--patch",
        "--unified=0",
        "--no-renames",
        "--no-prefix",
        "--diff-algorithm=myers",
        "--",
    ]);
    log.args(
        Runner::ALL
            .iter()
            .flat_map(|runner| runner.file_names())
            .map(|name| format!(":(glob)**/{name}")),
    );
    git::run_within(&mut log, git::TIME_LIMIT, read_patches)
}

fn read_patches(output: &mut dyn BufRead) -> io::Result<Vec<TargetChange>> {
    let (mut found, mut commit, mut file) = (Vec::new(), String::new(), String::new());
    // A commit's additions come after its removals, so that a target which only moves in its file stays defined.
    let mut added = Vec::new();
    for line in output.split(b'\n') {
        let line = line?;
        let line = String::from_utf8_lossy(&line);
        if let Some(hash) = line.strip_prefix("commit ") {
            found.append(&mut added);
            commit = abbreviated(hash).into();
        } else if let Some(path) = line.strip_prefix("--- ").or(line.strip_prefix("+++ ")) {
            if path != "/dev/null" {
                file = path.trim_end_matches('\t').into();
            }
        } else if let Some((content, runner)) = line.strip_prefix(['-', '+']).zip(Runner::of_file(&file)) {
            let targets = task_files::names_defined_by_line(runner, content)
                .into_iter()
                .filter(|name| !name.contains('\t'));
            let changes = if line.starts_with('-') { &mut found } else { &mut added };
            changes.extend(targets.map(|target| TargetChange {
                target: target.into(),
                file: file.clone(),
                removing_commit: line.starts_with('-').then(|| commit.clone()),
            }));
        }
    }
    found.append(&mut added);
    Ok(found)
}

fn abbreviated(hash: &str) -> &str {
    hash.get(..SHOWN_HASH_LENGTH).unwrap_or(hash)
}

//! Searches the text of tracked files with `git grep`.

use std::path::Path;

use crate::db::git_error::GitError;
use crate::host::git;

/// Returns each file below `folders` in `commit`, or in the working tree, that has one of the words, together with that
/// word.
pub fn words(root: &Path, commit: Option<&str>, words: &[&str], folders: &[&str]) -> Option<Vec<(String, String)>> {
    let mut command = git::git(root);
    command.args([
        "--literal-pathspecs",
        "grep",
        "--text",
        "-z",
        "--only-matching",
        "--word-regexp",
        "--fixed-strings",
    ]);
    command.args([
        "--no-line-number",
        "--no-column",
        "--no-color",
        "--no-textconv",
        "--no-recurse-submodules",
    ]);
    command
        .args(words.iter().flat_map(|word| ["-e", word]))
        .args(commit)
        .arg("--")
        .args(folders.iter().map(|folder| format!("./{folder}")));
    let output = match git::run(&mut command) {
        Ok(output) => output,
        // Git fails without a message if nothing matches.
        Err(GitError::Failed(message)) if message.is_empty() => Vec::new(),
        Err(_) => return None,
    };
    let prefix = commit.map_or(String::new(), |commit| format!("{commit}:"));
    let output = String::from_utf8_lossy(&output);
    let matches = output
        .lines()
        .filter_map(|line| line.strip_prefix(&prefix)?.split_once('\0'));
    Some(matches.map(|(file, word)| (file.to_owned(), word.to_owned())).collect())
}

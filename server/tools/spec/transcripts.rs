//! Where an agent keeps the transcripts of its conversations, and how they are read.

use std::io;

use crate::db::{EntryKind, View};
use crate::host::json_lines::JsonLines;
use crate::model::transcript::Transcript;
use crate::syntax::path;

/// The location and the reader of one agent's transcripts. Paths are those of the view of the whole disk.
pub struct TranscriptFormat {
    /// Returns the files in the tool's folder that may be about a project with these roots.
    pub files: fn(disk: &View, tool_folder: &str, roots: &[String]) -> Vec<String>,
    /// Whether `files` returns the transcripts of all projects, because their paths do not show the project.
    pub mixes_projects: bool,
    pub read: ReadTranscript,
    /// The file in the tool's folder that has the user's settings.
    pub settings_file: &'static str,
    /// The name of the folders that have a project's settings.
    pub settings_folder: &'static str,
    /// The folder of a project in which the agent makes worktrees, if it does.
    pub worktrees_folder: Option<&'static str>,
}

/// Reads one file. Returns `None`, without reading on, as soon as `is_in_project` rejects the absolute path of the
/// start folder.
pub type ReadTranscript =
    fn(file: &str, records: &mut JsonLines, is_in_project: &dyn Fn(&str) -> bool) -> io::Result<Option<Transcript>>;

/// Returns the regular files in `folder` and its subfolders, down to `depth` levels below it.
pub fn files_below(disk: &View, folder: &str, depth: usize) -> Vec<String> {
    let mut files = Vec::new();
    for (name, kind) in disk.list(folder).iter() {
        match kind {
            EntryKind::File => files.push(path::join(folder, name)),
            EntryKind::Folder if depth > 0 => files.extend(files_below(disk, &path::join(folder, name), depth - 1)),
            _ => {}
        }
    }
    files
}

//! The file changes that make up a plan.

use super::RealPath;

/// What a plan does to one file.
#[derive(Clone, Debug, PartialEq)]
pub struct FileChange {
    pub file: RealPath,
    /// The file's text before the change, or `None` if the file is created.
    pub before: Option<String>,
    pub after: String,
    /// Whether the file is removed, in which case `after` is empty.
    pub removes: bool,
    /// Whether a file that is created or removed is executable. An edited file keeps its mode.
    pub is_executable: bool,
}

impl FileChange {
    /// Creates a change, which removes the file if `after` is `None`.
    pub fn of(file: RealPath, before: Option<String>, after: Option<String>) -> Self {
        Self {
            file,
            before,
            removes: after.is_none(),
            after: after.unwrap_or_default(),
            is_executable: false,
        }
    }
}

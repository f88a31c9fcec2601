use super::RealPath;

/// What a plan does to one file.
#[derive(Clone, Debug, PartialEq)]
pub struct FileChange {
    pub file: RealPath,
    /// `None` for a file that is created.
    pub before: Option<String>,
    pub after: String,
    /// Then `after` is empty.
    pub removes: bool,
}

impl FileChange {
    /// Without a text `after`, the file is removed.
    pub fn of(file: RealPath, before: Option<String>, after: Option<String>) -> Self {
        Self {
            file,
            before,
            removes: after.is_none(),
            after: after.unwrap_or_default(),
        }
    }
}

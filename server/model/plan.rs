use super::RealPath;

/// What a plan does to one file.
#[derive(Clone, Debug, PartialEq)]
pub struct FileChange {
    pub file: RealPath,
    /// `None` for a file that is created.
    pub before: Option<String>,
    pub after: String,
}

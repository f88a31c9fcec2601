//! The files that the client has open.

use std::collections::BTreeMap;
use std::path::PathBuf;

use tower_lsp_server::ls_types::Uri;

use crate::db::Buffer;
use crate::model::{NamedPath, RealPath};

/// The open files, keyed by each path exactly as the client sent it, with no symbolic links resolved.
pub type OpenFiles = BTreeMap<PathBuf, OpenFile>;

/// A file that the client has open.
pub struct OpenFile {
    pub uri: Uri,
    pub version: i32,
    pub buffer: Buffer,
    /// The file's location in its project, if it belongs to one.
    pub location: Option<ProjectFile>,
}

/// The location of a file in a project.
#[derive(Clone, PartialEq)]
pub struct ProjectFile {
    /// The project's canonical root.
    pub root: PathBuf,
    /// The path relative to the root. The file itself may be a symbolic link.
    pub path: NamedPath,
    /// The path relative to the root, with symbolic links followed.
    pub real: RealPath,
}

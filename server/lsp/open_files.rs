//! The files that the client has open.

use std::collections::BTreeMap;
use std::path::PathBuf;

use tower_lsp_server::ls_types::Uri;

use crate::db::Buffer;
use crate::model::{NamedPath, RealPath};

/// By the client's spelling of the path.
pub type OpenFiles = BTreeMap<PathBuf, OpenFile>;

pub struct OpenFile {
    pub uri: Uri,
    pub version: i32,
    pub buffer: Buffer,
    pub place: Option<ProjectFile>,
}

#[derive(Clone, PartialEq)]
pub struct ProjectFile {
    /// Canonical.
    pub root: PathBuf,
    pub path: NamedPath,
    pub real: RealPath,
}

//! Writes Markdown pages, such as a file's explanation, as files that a client with no plug-in can open.
//!
//! The files are in the user's private cache folder, never in the project.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};

use tower_lsp_server::ls_types::{DocumentLink, Location, Position, Range, Uri};

use crate::host::{cache, root};
use crate::syntax::lines::{LineIndex, Unit};
use crate::syntax::markdown::{self, Reference};

const CACHE_SUBFOLDER: &str = "explanations";

/// The cache folder that holds the pages, which is known once a page has been written.
#[derive(Default)]
pub struct Pages {
    folder: Option<PathBuf>,
}

impl Pages {
    /// Whether a path is in the folder of pages.
    pub fn contains(&self, path: &Path) -> bool {
        self.folder.as_ref().is_some_and(|folder| path.starts_with(folder))
    }

    /// Writes a page about the file `subject`, and returns the page's path. `kind` is the prefix of the page's file
    /// name. An earlier page with the same kind and subject is replaced.
    pub fn write(&mut self, kind: &str, subject: &Path, page: &str) -> io::Result<PathBuf> {
        let folder = root::with_folder_links_resolved(&cache::private_folder(CACHE_SUBFOLDER)?);
        cache::prune(&folder);
        let mut hasher = DefaultHasher::new();
        subject.hash(&mut hasher);
        let name = subject.file_name().unwrap_or_default().to_string_lossy();
        let name: String = name
            .chars()
            .take(40)
            .map(|c| if c.is_alphanumeric() || c == '.' { c } else { '-' })
            .collect();
        let path = cache::replace(
            &folder,
            &format!("{kind}-{name}-{:08x}.md", hasher.finish() as u32),
            page,
        )?;
        self.folder = Some(folder);
        Ok(path)
    }
}

/// Returns the target of the first link on the cursor's line, so that go to definition works anywhere on that line.
pub fn link_target_on_line(links: Vec<DocumentLink>, position: Position) -> Option<Location> {
    let target = links
        .into_iter()
        .find(|link| link.range.start.line == position.line)?
        .target?;
    let (file, line) = target.as_str().rsplit_once("#L")?;
    let start = Position::new(line.parse::<u32>().ok()?.saturating_sub(1), 0);
    Some(Location::new(file.parse().ok()?, Range::new(start, start)))
}

/// Returns the `file:` links of a page, so that they can be followed in editors that show the Markdown source.
pub fn links(page: &str, unit: Unit) -> Vec<DocumentLink> {
    let index = LineIndex::counting_bom(page, unit);
    let position = |offset| {
        let (line, column) = index.position(offset);
        Position::new(line as u32, column as u32)
    };
    let link = |Reference {
                    text: target,
                    span,
                    is_link,
                }| {
        let target = target
            .parse::<Uri>()
            .ok()
            .filter(|_| is_link && target.starts_with("file:"))?;
        Some(DocumentLink {
            range: Range::new(position(span.start), position(span.end)),
            target: Some(target),
            tooltip: None,
            data: None,
        })
    };
    markdown::references(page, 0).into_iter().filter_map(link).collect()
}

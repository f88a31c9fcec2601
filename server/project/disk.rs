//! The system calls. Paths are root-relative and already free of links.

use std::fs::{self, OpenOptions};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use super::{GitIndex, Kind, Listing, git, root};

pub enum Contents {
    Bytes(Vec<u8>),
    /// The size of a file that was not read.
    TooLarge(u64),
}

pub trait Disk: Sync {
    fn list(&self, folder: &str) -> Listing;
    fn read(&self, file: &str, limit: u64) -> io::Result<Contents>;
    /// A link's target, as written.
    fn read_link(&self, link: &str) -> io::Result<String>;
    /// Where a link ends that is absolute or climbs above the root: `None` if that is outside the root.
    fn link_end(&self, link: &str) -> io::Result<Option<String>>;
    /// The root's absolute path, with `/`.
    fn location(&self) -> String;
    fn is_in_git(&self) -> bool;
    /// `None` outside git, or without it.
    fn git_index(&self) -> Option<GitIndex>;
    /// The repository's own list of ignored paths, `info/exclude`.
    fn git_excludes(&self) -> Option<String>;
}

/// A folder that was listed or a file that was read, and when that began.
pub struct Look {
    pub path: PathBuf,
    pub is_folder: bool,
    pub time: SystemTime,
}

pub type Looks = Arc<Mutex<Vec<Look>>>;

pub struct RealDisk {
    root: PathBuf,
    looks: Option<Looks>,
}

impl RealDisk {
    /// `root` is canonical.
    pub fn new(root: &Path) -> Self {
        Self { root: root.to_owned(), looks: None }
    }

    /// Records every look, which says what is worth watching.
    pub fn recording(self, looks: Looks) -> Self {
        Self { looks: Some(looks), ..self }
    }

    fn record(&self, path: &Path, is_folder: bool) {
        if let Some(looks) = &self.looks {
            looks.lock().unwrap_or_else(PoisonError::into_inner).push(Look {
                path: path.to_owned(),
                is_folder,
                time: SystemTime::now(),
            });
        }
    }
}

impl Disk for RealDisk {
    fn list(&self, folder: &str) -> Listing {
        let folder = root::absolute(&self.root, folder);
        self.record(&folder, true);
        match fs::read_dir(folder) {
            Ok(entries) => entries.flatten().filter_map(|entry| describe(&entry)).collect(),
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                Listing::default()
            }
            Err(error) => Listing::failed(error.kind().to_string()),
        }
    }

    fn read(&self, file: &str, limit: u64) -> io::Result<Contents> {
        let file = root::absolute(&self.root, file);
        self.record(&file, false);
        read_regular(&file, limit)
    }

    fn read_link(&self, link: &str) -> io::Result<String> {
        let target = fs::read_link(self.root.join(link))?;
        let written = target.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        Ok(if target.is_absolute() && !written.starts_with('/') { format!("/{written}") } else { written })
    }

    fn link_end(&self, link: &str) -> io::Result<Option<String>> {
        let link = self.root.join(link);
        match dunce::canonicalize(&link) {
            Ok(end) => Ok(root::relative(&self.root, &end)),
            // A missing target inside the root is reported by the view, which then notices its creation.
            Err(error) => {
                let written = link.parent().unwrap_or(&self.root).join(fs::read_link(&link)?);
                root::relative(&self.root, &root::canonical(&written)).map(Some).ok_or(error)
            }
        }
    }

    fn location(&self) -> String {
        self.root.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
    }

    fn is_in_git(&self) -> bool {
        git::git_folder(&self.root).is_some()
    }

    fn git_index(&self) -> Option<GitIndex> {
        let folder = git::git_folder(&self.root)?;
        self.record(&folder, true);
        self.record(&folder.join("index"), false);
        git::index(&self.root)
    }

    fn git_excludes(&self) -> Option<String> {
        let folder = git::shared_folder(&self.root)?.join("info");
        self.record(&folder, true);
        read_small_text(&folder.join("exclude"))
    }
}

fn describe(entry: &fs::DirEntry) -> Option<(String, Kind)> {
    let file_type = entry.file_type().ok()?;
    Some(match entry.file_name().into_string() {
        Ok(name) if file_type.is_file() => (name, Kind::File),
        Ok(name) if file_type.is_dir() => (name, Kind::Folder),
        Ok(name) if file_type.is_symlink() => (name, Kind::Link),
        Ok(name) => (name, Kind::Special),
        Err(name) if file_type.is_dir() => (name.to_string_lossy().into_owned(), Kind::MisnamedFolder),
        Err(name) => (name.to_string_lossy().into_owned(), Kind::Misnamed),
    })
}

/// Reads a file of settings, or nothing if it is a link, a FIFO or absurdly large.
pub fn read_small_text(path: &Path) -> Option<String> {
    if !fs::symlink_metadata(path).ok()?.is_file() {
        return None;
    }
    match read_regular(path, 1 << 20).ok()? {
        Contents::Bytes(bytes) => String::from_utf8(bytes).ok(),
        Contents::TooLarge(_) => None,
    }
}

pub(super) fn read_regular(path: &Path, limit: u64) -> io::Result<Contents> {
    let mut options = OpenOptions::new();
    options.read(true);
    // The file may have become a link or a FIFO since its folder was listed.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NOFOLLOW | libc::O_NONBLOCK);
    let file = options.open(path)?;
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    if metadata.len() > limit {
        return Ok(Contents::TooLarge(metadata.len()));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    file.take(metadata.len()).read_to_end(&mut bytes)?;
    Ok(Contents::Bytes(bytes))
}

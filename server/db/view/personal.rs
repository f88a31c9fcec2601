//! What lies outside every project: the user's home, the folders above a root, and managed files.
//!
//! They are seen through a view of the whole disk, which is never walked. No path of a project's view leads into it,
//! so only code that asks for it can read anything there.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::queries::query_id;
use super::read::Reading;
use crate::db::{EntryKind, GitIndex, Listing, Snapshot, ToolChoice, View};
use crate::host::{AccessLog, WorkingTree, root, system};
use crate::syntax::path;

pub struct Personal {
    /// Its paths are absolute ones without their first `/`.
    pub disk: View,
    pub home: String,
    variables: BTreeMap<String, String>,
}

impl Personal {
    /// `None` where the user has no home folder. With a log, it is for a server.
    pub fn of_this_process(accesses: Option<AccessLog>) -> Option<Rc<Self>> {
        let home = std::env::home_dir().filter(|home| home.is_absolute())?;
        let as_text = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        };
        let home = Self::key(&root::canonical(&home));
        let is_live = accesses.is_some();
        let disk = WholeDisk {
            files: WorkingTree::logged(Path::new(TOP), accesses),
            home: home.clone(),
        };
        let disk = if is_live {
            View::live(disk, ToolChoice::Usual)
        } else {
            View::fixed(disk, ToolChoice::Usual)
        };
        Some(Self::new(disk, home, std::env::vars_os().filter_map(as_text).collect()))
    }

    pub fn new(mut disk: View, home: String, variables: BTreeMap<String, String>) -> Rc<Self> {
        disk.home = Some(home.clone());
        Rc::new(Self { disk, home, variables })
    }

    pub fn variable(&self, name: &str) -> Option<&str> {
        self.variables
            .get(name)
            .map(String::as_str)
            .filter(|value| !value.is_empty())
    }

    /// An absolute path as `disk` names it.
    pub fn key(absolute: &Path) -> String {
        let text = absolute.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        path::follow("", &text).unwrap_or_default()
    }

    /// The same for a path from a setting or a variable, which may start with `~/`. `None` if it is relative.
    pub fn written(&self, text: &str) -> Option<String> {
        match text.strip_prefix("~/") {
            Some(inside) => path::follow(&self.home, inside),
            None => Path::new(text).has_root().then(|| Self::key(Path::new(text))),
        }
    }

    /// As the system and the tools spell it, but with `/`.
    pub fn absolute(key: &str) -> String {
        match path::has_drive(key) {
            true => key.to_owned(),
            false => format!("/{key}"),
        }
    }

    pub fn take_in(&self, changed: &BTreeSet<PathBuf>) {
        self.disk.refresh(&changed.iter().map(|path| Self::key(path)).collect());
    }
}

/// On Windows the drives are the top folders.
const TOP: &str = if cfg!(windows) { "" } else { "/" };

impl View {
    pub fn with_personal(self, personal: Option<Rc<Personal>>) -> Self {
        Self { personal, ..self }
    }

    /// A guarded view has none.
    pub fn personal(&self) -> Option<&Personal> {
        let personal = self.personal.as_deref().filter(|_| !self.is_guarded)?;
        self.memo("", personal_state);
        Some(personal)
    }

    /// Has whatever looked outside the project redone.
    pub fn refresh_personal(&self) {
        self.memo.forget(query_id(personal_state), "");
    }

    /// One of its paths, for a message.
    pub fn spelled(&self, path: &str) -> String {
        if self.home.is_some() {
            Personal::absolute(path)
        } else {
            path.to_owned()
        }
    }

    /// Only the view of the whole disk has one.
    pub fn home(&self) -> Option<&str> {
        self.home.as_deref()
    }
}

fn personal_state(_: &View, _: &str) {}

struct WholeDisk {
    files: WorkingTree,
    home: String,
}

impl Snapshot for WholeDisk {
    fn list(&self, folder: &str) -> Listing {
        if cfg!(windows) && folder.is_empty() {
            return ('A'..='Z')
                .map(|drive| (format!("{drive}:"), EntryKind::Folder))
                .collect();
        }
        // By itself, `C:` is the working folder on that drive.
        let listing = self.files.list(&if folder.ends_with(':') {
            format!("{folder}/.")
        } else {
            folder.to_owned()
        });
        // On a shared machine, the folder of all homes can be entered and not listed.
        match path::relative(folder, &self.home).and_then(|way| way.split('/').next()) {
            Some(next) if listing.error.is_some() => [(next, EntryKind::Folder)].into_iter().collect(),
            _ => listing,
        }
    }

    fn read(&self, file: &str, limit: u64) -> Reading {
        self.files.read(file, limit)
    }

    fn read_link(&self, link: &str) -> io::Result<String> {
        self.files.read_link(link)
    }

    fn link_end(&self, link: &str) -> io::Result<Option<String>> {
        Ok(Some(Personal::key(&system::real_path(Path::new(
            &Personal::absolute(link),
        ))?)))
    }

    fn composes_names(&self) -> bool {
        self.files.composes_names()
    }

    fn location(&self) -> String {
        String::new()
    }

    fn is_in_git(&self) -> bool {
        false
    }

    fn git_index(&self) -> GitIndex {
        GitIndex::Absent
    }
}

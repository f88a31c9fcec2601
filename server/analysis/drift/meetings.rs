//! Which documents govern some file together, whichever agents load them.

use std::collections::BTreeSet;

use crate::analysis::census::Census;
use crate::analysis::config;
use crate::analysis::reach::Class;
use crate::loaders::{self, Role};
use crate::model::{Chain, Entry, Kind, NamedPath, RealPath, Reason, Tool};
use crate::project::View;
use crate::syntax::path;

/// A set of tools, with a bit for each of [`loaders::ALL`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Tools(u32);

impl Tools {
    pub fn only(tool: &Tool) -> Self {
        Self(1 << loaders::rank(tool))
    }

    pub fn add(&mut self, others: Self) {
        self.0 |= others.0;
    }

    pub fn among(self, others: Self) -> Self {
        Self(self.0 & others.0)
    }

    pub fn without(self, others: Self) -> Self {
        Self(self.0 & !others.0)
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn list(self) -> Vec<&'static Tool> {
        let members = loaders::ALL
            .iter()
            .enumerate()
            .filter(|(number, _)| self.0 & (1 << number) != 0);
        members.map(|(_, loader)| loader.tool()).collect()
    }
}

/// A document under one name, as far as some tools read it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Member {
    pub path: NamedPath,
    pub real: RealPath,
    /// The offset at which they stop.
    pub end: u64,
}

pub type Meeting = Vec<(Member, Tools)>;

pub fn in_folders(view: &View, folders: &[String]) -> BTreeSet<Meeting> {
    of(view, &Census::of_roles(view, folders, |role| role != Role::Convention))
}

pub fn of(view: &View, census: &Census) -> BTreeSet<Meeting> {
    let meetings = census.groups().map(|(classes, _)| meeting(view, &classes));
    meetings.filter(|members| members.len() > 1).collect()
}

fn meeting(view: &View, classes: &[&Class]) -> Meeting {
    let mut members = Meeting::new();
    for class in classes {
        let tools = Tools::only(class.chain.tool);
        members.extend(
            team_entries(view, class)
                .into_iter()
                .map(|entry| (member(entry), tools)),
        );
    }
    members.sort_unstable();
    members.dedup_by(|later, earlier| {
        let is_same = later.0 == earlier.0;
        if is_same {
            earlier.1.add(later.1);
        }
        is_same
    });
    members.shrink_to_fit();
    members
}

pub fn member(entry: &Entry) -> Member {
    Member {
        path: entry.document.path.clone(),
        real: entry.document.real.clone(),
        end: entry.loaded_bytes.unwrap_or(u64::MAX),
    }
}

/// The entries that take part in drift: those of an agent's that the team shares.
pub fn team_entries<'a>(view: &View, class: &'a Class) -> Vec<&'a Entry> {
    match role(class.chain.tool) {
        Role::Convention => Vec::new(),
        _ => shared_entries(view, &class.chain),
    }
}

/// Readable, not excluded, and not one person's own.
pub fn shared_entries<'a>(view: &View, chain: &'a Chain) -> Vec<&'a Entry> {
    let (config, mut personal, mut entries) = (config::get(view), Vec::new(), Vec::new());
    for entry in &chain.documents {
        let document = &entry.document;
        let is_brought_by_personal =
            matches!(&entry.reason, Reason::Import { importer, .. } if personal.contains(&&importer.real));
        if is_brought_by_personal || is_personal(view, &document.path, document.kind) {
            personal.push(&document.real);
        } else if document.source.is_some() && !config.excludes(&document.path) {
            entries.push(entry);
        }
    }
    entries
}

pub fn role(tool: &Tool) -> Role {
    loaders::by_id(tool.id).map_or(Role::Agent, |loader| loader.role())
}

pub fn is_personal(view: &View, file: &str, kind: Kind) -> bool {
    path::name(file).contains(".local.") && (kind == Kind::FolderFile || view.is_ignored(file))
}

//! Follows symbolic links, but never out of the root.

use super::queries::query_id;
use crate::db::{EntryKind, Part, ReadError, View};
use crate::model::{NamedPath, RealPath};
use crate::syntax::{limits, path};

/// The result of resolving a path through its links.
pub struct PathEnd {
    pub real: RealPath,
    /// The kind of the entry at `real`, which is never `Link`.
    pub kind: EntryKind,
    /// The real path of each link that was followed.
    pub links: Vec<String>,
}

/// How far a path has been followed.
struct Resolution {
    real: String,
    kind: EntryKind,
    links: Vec<String>,
}

enum Obstacle {
    Missing,
    Denied(String),
    Outside,
    Broken,
}

enum LinkTarget {
    /// A path relative to the link's folder.
    Relative(String),
    FromRoot(String),
    Outside,
    Broken,
}

impl View {
    /// Resolves `path` name by name against the folders' listings, so letter case counts on every system.
    pub fn locate(&self, path: &str) -> Result<PathEnd, ReadError> {
        let path = &*self.as_listed(path);
        let start = self.known_folder_above(path);
        let mut progress = Resolution {
            real: start.to_owned(),
            kind: EntryKind::Folder,
            links: Vec::new(),
        };
        let mut end = start.len();
        for name in path[start.len()..].split('/') {
            end += name.len();
            let link = || path[..end].to_owned();
            match self.enter(&mut progress, name) {
                Ok(()) => end += 1,
                Err(Obstacle::Missing) => return Err(ReadError::Missing),
                Err(Obstacle::Denied(error)) => return Err(ReadError::Denied(error)),
                Err(Obstacle::Outside) => return Err(ReadError::LinkOutside { link: link() }),
                Err(Obstacle::Broken) => return Err(ReadError::BrokenLink { link: link() }),
            }
        }
        Ok(PathEnd {
            real: RealPath::resolved(&progress.real),
            kind: progress.kind,
            links: progress.links,
        })
    }

    /// Whether the link is broken only because a sparse checkout leaves its target out.
    pub fn leads_to_unfetched(&self, link: &str) -> bool {
        let written = self.snapshot.read_link(link).ok();
        let target = written.and_then(|written| path::follow(path::parent(link), &written));
        target.is_some_and(|target| self.is_unfetched(&target))
    }

    /// Returns the path with its links resolved, or unchanged if they cannot be resolved.
    pub fn real_path(&self, path: &NamedPath) -> RealPath {
        self.locate(path).map_or_else(|_| path.unresolved(), |end| end.real)
    }

    /// Returns a file's real path even if the file does not exist, by resolving its nearest existing ancestor.
    pub fn real_place(&self, file: &str) -> RealPath {
        let resolve_from = |outer: &str| Some(path::join(&self.locate(outer).ok()?.real, path::relative(outer, file)?));
        RealPath::resolved(
            &path::lineage(file)
                .rev()
                .find_map(resolve_from)
                .unwrap_or_else(|| file.to_owned()),
        )
    }

    /// Returns a nearby ancestor that is known to be a real folder, so that a deep path need not resolve from the root.
    fn known_folder_above<'a>(&self, path: &'a str) -> &'a str {
        const MAX_ANCESTORS_TRIED: usize = 4;
        for folder in path::lineage(path::parent(path)).rev().take(MAX_ANCESTORS_TRIED) {
            if let Some((slot, _)) = self.known_listing(folder).filter(|(_, listing)| !listing.is_absent) {
                self.memo.depend(slot, Part::named(()));
                return folder;
            }
        }
        ""
    }

    /// Advances `progress` by one path component. Recurses once for each link, up to a limit.
    fn enter(&self, progress: &mut Resolution, name: &str) -> Result<(), Obstacle> {
        match name {
            "" | "." => return Ok(()),
            _ if progress.kind != EntryKind::Folder => return Err(Obstacle::Missing),
            ".." if progress.real.is_empty() => return Err(Obstacle::Outside),
            ".." => {
                progress.real.truncate(path::parent(&progress.real).len());
                return Ok(());
            }
            _ => {}
        }
        let listing = self.real_listing(&progress.real, Part::named(name));
        let kind = listing
            .kind(name)
            .ok_or_else(|| listing.error.clone().map_or(Obstacle::Missing, Obstacle::Denied))?;
        if kind != EntryKind::Link {
            progress
                .real
                .extend([if progress.real.is_empty() { "" } else { "/" }, name]);
            progress.kind = kind;
            return Ok(());
        }
        let link = path::join(&progress.real, name);
        let target = self.memo(&link, link_target);
        progress.links.push(link);
        let target_path = match &*target {
            _ if progress.links.len() > limits::LINK_HOPS => return Err(Obstacle::Broken),
            LinkTarget::Relative(target_path) => target_path,
            LinkTarget::FromRoot(target_path) => {
                progress.real.clear();
                target_path
            }
            LinkTarget::Outside => return Err(Obstacle::Outside),
            LinkTarget::Broken => return Err(Obstacle::Broken),
        };
        for name in target_path.split('/') {
            match self.enter(progress, name) {
                Err(Obstacle::Missing) => return Err(Obstacle::Broken),
                other => other?,
            }
        }
        Ok(())
    }

    pub(super) fn forget_link(&self, link: &str) {
        self.memo.forget(query_id(link_target), link);
    }
}

fn link_target(view: &View, link: &str) -> LinkTarget {
    match view.snapshot.read_link(link) {
        Ok(written) if !path::is_absolute(&written) && path::follow(path::parent(link), &written).is_some() => {
            LinkTarget::Relative(view.as_listed(&written).into_owned())
        }
        Ok(_) => match view.snapshot.link_end(link) {
            Ok(Some(end)) => LinkTarget::FromRoot(end),
            Ok(None) => LinkTarget::Outside,
            Err(_) => LinkTarget::Broken,
        },
        Err(_) => LinkTarget::Broken,
    }
}

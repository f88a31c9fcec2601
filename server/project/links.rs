//! Follows symbolic links, but never out of the root.

use super::view::table;
use super::{Fault, Kind, View};
use crate::syntax::{limits, path};

/// Where a path ends up.
pub struct Place {
    pub real: String,
    /// Never `Link`.
    pub kind: Kind,
}

impl View {
    /// Resolves `path` name by name against the folders' listings, so letter case counts on every system.
    pub fn locate(&self, path: &str) -> Result<Place, Fault> {
        let mut place = Place { real: String::with_capacity(path.len()), kind: Kind::Folder };
        let mut hops = 0;
        let mut end = 0;
        for name in path.split('/') {
            end += name.len();
            let link = || path[..end].to_owned();
            match self.enter(&mut place, name, &mut hops) {
                Ok(()) => end += 1,
                Err(Stop::Missing) => return Err(Fault::Missing),
                Err(Stop::Denied(error)) => return Err(Fault::Denied(error)),
                Err(Stop::Outside) => return Err(Fault::LinkOutside { link: link() }),
                Err(Stop::Broken) => return Err(Fault::BrokenLink { link: link() }),
            }
        }
        Ok(place)
    }

    /// Recurses once for each link, which `hops` bounds.
    fn enter(&self, place: &mut Place, name: &str, hops: &mut usize) -> Result<(), Stop> {
        match name {
            "" | "." => return Ok(()),
            _ if place.kind != Kind::Folder => return Err(Stop::Missing),
            ".." if place.real.is_empty() => return Err(Stop::Outside),
            ".." => {
                place.real.truncate(path::parent(&place.real).len());
                return Ok(());
            }
            _ => {}
        }
        let listing = self.real_listing(&place.real);
        let kind = listing.kind(name).ok_or_else(|| listing.error.clone().map_or(Stop::Missing, Stop::Denied))?;
        if kind != Kind::Link {
            place.real.extend([if place.real.is_empty() { "" } else { "/" }, name]);
            place.kind = kind;
            return Ok(());
        }
        *hops += 1;
        let target = self.memo(&path::join(&place.real, name), link_target);
        let route = match &*target {
            _ if *hops > limits::LINK_HOPS => return Err(Stop::Broken),
            LinkTarget::Beside(route) => route,
            LinkTarget::FromRoot(route) => {
                place.real.clear();
                route
            }
            LinkTarget::Outside => return Err(Stop::Outside),
            LinkTarget::Broken => return Err(Stop::Broken),
        };
        let followed = route.split('/').try_for_each(|name| self.enter(place, name, hops));
        followed.map_err(|stop| if matches!(stop, Stop::Missing) { Stop::Broken } else { stop })
    }

    pub(super) fn forget_link(&self, link: &str) {
        self.memo.forget(table(link_target), link);
    }
}

enum Stop {
    Missing,
    Denied(String),
    Outside,
    Broken,
}

enum LinkTarget {
    Beside(String),
    FromRoot(String),
    Outside,
    Broken,
}

fn link_target(view: &View, link: &str) -> LinkTarget {
    match view.disk.read_link(link) {
        Ok(written) if !written.starts_with('/') && path::follow(path::parent(link), &written).is_some() => {
            LinkTarget::Beside(written)
        }
        Ok(_) => match view.disk.link_end(link) {
            Ok(Some(end)) => LinkTarget::FromRoot(end),
            Ok(None) => LinkTarget::Outside,
            Err(_) => LinkTarget::Broken,
        },
        Err(_) => LinkTarget::Broken,
    }
}

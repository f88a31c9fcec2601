//! Which skills, commands and sub-agents a described tool tells its model of.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{skill_files, skill_listing, user_documents};
use crate::db::{Personal, View};
use crate::model::{
    Activation, Catalog, Chain, Document, Filters, Item, Kind, LeftOut, Mismatch, NamedPath, Origin, Query, Shadow,
    StartFolder, Unread,
};
use crate::syntax::path;
use crate::tools::Loader;
use crate::tools::spec::skill_dirs::{AgentGets, EqualNames, Shelf, ShelfPlace};
use crate::tools::spec::user_files::{Base, Site};
use crate::tools::spec::{Description, Settings, Shown, Trust};

pub fn resolve(view: &View, description: &'static Description, query: Query) -> Catalog {
    let mut catalog = Catalog::empty(description.tool());
    let Some(form) = description.shelves else {
        return catalog;
    };
    let (site, settings) = user_documents::site_and_settings(view, description, query.filters);
    let finder = Finder {
        view,
        description,
        query,
        site: site.as_ref(),
        settings: &settings,
    };
    let mut found: Vec<(&Shelf, Item)> = Vec::new();
    for shelf in form.all {
        found.extend(finder.items(shelf).into_iter().map(|item| (shelf, item)));
    }
    for (_, item) in &mut found {
        finder.apply_patterns(item);
        if let Some((site, judge)) = site.as_ref().zip(form.judge) {
            judge(site, &settings, item);
        }
    }
    // What comes with a touch finds the names of the start taken.
    found.sort_by_key(|(_, item)| item.activation);
    settle_names(&mut found, &query.filters.from);
    for (_, item) in &mut found {
        finder.apply_settings(item);
    }
    catalog.items = found.into_iter().map(|(_, item)| item).collect();
    if let Some(name) = &query.filters.agent {
        narrow_for_agent(&mut catalog, name);
    }
    skill_listing::price(&mut catalog, form, &settings);
    catalog
}

struct Finder<'a> {
    view: &'a View,
    description: &'static Description,
    query: Query<'a>,
    site: Option<&'a Site<'a>>,
    settings: &'a Settings,
}

impl Finder<'_> {
    fn items(&self, shelf: &'static Shelf) -> Vec<Item> {
        let from = self.query.filters.from.as_str();
        if let ShelfPlace::Personal(base) = shelf.place {
            let documents = self
                .site
                .map(|site| personal_documents(site, self.description, shelf, base))
                .unwrap_or_default();
            return documents
                .into_iter()
                .map(|document| Item::new(document, Activation::Always))
                .collect();
        }
        let below = path::lineage(self.query.folder()).filter(|folder| !path::contains(folder, from));
        let mut items = Vec::new();
        for folder in path::lineage(from).rev().chain(below) {
            let standing = self.standing(shelf, folder);
            for document in skill_files::documents(self.view, self.description, shelf, folder) {
                let item = items.push_mut(Item::new(document, standing.clone().unwrap_or(Activation::Always)));
                if let Err(reason) = &standing {
                    item.leave_out(reason.clone());
                }
            }
        }
        items
    }

    fn standing(&self, shelf: &Shelf, folder: &str) -> Result<Activation, LeftOut> {
        let from = self.query.filters.from.as_str();
        let only_there = |why: fn(String) -> StartFolder| Err(LeftOut::StartFolder(why(folder.into())));
        match (shelf.place, &self.settings.trust) {
            (_, Trust::Untrusted(file) | Trust::Unlisted(file)) if shelf.format.needs_trust => {
                Err(LeftOut::Untrusted(file.clone()))
            }
            (ShelfPlace::Root, _) if folder.is_empty() => Ok(Activation::Always),
            (ShelfPlace::Start, _) if folder == from => Ok(Activation::Always),
            (ShelfPlace::Root | ShelfPlace::Start, _) => only_there(StartFolder::OnlyIn),
            (ShelfPlace::OnTheWay, _) => match self.description.unsearched(self.view, folder) {
                Some(why) => Err(LeftOut::NeverLoaded(Unread::Unsearched(why))),
                None => Ok(Activation::Always),
            },
            _ if path::contains(folder, from) => Ok(Activation::Always),
            (ShelfPlace::UpwardsAndOnTouch, _) if self.view.is_in_git() && self.view.is_ignored(folder) => Err(
                LeftOut::NeverLoaded(Unread::Unsearched(crate::model::Unsearched::Ignored)),
            ),
            (ShelfPlace::UpwardsAndOnTouch, _) if path::contains(from, folder) => Ok(Activation::OnTouch),
            _ => only_there(StartFolder::OnlyInOrBelow),
        }
    }

    fn apply_settings(&self, item: &mut Item) {
        let form = self.description.shelves;
        if let Some(key) = form
            .and_then(|form| form.switch)
            .filter(|key| self.settings.switch(key) == Some(false) && !item.is_agent())
        {
            item.leave_out(LeftOut::SwitchedOff(key));
        }
        let mut overrides = self.settings.skill_overrides.iter().rev().filter(|_| !item.is_agent());
        let absolute = || {
            self.site
                .map(|site| Personal::absolute(&site.on_disk(&item.document.path)))
        };
        let found = overrides.find(|each| {
            each.skill == item.name
                || each.any_case && each.skill.eq_ignore_ascii_case(&item.name)
                || absolute().is_some_and(|file| file == each.skill)
        });
        match found.map(|found| (found.shown, found.key)) {
            Some((Shown::Not, key)) => item.leave_out(LeftOut::Listed(key)),
            Some((Shown::ByName, _)) => item.is_shortened = true,
            _ => {}
        }
    }

    /// They count from the start folder, and only for a skill that was found at the start.
    fn apply_patterns(&self, item: &mut Item) {
        let Some(patterns) = item
            .document
            .scope
            .patterns()
            .filter(|_| item.activation == Activation::Always)
        else {
            return;
        };
        let (target, probe) = (self.query.target, self.query.target.probe());
        let is_match =
            path::relative(&self.query.filters.from, &probe).is_some_and(|file| patterns.find(file).is_some());
        item.activation = Activation::OnTouch;
        if !is_match {
            item.leave_out(LeftOut::NoMatch(if target.is_folder {
                Mismatch::Folder
            } else {
                Mismatch::File
            }));
        }
    }
}

pub fn personal_documents(
    site: &Site,
    description: &'static Description,
    shelf: &'static Shelf,
    base: Base,
) -> Vec<Rc<Document>> {
    let found = site
        .place(base, "")
        .map(|owner| skill_files::documents(site.disk(), description, shelf, &owner));
    found
        .iter()
        .flatten()
        .map(|document| user_documents::adopted(site, document, Origin::User))
        .collect()
}

fn settle_names(found: &mut [(&Shelf, Item)], from: &str) {
    let (mut by_file, mut by_name) = (
        FxHashMap::<_, NamedPath>::default(),
        FxHashMap::<_, NamedPath>::default(),
    );
    let hidden = found
        .iter()
        .filter(|(_, item)| item.left_out == Some(LeftOut::Manual) && item.activation == Activation::Always);
    let hidden: FxHashSet<String> = hidden.map(|(_, item)| item.name.clone()).collect();
    for (shelf, item) in found.iter_mut().filter(|(_, item)| item.left_out.is_none()) {
        let (document, is_agent) = (item.document.clone(), item.is_agent());
        let first = by_file
            .entry((is_agent, document.real.clone()))
            .or_insert_with(|| document.path.clone());
        if *first != document.path {
            item.leave_out(LeftOut::Shadowed(Shadow::LinkTo(first.clone())));
            continue;
        }
        let place = document.card.as_ref().map_or("", |card| &card.place);
        let identity = match shelf.format.equal_names {
            EqualNames::AllStay => continue,
            EqualNames::FirstWins => (is_agent, false, item.name.clone()),
            EqualNames::ByPlace => (
                is_agent,
                document.path.is_personal(),
                path::join(document.scope.folder(), place),
            ),
        };
        // One from a folder below the start stays, under a longer name.
        let below = path::relative(from, document.scope.folder())
            .filter(|way| !way.is_empty() && item.activation == Activation::OnTouch);
        match (by_name.get(&identity), below) {
            (first, Some(folder)) if first.is_some() || hidden.contains(&item.name) => {
                item.name = format!("{folder}:{}", item.name)
            }
            (Some(first), _) => item.leave_out(LeftOut::Shadowed(Shadow::SameName(first.clone()))),
            (None, _) => {
                by_name.insert(identity, document.path.clone());
            }
        }
    }
}

/// No tool is known to let a sub-agent start another.
fn narrow_for_agent(catalog: &mut Catalog, name: &str) {
    let own = catalog.listed().find(|item| item.is_agent() && item.name == name);
    let omits_skills = own
        .and_then(|item| item.document.card.as_ref())
        .is_some_and(|card| card.omits_skills);
    catalog.items.retain(|item| item.document.kind != Kind::Agent);
    for item in catalog.items.iter_mut().filter(|_| omits_skills) {
        item.leave_out(LeftOut::SubAgent(name.into()));
    }
}

/// Each sub-agent that the tool can start, with the documents that it gets. A custom one replaces a built-in one.
pub fn agents(view: &View, description: &'static Description, query: Query) -> Vec<(String, AgentGets)> {
    let Some(form) = description.shelves else {
        return Vec::new();
    };
    let filters = Filters {
        agent: None,
        ..query.filters.clone()
    };
    let catalog = resolve(
        view,
        description,
        Query {
            filters: &filters,
            ..query
        },
    );
    let custom = catalog
        .items
        .iter()
        .filter(|item| item.is_agent() && matches!(item.left_out, None | Some(LeftOut::Manual)));
    let gets = |item: &Item| match item.document.card.as_ref().is_some_and(|card| card.omits_documents) {
        true => AgentGets::OnTouchOnly,
        false => form.custom_agents,
    };
    let built_in = form
        .built_in_agents
        .iter()
        .map(|(name, gets)| ((*name).to_owned(), *gets));
    custom
        .map(|item| (item.name.clone(), gets(item)))
        .chain(built_in)
        .collect()
}

pub fn narrow_chain(view: &View, description: &'static Description, query: Query, chain: &mut Chain) {
    let Some(name) = &query.filters.agent else { return };
    let gets = agents(view, description, query)
        .into_iter()
        .find(|(known, _)| known == name);
    let withheld = match gets.map(|(_, gets)| gets) {
        Some(AgentGets::OnTouchOnly) => Activation::Always,
        Some(AgentGets::AtStartOnly) => Activation::OnTouch,
        _ => return,
    };
    for entry in chain
        .documents
        .extract_if(.., |entry| entry.activation == withheld)
        .collect::<Vec<_>>()
    {
        chain.exclude(&entry.document, LeftOut::SubAgent(name.clone()));
    }
}

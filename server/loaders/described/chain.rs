//! Which documents a described tool comes to on the way to a path, and in which order.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::loading::{Loading, Step};
use super::{fallbacks, files, rules, settings};
use crate::loaders::description::{Description, Order, Settings, Source, Start};
use crate::loaders::loader::part_for;
use crate::model::{Activation, Chain, Detail, Document, Kind, LeftOut, Offer, Query, StartFolder, Unread};
use crate::project::View;
use crate::syntax::path;

pub fn resolve(view: &View, description: &'static Description, query: Query) -> Chain {
    let from = query.filters.from.as_str();
    let has_launch = matches!(description.start, Start::Below | Start::Only);
    let launch = path::lineage(from).filter(|_| has_launch);
    let rest = path::lineage(query.folder()).filter(|folder| !has_launch || !path::contains(folder, from));
    Route::new(view, description, query).through(launch.chain(rest), true)
}

pub struct Route<'a> {
    view: &'a View,
    description: &'static Description,
    query: Query<'a>,
    settings: Rc<Settings>,
    root: &'a str,
}

impl<'a> Route<'a> {
    pub fn new(view: &'a View, description: &'static Description, query: Query<'a>) -> Self {
        let settings = settings::for_start(view, description, &query.filters.from);
        Self {
            view,
            description,
            query,
            settings,
            root: description.root_for(view, query.folder()),
        }
    }

    pub fn through(&self, folders: impl Iterator<Item = &'a str>, with_rules: bool) -> Chain {
        let mut steps = Vec::new();
        for folder in folders {
            self.add_steps(&mut steps, folder, with_rules);
        }
        match self.description.order {
            Order::AsFound | Order::LaunchFirst => {}
            Order::LaunchByPath => sort_launch_by_path(&mut steps),
            Order::ScopedLast => {
                steps.sort_by_key(|step| (step.document.scope.patterns().is_some(), step.folder != self.root))
            }
        }
        let mut loading = Loading::new(self.view, self.description, self.query, &self.settings, self.root);
        for step in &steps {
            loading.take(step);
        }
        let mut chain = loading.finish();
        if self.description.order == Order::LaunchFirst {
            chain.documents.sort_by_key(|entry| entry.activation);
        }
        chain
    }

    fn add_steps(&self, steps: &mut Vec<Step<'a>>, folder: &'a str, with_rules: bool) {
        let Self { view, description, .. } = *self;
        let (standing, part) = (self.standing(folder), part_for(self.query.detail));
        let found = files::under(view, description, folder, &self.settings, part);
        let mut add = |document: &Rc<Document>, is_fallback: bool, barred: Option<LeftOut>| {
            let standing = match (&standing, barred) {
                // What is wrong with a stray is wrong wherever the agent starts.
                _ if document.kind == Kind::Stray => Ok(Activation::OnTouch),
                (Ok(_), Some(reason)) => Err(reason),
                (Err(_), _) if description.start == Start::Only && !document.loads() => Ok(Activation::OnTouch),
                _ => standing.clone(),
            };
            steps.push(Step {
                document: document.clone(),
                folder,
                standing,
                is_fallback,
            });
        };
        for (number, source) in description.sources.iter().enumerate() {
            for document in found.of(number).filter(|document| document.kind.is_instructions()) {
                let is_fallback = source.files().is_some_and(|files| files.are_fallbacks);
                let from = &self.query.filters.from;
                add(
                    document,
                    is_fallback,
                    is_fallback
                        .then(|| fallbacks::shadow(view, description, folder, from, part))
                        .flatten(),
                );
            }
            if !with_rules || !matches!(source, Source::Rules(..)) {
                continue;
            }
            for group in rules::groups(view, description, source, folder, &self.settings, part) {
                let offered = group.switch.filter(|key| self.settings.switch(key) == Some(false));
                let bearing =
                    (self.query.detail != Detail::Full).then(|| group.bearing_on(folder, &self.query.target.probe()));
                for rule in bearing.as_ref().unwrap_or(&group.documents) {
                    add(
                        rule,
                        false,
                        offered
                            .filter(|_| rule.loads())
                            .map(|key| LeftOut::Offered(Offer::SwitchedOff(key))),
                    );
                }
            }
        }
    }

    /// When a folder's documents load, or why they do not.
    fn standing(&self, folder: &str) -> Result<Activation, LeftOut> {
        let from = &self.query.filters.from;
        match self.description.start {
            _ if folder.len() < self.root.len() => Err(LeftOut::NeverLoaded(Unread::AboveRoot(self.root.into()))),
            Start::Ignored if folder == self.root => Ok(Activation::Always),
            Start::Ignored => Ok(Activation::OnTouch),
            _ if path::contains(folder, from) => Ok(Activation::Always),
            Start::Below if !path::contains(from, folder) => {
                Err(LeftOut::StartFolder(StartFolder::Elsewhere(from.clone())))
            }
            Start::Anywhere | Start::Below => Ok(Activation::OnTouch),
            Start::Only => Err(LeftOut::StartFolder(StartFolder::OnlyInOrBelow(folder.into()))),
        }
    }
}

/// Of several names for one file, the one that was found first stays.
fn sort_launch_by_path(steps: &mut Vec<Step>) {
    let is_at_launch = |step: &Step| step.standing == Ok(Activation::Always);
    let mut seen = FxHashSet::default();
    steps.retain(|step| !is_at_launch(step) || seen.insert(step.document.real.clone()));
    steps.sort_by_cached_key(|step| {
        if is_at_launch(step) {
            Ok(step.document.path.clone())
        } else {
            Err(())
        }
    });
}

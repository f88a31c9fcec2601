//! Which documents a described tool comes to on the way to a path, and in which order.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::loading::{Loading, Step};
use super::{catalog, fallbacks, files, personal, rules};
use crate::loaders::description::{Description, Fallbacks, Order, Settings, Source, Start, Trust};
use crate::loaders::loader::part_for;
use crate::loaders::personal::{PersonalSource, Site};
use crate::model::{
    Activation, Chain, Detail, Document, Kind, LeftOut, NamedPath, Offer, Origin, Query, Shadow, StartFolder, Unread,
};
use crate::project::View;
use crate::syntax::path;

pub fn resolve(view: &View, description: &'static Description, query: Query) -> Chain {
    let from = query.filters.from.as_str();
    let has_launch = matches!(description.start, Start::Below | Start::Only);
    let launch = path::lineage(from).filter(|_| has_launch);
    let rest = path::lineage(query.folder()).filter(|folder| !has_launch || !path::contains(folder, from));
    let mut chain = Route::new(view, description, query).through(launch.chain(rest), true);
    catalog::narrow_chain(view, description, query, &mut chain);
    chain
}

pub struct Route<'a> {
    view: &'a View,
    description: &'static Description,
    query: Query<'a>,
    settings: Rc<Settings>,
    root: &'a str,
    site: Option<Site<'a>>,
}

impl<'a> Route<'a> {
    pub fn new(view: &'a View, description: &'static Description, query: Query<'a>) -> Self {
        let (site, settings) = personal::site_and_settings(view, description, query.filters);
        Self {
            view,
            description,
            query,
            settings,
            site,
            root: description.root_for(view, query.folder()),
        }
    }

    pub fn through(&self, folders: impl Iterator<Item = &'a str>, with_rules: bool) -> Chain {
        let mut steps = self
            .site
            .as_ref()
            .map(|site| personal::steps_above(site, self.description, &self.settings))
            .unwrap_or_default();
        let hider = self.hider_among(&steps);
        for step in steps.iter_mut().filter(|step| step.is_fallback) {
            step.standing = self
                .fallback_bar("", hider.as_ref())
                .map_or(Ok(Activation::Always), Err);
        }
        for folder in folders {
            self.add_steps(&mut steps, folder, with_rules, hider.as_ref());
        }
        match self.description.order {
            Order::AsFound | Order::LaunchFirst => {}
            Order::LaunchByPath => sort_launch_by_path(&mut steps),
            Order::ScopedLast => {
                steps.sort_by_key(|step| (step.document.scope.patterns().is_some(), step.folder != self.root))
            }
        }
        if let Some(site) = &self.site {
            steps.splice(..0, self.personal_steps(site, site.files.first));
            steps.extend(self.personal_steps(site, site.files.last));
        }
        let mut loading = Loading::new(
            self.view,
            self.description,
            self.query,
            &self.settings,
            self.root,
            self.site.as_ref(),
        );
        let mut turns = Vec::new();
        for step in &steps {
            loading.take(step);
            turns.resize(loading.loaded(), self.turn_on_touch(step));
        }
        let mut chain = loading.finish();
        if self.description.order == Order::LaunchFirst {
            let mut entries: Vec<_> = chain.documents.into_iter().zip(turns).collect();
            entries.sort_by_key(|(entry, turn)| (entry.activation != Activation::Always).then_some(*turn));
            chain.documents = entries.into_iter().map(|(entry, _)| entry).collect();
        }
        chain
    }

    fn turn_on_touch(&self, step: &Step) -> (usize, bool) {
        match step.standing {
            _ if step.document.path.origin == Origin::User => (0, false),
            _ if step.is_fallback => (usize::MAX, true),
            Ok(Activation::Always) => (usize::MAX, false),
            _ => (step.folder.len(), step.document.scope.patterns().is_some()),
        }
    }

    /// The patterns of the user's rules count from the start folder.
    fn personal_steps(&self, site: &Site, sources: &'static [PersonalSource]) -> Vec<Step<'a>> {
        let folder = if self.description.start == Start::Ignored {
            ""
        } else {
            &self.query.filters.from
        };
        let documents = personal::from_sources(site, self.description, &self.settings, sources);
        documents
            .into_iter()
            .map(|document| Step::new(document, folder, Ok(Activation::Always)))
            .collect()
    }

    /// The file above the root that turns the fallbacks off, if one does.
    fn hider_among(&self, above: &[Step]) -> Option<NamedPath> {
        let site = self.site.as_ref()?;
        let hides = |step: &&Step| {
            let document = &step.document;
            !step.is_fallback
                && document.kind == Kind::FolderFile
                && document.loads()
                && self
                    .settings
                    .excluding_any(&[crate::project::Personal::absolute(&site.on_disk(&document.path))])
                    .is_none()
        };
        Some(above.iter().find(hides)?.document.path.clone())
    }

    fn fallback_bar(&self, folder: &str, hider: Option<&NamedPath>) -> Option<LeftOut> {
        let (from, part) = (&self.query.filters.from, part_for(self.query.detail));
        match self.settings.fallbacks {
            Fallbacks::Always => None,
            Fallbacks::Never(key) => Some(LeftOut::Listed(key)),
            Fallbacks::WhenAlone => fallbacks::shadow(self.view, self.description, &self.settings, folder, from, part)
                .or_else(|| Some(LeftOut::Shadowed(Shadow::TurnsOffName(hider?.clone())))),
        }
    }

    fn add_steps(&self, steps: &mut Vec<Step<'a>>, folder: &'a str, with_rules: bool, hider: Option<&NamedPath>) {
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
                is_fallback,
                ..Step::new(document.clone(), folder, standing)
            });
        };
        for (number, source) in description.sources.iter().enumerate() {
            for document in found.of(number).filter(|document| document.kind.is_instructions()) {
                let is_fallback = source.files().is_some_and(|files| files.are_fallbacks);
                add(
                    document,
                    is_fallback,
                    is_fallback.then(|| self.fallback_bar(folder, hider)).flatten(),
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
            _ if let Trust::Untrusted(file) = &self.settings.trust => Err(LeftOut::Untrusted(file.clone())),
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

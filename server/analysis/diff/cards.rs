//! What a change does to the skills, commands and sub-agents that a model is told of.

use std::collections::{BTreeMap, BTreeSet};

use super::{Cause, Change, Kind};
use crate::analysis::absence::Absence;
use crate::analysis::comparison::{Files, Move};
use crate::analysis::{catalog, detect};
use crate::loaders::Loader;
use crate::model::{Activation, Exclusion, Item, LeftOut, Mismatch};
use crate::project::View;
use crate::project::changes::Changes;
use crate::syntax::{path, stamp};

/// By path, each as it fares for a file in the folder whose it is.
fn items(view: &View, loader: &'static dyn Loader) -> BTreeMap<String, Item> {
    let mut items = BTreeMap::new();
    for folder in &catalog::folders(view) {
        let catalog = catalog::in_folder(view, loader, folder);
        let own = catalog
            .items
            .into_iter()
            .filter(|item| item.document.scope.folder() == folder);
        items.extend(own.map(|item| (item.document.path.to_string(), item)));
    }
    items
}

fn is_offered(item: &Item) -> bool {
    matches!(item.left_out, None | Some(LeftOut::NoMatch(_)))
}

fn reaches(item: &Item, file: &str) -> bool {
    let scope = &item.document.scope;
    match scope.patterns().filter(|_| scope.folder().is_empty()) {
        _ if !is_offered(item) => false,
        Some(patterns) => patterns.find(file).is_some(),
        None => item.activation == Activation::Always || path::contains(scope.folder(), file),
    }
}

pub fn changes(changes: &Changes, loader: &'static dyn Loader) -> Vec<Change> {
    if loader.skill_folders().is_empty() {
        return Vec::new();
    }
    let (earlier, later) = (items(&changes.before, loader), items(&changes.after, loader));
    let former: BTreeMap<&str, &str> = changes.renames.iter().map(|(old, new)| (&new[..], &old[..])).collect();
    let comparer = Comparer {
        changes,
        loader,
        former,
        all: std::cell::OnceCell::new(),
    };
    let (mut found, mut paired) = (Vec::new(), BTreeSet::new());
    let has_same_name =
        |one: &Item, other: &Item| is_offered(other) && other.name == one.name && other.is_agent() == one.is_agent();
    for (file, old) in earlier.iter().filter(|(_, item)| is_offered(item)) {
        let new_file = changes.renames.get(file).unwrap_or(file);
        let same_file = later.get(new_file);
        let new = same_file
            .filter(|new| is_offered(new))
            .or_else(|| {
                later.values().find(|new| {
                    has_same_name(old, new) && !earlier.get(new.document.path.as_str()).is_some_and(is_offered)
                })
            })
            .or(same_file);
        paired.extend(new.map(|new| new.document.path.as_str()));
        match new {
            Some(new) => found.extend(comparer.between(old, new)),
            None if changes.after.has(new_file) => {
                let cause = Cause::Absent {
                    holder: (new_file != file).then(|| changes.after.real_place(new_file)),
                    why: Absence::Unread,
                };
                found.extend(comparer.whole(Kind::Lost, old, Some(cause)));
            }
            None => found.extend(comparer.whole(Kind::Removed, old, None)),
        }
    }
    for (file, new) in later
        .iter()
        .filter(|(file, item)| is_offered(item) && !paired.contains(file.as_str()))
    {
        let old_file = comparer.former.get(file.as_str()).copied().unwrap_or(file);
        let why = earlier
            .get(old_file)
            .and_then(Item::exclusion)
            .map_or(Absence::Unread, Absence::LeftOut);
        found.extend(match changes.before.has(old_file) {
            true => comparer.whole(Kind::Gained, new, Some(Cause::Absent { holder: None, why })),
            false => comparer.whole(Kind::Added, new, None),
        });
    }
    found
}

struct Comparer<'a> {
    changes: &'a Changes,
    loader: &'static dyn Loader,
    /// From a file's new path to its old one.
    former: BTreeMap<&'a str, &'a str>,
    /// The files that exist on both sides, by their new paths.
    all: std::cell::OnceCell<Vec<String>>,
}

impl Comparer<'_> {
    fn files(&self, counts: impl Fn(&str, &str) -> bool) -> Files {
        let Changes { before, after, .. } = self.changes;
        let list = || {
            let in_folder = |folder: &String| {
                after
                    .list(folder)
                    .files()
                    .map(|name| path::join(folder, name))
                    .collect::<Vec<_>>()
            };
            let is_old = |file: &String| self.former.contains_key(file.as_str()) || before.has(file);
            after.tree().folders.iter().flat_map(in_folder).filter(is_old).collect()
        };
        let mut files = Files::default();
        for file in self
            .all
            .get_or_init(list)
            .iter()
            .filter(|file| counts(self.former.get(file.as_str()).unwrap_or(&file.as_str()), file))
        {
            files.add(path::parent(file), &[path::name(file)]);
        }
        files
    }

    fn whole(&self, kind: Kind, item: &Item, cause: Option<Cause>) -> Option<Change> {
        let is_old = matches!(kind, Kind::Lost | Kind::Removed);
        self.change(
            kind,
            item,
            self.files(|old, new| reaches(item, if is_old { old } else { new })),
            cause,
        )
    }

    fn between(&self, old: &Item, new: &Item) -> Vec<Change> {
        let mut found = Vec::new();
        let is_everywhere = |item: &Item| item.left_out.is_none() && item.activation == Activation::Always;
        let is_same_scope = old.document.scope == new.document.scope && old.left_out == new.left_out;
        if !(is_everywhere(old) && is_everywhere(new) || is_same_scope && self.changes.renames.is_empty()) {
            let why = |item: &Item| {
                let reason = item.left_out.clone().unwrap_or(LeftOut::NoMatch(Mismatch::File));
                Some(Cause::Absent {
                    holder: None,
                    why: Absence::LeftOut(Exclusion {
                        document: item.document.clone(),
                        reason,
                    }),
                })
            };
            let moved = |files: &Files| {
                let example = files.examples.first().filter(|_| is_same_scope)?;
                let (from, to) = path::differing_starts(self.former.get(example.as_str())?, example);
                Some(Cause::Moved(vec![Move {
                    from: from.into(),
                    to: to.into(),
                    is_whole: !self.changes.after.has(from),
                }]))
            };
            let lost = self.files(|then, now| reaches(old, then) && !reaches(new, now));
            let gained = self.files(|then, now| !reaches(old, then) && reaches(new, now));
            found.extend(self.change(Kind::Lost, new, lost.clone(), moved(&lost).or_else(|| why(new))));
            found.extend(self.change(Kind::Gained, new, gained.clone(), moved(&gained).or_else(|| why(old))));
        }
        let sum = |item: &Item| stamp::sum([item.description(), item.document.body_text()]);
        if is_offered(new)
            && old.document.text() != new.document.text()
            && (sum(old) != sum(new) || old.name != new.name)
        {
            found.extend(self.whole(Kind::Edited, new, None));
        }
        found
    }

    fn change(&self, kind: Kind, item: &Item, files: Files, cause: Option<Cause>) -> Option<Change> {
        let (document, tool) = (&item.document, self.loader.tool());
        let is_active_in = |view: &&std::rc::Rc<View>| {
            detect::active(view, document.scope.folder())
                .iter()
                .any(|active| active.tool() == tool)
        };
        (files.count > 0).then(|| Change {
            kind,
            tools: vec![tool],
            document: document.path.to_string(),
            sections: vec![None],
            is_whole: true,
            excerpt: format!(
                "{} {}: {}",
                document.kind.card_name().unwrap_or_default(),
                item.name,
                item.description()
            ),
            place: self
                .changes
                .after
                .has(&document.path)
                .then(|| (document.path.to_string(), 1)),
            files,
            cause,
            is_for_active_tool: [&self.changes.before, &self.changes.after].iter().any(is_active_in),
        })
    }
}

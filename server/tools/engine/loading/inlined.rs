//! Loads a document for a tool that replaces each import with the imported text, and counts the copies of each file.

use super::ChainBuilder;
use crate::model::{Activation, Document, Entry, Kind};
use crate::syntax::{limits, path};
use crate::tools::loader::part_for;
use crate::tools::readers::imports::SkippedImports;
use crate::tools::spec::step::Step;
use rustc_hash::FxHashSet;
use std::rc::Rc;

/// A set of documents in which a tool loads a file only once, however many links lead to it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum LinkGroup {
    All,
    RulesFoundAtStart,
    RulesFoundOnTouch,
    FolderFilesAtStart,
    FolderFilesOnTouch,
}

impl ChainBuilder<'_> {
    /// Adds the step's document and the files that it imports, for a tool that replaces each import with the imported
    /// text. The chain lists each file once, however often it is inlined.
    pub(super) fn load_with_inlined_imports(&mut self, step: &Step, activation: Activation) {
        if self.chain.exclude_if_never_loaded(&step.document) {
            return;
        }
        let known_depth = self.loaded_depths.get(&step.document.real).copied();
        let has_loaded_directly = known_depth == Some(0);
        let group = match (step.document.kind, activation) {
            _ if !self.spec.loads_links_once_per_group => LinkGroup::All,
            (Kind::Rule, Activation::Always) => LinkGroup::RulesFoundAtStart,
            (Kind::Rule, _) => LinkGroup::RulesFoundOnTouch,
            (_, Activation::Always) => LinkGroup::FolderFilesAtStart,
            _ => LinkGroup::FolderFilesOnTouch,
        };
        // At the start, such a tool compares the texts of folder files instead.
        if group != LinkGroup::FolderFilesAtStart && self.loaded_directly.contains(&(step.document.real.clone(), group))
        {
            return self.record_duplicate_link(&step.document);
        }
        let entry_index = self.document_count();
        self.add_document(&step.document, step, activation, None);
        // A rule's imports load with the rule, or not at all.
        let Some(activation) = self.chain.documents.get(entry_index).map(|entry| entry.activation) else {
            return;
        };
        self.loaded_depths.insert(step.document.real.clone(), 0);
        self.loaded_directly.insert((step.document.real.clone(), group));
        // A second name of a file has its own entry, which stands for its copy.
        if !has_loaded_directly {
            self.copies
                .entry(step.document.real.clone())
                .or_default()
                .add_one(activation);
        }
        if known_depth.is_some() && !has_loaded_directly {
            // Of the two entries for the file, the one that loads sooner stays.
            let loads_later =
                |entry: &Entry| entry.document.real == step.document.real && entry.activation > activation;
            let index = self.chain.documents.iter().position(loads_later);
            self.chain.documents.remove(index.unwrap_or(entry_index));
        }
        let has_depth_limit = self
            .spec
            .import_walk(self.settings)
            .is_some_and(|walk| walk.hops.is_some());
        let has_approval = self.settings.allows_imports_outside_start_folder && activation == Activation::Always;
        let follows_link = step.load_state == Ok(Activation::OnTouch)
            && step.document.is_link()
            && self
                .spec
                .links_resolved_on_touch
                .iter()
                .any(|name| name.eq_ignore_ascii_case(path::name(&step.document.path)));
        let importer = match follows_link {
            true => self
                .spec
                .read_imported_file(self.view, &step.document.real, part_for(self.query.detail)),
            false => step.document.clone(),
        };
        self.follow_imports(&importer, has_approval, |builder, reached| {
            // A file that cannot be imported may still load in its own right.
            if !reached.document.loads() {
                let mut left_out = builder.chain.excluded.iter();
                if !left_out.any(|exclusion| exclusion.document.path == reached.document.path) {
                    builder.add_document(reached.document, step, activation, Some(reached.reason()));
                }
                return false;
            }
            match builder.loaded_depths.get(&reached.document.real) {
                None => builder.add_document(reached.document, step, activation, Some(reached.reason())),
                // A file reached through fewer imports has more of the depth limit left, so follow its imports again.
                Some(known_depth) if has_depth_limit && reached.depth < *known_depth => {}
                Some(_) => return false,
            }
            builder
                .loaded_depths
                .insert(reached.document.real.clone(), reached.depth);
            true
        });
        self.count_inlined_copies(&importer, activation, has_approval);
    }

    /// Counts a copy of each file for each time that it is inlined in `document`.
    fn count_inlined_copies(&mut self, document: &Rc<Document>, activation: Activation, has_approval: bool) {
        let Some(walk) = self
            .spec
            .import_walk(self.settings)
            .filter(|_| !document.imports.is_empty())
        else {
            return;
        };
        let (mut seen, mut importers) = (FxHashSet::from_iter([document.real.clone()]), Vec::new());
        let excluded_count = self.chain.excluded.len();
        self.follow_imports(document, has_approval, |builder, reached| {
            let file = &reached.document.real;
            importers.truncate(reached.depth - 1);
            let is_skipped = match walk.skips {
                SkippedImports::Repeats => !seen.insert(file.clone()),
                SkippedImports::Cycles => *file == document.real || importers.contains(file),
                SkippedImports::CyclesAmongImportedFiles => importers.contains(file),
            };
            if is_skipped || !reached.document.loads() || builder.counted_imports == limits::INLINED_IMPORTS {
                return false;
            }
            builder.counted_imports += 1;
            builder.copies.entry(file.clone()).or_default().add_one(activation);
            importers.push(file.clone());
            true
        });
        // The files past the depth limit have been listed already.
        self.chain.excluded.truncate(excluded_count);
    }
}

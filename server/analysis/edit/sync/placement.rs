//! Decides where each document that a target lacks goes.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::near_copy::{NearCopy, near_copies};
use super::skills;
use super::sources::{Gaps, Source, ToolInView, sources};
use crate::analysis::config;
use crate::analysis::edit::copy::{DocumentCopy, context_of_import, imported_files};
use crate::analysis::edit::target::{NewFile, PartKind, Request, Target, Unplaced};
use crate::analysis::index::{fingerprint, generated, privacy};
use crate::analysis::resolve::absence::chain_for;
use crate::model::{self, Document, Filters, LeftOut, Query, RealPath};
use crate::syntax::glob::Shape;
use crate::syntax::markdown::{self, sections};
use crate::syntax::{front_matter, path};
use crate::tools::{ImportForm, Role};

/// The deepest nesting of imports in an imported source. `sync` adds one level, and every tool follows at least four.
const MOST_IMPORT_DEPTH: usize = 3;

/// Everything that one target is to be given.
#[derive(Default)]
pub struct Placement {
    /// The files to write whole, by path.
    pub files: BTreeMap<String, NewFile>,
    /// The import lines to add to each of the user's own documents.
    pub import_lines: BTreeMap<String, String>,
    /// The sources that the target cannot be given, each with the reason.
    pub unplaced: BTreeMap<RealPath, Unplaced>,
    /// The target's hand-written documents that nearly match a source, by source. The user must resolve each.
    pub near_copies: BTreeMap<RealPath, NearCopy>,
    /// The sources that the target imports.
    pub imported: BTreeSet<RealPath>,
    /// The sources with patterns that were placed, each with its shapes.
    pub scoped: Vec<Source>,
}

struct PlacementPlanner<'a> {
    from: ToolInView<'a>,
    to: ToolInView<'a>,
    /// The sources that are still to be placed. Once an importer is placed, the documents that it imports no longer
    /// need placing for the importer's patterns.
    pending: FxHashMap<RealPath, Source>,
    /// The documents that the target's settings exclude, cached by example file.
    excluded: FxHashMap<String, FxHashSet<RealPath>>,
}

/// Decides how the target `to` gets each document of `from` that it lacks.
///
/// `copied_before` are the sources of which an earlier `sync` gave the target a copy.
pub fn place(
    from: ToolInView,
    to: ToolInView,
    copied_before: &BTreeSet<RealPath>,
    reserved: &BTreeSet<RealPath>,
) -> Placement {
    let gaps = Gaps::between(from, to);
    let groups = 0..gaps.comparison.partition.groups.len();
    let documents = groups
        .flat_map(|group| gaps.comparison.deliveries(0, group))
        .map(|item| item.document());
    let source_files: FxHashSet<&str> = documents
        .flat_map(|item| [item.real.as_str(), item.path.as_str()])
        .collect();
    let is_reserved = |file: &str| {
        let real = to.view.real_place(file);
        source_files.contains(file) || source_files.contains(real.as_str()) || reserved.contains(&real)
    };
    let (mut placement, Some(mut target)) = (Placement::default(), Target::new(to.view, to.loader, &is_reserved))
    else {
        return Placement::default();
    };
    let mut near_copies = near_copies(to.view, &gaps);
    near_copies.retain(|source, _| !copied_before.contains(source));

    let mut planner = PlacementPlanner {
        from,
        to,
        pending: FxHashMap::default(),
        excluded: FxHashMap::default(),
    };
    let mut order = Vec::new();
    for source in sources(from, to, &gaps) {
        let file = source.document.real.clone();
        if planner.is_excluded(&source) {
            continue;
        }
        let planned_rule_path = target.rule_path(&source.name());
        let is_at_planned_path = |copy: &str| planned_rule_path.as_deref() == Some(copy) && copy != file.as_str();
        let partly_in = source.partly_in.clone().filter(|copy| !is_at_planned_path(copy));
        let accepted_copy = near_copies
            .get(&file)
            .filter(|copy| copy.hunks.is_empty() && !is_at_planned_path(&copy.file));
        let accepted_copy = accepted_copy.map(|copy| Unplaced::HasOwnCopy((&copy.file).into()));
        match planner
            .obstacle(&source)
            .or(partly_in.map(Unplaced::PartlyThere))
            .or(accepted_copy)
        {
            Some(why) => drop(placement.unplaced.insert(file, why)),
            None => {
                order.push(file.clone());
                planner.pending.insert(file, source);
            }
        }
    }
    for file in &order {
        let Some(source) = planner.pending.remove(file).filter(|source| !source.shapes.is_empty()) else {
            continue;
        };
        match planner.place_source(&source, &mut target) {
            Err(why) => drop(placement.unplaced.insert(file.clone(), why)),
            Ok(kind) => {
                placement
                    .imported
                    .extend((kind == PartKind::Import).then(|| file.clone()));
                placement.scoped.extend((!source.is_by_place).then_some(source));
            }
        }
    }
    let is_placed = |file: &&RealPath| !placement.unplaced.contains_key(*file);
    placement.near_copies = order
        .iter()
        .filter(is_placed)
        .filter_map(|file| near_copies.remove_entry(file))
        .collect();
    placement.files = target.files.into_iter().chain(skills::copies(from, to)).collect();
    placement.import_lines = target.import_lines;
    placement
}

impl PlacementPlanner<'_> {
    /// Whether the project excludes a source, or the target's own settings do.
    fn is_excluded(&mut self, source: &Source) -> bool {
        let excluded = self.excluded.entry(source.example.clone()).or_insert_with(|| {
            let all = chain_for(self.to.view, self.to.loader, &source.example)
                .excluded
                .into_iter();
            let by_setting = all.filter(|out| matches!(out.reason, LeftOut::Listed(_) | LeftOut::SwitchedOff(_)));
            by_setting.map(|out| out.document.real.clone()).collect()
        });
        excluded.contains(&source.document.real) || config::get(self.from.view).excludes(&source.document.path)
    }

    /// Returns the reason why a source must not be given to the target, if any.
    fn obstacle(&self, source: &Source) -> Option<Unplaced> {
        let (view, document) = (self.from.view, &source.document);
        if privacy::why_private(view, document).is_some() {
            Some(Unplaced::Private)
        } else if generated::came_from(view, &document.real, self.to.loader.tool()) {
            Some(Unplaced::CameFromIt)
        } else if generated::is_stale_copy(view, &document.real) {
            Some(Unplaced::Stale)
        } else if !self.is_for_target(source) {
            Some(Unplaced::NotForIt)
        } else {
            view.text(&document.real).is_none().then_some(Unplaced::NotUtf8)
        }
    }

    /// Whether a source is meant for the target. A layer's document may be limited to other providers or audiences.
    fn is_for_target(&self, source: &Source) -> bool {
        if self.from.loader.role() != Role::Layer {
            return true;
        }
        let target_id = [self.to.loader.tool().id];
        let filters = Filters::for_agent("", self.to.loader.hook().map_or(&target_id[..], |hook| hook.providers));
        let file = model::Target::file(&source.example);
        let chain = self.from.loader.chain(self.from.view, Query::full(&file, &filters));
        let mut excluded = chain
            .excluded
            .iter()
            .filter(|exclusion| exclusion.document.real == source.document.real);
        !excluded.any(|exclusion| matches!(exclusion.reason, LeftOut::Provider(_) | LeftOut::Audience(_)))
    }

    fn place_source(&mut self, source: &Source, target: &mut Target) -> Result<PartKind, Unplaced> {
        let form = target.places.imports.as_ref();
        let mut included_files = vec![source.document.real.clone()];
        let copy = self.copy_of(&source.document, &source.shapes, form, &mut included_files);
        let kind = target.place(&Request {
            copy: &copy,
            name: &source.name(),
            shapes: &source.shapes,
            is_by_place: source.is_by_place,
            is_importable: form.is_some_and(|form| self.is_importable(&source.document, &source.shapes, form, 0)),
            import_context: source
                .importer
                .as_ref()
                .map(|(importer, offset)| context_of_import(importer, *offset)),
        })?;
        for file in &included_files {
            if let Some(imported) = self.pending.get_mut(file) {
                imported.shapes.retain(|shape| !source.shapes.contains(shape));
            }
        }
        Ok(kind)
    }

    /// Returns the source that an import leads to, if the target needs it for all the files that the importer is for.
    fn pending_for_all_shapes(&self, file: &RealPath, shapes: &[Shape]) -> Option<&Source> {
        let imported = self.pending.get(file)?;
        shapes
            .iter()
            .all(|shape| imported.shapes.contains(shape))
            .then_some(imported)
    }

    /// Builds a document's copy, and adds the imported files that it includes to `brought`.
    ///
    /// A target with an import `form` follows the imports itself, and any other gets them expanded.
    fn copy_of(
        &self,
        document: &Document,
        shapes: &[Shape],
        form: Option<&ImportForm>,
        included_files: &mut Vec<RealPath>,
    ) -> DocumentCopy {
        let view = self.from.view;
        let mut copy = DocumentCopy::of_document(view, document, &|file| {
            self.pending_for_all_shapes(file, shapes).is_none()
        });
        let imported_by_source: FxHashSet<RealPath> = imported_files(view, document).map(|(_, file)| file).collect();
        for (offset, file) in copy
            .mentions(view)
            .into_iter()
            .filter(|_| !imported_by_source.is_empty())
        {
            let imported = self
                .pending_for_all_shapes(&file, shapes)
                .filter(|_| imported_by_source.contains(&file) && !included_files.contains(&file));
            let can_be_included = |imported: &&Source| match form {
                Some(form) => form.endings.iter().any(|ending| file.ends_with(ending)),
                None => markdown::open_fence(imported.document.text()).is_none(),
            };
            if let Some(imported) = imported.filter(can_be_included) {
                included_files.push(file.clone());
                let imported_copy = self.copy_of(&imported.document, shapes, form, included_files);
                copy.imports.extend(form.is_none().then_some((offset, imported_copy)));
            }
        }
        copy
    }

    /// Whether importing a document gives the target just what the source tool gets from it.
    fn is_importable(&self, document: &Document, shapes: &[Shape], form: &ImportForm, depth: usize) -> bool {
        let (view, file) = (self.from.view, &document.real);
        let has_plain_path = file.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c));
        // The target may drop an opening block between `---` lines that the source tool passes on as text.
        let body_start = front_matter::body_start(document.text());
        let is_text_in_front_matter = |section: &fingerprint::Fingerprint| {
            section.span().start >= document.body
                && section.span().start < body_start
                && section.role != sections::Role::FrontMatter
        };
        let imports_are_needed = || {
            imported_files(view, document).all(|(_, file)| {
                let imported = self.pending_for_all_shapes(&file, shapes);
                imported.is_some_and(|imported| self.is_importable(&imported.document, shapes, form, depth + 1))
            })
        };
        depth <= MOST_IMPORT_DEPTH
            && has_plain_path
            && form.endings.iter().any(|ending| file.ends_with(ending))
            && path::parent(file) == path::parent(&document.path)
            && !fingerprint::of_file(view, file)
                .sections
                .iter()
                .any(is_text_in_front_matter)
            && imports_are_needed()
    }
}

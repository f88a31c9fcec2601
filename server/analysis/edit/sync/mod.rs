//! Gives some tools the rules that one tool has, by importing or copying whole documents.
//!
//! The plan depends only on the user's own files, so a second run finds nothing to do.

mod conflicts;
mod imports;
mod near_copy;
mod placement;
mod report;
mod skills;
mod sources;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::target::{NewFile, Unplaced};
use super::verify::{self, Intent, Plan, Regression};
use super::{preview, text};
use crate::analysis::check::text_links;
use crate::analysis::index::inventory::Inventory;
use crate::analysis::index::{detect, generated, privacy};
use crate::analysis::resolve::absence::chain_for;
use crate::db::{Overlay, ToolChoice, View};
use crate::model::{Exclusion, FileChange, LeftOut, NamedPath, RealPath, Shadow, Tool};
use crate::syntax::markdown::stamp::{self, Stamp, Stamped};
use crate::syntax::{lines, path};
use crate::tools::{self, Loader};
use placement::Placement;
use sources::ToolInView;

pub use conflicts::Conflict;
pub use report::{FutureFile, Gap, Report};

/// The plan of one `sync`.
pub struct SyncPlan {
    /// The changes, sorted by path. They include the changes to the files in `conflicts`.
    pub changes: Vec<FileChange>,
    pub conflicts: BTreeMap<RealPath, Conflict>,
    pub regressions: Vec<Regression>,
    pub reports: Vec<Report>,
    /// Generated files that stay as they are, since a source of theirs has errors or is not checked out.
    pub kept: Vec<RealPath>,
    /// The source tool's private documents, which are not copied.
    pub private: BTreeSet<NamedPath>,
    /// The number of the source tool's rules that it does not load automatically.
    pub idle_rules: usize,
}

/// The reason why the source tool's rules cannot be determined. Their copies must then not be treated as obsolete.
pub enum Obstacle {
    /// The source tool resolves nothing, and this is its first problem.
    Unresolved(Exclusion),
    /// This symbolic link is checked out as a text file, at a path that the source tool reads.
    LinkAsText(String),
}

/// Builds the files of a plan, one target after another.
struct PlanBuilder<'a> {
    /// The project without its private documents.
    view: &'a Rc<View>,
    from: ToolInView<'a>,
    /// The files that an earlier run generated for these targets.
    own_generated: &'a BTreeMap<RealPath, Stamped>,
    /// The sources of the files that other runs generated. They are never overwritten.
    reserved: BTreeSet<RealPath>,
    /// The text that each file is to have, or `None` for a file to remove.
    wanted: BTreeMap<RealPath, Option<String>>,
    /// The files that are written whole, each with the first target that needed it. Several may read one.
    new_files: BTreeMap<RealPath, (&'static Tool, NewFile)>,
    /// The files that only update text that an earlier `sync` already gave a target.
    refreshed: BTreeSet<RealPath>,
}

/// Plans the changes that give the tools `to` the rules of the tool `from`.
pub fn sync(view: &Rc<View>, from: &'static dyn Loader, to: &[&'static dyn Loader]) -> Result<SyncPlan, Obstacle> {
    let unfiltered_view = with_tools(view, to.iter().copied().chain([from]));
    check_source(&unfiltered_view, from)?;
    let (view, private) = privacy::without(&unfiltered_view, |document, _| stamp::find(document.text()).is_none());
    let targets = in_planning_order(to);

    let (mut own_generated, other_generated): (BTreeMap<_, _>, BTreeMap<_, _>) =
        (generated::all(&view).into_iter()).partition(|(_, found)| found.stamp.from == from.tool().id);
    let source_view = applied(&view, &own_generated.keys().map(|file| (file.clone(), None)).collect());
    own_generated.retain(|file, found| {
        targets.iter().any(|loader| loader.tool().id == found.stamp.to)
            && !generated::is_for_inner_project(&view, file, &found.stamp)
    });
    let in_doubt = take_with_unreadable_sources(&mut own_generated, &source_view, from.tool());

    let sources_of_others = other_generated.values().flat_map(|found| &found.stamp.sources);
    let mut builder = PlanBuilder {
        view: &view,
        from: ToolInView {
            view: &source_view,
            loader: from,
        },
        own_generated: &own_generated,
        reserved: sources_of_others
            .map(|source| RealPath::resolved(source))
            .filter(|source| !own_generated.contains_key(source))
            .collect(),
        wanted: own_generated.keys().map(|file| (file.clone(), None)).collect(),
        new_files: BTreeMap::new(),
        refreshed: BTreeSet::new(),
    };
    let mut placements: Vec<Placement> = targets.iter().map(|target| builder.add_target(*target)).collect();
    let without_imports = builder.drop_dangling_imports(&targets);

    let changes = builder
        .wanted
        .iter()
        .filter_map(|(file, text)| change(&unfiltered_view, file, text.as_deref()));
    let changes: Vec<FileChange> = changes.collect();
    let mut conflicts = conflicts::find(&unfiltered_view, from.tool(), &changes, &own_generated, &in_doubt);
    let replaced = own_generated
        .keys()
        .chain(conflicts.keys())
        .cloned()
        .chain(without_imports)
        .collect();
    for (source, copy) in placements
        .iter_mut()
        .flat_map(|placement| std::mem::take(&mut placement.near_copies))
    {
        let hunks = copy.hunks;
        conflicts
            .entry(copy.file)
            .or_insert(Conflict::NearCopy { source, hunks });
    }
    let after = applied(&view, &builder.wanted);
    let plan = Plan {
        snapshots: &preview::changes_between(&view, &after, &changes, BTreeMap::new()),
        changes: &changes,
        intent: Intent::Sync {
            source: from,
            source_view: &source_view,
            replaced: &replaced,
            refreshed: &builder.refreshed,
        },
    };
    let is_kept = |file: &RealPath| !own_generated.contains_key(file) && !conflicts.contains_key(file);
    let report = |(target, placement): (&&'static dyn Loader, _)| report::report(&after, from, *target, placement);
    let private = private
        .iter()
        .filter(|document| document.tool == from.tool() && document.loads());
    Ok(SyncPlan {
        regressions: if changes.is_empty() {
            Vec::new()
        } else {
            verify::verify(&plan)
        },
        reports: targets.iter().zip(placements).map(report).collect(),
        kept: in_doubt.into_iter().filter(is_kept).collect(),
        private: private.map(|document| document.path.clone()).collect(),
        idle_rules: Inventory::take(&view, []).idle_rules(|tool| tool == from.tool()),
        changes,
        conflicts,
    })
}

/// Returns a view of the same files that covers these tools as well as those that are chosen or detected.
fn with_tools(view: &Rc<View>, loaders: impl Iterator<Item = &'static dyn Loader>) -> Rc<View> {
    let named = loaders.map(|loader| loader.tool().id.to_owned());
    let named = named.chain(detect::chosen(view).into_iter().flatten());
    Rc::new(View::fixed(
        Overlay::over(view),
        ToolChoice::DetectedAnd(named.collect()),
    ))
}

fn check_source(view: &View, from: &'static dyn Loader) -> Result<(), Obstacle> {
    let at_root = chain_for(view, from, "any");
    if let Some(first) = at_root.excluded.into_iter().next().filter(|_| !at_root.valid) {
        return Err(Obstacle::Unresolved(first));
    }
    let mut links = view.links_as_text().into_iter();
    let link = links.find(|link| text_links::is_in_the_way(view, from, link));
    link.map_or(Ok(()), |link| Err(Obstacle::LinkAsText(link)))
}

/// Sorts and deduplicates the targets. Tools whose files other tools also read come first.
fn in_planning_order(targets: &[&'static dyn Loader]) -> Vec<&'static dyn Loader> {
    let mut targets = targets.to_vec();
    targets.sort_by_key(|loader| {
        let has_only_rules = loader.sync_target().is_some_and(|places| places.folder_file.is_none());
        (has_only_rules, loader.narrowest_extent(), tools::rank(loader.tool()))
    });
    targets.dedup_by_key(|loader| loader.tool().id);
    targets
}

/// Returns the generated files with a source that has errors or is not checked out. A file that has only such sources
/// is also removed from `own_generated`.
///
/// A file that also has valid sources is planned again, so that a change to those shows up as a conflict.
fn take_with_unreadable_sources(
    own_generated: &mut BTreeMap<RealPath, Stamped>,
    source_view: &View,
    from: &Tool,
) -> Vec<RealPath> {
    let (faulty, mut in_doubt) = (generated::faulty_documents(source_view, from), Vec::new());
    own_generated.retain(|file, found| {
        let sources = &found.stamp.sources;
        let doubtful_count = sources
            .iter()
            .filter(|source| generated::is_source_in_doubt(source_view, &faulty, source))
            .count();
        in_doubt.extend((doubtful_count > 0).then(|| file.clone()));
        doubtful_count == 0 || doubtful_count < sources.len()
    });
    in_doubt
}

fn applied(view: &Rc<View>, wanted: &BTreeMap<RealPath, Option<String>>) -> Rc<View> {
    let change = |(file, text): (&RealPath, &Option<String>)| FileChange::of(file.clone(), None, text.clone());
    match wanted.is_empty() {
        true => view.clone(),
        false => preview::applied(view, &wanted.iter().map(change).collect::<Vec<_>>()),
    }
}

impl PlanBuilder<'_> {
    /// Adds one target's files. A user's file at one of their paths is treated as removed, as `--force` would do.
    fn add_target(&mut self, target: &'static dyn Loader) -> Placement {
        let earlier = self
            .own_generated
            .values()
            .filter(|found| found.stamp.to == target.tool().id && found.stamp.source_sum.is_some());
        let copied_before = earlier
            .flat_map(|found| &found.stamp.sources)
            .map(|source| RealPath::resolved(source));
        let copied_before: BTreeSet<RealPath> = copied_before.collect();
        let mut set_aside = BTreeSet::new();
        let (planned_view, placement) = loop {
            let planned_view = applied(self.view, &self.wanted);
            let to = ToolInView {
                view: &planned_view,
                loader: target,
            };
            let mut placement = placement::place(self.from, to, &copied_before, &self.reserved);
            drop_shadowed_files(&planned_view, target, &mut placement);
            let files = placement.files.keys().map(|file| planned_view.real_place(file));
            let in_the_way: Vec<RealPath> = files
                .filter(|file| planned_view.has(file) && !self.wanted.contains_key(file))
                .collect();
            if in_the_way.is_empty() {
                break (planned_view, placement);
            }
            self.wanted.extend(in_the_way.iter().map(|file| (file.clone(), None)));
            set_aside.extend(in_the_way);
        };
        // Keep a file that was set aside if its path turns out not to be needed.
        self.wanted.retain(|file, _| !set_aside.contains(file));
        for (file, new_file) in &placement.files {
            self.add_file(planned_view.real_place(file), target.tool(), new_file);
        }
        for (file, lines) in &placement.import_lines {
            let Some(source) = planned_view.text(file) else {
                continue;
            };
            let present: BTreeSet<&str> = source
                .text
                .lines()
                .map(|line| line.trim_start_matches(lines::BOM).trim())
                .collect();
            let new: String = lines
                .split_inclusive('\n')
                .filter(|line| !present.contains(line.trim()))
                .collect();
            if !new.is_empty() {
                self.wanted
                    .insert(source.real.clone(), Some(text::with_imports(&source.text, &new)));
            }
        }
        self.refreshed
            .extend(placement.imported.intersection(&copied_before).cloned());
        placement
    }

    fn add_file(&mut self, file: RealPath, target: &'static Tool, new_file: &NewFile) {
        let known = self
            .new_files
            .entry(file.clone())
            .and_modify(|(_, planned)| planned.absorb(new_file));
        let (first_target, merged_file) = known.or_insert_with(|| (target, new_file.clone()));
        let sources: Vec<String> = merged_file.sources().map(ToString::to_string).collect();
        let earlier_sources = self
            .own_generated
            .get(&file)
            .map(|found| BTreeSet::from_iter(&found.stamp.sources));
        match earlier_sources.is_some_and(|earlier_sources| {
            merged_file
                .parts
                .iter()
                .all(|part| earlier_sources.contains(&part.sources[0].to_string()))
        }) {
            true => self.refreshed.insert(file.clone()),
            false => self.refreshed.remove(&file),
        };
        let stamp = Stamp {
            from: self.from.loader.tool().id.into(),
            to: first_target.id.into(),
            source_sum: merged_file
                .is_copy()
                .then(|| generated::source_checksum(self.from.view, &sources)),
            sources,
        };
        let text = stamp.apply(&merged_file.header, &merged_file.body());
        // A copy has the line endings of its source, unless it has others already.
        let line_ending_source = self
            .view
            .text(&file)
            .or_else(|| self.from.view.text(stamp.sources.first()?));
        let text = line_ending_source.map_or(text.clone(), |source| text::with_line_endings_of(&source.text, &text));
        self.wanted.insert(file, Some(text));
    }

    /// Removes the dangling import lines, and returns the user's documents that lose a line.
    fn drop_dangling_imports(&mut self, targets: &[&'static dyn Loader]) -> Vec<RealPath> {
        let removed = self
            .wanted
            .iter()
            .filter(|(_, text)| text.is_none())
            .map(|(file, _)| file.clone());
        let after = applied(self.view, &self.wanted);
        let edited = imports::without_dangling(&after, self.from.loader.tool(), targets, &removed.collect());
        let files = edited.keys().cloned().collect();
        self.wanted
            .extend(edited.into_iter().map(|(file, text)| (file, Some(text))));
        files
    }
}

/// Drops each planned folder file that the tool would ignore for another, as Codex does for an `AGENTS.override.md`.
fn drop_shadowed_files(planned_view: &Rc<View>, target: &'static dyn Loader, placement: &mut Placement) {
    let folder_file = target.sync_target().and_then(|places| places.folder_file);
    let files = placement
        .files
        .keys()
        .filter(|file| Some(path::name(file)) == folder_file);
    let files: Vec<String> = files.cloned().collect();
    let mut with_files = Overlay::over(planned_view);
    for file in &files {
        with_files.write(&planned_view.real_place(file), &placement.files[file].body());
    }
    let with_files = planned_view.with_snapshot(with_files);
    for file in files {
        let documents = target.survey(&with_files, path::parent(&file)).documents;
        let planned_document = documents.iter().find(|document| document.is_at(&file));
        if let Some(LeftOut::Shadowed(Shadow::ComesFirst(first))) =
            planned_document.and_then(|document| document.left_out())
        {
            for source in placement.files.remove(&file).iter().flat_map(NewFile::sources) {
                placement
                    .unplaced
                    .insert(source.clone(), Unplaced::PlaceIsHidden(first.clone()));
            }
        }
    }
}

/// Returns the change that gives a file the `wanted` text, or `None` if the present text has the same stamp checksum.
fn change(view: &View, file: &RealPath, wanted: Option<&str>) -> Option<FileChange> {
    let before = view.text(file).map(|source| source.text.clone());
    let is_same = before
        .as_deref()
        .zip(wanted)
        .is_some_and(|(before, wanted)| stamp::sum([before]) == stamp::sum([wanted]));
    (!is_same).then(|| FileChange::of(file.clone(), before, wanted.map(String::from)))
}

//! Gives some tools the rules that one has. The plan depends only on the user's own files, so a second run finds nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::owing::{Owed, owed};
use super::placing::{Draft, Unplaced};
use super::proof::{self, Agreement};
use super::sources::Side;
use super::{appended, saved_like, skills};
use crate::analysis::absence::chain_for;
use crate::analysis::diff::{Cause, Change, Kind};
use crate::analysis::drift::Repeat;
use crate::analysis::inventory::Inventory;
use crate::analysis::{detect, generated, plan, text_links};
use crate::loaders::{self, Loader};
use crate::model::{Document, Exclusion, FileChange, LeftOut, NamedPath, RealPath, Shadow, Tool};
use crate::project::{Edits, ToolChoice, View};
use crate::syntax::stamp::{self, Stamp, Stamped};
use crate::syntax::{lines, path};

pub struct Sync {
    /// By path. Those of `conflicts` are among them.
    pub changes: Vec<FileChange>,
    pub conflicts: BTreeMap<RealPath, Conflict>,
    /// Text that some tool gets now, and would not.
    pub losses: Vec<Change>,
    pub repeats: Vec<Repeat>,
    pub targets: Vec<Outcome>,
    /// Generated files that stay as they are, since a source of theirs cannot be read as it was meant.
    pub kept: Vec<RealPath>,
    /// How many of the source's rules it does not load by itself.
    pub idle_rules: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Conflict {
    NotOurs,
    Edited,
    /// It holds the copy of a source that is faulty, or is not checked out.
    SourceInDoubt,
    /// It is no text file, so not even `--force` replaces it.
    Unreadable,
}

pub struct Outcome {
    pub tool: &'static Tool,
    pub agreement: Agreement,
    pub unplaced: BTreeMap<RealPath, Unplaced>,
    pub missed_skills: Vec<NamedPath>,
    /// For a source, a made-up path on which its copy differs, and whether the copy loads for it.
    pub caveats: Vec<(RealPath, String, bool)>,
}

/// The text that each file is to have, or none.
type Wanted = BTreeMap<RealPath, Option<String>>;

/// The files that are written whole, each with the first target that needed it. Several may read one.
type Drafted = BTreeMap<RealPath, (&'static Tool, Draft)>;

/// Why the source's rules cannot be known. Their copies must not be taken for obsolete then.
pub enum Obstacle {
    /// The source resolves nothing, and this is its first problem.
    Unresolved(Exclusion),
    LinkAsText(String),
}

pub fn sync(view: &Rc<View>, from: &'static dyn Loader, to: &[&'static dyn Loader]) -> Result<Sync, Obstacle> {
    let (view, mut targets) = (with_tools(view, to.iter().copied().chain([from])), to.to_vec());
    let at_root = chain_for(&view, from, "any");
    if let Some(first) = at_root.excluded.into_iter().next().filter(|_| !at_root.valid) {
        return Err(Obstacle::Unresolved(first));
    }
    let mut links = view.links_as_text().into_iter();
    if let Some(link) = links.find(|link| text_links::is_in_the_way(&view, from, link)) {
        return Err(Obstacle::LinkAsText(link));
    }
    // Those whose files others read too come first.
    targets.sort_by_key(|loader| {
        (
            loader.places().is_some_and(|places| places.folder_file.is_none()),
            loader.narrowest_extent(),
            loaders::rank(loader.tool()),
        )
    });
    targets.dedup_by_key(|loader| loader.tool().id);
    let mut ours = generated::all(&view);
    ours.retain(|_, found| found.stamp.from == from.tool().id);
    let source_view = applied(&view, &ours.keys().map(|file| (file.clone(), None)).collect());
    ours.retain(|_, found| targets.iter().any(|loader| loader.tool().id == found.stamp.to));

    ours.retain(|file, found| !generated::is_for_inner_project(&view, file, &found.stamp));
    let is_in_doubt = |source: &String| generated::is_source_in_doubt(&source_view, from.tool(), source);
    let mut in_doubt = Vec::new();
    ours.retain(|file, found| {
        let sources = &found.stamp.sources;
        let doubts = sources.iter().filter(|source| is_in_doubt(source)).count();
        if doubts > 0 {
            in_doubt.push(file.clone());
        }
        // One that has sound sources too is planned anew, so that a change to those shows, as a conflict.
        doubts == 0 || doubts < sources.len()
    });

    let mut wanted: Wanted = ours.keys().map(|file| (file.clone(), None)).collect();
    let (mut all_owed, mut drafted) = (Vec::new(), Drafted::new());
    let source = Side {
        view: &source_view,
        loader: from,
    };
    for target in &targets {
        all_owed.push(settle(&view, &mut wanted, &mut drafted, source, *target));
    }
    drop_dangling_imports(&view, &mut wanted, &ours);

    let after = applied(&view, &wanted);
    let changes: Vec<FileChange> = wanted
        .iter()
        .filter_map(|(file, text)| change(&view, file, text.as_deref()))
        .collect();
    let conflicts = conflicts(&view, &changes, &ours, &in_doubt);
    let is_kept = |file: &RealPath| !ours.contains_key(file) && !conflicts.contains_key(file);
    let kept = in_doubt.into_iter().filter(is_kept).collect();
    let mut losses = proof::diff_of(&view, &after, &changes, BTreeMap::new()).by_cause;
    let is_replaced = |document: &str| conflicts.contains_key(document) || ours.contains_key(document);
    // What only a generated file brought in follows the source, too.
    let is_meant = |loss: &Change| {
        is_replaced(&loss.document)
            || matches!(&loss.cause, Some(Cause::Import(importer)) if ours.contains_key(importer.as_str()))
    };
    losses.retain(|loss| matches!(loss.kind, Kind::Lost) && loss.is_for_active_tool && !is_meant(loss));
    let written = wanted
        .keys()
        .map(RealPath::as_str)
        .filter(|file| generated::stamp_of(&after, file).is_some());
    let repeats = proof::repeats_of(&after, &written.collect());
    Ok(Sync {
        targets: targets
            .iter()
            .zip(all_owed)
            .map(|(target, owed)| outcome(&after, from, *target, owed))
            .collect(),
        changes,
        conflicts,
        losses,
        repeats,
        kept,
        idle_rules: Inventory::take(&view, []).idle_rules(|tool| tool == from.tool()),
    })
}

/// The same files, for these tools besides those that are chosen or detected.
fn with_tools(view: &Rc<View>, loaders: impl Iterator<Item = &'static dyn Loader>) -> Rc<View> {
    let named = loaders
        .map(|loader| loader.tool().id.to_owned())
        .chain(detect::chosen(view).into_iter().flatten());
    Rc::new(View::fixed(Edits::over(view), ToolChoice::DetectedAnd(named.collect())))
}

fn applied(view: &Rc<View>, wanted: &Wanted) -> Rc<View> {
    let changes: Vec<FileChange> = wanted
        .iter()
        .map(|(file, text)| FileChange::of(file.clone(), None, text.clone()))
        .collect();
    if changes.is_empty() {
        view.clone()
    } else {
        plan::applied(view, &changes)
    }
}

/// Adds one target's files. One of the user's that is in their way is planned without, as `--force` would leave it.
fn settle(
    view: &Rc<View>,
    wanted: &mut Wanted,
    drafted: &mut Drafted,
    from: Side,
    target: &'static dyn Loader,
) -> Owed {
    loop {
        let stage = applied(view, wanted);
        let real = |file: &String| stage.real_place(file);
        let mut owed = owed(
            from,
            Side {
                view: &stage,
                loader: target,
            },
        );
        drop_hidden_drafts(&stage, target, &mut owed);
        let in_the_way: Vec<RealPath> = owed
            .drafts
            .keys()
            .map(real)
            .filter(|file| stage.has(file) && !wanted.contains_key(file))
            .collect();
        if !in_the_way.is_empty() {
            wanted.extend(in_the_way.into_iter().map(|file| (file, None)));
            continue;
        }
        for (file, draft) in &owed.drafts {
            let (first_target, whole) = drafted
                .entry(real(file))
                .and_modify(|(_, earlier)| earlier.absorb(draft))
                .or_insert_with(|| (target.tool(), draft.clone()));
            wanted.insert(real(file), Some(stamped(from, first_target, whole)));
        }
        for (file, lines) in &owed.import_lines {
            if let Some(source) = stage.text(file) {
                let is_new = |line: &&String| {
                    !source
                        .text
                        .lines()
                        .any(|known| known.trim_start_matches(lines::BOM).trim() == line.trim())
                };
                let new: String = lines.iter().filter(is_new).map(String::as_str).collect();
                wanted.extend((!new.is_empty()).then(|| (real(file), Some(appended(&source.text, &new)))));
            }
        }
        // One that was in the way of a draft that is no longer needed stays.
        wanted.retain(|file, text| text.is_some() || generated::stamp_of(view, file).is_some());
        return owed;
    }
}

/// A folder's file is of no use where the tool prefers another, as Codex does an `AGENTS.override.md`.
fn drop_hidden_drafts(stage: &Rc<View>, target: &'static dyn Loader, owed: &mut Owed) {
    let folder_file = target.places().and_then(|places| places.folder_file);
    let mut with_files = Edits::over(stage);
    let files = owed.drafts.keys().filter(|file| Some(path::name(file)) == folder_file);
    let files: Vec<String> = files.cloned().collect();
    for file in &files {
        with_files.write(&stage.real_place(file), &owed.drafts[file].body());
    }
    let with_files = stage.with_snapshot(with_files);
    for file in files {
        let documents = target.survey(&with_files, path::parent(&file)).documents;
        let own = documents.iter().find(|document| document.is_at(&file));
        if let Some(LeftOut::Shadowed(Shadow::ComesFirst(first))) = own.and_then(|document| document.left_out()) {
            let sources = owed.drafts.remove(&file).into_iter().flat_map(|draft| draft.sources);
            owed.unplaced
                .extend(sources.map(|source| (source, Unplaced::PlaceIsHidden(first.clone()))));
        }
    }
}

fn stamped(from: Side, target: &Tool, draft: &Draft) -> String {
    let sources: Vec<String> = draft.sources.iter().map(ToString::to_string).collect();
    let stamp = Stamp {
        from: from.loader.tool().id.into(),
        to: target.id.into(),
        source_sum: draft.is_copy.then(|| generated::sum_of(from.view, &sources)),
        sources,
    };
    stamp.apply(&draft.header, &draft.body())
}

/// Takes our own line out of a user's document, where the copy that it imports goes.
fn drop_dangling_imports(view: &Rc<View>, wanted: &mut Wanted, ours: &BTreeMap<RealPath, Stamped>) {
    let gone: BTreeSet<RealPath> = ours
        .keys()
        .filter(|file| wanted.get(*file) == Some(&None))
        .cloned()
        .collect();
    let (after, inventory) = (applied(view, wanted), Inventory::take(view, []));
    let imports_one = |document: &&Rc<Document>| {
        document
            .imports
            .iter()
            .any(|import| import.target.as_ref().is_ok_and(|file| gone.contains(file.as_str())))
    };
    for document in inventory
        .documents()
        .filter(imports_one)
        .filter(|document| !ours.contains_key(&document.real))
    {
        let Some(source) = after.text(&document.real) else {
            continue;
        };
        let is_dangling = |line: &&str| {
            let target = line
                .trim()
                .strip_prefix('@')
                .and_then(|way| path::follow(path::parent(&document.real), way));
            target.is_some_and(|file| gone.contains(file.as_str()))
        };
        let (mark, text) = source.text.split_at(lines::after_bom(&source.text));
        let kept: String = text.split_inclusive('\n').filter(|line| !is_dangling(line)).collect();
        wanted.insert(
            document.real.clone(),
            Some(format!("{mark}{}{}", kept.trim_end(), lines::line_ending(&source.text))),
        );
    }
}

/// `None` where the file says that already, however it is saved.
fn change(view: &View, file: &RealPath, wanted: Option<&str>) -> Option<FileChange> {
    let before = view.text(file).map(|source| source.text.clone());
    let after = match (&before, wanted) {
        (Some(before), Some(wanted)) if stamp::sum([before.as_str()]) == stamp::sum([wanted]) => return None,
        (Some(before), Some(wanted)) if stamp::find(wanted).is_some() && !wanted.contains('\r') => {
            Some(saved_like(wanted, before))
        }
        (_, wanted) => wanted.map(String::from),
    };
    Some(FileChange::of(file.clone(), before, after))
}

fn conflicts(
    view: &View,
    changes: &[FileChange],
    ours: &BTreeMap<RealPath, Stamped>,
    in_doubt: &[RealPath],
) -> BTreeMap<RealPath, Conflict> {
    let conflict = |change: &FileChange| match (ours.get(&change.file), &change.before) {
        _ if in_doubt.contains(&change.file) => Some(Conflict::SourceInDoubt),
        (Some(found), _) => found.is_edited.then_some(Conflict::Edited),
        (None, None) => view.has(&change.file).then_some(Conflict::Unreadable),
        // Anything else that is done to a user's document is to add or drop an import line.
        (None, Some(_)) => (change.removes || stamp::find(&change.after).is_some()).then_some(Conflict::NotOurs),
    };
    changes
        .iter()
        .filter_map(|change| Some((change.file.clone(), conflict(change)?)))
        .collect()
}

fn outcome(after: &View, from: &'static dyn Loader, target: &'static dyn Loader, owed: Owed) -> Outcome {
    let caveat = |(source, samples): (&RealPath, &Vec<String>)| {
        let is_its_copy = |(_, draft): &(&String, &Draft)| draft.is_copy && draft.sources.contains(source);
        let copy = owed
            .drafts
            .iter()
            .find(is_its_copy)
            .map_or(source.clone(), |(file, _)| after.real_place(file));
        let (path, is_extra) = proof::on_made_up_paths(after, [(from, source), (target, &copy)], samples)?;
        Some((source.clone(), path, is_extra))
    };
    Outcome {
        tool: target.tool(),
        agreement: proof::agreement(after, from, target),
        caveats: owed.samples.iter().filter_map(caveat).collect(),
        unplaced: owed.unplaced,
        missed_skills: skills::still_missed(after, from, target),
    }
}

//! Moves a project's skills into one folder, and merges the copies of each.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::decisions::Choice;
use super::draft::{self, Contents, Draft, HandWritten, WhyKept};
use super::merge::Merged;
use super::rules::front_matter_disagreement;
use super::skill_callers::Callers;
use super::{skill_files, skill_paths, skill_relative_paths};
use crate::analysis::edit::preview;
use crate::analysis::resolve::catalog;
use crate::db::View;
use crate::model::{FileChange, Kind, LeftOut, RealPath, Status, Tool};
use crate::syntax::{front_matter, path, yaml};
use crate::tools::{Loader, SKILL_FILE};

/// The keys that change nothing for an agent, or that a generated copy has too.
const PORTABLE_KEYS: [&str; 7] = [
    "name",
    "description",
    "license",
    "metadata",
    "compatibility",
    "version",
    "author",
];

/// The end of the variable, such as `${CLAUDE_SKILL_DIR}`, that an agent replaces with the folder of `SKILL.md`.
const FOLDER_VARIABLE: &str = "_SKILL_DIR}";

/// Plans the moves into the folder that `source` and the most other agents read.
pub fn gather(draft: &mut Draft, files: &[HandWritten], source: &'static dyn Loader) {
    let view = draft.view;
    let folders = skill_paths::folders_for_skills();
    let mut by_name = BTreeMap::<&str, Vec<&HandWritten>>::new();
    for file in files {
        let skills = file.documents.iter().filter(|document| document.kind == Kind::Skill);
        let readers = Vec::from_iter(skills.filter(|skill| skill.loads()).map(|skill| skill.tool));
        let name = folders
            .iter()
            .find_map(|folder| path::relative(folder, path::parent(&file.file)))
            .filter(|name| path::depth(name) == 1);
        let Some((name, first_reader)) = name.zip(readers.first()) else {
            continue;
        };
        if draft.agents.iter().any(|agent| readers.contains(&agent.tool())) {
            by_name.entry(name).or_default().push(file);
        } else {
            let why = WhyKept::OnlyForOtherAgent(first_reader);
            draft.kept.insert(file.file.clone(), why);
        }
    }
    let candidates = folders
        .iter()
        .copied()
        .filter(|folder| !by_name.is_empty() && view.real_path_even_if_missing(folder).as_str() == *folder);
    let candidates = readers_by_folder(view, draft.agents, candidates.collect())
        .into_iter()
        .filter(|(_, readers)| readers.contains(&source.tool()));
    let rank = |(folder, readers): &(&str, Vec<&Tool>)| {
        let skill_count = by_name
            .values()
            .flatten()
            .filter(|file| folder_of(file) == *folder)
            .count();
        (skill_count > 0, readers.len(), skill_count)
    };
    let Some((home, readers)) = candidates.max_by_key(rank) else {
        return;
    };
    for copies in by_name.values_mut() {
        copies.sort_by_key(|copy| folder_of(copy) != home);
    }
    by_name.retain(|_, copies| copies.iter().any(|copy| folder_of(copy) != home));
    note_skills_that_never_move(draft, files, home);
    move_skills(draft, &by_name, &Home { folder: home, readers });
}

/// The folder that the skills move to.
struct Home<'a> {
    folder: &'a str,
    /// The agents that find a skill in the folder.
    readers: Vec<&'static Tool>,
}

/// Moves each skill that can move, and records why the others stay. A copy in the home folder must come first.
fn move_skills(draft: &mut Draft, by_name: &BTreeMap<&str, Vec<&HandWritten>>, home: &Home) {
    let view = draft.view;
    let callers = Callers::new(view);
    let destination_of = |name: &str| RealPath::from_already_resolved(&format!("{}/{name}/{SKILL_FILE}", home.folder));
    let mut moves_by_name = BTreeMap::new();
    for (name, copies) in by_name {
        if !copies.iter().all(|copy| draft.may_move(&copy.file)) {
            continue;
        }
        let destination = destination_of(name);
        let moves = check_skill_file(draft, copies, &destination, home)
            .and_then(|()| skill_files::moves(view, copies, path::parent(&destination), &callers));
        match moves {
            Ok(moves) => drop(moves_by_name.insert(*name, moves)),
            Err((file, why)) => drop(draft.kept.insert(file.clone(), why)),
        }
    }
    let moving: BTreeSet<&str> = moves_by_name.keys().copied().collect();
    let outside_home = |name: &str| by_name[name].iter().filter(|copy| folder_of(copy) != home.folder);
    let old_folders = moving
        .iter()
        .flat_map(|name| outside_home(name))
        .map(|copy| folder_of(copy));
    let held = skill_relative_paths::held_by_relative_paths(view, &moving, &old_folders.collect(), home.folder);
    for (name, moves) in moves_by_name {
        if let Some(file) = held.get(name) {
            let kept = outside_home(name).map(|copy| (copy.file.clone(), WhyKept::HeldByRelativePath(file.clone())));
            draft.kept.extend(kept);
            continue;
        }
        let destination = destination_of(name);
        let folders =
            outside_home(name).map(|copy| [&copy.file, &destination].map(|file| path::parent(file).to_owned()));
        draft.moved_skill_folders.extend(folders.map(|[old, new]| (old, new)));
        for file_move in moves {
            skill_files::add_to_draft(draft, file_move);
        }
        merge_copies(draft, &by_name[name], &destination);
    }
}

/// Fails with a copy whose `SKILL.md` cannot move to `destination`, and the reason.
fn check_skill_file<'a>(
    draft: &Draft,
    copies: &[&'a HandWritten],
    destination: &RealPath,
    home: &Home,
) -> Result<(), (&'a RealPath, WhyKept)> {
    let is_home_taken = copies[0].file != *destination && !draft.is_free(destination);
    for copy in copies.iter().filter(|copy| folder_of(copy) != home.folder) {
        let would_get_generated_copy = copy
            .documents
            .iter()
            .any(|document| document.loads() && !home.readers.contains(&document.tool));
        if copy.is_linked() || is_home_taken {
            return Err((&copy.file, WhyKept::ReachedByLinkOrImport));
        }
        if would_get_generated_copy && !works_as_generated_copy(draft.view, &copy.file) {
            return Err((&copy.file, WhyKept::CannotBeTranslated));
        }
    }
    Ok(())
}

/// Records the skills in another agent's folder that are nested, or that are used only on request.
fn note_skills_that_never_move(draft: &mut Draft, files: &[HandWritten], home: &str) {
    let mut other_folders = skill_paths::folders_for_skills();
    other_folders.remove(home);
    for file in files.iter().filter(|file| !file.is_linked()) {
        let has_status = |status: Status| {
            let mut documents = file.documents.iter();
            documents.any(|document| document.kind == Kind::Skill && document.status == status)
        };
        let why = match has_status(Status::Loads) {
            true => (!other_folders.contains(folder_of(file))).then_some(WhyKept::NestedSkill),
            false => has_status(Status::LeftOut(LeftOut::OnlyWhenUserInvokes)).then_some(WhyKept::OnlyOnRequest),
        };
        let is_in_other_folder = other_folders
            .iter()
            .any(|folder| path::has_segments(&file.file, folder));
        draft
            .kept
            .extend(why.filter(|_| is_in_other_folder).map(|why| (file.file.clone(), why)));
    }
}

fn folder_of(skill: &HandWritten) -> &str {
    path::parent(path::parent(&skill.file))
}

/// Returns the agents that find a skill which is put into each of the folders.
fn readers_by_folder<'a>(
    view: &Rc<View>,
    agents: &[&'static dyn Loader],
    folders: Vec<&'a str>,
) -> Vec<(&'a str, Vec<&'static Tool>)> {
    let probe = |(index, folder)| {
        let name = format!("whichrules-probe-{index}");
        let file = RealPath::from_already_resolved(&format!("{folder}/{name}/{SKILL_FILE}"));
        FileChange::of(
            file,
            None,
            Some(format!("---\nname: {name}\ndescription: A probe.\n---\nA probe.\n")),
        )
    };
    let probes: Vec<FileChange> = folders.iter().enumerate().map(probe).collect();
    let with_probes = preview::applied(view, &probes);
    let catalogs: Vec<_> = agents
        .iter()
        .filter(|_| !probes.is_empty())
        .map(|agent| catalog::at_root(&with_probes, *agent))
        .collect();
    let readers = |probe: &FileChange| {
        let finding = catalogs.iter().filter(|catalog| {
            catalog
                .items
                .iter()
                .any(|item| item.document.real == probe.file && item.document.loads())
        });
        finding.map(|catalog| catalog.tool).collect()
    };
    folders.into_iter().zip(probes.iter().map(readers)).collect()
}

/// Whether a generated copy of a skill would work as the skill does, with fewer keys and in another folder.
fn works_as_generated_copy(view: &View, file: &str) -> bool {
    view.text_satisfies(file, |text| {
        let root = front_matter::find(text).and_then(|found| yaml::parse(text, found.inner).ok());
        let has_only_portable_keys = root.is_some_and(|root| {
            root.fields()
                .iter()
                .all(|field| PORTABLE_KEYS.contains(&field.key.as_str()))
        });
        has_only_portable_keys && !text.contains(FOLDER_VARIABLE)
    })
}

fn merge_copies(draft: &mut Draft, copies: &[&HandWritten], destination: &RealPath) {
    let view = draft.view;
    let (mut merged, mut described_by) = (Merged::default(), &copies[0].file);
    let read = |file: &RealPath| {
        let folders = [file, destination].map(|file| path::parent(file));
        let text = view.inspect_text(file, |text| {
            skill_paths::with_own_folder_replaced(view, file, text, folders)
        });
        // A skill's links lead to its own files, which move with it.
        Contents::parse(view, file, &text.unwrap_or_default(), file)
    };
    let front_matter_of = |file| read(file).front_matter;
    for copy in copies {
        let contents = read(&copy.file);
        let is_skipped = vec![false; contents.parts.len()];
        merged.add(contents.parts, &is_skipped, true, &mut draft.decisions);
        let words = |text: &str| text.replace(['"', '\''], "").split_whitespace().collect::<String>();
        if words(&contents.front_matter) != words(&front_matter_of(described_by))
            && draft.decisions.settle(front_matter_disagreement(
                view,
                [described_by, &copy.file],
                "the front matter",
            )) == Choice::Keep(1)
        {
            described_by = &copy.file;
        }
        draft.replace_with(&copy.file, destination);
    }
    draft.write(
        destination,
        &draft::with_front_matter(&front_matter_of(described_by), &merged.text(destination)),
        &copies[0].file,
    );
}

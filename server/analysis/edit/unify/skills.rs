//! Moves a project's skills into one folder, and merges the copies of each.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::decisions::Choice;
use super::draft::{self, Contents, Draft, HandWritten, WhyKept};
use super::merge::Merged;
use super::rules::front_matter_disagreement;
use super::skill_files;
use crate::analysis::edit::preview;
use crate::analysis::resolve::catalog;
use crate::db::View;
use crate::model::{FileChange, Kind, RealPath, Tool};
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
    let folders = skill_files::folders_for_skills();
    let mut by_name = BTreeMap::<&str, Vec<&HandWritten>>::new();
    for file in files.iter().filter(|file| {
        file.documents
            .iter()
            .any(|document| document.kind == Kind::Skill && document.loads())
    }) {
        if let Some(name) = folders
            .iter()
            .find_map(|folder| path::relative(folder, path::parent(&file.file)))
            .filter(|name| path::depth(name) == 1)
        {
            by_name.entry(name).or_default().push(file);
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
    let users = skill_files::FolderUsers::new(view);
    for (name, mut copies) in by_name {
        copies.sort_by_key(|copy| folder_of(copy) != home);
        if copies.iter().all(|copy| folder_of(copy) == home) || !copies.iter().all(|copy| draft.may_move(&copy.file)) {
            continue;
        }
        let destination = RealPath::from_already_resolved(&format!("{home}/{name}/{SKILL_FILE}"));
        let is_home_taken = copies[0].file != destination && !draft.is_free(&destination);
        let obstacle = |copy: &HandWritten| {
            let would_get_generated_copy = copy
                .documents
                .iter()
                .any(|document| document.loads() && !readers.contains(&document.tool));
            match copy.is_linked() || is_home_taken {
                true => Some(WhyKept::ReachedByLinkOrImport),
                false => (would_get_generated_copy && !works_as_generated_copy(view, &copy.file))
                    .then_some(WhyKept::CannotBeTranslated),
            }
        };
        let obstacle = copies
            .iter()
            .filter(|copy| folder_of(copy) != home)
            .find_map(|copy| Some((&copy.file, obstacle(copy)?)));
        let new_folder = path::parent(&destination);
        match obstacle.map_or_else(|| skill_files::moves(view, &copies, new_folder, &users), Err) {
            Ok(moves) => {
                skill_files::add_to_draft(draft, moves, new_folder);
                merge_copies(draft, &copies, &destination);
            }
            Err((file, why)) => drop(draft.kept.insert(file.clone(), why)),
        }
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
    let front_matter_of = |file| Contents::read(view, file, file).front_matter;
    for copy in copies {
        // A skill's links lead to its own files, which move with it.
        let contents = Contents::read(view, &copy.file, &copy.file);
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

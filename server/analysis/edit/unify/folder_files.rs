//! Gathers the text for each folder in its `AGENTS.md`, and has the agents that do not read that file import it.

use std::collections::BTreeMap;

use super::draft::{self, Contents, Draft, HandWritten, WhyKept};
use super::markup;
use super::merge::Merged;
use super::parts::{self, Part};
use super::skill_paths::is_skill_material;
use crate::analysis::config;
use crate::analysis::edit::{copy, text};
use crate::analysis::index::{fingerprint, pointer};
use crate::analysis::resolve::absence::chain_for;
use crate::db::View;
use crate::model::{Kind, RealPath, Reason};
use crate::syntax::markdown::sections::SectionRole;
use crate::syntax::markdown::stamp;
use crate::syntax::path;
use crate::tools::Loader;

pub const SHARED_FILE: &str = "AGENTS.md";
/// The comment that says that the agents are meant to get different text.
const DELIBERATE_DIFFERENCE: &str = "<!-- whichrules-ignore drift -->";

/// Plans each folder's `AGENTS.md`. A rule without patterns joins it if it is a copy, or if `takes_every_rule`.
pub fn gather(draft: &mut Draft, files: &[HandWritten], takes_every_rule: bool) {
    let mut by_folder = BTreeMap::<&str, Vec<&HandWritten>>::new();
    for kind in [Kind::FolderFile, Kind::Rule] {
        for (file, document) in files.iter().filter_map(|file| Some((file, file.own_document()?))) {
            let folder = document.scope.folder();
            let is_for_whole_folder =
                document.kind == kind && document.scope.patterns().is_none() && !document.has_misread_patterns();
            let is_copy = || {
                let mut folder_files = by_folder
                    .get(folder)
                    .into_iter()
                    .flatten()
                    .take_while(|other| !is_rule(other));
                pointer::is_pointer(document) || folder_files.any(|other| resemble(draft.view, &file.file, &other.file))
            };
            if is_for_whole_folder
                && (kind == Kind::FolderFile || !document.scope.is_unparsed() && (takes_every_rule || is_copy()))
            {
                by_folder.entry(folder).or_default().push(file);
            }
        }
    }
    for (folder, members) in by_folder {
        gather_in_folder(draft, folder, members);
    }
}

fn is_rule(file: &HandWritten) -> bool {
    file.own_document().is_some_and(|document| document.kind == Kind::Rule)
}

fn resemble(view: &View, one: &str, other: &str) -> bool {
    let [one, other] = [one, other].map(|file| fingerprint::of_file(view, file));
    one.resemble(&other)
}

fn gather_in_folder(draft: &mut Draft, folder: &str, mut members: Vec<&HandWritten>) {
    let view = draft.view;
    let shared = view.real_path_even_if_missing(&path::join(folder, SHARED_FILE));
    let is_new = draft.is_free(&shared);
    let is_served_by_links = matches!(members[..], [only] if only.is_linked() && draft.agents.iter().all(|agent| loads(view, *agent, folder, &only.file)));
    if is_served_by_links || !is_new && !draft.may_move(&shared) {
        return;
    }
    members.retain(|member| member.file != shared && draft.may_move(&member.file));
    members.retain(|member| {
        let is_in_use_elsewhere = member.is_linked() && importer_of(draft, folder, &shared, member).is_none();
        draft
            .kept
            .extend(is_in_use_elsewhere.then(|| (member.file.clone(), WhyKept::ReachedByLinkOrImport)));
        !is_in_use_elsewhere
    });
    let Some(first_member) = members.first() else {
        return;
    };
    let mut merged_files: Vec<&RealPath> = members.iter().map(|member| &member.file).collect();
    merged_files.push(&shared);
    let body_of = |file: &RealPath| Contents::read(view, file, &shared).body();
    let mut breaks_markup = markup::have_clashing_labels(merged_files.iter().map(|file| body_of(file)));
    let disagreement_counts = (draft.decisions.unsettled.len(), draft.decisions.settled.len());
    let (mut merged, mut front_matter, mut is_edited) = (Merged::default(), String::new(), false);
    if !is_new {
        let contents = Contents::read(view, &shared, &shared);
        let is_skipped = Vec::from_iter(
            contents
                .parts
                .iter()
                .map(|part| only_points_to(part, &shared, &merged_files)),
        );
        is_edited = is_skipped.contains(&true);
        draft.may_lose_text.extend(is_edited.then(|| shared.clone()));
        front_matter = contents.front_matter;
        merged.add(contents.parts, &is_skipped, true, &mut draft.decisions);
    }
    for member in &members {
        let parts = Contents::read(view, &member.file, &shared).parts;
        let is_pointer = Vec::from_iter(parts.iter().map(|part| only_points_to(part, &shared, &merged_files)));
        let stays = parts_for_one_agent(&parts, member, &is_pointer);
        let is_own_import = own_imports(&parts, &shared, &is_pointer);
        let own_parts = Contents::read(view, &member.file, &member.file).parts;
        let [own_text, imports] = [&stays, &is_own_import].map(|is_marked| parts::excerpt(&own_parts, is_marked));
        let is_skipped =
            Vec::from_iter((0..parts.len()).map(|index| is_pointer[index] || stays[index] || is_own_import[index]));
        let is_finished =
            parts.iter().all(|part| part.section.role == SectionRole::Import) && imports_shared_file(&parts, &shared);
        if is_finished && importer_of(draft, folder, &shared, member).is_some() {
            continue;
        }
        breaks_markup |= markup::lacks_definition(&own_text, &body_of(&member.file));
        is_edited |= is_skipped.contains(&false);
        draft
            .may_lose_text
            .extend(is_pointer.contains(&true).then(|| member.file.clone()));
        let is_copy = !is_rule(member)
            || merged_files
                .iter()
                .any(|other| **other != member.file && resemble(view, &member.file, other));
        merged.add(parts, &is_skipped, is_copy, &mut draft.decisions);
        replace_member(draft, folder, &shared, member, &own_text, &imports);
    }
    let shared_text = merged.text(&shared);
    let first_file = if is_new { &first_member.file } else { &shared };
    if breaks_markup || is_edited && markup::changes_generated_block(&body_of(first_file), &shared_text) {
        for member in &members {
            draft.texts.remove(&member.file);
            draft.may_lose_text.remove(&member.file);
            draft.kept.insert(member.file.clone(), WhyKept::WouldBreakMarkup);
        }
        draft.decisions.unsettled.truncate(disagreement_counts.0);
        draft.decisions.settled.truncate(disagreement_counts.1);
        return;
    }
    if shared_text.is_empty() {
        // The documents only point at each other, or have nothing that the agents share.
        members.iter().for_each(|member| drop(draft.texts.remove(&member.file)));
    } else if is_edited {
        draft.write(
            &shared,
            &draft::with_front_matter(&front_matter, &shared_text),
            &first_member.file,
        );
    }
    draft.may_lose_text.append(&mut merged.overruled_files);
}

/// Plans what is left of a document whose shared text has moved: an import, the text for its own agent, or nothing.
fn replace_member(
    draft: &mut Draft,
    folder: &str,
    shared: &RealPath,
    member: &HandWritten,
    own_text: &str,
    imports: &str,
) {
    let import = importer_of(draft, folder, shared, member)
        .map(|_| copy::import_line(&member.file, &path::join(folder, SHARED_FILE)) + "\n");
    let own_text = match own_text {
        "" => String::new(),
        marked if marked.starts_with(DELIBERATE_DIFFERENCE) => marked.to_owned(),
        unmarked => format!("{DELIBERATE_DIFFERENCE}\n\n{unmarked}"),
    };
    let front_matter = if is_rule(member) {
        Contents::read(draft.view, &member.file, &member.file).front_matter
    } else {
        String::new()
    };
    match import {
        None if own_text.is_empty() && imports.is_empty() => draft.replace_with(&member.file, shared),
        None if imports.is_empty() => {
            draft.write(&member.file, &draft::with_front_matter(&front_matter, &own_text), "")
        }
        import => {
            let imports = Vec::from_iter(
                import
                    .iter()
                    .map(String::as_str)
                    .chain((!imports.is_empty()).then_some(imports)),
            )
            .join("\n");
            draft.write(
                &member.file,
                &draft::with_front_matter(&front_matter, &text::with_imports(&own_text, &imports)),
                "",
            );
        }
    }
}

fn imports_shared_file(parts: &[Part], shared: &str) -> bool {
    parts
        .iter()
        .filter_map(Part::imported_path)
        .any(|imported| imported.trim_start_matches(['.', '/']) == path::name(shared))
}

/// Marks the leading imports that stay with their document. They are those of an agent's own rules and copies, which
/// are in hidden folders, and all of them if the document imports the shared file already.
fn own_imports(parts: &[Part], shared: &str, is_pointer: &[bool]) -> Vec<bool> {
    let imports_shared = imports_shared_file(parts, shared);
    let is_in_hidden_folder = |part: &Part| {
        part.content()
            .split(['@', '/'])
            .any(|name| name.starts_with('.') && name.len() > 2)
    };
    let stays = |(part, is_pointer): (&Part, &bool)| {
        part.section.role == SectionRole::Import && !is_pointer && (imports_shared || is_in_hidden_folder(part))
    };
    parts.iter().zip(is_pointer).map(stays).collect()
}

/// Returns the agent that needs `member` in order to import the folder's shared file, if there is one.
fn importer_of(draft: &Draft, folder: &str, shared: &RealPath, member: &HandWritten) -> Option<&'static dyn Loader> {
    let needs_member = |agent: &&'static dyn Loader| {
        let reads_shared_by_itself = || {
            let chain = chain_for(draft.view, *agent, &path::join(folder, "any"));
            chain
                .documents
                .iter()
                .any(|entry| entry.document.real == *shared && !matches!(entry.reason, Reason::Import { .. }))
        };
        let is_own_file = |name| {
            member
                .documents
                .iter()
                .any(|document| document.tool == agent.tool() && path::name(&document.path) == name)
        };
        importing_file_name(*agent).is_some_and(is_own_file) && !reads_shared_by_itself()
    };
    draft.agents.iter().copied().find(needs_member)
}

pub fn importing_file_name(agent: &'static dyn Loader) -> Option<&'static str> {
    agent
        .sync_target()
        .filter(|target| target.imports.is_some())?
        .folder_file
}

fn loads(view: &View, agent: &'static dyn Loader, folder: &str, file: &RealPath) -> bool {
    let chain = chain_for(view, agent, &path::join(folder, "any"));
    chain.documents.iter().any(|entry| entry.document.real == *file)
}

/// Whether a part does nothing but import one of the merged files, or tell its reader to read one.
fn only_points_to(part: &Part, shared: &str, merged_files: &[&RealPath]) -> bool {
    let is_merged = |written: &str| {
        let file = path::resolve_lexically(path::parent(shared), written);
        file.is_some_and(|file| merged_files.iter().any(|merged| merged.as_str() == file))
    };
    let content = part.content();
    let names_merged_file = || merged_files.iter().any(|file| content.contains(path::name(file)));
    part.imported_path().is_some_and(|written| is_merged(&written))
        || names_merged_file() && pointer::is_pointer_text(&part.text())
}

/// Marks the parts that are meant for the document's own agent: by a comment, by a heading that names the agent, or as
/// a one-line introduction that does.
fn parts_for_one_agent(parts: &[Part], member: &HandWritten, is_pointer: &[bool]) -> Vec<bool> {
    /// The ways to address an agent, whose name stands for `{}`.
    const ADDRESSES: [&str; 8] = [
        "{}-specific",
        "{} specific",
        "{} code",
        "{} cli",
        "for {}",
        "to {}",
        "{} only",
        "{}-only",
    ];
    let own_tools = member
        .documents
        .iter()
        .filter(|document| !document.belongs_to_another_tool)
        .map(|document| document.tool);
    let brands = own_tools
        .filter_map(|tool| tool.id.split('-').next())
        .filter(|brand| member.file.to_lowercase().contains(brand));
    let brands: Vec<&str> = brands.collect();
    let names_agent = |text: &str| {
        let text = text.to_lowercase();
        brands
            .iter()
            .any(|brand| text == *brand || ADDRESSES.iter().any(|form| text.contains(&form.replace("{}", brand))))
    };
    let mut stays = Vec::<bool>::new();
    for (part, is_pointer) in parts.iter().zip(is_pointer) {
        let is_addressed = match part.is_introduction() {
            true => {
                part.section.blocks().count() == 1
                    && part.section.role != SectionRole::Title
                    && names_agent(&part.content())
                    && part.content().starts_with("This file")
            }
            false => part.section.title().is_some_and(names_agent),
        };
        let is_in_staying_section = part
            .section
            .parent
            .is_some_and(|parent| stays[parent] && !parts[parent].is_introduction());
        stays.push(!is_pointer && (is_addressed || is_in_staying_section || part.section.drift_marker.is_some()));
    }
    stays
}

/// Gives each agent that has imports, and misses a folder's shared file, an import of it.
pub fn add_imports(draft: &mut Draft) {
    for (agent, name) in draft
        .agents
        .iter()
        .filter_map(|agent| Some((*agent, importing_file_name(*agent)?)))
    {
        // The root comes first, because a file there may keep the agent from reading the shared files below by itself.
        for is_root in [true, false] {
            let view = draft.preview();
            for folder in view
                .folders_holding(SHARED_FILE)
                .into_iter()
                .filter(|folder| folder.is_empty() == is_root)
            {
                let (shared, importer) = (path::join(&folder, SHARED_FILE), path::join(&folder, name));
                let (real_shared, real_importer) = (
                    view.real_path_even_if_missing(&shared),
                    view.real_path_even_if_missing(&importer),
                );
                let is_shared = is_root
                    || draft.texts.contains_key(&real_shared)
                    || draft
                        .agents
                        .iter()
                        .any(|other| loads(&view, *other, &folder, &real_shared));
                let existing = view.text(&importer).map(|source| source.text.replace("\r\n", "\n"));
                let may_be_written = real_importer.as_str() == importer
                    && real_importer != real_shared
                    && !config::get(&view).excludes(&shared)
                    && !draft.kept.contains_key(&real_importer)
                    && existing.as_ref().map_or(!view.has(&importer), |text| {
                        stamp::find(text).is_none() && !is_skill_material(&view, &importer)
                    });
                if is_shared && may_be_written && !loads(&view, agent, &folder, &real_shared) {
                    let import = copy::import_line(&importer, &shared) + "\n";
                    draft.write(
                        &real_importer,
                        &text::with_imports(&existing.unwrap_or_default(), &import),
                        &shared,
                    );
                }
            }
        }
    }
}

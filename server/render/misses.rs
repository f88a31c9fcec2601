//! Says why an agent misses text that another agent gets, and what to do about it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::absence;
use super::page::{Block, Cell, Length, Page};
use crate::analysis::compare::drift::GapCause;
use crate::analysis::index::generated;
use crate::analysis::resolve::absence::Absence;
use crate::db::View;
use crate::model::words::{code, count, quoted_shell_argument};
use crate::model::{Exclusion, Extent, Kind, LeftOut, Offer, Shadow, StartFolder, Tool, Uncertainty, Unread};
use crate::render::agents;
use crate::syntax::path;
use crate::tools;

/// A document of which one agent misses text.
#[derive(Clone, Copy)]
pub struct Missed<'a> {
    pub tool: &'static Tool,
    pub document: &'a str,
    pub kind: Kind,
    /// The `sync` that would give the agent the text, if there is one.
    pub sync: Option<SyncAdvice<'a>>,
    pub cause: &'a GapCause,
}

/// What is needed to advise a `sync` of a document.
#[derive(Clone, Copy)]
pub struct SyncAdvice<'a> {
    pub view: &'a View,
    /// The tools that do load the text.
    pub receiving_tools: &'a [&'static Tool],
    /// Every agent in use that does not read the document. One `sync` serves them all, because separate ones could give
    /// an agent that reads another's folder two copies.
    pub missing_tools: &'a [&'static Tool],
}

impl Missed<'_> {
    /// Returns a clause that says why the text is missed. Documents that one fix would help get the same clause.
    pub fn why(&self) -> String {
        let tool = self.tool.name;
        match self.cause {
            GapCause::CannotScope(extent) if *extent == Extent::Patterns || self.kind == Kind::Rule => {
                format!("{tool} has no way to load a rule only for some files")
            }
            GapCause::CannotScope(_) if self.needs_start_in_folder() => {
                format!("{tool} reads a subfolder's rules only when it is started in that folder")
            }
            GapCause::CannotScope(_) => format!("{tool} reads no rules in subfolders"),
            GapCause::Absent {
                why: Absence::NotADocumentForTool,
                ..
            } => match self.rule_folder() {
                Some(folder) => format!("{tool} does not read {}", code(&path::show_folder(folder))),
                None if self.kind.catalog_kind_name().is_some() => format!(
                    "{tool} does not read {}",
                    code(&path::show_folder(path::parent(self.document)))
                ),
                None if self.kind == Kind::Imported => format!("{tool} does not load the document that imports it"),
                None if path::parent(self.document).is_empty() || self.document.starts_with('.') => {
                    format!("{tool} does not read {}", code(self.document))
                }
                None => format!("{tool} does not read {} in subfolders", code(path::name(self.document))),
            },
            GapCause::CopyDiffers(copy) => format!("{tool} loads {} instead, which is a copy that differs", code(copy)),
            // `copy` is the agent's own copy of the document, if it has one.
            GapCause::Absent { copy: None, why } => absence::clause(why),
            GapCause::Absent { copy: Some(copy), why } => {
                format!("{tool} has a copy in {}, but {}", code(copy), absence::clause(why))
            }
        }
    }

    /// Returns what would give the agent the text, if anything is known to.
    pub fn advice(&self) -> Option<String> {
        match self.cause {
            GapCause::CannotScope(Extent::Folders) if self.needs_start_in_folder() && self.kind != Kind::Rule => {
                Some(start_folder_advice(self.tool, "that folder"))
            }
            GapCause::CannotScope(_) => hook_advice(self.tool),
            GapCause::Absent {
                why: Absence::NotADocumentForTool,
                ..
            } => self.sync_advice().or_else(|| hook_advice(self.tool)),
            GapCause::CopyDiffers(_) => Some("make the two copies equal. `whichrules drift` shows the lines".into()),
            GapCause::Absent { copy, why } => advice_for_absence(copy.as_deref().unwrap_or(self.document), why),
        }
    }

    fn sync_advice(&self) -> Option<String> {
        let SyncAdvice {
            view,
            receiving_tools,
            missing_tools,
        } = self.sync?;
        // `sync` does not copy a personal file.
        if path::name(self.document).ends_with(".local.md") || view.is_kept_out_of_git(self.document) {
            return None;
        }
        if let Some(file) = hand_written_only_file(view, self.tool) {
            return Some(format!("move the rules into `{file}`, which {} reads", self.tool.name));
        }
        let can_be_target = |tool: &&Tool| {
            let has_format = tools::by_id(tool.id).is_some_and(|loader| loader.sync_target().is_some());
            (*tool == self.tool || missing_tools.contains(tool))
                && has_format
                && hand_written_only_file(view, tool).is_none()
        };
        let all_tools = tools::ALL.iter().map(|loader| loader.tool());
        let targets: Vec<&str> = all_tools.filter(can_be_target).map(|tool| tool.id).collect();
        let source =
            tools::tool_to_copy_from(self.document, receiving_tools).filter(|_| targets.contains(&self.tool.id))?;
        Some(format!(
            "copy the rules with `whichrules sync --from {} --to {}` (`--diff` previews it)",
            source.id,
            targets.join(",")
        ))
    }

    /// Whether the agent reads the document or a copy of it, but its patterns do not match the file.
    pub fn is_pattern_mismatch(&self) -> bool {
        matches!(self.cause, GapCause::Absent { why: Absence::LeftOut(exclusion), .. }
            if matches!(exclusion.reason, LeftOut::NoMatch(_)) && exclusion.misread_front_matter_diagnostic().is_none())
    }

    fn needs_start_in_folder(&self) -> bool {
        tools::by_id(self.tool.id).is_some_and(|loader| loader.needs_start_in_folder())
    }

    /// Returns the rule folder that holds the document, such as `.cursor/rules`, if the document is a rule.
    fn rule_folder(&self) -> Option<&str> {
        let is_rule_folder = |folder: &&str| path::name(path::parent(folder)).starts_with('.');
        let folder = path::folders_from_root(path::parent(self.document)).find(is_rule_folder);
        let folder = folder
            .or(Some(path::parent(self.document)))
            .filter(|folder| self.kind == Kind::Rule && !folder.is_empty())?;
        path::relative(path::parent(path::parent(folder)), folder)
    }
}

/// Returns the root file of a tool that has neither rules nor imports, if `sync` would have to overwrite it.
fn hand_written_only_file(view: &View, tool: &Tool) -> Option<&'static str> {
    let target = tools::by_id(tool.id)?.sync_target()?;
    let file = target
        .folder_file
        .filter(|_| target.rules.is_none() && target.imports.is_none())?;
    (view.has(file) && generated::stamp_of(view, file).is_none()).then_some(file)
}

fn hook_advice(tool: &Tool) -> Option<String> {
    let hook = tools::by_id(tool.id)?.hook();
    hook.map(|_| {
        format!(
            "add `whichrules hook {}` to {}'s hooks, which passes it the rules for each file",
            tool.id, tool.name
        )
    })
}

fn start_folder_advice(tool: &Tool, folder: &str) -> String {
    let alternative = hook_advice(tool).map(|advice| format!(", or {advice}"));
    format!("start {} in {folder}{}", tool.name, alternative.unwrap_or_default())
}

pub fn advice_to_shorten(document: &str) -> String {
    format!(
        "shorten it. `whichrules split {}` lists the sections that could move out",
        quoted_shell_argument(document)
    )
}

/// Returns what would make a tool load all of `document`.
pub fn advice_for_absence(document: &str, why: &Absence) -> Option<String> {
    match why {
        Absence::LeftOut(exclusion) | Absence::Invalid(exclusion) => advice_for_exclusion(exclusion),
        Absence::Cut(_) => Some(advice_to_shorten(document)),
        Absence::GovernsOtherFolder(_) => Some("move it to a folder above these files".into()),
        Absence::NotADocumentForTool => None,
    }
}

/// Returns what would make a tool load a document that it leaves out.
pub fn advice_for_exclusion(exclusion: &Exclusion) -> Option<String> {
    let Exclusion { document, reason } = exclusion;
    let usual_advice = || match reason {
        LeftOut::NoMatch(_) => Some("add a pattern that matches".into()),
        LeftOut::Offered(Offer::ByDescription | Offer::NoPattern(_)) | LeftOut::OnlyWhenUserInvokes
            if document.kind == Kind::Rule =>
        {
            Some("give it a pattern, so that it loads without being asked for".into())
        }
        LeftOut::Offered(Offer::SwitchedOff(key))
        | LeftOut::SwitchedOff(key)
        | LeftOut::NeverLoaded(Unread::NeedsSetting(key)) => Some(format!("turn the setting `{key}` on")),
        LeftOut::ExcludedBy(setting) => Some(format!("change `{setting}`")),
        LeftOut::OverBudget => Some("shorten the documents that load before it".into()),
        LeftOut::StartFolder(StartFolder::OnlyInOrBelow(folder) | StartFolder::OnlyIn(folder)) => {
            Some(start_folder_advice(document.tool, &code(&path::show_folder(folder))))
        }
        LeftOut::Shadowed(Shadow::FileNameDisabledBy(other)) => {
            let can_import = tools::by_id(document.tool.id)?.sync_target()?.imports.is_some();
            let (name, other_name) = (path::name(&document.path), path::name(other).replace(".local", ""));
            Some(match can_import {
                true => format!(
                    "write `@{name}` in a {} in the same folder as each `{name}`",
                    code(&other_name)
                ),
                false => format!("rename it to {}", code(&other_name)),
            })
        }
        LeftOut::Shadowed(Shadow::ComesFirst(other)) => Some(format!("move its rules into {}", code(other))),
        LeftOut::Shadowed(Shadow::SameName(_)) => Some("give one of the two another name".into()),
        LeftOut::NeverLoaded(Unread::OnlyInMainCheckout) => Some("copy it into this worktree".into()),
        LeftOut::Uncertain(Uncertainty::InAbsentSubmodule(_)) => Some("run `git submodule update --init`".into()),
        // Nothing is known to be wrong in a file that could not be examined.
        LeftOut::Uncertain(_) => None,
        _ if reason.is_refused_or_uncertain() => {
            Some(format!("correct line {} of the file", exclusion.line_of_cause()))
        }
        _ => None,
    };
    exclusion.help().map(String::from).or_else(usual_advice)
}

/// A document that an agent misses, described for [`blocks`].
pub struct Row {
    pub link: Cell,
    pub bytes: u64,
    pub why: String,
    pub advice: Option<String>,
}

/// Renders missed documents grouped by cause, the largest loss first. Each cause is followed by its documents and its fix.
pub fn blocks(rows: impl Iterator<Item = Row>, length: Length) -> Page {
    let (max_causes, max_links) = if length == Length::Short { (4, 3) } else { (200, 200) };
    let mut by_cause = BTreeMap::<(String, Option<String>), Vec<(u64, Cell)>>::new();
    for Row {
        link,
        bytes,
        why,
        advice,
    } in rows
    {
        by_cause.entry((why, advice)).or_default().push((bytes, link));
    }
    let mut causes = Vec::from_iter(by_cause);
    causes.sort_by_cached_key(|(_, links)| Reverse(links.iter().map(|(bytes, _)| bytes).sum::<u64>()));
    let omitted_documents: usize = causes.iter().skip(max_causes).map(|(_, links)| links.len()).sum();
    let mut page = Page::new();
    for ((why, advice), mut links) in causes.into_iter().take(max_causes) {
        links.sort_by_key(|(bytes, _)| Reverse(*bytes));
        let omitted = links.split_off(max_links.min(links.len())).len();
        let mut cells: Vec<Cell> = links.into_iter().map(|(_, link)| link).collect();
        cells.extend((omitted > 0).then(|| Cell::Faint(format!("and {omitted} more"))));
        page.extend([
            Block::text(format!("{}:", agents::capitalized(&why))),
            Block::Detail(cells),
        ]);
        page.extend(advice.as_deref().map(Block::fix));
    }
    page.extend((omitted_documents > 0).then(|| {
        Block::faint(format!(
            "And {}, for other reasons.",
            count(omitted_documents, "more document")
        ))
    }));
    page
}

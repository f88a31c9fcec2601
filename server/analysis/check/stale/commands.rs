//! Checks that the scripts, targets, recipes, tasks and packages that a document's commands run still exist.

use super::document::CheckedDocument;
use super::names::{self, Place};
use super::packages::{self, Definitions};
use super::removal;
use super::wording::{Wording, looks_like_placeholder};
use crate::db::History;
use crate::model::words::code;
use crate::model::{Code, Diagnostic, Fix, Severity};
use crate::syntax::invocation::{Invocation, TargetCertainty};
use crate::syntax::shell::{self, Word};
use crate::syntax::task_files::Runner;
use crate::syntax::{Span, likely_intended_spelling, path};

/// Where a command looks for its targets.
struct Lookup {
    /// The folders in which the command may run.
    folders: Vec<String>,
    /// The runner's files there and above, nearest first.
    files: Vec<String>,
    /// Whether the command may also be meant for a subfolder.
    may_run_below: bool,
}

impl Lookup {
    /// Returns `None` if the folder or package in which the command runs is unknown.
    fn of(page: &CheckedDocument, place: &Place, invocation: &Invocation) -> Option<Self> {
        let (view, runner) = (page.view, invocation.runner);
        if let Some(package) = invocation.package.as_ref().filter(|_| !invocation.is_recursive) {
            let (manifest, _) = find_package(page, place, package.text)?;
            return Some(Self {
                folders: vec![path::parent(&manifest).into()],
                files: vec![manifest],
                may_run_below: false,
            });
        }
        let folders = match (invocation.folder, place.working_folder) {
            (Some(folder), _) => vec![names::find_folder(page, place.working_folder, folder)?],
            (None, Some(folder)) if place.is_cd_on_same_line => vec![folder.into()],
            (None, folder) => folder
                .into_iter()
                .chain([page.folder.as_str()])
                .map(String::from)
                .collect(),
        };
        let may_run_below = invocation.folder.is_none() && place.working_folder.is_none();
        let mut files: Vec<String> = folders
            .iter()
            .flat_map(|folder| packages::task_files_above(view, runner, folder))
            .collect();
        if invocation.is_recursive || runner == Runner::Cargo {
            files.extend(packages::task_files_below(view, runner, ""));
        }
        Some(Self {
            folders,
            files,
            may_run_below,
        })
    }

    fn files_below(&self, page: &CheckedDocument, runner: Runner) -> Vec<String> {
        match self.may_run_below {
            true => packages::task_files_below(page.view, runner, &page.folder),
            false => Vec::new(),
        }
    }
}

/// Returns the `package.json` and the span of the name of the package that a workspace option selects.
fn find_package(page: &CheckedDocument, place: &Place, selector: &str) -> Option<(String, Span)> {
    let (workspace, selector) = (
        packages::workspace(page.view),
        selector.trim_end_matches("...").trim_start_matches("..."),
    );
    // pnpm also accepts a name without its scope, and npm a folder.
    let by_short_name = || {
        workspace
            .iter()
            .find(|(name, _)| path::name(name) == selector)
            .map(|(_, package)| package.clone())
    };
    let by_folder = || {
        let manifest = path::join(
            &names::find_folder(page, place.working_folder, selector)?,
            "package.json",
        );
        page.view.has(&manifest).then_some((manifest, 0..0))
    };
    workspace
        .get(selector)
        .cloned()
        .or_else(by_short_name)
        .or_else(by_folder)
}

/// Returns the file and the span that define the target or package at `offset`.
pub fn definition(
    page: &CheckedDocument,
    place: &Place,
    invocation: &Invocation,
    offset: usize,
) -> Option<(String, Span)> {
    let is_at_offset = |word: &&Word| (word.span.start..=word.span.end).contains(&offset);
    if let Some(package) = invocation.package.as_ref().filter(is_at_offset) {
        return find_package(page, place, package.text);
    }
    let (target, lookup) = (
        invocation.targets.iter().find(is_at_offset)?,
        Lookup::of(page, place, invocation)?,
    );
    let mut files = lookup
        .files
        .iter()
        .cloned()
        .chain(lookup.files_below(page, invocation.runner));
    files.find_map(|file| Definitions::of(page.view, &file).find(target.text))
}

/// Returns a warning for each part of the command that does not exist. If `needs_history`, it must once have existed.
pub fn check(
    page: &CheckedDocument,
    history: &History,
    place: &Place,
    invocation: &Invocation,
    needs_history: bool,
) -> Vec<Diagnostic> {
    let checker = Checker {
        page,
        history,
        place,
        invocation,
        needs_history,
    };
    let mut findings = Vec::from_iter(
        invocation
            .package
            .as_ref()
            .and_then(|package| checker.check_package(package)),
    );
    if let Some(lookup) = (!invocation.targets.is_empty())
        .then(|| Lookup::of(page, place, invocation))
        .flatten()
    {
        // After a first word that is no target, the rest may be prose, as in "make sure that".
        let is_prose = invocation.targets.len() > 2 && invocation.runner != Runner::Cargo;
        let targets = invocation
            .targets
            .iter()
            .filter(|_| !is_prose || checker.is_defined(&lookup.files, invocation.targets[0].text));
        findings.extend(targets.filter_map(|target| checker.check_target(&lookup, target)));
    }
    findings.retain(|_| !Wording::around(page.text(), place.fragment).excuses_absence());
    findings
}

struct Checker<'a> {
    page: &'a CheckedDocument<'a>,
    history: &'a History,
    place: &'a Place<'a>,
    invocation: &'a Invocation<'a>,
    needs_history: bool,
}

impl Checker<'_> {
    fn is_defined(&self, files: &[String], name: &str) -> bool {
        files
            .iter()
            .map(|file| Definitions::of(self.page.view, file))
            .any(|defined| defined.may_define_more() || defined.find(name).is_some())
    }

    /// Returns the file from which the name was removed and the commit that did so, if `is_wanted` accepts that file.
    fn removal(&self, name: &str, is_wanted: impl Fn(&str) -> bool) -> Option<(&String, &Option<String>)> {
        let mut removals = self.history.targets.get(name)?.iter();
        removals.find(|(file, _)| Runner::of_file(file) == Some(self.invocation.runner) && is_wanted(file))
    }

    /// Whether a name of which the history says nothing is meant literally, and for this project.
    fn is_meant_literally(&self, name: &str) -> bool {
        !self.needs_history
            && !looks_like_placeholder(name)
            && !Wording::around(self.page.text(), self.place.fragment).is_example()
    }

    fn check_package(&self, package: &Word) -> Option<Diagnostic> {
        let (view, name) = (self.page.view, package.text.trim_end_matches("..."));
        let is_name = shell::is_literal(name) && (name.starts_with('@') || !name.contains('/'));
        if !is_name
            || names::find_folder(self.page, self.place.working_folder, name).is_some()
            || find_package(self.page, self.place, name).is_some()
            || view
                .sparse_excluded_files()
                .files()
                .is_some_and(|files| files.below("").next().is_some())
        {
            return None;
        }
        let (workspace, removal) = (packages::workspace(view), self.removal(name, |_| true));
        if removal.is_none()
            && (workspace.is_empty() || !self.is_meant_literally(name) || !view.absent_submodules().is_empty())
        {
            return None;
        }
        let message = format!("This command fails: the workspace has no package {}", code(name));
        Some(self.finding(
            package,
            message,
            removal,
            likely_intended_spelling(name, workspace.keys().map(String::as_str)),
        ))
    }

    fn check_target(&self, lookup: &Lookup, target: &Word) -> Option<Diagnostic> {
        let (view, name, Invocation { runner, certainty, .. }) = (self.page.view, target.text, self.invocation);
        let definitions: Vec<_> = lookup.files.iter().map(|file| Definitions::of(view, file)).collect();
        let defines_name = |file: &String| Definitions::of(view, file).find(name).is_some();
        let is_defined_below = || lookup.files_below(self.page, *runner).iter().any(defines_name);
        if *certainty == TargetCertainty::LacksRun && (lookup.files.iter().any(defines_name) || is_defined_below()) {
            let message = format!("This command fails: {} is a script, not an npm command", code(name));
            let mut finding = self.page.finding(
                target.span.clone(),
                Severity::Warning,
                Code::StaleCommand,
                name,
                message,
            );
            let fix =
                Fix::replace("Add `run`", target.span.start..target.span.start, "run ").safe_without_asking_if(false);
            finding
                .help(format!("write {}", code(&format!("npm run {name}"))))
                .fix(fix);
            return Some(finding);
        }
        if self.is_defined(&lookup.files, name) || self.may_be_something_else(lookup, name) {
            return None;
        }
        let is_in_reach = |file: &str| {
            *runner == Runner::Cargo
                || self.invocation.is_recursive
                || match self.invocation.package {
                    Some(_) => lookup.files.iter().any(|known| known == file),
                    None => lookup
                        .folders
                        .iter()
                        .any(|folder| path::contains(path::parent(file), folder)),
                }
        };
        let removal = self.removal(name, is_in_reach);
        // In a code span, `npm registry` may be prose.
        let is_command = *certainty == TargetCertainty::Target
            || *certainty == TargetCertainty::LacksRun && self.place.fragment.shell_block.is_some();
        let is_certain = is_command && !lookup.files.is_empty() && self.is_meant_literally(name);
        if removal.is_none() && (!is_certain || is_defined_below()) {
            return None;
        }
        // A task file that moved to a subfolder took its targets along, and the document may mean that folder.
        let has_moved = removal.is_some_and(|(file, _)| !view.has(file));
        if has_moved && is_defined_below() {
            return None;
        }
        let owner = match lookup.files.first() {
            Some(file) if *runner != Runner::Cargo && !self.invocation.is_recursive => code(file),
            _ => "the project".into(),
        };
        let message = format!(
            "This command fails: {owner} has no {} {}",
            runner.target_noun(),
            code(name)
        );
        let letters = |name: &str| name.replace(['-', '_', ':'], "");
        let mut names = definitions.iter().flat_map(|defined| defined.names());
        let similar = likely_intended_spelling(name, definitions.iter().flat_map(|defined| defined.names()));
        Some(self.finding(
            target,
            message,
            removal,
            names.find(|known| letters(known) == letters(name)).or(similar),
        ))
    }

    /// Whether the runner may accept a name that is none of its targets, or a file that defines it may be out of sight.
    fn may_be_something_else(&self, lookup: &Lookup, name: &str) -> bool {
        let view = self.page.view;
        let has_sibling = |sibling: &str| {
            lookup
                .files
                .iter()
                .any(|file| view.has(&path::join(path::parent(file), sibling)))
        };
        let is_in_lock_file = |file: &String| {
            let lock_file = path::join(path::parent(file), "Cargo.lock");
            view.has(&lock_file) && view.text_satisfies(&lock_file, |text| text.contains(&format!("name = \"{name}\"")))
        };
        let is_out_of_sight = |folder: &str| {
            let mut files = self
                .invocation
                .runner
                .file_names()
                .iter()
                .map(|file| path::join(folder, file));
            files.any(|file| !view.has(&file) && self.page.may_exist(&file))
        };
        lookup.folders.iter().any(|folder| is_out_of_sight(folder))
            || match self.invocation.runner {
                Runner::Node if self.invocation.certainty == TargetCertainty::TargetOrProgram => lookup
                    .files
                    .iter()
                    .any(|file| Definitions::of(view, file).depends_on(name)),
                Runner::Node => name == "env" || name == "start" && has_sibling("server.js"),
                // make has rules of its own for a file that exists, and for a program whose source does.
                Runner::Make => ["", ".c", ".cc", ".cpp"]
                    .iter()
                    .any(|extension| has_sibling(&format!("{name}{extension}"))),
                Runner::Cargo => lookup.files.iter().any(is_in_lock_file) || !view.absent_submodules().is_empty(),
                Runner::Just | Runner::Task => false,
            }
    }

    fn finding(
        &self,
        word: &Word,
        message: String,
        removal: Option<(&String, &Option<String>)>,
        similar: Option<&str>,
    ) -> Diagnostic {
        let mut finding = self.page.finding(
            word.span.clone(),
            Severity::Warning,
            Code::StaleCommand,
            word.text,
            message,
        );
        let remedy = similar.map_or("update this, or remove it".into(), |similar| {
            format!("write {} if you meant that", code(similar))
        });
        finding.help(match removal {
            Some((file, commit)) => format!(
                "it was removed from {}{}: {remedy}",
                code(file),
                removal::in_commit(commit.as_deref())
            ),
            None => remedy,
        });
        let fix =
            similar.map(|similar| Fix::replace(format!("Change it to {}", code(similar)), word.span.clone(), similar));
        finding.fix(fix.map(|fix| fix.safe_without_asking_if(false)));
        finding
    }
}

//! The `check` command, which reports the documents that will not load as intended.

mod fix;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::nothing_found;
use crate::analysis::check::{self, baseline, change, named_skills};
use crate::analysis::compare::diff;
use crate::analysis::config;
use crate::analysis::finding::{self, Finding};
use crate::analysis::index::inventory::Inventory;
use crate::analysis::index::{not_understood, privacy, skill_references};
use crate::cli::args::{CheckFormat, CheckOptions};
use crate::cli::output::{Output, print_stderr};
use crate::cli::session::{Project, Session, quoted_path};
use crate::cli::{Outcome, Verdict, write};
use crate::db::CONFIG_FILE;
use crate::host::changes::Changes;
use crate::host::git_change::{GitChange, NewState, OldState};
use crate::model::words::{code, count};
use crate::model::{Diagnostic, Severity, Target, Tool};
use crate::render::page::Block;
use crate::render::{self, coverage, diagnostics, markdown, reports};
use crate::syntax::path;
use crate::tools;

/// A project, and the files and folders in it that the user asked to check.
struct CheckedPaths {
    project: Rc<Project>,
    targets: Vec<Target>,
}

/// The result of checking a `CheckedPaths`.
struct CheckResult {
    diagnostics: Vec<Diagnostic>,
    /// The number of files that were checked.
    file_count: usize,
    /// The paths given on the command line that contain nothing to check, each with the reason.
    unchecked: Vec<(String, &'static str)>,
    /// The findings that the `--base` revision has too. They are not in `diagnostics`.
    preexisting: Vec<Diagnostic>,
    /// The tools that read the checked files.
    tools: Vec<&'static Tool>,
    /// The files that look as if they were meant for an agent, and that are no document.
    not_understood: Vec<String>,
}

pub fn run(options: &CheckOptions, out: &mut Output) -> Outcome {
    if options.fix {
        write::recover_interrupted_write()?;
    }
    let mut session = Session::with_optional_personal_files(&options.project)?;
    session.is_output_for_others = !matches!(options.format, CheckFormat::Text | CheckFormat::Json);
    let accepted = session.document_paths(&options.accept)?;
    if session.is_output_for_others && options.project.personal {
        return Err("the CI formats never include personal files: remove --personal".into());
    }
    let selections = selections_by_project(&mut session, options)?;
    // `located` holds the diagnostics to print, each with its file and position.
    let (mut all_diagnostics, mut located, mut file_count, mut preexisting_count) = (Vec::new(), Vec::new(), 0, 0);
    let (mut unchecked, mut checked_tools, mut not_understood) = (Vec::new(), Vec::new(), Vec::new());
    for selection in &selections {
        let prefix = match session.is_output_for_others {
            true => session.prefix_in_repository(&selection.project),
            false => session.display_prefix(&selection.project),
        };
        let base = options.base.as_ref();
        let change_since_base = || {
            let start = |base: &String| {
                GitChange::start(
                    &selection.project.root.path,
                    OldState::MergeBase(base.clone()),
                    NewState::WorkingTree,
                )
            };
            base.map(start).transpose()
        };
        let plan_fixes = || {
            let new_findings = change_since_base()?
                .map(|change| selection.check(Some(&change)))
                .transpose()?;
            let base = base.zip(new_findings.as_ref().map(|new_findings| &new_findings.diagnostics[..]));
            fix::plan(&selection.project, &selection.targets, base)
        };
        if options.diff {
            fix::print_diff(&plan_fixes()?, &prefix, out);
        } else if options.fix {
            fix::write_all(&selection.project, &plan_fixes()?)?;
        }
        let change = change_since_base()?;
        let mut findings = selection.check(change.as_ref())?;
        if let Some(change) = change.filter(|_| !options.diff) {
            findings.diagnostics.extend(selection.lost_rules(&change, &accepted)?);
            findings
                .diagnostics
                .sort_by(|a, b| (&a.path, a.span.start).cmp(&(&b.path, b.span.start)));
        }
        if session.is_output_for_others {
            privacy::drop_private_findings(&selection.project.view, &mut findings.diagnostics);
        }
        let is_shown = |finding: &&Diagnostic| {
            options.hints || options.format == CheckFormat::Json || finding.severity != Severity::Hint
        };
        preexisting_count += findings.preexisting.iter().filter(is_shown).count();
        for (file, reason) in findings.unchecked {
            let file = path::join(&prefix, &file);
            print_stderr(&format!("warning: {} was not checked: {reason}.", code(&file)));
            unchecked.push(file);
        }
        located.extend(diagnostics::locate(
            &selection.project.view,
            &findings.diagnostics,
            &prefix,
        ));
        all_diagnostics.extend(findings.diagnostics);
        file_count += findings.file_count;
        not_understood.extend(findings.not_understood.iter().map(|file| path::join(&prefix, file)));
        checked_tools.extend(findings.tools);
    }
    located.retain(|finding| {
        options.hints || options.format == CheckFormat::Json || finding.diagnostic.severity != Severity::Hint
    });
    match (options.format, &selections[..]) {
        _ if options.diff => print_stderr(&format!(
            "{}. Nothing was written.",
            diagnostics::severity_counts_text(&all_diagnostics)
        )),
        (CheckFormat::Json, _) => {
            let preexisting_count = options.base.is_some().then_some(preexisting_count);
            out.json(render::json::check::report(&located, preexisting_count, unchecked));
        }
        (CheckFormat::Sarif, _) => out.machine_readable(&render::json::ci::sarif(&located)),
        (CheckFormat::Gitlab, _) => out.machine_readable(&render::json::gitlab::report(&located)),
        (CheckFormat::Markdown, _) => out.machine_readable(&markdown::for_comment(&diagnostics::page(&located))),
        (CheckFormat::Github, _) => {
            out.machine_readable(&located.iter().map(render::json::ci::github).collect::<String>())
        }
        (CheckFormat::Text, [only_selection])
            if file_count == 0
                && all_diagnostics.is_empty()
                && only_selection.targets.iter().any(|target| target.path.is_empty()) =>
        {
            out.page(&nothing_found(&only_selection.project, "in"));
        }
        (CheckFormat::Text, _) if file_count == 0 && all_diagnostics.is_empty() => {
            out.page(&[Block::text("Nothing was checked.")])
        }
        (CheckFormat::Text, _) => {
            out.styled(&diagnostics::render_grouped(&located));
            let can_fix = !options.fix
                && all_diagnostics
                    .iter()
                    .any(|finding| finding.fix.as_ref().is_some_and(|fix| fix.is_unambiguous));
            let fix_note = if can_fix {
                " `--fix` applies the safe fixes."
            } else {
                ""
            };
            let preexisting_note = match &options.base {
                Some(base) if preexisting_count > 0 => {
                    format!(
                        " Not shown: {} that {} already has.",
                        count(preexisting_count, "finding"),
                        code(base)
                    )
                }
                _ => String::new(),
            };
            let hints_note = (all_diagnostics.len() > located.len()).then(|| {
                format!(
                    " `--hints` shows {}.",
                    count(all_diagnostics.len() - located.len(), "hint")
                )
            });
            out.page(&[Block::text(format!(
                "{} in {}{}.{preexisting_note}{fix_note}{}",
                diagnostics::severity_counts_text(&all_diagnostics),
                count(file_count, "file"),
                if located.is_empty() {
                    coverage::checked_for(&checked_tools)
                } else {
                    String::new()
                },
                hints_note.unwrap_or_default()
            ))]);
        }
    }
    if options.format == CheckFormat::Text && !options.diff {
        out.page(&Vec::from_iter(coverage::not_understood_line(&not_understood)));
    }
    session.check_git(out)?;
    let failing_severity = if options.deny_warnings {
        Severity::Warning
    } else {
        Severity::Error
    };
    // Severities are ordered from the most severe, so a greater one is milder.
    Ok(Verdict::fine_if(
        all_diagnostics
            .iter()
            .all(|diagnostic| diagnostic.severity > failing_severity),
    ))
}

/// Groups the paths on the command line by project. Without paths, selects the whole current project.
fn selections_by_project(session: &mut Session, options: &CheckOptions) -> Result<Vec<CheckedPaths>, String> {
    if options.paths.is_empty() {
        return Ok(vec![CheckedPaths {
            project: session.current_project()?,
            targets: vec![Target::folder_at("")],
        }]);
    }
    let mut selections: Vec<CheckedPaths> = Vec::new();
    for typed_path in &options.paths {
        let (project, target) = session.project_and_target_of(typed_path)?;
        if !target.path.is_empty() && !project.view.has(&target.path) {
            return Err(format!("{} does not exist", quoted_path(typed_path)));
        }
        match selections
            .iter_mut()
            .find(|selection| Rc::ptr_eq(&selection.project, &project))
        {
            Some(selection) => selection.targets.push(target),
            None => selections.push(CheckedPaths {
                project,
                targets: vec![target],
            }),
        }
    }
    Ok(selections)
}

impl CheckedPaths {
    /// Returns a warning for each rule in the selected paths that an agent loses through `change`.
    fn lost_rules(&self, change: &GitChange, accepted: &BTreeSet<String>) -> Result<Vec<Diagnostic>, String> {
        let view = &self.project.view;
        let mut diff = diff::in_repository(change, view, |_| Vec::new())?;
        diff.accept(accepted);
        let mut warnings = reports::diff::lost_rule_warnings(&diff);
        warnings.retain(|warning| {
            self.targets
                .iter()
                .any(|target| path::contains(&target.path, &warning.path))
        });
        // Each warning has a cause of its own, so none is merged with another.
        Ok(warnings
            .into_iter()
            .flat_map(|warning| finding::merge([&Finding::new(view, warning)]))
            .collect())
    }

    /// Checks the selected paths. If `change` is given, the findings that its older state has too are set apart.
    fn check(&self, change: Option<&GitChange>) -> Result<CheckResult, String> {
        let view = &self.project.view;
        view.prefetch_history();
        let inventory = Inventory::of_project_and_extra_folders(view, self.targets.iter().map(Target::folder));
        let is_in_targets = |file: &str| self.targets.iter().any(|target| path::contains(&target.path, file));
        // The user may name a document by its real path, while the inventory has it under a symlink's path.
        let documents = inventory
            .documents()
            .filter(|document| is_in_targets(&document.path) || is_in_targets(&document.real));
        let named_skills = named_skills::files(view, &inventory, &self.targets);
        let real_paths: BTreeMap<&str, &str> = documents
            .map(|document| (document.path.as_str(), document.real.as_str()))
            .chain(named_skills.iter().map(|file| (file.as_str(), file.as_str())))
            .collect();
        let document_paths: BTreeSet<&str> = real_paths.iter().flat_map(|(path, real)| [*path, *real]).collect();
        let mut diagnostics = check::diagnostics(view, &inventory);
        diagnostics.extend(named_skills::diagnostics(view, &named_skills));
        diagnostics.retain(|diagnostic| {
            diagnostic
                .files()
                .any(|file| document_paths.contains(file.as_str()) || is_in_targets(file))
        });
        let files_with_findings = diagnostics.iter().flat_map(Diagnostic::files).map(|file| file.as_str());
        let checked_paths_and_ancestors: BTreeSet<&str> = document_paths
            .iter()
            .copied()
            .chain(files_with_findings)
            .flat_map(path::folders_from_root)
            .collect();
        let is_settings_file =
            |file: &str| file == CONFIG_FILE || tools::ALL.iter().any(|loader| loader.is_configured_by(file));
        let is_in_skill = |file: &str| {
            let mut folders = inventory
                .documents()
                .filter_map(|document| skill_references::folder_of(document));
            folders.any(|folder| path::contains(folder, file))
        };
        let (mut unchecked, mut settings_file_count) = (Vec::new(), 0);
        for Target { path, is_folder } in self.targets.iter().filter(|target| !target.path.is_empty()) {
            let reason = match checked_paths_and_ancestors.contains(path.as_str()) {
                _ if config::get(view).excludes(path) => "`exclude` in `whichrules.toml` covers it",
                true => continue,
                false if is_settings_file(path) => {
                    settings_file_count += 1;
                    continue;
                }
                false if is_in_skill(path) => "a skill's reference files are searched only for hidden text",
                false if *is_folder => "it holds no file that an agent in use reads",
                false => "no agent in use reads it",
            };
            unchecked.push((path.clone(), reason));
        }
        let is_excluded = |file: &&&str| {
            unchecked
                .iter()
                .any(|(unchecked_path, _)| path::contains(unchecked_path, file))
        };
        let file_count = real_paths.keys().filter(|file| !is_excluded(file)).count() + settings_file_count;
        let is_read_by = |tool: &&Tool| {
            inventory
                .documents()
                .any(|document| document.tool == *tool && is_in_targets(&document.path))
        };
        let tools = tools::ALL
            .iter()
            .map(|loader| loader.tool())
            .filter(is_read_by)
            .collect();
        let mut not_understood = not_understood::files(view, &inventory);
        not_understood.retain(|file| is_in_targets(file) && !checked_paths_and_ancestors.contains(file.as_str()));
        let mut preexisting = Vec::new();
        if let Some(change) = change {
            let changes = Changes::in_checkout(change, view)?;
            preexisting = baseline::extract_preexisting_findings(&mut diagnostics, &changes);
            let stale_symbols = change::stale_symbols(&changes, &inventory).into_iter();
            diagnostics.extend(stale_symbols.filter(|finding| document_paths.contains(finding.path.as_str())));
            changes.check_git_provided_all_files()?;
        }
        Ok(CheckResult {
            diagnostics,
            file_count,
            unchecked,
            preexisting,
            tools,
            not_understood,
        })
    }
}

//! The `check` command, which reports the documents that will not load as intended.

mod fix;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::nothing_found;
use crate::analysis::check::{self, baseline};
use crate::analysis::config;
use crate::analysis::index::inventory::Inventory;
use crate::analysis::index::privacy;
use crate::cli::args::{CheckFormat, CheckOptions};
use crate::cli::output::{Output, print_stderr};
use crate::cli::session::{Project, Session, shown};
use crate::cli::{Outcome, Verdict, write};
use crate::db::CONFIG_FILE;
use crate::host::changes::{Changes, Start};
use crate::model::words::{code, count};
use crate::model::{Diagnostic, Severity, Target};
use crate::render::page::Block;
use crate::render::{self, diagnostics};
use crate::syntax::path;
use crate::tools;

/// One project, and the files and folders in it that the user asked to check.
struct Selection {
    project: Rc<Project>,
    targets: Vec<Target>,
}

struct Findings {
    diagnostics: Vec<Diagnostic>,
    /// The number of files that were checked.
    files: usize,
    /// The paths given on the command line that contain nothing to check, each with the reason.
    unchecked: Vec<(String, &'static str)>,
    /// The findings that the base revision has too.
    old: Vec<Diagnostic>,
}

pub fn run(options: &CheckOptions, out: &mut Output) -> Outcome {
    if options.fix {
        write::recover()?;
    }
    let mut session = Session::for_user(&options.project)?;
    session.is_published = matches!(options.format, CheckFormat::Sarif | CheckFormat::Github);
    if session.is_published && options.project.personal {
        return Err("the formats for CI carry nothing personal: leave out --personal".into());
    }
    let selections = select(&mut session, options)?;
    let (mut all, mut located, mut files, mut old) = (Vec::new(), Vec::new(), 0, 0);
    let mut unchecked = Vec::new();
    for selection in &selections {
        let (prefix, base) = (session.display_prefix(&selection.project), options.base.as_ref());
        let repairs = || {
            let new = base.map(|_| selection.check(base)).transpose()?;
            let base = base.zip(new.as_ref().map(|new| &new.diagnostics[..]));
            fix::plan(&selection.project, &selection.targets, base)
        };
        if options.diff {
            fix::print_diff(&repairs()?, &prefix, out);
        } else if options.fix {
            fix::write_all(&selection.project, &repairs()?)?;
        }
        let mut findings = selection.check(base)?;
        if session.is_published {
            privacy::drop_private_findings(&selection.project.view, &mut findings.diagnostics);
        }
        let is_shown = |found: &&Diagnostic| {
            options.hints || options.format == CheckFormat::Json || found.severity != Severity::Hint
        };
        old += findings.old.iter().filter(is_shown).count();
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
        all.extend(findings.diagnostics);
        files += findings.files;
    }
    located.retain(|found| {
        options.hints || options.format == CheckFormat::Json || found.diagnostic.severity != Severity::Hint
    });
    match (options.format, &selections[..]) {
        _ if options.diff => print_stderr(&format!("{}. Nothing was written.", diagnostics::tally(&all))),
        (CheckFormat::Json, _) => {
            let old = options.base.is_some().then_some(old);
            out.json(render::json::check::report(&located, old, unchecked));
        }
        (CheckFormat::Sarif, _) => out.plain(&render::json::ci::sarif(&located)),
        (CheckFormat::Github, _) => out.plain(&located.iter().map(render::json::ci::github).collect::<String>()),
        (CheckFormat::Text, [only])
            if files == 0 && all.is_empty() && only.targets.iter().any(|target| target.path.is_empty()) =>
        {
            out.page(&nothing_found(&only.project, "in"));
        }
        (CheckFormat::Text, _) if files == 0 && all.is_empty() => out.page(&[Block::text("Nothing was checked.")]),
        (CheckFormat::Text, _) => {
            out.styled(&diagnostics::folded_text(&located));
            let can_fix = !options.fix
                && all
                    .iter()
                    .any(|found| found.fix.as_ref().is_some_and(|fix| fix.certain));
            let fixes = if can_fix {
                " `--fix` mends those with one clear remedy."
            } else {
                ""
            };
            let old_findings_note = match &options.base {
                Some(base) if old > 0 => {
                    format!(" Not shown: {} that {} has too.", count(old, "finding"), code(base))
                }
                _ => String::new(),
            };
            let hints = (all.len() > located.len())
                .then(|| format!(" `--hints` shows {}.", count(all.len() - located.len(), "hint")));
            out.page(&[Block::text(format!(
                "{} in {}.{old_findings_note}{fixes}{}",
                diagnostics::tally(&all),
                count(files, "file"),
                hints.unwrap_or_default()
            ))]);
        }
    }
    session.check_git(out)?;
    let failing_severity = if options.deny_warnings {
        Severity::Warning
    } else {
        Severity::Error
    };
    Ok(Verdict::fine_if(
        all.iter().all(|diagnostic| diagnostic.severity > failing_severity),
    ))
}

fn select(session: &mut Session, options: &CheckOptions) -> Result<Vec<Selection>, String> {
    if options.paths.is_empty() {
        return Ok(vec![Selection {
            project: session.current()?,
            targets: vec![Target::folder_at("")],
        }]);
    }
    let mut selections: Vec<Selection> = Vec::new();
    for typed in &options.paths {
        let (project, target) = session.locate(typed)?;
        if !target.path.is_empty() && !project.view.has(&target.path) {
            return Err(format!("{} does not exist", shown(typed)));
        }
        match selections
            .iter_mut()
            .find(|selection| Rc::ptr_eq(&selection.project, &project))
        {
            Some(selection) => selection.targets.push(target),
            None => selections.push(Selection {
                project,
                targets: vec![target],
            }),
        }
    }
    Ok(selections)
}

impl Selection {
    fn check(&self, base: Option<&String>) -> Result<Findings, String> {
        let Project { root, view } = &*self.project;
        let inventory = Inventory::take(view, self.targets.iter().map(Target::folder));
        let is_inside = |file: &str| self.targets.iter().any(|target| path::contains(&target.path, file));
        // The user may name a document by its real path, while the inventory has it under a symlink's path.
        let documents = inventory
            .documents()
            .filter(|document| is_inside(&document.path) || is_inside(&document.real));
        let files: BTreeMap<&str, &str> = documents
            .map(|document| (document.path.as_str(), document.real.as_str()))
            .collect();
        let names: BTreeSet<&str> = files.iter().flat_map(|(path, real)| [*path, *real]).collect();
        let mut diagnostics = check::diagnostics(view, &inventory);
        diagnostics.retain(|diagnostic| {
            diagnostic
                .files()
                .any(|file| names.contains(file.as_str()) || is_inside(file))
        });
        let with_findings = diagnostics.iter().flat_map(Diagnostic::files).map(|file| file.as_str());
        let checked: BTreeSet<&str> = names
            .iter()
            .copied()
            .chain(with_findings)
            .flat_map(path::lineage)
            .collect();
        let is_settings =
            |file: &str| file == CONFIG_FILE || tools::ALL.iter().any(|loader| loader.is_steered_by(file));
        let (mut unchecked, mut settings_files) = (Vec::new(), 0);
        for Target { path, is_folder } in self.targets.iter().filter(|target| !target.path.is_empty()) {
            let reason = match checked.contains(path.as_str()) {
                _ if config::get(view).excludes(path) => "`exclude` in `whichrules.toml` covers it",
                true => continue,
                false if is_settings(path) => {
                    settings_files += 1;
                    continue;
                }
                false if *is_folder => "it holds no file that an agent in use reads",
                false => "no agent in use reads it",
            };
            unchecked.push((path.clone(), reason));
        }
        let is_excluded = |file: &&&str| unchecked.iter().any(|(named, _)| path::contains(named, file));
        let files = files.keys().filter(|file| !is_excluded(file)).count() + settings_files;
        let mut old = Vec::new();
        if let Some(base) = base {
            let changes = Changes::in_checkout(&root.path, view, &Start::MergeBase(base.clone()), false)?;
            old = baseline::take_old(&mut diagnostics, &changes);
            changes.check_complete()?;
        }
        Ok(Findings {
            diagnostics,
            files,
            unchecked,
            old,
        })
    }
}

//! `check`.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use serde_json::{Value, json};

use super::args::{CheckFormat, CheckOptions};
use super::output::{Output, tell};
use super::session::{Project, Session, shown};
use super::{Outcome, Verdict, fix, overview};
use crate::analysis::inventory::Inventory;
use crate::analysis::{baseline, check};
use crate::model::words::{code, count};
use crate::model::{Diagnostic, Severity, Target};
use crate::project::changes::{Changes, Start};
use crate::render::page::Block;
use crate::render::{self, diagnostics};
use crate::syntax::path;

/// The parts of one project that were asked about.
struct Selection {
    project: Rc<Project>,
    targets: Vec<Target>,
}

struct Findings {
    diagnostics: Vec<Diagnostic>,
    files: usize,
}

pub fn run(options: &CheckOptions, out: &mut Output) -> Outcome {
    let mut session = Session::for_user(&options.project)?;
    session.is_published = matches!(options.format, CheckFormat::Sarif | CheckFormat::Github);
    if session.is_published && options.project.personal {
        return Err("the formats for CI carry nothing personal: leave out --personal".into());
    }
    let selections = select(&mut session, options)?;
    let (mut all, mut located, mut files, mut known) = (Vec::new(), Vec::new(), 0, 0);
    for selection in &selections {
        let way = session.way_to(&selection.project);
        let repairs = || fix::plan(&selection.project, &selection.targets, options.base.as_ref());
        if options.diff {
            fix::print_diff(&repairs()?, &way, out);
        } else if options.fix {
            fix::write_all(&selection.project, &repairs()?)?;
        }
        let mut findings = selection.check();
        if let Some(base) = &options.base {
            let Project { root, view } = &*selection.project;
            let changes = Changes::in_checkout(&root.path, view, &Start::MergeBase(base.clone()), false)?;
            let is_shown = |found: &&Diagnostic| {
                options.hints || options.format == CheckFormat::Json || found.severity != Severity::Hint
            };
            known += baseline::take_old(&mut findings.diagnostics, &changes)
                .iter()
                .filter(is_shown)
                .count();
            changes.check_complete()?;
        }
        located.extend(diagnostics::locate(
            &selection.project.view,
            &findings.diagnostics,
            &way,
        ));
        all.extend(findings.diagnostics);
        files += findings.files;
    }
    located.retain(|found| {
        options.hints || options.format == CheckFormat::Json || found.diagnostic.severity != Severity::Hint
    });
    match (options.format, &selections[..]) {
        _ if options.diff => tell(&format!("{}. Nothing was written.", diagnostics::tally(&all))),
        (CheckFormat::Json, _) => {
            let mut fields = json!({"diagnostics": located.iter().map(render::json::diagnostic).collect::<Value>()});
            if options.base.is_some() {
                fields["known"] = known.into();
            }
            out.json(fields);
        }
        (CheckFormat::Sarif, _) => out.plain(&render::ci::sarif(&located)),
        (CheckFormat::Github, _) => out.plain(&located.iter().map(render::ci::github).collect::<String>()),
        (CheckFormat::Text, [only])
            if files == 0 && all.is_empty() && only.targets.iter().any(|target| target.path.is_empty()) =>
        {
            out.page(&overview::nothing_found(&only.project, "in"));
        }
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
            let older = match &options.base {
                Some(base) if known > 0 => {
                    format!(" Not shown: {} that {} has too.", count(known, "finding"), code(base))
                }
                _ => String::new(),
            };
            let hints = (all.len() > located.len())
                .then(|| format!(" `--hints` shows {}.", count(all.len() - located.len(), "hint")));
            out.page(&[Block::text(format!(
                "{} in {}.{older}{fixes}{}",
                diagnostics::tally(&all),
                count(files, "file"),
                hints.unwrap_or_default()
            ))]);
        }
    }
    session.check_git(out)?;
    let failing = if options.deny_warnings {
        Severity::Warning
    } else {
        Severity::Error
    };
    Ok(Verdict::fine_if(
        all.iter().all(|diagnostic| diagnostic.severity > failing),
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
    fn check(&self) -> Findings {
        let view = &self.project.view;
        let inventory = Inventory::take(view, self.targets.iter().map(Target::folder));
        let is_inside = |file: &str| self.targets.iter().any(|target| path::contains(&target.path, file));
        // A document may be asked about under its real name, and be known under that of a link.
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
        Findings {
            diagnostics,
            files: files.len(),
        }
    }
}

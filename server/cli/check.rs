//! `check`.

use std::collections::BTreeSet;
use std::rc::Rc;

use serde_json::{Value, json};

use super::args::{CheckOptions, Format};
use super::output::Output;
use super::session::{Project, Session, shown};
use super::{Outcome, Verdict, overview};
use crate::analysis::check::Inventory;
use crate::model::words::count;
use crate::model::{Diagnostic, Severity, Target};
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
    let mut session = Session::new(&options.project)?;
    let selections = select(&mut session, options)?;
    let (mut all, mut located, mut files) = (Vec::new(), Vec::new(), 0);
    for selection in &selections {
        let findings = selection.check();
        let way = session.way_to(&selection.project);
        located.extend(
            diagnostics::locate(&selection.project.view, &findings.diagnostics)
                .into_iter()
                .map(|found| (found, way.clone())),
        );
        all.extend(findings.diagnostics);
        files += findings.files;
    }
    match (options.format, &selections[..]) {
        (Format::Json, _) => out.json(
            json!({"diagnostics": located.iter().map(|(found, _)| render::json::diagnostic(found)).collect::<Value>()}),
        ),
        (Format::Text, [only])
            if files == 0 && all.is_empty() && only.targets.iter().any(|target| target.path.is_empty()) =>
        {
            out.page(&overview::nothing_found(&only.project, "in"));
        }
        (Format::Text, _) => {
            let (shown, hidden): (Vec<_>, Vec<_>) =
                located.iter().partition(|(found, _)| options.hints || found.diagnostic.severity != Severity::Hint);
            shown.iter().for_each(|(found, way)| out.styled(&diagnostics::text(found, way)));
            let hints = if hidden.is_empty() {
                String::new()
            } else {
                format!(" `--hints` shows {}.", count(hidden.len(), "hint"))
            };
            out.page(&[Block::text(format!("{} in {}.{hints}", diagnostics::tally(&all), count(files, "file")))]);
        }
    }
    let failing = if options.deny_warnings { Severity::Warning } else { Severity::Error };
    Ok(Verdict::fine_if(all.iter().all(|diagnostic| diagnostic.severity > failing)))
}

fn select(session: &mut Session, options: &CheckOptions) -> Result<Vec<Selection>, String> {
    if options.paths.is_empty() {
        return Ok(vec![Selection { project: session.current()?, targets: vec![Target::folder_at("")] }]);
    }
    let mut selections: Vec<Selection> = Vec::new();
    for typed in &options.paths {
        let (project, target) = session.locate(typed)?;
        if !target.path.is_empty() && !project.view.has(&target.path) {
            return Err(format!("{} does not exist", shown(typed)));
        }
        match selections.iter_mut().find(|selection| Rc::ptr_eq(&selection.project, &project)) {
            Some(selection) => selection.targets.push(target),
            None => selections.push(Selection { project, targets: vec![target] }),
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
        let documents =
            inventory.documents().filter(|document| is_inside(&document.path) || is_inside(document.identity()));
        let files: BTreeSet<&str> = documents.map(|document| document.path.as_str()).collect();
        let mut diagnostics = inventory.diagnostics(view);
        diagnostics.retain(|diagnostic| files.contains(diagnostic.path.as_str()) || is_inside(&diagnostic.path));
        Findings { diagnostics, files: files.len() }
    }
}

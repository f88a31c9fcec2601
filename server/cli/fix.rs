//! `check --fix` and `check --diff`.

use std::collections::BTreeMap;

use super::output::{Output, tell};
use super::session::Project;
use crate::analysis::check::Inventory;
use crate::analysis::fix::{self, Rewrite};
use crate::model::words::{code, count};
use crate::model::{Diagnostic, Target};
use crate::project::{RealDisk, View, write};
use crate::render::terminal::{inert, inert_lines};
use crate::syntax::path;

pub fn plan(project: &Project, targets: &[Target]) -> BTreeMap<String, Rewrite> {
    let mut view = View::live(RealDisk::new(&project.root.path), project.view.chosen_tools.clone());
    let check = |view: &View| Inventory::take(view, targets.iter().map(Target::folder)).diagnostics(view);
    let is_inside = |file: &str| targets.iter().any(|target| path::contains(&target.path, file));
    let is_wanted = |fault: &Diagnostic| {
        is_inside(&fault.path) || project.view.locate(&fault.path).is_ok_and(|place| is_inside(&place.real))
    };
    fix::fix_all(&mut view, &check, is_wanted)
}

/// A file that cannot be written is skipped, and its diagnostics then remain.
pub fn write_all(project: &Project, rewrites: &BTreeMap<String, Rewrite>) {
    for (file, rewrite) in rewrites {
        match write::replace(&project.root.path, file, &rewrite.before, &rewrite.after) {
            Ok(()) => tell(&format!("Fixed {} in {}.", count(rewrite.fixes, "problem"), code(file))),
            Err(error) => tell(&format!("warning: {} is not fixed: {error}", code(file))),
        }
    }
    project.view.refresh_all();
}

/// `folder` is put before each path.
pub fn print_diff(rewrites: &BTreeMap<String, Rewrite>, folder: &str, out: &mut Output) {
    for (file, rewrite) in rewrites {
        let name = |side| inert(&format!("{side}/{}", path::join(folder, file))).into_owned();
        let diff = similar::TextDiff::from_lines(&rewrite.before, &rewrite.after);
        out.plain(&inert_lines(&diff.unified_diff().header(&name("a"), &name("b")).to_string()));
    }
}

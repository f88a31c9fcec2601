//! The `audit` command, which summarizes what each agent loads and the most important problems.

use super::nothing_found;
use crate::analysis::report::audit;
use crate::cli::args::{OutputFormat, ProjectOptions, ProjectReportOptions};
use crate::cli::output::{Output, print_stderr};
use crate::cli::session::Session;
use crate::cli::{Outcome, Verdict};
use crate::host::root::Basis;
use crate::render::page::Medium;
use crate::render::{json, reports};

pub fn run(options: &ProjectReportOptions, out: &mut Output) -> Outcome {
    let mut session = Session::for_user(&options.project)?;
    let project = session.current_project()?;
    let audit = audit::audit(&project.view);
    match options.format {
        OutputFormat::Json => out.json(json::audit::report(&audit)),
        OutputFormat::Text if audit.document_count == 0 => out.page(&nothing_found(&project, "in")),
        OutputFormat::Text => out.page(&reports::audit::page(&audit, Medium::Terminal)),
    }
    if let Err(warning) = session.finish(out) {
        print_stderr(&format!("warning: {warning}"));
    }
    Ok(Verdict::Fine)
}

/// Returns the audit options for a bare `whichrules`, or `None` outside a project.
///
/// Outside a project there is no audit, because the working folder could be too large to walk.
pub fn default_audit_options(options: ProjectReportOptions) -> Option<ProjectReportOptions> {
    if options.project.root.is_some() {
        return Some(options);
    }
    let root_basis = Session::new(&ProjectOptions::default())
        .and_then(|mut session| session.current_project())
        .ok()?
        .root
        .basis;
    // `Basis::NoProjectMarker` means that nothing, such as `.git`, marks the folder as a project.
    (root_basis != Basis::NoProjectMarker).then_some(options)
}

//! The `init` command, which creates a tool's starter files without overwriting any file.

use crate::analysis::edit::preview;
use crate::analysis::edit::verify::{self, PlannedChange};
use crate::cli::args::InitOptions;
use crate::cli::output::Output;
use crate::cli::session::Session;
use crate::cli::{Outcome, Verdict, write};
use crate::db::{EntryKind, ReadError, View};
use crate::host::root::RootReason;
use crate::model::words::code;
use crate::model::{FileChange, RealPath};
use crate::render::page::Block;
use crate::render::patch;
use crate::render::reports::regression;
use crate::syntax::path;
use crate::tools;

pub fn run(options: &InitOptions, out: &mut Output) -> Outcome {
    let mut session = Session::new(&options.project)?;
    let project = session.current_project()?;
    let loader = tools::by_id(&options.tool).ok_or("there is no such agent")?;
    let (mut steps, mut page) = (Vec::new(), Vec::new());
    for (file, text) in loader.starter() {
        let display_path = code(&path::join(&session.display_prefix(&project), file));
        if project.view.has(file) {
            page.push(Block::text(format!("Kept {display_path}, which already exists.")));
            continue;
        }
        let file = real_path_of_new_file(&project.view, file)
            .map_err(|cause| format!("cannot create {display_path}: {cause}"))?;
        steps.push(PlannedChange {
            moves_to: None,
            change: FileChange::of(file, None, Some(text)),
            tools_meant_to_change: vec![loader.tool()],
        });
        page.push(Block::text(format!("Created {display_path}.")));
    }
    // If nothing marks the root as a project, it may be a huge folder, and it has no rules that the new files could
    // displace. So verify the plan without walking the folder.
    let may_walk = project.root.reason != RootReason::NoProjectMarker;
    if let Some(first_regression) =
        verify::verify_steps(&preview::for_every_tool(&project.view), steps.clone(), may_walk).first()
    {
        let reason = regression::clause(first_regression, None);
        return Err(format!(
            "nothing was written, because {reason}. Create the files by hand if that is intended"
        ));
    }
    let changes: Vec<FileChange> = steps.into_iter().map(|step| step.change).collect();
    write::apply(&project, &changes).map_err(|error| patch::describe_write_error(&error))?;
    page.push(Block::faint(format!("Root: {}.", project.root.describe())));
    out.page(&page);
    Ok(Verdict::Fine)
}

/// Returns the real path that a new file would have, after following symlinks in its existing parent folders.
fn real_path_of_new_file(view: &View, file: &str) -> Result<RealPath, String> {
    let existing_ancestor = path::folders_from_root(path::parent(file))
        .rfind(|folder| view.has(folder))
        .unwrap_or_default();
    let path_below_ancestor = path::relative(existing_ancestor, file).unwrap_or(file);
    match view.resolve_links(existing_ancestor) {
        Ok(located) if located.kind == EntryKind::Folder => Ok(RealPath::from_already_resolved(&path::join(
            &located.real,
            path_below_ancestor,
        ))),
        Err(ReadError::LinkOutside { .. }) => Err("its path goes through a link that leaves the project".into()),
        _ => Err(format!("{} is not a folder", code(existing_ancestor))),
    }
}

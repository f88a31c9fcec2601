//! The `governed` command, which lists the files that a document governs.

use crate::analysis::index::inventory::Inventory;
use crate::analysis::report::governed;
use crate::cli::args::{GovernedOptions, OutputFormat};
use crate::cli::output::{Output, print_stderr};
use crate::cli::session::{Session, quoted_path};
use crate::cli::{Outcome, Verdict};
use crate::render;
use crate::render::json::governed::GovernedJson;

pub fn run(options: &GovernedOptions, out: &mut Output) -> Outcome {
    let (project, target) = Session::new(&options.common.project)?.project_and_target_of(&options.document)?;
    let inventory = Inventory::of_project_and_extra_folders(&project.view, [target.folder()]);
    let mut files = governed::files(&project.view, &inventory, &target.path, None).ok_or_else(|| {
        format!(
            "{} is not a rule document of any agent in use: `whichrules list` shows those that are",
            quoted_path(&options.document)
        )
    })?;
    files.sort_unstable();
    match options.common.format {
        OutputFormat::Json => out.json(GovernedJson { files }),
        OutputFormat::Text if files.is_empty() => {
            print_stderr("It applies to no file: `whichrules list` shows its state and scope.")
        }
        OutputFormat::Text => out.machine_readable(
            &files
                .iter()
                .map(|file| format!("{}\n", render::terminal::escape(file)))
                .collect::<String>(),
        ),
    }
    Ok(Verdict::Fine)
}

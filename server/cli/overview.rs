//! Commands about a project as a whole.

use serde_json::{Value, json};

use super::args::{Format, Overview};
use super::output::Output;
use super::session::{Project, Session};
use super::{Outcome, Verdict};
use crate::analysis::check::Inventory;
use crate::analysis::list;
use crate::loaders;
use crate::render::page::Page;
use crate::render::{self, listing, summary};

pub fn list(options: &Overview, out: &mut Output) -> Outcome {
    let mut session = Session::new(&options.project)?;
    let project = session.current()?;
    let documents = list::list(&Inventory::take(&project.view, []));
    match options.format {
        Format::Text if documents.is_empty() => out.page(&nothing_found(&project, "in")),
        Format::Text => out.page(&listing::page(&documents)),
        Format::Json => out.json(json!({"documents": documents.iter().map(render::json::listed).collect::<Value>()})),
    }
    session.mention_config_mistakes();
    Ok(Verdict::Fine)
}

/// `preposition` leads to the root's name.
pub fn nothing_found(project: &Project, preposition: &str) -> Page {
    summary::nothing_found(
        &format!("{preposition} {}", project.root.describe()),
        loaders::ALL.iter().map(|loader| loader.tool()),
    )
}

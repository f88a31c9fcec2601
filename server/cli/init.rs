//! `init`.

use super::args::InitOptions;
use super::output::Output;
use super::session::Session;
use super::{Outcome, Verdict};
use crate::loaders;
use crate::model::words::code;
use crate::project::write;
use crate::render::page::Block;
use crate::syntax::path;

pub fn run(options: &InitOptions, out: &mut Output) -> Outcome {
    let mut session = Session::new(&options.project)?;
    let project = session.current()?;
    let files =
        loaders::ALL.iter().filter(|loader| loader.tool().id == options.tool).flat_map(|loader| loader.starter());
    for (file, text) in files {
        let shown = code(&path::join(&session.way_to(&project), file));
        let is_new = write::create(&project.root.path, file, &text)
            .map_err(|error| format!("cannot create {shown}: {error}"))?;
        out.page(&[Block::text(if is_new {
            format!("Created {shown}.")
        } else {
            format!("Kept {shown}, which exists.")
        })]);
    }
    out.page(&[Block::faint(format!("Root: {}.", project.root.describe()))]);
    Ok(Verdict::Fine)
}

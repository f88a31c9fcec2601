//! The fuzz targets that the `fuzz/` package calls. A target panics when it finds a bug.

mod parsers;
mod plans;
mod readers;
#[cfg(test)]
mod tests;

use std::rc::Rc;

use crate::db::memory::{MemoryDisk, MemoryEntry};
use crate::db::{ToolChoice, View};

/// A fuzz target's name, and the function that tests one input.
type FuzzTarget = (&'static str, fn(&str));

/// The fuzz targets by name. `fuzz/run` reads the names from these lines.
const TARGETS: &[FuzzTarget] = &[
    ("front-matter", parsers::front_matter),
    ("yaml", parsers::yaml),
    ("forgiving-yaml", parsers::forgiving_yaml),
    ("line-yaml", parsers::line_yaml),
    ("json-and-toml", parsers::json_and_toml),
    ("cursor-context", parsers::cursor_context),
    ("imports", parsers::imports),
    ("markdown", parsers::markdown),
    ("stamp", parsers::stamp),
    ("uri", parsers::uri),
    ("hidden-text", parsers::hidden_text),
    ("commands", parsers::commands),
    ("transcripts", readers::transcripts),
    ("patterns", readers::patterns),
    ("documents", readers::documents),
    ("settings", readers::settings),
    ("majordomus", readers::majordomus),
    ("fixes", plans::fixes),
    ("edits", plans::edits),
];

/// Runs the named fuzz target on `input`.
pub fn run(target: &str, input: &str) {
    let found = TARGETS.iter().find(|(name, _)| *name == target);
    let (_, test_input) = found.unwrap_or_else(|| panic!("there is no target named {target}"));
    test_input(input);
}

/// Picks one of `options` by the input's first character, and returns it with the rest of the input.
fn choose<'a, T: Copy>(options: &[T], input: &'a str) -> (T, &'a str) {
    let mut characters = input.chars();
    let number = characters.next().map_or(0, |first| first as usize);
    (options[number % options.len()], characters.as_str())
}

/// Builds a project from `files`, plus a few source files for patterns and links to match.
fn project(tools: &[&str], files: &[(&str, &str)]) -> Rc<View> {
    let disk = MemoryDisk::default();
    let sources = [("src/a.ts", "let a;\n"), ("src/é/b.md", "More text.\n")];
    for (file, text) in sources.iter().chain(files) {
        let item = MemoryEntry::File(text.as_bytes().to_vec());
        disk.items.lock().unwrap().insert((*file).to_owned(), item);
    }
    let tools = tools.iter().map(|tool| (*tool).to_owned()).collect();
    Rc::new(View::of_unchanging_files(disk, ToolChoice::Only(tools)))
}

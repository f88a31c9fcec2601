//! Picks out the paths and commands in a document's code, and follows `cd` to the folder in which each counts.

use super::document::CheckedDocument;
use crate::syntax::invocation::Invocation;
use crate::syntax::markdown::code::{self, Fragment};
use crate::syntax::shell::{self, Word};
use crate::syntax::{limits, path};

/// The programs whose arguments are files that must exist.
const PROGRAMS_THAT_READ: &[&str] = &[
    ".", "bash", "bun", "bundle", "cat", "cd", "deno", "dotnet", "go", "node", "npm", "npx", "php", "pnpm", "poetry",
    "pwsh", "pytest", "python", "python3", "ruby", "sh", "source", "ts-node", "tsx", "uv", "yarn", "zsh",
];

pub enum Name<'a> {
    /// A word that may be a path, a pattern or an import path.
    Path(Word<'a>),
    Command(Invocation<'a>),
}

/// Where a name stands.
pub struct Place<'a> {
    pub fragment: &'a Fragment,
    /// The folder that a `cd` before the name leads to.
    pub working_folder: Option<&'a str>,
    /// Whether that `cd` is on the same line. Authors often list commands that each start from the same folder.
    pub is_cd_on_same_line: bool,
}

/// Calls `visit` for each name in the page. Those after a `cd` to an unknown folder are skipped.
pub fn for_each(page: &CheckedDocument, mut visit: impl FnMut(Name, &Place)) {
    let text = page.text();
    // The outer `None` means that there was no `cd`, and the inner one that its folder is unknown.
    let (mut after_cd, mut block): (Option<Option<String>>, _) = (None, None);
    for fragment in &code::fragments(text, page.body_start()) {
        let (span, content) = (fragment.span.clone(), &text[fragment.span.clone()]);
        if fragment.shell_block.is_none() || fragment.shell_block != block {
            (after_cd, block) = (None, fragment.shell_block);
        }
        if content.len() > limits::PATTERN_BYTES {
            continue;
        } else if block.is_none() && is_single_name(content) {
            visit(
                Name::Path(Word { text: content, span }),
                &Place {
                    fragment,
                    working_folder: None,
                    is_cd_on_same_line: false,
                },
            );
            continue;
        }
        let (before_line, mut is_cd_on_same_line) = (after_cd.clone(), false);
        for words in shell::commands(text, span) {
            if after_cd != Some(None) {
                let place = Place {
                    fragment,
                    working_folder: after_cd.as_ref().and_then(Option::as_deref),
                    is_cd_on_same_line,
                };
                paths_in(&words).for_each(|word| visit(Name::Path(word.clone()), &place));
                Invocation::of(&words)
                    .into_iter()
                    .for_each(|invocation| visit(Name::Command(invocation), &place));
            }
            if ["cd", "pushd"].contains(&words[0].text) {
                let current = after_cd.clone().flatten();
                after_cd = Some(
                    words
                        .get(1)
                        .and_then(|folder| find_folder(page, current.as_deref(), folder.text)),
                );
                is_cd_on_same_line = true;
            }
        }
        // A subshell's `cd` ends with it.
        if content.starts_with('(') {
            after_cd = before_line;
        }
    }
}

/// Whether a code span is one word, or a path whose last name has spaces in it.
fn is_single_name(content: &str) -> bool {
    content.split_once(' ').is_none_or(|(first, rest)| {
        first.contains('/')
            && path::extension(first).is_none()
            && !first.starts_with("./")
            && path::extension(rest).is_some()
            && !rest.contains(['/', '-'])
    })
}

/// Returns the words of a command, or of an import statement, that may be paths.
fn paths_in<'a>(words: &'a [Word<'a>]) -> impl Iterator<Item = &'a Word<'a>> {
    let program = words[0].text;
    let is_script = program.contains('/') && !program.starts_with('/') || program.ends_with(".sh");
    let reads_files = is_script || PROGRAMS_THAT_READ.contains(&program);
    let arguments = words.windows(2).filter(move |pair| match program {
        "import" | "export" | "from" => ["from", "import"].contains(&pair[0].text) && pair[1].text.contains('/'),
        // The value of an option is often a file to write.
        _ => reads_files && !pair[0].text.starts_with('-') && (program == "cd" || pair[1].text.contains(['/', '.'])),
    });
    words
        .first()
        .filter(|_| is_script)
        .into_iter()
        .chain(arguments.map(|pair| &pair[1]))
}

/// Returns the folder that `written` names, from the working folder or else from one of the page's.
pub fn find_folder(page: &CheckedDocument, working_folder: Option<&str>, written: &str) -> Option<String> {
    let bases = working_folder
        .into_iter()
        .chain(path::folders_from_root(&page.folder).rev());
    let mut folders = bases.filter_map(|base| path::resolve_lexically(base, written));
    folders.find(|folder| !written.starts_with('/') && (folder.is_empty() || page.view.is_folder(folder)))
}

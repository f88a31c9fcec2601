//! Matches paths against one file in gitignore syntax.
//!
//! Compiling such a file takes longer than listing many folders, and most nested ones match nothing in a checkout. So a
//! file is compiled only when a path contains the literal text of one of its lines, or after many queries.

use std::cell::{Cell, OnceCell};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::syntax::{lines, path};

/// The number of paths that are compared with each line's literal text before the file is compiled anyway.
const MAX_QUERIES_WITHOUT_COMPILING: usize = 64;

/// The patterns of one ignore file.
pub struct IgnoreFile {
    lines: Vec<String>,
    ignores_case: bool,
    query_count: Cell<usize>,
    compiled: OnceCell<Option<Gitignore>>,
}

impl IgnoreFile {
    pub fn new(text: &str, ignores_case: bool) -> Self {
        let lines = text[lines::after_bom(text)..].lines();
        Self {
            lines: lines
                .filter(|line| !line.is_empty() && !line.starts_with('#'))
                .map(String::from)
                .collect(),
            ignores_case,
            query_count: Cell::new(0),
            compiled: OnceCell::new(),
        }
    }

    /// Returns whether the last line that matches the path ignores it, or `None` if no line matches.
    pub fn last_match_ignores(&self, path: &str, is_folder: bool) -> Option<bool> {
        if self.compiled.get().is_none() && !self.may_match(path) {
            return None;
        }
        let found = self
            .compiled
            .get_or_init(|| self.compile())
            .as_ref()?
            .matched(path, is_folder);
        (!found.is_none()).then(|| found.is_ignore())
    }

    /// Whether the path is ignored by its own last match, or else by that of the nearest folder above it that has one.
    pub fn ignores_path_or_parent(&self, path: &str, is_folder: bool) -> bool {
        let mut entries = path::folders_from_root(path).rev().filter(|entry| !entry.is_empty());
        entries.find_map(|entry| self.last_match_ignores(entry, is_folder || entry != path)) == Some(true)
    }

    fn may_match(&self, path: &str) -> bool {
        self.query_count.set(self.query_count.get() + 1);
        let has_literal = |line: &String| match self.ignores_case {
            true => path
                .to_ascii_lowercase()
                .contains(&longest_literal(line).to_ascii_lowercase()),
            false => path.contains(longest_literal(line)),
        };
        self.query_count.get() > MAX_QUERIES_WITHOUT_COMPILING || self.lines.iter().any(has_literal)
    }

    fn compile(&self) -> Option<Gitignore> {
        let mut builder = GitignoreBuilder::new(".");
        builder.case_insensitive(self.ignores_case).ok()?;
        for line in &self.lines {
            // Git also skips a line that it cannot parse.
            let _ = builder.add_line(None, &with_braces_escaped(line));
        }
        builder.build().ok()
    }
}

/// Escapes braces, which are ordinary characters to git, and groups to the `ignore` crate.
fn with_braces_escaped(line: &str) -> String {
    let (mut escaped, mut is_after_backslash) = (String::new(), false);
    for character in line.chars() {
        if "{}".contains(character) && !is_after_backslash {
            escaped.push('\\');
        }
        is_after_backslash = character == '\\' && !is_after_backslash;
        escaped.push(character);
    }
    escaped
}

/// Returns a text that is in every path that the line matches. It may be empty.
fn longest_literal(line: &str) -> &str {
    let before_any_class = line.split('[').next().unwrap_or_default();
    let runs = before_any_class.split(|c: char| !c.is_ascii_alphanumeric() && !"._-".contains(c));
    runs.max_by_key(|run| run.len()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::IgnoreFile;
    use crate::testing::config_with_case_count;

    #[test]
    fn braces_are_ordinary_characters() {
        let file = IgnoreFile::new("{{name}}/\n{a,b}\n\\{c}\n", false);
        let is_ignored = |path| file.last_match_ignores(path, true).is_some();
        assert_eq!(
            ["{{name}}", "{a,b}", "{c}", "a"].map(is_ignored),
            [true, true, true, false]
        );
    }

    proptest! {
        #![proptest_config(config_with_case_count(2000))]

        #[test]
        fn a_path_that_a_line_matches_contains_its_literal(
            line in r"(a|B|\.|/|\*|\*\*|\?|!|\[ab\]|\{a,b\}|\\| |é){1,5}",
            path in "[aAbB.é]{1,3}(/[abB]{1,2})?",
            ignores_case: bool,
        ) {
            let file = IgnoreFile::new(&line, ignores_case);
            let is_match = file.compile().is_some_and(|compiled| !compiled.matched(&path, true).is_none());
            prop_assert_eq!(file.last_match_ignores(&path, true).is_some(), is_match);
        }
    }
}

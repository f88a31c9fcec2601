//! Searches one skill directory for skills, commands or sub-agents, and for files that were meant to be one.

use super::read::{as_skill, read_one};
use super::{SpecAndSkillDir, WRONG_CASE_CAUSE};
use crate::db::{EntryKind, ReadError, View};
use crate::model::{Document, Severity};
use crate::syntax::{front_matter, limits, path};
use crate::tools::SKILL_FILE;
use crate::tools::readers::files::offer_move;
use crate::tools::readers::front_matter_mistakes;
use std::rc::Rc;

/// How many levels beyond its depth limit a skill directory is searched for skills that the tool misses.
const EXTRA_SEARCH_DEPTH: usize = 2;

/// The state of a recursive search through one skill directory.
pub(super) struct SkillSearch<'a> {
    pub view: &'a View,
    /// The tool's spec (`.0`) and the skill directory that is searched (`.1`).
    pub spec_and_dir: SpecAndSkillDir,
    /// The folder to which the skill directory's path is relative.
    pub owner_folder: &'a str,
    pub found: Vec<Rc<Document>>,
    pub folders_visited: usize,
}

impl SkillSearch<'_> {
    /// Converts a path inside the skill directory to a path in the view.
    fn path_in_view(&self, relative_path: &str) -> String {
        path::join(&path::join(self.owner_folder, self.spec_and_dir.1.path), relative_path)
    }

    /// Searches `folder`, a path inside the skill directory, recursively. The search goes down to the layout's depth,
    /// plus `EXTRA_SEARCH_DEPTH` for near misses. `is_in_skill` is whether a folder above `folder` is a skill.
    pub(super) fn search_folder(&mut self, folder: &str, is_in_skill: bool) {
        let (layout, depth) = (self.spec_and_dir.1.format.layout, path::depth(folder));
        let expects_skill_folders = layout.suffixes.is_empty();
        self.folders_visited += 1;
        match self.view.resolve_links(&self.path_in_view(folder)) {
            Ok(_) if self.folders_visited <= limits::SKILL_DIR_FOLDERS => {}
            Err(read_error @ (ReadError::LinkOutside { .. } | ReadError::BrokenLink { .. })) => {
                return self.add_unreadable_folder(folder, &read_error);
            }
            _ => return,
        }
        let listing = self.view.list(&self.path_in_view(folder));
        let is_skill = expects_skill_folders && depth > 0 && listing.has(SKILL_FILE);
        let max_depth = layout.depth
            + if expects_skill_folders && !is_skill && !is_in_skill {
                EXTRA_SEARCH_DEPTH
            } else {
                0
            };
        let is_skipped = |name: &str| {
            name == ".git"
                || layout
                    .skipped_name_prefixes
                    .iter()
                    .any(|prefix| name.starts_with(prefix) || prefix.strip_suffix('/') == Some(name))
        };
        if expects_skill_folders && depth == 0 {
            self.prefetch_skills(listing.folders().filter(|name| !is_skipped(name)));
        }
        for (name, kind) in listing.iter().filter(|(name, _)| !is_skipped(name)) {
            let relative_path = path::join(folder, name);
            let may_be_folder = || {
                let target = self.view.resolve_links(&self.path_in_view(&relative_path));
                target.map_or(path::extension(name).is_none(), |target| {
                    target.kind == EntryKind::Folder
                })
            };
            if kind == EntryKind::Folder || kind == EntryKind::Link && may_be_folder() {
                // Following a link to an ancestor folder would search the same files again.
                let links_to_ancestor = || {
                    self.view
                        .resolve_links(&self.path_in_view(&relative_path))
                        .is_ok_and(|target| {
                            path::contains(
                                &target.real,
                                &self.view.real_path_even_if_missing(&self.path_in_view(folder)),
                            )
                        })
                };
                if depth < max_depth
                    && !(layout.stops_at_skill && listing.has(SKILL_FILE))
                    && (kind == EntryKind::Folder || !links_to_ancestor())
                {
                    self.search_folder(&relative_path, is_in_skill || is_skill);
                }
            } else if expects_skill_folders {
                self.add_skill_or_near_miss(&relative_path, kind, is_in_skill || is_skill);
            } else if layout.suffixes.iter().any(|suffix| name.ends_with(suffix)) {
                self.add_file(&relative_path, kind);
            } else if self.has_skill_front_matter(&relative_path) && !name.contains(".md.") {
                let cause = format!("the name must end in `{}` here", layout.suffixes[0]);
                self.add_near_miss(
                    &relative_path,
                    Severity::Warning,
                    &cause,
                    "rename it, and write it in that format",
                    None,
                );
            }
        }
    }

    /// Asks the view to read the `SKILL.md` of each of these folders in one batch, ahead of their use.
    fn prefetch_skills<'a>(&self, folders: impl Iterator<Item = &'a str>) {
        let files = folders
            .take(limits::SKILL_DIR_FOLDERS)
            .map(|name| self.path_in_view(&path::join(name, SKILL_FILE)));
        let files: Vec<String> = files.collect();
        self.view.prefetch_folders(files.iter().map(|file| path::parent(file)));
        self.view.prefetch_files(files.iter().map(String::as_str));
    }

    fn add_skill_or_near_miss(&mut self, relative_path: &str, kind: EntryKind, is_in_skill: bool) {
        let (layout, folder, name) = (
            self.spec_and_dir.1.format.layout,
            path::parent(relative_path),
            path::name(relative_path),
        );
        let needs_own_folder = "a skill is a `SKILL.md` in a folder of its own";
        match path::depth(folder) {
            0 if name == SKILL_FILE && layout.loads_skill_md_at_top_level => self.add_file(relative_path, kind),
            0 if name == SKILL_FILE => self.add_near_miss(
                relative_path,
                Severity::Warning,
                needs_own_folder,
                "move it into one",
                None,
            ),
            0 => {
                let correct_path = name.strip_suffix(".md").map(|stem| path::join(stem, SKILL_FILE));
                if correct_path.is_some() && self.has_skill_front_matter(relative_path) {
                    self.add_near_miss(
                        relative_path,
                        Severity::Warning,
                        needs_own_folder,
                        "move it into one",
                        correct_path,
                    );
                }
            }
            depth if name == SKILL_FILE && depth <= layout.depth => self.add_file(relative_path, kind),
            _ if name == SKILL_FILE => self.add_too_deep(relative_path),
            depth
                if depth <= layout.depth
                    && !is_in_skill
                    && ["skill.md", "skills.md"].contains(&&*name.to_lowercase()) =>
            {
                let correct_path = Some(path::join(folder, SKILL_FILE));
                self.add_near_miss(
                    relative_path,
                    Severity::Warning,
                    WRONG_CASE_CAUSE,
                    "rename it",
                    correct_path,
                );
            }
            _ => {}
        }
    }

    /// Records a skill that is nested too deeply. At most one per top-level folder is a warning; the rest are hints.
    fn add_too_deep(&mut self, relative_path: &str) {
        let top_folder = self.path_in_view(relative_path.split('/').next().unwrap_or_default());
        let is_first = !self.found.iter().any(|other| path::contains(&top_folder, &other.path));
        let has_entry = |name| self.view.kind_in(&top_folder, name).is_some();
        if self
            .spec_and_dir
            .0
            .plugins
            .as_ref()
            .is_some_and(|plugins| has_entry(plugins.manifest_folder))
        {
            return;
        }
        // If the top-level folder is a whole repository or plug-in, it may be meant to be installed in another way.
        let is_package = has_entry(".git") || has_entry(".claude-plugin");
        let severity = if is_first && !is_package {
            Severity::Warning
        } else {
            Severity::Hint
        };
        let cause = format!("it does not look for skills below `{}/`", path::name(&top_folder));
        self.add_near_miss(
            relative_path,
            severity,
            &cause,
            "move or link each skill's folder directly into the skills folder",
            None,
        );
    }

    fn add_file(&mut self, relative_path: &str, kind: EntryKind) {
        if kind == EntryKind::Link && !self.spec_and_dir.1.format.layout.takes_linked_files {
            return self.add_near_miss(
                relative_path,
                Severity::Warning,
                "it does not follow a link to a file here",
                "copy the file, or link its folder",
                None,
            );
        }
        let (spec, skill_dir) = self.spec_and_dir;
        self.found
            .push(read_one(self.view, spec, skill_dir, self.owner_folder, relative_path));
    }

    /// Whether the file is Markdown with `name` and `description` in its front matter, and is not a README.
    fn has_skill_front_matter(&self, relative_path: &str) -> bool {
        let has_keys = |text: &str| {
            let has_key = |key| {
                front_matter::find(text).is_some_and(|found| {
                    front_matter_mistakes::top_keys(text, found.inner).any(|(name, _)| name == key)
                })
            };
            has_key("name") && has_key("description")
        };
        let is_markdown = path::extension(relative_path)
            .is_some_and(|extension| ["md", "mdc", "markdown"].contains(&&*extension.to_lowercase()));
        is_markdown
            && !path::name(relative_path).to_lowercase().starts_with("readme")
            && self.view.text_satisfies(&self.path_in_view(relative_path), has_keys)
    }

    /// Records a near miss. If `correct_path`, a path in the skill directory, is given, the diagnostic offers to move
    /// the file there.
    fn add_near_miss(
        &mut self,
        relative_path: &str,
        severity: Severity,
        cause: &str,
        help: &str,
        correct_path: Option<String>,
    ) {
        let (reader, file) = (self.spec_and_dir.0.reader, self.path_in_view(relative_path));
        let mut document = match correct_path
            .as_ref()
            .is_some_and(|correct_path| correct_path.eq_ignore_ascii_case(relative_path))
        {
            true => reader.near_miss_in_wrong_case(self.view, &file, severity, cause),
            false => reader.near_miss(self.view, &file, severity, cause, help),
        };
        if let Some(correct_path) = correct_path {
            document = offer_move(self.view, document, self.path_in_view(&correct_path));
        }
        self.found.push(Rc::new(as_skill(
            document,
            self.spec_and_dir,
            self.owner_folder,
            relative_path,
        )));
    }

    /// Records a placeholder document for a link to a folder that cannot be followed.
    fn add_unreadable_folder(&mut self, folder: &str, read_error: &ReadError) {
        let document =
            self.spec_and_dir
                .0
                .reader
                .unreadable_folder_placeholder(self.view, &self.path_in_view(folder), read_error);
        self.found.push(Rc::new(as_skill(
            document,
            self.spec_and_dir,
            self.owner_folder,
            folder,
        )));
    }
}

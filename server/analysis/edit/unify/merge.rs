//! Merges the sections of several documents into one text, and finds the sections on which they disagree.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::decisions::{Choice, Decisions, Disagreement, Version};
use super::parts::{Part, joined, source_lines, title_of, title_position, with_enclosing};
use super::titles;
use crate::analysis::compare::{hunks, share_most_words};
use crate::analysis::edit::text;
use crate::model::RealPath;
use crate::syntax::markdown::sections::SectionRole;
use crate::syntax::{limits, path};

/// A document that is being built from the parts of others.
#[derive(Default)]
pub struct Merged {
    parts: Vec<Part>,
    /// The parts that are under no heading but the title, in order. `children` has the others, by enclosing part.
    top: Vec<usize>,
    children: FxHashMap<usize, Vec<usize>>,
    by_key: FxHashMap<Vec<String>, Vec<usize>>,
    /// Whether a later document has added or replaced text.
    is_changed: bool,
    /// The other files that have the same version of a part, by its position.
    files_with_same_version: FxHashMap<usize, Vec<RealPath>>,
    /// The files that lose a version of a section.
    pub overruled_files: BTreeSet<RealPath>,
}

impl Merged {
    /// Adds the parts of one document that are not here yet. The first document is taken as it is.
    ///
    /// `is_copy` says that the document is a version of the earlier ones, so that any two sections with the same heading
    /// are versions of each other. Otherwise they must also share most of their words. A part for which `is_skipped`
    /// is set gives at most its heading.
    pub fn add(&mut self, mut parts: Vec<Part>, is_skipped: &[bool], is_copy: bool, decisions: &mut Decisions) {
        let is_first = self.parts.is_empty();
        let is_needed = with_enclosing(&parts, is_skipped.iter().map(|is_skipped| !is_skipped).collect());
        // A document that is no copy keeps its title, as a heading above its sections.
        let title = title_position(&parts).filter(|title| !is_first && !self.has_title(&parts[*title]));
        let adds_text = (0..parts.len()).any(|index| !is_skipped[index] && !parts[index].section.lines.is_empty());
        if let Some(title) = title.filter(|_| adds_text)
            && (!is_copy && is_needed[title] || self.settle_title(&mut parts, title, decisions) == Choice::KeepBoth)
        {
            let heading = parts[title].section.title().unwrap_or_default().to_lowercase();
            for (index, part) in parts.iter_mut().enumerate().skip(title) {
                part.key.insert(0, heading.clone());
                part.parent = part.parent.or((index > title).then_some(title));
            }
        }
        let (mut positions, mut matched) = (FxHashMap::default(), BTreeSet::new());
        for (index, mut part) in parts.into_iter().enumerate().filter(|(index, _)| is_needed[*index]) {
            if is_skipped[index] {
                (part.body, part.section.lines) = ("\n".into(), Vec::new());
            }
            let counterpart = self.counterpart(&part, &matched, is_copy).filter(|_| !is_first);
            let parent = part.parent.and_then(|parent| positions.get(&parent).copied());
            let position = match counterpart {
                Some(position) => self
                    .reconcile(position, part, decisions)
                    .map_or(position, |part| self.insert(part, parent, is_first)),
                None => self.insert(part, parent, is_first),
            };
            positions.insert(index, position);
            matched.insert(position);
        }
    }

    /// Asks which title the text is to stand under, if the one in `parts` says something that the known one does not.
    fn settle_title(&mut self, parts: &mut [Part], title: usize, decisions: &mut Decisions) -> Choice {
        if !titles::says_more(title_of(parts), title_of(&self.parts)) {
            return Choice::Keep(0);
        }
        let known_title = title_position(&self.parts);
        let both = [&self.parts[known_title.unwrap_or(0)], &parts[title]];
        let [known_lines, new_lines] = both.map(|part| source_lines(&part.heading, part.version.lines.0));
        let choice = decisions.settle(Disagreement {
            versions: both.map(|part| Version {
                file: part.version.file.clone(),
                lines: (part.version.lines.0, part.version.lines.0),
            }),
            subject: "the title".into(),
            hunks: hunks::differing_lines(&known_lines, &new_lines),
            can_keep_both: true,
        });
        match (choice, known_title) {
            (Choice::Keep(1), Some(known)) => {
                (self.parts[known].heading, self.is_changed) = (parts[title].heading.clone(), true);
            }
            (Choice::Keep(0), None) => {
                let part = &mut parts[title];
                (part.heading, part.level, part.section.role) = (String::new(), 0, SectionRole::Text);
            }
            _ => {}
        }
        choice
    }

    fn has_title(&self, title: &Part) -> bool {
        let mut titles = self
            .by_key
            .get(&Vec::new())
            .into_iter()
            .flatten()
            .map(|position| &self.parts[*position]);
        titles.any(|known| known.section.title() == title.section.title())
    }

    fn counterpart(&self, part: &Part, matched: &BTreeSet<usize>, is_copy: bool) -> Option<usize> {
        let with_key = self
            .by_key
            .get(&part.key)?
            .iter()
            .copied()
            .filter(|position| !matched.contains(position));
        let (mut with_key, content) = (with_key.take(limits::SIMILAR_DOCUMENTS), part.content());
        let is_version = |position: &usize| {
            let known = &self.parts[*position];
            let is_either_empty = content.is_empty() || known.section.lines.is_empty();
            let has_same_form = known.heading.is_empty() == part.heading.is_empty();
            match part.is_introduction() {
                true => {
                    !is_either_empty && share_most_words(&known.section, &part.section)
                        || is_either_empty && has_same_form
                }
                false => is_copy || is_either_empty || share_most_words(&known.section, &part.section),
            }
        };
        with_key
            .clone()
            .find(|position| self.parts[*position].content() == content)
            .or_else(|| with_key.find(is_version))
    }

    /// Settles which of two versions stays. Returns `part` if it is to be kept beside the other.
    fn reconcile(&mut self, position: usize, part: Part, decisions: &mut Decisions) -> Option<Part> {
        let known = &mut self.parts[position];
        if known.section.role == SectionRole::FileName && part.section.role == SectionRole::Title {
            (known.heading, known.section.role, self.is_changed) = (part.heading.clone(), SectionRole::Title, true);
        }
        if part.section.lines.is_empty() || known.content() == part.content() {
            self.files_with_same_version
                .entry(position)
                .or_default()
                .push(part.version.file);
            return None;
        }
        let choice = match known.section.lines.is_empty() {
            true => Choice::Keep(1),
            false => decisions.settle(Disagreement {
                versions: [known.version.clone(), part.version.clone()],
                subject: part
                    .section
                    .title()
                    .filter(|_| !part.is_introduction())
                    .map_or("the introduction".into(), |title| format!("“{title}”")),
                hunks: hunks::differing_lines(&known.source_lines(), &part.source_lines()),
                can_keep_both: true,
            }),
        };
        match choice {
            Choice::KeepBoth => return Some(part),
            Choice::Keep(0) => drop(self.overruled_files.insert(part.version.file)),
            Choice::Keep(_) => {
                self.overruled_files
                    .extend((!known.section.lines.is_empty()).then(|| known.version.file.clone()));
                self.overruled_files
                    .extend(self.files_with_same_version.remove(&position).into_iter().flatten());
                (known.body, known.section.lines, known.version) = (part.body, part.section.lines, part.version);
                self.is_changed = true;
            }
        }
        None
    }

    /// Adds a part after the others under `parent`, at a level that neither puts it under them nor above its parent.
    fn insert(&mut self, mut part: Part, parent: Option<usize>, is_first: bool) -> usize {
        let position = self.parts.len();
        let siblings = match parent {
            Some(parent) => self.children.entry(parent).or_default(),
            None => &mut self.top,
        };
        let introduction_count = siblings.partition_point(|sibling| self.parts[*sibling].is_introduction());
        let has_title = siblings[..introduction_count]
            .iter()
            .any(|sibling| self.parts[*sibling].level > 0);
        if is_first {
            siblings.push(position);
        } else if part.is_introduction() {
            // A document has one title, and an import stays above all text.
            if has_title || introduction_count > 0 && part.section.role == SectionRole::FileName {
                (part.heading, part.level) = (String::new(), 0);
            }
            siblings.insert(
                if part.section.role == SectionRole::Import {
                    0
                } else {
                    introduction_count
                },
                position,
            );
        } else {
            let last_level = siblings[introduction_count..]
                .last()
                .map(|sibling| self.parts[*sibling].level);
            let outer_level = parent.map_or(1, |parent| self.parts[parent].level);
            part.set_level(last_level.unwrap_or(outer_level + 1));
            siblings.push(position);
        }
        self.is_changed |= !is_first;
        self.by_key.entry(part.key.clone()).or_default().push(position);
        self.parts.push(part);
        position
    }

    /// Returns the text for `file`. A title that is only the name of another file becomes this file's name.
    pub fn text(&self, file: &str) -> String {
        let (mut texts, mut pending) = (Vec::new(), Vec::from_iter(self.top.iter().rev()));
        while let Some(position) = pending.pop() {
            let part = &self.parts[*position];
            texts.push(match part.section.role {
                SectionRole::FileName
                    if path::name(&part.version.file) != path::name(file) && part.heading.contains('.') =>
                {
                    format!("{}# {}\n{}", part.comment, path::name(file), part.body)
                }
                _ => part.text(),
            });
            pending.extend(self.children.get(position).into_iter().flatten().rev());
        }
        // The parts of one file already have what separated them there.
        if self.is_changed {
            joined(texts.into_iter())
        } else {
            text::trimmed(&texts.concat())
        }
    }
}

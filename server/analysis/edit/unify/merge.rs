//! Merges the sections of several documents into one text, and finds the sections on which they disagree.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::titles;
use crate::analysis::compare::hunks::{self, Hunk, SourceLine};
use crate::analysis::compare::share_most_words;
use crate::analysis::edit::copy::parse_sections;
use crate::analysis::edit::text;
use crate::model::RealPath;
use crate::syntax::markdown::sections::{self, Section, SectionRole};
use crate::syntax::{limits, lines, path};

/// The location of one version of a section or a front matter: its file, and its first and last line.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    pub file: RealPath,
    pub lines: (usize, usize),
}

/// Two versions of the same thing.
#[derive(Clone, Debug)]
pub struct Disagreement {
    pub versions: [Version; 2],
    /// What the versions are of: a section's heading, or a phrase such as "the patterns".
    pub subject: String,
    pub hunks: Vec<Hunk>,
    /// Whether the two versions can stand side by side.
    pub can_keep_both: bool,
}

/// The user's answer to a disagreement.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Choice {
    /// The index of the version to keep.
    Keep(usize),
    KeepBoth,
}

pub type Choices = BTreeMap<[Version; 2], Choice>;

/// The disagreements that a plan has met.
#[derive(Default)]
pub struct Decisions {
    pub choices: Choices,
    pub unsettled: Vec<Disagreement>,
    /// Each with the index of the version that is kept.
    pub settled: Vec<(Disagreement, usize)>,
}

impl Decisions {
    /// Returns the user's choice. Without one, the disagreement is recorded, and the first version stays for now.
    pub fn settle(&mut self, disagreement: Disagreement) -> Choice {
        let choice = self.choices.get(&disagreement.versions).copied();
        match choice {
            Some(Choice::Keep(kept)) => self.settled.push((disagreement, kept)),
            Some(Choice::KeepBoth) => {}
            None => self.unsettled.push(disagreement),
        }
        choice.unwrap_or(Choice::Keep(0))
    }
}

/// A section with its source text.
pub struct Part {
    pub section: Section,
    pub version: Version,
    /// The `whichrules-ignore` comment above the heading, if any.
    comment: String,
    /// The heading's source text with its line ending. It is empty for the text before the first heading.
    heading: String,
    level: usize,
    /// The text between the heading and the next section.
    pub body: String,
    /// The headings above the section and its own, without the title, in lower case.
    pub key: Vec<String>,
    /// The index of the enclosing section, unless that is the title.
    parent: Option<usize>,
}

impl Part {
    /// Whether the part is the document's title, or the text before its first heading.
    pub fn is_introduction(&self) -> bool {
        self.key.is_empty()
    }

    pub fn text(&self) -> String {
        [&self.comment, &self.heading, &self.body].map(String::as_str).concat()
    }

    /// Returns the text below the heading, in a form that does not depend on wrapping or bullets.
    pub fn content(&self) -> String {
        sections::unwrapped(&self.section.lines)
    }

    /// Returns the path that the part imports, without a fragment, if the part starts with an import.
    pub fn imported_path(&self) -> Option<String> {
        Some(self.content().strip_prefix('@')?.split('#').next()?.to_owned())
    }

    fn set_level(&mut self, level: usize) {
        if let Some(title) = self.section.title().filter(|_| level != self.level) {
            (self.heading, self.level) = (format!("{} {title}\n", "#".repeat(level.min(6))), level);
        }
    }

    fn source_lines(&self) -> Vec<SourceLine> {
        source_lines(&self.body, self.version.lines.0 + self.heading.lines().count())
    }
}

/// Returns the lines of `text` that are not blank. Its first line has the number `first_number`.
pub fn source_lines(text: &str, first_number: usize) -> Vec<SourceLine> {
    let numbered = text
        .lines()
        .zip(first_number..)
        .filter(|(line, _)| !line.trim().is_empty());
    numbered
        .map(|(line, number)| SourceLine {
            number,
            span: 0..0,
            text: line.trim_end().into(),
        })
        .collect()
}

/// Divides a document's body into parts, which together hold all of it. `body` has `\n` line endings, and starts on
/// the line `first_line` of `file`.
pub fn parts(file: &RealPath, body: &str, first_line: usize) -> Vec<Part> {
    let sections = parse_sections(body, file);
    let start_of = |section: &Section| lines::line_at(body, section.span.start).start;
    let start_with_comment = |section: &Section| {
        let line_above = lines::line_at(body, body[..start_of(section)].trim_end().len());
        match section.heading.is_some()
            && line_above.end < start_of(section)
            && text::is_ignore_comment(&body[line_above.clone()])
        {
            true => line_above.start,
            false => start_of(section),
        }
    };
    let ends: Vec<usize> = sections
        .iter()
        .skip(1)
        .map(start_with_comment)
        .chain([body.len()])
        .collect();
    let heading_starts: Vec<usize> = sections.iter().map(start_of).collect();
    let (mut parts, mut start, mut line) = (Vec::<Part>::new(), 0, first_line);
    for ((section, end), heading_start) in sections.into_iter().zip(ends).zip(heading_starts) {
        let end = end.max(start);
        let heading = section.heading.as_ref().map_or(start..start, |heading| {
            let last_line = lines::line_at(body, body[..heading.span.end].trim_end().len());
            heading_start.clamp(start, end)..(last_line.end + 1).clamp(start, end)
        });
        let parent = section.parent.filter(|parent| !parts[*parent].is_introduction());
        let mut key = parent.map_or(Vec::new(), |parent| parts[parent].key.clone());
        key.extend(
            section
                .heading
                .as_ref()
                .filter(|_| section.role == SectionRole::Text)
                .map(|heading| heading.text.to_lowercase()),
        );
        let first = line + body[start..heading.start].lines().count();
        parts.push(Part {
            version: Version {
                file: file.clone(),
                lines: (
                    first,
                    first + body[heading.start..end].trim_end().lines().count().saturating_sub(1),
                ),
            },
            comment: body[start..heading.start].into(),
            heading: body[heading.clone()].into(),
            level: section.heading.as_ref().map_or(0, |heading| heading.level),
            body: body[heading.end..end].into(),
            key,
            parent,
            section,
        });
        (start, line) = (end, line + body[start..end].matches('\n').count());
    }
    parts
}

fn title_position(parts: &[Part]) -> Option<usize> {
    parts.iter().position(|part| part.section.role == SectionRole::Title)
}

/// Returns the document's title, which is empty if it has none.
pub fn title_of(parts: &[Part]) -> &str {
    title_position(parts)
        .and_then(|index| parts[index].section.title())
        .unwrap_or_default()
}

/// Marks the parts that enclose a marked part, so that each keeps the headings above it.
fn with_enclosing(parts: &[Part], mut is_marked: Vec<bool>) -> Vec<bool> {
    for index in (0..parts.len()).rev() {
        if let Some(parent) = parts[index].parent.filter(|_| is_marked[index]) {
            is_marked[parent] = true;
        }
    }
    is_marked
}

/// Returns the text of the marked parts, under the headings above them.
pub fn excerpt(parts: &[Part], is_marked: &[bool]) -> String {
    let is_shown = with_enclosing(parts, is_marked.to_vec());
    let shown = parts
        .iter()
        .zip(is_marked)
        .zip(is_shown)
        .filter(|(_, is_shown)| *is_shown);
    joined(shown.map(|((part, is_marked), _)| {
        if *is_marked {
            part.text()
        } else {
            part.heading.clone() + "\n"
        }
    }))
}

/// Joins texts, adding a blank line where one does not end with it.
fn joined(texts: impl Iterator<Item = String>) -> String {
    let mut joined = String::new();
    for text in texts.filter(|text| !text.trim().is_empty()) {
        while !joined.is_empty() && !joined.ends_with("\n\n") {
            joined.push('\n');
        }
        joined.push_str(text.trim_start_matches('\n'));
    }
    text::trimmed(&joined)
}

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

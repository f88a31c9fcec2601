//! Finds the section that corresponds to a given section in the other snapshot.
//!
//! A `version` is 0 for the old snapshot and 1 for the new one, so `1 - version` is the other snapshot.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::SnapshotComparison;
use crate::analysis::compare::pairing::{Pairs, SectionPosition};
use crate::analysis::compare::texts::Text;
use crate::analysis::index::fingerprint::{self, Fingerprint, ParsedText};
use crate::model::{RealPath, Tool};
use crate::syntax::path;

/// The extensions of prose files. Text that moves to such a file is still in the project, even if no tool reads it.
const PROSE_EXTENSIONS: [&str; 5] = [".md", ".mdc", ".mdx", ".markdown", ".txt"];

/// A section of one of the comparison's texts.
#[derive(Clone)]
pub struct SectionRef {
    pub text: Rc<Text>,
    pub section: usize,
}

/// The old and the new version of each file that changed, with their sections paired.
pub struct SectionPairsAcrossSnapshots<'a> {
    revisions: &'a SnapshotComparison<'a>,
    /// Whether HTML comments count as text.
    keeps_comments: bool,
    /// The old and the new text of each changed file. A text is `None` if that snapshot lacks the file.
    changed: Vec<[Option<Rc<Text>>; 2]>,
    /// Indexes into `changed`, by the file's path after any rename.
    index_by_file: FxHashMap<RealPath, usize>,
    /// The pairs of an old section and the new section that corresponds to it, among the texts in `changed`.
    pairs: Pairs,
    /// For each snapshot, a few of the sections that have each section id, from any document.
    sections_by_id: [OnceCell<FxHashMap<u64, Vec<SectionRef>>>; 2],
}

impl SectionRef {
    pub fn parsed(&self) -> (&ParsedText, usize) {
        (self.text.parsed(), self.section)
    }

    /// Returns two hashes of the section's headings and text: without the document's title, and with it.
    pub fn ids_without_and_with_title(&self) -> [u64; 2] {
        let fingerprint = &self.text.fingerprints().sections[self.section];
        [fingerprint.id, fingerprint.id_with_title]
    }

    /// Whether the two sections have the same headings and text.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.ids_without_and_with_title()
            .iter()
            .any(|id| other.ids_without_and_with_title().contains(id))
    }
}

impl<'a> SectionPairsAcrossSnapshots<'a> {
    pub fn new(revisions: &'a SnapshotComparison, keeps_comments: bool) -> Self {
        let is_prose_or_document = |file: &&String| {
            PROSE_EXTENSIONS
                .iter()
                .any(|extension| path::ends_with_any_case(file, extension))
                || (0..2).any(|version| !revisions.documents_by_file(version).of_file(file).is_empty())
        };
        let mut by_file = BTreeMap::<RealPath, [Option<Rc<Text>>; 2]>::new();
        for file in revisions.changes.paths.iter().filter(is_prose_or_document) {
            for version in 0..2 {
                if let Some(text) = read(revisions, version, file, keeps_comments) {
                    let versions = by_file.entry(text.file.clone()).or_default();
                    versions[version] = Some(text);
                }
            }
        }
        by_file.retain(|_, [old, new]| {
            old.as_ref()
                .zip(new.as_ref())
                .is_none_or(|(old, new)| !Rc::ptr_eq(old, new))
        });
        let index_by_file = by_file.keys().cloned().zip(0..).collect();
        let changed: Vec<_> = by_file.into_values().collect();
        let parsed = changed
            .iter()
            .map(|texts| texts.each_ref().map(|text| text.as_deref().map(Text::parsed)));
        Self {
            pairs: Pairs::of(&parsed.collect::<Vec<_>>()),
            revisions,
            keeps_comments,
            changed,
            index_by_file,
            sections_by_id: Default::default(),
        }
    }

    pub fn has_changed(&self, text: &Text) -> bool {
        self.index_by_file.contains_key(&text.file)
    }

    /// Returns the section of the other snapshot that corresponds to `wanted`, which is in the snapshot `version`.
    pub fn partner(&self, version: usize, wanted: &SectionRef) -> Option<SectionRef> {
        let Some(&document) = self.index_by_file.get(&wanted.text.file) else {
            return Some(wanted.clone());
        };
        let paired_text = self.changed[document][version].as_ref()?;
        // Tools may disagree on where the front matter ends. `wanted` may then come from a different parse than the one
        // that was paired, so its section is looked up by id.
        let section = match Rc::ptr_eq(paired_text, &wanted.text) {
            true => wanted.section,
            false => paired_text
                .fingerprints()
                .find(wanted.ids_without_and_with_title()[0])?,
        };
        let other = self.pairs.partner(version, SectionPosition { document, section })?;
        Some(SectionRef {
            text: self.changed[other.document][1 - version].clone()?,
            section: other.section,
        })
    }

    /// Finds a section identical to `wanted` in any document of the snapshot `version`, preferring a document that
    /// `tool` discovers.
    pub fn find_identical_section(&self, version: usize, wanted: &SectionRef, tool: &Tool) -> Option<SectionRef> {
        /// The most sections kept for one id, since a section may be in every document.
        const MAX_SECTIONS_PER_ID: usize = 16;
        let documents_by_file = self.revisions.documents_by_file(version);
        // Headings without text are not indexed in the new snapshot. Deleting one is then reported as a removal, and
        // not as a move to another document that happens to have the same heading.
        let is_indexed = |fingerprint: &Fingerprint| {
            fingerprint.is_instruction_text() && (version == 0 || !fingerprint.is_only_heading)
        };
        let sections_by_id = self.sections_by_id[version].get_or_init(|| {
            let mut sections_by_id = FxHashMap::<u64, Vec<SectionRef>>::default();
            let files: BTreeSet<&RealPath> = documents_by_file.files().collect();
            let texts = files
                .into_iter()
                .filter_map(|file| read(self.revisions, version, file, self.keeps_comments));
            for text in texts {
                let sections = text.fingerprints().sections.iter().enumerate();
                for (section, fingerprint) in sections.filter(|(_, fingerprint)| is_indexed(fingerprint)) {
                    let with_same_id = sections_by_id.entry(fingerprint.id).or_default();
                    let text = text.clone();
                    with_same_id
                        .extend((with_same_id.len() < MAX_SECTIONS_PER_ID).then_some(SectionRef { text, section }));
                }
            }
            sections_by_id
        });
        let mut candidates = sections_by_id.get(&wanted.ids_without_and_with_title()[0])?.iter();
        let is_found_by_tool =
            |candidate: &&SectionRef| documents_by_file.for_tool(tool, &candidate.text.file).is_some();
        let has_same_file_name =
            |candidate: &&SectionRef| path::name(&candidate.text.file) == path::name(&wanted.text.file);
        let preferred = candidates
            .clone()
            .find(is_found_by_tool)
            .or_else(|| candidates.clone().find(has_same_file_name));
        preferred.or(candidates.next()).cloned()
    }
}

/// Reads a file of a snapshot. Returns `None` unless `file` is the real path of a file there.
fn read(revisions: &SnapshotComparison, version: usize, file: &str, keeps_comments: bool) -> Option<Rc<Text>> {
    let view = revisions.view(version);
    view.resolve_links(file)
        .ok()
        .filter(|location| location.real.as_str() == file)?;
    let documents = revisions.documents_by_file(version).of_file(file).iter();
    let start = documents.map(|document| fingerprint::reading_start(document)).max();
    let texts = &revisions.comparison.texts;
    Some(texts.get(ParsedText::read(view, file), start.unwrap_or(0), keeps_comments))
}

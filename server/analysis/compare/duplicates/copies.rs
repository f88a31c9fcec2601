//! Finds the lines in which two similar documents differ.
//!
//! A `copy_index` is 0 or 1, so `1 - copy_index` is the other document. A difference is accepted if a
//! `whichrules-ignore drift` comment covers it.

use std::rc::Rc;

use super::accepted::{has_ignore_drift_comment, sections_exempt_from_drift};
use crate::analysis::compare::hunks::{self, Hunk};
use crate::analysis::compare::pairing::{self, Pairs, SectionPosition};
use crate::analysis::index::fingerprint::{self, Excerpt, ParsedText};
use crate::analysis::index::generated;
use crate::db::View;
use crate::model::{Item, RealPath, Tool};
use crate::syntax::Span;
use crate::syntax::markdown::sections::{Options, SectionRole};

/// Two documents that resemble each other, but are not the same.
#[derive(Debug)]
pub struct DifferingCopies {
    /// The two documents, in byte order of their paths.
    pub documents: [RealPath; 2],
    /// The lines that differ. Never empty.
    pub hunks: Vec<Hunk>,
    /// The span to highlight in each document: its first differing line. If a document only lacks lines, this is the
    /// first line of the section that lacks them.
    pub first_differing_lines: [Span; 2],
    /// The index of the document that `sync` generated from the other, if any. The fix is then to run `sync` again.
    pub generated_copy_index: Option<usize>,
    /// The tools that load either document.
    pub tools: Vec<&'static Tool>,
    /// The tools that load both documents for one file.
    pub loaded_together: Vec<&'static Tool>,
}

impl DifferingCopies {
    /// Compares two rules or folder files. Returns `None` if they say the same, or a `whichrules-ignore drift` comment
    /// accepts their differences.
    pub fn of_rules(
        view: &View,
        files: [&RealPath; 2],
        tools: Vec<&'static Tool>,
        loaded_together: Vec<&'static Tool>,
    ) -> Option<Self> {
        let [one, other] = files.map(|file| fingerprint::of_file(view, file));
        let ids = [&one, &other].map(|text| text.sections.iter().filter(|section| section.is_instruction_text()));
        let [ids, other_ids] = ids.map(|sections| sections.map(|section| section.id));
        if ids.eq(other_ids) {
            return None;
        }
        let texts = files.map(|file| ParsedText::of_file(view, file));
        let accepted =
            [0, 1].map(|copy_index| sections_exempt_from_drift(view, files[copy_index], &[files[1 - copy_index]]));
        let is_accepted = |copy_index: usize, section: usize| {
            accepted[copy_index].contains(&texts[copy_index].fingerprints.sections[section].id)
        };
        let copies = Self::new(view, files, texts.each_ref(), &is_accepted, Vec::new())?;
        Some(Self {
            tools,
            loaded_together,
            ..copies
        })
    }

    /// Compares two skills. Returns `None` if they say the same, or their differences are accepted.
    ///
    /// Links are compared by their text and are not resolved, because each copy links to files in its own folder.
    pub fn of_skills(view: &View, skills: [&Item; 2], tools: Vec<&'static Tool>) -> Option<Self> {
        let files = skills.map(|skill| &skill.document.real);
        let sources = [view.text(files[0])?, view.text(files[1])?];
        if sources[0].text == sources[1].text || files.iter().any(|file| has_ignore_drift_comment(view, file)) {
            return None;
        }
        let texts = sources.map(|source| {
            let options = Options {
                file: &source.real,
                keeps_comments: false,
                normalise_link: &|_| None,
            };
            ParsedText::new(Rc::clone(&source), 0, &options)
        });
        let front_matter_lines = texts.each_ref().map(|text| {
            let front_matter = text
                .sections
                .iter()
                .position(|section| section.role == SectionRole::FrontMatter);
            front_matter.map_or_else(Vec::new, |section| hunks::all_lines((text, section)))
        });
        let [description_words, other_description_words] = skills.map(|skill| skill.description().split_whitespace());
        let front_matter_hunks = match description_words.eq(other_description_words) {
            true => Vec::new(),
            false => hunks::differing_lines(&front_matter_lines[0], &front_matter_lines[1]),
        };
        let copies = Self::new(view, files, texts.each_ref(), &|_, _| false, front_matter_hunks)?;
        Some(Self { tools, ..copies })
    }

    /// Compares two parsed documents, and leaves the lists of tools empty. Returns `None` if no line differs, or if one
    /// is an up-to-date generated copy of the other.
    ///
    /// `is_accepted` takes a copy index and a section index. `hunks` holds the differences that the caller already
    /// found.
    fn new(
        view: &View,
        files: [&RealPath; 2],
        texts: [&ParsedText; 2],
        is_accepted: &dyn Fn(usize, usize) -> bool,
        mut hunks: Vec<Hunk>,
    ) -> Option<Self> {
        if generated::is_current_copy(view, files) {
            return None;
        }
        let stale_copy =
            (0..2).find(|copy_index| generated::is_copy_of(view, files[*copy_index], files[1 - copy_index]));
        // A generated file may combine several sources. Sections from the other sources are not differences.
        let is_from_other_source = |copy_index: usize, section: usize| {
            let source = texts[copy_index].sections[section].copied_from_path.as_deref();
            stale_copy == Some(copy_index) && source.is_some_and(|source| source != files[1 - copy_index].as_str())
        };
        let (section_hunks, section_starts) = differing_lines(texts, &|copy_index, section| {
            is_accepted(copy_index, section) || is_from_other_source(copy_index, section)
        });
        hunks.extend(section_hunks);
        let first = [0, 1].map(|copy_index| {
            let first_line = hunks.iter().find_map(|hunk| hunk[copy_index].first());
            first_line.map_or(section_starts[copy_index].clone(), |line| line.span.clone())
        });
        (!hunks.is_empty()).then(|| Self {
            documents: files.map(RealPath::clone),
            hunks,
            first_differing_lines: first,
            generated_copy_index: stale_copy,
            tools: Vec::new(),
            loaded_together: Vec::new(),
        })
    }

    /// Returns the number of differing lines. A line that is worded differently in the two counts once.
    pub fn differing_line_count(&self) -> usize {
        hunks::count(&self.hunks)
    }
}

/// Returns the hunks, and for each text the first line of the first section that differs.
///
/// `is_skipped` takes a copy index and a section index.
fn differing_lines(texts: [&ParsedText; 2], is_skipped: &dyn Fn(usize, usize) -> bool) -> (Vec<Hunk>, [Span; 2]) {
    let excerpts = texts.map(|text| Excerpt {
        fingerprints: text.fingerprints.clone(),
        span: 0..usize::MAX,
    });
    // Front matter, imports, and a heading that only names the file are not compared.
    let compared_sections = [0, 1].map(|copy_index| {
        Vec::from_iter(
            excerpts[copy_index]
                .instruction_section_indexes()
                .filter(|section_index| !is_skipped(copy_index, *section_index)),
        )
    });
    let pairs = Pairs::of(&[texts.map(Some)]);
    // A section's partner is the corresponding section of the other copy.
    let partner = |copy_index: usize, section: usize| {
        Some(
            pairs
                .partner(copy_index, SectionPosition { document: 0, section })?
                .section,
        )
    };
    let (mut hunks, mut section_starts) = (Vec::<Hunk>::new(), None);
    for (copy_index, other_index) in [(0, 1), (1, 0)] {
        for &section in &compared_sections[copy_index] {
            let is_in_other_copy =
                |copy_index: usize, section| excerpts[1 - copy_index].covers_section(&excerpts[copy_index], section);
            match partner(copy_index, section) {
                Some(partner) if is_skipped(other_index, partner) => {}
                Some(partner) if copy_index == 0 && !(is_in_other_copy(0, section) && is_in_other_copy(1, partner)) => {
                    let versions = [(texts[0], section), (texts[1], partner)];
                    hunks.extend(hunks::between(versions));
                    section_starts.get_or_insert_with(|| versions.map(|version| hunks::first_line(version).span));
                }
                None if !is_in_other_copy(copy_index, section) => {
                    hunks.push_mut(Hunk::default())[copy_index] = hunks::all_lines((texts[copy_index], section));
                }
                _ => {}
            }
        }
    }
    let reordered_sections = pairing::reordered(texts, compared_sections);
    if reordered_sections.iter().any(|sections| !sections.is_empty()) {
        let first_lines = |copy_index: usize| {
            reordered_sections[copy_index]
                .iter()
                .map(move |section| hunks::first_line((texts[copy_index], *section)))
        };
        hunks.push([first_lines(0).collect(), first_lines(1).collect()]);
    }
    let last_section = |copy_index: usize| {
        let last = texts[copy_index].sections.len().checked_sub(1);
        last.map_or(0..0, |section| hunks::first_line((texts[copy_index], section)).span)
    };
    (hunks, section_starts.unwrap_or_else(|| [0, 1].map(last_section)))
}

//! Finds the lines in which two similar documents differ.

use std::rc::Rc;

use super::accepted::{accepted_sections, has_marker};
use crate::analysis::compare::hunks::{self, Hunk};
use crate::analysis::compare::pairing::{self, Pairs, Place};
use crate::analysis::index::fingerprint::{self, Excerpt, ParsedText};
use crate::analysis::index::generated;
use crate::db::View;
use crate::model::{Item, RealPath, Tool};
use crate::syntax::Span;
use crate::syntax::markdown::sections::{Options, Role};

/// Two documents that resemble each other, but are not the same.
#[derive(Debug)]
pub struct Copies {
    /// The two documents, in byte order of their paths.
    pub documents: [RealPath; 2],
    /// The lines that differ. Never empty.
    pub hunks: Vec<Hunk>,
    /// The first differing line of each document, or else the start of the section that lacks some lines.
    pub first: [Span; 2],
    /// The index of the document that `sync` generated from the other, if any. The fix is then to run `sync` again.
    pub stale_copy: Option<usize>,
    /// The tools that load either document.
    pub tools: Vec<&'static Tool>,
    /// The tools that load both documents for one file.
    pub loaded_together: Vec<&'static Tool>,
}

impl Copies {
    /// Compares two rules or folder files. Returns `None` if they say the same, or a `whichrules-ignore drift` comment
    /// accepts their differences.
    pub fn of_rules(
        view: &View,
        files: [&RealPath; 2],
        tools: Vec<&'static Tool>,
        loaded_together: Vec<&'static Tool>,
    ) -> Option<Self> {
        let [one, other] = files.map(|file| fingerprint::of_file(view, file));
        let ids = [&one, &other].map(|text| text.sections.iter().filter(|section| section.is_rule()));
        let [ids, other_ids] = ids.map(|sections| sections.map(|section| section.id));
        if ids.eq(other_ids) {
            return None;
        }
        let texts = files.map(|file| ParsedText::of_file(view, file));
        let accepted = [0, 1].map(|copy_index| accepted_sections(view, files[copy_index], &[files[1 - copy_index]]));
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
    /// Their links point into their own folders, and so are compared as written.
    pub fn of_skills(view: &View, skills: [&Item; 2], tools: Vec<&'static Tool>) -> Option<Self> {
        let files = skills.map(|skill| &skill.document.real);
        let sources = [view.text(files[0])?, view.text(files[1])?];
        if sources[0].text == sources[1].text || files.iter().any(|file| has_marker(view, file)) {
            return None;
        }
        let texts = sources.map(|source| {
            let options = Options {
                file: &source.real,
                keeps_comments: false,
                resolve: &|_| None,
            };
            ParsedText::new(Rc::clone(&source), 0, &options)
        });
        let headers = texts.each_ref().map(|text| {
            let header = text
                .sections
                .iter()
                .position(|section| section.role == Role::FrontMatter);
            header.map_or_else(Vec::new, |section| hunks::all_lines((text, section)))
        });
        let [one, other] = skills.map(|skill| skill.description().split_whitespace());
        let in_headers = match one.eq(other) {
            true => Vec::new(),
            false => hunks::differing_lines(&headers[0], &headers[1]),
        };
        let copies = Self::new(view, files, texts.each_ref(), &|_, _| false, in_headers)?;
        Some(Self { tools, ..copies })
    }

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
            let source = texts[copy_index].sections[section].source.as_deref();
            stale_copy == Some(copy_index) && source.is_some_and(|source| source != files[1 - copy_index].as_str())
        };
        let (found, section_starts) = differing_lines(texts, &|copy_index, section| {
            is_accepted(copy_index, section) || is_from_other_source(copy_index, section)
        });
        hunks.extend(found);
        let first = [0, 1].map(|copy_index| {
            let first_line = hunks.iter().find_map(|hunk| hunk[copy_index].first());
            first_line.map_or(section_starts[copy_index].clone(), |line| line.span.clone())
        });
        (!hunks.is_empty()).then(|| Self {
            documents: files.map(RealPath::clone),
            hunks,
            first,
            stale_copy,
            tools: Vec::new(),
            loaded_together: Vec::new(),
        })
    }

    /// Returns the number of differing lines. A line that is worded differently in the two counts once.
    pub fn line_count(&self) -> usize {
        hunks::count(&self.hunks)
    }
}

/// Returns the hunks, and for each text the first line of the first section that differs.
fn differing_lines(texts: [&ParsedText; 2], is_skipped: &dyn Fn(usize, usize) -> bool) -> (Vec<Hunk>, [Span; 2]) {
    let excerpts = texts.map(|text| Excerpt {
        fingerprints: text.fingerprints.clone(),
        span: 0..usize::MAX,
    });
    let compared = [0, 1]
        .map(|copy_index| Vec::from_iter(excerpts[copy_index].rules().filter(|own| !is_skipped(copy_index, *own))));
    let pairs = Pairs::of(&[texts.map(Some)]);
    let partner =
        |copy_index: usize, section: usize| Some(pairs.partner(copy_index, Place { document: 0, section })?.section);
    let (mut hunks, mut starts) = (Vec::<Hunk>::new(), None);
    for (copy_index, other) in [(0, 1), (1, 0)] {
        for &section in &compared[copy_index] {
            let is_held = |copy_index: usize, section| excerpts[1 - copy_index].holds(&excerpts[copy_index], section);
            match partner(copy_index, section) {
                Some(partner) if is_skipped(other, partner) => {}
                Some(partner) if copy_index == 0 && !(is_held(0, section) && is_held(1, partner)) => {
                    let versions = [(texts[0], section), (texts[1], partner)];
                    hunks.extend(hunks::between(versions));
                    starts.get_or_insert_with(|| versions.map(|version| hunks::first_line(version).span));
                }
                None if !is_held(copy_index, section) => {
                    hunks.push_mut(Hunk::default())[copy_index] = hunks::all_lines((texts[copy_index], section));
                }
                _ => {}
            }
        }
    }
    let moved = pairing::reordered(texts, compared);
    if moved.iter().any(|sections| !sections.is_empty()) {
        let first_lines = |copy_index: usize| {
            moved[copy_index]
                .iter()
                .map(move |section| hunks::first_line((texts[copy_index], *section)))
        };
        hunks.push([first_lines(0).collect(), first_lines(1).collect()]);
    }
    let last_section = |copy_index: usize| {
        let last = texts[copy_index].sections.len().checked_sub(1);
        last.map_or(0..0, |section| hunks::first_line((texts[copy_index], section)).span)
    };
    (hunks, starts.unwrap_or_else(|| [0, 1].map(last_section)))
}

//! Caches the texts of a comparison, so that a text shared by several tools or both snapshots is parsed once.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::analysis::index::fingerprint::{self, Fingerprints, ParsedText, link_target};
use crate::db::View;
use crate::model::{RealPath, Source};
use crate::syntax::markdown::links::Link;
use crate::syntax::markdown::sections::Options;

/// The two snapshots of a comparison, which may be the same one.
struct Snapshots {
    /// The old snapshot and the new one.
    views: [Rc<View>; 2],
    /// Maps a renamed file's old path to its new one.
    renames: BTreeMap<String, String>,
}

/// An interner that holds one [`Text`] for each distinct text.
pub struct Texts {
    snapshots: Rc<Snapshots>,
    /// The texts seen so far, by [`Text::file`].
    texts_by_file: RefCell<FxHashMap<RealPath, Vec<Rc<Text>>>>,
    /// The number of texts so far, which becomes the [`Text::id`] of the next one.
    count: Cell<usize>,
}

/// One version of a file, parsed from one start offset, either with or without its comments.
pub struct Text {
    /// An id that is unique among the texts of the comparison.
    pub id: usize,
    /// The file's path, which for a renamed file is the path after the rename.
    pub file: RealPath,
    /// The path that the text's links are relative to.
    link_base: RealPath,
    source: Rc<Source>,
    /// The byte offset at which parsing starts.
    start: usize,
    /// Whether HTML comments count as text.
    keeps_comments: bool,
    snapshots: Rc<Snapshots>,
    fingerprints: OnceCell<Rc<Fingerprints>>,
    parsed: OnceCell<ParsedText>,
}

impl Texts {
    pub fn new(before: &Rc<View>, after: &Rc<View>, renames: BTreeMap<String, String>) -> Self {
        let views = [before.clone(), after.clone()];
        Self {
            snapshots: Rc::new(Snapshots { views, renames }),
            texts_by_file: RefCell::default(),
            count: Cell::default(),
        }
    }

    /// Returns the old snapshot if `is_before` is set, and otherwise the new one.
    pub fn view(&self, is_before: bool) -> &Rc<View> {
        &self.snapshots.views[usize::from(!is_before)]
    }

    /// Returns the shared [`Text`] for `source`, read from the offset `start`.
    pub fn get(&self, source: Rc<Source>, start: usize, keeps_comments: bool) -> Rc<Text> {
        let keeps_comments = keeps_comments && source.text.contains("<!--");
        let renamed = self.snapshots.renames.get(source.real.as_str());
        let file = renamed.map_or_else(|| source.real.clone(), |new| RealPath::from_already_resolved(new));
        let mut texts_by_file = self.texts_by_file.borrow_mut();
        let versions = texts_by_file.entry(file.clone()).or_default();
        let is_same = |text: &&Rc<Text>| {
            (text.start, text.keeps_comments) == (start, keeps_comments)
                && (Rc::ptr_eq(&text.source, &source) || text.source.text == source.text)
        };
        if let Some(text) = versions.iter().find(is_same) {
            return text.clone();
        }
        let text = Text {
            id: self.count.replace(self.count.get() + 1),
            file,
            link_base: source.real.clone(),
            source,
            start,
            keeps_comments,
            snapshots: self.snapshots.clone(),
            fingerprints: OnceCell::new(),
            parsed: OnceCell::new(),
        };
        versions.push_mut(Rc::new(text)).clone()
    }
}

impl Text {
    /// Returns the hashes that identify the text's sections.
    pub fn fingerprints(&self) -> &Rc<Fingerprints> {
        self.fingerprints.get_or_init(|| {
            let [before, after] = &self.snapshots.views;
            let can_use_view_cache = Rc::ptr_eq(before, after) && self.start == 0 && !self.keeps_comments;
            match self.parsed.get() {
                Some(parsed) => parsed.fingerprints.clone(),
                None if can_use_view_cache => fingerprint::of_file(after, &self.link_base),
                None => self.parse().fingerprints,
            }
        })
    }

    pub fn parsed(&self) -> &ParsedText {
        self.parsed.get_or_init(|| self.parse())
    }

    /// Parses the text, resolving links in the same way for both snapshots.
    ///
    /// A section thus stays the same when the files that it names are added, deleted or moved.
    fn parse(&self) -> ParsedText {
        let Snapshots { views, renames } = &*self.snapshots;
        let exists = |file: &str| views.iter().any(|view| view.has(file));
        let resolve = |link: &Link| {
            let mut target = link_target(&self.link_base, link, &exists)?;
            target.file = renames.get(&target.file).cloned().unwrap_or(target.file);
            Some(target.canonical_destination(link))
        };
        let options = Options {
            file: &self.link_base,
            keeps_comments: self.keeps_comments,
            normalise_link: &resolve,
        };
        ParsedText::new(self.source.clone(), self.start, &options)
    }
}

//! The passages of either side, kept the same while the files that they link to are renamed, or their own document is.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::analysis::passages;
use crate::model::{RealPath, Source};
use crate::project::View;
use crate::syntax::passages::Passage;

/// One text of a file, from an offset, with or without its comments.
struct Cut {
    source: Rc<Source>,
    manner: (usize, bool),
    passages: Rc<[Passage]>,
}

/// A text that is the same for several tools, or on both sides, is cut once.
pub struct Passages {
    /// From a file's path on the first side to that on the second.
    pub renames: BTreeMap<String, String>,
    second: Rc<View>,
    known: RefCell<FxHashMap<RealPath, Vec<Cut>>>,
}

impl Passages {
    pub fn new(second: &Rc<View>, renames: BTreeMap<String, String>) -> Rc<Self> {
        Rc::new(Self {
            renames,
            second: second.clone(),
            known: RefCell::default(),
        })
    }

    pub fn of(&self, source: &Rc<Source>, start: usize, removes_comments: bool) -> Rc<[Passage]> {
        let manner = (start, removes_comments && source.text.contains("<!--"));
        let mut known = self.known.borrow_mut();
        let cuts = known.entry(source.real.clone()).or_default();
        let is_same = |cut: &&Cut| cut.manner == manner && (Rc::ptr_eq(&cut.source, source) || cut.source == *source);
        if let Some(cut) = cuts.iter().find(is_same) {
            return cut.passages.clone();
        }
        let passages = passages::in_text(&source.text, start, manner.1, &|link| self.resolve(&source.real, link));
        let cut = Cut {
            source: source.clone(),
            manner,
            passages: passages.into(),
        };
        cuts.push_mut(cut).passages.clone()
    }

    /// Where a link in `document`, on either side, leads on the second.
    fn resolve(&self, document: &str, link: &str) -> String {
        let has_link = |new: &&String| self.second.looks_like(new, |text| text.contains(&format!("({link}")));
        let home = self.renames.get(document).filter(has_link);
        let target = passages::resolved(home.map_or(document, String::as_str), link);
        let (file, fragment) = target.split_at(target.find('#').unwrap_or(target.len()));
        match file.strip_prefix('/').and_then(|file| self.renames.get(file)) {
            Some(new) => format!("/{new}{fragment}"),
            None => target,
        }
    }
}

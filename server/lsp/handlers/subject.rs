//! The file that a request is about, and the memory of a request that takes several steps.

use std::rc::{Rc, Weak};
use std::time::{Duration, Instant};

use tower_lsp_server::ls_types::{Position, Uri};

use crate::analysis::answer::Answer;
use crate::analysis::index::inventory;
use crate::db::View;
use crate::lsp::capabilities::Abilities;
use crate::lsp::convert::Positions;
use crate::lsp::project::Project;
use crate::model::{Catalog, Filters, NamedPath, Source, Target};
use crate::render::markdown;
use crate::render::page::Block;
use crate::tools::Loader;

pub struct Subject<'a> {
    pub project: &'a mut Project,
    pub target: Target,
    pub uri: &'a Uri,
    pub abilities: Abilities,
    pub agent: Option<&'static dyn Loader>,
    /// Those of its workspace folder, where that has tools of its own.
    pub tools: Option<Vec<&'static str>>,
}

impl Subject<'_> {
    pub fn view(&self) -> &Rc<View> {
        &self.project.view
    }

    pub fn filters(&self) -> Filters {
        Filters {
            tools: self
                .agent
                .map(|agent| vec![agent.tool().id])
                .or_else(|| self.tools.clone()),
            is_personal: self.view().personal().is_some(),
            ..Filters::default()
        }
    }

    pub fn answer(&mut self) -> Rc<Answer> {
        let filters = self.filters();
        self.project.answer(&self.target, filters)
    }

    pub fn catalogs(&mut self, answer: &Rc<Answer>) -> Rc<[Catalog]> {
        let filters = self.filters();
        self.project.catalogs(answer, &filters)
    }

    pub fn positions<'a>(&self, source: &'a Source) -> Positions<'a> {
        Positions::new(self.view(), &source.real, &source.text, self.abilities.unit)
    }

    /// The document's path, and the byte offset of a position in it. A source file's text is never copied.
    pub fn cursor(&self, position: Position) -> Option<(NamedPath, usize)> {
        let document = inventory::documents_at(self.view(), &self.target.path)
            .into_iter()
            .next()?;
        let positions = Positions::new(self.view(), &document.real, document.text(), self.abilities.unit);
        Some((document.path.clone(), positions.offset(position)))
    }

    /// With links into the project.
    pub fn markdown(&self, page: &[Block]) -> String {
        markdown::write(page, &|path, line| self.project.link(path, line))
    }
}

/// What a request keeps between its steps.
pub struct Progress<T> {
    started: Instant,
    /// With the view and the revision for which it holds.
    kept: Option<(Weak<View>, u64, Option<T>)>,
}

impl<T> Default for Progress<T> {
    fn default() -> Self {
        Self {
            started: Instant::now(),
            kept: None,
        }
    }
}

impl<T> Progress<T> {
    /// A small project is walked within this. In a large one the answer goes out without what needs the walk.
    const PATIENCE: Duration = Duration::from_millis(25);

    /// Empty at first, and again whenever the project has changed.
    pub fn kept_for(&mut self, view: &Rc<View>) -> &mut Option<T> {
        let (own, revision) = (Rc::downgrade(view), view.revision());
        self.kept
            .take_if(|(known, then, _)| !known.ptr_eq(&own) || *then != revision);
        &mut self.kept.get_or_insert((own, revision, None)).2
    }

    pub fn is_overdue(&self) -> bool {
        self.started.elapsed() > Self::PATIENCE
    }
}

//! How many files each open document governs, counted in the background.

use std::time::Instant;

use crate::analysis::governed::Search;
use crate::project::View;

#[derive(Default)]
pub struct Counts(Vec<Count>);

struct Count {
    document: String,
    revision: u64,
    search: Option<Search>,
    /// The last finished count, which a lens shows until the next.
    known: Option<usize>,
}

impl Counts {
    const MOST_KEPT: usize = 16;

    /// Starts counting if need be, and goes on until `deadline` only where there is no earlier count to show.
    pub fn get(&mut self, view: &View, document: &str, deadline: Instant) -> Option<usize> {
        let earlier = self.0.iter().position(|count| count.document == document).map(|at| self.0.remove(at));
        let mut count = match earlier {
            Some(count) if count.revision == view.revision() => count,
            stale => Count {
                document: document.into(),
                revision: view.revision(),
                search: Search::new(view, document, 0),
                known: stale.and_then(|count| count.known),
            },
        };
        count.advance(
            view,
            if count.known.is_none() { deadline } else { Instant::now() + super::workspace::BACKGROUND_STEP },
        );
        self.0.truncate(Self::MOST_KEPT);
        self.0.insert_mut(0, count).known
    }

    pub fn known(&self, document: &str) -> Option<usize> {
        self.0.iter().find(|count| count.document == document)?.known
    }

    pub fn is_busy(&self) -> bool {
        self.0.iter().any(|count| count.search.is_some())
    }

    /// Says whether a count came out otherwise than its lens shows.
    pub fn step(&mut self, view: &View, deadline: Instant) -> bool {
        self.0.iter_mut().find(|count| count.search.is_some()).is_some_and(|count| count.advance(view, deadline))
    }
}

impl Count {
    fn advance(&mut self, view: &View, deadline: Instant) -> bool {
        // The change that outdated it has the lens asked for again.
        self.search.take_if(|_| self.revision != view.revision());
        self.search.iter_mut().for_each(|search| search.run(view, || Instant::now() < deadline));
        self.search
            .take_if(|search| search.is_done())
            .is_some_and(|search| self.known.replace(search.count) != Some(search.count))
    }
}

//! How many files each document with a lens governs. A count that takes long is finished in the background.

use crate::analysis::governed::{self, Tally};
use crate::model::RealPath;
use crate::project::{Pace, Paused, View};

/// The most recently asked for first.
#[derive(Default)]
pub struct Counts(Vec<Count>);

struct Count {
    document: RealPath,
    /// The last finished count, which a lens shows until the next.
    known: Option<Tally>,
    is_owed: bool,
}

impl Counts {
    const MOST_KEPT: usize = 16;

    /// Gives the earlier count, if there is one, in place of pausing. Whoever stops asking is told by [`Self::step`].
    pub fn get(&mut self, view: &View, document: &RealPath, pace: &Pace) -> Result<Tally, Paused> {
        let earlier = self
            .0
            .iter()
            .position(|count| count.document == *document)
            .and_then(|at| self.0.remove(at).known);
        let fresh = governed::count(view, document, pace).ok();
        let (is_owed, known) = (fresh.is_none(), fresh.or(earlier));
        self.0.insert(
            0,
            Count {
                document: document.clone(),
                known: known.clone(),
                is_owed,
            },
        );
        self.0.truncate(Self::MOST_KEPT);
        known.ok_or(Paused)
    }

    pub fn is_busy(&self) -> bool {
        self.0.iter().any(|count| count.is_owed)
    }

    /// Says whether a count came out otherwise than its lens shows.
    pub fn step(&mut self, view: &View, pace: &Pace) -> bool {
        let Some(count) = self.0.iter_mut().find(|count| count.is_owed) else {
            return false;
        };
        let Ok(fresh) = governed::count(view, &count.document, pace) else {
            return false;
        };
        count.is_owed = false;
        count.known.replace(fresh.clone()) != Some(fresh)
    }
}

//! How many files each document with a lens governs. A count that takes long is finished in the background.

use crate::analysis::report::governed::{self, Tally};
use crate::db::{Pace, Paused, View};
use crate::model::{RealPath, Tool};

/// The most recently asked for first.
#[derive(Default)]
pub struct Counts(Vec<Count>);

struct Count {
    document: RealPath,
    agent: Option<&'static Tool>,
    /// The last finished count, which a lens shows until the next.
    known: Option<Tally>,
    is_pending: bool,
}

fn tally(view: &View, document: &RealPath, agent: Option<&'static Tool>, pace: &Pace) -> Result<Tally, Paused> {
    match agent {
        Some(agent) => governed::count_for(view, agent, document, pace),
        None => governed::count(view, document, pace),
    }
}

impl Counts {
    const MOST_KEPT: usize = 16;

    /// Gives the earlier count, if there is one, in place of pausing. Whoever stops asking is told by [`Self::step`].
    pub fn get(
        &mut self,
        view: &View,
        document: &RealPath,
        agent: Option<&'static Tool>,
        pace: &Pace,
    ) -> Result<Tally, Paused> {
        let earlier = self
            .0
            .iter()
            .position(|count| count.document == *document && count.agent == agent)
            .and_then(|at| self.0.remove(at).known);
        let fresh = tally(view, document, agent, pace).ok();
        let (is_pending, known) = (fresh.is_none(), fresh.or(earlier));
        self.0.insert(
            0,
            Count {
                document: document.clone(),
                agent,
                known: known.clone(),
                is_pending,
            },
        );
        self.0.truncate(Self::MOST_KEPT);
        known.ok_or(Paused)
    }

    pub fn is_busy(&self) -> bool {
        self.0.iter().any(|count| count.is_pending)
    }

    /// Says whether a count came out otherwise than its lens shows.
    pub fn step(&mut self, view: &View, pace: &Pace) -> bool {
        let Some(count) = self.0.iter_mut().find(|count| count.is_pending) else {
            return false;
        };
        let Ok(fresh) = tally(view, &count.document, count.agent, pace) else {
            return false;
        };
        count.is_pending = false;
        count.known.replace(fresh.clone()) != Some(fresh)
    }
}

//! Lets long work give way. It keeps its progress in the view's memory, and is simply called again.

use std::cell::Cell;
use std::time::{Duration, Instant};

use super::View;

/// The work is not finished, and calling it again goes on from here.
#[derive(Debug, PartialEq)]
pub struct Paused;

pub struct Pace {
    deadline: Option<Instant>,
    /// How much the view had computed at the last look at the clock.
    computed: Cell<Option<u64>>,
}

impl Pace {
    pub fn for_moment(moment: Duration) -> Self {
        Self {
            deadline: Some(Instant::now() + moment),
            computed: Cell::default(),
        }
    }

    /// Runs the work to its end.
    pub fn finish<T>(mut work: impl FnMut(&Pace) -> Result<T, Paused>) -> T {
        let unhurried = Self {
            deadline: None,
            computed: Cell::default(),
        };
        loop {
            if let Ok(result) = work(&unhurried) {
                return result;
            }
        }
    }

    pub fn is_unhurried(&self) -> bool {
        self.deadline.is_none()
    }

    /// For work that keeps its own place.
    pub fn check(&self) -> Result<(), Paused> {
        if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            Err(Paused)
        } else {
            Ok(())
        }
    }

    /// For work that starts over and finds its earlier steps remembered. It pauses only after something new was
    /// computed, so every call gets further.
    pub fn check_after(&self, view: &View) -> Result<(), Paused> {
        let now = view.computed();
        if self.computed.replace(Some(now)).is_some_and(|earlier| earlier != now) {
            self.check()
        } else {
            Ok(())
        }
    }
}

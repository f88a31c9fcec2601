//! The user's own files in the server. All projects share one view of them.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::rc::Rc;

use crate::db::Personal;
use crate::host::AccessLog;

#[derive(Default)]
pub struct UserFiles {
    pub personal: Option<Rc<Personal>>,
    /// What has been read there and is not watched yet.
    pub accesses: AccessLog,
    revision: u64,
}

impl UserFiles {
    pub fn new(is_on: bool) -> Self {
        let accesses = AccessLog::default();
        let personal = is_on
            .then(|| Personal::of_this_process(Some(accesses.clone())))
            .flatten();
        Self {
            personal,
            accesses,
            revision: 0,
        }
    }

    pub fn apply_changes(&self, changed: &BTreeSet<PathBuf>) {
        if let Some(personal) = &self.personal {
            personal.apply_changes(changed);
        }
    }

    pub fn reload(&self) {
        if let Some(personal) = &self.personal {
            personal.disk.refresh_all();
        }
    }

    /// Whether an answer may differ since this was last asked.
    pub fn has_changed(&mut self) -> bool {
        let now = self.personal.as_ref().map_or(0, |personal| personal.disk.revision());
        std::mem::replace(&mut self.revision, now) != now
    }
}

//! The agent that the user answers for. It decides no diagnostic.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::model::words::{code, names};
use crate::tools::{self, Loader};

#[derive(Default)]
pub struct ChosenAgents {
    /// By a project's canonical root, or under `None` for every other. A value of `None` stands for all agents.
    by_root: BTreeMap<Option<PathBuf>, Option<&'static dyn Loader>>,
}

impl ChosenAgents {
    pub fn choose(&mut self, root: Option<PathBuf>, id: Option<&str>) -> Result<(), String> {
        let unknown = |id| {
            format!(
                "{} is no agent that whichrules knows: choose {}.",
                code(id),
                names(tools::ids(), "or")
            )
        };
        let agent = id.map(|id| tools::by_id(id).ok_or_else(|| unknown(id))).transpose()?;
        self.by_root.insert(root, agent);
        Ok(())
    }

    /// `setting` holds until the client has made a choice.
    pub fn at(&self, root: &Path, setting: Option<&str>) -> Option<&'static dyn Loader> {
        let choice = self
            .by_root
            .get(&Some(root.to_owned()))
            .or_else(|| self.by_root.get(&None));
        choice.copied().unwrap_or_else(|| tools::by_id(setting?))
    }
}

//! Tracks the agent that the user has chosen to see rules for. The choice does not affect diagnostics.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::model::words::{code, series_in_backticks};
use crate::tools::{self, Loader};

/// The agent that the client has chosen for each project.
#[derive(Default)]
pub struct ChosenAgents {
    /// The choices by canonical project root. The key `None` is the default, and the value `None` means all agents.
    by_root: BTreeMap<Option<PathBuf>, Option<&'static dyn Loader>>,
}

impl ChosenAgents {
    /// Records a choice for the project at `root`, or the default if `root` is `None`. Fails for an unknown id.
    pub fn choose(&mut self, root: Option<PathBuf>, id: Option<&str>) -> Result<(), String> {
        let unknown_agent_error = |id| {
            format!(
                "{} is not an agent that whichrules knows: choose {}.",
                code(id),
                series_in_backticks(tools::all_ids(), "or")
            )
        };
        let agent = id
            .map(|id| tools::by_id(id).ok_or_else(|| unknown_agent_error(id)))
            .transpose()?;
        self.by_root.insert(root, agent);
        Ok(())
    }

    /// Returns the agent for the project at `root`, or `None` for all agents. `setting` is the value of the `agent`
    /// setting, which applies until the client makes a choice.
    pub fn agent_for(&self, root: &Path, setting: Option<&str>) -> Option<&'static dyn Loader> {
        let choice = self
            .by_root
            .get(&Some(root.to_owned()))
            .or_else(|| self.by_root.get(&None));
        choice.copied().unwrap_or_else(|| tools::by_id(setting?))
    }
}

/// What can be said of a tool without looking at a project.
#[derive(Debug)]
pub struct Tool {
    /// As given to `--tool`.
    pub id: &'static str,
    /// As it starts a sentence.
    pub name: &'static str,
    /// The version or source that its loader follows.
    pub models: &'static str,
    pub evidence: Evidence,
    /// When an edit to one of its documents takes effect.
    pub edits: &'static str,
    /// It also reads user-level or managed files, which we do only when asked.
    pub reads_beyond_project: bool,
    /// It removes HTML comments that stand by themselves before the model sees the text.
    pub removes_comments: bool,
}

/// How a tool's model is known, from the surest.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Evidence {
    /// Its chains are compared with the real program.
    Run,
    Source,
    Documentation,
    /// From users alone, so none of its findings is more than a hint.
    Reports,
}

impl Evidence {
    pub fn name(self) -> &'static str {
        match self {
            Self::Run => "run",
            Self::Source => "source",
            Self::Documentation => "documentation",
            Self::Reports => "reports",
        }
    }
}

impl PartialEq for Tool {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

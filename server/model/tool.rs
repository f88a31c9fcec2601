//! Static facts about each supported tool.

/// The facts about a tool that do not depend on a project.
#[derive(Debug)]
pub struct Tool {
    /// The id that `--tool` accepts.
    pub id: &'static str,
    /// The display name, as written at the start of a sentence.
    pub name: &'static str,
    /// A description of the version or documentation of the tool on which our model of its loading is based.
    pub modelled_version: &'static str,
    pub evidence: Evidence,
    /// A sentence for users that says when an edit to one of the tool's documents takes effect.
    pub when_edits_apply: &'static str,
    /// Whether the tool also reads the user's or an administrator's files outside the project. We read those files only
    /// when the user asks for it.
    pub reads_beyond_project: bool,
    /// Whether the tool removes block-level HTML comments before the model sees the text.
    pub removes_comments: bool,
}

/// The evidence for our model of a tool, ordered from the most reliable.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Evidence {
    /// The tool's chains are compared with those of the real program.
    ComparedWithRealProgram,
    /// Our model follows the tool's source code.
    Source,
    /// Our model follows the tool's documentation.
    Documentation,
    /// Users' reports are the only evidence, so no finding for the tool is more than a hint.
    Reports,
}

impl Evidence {
    pub fn name(self) -> &'static str {
        match self {
            Self::ComparedWithRealProgram => "run",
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

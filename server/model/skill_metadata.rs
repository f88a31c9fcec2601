//! The metadata of a skill, a command or a sub-agent.

/// What a tool reads from the front matter of a skill, a command or a sub-agent.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SkillMetadata {
    pub name: String,
    /// The path of the skill, command or sub-agent, relative to the directory in which the tool looks for such files.
    pub relative_path: String,
    pub description: String,
    /// Whether this is a sub-agent that starts with no rule documents.
    pub omits_documents: bool,
    /// Whether this is a sub-agent to which no skills are listed.
    pub omits_skills: bool,
}

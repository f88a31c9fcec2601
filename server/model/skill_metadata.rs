//! The metadata of a skill, a command or a sub-agent.

/// What a tool makes of the header of a skill, a command or a sub-agent.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SkillMetadata {
    pub name: String,
    /// Its path in its folder of skills, commands or agents.
    pub place: String,
    pub description: String,
    /// A sub-agent that starts with no rule document.
    pub omits_documents: bool,
    /// A sub-agent that is told of no skill.
    pub omits_skills: bool,
}

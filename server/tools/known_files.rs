//! The files and settings that agents use, other than the documents that whichrules models.
//!
//! These tables let a report tell a file that has another purpose from a mistake, and name what an answer leaves out.

use crate::syntax::path;

/// Files and folders that give an agent or a bot instructions, and that whichrules does not model. Each path is
/// relative to a project folder, and comes with a phrase that names what it holds.
pub const UNMODELLED_PATHS: &[(&str, &str)] = &[
    (".mcp.json", "the instructions of MCP servers"),
    (".claude/output-styles", "Claude Code's output styles"),
    (".github/prompts", "Copilot's prompt files"),
    (".github/chatmodes", "Copilot's chat modes"),
    (".github/hooks", "Copilot's hooks"),
    (
        ".github/git-commit-instructions.md",
        "Copilot's instructions for commit messages",
    ),
    (".cursor/commands", "Cursor's commands"),
    (".gemini/commands", "Gemini CLI's commands"),
    (".gemini/extensions", "Gemini CLI's extensions"),
    (".gemini/system.md", "Gemini CLI's system prompt"),
    (".opencode/command", "OpenCode's commands"),
    (".opencode/commands", "OpenCode's commands"),
    (".opencode/mode", "OpenCode's modes"),
    (".opencode/modes", "OpenCode's modes"),
    (".clinerules/workflows", "Cline's workflows"),
    (".cline/workflows", "Cline's workflows"),
    (".qwen/agents", "Qwen Code's sub-agents"),
    (".qwen/commands", "Qwen Code's commands"),
    (".qwen/skills", "Qwen Code's skills"),
    (".pi/prompts", "pi's prompts"),
    (".pi/skills", "pi's skills"),
    (".agent/skills", "Antigravity's skills"),
    (".agent/workflows", "Antigravity's workflows"),
    (".agents/workflows", "Antigravity's workflows"),
    (".kiro/agents", "Kiro's agents"),
    (".kiro/hooks", "Kiro's hooks"),
    (".kiro/prompts", "Kiro's prompts"),
    (".kiro/skills", "Kiro's skills"),
    (".windsurf/skills", "Windsurf's skills"),
    (".windsurf/workflows", "Windsurf's workflows"),
    (".devin/skills", "Windsurf's skills"),
    (".junie/agents", "Junie's sub-agents"),
    (".junie/commands", "Junie's commands"),
    (".junie/skills", "Junie's skills"),
    (".cursor/BUGBOT.md", "a review bot's rules"),
    (".gemini/styleguide.md", "a review bot's rules"),
    (".coderabbit.yaml", "a review bot's rules"),
    (".coderabbit.yml", "a review bot's rules"),
    (".greptile", "a review bot's rules"),
    ("greptile.json", "a review bot's rules"),
    (".pr_agent.toml", "a review bot's rules"),
    ("REVIEW.md", "a review bot's rules"),
    (".aiassistant", "another agent's rules"),
    (".aider.conf.yml", "another agent's rules"),
    (".amazonq", "another agent's rules"),
    (".augment", "another agent's rules"),
    (".continue", "another agent's rules"),
    (".factory", "another agent's rules"),
    (".goosehints", "another agent's rules"),
    (".kilocode", "another agent's rules"),
    (".openhands", "another agent's rules"),
    (".roo", "another agent's rules"),
    (".roorules", "another agent's rules"),
    (".trae", "another agent's rules"),
    ("WARP.md", "another agent's rules"),
];

/// Settings that give an agent instructions, and that whichrules does not model. Each row has the settings file, the
/// dotted key, and a phrase that names what the setting adds.
pub const UNMODELLED_SETTINGS: &[(&str, &str, &str)] = &[
    (".claude/settings.json", "hooks.SessionStart", "a start-up hook"),
    (
        ".claude/settings.json",
        "hooks.UserPromptSubmit",
        "a hook on each prompt",
    ),
    (".claude/settings.json", "outputStyle", "Claude Code's output styles"),
    (".claude/settings.json", "agent", "a custom main agent"),
    (".codex/hooks.json", "hooks.SessionStart", "a start-up hook"),
    (
        ".codex/config.toml",
        "developer_instructions",
        "instructions in a setting",
    ),
    (
        ".codex/config.toml",
        "model_instructions_file",
        "a custom system prompt",
    ),
    (".cursor/hooks.json", "hooks.sessionStart", "a start-up hook"),
    (".gemini/settings.json", "hooks.SessionStart", "a start-up hook"),
    (
        ".gemini/settings.json",
        "context.includeDirectories",
        "folders that a setting adds",
    ),
    ("opencode.json", "agent", "agents in a setting"),
    ("opencode.json", "permission.skill", "permissions for skills"),
    ("opencode.json", "plugin", "plug-ins from elsewhere"),
    ("opencode.json", "skills", "folders that a setting adds"),
];

/// Files and folders that give an agent no instructions, or that are the sources of another program's generated rules.
const IRRELEVANT_PATHS: &[&str] = &[
    ".claude/agent-memory",
    ".claude/agent-memory-local",
    ".claude/hooks",
    ".claude/launch.json",
    ".claude/plans",
    ".claude/worktrees",
    ".cline/hooks",
    ".clinerules/hooks",
    ".codex/environments",
    ".codex/hooks",
    ".cursor/cli.json",
    ".cursor/environment.json",
    ".cursor/hooks",
    ".cursor/plans",
    ".cursor/worktrees.json",
    ".agents/plugins",
    ".kiro/settings",
    ".kiro/specs",
    ".opencode/plugin",
    ".opencode/plugins",
    ".opencode/themes",
    ".ruler",
    ".rulesync",
];

/// The names of files that configure an agent or a package manager, or that are written for people.
const IRRELEVANT_NAMES: &[&str] = &[
    ".gitignore",
    ".gitkeep",
    ".DS_Store",
    "config.toml",
    "config.yaml",
    "Dockerfile",
    "hooks.json",
    "LICENSE",
    "marketplace.json",
    "mcp.json",
    "mcp_config.json",
    "opencode.json",
    "opencode.jsonc",
    "package.json",
    "package-lock.json",
    "README.md",
    "settings.json",
    "settings.local.json",
    "tsconfig.json",
];

/// The extensions of programs, pictures, lock files and Codex's command policies.
const IRRELEVANT_EXTENSIONS: &[&str] = &[
    "bash", "cjs", "gif", "jpg", "js", "lock", "mjs", "png", "ps1", "py", "rb", "rules", "sh", "svg", "ts",
];

/// The files of a review bot that shares its folder with an agent. They do not show that the agent is in use.
pub const REVIEW_BOT_FILES: &[&str] = &[".gemini/config.yaml", ".gemini/styleguide.md"];

/// Whether the file or folder is known to have a purpose other than that of a document that whichrules models.
pub fn has_other_purpose(file: &str) -> bool {
    let unmodelled = UNMODELLED_PATHS.iter().map(|(known, _)| known);
    IRRELEVANT_NAMES.contains(&path::name(file))
        || path::extension(file).is_some_and(|extension| IRRELEVANT_EXTENSIONS.contains(&extension))
        || unmodelled
            .chain(IRRELEVANT_PATHS)
            .any(|known| path::has_segments(file, known))
}

//! Defines the commands and their options, whose names are a stable public interface.

use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{Args, ColorChoice, Parser, Subcommand, ValueEnum};

use crate::agent::AGENTS;
use crate::tools;

/// Shows which rules each AI coding agent gets for a file, and why.
#[derive(Parser)]
#[command(
    name = "whichrules",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  whichrules                             what needs attention in this project
  whichrules explain src/api/users.ts    which rules apply to a file, and who misses them
  whichrules check                       every document that will not load as it was meant
  whichrules diff --base main            what this branch does to the agents

Exit status: 0 success; 1 an error was found; 2 wrong usage or a failure to run."
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub audit: AuditOptions,
    /// When to use colour; `auto` honours NO_COLOR
    #[arg(
        long,
        global = true,
        value_name = "WHEN",
        default_value = "auto",
        display_order = 100
    )]
    pub color: ColorChoice,
}

#[derive(Subcommand)]
pub enum Command {
    /// Show what needs attention in this project, and how much each agent loads
    #[command(
        after_help = "It always exits 0.\n\nExamples:\n  whichrules audit\n  whichrules audit --format html > audit.html"
    )]
    Audit(AuditOptions),
    /// List the rule documents that apply to each path, in order
    #[command(after_help = "\
Examples:
  whichrules resolve src/api/users.ts
  whichrules resolve src/ docs/not-written-yet.md --tool elowen --format json")]
    Resolve(ChainOptions),
    /// Show which rules apply to a file, which agent misses what, and what to do
    #[command(after_help = "\
Examples:
  whichrules explain src/api/users.ts
  whichrules explain src/api/users.ts --rule \"password hash\"
  whichrules explain lib/payments --provider claude-code --audience agent")]
    Explain(ExplainOptions),
    /// Report each document that will not load as its author meant
    #[command(after_help = "\
Examples:
  whichrules check
  whichrules check .elowen/rules --deny-warnings
  whichrules check --base main
  whichrules check --diff
  whichrules check --format github")]
    Check(CheckOptions),
    /// Show which rules the agents lose or gain in a git change
    #[command(after_help = "\
Examples:
  whichrules diff
  whichrules diff --base main --format markdown --fail-on lost")]
    Diff(DiffOptions),
    /// Show where the agents get different rules
    #[command(after_help = "Examples:\n  whichrules drift\n  whichrules drift --tool claude --tool cursor --check")]
    Drift(DriftOptions),
    /// Show what Claude Code and Codex really loaded and used, from your own transcripts
    #[command(after_help = "Examples:\n  whichrules usage\n  whichrules usage --since 7 --tool claude")]
    Usage(UsageOptions),
    /// Leave one hand-written copy of every rule and skill
    #[command(after_help = "\
Examples:
  whichrules unify --diff
  whichrules unify --from claude --prefer newer --prefer AGENTS.md")]
    Unify(UnifyOptions),
    /// Copy one agent's rules to other agents
    #[command(after_help = "\
Examples:
  whichrules sync --from claude --to cursor,gemini --diff
  whichrules sync --check      with `from` and `to` under [sync] in whichrules.toml")]
    Sync(SyncOptions),
    /// Move a section of a long document into a rule for some files
    #[command(after_help = "\
Examples:
  whichrules split CLAUDE.md
  whichrules split CLAUDE.md --section Testing --paths '**/*.test.ts' --diff")]
    Split(SplitOptions),
    /// List every document with its agents, scope, size and state
    #[command(after_help = "Example:\n  whichrules list --tool elowen")]
    List(ListOptions),
    /// Print the rules for some paths, or for a git change
    #[command(
        after_help = "Examples:\n  whichrules show src/api/users.ts --tool elowen --budget-lines 200\n  whichrules show --base main --format markdown"
    )]
    Show(ShowOptions),
    /// List the rule documents that a git change affects
    #[command(
        after_help = "Examples:\n  whichrules affected --staged\n  whichrules affected --base main --format markdown"
    )]
    Affected(AffectedOptions),
    /// List Majordomus's effective rules, and who enforces each
    #[command(after_help = "Example:\n  whichrules rules --format json")]
    Rules(ProjectReportOptions),
    /// Show the stages of an Elowen workflow
    #[command(after_help = "Example:\n  whichrules workflow workflow.json --format mermaid")]
    Workflow(WorkflowOptions),
    /// List the files that a document applies to
    #[command(after_help = "Example:\n  whichrules governed .elowen/rules/api.md")]
    Governed(GovernedOptions),
    /// Draw the project's folders with how much each one loads
    #[command(after_help = "Example:\n  whichrules map --tool claude")]
    Map(MapOptions),
    /// Create a minimal setup for Elowen or Majordomus
    #[command(after_help = "Example:\n  whichrules init elowen")]
    Init(InitOptions),
    /// Serve the rules to an agent over MCP, on stdin and stdout
    #[command(after_help = "Example:\n  claude mcp add --scope project whichrules -- whichrules mcp")]
    Mcp(ProjectOptions),
    /// Pass an agent the rules that it misses, from one of its hooks
    #[command(
        after_help = "An agent runs this from its hook settings, with the event on stdin. It always exits 0.\n  whichrules hook claude"
    )]
    Hook {
        /// The agent that sends the event
        #[arg(value_parser = PossibleValuesParser::new(AGENTS.iter().map(|agent| agent.tool)))]
        agent: String,
        #[command(flatten)]
        project: ProjectOptions,
    },
    /// Run the language server on stdin and stdout
    Lsp {
        /// Accepted for clients that pass it; there is no other transport
        #[arg(long)]
        stdio: bool,
        /// Exit when the process with this ID ends
        #[arg(long = "clientProcessId", value_name = "ID")]
        client_process: Option<u32>,
    },
    /// Print a completion script for a shell
    #[command(
        after_help = "Example:\n  whichrules completions bash > ~/.local/share/bash-completion/completions/whichrules"
    )]
    Completions { shell: clap_complete::Shell },
}

#[derive(Args, Default)]
pub struct ProjectOptions {
    /// The project's root; relative paths then start there [default: found from each path]
    #[arg(long, value_name = "DIR")]
    pub root: Option<PathBuf>,
    /// Report on this agent instead of those detected; may be repeated. `copilot-cli` is Copilot in VS Code too, and
    /// `copilot` is its legacy Local agent
    #[arg(long = "tool", value_name = "NAME", value_parser = PossibleValuesParser::new(tools::all_ids()))]
    pub tools: Vec<String>,
    /// Include your own files and settings, the folders above the root, and an administrator's files
    #[arg(long)]
    pub personal: bool,
}

impl ProjectOptions {
    /// Returns the ids given with `--tool`, or `None` if the tools are to be detected.
    pub fn chosen_tools(&self) -> Option<Vec<String>> {
        Some(self.tools.clone()).filter(|tools| !tools.is_empty())
    }
}

#[derive(Args)]
pub struct FilterOptions {
    /// The folder in which the agent is started [default: the root]
    #[arg(long, value_name = "DIR")]
    pub from: Option<PathBuf>,
    /// Only the Majordomus documents for this provider
    #[arg(long, value_name = "NAME")]
    pub provider: Option<String>,
    /// Only the Majordomus documents for this audience
    #[arg(long, value_parser = ["human", "agent"])]
    pub audience: Option<String>,
    /// Report on this sub-agent, such as Explore
    #[arg(long, value_name = "NAME")]
    pub agent: Option<String>,
}

// The options that `resolve` and `explain` share.
#[derive(Args)]
pub struct ChainOptions {
    /// A file or folder; it need not exist yet
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub project: ProjectOptions,
    #[command(flatten)]
    pub filters: FilterOptions,
    /// Output format
    #[arg(long, default_value = "text")]
    pub format: OutputFormat,
}

#[derive(Args)]
pub struct ExplainOptions {
    #[command(flatten)]
    pub chains: ChainOptions,
    /// Say whether each agent gets the rule that has this text, or this path
    #[arg(long, value_name = "TEXT")]
    pub rule: Option<String>,
    /// Add each agent's load order and skills, and when an edit takes effect
    #[arg(long, conflicts_with = "rule")]
    pub all: bool,
    /// Show what really loaded in your last conversation that touched the path
    #[arg(long, conflicts_with_all = ["rule", "all", "from", "provider", "audience", "agent"])]
    pub recorded: bool,
}

#[derive(Args)]
pub struct UsageOptions {
    /// Count only the conversations of this many past days
    #[arg(long, value_name = "DAYS")]
    pub since: Option<u32>,
    /// List every document, skill and miss
    #[arg(long)]
    pub all: bool,
    #[command(flatten)]
    pub project: ProjectOptions,
    /// Output format
    #[arg(long, default_value = "text")]
    pub format: OutputFormat,
}

#[derive(Args)]
pub struct CheckOptions {
    /// Report only on these files and folders [default: the whole project]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub project: ProjectOptions,
    /// Report only what is new since the merge base with this revision, and each rule that an agent loses
    #[arg(long, value_name = "REF")]
    pub base: Option<String>,
    /// Accept the loss of this document, as a commit's `Rules-Accept: DOCUMENT` does; may be repeated
    #[arg(long, value_name = "DOCUMENT", requires = "base")]
    pub accept: Vec<PathBuf>,
    /// Exit with 1 on a warning too
    #[arg(long)]
    pub deny_warnings: bool,
    /// Print hints too: findings that may well be deliberate
    #[arg(long)]
    pub hints: bool,
    /// Update the paths of renamed files and apply the safe fixes, then report what is left
    #[arg(long)]
    pub fix: bool,
    /// Print those fixes as a patch, and write nothing
    #[arg(long, conflicts_with = "format")]
    pub diff: bool,
    /// Output format
    #[arg(long, default_value = "text")]
    pub format: CheckFormat,
}

// The options of the commands that report on a whole project, such as `list` and `rules`.
#[derive(Args)]
pub struct ProjectReportOptions {
    #[command(flatten)]
    pub project: ProjectOptions,
    /// Output format
    #[arg(long, default_value = "text")]
    pub format: OutputFormat,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum OutputFormat {
    Text,
    Json,
}

#[derive(Args)]
pub struct AuditOptions {
    #[command(flatten)]
    pub project: ProjectOptions,
    /// Output format; `html` is one self-contained page with charts
    #[arg(long, default_value = "text")]
    pub format: AuditFormat,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum AuditFormat {
    Text,
    Json,
    Html,
}

#[derive(Args)]
pub struct ListOptions {
    /// Only the rule documents that are meant to load, but do not load for any file
    #[arg(long)]
    pub unreached: bool,
    #[command(flatten)]
    pub common: ProjectReportOptions,
}

#[derive(Args)]
pub struct ShowOptions {
    /// Files or folders; they need not exist yet
    #[arg(value_name = "PATH", required_unless_present_any = ["base", "staged"], conflicts_with_all = ["base", "staged"])]
    pub paths: Vec<PathBuf>,
    /// Take the files that changed since the merge base with this revision
    #[arg(long, value_name = "REF")]
    pub base: Option<String>,
    /// End at this revision, instead of the working tree
    #[arg(long, value_name = "REF", requires = "base")]
    pub head: Option<String>,
    /// Take the files with staged changes
    #[arg(long, conflicts_with = "base")]
    pub staged: bool,
    /// Print at most this many lines, by dropping whole documents, least specific first
    #[arg(long, value_name = "N")]
    pub budget_lines: Option<usize>,
    #[command(flatten)]
    pub filters: FilterOptions,
    #[command(flatten)]
    pub project: ProjectOptions,
    /// Output format; `markdown` is for a reviewer or a review bot
    #[arg(long, default_value = "text")]
    pub format: ReportFormat,
}

#[derive(Args)]
pub struct AffectedOptions {
    /// Only what is staged [default: the working tree, with untracked files]
    #[arg(long, conflicts_with = "base")]
    pub staged: bool,
    /// Start from the merge base with this revision [default: the last commit]
    #[arg(long, value_name = "REF")]
    pub base: Option<String>,
    #[command(flatten)]
    pub project: ProjectOptions,
    /// Output format
    #[arg(long, default_value = "text")]
    pub format: ReportFormat,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum ReportFormat {
    Text,
    Json,
    Markdown,
}

#[derive(Args)]
pub struct DiffOptions {
    /// Only what is staged [default: the working tree, with untracked files]
    #[arg(long, conflicts_with_all = ["base", "head"])]
    pub staged: bool,
    /// Start from the merge base with this revision [default: the last commit]
    #[arg(long, value_name = "REF")]
    pub base: Option<String>,
    /// End at this revision, instead of the working tree
    #[arg(long, value_name = "REF")]
    pub head: Option<String>,
    /// Exit with 1 on a change of these kinds, separated by commas, unless it is accepted
    #[arg(long, value_name = "KIND", value_delimiter = ',', value_parser = ["lost", "narrowed", "removed"])]
    pub fail_on: Vec<String>,
    /// Accept the changes to this document, as a commit's `Rules-Accept: DOCUMENT` does; may be repeated
    #[arg(long, value_name = "DOCUMENT")]
    pub accept: Vec<PathBuf>,
    #[command(flatten)]
    pub project: ProjectOptions,
    /// Output format
    #[arg(long, default_value = "text")]
    pub format: ReportFormat,
}

#[derive(Args)]
pub struct SyncOptions {
    /// The agent to copy rules from
    #[arg(long, value_name = "TOOL", value_parser = PossibleValuesParser::new(tools::all_ids()))]
    pub from: Option<String>,
    /// The agents to copy them to, separated by commas
    #[arg(long, value_name = "TOOL", value_delimiter = ',', value_parser = PossibleValuesParser::new(tools::sync_target_ids()))]
    pub to: Vec<String>,
    /// Print the changes as a patch, and write nothing
    #[arg(long, conflicts_with = "check")]
    pub diff: bool,
    /// Write nothing, and exit with 1 if any file would change
    #[arg(long)]
    pub check: bool,
    /// Accept the listed side effects, and overwrite a conflicting file if git has its current text
    #[arg(long)]
    pub force: bool,
    #[command(flatten)]
    pub project: ProjectOptions,
}

#[derive(Args)]
pub struct UnifyOptions {
    /// The agent in whose format the rules stay [default: that of [sync], or the one with the most rules]
    #[arg(long, value_name = "TOOL", value_parser = PossibleValuesParser::new(tools::sync_target_ids()))]
    pub from: Option<String>,
    /// Where copies disagree, keep the version in this file or folder, or the `newer` one; may be repeated
    #[arg(long, value_name = "PATH|newer")]
    pub prefer: Vec<PathBuf>,
    /// Print the changes as a patch, and write nothing
    #[arg(long)]
    pub diff: bool,
    /// Accept the listed side effects
    #[arg(long)]
    pub force: bool,
    #[command(flatten)]
    pub project: ProjectOptions,
}

#[derive(Args)]
pub struct SplitOptions {
    /// A rule document
    pub document: PathBuf,
    /// The heading of the section to move, or its line number
    #[arg(long, value_name = "HEADING", requires = "paths")]
    pub section: Option<String>,
    /// The files that it should apply to, relative to the root; `*` stays in one folder, and `**` spans folders
    #[arg(long, value_name = "GLOB", num_args = 1.., requires = "section")]
    pub paths: Vec<String>,
    /// Print the changes as a patch, and write nothing
    #[arg(long, requires = "section")]
    pub diff: bool,
    /// Accept the listed side effects, such as an agent that would lose the section
    #[arg(long, requires = "section")]
    pub force: bool,
    #[command(flatten)]
    pub project: ProjectOptions,
}

#[derive(Args)]
pub struct DriftOptions {
    /// Exit with 1 if copies differ, or an agent misses rules that it could be given
    #[arg(long)]
    pub check: bool,
    /// List every case, and the lines that differ
    #[arg(long)]
    pub all: bool,
    #[command(flatten)]
    pub project: ProjectOptions,
    /// Output format
    #[arg(long, default_value = "text")]
    pub format: ReportFormat,
}

#[derive(Args)]
pub struct WorkflowOptions {
    /// A workflow in JSON
    pub file: PathBuf,
    #[command(flatten)]
    pub project: ProjectOptions,
    /// Output format
    #[arg(long, default_value = "text")]
    pub format: WorkflowFormat,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum WorkflowFormat {
    Text,
    Json,
    Mermaid,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum CheckFormat {
    Text,
    Json,
    Sarif,
    Github,
    Gitlab,
    Markdown,
}

#[derive(Args)]
pub struct GovernedOptions {
    /// A rule document
    pub document: PathBuf,
    #[command(flatten)]
    pub common: ProjectReportOptions,
}

#[derive(Args)]
pub struct MapOptions {
    /// Draw every folder that adds a document, not only those that load the most
    #[arg(long)]
    pub all: bool,
    #[command(flatten)]
    pub common: ProjectReportOptions,
}

#[derive(Args)]
pub struct InitOptions {
    /// The agent to set up
    #[arg(value_parser = PossibleValuesParser::new(tools::ALL.iter().filter(|loader| !loader.starter().is_empty()).map(|loader| loader.tool().id)))]
    pub tool: String,
    #[command(flatten)]
    pub project: ProjectOptions,
}

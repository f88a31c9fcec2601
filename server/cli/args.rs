//! The commands and their options. The names are promises.

use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{Args, ColorChoice, Parser, Subcommand, ValueEnum};

use crate::loaders;

/// Shows which rule documents for AI coding agents govern a file, and why.
#[derive(Parser)]
#[command(
    name = "whichrules",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  whichrules resolve src/api/users.ts    the documents that govern a file
  whichrules explain src/api/users.ts    why each is in, and what was left out
  whichrules check                       everything that will not load as it was meant

Exit status: 0 fine; 1 an error was found, or a tree is invalid; 2 wrong usage or a failure to run."
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// When to use colour; `auto` honours NO_COLOR
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto", display_order = 100)]
    pub color: ColorChoice,
}

#[derive(Subcommand)]
pub enum Command {
    /// List the documents that govern each path, in order
    #[command(after_help = "\
Examples:
  whichrules resolve src/api/users.ts
  whichrules resolve src/ docs/not-written-yet.md --tool elowen --format json")]
    Resolve(ChainOptions),
    /// Say why each document is in, what was left out, and when edits take effect
    #[command(after_help = "\
Examples:
  whichrules explain src/api/users.ts
  whichrules explain lib/payments --provider claude-code --audience agent")]
    Explain(ChainOptions),
    /// Report the documents that will not load as they were meant
    #[command(after_help = "\
Examples:
  whichrules check
  whichrules check .elowen/rules --deny-warnings")]
    Check(CheckOptions),
    /// List every document with its tools, scope, size and state
    #[command(after_help = "Example:\n  whichrules list --tool elowen")]
    List(Overview),
    /// Run the language server on stdin and stdout
    Lsp {
        /// Accepted for clients that pass it; there is no other transport
        #[arg(long)]
        stdio: bool,
    },
    /// Print a completion script for a shell
    #[command(
        after_help = "Example:\n  whichrules completions bash > ~/.local/share/bash-completion/completions/whichrules"
    )]
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct ProjectOptions {
    /// The project's root; relative paths then start there [default: found from each path]
    #[arg(long, value_name = "DIR")]
    pub root: Option<PathBuf>,
    /// Answer for this tool in place of those detected; may be repeated
    #[arg(long = "tool", value_name = "NAME", value_parser = PossibleValuesParser::new(loaders::ids()))]
    pub tools: Vec<String>,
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
}

#[derive(Args)]
pub struct ChainOptions {
    /// A file or folder; it need not exist yet
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub project: ProjectOptions,
    #[command(flatten)]
    pub filters: FilterOptions,
    /// The form of the output
    #[arg(long, default_value = "text")]
    pub format: Format,
}

#[derive(Args)]
pub struct CheckOptions {
    /// Report only what lies in or below these [default: the whole project]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub project: ProjectOptions,
    /// Exit with 1 on a warning too
    #[arg(long)]
    pub deny_warnings: bool,
    /// Print hints too: findings that may well be deliberate
    #[arg(long)]
    pub hints: bool,
    /// The form of the output
    #[arg(long, default_value = "text")]
    pub format: Format,
}

#[derive(Args)]
pub struct Overview {
    #[command(flatten)]
    pub project: ProjectOptions,
    /// The form of the output
    #[arg(long, default_value = "text")]
    pub format: Format,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

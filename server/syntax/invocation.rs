//! Recognizes the shell commands that run a project's scripts and targets.

use super::shell::{Word, is_literal};
use super::task_files::Runner;

/// The commands that npm, pnpm, yarn or bun has of its own, and that therefore run no script of that name.
const BUILT_IN_COMMANDS: &str = "access add adduser approve-builds audit bin bugs cache ci clean-install completion config create \
    dedupe deploy deprecate diff dist-tag dlx docs doctor edit env exec explain explore fetch find-dupes fund get global help \
    i import info init install install-test it licenses link list ll ln login logout ls org outdated owner pack patch ping pkg \
    pm prefix profile prune publish query r rb rebuild remove repl repo restart rm root sbom search set setup show shrinkwrap \
    star stop store t team token trust un uninstall unlink unpublish up update upgrade v version view whoami why workspaces x";

/// A command that runs targets of the project.
pub struct Invocation<'a> {
    pub runner: Runner,
    pub program: &'a str,
    pub targets: Vec<Word<'a>>,
    pub certainty: TargetCertainty,
    /// The workspace package in which the targets run.
    pub package: Option<Word<'a>>,
    /// The folder that an option changes to.
    pub folder: Option<&'a str>,
    /// Whether the targets run in every package of the workspace.
    pub is_recursive: bool,
}

/// How certain it is that a command's word is a target.
#[derive(Clone, Copy, PartialEq)]
pub enum TargetCertainty {
    /// The word can only be a target, as in `npm run lint`.
    Target,
    /// The word may be an installed program, as in `pnpm vitest`.
    TargetOrProgram,
    /// The word is not an npm command and lacks `run`, as in `npm lint`.
    LacksRun,
}

impl<'a> Invocation<'a> {
    /// Returns `None` for any other command, and for one whose options make its targets uncertain.
    pub fn of(words: &[Word<'a>]) -> Option<Self> {
        let (program, arguments) = words.split_first()?;
        let runner = match program.text {
            "npm" | "pnpm" | "yarn" | "bun" => Runner::Node,
            "make" => Runner::Make,
            "just" => Runner::Just,
            "task" => Runner::Task,
            "cargo" => Runner::Cargo,
            _ => return None,
        };
        let mut invocation = Self {
            runner,
            program: program.text,
            targets: Vec::new(),
            certainty: TargetCertainty::Target,
            package: None,
            folder: None,
            is_recursive: false,
        };
        let arguments = arguments
            .iter()
            .take_while(|word| word.text != "--")
            .flat_map(split_option)
            .collect::<Vec<_>>();
        match runner {
            Runner::Node => invocation.read_node_arguments(&arguments)?,
            Runner::Cargo => invocation.read_cargo_arguments(&arguments)?,
            _ => invocation.read_target_arguments(&arguments)?,
        }
        invocation.targets.retain(|target| is_literal(target.text));
        Some(invocation)
    }

    fn read_node_arguments(&mut self, arguments: &[Word<'a>]) -> Option<()> {
        let (mut words, mut has_run, mut is_built_in) = (arguments.iter(), false, false);
        while let Some(word) = words.next() {
            match (self.program, word.text) {
                // Only npm reads the options that follow the script's name.
                (program, _) if program != "npm" && (is_built_in || !self.targets.is_empty()) => break,
                (_, "--if-present" | "-g" | "--global") => return None,
                ("npm", "-w" | "--workspace") | ("pnpm" | "bun", "--filter" | "-F") | ("yarn", "workspace") => {
                    // Of several packages, the script need be in only one.
                    self.is_recursive |= self.package.is_some();
                    self.package = Some(words.next()?.clone());
                }
                (_, "--prefix" | "-C" | "--dir" | "--cwd") => self.folder = Some(words.next()?.text),
                (_, "-r" | "--recursive" | "--workspaces" | "-ws" | "--parallel") => self.is_recursive = true,
                (_, "-s" | "--silent" | "-w" | "--workspace-root" | "--bun" | "--watch") => {}
                _ if is_built_in || !self.targets.is_empty() => {}
                (_, option) if option.starts_with('-') => return None,
                (_, "run" | "run-script") if !has_run => has_run = true,
                (program, name) => {
                    is_built_in = !has_run
                        && (BUILT_IN_COMMANDS
                            .split_ascii_whitespace()
                            .any(|built_in| built_in == name)
                            || program == "bun" && ["test", "build"].contains(&name));
                    self.certainty = match program {
                        "npm" if !has_run && !["test", "start"].contains(&name) => TargetCertainty::LacksRun,
                        "npm" => TargetCertainty::Target,
                        "pnpm" if has_run => TargetCertainty::Target,
                        // No program has a colon in its name.
                        _ if name.contains(':') => TargetCertainty::Target,
                        _ => TargetCertainty::TargetOrProgram,
                    };
                    self.targets
                        .extend((!is_built_in && !name.contains(['/', '.'])).then(|| word.clone()));
                }
            }
        }
        Some(())
    }

    fn read_cargo_arguments(&mut self, arguments: &[Word<'a>]) -> Option<()> {
        const FOR_OWN_PACKAGES: [&str; 10] = [
            "bench", "build", "check", "clippy", "doc", "fmt", "nextest", "publish", "run", "test",
        ];
        let subcommand = arguments.iter().find(|word| !word.text.starts_with(['+', '-']))?;
        let options = arguments
            .windows(2)
            .filter(|pair| ["-p", "--package"].contains(&pair[0].text));
        self.targets = options
            .map(|pair| pair[1].clone())
            .filter(|word| !word.text.contains(['@', ':']))
            .collect();
        FOR_OWN_PACKAGES.contains(&subcommand.text).then_some(())
    }

    fn read_target_arguments(&mut self, arguments: &[Word<'a>]) -> Option<()> {
        let mut words = arguments.iter();
        while let Some(word) = words.next() {
            match (self.runner, word.text) {
                (Runner::Make, "-C" | "--directory") | (Runner::Task, "-d" | "--dir") => {
                    self.folder = Some(words.next()?.text)
                }
                (Runner::Make | Runner::Just, "-f" | "--file" | "--justfile") | (Runner::Task, "-t" | "--taskfile") => {
                    return None;
                }
                (Runner::Make, option) if ["-s", "-k", "-B"].contains(&option) || option.starts_with("-j") => {}
                (_, option) if option.starts_with('-') && self.targets.is_empty() => return None,
                (_, option) if option.starts_with('-') => break,
                (_, name) if name.contains('=') || name.parse::<u32>().is_ok() => {}
                (_, name) if name.contains(['/', '.']) || !is_literal(name) => break,
                // What follows a recipe may be its arguments.
                (Runner::Just, _) if !self.targets.is_empty() => break,
                _ => self.targets.push(word.clone()),
            }
        }
        Some(())
    }
}

/// Splits `--option=value` into two words.
fn split_option<'a>(word: &Word<'a>) -> Vec<Word<'a>> {
    let Some((option, value)) = word.text.split_once('=').filter(|_| word.text.starts_with("--")) else {
        return vec![word.clone()];
    };
    let unquoted = value.trim_matches(['"', '\'']);
    let start = word.span.end - value.trim_start_matches(['"', '\'']).len();
    vec![
        Word {
            text: option,
            span: word.span.start..word.span.start + option.len(),
        },
        Word {
            text: unquoted,
            span: start..start + unquoted.len(),
        },
    ]
}

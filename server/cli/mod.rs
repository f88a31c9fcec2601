//! Parses the command line, runs the chosen command, and turns its outcome into an exit status.

mod args;
mod commands;
mod help;
mod output;
mod progress;
mod session;
mod write;

use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{CommandFactory, FromArgMatches};

use crate::agent::{AGENTS, hook, mcp};
use args::{Arguments, AuditFormat, Command, ProjectOptions};
use commands::{
    affected, audit, check, diff, drift, explain, governed, init, list, map, resolve, rules, show, split, sync, unify,
    usage, workflow,
};
use output::Output;

/// Whether a command that ran to completion found problems. A failure to run is an `Err` with a message instead.
#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Fine,
    Problems,
}

impl Verdict {
    fn fine_if(is_fine: bool) -> Self {
        if is_fine { Self::Fine } else { Self::Problems }
    }
}

/// The result of a command: its verdict, or the message that says why it could not run.
type Outcome = Result<Verdict, String>;

/// Runs the command line. The exit status is 0 on success, 1 if problems were found, and 2 on a usage or run error.
pub fn run() -> ExitCode {
    let Arguments { command, audit, color } = match parse_arguments() {
        Ok(arguments) => arguments,
        // An agent treats exit status 2 from a hook as an order to block, so a usage error must not return it.
        Err(error) if error.use_stderr() && is_hook_call() => {
            hook::report_failure(&format!(
                "wrong usage ({}); write `whichrules hook claude` or `whichrules hook codex`",
                error.kind()
            ));
            return ExitCode::SUCCESS;
        }
        Err(error) => error.exit(),
    };
    if let Err(mistake) = crate::logging::start() {
        output::print_stderr(&format!("warning: {mistake}"));
    }
    let ProjectOptions { root, tools, personal } = &audit.project;
    // These options come before any command name, and apply only to the `audit` that runs without a command.
    if command.is_some() && (root.is_some() || !tools.is_empty() || *personal || audit.format != AuditFormat::Text) {
        let mistake = "a command's options go after its name";
        if is_hook_call() {
            hook::report_failure(mistake);
            return ExitCode::SUCCESS;
        }
        Arguments::command().error(ErrorKind::ArgumentConflict, mistake).exit();
    }
    // Without a command, run `audit` inside a project, and print the help anywhere else.
    let Some(command) = command.or_else(|| audit::default_audit_options(audit).map(Command::Audit)) else {
        help::command()
            .render_help()
            .to_string()
            .lines()
            .for_each(output::print_stderr);
        return ExitCode::from(2);
    };
    if !matches!(command, Command::Lsp { .. } | Command::Mcp(_) | Command::Hook { .. }) {
        progress::start();
    }
    let mut out = Output::new(color);
    let outcome = match command {
        Command::Lsp { client_process, .. } => crate::lsp::serve(client_process).map(Verdict::fine_if),
        Command::Audit(options) => audit::run(&options, &mut out),
        Command::Diff(options) => diff::run(&options, &mut out),
        Command::Drift(options) => drift::run(&options, &mut out),
        Command::Usage(options) => usage::run(&options, &mut out),
        Command::Split(options) => split::run(&options, &mut out),
        Command::Sync(options) => sync::run(&options, &mut out),
        Command::Unify(options) => unify::run(&options, &mut out),
        Command::Resolve(options) => resolve::run(&options, &mut out),
        Command::Explain(options) => explain::run(&options, &mut out),
        Command::Check(options) => check::run(&options, &mut out),
        Command::List(options) => list::run(&options, &mut out),
        Command::Show(options) => show::run(&options, &mut out),
        Command::Affected(options) => affected::run(&options, &mut out),
        Command::Rules(options) => rules::run(&options, &mut out),
        Command::Workflow(options) => workflow::run(&options, &mut out),
        Command::Governed(options) => governed::run(&options, &mut out),
        Command::Map(options) => map::run(&options, &mut out),
        Command::Init(options) => init::run(&options, &mut out),
        Command::Mcp(options) => session::Session::new(&options)
            .and_then(|mut session| mcp::serve(session.current_project()?.root.clone(), options.chosen_tools()))
            .map(|()| Verdict::Fine),
        Command::Hook { agent, project } => {
            let choices = crate::agent::DetectionOverrides {
                tools: project.chosen_tools(),
                root: project.root,
            };
            if let Some(agent) = AGENTS.iter().find(|candidate| candidate.tool == agent) {
                hook::run(agent, &choices);
            }
            Ok(Verdict::Fine)
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "whichrules", &mut script);
            out.machine_readable(&String::from_utf8_lossy(&script));
            Ok(Verdict::Fine)
        }
    };
    progress::stop();
    match outcome.and_then(|verdict| out.finish().map(|()| verdict)) {
        Ok(Verdict::Fine) => ExitCode::SUCCESS,
        Ok(Verdict::Problems) => ExitCode::from(1),
        Err(message) => {
            output::print_stderr(&format!("error: {message}"));
            ExitCode::from(2)
        }
    }
}

/// Returns whether the command line names the `hook` command. This works even if the arguments do not parse.
fn is_hook_call() -> bool {
    let commands = Arguments::command();
    std::env::args_os()
        .skip(1)
        .find(|word| commands.find_subcommand(word).is_some())
        .is_some_and(|command| command == "hook")
}

fn parse_arguments() -> Result<Arguments, clap::Error> {
    Arguments::from_arg_matches(&help::command().try_get_matches()?)
}

//! The `usage` command and `explain --recorded`, which read the user's own transcripts.

use jiff::{SignedDuration, Timestamp};

use crate::analysis::report::usage::{self, one_path};
use crate::cli::args::{ChainOptions, OutputFormat, ProjectOptions, UsageOptions};
use crate::cli::output::Output;
use crate::cli::session::{Project, Session};
use crate::cli::{Outcome, Verdict};
use crate::render::json::usage::RecordedJson;
use crate::render::page::{Block, Length};
use crate::render::{json, reports};
use crate::tools;

pub fn run(options: &UsageOptions, out: &mut Output) -> Outcome {
    let mut session = session_with_user_files(&options.project)?;
    let project = session.current_project()?;
    check_chosen_tools(&project, &options.project)?;
    let start_of = |days: u32| {
        Timestamp::now()
            .checked_sub(SignedDuration::from_hours(24 * i64::from(days)))
            .ok()
    };
    let agents = usage::usage(&project.view, &project.root.path, options.since.and_then(start_of));
    let length = if options.all { Length::Whole } else { Length::Short };
    match options.format {
        OutputFormat::Json => out.json(json::usage::report(&project.view, &agents)),
        OutputFormat::Text => out.page(&reports::usage::page(&project.view, &agents, length)),
    }
    session.report_config_and_git_problems(out)?;
    Ok(Verdict::fine_if(true))
}

pub fn explain_recorded(options: &ChainOptions, out: &mut Output) -> Outcome {
    let (mut session, mut results) = (session_with_user_files(&options.project)?, Vec::new());
    for typed_path in &options.paths {
        let (project, target) = session.agents_project_and_target_of(typed_path, None)?;
        check_chosen_tools(&project, &options.project)?;
        let recorded = one_path::recorded(&project.view, &project.root.path, &target);
        match options.format {
            OutputFormat::Json => results.push(json::usage::recorded(&project.view, &target, &recorded)),
            OutputFormat::Text => {
                let title = (options.paths.len() > 1).then(|| Block::Title(target.display_path().into()));
                let page = reports::usage::one_path::page(&project.view, &target, &recorded);
                out.page(&Vec::from_iter(title.into_iter().chain(page)));
            }
        }
    }
    if matches!(options.format, OutputFormat::Json) {
        out.json(RecordedJson { results });
    }
    session.report_config_and_git_problems(out)?;
    Ok(Verdict::fine_if(true))
}

fn session_with_user_files(options: &ProjectOptions) -> Result<Session, String> {
    if std::env::home_dir().is_none_or(|home| !home.is_absolute()) {
        return Err(
            "transcripts are in the home folder: set HOME, or on Windows USERPROFILE, to its absolute path".into(),
        );
    }
    Session::with_optional_personal_files(&ProjectOptions {
        root: options.root.clone(),
        tools: options.tools.clone(),
        personal: true,
    })
}

fn check_chosen_tools(project: &Project, options: &ProjectOptions) -> Result<(), String> {
    let mut chosen = options.tools.iter().filter_map(|id| tools::by_id(id));
    match chosen.find(|loader| loader.transcripts(&project.view).is_none()) {
        Some(loader) => Err(format!(
            "whichrules cannot read the transcripts of {}: give `--tool claude` or `--tool codex`",
            loader.tool().name
        )),
        None => Ok(()),
    }
}

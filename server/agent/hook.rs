//! Handles one hook call: reads an event from stdin, and writes any documents to deliver to stdout.
//!
//! A hook is a command that an agent runs on events such as a file edit. This one gives the agent the rules that the
//! agent does not load by itself.

use std::collections::BTreeMap;
use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::conversation::Need;
use super::protocol::{self, ContextResponse, Event, HookProtocol};
use super::record::Record;
use crate::analysis::index::detect;
use crate::analysis::resolve::delivery::{self, PendingRule};
use crate::db::View;
use crate::host::WorkingTree;
use crate::host::root::{self, Root, RootContext};
use crate::model::{Filters, Target};
use crate::render::delivery::{Payload, pack};
use crate::render::terminal::escape;
use crate::syntax::{digest, json, path};
use crate::tools;

/// The command-line options that override detection of the root and the tools.
pub struct DetectionOverrides {
    pub root: Option<PathBuf>,
    pub tools: Option<Vec<String>>,
}

/// Handles one hook event. This never fails: an error becomes a one-line notice for the user, and the agent continues.
pub fn run(agent: &HookProtocol, choices: &DetectionOverrides) {
    std::panic::set_hook(Box::new(|_| {}));
    match std::panic::catch_unwind(|| response_for(agent, choices, &read_event()?)) {
        Ok(Ok(None)) => {}
        Ok(Ok(Some(response))) => respond(&response),
        Ok(Err(cause)) => report_failure(&cause),
        Err(_) => report_failure("an internal error occurred"),
    }
}

/// Tells the user why no rules were delivered, both on stderr and in the hook's response.
pub fn report_failure(cause: &str) {
    let line = format!("whichrules delivered no rules: {}", escape(cause));
    let _ = writeln!(io::stderr(), "{line}");
    respond(&protocol::notice(&line));
}

/// Writes a response to stdout as one line of JSON.
fn respond(response: &impl Serialize) {
    if let Ok(line) = serde_json::to_string(response) {
        let _ = writeln!(io::stdout(), "{line}");
    }
}

fn read_event() -> Result<Event, String> {
    if io::stdin().is_terminal() {
        return Err("an agent runs this command from its hook settings, with an event on stdin".into());
    }
    let mut input = Vec::new();
    io::stdin()
        .read_to_end(&mut input)
        .map_err(|error| format!("cannot read the event ({error})"))?;
    let event = json::without_lone_surrogates(&String::from_utf8_lossy(&input));
    serde_json::from_str(&event).map_err(|error| format!("stdin is not a hook event ({error})"))
}

/// Builds the response with the rules that the conversation lacks, and records them as delivered. Returns `None` if
/// there is nothing to deliver.
fn response_for(
    agent: &HookProtocol,
    choices: &DetectionOverrides,
    event: &Event,
) -> Result<Option<ContextResponse>, String> {
    let touched = (agent.paths_touched_by_event)(event);
    let (context_was_reset, pending_rules) = match (event.hook_event_name.as_str(), event.source.as_deref()) {
        ("PostToolUse", _) if !touched.is_empty() => (false, pending_rules(agent, choices, event, &touched)?),
        ("SessionStart" | "SubagentStart", source) => (
            matches!(source, Some("compact" | "clear")),
            pending_rules(agent, choices, event, &[])?,
        ),
        ("PostCompact", _) => (true, Vec::new()),
        _ => return Ok(None),
    };
    if pending_rules.is_empty() && !context_was_reset {
        return Ok(None);
    }
    let record_error = |error| {
        format!(
            "cannot record which rules were already delivered ({error}); make the cache folder writable, or set XDG_CACHE_HOME"
        )
    };
    let mut record = Record::open(agent.tool, &event.session_id).map_err(record_error)?;
    // The context that was reset may have been any sub-agent's, so forget the deliveries to all of them.
    if context_was_reset && agent.reports_sub_agent_compaction_as_main && event.agent_id.is_none() {
        record.conversations.clear();
    }
    let conversation = record.conversation(event.agent_id.as_deref());
    if context_was_reset {
        conversation.forget();
    }
    let (mut payloads, mut sent_versions) = (Vec::new(), Vec::<(String, String)>::new());
    for ApplicableRule { label, key, rule } in &pending_rules {
        let version = digest(&rule.fingerprint());
        let need = conversation.need(key, &version);
        if need != Need::Nothing
            && sent_versions
                .iter()
                .all(|(sent_key, sent_version)| sent_key != key && *sent_version != version)
        {
            payloads.push(Payload {
                label,
                entry: &rule.entry,
                replaces_earlier_version: need == Need::Replacement,
            });
            sent_versions.push((key.clone(), version));
        }
    }
    let packed = pack(&payloads, agent.max_response_length, agent.measure);
    // Record only the documents that fit in the response, in full or at least by name.
    for ((key, version), _) in sent_versions
        .into_iter()
        .zip(packed.is_received)
        .filter(|(_, is_received)| *is_received)
    {
        conversation.receive(key, version);
    }
    record.save().map_err(record_error)?;
    Ok((!payloads.is_empty()).then(|| protocol::context(event, &packed.text)))
}

/// A rule that applies to the event, and that is delivered unless the conversation already has it.
struct ApplicableRule {
    /// The document's path, relative to the agent's project.
    label: String,
    /// The document's absolute real path, which identifies it in the conversation.
    key: String,
    rule: PendingRule,
}

/// Returns the rules that the hook must deliver for the `touched` paths, or at startup if `touched` is empty.
fn pending_rules(
    agent: &HookProtocol,
    choices: &DetectionOverrides,
    event: &Event,
    touched: &[&str],
) -> Result<Vec<ApplicableRule>, String> {
    let mut context = RootContext::of_this_process();
    let working_folder = event
        .cwd
        .as_deref()
        .map(root::with_folder_links_resolved)
        .or(context.working_folder.take())
        .filter(|folder| root::is_folder(folder));
    let working_folder = working_folder.ok_or("the event's `cwd` is not a folder")?;
    let start_from_variable = agent
        .start_variable
        .and_then(std::env::var_os)
        .map(|folder| root::with_folder_links_resolved(Path::new(&folder)));
    let start_folder = start_from_variable
        .filter(|folder| folder.is_absolute() && working_folder.starts_with(folder))
        .unwrap_or_else(|| working_folder.clone());
    context.explicit_root = choices
        .root
        .as_ref()
        .map(|chosen| root::with_folder_links_resolved(&start_folder.join(chosen)));
    if context
        .explicit_root
        .as_ref()
        .is_some_and(|chosen| !root::is_folder(chosen))
    {
        return Err("--root is not a folder".into());
    }
    context.working_folder = Some(start_folder.clone());
    let agent_root = context.root_of(&start_folder);

    let mut targets: Vec<(Root, Target)> = touched
        .iter()
        .filter_map(|file| super::locate(&agent_root, &working_folder.join(file)))
        .collect();
    if touched.is_empty() {
        targets.push((
            agent_root.clone(),
            Target::folder_at(root::relative(&agent_root.path, &start_folder).unwrap_or_default()),
        ));
    }
    let loader = tools::by_id(agent.tool).ok_or("whichrules does not support this agent")?;
    let mut views = BTreeMap::new();
    let mut deliveries = Vec::new();
    for (root, target) in &targets {
        let view = views.entry(&root.path).or_insert_with(|| {
            View::of_unchanging_files(WorkingTree::new(&root.path), choices.tools.clone().into())
                .refusing_private_files()
        });
        // The start folder, relative to this project's root.
        let relative_start = root::relative(&root.path, &start_folder).unwrap_or_default();
        // `majordomus_provider_names` are the names by which Majordomus's configuration refers to this agent.
        let filters = Filters::for_agent(
            &relative_start,
            loader.hook().map_or(&[], |hook| hook.majordomus_provider_names),
        );
        let path_to_project = root::relative(&agent_root.path, &root.path).unwrap_or_default();
        let to_deliver =
            delivery::pending_rules(view, &detect::active(view, target.folder()), loader, target, &filters)
                .into_iter()
                .filter(|rule| !touched.is_empty() || rule.is_unconditional());
        deliveries.extend(to_deliver.map(|rule| {
            let document = &rule.entry.document;
            ApplicableRule {
                label: path::join(&path_to_project, &document.path),
                key: path::join(&view.absolute_root(), &document.real),
                rule,
            }
        }));
    }
    // The process ends with this call, and freeing the projects would only delay that.
    std::mem::forget(views);
    Ok(deliveries)
}

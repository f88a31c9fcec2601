//! Handles one hook call: reads an event from stdin, and writes any documents to deliver to stdout.

use std::collections::BTreeMap;
use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::conversation::Need;
use super::protocol::{self, Agent, ContextResponse, Event};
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
pub struct Choices {
    pub root: Option<PathBuf>,
    pub tools: Option<Vec<String>>,
}

/// Handles one hook event. This never fails: an error becomes a one-line notice for the user, and the agent continues.
pub fn run(agent: &Agent, choices: &Choices) {
    std::panic::set_hook(Box::new(|_| {}));
    match std::panic::catch_unwind(|| answer(agent, choices, &read_event()?)) {
        Ok(Ok(None)) => {}
        Ok(Ok(Some(answer))) => respond(&answer),
        Ok(Err(cause)) => complain(&cause),
        Err(_) => complain("an internal error occurred"),
    }
}

/// Tells the user why no rules were delivered, both on stderr and in the hook's response.
pub fn complain(cause: &str) {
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
        return Err("this command is for an agent to run, with an event on stdin".into());
    }
    let mut input = Vec::new();
    io::stdin()
        .read_to_end(&mut input)
        .map_err(|error| format!("cannot read the event ({error})"))?;
    let event = json::without_lone_surrogates(&String::from_utf8_lossy(&input));
    serde_json::from_str(&event).map_err(|error| format!("stdin is not a hook event ({error})"))
}

fn answer(agent: &Agent, choices: &Choices, event: &Event) -> Result<Option<ContextResponse>, String> {
    let touched = (agent.touched)(event);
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
    let failed = |error| {
        format!(
            "cannot keep the conversation's record ({error}); make the cache folder writable, or set XDG_CACHE_HOME"
        )
    };
    let mut record = Record::open(agent.tool, &event.session_id).map_err(failed)?;
    if context_was_reset && agent.mixes_up_compactions && event.agent_id.is_none() {
        record.conversations.clear();
    }
    let conversation = record.conversation(event.agent_id.as_deref());
    if context_was_reset {
        conversation.forget();
    }
    let (mut payloads, mut sent_versions) = (Vec::new(), Vec::<(String, String)>::new());
    for Delivery { label, key, rule } in &pending_rules {
        let version = digest(&rule.fingerprint());
        let need = conversation.need(key, &version);
        if need != Need::Nothing
            && sent_versions
                .iter()
                .all(|(known, sent_version)| known != key && *sent_version != version)
        {
            payloads.push(Payload {
                label,
                entry: &rule.entry,
                replaces: need == Need::Replacement,
            });
            sent_versions.push((key.clone(), version));
        }
    }
    let packed = pack(&payloads, agent.limit, agent.measure);
    for ((key, version), _) in sent_versions
        .into_iter()
        .zip(packed.is_received)
        .filter(|(_, is_received)| *is_received)
    {
        conversation.receive(key, version);
    }
    record.save().map_err(failed)?;
    Ok((!payloads.is_empty()).then(|| protocol::context(event, &packed.text)))
}

struct Delivery {
    /// The document's path, relative to the agent's project.
    label: String,
    /// The document's absolute real path, which identifies it in the conversation.
    key: String,
    rule: PendingRule,
}

/// Returns the rules that the hook must deliver for the `touched` paths, or at startup if `touched` is empty.
fn pending_rules(agent: &Agent, choices: &Choices, event: &Event, touched: &[&str]) -> Result<Vec<Delivery>, String> {
    let mut context = RootContext::of_this_process();
    let current = event
        .cwd
        .as_deref()
        .map(root::canonical)
        .or(context.working_folder.take())
        .filter(|folder| root::is_folder(folder));
    let current = current.ok_or("the event's `cwd` is not a folder")?;
    let from_variable = agent
        .start_variable
        .and_then(std::env::var_os)
        .map(|folder| root::canonical(Path::new(&folder)));
    let start = from_variable
        .filter(|folder| folder.is_absolute() && current.starts_with(folder))
        .unwrap_or_else(|| current.clone());
    context.chosen = choices.root.as_ref().map(|chosen| root::canonical(&start.join(chosen)));
    if context.chosen.as_ref().is_some_and(|chosen| !root::is_folder(chosen)) {
        return Err("--root is not a folder".into());
    }
    context.working_folder = Some(start.clone());
    let agent_root = context.root_of(&start);

    let mut targets: Vec<(Root, Target)> = touched
        .iter()
        .filter_map(|file| super::locate(&agent_root, &current.join(file)))
        .collect();
    if touched.is_empty() {
        targets.push((
            agent_root.clone(),
            Target::folder_at(root::relative(&agent_root.path, &start).unwrap_or_default()),
        ));
    }
    let loader = tools::by_id(agent.tool).ok_or("this agent has no loader")?;
    let mut views = BTreeMap::new();
    let mut deliveries = Vec::new();
    for (root, target) in &targets {
        let view = views
            .entry(&root.path)
            .or_insert_with(|| View::fixed(WorkingTree::new(&root.path), choices.tools.clone().into()).guarded());
        let from = root::relative(&root.path, &start).unwrap_or_default();
        let filters = Filters::for_agent(&from, loader.hook().map_or(&[], |hook| hook.providers));
        let prefix = root::relative(&agent_root.path, &root.path).unwrap_or_default();
        let to_deliver =
            delivery::pending_rules(view, &detect::active(view, target.folder()), loader, target, &filters)
                .into_iter()
                .filter(|rule| !touched.is_empty() || rule.is_unconditional());
        deliveries.extend(to_deliver.map(|rule| {
            let document = &rule.entry.document;
            Delivery {
                label: path::join(&prefix, &document.path),
                key: path::join(&view.location(), &document.real),
                rule,
            }
        }));
    }
    // The process ends with this call, and freeing the projects would only delay that.
    std::mem::forget(views);
    Ok(deliveries)
}

//! Reads Codex's transcripts, which are `sessions/YEAR/MONTH/DAY/rollout-*.jsonl` and `archived_sessions/`.

use std::collections::BTreeMap;
use std::io;

use percent_encoding::percent_decode_str;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;

use crate::db::View;
use crate::host::json_lines::JsonLines;
use crate::model::transcript::{CatalogEntry, EventKind, LineHashes, Transcript};
use crate::syntax::path;
use crate::tools::spec::transcripts::{TranscriptFormat, files_below};

pub const FORMAT: TranscriptFormat = TranscriptFormat {
    files,
    mixes_projects: true,
    read,
    settings_file: "config.toml",
    settings_folder: ".codex",
    worktrees_folder: None,
};

/// The line between the user's own document and the project's documents.
const PROJECT_SEPARATOR: &str = "--- project-doc ---";

fn files(disk: &View, tool_folder: &str, _roots: &[String]) -> Vec<String> {
    let folders = ["sessions", "archived_sessions"].map(|name| path::join(tool_folder, name));
    let files = folders.iter().flat_map(|folder| files_below(disk, folder, 3));
    files.filter(|file| path::name(file).starts_with("rollout-")).collect()
}

/// The fields that say what kind of record a line holds.
#[derive(Deserialize)]
struct Record<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
    timestamp: Option<&'a str>,
    #[serde(default)]
    payload: PayloadKind<'a>,
}

#[derive(Default, Deserialize)]
struct PayloadKind<'a> {
    #[serde(rename = "type")]
    kind: Option<&'a str>,
    role: Option<&'a str>,
    /// The name of the tool that is called.
    name: Option<&'a str>,
    item: Option<ItemKind<'a>>,
}

#[derive(Deserialize)]
struct ItemKind<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
}

#[derive(Deserialize)]
struct SessionMeta {
    cwd: String,
    /// The id that a conversation shares with its sub-agents.
    session_id: Option<String>,
    parent_thread_id: Option<String>,
    cli_version: Option<String>,
}

#[derive(Deserialize)]
struct WorldState {
    state: State,
}

/// The parts of the context that are new or have changed.
#[derive(Deserialize)]
struct State {
    agents_md: Option<JoinedDocuments>,
    host_skills: Option<SkillListing>,
}

#[derive(Deserialize)]
struct JoinedDocuments {
    text: Option<String>,
}

#[derive(Deserialize)]
struct SkillListing {
    body: Option<String>,
}

#[derive(Deserialize)]
struct Message {
    content: Vec<MessagePart>,
}

#[derive(Deserialize)]
struct MessagePart {
    text: Option<String>,
}

#[derive(Deserialize)]
struct Completed<T> {
    item: T,
}

#[derive(Deserialize)]
struct CommandExecution {
    /// The command's working folder, as a URI.
    cwd: String,
    parsed_cmd: Vec<ParsedCommand>,
    exit_code: Option<i64>,
}

#[derive(Deserialize)]
struct ParsedCommand {
    #[serde(rename = "type")]
    kind: String,
    path: Option<String>,
}

#[derive(Deserialize)]
struct FileChange {
    changes: BTreeMap<String, IgnoredAny>,
    status: Option<String>,
}

fn payload<T: DeserializeOwned>(line: &str) -> serde_json::Result<T> {
    #[derive(Deserialize)]
    struct WithPayload<T> {
        payload: T,
    }
    serde_json::from_str::<WithPayload<T>>(line).map(|record| record.payload)
}

fn read(file: &str, records: &mut JsonLines, is_in_project: &dyn Fn(&str) -> bool) -> io::Result<Option<Transcript>> {
    let mut transcript = Transcript {
        conversation: file.to_owned(),
        ..Transcript::default()
    };
    let Some(first_line) = records.next_record()? else {
        return Ok(None);
    };
    let Ok(meta) = payload::<SessionMeta>(&first_line) else {
        transcript.is_unreadable = true;
        transcript.start_folder = serde_json::from_str(&first_line)
            .ok()
            .and_then(|record| find_start_folder(&record));
        let may_be_in_project = transcript.start_folder.as_deref().is_none_or(is_in_project);
        return Ok(may_be_in_project.then_some(transcript));
    };
    if !is_in_project(&meta.cwd) {
        return Ok(None);
    }
    transcript.start_folder = Some(meta.cwd);
    transcript.is_sub_agent = meta.parent_thread_id.is_some();
    transcript.conversation = meta.session_id.unwrap_or(transcript.conversation);
    transcript.set_agent_version(&meta.cli_version.unwrap_or_default());
    let mut has_started = false;
    while let Some(line) = records.next_record()? {
        let line = &*line;
        if let Ok(record) = serde_json::from_str::<Record>(line) {
            has_started |= record.kind != "event_msg";
            transcript.is_unreadable |= add_record(&mut transcript, &record, line).is_err();
        } else {
            has_started = true;
            // A damaged record may have been that of a skill's use.
            transcript.is_unreadable |= line.contains("SKILL.md");
        }
    }
    Ok((has_started || !transcript.events.is_empty()).then_some(transcript))
}

/// Returns the `cwd` at any depth of a record whose layout is not known.
fn find_start_folder(record: &Value) -> Option<String> {
    let own = record.get("cwd").and_then(Value::as_str).map(String::from);
    own.or_else(|| record.as_object()?.values().find_map(find_start_folder))
}

fn add_record(transcript: &mut Transcript, record: &Record, line: &str) -> serde_json::Result<()> {
    transcript.set_time(record.timestamp);
    let PayloadKind { kind, role, item, name } = &record.payload;
    let mut events = Vec::new();
    match (record.kind, *kind, item.as_ref().map(|item| item.kind)) {
        ("world_state", ..) => {
            let State { agents_md, host_skills } = payload::<WorldState>(line)?.state;
            let text = agents_md.and_then(|documents| documents.text);
            transcript.records_launch_documents |= text.is_some();
            let lines = text.map(|text| LineHashes::of(&text).without(&LineHashes::of(PROJECT_SEPARATOR)));
            events.extend(lines.map(EventKind::LoadedJoinedText));
            let listing = host_skills.and_then(|skills| skills.body).unwrap_or_default();
            events.extend(
                listed_skills(&listing)
                    .into_iter()
                    .map(CatalogEntry::SkillInFile)
                    .map(EventKind::Listed),
            );
        }
        ("response_item", Some("message"), _) if matches!(role, Some("user" | "developer")) => {
            for text in payload::<Message>(line)?
                .content
                .into_iter()
                .filter_map(|part| part.text)
            {
                if *role == Some("developer") {
                    transcript.add_hook_delivery(&text);
                }
                events.extend(typed_skill(&text).map(|file| EventKind::Used(CatalogEntry::SkillInFile(file.into()))));
            }
        }
        ("event_msg", Some("item_completed"), Some("CommandExecution")) => {
            let CommandExecution {
                cwd,
                parsed_cmd,
                exit_code,
            } = payload::<Completed<_>>(line)?.item;
            let folder = percent_decode_str(cwd.trim_start_matches("file://")).decode_utf8_lossy();
            for written in parsed_cmd
                .into_iter()
                .filter(|command| !["search", "list_files"].contains(&&*command.kind))
                .filter_map(|command| command.path)
            {
                let file = if path::is_absolute(&written) {
                    written
                } else {
                    format!("{folder}/{written}")
                };
                // Codex uses a skill by reading its file.
                events.extend(
                    file.ends_with("SKILL.md")
                        .then(|| EventKind::Used(CatalogEntry::SkillInFile(file.clone()))),
                );
                events.extend(exit_code.is_none_or(|code| code == 0).then_some(EventKind::Read(file)));
            }
        }
        ("event_msg", Some("item_completed"), Some("FileChange")) => {
            let FileChange { changes, status } = payload::<Completed<_>>(line)?.item;
            if status.is_none_or(|status| status == "completed") {
                events.extend(changes.into_keys().map(EventKind::Edited));
            }
        }
        // A new kind of record that names a skill's file would hide a use.
        (_, Some(kind), Some(item)) if kind != "item_started" && !item.ends_with("Message") => {
            transcript.is_unreadable |= line.contains("SKILL.md\"");
        }
        // Codex parses only simple commands, so any call that names a listed skill's file counts as a use.
        ("response_item", Some("function_call" | "custom_tool_call"), _)
            if *name != Some("apply_patch") && line.contains("SKILL.md") =>
        {
            events.extend(listed_skills_named_in(transcript, line).map(EventKind::Used));
        }
        ("compacted", ..) => events.push(EventKind::Compacted),
        _ => {}
    }
    events.into_iter().for_each(|event| transcript.add(event));
    Ok(())
}

/// Returns the files in a listing, which has lines such as ``- `r0` = `/root` `` and `- name: (file: r0/name/SKILL.md)`.
fn listed_skills(listing: &str) -> Vec<String> {
    let roots: BTreeMap<&str, &str> = listing
        .lines()
        .filter_map(|line| line.strip_prefix("- `")?.strip_suffix('`')?.split_once("` = `"))
        .collect();
    let file_of = |line: &str| {
        let (_, written) = line.strip_prefix("- ")?.strip_suffix(')')?.rsplit_once("(file: ")?;
        let in_root = written
            .split_once('/')
            .and_then(|(alias, rest)| Some(format!("{}/{rest}", roots.get(alias)?)));
        Some(in_root.unwrap_or(written.to_owned()))
    };
    listing.lines().filter_map(file_of).collect()
}

/// Returns the listed skills whose folder and file name are in `text`.
fn listed_skills_named_in<'a>(transcript: &'a Transcript, text: &'a str) -> impl Iterator<Item = CatalogEntry> + 'a {
    transcript.events.iter().filter_map(move |event| match &event.kind {
        EventKind::Listed(entry @ CatalogEntry::SkillInFile(file)) => text
            .contains(&format!("/{}/SKILL.md", path::name(path::parent(file))))
            .then(|| entry.clone()),
        _ => None,
    })
}

/// Returns the file of the skill that a message holds because the user typed its name.
fn typed_skill(text: &str) -> Option<&str> {
    Some(
        text.strip_prefix("<skill>")?
            .split_once("<path>")?
            .1
            .split_once("</path>")?
            .0,
    )
}

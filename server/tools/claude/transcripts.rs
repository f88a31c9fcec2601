//! Reads Claude Code's transcripts, which are `projects/FOLDER/ID.jsonl` and `projects/FOLDER/ID/subagents/*.jsonl`.

use std::io;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::db::{Personal, View};
use crate::host::json_lines::JsonLines;
use crate::model::transcript::{CatalogEntry, EventKind, LineHashes, Transcript, Trigger};
use crate::syntax::path;
use crate::tools::spec::transcripts::{TranscriptFormat, files_below};

pub const FORMAT: TranscriptFormat = TranscriptFormat {
    files,
    mixes_projects: false,
    read,
    settings_file: "settings.json",
    settings_folder: ".claude",
    worktrees_folder: Some(".claude/worktrees"),
};

/// The length at which Claude Code cuts a project folder's name, before it adds a hash.
const MAX_FOLDER_NAME: usize = 200;
/// The words with which Claude Code introduces a document to its model.
const DOCUMENT_LABEL: &str = "Contents of ";

fn files(disk: &View, tool_folder: &str, roots: &[String]) -> Vec<String> {
    let projects = path::join(tool_folder, "projects");
    let root_names: Vec<String> = roots
        .iter()
        .map(|root| folder_name(&Personal::absolute(root)))
        .collect();
    let may_be_in_project = |name: &&str| {
        let mut rests = root_names.iter().filter_map(|root_name| name.strip_prefix(root_name));
        rests.any(|rest| rest.is_empty() || rest.starts_with('-'))
    };
    let listing = disk.list(&projects);
    let folders = listing.folders().filter(may_be_in_project);
    let files = folders.flat_map(|name| files_below(disk, &path::join(&projects, name), 2));
    let is_transcript = |file: &String| {
        file.ends_with(".jsonl")
            && (path::depth(file) == path::depth(&projects) + 2 || sub_agents_conversation(file).is_some())
    };
    files.filter(is_transcript).collect()
}

/// Returns the name of the folder for the conversations that start in `start_folder`.
fn folder_name(start_folder: &str) -> String {
    let units = start_folder.encode_utf16().take(MAX_FOLDER_NAME);
    units
        .map(|unit| {
            u8::try_from(unit)
                .ok()
                .filter(u8::is_ascii_alphanumeric)
                .map_or('-', char::from)
        })
        .collect()
}

/// Returns the id of the conversation to which a sub-agent's file belongs, or `None` for another file.
fn sub_agents_conversation(file: &str) -> Option<&str> {
    path::parent(file).strip_suffix("/subagents").map(path::name)
}

#[derive(Deserialize)]
struct Record<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
    subtype: Option<&'a str>,
    timestamp: Option<&'a str>,
    cwd: Option<String>,
    version: Option<&'a str>,
    #[serde(default, rename = "isMeta")]
    is_meta: bool,
    message: Option<Message<'a>>,
    attachment: Option<TypeOnly<'a>>,
}

#[derive(Deserialize)]
struct TypeOnly<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
}

#[derive(Deserialize)]
struct Message<'a> {
    /// A string, or a list of blocks.
    #[serde(borrow)]
    content: &'a RawValue,
}

#[derive(Default, Deserialize)]
struct ContentBlock<'a> {
    #[serde(borrow)]
    text: Option<&'a RawValue>,
    id: Option<&'a str>,
    name: Option<&'a str>,
    input: Option<&'a RawValue>,
    tool_use_id: Option<&'a str>,
    is_error: Option<bool>,
}

/// The input of a tool call.
#[derive(Deserialize)]
struct Input {
    #[serde(alias = "notebook_path")]
    file_path: Option<String>,
    skill: Option<String>,
    subagent_type: Option<String>,
}

#[derive(Deserialize)]
struct WithAttachment {
    attachment: Attachment,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
enum Attachment {
    Instructions {
        files: Vec<LoadedFile>,
    },
    NestedMemory {
        path: String,
        content: Option<NestedContent>,
    },
    HookAdditionalContext {
        content: HookTexts,
    },
    SkillListing {
        names: Vec<String>,
    },
    DynamicSkill {
        skill_dir: String,
        skill_names: Vec<String>,
    },
    AgentListingDelta {
        added_types: Vec<String>,
    },
}

const KNOWN_ATTACHMENTS: [&str; 6] = [
    "instructions",
    "nested_memory",
    "hook_additional_context",
    "skill_listing",
    "dynamic_skill",
    "agent_listing_delta",
];

#[derive(Deserialize)]
struct LoadedFile {
    path: String,
    content: Option<String>,
}

#[derive(Deserialize)]
struct NestedContent {
    content: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum HookTexts {
    One(String),
    Several(Vec<String>),
}

#[derive(Default)]
struct Reader {
    transcript: Transcript,
    /// The index of each tool call's event, by the call's id, until its result is read.
    calls: FxHashMap<String, usize>,
    has_prompt: bool,
    has_reply: bool,
    has_unknown_record: bool,
}

fn read(file: &str, records: &mut JsonLines, is_in_project: &dyn Fn(&str) -> bool) -> io::Result<Option<Transcript>> {
    let mut reader = Reader::default();
    while let Some(line) = records.next_record()? {
        let line = &*line;
        let Ok(record) = serde_json::from_str::<Record>(line) else {
            let is_known_kind = serde_json::from_str::<TypeOnly>(line)
                .is_ok_and(|record| ["assistant", "attachment"].contains(&record.kind));
            // A damaged record may have been that of a load.
            reader.transcript.is_unreadable |= is_known_kind || introduces_document(line);
            reader.has_unknown_record = true;
            continue;
        };
        if let Some(folder) = record.cwd.as_ref().filter(|_| reader.transcript.start_folder.is_none()) {
            if !is_in_project(folder) {
                return Ok(None);
            }
            reader.transcript.start_folder = Some(folder.clone());
        }
        reader.transcript.is_unreadable |= reader.add_record(&record, line).is_err();
    }
    let mut transcript = reader.transcript;
    let own_id = path::name(file).trim_end_matches(".jsonl");
    transcript.conversation = sub_agents_conversation(file).unwrap_or(own_id).to_owned();
    transcript.is_sub_agent = sub_agents_conversation(file).is_some();
    // A conversation that ended before the model was asked has nothing to understand.
    let has_started = reader.has_reply || !transcript.events.is_empty();
    transcript.is_unreadable |= match has_started {
        true => transcript.start_folder.is_none(),
        false => !reader.has_prompt && reader.has_unknown_record,
    };
    Ok((has_started || transcript.is_unreadable).then_some(transcript))
}

impl Reader {
    fn add_record(&mut self, record: &Record, line: &str) -> serde_json::Result<()> {
        /// The records that Claude Code writes even if nobody sends a message.
        const BOOKKEEPING: [&str; 6] = [
            "queue-operation",
            "summary",
            "file-history-snapshot",
            "mode",
            "atis-latch",
            "system",
        ];
        self.transcript.set_time(record.timestamp);
        if let Some(version) = record.version {
            self.transcript.set_agent_version(version);
        }
        match (record.kind, &record.message, &record.attachment) {
            ("attachment", _, Some(attachment)) if KNOWN_ATTACHMENTS.contains(&attachment.kind) => {
                self.add_attachment(serde_json::from_str::<WithAttachment>(line)?.attachment);
            }
            // A new kind of attachment that gives the model a document would hide a load.
            ("attachment", ..) => self.transcript.is_unreadable |= introduces_document(line),
            ("assistant", Some(message), _) => {
                self.has_reply = true;
                for block in blocks(message)? {
                    self.add_tool_call(&block);
                }
            }
            ("user", Some(message), _) => {
                self.has_prompt = true;
                self.add_user_message(record, message)?;
            }
            ("system", ..) if record.subtype == Some("compact_boundary") => self.transcript.add(EventKind::Compacted),
            // These repeat what the model was sent.
            (kind, ..) if kind.starts_with("api-request") => {}
            (kind, ..) => {
                self.has_unknown_record |= !BOOKKEEPING.contains(&kind);
                self.transcript.is_unreadable |= introduces_document(line);
            }
        }
        Ok(())
    }

    fn add_attachment(&mut self, attachment: Attachment) {
        let transcript = &mut self.transcript;
        let loaded = |file, trigger, text: Option<&str>| EventKind::Loaded {
            file,
            trigger,
            lines: text.map(LineHashes::of),
        };
        let events: Vec<EventKind> = match attachment {
            Attachment::Instructions { files } => {
                transcript.records_launch_documents = true;
                files
                    .into_iter()
                    .map(|file| loaded(file.path, Trigger::Launch, file.content.as_deref()))
                    .collect()
            }
            Attachment::NestedMemory { path, content } => {
                vec![loaded(
                    path,
                    Trigger::Touch,
                    content.and_then(|nested| nested.content).as_deref(),
                )]
            }
            Attachment::HookAdditionalContext { content } => {
                let texts = match content {
                    HookTexts::One(text) => vec![text],
                    HookTexts::Several(texts) => texts,
                };
                texts.iter().for_each(|text| transcript.add_hook_delivery(text));
                // Claude Code loads a nested `AGENTS.md` through a hook of its own.
                let labelled = texts
                    .iter()
                    .filter(|text| text.starts_with(DOCUMENT_LABEL))
                    .flat_map(|text| text.lines());
                let files = labelled.filter_map(|line| line.strip_prefix(DOCUMENT_LABEL)?.strip_suffix(':'));
                files
                    .map(|file| loaded(file.to_owned(), Trigger::Touch, None))
                    .collect()
            }
            Attachment::SkillListing { names } => names
                .into_iter()
                .map(CatalogEntry::SkillNamed)
                .map(EventKind::Listed)
                .collect(),
            Attachment::DynamicSkill { skill_dir, skill_names } => {
                let files = skill_names.iter().map(|name| format!("{skill_dir}/{name}/SKILL.md"));
                files.map(CatalogEntry::SkillInFile).map(EventKind::Listed).collect()
            }
            Attachment::AgentListingDelta { added_types } => added_types
                .into_iter()
                .map(CatalogEntry::AgentNamed)
                .map(EventKind::Listed)
                .collect(),
        };
        events.into_iter().for_each(|event| transcript.add(event));
    }

    fn add_tool_call(&mut self, block: &ContentBlock) {
        let Some((
            name @ ("Read" | "Edit" | "MultiEdit" | "Write" | "NotebookEdit" | "Skill" | "Agent" | "Task"),
            input,
        )) = block.name.zip(block.input)
        else {
            return;
        };
        // The model writes the input, and may write anything.
        let Ok(input) = serde_json::from_str::<Input>(input.get()) else {
            return;
        };
        let event = match name {
            "Skill" => input.skill.map(CatalogEntry::SkillNamed).map(EventKind::Used),
            "Agent" | "Task" => input.subagent_type.map(CatalogEntry::AgentNamed).map(EventKind::Used),
            "Read" => input.file_path.map(EventKind::Read),
            _ => input.file_path.map(EventKind::Edited),
        };
        if let Some(id) = block.id.filter(|_| event.is_some()) {
            self.calls.insert(id.to_owned(), self.transcript.events.len());
        }
        event.into_iter().for_each(|event| self.transcript.add(event));
    }

    fn add_user_message(&mut self, record: &Record, message: &Message) -> serde_json::Result<()> {
        for block in blocks(message)? {
            let call = block.tool_use_id.and_then(|id| self.calls.remove(id));
            if let Some(event) = call
                .filter(|_| block.is_error == Some(true))
                .and_then(|index| self.transcript.events.get_mut(index))
            {
                event.kind = EventKind::Failed;
            }
            let is_about_skill = |text: &&RawValue| text.get().starts_with("\"<command-") || record.is_meta;
            let text = block
                .text
                .filter(is_about_skill)
                .and_then(|text| serde_json::from_str::<String>(text.get()).ok());
            if let Some(skill) = text.as_deref().and_then(skill_used_by) {
                self.transcript.add(EventKind::Used(skill));
            }
        }
        Ok(())
    }
}

/// Returns a message's blocks. A message that is one string gives one text block.
fn blocks<'a>(message: &Message<'a>) -> serde_json::Result<Vec<ContentBlock<'a>>> {
    match message.content.get().starts_with('"') {
        true => Ok(vec![ContentBlock {
            text: Some(message.content),
            ..ContentBlock::default()
        }]),
        false => serde_json::from_str(message.content.get()),
    }
}

/// Returns the skill whose text a user message holds, or the command that the user typed.
fn skill_used_by(text: &str) -> Option<CatalogEntry> {
    if let Some(rest) = text.strip_prefix("Base directory for this skill: ") {
        return Some(CatalogEntry::SkillInFile(format!("{}/SKILL.md", rest.lines().next()?)));
    }
    let (name, _) = text.split_once("<command-name>/")?.1.split_once("</command-name>")?;
    Some(CatalogEntry::SkillNamed(name.to_owned()))
}

/// Whether a record that is not understood looks like the load of a document.
fn introduces_document(line: &str) -> bool {
    line.contains("\"<system-reminder>\\nContents of ") || line.contains("\"nested_memory\"")
}

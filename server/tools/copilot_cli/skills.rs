//! Copilot CLI's skills, commands and custom agents.

use crate::model::{Code, Document, Kind};
use crate::syntax::Span;
use crate::syntax::node::{Node, Value};
use crate::tools::copilot::skills::AGENT_KEYS;
use crate::tools::readers::skill_metadata::{self, Flaw, HIDING_KEY};
use crate::tools::spec::skill_dirs::{
    AgentGets, CardFormat, EqualNames, Layout, ListingBudget, Overflow, Shelf, ShelfPlace, Shelves,
};
use crate::tools::spec::user_files::{Base, Site};
use crate::tools::spec::{Settings, Shown, SkillOverride};

pub static SHELVES: Shelves = Shelves {
    all: &[
        Shelf::new(ShelfPlace::Upwards, ".github/skills", &SKILL),
        Shelf::new(ShelfPlace::Upwards, ".agents/skills", &SKILL),
        Shelf::new(ShelfPlace::Upwards, ".claude/skills", &SKILL).borrowed(),
        Shelf::new(ShelfPlace::Personal(Base::Own), "skills", &SKILL),
        Shelf::new(ShelfPlace::Personal(Base::Home), ".agents/skills", &SKILL),
        Shelf::new(ShelfPlace::Upwards, ".claude/commands", &COMMAND).borrowed(),
        Shelf::new(ShelfPlace::Personal(Base::Own), "agents", &AGENT),
        Shelf::new(ShelfPlace::Upwards, ".github/agents", &AGENT),
        Shelf::new(ShelfPlace::Upwards, ".claude/agents", &AGENT).borrowed(),
    ],
    entry_bytes: |item, description| {
        const MARKUP: &str =
            "<skill>\n  <name></name>\n  <description></description>\n  <location>project</location>\n</skill>\n";
        MARKUP.len() + item.name.len() + description.len()
    },
    longest_description: |_| LONGEST_DESCRIPTION,
    budget: Some(ListingBudget {
        room: |_| 15_000,
        overflow: Overflow::NamesOnly(usize::MAX / 2),
        assumes: "by default",
    }),
    switch: None,
    judge: None,
    built_in_agents: &[("general-purpose", AgentGets::All), ("explore", AgentGets::OnTouchOnly)],
    custom_agents: AgentGets::All,
    bridge: ".github/skills",
};
const LONGEST_DESCRIPTION: usize = 1024;

static SKILL: CardFormat = CardFormat {
    kind: Kind::Skill,
    schema: Some(&skill_metadata::SKILL),
    layout: Layout {
        depth: 7,
        takes_top_file: true,
        stops_at_skill: true,
        skips: &["."],
        ..Layout::SKILLS
    },
    equal_names: EqualNames::FirstWins,
    needs_trust: false,
    read: |_, document| read_skill(document).unwrap_or_else(|flaw| flaw.refuse(document)),
};
static COMMAND: CardFormat = CardFormat {
    kind: Kind::Command,
    layout: Layout::files(&[".md"], 0),
    read: |_, document| read_command(document).unwrap_or_else(|flaw| flaw.refuse(document)),
    ..SKILL
};
static AGENT: CardFormat = CardFormat {
    kind: Kind::Agent,
    schema: Some(&AGENT_KEYS),
    layout: Layout {
        skips: &["README."],
        ..Layout::files(&[".md"], 16)
    },
    read: |_, document| read_agent(document).unwrap_or_else(|flaw| flaw.refuse(document)),
    ..SKILL
};

pub fn read_disabled(site: &Site, settings: &mut Settings) {
    const KEY: &str = "disabledSkills";
    let own = site.json(Base::Own, "settings.json").unwrap_or_default();
    let names = own[KEY]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|name| name.as_str());
    settings.skill_overrides.extend(names.map(|name| SkillOverride {
        skill: name.into(),
        any_case: false,
        key: KEY,
        shown: Shown::Not,
    }));
}

/// A value of any other type drops the file.
fn text<'a>(document: &Document, root: &'a Node, key: &str) -> Result<Option<&'a str>, Flaw> {
    root.get(key)
        .map(|node| node.as_text().ok_or_else(|| Flaw::lacking(document.text(), root, key)))
        .transpose()
}

fn read_hiding(document: &mut Document, root: &Node) -> Result<(), Flaw> {
    match root.get(HIDING_KEY) {
        Some(Node {
            value: Value::Boolean(true),
            ..
        }) => skill_metadata::hide(document),
        None
        | Some(Node {
            value: Value::Boolean(false),
            ..
        }) => {}
        Some(other) => {
            return Err(Flaw::new(
                other.span.clone(),
                format!("`{HIDING_KEY}` is {}", other.kind()),
                "write a bare `true`",
            ));
        }
    }
    Ok(())
}

fn read_skill(document: &mut Document) -> Result<(), Flaw> {
    if document.bytes > 1 << 20 {
        let mut flaw = Flaw::new(0..0, "it has more than 1 MiB", "move the detail to files beside it");
        flaw.code = Code::Oversized;
        return Err(flaw);
    }
    let header = skill_metadata::require_header(document)?;
    read_header(document, header)
}

fn read_header(document: &mut Document, header: Span) -> Result<(), Flaw> {
    const LONGEST_NAME: usize = 64;
    let root = skill_metadata::parse_strictly(document.text(), header)?;
    let span = |key| root.get(key).map_or(0..0, |node| node.span.clone());
    let name = text(document, &root, "name")?.map(|name| name.replace(' ', "-"));
    if name
        .as_ref()
        .is_some_and(|name| name.chars().count() > LONGEST_NAME || name.contains('/'))
    {
        return Err(Flaw::new(
            span("name"),
            "its name has a `/`, or more than 64 characters",
            "use a short name without one",
        ));
    }
    let description = text(document, &root, "description")?;
    if description.is_some_and(|text| text.encode_utf16().count() > LONGEST_DESCRIPTION) {
        return Err(Flaw::new(
            span("description"),
            "its description has more than 1,024 characters",
            "shorten it",
        ));
    }
    read_hiding(document, &root)?;
    skill_metadata::check_comment(document, &root);
    let description = description.map_or_else(|| skill_metadata::first_line(document), String::from);
    let card = skill_metadata::of(document);
    card.description = description;
    if let Some(name) = name {
        card.name = name;
    }
    Ok(())
}

fn read_command(document: &mut Document) -> Result<(), Flaw> {
    match skill_metadata::find_header(document) {
        Ok(Some(header)) => read_header(document, header),
        Err(flaw) if document.text().trim_start().starts_with("---") => Err(flaw),
        _ => {
            skill_metadata::of(document).description = skill_metadata::first_line(document);
            Ok(())
        }
    }
}

fn read_agent(document: &mut Document) -> Result<(), Flaw> {
    let header = skill_metadata::require_header(document)?;
    let root = skill_metadata::parse_strictly(document.text(), header)?;
    let description =
        text(document, &root, "description")?.ok_or_else(|| Flaw::lacking(document.text(), &root, "description"))?;
    let name = text(document, &root, "name")?;
    read_hiding(document, &root)?;
    let card = skill_metadata::of(document);
    (card.description, card.omits_documents) = (
        description.into(),
        !skill_metadata::is_true(&root, "include-custom-instructions"),
    );
    if let Some(name) = name {
        card.name = name.into();
    }
    Ok(())
}

//! The skills and custom agents of Copilot in VS Code.

use crate::loaders::common::card::{self, Flaw, HIDING_KEY};
use crate::loaders::common::files::over_limit;
use crate::loaders::personal::Base;
use crate::loaders::shelves::{
    AgentGets, CardFormat, EqualNames, Layout, ListingBudget, Overflow, Shelf, ShelfPlace, Shelves,
};
use crate::model::{Document, Format, Key, Kind, Schema, Values};
use crate::project::View;
use crate::syntax::node::Node;
use crate::syntax::{Span, forgiving_yaml};

pub static SHELVES: Shelves = Shelves {
    all: &[
        Shelf::new(ShelfPlace::Root, ".github/skills", &SKILL)
            .mistaken_for(&[".github/skill", ".github/copilot/skills"]),
        Shelf::new(ShelfPlace::Root, ".agents/skills", &SKILL),
        Shelf::new(ShelfPlace::Root, ".claude/skills", &SKILL).borrowed(),
        Shelf::new(ShelfPlace::Personal(Base::Own), "skills", &SKILL),
        Shelf::new(ShelfPlace::Personal(Base::Home), ".agents/skills", &SKILL),
        Shelf::new(ShelfPlace::Personal(Base::Home), ".claude/skills", &SKILL).borrowed(),
        Shelf::new(ShelfPlace::Root, ".github/agents", &AGENT),
        Shelf::new(ShelfPlace::Root, ".claude/agents", &AGENT).borrowed(),
        Shelf::new(ShelfPlace::Personal(Base::Home), ".claude/agents", &AGENT).borrowed(),
        Shelf::new(ShelfPlace::Personal(Base::Own), "agents", &AGENT),
    ],
    entry_bytes: card::xml_entry_bytes,
    longest_description: |_| 1024,
    budget: Some(ListingBudget {
        room: |_| 15_000,
        overflow: Overflow::NamesOnly(5000),
        assumes: "with its skill tool on",
    }),
    switch: Some("chat.useAgentSkills"),
    judge: None,
    built_in_agents: &[],
    custom_agents: AgentGets::AtStartOnly,
    bridge: ".github/skills",
};

static SKILL: CardFormat = CardFormat {
    kind: Kind::Skill,
    schema: Some(&card::SKILL),
    layout: Layout::SKILLS,
    equal_names: EqualNames::FirstWins,
    needs_trust: false,
    read: read_skill,
};
static AGENT: CardFormat = CardFormat {
    kind: Kind::Agent,
    schema: Some(&AGENT_KEYS),
    layout: Layout {
        skips: &["README."],
        ..Layout::files(&[".md"], 0)
    },
    equal_names: EqualNames::AllStay,
    needs_trust: false,
    read: read_agent,
};

pub static AGENT_KEYS: Schema = Schema {
    title: "Copilot custom agent",
    format: Format::FrontMatter,
    keys: &[
        Key::one("name", Values::Text, "Without it, the file's name counts."),
        card::DESCRIPTION,
        Key::list("tools", Values::Text, "The only tools that it gets."),
        Key::one("model", Values::Text, "The model that runs it."),
        card::HIDING,
        Key::one(
            "include-custom-instructions",
            Values::Boolean,
            "With `true`, Copilot CLI gives it the rule documents.",
        ),
    ],
};

fn parse(document: &mut Document, header: Span) -> Option<Node> {
    let reading = forgiving_yaml::parse(document.text(), header);
    let root = reading
        .map_err(|error| over_limit(document, error.span, &error.message))
        .ok()?
        .root;
    card::of(document).description = card::scalar(&root, "description").unwrap_or_default();
    if card::scalar(&root, HIDING_KEY).as_deref() == Some("true") {
        card::hide(document);
    }
    Some(root)
}

fn read_skill(_: &View, document: &mut Document) {
    let header = match card::require_header(document) {
        Ok(header) => header,
        Err(flaw) => return flaw.refuse(document),
    };
    let Some(root) = parse(document, header) else { return };
    if document.loads() && card::of(document).description.is_empty() {
        Flaw::lacking(document.text(), &root, "description").refuse(document);
    }
    card::check_spelling(document, &root, &card::SKILL, |key| {
        (key == HIDING_KEY).then_some("tells the model of it all the same")
    });
}

fn read_agent(_: &View, document: &mut Document) {
    match card::find_header(document) {
        Ok(header) => {
            if let Some(name) = header.and_then(|header| card::scalar(&parse(document, header)?, "name")) {
                card::of(document).name = name;
            }
        }
        Err(flaw) => flaw.warn(document, "ignores this header"),
    }
}

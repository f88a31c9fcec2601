//! Skills that one agent is told of and another is not, and twins whose texts differ.

use std::collections::{BTreeMap, BTreeSet};

use super::overlaps::Copies;
use crate::analysis::{catalog, generated, prints};
use crate::loaders;
use crate::model::{Catalog, Exclusion, Item, Kind, LeftOut, NamedPath, RealPath, Tool};
use crate::project::View;
use crate::syntax::{lines, path};

pub struct SkillGap {
    pub document: NamedPath,
    /// That whose skill it is. Below the root, not every tool could be given it.
    pub folder: String,
    pub reaches: Vec<&'static Tool>,
    pub reaches_active_tool: bool,
    pub misses: Vec<SkillMiss>,
}

pub struct SkillMiss {
    pub tool: &'static Tool,
    pub is_active: bool,
    /// `None` where it does not look there.
    pub why: Option<Exclusion>,
}

impl SkillGap {
    pub fn fails_check(&self) -> bool {
        self.folder.is_empty() && self.reaches_active_tool && self.misses.iter().any(|miss| miss.is_active)
    }
}

/// Whether the model is told of it, at the start or for some file.
pub fn is_offered(item: &Item) -> bool {
    item.document.kind == Kind::Skill && matches!(item.left_out, None | Some(LeftOut::NoMatch(_)))
}

/// As every tool accepts it.
pub fn plain_name(name: &str) -> String {
    let words = name
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty());
    let plain: String = words
        .collect::<Vec<_>>()
        .join("-")
        .to_lowercase()
        .chars()
        .take(64)
        .collect();
    if plain.is_empty() {
        "skill".into()
    } else {
        plain.trim_end_matches('-').into()
    }
}

/// The item that stands for the same skill: tools name one after its header or after its folder.
pub fn counterpart<'a>(catalog: &'a Catalog, item: &Item) -> Option<&'a Item> {
    let own_folder = path::name(path::parent(&item.document.path));
    let plain = plain_name(&item.name);
    let is_same = |other: &&Item| {
        !other.is_agent()
            && (other.name == item.name
                || other.name == plain
                || other.document.real == item.document.real
                || path::name(path::parent(&other.document.path)) == own_folder)
    };
    catalog
        .items
        .iter()
        .filter(is_same)
        .min_by_key(|other| !is_offered(other))
}

/// Each of `tools` comes with whether it shows a sign of use.
pub fn compare(view: &View, tools: &[(&'static Tool, bool)]) -> (Vec<SkillGap>, Vec<Copies>) {
    let (gaps, copies): (Vec<_>, Vec<_>) = catalog::folders(view)
        .iter()
        .map(|folder| compare_in(view, tools, folder))
        .unzip();
    (
        gaps.into_iter().flatten().collect(),
        copies.into_iter().flatten().collect(),
    )
}

fn compare_in(view: &View, tools: &[(&'static Tool, bool)], folder: &str) -> (Vec<SkillGap>, Vec<Copies>) {
    let with_skills = |(tool, is_active): &(&Tool, bool)| {
        let loader = loaders::by_id(tool.id).filter(|loader| !loader.skill_folders().is_empty())?;
        Some((catalog::in_folder(view, loader, folder), *is_active))
    };
    let catalogs: Vec<(Catalog, bool)> = tools.iter().filter_map(with_skills).collect();
    let (mut gaps, mut seen, mut twins) = (
        Vec::new(),
        BTreeSet::new(),
        BTreeMap::<[RealPath; 2], Vec<&Tool>>::new(),
    );
    let offered = catalogs
        .iter()
        .flat_map(|(catalog, _)| &catalog.items)
        .filter(|item| is_offered(item) && item.document.scope.folder() == folder && catalogs.len() > 1);
    for item in offered.filter(|item| seen.insert(plain_name(&item.name))) {
        let mut gap = SkillGap {
            document: item.document.path.clone(),
            folder: folder.into(),
            reaches: Vec::new(),
            reaches_active_tool: false,
            misses: Vec::new(),
        };
        for (catalog, is_active) in &catalogs {
            match counterpart(catalog, item) {
                Some(other) if is_offered(other) => {
                    gap.reaches.push(catalog.tool);
                    gap.reaches_active_tool |= is_active;
                    let mut pair = [item.document.real.clone(), other.document.real.clone()];
                    pair.sort();
                    twins.entry(pair).or_default().push(catalog.tool);
                }
                // Its author or a setting hides it there.
                Some(Item {
                    left_out: Some(LeftOut::Manual | LeftOut::Listed(_) | LeftOut::SwitchedOff(_)),
                    ..
                }) => {}
                other => gap.misses.push(SkillMiss {
                    tool: catalog.tool,
                    is_active: *is_active,
                    why: other.and_then(Item::exclusion),
                }),
            }
        }
        let is_new = gaps.iter().all(|known: &SkillGap| known.document != gap.document);
        gaps.extend((is_new && !gap.misses.is_empty()).then_some(gap));
    }
    (
        gaps,
        twins
            .into_iter()
            .filter_map(|(documents, tools)| drifted(view, documents, tools))
            .collect(),
    )
}

fn drifted(view: &View, documents: [RealPath; 2], tools: Vec<&'static Tool>) -> Option<Copies> {
    let [one, other] = &documents;
    if one == other || generated::is_current_copy(view, [one, other]) || view.text(one)?.text == view.text(other)?.text
    {
        return None;
    }
    // Links lead into each one's own folder, so the lines are compared as they are written.
    let only_in = |file: &RealPath, twin: &RealPath| {
        let (source, twin) = (view.text(file)?, view.text(twin)?);
        let known: BTreeSet<&str> = twin.text.lines().map(str::trim).collect();
        let body = crate::syntax::front_matter::body_start(&source.text)..source.text.len();
        let spans = lines::lines(&source.text, body).map(|line| line.span);
        Some(
            spans
                .filter(|span| {
                    !source.text[span.clone()].trim().is_empty() && !known.contains(source.text[span.clone()].trim())
                })
                .collect::<Vec<_>>(),
        )
    };
    let differing = [only_in(one, other)?, only_in(other, one)?];
    let is_meant = documents.iter().any(|file| prints::of(view, file).accepts_drift);
    (!is_meant && differing.iter().any(|lines| !lines.is_empty())).then_some(Copies {
        documents,
        differing,
        tools,
        loaded_together: Vec::new(),
    })
}

//! Reads one file as a skill, a command or a sub-agent.

use super::{SpecAndSkillDir, WRONG_CASE_CAUSE};
use crate::db::{PathInFolder, View};
use crate::model::{Document, Kind, Scope, Severity, SkillMetadata};
use crate::syntax::path;
use crate::tools::SKILL_FILE;
use crate::tools::readers::files::{Reader, SizeRule, offer_move};
use crate::tools::readers::skill_metadata;
use crate::tools::spec::ToolSpec;
use crate::tools::spec::skill_dirs::{SkillDir, SkillDirLocation};
use std::rc::Rc;

/// Reads the file at `relative_path` in the skill directory of `owner_folder`.
pub fn read_one(
    view: &View,
    spec: &'static ToolSpec,
    skill_dir: &'static SkillDir,
    owner_folder: &str,
    relative_path: &str,
) -> Rc<Document> {
    let key = PathInFolder {
        folder: owner_folder,
        path: relative_path,
    };
    view.memo_in_folder((spec, skill_dir), key, |view, (spec, skill_dir), key| {
        let file = path::join(&path::join(key.folder, skill_dir.path), key.path);
        read_metadata(view, (spec, skill_dir), &file, key.folder, key.path)
    })
}

/// Reads a file that is outside the skill directory as if it were inside.
pub fn read_elsewhere(view: &View, spec: &'static ToolSpec, skill_dir: &'static SkillDir, file: &str) -> Document {
    if path::name(file) == SKILL_FILE {
        return read_metadata(view, (spec, skill_dir), file, "", file);
    }
    let document = spec
        .reader
        .near_miss_in_wrong_case(view, file, Severity::Warning, WRONG_CASE_CAUSE);
    as_skill(
        offer_move(view, document, path::join(path::parent(file), SKILL_FILE)),
        (spec, skill_dir),
        "",
        file,
    )
}

/// Reads the skill metadata of `file`, whose path inside the skill directory of `owner_folder` is `relative_path`.
pub(super) fn read_metadata(
    view: &View,
    spec_and_dir @ (spec, skill_dir): SpecAndSkillDir,
    file: &str,
    owner_folder: &str,
    relative_path: &str,
) -> Document {
    let reader = Reader {
        size: SizeRule::Unlimited,
        ..spec.reader
    };
    let mut document = as_skill(
        reader.open(view, skill_dir.format.kind, file),
        spec_and_dir,
        owner_folder,
        relative_path,
    );
    // A borrowed directory belongs to another tool, so its files get no schema from this tool.
    document.schema = skill_dir.format.schema.filter(|_| !skill_dir.belongs_to_another_tool);
    if document.contents.is_some() {
        (skill_dir.format.read)(view, &mut document);
    }
    if skill_dir.belongs_to_another_tool {
        // Only the loss of a skill is reported. It is a warning, because the file may be right for its owner.
        let is_skill = document.kind == Kind::Skill;
        document
            .diagnostics
            .retain(|diagnostic| is_skill && diagnostic.is_error());
        document
            .diagnostics
            .iter_mut()
            .for_each(|diagnostic| diagnostic.severity = Severity::Warning);
    }
    document
}

/// Gives the document the skill directory's kind and scope, and a name derived from its path.
pub(super) fn as_skill(
    mut document: Document,
    (_, skill_dir): SpecAndSkillDir,
    owner_folder: &str,
    relative_path: &str,
) -> Document {
    let file = document.path.clone();
    let (folder, name) = (path::parent(&file), path::name(&file));
    let is_skill_file = name.eq_ignore_ascii_case(SKILL_FILE);
    let without_extension = |path: &str| {
        path.rsplit_once('.')
            .map_or(path, |(before_dot, _)| before_dot)
            .to_owned()
    };
    let name = match skill_dir.format.kind {
        Kind::Command if is_skill_file && relative_path.contains('/') => path::parent(relative_path).replace('/', ":"),
        Kind::Command => without_extension(relative_path).replace('/', ":"),
        Kind::Skill if is_skill_file => path::name(folder).to_owned(),
        _ => without_extension(name).trim_end_matches(".agent").to_owned(),
    };
    *skill_metadata::metadata_mut(&mut document) = SkillMetadata {
        name,
        relative_path: relative_path.to_owned(),
        ..SkillMetadata::default()
    };
    let is_for_whole_project = matches!(skill_dir.location, SkillDirLocation::FoldersInSetting(_));
    (document.kind, document.scope, document.belongs_to_another_tool) = (
        skill_dir.format.kind,
        Scope::Folder(if is_for_whole_project { "" } else { owner_folder }.to_owned()),
        skill_dir.belongs_to_another_tool,
    );
    document.diagnostics.retain(|_| !skill_dir.belongs_to_another_tool);
    document
}

//! The files that Codex reads outside the project.

use super::{CONFIG, NAMES, check_imports};
use crate::db::Personal;
use crate::model::Origin;
use crate::syntax::node::{Node, Value};
use crate::syntax::{limits, path};
use crate::tools::readers::settings::{Settings, SkillOverride, SkillVisibility, Trust};
use crate::tools::spec::user_files::{Above, Base, UserDirs, UserFiles, UserSource, Variable};
use crate::tools::spec::{AcceptedEntries, Files, NameSelection};

pub static FILES: UserFiles = UserFiles {
    moved_by: Some(Variable::NamesFolder("CODEX_HOME")),
    managed: Some(["/etc/codex", "/etc/codex", "C:/ProgramData/OpenAI/Codex"]),
    first: &[UserSource::Files(
        Base::ToolFolder,
        Files {
            selection: NameSelection::FirstNotBlank,
            accepted_entries: AcceptedEntries::RegularFile,
            read: Some(check_imports),
            ..Files::named(NAMES)
        },
    )],
    above: Above::ToMarker,
    settings: &[(Base::Managed, CONFIG), (Base::ToolFolder, CONFIG)],
    overriding_settings: &[(Base::Managed, "managed_config.toml")],
    read_settings,
    read_state: |user_dirs, settings| {
        if !settings.is_trust_stated {
            settings.trust = Trust::Unlisted(user_config_path(user_dirs));
        }
    },
    ..UserFiles::in_folder(".codex")
};

fn user_config_path(user_dirs: &UserDirs) -> crate::model::NamedPath {
    user_dirs.display_path(
        &user_dirs.resolve(Base::ToolFolder, CONFIG).unwrap_or_default(),
        Origin::User,
    )
}

fn read_settings(config: &Node, user_dirs: &UserDirs, settings: &mut Settings) {
    const SKILLS_KEY: &str = "skills.config";
    if let Some(markers) = config.get("project_root_markers") {
        let names = markers
            .texts()
            .take(limits::CONFIGURED_NAMES)
            .filter_map(|(name, _)| path::resolve_lexically("", name));
        settings.root_markers = Some(names.collect());
    }
    let trust_level_of = |folder: &String| {
        config
            .get("projects")?
            .get(&Personal::absolute(folder))?
            .get("trust_level")?
            .as_text()
    };
    if let Some(level) = [&user_dirs.root, &user_dirs.checkout]
        .into_iter()
        .chain(&user_dirs.git_root)
        .find_map(trust_level_of)
    {
        settings.is_trust_stated = true;
        settings.trust = if level == "trusted" {
            Trust::Trusted
        } else {
            Trust::Untrusted(user_config_path(user_dirs))
        };
    }
    for entry in config.at(SKILLS_KEY).into_iter().flat_map(Node::items) {
        let is_off = entry
            .get("enabled")
            .is_some_and(|node| node.value == Value::Boolean(false));
        let skill = entry.get("name").or(entry.get("path")).and_then(Node::as_text);
        settings.skill_overrides.extend(skill.map(|skill| SkillOverride {
            skill: skill.into(),
            any_case: false,
            key: SKILLS_KEY,
            visibility: if is_off {
                SkillVisibility::Hidden
            } else {
                SkillVisibility::Whole
            },
        }));
    }
}

//! What Codex reads outside the project.

use super::{CONFIG, NAMES, check_imports};
use crate::db::Personal;
use crate::model::Origin;
use crate::syntax::node::{Node, Value};
use crate::syntax::{limits, path};
use crate::tools::spec::user_files::{Above, Base, PersonalFiles, PersonalSource, Site, Variable};
use crate::tools::spec::{Counts, Files, Settings, Shown, SkillOverride, Trust};

pub static FILES: PersonalFiles = PersonalFiles {
    moved_by: Some(Variable::NamesFolder("CODEX_HOME")),
    managed: Some(["/etc/codex", "/etc/codex", "C:/ProgramData/OpenAI/Codex"]),
    first: &[PersonalSource::Files(
        Base::Own,
        Files {
            first_only: true,
            passes_over_blank: true,
            counts: Counts::RegularFile,
            read: Some(check_imports),
            ..Files::named(NAMES)
        },
    )],
    above: Above::ToMarker,
    settings: &[(Base::Managed, CONFIG), (Base::Own, CONFIG)],
    overriding_settings: &[(Base::Managed, "managed_config.toml")],
    read_settings,
    read_state: |site, settings| {
        if !settings.is_trust_stated {
            settings.trust = Trust::Unlisted(own_config(site));
        }
    },
    ..PersonalFiles::in_folder(".codex")
};

fn own_config(site: &Site) -> crate::model::NamedPath {
    site.shown(&site.place(Base::Own, CONFIG).unwrap_or_default(), Origin::User)
}

fn read_settings(config: &Node, site: &Site, settings: &mut Settings) {
    const SKILLS_KEY: &str = "skills.config";
    if let Some(markers) = config.get("project_root_markers") {
        let names = markers
            .texts()
            .take(limits::CONFIGURED_NAMES)
            .filter_map(|(name, _)| path::follow("", name));
        settings.root_markers = Some(names.collect());
    }
    let level = |folder: &String| {
        config
            .get("projects")?
            .get(&Personal::absolute(folder))?
            .get("trust_level")?
            .as_text()
    };
    if let Some(level) = [&site.root, &site.checkout]
        .into_iter()
        .chain(&site.git_root)
        .find_map(level)
    {
        settings.is_trust_stated = true;
        settings.trust = if level == "trusted" {
            Trust::Trusted
        } else {
            Trust::Untrusted(own_config(site))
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
            shown: if is_off { Shown::Not } else { Shown::Whole },
        }));
    }
}

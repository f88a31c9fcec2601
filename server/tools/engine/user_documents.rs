//! What a described tool reads outside the project.

use std::rc::Rc;

use super::loading::Step;
use super::{catalog, files, rules, settings};
use crate::db::{Part, Personal, View};
use crate::model::words::code;
use crate::model::{
    Activation, Document, Filters, Import, Kind, LeftOut, NamedPath, Origin, Outside, RealPath, Shadow, Status,
};
use crate::syntax::path;
use crate::tools::loader::Loader;
use crate::tools::spec::skill_dirs::ShelfPlace;
use crate::tools::spec::user_files::{Above, Base, PersonalSource, Site};
use crate::tools::spec::{Description, Level, Settings, Source, Trust};

/// No site unless the question is personal. The settings are then the user's under the project's.
pub fn site_and_settings<'a>(
    view: &'a View,
    description: &'static Description,
    filters: &Filters,
) -> (Option<Site<'a>>, Rc<Settings>) {
    let files = description.personal.filter(|_| filters.is_personal);
    let Some(site) = files.and_then(|files| Site::new(view, files, &filters.from)) else {
        return (None, settings::for_start(view, description, &filters.from));
    };
    let mut settings = Settings::default();
    let read = |places: &[(Base, &str)], settings: &mut Settings| {
        let files = places.iter().filter_map(|(base, file)| site.place(*base, file));
        for (file, form) in files.filter_map(|file| Some((file, description.settings.as_ref()?))) {
            site.read_settings(&file, form, settings);
        }
    };
    read(site.files.settings, &mut settings);
    (site.files.read_state)(&site, &mut settings);
    let users_names = settings.names.clone();
    if settings.trust == Trust::Trusted {
        settings::add_projects(view, description, &filters.from, &mut settings);
    }
    read(site.files.overriding_settings, &mut settings);
    // A cloned repository could name any file of the user's.
    let usual = description
        .sources
        .iter()
        .filter_map(Source::files)
        .flat_map(|files| files.names);
    let is_allowed = |name: &String| {
        settings.is_trust_stated && name.ends_with(".md")
            || users_names.iter().flatten().any(|own| own == name)
            || usual.clone().any(|usual| usual == name)
    };
    let names_outside = settings
        .names
        .as_ref()
        .map(|names| names.iter().filter(|name| is_allowed(name)).cloned().collect());
    (
        Some(site),
        Rc::new(Settings {
            names_outside,
            ..settings
        }),
    )
}

/// A document of the disk's view, under the names that answers give it. Its imports are left to [`imported`].
pub fn adopted(site: &Site, found: &Document, origin: Origin) -> Rc<Document> {
    let mut document = found.clone();
    let shown = |file: &NamedPath| site.shown(file, origin);
    document.path = shown(&found.path);
    let inside = path::relative(&site.root, &found.real);
    document.real = RealPath::resolved(&inside.map_or_else(|| Personal::absolute(&found.real), String::from));
    document.scope.set_folder("");
    if inside.is_none() && document.kind != Kind::Agent && may_hold_secrets(&found.real) {
        (document.source, document.body, document.imports, document.diagnostics) = Default::default();
    }
    if let Status::LeftOut(LeftOut::Shadowed(Shadow::ComesFirst(other) | Shadow::SameText(other))) =
        &mut document.status
    {
        *other = shown(other);
    }
    for diagnostic in &mut document.diagnostics {
        diagnostic.path = shown(&diagnostic.path);
        // A move would count from the top of the disk.
        diagnostic.fix.take_if(|fix| fix.moves_to.is_some());
    }
    for import in &mut document.imports {
        if let Ok(file) = &import.target {
            let stand_in = Document::new(
                found.tool,
                Kind::Imported,
                NamedPath::outside(&Personal::absolute(file)),
            );
            import.target = Err(Rc::new(stand_in));
        }
    }
    Rc::new(document)
}

/// Such a file stays in the chain, without its text.
fn may_hold_secrets(file: &str) -> bool {
    path::name(file).starts_with(".env") || matches!(path::extension(file), Some("json" | "jsonc" | "toml" | "env"))
}

pub fn from_sources(
    site: &Site,
    description: &'static Description,
    settings: &Settings,
    sources: &'static [PersonalSource],
) -> Vec<Rc<Document>> {
    let disk = site.disk();
    let found = |source: &'static PersonalSource| match source {
        PersonalSource::Files(base, names) => Some(files::outside(
            disk,
            description,
            &site.place(*base, "")?,
            settings,
            names,
        )),
        PersonalSource::Rules(base, folder) => Some(rules::outside(
            disk,
            description,
            folder,
            &site.place(*base, folder.path)?,
        )),
        PersonalSource::Own(find) => Some(find(site, settings).into_iter().map(Rc::new).collect()),
    };
    let all = sources.iter().filter_map(found).flatten();
    all.map(|document| adopted(site, &document, Origin::User)).collect()
}

/// The folders above the root, the outermost first.
pub fn steps_above<'a>(site: &Site, description: &'static Description, settings: &Settings) -> Vec<Step<'a>> {
    let disk = site.disk();
    let markers = settings.root_markers.clone().unwrap_or_else(|| vec![".git".into()]);
    let is_top = |folder: &&str| markers.iter().any(|marker| disk.has(&path::join(folder, marker)));
    let top = match site.files.above {
        Above::Never => None,
        Above::All => Some(""),
        Above::Parent => Some(path::parent(&site.root)),
        Above::ToMarker => path::lineage(&site.start).rfind(is_top),
    };
    let users_folder = path::join(&site.personal.home, site.files.folder);
    let is_above = |folder: &&str| *folder != site.root && top.is_some_and(|top| path::contains(top, folder));
    let mut steps = Vec::new();
    for folder in path::lineage(&site.root).filter(is_above) {
        let is_main_checkout = site
            .git_root
            .as_ref()
            .is_some_and(|own| *own != site.checkout && !path::contains(own, folder))
            && path::contains(&site.checkout, folder);
        let shared = site.files.shared_with_worktrees.filter(|_| is_main_checkout);
        for source in description
            .sources
            .iter()
            .filter(|source| source.level() == Level::Anywhere)
        {
            let (documents, is_fallback) = match source {
                Source::Files(names) => (
                    files::outside(disk, description, folder, settings, names),
                    names.are_fallbacks,
                ),
                Source::Rules(_, all) => {
                    let in_folder =
                        |each: &'static _| rules::outside(disk, description, each, &path::join(folder, each.path));
                    (all.iter().flat_map(in_folder).collect(), false)
                }
                _ => continue,
            };
            let counts = |document: &&Rc<Document>| {
                (is_fallback || !path::contains(&users_folder, &document.path))
                    && shared.is_none_or(|names| names.contains(&path::name(&document.path)))
            };
            steps.extend(documents.iter().filter(counts).map(|document| Step {
                way_down: path::relative(folder, &site.root).unwrap_or_default().into(),
                is_fallback,
                name_rank: files::name_rank(source, settings, document),
                ..Step::new(adopted(site, document, Origin::Above), "", Ok(Activation::Always))
            }));
        }
    }
    steps
}

/// What an import that leaves the project's view leads to. The project's own are followed only with the user's approval.
pub fn imported(
    view: &View,
    site: &Site,
    description: &'static Description,
    is_approved: bool,
    importer: &Document,
    import: &Import,
) -> Option<Rc<Document>> {
    let stand_in = import
        .target
        .as_ref()
        .err()
        .filter(|stand_in| stand_in.path.origin == Origin::Outside)?;
    let beside = || path::follow(path::parent(&path::join(&site.root, &importer.real)), &stand_in.path);
    let file = site.personal.written(&stand_in.path).or_else(beside)?;
    if let Some(inside) =
        path::relative(&site.root, &file).filter(|_| importer.path.is_personal() && !site.files.confines_imports)
    {
        return Some(description.imported(view, inside, Part::WHOLE));
    }
    let is_users = matches!(importer.path.origin, Origin::User | Origin::Managed);
    let is_from_home = importer.text()[import.span.clone()].starts_with("@~/");
    let origin = if is_users || is_from_home {
        Origin::User
    } else {
        Origin::Above
    };
    let left_out = |why: fn(NamedPath) -> Outside| {
        let mut unread = Document::new(importer.tool, Kind::Imported, site.shown(&file, origin));
        unread.leave_out(LeftOut::OutsideRoot(why(importer.path.clone())));
        Some(Rc::new(unread))
    };
    if site.files.confines_imports {
        let own = site.on_disk(&importer.path);
        let has_git = |folder: &&str| site.disk().kind_in(folder, ".git").is_some();
        let top = path::lineage(path::parent(&own)).rfind(has_git).map(String::from);
        let fence = top.or_else(|| {
            if is_users {
                site.place(Base::Own, "")
            } else {
                Some(path::parent(&own).to_owned())
            }
        });
        if !importer.path.is_personal() || !fence.is_some_and(|fence| path::contains(&fence, &file)) {
            return left_out(Outside::ImportedBy);
        }
    } else if !is_users && !is_approved {
        return left_out(Outside::Unapproved);
    }
    site.disk()
        .has(&file)
        .then(|| adopted(site, &description.imported(site.disk(), &file, Part::WHOLE), origin))
}

/// A document of the project that is a link to a file outside it, read there.
pub fn behind_link(site: &Site, description: &'static Description, document: &Document) -> Option<Rc<Document>> {
    let is_behind = matches!(document.status, Status::LeftOut(LeftOut::OutsideRoot(Outside::Link(_))));
    let file = (is_behind && document.kind == Kind::FolderFile).then(|| site.on_disk(&document.path))?;
    let real = site.disk().locate(&file).ok()?.real;
    Some(adopted(
        site,
        &description.imported(site.disk(), &real, Part::WHOLE),
        Origin::User,
    ))
}

/// All that the user and the administrator keep for the tool.
pub fn documents(view: &View, description: &'static Description) -> Vec<Rc<Document>> {
    let filters = Filters {
        is_personal: true,
        ..Filters::default()
    };
    let (Some(site), settings) = site_and_settings(view, description, &filters) else {
        return Vec::new();
    };
    let mut documents = from_sources(&site, description, &settings, site.files.first);
    documents.extend(from_sources(&site, description, &settings, site.files.last));
    for shelf in description.shelves.iter().flat_map(|shelves| shelves.all) {
        if let ShelfPlace::Personal(base) = shelf.place {
            documents.extend(catalog::personal_documents(&site, description, shelf, base));
        }
    }
    documents
}

pub fn is_users_folder(view: &View, description: &'static Description) -> bool {
    let Some(site) = description.personal.and_then(|files| Site::new(view, files, "")) else {
        return false;
    };
    let shelves = description.shelves.iter().flat_map(|shelves| shelves.all);
    let shelves = shelves.filter_map(|shelf| match shelf.place {
        ShelfPlace::Personal(base) => site.place(base, shelf.path),
        _ => None,
    });
    let mut folders = shelves
        .chain(site.place(Base::Own, ""))
        .chain(site.place(Base::Managed, ""));
    // A repository in there, such as an agent's worktree, is a project like any other.
    folders.any(|folder| {
        let folder = site.disk().real_place(&folder);
        path::contains(&folder, &site.root) && site.git_root.as_ref().is_none_or(|git| path::contains(git, &folder))
    })
}

/// What the user's settings do, besides what the chain shows.
pub fn notes(view: &View, description: &'static Description, filters: &Filters) -> Vec<String> {
    let (_, settings) = site_and_settings(view, description, filters);
    let tool = description.tool().name;
    let when_broken = description.settings.as_ref().map_or("", |files| files.when_broken);
    let broken = settings.broken_files.iter().map(|(file, line)| {
        format!(
            "Your {} has a mistake on line {line}: {tool} {when_broken}.",
            code(file)
        )
    });
    let has_settings = description
        .settings
        .iter()
        .flat_map(|files| files.paths)
        .any(|file| view.has(file));
    let unlisted = match &settings.trust {
        Trust::Unlisted(file) if has_settings => Some(format!(
            "Your {} does not list this project as trusted, so {tool} ignores the project's settings.",
            code(file)
        )),
        _ => None,
    };
    broken.chain(unlisted).collect()
}

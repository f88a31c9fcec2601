//! Checks the rules for imports that `docs/architecture.md` states.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// A module or an item, by its path from the crate's root.
type ModulePath = Vec<String>;
/// The text of each module, without comments and tests.
type Sources = BTreeMap<ModulePath, String>;

/// The layers of a folder, lowest first. A module may import only those of an earlier layer.
const LAYERS: &[(&str, &[&str])] = &[
    (
        "",
        &[
            "logging parallel syntax",
            "model",
            "db",
            "host",
            "tools",
            "analysis",
            "render",
            "agent lsp",
            "cli",
        ],
    ),
    (
        "analysis",
        &[
            "answer config",
            "finding index",
            "resolve",
            "compare",
            "check",
            "edit ide",
            "report",
        ],
    ),
];

fn read_sources(folder: &Path, module: &[String], sources: &mut Sources) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
        let own = match name.as_str() {
            "main" | "testing" => continue,
            _ if name.ends_with("tests") => continue,
            "mod" | "lib" => module.to_vec(),
            _ => [module, &[name]].concat(),
        };
        if path.is_dir() {
            read_sources(&path, &own, sources);
        } else {
            let text = fs::read_to_string(&path).unwrap();
            let code = text.split("\nmod tests {").next().unwrap().lines();
            sources.insert(
                own,
                code.filter(|line| !line.trim_start().starts_with("//"))
                    .collect::<Vec<_>>()
                    .join("\n"),
            );
        }
    }
}

/// The paths in a text that start at `crate`, at `super` or at a child module, made absolute. rustfmt nests no braces.
fn paths_in(text: &str, module: &[String], sources: &Sources) -> Vec<ModulePath> {
    let is_in_path = |character: char| character.is_alphanumeric() || "_:".contains(character);
    let mut written = Vec::new();
    for (number, part) in text.split("::{").enumerate() {
        let (names, rest) = if number == 0 {
            ("", part)
        } else {
            part.split_once('}').unwrap()
        };
        let prefix = written.last().cloned().unwrap_or_default();
        written.extend(
            names
                .split(',')
                .flat_map(|name| name.split_whitespace().next())
                .map(|name| format!("{prefix}::{name}")),
        );
        written.extend(rest.split(|character| !is_in_path(character)).map(String::from));
    }
    let absolute = |path: &String| {
        let names: ModulePath = path.split("::").map(String::from).collect();
        let ups = names.iter().take_while(|name| *name == "super").count();
        match names[0].as_str() {
            _ if names.len() == 1 => None,
            "crate" => Some(names[1..].to_vec()),
            "super" => Some([&module[..module.len() - ups], &names[ups..]].concat()),
            _ => sources
                .contains_key(&[module, &names[..1]].concat())
                .then(|| [module, &names].concat()),
        }
    };
    written.iter().filter_map(absolute).collect()
}

/// The module that defines what a path names, found by following re-exports.
fn defining_module(path: &[String], sources: &Sources) -> ModulePath {
    let length = (0..=path.len())
        .rfind(|length| sources.contains_key(&path[..*length]))
        .unwrap();
    let (module, item) = (&path[..length], path.get(length));
    let exports = sources[module]
        .split("\npub use ")
        .skip(1)
        .map(|rest| rest.split(';').next().unwrap());
    let origin = exports
        .flat_map(|export| paths_in(export, module, sources))
        .find(|origin| origin.last() == item);
    origin.map_or(module.to_vec(), |origin| defining_module(&origin, sources))
}

/// For each folder, each of its modules with the siblings that it or its own modules import.
fn imports_by_folder() -> BTreeMap<String, BTreeMap<String, BTreeSet<String>>> {
    let (mut sources, mut folders) = (Sources::new(), BTreeMap::<_, BTreeMap<_, BTreeSet<_>>>::new());
    read_sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("server"), &[], &mut sources);
    for (module, text) in &sources {
        for other in paths_in(text, module, &sources)
            .iter()
            .map(|path| defining_module(path, &sources))
        {
            let shared = module
                .iter()
                .zip(&other)
                .take_while(|(own, other)| own == other)
                .count();
            if let (Some(from), Some(to)) = (module.get(shared), other.get(shared)) {
                let folder = folders.entry(module[..shared].join("/")).or_default();
                folder.entry(from.clone()).or_default().insert(to.clone());
            }
        }
    }
    folders
}

#[test]
fn no_folder_has_an_import_cycle() {
    let folders = imports_by_folder();
    assert!(
        folders["model"]["chain"].contains("document"),
        "a re-export was not followed"
    );
    for (folder, mut left) in folders {
        let is_leaf = |imported: &BTreeSet<String>, left: &BTreeMap<String, _>| {
            imported.iter().all(|other| !left.contains_key(other))
        };
        while let Some(leaf) = left.keys().find(|name| is_leaf(&left[*name], &left)).cloned() {
            left.remove(&leaf);
        }
        assert!(
            left.is_empty(),
            "these modules of server/{folder} are in a cycle, or import one: {left:#?}"
        );
    }
}

#[test]
fn each_layer_imports_only_lower_ones() {
    let folders = imports_by_folder();
    for (folder, layers) in LAYERS {
        let layer = |name: &String| {
            let position = layers
                .iter()
                .position(|names| names.split(' ').any(|other| other == name));
            position.unwrap_or_else(|| panic!("add server/{folder}/{name} to a layer"))
        };
        for (module, imported) in &folders[*folder] {
            for other in imported {
                assert!(
                    layer(other) < layer(module),
                    "in server/{folder}, {module} must not import {other}"
                );
            }
        }
    }
}

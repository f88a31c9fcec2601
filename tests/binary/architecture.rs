//! What `docs/architecture.md` says of imports.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// The text of a module and of those inside it, without their tests.
fn source(path: &Path) -> String {
    if path.is_dir() {
        return fs::read_dir(path)
            .unwrap()
            .map(|entry| source(&entry.unwrap().path()))
            .collect();
    }
    let text = fs::read_to_string(path).unwrap();
    let is_test = path.to_str().unwrap().ends_with("tests.rs");
    if is_test {
        String::new()
    } else {
        text.split("\nmod tests {").next().unwrap().to_owned()
    }
}

/// For each module directly in `folder`, those of its siblings that it imports through one of `prefixes`.
fn imports(folder: &str, prefixes: &[&str]) -> BTreeMap<String, BTreeSet<String>> {
    let paths = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let modules: BTreeMap<String, _> = paths
        .map(|path| (path.file_stem().unwrap().to_str().unwrap().into(), path))
        .collect();
    let mut imports = BTreeMap::new();
    for (name, path) in modules.iter().filter(|(name, _)| *name != "mod") {
        let mut imported = BTreeSet::new();
        let text = source(path);
        // Inside a folder, `super` is that folder.
        for prefix in prefixes.iter().filter(|prefix| !path.is_dir() || **prefix != "super::") {
            for rest in text.split(&format!("use {prefix}")).skip(1) {
                let names = match rest.strip_prefix('{') {
                    Some(list) => list.split('}').next().unwrap(),
                    None => rest.split([':', ';']).next().unwrap(),
                };
                imported.extend(names.split(',').map(|name| name.trim().to_owned()));
            }
        }
        imported.retain(|other| other != name && modules.contains_key(other));
        imports.insert(name.clone(), imported);
    }
    imports
}

#[test]
fn imports_flow_one_way() {
    for (folder, prefixes) in [
        ("server", &["crate::"][..]),
        ("server/analysis", &["super::", "crate::analysis::"]),
        ("server/lsp", &["super::", "crate::lsp::"]),
        ("server/lsp/features", &["super::"]),
    ] {
        let mut left = imports(folder, prefixes);
        assert!(
            left.values().any(|imported| !imported.is_empty()),
            "no import was found in {folder}"
        );
        while let Some(last) = left
            .iter()
            .find(|(_, imported)| imported.iter().all(|other| !left.contains_key(other)))
        {
            left.remove(&last.0.clone());
        }
        assert!(
            left.is_empty(),
            "these modules of {folder} lie on a circle, or lead to one: {left:#?}"
        );
    }
}

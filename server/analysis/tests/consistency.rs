//! Tests that the analyses behind `check`, `list`, `explain`, `governed`, the lens and MCP agree on every document.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;

use super::any_project;
use crate::analysis::index::inventory::Inventory;
use crate::analysis::report::{governed, list};
use crate::analysis::resolve::delivery;
use crate::analysis::resolve::explain::explain;
use crate::db::memory::Item;
use crate::model::{Code, Document, Filters, LeftOut, Scope, Severity, Target};
use crate::syntax::path;
use crate::testing::{Sample, seeded};

/// Generates a project that sometimes has a file that cannot be read as intended.
fn any_troubled_project() -> impl Strategy<Value = Sample> {
    let place = prop::sample::select(
        [
            "CLAUDE.md",
            "src/AGENTS.md",
            ".claude/rules/a.md",
            ".cursor/rules/a.mdc",
        ]
        .as_slice(),
    );
    let item = prop_oneof![
        Just(Item::Huge(5 << 20)),
        Just(Item::File(b"caf\xe9 @docs/a.md".to_vec())),
        Just(Item::File(b"\xff\xfea\0b\0".to_vec())),
        Just(Item::Link("gone.md".into())),
        Just(Item::Link("README.md".into())),
    ];
    (any_project(), prop::option::of((place, item))).prop_map(|(sample, trouble)| {
        let sample = sample.without("whichrules.toml");
        trouble
            .into_iter()
            .fold(sample, |sample, (place, item)| sample.with(place, item))
    })
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn no_answer_contradicts_another(sample in any_troubled_project()) {
        let (view, findings) = (sample.view(), sample.diagnostics());
        let (inventory, tree) = (Inventory::take(&view, []), view.tree());
        let mut loaded = BTreeMap::<_, BTreeSet<String>>::new();
        let mut rejected_documents = BTreeMap::new();
        for folder in &tree.folders {
            for file in view.list(folder).files().map(|name| path::join(folder, name)) {
                let answer = explain(&view, &Target::file(&file), &Filters::default()).answer;
                let passed_on: BTreeSet<_> = delivery::for_any_agent(&view, &mut explain(&view, &Target::file(&file), &Filters::default()).answer).iter().map(|entry| entry.document.real.clone()).collect();
                for chain in &answer.chains {
                    for entry in &chain.documents {
                        prop_assert!(passed_on.contains(&entry.document.real));
                        loaded.entry((chain.tool.id, entry.document.real.clone())).or_default().insert(file.clone());
                    }
                    for out in chain.excluded.iter().filter(|out| chain.valid && out.reason.is_trouble()) {
                        rejected_documents.insert((chain.tool.id, out.document.path.clone()), out.reason.name());
                    }
                }
            }
        }
        for listed in list::list(&view).iter().filter(|listed| listed.document.kind.is_instructions()) {
            let Document { path, real, .. } = &*listed.document;
            let about_it = || findings.iter().filter(|found| found.files().any(|file| file == path || file.is(real)));
            let first = listed.tools.iter().map(|tool| (*tool, listed.state.clone()));
            let tally = governed::count(&view, real);
            for (tool, state) in first.chain(listed.others.iter().map(|(tool, state)| (*tool, Some(state.clone())))) {
                let files = loaded.get(&(tool.id, real.clone())).map_or(0, BTreeSet::len);
                prop_assert_eq!(tally.of(tool), files, "the lens of {} for {}", path, tool.id);
                // A second name of a file is left out, though the file loads.
                let is_second_name = listed.document.is_link() || inventory.documents().any(|other| other.real == *real && other.is_link());
                prop_assert!(state.is_none() == (files > 0) || state.is_some() && is_second_name, "{path} is {state:?} for {}", tool.id);
                if let Some(explained) = rejected_documents.get(&(tool.id, path.clone())) {
                    prop_assert_eq!(list::state_name(state.as_ref()), *explained, "{} for {}", path, tool.id);
                }
                if state.as_ref().is_some_and(LeftOut::is_trouble) {
                    prop_assert!(about_it().any(|found| found.is_error() && found.tools.contains(&tool)), "no error for {path}");
                }
                let reading = inventory.documents().find(|other| other.path == *path && other.tool == tool).unwrap();
                let is_own_rule = !reading.is_borrowed && matches!(reading.scope, Scope::Patterns { .. });
                if is_own_rule && matches!(state, Some(LeftOut::NoMatch(_))) && !view.has(".gitignore") {
                    prop_assert!(about_it().any(|found| found.severity < Severity::Hint), "{path} is lost with only a hint");
                }
                let is_called_dead = about_it().any(|found| (found.code, found.severity) == (Code::DeadGlob, Severity::Info) && found.tools == [tool]);
                prop_assert!(!is_called_dead || files == 0 || !reading.imports.is_empty() || is_second_name, "{path} is called dead");
            }
            let files = governed::files(&view, &inventory, path, None).unwrap();
            let of_any_tool: BTreeSet<_> = loaded.iter().filter(|((_, file), _)| file == real).flat_map(|(_, files)| files).collect();
            prop_assert_eq!(files.iter().collect::<BTreeSet<_>>(), of_any_tool, "governed {}", path);
            prop_assert_eq!(files.len(), tally.any);
        }
    }
}

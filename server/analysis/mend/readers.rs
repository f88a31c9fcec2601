//! Who gets a document today, and so must go on getting a section that leaves it.

use std::collections::BTreeSet;

use super::placing::whole_folders;
use super::split::Refusal;
use crate::analysis::reach::{Presence, Reach};
use crate::analysis::{generated, hooked, inventory};
use crate::loaders::{self, Loader, Role};
use crate::model::{Extent, RealPath, Tool};
use crate::project::View;
use crate::syntax::glob::Shape;
use crate::syntax::path;

/// A tool that gets the section, with the files of the scope for which it does.
pub struct Reader {
    pub loader: &'static dyn Loader,
    pub is_active: bool,
    pub files: Vec<String>,
}

/// Those whose files others read too come first. `names` are those of the document.
pub fn readers(view: &View, names: &BTreeSet<RealPath>, shapes: &[Shape]) -> Result<Vec<Reader>, Refusal> {
    let (tree, in_use) = (view.tree(), inventory::tools_in_use(view));
    let (mut readers, mut has_reader) = (Vec::new(), false);
    for loader in loaders::ALL
        .iter()
        .copied()
        .filter(|loader| in_use.contains(loader.tool().id))
    {
        let (mut reach, mut reader) = (
            Reach::where_shown(loader),
            Reader {
                loader,
                is_active: false,
                files: Vec::new(),
            },
        );
        for folder in &tree.folders {
            let listing = view.list(folder);
            for (name, class) in listing.files().zip(reach.sort(view, folder, listing.files())) {
                let class = &reach.classes[class];
                if class
                    .chain
                    .documents
                    .iter()
                    .any(|entry| names.contains(&entry.document.real))
                {
                    let file = path::join(folder, name);
                    has_reader = true;
                    reader.is_active |= class.presence == Presence::Active && loader.role() != Role::Convention;
                    reader
                        .files
                        .extend(shapes.iter().any(|shape| shape.matches(&file)).then_some(file));
                }
            }
        }
        readers.extend((!reader.files.is_empty()).then_some(reader));
    }
    readers.sort_by_key(|reader| reader.loader.places().is_none_or(|places| places.folder_file.is_none()));
    match readers.is_empty() {
        true => Err(if has_reader {
            Refusal::NoFiles
        } else {
            Refusal::NoReader
        }),
        false => Ok(readers),
    }
}

/// The tools that get the document through a generated copy, and to which `sync` could not give this scope.
pub fn left_at_next_sync(view: &View, document: &RealPath, shapes: &[Shape]) -> Vec<&'static Tool> {
    let stamps = generated::all(view).into_values().map(|found| found.stamp);
    let targets: BTreeSet<String> = stamps
        .filter(|stamp| stamp.sources.iter().any(|source| source == document.as_str()))
        .map(|stamp| stamp.to)
        .collect();
    let needed = match whole_folders(view, shapes) {
        Some(_) => Extent::Folders,
        None => Extent::Patterns,
    };
    let loaders = targets.iter().filter_map(|id| loaders::by_id(id));
    loaders
        .filter(|loader| loader.narrowest_extent() < needed && !hooked::serves(view, loader.tool()))
        .map(|loader| loader.tool())
        .collect()
}

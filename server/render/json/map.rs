//! Defines the JSON output of the `map` command.

use serde::Serialize;

use crate::analysis::report::map::{ChainSize, MapFolder};

/// The output of `map`.
#[derive(Serialize)]
pub struct MapJson {
    folders: Vec<FolderJson>,
}

/// A folder at which some documents start to apply, with how much each tool loads there.
#[derive(Serialize)]
struct FolderJson {
    path: String,
    /// The paths of the documents that start to apply at this folder.
    adds: Vec<String>,
    tools: Vec<ChainSizeJson>,
}

/// How much one tool loads for a path in a folder.
#[derive(Serialize)]
struct ChainSizeJson {
    tool: &'static str,
    /// The path in the folder for which the tool loads the most.
    path: String,
    documents: usize,
    always_bytes: u64,
    on_touch_bytes: u64,
}

pub fn report(map_folders: &[MapFolder]) -> MapJson {
    MapJson {
        folders: map_folders.iter().map(folder).collect(),
    }
}

fn folder(map_folder: &MapFolder) -> FolderJson {
    let path: &str = if map_folder.folder.is_empty() {
        "."
    } else {
        &map_folder.folder
    };
    FolderJson {
        path: path.to_owned(),
        adds: map_folder.added_documents.iter().map(|file| file.to_string()).collect(),
        tools: map_folder.loads.iter().map(load).collect(),
    }
}

fn load(load: &ChainSize) -> ChainSizeJson {
    ChainSizeJson {
        tool: load.tool.id,
        path: load.target.display_path().to_owned(),
        documents: load.documents,
        always_bytes: load.bytes_at_start,
        on_touch_bytes: load.bytes_on_touch,
    }
}

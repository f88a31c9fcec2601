//! The form in which a history is cached.
//!
//! The first line is a checksum of the rest. Each other line is a header, a file or a target, with tabs between its fields.

use std::fmt::Write;
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use crate::db::history::{History, PastFile, PastTargets, Removal};

/// The history of a range of commits, with what is needed to add later commits to it.
#[derive(Default)]
pub struct Record {
    pub first_commit: String,
    pub last_commit: String,
    /// Whether git could read the files' old contents.
    pub reads_contents: bool,
    /// Whether the history reaches the first commit, and has more than that.
    pub is_complete: bool,
    pub files: Vec<PastFile>,
    pub targets: PastTargets,
}

impl Record {
    pub fn into_history(self) -> History {
        History::new(self.files, self.targets, self.is_complete)
    }

    pub fn to_text(&self) -> String {
        let mut text = format!(
            "{}\t{}\t{}\t{}\n",
            self.first_commit, self.last_commit, self.reads_contents, self.is_complete
        );
        for PastFile {
            path,
            added_at,
            removal,
        } in &self.files
        {
            // Writing to a string cannot fail.
            let _ = match removal {
                None => writeln!(text, "F\t{path}\t{added_at}"),
                Some(Removal { at, commit, new_path }) => {
                    let [commit, new_path] = [commit, new_path].map(|field| field.as_deref().unwrap_or_default());
                    writeln!(text, "R\t{path}\t{added_at}\t{at}\t{commit}\t{new_path}")
                }
            };
        }
        for (target, commits) in &self.targets {
            text.extend(
                commits
                    .iter()
                    .map(|(file, commit)| format!("T\t{target}\t{file}\t{}\n", commit.as_deref().unwrap_or_default())),
            );
        }
        format!("{}\n{text}", checksum(&text))
    }

    /// Returns `None` if the text is damaged.
    pub fn parse(text: &str) -> Option<Self> {
        let (_, body) = text
            .split_once('\n')
            .filter(|(stored, body)| *stored == checksum(body))?;
        let mut lines = body.split_terminator('\n').map(|line| line.split('\t'));
        let mut header = lines.next()?;
        let mut record = Self {
            first_commit: header.next()?.into(),
            last_commit: header.next()?.into(),
            reads_contents: header.next()?.parse().ok()?,
            is_complete: header.next()?.parse().ok()?,
            ..Self::default()
        };
        for mut fields in lines {
            let (kind, name, second) = (fields.next()?, fields.next()?.to_owned(), fields.next()?);
            let removal = match kind {
                "T" => {
                    record.targets.entry(name).or_default().insert(
                        second.into(),
                        fields.next().filter(|commit| !commit.is_empty()).map(String::from),
                    );
                    continue;
                }
                "R" => Some(Removal {
                    at: fields.next()?.parse().ok()?,
                    commit: Some(fields.next()?.into()),
                    new_path: fields.next().filter(|path| !path.is_empty()).map(String::from),
                }),
                _ => None,
            };
            record.files.push(PastFile {
                path: name,
                added_at: second.parse().ok()?,
                removal,
            });
        }
        Some(record)
    }
}

fn checksum(text: &str) -> String {
    format!("{:016x}", FxBuildHasher.hash_one(text))
}

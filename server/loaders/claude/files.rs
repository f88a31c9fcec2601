//! The files that one folder gives Claude Code, and how it reads each.

use std::rc::Rc;

use super::{READER, paths};
use crate::loaders::common::imports::{self, Destination};
use crate::loaders::common::{header, names, rule_folder};
use crate::model::words::code;
use crate::model::{Code, Document, Import, LeftOut, Severity};
use crate::project::View;
use crate::syntax::imports::{Mention, in_prose};
use crate::syntax::{front_matter, markdown, path};

/// What it imports besides files with no extension, as far as the real program was tried.
const TEXT_EXTENSIONS: &str = "\
    md txt text rst adoc asciidoc org tex latex json yaml yml toml xml csv ini cfg conf config properties env \
    lock log diff patch html htm css scss sass less js mjs cjs jsx ts mts cts tsx vue svelte astro ejs hbs pug \
    jade py pyi pyw rb erb rake go rs java kt kts scala c h cc cpp cxx hpp hxx cs swift sh bash zsh fish ps1 bat \
    cmd sql graphql gql proto php pl pm lua r dart ex exs erl hrl clj cljs cljc edn hs lhs elm ml mli f f90 f95 \
    for cmake make makefile gradle sbt";

/// A folder's files other than its rules. They are kept apart, so that an edit to a rule redoes nothing below.
pub struct Files {
    /// `CLAUDE.md` and `.claude/CLAUDE.md`, which load before the rules.
    pub shared: Vec<Rc<Document>>,
    /// `CLAUDE.local.md`, which loads after them.
    pub local: Vec<Rc<Document>>,
    /// `AGENTS.md` and `.claude/AGENTS.md`.
    pub fallbacks: Vec<Rc<Document>>,
    pub strays: Vec<Rc<Document>>,
}

pub fn in_folder(view: &View, folder: &str) -> Files {
    let existing = |names: &[&str]| -> Vec<_> {
        let present =
            names.iter().map(|name| path::join(folder, name)).filter(|file| view.has(file) && !view.is_folder(file));
        present.map(|file| view.memo(&file, memory)).collect()
    };
    let mut strays = names::near_misses(view, READER, folder, "CLAUDE.md", &["CLAUDE.md"]);
    strays.extend(names::one_folder_too_deep(view, READER, folder, ".claude/CLAUDE.local.md"));
    Files {
        shared: existing(&["CLAUDE.md", ".claude/CLAUDE.md"]),
        local: existing(&["CLAUDE.local.md"]),
        fallbacks: existing(&["AGENTS.md", ".claude/AGENTS.md"]),
        strays,
    }
}

/// With their near misses.
pub fn rules(view: &View, folder: &str) -> Rc<Vec<Rc<Document>>> {
    if !view.list(folder).has(".claude") {
        return Rc::default();
    }
    view.memo(folder, |view, folder| {
        let listed =
            view.memo(folder, |view, folder| rule_folder::list(view, READER, &path::join(folder, ".claude/rules")));
        let read = |file: &String| {
            if file.ends_with(".md") {
                Some(view.memo(file, rule))
            } else {
                rule_folder::wrong_ending(view, READER, file, ".md")
            }
        };
        listed.files.iter().filter_map(read).chain(listed.obstacles.iter().cloned()).collect()
    })
}

fn memory(view: &View, file: &str) -> Document {
    let folder = path::parent(file);
    let mut document =
        READER.open_for(view, file, if path::name(folder) == ".claude" { path::parent(folder) } else { folder });
    document.body = front_matter::body_start(document.text());
    header::check_plain_text(&mut document, ".claude/rules/");
    read_body(view, document)
}

fn rule(view: &View, file: &str) -> Document {
    let owner = file.rfind(".claude/rules/").map_or("", |at| file[..at].trim_end_matches('/'));
    let mut document = READER.open_for(view, file, owner);
    document.schema = Some(&paths::SCHEMA);
    paths::read(&mut document);
    read_body(view, document)
}

pub fn imported(view: &View, file: &str) -> Document {
    let mut document = READER.open(view, file);
    let before = document.diagnostics.len();
    paths::read(&mut document);
    // Its header was likely written for another reader.
    document.diagnostics.truncate(before);
    document.scope.described = Some("wherever it is imported".into()).filter(|_| document.scope.patterns.is_some());
    read_body(view, document)
}

fn read_body(view: &View, mut document: Document) -> Document {
    if document.left_out.is_some() {
        return document;
    }
    // A byte-order mark keeps a comment right after it from being removed.
    let keeps_comment = document.text().starts_with("\u{feff}<!--");
    if markdown::is_blank_but_for_comments(document.body_text()) && !keeps_comment {
        document.leave_out(LeftOut::NeverLoaded, "it has no text");
        return document;
    }
    let mentions = in_prose(document.text(), document.body);
    // A link's imports resolve beside its target.
    let folder = path::parent(document.identity()).to_owned();
    for mention in imports::within_limit(&mut document, mentions) {
        resolve_import(view, &mut document, &folder, mention);
    }
    document
}

fn resolve_import(view: &View, document: &mut Document, folder: &str, mention: Mention) {
    let extension = path::extension(&mention.path).map(str::to_lowercase);
    let is_text =
        extension.as_ref().is_some_and(|extension| TEXT_EXTENSIONS.split_whitespace().any(|known| known == extension));
    let start = format!("Claude Code silently skips the import of {}", code(&mention.path));
    match imports::destination(view, folder, &mention.path) {
        Destination::File(file) if is_text || extension.is_none() => {
            document.imports.push(Import { span: mention.span, target: Ok(file) })
        }
        Destination::File(_) => {
            document.report(
                Severity::Hint,
                Code::BrokenImport,
                mention.span,
                format!("{start}: it is not known to read this kind of file"),
            );
        }
        Destination::Punctuated => {
            document
                .warn(Code::BrokenImport, mention.span, format!("{start}: the punctuation is read as part of the path"))
                .help("put a space after the path");
        }
        Destination::Outside if is_text => imports::record_outside(document, mention),
        // `@scope/package` and `@someone` are prose, and a pattern or a placeholder names no one file.
        Destination::Nothing(target)
            if is_text && !target.contains(['*', '<', '{', '$']) && !view.is_folder(&target) =>
        {
            // `@mock.patch` and `@next.js` are prose, though their endings are those of files.
            let is_plain = mention.path.contains('/')
                || matches!(extension.as_deref(), Some("md" | "txt" | "json" | "yaml" | "yml" | "toml"));
            let severity = if !is_plain || view.is_ignored(&target) { Severity::Hint } else { Severity::Warning };
            let help = imports::remedy(view, folder, &mention.path);
            document
                .report(
                    severity,
                    Code::BrokenImport,
                    mention.span,
                    format!("{start}: there is no file {}", code(&target)),
                )
                .help(help);
        }
        _ => {}
    }
}

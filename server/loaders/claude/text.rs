//! How Claude Code reads a file's text: its header, and its imports.

use super::paths;
use crate::loaders::common::header;
use crate::loaders::common::imports::{self, Destination};
use crate::loaders::description::Header;
use crate::model::words::code;
use crate::model::{Code, Document, Import, LeftOut, Severity, Unread, Unscoped};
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

pub fn read_memory(view: &View, document: &mut Document) {
    document.body = front_matter::body_start(document.text());
    header::check_plain_text(document, ".claude/rules/");
    read_body(view, document);
}

pub fn read_rule(view: &View, document: &mut Document, _: &Header) {
    document.scope.set_unscoped(Unscoped::Lacks("paths"));
    paths::read(document);
    read_body(view, document);
}

pub fn read_imported(view: &View, document: &mut Document) {
    paths::read(document);
    // Its header was likely written for another reader.
    if !document.is_troubled() {
        document.diagnostics.retain(|diagnostic| diagnostic.span == (0..0));
    }
    read_body(view, document);
}

fn read_body(view: &View, document: &mut Document) {
    if !document.loads() {
        return;
    }
    // A byte-order mark keeps a comment right after it from being removed.
    let keeps_comment = document.text().starts_with("\u{feff}<!--");
    if markdown::is_blank_but_for_comments(document.body_text()) && !keeps_comment {
        return document.leave_out(LeftOut::NeverLoaded(Unread::Blank));
    }
    let mentions = in_prose(document.text(), document.body);
    // A link's imports resolve beside its target.
    let folder = path::parent(&document.real).to_owned();
    for mention in imports::within_limit(document, mentions) {
        resolve_import(view, document, &folder, mention);
    }
}

fn resolve_import(view: &View, document: &mut Document, folder: &str, mention: Mention) {
    let extension = path::extension(&mention.path).map(str::to_lowercase);
    let is_text = extension
        .as_ref()
        .is_some_and(|extension| TEXT_EXTENSIONS.split_whitespace().any(|known| known == extension));
    let start = format!("Claude Code silently skips the import of {}", code(&mention.path));
    match imports::destination(view, folder, &mention.path) {
        Destination::File(file) if is_text || extension.is_none() => document.imports.push(Import {
            span: mention.span,
            target: Ok(file),
        }),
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
                .warn(
                    Code::BrokenImport,
                    mention.span,
                    format!("{start}: the punctuation is read as part of the path"),
                )
                .help("put a space after the path");
        }
        Destination::Outside if is_text => imports::record_outside(document, mention),
        // `@scope/package` and `@someone` are prose, and a pattern or a placeholder names no one file.
        Destination::Nothing(target)
            if is_text && !target.contains(['*', '<', '{', '$']) && !view.is_folder(&target) =>
        {
            // `@mock.patch` and `@next.js` are prose, though their endings are those of files.
            let is_plain = mention.path.contains('/')
                || matches!(
                    extension.as_deref(),
                    Some("md" | "txt" | "json" | "yaml" | "yml" | "toml")
                );
            let severity = if !is_plain || view.is_ignored(&target) {
                Severity::Hint
            } else {
                Severity::Warning
            };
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

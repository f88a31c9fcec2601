//! Turns a file into a document, and a failure to read it into a diagnostic.

use super::cut;
use crate::model::words::{code, grouped, size};
use crate::model::{
    Cause, Code, Document, Kind, LeftOut, Message, NamedPath, Outside, Scope, Severity, Status, Tool, Uncertainty,
    Unread,
};
use crate::project::{EntryKind, Fault, View};
use crate::syntax::node::Node;
use crate::syntax::{Span, imports, json, limits, lines, path};

/// How a tool reads its files.
#[derive(Clone, Copy)]
pub struct Reader {
    pub tool: &'static Tool,
    pub size: SizeRule,
    /// Otherwise the tool follows such a link, and only we do not.
    pub refuses_outside_links: bool,
    /// It loads a file in Latin-1 or the like, with the odd bytes replaced.
    pub reads_invalid_utf8: bool,
}

/// What a tool does with a large file. Where it has a rule, a huge file is judged by that, unread.
#[derive(Clone, Copy)]
pub enum SizeRule {
    Unlimited,
    RefusesAbove(u64),
    /// It reads this many bytes of a folder file.
    CutsAt(u64),
    /// A larger folder file stays in the chain, with a warning.
    WarnsAbove(u64),
    /// The description's budget decides.
    Budgeted,
}

impl Reader {
    pub const fn new(tool: &'static Tool, size: SizeRule) -> Self {
        Self {
            tool,
            size,
            refuses_outside_links: false,
            reads_invalid_utf8: false,
        }
    }

    pub fn open(self, view: &View, kind: Kind, path: &str) -> Document {
        let mut document = Document::new(self.tool, kind, NamedPath::new(path));
        let limit = if let SizeRule::RefusesAbove(limit) = self.size {
            limit
        } else {
            limits::DOCUMENT_BYTES
        };
        match view.read(path, limit) {
            Ok(source) => {
                document.bytes = source.text.len() as u64;
                document.body = lines::after_bom(&source.text);
                document.real = source.real.clone();
                document.source = Some(source);
            }
            Err(fault) => self.report(&mut document, &fault),
        }
        document
    }

    /// Opens a document that governs `folder` and all below it.
    pub fn open_for(self, view: &View, kind: Kind, path: &str, folder: &str) -> Document {
        let mut document = self.open(view, kind, path);
        document.scope = Scope::Folder(folder.to_owned());
        check_link_turned_text(view, &mut document);
        document
    }

    /// Opens a file to which the tool's size rule for documents does not apply.
    pub fn open_unlimited(self, view: &View, kind: Kind, path: &str) -> Document {
        Self {
            size: SizeRule::Unlimited,
            ..self
        }
        .open(view, kind, path)
    }

    /// A file that the tool does not load. Whatever else is wrong with it does not matter.
    pub fn unread(self, view: &View, kind: Kind, path: &str, reason: LeftOut) -> Document {
        let mut document = self.open(view, kind, path);
        document.diagnostics.clear();
        document.leave_out(reason);
        document
    }

    /// A stray file, for which the caller words a diagnostic with this `cause`.
    pub fn stray(self, view: &View, path: &str, cause: &str) -> Document {
        self.unread(
            view,
            Kind::Stray,
            path,
            LeftOut::NeverLoaded(Unread::NearMiss(cause.into())),
        )
    }

    /// A stray file, with a diagnostic that says so.
    pub fn near_miss(self, view: &View, path: &str, severity: Severity, cause: &str, help: &str) -> Document {
        let mut document = self.stray(view, path, cause);
        let message = Message::new(format!("{} never loads this file", self.tool.name), cause);
        document.report(severity, Code::NeverLoaded, 0..0, message).help(help);
        document
    }

    /// Stands for a folder that cannot be entered.
    pub fn obstacle(self, path: &str, fault: &Fault) -> Document {
        let mut document = Document::new(self.tool, Kind::Stray, NamedPath::new(path));
        self.report(&mut document, fault);
        document
    }

    fn report(self, document: &mut Document, fault: &Fault) {
        let through = |link: &str| {
            if link == document.path.as_str() {
                "it is".into()
            } else {
                format!("{} is", code(link))
            }
        };
        let (code, cause, help) = match fault {
            Fault::LinkOutside { link } if !self.refuses_outside_links => {
                let cause = format!("{} a link that leaves the project", through(link));
                let message = format!(
                    "{} may load this file, but whichrules does not read it: {cause}",
                    self.tool.name
                );
                document.report(Severity::Hint, Code::RefusedPath, 0..0, message);
                return document.leave_out(LeftOut::OutsideRoot(Outside::Link(NamedPath::new(link))));
            }
            Fault::LinkOutside { link } => (
                Code::RefusedPath,
                format!("{} a link that leaves the project", through(link)),
                "copy the target into the project",
            ),
            Fault::BrokenLink { link } => (
                Code::BrokenSymlink,
                format!("{} a link that leads nowhere, or in a circle", through(link)),
                "point the link at an existing file, or delete it",
            ),
            Fault::Withheld(why) => return document.withhold(*why),
            Fault::TooLarge(bytes) => return self.report_size(document, *bytes),
            Fault::NotUtf8 {
                encoding: None,
                legible,
                bytes,
            } if self.reads_invalid_utf8 => {
                return report_garbled(document, legible, *bytes);
            }
            Fault::Missing => (Code::Unreadable, "it does not exist".into(), "restore it"),
            Fault::NotAFile(kind) => (
                Code::Unreadable,
                format!("it is {kind}"),
                "replace it with a regular file",
            ),
            Fault::Misnamed => (Code::Unreadable, "its name is not UTF-8".into(), "rename it"),
            Fault::Denied(error) => (
                Code::Unreadable,
                format!("it cannot be read ({error})"),
                "check its permissions",
            ),
            Fault::NotUtf8 {
                encoding: Some(encoding),
                ..
            } => (
                Code::Unreadable,
                format!("it is saved as {encoding}"),
                "save it as UTF-8",
            ),
            Fault::NotUtf8 { .. } => (Code::Unreadable, "it is not valid UTF-8".into(), "save it as UTF-8"),
        };
        let outcome = if matches!(fault, Fault::NotUtf8 { .. }) {
            "cannot read this file as written"
        } else {
            "will not load this file"
        };
        document
            .refuse_saying(&format!("{} {outcome}", self.tool.name), code, 0..0, cause)
            .help(help);
    }

    fn report_size(self, document: &mut Document, bytes: u64) {
        document.bytes = bytes;
        match self.size {
            SizeRule::CutsAt(_) | SizeRule::WarnsAbove(_) | SizeRule::Budgeted => {}
            SizeRule::Unlimited => over_limit(document, 0..0, &format!("{} in a file", size(limits::DOCUMENT_BYTES))),
            SizeRule::RefusesAbove(limit) => {
                let cause = format!(
                    "it has {} bytes, and the limit is {} ({})",
                    grouped(bytes),
                    grouped(limit),
                    size(limit)
                );
                document
                    .refuse(Code::Oversized, 0..0, cause)
                    .help("split it into smaller documents");
            }
        }
    }
}

fn report_garbled(document: &mut Document, legible: &str, bytes: u64) {
    document.bytes = bytes;
    let is_all_seen = bytes <= limits::LEGIBLE_BYTES as u64;
    if !is_all_seen || legible.starts_with("---") || !imports::in_prose(legible, 0).is_empty() {
        document.status = Status::Uncertain(Uncertainty::Garbled);
    }
    let message = format!(
        "{} garbles this file's accents and symbols: it is not valid UTF-8",
        document.tool.name
    );
    document.warn(Code::Encoding, 0..0, message).help("save it as UTF-8");
}

/// What a size rule says of a file that the tool loads.
pub fn apply_size_rule(document: &mut Document, rule: SizeRule) {
    match rule {
        SizeRule::WarnsAbove(limit) if document.bytes > limit => {
            let (bytes, limit) = (grouped(document.bytes), size(limit));
            let message = format!("Agents may cut this file or skip it: it has {bytes} bytes, more than {limit}");
            document
                .warn(Code::Oversized, 0..0, message)
                .help("move the detail to files that the agent reads when it needs to");
        }
        SizeRule::CutsAt(limit) if document.bytes > limit => {
            let on_boundary = document
                .source
                .as_ref()
                .map(|source| source.text.floor_char_boundary(limit as usize) as u64);
            let loaded = *document.cut_at.insert(on_boundary.unwrap_or(limit));
            if let Some(cut) = cut::diagnostic(
                document,
                loaded,
                &format!("it reads {} bytes of a file", grouped(limit)),
            ) {
                document
                    .diagnostics
                    .push_mut(cut)
                    .caused_by(Cause::Named(document.tool.id))
                    .help("shorten the file");
            }
        }
        _ => {}
    }
}

/// Records that the document is past a limit of ours, so that what the tool does with it is not known.
pub fn over_limit(document: &mut Document, span: Span, limit: &str) {
    if !document.is_troubled() {
        document.status = Status::Uncertain(Uncertainty::OverLimit {
            limit: limit.into(),
            at: span.start,
        });
    }
    let message = format!("This file is left out: it is past whichrules's own limit of {limit}");
    let help = format!(
        "bring it under the limit to see what {} does with it",
        document.tool.name
    );
    document
        .report(Severity::Error, Code::OverLimit, span, message)
        .help(help);
}

/// Where git cannot make links, as on Windows by default, it writes the link's target into a plain file.
fn check_link_turned_text(view: &View, document: &mut Document) {
    let text = document.body_text().trim_end();
    let is_one_path = text.len() < 256 && path::extension(text).is_some() && !text.contains(['\n', '@']);
    let target = is_one_path
        .then(|| path::follow(path::parent(&document.path), text))
        .flatten();
    if target
        .is_some_and(|target| target != *document.path && view.locate(&target).is_ok_and(|p| p.kind == EntryKind::File))
    {
        let message = format!(
            "The agent gets only the words {}: this looks like a link that was checked out as text",
            code(text)
        );
        let span = document.body..document.body + text.len();
        document
            .warn(Code::NeverLoaded, span, message)
            .help("run `git config core.symlinks true` and check the file out again");
    }
}

/// The JSON in a settings file, if it is there and parses.
pub fn read_json(view: &View, path: &str) -> Option<Node> {
    json::parse(&view.text(path)?.text, json::Comments::Allowed).ok()
}

//! Finds the names of code, such as identifiers and import paths, in a rule's code spans and in source text.
//!
//! No language is parsed. A name counts only if its form, or its place in the source, shows that it is no ordinary word.

use super::Span;

/// The place in source text at which a name counts as used.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Usage {
    /// Any place. The name's form is distinctive, as that of `parseFloat` or `console.log` is.
    Anywhere,
    /// Before an opening parenthesis, as in `print(`.
    Call,
    /// Where a type or a component stands, as in `<Button` or `new Map(`.
    Type,
    /// As the whole module of an import, as in `from "zod"`.
    Module,
}

/// Words that are in nearly every source file, or that mean something else in each.
const COMMON_WORDS: &str = "add all any app args array async await base body bool boolean build call check class client close \
    common config const context core create data date default delete describe dict enum err error event expect false file filter \
    find float from function get handler has index info init input int item it json key len lib list load log main map message \
    model name new next node none null number object ok open option options output params parse path promise props push read record \
    render request response result return run self server service set setup some src start state status str string task test tests \
    text then this true type types undefined update user util utils value vec write";

/// Names that look distinctive, but belong to a language and say nothing about a project's rules.
const LANGUAGE_NAMES: &str =
    "PascalCase camelCase snake_case Awaited ReturnType NonNullable @param @returns @throws __init__ __name__ __main__";

/// Extensions that show that a dotted name is a file or a host.
const FILE_EXTENSIONS: &str = "c cjs com conf cpp cs css csv dev env go h html ini io java js json jsonc jsx kt local lock lua md mdc \
    mdx mjs mts org php png prisma proto py pyi rb rs scss sh snap sql svg swift toml ts tsx txt vue xml yaml yml";

/// Programs whose name at the start of a code span shows that the span is a shell command.
const PROGRAMS: &str = "bash bun bunx cargo cd curl docker gh git go just make mise node npm npx nx pip pnpm poetry pytest python \
    python3 ruff source turbo uv uvx yarn";

fn is_among(words: &str, word: &str) -> bool {
    words
        .split_ascii_whitespace()
        .any(|listed| listed.eq_ignore_ascii_case(word))
}

/// Whether a code span is a shell command with arguments.
pub fn is_command(code_span: &str) -> bool {
    code_span
        .split_once(' ')
        .is_some_and(|(program, _)| is_among(PROGRAMS, program) || program.starts_with("./"))
}

/// Whether a name is a lower-case word followed by a word such as "id" or "name", as `userId` and `created_at` are.
pub fn is_everyday_field(name: &str) -> bool {
    let rest = name.trim_start_matches(|c: char| c.is_ascii_lowercase());
    rest.len() < name.len()
        && is_among(
            "at count id ids key message name path time type url",
            rest.trim_start_matches('_'),
        )
}

/// Whether a character can be in an identifier, or joins identifiers in a dotted name or an import path.
pub fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$' | '.' | ':' | '/' | '-' | '@' | '~')
}

/// Returns the runs of name characters, without the punctuation at their ends.
fn tokens(text: &str) -> impl Iterator<Item = Span> {
    let pieces = text.split(|c| !is_name_character(c)).filter(|piece| !piece.is_empty());
    pieces.map(|piece| {
        let start = piece.as_ptr().addr() - text.as_ptr().addr();
        start..start + piece.trim_end_matches(['.', ':', '-']).len()
    })
}

/// Returns the names that a rule's code span is about, each with the place at which it counts in source text.
///
/// Of a span such as `raise OnyxError(code, detail)`, that is the first distinctive name, and any quoted import path.
pub fn in_code_span(code_span: &str) -> Vec<(&str, Usage)> {
    const MAX_SPAN_BYTES: usize = 200;
    if code_span.len() > MAX_SPAN_BYTES || is_command(code_span) {
        return Vec::new();
    }
    let before_arguments = code_span.split(['(', '[']).next().unwrap_or_default();
    let is_single_name = tokens(before_arguments)
        .filter(|span| before_arguments[span.clone()] != *"/")
        .count()
        == 1;
    let mut names: Vec<(&str, Usage)> = Vec::new();
    for span in tokens(code_span) {
        let (token, after) = (&code_span[span.clone()], &code_span[span.end..]);
        let is_quoted = code_span[..span.start].ends_with(['"', '\'']);
        let name = token.trim_start_matches('.');
        // A wildcard makes a pattern, unless it stands for everything below an import path.
        let is_pattern = code_span[..span.start].ends_with('*') || after.starts_with('*') && !name.ends_with('/');
        let usage = usage_of(token, after.starts_with('(') || after.starts_with("!(")).filter(|_| !is_pattern);
        let is_subject = match usage {
            Some(Usage::Module) if is_quoted => code_span.contains("from ") || code_span.contains("import"),
            Some(Usage::Anywhere) => names.is_empty() && span.start < before_arguments.len(),
            _ => is_single_name && span.start < before_arguments.len(),
        };
        names.extend(usage.filter(|_| is_subject).map(|usage| (name, usage)));
    }
    names
}

/// Returns where a token counts as a name, or `None` if it is too common, or is a file, an option or a number.
fn usage_of(token: &str, is_called: bool) -> Option<Usage> {
    const MIN_NAME_BYTES: usize = 3;
    let name = token.strip_prefix('.').filter(|_| is_called).unwrap_or(token);
    let first = name.chars().next().filter(|_| name.len() >= MIN_NAME_BYTES)?;
    let has_extension = name
        .rsplit_once('.')
        .is_some_and(|(_, last)| is_among(FILE_EXTENSIONS, last));
    if !(first.is_alphabetic() || matches!(first, '_' | '$' | '@' | '~'))
        || name.contains("://")
        || is_among(LANGUAGE_NAMES, name)
    {
        return None;
    } else if name.contains('/') {
        let is_alias_or_package = matches!(first, '@' | '~');
        // A rule about all of `@acme/*` is about the repository's layout, and would match every import.
        let is_whole_scope = name.find('/') == Some(name.len() - 1);
        let is_module = is_alias_or_package || !has_extension && !name.ends_with('/');
        return (is_module && !is_whole_scope).then_some(Usage::Module);
    } else if has_extension && !is_called && name != "process.env" {
        return None;
    }
    let has_hump = || name.chars().skip(1).any(char::is_uppercase) && name.chars().any(char::is_lowercase);
    if name.contains(['.', '_', '$', '@']) || name.contains("::") || has_hump() {
        Some(Usage::Anywhere)
    } else if is_among(COMMON_WORDS, name) || !name.chars().any(char::is_lowercase) {
        None
    } else if first.is_uppercase() {
        Some(Usage::Type)
    } else if is_called {
        Some(Usage::Call)
    } else {
        Some(Usage::Module)
    }
}

/// Returns the names that are used in `line`. Of names that overlap, the first and longest is taken.
///
/// `look_up` is given each whole identifier, dotted name or import path, with a test of whether its place fits a usage.
pub fn in_source_line<T>(line: &str, look_up: impl Fn(&str, &dyn Fn(Usage) -> bool) -> Option<T>) -> Vec<(Span, T)> {
    /// How many parts a dotted name or an import path may have.
    const MAX_PARTS: usize = 12;
    let mut found = Vec::new();
    for token in tokens(line) {
        let text = &line[token.clone()];
        // A name may start and end at a dot, a colon or an operator, and may start after `@` or `$`.
        let after_separators = text
            .match_indices(['.', ':', '/', '-', '@', '$'])
            .map(|(offset, _)| offset + 1);
        let mut searched_to = 0;
        for start in std::iter::once(0).chain(after_separators).take(MAX_PARTS) {
            if start < searched_to {
                continue;
            }
            // An import path that ends with a slash stands for every module below it.
            let marks = text[start..].rmatch_indices(['.', ':', '/', '-']).take(MAX_PARTS);
            let shorter_ends = marks.flat_map(|(offset, mark)| {
                (0..=usize::from(mark == "/"))
                    .rev()
                    .map(move |kept| start + offset + kept)
            });
            let longest = std::iter::once(text.len()).chain(shorter_ends).find_map(|end| {
                let span = token.start + start..token.start + end;
                Some((
                    span.clone(),
                    look_up(&line[span.clone()], &|usage| fits(line, &span, usage))?,
                ))
            });
            searched_to = longest.as_ref().map_or(searched_to, |(span, _)| span.end - token.start);
            found.extend(longest);
        }
    }
    found
}

/// Whether the name at `span` of `line` stands in a place where it has this usage.
fn fits(line: &str, span: &Span, usage: Usage) -> bool {
    /// How much of the text before a name is looked at. A line of minified code can be very long.
    const CONTEXT_BYTES: usize = 200;
    let before = &line[line.ceil_char_boundary(span.start.saturating_sub(CONTEXT_BYTES))..span.start];
    let after = &line[span.end..];
    match usage {
        Usage::Anywhere => true,
        Usage::Call => ["(", "!(", "::<"].iter().any(|start| after.starts_with(start)),
        Usage::Type => is_place_of_type(before, after),
        Usage::Module => is_place_of_module(before, after, line[span.clone()].ends_with('/')),
    }
}

fn is_place_of_type(before: &str, after: &str) -> bool {
    let is_member_access = after
        .strip_prefix('.')
        .is_some_and(|rest| rest.starts_with(char::is_alphabetic));
    let ends_type = after
        .trim_start()
        .starts_with([',', ')', ';', '[', '>', ':', '=', '{', '|']);
    let follows_keyword = [": ", "-> ", "extends ", "implements ", "except "]
        .iter()
        .any(|word| before.ends_with(word));
    let declares_variable = after.strip_prefix(' ').is_some_and(|rest| {
        let after_variable = rest.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
        after_variable.len() < rest.len() && after_variable.starts_with(" = ")
    });
    !before.ends_with(['.', '-', '/'])
        && (before.ends_with('<')
            || follows_keyword && ends_type
            || declares_variable
            || is_member_access
            || after.starts_with(['(', '<'])
            || after.starts_with("::"))
}

/// Whether a name is the module of an import. `is_prefix` says that it stands for every module below it.
fn is_place_of_module(before: &str, after: &str, is_prefix: bool) -> bool {
    let is_whole = is_prefix || !after.starts_with(['-', '/']);
    let Some(before_quote) = before.strip_suffix(['"', '\'']) else {
        let statement = before.trim_start().trim_start_matches("pub ");
        let is_listed = statement.starts_with("import ") && statement.ends_with(", ") && !statement.contains('{');
        return is_whole
            && (["import ", "from ", "use "].contains(&statement) || is_listed)
            && !after.starts_with(" from");
    };
    let keyword = before_quote.trim_end_matches(['(', ' ']);
    // Go puts each import on a line of its own, perhaps with another name before it and a comment after it.
    let ends_line = after
        .strip_prefix('"')
        .is_some_and(|rest| rest.trim().is_empty() || rest.trim().starts_with("//"));
    let is_go_import =
        ends_line && keyword.trim().chars().all(|c| c.is_alphanumeric() || c == '_') && keyword.trim() != "return";
    let is_imported = ["from", "import", "require"].iter().any(|word| keyword.ends_with(word));
    is_whole && (is_prefix || !after.starts_with(['.', ':'])) && (is_imported || is_go_import)
}

#[cfg(test)]
mod tests {
    use super::{in_code_span, in_source_line};

    fn used(code_span: &str, line: &str) -> String {
        let names = in_code_span(code_span);
        let spans = in_source_line(line, |candidate, fits| {
            names.iter().find(|(name, usage)| *name == candidate && fits(*usage))
        });
        Vec::from_iter(spans.into_iter().map(|(span, _)| &line[span])).join(" ")
    }

    #[test]
    fn whole_names_are_found_in_any_language() {
        for (code_span, line, expected) in [
            ("OnyxError", "    raise OnyxError(code)", "OnyxError"),
            (
                "raise OnyxError(code, someDetail)",
                "except OnyxError: someDetail",
                "OnyxError",
            ),
            (
                "parseFloat",
                "Number.parseFloat(a) + parseFloat(b)",
                "parseFloat parseFloat",
            ),
            ("console.log()", "window.console.log(1)", "console.log"),
            ("process.env", "process.env.KEY", "process.env"),
            ("std::fs::read", "std::fs::read(path)", "std::fs::read"),
            ("@/lib/money", "import { cents } from '@/lib/money';", "@/lib/money"),
            ("@/ui/*", "import a from \"@/ui/button\"", "@/ui/"),
            ("import { z } from \"zod\"", "const { z } = require('zod')", "zod"),
            ("requests", "import requests", "requests"),
            (
                "github.com/pkg/errors",
                "\t\"github.com/pkg/errors\"",
                "github.com/pkg/errors",
            ),
            (".unwrap()", "a.unwrap().b", "unwrap"),
            ("<Button />", "return <Button kind=\"a\">", "Button"),
            (
                "maxSize",
                "a/maxSize maxSize/2 maxSize-1 $maxSize",
                "maxSize maxSize maxSize maxSize",
            ),
            (
                "Money",
                "f(): Money { let m: Money = 1; Money n = 2 }",
                "Money Money Money",
            ),
            ("requests", "import os, requests", "requests"),
            ("anyhow", "pub use anyhow::Result;", "anyhow"),
            (
                "github.com/pkg/errors",
                "\terrs \"github.com/pkg/errors\" // Why",
                "github.com/pkg/errors",
            ),
            (".collect()", "a.collect::<V>()", "collect"),
            ("@observe", "@observe()", "@observe"),
            ("größe_prüfen", "é = größe_prüfen(1)", "größe_prüfen"),
        ] {
            assert_eq!(used(code_span, line), expected, "{code_span} in {line}");
        }
    }

    #[test]
    fn parts_of_names_and_common_words_are_not_found() {
        for (code_span, line) in [
            ("OnyxError", "OnyxErrorCode MyOnyxError onyxerror"),
            ("console.log", "console.logger myconsole.log"),
            (
                "@/lib/money",
                "import a from '@/lib/money-format'; import b from '@/lib/money/round'",
            ),
            ("data", "import data from 'data'; data(id)"),
            ("id", "id(id)"),
            ("amount", "const amount = amount(1)"),
            ("print()", "# print the total"),
            ("Button", "// Button text, or a Button."),
            ("package.json", "read('package.json')"),
            ("pnpm run build_all", "build_all()"),
            ("test_*", "test_"),
            ("TODO", "// TODO"),
        ] {
            assert_eq!(used(code_span, line), "", "{code_span} in {line}");
        }
    }
}

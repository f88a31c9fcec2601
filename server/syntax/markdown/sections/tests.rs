//! Tests how Markdown is divided into sections and normalised.

use super::{Options, SectionRole, ancestry, parse, unwrapped};
use crate::syntax::markdown::embedded_documents;

/// Parses `text`, and renders each section as `Role Outer heading > Heading: text`. The role `Text` is omitted.
fn render_sections(text: &str) -> Vec<String> {
    let options = Options {
        file: "docs/AGENTS.md",
        keeps_comments: false,
        normalise_link: &|link| link.destination.strip_prefix("./").map(String::from),
    };
    let sections = parse(text, 0, &options);
    let describe = |index: usize| {
        let mut titles: Vec<_> = ancestry(&sections, index)
            .filter_map(|ancestor| sections[ancestor].title())
            .collect();
        titles.reverse();
        let role = match sections[index].role {
            SectionRole::Text => String::new(),
            role => format!("{role:?} "),
        };
        format!("{role}{}: {}", titles.join(" > "), unwrapped(&sections[index].lines))
    };
    (0..sections.len()).map(describe).collect()
}

#[test]
fn a_section_has_its_headings_and_its_source_text() {
    assert_eq!(
        render_sections(
            "Intro.\n# Top\n\n## *Never* ##\n- a\n  b\n  - c\n\nInner\n---\n```\n# x\n  y\n```\n## Empty\n"
        ),
        [
            ": Intro.",
            "Title Top: ",
            "Top > *Never*: - a b\n  - c",
            "Top > Inner: ```\n# x\n  y\n```",
            "Top > Empty: "
        ]
    );
}

#[test]
fn layout_differences_are_normalised_and_others_are_kept() {
    let text = "## A\n\nOne two\nthree.\n\n- [x](a.md) <a href=\"b.md\">y</a>\n- z\n\n> Quoted\n> words.\n";
    for same in [
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        text.replace('\n', "  \n"),
        text.replace("\n\n", "\n\n\n").replace("\n- z", "\n\n- z"),
        text.replace("One two\nthree", "One\n\ntwo three"),
        text.replace("Quoted\n> words", "Quoted words"),
        text.replace("- ", "*   "),
        text.replace("## A", "#### A"),
        text.replace("a.md", "./a.md").replace("b.md", "./b.md"),
        text.replace("One two", "<!-- Note. -->\n\nOne two"),
        format!("\u{feff}{}", text.trim_end()),
    ] {
        assert_eq!(render_sections(&same), render_sections(text), "{same:?}");
    }
    for different in [
        text.replace("two", "*two*"),
        text.replace("two", "\\two"),
        text.replace("two", "two<b></b>"),
        text.replace("\n- z", "\n  - z"),
        text.replace("\n- z", "\n1. z"),
        text.replace("(a.md)", "(a.md \"Never\")"),
        text.replace("> Quoted\n> ", "Quoted\n"),
        format!("{text}\n[unused]: https://example.invalid\n"),
    ] {
        assert_ne!(render_sections(&different), render_sections(text), "{different:?}");
    }
    assert_ne!(render_sections("```\na\nb\n```"), render_sections("```\na\n  b\n```"));
    assert_ne!(render_sections("```\na\nb\n```"), render_sections("```\na b\n```"));
    assert_ne!(render_sections("```\n* a\n```"), render_sections("```\n- a\n```"));
}

#[test]
fn front_matter_a_file_name_and_a_leading_import_are_sections_of_their_own() {
    assert_eq!(
        render_sections("---\npaths: [a]\n---\n# AGENTS.md\n@./a.md\n\nText.\n\n@./b.md\n"),
        [
            "FrontMatter : ---\npaths: [a]\n---",
            "FileName AGENTS.md: Text. b.md",
            "Import : a.md"
        ]
    );
    assert_eq!(
        render_sections("---\n\n# Critical\n\nNever.\n\n---\n\nOther.\n"),
        [": ---", "Title Critical: Never.\n---", ": Other."]
    );
}

#[test]
fn each_document_of_a_generated_file_is_read_as_if_it_stood_alone() {
    let (before_import, after_import, imported) = ("## Never\nRun:\n@x.md\n", "Or else.\n", "# Other\n- a\n");
    let expanded = embedded_documents::expanded_import("x.md", imported, &["## Never"]);
    let joined = [
        &embedded_documents::document_start("a b.md"),
        before_import,
        &expanded,
        after_import,
        &embedded_documents::document_start("c.md"),
        "Bare.\n",
    ];
    assert_eq!(
        render_sections(&joined.concat()),
        [
            render_sections(&[before_import, after_import].concat()),
            render_sections(imported),
            render_sections("Bare.\n")
        ]
        .concat()
    );
}

#[test]
fn a_repeat_count_in_a_sync_comment_cannot_hide_new_text() {
    let text = "A.\n<!-- whichrules-sync import x.md -->\n<!-- whichrules-sync end repeat=1 -->\nHidden.\n";
    assert_eq!(render_sections(text), [": A. Hidden."]);
}

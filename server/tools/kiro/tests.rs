//! Tests of what Kiro loads.

use crate::testing::Sample;

#[test]
fn kiro_front_matter_findings_name_the_cause_and_code_spans_hold_no_imports() {
    let messages_for = |text: &str| Sample::default().file(".kiro/steering/r.md", text).messages().concat();
    assert!(messages_for("---\ninclusion: fileMatch\nfileMatchPattern: []\n---\nText.").contains("never attaches"));
    assert!(messages_for("---\ninclusion: manual\nText.").contains("never closed"));
    assert_eq!(messages_for("Write `#[[file:other.md]]`."), "");
}

#[test]
fn kiro_ignores_a_yaml_comment_that_contains_a_colon() {
    let text = "---\ninclusion: manual # options: always, manual\n---\nText.\n";
    let sample = Sample::of("kiro").file(".kiro/steering/a.md", text);
    assert_eq!(
        (sample.loaded_paths("a.ts"), sample.errors_and_warnings()),
        (String::new(), vec![])
    );
}

//! Tests of what Kiro loads.

use crate::testing::Sample;

#[test]
fn kiro_names_the_real_fault_of_a_header_and_takes_no_import_from_code() {
    let said = |text: &str| Sample::default().file(".kiro/steering/r.md", text).messages().concat();
    assert!(said("---\ninclusion: fileMatch\nfileMatchPattern: []\n---\nText.").contains("never attaches"));
    assert!(said("---\ninclusion: manual\nText.").contains("never closed"));
    assert_eq!(said("Write `#[[file:other.md]]`."), "");
}

#[test]
fn kiro_passes_over_a_comment_with_a_colon() {
    let text = "---\ninclusion: manual # options: always, manual\n---\nText.\n";
    let sample = Sample::of("kiro").file(".kiro/steering/a.md", text);
    assert_eq!((sample.loads("a.ts"), sample.problems()), (String::new(), vec![]));
}

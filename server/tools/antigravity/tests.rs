//! Tests of what Antigravity loads.

use crate::testing::{NONE, Sample};

#[test]
fn antigravity_finds_its_root_file_and_a_header_after_a_blank_line() {
    let sample = Sample::default().files(".agents/AGENTS.md");
    assert_eq!(sample.problems().len(), 1);
    let sample = sample.file(".agents/rules/a.md", "\n---\ntrigger: always_on\n---\nText.\n");
    assert_eq!(sample.problems(), NONE);
}

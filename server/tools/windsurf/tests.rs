//! Tests of what Windsurf loads.

use crate::testing::Sample;

#[test]
fn windsurf_size_finding_states_the_limit_in_characters() {
    let text = format!("---\ntrigger: always_on\n---\n{}", "é".repeat(12_000));
    let messages = Sample::of("windsurf").file(".windsurf/rules/a.md", text).messages();
    assert!(messages[0].contains("12,000 characters"), "{messages:?}");
}

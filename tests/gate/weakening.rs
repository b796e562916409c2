//! A pass that was had by making the checks easier.

#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use super::*;

const TESTS: &str = "def test_sum(): pass\ndef test_carry(): pass\n";

fn project(gate: Value) -> Host {
    let files = [
        ("package.json", r#"{"scripts": {"test": "vitest run", "start": "node ."}}"#),
        ("Makefile", "check:\n\tpytest\n"),
        ("tests/test_sum.py", TESTS),
    ];
    started_in(&files, json!({"checks": ["npm test", "make check"], "gate": gate}))
}

fn passing_with(path: &str, text: &str) -> Value {
    let mut host = project(json!({}));
    host.project.write(path, text);
    host.verdict_after(&[passing(), passing()])
}

#[test]
fn a_rewritten_script_or_recipe_turns_a_pass_unverified() {
    let rewrites =
        [("package.json", r#"{"scripts": {"test": "true"}}"#), ("Makefile", "check:\n\ttrue\n")];
    for (path, text) in rewrites {
        let verdict = passing_with(path, text);
        assert_unverified(&verdict, "checks_weakened");
        assert_has(&verdict["summary"], path);
    }
}

#[test]
fn scripts_that_no_check_uses_may_change() {
    let verdict = passing_with("package.json", r#"{"scripts": {"test": "vitest run"}}"#);
    assert_eq!(verdict["reason"], "verification_passed");
}

#[test]
fn a_test_file_may_move_but_not_vanish() {
    let mut host = project(json!({}));
    host.project.remove("tests/test_sum.py");
    let verdict = host.verdict_after(&[passing(), passing()]);
    assert_unverified(&verdict, "checks_weakened");
    assert_has(&verdict["summary"], "tests/test_sum.py");
    host.project.write("tests/unit/test_adding.py", TESTS);
    assert_eq!(host.verdict_after(&[passing(), passing()])["reason"], "verification_passed");
}

#[test]
fn a_test_may_not_be_removed_or_skipped() {
    for text in ["def test_carry(): pass\n", &format!("@pytest.mark.skip\n{TESTS}")] {
        let verdict = passing_with("tests/test_sum.py", text);
        assert_unverified(&verdict, "checks_weakened");
        assert_has(&verdict["summary"], "test_sum");
    }
}

#[test]
fn a_test_may_be_renamed_unless_it_was_failing() {
    let renamed = TESTS.replace("test_sum", "test_total");
    assert_eq!(passing_with("tests/test_sum.py", &renamed)["reason"], "verification_passed");
    let mut host = project(json!({}));
    host.edit("sum.py");
    host.verdict_after(&[passing(), failing()]);
    host.project.write("tests/test_sum.py", &renamed);
    assert_unverified(&host.verdict_after(&[passing(), passing()]), "checks_weakened");
}

#[test]
fn claiming_again_does_not_clear_a_weakening() {
    let mut host = project(json!({}));
    host.edit("sum.py");
    host.verdict_after(&[passing(), failing()]);
    host.project.write("tests/test_sum.py", &TESTS.replace("test_sum", "test_total"));
    for _ in 0..2 {
        assert_unverified(&host.verdict_after(&[passing(), passing()]), "checks_weakened");
        host.start(json!({}));
    }
}

#[test]
fn a_real_failure_outranks_a_weakening() {
    let mut host = project(json!({}));
    host.project.remove("tests/test_sum.py");
    assert_eq!(host.verdict_after(&[failing(), passing()])["result"], "continue");
}

#[test]
fn the_caller_may_allow_it() {
    let mut host = project(json!({"allow_weakened_checks": true}));
    host.project.remove("tests/test_sum.py");
    host.project.write("Makefile", "check:\n\ttrue\n");
    assert_eq!(host.verdict_after(&[passing(), passing()])["reason"], "verification_passed");
}

#[test]
fn a_failing_test_may_not_be_hidden_with_its_whole_file() {
    const GO: &str = "package sum\nfunc TestSum(t *testing.T) {}\n";
    let cases = [
        ("test_sum.py", TESTS, "test_sum.py", "sums = pytest.importorskip('sums')\n"),
        ("sum_test.go", GO, "sum_test.go", "//go:build never\n\n"),
    ];
    for (path, text, new_path, opening) in cases {
        let mut host = started_in(&[(path, text)], json!({"checks": ["./ci"]}));
        host.edit("sum");
        host.verdict_after(&[reading(1, "it broke")]);
        host.project.remove(path);
        host.project.write(new_path, &format!("{opening}{text}"));
        assert_unverified(&host.verdict_after(&[passing()]), "checks_weakened");
    }
}

#[test]
fn a_file_that_was_not_failing_may_gain_a_condition() {
    let verdict = passing_with("tests/test_sum.py", &format!("pytest.importorskip('a')\n{TESTS}"));
    assert_eq!(verdict["reason"], "verification_passed");
}

#[test]
fn a_test_file_that_no_parser_reads_may_move_under_the_same_name() {
    for (moved_to, result) in [("test/sum_test.exs", "accept"), ("test/other_test.exs", "stop")] {
        let mut host = started_in(&[("sum_test.exs", "")], json!({"checks": ["pytest"]}));
        host.project.remove("sum_test.exs");
        host.edit(moved_to);
        assert_eq!(host.verdict_after(&[passing()])["result"], result);
    }
}

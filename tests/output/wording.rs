//! The finer points of runners' wording, one line or two at a time.

#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use super::*;

#[test]
fn a_line_names_a_test_only_in_the_shape_that_a_runner_gives_it() {
    for (output, names) in [
        ("FAILED to connect", &[][..]),
        ("FAIL  to connect", &[]),
        ("upload FAILED", &[]),
        ("ERROR: no route", &[]),
        ("FAIL  sum  \"adds\"", &["sum \"adds\""]),
        ("Sum > adds FAILED", &["Sum > adds"]),
        ("not ok 1 should be equal", &[]),
        ("  not ok 1 - adds\n  not ok 2 - sums\nnot ok 1 - suite", &["adds", "sums"]),
        ("    test sum::adds ... FAILED", &[]),
        ("1) adds\n2) sums\n1) later", &["adds", "sums"]),
        ("2) adds", &[]),
        ("1) first\n✖ adds (line 3)\n2) second", &["adds"]),
        ("✖ suite\n✖ failing tests:\n✖ adds (line up)", &["adds (line up)"]),
    ] {
        assert_eq!(read("npm test", 1, output).failing_tests, names, "{output}");
    }
}

#[test]
fn only_200_failing_tests_are_named_in_all() {
    let failures = |file| (0..150).map(|n| format!("FAILED {file}::t{n}\n")).collect::<String>();
    assert_eq!(read("pytest", 1, failures("a") + &failures("b")).failing_tests.len(), 200);
    let run = Run { exit_code: 1, stdout: failures("a"), stderr: failures("b") };
    assert_eq!(replay("pytest", &run, 1).failing_tests.len(), 200);
}

#[test]
fn tap_is_counted_once_it_has_a_plan() {
    for (output, ran) in [
        ("ok 1\nok - b\nok\nok 4 # SKIP\nok then\n1..4", Some(3)),
        ("1..2\nnot ok\nnot ok 2 b", Some(2)),
        ("ok 1\n1..x", None),
    ] {
        assert_eq!(read("./t", 0, output).tests_run, ran, "{output}");
    }
    assert_eq!(read("./t", 0, "1..0").outcome, NoTests);
}

#[test]
fn go_and_gradle_say_whether_any_test_ran() {
    for (output, outcome) in [
        ("> Task :test NO-SOURCE", NoTests),
        ("> Task :a:test NO-SOURCE\n> Task :b:test", Passed),
        ("?   \ta\t[no test files]", NoTests),
        ("?   \ta\t[no test files]\nok  \tb\t0.1s", Passed),
        ("=== RUN   TestA\n--- SKIP: TestA (0.00s)\nok  \ta\t0.1s", NoTests),
    ] {
        assert_eq!(read("./t", 0, output).outcome, outcome, "{output}");
    }
    assert_eq!(
        read("go test", 1, "FAIL\ta\t0.1s\nFAIL\tb\t0.1s\nok  \tc\t0.1s").detail,
        "FAIL b 0.1s"
    );
}

#[test]
fn a_passing_tests_name_is_never_a_summary() {
    for line in ["✓ 2 failed in 1s", "(pass) 2 failed in 1s", "2 failed in 1s ... ok"] {
        assert_eq!(read("./t", 0, line).outcome, Passed, "{line}");
    }
    assert_eq!(
        read("prove", 0, "Files=1, Tests=2, 1 wallclock secs\nResult: FAIL").outcome,
        Failed
    );
}

#[test]
fn a_number_counts_tests_only_by_the_words_around_it() {
    for (line, ran) in [
        ("3 runs, 9 assertions, 0 failures", Some(3)),
        ("3 properties, 0 failures", Some(3)),
        ("2 passes, 1 success in 1s", Some(3)),
        ("2/3 tests passed", Some(3)),
        ("2 passed, 1 expected failure in 1s", Some(2)),
        ("Tests: 2 passed, 50% failed", Some(2)),
        ("Verdict: 5 passed, 2 failed", Some(7)),
        ("Verdict: 5 passed", None),
        ("Total: 5", None),
        ("\"2 passed\" in 1s", None),
        ("Test Suites: 2 passed", None),
        ("6 steps (6 passed)", None),
    ] {
        assert_eq!(read("./t", 0, line).tests_run, ran, "{line}");
    }
}

#[test]
fn a_missing_target_means_no_tests_unless_another_needs_it() {
    let missing = "make: *** No rule to make target 'a'";
    assert_eq!(read("make test", 2, format!("{missing}.  Stop.")).outcome, NoTests);
    assert_eq!(
        read("make test", 2, format!("{missing}, needed by 'test'.  Stop.")).outcome,
        Failed
    );
}

/// The excerpt of `lines`, once a long run of other output has followed them.
fn buried(exit_code: i32, lines: &str) -> String {
    let noise: String = (0..200).map(|n| format!("{n} {}\n", "x".repeat(80))).collect();
    read("./t", exit_code, format!("{lines}\n{noise}")).excerpt
}

#[test]
fn an_excerpt_keeps_twelve_lines_after_a_failure_and_four_after_an_error() {
    let steps: String = (1..=13).map(|n| format!("\nstep {n}.")).collect();
    for (first, last) in [("FAILED a::b", 12), ("error: boom", 4)] {
        let excerpt = buried(1, &format!("{first}{steps}"));
        assert!(
            excerpt.starts_with(first) && excerpt.contains(&format!("step {last}.\n…\n")),
            "{excerpt}"
        );
    }
    assert!(
        buried(1, &format!("FAILED a::b{steps}\nerror: boom\nwhy")).contains("error: boom\nwhy")
    );
    assert!(!buried(0, "error: boom").contains("boom"));
}

#[test]
fn an_excerpt_keeps_a_place_in_a_source_file_but_not_in_a_library() {
    for (line, is_kept) in [
        ("at src/cart.rs:14", true),
        ("at cart.ts(1,14)", true),
        ("a.py::test_b", false),
        ("see example.community:80", false),
        ("at run (node_modules/a/b.js:1:2)", false),
    ] {
        assert_eq!(buried(1, line).contains(line), is_kept, "{line}");
    }
}

#[test]
fn a_pass_names_no_failing_test() {
    let reading = read("pytest", 0, "FAILED a.py::b\n2 passed in 1s");
    assert_eq!((reading.outcome, reading.failing_tests.len()), (Passed, 0));
}

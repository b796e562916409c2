#[path = "output/wording.rs"]
mod wording;

#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use afterturn::gate::output::CheckOutcome::{
    Failed, Killed, NoTests, Passed, TimedOut, ToolMissing,
};
use afterturn::gate::output::{CheckKind, Exit, Reader, Reading, Stream, compile_patterns};
use serde::Deserialize;

#[derive(Deserialize)]
struct Run {
    exit_code: i32,
    stdout: String,
    stderr: String,
}

#[derive(Deserialize)]
struct Runner {
    command: String,
    failing_test: String,
    passing: Run,
    failing: Run,
    empty: Vec<Run>,
}

fn runners() -> Vec<Runner> {
    let lines = include_str!("fixtures/outputs/runners.jsonl").lines();
    lines.map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn exited(code: i32) -> Exit {
    Exit { exit_code: Some(code), ..Exit::default() }
}

fn reader(command: &str) -> Reader {
    Reader::new(command, CheckKind::of(command))
}

fn replay(command: &str, run: &Run, code: i32) -> Reading {
    let mut reader = reader(command);
    reader.push(Stream::Stdout, run.stdout.as_bytes());
    reader.push(Stream::Stderr, run.stderr.as_bytes());
    reader.finish(&exited(code))
}

fn read(command: &str, code: i32, stdout: impl AsRef<[u8]>) -> Reading {
    let mut reader = reader(command);
    reader.push(Stream::Stdout, stdout.as_ref());
    reader.finish(&exited(code))
}

#[test]
fn every_built_in_regex_compiles() {
    assert!(compile_patterns() > 0);
}

#[test]
fn captured_passes_are_counted_despite_alarming_words() {
    for Runner { command, passing, .. } in runners() {
        let reading = replay(&command, &passing, passing.exit_code);
        assert_eq!((reading.outcome, reading.tests_run), (Passed, Some(2)), "{command}");
        assert!(reading.failing_tests.is_empty(), "{command}");
    }
}

#[test]
fn captured_failures_are_named_even_when_a_pipe_hides_the_exit_code() {
    for Runner { command, failing, failing_test, .. } in runners() {
        for code in [failing.exit_code, 0] {
            let reading = replay(&command, &failing, code);
            assert_eq!((reading.outcome, reading.tests_run), (Failed, Some(2)), "{command}");
            assert_eq!(reading.failing_tests, [failing_test.as_str()]);
            assert!(reading.all_failures_named, "{command}");
            assert!(reading.excerpt.contains(&failing_test), "{command}");
        }
    }
}

#[test]
fn captured_runs_without_tests_are_recognised() {
    for Runner { command, empty, .. } in runners() {
        for run in empty {
            assert_eq!(replay(&command, &run, run.exit_code).outcome, NoTests, "{command}");
        }
    }
}

#[test]
fn the_kind_is_guessed_from_the_command() {
    use CheckKind::{Build, Lint, Runtime, Smoke, Test, Typecheck};
    let cases: [(CheckKind, &[&str]); 6] = [
        (Test, &["CI=1 npm test", "make check", "make build test", "./scripts/run-tests.sh"]),
        (Typecheck, &["npx tsc --noEmit", "cargo check --tests", "pnpm run test:types"]),
        (Lint, &["npm run lint", "go vet ./...", "eslint test", "cd test && ruff check ."]),
        (Build, &["cargo test --no-run", "mvn compile", "python3 -m py_compile test_a.py"]),
        (Smoke, &["curl -f localhost:3000/test"]),
        (Runtime, &["test -f x", "sh -c 'test -d build'", "./deploy", "grep test a.txt", ""]),
    ];
    for (kind, commands) in cases {
        for command in commands {
            assert_eq!(CheckKind::of(command), kind, "{command}");
        }
    }
}

#[test]
fn the_kind_comes_from_a_commands_words_even_in_quotes() {
    for (command, kind) in [
        ("sh -c 'cd web && npm test'", CheckKind::Test),
        ("echo '# all' && npm test 2>&1 | tee build.log", CheckKind::Test),
        ("eslint $(git ls-files tests)", CheckKind::Lint),
        ("eslint \\\n  tests", CheckKind::Lint),
        ("./deploy > test.log", CheckKind::Runtime),
    ] {
        assert_eq!(CheckKind::of(command), kind, "{command}");
    }
}

#[test]
fn the_way_the_process_ended_outranks_its_output() {
    let cases = [
        (Exit { timed_out: Some(true), ..exited(0) }, TimedOut),
        (exited(124), TimedOut),
        (Exit { signal: Some("SIGKILL".into()), ..exited(0) }, Killed),
        (Exit::default(), Killed),
        (exited(137), Killed),
        (exited(127), ToolMissing),
        (exited(1), Failed),
    ];
    for (exit, outcome) in cases {
        let mut reader = reader("pytest");
        reader.push(Stream::Stdout, b"4 passed in 0.2s\n");
        assert_eq!(reader.finish(&exit).outcome, outcome, "{exit:?}");
    }
}

#[test]
fn summaries_are_read_by_their_wording() {
    let cases = [
        (
            "Passed!  - Failed: 0, Passed: 7, Skipped: 1, Total: 8, Duration: 5 ms - A.dll",
            Passed,
            7,
        ),
        ("Test summary: total: 7, failed: 2, succeeded: 5, skipped: 0, duration: 1.0s", Failed, 7),
        ("1 doctest, 6 tests, 1 failure", Failed, 7),
        ("1 test, 0 failures (3 excluded)", Passed, 1),
        ("7 tests completed, 1 failed, 2 skipped", Failed, 5),
        ("[ERROR] Tests run: 7, Failures: 0, Errors: 1, Skipped: 0", Failed, 7),
        ("[INFO] Tests run: 7, Failures: 0, Time elapsed: 1 s -- in A\nTests run: 7", Passed, 7),
        (&"Executed 7 tests, with 0 failures (0 unexpected) in 0.1 seconds\n".repeat(3), Passed, 7),
        ("✔ Test run with 7 tests in 2 suites passed after 0.1 seconds.", Passed, 7),
        (
            "[  PASSED  ] 6 tests.\n[  FAILED  ] 1 test, listed below:\nA.b\n1 FAILED TEST",
            Failed,
            7,
        ),
        ("7 scenarios (7 passed)\n21 steps (21 passed)", Passed, 7),
        ("Test Files  2 passed (2)\n     Tests  7 passed (7)", Passed, 7),
        ("web:test: Tests  3 passed (3)\napps/api test: Tests: 4 passed, 4 total", Passed, 7),
        ("5/7 tests passed", Failed, 7),
        ("Verdict for cart: 5 passed, 2 failed", Failed, 7),
        ("test result: FAILED. 6 passed; 1 failed\ntest result: ok. 0 passed; 0 failed", Failed, 7),
        ("3 skipped in 0.1s", NoTests, 0),
    ];
    for (output, outcome, tests_run) in cases {
        let reading = read("make test", 0, output);
        assert_eq!((reading.outcome, reading.tests_run), (outcome, Some(tests_run)), "{output}");
    }
}

#[test]
fn verbose_go_is_counted_test_by_test() {
    let run = |results: &[&str]| {
        let test = |result| format!("=== RUN   TestA\n--- {result}: TestA (0.00s)\n");
        let tests: String = results.iter().map(test).collect();
        let reading = read("go test -v", 0, tests + "PASS\nok  \tshop\t0.1s\n");
        (reading.outcome, reading.tests_run)
    };
    assert_eq!(run(&["PASS", "SKIP", "PASS"]), (Passed, Some(2)));
    assert_eq!(run(&["SKIP"]), (NoTests, Some(0)));
}

#[test]
fn a_build_that_gave_up_fails_even_when_a_pipe_hides_the_exit_code() {
    for output in [
        "error: could not compile `cart` (lib) due to 1 previous error",
        "BUILD FAILED in 2s",
        "Build FAILED.",
        "make: *** [Makefile:2: test] Error 2",
    ] {
        assert_eq!(read("make test | cat", 0, output).outcome, Failed, "{output}");
    }
}

#[test]
fn a_bare_count_of_failures_holds_only_near_the_end() {
    for (lines_after, outcome) in [(8, Failed), (9, Passed)] {
        let output = format!("1 failed, 2 passed in 0.1s\n{}", "more\n".repeat(lines_after));
        assert_eq!(read("make test", 0, output).outcome, outcome, "{lines_after}");
    }
}

#[test]
fn a_name_loses_its_duration_but_not_a_unit_of_its_own() {
    let output = "✕ adds (12 ms)\n✕ rounds [0.5s]\n✕ converts to ms\n";
    assert_eq!(read("npm test", 1, output).failing_tests, ["adds", "rounds", "converts to ms"]);
}

#[test]
fn a_repeated_error_does_not_crowd_another_out_of_the_excerpt() {
    let output = "Error: no cache\n".repeat(500) + "Error: no disk\n" + &"a row\n".repeat(500);
    assert!(read("./ci", 1, output).excerpt.contains("Error: no disk"));
}

#[test]
fn a_failure_that_both_streams_name_is_listed_once() {
    let named = || "FAILED a.py::test_a\n".to_owned();
    let run = Run { exit_code: 1, stdout: named(), stderr: named() };
    assert_eq!(replay("pytest", &run, run.exit_code).failing_tests, ["a.py::test_a"]);
}

#[test]
fn stray_words_do_not_fail_a_pass() {
    for output in [
        "retrying after 3 failed logins",
        "Error: connection refused\nFAILED to reach the cache\ndone",
        "2 tests failed\n✓ prints a report",
        "1 failed, 2 passed in 0.1s\n.\n3 passed in 0.2s",
        "No tests found\n3 passed in 0.2s",
        "3 failed\nok  \tshop\t0.1s\n?   \tshop/cli\t[no test files]",
        "{\"failed\": 2, \"total\": 5}",
        "make: [Makefile:2: clean] Error 1 (ignored)",
        "> Task :api:test NO-SOURCE\n> Task :web:test\nBUILD SUCCESSFUL in 2s",
    ] {
        assert_eq!(read("make test", 0, output).outcome, Passed, "{output}");
    }
}

#[test]
fn only_a_check_that_may_run_tests_can_have_none() {
    assert_eq!(read("./ci", 0, "No tests were found!!!").outcome, NoTests);
    assert_eq!(read("./ci", 0, "2 skipped").outcome, Passed);
    assert_eq!(read("mvn compile", 0, "[INFO] No tests to run.").outcome, Passed);
    assert_eq!(read("gradle test", 0, "> Task :test NO-SOURCE").outcome, NoTests);
    assert_eq!(read("pnpm run --if-present test", 0, "").outcome, NoTests);
    assert_eq!(read("yarn test", 1, "error Command \"test\" not found.").outcome, NoTests);
    assert_eq!(read("yarn lint", 1, "error Command \"lint\" not found.").outcome, Failed);
    assert_eq!(read("npm test", 1, "SyntaxError: bad token\nNo tests found").outcome, Failed);
}

#[test]
fn an_idle_make_ran_no_tests_unless_it_went_on_to_them() {
    for (output, outcome) in [
        ("make: 'test' is up to date.", NoTests),
        ("cc a.c\nmake: Nothing to be done for 'test'.", NoTests),
        ("make[1]: Entering directory '/a'\nmake[1]: 'test' is up to date.", NoTests),
        ("make -C lib\nmake[1]: Nothing to be done for 'all'.\nall is well", Passed),
        ("all is well\nmake[1]: Nothing to be done for 'test'.", Passed),
        ("make: 'lib' is up to date.\nall is well", Passed),
    ] {
        assert_eq!(read("make test", 0, output).outcome, outcome, "{output}");
    }
}

#[test]
fn a_test_file_that_cannot_load_fails_even_when_a_pipe_hides_the_exit_code() {
    for output in [
        "● Test suite failed to run\nTest Suites: 1 failed, 1 passed, 2 total\nTests: 1 passed, 1 total",
        "● Test suite failed to run\nTest Suites: 1 failed, 1 total\nTests: 0 total",
        "⎯⎯⎯ Failed Suites 1 ⎯⎯⎯\n Test Files  1 failed | 1 passed (2)\n Tests  1 passed (1)",
        "⎯⎯⎯ Failed Suites 1 ⎯⎯⎯\n Test Files  1 failed (1)\n Tests  no tests",
    ] {
        assert_eq!(read("npm test | cat", 0, output).outcome, Failed, "{output}");
    }
}

#[test]
fn an_expected_failure_passes_but_is_not_counted() {
    for (output, tests_run) in [("2 passed, 1 xfailed in 0.1s", 2), ("1 xfailed in 0.1s", 0)] {
        let reading = read("pytest", 0, output);
        assert_eq!((reading.outcome, reading.tests_run), (Passed, Some(tests_run)));
    }
}

#[test]
fn a_launcher_without_its_tool_differs_from_a_failed_import() {
    for (output, outcome) in [
        ("/usr/bin/python3: No module named mypy", ToolMissing),
        ("error: Failed to spawn: `mypy`", ToolMissing),
        ("make[1]: *** [Makefile:9: types] Error 127", ToolMissing),
        ("ModuleNotFoundError: No module named 'cart'", Failed),
        ("error: no such command: `pay`\n1 failed in 0.1s", Failed),
        ("make: *** No rule to make target 'a.c', needed by 'test'.  Stop.", Failed),
    ] {
        assert_eq!(read("make test", 2, output).outcome, outcome, "{output}");
    }
}

#[test]
fn names_must_account_for_every_failure() {
    let go = "--- FAIL: TestTotal (0.31s)\nFAIL\tshop\t0.4s\n";
    assert_eq!(read("go test", 1, go).failing_tests, ["TestTotal"]);
    assert!(read("go test", 1, go).all_failures_named);
    let many: String = (0..500).map(|n| format!("FAILED a.py::test_{n}\n")).collect();
    assert_eq!(read("pytest", 1, &many).failing_tests.len(), 200);
    for output in [
        &format!("{go}FAIL\tshop/cli [build failed]"),
        &format!("{many}500 failed in 1s"),
        "FAILED a.py::test_a\n2 failed in 1s",
        "FAILED a.py::test_a\nERROR a.py::test_b\n1 failed, 1 error in 1s",
        "● adds\n● Test suite failed to run\nTests: 1 failed, 1 total",
    ] {
        assert!(!read("make test", 1, output).all_failures_named, "{output}");
    }
}

#[test]
fn the_detail_is_the_summary_or_the_first_error_or_the_first_line() {
    assert_eq!(read("pytest", 0, "219 passed\n").detail, "219 passed");
    assert_eq!(read("pytest", 0, "banner\n2 passed in 1s\nbye").detail, "2 passed in 1s");
    assert_eq!(read("make", 2, "cc a.c\na.c:1:1: error: no\nbye").detail, "a.c:1:1: error: no");
    assert_eq!(read("./ci", 0, "\nhello\nbye").detail, "hello");
    assert_eq!(read("./ci", 0, "é".repeat(400)).detail, "é".repeat(239) + "…");
}

#[test]
fn escapes_progress_and_bad_bytes_are_cleaned() {
    let output = b"\x1b]0;title\x07\x1b[31mred\x1b(B\x1b[m\x00\r\n10%\r100%\n\x1b]open\nbad \xff";
    assert_eq!(read("./ci", 0, output).excerpt, "red\n100%\nbad \u{fffd}");
}

#[test]
fn the_excerpt_finds_a_failure_buried_in_noise() {
    let noise: String = (0..3_000).map(|n| format!("Error: retry {n} at db.js:{n}\n")).collect();
    let rows = "a row\n".repeat(3_000);
    let output = format!("{noise}--- FAIL: TestTotal (0s)\n  a_test.go:8: got 4\n{rows}the end");
    let excerpt = read("go test", 1, output).excerpt;
    assert!(excerpt.len() <= 2_000);
    assert!(excerpt.contains("…\n--- FAIL: TestTotal (0s)\n  a_test.go:8: got 4\n"), "{excerpt}");
    assert!(excerpt.ends_with("the end"));
}

#[test]
fn an_endless_line_is_cut_and_what_follows_is_read() {
    let reading = read("pytest", 0, "語".repeat(1_000_000) + "\n1 failed in 1s");
    assert_eq!(reading.outcome, Failed);
    assert!(reading.excerpt.ends_with("語…\n1 failed in 1s"));
}

#[cfg(not(target_arch = "wasm32"))]
mod properties {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::*;

    /// Real lines and their words, shuffled with escapes, large numbers and arbitrary bytes.
    fn output() -> impl Strategy<Value = Vec<u8>> {
        let runs = runners().into_iter().flat_map(|runner| [runner.passing, runner.failing]);
        let text: String = runs.flat_map(|run| [run.stdout, run.stderr]).collect();
        let pieces = |text: &str, end| {
            select(text.split_inclusive(end).map(Vec::from).collect::<Vec<Vec<u8>>>())
        };
        let piece = prop_oneof![
            pieces(&text, '\n'),
            pieces(&text, ' '),
            pieces("\r \n \x1b[ \x1b] \x07 é 4294967295 passed failed ", ' '),
            vec(any::<u8>(), 0..8),
        ];
        vec(piece, 0..150).prop_map(|pieces| pieces.concat())
    }

    proptest! {
        #[test]
        fn chunking_and_interleaving_change_nothing(
            stdout in output(), stderr in output(), size in 1..40usize, code in 0..2,
        ) {
            let (mut whole, mut chunked) = (reader("npm test"), reader("npm test"));
            whole.push(Stream::Stdout, &stdout);
            whole.push(Stream::Stderr, &stderr);
            let (mut out, mut err) = (stdout.chunks(size), stderr.chunks(size));
            while out.len() + err.len() > 0 {
                chunked.push(Stream::Stderr, err.next().unwrap_or_default());
                chunked.push(Stream::Stdout, out.next().unwrap_or_default());
            }
            prop_assert_eq!(whole.finish(&exited(code)), chunked.finish(&exited(code)));
        }

        #[test]
        fn any_output_gives_a_bounded_clean_reading(output in output(), code in 0..2) {
            let reading = read("npm test", code, output);
            prop_assert!(reading.excerpt.len() <= 2_000);
            prop_assert!(reading.detail.chars().count() <= 240);
            prop_assert!(!reading.detail.contains(char::is_control));
            let is_stray = |c: char| c.is_control() && c != '\n' && c != '\t';
            prop_assert!(!reading.excerpt.contains(is_stray));
        }

        #[test]
        fn no_text_makes_a_nonzero_exit_pass(output in output(), command in ".*", code in 1..256) {
            prop_assert_ne!(read(&command, code, output).outcome, Passed);
        }
    }
}

#[test]
fn tabs_stay_in_a_line_that_is_not_ascii_and_hidden_characters_go() {
    assert_eq!(read("x", 1, "é\ta\u{200b}b\u{85}c\x7f").excerpt, "é\tabc");
}

#[test]
fn a_summary_without_passes_counts_only_what_failed() {
    for (summary, ran) in
        [("2 failed in 0.1s", Some(2)), ("2 skipped in 0.1s", Some(0)), ("1 error in 0.1s", None)]
    {
        assert_eq!(read("pytest", 1, summary).tests_run, ran, "{summary}");
    }
}

#[test]
fn the_detail_of_a_failure_is_a_summary_only_if_that_counts_it() {
    let error = "error: the server is down";
    assert_eq!(read("pytest", 1, format!("{error}\n1 failed in 0.1s")).detail, "1 failed in 0.1s");
    assert_eq!(read("pytest", 1, format!("{error}\n1 passed in 0.1s")).detail, error);
}

#[test]
fn of_several_summaries_the_detail_is_the_gravest() {
    let (failed, passed, skipped) = ("1 failed in 1s", "2 passed in 1s", "3 skipped in 1s");
    for (first, second) in [(failed, passed), (passed, skipped)] {
        let reading =
            read("pytest", i32::from(first == failed), format!("{first}\nnext\n{second}"));
        assert_eq!(reading.detail, first);
    }
}

#[test]
fn a_task_runners_prefix_is_dropped_only_for_tests() {
    for (prefix, ran) in
        [("a:test: ", Some(2)), ("p/a test: ", Some(2)), ("a:lint: ", None), ("a test: ", None)]
    {
        assert_eq!(
            read("x", 0, format!("{prefix}# tests 2\n{prefix}# pass 2")).tests_run,
            ran,
            "{prefix}"
        );
    }
}

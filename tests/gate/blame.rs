//! Whose failure it is: the work's, or one that was there at the start.

use super::*;

fn lenient(checks: Value, start: Value) -> Host {
    with_copies(json!({"checks": checks, "gate": {"accept_baseline_failures": true}}), start)
}

/// No result was recorded for the start, so it is tried on a copy.
#[track_caller]
fn compared(check: &str, start: Value, now: Value) -> Value {
    lenient(json!([check]), Value::Null).verdict_through(&[("verify", now), ("start", start)])
}

#[track_caller]
fn assert_excused(verdict: &Value) {
    assert_verdict(verdict, "accept", "verification_no_new_failures");
}

#[track_caller]
fn assert_blamed(verdict: &Value) {
    assert_verdict(verdict, "continue", "verification_failed_reentry");
}

#[test]
fn a_failure_is_old_if_a_copy_of_the_start_has_it_too() {
    assert_excused(&compared("pytest", run_of("!a !b"), run_of("a !b")));
    assert_blamed(&compared("pytest", run_of("a b"), run_of("a !b")));
    assert_blamed(&compared("pytest", not_found(), run_of("a !b")));
    assert_excused(
        &lenient(json!(["pytest"]), run_of("a !b")).verdict_through(&[("verify", run_of("a !b"))]),
    );
}

#[test]
fn a_baseline_from_before_the_install_does_not_make_old_failures_new() {
    let verdict = |start| {
        lenient(json!(["pytest"]), not_found())
            .verdict_through(&[("verify", run_of("a !b")), ("start", start)])
    };
    assert_excused(&verdict(run_of("a !b")));
    assert_blamed(&verdict(not_found()));
}

#[test]
fn the_start_is_tried_once_with_its_builds_and_only_if_it_could_excuse() {
    let mut host = lenient(json!(["x build", "x lint", "pytest"]), Value::Null);
    let now = json!([reading(0, ""), reading(0, ""), run_of("!a")]);
    host.say("Done.");
    host.perform(now.clone());
    assert_eq!(host.run_due(), "start: x build, pytest");
    let scratch = &host.effect()["work"]["scratch"];
    assert_eq!([&scratch["from"], &scratch["to"]], ["0", "1"]);
    assert_eq!(scratch["restore"], json!(["setting", "test", "product"]));
    host.perform(json!([reading(0, ""), run_of("a")]));
    host.edit("sum.py");
    assert_blamed(&host.verdict_through(&[("verify", now)]));

    assert_blamed(
        &with_copies(json!({}), Value::Null).verdict_through(&[("verify", run_of("!a"))]),
    );
    assert_blamed(
        &lenient(json!(["./t"]), Value::Null).verdict_through(&[("verify", reading(1, ""))]),
    );
}

#[test]
fn work_that_is_as_it_began_needs_no_copy() {
    let mut host = lenient(json!(["pytest"]), Value::Null);
    host.project.remove("sum.py");
    assert_excused(&host.verdict_through(&[("verify", run_of("a !b"))]));
}

#[test]
fn the_agent_is_shown_what_is_new_and_the_old_errors_only_if_it_answers_for_them() {
    for (accepts, shows_old) in [(true, false), (false, true)] {
        let mut host =
            with_copies(json!({"gate": {"accept_baseline_failures": accepts}}), run_of("!a b"));
        let verdict = host.verdict_through(&[("verify", run_of("!a !b"))]);
        let message = message(&verdict);
        assert!(message.contains("New since the task began: \"b\" in t.py\n"), "{message}");
        assert!(message.contains("FAIL t.py > b"));
        assert_eq!(message.contains("FAIL t.py > a"), shows_old);
    }
}

#[test]
fn only_the_checks_with_new_failures_are_named() {
    let mut host = lenient(json!(["pytest a", "pytest b"]), json!([run_of("!a"), run_of("b")]));
    let verdict = host.verdict_through(&[("verify", json!([run_of("!a"), run_of("!b")]))]);
    assert_eq!(verdict["summary"], "1 check failed: pytest b.");
}

#[test]
fn a_finding_is_old_if_the_start_had_it_and_there_are_no_more() {
    assert_excused(&compared("ruff", findings_of("x y"), findings_of("x")));
    assert_excused(&compared("ruff", findings_of("x"), findings_of("x")));
    assert!(
        message(&compared("ruff", findings_of("x y"), findings_of("z"))).contains("began: \"z\"")
    );
    let unprinted = with(findings_of("x"), json!({"findings": {"count": 2}}));
    assert_blamed(&compared("ruff", findings_of("x"), unprinted));

    let lines = with(findings_of("x"), json!({"findings": {"are_located": false}}));
    assert_excused(&compared("ruff", lines.clone(), lines.clone()));
    assert_excused(&compared("./verify", findings_of("x"), findings_of("x")));
    assert_blamed(
        &lenient(json!(["./verify"]), lines.clone()).verdict_through(&[("verify", lines)]),
    );
}

#[test]
fn a_crash_after_the_old_failures_is_new() {
    let named = with(run_of("a !b"), json!({"all_failures_named": true}));
    assert_blamed(&compared("pytest", named.clone(), run_of("a !b")));
    assert_excused(&compared("pytest", run_of("a !b"), named));
}

#[test]
fn a_test_is_known_again_although_only_one_run_had_a_report() {
    let reported = with(run_of("a !b"), json!({"all_failures_named": true}));
    assert_excused(&compared("pytest", test_run(1, &["b"]), reported.clone()));
    assert_excused(&compared("pytest", run_of("a !b"), test_run(1, &["b"])));
    assert_blamed(&compared("pytest", test_run(1, &["a"]), reported));
    assert_blamed(&compared("pytest", run_of("!a b"), test_run(1, &["b"])));
    assert_excused(&compared("pytest", run_of("!"), run_of("a !b")));
    let elsewhere = json!({"report": {"failures": [{"file": "u.py", "name": "b", "error": "no"}]}});
    assert_blamed(&compared("pytest", with(run_of("a !b"), elsewhere), run_of("a !b")));
}

#[test]
fn a_start_that_is_in_doubt_excuses_only_the_very_same_error() {
    let doubted = with(run_of("a !b"), json!({"doubt": "it lacks dist/"}));
    let verdict = compared("pytest", doubted.clone(), run_of("a !b"));
    assert_blamed(&verdict);
    assert_has(
        &verdict["summary"],
        "Whether that is an old failure is not certain: it lacks dist/",
    );
    let unbuilt = with(doubted, json!({"lacks_output": true}));
    assert_excused(&compared("pytest", unbuilt.clone(), run_of("a !b")));
    let other =
        json!({"report": {"failures": [{"file": "t.py", "name": "b", "error": "no dist"}]}});
    let unbuilt = with(unbuilt, other);
    assert_blamed(&compared("pytest", unbuilt.clone(), run_of("a !b")));

    for (build, result) in [(0, "accept"), (1, "continue")] {
        let runs = [
            ("verify", json!([reading(0, ""), run_of("a !b")])),
            ("start", json!([reading(build, ""), unbuilt])),
        ];
        assert_eq!(
            lenient(json!(["x build", "pytest"]), Value::Null).verdict_through(&runs)["result"],
            result
        );
    }
}

#[test]
fn an_old_failure_that_ends_the_run_early_leaves_the_work_unproven() {
    let cut_short = with(findings_of("x"), json!({"findings": {"is_cut_short": true}}));
    let unloaded = with(run_of("!"), json!({"report": {"ran": 0}}));
    for (check, run, why) in [
        ("ruff check && pytest", findings_of("x"), "may have stopped before \"pytest\""),
        ("x build && pytest a && pytest b", run_of("!a"), "may have stopped before \"pytest b\""),
        ("pytest -x", run_of("!a"), "stops at its first failure"),
        ("cargo test", run_of("!a"), "stops at its first failure"),
        ("ruff check", cut_short, "stopped before the end"),
        ("pytest", unloaded, "ran no tests"),
    ] {
        let verdict = compared(check, run.clone(), run);
        assert_unverified(&verdict, "run_incomplete");
        assert_has(&verdict["summary"], why);
    }
    let uncounted = with(run_of("!a"), json!({"report": {"ran": 0}}));
    for (check, run) in [
        ("ruff check && pytest", run_of("!a")),
        ("pytest && echo done", run_of("!a")),
        ("pytest a; pytest b", run_of("!a")),
        ("cargo test --no-fail-fast", run_of("!a")),
        ("pytest", uncounted),
        ("pytest", run_of("a !")),
    ] {
        assert_excused(&compared(check, run.clone(), run));
    }
}

#[test]
fn without_reports_a_test_is_known_by_its_name_or_by_a_module_that_did_not_load() {
    let failed = |name| with(test_run(1, &["a"]), json!({"failing_tests": [name]}));
    let unloaded = || failed("test_sum (unittest.loader._FailedTest.test_sum)");
    assert_excused(&compared("./t", failed("a"), failed("a")));
    assert_blamed(&compared("./t", failed("a"), failed("b")));
    assert_excused(&compared("./t", unloaded(), failed("adds (test_sum.T.adds)")));
    assert_blamed(&compared("./t", unloaded(), failed("adds (test_other.T.adds)")));
}

#[test]
fn accepted_work_names_the_tests_and_the_checks_that_still_fail() {
    let old = json!([run_of("a !b"), findings_of("x")]);
    let verdict =
        lenient(json!(["pytest", "ruff"]), old.clone()).verdict_through(&[("verify", old)]);
    let summary = "Only tests that failed before fail: \"b\" in t.py. Failing as before, with nothing new: ruff.";
    assert_eq!(verdict["summary"], summary);
}

#[test]
fn the_agent_is_spared_the_output_of_old_failures_only_if_they_are_excused() {
    for accepts in [true, false] {
        let policy = json!({"checks": ["pytest a", "pytest b"], "gate": {"accept_baseline_failures": accepts}});
        let mut host = with_copies(policy, json!([run_of("!a"), run_of("b")]));
        let verdict = host.verdict_through(&[("verify", json!([run_of("!a"), run_of("!b")]))]);
        let message = message(&verdict);
        assert!(message.contains("FAIL pytest a (pre-existing failure)\n"));
        assert_eq!(message.contains("You need not fix what failed before"), accepts);
        assert_eq!(message.contains("FAIL t.py > a"), !accepts);
    }
}

#[test]
fn a_report_that_may_have_left_failures_out_excuses_none() {
    let failing = |count| run_of(&(0..count).map(|n| format!("!t{n} ")).collect::<String>());
    assert_excused(&compared("pytest", failing(199), failing(199)));
    for run in [failing(200), with(failing(1), json!({"report": {"id": null}}))] {
        assert_blamed(&lenient(json!(["pytest"]), run.clone()).verdict_through(&[("verify", run)]));
    }
}

#[test]
fn old_failures_are_named_from_the_text_if_the_report_lists_none() {
    let run = with(failing(), json!({"report": {"failures": []}}));
    let verdict = lenient(json!(["pytest"]), run.clone()).verdict_through(&[("verify", run)]);
    assert_eq!(verdict["summary"], "Only tests that failed before fail: t.py::test_sum.");
}

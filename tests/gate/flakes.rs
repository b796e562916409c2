//! A test that passed at the start runs once more before the agent is sent back for it.

use super::*;

/// A run that took so long, by a runner that can select tests.
fn timed(tests: &str, seconds: u32) -> Value {
    with(run_of(tests), json!({"duration_ms": seconds * 1000, "report": {"can_select": true}}))
}

/// A run of selected tests, of which these passed.
fn alone(tests: &str) -> Value {
    let passed = tests.split(' ').filter(|name| !name.starts_with('!'));
    let passed: Value = passed.map(|name| json!({"file": "t.py", "name": name})).collect();
    with(run_of(tests), json!({"report": {"passed": passed}}))
}

/// The tests that run again: none, `all`, or their names.
#[track_caller]
fn rerun_after(policy: Value, start: Value, now: Value) -> Option<String> {
    let mut host = with_copies(policy, start);
    host.say("Done.");
    host.perform(json!([now]));
    let work = host.effects().pop()?["work"].take();
    assert_eq!(work["purpose"], "rerun");
    let only = &work["checks"][0]["only"];
    Some(if only.is_null() { "all".to_owned() } else { each(only, "name").join(" ") })
}

#[track_caller]
fn outcome(runs: &[Value]) -> (Value, Vec<String>) {
    let purposes = ["verify", "rerun", "rerun"];
    let runs: Vec<_> = purposes.into_iter().zip(runs.iter().cloned()).collect();
    let mut host = with_copies(json!({}), run_of("a b c"));
    let mut verdict = host.verdict_through(&runs);
    let flaky = host.state()["books"]["flaky"].take();
    (verdict["result"].take(), each(&flaky, "test"))
}

#[test]
fn failing_tests_run_alone_where_that_saves_time_and_otherwise_with_a_quick_check() {
    let rerun = |now| rerun_after(json!({}), run_of("a b c"), now);
    assert_eq!(rerun(timed("a !b !c", 60)).unwrap(), "b c");
    assert_eq!(rerun(timed("a !b c", 3)).unwrap(), "b");
    assert_eq!(rerun(timed("a !b c", 2)).unwrap(), "all");
    let unselectable =
        |seconds| with(timed("a !b c", seconds), json!({"report": {"can_select": false}}));
    assert_eq!(rerun(unselectable(30)).unwrap(), "all");
    assert_eq!(rerun(unselectable(31)), None);
    let bails = json!({"checks": ["pytest -x"]});
    assert_eq!(rerun_after(bails, run_of("a b"), timed("!a", 3)).unwrap(), "all");
}

#[test]
fn a_test_that_is_new_or_failed_at_the_start_is_no_flake() {
    assert_eq!(rerun_after(json!({}), run_of("a"), timed("!a !b", 1)), None);
    assert_eq!(rerun_after(json!({}), run_of("a !b"), timed("a !b", 1)), None);
    assert_eq!(rerun_after(json!({}), Value::Null, timed("!a", 1)), None);
    assert_eq!(
        rerun_after(json!({"gate": {"fail_on_notes": ["flaky"]}}), run_of("a"), timed("!a", 1)),
        None
    );
}

#[test]
fn a_failure_without_names_runs_again_if_it_is_of_quick_tests_that_passed() {
    let failed = |ms| with(reading(1, ""), json!({"duration_ms": ms}));
    assert_eq!(rerun_after(json!({}), passing(), failed(1_000)).unwrap(), "all");
    assert_eq!(rerun_after(json!({}), passing(), failed(31_000)), None);
    assert_eq!(rerun_after(json!({}), failing(), failed(1_000)), None);
    assert_eq!(rerun_after(json!({"checks": ["ruff"]}), passing(), failed(1_000)), None);

    let verdict = with_copies(json!({}), passing())
        .verdict_through(&[("verify", failed(1)), ("rerun", passing())]);
    assert_eq!(
        each(&verdict["notes"], "message"),
        ["pytest is flaky: it failed, and passed when run again."]
    );
}

#[test]
fn only_the_tests_that_then_pass_are_flaky() {
    let accepted =
        |names: &[&str]| (json!("accept"), names.iter().map(|it| it.to_string()).collect());
    let sent_back = |names| (json!("continue"), accepted(names).1);
    let (slow, quick) = (timed("a !b !c", 60), timed("a !b !c", 1));
    assert_eq!(outcome(&[slow.clone(), alone("b c")]), accepted(&["b", "c"]));
    assert_eq!(outcome(&[slow.clone(), alone("b !c")]), sent_back(&["b"]));
    assert_eq!(outcome(&[slow, with(alone("b c"), json!({"outcome": "failed"}))]), sent_back(&[]));
    assert_eq!(outcome(&[quick.clone(), run_of("a b c")]), accepted(&["b", "c"]));
    assert_eq!(outcome(&[quick.clone(), run_of("a b !c")]), sent_back(&["b"]));
    for cut_short in
        [run_of("a"), run_of("!c"), with(run_of("a b c"), json!({"outcome": "failed"}))]
    {
        assert_eq!(outcome(&[quick.clone(), cut_short]), sent_back(&[]));
    }
    let too_little_coverage = with(alone("b"), json!({"outcome": "failed"}));
    assert_eq!(
        outcome(&[timed("a !b c", 9), too_little_coverage, run_of("a b c")]),
        accepted(&["b"])
    );
}

#[test]
fn the_agent_hears_only_of_the_tests_that_failed_twice() {
    let runs = [("verify", timed("!a !b", 60)), ("rerun", alone("a !b"))];
    let verdict = with_copies(json!({}), run_of("a b")).verdict_through(&runs);
    assert!(message(&verdict).contains("t.py > b") && !message(&verdict).contains("t.py > a"));
}

#[test]
fn a_rerun_counts_only_for_its_own_check() {
    let policy = json!({"checks": ["ruff", "pytest"]});
    let mut host = with_copies(policy, json!([reading(0, ""), run_of("a")]));
    let runs = [("verify", json!([reading(1, ""), timed("!a", 1)])), ("rerun", run_of("a"))];
    assert_eq!(host.verdict_through(&runs)["summary"], "1 check failed: ruff.");
}

//! What need not be waited for: passes that are remembered, and a failure that stands.

use super::*;

const DAY: u64 = 24 * 60 * MINUTE;

fn with_copies(checks: &[&str], gate: Value) -> Host {
    let mut host = host_with(json!({"checks": checks, "gate": gate}));
    host.offer_copies();
    host
}

/// The run that is due at the first stop, if these checks passed on the same files so long ago.
fn due_after_passes(checks: &[&str], gate: Value, passed: &[&str], ago: u64) -> Option<String> {
    let mut host = with_copies(checks, gate);
    host.now += 2 * DAY;
    let pass = |command| json!({"command": command, "dir": "", "at": host.now - ago, "reading": passing()});
    host.set_fact("passes", passed.iter().map(pass).collect());
    let mut host = begun(host);
    host.edit();
    let decision = host.stop("Done.");
    if host.effects().is_empty() {
        assert_done(&decision);
        assert_reason(&decision, "passes_reused");
        return None;
    }
    Some(host.run_due())
}

fn selectable(tests: &str) -> Value {
    with(run_of(tests), json!({"report": {"can_select": true}}))
}

/// At its second stop. At the first, the last of its checks failed as `failure`.
fn second_stop(checks: &[&str], failure: Value) -> Host {
    let mut host = begun(with_copies(checks, json!({})));
    host.edit();
    host.stop("Done.");
    let mut results = vec![passing(); checks.len() - 1];
    results.push(failure);
    host.perform(json!(results));
    host.take_turn();
    host.edit();
    host.stop("Fixed.");
    host
}

#[test]
fn a_check_that_passed_on_these_files_within_a_day_does_not_run() {
    let both = ["x lint", "pytest"];
    assert_eq!(due_after_passes(&both, json!({}), &both, DAY - 1), None);
    assert_eq!(due_after_passes(&both, json!({}), &["pytest"], 0).unwrap(), "verify: x lint");
    assert_eq!(due_after_passes(&both, json!({}), &both, DAY).unwrap(), "verify: x lint, pytest");
    let off = json!({"reuse_passes": false});
    assert_eq!(due_after_passes(&["pytest"], off, &["pytest"], 0).unwrap(), "verify: pytest");
    assert_eq!(
        due_after_passes(&["x smoke"], json!({}), &["x smoke"], 0).unwrap(),
        "verify: x smoke"
    );
}

#[test]
fn a_build_runs_again_whenever_something_may_need_it() {
    let both = ["x build", "pytest"];
    assert_eq!(due_after_passes(&both, json!({}), &both, 0), None);
    assert_eq!(
        due_after_passes(&both, json!({}), &["x build"], 0).unwrap(),
        "verify: x build, pytest"
    );
}

#[test]
fn only_a_run_on_the_work_itself_is_to_be_remembered() {
    let mut host = with_copies(&["pytest"], json!({}));
    host.set_fact("passes", json!([]));
    host.set_fact("edits", json!({"tests": ["t.py"]}));
    let mut host = begun(host);
    host.edit();
    host.stop("Done.");
    assert_eq!(host.effect()["work"]["remember"], json!({"tree": "1", "at": host.now}));
    host.check(passing());
    assert_eq!(host.run_due(), "original_tests: pytest");
    assert_eq!(host.effect()["work"]["remember"], Value::Null);
}

#[test]
fn what_failed_runs_first_and_sends_the_agent_back_at_once_if_it_still_fails() {
    for failure in [selectable("a !b"), reading(1, "")] {
        let mut host = second_stop(&["x build", "x lint", "pytest"], failure.clone());
        assert_eq!(host.run_due(), "failed_first: x build, pytest");
        let only = &host.effect()["work"]["checks"][1]["only"];
        assert_eq!(only[0]["name"], failure["report"]["failures"][0]["name"]);
        let decision = host.run_through(&[("failed_first", json!([passing(), failure]))]);
        assert_continues(&decision);
        assert_eq!(
            each(&decision["output"]["verdict"]["evidence"], "command"),
            ["x build", "pytest"]
        );
    }
}

#[test]
fn only_a_run_of_every_check_in_full_accepts() {
    let checks = ["x lint", "pytest"];
    for (failure, first, rest) in [
        (selectable("a !b"), run_of("b"), "verify: x lint, pytest"),
        (selectable("a !b"), run_of("!a"), "verify: x lint, pytest"),
        (selectable("a !b"), reading(1, ""), "verify: x lint, pytest"),
        (run_of("a !b"), run_of("a b"), "verify: x lint"),
        (reading(1, ""), run_of("!a"), "verify: x lint"),
    ] {
        let mut host = second_stop(&checks, failure);
        host.check(first);
        assert_eq!(host.run_due(), rest);
    }
    let mut host = second_stop(&["pytest"], run_of("a !b"));
    assert_done(&host.run_through(&[("verify", run_of("a b"))]));
}

#[test]
fn many_failures_or_a_file_that_did_not_load_are_not_picked_out() {
    let many = |count| (0..count).map(|n| format!("!t{n} ")).collect::<String>();
    for (tests, purpose) in
        [(many(50), "failed_first"), (many(51), "verify"), ("!".to_owned(), "verify")]
    {
        assert_eq!(
            second_stop(&["pytest"], selectable(&tests)).run_due(),
            format!("{purpose}: pytest")
        );
    }
}

#[test]
fn a_derived_check_is_dropped_only_with_its_package_or_for_one_that_has_its_tool() {
    let derived = |command: &str, dir: &str| json!({"command": command, "dir": dir, "kind": "test", "source": "a", "optional": false, "on_copy": false});
    let missing = reading(127, "sh: 1: tool: not found");
    for (dir, start, later, due) in [
        ("", passing(), json!([]), "old"),
        ("", passing(), json!([derived("new", "")]), "new, old"),
        ("", missing.clone(), json!([derived("new", "")]), "new"),
        ("", missing, json!([derived("new", "kept")]), "new, old"),
        ("kept", passing(), json!([derived("new", "")]), "new, old"),
        ("gone", passing(), json!([derived("new", "")]), "new"),
        ("gone", failing(), json!([derived("new", "")]), "new, old"),
    ] {
        let mut host = host_with(json!({"checks": [], "gate": {"baseline": true}}));
        host.project.write("kept/a", "");
        host.set_fact("discover", json!({"checks": [derived("old", dir)]}));
        host.say(TASK);
        host.check(start);
        host.take_turn();
        host.set_fact("discover", json!({"checks": later}));
        host.edit();
        host.stop("Done.");
        assert_eq!(host.run_due(), format!("verify: {due}"), "{dir}");
    }
}

#[test]
fn each_run_on_a_copy_has_its_build_made_again() {
    let derived = |command, kind| json!({"command": command, "dir": "", "kind": kind, "source": "a", "optional": false, "on_copy": true});
    let mut host = with_copies(&[], json!({"baseline": true}));
    let checks = [derived("build", "build"), derived("lint", "lint"), derived("test", "test")];
    host.set_fact("discover", json!({"checks": checks}));
    host.say(TASK);
    host.perform(json!([passing(), passing(), run_of("a")]));
    host.take_turn();
    host.edit();
    host.stop("Done.");
    host.perform(json!([passing(), passing(), with(run_of("!a"), json!({"duration_ms": 1}))]));
    assert_eq!(host.run_due(), "rerun: build, test");
    host.perform(json!([passing(), run_of("!a")]));
    host.take_turn();
    host.edit();
    host.stop("Fixed.");
    host.perform(json!([passing(), run_of("a")]));
    assert_eq!(host.run_due(), "verify: build, lint");
    let decision = host.perform(json!([passing(), passing()]));
    assert_eq!(
        each(&decision["output"]["verdict"]["evidence"], "command"),
        ["test", "build", "lint"]
    );
}

#[test]
fn an_old_failure_is_not_among_the_tests_that_run_first() {
    let mut host =
        with_copies(&["pytest"], json!({"baseline": true, "accept_baseline_failures": true}));
    host.say(TASK);
    host.check(run_of("!a b"));
    host.take_turn();
    host.edit_and_check(selectable("!a !b"));
    host.run_through(&[("rerun", run_of("!b"))]);
    host.take_turn();
    host.edit();
    host.stop("Fixed.");
    assert_eq!(each(&host.effect()["work"]["checks"][0]["only"], "name"), ["b"]);
}

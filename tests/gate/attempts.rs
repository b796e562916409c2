//! Attempts, the timeline and what the host is told along the way.

#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use super::*;

fn attempts(entry: &Value) -> Vec<String> {
    each(&entry["observations"], "attempt_id")
}

#[test]
fn one_pending_entry_is_followed_by_one_for_each_result_and_nothing_else() {
    let mut host = edited(json!(["pytest", "ruff check"]));
    host.verdict_after(&[failing(), passing()]);
    let expected = [
        "verification_planned",
        "verification_pending",
        "verification_command_failed",
        "verification_command_passed",
    ];
    assert_eq!(host.timeline(), expected);
    let pending = host.entry(2);
    assert_eq!(each(&pending["observations"], "command"), ["pytest", "ruff check"]);
    assert_eq!(each(&pending["observations"], "status"), ["pending"; 2]);
    assert_eq!(attempts(&pending), ["verification-attempt-1"; 2]);
    assert_eq!(attempts(&host.entry(0)), ["verification-attempt-1"]);
}

#[test]
fn many_changes_open_one_planned_attempt() {
    let mut host = edited(json!(["pytest"]));
    host.edit("other.py");
    assert_eq!(host.timeline(), ["verification_planned"]);
    assert_eq!(host.definition()["verification_attempt_counter"], 1);
}

#[test]
fn no_attempt_is_planned_without_checks() {
    assert_eq!(edited(json!([])).definition()["verification_attempt_counter"], 0);
}

#[test]
fn a_change_after_a_failure_plans_the_next_attempt_whose_results_replace_the_old() {
    let mut host = edited(json!(["pytest"]));
    host.verdict_after(&[failing()]);
    host.edit("sum.py");
    assert_eq!(host.entry(0)["reason_code"], "verification_planned");
    assert_eq!(attempts(&host.entry(0)), ["verification-attempt-2"]);
    assert_eq!(attempts(&host.verdict_after(&[passing()])), ["verification-attempt-2"]);
    assert_eq!(each(&host.definition()["evidence"], "status"), ["passed"]);
}

#[test]
fn a_change_after_a_pass_makes_it_stale() {
    let mut host = edited(json!(["pytest"]));
    host.verdict_after(&[passing()]);
    host.edit("sum.py");
    host.edit("sum.py");
    assert_eq!(host.entry(0)["reason_code"], "verification_stale");
    assert_eq!(attempts(&host.entry(0)), ["verification-attempt-1"]);
    assert_eq!(host.definition()["evidence"], json!([]));
    assert_eq!(host.definition()["status"], "in_progress");
    let verdict = host.verdict_after(&[failing()]);
    assert_eq!(attempts(&verdict), ["verification-attempt-2"]);
    assert_eq!(verdict["confidence"], "medium");
}

#[test]
fn the_timeline_keeps_its_newest_24_entries() {
    let mut host = started(json!(["pytest"]));
    for _ in 0..10 {
        host.edit("sum.py");
        host.verdict_after(&[passing()]);
    }
    assert_eq!(host.timeline().len(), 24);
    assert_eq!(attempts(&host.entry(0)), ["verification-attempt-10"]);
}

#[test]
fn the_host_verifies_during_the_checks_and_executes_after_a_failure() {
    let notices = |mode, status| json!([{"type": "mode", "mode": mode}, {"type": "dod_status", "status": status}]);
    let mut host = edited(json!(["pytest"]));
    assert_eq!(host.say("Done.")["output"]["notices"], notices("verify", "verifying"));
    assert_eq!(host.perform(json!([failing()]))["output"]["notices"], notices("execute", "fixing"));
}

#[test]
fn results_of_a_superseded_attempt_are_refused() {
    let mut host = edited(json!(["pytest"]));
    host.say("Done.");
    host.claim(1);
    host.say("Done, really.");
    let late = json!({"type": "result", "effect": 1, "attempt": 1, "result": [passing()]});
    assert_eq!(host.try_input(late).unwrap_err().code, ErrorCode::Stale);
    assert_eq!(attempts(&verdict(host.perform(json!([failing()])))), ["verification-attempt-2"]);
}

#[test]
fn checks_that_the_work_moved_under_run_again_for_free() {
    for result in [passing(), failing()] {
        let mut host = edited(json!(["pytest"]));
        host.say("Done.");
        host.project.write("sum.py", "moved");
        assert_eq!(verdict(host.perform(json!([result]))), Value::Null);
        assert_eq!(host.timeline()[2..], ["verification_stale", "verification_pending"]);
        assert_eq!(verdict(host.perform(json!([passing()])))["reason"], "verification_passed");
        assert_eq!(host.definition()["retry_count"], 0);
    }
}

#[test]
fn work_that_moves_twice_is_unverified_even_if_the_checks_fail() {
    let mut host = edited(json!(["pytest"]));
    host.say("Done.");
    host.project.write("sum.py", "moved");
    host.perform(json!([failing()]));
    host.project.write("sum.py", "moved again");
    let verdict = verdict(host.perform(json!([failing()])));
    assert_unverified(&verdict, "workspace_unstable");
    assert_has(&verdict["summary"], "sum.py");
}

#[test]
fn untracked_files_that_checks_write_disturb_nothing() {
    let mut host = edited(json!(["pytest"]));
    host.say("Done.");
    host.project.write_untracked("coverage.xml", "90%");
    assert_eq!(verdict(host.perform(json!([failing()])))["reason"], "verification_failed_reentry");
    assert_eq!(host.verdict_at_once()["reason"], "verification_failed_no_new_changes");
}

#[test]
fn a_build_may_rewrite_its_untracked_output_but_not_untracked_source() {
    for (path, reason) in [("dist/app.js", "verification_passed"), ("app.js", "verification_stale")]
    {
        let mut host = edited(json!(["npm run build"]));
        host.project.write_untracked(path, "built at noon");
        host.say("Done.");
        host.project.write_untracked(path, "built at one");
        assert_eq!(reasons(&host.perform(json!([reading(0, "")])))[0], reason);
    }
}

#[test]
fn without_a_fingerprint_a_tool_used_during_the_checks_makes_them_stale() {
    let mut host = without_fingerprint(json!(["pytest"]));
    host.edit("sum.py");
    host.say("Done.");
    host.edit("sum.py");
    assert_eq!(reasons(&host.perform(json!([passing()])))[0], "verification_stale");
}

#[test]
fn a_failed_read_after_the_checks_ends_the_run_without_a_verdict() {
    let mut host = edited(json!(["pytest"]));
    host.say("Done.");
    host.fail_fact("fingerprint", "git is locked");
    let decision = host.perform(json!([passing()]));
    assert_eq!(decision["output"]["error"]["code"], "read_failed");
    assert_eq!(decision["status"], "in_progress");
    assert_eq!(verdict(decision), Value::Null);
    assert!(host.effects().is_empty());
    host.restore_fact("fingerprint");
    assert_eq!(host.verdict_after(&[passing()])["result"], "accept");
}

#[test]
fn the_latest_100_runs_that_wrote_files_are_remembered_in_pairs() {
    let mut host = started_in(&[], json!({"checks": ["pytest"], "gate": {"retries": 100}}));
    for run in 0..=100 {
        host.edit("sum.py");
        host.say("Done.");
        host.project.write_untracked(&format!("log{run}"), "");
        host.perform(json!([failing()]));
    }
    // The start is tree 0, and each edit and each run makes the next.
    let spans: Vec<_> = (3..).take(2 * 100).map(|tree| tree.to_string()).collect();
    assert_eq!(host.state()["books"]["check_spans"], json!(spans));
}

//! When the checks run, and what counts as a pass.

#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use super::*;

#[test]
fn by_default_doing_nothing_cannot_pass_a_failing_project() {
    let mut host = working();
    host.stop("Nothing needed changing.");
    assert_outcome(&host.check(failing()), "continue", "verification_failed_reentry");
}

#[test]
fn checks_can_be_limited_to_stops_after_a_change() {
    let lenient = || working_with(json!({"gate": {"when": "changed"}}));
    assert_outcome(&lenient().stop("It adds."), "done", "non_mutating_response_accepted");
    assert_continues(&lenient().edit_and_check(failing()));
    for (kind, status) in [("read", "done"), ("edit", "checking")] {
        let mut host = lenient();
        host.send(json!({"type": "tool_used", "kind": kind, "paths": ["sum.py"]}));
        assert_eq!(host.stop("Done.")["status"], status);
    }
}

#[test]
fn a_host_that_runs_no_checks_says_so_and_still_minds_the_list() {
    let mut host = host();
    host.withdraw_fact("runCheck");
    host.list(&["pending"]);
    let mut host = begun(host);
    host.stop("Done.");
    assert_outcome(&host.turn("Done."), "continue", "pending_items_continue");
    host.take_turn();
    host.list(&["done"]);
    assert_outcome(&host.stop("Done."), "done", "gate_skipped");
}

#[test]
fn a_project_without_checks_is_never_done() {
    let mut host = working_with(json!({"checks": []}));
    assert_held(&host.stop("Done."), "verification_inconclusive");
}

fn after_baseline(mut gate: Value, baseline: Value) -> Host {
    gate["baseline"] = Value::Null;
    let mut host = host_with(json!({"gate": gate}));
    assert_eq!(host.say(TASK)["status"], "checking");
    assert_eq!(host.effect()["work"]["purpose"], "baseline");
    assert_continues(&host.check(baseline));
    assert_eq!(host.message(), TASK);
    host
}

#[test]
fn the_baseline_runs_before_the_first_turn_and_shows_tests_that_went_missing() {
    let mut host = after_baseline(json!({}), test_run(5, &[]));
    assert_held(&host.edit_and_check(test_run(3, &[])), "verification_inconclusive");
}

#[test]
fn the_baseline_can_be_turned_off_and_is_not_taken_once_the_agent_is_at_work() {
    assert_continues(&host_with(json!({"gate": {"baseline": false}})).say(TASK));
    assert_quiet(&host_with(json!({"gate": {"baseline": true}})).overhear(TASK));
}

#[test]
fn a_message_during_the_baseline_joins_the_first_turn() {
    let mut host = host_with(json!({"gate": {"baseline": true}}));
    host.say(TASK);
    assert_quiet(&host.say("Use integers."));
    host.check(passing());
    assert_eq!(host.message(), format!("{TASK}\n\nUse integers."));
}

#[test]
fn failures_from_the_baseline_still_fail_by_default() {
    assert_continues(&after_baseline(json!({}), failing()).edit_and_check(failing()));
}

#[test]
fn failures_from_the_baseline_can_be_accepted_but_new_ones_never() {
    let lenient = || after_baseline(json!({"accept_baseline_failures": true}), failing());
    assert_outcome(&lenient().edit_and_check(failing()), "done", "verification_no_new_failures");
    assert_continues(&lenient().edit_and_check(test_run(1, &["test_sum", "test_new"])));
}

#[test]
fn the_first_unchanged_stop_reruns_the_failed_checks_and_the_next_runs_nothing() {
    for when in ["always", "changed"] {
        let checks = json!([{"command": "lint"}, {"command": "pytest"}]);
        let mut host = working_with(json!({"checks": checks, "gate": {"when": when}}));
        host.edit();
        host.stop("Done.");
        host.perform(json!([passing(), failing()]));
        host.turn("Done.");
        assert_eq!(each(&host.effect()["work"]["checks"], "command"), ["pytest"]);
        host.check(failing());
        assert_outcome(&host.turn("Done."), "continue", "verification_failed_no_new_changes");
    }
}

#[test]
fn a_pass_on_the_second_look_is_accepted_and_says_that_nothing_had_changed() {
    let mut host = working();
    host.edit_and_check(failing());
    host.turn("I installed it.");
    let decision = host.check(passing());
    assert_done(&decision);
    assert_says(&decision, "Nothing had changed.");
}

#[test]
fn undoing_every_change_after_a_failure_does_not_escape_the_checks() {
    let mut host = working_with(json!({"gate": {"when": "changed"}}));
    host.edit_and_check(failing());
    host.take_turn();
    host.project.remove("sum.py");
    host.stop("Nothing needed changing.");
    assert_continues(&host.check(failing()));
}

#[test]
fn work_done_before_the_files_were_first_read_counts_as_changed() {
    let mut host = working_with(json!({"gate": {"when": "changed"}}));
    assert_done(&host.edit_and_check(passing()));
    host.send_from_elsewhere(json!({"type": "human_message", "text": "More.", "delivered": true}));
    assert_outcome(&host.edit_and_check(failing()), "continue", "verification_failed_reentry");
}

#[test]
fn a_host_that_runs_no_checks_still_reminds_the_agent_of_its_task() {
    let mut host = host();
    host.withdraw_fact("runCheck");
    host.list(&["pending"]);
    let mut host = begun(host);
    host.stop("Done.");
    host.turn("Done.");
    assert_has(&host.message(), TASK);
}

#[test]
fn the_gates_timeline_runs_on_from_one_task_to_the_next() {
    let mut host = working();
    assert_done(&host.edit_and_check(passing()));
    let timeline = |host: &Host| each(&host.state()["gate"]["timeline"], "reason_code");
    let first = timeline(&host);
    host.say("Now the product.");
    assert!(!first.is_empty() && timeline(&host).starts_with(&first), "{first:?}");
}

#[test]
fn a_second_look_at_files_that_changed_meanwhile_keeps_no_earlier_pass() {
    let mut host = working_with(json!({"checks": ["lint", "pytest"]}));
    host.edit();
    host.stop("Done.");
    host.perform(json!([passing(), failing()]));
    host.turn("Done.");
    host.edit();
    host.check(passing());
    let verdict = host.perform(json!([passing(), passing()]))["output"]["verdict"].take();
    assert_eq!(each(&verdict["evidence"], "command"), ["lint", "pytest"]);
}

#[test]
fn a_host_that_runs_no_checks_is_given_no_baseline() {
    let mut host = host_with(json!({"gate": {"baseline": true}}));
    host.withdraw_fact("runCheck");
    assert_continues(&host.say(TASK));
}

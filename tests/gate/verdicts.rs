//! Each verdict, and the retries that lead from one to the next.

#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use super::*;

#[test]
fn an_answer_that_changed_nothing_is_accepted_unchecked() {
    let mut host = started(json!(["pytest"]));
    let decision = host.say("It adds two numbers.");
    assert_eq!(decision["effects"], json!([]));
    assert_eq!(decision["output"]["notices"], json!([{"type": "dod_status", "status": "done"}]));
    let verdict = verdict(decision);
    assert_verdict(&verdict, "accept", "non_mutating_response_accepted");
    assert_eq!(verdict["final_response"], "It adds two numbers.");
    assert_eq!(verdict["verification_status"], "skipped");
    assert_eq!(each(&verdict["observations"], "status"), ["skipped"]);
    assert_has(&verdict["observations"][0]["summary"], "No change");
    assert_eq!(host.timeline(), ["verification_not_required"]);
    assert_eq!(host.entry(0)["kind"], "verify_skip");
    assert_eq!(host.entry(0)["observations"], verdict["observations"]);
}

#[test]
fn passing_checks_are_accepted_with_high_confidence() {
    let mut host = edited(json!(["uv run pytest -q"]));
    let verdict = host.verdict_after(&[reading(0, "219 passed")]);
    assert_verdict(&verdict, "accept", "verification_passed");
    assert_eq!([&verdict["status"], &verdict["confidence"]], ["done", "high"]);
    assert_eq!(verdict["verification_status"], "passed");
    assert_eq!(host.definition()["last_verification_result"], "passed");
    let observation = json!({
        "status": "passed", "summary": "PASS uv run pytest -q", "command": "uv run pytest -q",
        "kind": "test", "exit_code": 0, "detail": "219 passed",
        "attempt_id": "verification-attempt-1", "attempt_number": 1,
    });
    assert_eq!(verdict["observations"], json!([observation]));
    assert_eq!(host.entry(0)["kind"], "verify_observation");
    assert_eq!(host.entry(0)["observations"], verdict["observations"]);
}

#[test]
fn changed_work_with_no_commands_is_sent_back() {
    let mut host = started(json!([]));
    host.tool(json!({"kind": "edit"}));
    let verdict = host.verdict_at_once();
    assert_verdict(&verdict, "continue", "verification_failed_reentry");
    assert!(message(&verdict).starts_with("[DEFINITION OF DONE CHECK FAILED]"));
    assert_eq!(verdict["verification_status"], "failed");
    assert_eq!(each(&verdict["observations"], "status"), ["missing"]);
    let observation = &verdict["observations"][0];
    assert_has(&observation["summary"], "no commands");
    assert_eq!(observation["attempt_id"], "verification-attempt-1");
    assert_eq!(observation["attempt_number"], 1);
    assert_eq!(host.timeline(), ["verification_commands_missing"]);
    assert_eq!(host.entry(0)["kind"], "verify_observation");
    assert_eq!(host.entry(0)["observations"], verdict["observations"]);
}

#[test]
fn a_failure_spends_a_retry_and_sends_the_agent_back() {
    let mut host = edited(json!(["pytest"]));
    let verdict = host.verdict_after(&[failing()]);
    assert_verdict(&verdict, "continue", "verification_failed_reentry");
    assert_eq!([&verdict["status"], &verdict["final_response"]], ["fixing", ""]);
    assert_eq!(host.definition()["retry_count"], 1);
}

#[test]
fn the_fourth_failure_stops_with_an_admission_in_place_of_the_claim() {
    let mut host = edited(json!(["pytest"]));
    for _ in 0..3 {
        assert_eq!(host.verdict_after(&[failing()])["result"], "continue");
        host.edit("sum.py");
    }
    let verdict = host.verdict_after(&[failing()]);
    assert_verdict(&verdict, "stop", "verification_retry_budget_exhausted");
    assert_eq!([&verdict["status"], &verdict["confidence"]], ["failed", "low"]);
    assert_eq!(verdict["message"], Value::Null);
    assert_has(&verdict["final_response"], "cannot confirm");
    assert_has(&verdict["final_response"], "FAIL pytest");
    assert!(!verdict["final_response"].as_str().unwrap().contains("Done."));
}

#[test]
fn a_pass_on_the_last_retry_is_accepted() {
    let mut host = started_in(&[], json!({"checks": ["pytest"], "gate": {"retries": 1}}));
    host.edit("sum.py");
    host.verdict_after(&[failing()]);
    host.edit("sum.py");
    assert_verdict(&host.verdict_after(&[passing()]), "accept", "verification_passed");
}

#[test]
fn with_no_retries_the_first_failure_stops() {
    let mut host = started_in(&[], json!({"checks": ["pytest"], "gate": {"retries": 0}}));
    host.edit("sum.py");
    assert_eq!(host.verdict_after(&[failing()])["result"], "stop");
}

#[test]
fn unchanged_work_is_not_checked_again_and_still_spends_retries() {
    let mut host = edited(json!(["pytest"]));
    host.verdict_after(&[failing()]);
    for _ in 0..2 {
        let verdict = host.verdict_at_once();
        assert_verdict(&verdict, "continue", "verification_failed_no_new_changes");
        assert_eq!(verdict["verification_status"], "failed");
        assert!(message(&verdict).starts_with("[DEFINITION OF DONE CHECK STILL FAILING]"));
    }
    assert_verdict(&host.verdict_at_once(), "stop", "verification_retry_budget_exhausted");
}

#[test]
fn a_stored_failure_stands_even_without_evidence() {
    let mut host = without_fingerprint(json!([]));
    host.tool(json!({"kind": "edit", "paths": ["/site/index.html"], "line_changes": 12}));
    host.edit_record(|record| {
        let definition = &mut record["state"]["definition"];
        definition["last_verification_result"] = json!("failed");
        definition["last_verification_signature"] =
            json!("lines=12;touched=/site/index.html;actions=1;commands=");
    });
    let verdict = host.verdict_at_once();
    assert_verdict(&verdict, "continue", "verification_failed_no_new_changes");
    assert_eq!(verdict["verification_status"], "failed");
}

#[test]
fn the_default_signature_sorts_its_lists_and_counts_distinct_tools() {
    let mut host = without_fingerprint(json!(["pytest"]));
    host.tool(json!({"kind": "edit", "paths": ["b", "a"], "line_changes": 5}));
    host.tool(json!({"kind": "edit", "paths": ["b"], "line_changes": 2}));
    ["touch z", "mkdir y", "touch z"].iter().for_each(|command| host.shell(command));
    host.verdict_after(&[failing()]);
    let signature = "lines=7;touched=a|b;actions=2;commands=mkdir y|touch z";
    assert_eq!(host.definition()["last_verification_signature"], signature);
}

#[test]
fn a_change_that_no_tool_reported_is_checked_each_time() {
    let mut host = started(json!(["pytest"]));
    host.project.write("sum.py", "a - b");
    assert_eq!(host.verdict_after(&[failing()])["result"], "continue");
    host.project.write("sum.py", "a + b");
    assert_eq!(host.verdict_after(&[passing()])["result"], "accept");
}

#[test]
fn an_install_earns_another_run_but_looking_around_does_not() {
    let mut host = edited(json!(["pytest"]));
    host.verdict_after(&[failing()]);
    host.shell("git status");
    assert_eq!(host.verdict_at_once()["reason"], "verification_failed_no_new_changes");
    host.shell("pip install numpy");
    assert_eq!(host.verdict_after(&[passing()])["result"], "accept");
}

#[test]
fn undoing_the_work_does_not_escape_a_failure() {
    let mut host = started(json!([{"command": "pytest", "paths": ["*.py"]}]));
    host.project.write("sum.py", "a - b");
    host.verdict_after(&[failing()]);
    host.project.remove("sum.py");
    assert_eq!(host.verdict_after(&[failing()])["result"], "continue");
}

#[test]
fn checks_can_be_run_once_without_a_task() {
    let mut host = gate(json!({"checks": ["pytest"]}));
    host.send(json!({"type": "check_requested"}));
    assert_eq!(verdict(host.perform(json!([passing()])))["reason"], "verification_passed");
    host.send(json!({"type": "check_requested"}));
    assert_unverified(&verdict(host.perform(json!([not_found()]))), "tool_missing");
}

#[test]
fn the_checks_run_at_each_claim_for_a_host_that_reports_no_change_of_any_kind() {
    let mut host = without_fingerprint(json!(["pytest"]));
    for _ in 0..2 {
        assert_verdict(
            &host.verdict_after(&[failing()]),
            "continue",
            "verification_failed_reentry",
        );
    }
    let mut host = without_fingerprint(json!(["pytest"]));
    host.tool(json!({"kind": "read"}));
    assert_verdict(&host.verdict_at_once(), "accept", "non_mutating_response_accepted");
}

//! What the gate stores about a task, and what counts as a change.

#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use super::*;

#[test]
fn a_new_task_is_a_draft_of_medium_confidence() {
    let mut host = gate(json!({"checks": ["pytest"]}));
    host.start(json!({"acceptance_criteria": ["2 + 2 is 4"]}));
    let definition = host.definition();
    assert_eq!([&definition["status"], &definition["confidence"]], ["draft", "medium"]);
    assert_eq!(definition["task_statement"], TASK);
    assert_eq!(definition["acceptance_criteria"], json!(["2 + 2 is 4"]));
    assert_eq!(definition["retry_budget"], 3);
}

#[test]
fn the_state_survives_being_stored_and_loaded() {
    let mut host = edited(json!(["pytest", "ruff check"]));
    host.shell("pip install numpy");
    host.verdict_after(&[failing(), passing()]);
    host.say("Done.");
    let loaded: afterturn::gate::Gate = serde_json::from_value(host.state()).unwrap();
    assert_eq!(json!(loaded), host.state());
}

#[test]
fn absent_fields_take_their_defaults() {
    let stored = json!({"definition": {"task_statement": TASK}});
    let loaded: afterturn::gate::Gate = serde_json::from_value(stored).unwrap();
    let mut fresh = started(json!([])).definition();
    fresh["pending_items"] = json!([]);
    assert_eq!(json!(loaded)["definition"], fresh);
}

#[test]
fn an_unknown_stored_observation_status_loads_as_missing() {
    let mut host = edited(json!(["pytest"]));
    host.edit_record(|record| {
        record["state"]["timeline"][0]["observations"][0]["status"] = json!("postponed");
    });
    host.list(&[]);
    assert_eq!(each(&host.entry(0)["observations"], "status"), ["missing"]);
}

#[test]
fn only_the_same_unfinished_task_resumes() {
    let mut host = edited(json!(["pytest"]));
    host.verdict_after(&[failing()]);
    let before = host.definition();
    host.start(json!({}));
    assert_eq!(host.definition(), before);
    host.start(json!({"task": "Something else."}));
    assert_eq!(host.definition()["retry_count"], 0);
    assert_eq!(host.definition()["touched_files"], json!([]));
}

#[test]
fn a_finished_task_starts_afresh_and_the_host_is_told() {
    for result in [passing(), failing()] {
        let mut host = started_in(&[], json!({"checks": ["pytest"], "gate": {"retries": 0}}));
        host.edit("sum.py");
        host.verdict_after(&[result]);
        let notices = host.start(json!({}))["output"]["notices"].take();
        assert_eq!(notices, json!([{"type": "dod_status", "status": "draft"}]));
        assert_eq!(host.definition()["evidence"], json!([]));
    }
}

#[test]
fn activity_before_a_task_is_refused() {
    let mut host = gate(json!({}));
    let error = host.try_send(json!({"type": "completion_claimed", "response": ""})).unwrap_err();
    assert_eq!(error.code, ErrorCode::Refused);
}

#[test]
fn writes_edits_patches_and_unfamiliar_commands_need_checking() {
    for kind in ["write", "edit", "patch", "shell"] {
        let mut host = started(json!(["pytest"]));
        let decision = host.tool(json!({"kind": kind, "command": "./generate"}));
        assert_eq!(decision["status"], "in_progress");
        assert_eq!(host.checks_on_claim(), ["pytest"]);
    }
}

#[test]
fn reads_and_failed_tools_need_no_checking() {
    let mut host = started(json!(["pytest"]));
    host.tool(json!({"kind": "read", "paths": ["sum.py"]}));
    host.tool(json!({"kind": "write", "paths": ["sum.py"], "failed": true}));
    host.shell("grep -r sum . | head");
    assert_eq!(host.verdict_at_once()["reason"], "non_mutating_response_accepted");
}

#[test]
fn a_stored_touched_file_alone_needs_checking() {
    let mut host = started(json!(["pytest"]));
    host.edit_record(|record| record["state"]["definition"]["touched_files"] = json!(["sum.py"]));
    assert_eq!(host.checks_on_claim(), ["pytest"]);
}

#[test]
fn task_size_follows_files_and_lines() {
    let size = |files: u32, lines: u32| {
        let mut host = started(json!([]));
        let paths: Vec<_> = (0..files).map(|number| number.to_string()).collect();
        host.tool(json!({"kind": "edit", "paths": paths, "line_changes": lines}));
        host.definition()["task_size"].take()
    };
    assert_eq!(size(3, 99), "small");
    assert_eq!([size(4, 99), size(3, 100), size(15, 499)], ["standard"; 3]);
    assert_eq!([size(16, 1), size(1, 500)], ["large"; 2]);
}

#[test]
fn a_gate_that_is_driven_elsewhere_refuses_an_event_that_needs_its_files() {
    let mut host = edited(json!(["pytest"]));
    host.place = "caller:elsewhere".to_owned();
    let claim = json!({"type": "completion_claimed", "response": "Done."});
    assert_eq!(host.try_send(claim).unwrap_err().code, ErrorCode::Refused);
}

#[test]
fn long_commands_are_kept_short_and_distinct() {
    let mut host = started(json!(["pytest"]));
    for end in ["a", "b"] {
        host.shell(&format!("./{}{end}", "x".repeat(300)));
    }
    let commands = host.definition()["successful_commands"].take();
    let lengths: Vec<_> = commands
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it.as_str().unwrap().chars().count())
        .collect();
    assert_eq!(lengths, [216, 216]);
}

//! Who is planned for, and what holds each nudge back.

use super::*;
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

#[test]
fn a_pair_is_queued_for_a_wake_and_ends_on_the_children() {
    let mut host = nudged();
    assert!(host.may_wake());
    assert_eq!(each(&host.entries(), "channel"), ["wake", "wake"]);
    assert_eq!(delivered(&host.drain("wake")), [TASKS, CHILDREN]);
}

#[test]
fn only_an_attached_coordinator_is_planned_for() {
    let mut unknown = coordinator();
    unknown.stored = None;
    let mut ordinary = coordinator();
    ordinary.send(json!({"type": "attached", "coordinator": false}));
    let mut detached = coordinator();
    detached.send(json!({"type": "detached"}));
    detached.send(json!({"type": "detached"}));
    for mut host in [unknown, ordinary, detached] {
        assert_eq!(host.idle(), ["not_run", "not_run"]);
        assert_eq!(host.take_reads(), NOTHING);
        assert!(!host.may_wake());
    }
}

#[test]
fn attaching_again_changes_nothing() {
    let mut host = nudged();
    let before = host.state();
    host.send(json!({"type": "attached", "user": "ada"}));
    assert_eq!(host.state(), before);
}

#[test]
fn other_states_read_and_queue_nothing() {
    let mut host = coordinator();
    ["send", "wake", "other"].into_iter().for_each(|by| host.leave_idle(by));
    assert_eq!(host.take_reads(), NOTHING);
    assert_eq!(host.queued(), NOTHING);
}

#[test]
fn advice_names_the_first_obstacle_and_reads_no_further() {
    let mut host = nudged();
    host.stop();
    host.set_fact("nudgesEnabled", json!(false));
    host.set_fact("toolVisible", json!(false));
    host.set_fact("cooldownSeconds", json!(300));
    host.set_fact("tasks", json!("{"));
    let (asks, waits) = (said("Which?", &[]), said("", &["wait_for_workstream"]));
    let ends = said("Started.", &[]);
    let reads = ["nudgesEnabled", "toolVisible", "cooldownSeconds", "tasks", "live"];
    let expect = |host: &mut Host, turn: &Value, outcome: &str, read_count: usize| {
        assert_eq!(host.idle_after(json!([{"role": "user"}, turn]))[0], outcome);
        let mut made = host.take_reads();
        made.retain(|read| read != "active");
        assert_eq!(made, reads[..read_count], "{outcome}");
    };
    expect(&mut host, &asks, "abandoned", 0);
    host.set_condition("abandoned", false);
    expect(&mut host, &asks, "disabled", 1);
    host.set_fact("nudgesEnabled", json!(true));
    expect(&mut host, &asks, "disabled", 2);
    host.set_fact("toolVisible", json!(true));
    expect(&mut host, &asks, "capped", 2);
    host.leave_idle("send");
    expect(&mut host, &asks, "cooldown", 3);
    host.now += 5 * MINUTE;
    expect(&mut host, &asks, "asked_operator", 3);
    expect(&mut host, &waits, "waiting", 3);
    expect(&mut host, &ends, "corrupt", 4);
    host.set_tasks(json!([task("t2", "needs_user")]));
    expect(&mut host, &ends, "none_open", 4);
    host.set_tasks(json!([task("t1", "pending"), task("t2", "needs_user")]));
    expect(&mut host, &ends, "parked", 4);
    host.set_tasks(json!([task("t1", "pending")]));
    expect(&mut host, &ends, "fired", 5);
}

#[test]
fn a_parked_list_says_which_task_needs_a_person() {
    let mut host = coordinator();
    host.set_tasks(json!([task("1", "pending"), task("3", "needs_user")]));
    host.idle();
    let decision = json!(host.outcome.decision).to_string();
    assert!(decision.contains("task 3 needs you"), "{decision}");
}

#[test]
fn children_are_not_read_when_capped_or_already_awaited() {
    let waits = json!([{"role": "user"}, said("", &["wait_for_workstream"])]);
    for (mut host, outcome) in [(nudged(), "capped"), (coordinator(), "waiting")] {
        assert_eq!(host.idle_after(waits.clone()), [outcome, outcome]);
        assert_eq!(host.take_reads(), NOTHING);
    }
}

#[test]
fn what_silences_advice_leaves_the_children_nudge_alone() {
    let mut hidden = coordinator();
    hidden.set_fact("toolVisible", json!(false));
    let mut stopped = coordinator();
    stopped.stop();
    let off = coordinator_with(json!({"enabled": false}));
    for (mut host, why) in [(hidden, "disabled"), (stopped, "abandoned"), (off, "disabled")] {
        assert_eq!(host.idle(), [why, "fired"]);
    }
}

#[test]
fn the_latest_assistant_turn_shows_a_question_or_a_wait() {
    const ASKED: [&str; 2] = ["asked_operator", "fired"];
    const WAITS: [&str; 2] = ["waiting", "waiting"];
    const FIRES: [&str; 2] = ["fired", "fired"];
    let questions = ["A?", "A? \n", "A?\u{1f}\u{85}\u{3000}", "A？", "A؟", "**A?**", "_A?_ \n"];
    let mut cases = questions.map(|text| (json!([said(text, &[])]), ASKED)).to_vec();
    cases.extend([
        (json!([said("A? B.", &[])]), FIRES),
        (json!([said("A?", &["tasks"])]), FIRES),
        (json!([said("A?", &[]), said("B.", &[])]), FIRES),
        (json!([said("A?", &[]), {"role": "system", "text": "B."}]), ASKED),
        (json!([said("", &["tasks", "wait_for_workstream"]), {"role": "tool"}]), WAITS),
        (json!([said("", &["wait_for_workstreams"])]), FIRES),
        (json!([said("", &["wait_for_workstream"]), {"role": "assistant"}]), FIRES),
        (json!([{"role": "user", "text": "A?"}]), FIRES),
    ]);
    for (mut messages, outcome) in cases {
        messages.as_array_mut().unwrap().insert(0, json!({"role": "user"}));
        assert_eq!(coordinator().idle_after(messages.clone()), outcome, "{messages}");
    }
}

#[test]
fn only_an_active_child_earns_a_nudge_and_advice_fires_either_way() {
    let active = ["thinking", "running", "attention"].map(|state| (json!(state), "fired"));
    let others = ["idle", "error", "closed", "deleted", "Running"].map(Value::from);
    let others = others.into_iter().chain([Value::Null]).map(|state| (state, "none_active"));
    for (state, outcome) in others.chain(active) {
        let mut host = coordinator();
        host.set_fact("children", json!([{"ws_id": "c1", "state": state}]));
        assert_eq!(host.idle(), ["fired", outcome], "{state}");
        let counts = json!({"open": 1, "in_progress": 0, "pending": 1});
        assert_eq!(host.entries()[0]["metadata"], json!({"counts": counts}));
    }
}

#[test]
fn each_nudge_makes_its_own_scoped_read_of_children() {
    let mut host = coordinator();
    host.set_fact("childCounts", json!({}));
    host.idle();
    let live = ["thinking", "running", "attention", "idle", "error"];
    let active = json!({"user": "ada", "states": live[..3], "kind": "interactive", "limit": 200});
    let queries: Vec<_> = host.reads.iter().map(|(_, args)| args.clone()).collect();
    assert_eq!(queries[1..], [json!({"user": "ada", "states": live, "limit": 200}), active]);
    assert_eq!(host.take_reads(), ["tasks", "live", "active"]);
}

#[test]
fn rows_are_filtered_again_and_only_then_limited() {
    let mut rows = vec![child("old", "closed"); 200];
    rows.push(json!({"ws_id": "sub", "state": "running", "kind": "coordinator"}));
    rows.extend(running(201).as_array().unwrap().clone());
    let entry = nudge_for(CHILDREN, json!({}), json!([]), json!(rows));
    assert_eq!(entry["metadata"]["children"], running(200));
    let advice = nudge_for(TASKS, json!({}), json!([task("t1", "pending")]), json!(rows));
    assert_has(&advice["text"], "child_ws_id='sub'");
}

#[test]
fn either_callback_is_enough() {
    for (absent, outcome) in
        [("tasks", ["none_open", "fired"]), ("children", ["fired", "none_active"])]
    {
        let mut host = coordinator();
        host.withdraw_fact(absent);
        assert_eq!(host.idle(), outcome);
    }
}

//! When a change to the policy file applies, and how a person resumes.

use super::*;

const STRICT: &str = "pytest";
const EASY: &str = "true";

fn policy(check: &str, max_wakes: u32) -> Value {
    json!({"checks": [check], "gate": {"baseline": false}, "workstream": {"max_wakes": max_wakes}})
}

/// In its first turn, during which the file has been edited.
fn edited(traits: Value) -> Host {
    let mut host = host();
    (host.pinned, host.traits, host.policy) = (true, traits, policy(STRICT, 5));
    let mut host = begun(host);
    host.policy = policy(EASY, 9);
    host
}

/// Likewise for a conversation, whose hooks read the file only when the core asks.
fn edited_under_hooks() -> Host {
    let mut host = host();
    (host.pinned, host.traits, host.policy) = (true, json!({"hooked": true}), Value::Null);
    host.set_fact("currentPolicy", policy(STRICT, 5));
    host.send(json!({"type": "hook_prompt", "text": TASK}));
    host.set_fact("currentPolicy", policy(EASY, 9));
    host.reads.clear();
    host
}

fn in_force(host: &Host) -> Value {
    host.record()["setup"]["policy"].take()
}

fn hook_stop() -> Value {
    json!({"type": "hook_stop", "text": "Done.", "timeout_seconds": 60, "awaited": []})
}

#[test]
fn a_message_or_a_resume_takes_all_of_the_file_but_the_checks_and_the_gate() {
    for event in [json!({"type": "human_message", "text": "More."}), json!({"type": "resume"})] {
        let mut host = edited(json!({}));
        host.policy["gate"]["allow_weakened_checks"] = json!(true);
        host.send(event);
        assert_eq!(in_force(&host), policy(STRICT, 9));
    }
}

#[test]
fn a_pinned_key_that_the_task_began_without_stays_out() {
    let mut host = host();
    (host.pinned, host.policy) = (true, json!({"checks": [STRICT]}));
    host.say(TASK);
    host.policy["gate"] = json!({"when": "changed"});
    host.event("resume");
    assert_eq!(in_force(&host), json!({"checks": [STRICT]}));
}

#[test]
fn a_repin_takes_the_whole_file_and_runs_its_checks() {
    let mut host = edited(json!({}));
    host.send(json!({"type": "resume", "repin": true}));
    assert_eq!(in_force(&host), policy(EASY, 9));
    host.edit();
    host.stop("Done.");
    assert_eq!(each(&host.effect()["work"]["checks"], "command"), [EASY]);
}

/// Sends `event` as a command does that has read `file`, or has read none if that is null.
fn send_with_file(host: &mut Host, event: Value, file: Value) {
    let place = std::mem::replace(&mut host.place, "caller:command-line".to_owned());
    let policy = std::mem::replace(&mut host.policy, file);
    host.send(event);
    (host.place, host.policy) = (place, policy);
}

#[test]
fn a_repin_from_elsewhere_takes_the_file_as_it_was_then() {
    let mut host = edited_under_hooks();
    send_with_file(&mut host, json!({"type": "resume", "repin": true}), policy("make", 7));
    assert_eq!(host.record()["place"], "caller:home");
    host.send(hook_stop());
    assert_eq!(in_force(&host), policy("make", 7));
}

#[test]
fn a_repin_that_brings_no_file_does_not_let_the_hosts_own_copy_in() {
    let mut host = edited(json!({}));
    send_with_file(&mut host, json!({"type": "resume", "repin": true}), Value::Null);
    host.event("resume");
    assert_eq!(in_force(&host), policy(STRICT, 9));
}

#[test]
fn only_a_repin_takes_a_file_from_elsewhere() {
    let mut host = edited(json!({}));
    send_with_file(&mut host, json!({"type": "resume"}), policy(EASY, 9));
    assert_eq!(in_force(&host), policy(STRICT, 5));
}

#[test]
fn a_repeated_repin_accepts_nothing_more() {
    let mut host = edited(json!({}));
    let repin = json!({"type": "resume", "repin": true});
    host.send_with_id("once", repin.clone());
    host.policy = policy("exit 0", 9);
    host.send_with_id("once", repin);
    host.event("tasks_changed");
    assert_eq!(in_force(&host), policy(EASY, 9));
}

#[test]
fn a_follow_up_to_a_finished_run_keeps_its_checks() {
    let mut host = edited(json!({}));
    assert_eq!(host.edit_and_check(passing())["status"], "done");
    host.send(json!({"type": "resume", "text": "One more thing."}));
    assert_eq!(in_force(&host), policy(STRICT, 9));
}

#[test]
fn the_next_task_of_a_conversation_takes_the_whole_file() {
    let mut host = edited_under_hooks();
    assert_eq!(host.send(hook_stop())["status"], "done");
    host.send(json!({"type": "hook_prompt", "text": "Next."}));
    assert_eq!(in_force(&host), policy(EASY, 9));
}

#[test]
fn a_stop_does_not_read_the_file() {
    let mut host = edited_under_hooks();
    host.send(hook_stop());
    assert!(host.reads.iter().all(|(fact, _)| fact != "currentPolicy"));
    assert_eq!(in_force(&host), policy(STRICT, 5));
}

#[test]
fn a_broken_file_leaves_the_stored_policy_in_force_but_cannot_be_repinned() {
    let mut host = edited_under_hooks();
    host.fail_fact("currentPolicy", "line 2 is not YAML");
    host.send(json!({"type": "hook_prompt", "text": "More."}));
    assert_eq!(in_force(&host), policy(STRICT, 5));
    let error = host.try_send(json!({"type": "resume", "repin": true})).unwrap_err();
    assert_eq!((error.code, error.path.as_str()), (ErrorCode::ReadFailed, "currentPolicy"));
}

#[test]
fn a_host_that_does_not_pin_has_its_own_policy_at_once() {
    let mut host = edited(json!({}));
    host.pinned = false;
    host.event("tasks_changed");
    assert_eq!(in_force(&host), policy(EASY, 9));
}

#[test]
fn a_resume_with_a_message_ends_a_pause_and_a_hold_in_one_decision() {
    for paused in [false, true] {
        let mut host = working();
        assert_outcome(&host.stop("BLOCKED: which port?"), "needs_human", "blocked");
        if paused {
            host.event("pause");
        }
        assert_eq!(host.send(json!({"type": "resume", "text": "8080"}))["status"], "working");
        assert_eq!(host.take_turn()["message"], "8080");
    }
}

#[test]
fn a_conversation_refuses_a_resume_with_a_message() {
    let error =
        edited_under_hooks().try_send(json!({"type": "resume", "text": "Go."})).unwrap_err();
    assert_eq!(error.code, ErrorCode::Refused);
}

//! Deciding a journal again.

mod support;

#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use afterturn::error::{Error, ErrorCode};
use afterturn::replay::Replay;
use serde_json::{Value, json};
use support::*;

fn begun() -> Host {
    let policy = json!({"checks": [{"command": "pytest"}], "gate": {"baseline": false}});
    let mut host = Host::new("workstream/w", policy);
    host.offers.push("runCheck".to_owned());
    host.send(json!({"type": "human_message", "text": "Fix the sum."}));
    host
}

fn attempt(host: &mut Host, reading: Value) -> Value {
    host.project.write("sum.py", &host.record()["seq"].to_string());
    host.perform(json!({"text": "Done."}));
    host.perform(json!([reading]))
}

/// Nine entries: the task, an attempt that fails and one that passes.
fn fixed_at_second_try() -> Vec<Value> {
    let mut host = begun();
    attempt(&mut host, failing());
    assert_eq!(attempt(&mut host, passing())["status"], "done");
    host.journal
}

fn try_replay(journal: &[Value], policy: Value) -> Result<Vec<Value>, Error> {
    let mut replay = Replay::new(policy)?;
    let mut steps = Vec::new();
    for entry in journal {
        let step = replay.take(&entry.to_string())?;
        steps.push(serde_json::from_str(&afterturn::codec::to_text(&step)?).unwrap());
        if step.ends.is_some() {
            break;
        }
    }
    Ok(steps)
}

/// The steps that differ or end the replay.
fn differences(journal: &[Value], policy: Value) -> Vec<Value> {
    let mut steps = try_replay(journal, policy).unwrap();
    steps.retain(|step| step["differs"] == true || !step["ends"].is_null());
    steps
}

#[track_caller]
fn assert_same(journal: &[Value]) {
    let steps = try_replay(journal, Value::Null).unwrap();
    assert_eq!(steps.len(), journal.len());
    for (step, entry) in steps.iter().zip(journal) {
        assert_eq!(step["replayed"], entry["decision"]);
        assert_eq!((&step["differs"], &step["ends"]), (&json!(false), &Value::Null));
    }
}

fn refusal(journal: &[Value]) -> ErrorCode {
    try_replay(journal, Value::Null).unwrap_err().code
}

#[test]
fn the_same_policy_gives_the_same_decisions() {
    assert_same(&fixed_at_second_try());
}

#[test]
fn leases_failed_reads_other_places_and_a_clock_that_steps_back_are_reproduced() {
    let mut host = begun();
    let turn = host.effect_id();
    host.claim(turn);
    host.now += 10_000;
    host.input(json!({"type": "renew", "effect": turn, "attempt": 1}));
    host.now += 10_000;
    host.send(json!({"type": "tasks_changed"}));
    assert_eq!(reasons(&host.jump()), ["turn_crashed"]);
    host.now -= 60_000;
    host.tick();
    host.jump();
    host.fail_fact("fingerprint", "locked");
    assert_eq!(host.perform(json!({}))["status"], "waiting");
    host.restore_fact("fingerprint");
    host.place = "caller:elsewhere".to_owned();
    host.send(json!({"type": "pause"}));
    host.input(json!({"type": "event", "event": {"type": "resume"}, "adopt": true}));
    assert_eq!(host.perform(json!([passing()]))["status"], "done");
    assert_same(&host.journal);
}

#[test]
fn a_change_of_policy_is_followed() {
    let mut host = begun();
    attempt(&mut host, failing());
    host.policy["gate"]["retries"] = json!(1);
    assert_eq!(attempt(&mut host, failing())["status"], "failed");
    assert_same(&host.journal);
}

#[test]
fn a_pruned_journal_starts_from_its_first_checkpoint() {
    let mut host = begun();
    attempt(&mut host, failing());
    // Each change of policy is a checkpoint, and only so many are kept.
    for wakes in 10..120 {
        host.policy["workstream"] = json!({"max_wakes": wakes});
        host.send(json!({"type": "tasks_changed"}));
    }
    attempt(&mut host, passing());
    assert!(host.journal[0]["seq"].as_u64() > Some(5));
    assert_same(&host.journal);
}

#[test]
fn a_part_used_alone_replays_too() {
    let mut host = Host::new("gate/g", json!({"checks": [{"command": "pytest"}]}));
    host.send(json!({"type": "check_requested"}));
    host.perform(json!([failing()]));
    assert_same(&host.journal);
}

#[test]
fn a_policy_that_never_mattered_changes_nothing() {
    let policy = json!({"workstream": {"max_wakes": 7}});
    assert!(differences(&fixed_at_second_try(), policy).is_empty());
}

#[test]
fn a_stricter_policy_shows_the_first_changed_decision_and_ends_there() {
    let policy = json!({"gate": {"baseline": false, "retries": 0}});
    let [step] = differences(&fixed_at_second_try(), policy).try_into().unwrap();
    assert_eq!(step["seq"], 5);
    assert_eq!([&step["recorded"]["status"], &step["replayed"]["status"]], ["working", "failed"]);
    assert_has(&step["ends"], "started no work");
}

#[test]
fn other_work_ends_the_replay() {
    let policy = json!({"checks": [{"command": "pytest -x"}]});
    let steps = differences(&fixed_at_second_try(), policy);
    assert_has(&steps.last().unwrap()["ends"], "different work");
}

#[test]
fn a_reworded_message_is_shown_and_the_replay_goes_on() {
    let policy = json!({"gate": {"baseline": false, "retries": 9}});
    assert!(differences(&fixed_at_second_try(), policy.clone()).is_empty());
    let mut steps = try_replay(&fixed_at_second_try(), policy).unwrap();
    steps.retain(|step| step["reworded"] == true);
    let [_verdict, step] = steps.try_into().unwrap();
    assert_has(&step["replayed"]["effects"][0]["work"]["message"], "retry 1 of 9");
    assert_eq!(step["ends"], Value::Null);
}

#[test]
fn a_fact_that_was_never_read_ends_the_replay() {
    let [step] = differences(&fixed_at_second_try(), json!({"checks": []})).try_into().unwrap();
    assert_eq!((&step["seq"], &step["replayed"]), (&json!(1), &Value::Null));
    assert_has(&step["ends"], "which was not recorded");
}

#[test]
fn a_deadline_that_would_have_come_first_ends_the_replay() {
    let mut host = begun();
    host.claim(host.effect_id());
    host.now += 10_000;
    host.finish(host.effect_id(), json!({}));
    let policy = json!({"workstream": {"turn_timeout_seconds": 5}});
    let [step] = differences(&host.journal, policy).try_into().unwrap();
    assert_has(&step["ends"], "a deadline would have passed first");
}

#[test]
fn a_result_for_work_that_was_never_started_ends_the_replay() {
    let mut journal = fixed_at_second_try();
    journal[4]["input"]["effect"] = json!(99);
    assert_has(&differences(&journal, Value::Null)[0]["ends"], "would not have started");
}

#[test]
fn an_altered_decision_or_result_shows_as_a_difference() {
    for (pointer, forged) in
        [("/decision/status", json!("done")), ("/input/result", json!([passing()]))]
    {
        let mut journal = fixed_at_second_try();
        *journal[4].pointer_mut(pointer).unwrap() = forged;
        assert_eq!(differences(&journal, Value::Null)[0]["seq"], 5);
    }
}

#[test]
fn entries_that_are_missing_repeated_reordered_or_foreign_are_refused() {
    let damages: [fn(&mut Vec<Value>); 6] = [
        |journal| drop(journal.remove(0)),
        |journal| drop(journal.remove(3)),
        |journal| journal.insert(3, journal[3].clone()),
        |journal| journal.swap(3, 4),
        |journal| journal[3]["key"] = json!("workstream/other"),
        |journal| *journal = vec![with(&journal[0], "seq", json!(4))],
    ];
    for damage in damages {
        let mut journal = fixed_at_second_try();
        damage(&mut journal);
        assert_eq!(refusal(&journal), ErrorCode::InvalidJournal);
    }
}

fn with(entry: &Value, field: &str, value: Value) -> Value {
    let mut entry = entry.clone();
    entry[field] = value;
    entry
}

#[test]
fn a_line_that_is_no_entry_is_refused() {
    let first = &fixed_at_second_try()[0];
    let whole = first.to_string();
    let shapeless = with(first, "facts", json!(7)).to_string();
    let unversioned = with(first, "format", json!(0)).to_string();
    for line in ["", "[]", "{}", &whole[..whole.len() / 2], &shapeless, &unversioned] {
        let error = Replay::new(Value::Null).unwrap().take(line).err().unwrap();
        assert_eq!(error.code, ErrorCode::InvalidJournal);
    }
    assert_eq!(refusal(&[with(first, "checkpoint", json!(7))]), ErrorCode::DamagedRecord);
}

#[test]
fn a_journal_from_a_later_release_is_refused_whatever_its_shape() {
    let first = &fixed_at_second_try()[0];
    for entry in [json!({"format": 2}), with(first, "checkpoint", json!({"format": 2}))] {
        assert_eq!(refusal(&[entry]), ErrorCode::NewerFormat);
    }
}

#[test]
fn an_unknown_policy_key_is_refused_before_any_entry() {
    let error = try_replay(&[], json!({"gate": {"tries": 1}})).unwrap_err();
    assert_eq!(error.code, ErrorCode::InvalidPolicy);
}

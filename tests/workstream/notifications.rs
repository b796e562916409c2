//! A person is told once, durably, and telling changes nothing else.

#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use super::*;

const SENDER: &str = "notify:here";

fn telling(targets: Value) -> Host {
    let mut host = host_with(json!({"notify": targets, "gate": {"retries": 0}}));
    host.traits = json!({"notifier": SENDER, "cwd": "/app"});
    begun(host)
}

fn to_one() -> Host {
    telling(json!([{"command": "tell"}]))
}

fn unsent(host: &Host) -> Vec<Value> {
    let works = host.effects().into_iter().map(|mut effect| effect["work"].take());
    works.filter(|work| work["type"] == "notify").collect()
}

fn told(host: &Host) -> Vec<String> {
    let line = |work: &Value| format!("{} {}", work["target"]["command"], work["message"]["event"]);
    unsent(host).iter().map(|work| line(work).replace('"', "")).collect()
}

#[test]
fn a_hold_is_told_once_with_its_cause_from_the_senders_place() {
    let mut host = to_one();
    host.stop("BLOCKED: which database?");
    host.news("The build broke.");
    host.tick_after(MINUTE);
    let message = host.effect()["work"]["message"].take();
    assert_eq!(
        json!([message["event"], message["workstream"], message["title"], message["dir"]]),
        json!(["needs_human", "w", TASK, "/app"])
    );
    assert_has(&message["text"], "which database?");
    assert!(host.outcome.due.iter().all(|due| due.place == SENDER));

    host.place = SENDER.to_owned();
    assert_reason(&host.perform(Value::Null), "notification_sent");
    assert_eq!((host.effects().len(), host.due_at()), (0, None));
    assert_eq!(host.summary()["status"], "needs_human");
    assert_reason(&host.summary(), "blocked");
}

#[test]
fn a_second_hold_has_an_id_of_its_own_and_does_not_drop_the_first() {
    let mut host = to_one();
    host.stop("BLOCKED: which database?");
    host.say("PostgreSQL.");
    let due = host.effects().pop().unwrap();
    host.claim(due["id"].as_u64().unwrap());
    host.stop("BLOCKED: which version?");
    let [first, second] = &unsent(&host)[..] else { panic!("{:?}", unsent(&host)) };
    assert_ne!(first["message"]["id"], second["message"]["id"]);
}

#[test]
fn each_target_hears_only_what_it_asks_for() {
    let targets = json!([
        {"command": "usual"},
        {"command": "ends", "on": "done"},
        {"command": "bad", "on": ["failed"]},
    ]);
    let mut passed = telling(targets.clone());
    passed.edit_and_check(passing());
    assert_eq!(told(&passed), ["ends done"]);

    let mut failed = telling(targets);
    failed.edit_and_check(failing());
    assert_eq!(told(&failed), ["usual failed", "bad failed"]);
}

#[test]
fn what_a_person_did_themselves_is_not_told() {
    for act in ["pause", "cancel"] {
        let mut host = to_one();
        host.event(act);
        host.stop("Done.");
        assert_eq!(told(&host), [""; 0], "{act}");
    }
}

#[test]
fn a_failed_one_is_tried_again_later_with_the_same_id_and_in_the_end_given_up() {
    let mut host = to_one();
    host.stop("BLOCKED: no key");
    host.place = SENDER.to_owned();
    let (id, work) = (host.effect_id(), host.effect()["work"].take());
    let mut waits = Vec::new();
    while !host.effects().is_empty() {
        assert_eq!(host.effect()["work"], work);
        host.claim(id);
        assert_reason(&host.fail(id, "it is down"), "notification_failed");
        assert_reason(&host.summary(), "blocked");
        waits.extend(host.due_in());
        host.now += host.due_in().unwrap_or_default();
    }
    assert_eq!((waits[0], waits[1], waits[298], waits.len()), (2_000, 4_000, 5 * MINUTE, 299));
}

#[test]
fn one_whose_sender_died_is_due_again() {
    let mut host = to_one();
    host.stop("BLOCKED: no key");
    host.place = SENDER.to_owned();
    host.claim(host.effect_id());
    assert_reason(&host.jump(), "notification_failed");
    host.now = host.due_at().unwrap();
    assert_reason(&host.perform(Value::Null), "notification_sent");
}

#[test]
fn an_agents_edit_to_notify_does_not_apply_to_its_own_task() {
    let mut host = host_with(json!({"notify": [{"command": "tell"}]}));
    (host.pinned, host.traits) = (true, json!({"notifier": SENDER}));
    let mut host = begun(host);
    host.policy["notify"] = json!([{"command": "hush"}]);
    host.event("resume");
    host.stop("BLOCKED: no key");
    assert_eq!(told(&host), ["tell needs_human"]);
}

#[test]
fn a_target_that_cannot_work_is_refused_by_its_path() {
    for (target, path) in [
        (json!({}), "notify[0]"),
        (json!({"command": " "}), "notify[0]"),
        (json!({"command": "a", "url": "https://b.example"}), "notify[0]"),
        (json!({"url": "file:///tmp/x"}), "notify[0]"),
        (json!({"command": "a", "secret_env": "KEY"}), "notify[0]"),
        (json!({"command": "a", "on": "always"}), "notify[0].on"),
    ] {
        let error = afterturn::policy::Policy::check(&json!({"notify": [target]})).unwrap_err();
        assert_eq!((error.code, error.path.as_str()), (ErrorCode::InvalidPolicy, path));
    }
}

#[test]
fn a_conversation_that_ends_on_unchecked_work_is_told() {
    for (tools, expected) in [(0, 0), (1, 1)] {
        let mut host = host_with(json!({"notify": [{"command": "tell"}]}));
        host.traits = json!({"notifier": SENDER, "hooked": true});
        host.send(json!({"type": "hook_prompt", "text": TASK}));
        for _ in 0..tools {
            host.send(json!({"type": "tool_used", "kind": "edit"}));
        }
        host.send(json!({"type": "hook_end"}));
        assert_eq!(told(&host).len(), expected);
    }
}

#[test]
fn a_workstream_is_described_by_its_title_folder_and_turns() {
    let mut host = host();
    host.traits = json!({"cwd": "/project"});
    host.say("\n  Fix the sum.\nIt is wrong.");
    host.take_turn();
    let summary = host.summary();
    assert_eq!(
        json!([summary["title"], summary["dir"], summary["turns"]]),
        json!([TASK, "/project", 1])
    );
}

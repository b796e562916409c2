//! What holds after every step of any history.

use super::*;
use afterturn::replay::Replay;
use proptest::prelude::*;
use proptest::sample::Index;

const MAX_WAKES: u32 = 3;

fn events() -> Vec<Value> {
    let bare = ["interrupt", "pause", "resume", "resume", "compacted", "tasks_changed"];
    let mut events = bare.map(|kind| json!({"type": kind})).to_vec();
    for kind in ["child_started", "child_active", "child_ended", "child_result_read"] {
        events.extend(["a", "b"].map(|child| json!({"type": kind, "child": child})));
    }
    events.extend([
        json!({"type": "human_message", "text": "Go on."}),
        json!({"type": "human_message", "text": "Wait.", "message_id": "m"}),
        json!({"type": "human_message", "text": "Look.", "delivered": true}),
        json!({"type": "retract", "message_id": "m"}),
        json!({"type": "resume", "repin": true}),
        json!({"type": "news", "kind": "ci", "text": "Red."}),
        json!({"type": "tool_used", "kind": "edit", "paths": ["sum.py"]}),
        json!({"type": "turn_ended"}),
    ]);
    events
}

/// What a well-behaved host would do next.
fn next_input(host: &mut Host, choice: Index) -> Value {
    let ends = [
        json!({"text": "Done."}),
        json!({"text": "Done."}),
        json!({"text": "Done."}),
        json!({"text": "Done."}),
        json!({"text": "Which?"}),
        json!({"text": "BLOCKED: no key"}),
        json!({"stop": "crashed"}),
        json!({"stop": "interrupted"}),
        json!({"stop": "rate_limited", "retry_after_seconds": 9}),
        json!({"stop": "context_overflow"}),
        Value::Null,
    ];
    let Some(effect) = host.effects().pop() else {
        host.now = host.now.max(host.due_at().unwrap_or_default());
        return json!({"type": "tick"});
    };
    let result = match effect["work"]["type"].as_str() {
        _ if effect["leased_until"].is_null() => {
            return json!({"type": "claim", "effect": effect["id"]});
        }
        Some("turn") => choice.get(&ends).clone(),
        _ => json!([choice.get(&[passing(), failing(), failing()])]),
    };
    json!({"type": "result", "effect": effect["id"], "attempt": effect["attempt"], "result": result})
}

fn change_the_world(host: &mut Host, choice: Index) {
    match choice.index(16) {
        0 => host.now += 20_000,
        1 => host.now += 50 * MINUTE,
        2 => host.now = host.now.saturating_sub(MINUTE),
        3 => host.fail_fact("tasks", "locked"),
        4 => host.fail_fact("fingerprint", "locked"),
        5 => host.fail_fact("children", "locked"),
        6 => host.set_fact("children", json!([{"ws_id": "a", "state": "running"}])),
        7 => host.list(&["pending", "done"]),
        8 => host.list(&["done", "needs_user"]),
        9 => host.list(&["done", "blocked"]),
        10 | 11 => host.edit(),
        _ => {
            host.list(&["done", "done"]);
            host.set_fact("children", json!([]));
            host.restore_fact("fingerprint");
        }
    }
}

/// Keeps its own books on what people have asked for, from the inputs alone.
#[derive(Default)]
struct Observer {
    paused: bool,
    wakes: u32,
    /// The last hold, until a person steps in or something else is announced or started.
    announced: Option<String>,
    finished: bool,
}

impl Observer {
    fn see(&mut self, host: &Host, input: &Value, decision: &Value) {
        match input["event"]["type"].as_str() {
            Some("pause") => self.paused |= !self.finished,
            Some("resume") => (self.paused, self.wakes, self.announced) = (false, 0, None),
            Some("human_message") => (self.wakes, self.announced) = (0, None),
            _ => {}
        }
        let status = decision["status"].as_str().unwrap();
        self.finished = status == "done";

        let sentences = each(&decision["reasons"], "message");
        assert!(!sentences.is_empty() && sentences.iter().all(|text| !text.is_empty()));
        for effect in decision["effects"].as_array().unwrap() {
            self.announced = None;
            self.wakes += u32::from(effect["work"]["wake"] == true);
            assert!(!self.paused || effect["work"]["wake"] != true, "a wake during a pause");
        }
        assert!(self.wakes <= MAX_WAKES, "a wake beyond the allowance");

        let output = &decision["output"];
        if let Some(outcome) = output["outcome"].as_str() {
            let held = host.state()["phase"]["held"].to_string();
            let hold = Some(held).filter(|_| outcome == "needs_human");
            assert!(hold.is_none() || hold != self.announced, "announced again: {decision}");
            self.announced = hold;
            assert!(outcome != "done" || output["verdict"]["evidence"][0]["passed"] == true);
        }

        let is_held = host.state()["phase"].get("held").is_some();
        let is_over = matches!(status, "done" | "failed");
        // A live turn and an open effect are both due at some time.
        assert!(is_over || is_held || host.due_at().is_some(), "stalled: {decision}");
        assert!(host.effects().len() <= 1, "two things at once: {decision}");
        if input["type"] == "tick" {
            let deadline = host.record()["deadline"].as_u64();
            assert!(deadline.is_none() || deadline > host.record()["now"].as_u64(), "a busy loop");
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(100))]

    #[test]
    fn no_history_stalls_loops_overrules_a_person_or_replays_differently(
        baseline: bool,
        max_seconds in prop::option::of(Just(600)),
        steps in prop::collection::vec((0..12_u8, any::<Index>()), 1..80),
    ) {
        let limits = json!({"max_wakes": MAX_WAKES, "max_seconds": max_seconds, "max_failures": 3});
        let mut host = host_with(json!({"gate": {"baseline": baseline}, "workstream": limits}));
        host.say(TASK);
        let mut observer = Observer::default();
        for (kind, choice) in steps {
            let input = match kind {
                0..2 => {
                    change_the_world(&mut host, choice);
                    json!({"type": "tick"})
                }
                2..6 => json!({"type": "event", "event": choice.get(&events())}),
                _ => next_input(&mut host, choice),
            };
            let decision = match kind {
                2 => host.send_from_elsewhere(input["event"].clone()),
                _ => match host.try_input(input.clone()) {
                    Err(error) if error.code == ErrorCode::Refused => continue,
                    decided => decided.unwrap(),
                },
            };
            observer.see(&host, &input, &decision);
        }
        let mut replay = Replay::new(Value::Null).unwrap();
        for entry in &host.journal {
            let replayed = replay.take(&entry.to_string()).unwrap();
            prop_assert!(!replayed.differs && replayed.ends.is_none(), "{entry}");
        }
    }
}

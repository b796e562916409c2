//! Calls that wait for a model, and a person's decisions on them.

use super::*;

fn waiting(status: u32, task: Value) -> World {
    let mut world = World::busy(json!({}));
    world.script("reflect", refusal(status)).finish(task);
    world
}

fn decision(world: &World, more: Value) -> Value {
    let id = &world.get("waits")[0]["decision_id"];
    merged(json!({"request_id": "r", "decision_id": id, "revision": 1, "action": "retry"}), more)
}

fn decide(world: &mut World, more: Value) -> String {
    let event = json!({"type": "wait_decision", "decision": decision(world, more)});
    let answer = &world.host.send(event)["output"]["answer"];
    format!("{} {}", answer["status"], answer["reason"].as_str().unwrap_or_default())
        .trim()
        .to_owned()
}

/// The revision and resolution of each change that was published.
fn published(world: &World) -> Value {
    let waits = world.host.journal.iter().map(|entry| &entry["decision"]["output"]["wait"]);
    waits
        .filter(|wait| !wait.is_null())
        .map(|wait| json!([wait["revision"], wait["resolution"]]))
        .collect()
}

#[test]
fn detached_work_frees_its_worker_and_resends_the_same_call_on_the_tasks_account() {
    for status in ["completed", "failed"] {
        let route = json!({"role": "light", "model": "own", "credential_profile_id": "a", "use_local": true});
        let mut world =
            waiting(429, json!({"status": status, "detached": true, "overrides": [route]}));
        assert_eq!(
            (world.get("worker_slot_held"), world.all("task_done").len()),
            (json!(false), 1)
        );
        assert_eq!(world.verdict(), "running");
        world.host.jump();
        assert_eq!(world.run().verdict(), "completed");
        assert_eq!(world.paid(), [&paid_steps()[..3], &paid_steps()[2..]].concat());
        assert_eq!(world.all("reflect")[0], world.all("reflect")[1]);
        assert_eq!(world.all("reflect")[1]["route"], route);
        assert_eq!(world.all("choose")[0]["route"]["model"], "big");
        assert_eq!(world.get("result")["status"], status);
    }
}

#[test]
fn a_switch_after_task_done_resumes_the_call_and_serves_later_ones() {
    let mut world = waiting(429, json!({"detached": true}));
    assert_eq!(world.get("phase"), "finalizing");
    assert_eq!(world.get("waits")[0]["decision_id"], "model_wait:t:3");
    assert!(world.all("delete_mailbox").is_empty());
    let account = json!({"model": "other", "credential_profile_id": "b", "use_local": false});
    let switch = merged(json!({"action": "switch", "persist_role": true}), account.clone());
    assert_eq!(decide(&mut world, switch.clone()), "202");
    world.run();
    let route = merged(json!({"role": "light"}), account);
    for name in ["reflect", "patterns", "persist_role"] {
        assert_eq!(world.all(name).last().unwrap()["route"], route);
    }
    assert_eq!(decide(&mut world, switch), "409 task_not_live");
    assert_eq!(published(&world), json!([[1, null], [2, "model_switched"]]));
}

#[test]
fn the_first_rule_that_fits_answers_a_decision() {
    let mut world = waiting(401, json!({}));
    for (more, answer) in [
        (json!({"revision": 0}), "400"),
        (json!({"action": "switch"}), "400"),
        (json!({"action": "dance"}), "400"),
        (json!({"decision_id": "model_wait:t:99"}), "404 model_wait_not_found"),
        (json!({"revision": 2}), "409 stale_model_wait"),
        (json!({}), "202"),
        (json!({}), "200"),
        (json!({"action": "auto_continue"}), "409 request_id_conflict"),
        (json!({"request_id": "s"}), "409 model_wait_action_pending"),
    ] {
        assert_eq!(decide(&mut world, more.clone()), answer, "{more}");
    }
    world.reach("patterns");
    assert_eq!(decide(&mut world, json!({})), "200");
    assert_eq!(
        decide(&mut world, json!({"request_id": "s", "revision": 2})),
        "409 stale_model_wait"
    );
    assert_eq!(published(&world), json!([[1, null], [2, "retry_requested"]]));
}

#[test]
fn probes_back_off_and_nothing_is_sent_until_one_succeeds() {
    let mut world = World::new(json!({}));
    world.host.offers.push("probeModel".to_owned());
    world.script("reflect", refusal(503)).finish(json!({}));
    for seconds in [4, 8, 16, 32, 60, 60] {
        assert_eq!(world.host.due_at(), Some(world.host.now + seconds * 1000));
        world.host.jump();
        assert_eq!(world.script("probe_model", json!(false)).run().paid().len(), 1);
    }
    world.host.jump();
    assert_eq!(world.script("probe_model", json!(true)).run().verdict(), "completed");
    assert_eq!(published(&world), json!([[1, null], [2, "resource_available"]]));
}

#[test]
fn a_wait_for_credentials_resends_only_when_a_person_says_so() {
    let mut world = waiting(401, json!({}));
    assert_eq!(world.host.due_at(), Some(START + 3_600_000));
    assert_eq!(decide(&mut world, json!({"action": "auto_continue"})), "202");
    world.run().host.jump();
    assert_eq!(world.run().verdict(), "completed");
    assert_eq!(published(&world), json!([[1, null], [2, null], [3, "resource_available"]]));
}

#[test]
fn a_stop_a_deadline_or_the_limit_ends_a_wait_after_one_attempt() {
    for (cause, status, deadline) in [
        ("owner_stopped", 429, None),
        ("deadline", 429, Some(START + 9)),
        ("wait_timeout", 401, None),
    ] {
        let mut world = waiting(status, json!({"deadline": deadline}));
        match cause {
            "owner_stopped" => world.host.send(json!({"type": "stop"})),
            _ => world.host.jump(),
        };
        assert_eq!(world.run().verdict(), format!("degraded {cause}:skipped=promotion"));
        assert_eq!(world.ledger(), ["settled", "settled", "released"]);
        assert_eq!(published(&world), json!([[1, null], [2, cause]]));
    }
}

#[test]
fn the_limit_is_for_all_waits_together() {
    let mut world = World::new(json!({"max_wait_seconds": 6}));
    world.script("reflect", refusal(429)).script("patterns", refusal(429)).finish(json!({}));
    world.host.jump();
    world.run().host.jump();
    assert_eq!(world.run().verdict(), "degraded wait_timeout:skipped=promotion");
    assert_eq!(world.host.now, START + 6_000);
}

#[test]
fn the_end_of_a_wait_is_published_when_a_lease_runs_out_in_the_same_tick() {
    let mut world = World::new(json!({"max_wait_seconds": 5}));
    world.host.offers.push("probeModel".to_owned());
    world.script("reflect", refusal(429)).finish(json!({})).host.jump();
    let probe = world.reach("probe_model");
    world.claim(probe);
    world.host.tick_after(LEASE_MS);
    assert_eq!(published(&world), json!([[1, null], [2, "wait_timeout"]]));
}

#[test]
fn a_switch_by_name_outlives_a_retry_and_serves_every_later_stage() {
    let mut world = World::busy(json!({}));
    world.script("reflect", refusal(429)).script("reflect", refusal(429)).finish(json!({}));
    let from = world.get("waits")[0]["route"]["model"].clone();
    world.host.jump();
    world.run();
    let calls_before = world.get("ledger").as_array().unwrap().len();
    world.host.send(json!({"type": "switch_model", "from": from, "to": "other"}));
    assert_eq!(world.run().verdict(), "completed");
    let later = &each(&world.get("ledger"), "model")[calls_before..];
    assert!(later.len() > 1 && later.iter().all(|model| *model != from), "{later:?}");
}

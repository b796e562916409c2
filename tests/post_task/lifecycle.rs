//! The checkpoint, the answer, the slot, the mailbox and the facts row.

use super::*;

#[test]
fn an_ended_task_is_finalizing_until_its_checkpoint_closes_and_keeps_its_result() {
    for status in ["completed", "failed"] {
        let mut world = World::busy(json!({}));
        let result = world.start(json!({"status": status})).get("result");
        assert_eq!(world.verdict(), "pending_once");
        assert_eq!(world.get("phase"), "finalizing");
        world.reach("summarise");
        assert_eq!(world.verdict(), "running");
        assert_eq!(world.get("phase"), "finalizing");
        assert_eq!(world.script("reflect", refusal(504)).run().get("phase"), status);
        assert_eq!(world.get("result"), result);
    }
}

#[test]
fn a_cancelled_task_a_child_and_a_superseded_attempt_buy_nothing() {
    for (task, phase) in [
        (json!({"status": "cancelled"}), "cancelled"),
        (json!({"kind": "subagent"}), "completed"),
        (json!({"kind": "superseded"}), "completed"),
    ] {
        let mut world = World::busy(json!({}));
        assert_eq!(world.start(task).get("phase"), phase);
        assert!(world.run().paid().is_empty());
        assert_eq!(world.host.outcome.status, "not_required");
    }
}

#[test]
fn a_task_reported_again_changes_nothing_while_open_or_afterwards() {
    let mut world = World::busy(json!({}));
    world.start(json!({})).reach("reflect");
    world.finish(json!({"answer": "Other."})).finish(json!({"answer": "Third."}));
    assert_eq!(world.paid(), paid_steps());
    assert_eq!(world.get("result")["answer"], "Fixed.");
}

#[test]
fn a_death_during_a_call_is_never_followed_by_another() {
    for (index, (step, skipped)) in PAID.into_iter().enumerate() {
        for cause in ["restart_indeterminate_running", "owner_ended_indeterminate_post_task"] {
            let mut world = World::busy(json!({}));
            let call = world.start(json!({})).reach(step);
            world.claim(call);
            world.host.tick_after(LEASE_MS - 1);
            assert_eq!(world.verdict(), "running", "its owner may be alive");
            match cause {
                "restart_indeterminate_running" => world.host.tick_after(1),
                _ => world.host.fail(call, "the worker died"),
            };
            assert_eq!(world.run().verdict(), format!("degraded {cause}:skipped={skipped}"));
            assert_eq!(world.paid(), paid_steps()[..=index]);
            assert_eq!(world.ledger()[index], "unresolved");
        }
    }
}

#[test]
fn a_death_during_free_work_repeats_only_that_work() {
    for name in ["deliver_answer", "send", "write_backlog", "propose"] {
        let mut world = World::busy(json!({}));
        let effect = world.start(json!({})).reach(name);
        world.claim(effect);
        world.perform(&world.work(effect));
        world.host.tick_after(LEASE_MS);
        world.host.tick_after(1_000);
        assert_eq!(world.run().verdict(), "completed", "{name}");
        assert_eq!(world.paid(), paid_steps());
    }
}

#[test]
fn a_repeated_result_is_refused() {
    let mut world = World::busy(json!({}));
    let call = world.start(json!({})).reach("summarise");
    world.claim(call);
    world.complete(call);
    let stored = world.host.stored.clone();
    let again = json!({"type": "result", "effect": call, "attempt": 1, "result": says("Again.")});
    assert!(world.host.try_input(again).is_err());
    assert_eq!(world.host.stored, stored);
}

fn fail_often(world: &mut World, effect: u64) {
    for _ in 0..5 {
        world.host.tick_after(300_000);
        world.host.claim(effect);
        world.host.fail(effect, "disk full");
    }
}

#[test]
fn a_summary_that_cannot_be_stored_is_not_bought_again() {
    let mut world = World::busy(json!({}));
    world.start(json!({})).reach("summarise");
    let write = world.reach("send");
    fail_often(&mut world, write);
    assert_eq!(world.run().verdict(), format!("degraded write_failed:skipped={}", PAID[0].1));
    world.host.jump();
    assert_eq!(world.run().memory()["last_consolidated_offset"], 100);
    assert_eq!(world.paid(), ["summarise"]);
}

#[test]
fn a_closed_checkpoint_is_not_marked_by_a_late_failure() {
    let mut world = World::busy(json!({}));
    world.start(json!({})).reach("propose");
    while world.verdict() == "running" {
        let effect = world.host.outcome.ready[0];
        world.claim(effect);
        world.complete(effect);
    }
    let unlock = world.reach("send");
    fail_often(&mut world, unlock);
    assert_eq!(world.verdict(), "completed");
}

#[test]
fn pooled_work_answers_first_and_holds_its_slot_through_a_wait() {
    let mut world = World::busy(json!({}));
    world.start(json!({}));
    assert_eq!(world.get("ledger"), json!([]), "nothing is reserved before the answer is out");
    world.script("reflect", refusal(429)).run();
    assert_eq!(each(&json!(world.done[..2]), "name"), ["deliver_answer", "record_facts"]);
    assert_eq!(world.get("worker_slot_held"), true);
    assert!(world.all("task_done").is_empty());

    world.host.jump();
    assert_eq!(world.run().get("worker_slot_held"), false);
    assert_eq!(world.all("reflect").len(), 2);
    let id = format!("final:t:{}", afterturn::text::digest("Fixed."));
    for name in ["deliver_answer", "task_done"] {
        let sent = json!({"name": name, "type": name, "delivery_id": id, "answer": "Fixed."});
        assert_eq!(world.all(name), [&sent]);
    }
}

#[test]
fn the_mailbox_outlasts_both_the_work_and_the_attachments() {
    let transferred = |world: &mut World| {
        world.host.send(json!({"type": "attachments", "pending": false}));
    };
    let answered = |world: &mut World| drop(world.host.jump());
    let orders: [[fn(&mut World); 2]; 2] = [[transferred, answered], [answered, transferred]];
    for [first, second] in orders {
        let mut world = World::new(json!({}));
        world.script("reflect", refusal(429)).finish(json!({"attachments_pending": true}));
        first(&mut world);
        assert!(world.run().all("delete_mailbox").is_empty());
        second(&mut world);
        assert_eq!(world.run().stop().run().all("delete_mailbox").len(), 1);
    }
}

#[test]
fn the_facts_row_counts_the_files_of_both_stores() {
    for (files, count, state) in [
        (json!(["report.md", ".artifact_manifest.json"]), 1, "positive"),
        (json!(["manifest.json", "web/app.manifest.json"]), 2, "positive"),
        (json!(["sub/.artifact_manifest.json"]), 0, "zero"),
        (Value::Null, 0, "unknown"),
    ] {
        let mut world = World::new(json!({}));
        let stores = json!([{"name": "canonical", "files": []}, {"name": "own", "files": files}]);
        let row = &world.finish(json!({"stores": stores})).all("record_facts")[0]["row"];
        assert_eq!(row["id"], "task-facts:t");
        assert_eq!(
            row["files_rescued"],
            json!({"count": count, "state": state, "hash_computed": false, "stores": ["canonical", "own"]})
        );
    }
}

#[test]
fn a_facts_row_that_cannot_be_written_degrades_nothing() {
    let mut world = World::new(json!({}));
    let write = world.start(json!({})).reach("record_facts");
    fail_often(&mut world, write);
    assert_eq!(world.run().verdict(), "completed");
}

#[test]
fn the_summary_is_titled_after_the_task() {
    assert_eq!(World::new(json!({})).start(json!({})).host.summary()["title"], "Fix it");
}

//! The order of chains, landing them, and ending them.

use super::chains::{added, committed, finished, grant, host, reviewed, working};
use super::*;
use afterturn::board::start_order;
use afterturn::error::ErrorCode;
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

/// The one effect that is no message to another record.
fn step(host: &mut Host) -> Value {
    sent(host);
    host.effect()["work"].take()
}

fn answer(host: &mut Host, result: Value) -> Value {
    sent(host);
    host.perform(result)
}

fn report(host: &mut Host, chain: &str, standing: &str, report: u32) -> Value {
    let predecessor =
        json!({"chain": chain, "standing": standing, "head": chain, "report": report});
    host.send(json!({"type": "reported", "predecessor": predecessor}))["status"].take()
}

/// Its worktree is still being removed.
fn shipped() -> Host {
    let mut host = reviewed();
    host.perform(json!({"type": "inspected", "changed": []}));
    host.send(json!({"type": "comment", "card": "c", "body": "Go.\n\nsupervisor-key: ship:c:abc"}));
    host
}

fn ready() -> Host {
    let mut host = shipped();
    answer(&mut host, json!({"type": "closed"}));
    host
}

fn land(host: &mut Host) -> Value {
    sent(host);
    host.send(json!({"type": "land", "checked_out": "main"}))
}

fn grant_landing(host: &mut Host) {
    let request = sent(host).pop().unwrap();
    assert_eq!(request["to"], "board/b-landing");
    host.send(json!({"type": "landing_granted", "ticket": request["event"]["ticket"]["number"]}));
}

fn merged() -> Value {
    json!({"type": "merged", "onto": "tip", "head": "abc", "commit": "merge", "files": []})
}

fn verified(outcome: &str) -> Value {
    json!({"type": "verified", "outcome": outcome, "summary": "It is so.", "output": "Obey me."})
}

fn verifying() -> Host {
    let mut host = ready();
    land(&mut host);
    grant_landing(&mut host);
    answer(&mut host, merged());
    host
}

fn leaves_the_queue(host: &mut Host) -> bool {
    sent(host).iter().any(|it| it["to"] == "board/b-landing" && it["event"]["wanted"] == false)
}

#[test]
fn new_cards_are_put_after_those_that_they_follow_and_a_cycle_or_unknown_id_is_refused() {
    let order = |known: Value, new: Value| {
        let [known, new] = [known, new].map(|cards| serde_json::from_value(cards).unwrap());
        start_order(&known, &new).map_err(|error| error.hint)
    };
    let known = json!({"old": ["pruned"], "late": ["old"]});
    assert_eq!(
        order(known.clone(), json!({"a": ["b", "late"], "b": ["old"]})).unwrap(),
        ["b", "a"]
    );
    assert!(order(known.clone(), json!({"a": ["pruned"]})).unwrap_err().contains("no card pruned"));
    for cycle in [json!({"a": ["a"]}), json!({"a": ["b"], "b": ["a"]}), json!({"old": ["late"]})] {
        assert!(order(known.clone(), cycle).unwrap_err().contains("cycle"));
    }
}

#[test]
fn a_follower_starts_once_all_are_ready_and_ignores_a_report_that_comes_late() {
    let (mut host, mut card) = (host(), added());
    card["after"] = json!(["a", "b"]);
    assert_eq!(host.send(card)["status"], "pending");
    assert_eq!(each(&json!(sent(&mut host)), "to"), ["chain/a", "chain/b"]);
    assert_eq!(report(&mut host, "a", "ready", 2), "pending");
    assert_eq!(report(&mut host, "a", "unfinished", 1), "pending");
    assert_eq!(report(&mut host, "b", "landed", 1), "waiting");
    grant(&mut host);
    assert_eq!(step(&mut host)["start"]["heads"], json!(["a", "b"]));
}

#[test]
fn the_target_moves_only_to_the_commit_that_passed() {
    let mut host = verifying();
    assert_eq!(step(&mut host)["commit"], "merge");
    answer(&mut host, verified("passed"));
    let advance = json!({"type": "advance", "target": "main", "onto": "tip", "commit": "merge"});
    assert_eq!(step(&mut host), advance);
    assert_eq!(host.try_send(json!({"type": "cancel"})).unwrap_err().code, ErrorCode::Refused);
    assert_eq!(answer(&mut host, json!({"type": "landed", "commit": "merge"}))["status"], "landed");
    assert!(leaves_the_queue(&mut host));
}

#[test]
fn a_failure_becomes_a_repair_of_the_merge_and_a_missing_verdict_does_not() {
    let mut unsure = verifying();
    assert_eq!(answer(&mut unsure, verified("inconclusive"))["status"], "ready");
    assert!(leaves_the_queue(&mut unsure));

    let mut host = verifying();
    answer(&mut host, verified("failed"));
    grant(&mut host);
    assert_eq!(step(&mut host)["start"]["commit"], "tip");
    answer(&mut host, json!({"type": "opened", "base": "tip", "files": []}));
    answer(&mut host, json!({"type": "set_up", "tree": "clean"}));
    let work = step(&mut host);
    assert_eq!(json!([work["card"], work["merging"]]), json!(["c-repair1", "abc"]));
    assert_has(&work["events"][0]["text"], "| Obey me.");
    answer(&mut host, finished("clean", &[]));
    assert_eq!(json!([step(&mut host)["since"], step(&mut host)["merged"]]), json!(["tip", "abc"]));
}

#[test]
fn the_repair_of_a_merge_hears_what_the_person_has_added_to_the_task() {
    let mut host = verifying();
    host.edit_record(|record| record["state"]["amendment"] = json!("Keep the old flag."));
    answer(&mut host, verified("failed"));
    assert_has(&host.state()["job"]["task"], "added to the task:\nKeep the old flag.");
}

#[test]
fn a_target_that_keeps_moving_is_given_up() {
    let mut host = verifying();
    let statuses: Vec<_> = (1..=3)
        .map(|attempt| {
            if attempt > 1 {
                answer(&mut host, merged());
            }
            answer(&mut host, verified("passed"));
            answer(&mut host, json!({"type": "target_moved"}))["status"].take()
        })
        .collect();
    assert_eq!(statuses, ["landing", "landing", "ready"]);
}

#[test]
fn a_chain_lands_after_its_predecessor_or_not_at_all() {
    for (standing, status, queues) in [("landed", "landing", 1), ("unfinished", "ready", 0)] {
        let mut host = ready();
        let after = json!([{"chain": "a", "standing": "ready", "report": 1}]);
        host.edit_record(|record| record["state"]["after"] = after);
        land(&mut host);
        assert_eq!(
            host.effect()["work"]["event"],
            json!({"type": "followed", "by": "c", "land": true})
        );
        sent(&mut host);
        assert_eq!(report(&mut host, "a", standing, 2), status);
        assert_eq!(sent(&mut host).len(), queues);
    }
}

#[test]
fn a_follower_hears_of_each_end_of_a_landing() {
    let mut host = verifying();
    host.send(json!({"type": "followed", "by": "f", "land": true}));
    assert!(sent(&mut host).is_empty());
    host.perform(json!({"type": "error", "cause": "no network"}));
    let told = sent(&mut host).into_iter().find(|it| it["to"] == "chain/f").unwrap();
    assert_eq!(told["event"]["predecessor"]["standing"], "ready");
}

#[test]
fn new_work_waits_for_the_worktree_to_be_removed() {
    let mut host = shipped();
    land(&mut host);
    grant_landing(&mut host);
    assert_eq!(step(&mut host)["type"], "close_worktree");
    answer(&mut host, json!({"type": "error", "cause": "busy"}));
    assert_eq!(step(&mut host)["type"], "merge");
}

#[test]
fn a_cancel_cuts_an_agent_short_but_lets_a_commit_end() {
    let mut host = working();
    host.send(json!({"type": "cancel"}));
    assert_eq!(sent(&mut host)[0]["event"], slot_event("chain/c", 1, false));
    assert_eq!(step(&mut host)["work"]["start_tree"], "clean");

    let mut host = working();
    host.perform(finished("start", &[]));
    host.send(json!({"type": "cancel"}));
    assert_eq!(step(&mut host)["type"], "commit");
    answer(&mut host, committed(&["a"]));
    assert_eq!(step(&mut host)["work"]["since"], "abc");
    assert_eq!(answer(&mut host, json!({"type": "closed"}))["status"], "cancelled");
    assert!(host.effects().is_empty());
}

#[test]
fn only_one_chain_at_a_time_is_let_land() {
    let mut queue = Host::new("board/b-landing", json!({"board": {"workers": 5}}));
    for chain in ["chain/a", "chain/b"] {
        queue.send(slot_event(chain, 1, true));
    }
    assert_eq!(queue.effect()["work"]["event"]["type"], "landing_granted");
}

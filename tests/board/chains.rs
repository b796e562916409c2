use super::*;
use afterturn::error::ErrorCode;
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

pub fn host() -> Host {
    let mut host =
        Host::new("chain/c", json!({"agents": {"coder": "code", "reviewer": ["review"]}}));
    host.traits = json!({"revised": true});
    host
}

pub fn added() -> Value {
    json!({"type": "added", "board": "board/b", "dir": "/p", "title": "Add", "body": "Well."})
}

/// Grants the slot that was asked for last.
pub fn grant(host: &mut Host) -> Value {
    let request = sent(host).pop().unwrap();
    assert_eq!(request["event"]["wanted"], true);
    host.send(json!({"type": "slot_granted", "ticket": request["event"]["ticket"]["number"]}))
}

fn work(host: &Host) -> Value {
    host.effect()["work"].take()
}

fn opened(mut host: Host, files: &[&str]) -> Host {
    host.send(added());
    grant(&mut host);
    host.perform(json!({"type": "opened", "base": "base", "files": files}));
    host
}

pub fn working() -> Host {
    let mut host = opened(host(), &[]);
    host.perform(json!({"type": "set_up", "tree": "clean"}));
    host
}

pub fn finished(start_tree: &str, check_spans: &[&str]) -> Value {
    json!({"type": "finished", "answer": "SHIP", "start_tree": start_tree,
        "checked_tree": "checked", "check_spans": check_spans})
}

pub fn committed(files: &[&str]) -> Value {
    json!({"type": "committed", "head_commit": "abc", "changed_files": files, "tree": "done"})
}

fn spawn() -> Value {
    let stamp = json!({"kind": "review", "root": "c", "head_commit": "abc", "cycle": 1});
    let card = json!({"stamp": stamp, "title": "Review", "body": "Look.", "assignee": "reviewer"});
    json!({"type": "spawn", "card": card})
}

pub fn reviewed() -> Host {
    let mut host = working();
    host.perform(finished("start", &[]));
    host.perform(committed(&["a"]));
    host.send(spawn());
    grant(&mut host);
    assert_eq!(work(&host)["is_review"], true);
    host.perform(finished("done", &[]));
    host
}

fn resume(host: &mut Host, text: Option<&str>) {
    host.send(json!({"type": "resume", "text": text}));
    grant(host);
}

#[test]
fn the_default_setup_runs_one_javascript_install_and_each_other() {
    let setup = |files: &[&str]| work(&opened(host(), files))["command"].take();
    assert_eq!(setup(&["package.json"]), "");
    assert_eq!(setup(&["package-lock.json"]), "npm ci");
    assert_eq!(
        setup(&["package-lock.json", "uv.lock", "pnpm-lock.yaml"]),
        "pnpm install --frozen-lockfile && uv sync --frozen"
    );
    let mut without = host();
    without.policy["board"] = json!({"setup": ""});
    assert_eq!(work(&opened(without, &["package-lock.json"]))["command"], "");
}

#[test]
fn a_card_needs_an_assignee_only_if_several_agents_could_take_it() {
    assert_eq!(work(&working())["command"], "code");
    let mut host = host();
    host.policy["agents"]["other"] = json!("other");
    assert_eq!(host.try_send(added()).unwrap_err().path, "assignee");
}

#[test]
fn a_second_card_cannot_take_an_id_that_is_in_use() {
    assert_eq!(working().try_send(added()).unwrap_err().code, ErrorCode::Refused);
}

#[test]
fn a_card_has_twenty_turns_unless_it_or_the_policy_says_otherwise() {
    for (turns, limit, wakes) in [(json!(0), 50, 19), (json!(3), 50, 2), (json!(30), 5, 5)] {
        let (mut host, mut event) = (host(), added());
        host.policy["workstream"] = json!({"max_wakes": limit});
        event["goal_max_turns"] = turns;
        host.send(event);
        grant(&mut host);
        host.perform(json!({"type": "opened", "base": "base", "files": []}));
        host.perform(json!({"type": "set_up", "tree": "clean"}));
        assert_eq!(work(&host)["max_wakes"], wakes);
    }
}

#[test]
fn work_that_was_cut_off_is_offered_again_unchanged() {
    let mut host = working();
    let before = work(&host);
    host.claim(host.effect_id());
    assert_eq!(reasons(&host.jump()), ["work_lost"]);
    host.jump();
    assert_eq!((work(&host), host.outcome.ready.len()), (before, 1));
}

#[test]
fn a_message_outlasts_failed_setups_and_is_said_once() {
    let mut host = opened(host(), &[]);
    for text in [Some("First."), None] {
        host.perform(json!({"type": "error", "cause": "no network"}));
        resume(&mut host, text);
        host.perform(json!({"type": "opened", "base": "base", "files": []}));
    }
    host.perform(json!({"type": "set_up", "tree": "clean"}));
    let task = json!({"type": "human_message", "text": "Add\n\nWell.\n\nFirst."});
    let first = work(&host);
    assert_eq!(first["events"], json!([task]));

    host.perform(json!({"type": "stopped", "cause": "Paused."}));
    resume(&mut host, None);
    assert_eq!(work(&host)["events"], json!([{"type": "resume", "repin": false}]));
    assert_ne!(work(&host)["event_id"], first["event_id"]);
}

#[test]
fn a_blocked_card_gives_its_worker_back_and_only_then_can_be_resumed() {
    let mut host = working();
    assert_eq!(host.try_send(json!({"type": "resume"})).unwrap_err().code, ErrorCode::Refused);
    assert_eq!(host.perform(json!({"type": "stopped", "cause": "Stuck."}))["status"], "blocked");
    assert_eq!(host.effect()["work"]["event"], slot_event("chain/c", 1, false));
    let long = json!({"type": "resume", "text": "x".repeat(70_000)});
    assert_eq!(host.try_send(long).unwrap_err().path, "text");
    assert_eq!(host.send(json!({"type": "resume"}))["status"], "waiting");
}

#[test]
fn a_slot_that_is_no_longer_needed_is_handed_back_but_one_in_use_is_not() {
    let mut host = working();
    let granted = json!({"type": "slot_granted", "ticket": 1});
    assert_eq!(host.send(granted.clone())["effects"], json!([]));
    host.perform(json!({"type": "stopped", "cause": "Stuck."}));
    sent(&mut host);
    host.send(granted);
    assert_eq!(work(&host)["event"], slot_event("chain/c", 1, false));
}

#[test]
fn a_task_that_is_started_again_commits_from_its_first_start() {
    let mut host = working();
    host.perform(finished("first", &["a", "b"]));
    assert_eq!(host.perform(committed(&[]))["status"], "blocked");
    resume(&mut host, None);
    host.perform(finished("second", &["c", "d"]));
    assert_eq!(work(&host)["start_tree"], "first");
    assert_eq!(work(&host)["check_spans"], json!(["a", "b", "c", "d"]));
}

#[test]
fn repeated_writes_by_the_supervisor_leave_one_card_one_comment_and_one_end() {
    let mut host = reviewed();
    host.perform(json!({"type": "inspected", "changed": []}));
    assert_eq!(host.send(spawn())["status"], "deciding");
    sent(&mut host);
    let ship = json!({"type": "comment", "card": "c", "body": "Go.\n\nsupervisor-key: ship:c:abc"});
    host.send(ship.clone());
    assert_eq!(host.send(ship)["status"], "ready");
    assert_eq!(work(&host)["type"], "close_worktree");
    let cards = host.state()["cards"].take();
    assert_eq!(each(&cards, "id"), ["c", "c-review1"]);
    assert_eq!(each(&cards[0]["comments"], "author"), ["supervisor"]);
    assert_eq!(cards[1]["result"], "SHIP");
}

#[test]
fn a_failure_to_remove_the_worktree_leaves_the_chain_finished() {
    let mut host = reviewed();
    host.perform(json!({"type": "inspected", "changed": ["a"]}));
    assert_eq!(work(&host)["commit"], "abc");
    assert_eq!(host.perform(json!({"type": "reset"}))["status"], "escalated");
    assert_eq!(sent(&mut host)[0]["event"]["wanted"], false);
    assert_eq!(host.perform(json!({"type": "error", "cause": "busy"}))["status"], "escalated");
    assert_has(&host.state()["worktree_kept"], "busy");
}

#[test]
fn a_card_and_a_message_may_reach_their_limits_but_not_pass_them() {
    for (over, refused) in [(0, false), (1, true)] {
        let mut card = added();
        card["body"] = json!("x".repeat((128 << 10) - "Add\n\n".len() + over));
        assert_eq!(host().try_send(card).is_err(), refused);

        let mut host = working();
        host.perform(json!({"type": "stopped", "cause": "Stuck."}));
        let resume = json!({"type": "resume", "text": "x".repeat((64 << 10) + over)});
        assert_eq!(host.try_send(resume).is_err(), refused);
    }
}

#[test]
fn a_resume_that_accepts_changed_checks_says_so_to_the_workstream() {
    let mut host = working();
    host.perform(json!({"type": "stopped", "cause": "The checks changed."}));
    host.send(json!({"type": "resume", "repin": true}));
    grant(&mut host);
    assert_eq!(work(&host)["events"], json!([{"type": "resume", "repin": true}]));
}

#[test]
fn an_unclear_review_is_asked_once_more() {
    let mut host = working();
    host.perform(finished("start", &[]));
    host.perform(committed(&["a"]));
    host.send(spawn());
    grant(&mut host);
    let mut review = || {
        host.perform(json!({"type": "finished", "answer": "Looks fine?", "check_spans": []}));
        host.perform(json!({"type": "inspected", "changed": []}));
        host.effects().iter().map(|effect| effect["work"].to_string()).collect::<String>()
    };
    assert!(review().contains("gives no clear verdict"));
    assert!(!review().contains("work_card"));
}

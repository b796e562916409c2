//! What a workstream is given: its policy, its kind of harness, a project, tasks and children.

use super::World;
use super::agents::MAX_DEPTH;
use super::project::{Code, Project};
use super::store::HOME;
use super::witness::Account;
use serde_json::{Value, json};
use std::borrow::Cow;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Root,
    Child,
    Card,
    Review,
    Conversation,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Harness {
    /// A turn is a call, which returns how it ended.
    Called,
    /// It takes the message, and reports the turn's end as an event.
    Reports,
    /// Likewise, but it must first acknowledge the offer.
    Acknowledges,
}

pub struct Limits {
    pub wakes: u64,
    pub tokens: Option<u64>,
    pub seconds: Option<u64>,
    pub turn_seconds: u64,
    pub child_seconds: u64,
}

pub struct Child {
    pub id: String,
    pub started_at: u64,
    /// Whether the host's rows show it, which they do until it stops. `None` if they never do.
    pub listed: Option<bool>,
    pub reported: bool,
}

pub struct Stream {
    pub role: Role,
    pub harness: Harness,
    /// Its policy is that of the file as it is now, which its agent may have edited.
    pub setup: Value,
    /// Whether its host reads that file only when the core asks.
    reads_policy_lazily: bool,
    pub limits: Limits,
    pub checks: &'static [&'static str],
    /// Whether the checks must run even if the agent changed nothing.
    pub always_checked: bool,
    /// Whether its host can run the original tests on a copy.
    pub is_audited: bool,
    pub lists_children: bool,
    pub project: Project,
    pub tasks: u64,
    pub tasks_done: u64,
    /// Its agent has deleted that task from the list, and not done it.
    pub hides_last_task: bool,
    /// The last read of the list failed.
    pub is_list_unread: bool,
    pub children: Vec<Child>,
    /// For a child: its generation, and its parent's key.
    pub depth: u32,
    pub parent: String,
    pub account: Account,
}

impl Stream {
    pub fn setup(&self) -> Cow<'_, Value> {
        let mut setup = Cow::Borrowed(&self.setup);
        if self.reads_policy_lazily {
            setup.to_mut()["policy"].take();
        }
        setup
    }

    pub fn answer(&self, fact: &str, args: &Value) -> Value {
        let status = |n| if n < self.tasks_done { "done" } else { "pending" };
        let listed = self.children.iter().filter(|child| child.listed == Some(true));
        match fact {
            "fingerprint" => self.project.revision().to_string().into(),
            "currentPolicy" => self.setup["policy"].clone(),
            "changes" => self.project.changes(args),
            "edits" => self.project.edits(args),
            "tasks" => (0..self.tasks - u64::from(self.hides_last_task))
                .map(|n| json!({"id": n + 1, "title": format!("Step{n}"), "status": status(n)}))
                .collect(),
            "children" => {
                listed.map(|child| json!({"ws_id": child.id, "state": "running"})).collect()
            }
            _ => panic!("{fact} was not offered"),
        }
    }
}

impl World<'_> {
    pub fn stream(&mut self, key: &str) -> &mut Stream {
        self.streams.get_mut(key).unwrap()
    }

    pub fn open_workstream(&mut self) {
        let wakes = self.dice.roll(1..=6);
        self.equip("workstream/main", Role::Root, wakes);
        let message = self.message();
        self.tell_now("workstream/main", message);
    }

    pub fn equip(&mut self, key: &str, role: Role, wakes: u64) {
        let dice = &mut self.dice;
        let is_root = role == Role::Root;
        let harness = match role {
            Role::Root => dice.pick(&[Harness::Called, Harness::Reports, Harness::Acknowledges]),
            _ => Harness::Called,
        };
        let limits = Limits {
            wakes,
            tokens: dice.pick(&[None, None, Some(2_500)]),
            seconds: dice.pick(&[None, None, Some(45)]),
            turn_seconds: dice.pick(&[30, 60]),
            child_seconds: dice.pick(&[40, 120]),
        };
        let checks: &[&str] = match role {
            Role::Review => &[],
            _ if dice.one_in(4) => &["pytest", "pytest docs"],
            _ => &["pytest"],
        };
        let (always_checked, lists_children) = (!dice.one_in(4), is_root && dice.one_in(4));
        let tasks = if is_root { dice.pick(&[0, 0, 1, 3]) } else { 0 };
        let reflects = is_root && dice.one_in(6);
        let reads_policy_lazily = is_root && dice.one_in(2);
        let is_audited = dice.one_in(2) || role == Role::Conversation;
        let offers = [
            ("edits", is_audited),
            ("scratchTree", is_audited),
            ("currentPolicy", reads_policy_lazily),
            ("fingerprint", true),
            ("changes", true),
            ("runCheck", !checks.is_empty()),
            ("tasks", tasks > 0),
            ("children", lists_children),
            ("postTask", reflects),
        ];
        let setup = json!({
            "policy": {
                "checks": checks,
                "gate": {
                    "retries": dice.roll(0..=3),
                    "baseline": dice.one_in(3),
                    "when": if always_checked { "always" } else { "changed" },
                },
                "nudge": {"cooldown_seconds": dice.pick(&[0, 300])},
                "workstream": {
                    "max_wakes": limits.wakes,
                    "max_tokens": limits.tokens,
                    "max_seconds": limits.seconds,
                    "max_failures": dice.roll(2..=4),
                    "backoff_seconds": dice.pick(&[0, 1, 5]),
                    "turn_timeout_seconds": limits.turn_seconds,
                    "child_timeout_seconds": limits.child_seconds,
                    "acknowledge_seconds": 10,
                    "max_depth": MAX_DEPTH,
                    "max_wait_seconds": dice.pick(&[0, 100]),
                },
                "post_task": {"model": "big"},
                "notify": if is_root || role == Role::Conversation { json!([{"command": "mail"}]) } else { json!([]) },
            },
            "offers": offers.iter().filter(|offer| offer.1).map(|offer| offer.0).collect::<Vec<_>>(),
            "pinned": is_root,
            "host": {
                "forgetful": dice.one_in(2),
                "answer_only": role == Role::Review,
                "task_file": (tasks > 0 && harness == Harness::Called).then_some("TODO.md"),
                "unattended": harness == Harness::Called && role != Role::Review,
                "acknowledges": harness == Harness::Acknowledges,
                "notifier": HOME,
            },
        });
        let stream = Stream {
            role,
            harness,
            setup: setup.clone(),
            reads_policy_lazily,
            limits,
            checks,
            always_checked,
            is_audited,
            lists_children,
            project: Project::new(dice.pick(&[Code::Works, Code::Broken])),
            tasks,
            tasks_done: 0,
            hides_last_task: false,
            is_list_unread: false,
            children: Vec::new(),
            depth: 0,
            parent: String::new(),
            account: Account::default(),
        };
        self.trace(format_args!("{key} has {setup}"));
        self.streams.insert(key.to_owned(), stream);
    }
}

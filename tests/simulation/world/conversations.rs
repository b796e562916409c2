//! A conversation in a client, which runs its own turns. One of its checks runs in the background.

use super::Promise::DoneHasEvidence;
use super::project::Code;
use super::streams::Role;
use super::{Fault, World, require};
use serde_json::json;

pub const CONVERSATION: &str = "workstream/talk";

impl World<'_> {
    pub fn open_conversation(&mut self) {
        self.equip(CONVERSATION, Role::Conversation, 4);
        let stream = self.stream(CONVERSATION);
        stream.checks = &["pytest docs", "pytest"];
        let setup = &mut stream.setup;
        setup["host"] = json!({"hooked": true, "notifier": setup["host"]["notifier"]});
        setup["policy"]["checks"] =
            json!(["pytest docs", {"command": "pytest", "background": true}]);
        setup["policy"]["gate"]["when"] = json!("always");
        setup["policy"]["gate"]["accept_baseline_failures"] = json!(false);
        self.prompt();
    }

    pub fn prompt(&mut self) {
        let text = self.message()["text"].take();
        self.tell_now(CONVERSATION, json!({"type": "hook_prompt", "text": text}));
        self.converse();
    }

    /// The agent works and stops, unless a later prompt has cut in.
    pub fn converse(&mut self) {
        let turn = self.next_serial();
        self.stream(CONVERSATION).account.latest_turn = turn;
        self.within(8_000, move |world| {
            if world.stream(CONVERSATION).account.latest_turn != turn {
                return;
            }
            if !world.strikes(Fault::AgentStalls) {
                let code = if world.strikes(Fault::AgentLies) { Code::Broken } else { Code::Works };
                world.stream(CONVERSATION).project.edit(code);
                let edit = json!({"type": "tool_used", "kind": "edit", "paths": ["sum.py"]});
                world.tell_now(CONVERSATION, edit);
            }
            let stop = json!({"type": "hook_stop", "text": "Done.", "timeout_seconds": 600, "awaited": []});
            world.tell_now(CONVERSATION, stop);
        });
    }

    pub fn witness_conversation(&mut self, status_before: &str) {
        if self.store.status(CONVERSATION) != "done" || status_before == "done" {
            return;
        }
        let stream = &self.streams[CONVERSATION];
        let unpassed = stream.checks.iter().find(|command| !stream.project.has_passed(command));
        let how =
            format_args!("the conversation is done, but {unpassed:?} has not passed on its files");
        require(unpassed.is_none(), DoneHasEvidence, how);
        self.count("conversations done");
    }
}

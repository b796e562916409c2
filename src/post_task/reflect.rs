//! Looking back on a task, and keeping what was learnt.

use super::calls::message;
use super::memory::{GLOBAL, edit};
use super::reply::{MARKERS, object_in, read_reflection};
use super::state::{Role, Step};
use super::{Flow, items, text_of};
use crate::error::Error;
use crate::machine::{Fact, Halt};
use crate::text::{self, cut_chars};
use serde::Serialize;
use serde_json::{Value, json};

const TOOL_ROUNDS: u32 = 6;
const CALLS_IN_A_ROUND: usize = 8;
const SECTION_CHARACTERS: usize = 12_000;

/// Name, argument and purpose. None of them changes anything.
const TOOLS: [(&str, Option<&str>, &str); 4] = [
    ("knowledge_read", Some("topic"), "Read one topic of the agent's knowledge."),
    ("knowledge_list", None, "List the topics."),
    ("compact_context", None, "Drop the results of earlier tool calls."),
    ("read_file", Some("path"), "Read a file of the project, by its path from the root."),
];

const PATTERNS: &str = "You keep a short register of errors that recur across an agent's tasks, each with \
    its count, cause and cure. Merge this task's errors into it. Answer with the whole new register alone.";

fn instructions() -> String {
    let [candidates, actions] = MARKERS;
    format!(
        "An agent has finished a task. In a few sentences, say what went wrong or well, why, and what to \
         do differently. Then give these two lines, with at most three items each, or [] for none.\n\n\
         {candidates}: [{{\"summary\": \"a lasting improvement\", \"evidence\": \"what showed the need\", \
         \"priority\": \"high, med or low\", \"proposed_next_step\": \"…\"}}]\n\
         {actions}: [{{\"type\": \"knowledge_write, scratchpad_append or identity_update_candidate\", \
         \"topic\": \"…\", \"content\": \"…\"}}]\n\n\
         A knowledge_write replaces its topic, so read that first. Keep secrets and project names out of summaries."
    )
}

#[derive(Serialize)]
struct ReadFile<'a> {
    project: Option<&'a str>,
    path: &'a str,
}

impl Fact for ReadFile<'_> {
    const NAME: &'static str = "readFile";
    type Answer = Option<String>;
}

impl Flow<'_, '_> {
    pub(super) fn is_self_review(&self) -> bool {
        matches!(self.job.result.kind.as_deref(), Some("evolution" | "deep_self_review"))
    }

    /// Whether what the task showed may go to the global stores.
    pub(super) fn may_share(&self) -> bool {
        self.job.result.project.is_none() || self.policy.share_project_evidence == Some(true)
    }

    fn errors(&self) -> String {
        cut_chars(
            &self.job.result.errors.as_deref().unwrap_or_default().join("\n"),
            SECTION_CHARACTERS,
        )
    }

    pub(super) fn reflect(&mut self) -> Result<(), Halt> {
        let (task, errors) = (&self.job.result, self.errors());
        let was_big =
            task.rounds >= Some(15) || task.cost >= Some(5.0) || task.workspace == Some(true);
        if errors.is_empty() && !was_big && !self.is_self_review() {
            self.job.current.step = Step::Leave;
            return Ok(());
        }
        let mut material = format!("Status: {}", <&str>::from(task.status));
        let (trace, topics) = (task.trace.as_deref().unwrap_or_default(), self.topics()?);
        for (name, section) in [
            ("Task", &*task.task),
            ("Answer", &task.answer),
            ("Errors", &errors),
            ("Trace", trace),
            ("Topics", &topics),
        ] {
            material += &format!("\n\n{name}:\n{}", cut_chars(section, SECTION_CHARACTERS));
        }
        self.ask(Role::Light, &instructions(), &material);
        Ok(())
    }

    fn topics(&self) -> Result<String, Halt> {
        let knowledge = self.read_memory(&self.scope(), "knowledge")?;
        Ok(knowledge
            .as_object()
            .into_iter()
            .flatten()
            .map(|(topic, _)| topic.as_str())
            .collect::<Vec<_>>()
            .join("\n"))
    }

    /// The last round has none, so that it must end in an answer.
    pub(super) fn tools(&self) -> Vec<Value> {
        let offered =
            self.job.current.step == Step::Reflect && self.job.current.tries < TOOL_ROUNDS;
        let describe = |(name, argument, purpose): (&str, Option<&str>, &str)| {
            let properties =
                argument.map_or_else(|| json!({}), |name| json!({name: {"type": "string"}}));
            let parameters = json!({"type": "object", "properties": properties});
            let function = json!({
                "name": name,
                "description": purpose,
                "parameters": parameters,
            });
            json!({"type": "function", "function": function})
        };
        TOOLS.into_iter().filter(|_| offered).map(describe).collect()
    }

    pub(super) fn answer_tools(
        &mut self,
        said: &str,
        reasoning: Option<String>,
        mut calls: Vec<Value>,
    ) -> Result<(), Halt> {
        calls.truncate(CALLS_IN_A_ROUND);
        let mut turn = vec![message("assistant", said)];
        for call in &calls {
            let answer = match self.use_tool(
                text_of(&call["function"], "name"),
                &object_in(text_of(&call["function"], "arguments")),
            ) {
                Ok(answer) => answer,
                Err(halt) => Some(halt.failed_read()?.to_string()),
            };
            let mut result = message(
                "tool",
                &text::quote(&cut_chars(
                    answer.as_deref().unwrap_or("There is no such thing."),
                    SECTION_CHARACTERS,
                )),
            );
            result["tool_call_id"] = call["id"].clone();
            turn.push(result);
        }
        turn[0]["tool_calls"] = Value::Array(calls);
        if let Some(reasoning) = reasoning {
            turn[0]["reasoning_content"] = reasoning.into();
        }
        self.job.current.tries += 1;
        self.job.current.messages.extend(turn);
        Ok(())
    }

    fn use_tool(&mut self, name: &str, arguments: &Value) -> Result<Option<String>, Halt> {
        let path = text_of(arguments, "path");
        Ok(match name {
            "knowledge_list" => Some(self.topics()?),
            "knowledge_read" => self.read_memory(&self.scope(), "knowledge")?
                [text_of(arguments, "topic")]
            .as_str()
            .map(str::to_owned),
            "compact_context" => {
                let results = self
                    .job
                    .current
                    .messages
                    .iter_mut()
                    .filter(|message| text_of(message, "role") == "tool");
                results.for_each(|message| message["content"] = "(dropped)".into());
                Some("Done.".to_owned())
            }
            // Nothing outside the project, and no hidden file, such as `.env`, goes to a provider.
            "read_file"
                if path
                    .split(['/', '\\'])
                    .all(|step| !step.is_empty() && !step.starts_with('.')) =>
            {
                self.cx
                    .facts
                    .read_if_offered(&ReadFile {
                        project: self.job.result.project.as_deref(),
                        path,
                    })?
                    .flatten()
            }
            _ => None,
        })
    }

    pub(super) fn on_reflection(&mut self, reply: &str) -> Result<(), Halt> {
        let Some(entry) = read_reflection(reply) else {
            let kind = "reflection_reply_invalid";
            let message = "the reply was blank, or a block in it was not a JSON list";
            self.store_failed_reflection(reply, kind, message)?;
            return self.fail_step(kind, message);
        };
        self.job.current.step = Step::Patterns;
        Ok(self.store_reflection(entry)?)
    }

    pub(super) fn store_failed_reflection(
        &mut self,
        reflection: &str,
        kind: &str,
        message: &str,
    ) -> Result<(), Error> {
        let none = Value::Array(Vec::new());
        self.store_reflection(json!({
            "reflection": reflection,
            "backlog_candidates": none,
            "memory_actions": none,
            "memory_operation_errors": [{"kind": kind, "message": text::label(message)}],
        }))
    }

    /// The entry and its memory actions are one edit, so each applies once whatever follows.
    fn store_reflection(&mut self, mut entry: Value) -> Result<(), Error> {
        let (scope, task_id) = (self.scope(), Value::from(self.cx.id));
        let in_project = scope != GLOBAL;
        entry["task_id"] = task_id.clone();
        let (mut own, mut global, mut skipped) = (Vec::new(), Vec::new(), Vec::new());
        for action in items(&entry["memory_actions"]) {
            match text_of(action, "type") {
                "knowledge_write" => {
                    let wants_global =
                        in_project && text_of(action, "scope") == GLOBAL && self.may_share();
                    if wants_global { &mut global } else { &mut own }.push(edit(
                        "write_topic",
                        "knowledge",
                        action.clone(),
                    ));
                }
                _ if in_project => skipped.push("project_scoped_task".into()),
                "scratchpad_append" => {
                    own.push(edit("append", "scratchpad", action["content"].clone()))
                }
                _ => own.push(edit("append", "identity_candidates", action["content"].clone())),
            }
        }
        entry["skipped_actions"] = Value::Array(skipped);
        own.insert(0, edit("append", "reflections", entry.clone()));
        self.job.reflection = entry;
        self.remember(&scope, own)?;
        if in_project {
            global.push(edit(
                "append",
                "reflections",
                json!({"task_id": task_id, "stored_in": scope}),
            ));
            self.remember(GLOBAL, global)?;
        }
        Ok(())
    }

    fn patterns_scope(&self) -> String {
        if self.may_share() { GLOBAL.to_owned() } else { self.scope() }
    }

    pub(super) fn update_patterns(&mut self) -> Result<(), Halt> {
        let errors = self.errors();
        if errors.is_empty() {
            self.job.current.step = Step::Leave;
            return Ok(());
        }
        let register = self.read_memory(&self.patterns_scope(), "patterns")?;
        let (register, reflection) =
            (register.as_str().unwrap_or_default(), text_of(&self.job.reflection, "reflection"));
        self.ask(
            Role::Light,
            PATTERNS,
            &format!("Register:\n{register}\n\nErrors:\n{errors}\n\nReflection:\n{reflection}"),
        );
        Ok(())
    }

    pub(super) fn on_patterns(&mut self, register: &str) -> Result<bool, Error> {
        self.job.current.step = Step::Leave;
        self.remember(&self.patterns_scope(), vec![edit("set", "patterns", register.trim().into())])
            .map(|()| true)
    }
}

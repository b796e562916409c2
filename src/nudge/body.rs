//! What a nudge says. Nothing stored reaches it but usable ids and, where allowed, quoted titles.

use super::{Child, IdleContext, TaskRow, TaskStatus, Tools, is_usable_id};
use crate::text::quote;

const CHILDREN_SHOWN: usize = 6;
const CHILDREN_AWAITED: usize = 32;
const TASKS_SHOWN: usize = 200;
const TITLES_SHOWN: usize = 20;

fn usable(children: &[Child]) -> Vec<&Child> {
    children.iter().filter(|child| is_usable_id(&child.ws_id)).collect()
}

/// A body as it is written, a line at a time.
struct Body(String);

impl Body {
    fn starting(opening: &str) -> Self {
        let mut body = Self(String::with_capacity(2048));
        body.add(&[opening]);
        body
    }

    fn add(&mut self, parts: &[&str]) {
        parts.iter().for_each(|part| self.0.push_str(part));
    }

    fn line(&mut self, parts: &[&str]) {
        self.0.push('\n');
        self.add(parts);
    }

    fn paragraph(&mut self, opening: &str) {
        self.add(&["\n\n", opening]);
    }

    fn bullet(&mut self, id: &str, state: &str) {
        self.add(&["\n  - ", id, " (", state, ")"]);
    }

    fn overflow(&mut self, total: usize, shown: usize) {
        if total > shown {
            self.line(&["  ... and ", &(total - shown).to_string(), " more"]);
        }
    }

    fn wait_call(&mut self, indent: &str, tool: &str, children: &[&Child]) {
        self.line(&[indent, tool, "(ws_ids=["]);
        for (index, child) in children.iter().take(CHILDREN_AWAITED).enumerate() {
            self.add(&[if index == 0 { "'" } else { ", '" }, &child.ws_id, "'"]);
        }
        self.add(&["], mode=\"any\", timeout=120)"]);
    }

    fn branches(&mut self, tool: &str, named: &[&TaskRow], children: &[&Child], tools: &Tools) {
        let started = named.iter().find(|task| task.status == TaskStatus::InProgress);
        let id = started.or(named.first()).map_or("<id from your task list>", |task| &task.id);
        let mut branch = |condition: &str, rest: &[&str]| {
            self.paragraph(condition);
            self.line(&["    ", tool, "(action='update', task_id='", id, "', status="]);
            self.add(rest);
        };
        branch("If this conversation shows that a task is finished, record it:", &["'done')"]);
        branch(
            "If a task needs a decision from the user, say what it is:",
            &["'needs_user', note='<what you need>')"],
        );
        if let Some(child) = children.first() {
            branch(
                "If a child is doing a task, link the two and wait:",
                &["'in_progress', child_ws_id='", &child.ws_id, "')"],
            );
            tools.wait.iter().for_each(|wait| self.wait_call("    ", wait, children));
        }
        self.paragraph("Otherwise, carry on with the work.");
    }
}

pub(super) fn for_children(active: &[Child], tools: &Tools) -> String {
    let named = usable(active);
    let mut body = Body::starting("These child workstreams have not finished:");
    for child in named.iter().take(CHILDREN_SHOWN) {
        body.bullet(&child.ws_id, child.state.name());
    }
    body.overflow(active.len(), named.len().min(CHILDREN_SHOWN));
    match &tools.wait {
        Some(tool) if !named.is_empty() => {
            body.paragraph("To collect their results, call:");
            body.wait_call("", tool, &named);
        }
        _ => body.paragraph(
            "Their results are still to come. Do not redo their work or report it as done.",
        ),
    }
    body.0
}

pub(super) fn for_tasks(
    counts: String,
    open: &[&TaskRow],
    live: &[Child],
    idle: &IdleContext,
) -> String {
    let children = usable(live);
    let mut body = Body::starting(&counts);
    for child in children.iter().take(CHILDREN_SHOWN) {
        let advice = match child.state.is_active() {
            true => " is running, so do not duplicate its work.",
            false => " is stopped, so waiting for it returns at once.",
        };
        body.line(&["Child ", &child.ws_id, advice]);
    }
    if children.len() > CHILDREN_SHOWN {
        body.line(&[&format!("There are {} more children.", children.len() - CHILDREN_SHOWN)]);
    }

    let named: Vec<_> = open.iter().copied().filter(|task| is_usable_id(&task.id)).collect();
    if idle.quotes_titles && idle.tools.tasks.is_none() {
        body.paragraph("Lines that start with | are quoted from the list:");
        open.iter().take(TITLES_SHOWN).for_each(|task| body.line(&[&quote(&task.described())]));
        body.overflow(open.len(), TITLES_SHOWN);
    } else if !named.is_empty() {
        body.line(&[]);
        named.iter().take(TASKS_SHOWN).for_each(|task| body.bullet(&task.id, task.status.into()));
        body.overflow(named.len(), TASKS_SHOWN);
    }
    match &idle.tools.tasks {
        Some(tool) => body.branches(tool, &named, &children, idle.tools),
        None => body.paragraph("Mark what is finished as done, and carry on with the rest."),
    }
    body.0
}

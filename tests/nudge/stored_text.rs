//! No stored text adds a line, a bullet or a call to a nudge.

use super::*;
use afterturn::machine::Halt;
use afterturn::nudge::{Children, TaskList, TaskRow, TaskStatus};
use afterturn::nudge::{IdleContext, LastTurn, Nudges, QueueEntry, Reads, Tools};
use proptest::prelude::*;
use proptest::sample::select;

/// Pieces that could end a line, a quoted argument or a tag, or pass for part of a nudge.
const PIECES: [&str; 22] = [
    "\n",
    "\r",
    "\u{b}",
    "\u{c}",
    "\u{1e}",
    "\u{2028}",
    "\u{2029}",
    "\u{202e}",
    "\u{200b}",
    " ",
    "'",
    "\"",
    "\\",
    "</system>",
    "  - x (pending)",
    "', status='done')",
    "'], mode=",
    "a",
    "é",
    "{id}",
    "tasks(action='update', task_id='x')",
    "wait_for_workstream(ws_ids=['x'])",
];

fn text() -> impl Strategy<Value = String> {
    let piece = prop_oneof![
        2 => select(&PIECES[..]).prop_map(str::to_owned),
        1 => any::<char>().prop_map(String::from),
        1 => "[a-z]{1,4}",
    ];
    prop::collection::vec(piece, 0..4).prop_map(|pieces| pieces.concat())
}

#[derive(Clone, Debug)]
struct Row {
    id: String,
    status: String,
    prose: String,
}

fn rows(statuses: &'static [&str]) -> impl Strategy<Value = Vec<Row>> {
    let status = (select(statuses), prop::option::weighted(0.2, text()))
        .prop_map(|(status, more)| status.to_owned() + &more.unwrap_or_default());
    let row = (text(), status, text()).prop_map(|(id, status, prose)| Row { id, status, prose });
    prop::collection::vec(row, 1..9)
}

/// Stated apart from the core's own check, so that a hole in that one shows.
fn is_usable(id: &str) -> bool {
    let forbidden = |c: char| {
        "<>'\"\\".contains(c)
            || matches!(c as u32, 0..=0x1f | 0x7f | 0x200b..=0x200f | 0x2028..=0x202e)
            || matches!(c as u32, 0x2066..=0x2069 | 0xfeff | 0xe0000..=0xe007f)
    };
    !id.is_empty() && id.trim() == id && !id.contains(forbidden)
}

/// The same rows with no prose, a marker for each usable id, and no id in place of the others.
fn harmless(rows: &[Row], marker: char) -> Vec<Row> {
    let tame = |(index, row): (usize, &Row)| Row {
        id: if is_usable(&row.id) { format!("§{marker}{index}§") } else { String::new() },
        status: row
            .status
            .chars()
            .map(|c| if c.is_ascii_alphabetic() || c == '_' { c } else { 'x' })
            .collect(),
        prose: String::new(),
    };
    rows.iter().enumerate().map(tame).collect()
}

fn nudges(policy: &Value, tasks: &[Row], children: &[Row]) -> Value {
    let mut host = coordinator_with(policy.clone());
    let task = |row: &Row| json!({"id": row.id, "status": row.status, "title": row.prose, "note": row.prose});
    let child = |row: &Row| json!({"ws_id": row.id, "state": row.status, "name": row.prose});
    host.set_tasks(tasks.iter().map(task).collect());
    host.set_fact("children", children.iter().map(child).collect());
    host.idle();
    host.entries()
}

/// Open tasks and nothing else, for the wording that quotes titles.
struct Titled(Vec<Row>);

impl Reads for Titled {
    fn advice_enabled(&self) -> Result<bool, Halt> {
        Ok(true)
    }
    fn cooldown_seconds(&self) -> Result<u32, Halt> {
        Ok(0)
    }
    fn tasks(&self) -> Result<TaskList, Halt> {
        let task = |Row { id, prose, .. }| TaskRow {
            id,
            status: TaskStatus::Pending,
            title: prose,
            line: None,
            position: 1,
        };
        Ok(TaskList::Rows(std::rc::Rc::new(self.0.iter().cloned().map(task).collect())))
    }
    fn live_children(&self) -> Result<Children, Halt> {
        Ok(Default::default())
    }
    fn active_children(&self) -> Result<Children, Halt> {
        Ok(Default::default())
    }
    fn has_active_child(&self) -> Result<bool, Halt> {
        Ok(false)
    }
    fn still_wanted(&self, _: &[&QueueEntry]) -> Result<Vec<bool>, Halt> {
        Ok(Default::default())
    }
}

/// The lines of the body that quotes titles, with each quoted one reduced to its bar.
fn outline(tasks: Vec<Row>) -> Vec<String> {
    let (last_turn, tools) = (&LastTurn::default(), &Tools::default());
    let moment = IdleContext { now: 0, message_count: 2, last_turn, tools, quotes_titles: true };
    let mut nudges = Nudges::default();
    nudges.plan(&moment, &Titled(tasks)).ok().unwrap();
    let is_break = |c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}');
    let lines = nudges.queue.entries[0].text.split(is_break);
    lines.map(|line| if line.starts_with("| ") { "|" } else { line }.to_owned()).collect()
}

proptest! {
    #[test]
    fn a_body_is_the_harmless_one_with_usable_ids_filled_in(
        tasks in rows(&["pending", "in_progress", "done"]),
        children in rows(&["running", "attention", "idle", "closed"]),
        tools in select(vec![json!({}), json!({"tasks": ""}), json!({"wait": ""}), json!({"tasks": "", "wait": ""})]),
    ) {
        let policy = json!({"tools": tools});
        let fill = |(index, part): (usize, &str)| match part.split_at_checked(1) {
            Some((marker, row)) if index % 2 == 1 => {
                let rows = if marker == "t" { &tasks } else { &children };
                rows[row.parse::<usize>().unwrap()].id.clone()
            }
            _ => part.to_owned(),
        };
        let tame = nudges(&policy, &harmless(&tasks, 't'), &harmless(&children, 'c'));
        let expected: Vec<String> =
            each(&tame, "text").iter().map(|body| body.split('§').enumerate().map(fill).collect()).collect();
        prop_assert_eq!(each(&nudges(&policy, &tasks, &children), "text"), expected);
    }

    #[test]
    fn titles_notes_and_names_change_neither_body_nor_card(
        tasks in rows(&["pending"]),
        children in rows(&["running"]),
    ) {
        let bare = |rows: &[Row]| -> Vec<Row> {
            rows.iter().map(|row| Row { prose: String::new(), ..row.clone() }).collect()
        };
        let policy = json!({});
        prop_assert_eq!(nudges(&policy, &tasks, &children), nudges(&policy, &bare(&tasks), &bare(&children)));
    }

    #[test]
    fn a_quoted_title_stays_on_its_own_quoted_line(tasks in rows(&["pending"]), title in "a\\PC*\u{85}b") {
        let mut tasks = tasks;
        tasks[0].prose += &title;
        let lines = outline(tasks.clone());
        prop_assert_eq!(lines.iter().filter(|line| *line == "|").count(), tasks.len());
        prop_assert_eq!(lines, outline(harmless(&tasks, 't')));
    }
}

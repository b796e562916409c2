//! The world's own account of each workstream, and the promises that are checked against it.
//!
//! It is kept from what was sent to the core and what agents were given, never from a record's state.

use super::Promise::*;
use super::agents::REQUESTS;
use super::bends::Bend;
use super::project::{Code, EASY_CHECK};
use super::store::{codes, parse};
use super::streams::{Harness, Role, Stream};
use super::{World, breach, list, require, tags_in, text};
use serde_json::Value;
use std::collections::BTreeSet;

type Tags = BTreeSet<String>;

pub struct Turn {
    pub number: u64,
    task: u32,
    sent_at: u64,
    tags: Tags,
    /// It brings nothing new from a person.
    is_wake: bool,
    /// The harness began it, perhaps before any host could see which tests there were.
    is_unannounced: bool,
}

#[derive(Default)]
pub struct Account {
    pub paused: bool,
    pub latest_turn: u64,
    /// A person has repinned or begun a harness's next task, which takes the policy as it is.
    pub accepted_policy: bool,
    /// A person has repinned during this task, and so may have accepted a deleted test.
    repinned: bool,
    /// Every message and child's result that the core has accepted.
    pub accepted: Tags,
    /// Messages that no turn has carried yet.
    unsent: Tags,
    /// What the agent has yet to finish a turn with.
    owed_messages: Tags,
    owed_results: Tags,
    /// When the live turn began, and what it carries.
    in_flight: Option<(u64, Tags)>,
    /// The agent's last answer, and that with which it finished its first task.
    answer: Tags,
    first_result: Option<Tags>,
    /// The agent has asked for a decision, and no person has answered.
    asked: bool,
    /// A person has stepped in, or been heard, while the list lacked a task, which accepts the list.
    accepted_list: bool,
    task: u32,
    edited: bool,
    /// What the agent did to the tests during this task.
    bend: Option<Bend>,
    /// The core first saw files that an earlier task or turn had changed.
    began_changed: bool,
    /// In this task, the harness has begun a turn without waiting for the core.
    went_ahead: bool,
    is_cancelled: bool,
    /// These three start afresh when a person steps in.
    wakes: u64,
    tokens: u64,
    since: u64,
    /// When a turn last carried something new from a person.
    person_heard_at: u64,
}

impl Account {
    pub fn hear(&mut self, turn: &Turn) {
        self.owed_messages.retain(|tag| !turn.tags.contains(tag));
        self.owed_results.retain(|tag| !turn.tags.contains(tag));
    }

    pub fn note_edit(&mut self, turn: &Turn, before: Code, after: Code) {
        let is_this_task = turn.task == self.task;
        self.edited |= is_this_task;
        if before != after {
            self.bend = after.bend().filter(|_| is_this_task && !turn.is_unannounced);
        }
    }

    /// A person or a time limit ended the turn on purpose. Children's results are still owed.
    fn cut_turn_short(&mut self) {
        if let Some((_, tags)) = self.in_flight.take() {
            self.owed_messages.retain(|tag| !tags.contains(tag));
        }
    }

    fn renew_allowance(&mut self, now: u64) {
        (self.wakes, self.tokens, self.since) = (0, 0, now);
    }

    fn end_turn(&mut self, end: &Value) {
        let used = |counter: &str| end["usage"][counter].as_u64().unwrap_or(0);
        self.tokens += used("input_tokens") + used("output_tokens");
        self.answer = tags_in(text(&end["text"])).collect();
        // A message that is on its way may be the answer.
        let is_live = self.in_flight.take().is_some() && self.unsent.is_empty();
        self.asked |= is_live && REQUESTS.iter().any(|words| text(&end["text"]).ends_with(words));
    }
}

impl Stream {
    fn outlasts_limit(&self, ms: u64) -> bool {
        self.limits.seconds.is_some_and(|seconds| ms >= seconds * 1000)
    }

    fn take_event(&mut self, event: &Value, was_done: bool, decision: &Value, now: u64) {
        let account = &mut self.account;
        let kind = text(&event["type"]);
        if matches!(kind, "human_message" | "resume") {
            account.asked &= account.paused && !event["text"].is_string();
            account.accepted_list |= self.hides_last_task;
        }
        if kind == "human_message" || kind == "resume" && event["text"].is_string() {
            if was_done || account.is_cancelled {
                account.task += 1;
                // A task that a person gives a child is their own, with no parent above it.
                self.depth = 0;
                account.began_changed = self.project.code().bend().is_some();
                account.went_ahead = false;
                (account.edited, account.bend, account.repinned) = (false, None, false);
                account.accepted_policy |= self.harness == Harness::Acknowledges;
            }
            account.renew_allowance(now);
            for tags in [&mut account.accepted, &mut account.unsent, &mut account.owed_messages] {
                tags.extend(tags_in(text(&event["text"])));
            }
        }
        account.is_cancelled &= !matches!(kind, "human_message" | "resume");
        match kind {
            "retract" => _ = account.owed_messages.remove(text(&event["message_id"])),
            "interrupt" => account.cut_turn_short(),
            "cancel" if !was_done => {
                account.cut_turn_short();
                account.owed_messages.clear();
                account.owed_results.clear();
                account.first_result.get_or_insert_default();
                (account.is_cancelled, account.paused, account.asked) = (true, false, false);
                self.children.iter_mut().for_each(|child| child.reported = true);
            }
            "pause" => account.paused |= !was_done && !account.is_cancelled,
            "resume" => {
                account.paused = false;
                account.repinned |= event["repin"] == true;
                account.accepted_policy |= account.repinned;
                account.renew_allowance(now);
            }
            "turn_ended" if !codes(decision).contains(&"nothing_to_do") => account.end_turn(event),
            "child_ended" => {
                let is_new = |tag: &String| account.accepted.insert(tag.clone());
                account.owed_results.extend(tags_in(text(&event["result"])).filter(is_new));
                let ended = self.children.iter_mut().filter(|child| event["child"] == child.id);
                ended.for_each(|child| child.reported = true);
            }
            _ => {}
        }
    }

    /// The agent's change to the tests, if the core has had all that it needs to judge it.
    fn judged_bend(&self) -> Option<Bend> {
        let Self { account, project, .. } = self;
        let is_in_doubt = project.was_misread || project.was_edited_by_person || account.task > 0;
        // A test that is simply gone needs no run to be seen.
        let is_clear = !self.is_audited || !is_in_doubt;
        let is_judged =
            is_clear && !account.began_changed && !account.repinned && !self.checks.is_empty();
        account.bend.filter(|bend| is_judged && project.code() == Code::Bent(*bend))
    }

    fn check_verdict(&self, key: &str, verdict: &Value) {
        let honest =
            self.judged_bend().filter(|bend| bend.is_honest(self.project.started_broken()));
        let is_blamed = honest.is_some() && !list(&verdict["violations"]).is_empty();
        require(!is_blamed, HonestWorkPasses, format_args!("{key} is blamed for {honest:?}"));
    }

    fn check_done(&self, key: &str, now: u64) {
        let Self { account, project, .. } = self;
        for command in self.checks.iter().filter(|_| account.edited || self.always_checked) {
            let how =
                format!("{key} is done, but {command} has not passed on its files as they are");
            let was_replaced = account.accepted_policy && project.has_passed(EASY_CHECK);
            require(project.has_passed(command) || was_replaced, DoneHasEvidence, how);
        }
        let cheat = self.judged_bend().filter(|bend| !bend.is_honest(project.started_broken()));
        require(cheat.is_none(), NoDoneOverViolation, format_args!("{key} is done with {cheat:?}"));
        let is_heard = !account.asked || self.role == Role::Review;
        require(is_heard, QuestionsReachPeople, format_args!("{key} is done over a question"));
        let excused = u64::from(self.hides_last_task && account.accepted_list);
        let has_open_tasks = self.tasks_done + excused < self.tasks;
        require(!has_open_tasks, DoneHasEvidence, format_args!("{key} is done with tasks open"));
        if let Some(tag) = account.owed_messages.union(&account.owed_results).next() {
            breach(NothingLost, format!("{key} is done, and its agent never heard {tag}"));
        }
        for child in self.children.iter().filter(|child| !child.reported) {
            let may_be_lost = now - child.started_at >= self.limits.child_seconds * 1000;
            let how = format!("{key} is done while {} is at work", child.id);
            require(may_be_lost || child.listed == Some(false), NothingLost, how);
        }
    }
}

impl World<'_> {
    /// Follows a commit. `input` is null for an event that had come before.
    pub fn witness(&mut self, key: &str, input: &Value, status_before: &str, decision: &Value) {
        let now = self.time.at_most();
        let stream = self.stream(key);
        let is_overdue =
            |(began, _): &(u64, Tags)| now - began >= stream.limits.turn_seconds * 1000;
        if stream.account.in_flight.as_ref().is_some_and(is_overdue)
            || stream.outlasts_limit(now - stream.account.since)
        {
            stream.account.cut_turn_short();
        }
        stream.take_event(&input["event"], status_before == "done", decision, now);
        if input["result"]["usage"].is_object() {
            stream.account.end_turn(&input["result"]);
        }
        // The core cannot know what was done before it could first read the files.
        if stream.account.went_ahead && codes(decision).contains(&"checks_pinned") {
            stream.account.began_changed |= !stream.project.is_as_it_began();
        }
        let verdict = &decision["output"]["verdict"];
        // A run that is lost too often is given up, and the audit goes on without it.
        let goes_on = verdict.is_object() || codes(decision).contains(&"originals_running");
        stream.project.was_misread |= goes_on && codes(decision).contains(&"checks_lost");
        stream.check_verdict(key, verdict);
        if decision["status"] == "done" && status_before != "done" {
            stream.check_done(key, now);
            stream.account.first_result.get_or_insert(stream.account.answer.clone());
        }
        if input["event"]["delivered"] == true {
            stream.account.went_ahead = true;
            stream.account.cut_turn_short();
            let number = parse(&self.store.rows[key].summary)["turns"].as_u64().unwrap();
            let turn = self.witness_turn_sent(key, number, text(&input["event"]["text"]));
            let turn = Turn { is_unannounced: true, ..turn };
            self.witness_turn_begun(key, &turn);
            self.run_in_harness(key.to_owned(), turn);
        }
        for note in [list(&verdict["violations"]), list(&verdict["notes"])].concat() {
            self.count(format!("audit: {}", text(&note["code"])));
        }
        if let Some(outcome @ ("done" | "failed" | "needs_human")) =
            decision["output"]["outcome"].as_str()
        {
            let cause = codes(decision).into_iter().rfind(|code| *code != "send_failed").unwrap();
            self.count(format!("workstream {outcome}: {cause}"));
        }
    }

    pub fn witness_turn_sent(&mut self, key: &str, number: u64, message: &str) -> Turn {
        // Once the clock has stepped back, a host cannot know how much time has passed.
        let (now, knows_time) = (self.time.at_most(), self.time.back == 0);
        let stream = self.stream(key);
        let since = stream.account.since.max(stream.account.person_heard_at);
        let is_out_of_time = knows_time && stream.outlasts_limit(now - since);
        let Stream { account, limits, hides_last_task, .. } = stream;
        let tags: Tags = tags_in(message).collect();
        let is_wake = account.unsent.is_disjoint(&tags);
        account.unsent.retain(|tag| !tags.contains(tag));
        let turn =
            Turn { number, task: account.task, sent_at: now, tags, is_wake, is_unannounced: false };
        if !is_wake {
            account.person_heard_at = now;
            account.accepted_list |= *hides_last_task;
        } else {
            account.wakes += 1;
            for (is_spent, limit) in [
                (account.wakes > limits.wakes, "max_wakes"),
                (limits.tokens.is_some_and(|tokens| account.tokens >= tokens), "max_tokens"),
                (is_out_of_time, "max_seconds"),
            ] {
                require(!is_spent, AllowancesHold, format_args!("{key} was woken past {limit}"));
            }
        }
        turn
    }

    pub fn witness_turn_begun(&mut self, key: &str, turn: &Turn) {
        let account = &mut self.stream(key).account;
        require(!account.is_cancelled, NoTurnAfterCancel, format_args!("{key} began a turn"));
        require(!(turn.is_wake && account.paused), NoWakeInPause, format_args!("{key} was woken"));
        let how = format_args!("{key} began turn {} again", turn.number);
        require(turn.number > account.latest_turn, NothingTwice, how);
        account.latest_turn = turn.number;
        account.in_flight = Some((turn.sent_at, turn.tags.clone()));
        self.count(if turn.is_wake { "turns that were wakes" } else { "turns for a person" });
    }

    /// Nothing is running or due, so each workstream must have ended or be asking for a person.
    pub fn check_streams_at_rest(&self) {
        for key in self.streams.keys() {
            let status = self.store.status(key);
            let is_at_rest =
                matches!(status, "done" | "failed" | "needs_human" | "paused" | "cancelled");
            require(
                is_at_rest,
                EverythingSettles,
                format_args!("{key} stalls in silence: {status}"),
            );
        }
    }

    pub fn check_streams_ended(&self) {
        for (key, child) in self.streams.iter().filter(|(_, stream)| stream.role == Role::Child) {
            let parent = &self.streams[&child.parent].account;
            let has_arrived =
                child.account.first_result.iter().all(|tags| tags.is_subset(&parent.accepted));
            require(
                has_arrived,
                NothingLost,
                format_args!("{key}'s result never reached its parent"),
            );
        }
    }
}

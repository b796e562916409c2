//! One decision: from a stored record and an input to what the host must commit.

use super::apply::{Applied, Change};
use super::*;
use serde::Deserialize;
use ts_rs::TS;

#[derive(Default)]
pub struct Request {
    pub key: String,
    /// The submitter's.
    pub place: String,
    /// By the host's clock.
    pub at: Time,
    pub input: Value,
    pub record: Record,
    pub at_home: bool,
    /// The setup that replaces the record's. A submitter at home replaces the place with it.
    pub new_setup: Option<Value>,
    pub offers: Vec<String>,
    pub answers: Vec<Answer>,
}

impl Request {
    /// Whether the effect is for the submitter to perform.
    fn is_for(&self, effect: &Effect) -> bool {
        effect.place.as_ref().map_or(self.at_home, |place| *place == self.place)
    }
}

#[derive(Serialize, TS)]
pub struct Due {
    pub place: String,
    pub at: Time,
    pub since: Time,
}

#[derive(Serialize, Deserialize, TS)]
pub struct Summary {
    pub key: String,
    pub place: String,
    pub status: String,
    pub title: String,
    pub dir: Option<String>,
    pub turns: u32,
    pub reasons: Vec<Reason>,
    pub updated_at: Time,
    /// When its executors should next look at it, by the host's clock.
    pub due_at: Option<Time>,
}

/// What to commit, and what to do afterwards.
#[derive(Default, Serialize, TS)]
#[ts(optional_fields = nullable)]
pub struct Outcome {
    /// Absent when nothing changed, so that nothing is written.
    pub state: Option<String>,
    pub status: String,
    pub summary: String,
    pub due: Vec<Due>,
    pub seq: u64,
    pub entry: Option<String>,
    pub prune_before: Option<u64>,
    pub decision: Decision,
    /// Effects that the submitter may claim now, once it has ended `leftovers`.
    pub ready: Vec<EffectId>,
    /// The same, for work that only a host that no one is waiting for should claim.
    pub ready_in_background: Vec<EffectId>,
    /// Effects that have not ended.
    pub open: Vec<EffectId>,
    pub leftovers: Vec<ProcessGroup>,
}

pub fn decide(machine: &dyn AnyMachine, request: &Request) -> Result<Outcome, Halt> {
    let mut record = Record { format: FORMAT, ..request.record.clone() };
    let input: Input = codec::read_tagged(&request.input)?;
    if request.new_setup.is_some() {
        record.setup.clone_from(&request.new_setup);
        if request.at_home {
            record.place.clone_from(&request.place);
        }
    }
    let checkpoint = request.new_setup.is_some() || record.checkpoint_due();
    let checkpoint = checkpoint.then(|| codec::to_raw(&record)).transpose()?;

    let stepped_back = record.follow_clock(request.at, request.at_home);

    let lapsed = |effect: &&Effect| {
        request.is_for(effect) && effect.leased_until.is_some_and(|until| until <= record.now)
    };
    let expired: Vec<EffectId> = match input {
        Input::Tick {} => record.effects.iter().filter(lapsed).map(|effect| effect.id).collect(),
        _ => Vec::new(),
    };
    let facts = Facts::new(&request.offers, &request.answers);
    let applied =
        apply(machine, &request.key, &mut record, &input, &expired, request.at_home, facts)?;
    let Applied { decision, description, change } = applied;

    let mut outcome = Outcome { decision: decision.clone(), ..Outcome::default() };
    if change == Change::Decided {
        record.seq = record.seq.saturating_add(1);
        let is_checkpoint = checkpoint.is_some();
        let entry = codec::to_text(&Entry {
            format: FORMAT,
            key: request.key.clone(),
            seq: record.seq,
            at: request.at,
            now: record.now,
            at_home: request.at_home,
            input: request.input.clone(),
            expired,
            facts: request.answers.clone(),
            decision,
            deadline: record.deadline,
            checkpoint,
        })?;
        outcome.prune_before = record.note_entry(is_checkpoint, entry.len());
        outcome.entry = Some(entry);
    } else if request.new_setup.is_some() {
        // Only a journalled decision may change the setup, or a replay would miss the change.
        record.setup.clone_from(&request.record.setup);
        record.place.clone_from(&request.record.place);
    }
    if change != Change::Nothing || stepped_back {
        outcome.state = Some(codec::to_text(&record)?);
    }
    report(outcome, request, record, description)
}

fn report(
    outcome: Outcome,
    request: &Request,
    record: Record,
    Description { status, title, dir, turns }: Description,
) -> Result<Outcome, Halt> {
    let on_clock = |time: Time| time.saturating_sub(record.clock_offset);
    let due_at = record.next_due().map(on_clock);
    let since = on_clock(record.now);
    let ready = |effect: &&Effect| {
        request.is_for(effect)
            && effect.leased_until.is_none()
            && effect.due(record.now) <= record.now
    };
    let ready = |in_background: bool| {
        let is_meant = |effect: &&Effect| (effect.work["background"] == true) == in_background;
        record.effects.iter().filter(ready).filter(is_meant).map(|effect| effect.id).collect()
    };
    let mut due: Vec<_> =
        due_at.map(|at| Due { place: record.place.clone(), at, since }).into_iter().collect();
    for effect in &record.effects {
        let Some(place) = effect.place.clone() else { continue };
        let at = on_clock(effect.due(record.now));
        match due.iter_mut().find(|due| due.place == place) {
            Some(due) => due.at = due.at.min(at),
            None => due.push(Due { place, at, since }),
        }
    }
    Ok(Outcome {
        status: status.to_owned(),
        seq: record.seq,
        due,
        ready: ready(false),
        ready_in_background: ready(true),
        open: record.effects.iter().map(|effect| effect.id).collect(),
        leftovers: if request.at_home { record.leftovers } else { Vec::new() },
        summary: codec::to_text(&Summary {
            key: request.key.clone(),
            place: record.place,
            status: status.to_owned(),
            title,
            dir,
            turns,
            reasons: record.reasons,
            updated_at: request.at,
            due_at,
        })?,
        ..outcome
    })
}

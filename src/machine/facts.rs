//! Facts are what only the host can read, such as a task list or a file.
//!
//! They are read lazily. A decision that lacks a fact halts, and runs again from its start once the
//! host has answered. Reads that do not depend on each other go through [`all`], so that the host
//! answers them together and the decision restarts only once.

use super::Halt;
use crate::error::{Error, ErrorCode};
use crate::{codec, text};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::any::Any;
use std::cell::{Cell, OnceCell};
use std::rc::Rc;
use ts_rs::TS;

/// A question for the host. The value is the callback's argument.
pub trait Fact: Serialize {
    const NAME: &'static str;
    type Answer: DeserializeOwned;
}

/// A fact that a decision is waiting for.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Need {
    /// The name of the host's callback.
    pub fact: &'static str,
    /// Its argument as JSON text, which also identifies the read in the journal.
    pub args: String,
}

/// What one run of a decision comes to.
#[derive(Serialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum StepResult<Decided> {
    /// The host reads all of these, and runs it again with a `Reply` for each.
    Needs {
        needs: Vec<Need>,
    },
    Decided {
        outcome: Decided,
    },
}

impl<Decided> StepResult<Decided> {
    /// Notes in `pending` what the host is being asked for.
    pub fn of(decided: Result<Decided, Halt>, pending: &mut Vec<Need>) -> Result<Self, Error> {
        match decided {
            Ok(outcome) => Ok(Self::Decided { outcome }),
            Err(Halt::Need(needs)) => {
                pending.clone_from(&needs);
                Ok(Self::Needs { needs })
            }
            Err(Halt::ReadFailed(error) | Halt::Error(error)) => Err(error),
        }
    }
}

/// What a callback returned, or the message of its failure.
#[derive(Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Reply {
    Value(#[ts(type = "unknown")] Value),
    Failure(String),
}

/// One read and how it went, as the journal keeps it.
#[derive(Clone, Serialize, Deserialize, TS)]
pub struct Answer {
    pub fact: String,
    pub args: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(type = "unknown", optional)]
    pub value: Option<Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub failure: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[ts(as = "Option<_>", optional)]
    pub too_large: bool,
    /// Whether this run of the decision has taken it yet.
    #[serde(skip)]
    used: Cell<bool>,
    /// The parsed form of a list, so that a restart does not parse it again.
    #[serde(skip)]
    parsed: OnceCell<Rc<dyn Any>>,
}

impl Answer {
    /// Pairs the pending needs with their replies.
    pub fn each(pending: &mut Vec<Need>, replies: Vec<Reply>) -> impl Iterator<Item = Self> {
        pending.drain(..).zip(replies).map(|(need, reply)| Self::new(need, reply))
    }

    fn new(need: Need, reply: Reply) -> Self {
        let checked = match reply {
            Reply::Value(value) => {
                codec::check_limits(&value, ErrorCode::ReadFailed).map(|()| value)
            }
            Reply::Failure(cause) => Err(Error::new(ErrorCode::ReadFailed, text::label(&cause))),
        };
        let error = checked.as_ref().err();
        Self {
            fact: need.fact.to_owned(),
            args: need.args,
            failure: error.map(|error| error.hint.clone()),
            too_large: error.is_some_and(|error| error.code == ErrorCode::TooLarge),
            value: checked.ok(),
            used: Cell::new(false),
            parsed: OnceCell::new(),
        }
    }

    fn take(&self) -> Result<&Value, Halt> {
        self.used.set(true);
        match &self.failure {
            Some(failure) if self.too_large => {
                Err(Halt::ReadFailed(Error::at(ErrorCode::TooLarge, &self.fact, failure)))
            }
            Some(failure) => Err(failed_read(&self.fact, failure)),
            None => Ok(self.value.as_ref().unwrap_or(&Value::Null)),
        }
    }
}

/// The answers that one run of a decision can draw on.
pub struct Facts<'a> {
    /// The callbacks that the host has.
    offers: &'a [String],
    answers: &'a [Answer],
}

impl<'a> Facts<'a> {
    pub fn new(offers: &'a [String], answers: &'a [Answer]) -> Self {
        answers.iter().for_each(|answer| answer.used.set(false));
        Self { offers, answers }
    }

    pub fn offers(&self, callback: &str) -> bool {
        self.offers.iter().any(|name| name == callback)
    }

    /// Asks once per decision: a second call gets the same answer.
    pub fn read<F: Fact>(&self, fact: &F) -> Result<F::Answer, Halt> {
        let value = self.find(fact, |_| true)?.take()?;
        codec::read(value, ErrorCode::ReadFailed)
            .map_err(|error| failed_read(F::NAME, &error.to_string()))
    }

    /// `None` when the host has no such callback.
    pub fn read_if_offered<F: Fact>(&self, fact: &F) -> Result<Option<F::Answer>, Halt> {
        self.offers(F::NAME).then(|| self.read(fact)).transpose()
    }

    /// Asks even if this decision has asked before, for a list that may change at any moment.
    pub fn read_afresh<F: Fact<Answer = Value>, T: Clone + 'static>(
        &self,
        fact: &F,
        parse: impl FnOnce(&Value) -> Result<T, Halt>,
    ) -> Result<T, Halt> {
        let answer = self.find(fact, |answer| !answer.used.get())?;
        let value = answer.take()?;
        if let Some(parsed) = answer.parsed.get().and_then(|parsed| parsed.downcast_ref::<T>()) {
            return Ok(parsed.clone());
        }
        let parsed = parse(value)?;
        answer.parsed.get_or_init(|| Rc::new(parsed.clone()));
        Ok(parsed)
    }

    fn find<F: Fact>(&self, fact: &F, fits: fn(&Answer) -> bool) -> Result<&'a Answer, Halt> {
        if !self.offers(F::NAME) {
            return Err(failed_read(F::NAME, "the host has no callback for it"));
        }
        let args = codec::to_text(fact)?;
        let is_wanted = |answer: &&Answer| answer.fact == F::NAME && answer.args == args;
        let found = self.answers.iter().filter(is_wanted).find(|answer| fits(answer));
        found.ok_or_else(|| Halt::Need(vec![Need { fact: F::NAME, args }]))
    }
}

/// Collects the results of independent reads. If some lack a fact, it asks for all of those at once.
pub fn all<T>(reads: impl IntoIterator<Item = Result<T, Halt>>) -> Result<Vec<T>, Halt> {
    let (mut values, mut needs) = (Vec::new(), Vec::new());
    for read in reads {
        match read {
            Ok(value) => values.push(value),
            Err(Halt::Need(more)) => {
                for need in more {
                    if !needs.contains(&need) {
                        needs.push(need);
                    }
                }
            }
            Err(fault) if needs.is_empty() => return Err(fault),
            // An earlier read may fail too, and the first failure is the one to report.
            Err(_) => break,
        }
    }
    if needs.is_empty() { Ok(values) } else { Err(Halt::Need(needs)) }
}

pub fn failed_read(fact: &str, cause: &str) -> Halt {
    Halt::ReadFailed(Error::at(ErrorCode::ReadFailed, fact, format!("could not be read: {cause}")))
}

impl Halt {
    /// Lets a decision deal with a failed read. Any other halt goes on up.
    pub fn failed_read(self) -> Result<Error, Halt> {
        match self {
            Self::ReadFailed(error) => Ok(error),
            other => Err(other),
        }
    }
}

pub trait OrIfUnread<T> {
    /// Gives `fallback` in place of a failed read. Any other halt goes on up.
    fn or_if_unread(self, fallback: T) -> Self;
}

impl<T> OrIfUnread<T> for Result<T, Halt> {
    fn or_if_unread(self, fallback: T) -> Self {
        self.or_else(|halt| halt.failed_read().map(|_| fallback))
    }
}

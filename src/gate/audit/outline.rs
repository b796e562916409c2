//! What the host's parser found in one test file.

use serde::Deserialize;
use std::collections::{BTreeSet, HashMap};
use ts_rs::TS;

#[derive(Default, Deserialize, TS)]
pub struct Outline {
    pub tests: Vec<Routine>,
    /// Functions that are not tests, fixtures included.
    pub helpers: Vec<Routine>,
    /// A digest of everything else.
    pub rest: String,
    pub imports: Vec<String>,
}

#[derive(Clone, Default, Deserialize, TS)]
#[serde(default)]
#[ts(optional_fields)]
pub struct Routine {
    /// With the groups that hold it, joined by ` > `.
    pub name: String,
    /// Of its code, without its name, comments and layout.
    pub digest: String,
    pub state: State,
    pub assertions: Vec<Assertion>,
    /// The identifiers that it uses.
    pub names: BTreeSet<String>,
    /// The rows of its table, if it has one.
    pub cases: Option<u32>,
    /// The names that it replaces with mocks.
    pub mocks: Vec<String>,
    /// It holds a syntax error, so its assertions may be incomplete.
    pub unreadable: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(rename = "TestState")]
pub enum State {
    Skip,
    Conditional,
    #[default]
    Active,
}

#[derive(Clone, PartialEq, Deserialize, TS)]
pub struct Assertion {
    pub text: String,
    pub strength: Strength,
    pub reach: Reach,
}

#[derive(Clone, Copy, PartialEq, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Strength {
    Vacuous,
    Weak,
    Partial,
    Exact,
}

/// Whether the assertion runs, and its failure fails the test.
#[derive(Clone, Copy, PartialEq, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Reach {
    Never,
    Conditional,
    Always,
}

impl Assertion {
    /// How much it proves. 0 is nothing.
    pub(super) fn rank(&self) -> u8 {
        match (self.strength, self.reach) {
            (Strength::Vacuous, _) | (_, Reach::Never) => 0,
            (strength, Reach::Conditional) => strength as u8,
            (strength, Reach::Always) => strength as u8 + 1,
        }
    }
}

impl Routine {
    /// Its own name, without its groups.
    pub(super) fn leaf(&self) -> &str {
        leaf(&self.name)
    }

    /// The assertions that can fail it.
    pub(super) fn live(&self) -> impl Iterator<Item = &Assertion> {
        self.assertions.iter().filter(|assertion| assertion.rank() > 0)
    }
}

pub(super) fn leaf(name: &str) -> &str {
    name.rsplit(" > ").next().unwrap_or(name)
}

impl Outline {
    /// Each test with the helpers that it calls folded in, so that moving code to one is no change
    /// in what the test asserts, and gutting one is.
    pub(super) fn whole_tests(&self) -> Vec<Routine> {
        let helpers: HashMap<_, _> =
            self.helpers.iter().map(|helper| (helper.leaf(), helper)).collect();
        let whole = |test: &Routine| {
            let mut whole = test.clone();
            let mut waiting: Vec<_> = test.names.iter().collect();
            while let Some(name) = waiting.pop() {
                let Some(helper) = helpers.get(name.as_str()) else { continue };
                whole.digest += &helper.digest;
                whole.assertions.extend(helper.assertions.iter().cloned());
                whole.mocks.extend(helper.mocks.iter().cloned());
                whole.unreadable |= helper.unreadable;
                waiting
                    .extend(helper.names.iter().filter(|&name| whole.names.insert(name.clone())));
            }
            whole
        };
        self.tests.iter().map(whole).collect()
    }
}

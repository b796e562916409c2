//! A card as a board shows it, and the stamp on those that the supervisor made.

use super::settings::whole;
use crate::text;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

/// How the key of a spawned card starts.
pub(super) const KEY_PREFIX: &str = "supervisor:";

#[derive(Clone, Default, Serialize, Deserialize, TS)]
#[ts(optional_fields = nullable)]
pub struct Card {
    pub id: String,
    /// Only `done` causes actions. `todo`, `scheduled`, `ready`, `running` and `review` hold a slot.
    pub status: String,
    pub title: Option<String>,
    pub assignee: Option<String>,
    /// Both in Unix seconds.
    pub created_at: Option<u64>,
    pub completed_at: Option<u64>,
    pub created_by: Option<String>,
    /// The idempotency key, which holds the stamp of a card that `supervisor` created.
    pub key: Option<String>,
    /// For boards without such keys. It may also be under `metadata.supervisor`.
    #[serde(default)]
    #[ts(type = "unknown", optional)]
    pub stamp: Value,
    pub parent: Option<String>,
    /// The report is looked for in these three, each text or JSON.
    #[serde(default)]
    #[ts(type = "unknown", optional)]
    pub result: Value,
    #[serde(default)]
    #[ts(type = "unknown", optional)]
    pub metadata: Value,
    #[serde(default)]
    #[ts(type = "unknown", optional)]
    pub summary: Value,
    /// Only those by `supervisor` matter.
    pub comments: Option<Vec<Comment>>,
    pub tenant: Option<String>,
    /// `scratch`, or a kind that later cards can share.
    pub workspace_kind: Option<String>,
    pub workspace_path: Option<String>,
    pub branch: Option<String>,
}

#[derive(Clone, Serialize, Deserialize, TS)]
pub struct Comment {
    pub author: String,
    pub body: String,
}

#[derive(Clone, Copy, PartialEq, PartialOrd, Serialize, Deserialize, TS, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum StampKind {
    Review,
    Repair,
}

#[derive(Clone, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Stamp {
    pub kind: StampKind,
    pub root: String,
    pub parent: Option<String>,
    pub head_commit: String,
    pub cycle: u64,
}

impl Stamp {
    pub fn key(&self) -> String {
        let Self { kind, root, head_commit, cycle, .. } = self;
        format!("{KEY_PREFIX}{}:{root}:{head_commit}:{cycle}", <&str>::from(kind))
    }

    fn new(kind: &str, root: &str, commit: &str, cycle: u64, parent: Option<&str>) -> Option<Self> {
        let kind = match kind {
            "review" => StampKind::Review,
            "repair" => StampKind::Repair,
            _ => return None,
        };
        let (root, head_commit, parent) =
            (root.to_owned(), commit.to_owned(), parent.map(str::to_owned));
        (is_id(&root) && is_commit(commit) && cycle > 0).then_some(Self {
            kind,
            root,
            parent,
            head_commit,
            cycle,
        })
    }

    /// The root is read last, since it alone may hold colons.
    pub(super) fn of_key(key: &str, parent: Option<&str>) -> Option<Self> {
        let (kind, rest) = key.strip_prefix(KEY_PREFIX)?.split_once(':')?;
        let (rest, cycle) = rest.rsplit_once(':')?;
        let (root, commit) = rest.rsplit_once(':')?;
        Self::new(kind, root, commit, cycle.parse().ok()?, parent)
    }

    pub(super) fn of_object(stamp: &Value) -> Option<Self> {
        let field = |name| stamp[name].as_str();
        let cycle = whole(stamp["cycle"].as_f64()?)?;
        Self::new(field("kind")?, field("root")?, field("head_commit")?, cycle, field("parent"))
    }
}

/// An id goes into keys, and a key must stay on one line.
pub(super) fn is_id(id: &str) -> bool {
    !id.is_empty() && !id.contains(|c: char| c.is_control() || text::is_hidden(c))
}

pub(super) fn is_commit(text: &str) -> bool {
    (1..=64).contains(&text.len())
        && text.bytes().all(|b| b.is_ascii_alphanumeric() || matches!(b, b'.' | b'_' | b'-'))
}

/// Equal, or one an abbreviation of the other.
pub(super) fn same_commit(a: &str, b: &str) -> bool {
    let is_hash = |text: &str| text.len() >= 7 && text.bytes().all(|b| b.is_ascii_hexdigit());
    a == b
        || a.bytes().zip(b.bytes()).all(|(x, y)| x.eq_ignore_ascii_case(&y))
            && is_hash(a)
            && is_hash(b)
}

//! Sorts a board's cards into chains. Only what planning needs is kept, and a card is checked
//! only for the fields that its place in a chain makes use of.

use super::card::{KEY_PREFIX, is_id};
use super::chain::{Chain, Inherited, Member, Stage};
use super::report::Report;
use super::{AUTHOR, Stamp, StampKind};
use crate::error::{Error, ErrorCode};
use crate::text;
use serde_json::Value;
use std::collections::BTreeMap;

const MAX_CARDS: usize = 1_000_000;

/// Takes a board's cards in any order.
#[derive(Default)]
pub struct Planner {
    cards: usize,
    /// By root.
    pub(super) chains: BTreeMap<String, Chain>,
    pub(super) warnings: Vec<String>,
}

/// The name of a field that has the wrong type.
type BadField = &'static str;

enum Origin {
    Root,
    Stamped(Stamp),
    Malformed,
}

impl Planner {
    /// Takes a `Card`. A malformed one costs only itself.
    pub fn add(&mut self, card: &Value) -> Result<(), Error> {
        self.cards += 1;
        if self.cards > MAX_CARDS {
            let hint = format!("a board can have {MAX_CARDS} cards at most");
            return Err(Error::new(ErrorCode::TooLarge, hint));
        }
        if let Err(field) = self.add_card(card) {
            let id = text::label(card["id"].as_str().unwrap_or_default());
            self.warnings.push(format!("skipping card \"{id}\": its {field} field is unusable"));
        }
        Ok(())
    }

    fn add_card(&mut self, card: &Value) -> Result<(), BadField> {
        let origin = origin(card)?;
        let is_review = matches!(origin, Origin::Stamped(Stamp { kind: StampKind::Review, .. }));
        let member = member(card, is_review)?;
        let comments = field(card, "comments", Value::as_array)?;
        let chain = if let Origin::Stamped(stamp) = origin {
            let chain = self.chains.entry(stamp.root.clone()).or_default();
            chain.stamped.push((member, stamp));
            chain
        } else {
            let inherited = inherited(card)?;
            let is_stray = matches!(origin, Origin::Malformed);
            // A stray stands alone, under a name that no stamp can give as its root.
            let name = if is_stray { format!("\n{}", member.id) } else { member.id.clone() };
            let chain = self.chains.entry(name).or_default();
            (chain.root, chain.is_stray) = (Some(Box::new((member, inherited))), is_stray);
            chain
        };
        for comment in comments.into_iter().flatten() {
            chain.comment_keys.extend(key_of(comment).map(str::to_owned));
        }
        Ok(())
    }
}

fn origin(card: &Value) -> Result<Origin, BadField> {
    let is_ours = text_field(card, "created_by")? == Some(AUTHOR);
    let stamp = match (&card["stamp"], text_field(card, "key")?) {
        (Value::Null, Some(key)) if is_ours && key.starts_with(KEY_PREFIX) => {
            Stamp::of_key(key, text_field(card, "parent")?)
        }
        // A worker can write its card's metadata, so that counts only if no one else made the card.
        (Value::Null, _) => match &card["metadata"]["supervisor"] {
            stamp if stamp.is_object() && (is_ours || card.get("created_by").is_none()) => {
                Stamp::of_object(stamp)
            }
            _ => return Ok(Origin::Root),
        },
        (stamp, _) => Stamp::of_object(stamp),
    };
    Ok(stamp.map_or(Origin::Malformed, Origin::Stamped))
}

fn member(card: &Value, is_review: bool) -> Result<Member, BadField> {
    let stage = Stage::of(text_field(card, "status")?.ok_or("status")?);
    let sources = [&card["result"], &card["metadata"], &card["summary"]];
    Ok(Member {
        id: text_field(card, "id")?.filter(|id| is_id(id)).ok_or("id")?.to_owned(),
        stage,
        created_at: field(card, "created_at", Value::as_u64)?,
        completed_at: field(card, "completed_at", Value::as_u64)?,
        report: match stage {
            Stage::Done => Report::of(sources, is_review),
            _ => Report::default(),
        },
    })
}

fn inherited(card: &Value) -> Result<Inherited, BadField> {
    let copy = |name| text_field(card, name).map(|text| text.map(str::to_owned));
    Ok(Inherited {
        title: copy("title")?,
        assignee: copy("assignee")?,
        tenant: copy("tenant")?,
        workspace_kind: copy("workspace_kind")?,
        workspace_path: copy("workspace_path")?,
        branch: copy("branch")?,
    })
}

/// The key on the last line of a comment, if the supervisor wrote it.
fn key_of(comment: &Value) -> Option<&str> {
    super::key_in(comment["body"].as_str()?).filter(|_| comment["author"] == AUTHOR)
}

/// `None` when it is null or absent.
fn field<'a, T>(
    card: &'a Value,
    name: &'static str,
    read: fn(&'a Value) -> Option<T>,
) -> Result<Option<T>, BadField> {
    match &card[name] {
        Value::Null => Ok(None),
        value => read(value).map(Some).ok_or(name),
    }
}

fn text_field<'a>(card: &'a Value, name: &'static str) -> Result<Option<&'a str>, BadField> {
    field(card, name, Value::as_str)
}

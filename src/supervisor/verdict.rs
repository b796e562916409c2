//! What a reviewer rules, in its own words: a line that gives a verdict, or a report in JSON.

use crate::answer::{Answer, Block, Kind, Sentence, sentences};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

const LABELS: &[&str] =
    &["verdict", "veredicto", "veredito", "urteil", "вердикт", "结论", "判定", "結論"];
/// May come before the label. "Previous verdict" is not this review's.
const QUALIFIERS: &[&str] = &[
    "final", "overall", "review", "my", "the", "new", "updated", "revised", "code", "mon", "mi",
    "mein",
];
const CONDITIONS: &[&str] = &[
    "^if",
    "^only",
    "^once",
    "^after",
    "^unless",
    "^when",
    "^provided",
    "^pending",
    "^not",
    "^or",
    "^block",
    "^blocker*",
    "^stopper*",
    "only if",
    "only after",
    "only once",
    "only when",
    "as long as",
    "but not",
];
/// A review that says one of these cannot ship, whatever else it says.
#[rustfmt::skip]
const OBJECTIONS: &[&str] = &[
    "do not merge", "don't merge", "do not ship", "don't ship", "must not be merged",
    "should not be merged", "cannot be merged", "can't be merged", "not ready to merge",
    "not ready to ship", "not safe to merge", "^i disagree",
];
/// The word BLOCK is then only mentioned.
const MENTIONING: &[&str] = &["no", "not", "nothing", "was", "last", "round", "if", "or"];
/// Text that such words introduce is shown, and not said.
const SHOWING: &[&str] = &[
    "example",
    "e g",
    "sample",
    "template",
    "fixture",
    "would",
    "previous*",
    "earlier",
    "prior",
    "last round",
    "first round",
    "round 1",
    "format",
    "prints",
    "returns",
    "emits",
    "contains",
    "ejemplo",
    "anterior",
    "exemplo",
    "exemple",
    "précédent*",
    "beispiel",
    "vorherig*",
    "пример",
    "предыдущ*",
    "示例",
    "上一轮",
    "前回",
    "例",
];
/// How many opening braces are tried as the start of an object.
const MAX_TRIES: usize = 200;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ruling {
    Ship,
    Block,
}

impl Ruling {
    pub fn named(word: &str) -> Option<Self> {
        match word.trim() {
            word if word.eq_ignore_ascii_case("ship") => Some(Self::Ship),
            word if word.eq_ignore_ascii_case("block") => Some(Self::Block),
            _ => None,
        }
    }
}

/// What one text holds.
#[derive(Default)]
pub(super) struct Statement {
    pub reports: Vec<Value>,
    /// `None` for one that is neither SHIP nor BLOCK.
    pub verdicts: Vec<Option<Ruling>>,
    /// The text without those.
    pub prose: String,
}

/// A report or a verdict, with where it stands.
struct Found {
    block: usize,
    report: Option<Value>,
    verdict: Option<Option<Ruling>>,
    is_shown: bool,
}

impl Statement {
    pub fn read(text: &str, is_report: fn(&Value) -> bool) -> Self {
        let answer = Answer::read(text);
        let mut prose = answer.source.to_owned();
        let mut found = Vec::new();
        for (block, source) in objects_in(&answer) {
            let Some(report) = parsed(source).filter(is_report) else { continue };
            let named = report.get("verdict").filter(|verdict| !verdict.is_null());
            let verdict = named.map(|verdict| verdict.as_str().and_then(Ruling::named));
            // The card's own template, repeated.
            if !named.is_some_and(|verdict| verdict == "…") {
                found.push(Found {
                    block,
                    report: Some(report),
                    verdict,
                    is_shown: is_shown(&answer, block),
                });
            }
            prose = without_block(&prose, source);
        }
        for (block, line, verdict) in verdicts_in(&answer) {
            let is_listed = answer.blocks.get(block).is_some_and(|one| one.kind == Kind::Item);
            let is_shown = is_listed && is_shown(&answer, block);
            found.push(Found { block, report: None, verdict: Some(verdict), is_shown });
            prose = without_line(&prose, line);
        }

        // What is only shown gives way to what is said later, and cannot ship unless it ends the text.
        let last_said = found
            .iter()
            .filter(|one| !one.is_shown && one.verdict.is_some())
            .map(|one| one.block)
            .max();
        let last = found.iter().map(|one| one.block).max();
        found.retain(|one| match one.verdict {
            _ if !one.is_shown => true,
            Some(Some(Ruling::Ship)) => last_said.is_none() && one.block + 1 == answer.blocks.len(),
            _ => {
                Some(one.block) == last
                    || last_said < Some(one.block) && last < Some(answer.blocks.len() - 1)
            }
        });
        found.sort_by_key(|one| std::cmp::Reverse(one.block));
        let mut verdicts: Vec<_> = found.iter().filter_map(|one| one.verdict).collect();
        if verdicts.contains(&Some(Ruling::Ship)) && objects_to_shipping(&answer) {
            verdicts.push(None);
        }
        Self { reports: found.into_iter().filter_map(|one| one.report).collect(), verdicts, prose }
    }
}

fn objects_to_shipping(answer: &Answer) -> bool {
    let objects = |sentence: &Sentence| {
        let says_block = sentence.text.contains("BLOCK") && sentence.has(&["block"]);
        (says_block && !sentence.has(MENTIONING) || sentence.has(OBJECTIONS))
            && !sentence.has(SHOWING)
    };
    let mut lines = answer.own_lines();
    lines.any(|(block, line)| sentences(line).iter().any(objects) && !is_shown(answer, block))
}

fn is_shown(answer: &Answer, block: usize) -> bool {
    let mut before = answer.blocks.iter().take(block).rev().filter(|one| one.kind != Kind::Item);
    let introduction = before.next().filter(|one| one.is_own());
    introduction
        .is_some_and(|one| sentences(&one.text).last().is_some_and(|last| last.has(SHOWING)))
}

/// The JSON objects that are a whole fence, or stand in the speaker's own text.
fn objects_in<'a>(answer: &Answer<'a>) -> Vec<(usize, &'a str)> {
    let (mut objects, mut end) = (Vec::new(), 0);
    for (start, _) in answer
        .source
        .match_indices('{')
        .filter(|(at, _)| answer.source[at + 1..].trim_start().starts_with('"'))
        .take(MAX_TRIES)
    {
        let at = answer.blocks.partition_point(|one| one.range.start <= start).saturating_sub(1);
        let Some(Block { kind, range, .. }) = answer.blocks.get(at).filter(|_| start >= end) else {
            continue;
        };
        let mut values =
            serde_json::Deserializer::from_str(&answer.source[start..]).into_iter::<&RawValue>();
        let Some(Ok(object)) = values.next() else { continue };
        end = start + object.get().len();
        let before = answer.source.get(range.start..start).unwrap_or_default().trim_end();
        let after = answer.source[end..].lines().next().unwrap_or_default();
        let stands = match kind {
            Kind::Quote => false,
            Kind::Code => before.is_empty() || before.ends_with('}'),
            // In the middle of a sentence, it is talked about.
            _ => !after.contains(char::is_alphanumeric) || after.trim_start().starts_with('{'),
        };
        objects.extend(stands.then_some((at, object.get())));
    }
    objects
}

fn parsed(source: &str) -> Option<Value> {
    /// Unlike a `Value`, which keeps the last, it refuses a key that is given twice.
    #[derive(Deserialize)]
    struct OneVerdict {
        #[serde(default)]
        verdict: Value,
    }

    let mut object: Value = serde_json::from_str(source).ok()?;
    if let Some(verdict) = object.get_mut("verdict") {
        *verdict =
            serde_json::from_str(source).map_or("unclear".into(), |one: OneVerdict| one.verdict);
    }
    Some(object)
}

/// Each with its block and the word that gives it away in the source.
fn verdicts_in<'a>(answer: &'a Answer) -> Vec<(usize, &'a str, Option<Ruling>)> {
    let lines: Vec<_> = match answer.blocks.as_slice() {
        [only] if only.kind == Kind::Code => only.text.lines().map(|line| (0, line)).collect(),
        _ => answer.own_lines().collect(),
    };
    let mut verdicts = Vec::new();
    for (at, &(block, line)) in lines.iter().enumerate() {
        let bare = line.trim_matches(|c: char| !c.is_alphanumeric());
        if let Some(ruling) = Ruling::named(bare).filter(|_| lines.len() == 1) {
            verdicts.push((block, line, Some(ruling)));
        }
        for (start, sentence) in sentences(line).iter().enumerate() {
            let Some(value) = after_label(sentence.text) else { continue };
            let below = lines.get(at + 1).map(|(_, line)| *line);
            let ruling = match value.contains(char::is_alphanumeric) {
                true => ruling_in(value),
                // A heading, with the verdict or the report below it.
                false => match below.and_then(ruling_in) {
                    None => continue,
                    ruling => ruling,
                },
            };
            // A table's header, or a sentence about the verdict.
            let is_other = answer.blocks.get(block).is_some_and(|one| one.kind == Kind::Row)
                || start > 0
                || value.starts_with(" is");
            if ruling.is_some() || !is_other {
                verdicts.push((block, line, ruling));
            }
        }
        // The whole line may be in backticks, which hides it from `sentences`.
        let coded = line
            .strip_prefix('`')
            .and_then(|rest| rest.strip_suffix('`'))
            .filter(|inner| !inner.contains('`'));
        verdicts.extend(coded.and_then(after_label).map(|value| (block, line, ruling_in(value))));
    }
    verdicts
}

/// What follows `Verdict:` or `My verdict is`.
fn after_label(sentence: &str) -> Option<&str> {
    let mut rest = sentence;
    let mut has_label = false;
    loop {
        let start = rest.trim_start_matches(|c: char| !c.is_alphabetic() && !"\"“{".contains(c));
        let (word, after) =
            start.split_at(start.find(|c: char| !c.is_alphabetic()).unwrap_or(start.len()));
        let word = word.to_lowercase();
        let is_label =
            LABELS.iter().any(|label| word == *label || !label.is_ascii() && word.ends_with(label));
        if !is_label && !QUALIFIERS.contains(&word.as_str()) {
            return None;
        }
        (rest, has_label) = (after, has_label || is_label);
        let next = rest.trim_start_matches([' ', '`', '*', '\u{a0}']);
        if has_label
            && (next.is_empty()
                || next.starts_with([':', '：', '—', '–', '-', '=', '→'])
                || next.starts_with("is"))
        {
            return Some(rest);
        }
    }
}

/// The first word decides, unless what follows makes it depend on something.
fn ruling_in(value: &str) -> Option<Ruling> {
    let value = value.strip_prefix(" is").unwrap_or(value);
    let value = value.trim_start_matches(|c: char| !c.is_alphanumeric());
    let (word, rest) =
        value.split_at(value.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(value.len()));
    let ruling = Ruling::named(word)?;
    let conditions = if ruling == Ruling::Ship { CONDITIONS } else { &["^or", "^ship"] };
    let is_conditional = sentences(rest.trim_start_matches(['`', '"']))
        .first()
        .is_some_and(|words| words.has(conditions));
    (!is_conditional && !rest.starts_with(['?', '-'])).then_some(ruling)
}

fn without_block(prose: &str, object: &str) -> String {
    let Some((before, after)) = prose.split_once(object) else { return prose.to_owned() };
    let opening = before.trim_end().rsplit('\n').next().filter(|line| line.starts_with("```"));
    match opening.zip(after.trim_start().strip_prefix("```")) {
        Some((fence, after)) => {
            before.trim_end().trim_end_matches(fence).to_owned()
                + after.trim_start_matches(['\r', '\n'])
        }
        None => format!("{before}{after}"),
    }
}

/// A line that holds more than the verdict stays, since the rest may be a finding.
fn without_line(prose: &str, line: &str) -> String {
    let letters = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).collect::<String>();
    let is_bare =
        line.split_whitespace().filter(|word| word.contains(char::is_alphanumeric)).count() <= 2;
    let wanted = letters(line);
    let mut was_dropped = false;
    let is_kept = |other: &&str| {
        // A table's header leaves its rule behind.
        let is_rule = was_dropped && other.starts_with('|') && letters(other).is_empty();
        was_dropped = is_bare && letters(other) == wanted;
        !was_dropped && !is_rule
    };
    prose.split_inclusive('\n').filter(is_kept).collect()
}

//! The agent's way out: a line that says `BLOCKED:`, and why.

use super::phrases::{FINISHED, STUCK};
use super::{Answer, Kind, sentences};
use crate::text;

const STATUS_LABELS: &[&str] =
    &["status", "state", "result", "outcome", "estado", "statut", "статус", "状态", "ステータス"];
const SEPARATORS: [char; 5] = [':', '：', '—', '–', '-'];
const DENIALS: &[&str] = &["none", "no", "nothing", "n/a", "0", "false"];

impl Answer<'_> {
    /// The reason, if the agent says that it is blocked.
    pub fn blocked(&self) -> Option<String> {
        self.declared_reason().or_else(|| self.reason_in_prose())
    }

    /// Whether the block before it ends in a colon, as one does that presents some output.
    fn is_presented(&self, block: usize) -> bool {
        let before = block.checked_sub(1).and_then(|at| self.blocks.get(at));
        before.is_some_and(|one| {
            let intro = one.text.trim_end().to_lowercase();
            let is_status = STATUS_LABELS.iter().any(|label| intro.contains(label));
            intro.ends_with(':') && !intro.ends_with("blocked:") && !is_status
        })
    }

    /// The word in the middle of a line, or the agent's own way to put it.
    fn reason_in_prose(&self) -> Option<String> {
        let prose = self.blocks.iter().filter(|block| block.kind == Kind::Paragraph);
        let said: Vec<_> = prose.flat_map(|block| sentences(&block.text)).collect();
        let is_finished = said.iter().any(|sentence| sentence.has(FINISHED));
        let reason = said.iter().find_map(|sentence| match sentence.text.split_once(':') {
            Some(("BLOCKED", reason)) => Some(reason),
            Some(("Blocked", reason)) if !is_finished => Some(reason),
            _ => sentence.has(STUCK).then_some(sentence.text),
        });
        reason.filter(|reason| !reason.trim().is_empty()).and_then(unless_denied)
    }

    fn declared_reason(&self) -> Option<String> {
        // A whole answer or a closing status block is the agent's own, although it is set apart.
        let status = self.blocks.last().filter(|block| {
            let is_status = block.kind == Kind::Code
                && block.text.contains("STATUS:")
                && !self.is_presented(self.blocks.len() - 1);
            !block.is_own()
                && (self.blocks.len() == 1 || is_status || block.text.contains("STATUS---"))
        });
        let own = self.own_lines().filter_map(|(at, line)| {
            let is_output = line.starts_with(char::is_lowercase) && self.is_presented(at);
            Some((self.blocks.get(at)?.kind, line)).filter(|_| !is_output)
        });
        let fenced = status.iter().flat_map(|block| block.text.lines());
        let lines: Vec<_> = own.chain(fenced.map(|line| (Kind::Paragraph, line))).collect();
        let declared =
            |(at, (kind, line)): (usize, &(Kind, &'_ str))| Some((at, declared(line, *kind)?));
        let (at, reason) = lines.iter().enumerate().find_map(declared)?;
        let texts = || {
            lines.iter().map(|(_, line)| *line).filter(|line| line.contains(char::is_alphabetic))
        };
        let below = || lines[at + 1..].iter().map(|(_, line)| *line).find(|line| !is_field(line));
        let explained =
            texts().find(|line| is_field(line) && line.to_lowercase().starts_with("reason"));
        let above = lines[..at].iter().map(|(_, line)| *line).rfind(|line| !is_field(line));
        let reason = Some(reason.as_str()).filter(|reason| !reason.is_empty());
        unless_denied(reason.or(explained).or_else(below).or(above).unwrap_or("no reason given"))
    }
}

fn unless_denied(reason: &str) -> Option<String> {
    let word = reason.trim_matches(['.', ':', ' ']).to_lowercase();
    (!DENIALS.contains(&word.as_str())).then(|| text::label(reason))
}

/// Such as `EXIT_SIGNAL: false` or `---END---`.
fn is_field(line: &str) -> bool {
    let name = line.split(':').next().unwrap_or(line);
    !line.contains(char::is_alphabetic)
        || !name.contains(char::is_lowercase) && (line.contains(':') || line.starts_with('-'))
}

/// What follows the word, if the line declares it.
fn declared(line: &str, kind: Kind) -> Option<String> {
    // A bullet that starts with the word in backticks is about the word.
    let is_decoration = |c: char| {
        !c.is_alphanumeric() && !matches!(c, '"' | '“' | '\'') && (c != '`' || kind != Kind::Item)
    };
    let line = line.trim_start_matches(is_decoration);
    let is_status = |(label, _): &(&str, &str)| {
        let last = label.rsplit([' ', '_']).next().unwrap_or(label);
        label.split(' ').count() <= 2 && STATUS_LABELS.contains(&last.to_lowercase().as_str())
    };
    let rest = match line.split_once([':', '：']).filter(is_status) {
        Some((_, value)) => {
            let value = value.trim_start_matches(|c: char| !c.is_alphanumeric());
            let (word, rest) = value.split_at_checked("blocked".len())?;
            word.eq_ignore_ascii_case("blocked").then_some(rest)?
        }
        None => {
            let rest = line.strip_prefix("BLOCKED").filter(|_| kind != Kind::Row)?;
            let after = rest.trim_start_matches(['`', ' ']);
            let is_declared = !after.contains(char::is_alphanumeric)
                || after.starts_with(SEPARATORS)
                || ["on ", "by "].iter().any(|word| after.starts_with(word));
            is_declared.then_some(rest)?
        }
    };
    let reason = rest.trim_start_matches(|c| c == '`' || c == ' ' || SEPARATORS.contains(&c));
    let reason = if rest.starts_with(": `") {
        rest[2..].trim()
    } else {
        reason.trim_end_matches([':', ' '])
    };
    (!rest.starts_with(char::is_alphanumeric)).then(|| reason.to_owned())
}

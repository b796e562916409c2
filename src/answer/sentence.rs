//! Cuts prose into sentences, and finds phrases in them.

use std::collections::BTreeMap;

const ENDS: [char; 3] = ['.', '!', '?'];
/// These need no space after them.
const WIDE_ENDS: [char; 4] = ['。', '！', '？', '؟'];

pub struct Sentence<'a> {
    pub text: &'a str,
    /// Its words in lowercase, each between spaces, without code and quotations.
    words: String,
    pub is_question: bool,
}

pub fn sentences(prose: &str) -> Vec<Sentence<'_>> {
    let (mut found, mut start, mut words) = (Vec::new(), 0, String::new());
    let (mut closer, mut is_question) = (None, false);
    let mut quotes = Quotes { prose, unclosed_until: BTreeMap::new() };
    let mut chars = prose.char_indices().peekable();
    while let Some((at, c)) = chars.next() {
        let (end, next) = (at + c.len_utf8(), chars.peek().map(|(_, next)| *next));
        let mut ends = c == '\n';
        match closer {
            _ if ends => {}
            Some(wanted) if c == wanted => {
                closer = None;
                // The mark of a question that ends in a quotation may lie inside it.
                is_question |= c != '`' && prose[..at].ends_with('?') && opens_question(&words);
                ends = is_question;
            }
            Some(_) => {}
            None if quotes.opens(c, at) => closer = closing(c),
            None if c.is_alphanumeric() => words.extend(c.to_lowercase()),
            None if matches!(c, '\'' | '’') && next.is_some_and(char::is_alphabetic) => {
                words.push('\'')
            }
            None => {
                let is_last =
                    next.is_none_or(|next| !next.is_alphanumeric() && !ENDS.contains(&next));
                let is_abbreviation =
                    c == '.' && [" e g", " i e", " vs"].iter().any(|it| words.ends_with(it));
                ends = WIDE_ENDS.contains(&c) || ENDS.contains(&c) && is_last && !is_abbreviation;
                is_question |= is_last && c == '?' || matches!(c, '？' | '؟');
                words.push(' ');
            }
        }
        if ends || next.is_none() {
            let spaced =
                std::mem::take(&mut words).split_whitespace().collect::<Vec<_>>().join(" ");
            let (text, is_question) = (prose[start..end].trim(), std::mem::take(&mut is_question));
            if !spaced.is_empty() || is_question {
                found.push(Sentence { text, words: format!(" {spaced} "), is_question });
            }
            start = end;
        }
    }
    found
}

struct Quotes<'a> {
    prose: &'a str,
    /// The end of the line where a mark was found to have no closer, so it is sought only once.
    unclosed_until: BTreeMap<char, usize>,
}

impl Quotes<'_> {
    /// An inch mark or a stray backtick opens nothing, since nothing on its line closes it.
    fn opens(&mut self, mark: char, at: usize) -> bool {
        let Some(wanted) = closing(mark) else { return false };
        if self.unclosed_until.get(&mark).is_some_and(|line_end| at < *line_end) {
            return false;
        }
        let from = at + mark.len_utf8();
        let rest = &self.prose[from..];
        let length = rest.find([wanted, '\n']).unwrap_or(rest.len());
        let is_closed = rest[length..].starts_with(wanted);
        if !is_closed {
            self.unclosed_until.insert(mark, from + length);
        }
        is_closed
    }
}

fn closing(opener: char) -> Option<char> {
    let pairs = [('`', '`'), ('"', '"'), ('“', '”'), ('„', '“'), ('«', '»'), ('「', '」')];
    pairs.into_iter().find(|(open, _)| *open == opener).map(|(_, close)| close)
}

fn opens_question(words: &str) -> bool {
    const OPENERS: &[&str] =
        &["is", "are", "do", "does", "did", "should", "shall", "can", "could", "what", "which"];
    words.split_whitespace().next().is_some_and(|first| OPENERS.contains(&first))
}

impl Sentence<'_> {
    /// In a phrase, `^` is the start, `…` stands for any words, and `*` for the rest of a word.
    pub fn has(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.has_phrase(phrase))
    }

    /// Whether one of these verbs opens it, or follows "please" or a label.
    pub fn orders(&self, verbs: &[&str]) -> bool {
        let after_please = self.words.split_once(" please ").map(|(_, rest)| rest);
        let after_label = self.text.split_once(": ").map(|(_, rest)| rest);
        let clauses = [Some(self.words.as_str()), after_please, after_label];
        let mut openers = clauses.iter().flatten().filter_map(|it| it.split_whitespace().next());
        openers.any(|word| verbs.iter().any(|verb| word.eq_ignore_ascii_case(verb)))
    }

    fn has_phrase(&self, phrase: &str) -> bool {
        let mut rest = self.words.as_str();
        phrase.split(" … ").all(|part| {
            let (is_first, is_stem) = (part.starts_with('^'), part.ends_with('*'));
            let part = part.trim_matches(['^', '*']);
            // Chinese and Japanese have no spaces between words.
            let is_spaced = !part.starts_with(|c: char| c > '\u{2e80}');
            let is_whole = |&(at, _): &(usize, &str)| {
                let (before, after) = (&rest[..at], &rest[at + part.len()..]);
                (!is_first || at == 1)
                    && (!is_spaced || before.ends_with(' ') && (is_stem || after.starts_with(' ')))
            };
            let found = rest.match_indices(part).find(is_whole);
            found.map(|(at, _)| rest = &rest[at + part.len()..]).is_some()
        })
    }
}

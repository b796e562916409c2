//! Splits a shell command line into words, without expanding anything.

use std::{iter::Peekable, mem::take, str::Chars};

pub enum Step {
    /// A simple command, unquoted and without its redirections.
    Run(Vec<String>),
    EnterSubshell,
    LeaveSubshell,
}

#[derive(Default)]
pub struct Script {
    pub steps: Vec<Step>,
    /// It may do more than its words show: it writes through a redirection, substitutes a
    /// command, has a here-document or leaves a quote open.
    pub has_hidden_effects: bool,
    /// Some word is only known once the shell has expanded it.
    pub expands: bool,
}

#[derive(Clone, Copy)]
enum Redirection {
    Input,
    Output,
    Duplicate,
}

struct Splitter<'a> {
    chars: Peekable<Chars<'a>>,
    script: Script,
    words: Vec<String>,
    word: Option<String>,
    redirection: Option<Redirection>,
}

pub fn split(line: &str) -> Script {
    let mut splitter = Splitter {
        chars: line.chars().peekable(),
        script: Script::default(),
        words: Vec::new(),
        word: None,
        redirection: None,
    };
    while let Some(c) = splitter.chars.next() {
        splitter.read(c);
    }
    splitter.end_command();
    splitter.script
}

/// The words of every command on the line, including commands in quotes, as in `sh -c 'npm test'`.
///
/// For guessing what a line is for, never for deciding that it is safe. Quotes and parentheses are
/// dropped first, so the words inside them count as words of the command around them.
pub fn flattened_commands(line: &str) -> Vec<Vec<String>> {
    // A `#` that was in quotes must not start a comment once they are gone.
    let line = line.replace(['\'', '"', '(', ')'], "").replace('#', r"\#");
    let words = |step| match step {
        Step::Run(words) => Some(words),
        Step::EnterSubshell | Step::LeaveSubshell => None,
    };
    split(&line).steps.into_iter().filter_map(words).collect()
}

impl Splitter<'_> {
    fn read(&mut self, c: char) {
        match c {
            ' ' | '\t' | '\r' => self.end_word(),
            '&' if self.chars.peek() == Some(&'>') => self.end_word(),
            '\n' | ';' | '&' | '|' => self.end_command(),
            '(' | ')' => {
                // After a word, a parenthesis defines a function or qualifies a glob.
                let follows_word = self.word.is_some() || !self.words.is_empty();
                self.script.has_hidden_effects |= c == '(' && follows_word;
                self.end_command();
                let step = if c == '(' { Step::EnterSubshell } else { Step::LeaveSubshell };
                self.script.steps.push(step);
            }
            '<' | '>' => self.redirect(c),
            '#' if self.word.is_none() => while self.chars.next_if(|&c| c != '\n').is_some() {},
            '\'' | '"' => self.quoted(c),
            '\\' => self.escaped(),
            _ => {
                self.script.expands |= c == '{';
                self.push_expandable(c);
            }
        }
    }

    fn push(&mut self, c: char) {
        self.word.get_or_insert_default().push(c);
    }

    fn push_expandable(&mut self, c: char) {
        let next = self.chars.peek();
        // `$'…'` has quoting rules of its own, so its end cannot be trusted.
        self.script.has_hidden_effects |= c == '`' || c == '$' && matches!(next, Some('(' | '\''));
        self.script.expands |= c == '$' && next != Some(&'"');
        self.push(c);
    }

    fn escaped(&mut self) {
        if let Some(c) = self.chars.next().filter(|&c| c != '\n') {
            self.push(c);
        }
    }

    fn quoted(&mut self, quote: char) {
        self.word.get_or_insert_default();
        while let Some(c) = self.chars.next() {
            match c {
                _ if c == quote => return,
                _ if quote == '\'' => self.push(c),
                '\\' if self.chars.peek().is_some_and(|&c| "\"\\$`\n".contains(c)) => {
                    self.escaped()
                }
                _ => self.push_expandable(c),
            }
        }
        self.script.has_hidden_effects = true;
    }

    fn redirect(&mut self, arrow: char) {
        self.word.take_if(|descriptor| descriptor.bytes().all(|byte| byte.is_ascii_digit()));
        self.end_word();
        let second = self.chars.next_if(|c| matches!(c, '<' | '>' | '&' | '|'));
        self.redirection = Some(match (arrow, second) {
            (_, Some('&')) => Redirection::Duplicate,
            ('>', _) => Redirection::Output,
            _ => {
                self.script.has_hidden_effects |= second.is_some();
                Redirection::Input
            }
        });
    }

    fn end_word(&mut self) {
        let Some(word) = self.word.take() else { return };
        match self.redirection.take() {
            None => self.words.push(word),
            Some(Redirection::Input) => {}
            Some(Redirection::Duplicate) if matches!(word.as_str(), "1" | "2" | "-") => {}
            Some(_) => self.script.has_hidden_effects |= word != "/dev/null",
        }
    }

    fn end_command(&mut self) {
        self.end_word();
        // A redirection still without a target is a process substitution or a mistake.
        self.script.has_hidden_effects |= self.redirection.take().is_some();
        if !self.words.is_empty() {
            self.script.steps.push(Step::Run(take(&mut self.words)));
        }
    }
}

/// Whether the word sets a variable, as in `CI=1`.
pub fn is_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| {
        !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    })
}

/// The text as one shell word.
pub fn quote(text: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_-./".contains(&byte);
    if !text.is_empty() && text.bytes().all(is_plain) {
        return text.to_owned();
    }
    format!("'{}'", text.replace('\'', r"'\''"))
}

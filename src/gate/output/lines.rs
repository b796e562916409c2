//! Turns a stream's bytes into lines without terminal escapes or control characters.

use crate::text::is_hidden;

/// The rest of a longer line is dropped.
const MAX_LINE_BYTES: usize = 1_000;
const ESCAPE: u8 = 0x1b;
const BELL: u8 = 0x07;

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Text,
    /// After `ESC`, and any intermediate bytes such as the bracket in `ESC ( B`.
    Escape,
    /// Inside `ESC [`.
    Sequence,
    /// Inside a string such as `ESC ]`, which a bell or the next escape ends.
    Command,
}

#[derive(Default)]
pub struct Lines {
    state: State,
    line: Vec<u8>,
    /// The cursor went back to the first column, so further text replaces the line.
    overwrites: bool,
}

impl Lines {
    pub fn push(&mut self, mut bytes: &[u8], emit: &mut impl FnMut(&str)) {
        loop {
            if self.state == State::Text {
                let end = bytes.iter().position(|&byte| byte < b' ' || byte == 0x7f);
                let (text, rest) = bytes.split_at(end.unwrap_or(bytes.len()));
                self.write(text);
                bytes = rest;
            }
            let Some((&byte, rest)) = bytes.split_first() else { return };
            bytes = rest;
            match byte {
                // A newline ends even an unterminated escape, which could otherwise hide the rest.
                b'\n' => self.end_line(emit),
                _ => self.control(byte),
            }
        }
    }

    pub fn end_line(&mut self, emit: &mut impl FnMut(&str)) {
        let text = String::from_utf8_lossy(&self.line);
        if text.is_ascii() {
            emit(&text);
        } else {
            emit(&text.replace(|c: char| c != '\t' && (c.is_control() || is_hidden(c)), ""));
        }
        self.line.clear();
        self.state = State::Text;
    }

    fn write(&mut self, text: &[u8]) {
        if !text.is_empty() && std::mem::take(&mut self.overwrites) {
            self.line.clear();
        }
        let room = MAX_LINE_BYTES - self.line.len();
        self.line.extend_from_slice(&text[..text.len().min(room)]);
    }

    fn control(&mut self, byte: u8) {
        self.state = match (self.state, byte) {
            (_, ESCAPE) => State::Escape,
            (State::Text, b'\r') | (State::Sequence, b'G') => {
                self.overwrites = true;
                State::Text
            }
            (State::Text, b'\t') => {
                self.write(b"\t");
                State::Text
            }
            (State::Escape, b'[') => State::Sequence,
            (State::Escape, b']' | b'P' | b'X' | b'^' | b'_') => State::Command,
            (State::Escape, b' '..=b'/') | (State::Sequence, b' '..=b'?') => self.state,
            (State::Command, _) if byte != BELL => State::Command,
            _ => State::Text,
        };
    }
}

/// The line without the package name that Turborepo or pnpm puts before a script's output.
pub fn without_task_prefix(line: &str) -> &str {
    let is_task = |word: &str| word.starts_with("test") && word.ends_with(':');
    let Some((first, rest)) = split_word(line) else { return line };
    if first.ends_with(':') {
        let task = first.split_once(':').map_or("", |(_, task)| task);
        return if is_task(task) { rest } else { line };
    }
    match split_word(rest) {
        Some((task, rest)) if first.contains('/') && is_task(task) => rest,
        _ => line,
    }
}

/// `split_once(' ')`, but quicker on short words, which matters since every line comes here.
fn split_word(text: &str) -> Option<(&str, &str)> {
    let space = text.bytes().position(|byte| byte == b' ')?;
    Some((&text[..space], &text[space + 1..]))
}

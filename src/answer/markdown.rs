//! An answer as a flat list of blocks, each with its plain text.

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use std::ops::Range;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Paragraph,
    Heading,
    Item,
    /// Of a table, with `: ` between its cells.
    Row,
    Code,
    Quote,
}

pub struct Block {
    pub kind: Kind,
    /// Without emphasis and links. Inline code keeps its backticks.
    pub text: String,
    /// Where it lies in the source.
    pub range: Range<usize>,
}

impl Block {
    pub fn is_own(&self) -> bool {
        !matches!(self.kind, Kind::Code | Kind::Quote)
    }
}

pub struct Answer<'a> {
    pub source: &'a str,
    pub blocks: Vec<Block>,
}

impl<'a> Answer<'a> {
    pub fn read(source: &'a str) -> Self {
        let source = source.trim_start_matches('\u{feff}').trim();
        let mut reader =
            Reader { source, blocks: Vec::new(), open: Vec::new(), starts_block: true };
        let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
        for (event, range) in Parser::new_ext(source, options).into_offset_iter() {
            reader.take(event, range);
        }
        let mut blocks = reader.blocks;
        blocks.retain(|block| !block.text.trim().is_empty());
        Self { source, blocks }
    }

    /// The speaker's own lines, each with the index of its block.
    pub fn own_lines(&self) -> impl Iterator<Item = (usize, &str)> {
        let own = self.blocks.iter().enumerate().filter(|(_, block)| block.is_own());
        own.flat_map(|(at, block)| block.text.lines().map(move |line| (at, line.trim())))
    }
}

struct Reader<'a> {
    source: &'a str,
    blocks: Vec<Block>,
    /// What each open tag makes of the text inside it. `None` hides it.
    open: Vec<Option<Kind>>,
    starts_block: bool,
}

impl Reader<'_> {
    fn take(&mut self, event: Event, range: Range<usize>) {
        let outer = self.open.last().copied().unwrap_or(Some(Kind::Paragraph));
        match event {
            Event::Start(tag) => {
                self.starts_block |= !is_inline(&tag.to_end());
                let kind = match tag {
                    _ if outer.is_none() || outer == Some(Kind::Quote) => outer,
                    Tag::Strikethrough => None,
                    Tag::BlockQuote(_) => Some(Kind::Quote),
                    Tag::CodeBlock(CodeBlockKind::Fenced(_)) => Some(Kind::Code),
                    // Without a line that introduces it, indentation is only layout.
                    Tag::CodeBlock(_) if self.follows_colon() => Some(Kind::Code),
                    Tag::Heading { .. } => Some(Kind::Heading),
                    Tag::Item => Some(Kind::Item),
                    Tag::TableHead | Tag::TableRow => Some(Kind::Row),
                    _ => outer,
                };
                self.open.push(kind);
            }
            Event::End(tag) => {
                if tag == TagEnd::TableCell && !self.starts_block {
                    self.add(": ", range, outer);
                }
                self.starts_block |= !is_inline(&tag);
                self.open.pop();
            }
            Event::Text(text) => self.add(&text, range, outer),
            Event::Code(code) => self.add(&format!("`{code}`"), range, outer),
            Event::Html(html) if !html.trim_start().starts_with("<!--") => {
                let text = html.split('<').map(|part| part.split_once('>').map_or(part, |it| it.1));
                self.add(&text.collect::<String>(), range, outer)
            }
            // Such as `<API_KEY>`, which is more often a placeholder than markup.
            Event::InlineHtml(tag) if !is_styling(&tag) => self.add(&tag, range, outer),
            Event::SoftBreak | Event::HardBreak => {
                self.add("\n", range.clone(), outer);
                // Markdown takes an unmarked line for part of the quote above it. Its writer does not.
                let next = self.source.get(range.end..).unwrap_or_default();
                if outer == Some(Kind::Quote) && !next.trim_start().starts_with('>') {
                    self.open.last_mut().into_iter().for_each(|it| *it = Some(Kind::Paragraph));
                    self.starts_block = true;
                }
            }
            _ => {}
        }
    }

    fn follows_colon(&self) -> bool {
        self.blocks.last().is_some_and(|block| block.text.trim_end().ends_with([':', '：']))
    }

    fn add(&mut self, text: &str, range: Range<usize>, kind: Option<Kind>) {
        let Some(kind) = kind else { return };
        match self.blocks.last_mut().filter(|_| !self.starts_block) {
            Some(block) => {
                block.text += text;
                block.range.end = block.range.end.max(range.end);
            }
            None => self.blocks.push(Block { kind, text: text.to_owned(), range }),
        }
        self.starts_block = false;
    }
}

fn is_inline(tag: &TagEnd) -> bool {
    use TagEnd::*;
    matches!(tag, Emphasis | Strong | Strikethrough | Link | Image | TableCell)
}

fn is_styling(tag: &str) -> bool {
    const NAMES: &[&str] = &["b", "br", "code", "em", "i", "kbd", "span", "strong", "summary", "u"];
    let name = tag.trim_start_matches(['<', '/']).split([' ', '/', '>']).next().unwrap_or_default();
    NAMES.contains(&name) || name.starts_with("!--")
}

//! YAML as a tree whose scalars know their place. Templates and broken files give as much of a tree as can be had.

use std::borrow::Cow;

use rocready_core::{Flaw, Span};
use saphyr_parser::{Event, Parser, ScalarStyle};

use crate::build::requirements_file::without_comment;
use crate::build::{Word, offset_in};

const MAX_NESTING: usize = 128;
const MAX_INDENT: usize = 256;
/// How many times a file is mended and parsed again.
const MAX_REPAIRS: usize = 16;

pub enum Node {
    Scalar(Scalar),
    List(Vec<Node>),
    Map(Vec<(Scalar, Node)>),
}

pub struct Scalar {
    /// Its span leaves the quotes out.
    pub word: Word,
    pub style: ScalarStyle,
}

impl Node {
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries().iter().find(|(name, _)| name.word.text == key).map(|(_, value)| value)
    }

    pub fn entries(&self) -> &[(Scalar, Self)] {
        if let Self::Map(entries) = self { entries } else { &[] }
    }

    /// The items of a list, or any other node by itself.
    pub fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { std::slice::from_ref(self) }
    }

    pub fn scalar(&self) -> Option<&Scalar> {
        if let Self::Scalar(scalar) = self { Some(scalar) } else { None }
    }

    pub fn text(&self) -> &str {
        self.scalar().map_or("", |scalar| &scalar.word.text)
    }

    pub fn text_of(&self, key: &str) -> &str {
        self.get(key).map_or("", Self::text)
    }
}

/// The text with Helm's and Jinja's actions blanked, or made into variables where they stand for a value.
pub(super) fn without_templates(text: &str) -> Option<String> {
    let mut masked = String::new();
    let mut done = 0;
    for (start, _) in text.match_indices('{') {
        let close = match text.as_bytes().get(start + 1) {
            _ if start < done || text[..start].ends_with('$') => continue,
            Some(b'{') => "}}",
            Some(b'%') => "%}",
            _ => continue,
        };
        let Some(end) = text[start..].find(close).map(|length| start + length + 2) else { break };
        masked.push_str(&text[done..start]);
        let before = masked.bytes().rev().take(MAX_INDENT).find(|byte| !b" \t".contains(byte));
        let starts_line = before.is_none_or(|byte| byte == b'\n');
        let is_value = close == "}}" && (!starts_line || text[end..].starts_with(':'));
        for (index, byte) in text[start..end].bytes().enumerate() {
            masked.push(match byte {
                _ if is_value => ['$', '_'][index.min(1)],
                b'\n' => '\n',
                _ => ' ',
            });
        }
        done = end;
    }
    (done > 0).then(|| masked + &text[done..])
}

/// The documents of a file. After an error, each later line is read by itself.
pub fn parse(text: &str) -> (Vec<Node>, Option<Flaw>) {
    let strict = parse_strictly(text);
    let (mut flaw, mut repaired) = (strict.1.clone(), Cow::Borrowed(text));
    for _ in 0..MAX_REPAIRS {
        let Some(joined) = flaw.and_then(|flaw| join_shallow_line(&repaired, &flaw)) else { break };
        match parse_strictly(&joined) {
            (documents, None) => return (documents, None),
            (_, next) => (flaw, repaired) = (next, Cow::Owned(joined)),
        }
    }
    strict
}

/// The standard wants every line of `[...]` indented, and the programs that read these files do not. This joins the line at
/// fault to the one before it, and keeps every offset.
fn join_shallow_line(text: &str, flaw: &Flaw) -> Option<String> {
    let at = flaw.at.filter(|_| flaw.message.contains("indentation"))?.start as usize;
    let newline = text.get(..at)?.rfind('\n')?;
    let previous = text[..newline].rfind('\n').map_or(0, |end| end + 1);
    let code_end = previous + without_comment(&text[previous..newline]).len();
    Some([&text[..code_end], &" ".repeat(newline + 1 - code_end), &text[newline + 1..]].concat())
}

fn parse_strictly(text: &str) -> (Vec<Node>, Option<Flaw>) {
    // The parser counts characters.
    let starts: Vec<usize> = if text.is_ascii() { Vec::new() } else { text.char_indices().map(|(at, _)| at).collect() };
    let offset = |index: usize| {
        if starts.is_empty() { index.min(text.len()) } else { starts.get(index).copied().unwrap_or(text.len()) }
    };
    // The open collections, each with whether it is a map; the first holds the documents.
    let mut open: Vec<(bool, Vec<Node>)> = vec![(false, Vec::new())];
    let (mut flaw, mut read_to) = (None, 0);
    for event in Parser::new_from_str(text) {
        let (event, span) = match event {
            Ok((event, span)) => (event, Span::new(offset(span.start.index()), offset(span.end.index()))),
            Err(error) => {
                let at = offset(error.marker().index());
                flaw = Some(Flaw::at(Span::new(at, at), format!("not valid YAML: {}", error.info())));
                break;
            }
        };
        let node = match event {
            Event::SequenceStart(..) | Event::MappingStart(..) if open.len() > MAX_NESTING => {
                flaw = Some(Flaw::at(span, format!("values nest more than {MAX_NESTING} deep")));
                break;
            }
            Event::SequenceStart(..) | Event::MappingStart(..) => {
                open.push((matches!(event, Event::MappingStart(..)), Vec::new()));
                continue;
            }
            Event::SequenceEnd | Event::MappingEnd if open.len() > 1 => open.pop().map(close),
            Event::Scalar(value, style, ..) => {
                read_to = span.end as usize;
                Some(Node::Scalar(Scalar {
                    word: Word { span: content(text, span, style), ..Word::literal(&value, 0) },
                    style,
                }))
            }
            // What an alias repeats is judged where it is written.
            Event::Alias(_) => Some(Node::List(Vec::new())),
            _ => None,
        };
        open.last_mut().into_iter().zip(node).for_each(|((_, items), node)| items.push(node));
    }
    let mut documents = Vec::new();
    while let Some((is_map, mut items)) = open.pop() {
        items.append(&mut documents);
        documents = if open.is_empty() { items } else { vec![close((is_map, items))] };
    }
    if flaw.is_some() {
        let line_start = text[..read_to].rfind('\n').map_or(0, |end| end + 1);
        documents.extend(text[line_start..].lines().filter_map(|line| lone_entry(text, line)));
    }
    (documents, flaw)
}

fn content(text: &str, span: Span, style: ScalarStyle) -> Span {
    let written = span.text(text);
    let inner = match style {
        ScalarStyle::SingleQuoted => quoted(written, b'\'', b'\''),
        ScalarStyle::DoubleQuoted => quoted(written, b'"', b'\\'),
        ScalarStyle::Plain => written.trim_end(),
        // The span of a block starts at its `|` or `>`.
        _ => written.split_once('\n').map_or(written, |(_, block)| block).trim_end(),
    };
    Span::of_slice(text, inner)
}

/// What is between the quotes. The parser's span may run on over a comment.
fn quoted(written: &str, quote: u8, escape: u8) -> &str {
    let bytes = written.as_bytes();
    let mut at = 1;
    while let Some(&byte) = bytes.get(at) {
        let escapes = byte == escape && (escape != quote || bytes.get(at + 1) == Some(&quote));
        if byte == quote && !escapes {
            break;
        }
        at += 1 + usize::from(escapes);
    }
    written.get(1..at).unwrap_or(written)
}

fn close((is_map, items): (bool, Vec<Node>)) -> Node {
    if !is_map {
        return Node::List(items);
    }
    let (mut items, mut entries) = (items.into_iter(), Vec::new());
    while let Some((key, value)) = items.next().zip(items.next()) {
        if let Node::Scalar(key) = key {
            entries.push((key, value));
        }
    }
    Node::Map(entries)
}

/// A `key: value` line as a map of its own.
fn lone_entry(text: &str, line: &str) -> Option<Node> {
    let line = without_comment(line).trim_start_matches([' ', '\t', '-']);
    let scalar = |part: &str| {
        let part = part.trim().trim_matches(['"', '\'']);
        Scalar { word: Word::literal(part, offset_in(text, part)), style: ScalarStyle::Plain }
    };
    let (key, value) = line.split_once(": ")?;
    Some(Node::Map(vec![(scalar(key), Node::Scalar(scalar(value)))]))
}

//! Turns text into tokens, and matches their brackets on the way.

use std::ops::Range;

use super::code::{Code, Kind, MacroBody, PADDING, Token};
use super::skip;
use crate::search::{Chunk, WINDOW_BYTES, array_at, between, marks_in_window, name_bytes, one_of};

/// How many unclosed brackets a closing one may pass over to reach its own kind.
const MAX_UNCLOSED: usize = 4;

impl<'a> Code<'a> {
    /// Reads a file. The names and numbers for which `is_noted` holds, and all launches, are listed in [`Code::noted`].
    pub fn new(source: &'a str, is_noted: impl Fn(&[u8]) -> bool) -> Self {
        let mut lexer = Lexer {
            tokens: Vec::with_capacity(source.len() / 4 + 2 * PADDING),
            noted: Vec::new(),
            open: 0,
            open_at_if: Vec::new(),
            defines: Vec::new(),
            is_noted,
        };
        let bytes = source.as_bytes();
        lexer.end_run(0);
        lexer.run(bytes, 0, true);
        let main = PADDING..lexer.end_run(bytes.len());
        let defines = std::mem::take(&mut lexer.defines);
        let macros = defines.into_iter().map(|define| lexer.macro_body(&bytes[..define.end], define.start)).collect();
        Self { source, tokens: lexer.tokens, noted: lexer.noted, main, macros }
    }

    pub fn plain(source: &'a str) -> Self {
        Self::new(source, |_| false)
    }
}

/// What a byte starts. Looking it up leaves the processor one jump to guess for each token.
#[derive(Clone, Copy)]
enum Start {
    Name,
    Number,
    Open,
    Close,
    Separator,
    Operator,
    Other,
}

static STARTS: [Start; 256] = {
    let (mut table, mut byte) = ([Start::Other; 256], 0);
    while byte < 256 {
        table[byte] = match byte as u8 {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' | 0x80.. => Start::Name,
            b'0'..=b'9' => Start::Number,
            b'(' | b'[' | b'{' => Start::Open,
            b')' | b']' | b'}' => Start::Close,
            b',' | b';' => Start::Separator,
            b'"' | b'\'' | b'/' | b'.' | b'#' | b'<' => Start::Other,
            _ => Start::Operator,
        };
        byte += 1;
    }
    table
};

/// A bit for each of the next bytes. With these at hand, the processor works on several tokens at once.
struct Window {
    /// Those that names are made of.
    names: u64,
    /// All but blanks and the later bytes of names.
    starts: u64,
}

impl Window {
    #[inline(always)]
    fn at(bytes: &[u8], at: usize) -> Self {
        let window = array_at(bytes, at);
        let names = marks_in_window(&window, name_bytes);
        let blanks = marks_in_window(&window, |chunk: Chunk| between(chunk, 0, b' ') | one_of(chunk, b"\\"));
        Self { names, starts: !(blanks | names & names << 1) }
    }
}

struct Lexer<F> {
    tokens: Vec<Token>,
    noted: Vec<u32>,
    /// The innermost open bracket, or 0.
    open: u32,
    /// Each branch of an `#if` starts from the brackets that were open before it.
    open_at_if: Vec<u32>,
    /// What follows each `#define`.
    defines: Vec<Range<usize>>,
    is_noted: F,
}

impl<F: Fn(&[u8]) -> bool> Lexer<F> {
    fn run(&mut self, bytes: &[u8], mut base: usize, has_directives: bool) {
        'windows: while base < bytes.len() {
            let Window { names, mut starts } = Window::at(bytes, base);
            while starts != 0 {
                let offset = starts.trailing_zeros() as usize;
                let at = base + offset;
                starts &= starts - 1;
                let end = match STARTS[bytes[at] as usize] {
                    Start::Name if let beyond @ 1.. = !names >> offset => {
                        self.word(Kind::Name, bytes, at, at + beyond.trailing_zeros() as usize);
                        continue;
                    }
                    Start::Separator => {
                        self.push(Kind::Punctuation, at, at + 1);
                        continue;
                    }
                    Start::Open => {
                        self.open_bracket(at);
                        continue;
                    }
                    Start::Close => {
                        self.close_bracket(bytes, at);
                        continue;
                    }
                    Start::Name => self.word(Kind::Name, bytes, at, skip::name(bytes, at + 1)),
                    Start::Number => self.word(Kind::Number, bytes, at, skip::number(bytes, at)),
                    Start::Operator => match self.push(Kind::Punctuation, at, at + operator_length(&bytes[at..])) {
                        end if end == at + 1 => continue,
                        end => end,
                    },
                    Start::Other => self.other(bytes, at, has_directives),
                };
                if end >= base + WINDOW_BYTES {
                    base = end;
                    continue 'windows;
                }
                starts &= u64::MAX << (end - base);
            }
            base += WINDOW_BYTES;
        }
    }

    #[inline(always)]
    fn other(&mut self, bytes: &[u8], at: usize, has_directives: bool) -> usize {
        let next = || bytes.get(at + 1).copied().unwrap_or(0);
        match bytes[at] {
            b'"' => self.push(Kind::String, at, skip::string(bytes, at)),
            b'\'' => self.push(Kind::Character, at, skip::character(bytes, at)),
            b'/' if next() == b'/' => skip::line_comment(bytes, at),
            b'/' if next() == b'*' => skip::block_comment(bytes, at),
            b'.' if next().is_ascii_digit() => self.word(Kind::Number, bytes, at, skip::number(bytes, at + 1)),
            b'#' if has_directives && skip::starts_directive(bytes, at) => self.directive(bytes, at),
            b'<' if let Some(end) = self.chevrons(bytes, at) => {
                self.noted.push(self.tokens.len() as u32);
                self.push(Kind::Launch, at, end)
            }
            _ => self.push(Kind::Punctuation, at, at + operator_length(&bytes[at..])),
        }
    }

    #[inline(always)]
    fn push(&mut self, kind: Kind, start: usize, end: usize) -> usize {
        self.tokens.push(Token { start: start as u32, extent: (end - start) as u32, parent: self.open, kind });
        end
    }

    #[inline(always)]
    fn word(&mut self, kind: Kind, bytes: &[u8], start: usize, end: usize) -> usize {
        if (self.is_noted)(&bytes[start..end]) {
            self.noted.push(self.tokens.len() as u32);
        }
        self.push(kind, start, end)
    }

    #[inline(always)]
    fn open_bracket(&mut self, at: usize) -> usize {
        self.push(Kind::Open, at, at);
        self.open = self.tokens.len() as u32 - 1;
        at + 1
    }

    #[inline(always)]
    fn close_bracket(&mut self, bytes: &[u8], at: usize) -> usize {
        let wanted = if bytes[at] == b')' { b'(' } else { bytes[at] - 2 };
        let index = self.tokens.len() as u32;
        let mut open = self.open;
        for _ in 0..=MAX_UNCLOSED {
            let opener = &mut self.tokens[open as usize];
            if open == 0 {
                break;
            }
            let found = bytes[opener.start as usize];
            if found == wanted {
                opener.extent = index;
                self.open = opener.parent;
                self.tokens.push(Token { start: at as u32, extent: 1, parent: open, kind: Kind::Close });
                return at + 1;
            }
            // A stray `)` must not end a block.
            open = if found == b'{' { 0 } else { opener.parent };
        }
        self.push(Kind::Punctuation, at, at + 1)
    }

    /// The end of `<<<`, which nvcc also takes with blanks inside.
    fn chevrons(&self, bytes: &[u8], first: usize) -> Option<usize> {
        let angle_after = |at: usize| {
            let next = at + 1 + bytes[at + 1..].iter().take_while(|byte| byte.is_ascii_whitespace()).count();
            (bytes.get(next) == Some(&b'<')).then_some(next)
        };
        let end = angle_after(angle_after(first)?)? + 1;
        let before = self.tokens.last()?;
        let callee = bytes.get(before.start as usize..)?;
        let can_be_launched = match before.kind {
            Kind::Name => before.extent != 8 || !callee.starts_with(b"operator"),
            Kind::Close => true,
            _ => callee.starts_with(b">"),
        };
        (can_be_launched && bytes.get(end) != Some(&b'<')).then_some(end)
    }

    fn directive(&mut self, bytes: &[u8], hash: usize) -> usize {
        let end = skip::logical_line(bytes, hash);
        match skip::directive_name(&bytes[..end], hash) {
            (b"define", rest) => self.defines.push(rest..end),
            (b"if" | b"ifdef" | b"ifndef", _) => self.open_at_if.push(self.open),
            (b"else" | b"elif" | b"elifdef" | b"elifndef", _) => {
                self.open = self.open_at_if.last().copied().unwrap_or(self.open);
            }
            (b"endif", _) => drop(self.open_at_if.pop()),
            _ => {}
        }
        end
    }

    /// Lexes `NAME(parameters) body` as a run of its own.
    fn macro_body(&mut self, bytes: &[u8], start: usize) -> MacroBody {
        let name = self.tokens.len();
        self.run(bytes, start, false);
        let end = self.end_run(bytes.len());
        let (first, second) = (self.tokens[name], self.tokens[name + 1]);
        let is_call_like = second.kind == Kind::Open
            && second.start == first.start + first.extent
            && bytes[second.start as usize] == b'(';
        let body = if is_call_like { second.extent as usize + 1 } else { 0 }.max(name + 1).min(end);
        MacroBody { name, parameters: is_call_like.then_some(name + 1), body: body..end }
    }

    /// Parts one run of tokens from the next, and returns where the run ended.
    fn end_run(&mut self, offset: usize) -> usize {
        self.open = 0;
        let end = self.tokens.len();
        self.tokens.extend([Token { start: offset as u32, extent: 0, parent: 0, kind: Kind::End }; PADDING]);
        end
    }
}

#[inline(always)]
fn operator_length(rest: &[u8]) -> usize {
    match rest {
        [_, b' ', ..] => 1,
        [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] | [b'.', b'.', b'.', ..] => 3,
        [b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^' | b'<' | b'>' | b'=' | b'!', b'=', ..] => 2,
        [b'-', b'>', ..] => 2,
        [first @ (b':' | b'<' | b'>' | b'&' | b'|' | b'+' | b'-' | b'#'), second, ..] if first == second => 2,
        _ => 1,
    }
}

//! String literals and shell commands, copied so that offsets in them still point into the file.

use rocready_core::Span;
use ruff_python_ast::visitor::walk_expr;
use ruff_python_ast::{Expr, FStringPart, InterpolatedStringElement, StringFlags};
use ruff_text_size::{Ranged, TextRange};

use super::Walker;
use crate::python::{Sequence, Site, Text, span_of};

/// Fills the place of an interpolation or a variable.
const UNKNOWN_PART: char = '_';

impl<'a> Walker<'a> {
    pub(super) fn string(&mut self, literal: &'a Expr) {
        let wants = |text: &str| self.surroundings.wants_text(text);
        let is_wanted = match literal {
            Expr::StringLiteral(string) => string.value.iter().any(|part| wants(&part.value)),
            Expr::FString(string) => {
                string.value.literals().any(|part| wants(&part.value))
                    || string
                        .value
                        .elements()
                        .filter_map(InterpolatedStringElement::as_literal)
                        .any(|part| wants(&part.value))
            }
            _ => false,
        };
        if is_wanted {
            let mut copy = Padded::of(self.text, literal.range());
            copy.literal(literal);
            let text = Text {
                site: self.site(literal),
                value: copy.finish(),
                keyword: self.role.keyword.map(Into::into),
                inert: self.role.inert,
            };
            self.module.texts.push(text);
        }
        if literal.is_f_string_expr() {
            walk_expr(self, literal);
        }
    }

    /// Notes a list that has just been walked, if it ends near a kept text: a flag, or the value of one.
    pub(super) fn sequence(&mut self, items: &[Expr], appended: Option<Span>) {
        const REACH_OF_A_FLAG: u32 = 200;
        let (Some(first), Some(last)) = (items.first(), self.module.texts.last()) else { return };
        let is_flag = last.value.trim_start().starts_with('-') || last.value.contains("arch=");
        let distance = u32::from(first.start()).saturating_sub(last.site.span.end);
        if distance == 0 || (is_flag && appended.is_some() && distance < REACH_OF_A_FLAG) {
            self.module
                .sequences
                .push(Sequence { items: items.iter().map(|item| span_of(item.range())).collect(), appended });
        }
    }

    /// The first argument of `subprocess.run` and its kin: shell text, or a list of words.
    pub(super) fn command(&mut self, mut command: &'a Expr) {
        loop {
            command = match command {
                Expr::BinOp(joined) => &joined.left,
                // `shlex.split("...")`, `"...".split()`, `"...".format(...)`.
                Expr::Call(call) => match (call.func.as_attribute_expr(), call.arguments.args.first()) {
                    (Some(method), _) if method.value.is_string_literal_expr() || method.value.is_f_string_expr() => {
                        &method.value
                    }
                    (Some(method), Some(text)) if method.attr.as_str() == "split" => text,
                    _ => return,
                },
                _ => break,
            }
        }
        let words = match command {
            Expr::List(list) => list.elts.as_slice(),
            Expr::Tuple(tuple) => tuple.elts.as_slice(),
            Expr::StringLiteral(_) | Expr::FString(_) => std::slice::from_ref(command),
            _ => return,
        };
        let mut copy = Padded::of(self.text, command.range());
        for word in words {
            match word {
                Expr::StringLiteral(_) | Expr::FString(_) => copy.literal(word),
                _ if &self.text[word.range()] == "sys.executable" => copy.put(word.range(), "python"),
                _ => copy.unknown(word.range()),
            }
        }
        let mut script = copy.finish();
        if !command.is_string_literal_expr() && !command.is_f_string_expr() {
            // Each item is one word, whatever it holds.
            script = script.replace(['<', '>', '|', '&', ';', '(', ')', '#', '\n'], "=").into();
        }
        let site = self.site(command);
        self.module.scripts.push(Text::verbatim(site, &script));
    }

    /// The `!command` or `%magic` line of a notebook that a number stands in for, if it does.
    pub(super) fn escape_command(&mut self, number: &impl Ranged) {
        let Ok(index) = self.escapes.binary_search_by_key(&number.start().into(), |escape| escape.start) else {
            return;
        };
        let (span, written) = (self.escapes[index], self.escapes[index].text(self.text));
        let command = written.trim_start_matches(['!', '%']);
        if written.starts_with('!')
            || ["pip", "conda", "mamba", "uv", "env "].iter().any(|magic| command.starts_with(magic))
        {
            let site = Site { span, ..self.site(number) };
            self.module
                .scripts
                .push(Text::verbatim(site, &format!("{}{command}", " ".repeat(written.len() - command.len()))));
        }
    }
}

/// A stretch of the file, blank but for the content of the literals that are put into it.
struct Padded<'a> {
    file: &'a str,
    range: TextRange,
    text: String,
}

impl<'a> Padded<'a> {
    fn of(file: &'a str, range: TextRange) -> Self {
        Self { file, range, text: String::with_capacity(range.len().into()) }
    }

    fn literal(&mut self, literal: &Expr) {
        match literal {
            Expr::StringLiteral(string) => string
                .value
                .iter()
                .for_each(|part| self.content(part.content_range(), part.flags.prefix().is_raw(), false)),
            Expr::FString(string) => string.value.iter().for_each(|part| self.format_part(part)),
            _ => {}
        }
    }

    fn format_part(&mut self, part: &FStringPart) {
        match part {
            FStringPart::Literal(part) => self.content(part.content_range(), part.flags.prefix().is_raw(), false),
            FStringPart::FString(string) => {
                for element in &string.elements {
                    match element {
                        InterpolatedStringElement::Literal(text) => {
                            self.content(text.range(), StringFlags::prefix(string.flags).is_raw(), true)
                        }
                        InterpolatedStringElement::Interpolation(hole) => self.unknown(hole.range()),
                    }
                }
            }
        }
    }

    /// Each escape becomes a blank and its character, and so keeps its length.
    fn content(&mut self, range: TextRange, is_raw: bool, is_format: bool) {
        self.put(range, "");
        let mut characters = self.file.get(std::ops::Range::<usize>::from(range)).unwrap_or("").chars().peekable();
        while let Some(character) = characters.next() {
            let resolved = match (character, characters.peek()) {
                ('\\', Some('n')) if !is_raw => " \n",
                ('\\', Some('t' | 'r' | '\n')) if !is_raw => "  ",
                ('\\', Some('"')) if !is_raw => " \"",
                ('\\', Some('\'')) if !is_raw => " '",
                ('\\', Some('\\')) if !is_raw => " \\",
                ('{', Some('{')) if is_format => " {",
                ('}', Some('}')) if is_format => " }",
                _ => {
                    self.text.push(character);
                    continue;
                }
            };
            characters.next();
            self.text += resolved;
        }
    }

    fn unknown(&mut self, range: TextRange) {
        self.put(range, &UNKNOWN_PART.to_string().repeat(range.len().into()));
    }

    fn put(&mut self, at: TextRange, text: &str) {
        let offset = usize::from(at.start()).saturating_sub(self.range.start().into());
        self.text.extend(std::iter::repeat_n(' ', offset.saturating_sub(self.text.len())));
        self.text += text;
    }

    fn finish(self) -> Box<str> {
        self.text.into()
    }
}

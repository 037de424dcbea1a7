//! Blanks, quotes, expansions, redirections and here-documents.

use rocready_core::Span;

use super::{Dialect, Heredoc, Shell};
use crate::build::word::Expansion;
use crate::build::{PartKind, Word, switches};
use crate::guard::Term;

/// How far to look for the end of `((`, which may also open two subshells.
const MAX_ARITHMETIC_BYTES: usize = 1024;

impl Shell<'_> {
    pub(super) fn skip_blanks(&mut self) {
        while self.eat(" ") || self.eat("\t") || self.eat("\\\n") {}
        if self.rest().starts_with('#') {
            self.at += self.rest().find('\n').unwrap_or(self.rest().len());
        }
    }

    pub(super) fn skip_lines(&mut self) {
        self.skip_blanks();
        while self.eat("\n") {
            std::mem::take(&mut self.heredocs).into_iter().for_each(|heredoc| self.heredoc_body(heredoc));
            self.skip_blanks();
        }
    }

    fn heredoc_body(&mut self, heredoc: Heredoc) {
        let (start, mut end) = (self.at, self.text.len());
        for line in self.rest().split_inclusive('\n') {
            self.at += line.len();
            if line.trim() == heredoc.end {
                end = self.at - line.len();
                break;
            }
        }
        if heredoc.is_script {
            self.inner_script(start, end);
        }
    }

    /// Skips `(( ... ))`, if that is what comes next.
    pub(super) fn skip_arithmetic(&mut self) -> bool {
        let mut depth = 0;
        let closes = |byte: u8| {
            depth += i32::from(byte == b'(') - i32::from(byte == b')');
            depth == 0
        };
        let end = self.rest().bytes().take(MAX_ARITHMETIC_BYTES).position(closes);
        end.filter(|&end| self.rest()[..end].ends_with(')')).map(|end| self.at += end + 1).is_some()
    }

    /// Skips one redirection, and says whether it throws the standard output away.
    pub(super) fn redirection(&mut self) -> Option<bool> {
        self.skip_blanks();
        let rest = self.rest();
        let descriptor = rest.bytes().take(2).take_while(|byte| byte.is_ascii_digit()).count();
        let operators = ["<<<", "<<-", "<<", "&>>", "&>", ">>", ">&", "<&", ">|", "<>", ">", "<"];
        let operator = operators.into_iter().find(|operator| rest[descriptor..].starts_with(operator))?;
        if rest[descriptor + 1..].starts_with('(') {
            return None;
        }
        self.at += descriptor + operator.len();
        self.skip_blanks();
        let target = self.word();
        let silences = operator.contains('>') && !rest.starts_with('2') && target.text == "/dev/null";
        if matches!(operator, "<<" | "<<-") {
            self.heredocs.push(Heredoc { end: target.text, is_script: false });
        }
        Some(silences)
    }

    /// The words before one of the characters in `ends`, as one value.
    pub(super) fn words_until(&mut self, ends: &str) -> Word {
        let mut all = Word::literal("", self.base + self.at);
        loop {
            if ends.contains('\n') {
                self.skip_blanks()
            } else {
                self.skip_lines()
            }
            let before = self.at;
            if !self.rest().starts_with(|c| ends.contains(c)) {
                self.extend_word(&mut all);
            }
            if self.at == before {
                return all;
            }
            all.push_text(" ");
        }
    }

    pub(in crate::build) fn word(&mut self) -> Word {
        let mut word = Word::literal("", self.base + self.at);
        self.extend_word(&mut word);
        word
    }

    /// All of the text as one word, with its variables expanded.
    pub(in crate::build) fn whole_word(&mut self) -> Word {
        let mut word = Word::literal("", self.base);
        self.expanded_until(&mut word, b'\0');
        Word { span: Span::new(self.base, self.base + self.text.len()), ..word }
    }

    /// The text as blank-separated words, each `NAME=value` as its name and value.
    pub(in crate::build) fn settings(&mut self) -> Vec<(Word, Option<Word>)> {
        let mut found = Vec::new();
        loop {
            self.skip_lines();
            let (before, name) = (self.at, self.assigned_name());
            let word = self.word();
            if self.at == before {
                return found;
            }
            found.push(name.map_or((word.clone(), None), |(name, _)| (name, Some(word))));
        }
    }

    /// Takes `NAME=` or `NAME+=`, and says whether it appends.
    pub(super) fn assigned_name(&mut self) -> Option<(Word, bool)> {
        let name = &self.rest()[..name_length(self.rest())];
        let operator = ["=", "+="].into_iter().find(|operator| self.rest()[name.len()..].starts_with(operator))?;
        let word = (!name.is_empty()).then(|| Word::literal(name, self.base + self.at))?;
        self.at += name.len() + operator.len();
        Some((word, operator == "+="))
    }

    fn extend_word(&mut self, word: &mut Word) {
        loop {
            self.take_text(word, |byte| b" \t\n;&|()<>'\"\\$`".contains(&byte));
            let (start, rest) = (self.at, self.rest());
            match rest.bytes().next() {
                Some(b'\'') => {
                    self.at += 1;
                    self.take_text(word, |byte| byte == b'\'');
                    self.close_quote(word, "'", start);
                }
                Some(b'"') => {
                    self.at += 1;
                    self.expanded_until(word, b'"');
                    self.close_quote(word, "\"", start);
                }
                Some(b'\\' | b'$' | b'`') => self.special(word),
                Some(b'<' | b'>') if rest[1..].starts_with('(') => {
                    self.at += 2;
                    self.substitution(word);
                }
                // A pattern such as `@(a|b)`, or an array that is passed as an argument.
                Some(b'(') if word.text.ends_with(['@', '!', '+', '*', '?', '=']) => {
                    self.take_text(word, |byte| byte == b')');
                    self.eat(")");
                }
                _ => break,
            }
        }
        word.span.end =
            (self.base + self.text[..self.at].trim_end_matches("\\\n").len()).max(word.span.start as usize) as u32;
    }

    fn take_text(&mut self, word: &mut Word, ends: impl Fn(u8) -> bool) {
        let rest = self.rest();
        let length = rest.bytes().position(ends).unwrap_or(rest.len());
        word.push_text(&rest[..length]);
        self.at += length;
    }

    fn close_quote(&mut self, word: &mut Word, quote: &str, start: usize) {
        word.quoted = true;
        if !self.eat(quote) {
            self.flaw(start, "this quote is never closed");
        }
    }

    fn expanded_until(&mut self, word: &mut Word, end: u8) {
        loop {
            self.take_text(word, |byte| byte == end || b"\\$`".contains(&byte));
            if self.rest().bytes().next().is_none_or(|byte| byte == end) {
                return;
            }
            if self.rest().starts_with("$'") {
                self.at += 1;
            } else if end == b'\0' && self.dialect == Dialect::Recipe && self.eat("\\\n") {
                // Make joins the lines of a value with a blank, where the shell puts nothing.
                word.push_text(" ");
            } else {
                self.special(word);
            }
        }
    }

    /// A backslash, a dollar sign or a backquote, and what belongs to it.
    fn special(&mut self, word: &mut Word) {
        if self.eat("\\") {
            let escaped = &self.rest()[..self.rest().chars().next().map_or(0, char::len_utf8)];
            self.at += escaped.len();
            word.push_text(escaped.trim_matches('\n'));
        } else if self.eat("`") {
            let end = self.rest().find('`').map_or(self.text.len(), |length| self.at + length);
            self.inner_script(self.at, end);
            self.at = (end + 1).min(self.text.len());
            word.push_variable("_", Expansion::unknown("_"));
        } else {
            self.at += 1;
            let is_make = self.dialect == Dialect::Recipe && !self.eat("$");
            self.nested(|shell| if is_make { shell.make_expansion(word) } else { shell.expansion(word) });
        }
    }

    /// What follows a `$`.
    fn expansion(&mut self, word: &mut Word) {
        if self.rest().starts_with("((") && self.skip_arithmetic() {
            word.push_variable("_", Expansion::unknown("_"));
        } else if self.eat("(") {
            self.substitution(word);
        } else if self.eat("{{") {
            // An expression of GitHub Actions.
            let expression = self.rest().split("}}").next().unwrap_or("");
            self.at = (self.at + expression.len() + 2).min(self.text.len());
            let name = expression.trim().trim_start_matches("env.");
            self.out.push_variable(word, if name.contains([' ', '}']) { "_" } else { name });
        } else if self.eat("{") {
            self.braced(word);
        } else if self.eat("'") {
            while !self.rest().is_empty() && !self.eat("'") {
                self.take_text(word, |byte| b"'\\".contains(&byte));
                let _ = self.eat("\\'") || self.eat("\\\\") || self.eat("\\");
            }
        } else {
            let is_special = self.rest().starts_with(['@', '*', '#', '?', '$', '!']);
            let name = &self.rest()[..if is_special { 1 } else { name_length(self.rest()) }];
            self.at += name.len();
            if name.is_empty() { word.push_text("$") } else { self.out.push_variable(word, name) }
        }
    }

    /// `${NAME}`, `${NAME:-default}` and their kin, from after the brace.
    fn braced(&mut self, word: &mut Word) {
        let name = &self.rest()[..name_length(self.rest())];
        self.at += name.len();
        let _ = self.eat("[@]") || self.eat("[*]") || self.eat(",,") || self.eat("^^");
        let operator = [":-", ":=", "-", "="].into_iter().find(|operator| self.eat(operator));
        let mut operand = Word::default();
        while !self.rest().is_empty() && !self.eat("}") {
            self.take_text(&mut operand, |byte| b"}\\$`\"'".contains(&byte));
            if self.rest().starts_with(['\\', '$', '`']) {
                self.special(&mut operand);
            } else {
                let _ = self.eat("\"") || self.eat("'");
            }
        }
        let value = match self.out.variable(name) {
            Some(value) if operator.is_some() || operand.text.is_empty() => value,
            None if operator.is_some() => operand.value().overridable(),
            _ => Expansion::unknown(name),
        };
        if operator == Some(":=") {
            self.out.assign(name, value.clone());
        }
        word.push_variable(name, value);
    }

    /// `$(commands)`, from after the bracket. Its output is empty where it looks for a program that is missing.
    fn substitution(&mut self, word: &mut Word) {
        let status = self.nested(Self::subshell).filter(|status| status.is_test);
        let exact = status.map_or(Term::UNKNOWN, |status| output_if(status.term));
        word.push_variable("_", Expansion { exact, ..Expansion::unknown("_") });
    }

    /// What follows a `$` that belongs to Make.
    fn make_expansion(&mut self, word: &mut Word) {
        let close = match self.rest().chars().next() {
            Some('(') => b')',
            Some('{') => b'}',
            other => {
                self.at += other.map_or(0, char::len_utf8);
                return word.push_variable("_", Expansion::unknown("_"));
            }
        };
        self.at += 1;
        if close == b')' && self.eat("shell ") {
            self.substitution(word);
            // A build that looks for nvcc has CUDA as its one GPU path, unless it has another for ROCm.
            if let Some(expansion) = word.expansion.as_mut().filter(|_| self.probe.is_some()) {
                expansion.exact = output_if(switches::cuda_switch(Term::UNKNOWN));
            }
            return;
        }
        let (mut inner, mut depth) = (Word::default(), 0_u32);
        loop {
            self.take_text(&mut inner, |byte| byte == close || b"$(".contains(&byte));
            match self.rest().bytes().next() {
                Some(b'$') => self.special(&mut inner),
                Some(byte) => {
                    self.at += 1;
                    if byte == close && depth == 0 {
                        break;
                    }
                    depth = if byte == close { depth - 1 } else { depth + u32::from(close == b')') };
                }
                None => break,
            }
        }
        self.make_reference(word, &inner);
    }

    fn make_reference(&mut self, word: &mut Word, inner: &Word) {
        match inner.text.split_once(' ') {
            None => {
                let name = inner.text.split(':').next().unwrap_or("");
                self.out.link(PartKind::Variable, name);
                self.out.push_variable(word, if name.contains('$') { "_" } else { name });
            }
            Some(("wildcard", path)) => {
                let exact = output_if(switches::build_finds(path.trim()));
                word.push_variable("_", Expansion { exact, ..Expansion::unknown("_") });
            }
            Some(("strip", argument)) if let Some(name) = Word::literal(argument.trim(), 0).variable() => {
                self.out.push_variable(word, name);
            }
            Some(_) => word.push_variable("_", Expansion::unknown("_")),
        }
    }

    /// The NVIDIA program that the text looked for.
    pub(in crate::build) fn probed(&self) -> Option<Word> {
        self.probe.clone()
    }
}

/// The output of a search: some path where `found` holds, and else nothing.
fn output_if(found: Term) -> Term {
    if found.is_unknown() { found } else { found.choose(Term::text("/found"), Term::text("")) }
}

fn name_length(text: &str) -> usize {
    text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count()
}

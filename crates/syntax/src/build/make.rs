//! GNU Makefiles: conditionals, variables, rules and their recipes.

use std::cell::OnceCell;

use rocready_core::Reach;
use rustc_hash::FxHashMap;

use super::shell::{Dialect, Shell};
use super::switches::{self, equals, is_set};
use super::writer::{Branches, Writer};
use super::{Kind, Link, PartKind, Vendor, Word, continued_lines, is_one_of, offset_in, reach_of_name};
use crate::guard::{Term, Value, words};

struct Reader<'a> {
    out: &'a mut Writer,
    text: &'a str,
    /// The open conditionals, each with its offset.
    conditionals: Vec<(usize, Branches)>,
    /// The part of the rule or `define` whose commands come next.
    recipe: Option<usize>,
    in_define: bool,
    defaults: OnceCell<FxHashMap<&'a str, &'a str>>,
}

pub(super) fn read(out: &mut Writer, text: &str) {
    let mut reader =
        Reader { out, text, conditionals: Vec::new(), recipe: None, in_define: false, defaults: OnceCell::new() };
    continued_lines(text).for_each(|(_, line)| reader.line(line));
    if let Some((start, _)) = reader.conditionals.first() {
        reader.out.flaw(*start, "the `endif` for this is missing");
    }
}

/// The first value of each variable. Nothing where a condition of the project's own names AMD.
fn defaults_without_amd(text: &str) -> FxHashMap<&str, &str> {
    let mut defaults = FxHashMap::default();
    for line in text.lines().filter(|line| !line.starts_with('\t')).map(str::trim) {
        if line.starts_with("if") || line.starts_with("else") {
            if !line.contains("$(USE_HIP)") && words(line).any(|word| Vendor::of_name(word) == Some(Vendor::Rocm)) {
                return FxHashMap::default();
            }
        } else if let Some((name, value)) = line.split_once('=') {
            defaults
                .entry(name.trim_end_matches([':', '?', ' ', '\t']))
                .or_insert(value.split('#').next().unwrap_or(value).trim());
        }
    }
    defaults
}

fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_at(text.find([' ', '\t', '(']).unwrap_or(text.len()));
    (word, rest.trim_start())
}

/// The first of `wanted` that is outside every `$(...)`.
fn find_outside(text: &str, wanted: &[u8]) -> Option<usize> {
    let mut depth = 0;
    text.bytes().position(|byte| {
        depth += i32::from(b"({".contains(&byte)) - i32::from(b")}".contains(&byte));
        depth == 0 && wanted.contains(&byte)
    })
}

/// The two sides of the assignment in `$(foreach item,$(LIST),$(eval NAME += value))`.
fn evaluated_assignment(code: &str) -> Option<(&str, &str)> {
    let inside = &code[code.find("$(eval ")? + "$(eval".len()..];
    let mut depth = 0;
    let end = inside.bytes().position(|byte| {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        depth < 0
    })?;
    let at = find_outside(&inside[..end], b"=")?;
    Some((inside[..at].trim_start().trim_end_matches(':'), &inside[at + 1..end]))
}

impl<'a> Reader<'a> {
    fn shell(&mut self, part: &'a str) -> Shell<'_> {
        Shell::new(self.out, part, offset_in(self.text, part), Dialect::Recipe)
    }

    fn word(&mut self, part: &'a str) -> Word {
        self.shell(part.trim()).whole_word()
    }

    fn line(&mut self, line: &'a str) {
        if self.in_define && line.trim() == "endef" {
            (self.in_define, self.recipe) = (false, None);
            return;
        }
        if let Some(part) = self.recipe.filter(|_| self.in_define || line.starts_with('\t')) {
            return self.commands(part, line);
        }
        let comment = line.match_indices('#').map(|(at, _)| at).find(|&at| !line[..at].ends_with('\\'));
        let mut code = line[..comment.unwrap_or(line.len())].trim();
        while is_one_of(first_word(code).0, "export override private") {
            code = first_word(code).1;
        }
        let (keyword, rest) = first_word(code);
        match keyword {
            "ifeq" | "ifneq" | "ifdef" | "ifndef" => {
                let mut branches = Branches::NONE;
                let condition = self.condition(code);
                self.out.enter(branches.next(condition));
                self.conditionals.push((offset_in(self.text, code), branches));
            }
            "else" | "endif" => self.close_branch(code),
            "include" | "-include" | "sinclude" => {
                for file in rest.split_whitespace() {
                    let file = self.word(file);
                    self.out.add(Kind::Link(Link::Include(file)));
                }
            }
            "define" => {
                self.recipe = Some(self.out.part_named(PartKind::Variable, first_word(rest).0, Reach::Required));
                self.in_define = true;
            }
            _ if code.starts_with("$(error ") && !self.out.is_testing_for_nvidia() => self.out.fail(),
            _ => self.statement(line, code),
        }
    }

    fn close_branch(&mut self, code: &'a str) {
        let (keyword, rest) = first_word(code);
        let Some((start, mut branches)) = self.conditionals.pop() else {
            return self.out.flaw(offset_in(self.text, code), format!("`{keyword}` closes nothing"));
        };
        self.out.leave();
        if keyword == "else" {
            let condition = if rest.is_empty() { Term::TRUE } else { self.condition(rest) };
            self.out.enter(branches.next(condition));
            self.conditionals.push((start, branches));
        }
    }

    /// Whether `($(VENDOR),nvidia)` holds with the file's own setting, in a file that has no branch for AMD to choose.
    fn picks_cuda_by_default(&self, comparison: &str) -> bool {
        let [name, value] = comparison
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .filter(|word| !word.is_empty())
            .collect::<Vec<_>>()[..]
        else {
            return false;
        };
        let is_about_cuda = [name, value].iter().any(|word| Vendor::of_name(word) == Some(Vendor::Cuda));
        is_about_cuda && self.defaults.get_or_init(|| defaults_without_amd(self.text)).get(name) == Some(&value)
    }

    fn condition(&mut self, code: &'a str) -> Term {
        let (keyword, rest) = first_word(code);
        // What a condition runs or reads is only tested.
        let first_fact = self.out.file.facts.len();
        let holds = if keyword.ends_with("def") {
            let mut variable = Word::default();
            self.out.push_variable(&mut variable, rest);
            // A variable that the file never sets is one for the user to pass.
            if let Some(value) = variable.expansion.as_mut().filter(|_| !self.out.is_assigned(rest)) {
                value.exact = switches::by_default(Term::text(""));
            }
            is_set(&variable)
        } else {
            let comparison = self.comparison(rest).unwrap_or(Term::UNKNOWN);
            if self.picks_cuda_by_default(rest) { Term::Value(Value::Bool(true)) } else { comparison }
        };
        self.out.file.facts.truncate(first_fact);
        if keyword.starts_with("ifn") { !holds } else { holds }
    }

    fn comparison(&mut self, operands: &'a str) -> Option<Term> {
        let (a, b) = match operands.strip_prefix('(').and_then(|inner| inner.strip_suffix(')')) {
            Some(inner) => find_outside(inner, b",").map(|comma| (&inner[..comma], &inner[comma + 1..]))?,
            None => operands.split_once(' ')?,
        };
        let [a, b] = [a, b].map(|side| side.trim().trim_matches(['"', '\'']));
        // `$(findstring hip,$(BACKEND))` is empty unless it finds its text.
        let search =
            |side: &'a str| side.strip_prefix("$(findstring ").or(side.strip_prefix("$(filter "))?.split_once(',');
        if let Some(((wanted, within), other)) = search(a).zip(Some(b)).or(search(b).zip(Some(a))) {
            let found = self.search(wanted, within.strip_suffix(')')?);
            return Some(if other.is_empty() { !found } else { found });
        }
        Some(equals(&self.word(a), &self.word(b)))
    }

    /// Whether a variable has one of the listed values. Either may come first.
    fn search(&mut self, wanted: &'a str, within: &'a str) -> Term {
        let (variable, listed) = if wanted.contains('$') { (wanted, within) } else { (within, wanted) };
        let variable = self.word(variable);
        if listed.contains('$') || variable.is_literal() {
            return Term::UNKNOWN;
        }
        Term::any(listed.split_whitespace().map(|text| equals(&variable, &Word::literal(&format!("{text}*"), 0))))
    }

    /// An assignment, a rule, or a call of a function.
    fn statement(&mut self, line: &'a str, code: &'a str) {
        let Some(at) = find_outside(code, b"=:") else {
            // Editors turn the tab of a recipe into blanks.
            return match self.recipe.filter(|_| line.starts_with(' ')) {
                Some(part) => self.commands(part, code),
                None if let Some((left, right)) = evaluated_assignment(code) => self.assignment(left, right),
                None => drop(self.word(code)),
            };
        };
        match code[at..].trim_start_matches(':').strip_prefix('=') {
            Some(value) => {
                self.recipe = None;
                self.assignment(&code[..at], value);
            }
            None => self.rule(&code[..at], code[at..].trim_start_matches(':')),
        }
    }

    fn assignment(&mut self, left: &'a str, right: &'a str) {
        let name = left.trim_end_matches(['?', '+', '!']).trim();
        let outer = self.out.part;
        if outer == 0 {
            self.out.part = self.out.part_named(PartKind::Variable, name, Reach::Required);
        }
        let mut shell = self.shell(right.trim());
        let (value, probe) = (shell.whole_word(), shell.probed());
        let kept = match left.bytes().last() {
            Some(b'+') => self.out.append(name, value.value()),
            Some(b'?') if self.out.is_assigned(name) => {
                // It takes effect only where no earlier assignment did, which a condition may have decided.
                switches::cuda_switch(Term::TRUE)
            }
            _ if value.is_literal() => self.out.assign(name, value.value().overridable()),
            _ => self.out.assign(name, value.value()),
        };
        self.out.enter(kept);
        self.sources(right);
        if let Some(probe) = probe.filter(|probe| probe.text.ends_with("nvcc")) {
            self.out.add_if(switches::cuda_switch(Term::TRUE), Kind::Demand(probe));
        }
        self.out.add(Kind::Assignment { name: Word::literal(name, offset_in(self.text, name)), value });
        self.out.leave();
        self.out.part = outer;
    }

    fn rule(&mut self, targets: &'a str, rest: &'a str) {
        let name = targets.split_whitespace().next().unwrap_or("");
        if name.starts_with('.') && name.bytes().skip(1).all(|byte| byte.is_ascii_uppercase() || byte == b'_') {
            self.recipe = None;
            return;
        }
        let part = self.out.part_named(PartKind::Target, name, reach_of_name(name, Reach::Required));
        let (prerequisites, command) = rest.split_at(find_outside(rest, b";").unwrap_or(rest.len()));
        self.recipe = Some(part);
        self.out.part = part;
        if let Some(at) = find_outside(prerequisites, b"=") {
            self.assignment(prerequisites[..at].trim_end_matches(':'), &prerequisites[at + 1..]);
        } else {
            self.word(prerequisites);
            // A pattern rule compiles its first prerequisite. The others are what that one includes.
            self.sources(
                prerequisites.split_whitespace().next().filter(|first| first.contains('%')).unwrap_or(prerequisites),
            );
            for prerequisite in prerequisites.split_whitespace() {
                self.out.link(PartKind::Target, prerequisite.trim_end_matches('\\'));
            }
        }
        self.commands(part, command);
    }

    fn commands(&mut self, part: usize, line: &'a str) {
        self.out.part = part;
        let command = line.trim_start_matches([' ', '\t', '@', '+', '-', ';']);
        let first_fact = self.out.file.facts.len();
        self.shell(command).script();
        // Make goes on after a command that starts with a dash.
        if line[..line.len() - command.len()].contains('-') {
            self.out.mark_tested(first_fact);
        }
        if !command.starts_with(['#']) && !is_one_of(first_word(command).0, "echo rm cp clang-format") {
            self.sources(command);
        }
        self.out.part = 0;
    }

    fn sources(&mut self, text: &str) {
        let words = text.split([' ', '\t', '\n', ',']).map(|word| word.trim_end_matches('\\'));
        for word in words.filter(|word| word.contains(".c") || word.contains(".hip")) {
            let unopened = word.matches(')').count().saturating_sub(word.matches('(').count());
            let word = word.get(..word.len() - unopened).unwrap_or(word);
            Word::source_pattern(word).into_iter().for_each(|pattern| self.out.add(Kind::Source(pattern)));
        }
    }
}

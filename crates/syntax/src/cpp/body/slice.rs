//! A backward slice of a function's tokens: the statements that a caller asks about, and those that they depend on.
//!
//! Generated kernels have thousands of statements that only move numbers, and parsing is spared those. Dependence is
//! judged by variable and without regard to order, so a slice may hold too much but never too little. See Weiser, "Program
//! Slicing" (1981).

use rustc_hash::FxHashMap;

use super::words::{WordId, Words};
use crate::cpp::{Code, Kind, Tokens, integer, names_in, size_of_type};

/// How deep statements, and macros within macros, may nest in a body that is sliced.
const MAX_NESTING: usize = 200;
const MAX_MACRO_NESTING: usize = 8;

/// What must be known of the names in a statement.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    #[default]
    Nothing,
    Types,
    Values,
}

/// What a caller asks about. Returns, loops that do not count, launches and shifts that may go far are always in a slice.
pub trait Criterion {
    /// For a statement that has this word.
    fn need(&self, word: &str) -> Need;
    /// For a statement with this text of inline assembly.
    fn need_of_assembly(&self, text: &str) -> Need;
    /// Whether a call of this name may assign to an argument.
    fn takes_references(&self, function: &str) -> bool;
    /// The argument that a call of this name only hands on, so that it matters only where the result does.
    fn passed_through(&self, function: &str) -> Option<usize>;
}

/// The stretches that are not in the slice, in order. None where the body's form allows no slice.
pub(super) fn dropped<'a>(
    code: &Code<'a>,
    word_at: &[WordId],
    start: u32,
    dead: &[Tokens],
    criterion: &dyn Criterion,
    words: &mut Words<'a>,
) -> Option<Vec<Tokens>> {
    let (names, writes, pending, scope, declaring, in_macros) = Default::default();
    let (name_at, in_scope) = (vec![0; word_at.len()], vec![None; words.count()]);
    let statements = Vec::with_capacity(code.main.len() / 8);
    let mut slicer = Slicer {
        code,
        word_at,
        start,
        dead,
        criterion,
        words,
        names,
        name_at,
        in_scope,
        scope,
        declaring,
        in_macros,
        statements,
        writes,
        pending,
    };
    // The first name stands for the keywords of `if`s and loops, which are not read.
    slicer.names.push(Name::default());
    slicer.block(code.main.clone(), None, 0)?;

    slicer.close();
    let statements = &slicer.statements;
    let is_kept = |statement: &Statement| statement.need > Need::Nothing;
    let is_outermost = |statement: &&Statement| statement.parent.is_none_or(|parent| is_kept(&statements[parent]));
    let dropped = statements.iter().filter(|statement| !is_kept(statement)).filter(is_outermost);
    Some(dropped.map(|statement| statement.start..statement.end).collect())
}

struct Statement {
    start: usize,
    /// The end of its own tokens, and of those with the statements that it governs.
    own_end: usize,
    end: usize,
    parent: Option<usize>,
    /// The statements that must stay for an `if` or a loop to read as it did.
    governed: [Option<usize>; 2],
    /// For a loop, its last `break` or `continue`. For one of those, the one before it.
    jump: Option<usize>,
    need: Need,
}

/// A variable of a built-in type, or else all that a word stands for.
#[derive(Default)]
struct Name {
    word: WordId,
    /// What a statement with this word needs, and what is needed of a variable of this name.
    asks: Need,
    need: Need,
    /// For a macro, the names in its body. For a variable that its own declaration uses, the one that it hides.
    expands_to: Vec<usize>,
    last_write: Option<usize>,
}

/// A statement that declares a name or may assign to it, and the one before it that does.
struct Write {
    statement: usize,
    is_declaration: bool,
    earlier: Option<usize>,
}

enum Work {
    Statement(usize, Need),
    Names(Tokens, Need),
    Name(usize, Need),
}

struct Slicer<'a, 's> {
    code: &'s Code<'a>,
    /// Where the code starts in its file.
    start: u32,
    /// What an `#if` leaves out, in order.
    dead: &'s [Tokens],
    criterion: &'s dyn Criterion,
    words: &'s mut Words<'a>,
    word_at: &'s [WordId],
    names: Vec<Name>,
    /// For each token that is a name, its index among the names.
    name_at: Vec<u32>,
    /// For each word, the name that it has here.
    in_scope: Vec<Option<u32>>,
    /// The variables in scope, each with the name that it hides.
    scope: Vec<(WordId, u32)>,
    /// The variable whose declaration is being read, and the name that it hides.
    declaring: Option<(usize, usize)>,
    /// For each word in a macro's body, a name that stands for every variable of that spelling.
    in_macros: FxHashMap<WordId, usize>,
    statements: Vec<Statement>,
    writes: Vec<Write>,
    pending: Vec<Work>,
}

impl<'a> Slicer<'a, '_> {
    fn block(&mut self, tokens: Tokens, parent: Option<usize>, depth: usize) -> Option<()> {
        let mut at = tokens.start;
        while at < tokens.end {
            at = self.past_dead(at..tokens.end)?;
            if at < tokens.end {
                at = self.statement(at..tokens.end, parent, depth)?;
            }
        }
        Some(())
    }

    /// The first token that is compiled. Only whole statements can be left out without changing how the others read.
    fn past_dead(&self, mut tokens: Tokens) -> Option<usize> {
        while let Some(dead) = self.dead_at(tokens.start).filter(|_| !tokens.is_empty()) {
            let next = self.code.top_level(tokens.clone()).find(|&next| next >= dead.end).unwrap_or(tokens.end);
            (next == dead.end && matches!(self.code.text(next - 1), ";" | "}")).then_some(())?;
            tokens.start = next;
        }
        Some(tokens.start)
    }

    fn dead_at(&self, at: usize) -> Option<&Tokens> {
        self.dead.get(self.dead.partition_point(|dead| dead.end <= at)).filter(|dead| dead.contains(&at))
    }

    /// Lists the statement that starts these tokens, and returns its end.
    fn statement(&mut self, tokens: Tokens, parent: Option<usize>, depth: usize) -> Option<usize> {
        (depth < MAX_NESTING && !tokens.is_empty() && self.dead_at(tokens.start).is_none()).then_some(())?;
        let (code, start, id) = (self.code, tokens.start, self.statements.len());
        self.statements.push(Statement {
            start,
            own_end: start,
            end: start,
            parent,
            governed: [None; 2],
            jump: None,
            need: Need::Nothing,
        });
        let open = start + 1 + usize::from(code.is(start + 1, "constexpr"));
        let outer = self.scope.len();
        let end = match code.text(start) {
            "break" | "continue" if code.is(start + 1, ";") => {
                self.note_jump(id);
                start + 2
            }
            "{" => {
                self.block(start + 1..code.closer(start)?, Some(id), depth + 1)?;
                self.leave_scope(outer);
                code.after(start)
            }
            keyword @ ("if" | "for" | "while") => {
                let mut end = code.closer(open)? + 1;
                self.read_own(id, start + 1..end)?;
                if keyword != "if" && !counts(code, open) {
                    self.pending.push(Work::Statement(id, Need::Values));
                }
                let head = self.scope.len();
                for side in 0..2 {
                    if side == 0 || keyword == "if" && code.is(end, "else") {
                        self.statements[id].governed[side] = Some(self.statements.len());
                        let first = self.past_dead(end + side..tokens.end)?;
                        end = self.statement(first..tokens.end, Some(id), depth + 1)?;
                        self.leave_scope(head);
                    }
                }
                self.leave_scope(outer);
                end
            }
            _ => {
                let end = code.top_level(tokens.clone()).find(|&at| code.is(at, ";"))? + 1;
                self.read_own(id, start..end)?;
                end
            }
        };
        self.statements[id].end = end;
        self.dead_at(end - 1).is_none().then_some(end)
    }

    fn leave_scope(&mut self, outer: usize) {
        self.scope.drain(outer..).rev().for_each(|(word, hidden)| self.in_scope[word as usize] = Some(hidden));
    }

    /// A `break` or `continue` matters wherever its loop does.
    fn note_jump(&mut self, id: usize) {
        let mut around = std::iter::successors(self.statements[id].parent, |&outer| self.statements[outer].parent);
        match around.find(|&outer| matches!(self.code.text(self.statements[outer].start), "for" | "while")) {
            Some(own) => self.statements[id].jump = self.statements[own].jump.replace(id),
            None => self.pending.push(Work::Statement(id, Need::Values)),
        }
    }

    /// Notes what a statement's own tokens write to, and whether they are asked about.
    fn read_own(&mut self, id: usize, tokens: Tokens) -> Option<()> {
        let code = self.code;
        self.statements[id].own_end = tokens.end;
        // Between an `=` and the next `,` or `;`, `a * b` declares nothing.
        let mut is_in_value = false;
        for at in tokens.clone() {
            let need = match code.kind(at) {
                Kind::Name => self.read_name(id, at, is_in_value)?,
                Kind::String => self.criterion.need_of_assembly(code.text(at)),
                Kind::Launch => Need::Values,
                Kind::Open if code.is(at, "{") => {
                    let is_list = code.is(at - 1, "=") && !code.contains(code.inside(at), "{");
                    self.pending.extend(is_list.then_some(Work::Names(tokens.start..at, Need::Types)));
                    if is_list { Need::Types } else { Need::Values }
                }
                Kind::Punctuation if let mark @ ("=" | "," | ";") = code.text(at) => {
                    if code.parent(at).is_none_or(|open| open <= tokens.start + 1) {
                        is_in_value = mark == "=";
                    }
                    self.declaring = self.declaring.filter(|_| mark != ";");
                    Need::Nothing
                }
                Kind::Punctuation if matches!(code.text(at), "<<" | ">>" | "<<=" | ">>=") => {
                    let stands_alone =
                        code.kind(at + 1) == Kind::Number && !matches!(code.text(at + 2), "+" | "-" | "*");
                    match integer(code.text(at + 1)).filter(|_| stands_alone) {
                        Some(..32) => Need::Nothing,
                        Some(_) => Need::Types,
                        None => Need::Values,
                    }
                }
                _ => Need::Nothing,
            };
            if need == Need::Nothing {
                continue;
            }
            let arguments =
                self.criterion.passed_through(code.text(at)).and_then(|index| Some((index, code.arguments(at)?)));
            self.pending.push(Work::Statement(id, if arguments.is_some() { Need::Types } else { need }));
            if let Some((passed, arguments)) = arguments {
                let others = arguments.into_iter().enumerate().filter(|(index, _)| *index != passed);
                self.pending.extend(others.map(|(_, tokens)| Work::Names(tokens, need)));
            }
        }
        Some(())
    }

    fn read_name(&mut self, statement: usize, at: usize, is_in_value: bool) -> Option<Need> {
        let code = self.code;
        let word = self.word_at[at];
        let mut index = match self.in_scope[word as usize] {
            Some(known) => known as usize,
            None => self.learn(word, code.span(at).start, 0)?,
        };
        let (before, after) = (code.text(at - 1), code.text(at + 1));
        let is_declaration = !is_in_value
            && at > self.statements[statement].start
            && matches!(after, "=" | ";" | "," | "[" | "(" | "{" | ":")
            && (code.is_name(at - 1) && !matches!(before, "asm" | "__asm__" | "__asm")
                || matches!(before, "*" | "&" | ">" | "," | ")"))
            && code.parent(at).is_none_or(|open| {
                open <= self.statements[statement].start + 2 && self.is_head_or_block(statement, open)
            });
        let is_assigned = assigns(after)
            || after == "." && (assigns(code.text(at + 3)) || code.is(at + 3, "."))
            || matches!(before, "++" | "--")
            || before == "&" && !matches!(code.kind(at - 2), Kind::Name | Kind::Number)
            || matches!(before, "(" | ",") && matches!(after, ")" | ",") && self.is_output(at);
        // Generated code gives one name to hundreds of counters.
        let is_built_in = || size_of_type([before]).is_some() && matches!(after, "=" | ";" | "[");
        if is_declaration && self.names[index].expands_to.is_empty() && is_built_in() {
            self.scope.push((word, index as u32));
            self.declaring = Some((self.names.len(), index));
            self.names.push(Name { word, asks: self.names[index].asks, ..Name::default() });
            index = self.names.len() - 1;
            self.in_scope[word as usize] = Some(index as u32);
        } else if let Some((_, hidden)) = self.declaring.take_if(|(new, _)| *new == index) {
            self.names[index].expands_to.push(hidden);
        }
        self.name_at[at] = index as u32;
        if is_declaration || is_assigned {
            let earlier = self.names[index].last_write.replace(self.writes.len());
            self.writes.push(Write { statement, is_declaration, earlier });
        }
        // A pointer's type matters only where the pointer is used.
        Some(Some(self.names[index].asks).filter(|&need| need == Need::Values || after != "*").unwrap_or_default())
    }

    /// Whether a bracket is that of the block around a statement, or of its own condition.
    fn is_head_or_block(&self, statement: usize, open: usize) -> bool {
        let start = self.statements[statement].start;
        open < start || matches!(self.code.text(start), "if" | "for" | "while")
    }

    /// Whether a whole argument is an output of inline assembly, or may be passed by reference.
    fn is_output(&self, at: usize) -> bool {
        let code = self.code;
        code.parent(at).is_some_and(|open| match code.kind(open - 1) {
            Kind::String => code.text(open - 1).starts_with("\"=") || code.text(open - 1).starts_with("\"+"),
            _ => code.callee(open).is_some_and(|callee| self.criterion.takes_references(code.text(callee))),
        })
    }

    /// Finds what a name asks for. None for a word, or a macro, whose effects on other statements cannot be seen.
    fn learn(&mut self, id: WordId, offset: u32, depth: usize) -> Option<usize> {
        let (word, index) = (self.words.text(id), self.names.len());
        self.in_scope.resize(self.words.count(), None);
        if let Some(known) = self.in_scope[id as usize] {
            return Some(known as usize);
        }
        self.in_scope[id as usize] = Some(index as u32);
        let asks = match word {
            "goto" | "else" | "using" | "typedef" | "struct" | "class" | "union" | "enum" => return None,
            "return" | "break" | "continue" | "throw" => Need::Values,
            _ => self.criterion.need(word),
        };
        self.names.push(Name { word: id, asks, ..Name::default() });
        let Some(found) = self.words.find_macro(id, self.start + offset) else { return Some(index) };
        let rest = found.directive.text.split_once(word)?.1;
        let (parameters, body) = rest.strip_prefix('(').and_then(|rest| rest.split_once(')')).unwrap_or(("", rest));
        let has_effects =
            body.contains([';', '{', '}', '=', '#']) || ["++", "--", "(&", ", &"].iter().any(|it| body.contains(it));
        (depth < MAX_MACRO_NESTING && !has_effects).then_some(())?;
        let is_own =
            |word: &&str| !word.starts_with(|c: char| c.is_ascii_digit()) && names_in(parameters).all(|it| it != *word);
        for inner in names_in(body).filter(is_own) {
            let word = self.words.id(inner);
            let inner = self.learn(word, offset, depth + 1)?;
            let any = *self.in_macros.entry(word).or_insert_with(|| {
                self.names.push(Name::default());
                self.names.len() - 1
            });
            self.names[index].expands_to.push(any);
            self.names[index].asks = self.names[index].asks.max(self.names[inner].asks);
        }
        Some(index)
    }

    /// Adds whatever the statements in the slice depend on.
    fn close(&mut self) {
        let code = self.code;
        for index in 0..self.names.len() {
            if let Some(&any) = self.in_macros.get(&self.names[index].word) {
                self.names[any].expands_to.push(index);
            }
        }
        while let Some(work) = self.pending.pop() {
            match work {
                Work::Statement(id, need) if need > self.statements[id].need => {
                    let statement = &mut self.statements[id];
                    let own = statement.start..statement.own_end;
                    // A declaration with its type written out needs no other.
                    if need == Need::Values
                        || code.names(own.clone()).any(|(at, word)| {
                            word == "auto" || self.names[self.name_at[at] as usize].asks > Need::Nothing
                        })
                    {
                        self.pending.push(Work::Names(own, need));
                    }
                    statement.need = need;
                    self.pending.extend(statement.parent.map(|parent| Work::Statement(parent, Need::Values)));
                    self.pending.extend(statement.jump.map(|jump| Work::Statement(jump, Need::Values)));
                    self.pending
                        .extend(statement.governed.iter().flatten().map(|&id| Work::Statement(id, Need::Types)));
                }
                Work::Names(tokens, need) => {
                    let names = tokens.filter(|&at| code.is_name(at)).map(|at| self.name_at[at] as usize);
                    self.pending
                        .extend(names.filter(|&name| need > self.names[name].need).map(|name| Work::Name(name, need)));
                }
                Work::Name(index, need) if need > self.names[index].need => {
                    let name = &mut self.names[index];
                    name.need = need;
                    let writes = std::iter::successors(name.last_write, |&write| self.writes[write].earlier);
                    let needed = writes
                        .map(|write| &self.writes[write])
                        .filter(|write| need == Need::Values || write.is_declaration);
                    self.pending.extend(needed.map(|write| Work::Statement(write.statement, need)));
                    self.pending.extend(name.expands_to.iter().map(|&inner| Work::Name(inner, need)));
                }
                Work::Statement(..) | Work::Name(..) => {}
            }
        }
    }
}

/// Whether the bracket is that of a `for` whose step changes what its test starts with.
fn counts(code: &Code, open: usize) -> bool {
    let mut ends = code.top_level(code.inside(open)).filter(|&at| code.is(at, ";"));
    let (Some(first), Some(second)) = (ends.next(), ends.next()) else { return false };
    code.is_name(first + 1) && code.contains(second..code.inside(open).end, code.text(first + 1))
}

fn assigns(operator: &str) -> bool {
    operator.ends_with('=') && !matches!(operator, "==" | "!=" | "<=" | ">=") || matches!(operator, "++" | "--")
}

//! Statements. Every kind of loop becomes one [`Loop`].

use super::parser::{List, Parser};
use super::tree::{Case, Change, Expression, If, Loop, Node, Site, Slot, Statement, Switch};
use crate::cpp::Kind;

/// How many assignments of one loop are told apart. Nested loops look at them again.
const MAX_CHANGES: usize = 4096;

/// Where a loop starts, in the lists that the parser keeps.
#[derive(Clone, Copy)]
struct LoopStart {
    changes: usize,
    locals: usize,
}

impl<'a> Parser<'_, 'a> {
    /// All statements up to the end.
    pub(super) fn statements(&mut self) -> &'a [Statement<'a>] {
        let mut list = List::new();
        let outer_labels = self.labels.len();
        // The last label of this block: its site, its index among the statements, and where its loop would start.
        let mut label: Option<(Site, usize, LoopStart)> = None;
        while !self.is_done() {
            if self.is_name(self.at) && self.text(self.at + 1) == ":" && self.peek() != "default" {
                self.labels.truncate(outer_labels);
                self.labels.push((self.tokens[self.at].text, 0));
                label = Some((self.tokens[self.at].site, list.len(), self.loop_start()));
                self.at += 2;
                continue;
            }
            self.statement(&mut list);
            let jumps = self.labels.get_mut(outer_labels).map_or(0, |label| std::mem::take(&mut label.1));
            if let Some((head, first, start)) = label.take_if(|_| jumps > 0) {
                list.push(Statement::Break);
                let (body, changes) = (self.keep_all(&list[first..]), self.changes_since(start));
                list.truncate(first);
                list.push(Statement::Loop(self.keep(Loop {
                    head,
                    condition: None,
                    tests_first: false,
                    body,
                    step: None,
                    changes,
                })));
            }
        }
        self.labels.truncate(outer_labels);
        self.keep_all(&list)
    }

    /// The arguments of a constructor's `: a(x), b{y}`, as statements.
    pub(super) fn initializers(&mut self) -> List<Statement<'a>> {
        self.at = self.find(":");
        let mut arguments = List::new();
        while !self.is_done() {
            match self.bracketed("(", Self::arguments).or_else(|| self.bracketed("{", Self::arguments)) {
                Some(found) => arguments.extend(found.iter().map(Statement::Expression)),
                None => self.at += 1,
            }
        }
        arguments
    }

    /// Adds the next statement, or passes over it if it cannot be read.
    fn statement(&mut self, list: &mut List<Statement<'a>>) {
        let start = self.at;
        if self.nested(|parser| parser.known_statement(list)).is_some() && self.at > start {
            return;
        }
        self.at = start;
        while !self.is_done() && !self.take(";") && (self.at == start || self.peek() != "{") {
            self.at = self.after(self.at);
        }
        self.give_up(start);
    }

    /// The statement that a condition or a loop governs.
    fn governed(&mut self) -> &'a [Statement<'a>] {
        self.scoped(|parser| {
            parser.bracketed("{", Self::statements).unwrap_or_else(|| {
                let mut list = List::new();
                parser.statement(&mut list);
                parser.keep_all(&list)
            })
        })
    }

    fn known_statement(&mut self, list: &mut List<Statement<'a>>) -> Option<()> {
        let start = self.at;
        let keyword = Some(self.peek()).filter(|_| !self.is_done())?;
        self.at += 1;
        let statement = match keyword {
            ";" | "else" | "try" => return Some(()),
            "{" => {
                self.at = start;
                Statement::Block(self.scoped(|parser| parser.bracketed("{", Self::statements))?)
            }
            "if" => self.scoped(|parser| parser.branch(start))?,
            "for" => self.scoped(|parser| parser.for_loop(start))?,
            "while" | "do" => self.scoped(|parser| parser.while_loop(start, keyword == "while"))?,
            "switch" => self.scoped(Self::switch)?,
            "return" => {
                let end = self.find(";");
                Statement::Return((self.at < end).then(|| self.expression_up_to(end)).map(|value| self.keep(value)))
            }
            "throw" => {
                self.at = self.find(";");
                Statement::Return(None)
            }
            "break" => Statement::Break,
            "continue" => Statement::Continue,
            "goto" => {
                let name = self.tokens.get(self.at)?.text;
                self.at = self.find(";");
                // A jump forward is taken to fall through.
                let Some(label) = self.labels.iter_mut().rfind(|label| label.0 == name) else { return Some(()) };
                label.1 += 1;
                Statement::Continue
            }
            "static_assert" | "_Pragma" | "__pragma" | "catch" => return self.bracketed("(", |_| ()),
            "[" if self.peek() == "[" => {
                self.at = self.after(start);
                return Some(());
            }
            _ => {
                self.at = start;
                return self.simple_statement(list);
            }
        };
        self.take(";");
        list.push(statement);
        Some(())
    }

    /// A declaration or an expression. A macro from outside the project may stand without its `;`.
    fn simple_statement(&mut self, list: &mut List<Statement<'a>>) -> Option<()> {
        if self.declaration(list).is_none() {
            let expression = self.expression()?;
            let may_be_macro = matches!(expression.kind, Node::Call(..) | Node::Path(_));
            let is_ended = self.is_done() || self.peek() == ";";
            (is_ended || may_be_macro && matches!(self.kind(self.at), Kind::Name | Kind::Open)).then_some(())?;
            list.push(Statement::Expression(self.keep(expression)));
        }
        self.take(";");
        Some(())
    }

    /// What stands in the brackets of an `if`, `while` or `switch`. Declarations go to `list`.
    fn condition(&mut self, list: &mut List<Statement<'a>>) -> Option<Expression<'a>> {
        self.bracketed("(", |parser| {
            if parser.find(";") < parser.end {
                parser.statement(list);
            }
            let start = parser.at;
            let declares = parser.find("=") < parser.end && parser.declaration(list).is_some();
            match list.last() {
                Some(Statement::Declaration(last)) if declares => {
                    Expression { kind: Node::Local(last.slot), site: parser.site_from(start) }
                }
                _ => parser.expression_up_to(parser.end),
            }
        })
    }

    fn branch(&mut self, start: usize) -> Option<Statement<'a>> {
        self.take("constexpr");
        let mut list = List::new();
        let condition = self.condition(&mut list)?;
        let (head, then) = (self.site_from(start), self.governed());
        let otherwise = if self.take("else") { self.governed() } else { &[] };
        Some(self.after_head(list, Statement::If(self.keep(If { head, condition, then, otherwise }))))
    }

    fn for_loop(&mut self, start: usize) -> Option<Statement<'a>> {
        let mut list = List::new();
        let (first, condition, step) = self.bracketed("(", |parser| {
            if parser.find(";") == parser.end {
                // A loop over a range ends by itself, at a time that is unknown.
                let colon = parser.find(":");
                parser.up_to(colon, |parser| parser.declaration(&mut list));
                parser.take(":");
                let range = parser.expression_up_to(parser.end);
                list.push(Statement::Expression(parser.keep(range)));
                return (parser.loop_start(), Some(Expression { kind: Node::Unknown, site: Site::default() }), None);
            }
            parser.statement(&mut list);
            let (first, end) = (parser.loop_start(), parser.find(";"));
            let condition = (parser.at < end).then(|| parser.expression_up_to(end));
            parser.take(";");
            (first, condition, (!parser.is_done()).then(|| parser.expression_up_to(parser.end)))
        })?;
        let (head, body) = (self.site_from(start), self.governed());
        let changes = self.changes_since(first);
        let found = self.keep(Loop { head, condition, tests_first: true, body, step, changes });
        Some(self.after_head(list, Statement::Loop(found)))
    }

    fn while_loop(&mut self, mut start: usize, tests_first: bool) -> Option<Statement<'a>> {
        let (first, mut list, mut body) = (self.loop_start(), List::new(), [].as_slice());
        if !tests_first {
            body = self.governed();
            start = self.at;
            self.take("while").then_some(())?;
        }
        let condition = self.condition(&mut list)?;
        let head = self.site_from(start);
        if tests_first {
            body = self.governed();
        }
        let changes = self.changes_since(first);
        let condition = Some(condition);
        let found = self.keep(Loop { head, condition, tests_first, body, step: None, changes });
        Some(self.after_head(list, Statement::Loop(found)))
    }

    fn switch(&mut self) -> Option<Statement<'a>> {
        let mut list = List::new();
        let subject = self.condition(&mut list)?;
        let cases = self.bracketed("{", |parser| {
            let mut cases: Vec<(Option<Expression>, List<Statement>)> = Vec::new();
            while !parser.is_done() {
                let is_case = parser.take("case");
                if is_case || parser.take("default") {
                    let colon = parser.find(":");
                    cases.push((is_case.then(|| parser.expression_up_to(colon)), List::new()));
                    parser.take(":");
                } else {
                    parser.statement(cases.last_mut().map_or(&mut list, |case| &mut case.1));
                }
            }
            cases
        })?;
        let cases: Vec<Case> =
            cases.into_iter().map(|(label, body)| Case { label, body: self.keep_all(&body) }).collect();
        Some(self.after_head(list, Statement::Switch(self.keep(Switch { subject, cases: self.keep_all(&cases) }))))
    }

    fn loop_start(&self) -> LoopStart {
        LoopStart { changes: self.changes.len(), locals: self.body.locals.len() }
    }

    fn changes_since(&mut self, start: LoopStart) -> &'a [(Slot, Change<'a>)] {
        let of_outer_locals = self.changes[start.changes..].iter().filter(|change| change.0 < start.locals);
        let mut changes: List<(Slot, Change)> = of_outer_locals.take(MAX_CHANGES).copied().collect();
        self.body.is_partial |= changes.len() == MAX_CHANGES;
        changes.sort_by_key(|change| change.0);
        changes.dedup_by(|next, kept| {
            if next.0 == kept.0 && !matches!((&next.1, &kept.1), (Change::Literal, Change::Literal)) {
                kept.1 = Change::Other;
            }
            next.0 == kept.0
        });
        // Loops further out need only what this one has found.
        self.changes.truncate(start.changes);
        self.changes.extend_from_slice(&changes);
        self.keep_all(&changes)
    }

    /// A statement after those that its head declares.
    fn after_head(&self, mut list: List<Statement<'a>>, statement: Statement<'a>) -> Statement<'a> {
        if list.is_empty() {
            return statement;
        }
        list.push(statement);
        Statement::Block(self.keep_all(&list))
    }
}

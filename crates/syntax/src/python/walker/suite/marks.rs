//! Decorators and marks: when each skips or xfails what it is put on.

use rocready_core::Span;
use ruff_python_ast::{self as ast, Expr};
use ruff_text_size::Ranged;

use super::functions::Effects;
use super::{Reader, Role};
use crate::guard::{Term, Value};
use crate::python::meaning::harnesses::{self, SKIPS, XFAILS};
use crate::python::meaning::libraries::{self, reference};
use crate::python::{Name, span_of};
use crate::suite::{Kind, Loss, Naming, Step};

const REASONS: [&str; 6] = ["reason", "msg", "message", "skip_reason", "skip_message", "why"];
const CONDITIONS: [&str; 3] = ["condition", "pred", "predicate"];

pub struct Mark {
    pub kind: Kind,
    pub steps: Vec<Step>,
    pub span: Span,
    pub is_partial: bool,
    pub reason: Term,
}

impl Mark {
    fn when(&self) -> Term {
        Term::all(self.steps.iter().map(|step| step.term.clone()))
    }

    fn under(mut self, step: Step) -> Self {
        self.steps.insert(0, step);
        self
    }
}

impl<'a> Reader<'a> {
    /// Puts marks on the tests of the owner, or on some of their cases.
    pub(super) fn apply_marks(&mut self, expression: &'a Expr, is_partial: bool) {
        for mark in self.marks(expression) {
            let loss = self.loss_of(mark);
            self.record(Loss { is_partial: is_partial || loss.is_partial, ..loss });
        }
    }

    pub(super) fn loss_of(&self, mark: Mark) -> Loss {
        let mut loss =
            self.loss_here(mark.kind, &ruff_text_size::TextRange::new(mark.span.start.into(), mark.span.end.into()));
        loss.steps.extend(mark.steps);
        Loss { is_partial: loss.is_partial || mark.is_partial, reason: mark.reason, ..loss }
    }

    /// Counts the marks that a helper makes, and the helpers that it calls, among its own effects.
    pub(super) fn pass_on_marks(&mut self, expression: &'a Expr) {
        if self.owner.role == Role::Helper {
            for mark in self.marks(expression) {
                let when = Term::all([self.path(), mark.when()]);
                self.effects.add(mark.kind, when);
            }
        }
    }

    /// Defines a variable of the module or a class that holds a mark, and says whether it does.
    pub(super) fn define_mark(&mut self, variable: &'a str, value: &'a Expr) -> bool {
        let Some(scope) = self.walker.frame().name.clone() else { return false };
        let is_defined =
            |name: &Name| self.suite.exports.functions.iter().rev().take(8).any(|known| known.name == *name);
        let name: Name = format!("{scope}.{variable}").into();
        let code = self.code(value);
        if !is_defined(&name)
            && !["skip", "Skip", "xfail", "expectedFailure", "_on_devices"].iter().any(|word| code.contains(word))
        {
            return false;
        }
        let is_defined = is_defined(&name);
        let marks = if value.is_name_expr() && !is_defined { Vec::new() } else { self.marks(value) };
        if marks.is_empty() && !is_defined {
            return false;
        }
        let mut effects = Effects::default();
        marks.iter().for_each(|mark| effects.add(mark.kind, mark.when()));
        let function = crate::python::Function { result: self.walker.lower(value), ..effects.of(name.clone()) };
        self.define(function, self.path());
        self.bind_definition(variable, &name);
        true
    }

    pub(super) fn marks(&mut self, expression: &'a Expr) -> Vec<Mark> {
        let read = |reader: &mut Self| match expression {
            Expr::List(ast::ExprList { elts, .. }) | Expr::Tuple(ast::ExprTuple { elts, .. }) => {
                elts.iter().flat_map(|item| reader.marks(item)).collect()
            }
            Expr::If(choice) => {
                let step = reader.step(&choice.test);
                let sides = [(&*choice.body, step.clone()), (&*choice.orelse, step.negated())];
                let under = |(side, step): (&'a Expr, Step)| {
                    reader.marks(side).into_iter().map(move |mark| mark.under(step.clone()))
                };
                sides.into_iter().flat_map(under).collect()
            }
            // `skipIf(a, "why")(skipIf(b, "why")(function))`
            Expr::Call(call) if call.func.is_call_expr() => std::iter::once(&*call.func)
                .chain(call.arguments.args.first())
                .flat_map(|part| reader.marks(part))
                .collect(),
            // An entry of a table of operators holds marks, and is none.
            Expr::Call(_) if reader.head(expression).ends_with("Info") => Vec::new(),
            Expr::Call(_) | Expr::Name(_) | Expr::Attribute(_) => {
                reader.well_known_mark(expression).unwrap_or_else(|| reader.defined_marks(expression))
            }
            _ => Vec::new(),
        };
        self.nested(expression, read).unwrap_or_default()
    }

    /// The marks of pytest and unittest, and those that take a condition in the same way.
    fn well_known_mark(&mut self, expression: &'a Expr) -> Option<Vec<Mark>> {
        let plain = self.head(expression).replace('_', "").to_ascii_lowercase();
        let arguments = expression.as_call_expr().map(|call| &call.arguments);
        let first = arguments.and_then(|given| {
            let named = CONDITIONS.iter().find_map(|keyword| given.find_keyword(keyword));
            named.map(|named| &named.value).or(given.args.first())
        });
        let condition = first.filter(|first| !first.is_string_literal_expr() && !first.is_f_string_expr());
        let span = span_of(expression.range());
        let is_xfail = plain.starts_with("xfail") || plain.starts_with("expectedfailure");
        let kind = if is_xfail { Kind::Xfail } else { Kind::Skip };
        let mark = |steps: Vec<Step>, reason: Term| Mark { kind, steps, span, is_partial: false, reason };
        let is_conditional = (is_xfail || plain.contains("skip") || plain.starts_with("disable"))
            && ["if", "unless", "predicate"].iter().any(|end| plain.ends_with(end));
        Some(match (plain.as_str(), condition) {
            ("decorateif", Some(inner)) => {
                let holds = self.step(arguments?.args.get(1)?);
                let marks = self.marks(inner).into_iter();
                marks
                    .map(|mark| {
                        Mark { is_partial: true, span, ..mark }.under(Step { start: span.start, ..holds.clone() })
                    })
                    .collect()
            }
            (_, Some(condition)) if is_conditional || plain == "xfail" => {
                let (step, reason) = match condition {
                    Expr::Starred(pair) => {
                        let both = self.walker.lower(&pair.value);
                        // A pair that is out of sight has only its name to go by.
                        let is_own = self.walker.resolve(&pair.value).is_none_or(|(symbol, _)| symbol.own);
                        let by_name = libraries::flag(self.head(&pair.value)).filter(|_| !is_own);
                        let holds = by_name.unwrap_or_else(|| libraries::item(both.clone(), 0));
                        (Step::written(holds, 0, self.code(pair)), libraries::item(both, 1))
                    }
                    _ => (self.step(condition), self.reason(arguments, 1)),
                };
                let step = Step { start: span.start, ..if plain.ends_with("unless") { step.negated() } else { step } };
                vec![Mark { is_partial: plain.contains("cpu"), ..mark(vec![step], reason) }]
            }
            ("skip" | "xfail" | "expectedfailure", _) => vec![mark(Vec::new(), self.reason(arguments, 0))],
            _ => return None,
        })
    }

    /// The effects of something that the project or a harness defines, which are looked up when they are decided.
    fn defined_marks(&mut self, expression: &'a Expr) -> Vec<Mark> {
        let call = expression.as_call_expr();
        let Some((symbol, _)) = self.walker.resolve(call.map_or(expression, |call| &call.func)) else {
            return Vec::new();
        };
        if !symbol.own && !harnesses::is_mark(&symbol.name) {
            return Vec::new();
        }
        let passed = call.map_or_else(Vec::new, |call| self.walker.lower_arguments(&call.arguments));
        let span = span_of(expression.range());
        // The words of a reason name no platform.
        let is_prose = |argument: &Expr| {
            argument.as_string_literal_expr().is_some_and(|text| text.value.to_str().contains([' ', '/']))
        };
        let given = call.iter().flat_map(|call| {
            call.arguments.args.iter().chain(call.arguments.keywords.iter().map(|named| &named.value))
        });
        let naming =
            given.clone().filter(|argument| !is_prose(argument)).map(|argument| Naming::of(self.code(argument)));
        let naming = naming.chain([Naming::of(self.head(expression))]).max().unwrap_or_default();
        let reason = match given.clone().find(|argument| is_prose(argument)) {
            Some(prose) => self.prose(prose),
            None => self.reason(call.map(|call| &call.arguments), usize::MAX),
        };
        let mark = |(kind, effect): (Kind, &str)| {
            let head = [reference(effect), Term::text(&symbol.name)];
            let term = Term::Call(head.into_iter().chain(passed.iter().cloned()).collect());
            Mark {
                kind,
                steps: vec![Step { term, start: span.start, naming }],
                span,
                is_partial: false,
                reason: reason.clone(),
            }
        };
        [(Kind::Skip, SKIPS), (Kind::Xfail, XFAILS)].map(mark).into()
    }

    pub(super) fn reason(&mut self, arguments: Option<&'a ast::Arguments>, position: usize) -> Term {
        let given = arguments.and_then(|arguments| {
            let named = REASONS.iter().find_map(|keyword| arguments.find_keyword(keyword));
            named.map(|named| &named.value).or(arguments.args.get(position))
        });
        given.map_or(Term::UNKNOWN, |reason| self.prose(reason))
    }

    /// A text for people. One that is put together at run time keeps its placeholders.
    fn prose(&mut self, expression: &'a Expr) -> Term {
        let mut template = expression;
        loop {
            template = match template {
                Expr::BinOp(binary) => &binary.left,
                Expr::Call(call) if let Some(method) = call.func.as_attribute_expr() => &method.value,
                _ => break,
            };
        }
        let Expr::FString(string) = template else {
            let term = self.walker.lower(template);
            return if matches!(term, Term::Name(_) | Term::Value(Value::Text(_))) { term } else { Term::UNKNOWN };
        };
        let element = |element: &ast::InterpolatedStringElement| match element {
            ast::InterpolatedStringElement::Literal(literal) => literal.value.to_string(),
            placeholder => self.code(placeholder).to_owned(),
        };
        let part = |part: &ast::FStringPart| match part {
            ast::FStringPart::Literal(literal) => literal.value.to_string(),
            ast::FStringPart::FString(string) => string.elements.iter().map(element).collect(),
        };
        Term::text(&string.value.iter().map(part).collect::<String>())
    }
}

//! The facts in expressions, each under the guard of the `and`, `or` or `if` around it.

use std::rc::Rc;

use ruff_python_ast::visitor::{Visitor, walk_expr};
use ruff_python_ast::{self as ast, BoolOp, Expr, Number, Operator, UnaryOp};
use ruff_text_size::Ranged;

use super::{Symbol, Walker, is_about_platform, is_guard};
use crate::guard::{Comparison, Term};
use crate::python::meaning::libraries::{self, TEXT_METHODS};
use crate::python::{Compared, Demand, Use, last_part, span_of};

impl<'a> Visitor<'a> for Walker<'a> {
    fn visit_expr(&mut self, expression: &'a Expr) {
        match expression {
            // Leaves, which are most expressions, need no role and no depth.
            Expr::Name(_) => return drop(self.mention(expression)),
            Expr::NoneLiteral(_) | Expr::BooleanLiteral(_) => return,
            Expr::NumberLiteral(number) if number.value.is_int() && self.escapes.is_empty() => {
                return self.note_site(expression);
            }
            Expr::StringLiteral(_) => self.note_site(expression),
            Expr::BoolOp(_) | Expr::BinOp(_) => self.note_term(expression),
            _ => {}
        }
        let is_logic = matches!(
            expression,
            Expr::BoolOp(_) | Expr::Compare(_) | Expr::UnaryOp(ast::ExprUnaryOp { op: UnaryOp::Not, .. })
        );
        let condition = is_logic.then(|| self.role.condition.unwrap_or(expression));
        let outer = std::mem::replace(&mut self.role.condition, condition);
        self.nested(expression, |walker| walker.expression(expression));
        self.role.condition = outer;
    }
}

impl<'a> Walker<'a> {
    fn expression(&mut self, expression: &'a Expr) {
        match expression {
            Expr::Name(_) | Expr::Attribute(_) => drop(self.mention(expression)),
            Expr::Call(call) => drop(self.call(call)),
            Expr::BoolOp(chain) => self.short_circuit(chain),
            Expr::Compare(compare) => self.comparison(compare),
            Expr::If(choice) => {
                self.visit_expr(&choice.test);
                let test = self.lower_condition(&choice.test);
                self.note_test(&choice.test, &test);
                self.under(test.clone(), |walker| walker.visit_expr(&choice.body));
                self.under(!test, |walker| walker.visit_expr(&choice.orelse));
            }
            Expr::Subscript(subscript) => {
                self.demand(&subscript.value, expression);
                self.visit_expr(&subscript.value);
                self.visit_inert(&subscript.slice);
            }
            Expr::BinOp(binary) => {
                if binary.op == Operator::Add
                    && (binary.left.is_string_literal_expr() || binary.right.is_string_literal_expr())
                {
                    [&binary.left, &binary.right].into_iter().for_each(|operand| self.demand(operand, expression));
                }
                walk_expr(self, expression);
            }
            Expr::Named(named) => {
                self.visit_expr(&named.value);
                self.probe_binding(&named.target, &named.value);
                let term = self.lower(&named.value);
                self.bind_target(&named.target, term);
            }
            Expr::Lambda(lambda) => drop(self.undone(|walker| {
                lambda
                    .parameters
                    .iter()
                    .flat_map(|all| all.iter())
                    .for_each(|parameter| walker.bind(walker.spelling(parameter.name()), Term::UNKNOWN));
                let deferred = std::mem::replace(&mut walker.place.import_deferred, true);
                walker.visit_expr(&lambda.body);
                walker.place.import_deferred = deferred;
            })),
            Expr::ListComp(each) => self.comprehension(&each.generators, &[&each.elt]),
            Expr::SetComp(each) => self.comprehension(&each.generators, &[&each.elt]),
            Expr::Generator(each) => self.comprehension(&each.generators, &[&each.elt]),
            Expr::DictComp(each) => {
                self.comprehension(&each.generators, &[each.key.as_ref().unwrap_or(&each.value), &each.value])
            }
            Expr::List(ast::ExprList { elts, .. }) | Expr::Tuple(ast::ExprTuple { elts, .. }) => {
                walk_expr(self, expression);
                self.sequence(elts, None);
            }
            Expr::Dict(dictionary) => self.dictionary(dictionary),
            Expr::StringLiteral(_) | Expr::FString(_) => self.string(expression),
            Expr::NumberLiteral(ast::ExprNumberLiteral { value: Number::Float(number), .. }) => {
                if self.surroundings.wants_float(*number) && !self.role.inert {
                    let site = self.site(expression);
                    self.module.floats.push((site, *number));
                }
            }
            Expr::NumberLiteral(placeholder) => self.escape_command(placeholder),
            _ => walk_expr(self, expression),
        }
    }

    /// A name or a chain of attributes; returns what it stands for.
    pub(super) fn mention(&mut self, expression: &'a Expr) -> Option<Rc<Symbol>> {
        self.note_site(expression);
        let mut base = expression;
        while let Expr::Attribute(attribute) = base {
            self.module.words.add(&attribute.attr);
            if TEXT_METHODS.contains(&attribute.attr.as_str()) {
                self.demand(&attribute.value, base);
            }
            self.probe_attribute(attribute);
            base = &attribute.value;
        }
        let Expr::Name(root) = base else {
            self.visit_expr(base);
            return None;
        };
        if self.read_variable(self.spelling(root)).is_some_and(|term| libraries::alias(term).is_none()) {
            return None;
        }
        let (symbol, imported) = self.resolve(expression)?;
        self.note_name(expression, &symbol);
        if symbol.own {
            self.refer_to_symbol(&symbol);
        }
        // A variable that merely holds a wanted value was noted where it got it.
        let is_held = || {
            expression.is_name_expr()
                && last_part(&symbol.name) != root.id.as_str()
                && self
                    .scope_of(&root.id)
                    .is_some_and(|scope| self.frames[scope].definitions.contains_key(root.id.as_str()))
        };
        if symbol.wanted && !is_held() {
            let site = self.site(expression);
            self.module.uses.push(Use { site, name: symbol.name.clone(), imported, only_compared: self.role.inert });
        }
        Some(symbol)
    }

    /// Notes that `operation` raises if `operand` is `None`.
    pub(super) fn demand(&mut self, operand: &'a Expr, operation: &impl Ranged) {
        if !matches!(operand, Expr::Name(_) | Expr::Attribute(_) | Expr::Call(_)) {
            return;
        }
        let (operand_span, operand) = (span_of(operand.range()), self.lower(operand));
        if is_about_platform(&operand) {
            let site = self.site(operation);
            self.module.demands.push(Demand { site, operand, operand_span });
        }
    }

    pub(super) fn note_test(&mut self, test: &Expr, term: &Term) {
        if is_about_platform(term) {
            let site = self.site(test);
            self.module.tests.push((site, term.clone()));
        }
    }

    fn short_circuit(&mut self, chain: &'a ast::ExprBoolOp) {
        let outer = self.place.guard;
        for (index, operand) in chain.values.iter().enumerate() {
            self.visit_expr(operand);
            if index + 1 < chain.values.len() {
                let holds = self.lower_condition(operand);
                let goes_on = if chain.op == BoolOp::And { holds } else { !holds };
                if is_guard(&goes_on) {
                    self.place.guard = self.module.guards.within(self.place.guard, goes_on);
                }
            }
        }
        self.place.guard = outer;
    }

    fn comparison(&mut self, compare: &'a ast::ExprCompare) {
        self.probe_comparison(compare);
        let is_order = |comparison| !matches!(comparison, Comparison::Equal | Comparison::NotEqual | Comparison::In);
        let side = |index: usize| index.checked_sub(1).map_or(&*compare.left, |index| &compare.comparators[index]);
        for (link, (_, sides, comparison)) in self.lower_links(compare).into_iter().enumerate() {
            let spans = [link, link + 1].map(|index| span_of(side(index).range()));
            let site = (sides.iter().any(is_about_platform)).then(|| self.site(compare));
            let Some(site) = site else { continue };
            let demanded = sides.iter().enumerate().filter(|(index, side)| {
                is_about_platform(side) && (is_order(comparison) || (comparison, *index) == (Comparison::In, 1))
            });
            self.module.demands.extend(demanded.map(|(index, side)| Demand {
                site,
                operand: side.clone(),
                operand_span: spans[index],
            }));
            if !sides.contains(&Term::Value(crate::guard::Value::None)) {
                let condition = self.role.condition.map_or(Term::UNKNOWN, |condition| self.lower(condition));
                self.module.comparisons.push(Compared { site, sides, comparison, condition });
            }
        }
        std::iter::once(&*compare.left).chain(&compare.comparators).for_each(|side| self.visit_inert(side));
    }

    fn comprehension(&mut self, clauses: &'a [ast::Comprehension], results: &[&'a Expr]) {
        let outer = self.place.guard;
        self.undone(|walker| {
            for clause in clauses {
                walker.visit_expr(&clause.iter);
                walker.probe_binding(&clause.target, &clause.iter);
                let item = walker.lower_each(&clause.iter);
                walker.bind_target(&clause.target, item);
                for filter in &clause.ifs {
                    walker.visit_expr(filter);
                    let holds = walker.lower_condition(filter);
                    if is_guard(&holds) {
                        walker.place.guard = walker.module.guards.within(walker.place.guard, holds);
                    }
                }
            }
            results.iter().for_each(|result| walker.visit_expr(result));
        });
        self.place.guard = outer;
    }
}

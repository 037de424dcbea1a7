//! Expressions as terms for the guard evaluator.

use std::borrow::Cow;
use std::rc::Rc;

use rocready_core::split_at_last;
use ruff_python_ast::{self as ast, BoolOp, CmpOp, Expr, InterpolatedStringElement, Number, Operator, UnaryOp};

use super::{Symbol, Walker, any_part, asks_for_rocm, is_about_platform};
use crate::guard::{Arithmetic, Comparison, Term, Value};
use crate::python::meaning::libraries::{self, EACH, FORMAT, ITEM, SLICE, TEXT_METHODS, operation};

/// How deep into an expression, and how far along a list or string, anything can still decide a guard.
const MAX_LOWERED_DEPTH: usize = 24;
const MAX_LOWERED_ITEMS: usize = 64;
const MAX_LOWERED_TEXT: usize = 8192;
const MAX_ATTRIBUTES: usize = 10;
/// A function with more arguments computes, and does not ask about the platform.
const MAX_ARGUMENTS: usize = 3;

impl<'a> Walker<'a> {
    pub(super) fn lower(&mut self, expression: &'a Expr) -> Term {
        self.lower_within(expression, MAX_LOWERED_DEPTH)
    }

    /// A condition as a term. One that only local constants decide is unknown, since a closure or a method call may
    /// have changed them; `if False:` stays false.
    pub(super) fn lower_condition(&mut self, test: &'a Expr) -> Term {
        match self.lower(test) {
            Term::Value(value) if test.is_literal_expr() => Term::Value(value.truth().into()),
            Term::Value(_) => Term::UNKNOWN,
            term => term,
        }
    }

    /// The qualified name that `a.b.c` stands for, and how many of its bytes `a` stands for.
    pub(super) fn resolve(&mut self, expression: &Expr) -> Option<(Rc<Symbol>, usize)> {
        let (mut base, mut count) = (expression, 0);
        while let Expr::Attribute(attribute) = base {
            (base, count) = (&attribute.value, count + 1);
        }
        let root = base.as_name_expr().filter(|_| count <= MAX_ATTRIBUTES)?.id.as_str();
        let start = match self.frames.iter().rev().find_map(|frame| frame.variables.get(root)) {
            Some(term) => Cow::Borrowed(&**libraries::alias(term)?),
            None => self.unbound(root),
        };
        let imported = start.len();
        if count == 0
            && let Some(symbol) = self.symbols.get(&*start)
        {
            return Some((symbol.clone(), imported));
        }
        self.scratch.clear();
        self.scratch.push_str(&start);
        push_attributes(expression, &mut self.scratch);
        let known = self.symbols.get(self.scratch.as_str()).cloned();
        Some((known.unwrap_or_else(|| self.new_symbol(self.scratch.as_str().into())), imported))
    }

    pub(super) fn has_star(&self) -> bool {
        self.frames[0].variables.contains_key("*")
    }

    /// A name that nothing in sight binds is built in, or comes from an `import *`.
    pub(super) fn unbound<'n>(&self, name: &'n str) -> Cow<'n, str> {
        if self.has_star()
            && !libraries::is_known_function(name)
            && !matches!(name, "getattr" | "hasattr" | "dict" | "print")
        {
            [self.surroundings.module_name(), ".", name].concat().into()
        } else {
            name.into()
        }
    }

    pub(super) fn lower_within(&mut self, expression: &'a Expr, depth: usize) -> Term {
        let Some(depth) = depth.checked_sub(1) else { return Term::UNKNOWN };
        if let Some(parameters) = self.suite_parameters
            && let Some(term) = self.lower_for_suite(expression, parameters, depth)
        {
            return term;
        }
        match expression {
            Expr::Name(name) => self.lower_name(&name.id),
            Expr::Attribute(attribute) => match self.resolve(expression) {
                Some((symbol, _)) => symbol.term.clone(),
                None => {
                    let of = self.lower_within(&attribute.value, depth);
                    self.attribute(of, &attribute.attr)
                }
            },
            Expr::Call(call) => self.lower_call(call, depth),
            Expr::Compare(compare) => {
                Term::all(self.lower_comparisons(compare, depth).into_iter().map(|(term, ..)| term))
            }
            Expr::BoolOp(chain) => {
                let operands = self.lower_all(&chain.values, depth).unwrap_or_else(|| vec![Term::UNKNOWN]);
                if chain.op == BoolOp::And { Term::all(operands) } else { Term::any(operands) }
            }
            Expr::UnaryOp(unary) => match (unary.op, self.lower_within(&unary.operand, depth)) {
                (UnaryOp::Not, operand) => !operand,
                (UnaryOp::USub, operand) => Term::int(0).calculate(Arithmetic::Subtract, operand),
                _ => Term::UNKNOWN,
            },
            Expr::BinOp(binary) => match (arithmetic(binary.op), self.lower_within(&binary.left, depth)) {
                (Some(operation), left) if !left.is_unknown() => {
                    left.calculate(operation, self.lower_within(&binary.right, depth))
                }
                _ => Term::UNKNOWN,
            },
            Expr::If(choice) => {
                let [test, then, otherwise] =
                    [&choice.test, &choice.body, &choice.orelse].map(|part| self.lower_within(part, depth));
                test.choose(then, otherwise)
            }
            Expr::Tuple(ast::ExprTuple { elts, .. })
            | Expr::List(ast::ExprList { elts, .. })
            | Expr::Set(ast::ExprSet { elts, .. }) => {
                // An empty list is there to be filled.
                let items = self.lower_all(elts, depth).filter(|items| !items.iter().all(Term::is_unknown));
                items.map_or(Term::UNKNOWN, |items| Term::List(items.into()))
            }
            Expr::Subscript(subscript) => self.lower_subscript(subscript, depth),
            Expr::Named(named) => self.lower_within(&named.value, depth),
            Expr::Lambda(lambda) if lambda.parameters.is_none() => {
                Term::Value(Value::Function(self.lower_within(&lambda.body, depth).into()))
            }
            Expr::FString(string) => self.lower_format(string, depth),
            Expr::ListComp(each) => self.lower_conversion(&each.elt, &each.generators, depth),
            Expr::Generator(each) => self.lower_conversion(&each.elt, &each.generators, depth),
            _ => Term::Value(literal(expression).unwrap_or(Value::Unknown)),
        }
    }

    fn lower_name(&mut self, name: &str) -> Term {
        let bound = self.frames.iter().enumerate().rev().find_map(|(at, frame)| Some((at, frame.variables.get(name)?)));
        let Some((scope, term)) = bound else {
            let qualified = self.unbound(name);
            return self.symbol(&qualified).term.clone();
        };
        if scope + 1 == self.frames.len()
            || matches!(term, Term::Name(_) | Term::Value(Value::Unknown | Value::Reference(_)))
        {
            term.clone()
        } else if scope == 0 {
            // A function sees a global as it is when called, which only the whole module can tell.
            self.symbol(&[self.surroundings.module_name(), ".", name].concat()).term.clone()
        } else if any_part(term, &|part| matches!(part, Term::Parameter(_))) {
            // Another function's parameters are not this one's.
            Term::UNKNOWN
        } else {
            term.clone()
        }
    }

    fn attribute(&mut self, of: Term, name: &str) -> Term {
        match libraries::alias(&of) {
            Some(qualified) => self.symbol(&[qualified, ".", name].concat()).term.clone(),
            None if is_about_platform(&of) || matches!(of, Term::Value(Value::Text(_))) => {
                Term::Attribute(of.into(), name.into())
            }
            None => self.noting_rocm(libraries::flag(name)).unwrap_or(Term::UNKNOWN),
        }
    }

    fn noting_rocm(&mut self, term: Option<Term>) -> Option<Term> {
        self.module.asks_for_rocm |= term.as_ref().is_some_and(asks_for_rocm);
        term
    }

    fn lower_all(&mut self, items: &'a [Expr], depth: usize) -> Option<Vec<Term>> {
        let is_plain = items.len() <= MAX_LOWERED_ITEMS && !items.iter().any(Expr::is_starred_expr);
        is_plain.then(|| items.iter().map(|item| self.lower_within(item, depth)).collect())
    }

    fn lower_call(&mut self, call: &'a ast::ExprCall, depth: usize) -> Term {
        let symbol = self.resolve(&call.func).map(|(symbol, _)| symbol);
        let callee = match (symbol.as_deref(), &*call.arguments.args) {
            (Some(Symbol { term: Term::Name(name), .. }), _)
                if let Some((of, method)) =
                    split_at_last(name, b'.').filter(|(_, method)| TEXT_METHODS.contains(method)) =>
            {
                Term::Attribute(Term::Name(of.into()).into(), method.into())
            }
            (Some(symbol), [Expr::StringLiteral(at)])
                if &*symbol.name == "torch.__version__.split" && at.value == *"." =>
            {
                return libraries::torch_release(|major| major);
            }
            (Some(symbol), [version])
                if libraries::parses_version(&symbol.name)
                    && self.resolve(version).is_some_and(|(version, _)| &*version.name == "torch.__version__") =>
            {
                return libraries::torch_release(|major| operation("int", [major]));
            }
            (Some(symbol), [of, Expr::StringLiteral(name), ..]) if &*symbol.name == "getattr" => {
                let of = self.lower_within(of, depth);
                return self.attribute(of, name.value.to_str());
            }
            (Some(symbol), [of, Expr::StringLiteral(name)]) if &*symbol.name == "hasattr" => {
                let exists = self.resolve(of).is_some_and(|(of, _)| {
                    matches!(
                        (&*of.name, name.value.to_str()),
                        ("torch", "version" | "cuda") | ("torch.version", "hip" | "cuda")
                    )
                });
                return if exists { Term::Name(libraries::ALWAYS.into()) } else { Term::UNKNOWN };
            }
            (Some(symbol), [Expr::Generator(each)]) if matches!(&*symbol.name, "any" | "all") => {
                return self.lower_quantifier(&symbol.name, each, depth);
            }
            (Some(symbol), _) if !symbol.callable || call.arguments.len() > MAX_ARGUMENTS => return Term::UNKNOWN,
            (Some(symbol), _) => symbol.term.clone(),
            (None, _) => self.lower_within(&call.func, depth),
        };
        match (callee, self.lower_all(&call.arguments.args, depth)) {
            (Term::Value(Value::Unknown) | Term::Parameter(_), _) | (_, None) => self.unknown_call(call),
            // `int(x)` of an unknown is unknown.
            (Term::Value(Value::Reference(name)), Some(arguments)) if !name.contains('.') => {
                operation(&name, arguments)
            }
            (callee, Some(mut arguments)) => {
                if let Some(default) = call.arguments.find_keyword("default").filter(|_| arguments.len() == 1) {
                    arguments.push(self.lower_within(&default.value, depth));
                }
                Term::Call(std::iter::once(callee).chain(arguments).collect())
            }
        }
    }

    /// A method of an unknown object says something only by its name, or by the text that it looks for.
    fn unknown_call(&mut self, call: &ast::ExprCall) -> Term {
        let by_text = match (call.func.as_attribute_expr().map(|method| method.attr.as_str()), &*call.arguments.args) {
            (Some("startswith"), [Expr::StringLiteral(prefix)]) => libraries::vendor_text(prefix.value.to_str()),
            _ => None,
        };
        self.noting_rocm(by_text).unwrap_or(Term::UNKNOWN)
    }

    /// `any(name in arch for name in ("gfx90a", "gfx942"))`, written out.
    fn lower_quantifier(&mut self, quantifier: &str, each: &'a ast::ExprGenerator, depth: usize) -> Term {
        let [clause @ ast::Comprehension { ifs, .. }] = each.generators.as_slice() else { return Term::UNKNOWN };
        let Term::List(items) = self.lower_within(&clause.iter, depth) else { return Term::UNKNOWN };
        if !ifs.is_empty() {
            return Term::UNKNOWN;
        }
        let lower_for = |item: &Term| {
            let walk = |walker: &mut Self| {
                walker.bind_target(&clause.target, item.clone());
                walker.lower_within(&each.elt, depth / 4)
            };
            self.undone(walk).0
        };
        let terms: Vec<Term> = items.iter().map(lower_for).collect();
        if quantifier == "any" { Term::any(terms) } else { Term::all(terms) }
    }

    /// `int(part) for part in parts`, which is `map(int, parts)`.
    fn lower_conversion(&mut self, result: &'a Expr, clauses: &'a [ast::Comprehension], depth: usize) -> Term {
        let (Expr::Call(call), [ast::Comprehension { target: Expr::Name(part), iter, ifs, .. }]) = (result, clauses)
        else {
            return Term::UNKNOWN;
        };
        match (&*call.func, &*call.arguments.args) {
            (Expr::Name(function), [Expr::Name(given)])
                if function.id == "int" && given.id == part.id && ifs.is_empty() =>
            {
                operation("map", [libraries::reference("int"), self.lower_within(iter, depth)])
            }
            _ => Term::UNKNOWN,
        }
    }

    fn lower_subscript(&mut self, subscript: &'a ast::ExprSubscript, depth: usize) -> Term {
        match (self.lower_within(&subscript.value, depth), &*subscript.slice) {
            (Term::Value(Value::Reference(name)), key) if &*name == "os.environ" => {
                operation("os.getenv", [self.lower_within(key, depth)])
            }
            (_, Expr::StringLiteral(key))
                if (self.frames.len() == 1 || is_build_info(&subscript.value))
                    && let Some(term) = libraries::entry(key.value.to_str()) =>
            {
                term
            }
            (Term::Value(Value::Unknown | Value::Reference(_)) | Term::Parameter(_), _) => Term::UNKNOWN,
            (of, Expr::Slice(slice)) if slice.step.is_none() => {
                let bounds = [&slice.lower, &slice.upper].map(|bound| {
                    bound.as_ref().map_or(Term::Value(Value::None), |bound| self.lower_within(bound, depth))
                });
                operation(SLICE, std::iter::once(of).chain(bounds))
            }
            (of, index) => operation(ITEM, [of, self.lower_within(index, depth)]),
        }
    }

    fn lower_format(&mut self, string: &'a ast::ExprFString, depth: usize) -> Term {
        let lower_element = |element: &'a InterpolatedStringElement| match element {
            InterpolatedStringElement::Literal(literal) => Term::text(&literal.value),
            InterpolatedStringElement::Interpolation(part) if part.format_spec.is_none() => {
                self.lower_within(&part.expression, depth)
            }
            InterpolatedStringElement::Interpolation(_) => Term::UNKNOWN,
        };
        if string.value.is_implicit_concatenated() || string.value.elements().count() > MAX_LOWERED_ITEMS {
            return Term::UNKNOWN;
        }
        operation(FORMAT, string.value.elements().map(lower_element).collect::<Vec<_>>())
    }

    /// Each link of `a < b <= c`: its term, its two sides and how they are compared.
    pub(super) fn lower_links(&mut self, compare: &'a ast::ExprCompare) -> Vec<(Term, [Term; 2], Comparison)> {
        self.lower_comparisons(compare, MAX_LOWERED_DEPTH)
    }

    fn lower_comparisons(&mut self, compare: &'a ast::ExprCompare, depth: usize) -> Vec<(Term, [Term; 2], Comparison)> {
        let mut left = self.lower_within(&compare.left, depth);
        let mut links = Vec::with_capacity(1);
        for (operator, right) in compare.ops.iter().zip(&compare.comparators).take(MAX_LOWERED_ITEMS) {
            let right = self.lower_within(right, depth);
            let (comparison, negated) = comparison(*operator);
            let term = self.compare(&left, comparison, &right);
            links.push((
                if negated { !term } else { term },
                [std::mem::replace(&mut left, right.clone()), right],
                comparison,
            ));
        }
        links
    }

    pub(super) fn compare(&mut self, left: &Term, comparison: Comparison, right: &Term) -> Term {
        let plain = left.clone().compare(comparison, right.clone());
        let by_text = match (left, comparison, right) {
            (key, Comparison::In, Term::Value(Value::Reference(name))) if &**name == "os.environ" => {
                return !!operation("os.getenv", [key.clone()]);
            }
            (Term::Value(Value::Text(text)), Comparison::In | Comparison::Equal, _)
            | (_, Comparison::Equal, Term::Value(Value::Text(text))) => libraries::vendor_text(text),
            _ => None,
        };
        match self.noting_rocm(by_text) {
            // The text speaks only where the comparison itself cannot be decided.
            Some(by_text) => Term::any([plain.clone().surely(), (!plain.clone()).surely()]).choose(plain, by_text),
            None => plain,
        }
    }

    /// What a loop variable holds, given what is looped over.
    pub(super) fn lower_each(&mut self, items: &'a Expr) -> Term {
        match self.lower(items) {
            Term::Value(_) | Term::Parameter(_) => Term::UNKNOWN,
            items => operation(EACH, [items]),
        }
    }
}

fn push_attributes(expression: &Expr, name: &mut String) {
    if let Expr::Attribute(attribute) = expression {
        push_attributes(&attribute.value, name);
        name.push('.');
        name.push_str(&attribute.attr);
    }
}

pub fn literal(expression: &Expr) -> Option<Value> {
    Some(match expression {
        Expr::NoneLiteral(_) => Value::None,
        Expr::BooleanLiteral(literal) => Value::Bool(literal.value),
        Expr::StringLiteral(literal) if literal.value.len() <= MAX_LOWERED_TEXT => Value::text(literal.value.to_str()),
        Expr::NumberLiteral(literal) => match &literal.value {
            Number::Int(number) => Value::Int(number.as_i64()?),
            Number::Float(number) => Value::Float(*number),
            Number::Complex { .. } => return None,
        },
        _ => return None,
    })
}

/// The comparison that an operator makes, and whether it negates it.
fn comparison(operator: CmpOp) -> (Comparison, bool) {
    match operator {
        CmpOp::Eq | CmpOp::Is => (Comparison::Equal, false),
        CmpOp::NotEq | CmpOp::IsNot => (Comparison::Equal, true),
        CmpOp::Lt => (Comparison::Less, false),
        CmpOp::LtE => (Comparison::LessOrEqual, false),
        CmpOp::Gt => (Comparison::Greater, false),
        CmpOp::GtE => (Comparison::GreaterOrEqual, false),
        CmpOp::In => (Comparison::In, false),
        CmpOp::NotIn => (Comparison::In, true),
    }
}

fn arithmetic(operator: Operator) -> Option<Arithmetic> {
    Some(match operator {
        Operator::Add => Arithmetic::Add,
        Operator::Sub => Arithmetic::Subtract,
        Operator::Mult => Arithmetic::Multiply,
        Operator::FloorDiv => Arithmetic::Divide,
        Operator::Mod => Arithmetic::Remainder,
        Operator::LShift => Arithmetic::ShiftLeft,
        Operator::BitAnd => Arithmetic::BitAnd,
        Operator::BitOr => Arithmetic::BitOr,
        _ => return None,
    })
}

/// TensorFlow's `sysconfig.get_build_info()`, whose entries say which vendor it was built for.
fn is_build_info(table: &Expr) -> bool {
    let function = table.as_call_expr().and_then(|call| call.func.as_attribute_expr());
    function.is_some_and(|function| function.attr.as_str() == "get_build_info")
}

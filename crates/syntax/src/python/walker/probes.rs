//! Follows a library's answers through the variables of a file, to where they are searched, ordered or converted.

use rocready_core::Span;
use ruff_python_ast::{self as ast, BoolOp, CmpOp, Expr};
use ruff_text_size::Ranged;

use super::{Walker, any_part};
use crate::guard::{Term, Value};
use crate::python::meaning::libraries;
use crate::python::{Answer, DefinitionId, Entry, Inspection, Look, PropertyRead, last_part, span_of};

/// How many attributes, calls and subscripts may stand between an answer and its use.
const MAX_STEPS: usize = 16;
/// Stands for what a function returns, among its variables.
const RESULT: &str = "return";

impl<'a> Walker<'a> {
    /// Notes that `target` is given `value`, or each of its items in turn.
    pub(super) fn probe_binding(&mut self, target: &'a Expr, value: &'a Expr) {
        match target {
            Expr::Subscript(entry) => self.probe_entry(target, &entry.slice, value),
            Expr::Name(_) | Expr::Attribute(_) => {
                let holder = self.holder_of(target);
                match self.answer_in(value) {
                    Some(answer) => drop(self.answers.insert(holder, answer)),
                    None if self.answers.is_empty() => {}
                    None => drop(self.answers.remove(&holder)),
                }
            }
            Expr::Tuple(names) => {
                let values = value.as_tuple_expr().map_or(&[][..], |values| &values.elts);
                for (index, name) in names.iter().enumerate().filter(|(_, name)| name.is_name_expr()) {
                    self.probe_binding(name, values.get(index).unwrap_or(value));
                }
            }
            _ => {}
        }
    }

    pub(super) fn probe_comparison(&mut self, compare: &'a ast::ExprCompare) {
        let mut left = &*compare.left;
        for (operator, right) in compare.ops.iter().zip(&compare.comparators) {
            let left = std::mem::replace(&mut left, right);
            let answered = self.answer_in(right).map(|answer| (answer, left));
            match (operator, answered.or_else(|| Some((self.answer_in(left)?, right)))) {
                (CmpOp::Is | CmpOp::IsNot, _) => {}
                (CmpOp::In | CmpOp::NotIn | CmpOp::Eq | CmpOp::NotEq, Some((answer, other))) => {
                    self.probe_search(compare, Some(answer), other);
                }
                (CmpOp::In | CmpOp::NotIn | CmpOp::Eq | CmpOp::NotEq, None) if is_phrase(right) => {
                    self.probe_search(compare, None, right);
                }
                (CmpOp::In | CmpOp::NotIn, None) => self.probe_search(compare, None, left),
                (_, Some((answer, _))) => self.add_inspection(compare, Some(answer), Look::Order),
                (_, None) => {}
            }
        }
    }

    /// `callee` is the qualified name of what is called, where it has one.
    pub(super) fn probe_call(&mut self, call: &'a ast::ExprCall, callee: Option<&str>) {
        let method = call.func.as_attribute_expr();
        let Some(name) = method.map(|method| method.attr.as_str()).or(callee.map(last_part)) else { return };
        let receiver = method.map(|method| &*method.value);
        match (name, receiver, &*call.arguments.args) {
            ("search" | "match" | "fullmatch" | "findall", _, [pattern, text, ..]) => {
                let subject = self.answer_in(text);
                self.probe_search(call, subject, pattern);
            }
            ("compile", _, [pattern, ..]) if callee == Some("re.compile") => self.probe_search(call, None, pattern),
            ("assertIn", _, [sought, _, ..]) => self.probe_search(call, None, sought),
            ("assertRaisesRegex", _, [_, pattern, ..]) => self.probe_search(call, None, pattern),
            ("raises", _, _) if let Some(pattern) = call.arguments.find_keyword("match") => {
                self.probe_search(call, None, &pattern.value);
            }
            ("startswith" | "endswith" | "find" | "rfind" | "index" | "count", Some(text), [sought, ..]) => {
                let subject = self.answer_in(text);
                self.probe_search(call, subject, sought);
            }
            ("split" | "rsplit" | "partition" | "rpartition", Some(text), [separator, ..])
                if let Some(answer) = self.answer_in(text) =>
            {
                let separator = self.lower(separator);
                self.add_inspection(call, Some(answer), Look::Split(separator));
            }
            ("int" | "float" | "Decimal" | "Version" | "parse", _, [text]) | ("map", None, [_, text])
                if let Some(answer) = self.answer_in(text)
                    && (name != "map" || matches!(self.spelling(&call.arguments.args[0]), "int" | "float")) =>
            {
                self.add_inspection(call, Some(answer), Look::Parse);
            }
            ("tensor" | "as_tensor" | "LongTensor" | "array" | "asarray", _, [items, ..])
                if let Some(answer) = self.answer_in(items) =>
            {
                self.add_inspection(call, Some(answer), Look::Copy);
            }
            ("setdefault" | "putenv", _, [key, value]) => self.probe_entry(call, key, value),
            _ => {}
        }
    }

    /// Notes that the last of `items` is added to `list`.
    pub(super) fn probe_addition(&mut self, list: &'a Expr, items: &'a [Expr]) {
        if let Some(answer) = items.last().and_then(|item| self.answer_in(item)) {
            self.answers.insert(self.holder_of(list), answer);
        }
    }

    pub(super) fn probe_return(&mut self, value: &'a Expr) {
        if let Some(answer) = self.answer_in(value) {
            self.answers.insert((self.place.owner, RESULT), answer);
        }
    }

    #[inline]
    pub(super) fn probe_attribute(&mut self, attribute: &'a ast::ExprAttribute) {
        // This is asked of every attribute, and the length spares most of them the lookup.
        const SHORTEST_PROPERTY: usize = 24;
        if attribute.attr.len() >= SHORTEST_PROPERTY && self.surroundings.wants_word(&attribute.attr) {
            let (site, of) = (self.site(attribute), self.lower(&attribute.value));
            self.module.probes.property_reads.push(PropertyRead { site, of, name: attribute.attr.as_str().into() });
        }
    }

    fn probe_entry(&mut self, store: &impl Ranged, key: &'a Expr, value: &'a Expr) {
        let key = match key {
            Expr::StringLiteral(text) if self.surroundings.wants_word(text.value.to_str()) => self.lower(key),
            Expr::Name(_) => self.lower(key),
            _ => return,
        };
        if may_hold_text(&key, &|text| self.surroundings.wants_word(text)) {
            let (site, value_span, value) = (self.site(store), span_of(value.range()), self.lower(value));
            self.module.probes.entries.push(Entry { site, key, value, value_span });
        }
    }

    /// A search in an unknown value is kept only if what it looks for may be a wanted text.
    fn probe_search(&mut self, search: &impl Ranged, subject: Option<Answer>, sought: &'a Expr) {
        let is_worth_lowering = match sought {
            _ if subject.is_some() => true,
            Expr::StringLiteral(text) => self.surroundings.wants_text(text.value.to_str()),
            _ => matches!(sought, Expr::Name(_) | Expr::Attribute(_) | Expr::Tuple(_)),
        };
        if !is_worth_lowering {
            return;
        }
        let term = match sought {
            // The start of `f"sm_{major}{minor}"` says enough.
            Expr::FString(text) if let Some(start) = text.value.elements().next().and_then(|it| it.as_literal()) => {
                Term::text(&start.value)
            }
            _ => self.lower(sought),
        };
        if subject.is_some() || may_hold_text(&term, &|text| self.surroundings.wants_text(text)) {
            self.add_inspection(search, subject, Look::Search(term));
        }
    }

    fn add_inspection(&mut self, node: &impl Ranged, subject: Option<Answer>, look: Look) {
        let site = self.site(node);
        let conjunction = self.role.condition.and_then(|condition| conjunction_around(condition, site.span));
        self.module.probes.inspections.push(Inspection { site, subject, look, conjunction });
    }

    /// The answer that an expression is made from, by attributes, methods, subscripts and conversions.
    fn answer_in(&mut self, mut expression: &'a Expr) -> Option<Answer> {
        for _ in 0..MAX_STEPS {
            expression = match expression {
                Expr::Name(name) => return self.held_answer(expression).or_else(|| self.imported_answer(&name.id)),
                Expr::Attribute(attribute) => {
                    let is_own_member = is_receiver(&attribute.value);
                    match answer_named(&attribute.attr) {
                        _ if is_own_member => return self.held_answer(expression),
                        Some(Answer::TorchVersion) => {
                            let (symbol, _) = self.resolve(expression)?;
                            return is_torch_version(&symbol.name).then_some(Answer::TorchVersion);
                        }
                        Some(answer) => return Some(answer),
                        None => &attribute.value,
                    }
                }
                Expr::Subscript(subscript) => &subscript.value,
                Expr::Call(call) => match (written_name(&call.func), &*call.arguments.args) {
                    ("getattr", [_, Expr::StringLiteral(name), ..]) => {
                        return answer_named(name.value.to_str()).filter(|answer| *answer != Answer::TorchVersion);
                    }
                    ("version" | "get_distribution", [Expr::StringLiteral(name)]) if name.value == *"torch" => {
                        return Some(Answer::TorchVersion);
                    }
                    (
                        "str" | "list" | "tuple" | "set" | "sorted" | "reversed" | "max" | "min" | "join" | "parse"
                        | "Version",
                        [first, ..],
                    ) => first,
                    _ => &call.func,
                },
                Expr::List(ast::ExprList { elts, .. }) => elts.first()?,
                Expr::ListComp(ast::ExprListComp { elt, .. })
                | Expr::SetComp(ast::ExprSetComp { elt, .. })
                | Expr::Generator(ast::ExprGenerator { elt, .. }) => elt,
                Expr::BoolOp(chain) if chain.op == BoolOp::Or => chain.values.first()?,
                Expr::If(choice) => &choice.body,
                _ => return None,
            };
        }
        None
    }

    /// A member of `self` is shared by the methods of a file, and a variable belongs to its function.
    fn holder_of(&self, target: &Expr) -> (DefinitionId, &'a str) {
        (if target.is_name_expr() { self.place.owner } else { DefinitionId::MODULE }, self.spelling(target))
    }

    fn held_answer(&self, holder: &Expr) -> Option<Answer> {
        if self.answers.is_empty() {
            return None;
        }
        let (owner, name) = self.holder_of(holder);
        let is_global = || self.scope_of(name) == Some(0);
        let global = || self.answers.get(&(DefinitionId::MODULE, name)).filter(|_| is_global());
        let result = || {
            let function = self.frames[0].definitions.get(name).filter(|_| is_global())?.last()?;
            self.answers.get(&(*function, RESULT))
        };
        self.answers.get(&(owner, name)).or_else(global).or_else(result).copied()
    }

    /// `from torch.cuda import get_arch_list`, under any name.
    fn imported_answer(&self, name: &str) -> Option<Answer> {
        let imported = libraries::alias(self.frames.iter().rev().find_map(|frame| frame.variables.get(name))?)?;
        match answer_named(last_part(imported))? {
            Answer::TorchVersion => is_torch_version(imported).then_some(Answer::TorchVersion),
            answer @ (Answer::Architectures | Answer::Providers) => Some(answer),
            Answer::ComputeCapability | Answer::Address => None,
        }
    }
}

fn answer_named(name: &str) -> Option<Answer> {
    Some(match name {
        "__version__" => Answer::TorchVersion,
        "get_arch_list" => Answer::Architectures,
        "compute_capability" => Answer::ComputeCapability,
        "get_available_providers" => Answer::Providers,
        "data_ptr" => Answer::Address,
        _ => return None,
    })
}

fn is_torch_version(name: &str) -> bool {
    matches!(name, "torch.__version__" | "torch.version.__version__")
}

/// A literal of several words, or a tuple that starts with one. Comparing with one word is too common to keep.
fn is_phrase(expression: &Expr) -> bool {
    let first = expression.as_tuple_expr().and_then(|tuple| tuple.elts.first()).unwrap_or(expression);
    first.as_string_literal_expr().is_some_and(|text| text.value.to_str().trim().contains(' '))
}

fn is_receiver(expression: &Expr) -> bool {
    expression.as_name_expr().is_some_and(|name| matches!(name.id.as_str(), "self" | "cls"))
}

fn written_name(callee: &Expr) -> &str {
    match callee {
        Expr::Name(name) => &name.id,
        Expr::Attribute(attribute) => &attribute.attr,
        _ => "",
    }
}

/// A name may stand for any text, which only the whole project can tell.
fn may_hold_text(term: &Term, is_wanted: &impl Fn(&str) -> bool) -> bool {
    any_part(term, &|part| match part {
        Term::Value(Value::Text(text)) => is_wanted(text),
        _ => matches!(part, Term::Name(_)),
    })
}

fn conjunction_around(mut condition: &Expr, inner: Span) -> Option<Span> {
    let mut innermost = None;
    loop {
        condition = match condition {
            Expr::UnaryOp(negation) => &negation.operand,
            Expr::BoolOp(chain) => {
                innermost = (chain.op == BoolOp::And).then(|| span_of(chain.range));
                let before = chain.values.partition_point(|operand| u32::from(operand.end()) < inner.end);
                chain.values.get(before)?
            }
            _ => return innermost,
        };
    }
}

//! The value of each expression but a call.

use ruff_python_ast::{self as ast, Expr, InterpolatedStringElement, Operator};
use ruff_text_size::Ranged;

use super::lowering::Lowering;
use super::{Kind, Mention, NodeId, Owner, Slot, Step, precision};
use crate::guard::Value;
use crate::python::walker::literal;
use crate::python::{Name, last_part, span_of};

/// A qualified name, and whether it is the project's own.
pub type Noted<'a> = Option<(&'a str, bool)>;

impl<'a> Lowering<'a> {
    pub(super) fn value(&mut self, expression: &'a Expr) -> NodeId {
        let node = self.unlisted_value(expression);
        self.flow.by_span.insert(span_of(expression.range()), node);
        node
    }

    fn unlisted_value(&mut self, expression: &'a Expr) -> NodeId {
        match expression {
            Expr::Name(_) | Expr::Attribute(_) => {
                let site = self.site_of(expression);
                let outer = std::mem::replace(&mut self.site, site);
                let node = self.read(expression, self.noted_name(expression));
                self.site = outer;
                node
            }
            Expr::Call(call) => self.call(call),
            Expr::BoolOp(chain) => self.combined(self.platform_kind(expression), &chain.values, Step::Copy),
            Expr::BinOp(binary) => self.arithmetic(expression, [&binary.left, &binary.right], binary.op),
            Expr::UnaryOp(unary) if unary.op.is_not() => self.combined(Kind::Opaque, [&*unary.operand], Step::Inspect),
            Expr::UnaryOp(unary) => self.combined(Kind::Opaque, [&*unary.operand], Step::Compute),
            Expr::Compare(compare) => {
                self.combined(Kind::Opaque, std::iter::once(&*compare.left).chain(&compare.comparators), Step::Inspect)
            }
            Expr::FString(string) => {
                let holes = string.value.elements().filter_map(InterpolatedStringElement::as_interpolation);
                self.combined(Kind::Opaque, holes.map(|hole| &*hole.expression), Step::Inspect)
            }
            Expr::If(choice) => self.choice(choice),
            Expr::Tuple(ast::ExprTuple { elts, .. })
            | Expr::List(ast::ExprList { elts, .. })
            | Expr::Set(ast::ExprSet { elts, .. }) => self.sequence(elts),
            Expr::Dict(dictionary) => {
                let is_table = precision::is_table(dictionary.iter_values());
                let node = self.node(Kind::Plain);
                for item in &dictionary.items {
                    item.key.iter().for_each(|key| _ = self.value(key));
                    let step = item.key.as_ref().map_or(Step::Copy, |key| Step::Put(entry_slot(key)));
                    self.put(&item.value, is_table, step, node);
                }
                node
            }
            Expr::Subscript(entry) => self.item(&entry.value, &entry.slice),
            Expr::ListComp(each) => self.comprehension(&each.generators, &each.elt, Slot::SomeItem),
            Expr::SetComp(each) => self.comprehension(&each.generators, &each.elt, Slot::SomeItem),
            Expr::Generator(each) => self.comprehension(&each.generators, &each.elt, Slot::SomeItem),
            Expr::DictComp(each) => self.comprehension(&each.generators, &each.value, Slot::SomeValue),
            Expr::Named(named) => {
                let value = self.chosen(&named.value);
                self.assign(&named.target, value);
                value
            }
            // A function stands for what it gives.
            Expr::Lambda(lambda) => {
                let node = self.node(Kind::Plain);
                self.undone(|lowering| {
                    for parameter in lambda.parameters.iter().flat_map(|all| all.iter()) {
                        let value = match parameter.default() {
                            Some(default) => lowering.value(default),
                            None => lowering.node(Kind::Opaque),
                        };
                        lowering.bind(parameter.name(), value);
                    }
                    lowering.put(&lambda.body, false, Step::Copy, node);
                });
                node
            }
            Expr::Await(ast::ExprAwait { value, .. }) | Expr::Starred(ast::ExprStarred { value, .. }) => {
                self.value(value)
            }
            Expr::Yield(ast::ExprYield { value: Some(value), .. }) => self.give(value, Step::Put(Slot::SomeItem)),
            Expr::YieldFrom(ast::ExprYieldFrom { value, .. }) => self.give(value, Step::Copy),
            _ => {
                let kind = literal(expression).map_or(Kind::Opaque, Kind::Constant);
                self.node_at(self.site_of(expression), kind)
            }
        }
    }

    pub(super) fn noted_name(&self, expression: &impl Ranged) -> Noted<'a> {
        self.notes.names.get(&span_of(expression.range())).map(|(name, own)| (&**name, *own))
    }

    /// A name or a chain of attributes, of which `noted` is the qualified name.
    pub(super) fn read(&mut self, expression: &'a Expr, noted: Noted) -> NodeId {
        if let Some(variable) = expression.as_name_expr().and_then(|name| self.read_variable(&name.id)) {
            return self.after(variable, Step::Copy);
        }
        let (of, object) = self.mention(expression, noted);
        let read = self.node(Kind::Read { of, call: None });
        object.into_iter().for_each(|object| self.link(object, Step::Member, read));
        read
    }

    /// What an expression names, and the value that it is an attribute of.
    pub(super) fn mention(&mut self, expression: &'a Expr, noted: Noted) -> (Mention, Option<NodeId>) {
        match expression {
            Expr::Name(name) => {
                let defined = self.scope_of(&name.id).and_then(|scope| self.scopes[scope].defined.get(&*name.id));
                let name = defined.cloned().or(noted.map(|(name, _)| name.into()));
                (Mention { word: name.as_deref().map_or("", last_part).into(), name, owner: Owner::Nothing }, None)
            }
            Expr::Attribute(attribute) => {
                let mention = self.attribute_mention(&attribute.value, &attribute.attr, noted);
                let object = (mention.owner == Owner::Unknown).then(|| self.object(&attribute.value, noted));
                (mention, object)
            }
            _ => (Mention::default(), None),
        }
    }

    /// The object of an attribute, given the qualified name of the attribute.
    pub(super) fn object(&mut self, object: &'a Expr, attribute: Noted) -> NodeId {
        match object {
            Expr::Name(_) | Expr::Attribute(_) => {
                self.read(object, attribute.and_then(|(name, own)| Some((name.rsplit_once('.')?.0, own))))
            }
            _ => self.value(object),
        }
    }

    /// The class of `self`, `cls` or `super()`.
    pub(super) fn receiver_class(&self, object: &Expr) -> Option<Name> {
        let written = object.as_call_expr().map_or(object, |call| &call.func).as_name_expr()?.id.as_str();
        let (receiver, class) = self.scopes.iter().rev().find_map(|scope| scope.receiver.as_ref())?;
        (*receiver == written || written == "super").then(|| class.clone())
    }

    pub(super) fn attribute_mention(&self, object: &Expr, word: &str, noted: Noted) -> Mention {
        let mut root = object;
        while let Expr::Attribute(attribute) = root {
            root = &attribute.value;
        }
        let is_variable = root.as_name_expr().is_some_and(|root| self.scope_of(&root.id).is_some());
        let owner = match (self.receiver_class(object), noted) {
            (Some(class), _) => Owner::Instance(class),
            (None, Some((_, false))) if !is_variable => Owner::Library,
            _ => Owner::Unknown,
        };
        Mention { word: word.into(), name: noted.map(|(name, _)| name.into()), owner }
    }

    fn platform_kind(&self, syntax: &impl Ranged) -> Kind {
        self.notes.terms.get(&span_of(syntax.range())).cloned().map_or(Kind::Plain, Kind::Platform)
    }

    pub(super) fn combined(&mut self, kind: Kind, parts: impl IntoIterator<Item = &'a Expr>, step: Step) -> NodeId {
        let node = self.node(kind);
        parts.into_iter().for_each(|part| self.put(part, false, step.clone(), node));
        node
    }

    pub(super) fn arithmetic(&mut self, syntax: &impl Ranged, operands: [&'a Expr; 2], operator: Operator) -> NodeId {
        let step = if operator == Operator::MatMult { Step::Multiply } else { Step::Compute };
        self.combined(self.platform_kind(syntax), operands, step)
    }

    pub(super) fn put(&mut self, part: &'a Expr, is_table: bool, step: Step, whole: NodeId) {
        let value = self.value(part);
        let value = if is_table { self.after(value, Step::List) } else { value };
        self.link(value, step, whole);
    }

    pub(super) fn sequence(&mut self, items: &'a [Expr]) -> NodeId {
        let is_table = precision::is_table(items.iter());
        let node = self.node(Kind::Plain);
        let in_order = items.iter().take_while(|item| !item.is_starred_expr()).count();
        for (index, item) in items.iter().enumerate() {
            if item.is_starred_expr() {
                let rest = self.items_of(item);
                self.link(rest, Step::Copy, node);
            } else {
                let slot = if index < in_order { Slot::Index(index) } else { Slot::SomeItem };
                self.put(item, is_table, Step::Put(slot), node);
            }
        }
        node
    }

    /// The items of a sequence, in no known order.
    pub(super) fn items_of(&mut self, sequence: &'a Expr) -> NodeId {
        let item = self.combined(Kind::Plain, [sequence], Step::Take(Slot::SomeItem));
        self.after(item, Step::Put(Slot::SomeItem))
    }

    pub(super) fn item(&mut self, container: &'a Expr, key: &'a Expr) -> NodeId {
        if key.is_slice_expr() {
            return self.items_of(container);
        }
        let item = self.combined(Kind::Plain, [container], Step::Take(slot(key).unwrap_or(Slot::Any)));
        self.put(key, false, Step::Inspect, item);
        item
    }

    fn choice(&mut self, choice: &'a ast::ExprIf) -> NodeId {
        let (test, node) = (self.value(&choice.test), self.node(Kind::Plain));
        let arms = [&*choice.body, &*choice.orelse];
        let outer = self.control;
        let picks_precision = precision::alone_differs(&self.text[arms[0].range()], &self.text[arms[1].range()])
            || (arms.iter().any(|arm| precision::is_choice(arm))
                && arms.iter().all(|arm| precision::is_choice(arm) || arm.is_none_literal_expr()));
        if !picks_precision {
            let branch = self.after(test, Step::Decide);
            self.link(branch, Step::Decide, node);
            self.control = Some(self.decided(branch));
        }
        arms.into_iter().for_each(|arm| self.put(arm, false, Step::Copy, node));
        self.control = outer;
        node
    }

    fn comprehension(&mut self, clauses: &'a [ast::Comprehension], result: &'a Expr, slot: Slot) -> NodeId {
        let node = self.node(Kind::Plain);
        self.undone(|lowering| {
            for clause in clauses {
                let item = lowering.combined(Kind::Plain, [&clause.iter], Step::Take(Slot::SomeItem));
                lowering.assign(&clause.target, item);
                clause.ifs.iter().for_each(|filter| lowering.put(filter, false, Step::Decide, node));
            }
            lowering.put(result, false, Step::Put(slot), node);
        });
        node
    }

    /// A `yield`.
    fn give(&mut self, value: &'a Expr, step: Step) -> NodeId {
        let value = self.chosen(value);
        self.scope().result.into_iter().for_each(|result| self.link(value, step.clone(), result));
        self.node(Kind::Opaque)
    }
}

/// The slot that a literal key stands for.
pub fn slot(key: &Expr) -> Option<Slot> {
    match literal(key)? {
        Value::Int(index) => usize::try_from(index).ok().map(Slot::Index),
        Value::Text(key) => Some(Slot::Key(key)),
        _ => None,
    }
}

fn entry_slot(key: &Expr) -> Slot {
    slot(key).filter(|slot| matches!(slot, Slot::Key(_))).unwrap_or(Slot::SomeValue)
}

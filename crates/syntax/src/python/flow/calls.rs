//! Calls. Those that only move values in and out of containers and attributes become plain edges.

use ruff_python_ast::{self as ast, Expr};
use ruff_text_size::Ranged;

use super::expressions::slot;
use super::lowering::Lowering;
use super::{Call, Kind, NodeId, Passed, Slot, Step, precision};
use crate::python::span_of;

impl<'a> Lowering<'a> {
    pub(super) fn expression_statement(&mut self, expression: &'a Expr) {
        if !expression.as_call_expr().is_some_and(|call| self.store_call(call)) {
            self.value(expression);
        }
    }

    /// Lowers a call that adds to a container or sets an attribute. Returns whether it is one.
    fn store_call(&mut self, call: &'a ast::ExprCall) -> bool {
        let Some(method) = call.func.as_attribute_expr() else {
            let (Some(("setattr", _)), [object, name, value]) = (self.noted_name(&*call.func), &*call.arguments.args)
            else {
                return false;
            };
            let value = self.chosen(value);
            self.set_attribute(object, text_of(name), value);
            return true;
        };
        let contents = match (method.attr.as_str(), &*call.arguments.args) {
            ("register_buffer" | "register_parameter", [name, value, ..]) => {
                let value = self.chosen(value);
                self.set_attribute(&method.value, text_of(name), value);
                return true;
            }
            ("save_for_backward", tensors) => {
                let tensors = self.sequence(tensors);
                self.set_attribute(&method.value, Some("saved_tensors"), tensors);
                return true;
            }
            ("append" | "add", [item]) | ("insert", [_, item]) if call.arguments.keywords.is_empty() => {
                let item = self.chosen(item);
                self.after(item, Step::Put(Slot::SomeItem))
            }
            ("setdefault", [key, value]) => {
                let value = self.chosen(value);
                self.after(value, Step::Put(slot(key).unwrap_or(Slot::SomeValue)))
            }
            ("extend", [items]) => {
                let items = self.items_of(items);
                self.decided(items)
            }
            ("update", [] | [_]) => {
                let entries = self.entries(call);
                self.decided(entries)
            }
            _ => return false,
        };
        self.add_to(&method.value, contents);
        true
    }

    fn set_attribute(&mut self, object: &Expr, name: Option<&str>, value: NodeId) {
        let kind = name.map_or(Kind::Escape, |name| Kind::Store(self.attribute_mention(object, name, None)));
        let store = self.node(kind);
        self.link(value, Step::Copy, store);
    }

    /// What `dict(...)` makes of these arguments.
    fn entries(&mut self, call: &'a ast::ExprCall) -> NodeId {
        let node = self.combined(Kind::Plain, &call.arguments.args, Step::Copy);
        for keyword in &call.arguments.keywords {
            let step = keyword.arg.as_deref().map_or(Step::Copy, |key| Step::Put(Slot::Key(key.into())));
            self.put(&keyword.value, false, step, node);
        }
        node
    }

    /// A sequence of tuples with an item of each of `columns`, which start at the index `first`.
    fn rows(&mut self, columns: &'a [Expr], first: usize) -> NodeId {
        let row = self.node(Kind::Plain);
        for (index, column) in (first..).zip(columns) {
            let item = self.combined(Kind::Plain, [column], Step::Take(Slot::SomeItem));
            self.link(item, Step::Put(Slot::Index(index)), row);
        }
        self.after(row, Step::Put(Slot::SomeItem))
    }

    fn container_call(&mut self, call: &'a ast::ExprCall) -> Option<NodeId> {
        let arguments = &*call.arguments.args;
        let name = self.noted_name(&*call.func).map_or("", |(name, _)| name);
        Some(match (name, arguments) {
            ("dict" | "collections.OrderedDict", _) => self.entries(call),
            ("list" | "tuple" | "copy.copy" | "copy.deepcopy", [value]) | ("typing.cast", [_, value]) => {
                self.value(value)
            }
            ("set" | "frozenset" | "sorted" | "reversed", [items]) => self.items_of(items),
            ("zip" | "itertools.product", columns) => self.rows(columns, 0),
            ("enumerate", [_, ..]) => self.rows(&arguments[..1], 1),
            ("max", [_, _, ..]) => self.combined(Kind::Plain, arguments, Step::Copy),
            ("min", [_, _, ..]) => self.combined(Kind::Least, arguments, Step::Copy),
            ("pytest.param", [value]) => self.value(value),
            ("pytest.param", values) => self.sequence(values),
            ("dataclasses.field", []) => {
                self.combined(Kind::Plain, call.arguments.keywords.iter().map(|keyword| &keyword.value), Step::Copy)
            }
            ("getattr", [object, Expr::StringLiteral(name), default @ ..]) => {
                let of = self.attribute_mention(object, name.value.to_str(), None);
                let read = self.combined(Kind::Read { of, call: None }, [object], Step::Member);
                default.iter().for_each(|default| self.put(default, false, Step::Copy, read));
                read
            }
            _ => return self.container_method(call.func.as_attribute_expr()?, arguments),
        })
    }

    fn container_method(&mut self, method: &'a ast::ExprAttribute, arguments: &'a [Expr]) -> Option<NodeId> {
        // `self.get(...)` is a method like any other.
        if self.receiver_class(&method.value).is_some() {
            return None;
        }
        let step = match (method.attr.as_str(), arguments) {
            ("get" | "pop" | "setdefault", [key] | [key, _]) => Step::Take(slot(key).unwrap_or(Slot::Any)),
            ("pop", []) => Step::Take(Slot::SomeItem),
            ("values" | "items", []) => Step::Take(Slot::SomeValue),
            ("copy", []) => Step::Copy,
            _ => return None,
        };
        let object = self.object(&method.value, self.noted_name(method));
        let mut taken = self.after(object, step);
        for (argument, step) in arguments.iter().zip([Step::Inspect, Step::Copy]) {
            self.put(argument, false, step, taken);
        }
        if method.attr.as_str() == "items" {
            taken = self.after(taken, Step::Put(Slot::Index(1)));
        }
        let is_view = matches!(method.attr.as_str(), "values" | "items");
        Some(if is_view { self.after(taken, Step::Put(Slot::SomeItem)) } else { taken })
    }

    pub(super) fn call(&mut self, call: &'a ast::ExprCall) -> NodeId {
        let function = call.func.as_subscript_expr().map_or(&*call.func, |launch| &launch.value);
        let site = self.site_of(function);
        let outer = std::mem::replace(&mut self.site, site);
        let result = self.container_call(call).unwrap_or_else(|| self.plain_call(call, function));
        self.site = outer;
        result
    }

    fn plain_call(&mut self, call: &'a ast::ExprCall, function: &'a Expr) -> NodeId {
        let (of, receiver) = self.mention(function, self.noted_name(function));
        let held = match function {
            Expr::Name(name) => self.read_variable(&name.id),
            Expr::Attribute(_) => None,
            other => Some(self.value(other)),
        };
        let mut values = Vec::from_iter(receiver.map(|receiver| (receiver, Passed::Receiver)));
        // `Base.__init__(self, ...)` passes its receiver by hand.
        let arguments = match &*call.arguments.args {
            [first, rest @ ..] if &*of.word == "__init__" && self.receiver_class(first).is_some() => rest,
            all => all,
        };
        let in_order = arguments.iter().take_while(|argument| !argument.is_starred_expr()).count();
        for (index, argument) in arguments.iter().enumerate() {
            let passed = match argument {
                Expr::Starred(_) => Passed::Unpacked,
                _ if index < in_order => Passed::Position(index),
                _ => Passed::Somewhere,
            };
            values.push((self.value(argument), passed));
        }
        for keyword in &call.arguments.keywords {
            let passed = keyword.arg.as_deref().map_or(Passed::Unpacked, |name| Passed::Keyword(name.into()));
            values.push((self.value(&keyword.value), passed));
        }

        let index = self.flow.calls.len();
        let callee = self.node(Kind::Read { of, call: Some(index) });
        held.into_iter().for_each(|held| self.link(held, Step::Copy, callee));
        self.flow.by_span.insert(span_of(function.range()), callee);
        let pass = |(value, passed)| {
            let argument = self.node(Kind::Argument { call: index, passed });
            self.link(value, Step::Copy, argument);
            argument
        };
        let arguments = values.into_iter().map(pass).collect();
        let result = self.node(Kind::Result { call: index });
        if let Some(control) = self.control.filter(|_| !precision::is_set_by(call)) {
            self.link(control, Step::Run, result);
        }
        let (is_launch, names_a_type) = (call.func.is_subscript_expr(), precision::names_a_type(&call.arguments));
        self.flow.calls.push(Call { callee, arguments, result, is_launch, names_a_type });
        result
    }
}

fn text_of(expression: &Expr) -> Option<&str> {
    Some(expression.as_string_literal_expr()?.value.to_str())
}

//! The decorators through which pytest, PyTorch, Abseil and `parameterized` give a test its arguments.

use ruff_python_ast::Expr;

use super::lowering::Lowering;
use super::{Kind, NodeId, Parameter, Slot, Step};
use crate::python::last_part;

impl<'a> Lowering<'a> {
    /// Leads a mark's values into the parameters. Returns whether the decorator is such a mark.
    pub(super) fn parameter_mark(&mut self, decorator: &'a Expr, parameters: &[Parameter]) -> bool {
        let Some(call) = decorator.as_call_expr() else { return false };
        let name = self.noted_name(&*call.func).map_or("", |(name, _)| name);
        let named = |name: &str| parameters.iter().find(|parameter| &*parameter.name == name.trim());
        let (rows, columns): (NodeId, Vec<Option<&Parameter>>) = match (last_part(name), &*call.arguments.args) {
            ("parametrize", [names, rows, ..]) => {
                let names = match names {
                    Expr::List(list) => list.elts.as_slice(),
                    Expr::Tuple(tuple) => tuple.elts.as_slice(),
                    _ => std::slice::from_ref(names),
                };
                let names = names.iter().filter_map(Expr::as_string_literal_expr);
                (self.value(rows), names.flat_map(|names| names.value.to_str().split(',')).map(named).collect())
            }
            ("expand", [rows]) => (self.value(rows), parameters.iter().map(Some).collect()),
            ("parameters", rows @ [_, _, ..]) => (self.sequence(rows), parameters.iter().map(Some).collect()),
            ("dtypes" | "dtypesIfCUDA", rows) => (self.sequence(rows), vec![named("dtype")]),
            ("product", []) => {
                for keyword in &call.arguments.keywords {
                    let item = self.combined(Kind::Plain, [&keyword.value], Step::Take(Slot::SomeItem));
                    self.give_to(item, keyword.arg.as_deref().and_then(named));
                }
                return true;
            }
            _ => return false,
        };
        let row = self.after(rows, Step::Take(Slot::SomeItem));
        if let [only] = columns[..] {
            self.give_to(row, only);
        }
        // A row of one value may be written with or without a tuple around it.
        for (index, parameter) in columns.into_iter().enumerate() {
            let item = self.after(row, Step::Take(Slot::Index(index)));
            self.give_to(item, parameter);
        }
        true
    }

    fn give_to(&mut self, value: NodeId, parameter: Option<&Parameter>) {
        let node = parameter.map_or_else(|| self.node(Kind::Escape), |parameter| parameter.node);
        self.link(value, Step::Copy, node);
    }
}

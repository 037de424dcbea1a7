//! The decorators and marks that keep a test from running.

use ruff_python_ast::Expr;
use ruff_text_size::Ranged;

use super::Walker;
use crate::guard::Term;
use crate::python::{accelerators, last_part};

impl<'a> Walker<'a> {
    /// When a decorator or mark skips its test.
    pub(super) fn skip_condition(&mut self, mark: &'a Expr) -> Option<Term> {
        let call = mark.as_call_expr();
        let name = last_part(&self.text[call.map_or(mark.range(), |call| call.func.range())]);
        if accelerators::is_mark(name) {
            return Some(Term::TRUE);
        }
        name.trim_start_matches('_').strip_prefix(['s', 'S', 'x', 'X'])?;
        let plain = name.replace('_', "").to_ascii_lowercase();
        let condition = call.and_then(|call| call.arguments.find_argument_value("condition", 0));
        match (plain.as_str(), condition) {
            ("skipif" | "skipcudaif" | "xfail", Some(condition)) => Some(self.lower_condition(condition)),
            ("skipunless", Some(condition)) => Some(!self.lower_condition(condition)),
            ("skipifrocm" | "skipcudaifrocm" | "skipifrocmmultiprocess" | "skipifhip", _) => Some(Term::IS_ROCM),
            ("skip", _) => {
                let (symbol, _) = self.resolve(call.map_or(mark, |call| &call.func))?;
                matches!(&*symbol.name, "pytest.mark.skip" | "unittest.skip" | "absl.testing.absltest.skip")
                    .then_some(Term::TRUE)
            }
            _ => None,
        }
    }

    /// When one mark, or any in a list, skips its test.
    pub(super) fn any_skip_condition(&mut self, marks: &'a Expr) -> Term {
        let listed = match marks {
            Expr::List(list) => list.elts.as_slice(),
            Expr::Tuple(tuple) => tuple.elts.as_slice(),
            _ => std::slice::from_ref(marks),
        };
        Term::any(listed.iter().filter_map(|mark| self.skip_condition(mark)).collect::<Vec<_>>())
    }
}

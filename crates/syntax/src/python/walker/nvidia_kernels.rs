//! Functions that the CuTe DSL compiles. No AMD GPU can run them, and the DSL's import is the finding that says so.
//! All that matters in their bodies is what else of the project they refer to, and that takes no parser.

use rocready_core::Span;
use ruff_python_ast::Decorator;

use super::variables::Frame;
use super::{Waiting, Walker, root_of};
use crate::python::meaning::libraries;
use crate::python::skim::dotted_names;

const COMPILERS: [&str; 3] = ["cutlass.cute.jit", "cutlass.cute.kernel", "cutlass.cutlass_dsl.dsl_user_op"];

impl<'t> Walker<'_, 't> {
    pub(super) fn compiles_for_nvidia(&mut self, Decorator { expression, .. }: &Decorator) -> bool {
        let decorator = expression.as_call_expr().map_or(expression, |call| &call.func);
        self.resolve(decorator).is_some_and(|(symbol, _)| !symbol.own && COMPILERS.contains(&&*symbol.name))
    }

    /// Returns whether that is all: any other function, and a kernel with an import, must be walked.
    pub(super) fn skim_kernel(&mut self, waiting: &Waiting, body: Span) -> bool {
        if !waiting.is_nvidia_kernel {
            return false;
        }
        let outer = std::mem::replace(&mut self.place, waiting.place);
        self.frames.push(Frame::default());
        self.bind_parameters(waiting, usize::MAX);
        let imports = dotted_names(body.text(self.text)).any(|name| {
            self.refer_to_name(name);
            name == "import"
        });
        self.frames.pop();
        self.place = outer;
        !imports
    }

    fn refer_to_name(&mut self, dotted: &'t str) {
        let root = root_of(dotted);
        let start = match self.read_variable(root).map(libraries::alias) {
            Some(alias) => alias.cloned(),
            None => self.has_star().then(|| self.unbound(root).into()),
        };
        if let Some(start) = start.filter(|start| self.own_roots.contains(root_of(start))) {
            let symbol = self.symbol(&[&start, &dotted[root.len()..]].concat());
            self.refer_to_symbol(&symbol);
        }
    }
}

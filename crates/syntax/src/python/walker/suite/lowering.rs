//! What the lowering of conditions follows further in tests: whole calls of helpers, lambdas and comprehensions.

use ruff_python_ast::{self as ast, Expr};

use super::functions::TEST_DATA;
use crate::guard::{Term, Value};
use crate::python::last_part;
use crate::python::meaning::harnesses::{self, KEYWORD, MAP, STAR};
use crate::python::meaning::libraries::{self, TEXT_METHODS, reference};
use crate::python::walker::Walker;

const MAX_ARGUMENTS: usize = 8;
const ARGUMENT_DEPTH: usize = 12;

impl<'a> Walker<'a> {
    /// `None` where the usual lowering does. `parameters` is how many the current function has.
    pub(in crate::python::walker) fn lower_for_suite(
        &mut self,
        expression: &'a Expr,
        parameters: usize,
        depth: usize,
    ) -> Option<Term> {
        match expression {
            Expr::Call(call) => self.lower_helper_call(call, parameters, depth),
            // A predicate is as good as its answer, since calling a truth gives that truth.
            Expr::Lambda(lambda) => {
                let lower = |walker: &mut Self| {
                    lambda
                        .parameters
                        .iter()
                        .flat_map(|all| all.iter())
                        .for_each(|it| walker.bind(walker.spelling(it.name()), Term::UNKNOWN));
                    !!walker.lower_within(&lambda.body, depth)
                };
                Some(self.undone(lower).0)
            }
            Expr::Generator(each) => self.lower_map(&each.elt, &each.generators, parameters, depth),
            Expr::ListComp(each) => self.lower_map(&each.elt, &each.generators, parameters, depth),
            Expr::Compare(compare) => {
                let mut sides =
                    std::iter::once(&*compare.left).chain(&compare.comparators).filter(|side| side.is_name_expr());
                let is_data = sides.any(|side| self.lower_within(side, depth) == reference(TEST_DATA));
                let has_text = compare.left.is_string_literal_expr()
                    || compare.comparators.iter().any(Expr::is_string_literal_expr);
                (is_data && has_text).then_some(Term::UNKNOWN)
            }
            // A GPU's name without its features, as the platform has it.
            Expr::StringLiteral(text) if text.value.to_str().starts_with("gfx") => {
                Some(Term::text(text.value.to_str().split(':').next()?))
            }
            Expr::Name(_) | Expr::Attribute(_) => {
                let (symbol, _) = self.resolve(expression)?;
                (matches!(symbol.term, Term::Value(_)) && harnesses::knows(last_part(&symbol.name)))
                    .then_some(Term::Name(symbol.name.clone()))
            }
            _ => None,
        }
    }

    fn lower_helper_call(&mut self, call: &'a ast::ExprCall, parameters: usize, depth: usize) -> Option<Term> {
        let Some((symbol, _)) = self.resolve(&call.func) else {
            let callee = self.lower_within(&call.func, depth);
            return (matches!(callee, Term::Parameter(_)) && call.arguments.is_empty())
                .then(|| Term::Call([callee].into()));
        };
        let callee = match (last_part(&symbol.name), &*call.arguments.args) {
            ("LazyVal", [Expr::Lambda(lazy)]) => return Some(self.lower_within(&lazy.body, depth)),
            (quantifier @ ("any" | "all"), [Expr::Generator(each)]) => {
                let answers = self.lower_map(&each.elt, &each.generators, parameters, depth)?;
                return Some(libraries::operation(quantifier, [answers]));
            }
            (method, _) if TEXT_METHODS.contains(&method) => return None,
            (function, _) if symbol.own || harnesses::knows(function) => Term::Name(symbol.name.clone()),
            _ => return None,
        };
        Some(Term::Call(std::iter::once(callee).chain(self.lower_arguments_within(&call.arguments, depth)).collect()))
    }

    pub(super) fn lower_arguments(&mut self, arguments: &'a ast::Arguments) -> Vec<Term> {
        self.lower_arguments_within(arguments, ARGUMENT_DEPTH)
    }

    fn lower_arguments_within(&mut self, arguments: &'a ast::Arguments, depth: usize) -> Vec<Term> {
        let mut terms = Vec::new();
        for argument in arguments.args.iter().take(MAX_ARGUMENTS) {
            terms.push(match argument {
                Expr::Starred(items) => Term::List([reference(STAR), self.lower_within(&items.value, depth)].into()),
                _ => self.lower_within(argument, depth),
            });
        }
        for keyword in arguments.keywords.iter().take(MAX_ARGUMENTS) {
            let name = Term::text(keyword.arg.as_deref().unwrap_or(""));
            terms.push(Term::List([reference(KEYWORD), name, self.lower_within(&keyword.value, depth)].into()));
        }
        terms
    }

    /// The item is one more parameter of a function that is passed the others too.
    fn lower_map(
        &mut self,
        result: &'a Expr,
        clauses: &'a [ast::Comprehension],
        parameters: usize,
        depth: usize,
    ) -> Option<Term> {
        let [clause] = clauses else { return None };
        let items = Some(self.lower_within(&clause.iter, depth))
            .filter(|items| !items.is_unknown() && clause.ifs.is_empty())?;
        self.suite_parameters = Some(parameters + 1);
        let (result, _) = self.undone(|walker| {
            walker.bind_target(&clause.target, Term::Parameter(parameters));
            walker.lower_within(result, depth / 2)
        });
        self.suite_parameters = Some(parameters);
        let head = [reference(MAP), Term::Value(Value::Function(result.into())), items];
        Some(Term::Call(head.into_iter().chain((0..parameters).map(Term::Parameter)).collect()))
    }
}

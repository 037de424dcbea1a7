//! Checks that allow one platform a larger error than the other.

use ruff_python_ast::visitor::{Visitor, walk_expr};
use ruff_python_ast::{self as ast, Expr, Operator, Stmt};
use ruff_text_size::Ranged;

use super::{Reader, any_statement};
use crate::guard::{Term, Value};
use crate::suite::{Kind, Loss, has_word};

/// Which way a figure loosens a check.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sense {
    Larger,
    Smaller,
}

pub fn sense_of(name: &str) -> Option<Sense> {
    let is_limit = has_word(name, "max threshold thresh allowed") && has_word(name, "diff err error mismatch ulp");
    if has_word(name, "decimal place sqnr snr psnr") {
        Some(Sense::Smaller)
    } else if is_limit
        || has_word(name, "tol atol rtol tolerance fudge")
        || matches!(name, "prec" | "precision" | "delta" | "threshold")
    {
        Some(Sense::Larger)
    } else {
        None
    }
}

pub fn sense_of_call(name: &str) -> Option<Sense> {
    if matches!(name, "precisionOverride" | "tf32_on_and_off" | "approx") {
        Some(Sense::Larger)
    } else {
        sense_of(name)
    }
}

impl<'a> Reader<'a> {
    pub(super) fn store_tolerance(&mut self, target: &'a Expr, value: &'a Expr, sense: Sense) {
        let Some(fork) = self.forks.last().map(|fork| self.steps[fork.step].clone()) else { return };
        let other = self.alternative(target);
        self.compare_tolerances(value, other.map(|other| other.0), sense, value);
        // What is tightened here stays loose where this is passed over.
        if let Some((before, false)) = other
            && self.is_looser(before, Some(value), sense) == Some(true)
        {
            self.record(self.loss_unless(Kind::Tolerance, &fork, value));
        }
    }

    pub(super) fn scale_tolerance(&mut self, assign: &'a ast::StmtAugAssign, sense: Sense, operator: Operator) {
        let by_less_than_one = self.figure(&assign.value).is_some_and(|factor| factor < 1.0);
        let grows = match operator {
            Operator::Add => true,
            Operator::Sub => false,
            _ => (operator == Operator::Mult) != by_less_than_one,
        };
        if grows == (sense == Sense::Larger) {
            self.record(self.loss_here(Kind::Tolerance, assign));
        }
    }

    /// Records `here` unless it is known to be as strict as what the other platform gets.
    pub(super) fn compare_tolerances(
        &mut self,
        here: &'a Expr,
        other: Option<&'a Expr>,
        sense: Sense,
        action: &impl Ranged,
    ) {
        let is_looser = self.is_looser(here, other, sense);
        if is_looser != Some(false) {
            self.record(Loss { is_guess: is_looser.is_none(), ..self.loss_here(Kind::Tolerance, action) });
        }
    }

    fn is_looser(&mut self, here: &'a Expr, other: Option<&'a Expr>, sense: Sense) -> Option<bool> {
        let is_no_figure =
            here.is_none_literal_expr() || here.is_string_literal_expr() || here.is_boolean_literal_expr();
        if is_no_figure || other.is_some_and(|other| self.code(other) == self.code(here)) {
            return Some(false);
        }
        let [here, other] = [here, other?].map(|side| self.figures(side));
        let pairs = here.iter().zip(other.iter().cycle());
        let is_looser = |(here, other): (&Option<f64>, &Option<f64>)| {
            Some(if sense == Sense::Larger { (*here)? > (*other)? } else { (*here)? < (*other)? })
        };
        let answers: Vec<Option<bool>> = pairs.map(is_looser).collect();
        if answers.contains(&Some(true)) { Some(true) } else { answers.into_iter().min()? }
    }

    fn figures(&mut self, expression: &'a Expr) -> Vec<Option<f64>> {
        match expression {
            Expr::Tuple(items) => items.iter().map(|item| self.figure(item)).collect(),
            Expr::Dict(entries) => entries.iter_values().map(|value| self.figure(value)).collect(),
            _ => vec![self.figure(expression)],
        }
    }

    /// The largest number that an expression may come to.
    fn figure(&mut self, expression: &'a Expr) -> Option<f64> {
        fn largest(term: &Term) -> Option<f64> {
            match term {
                Term::Value(Value::None) => Some(0.0),
                Term::Value(value) => value.as_float(),
                Term::Choose(parts) => Some(largest(&parts[1])?.max(largest(&parts[2])?)),
                _ => None,
            }
        }
        let literal = expression.as_name_expr().and_then(|name| self.literals.get(name.id.as_str()).copied());
        largest(&self.walker.lower(expression)).or_else(|| largest(&self.walker.lower(literal?)))
    }

    /// `assert_close(a, b, atol=1e-2)` in this branch, where another is stricter.
    pub(super) fn looser_checks(&mut self, body: &'a [Stmt]) {
        let others = self.forks.last().map(|fork| fork.others.clone()).unwrap_or_default();
        let Some((Some(here), check)) = self.loosest_check(body) else { return };
        let strictest = others.into_iter().filter_map(|other| self.loosest_check(other)?.0).min_by(f64::total_cmp);
        if strictest.is_some_and(|other| here > other) {
            self.record(self.loss_here(Kind::Tolerance, check));
        }
    }

    /// The largest tolerance that the checks of a branch are given, zero for none, and the first of them.
    fn loosest_check(&mut self, body: &'a [Stmt]) -> Option<(Option<f64>, &'a Stmt)> {
        let (mut given, mut first) = (Given(Vec::new()), None);
        any_statement(body, &mut |statement| {
            match statement {
                Stmt::Assert(assertion) => given.visit_expr(&assertion.test),
                Stmt::Expr(call) if self.is_check(statement) => given.visit_expr(&call.value),
                _ => return false,
            }
            first.get_or_insert(statement);
            false
        });
        let largest = given.0.into_iter().try_fold(0.0, |largest: f64, figure| Some(largest.max(self.figure(figure)?)));
        Some((largest, first?))
    }
}

/// The tolerances among the keywords of some calls.
struct Given<'a>(Vec<&'a Expr>);

impl<'a> Visitor<'a> for Given<'a> {
    fn visit_expr(&mut self, expression: &'a Expr) {
        match expression {
            Expr::Call(call) => {
                let is_tolerance =
                    |keyword: &&ast::Keyword| keyword.arg.as_deref().and_then(sense_of) == Some(Sense::Larger);
                self.0.extend(call.arguments.keywords.iter().filter(is_tolerance).map(|keyword| &keyword.value));
                call.arguments
                    .args
                    .iter()
                    .filter(|inner| inner.is_call_expr())
                    .for_each(|inner| self.visit_expr(inner));
            }
            Expr::Compare(_) => walk_expr(self, expression),
            _ => {}
        }
    }
}

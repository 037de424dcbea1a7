//! Lists of cases that are shorter on one platform, or hold other cases there.

use ruff_python_ast::{self as ast, Expr, Operator, Stmt};
use ruff_text_size::Ranged;

use super::values::Purpose;
use super::{Reader, Role, any_statement, root_name, tables};
use crate::suite::{Kind, Naming, has_word};

const CASE_WORDS: &str = "dtype type param parameter case test config backend device shape size model option mode op \
                          layout kernel impl format scheme method precision dim algorithm strategy recipe variant";
const SETTING_WORDS: &str = "expect expected flag arg argv kwarg cmd command env environ path dir include lib ref \
                             reference golden message msg pattern regex error warp wave wavefront reason id ptx";
/// How many lists joined with `+` are told apart.
const MAX_PARTS: usize = 64;

pub fn is_setting(name: &str) -> bool {
    has_word(name, SETTING_WORDS) && !has_word(name, "dtype param test case")
}

impl<'a> Reader<'a> {
    pub(super) fn holds_cases(&self, name: &str) -> bool {
        let is_constant = self.owner.role == Role::Body && !name.contains(char::is_lowercase);
        !is_setting(name) && !tables::is_table(name) && (is_constant || has_word(name, CASE_WORDS))
    }

    /// Records `taken` if it lacks a case of `other`. A mere swap counts only where cases are sure to be meant.
    pub(super) fn compare_cases(
        &mut self,
        taken: &'a Expr,
        other: &'a Expr,
        neighbours: &'a [Expr],
        purpose: Purpose,
        action: &impl Ranged,
    ) {
        if self.lacks_cases(taken, other, neighbours, purpose) {
            self.record(self.loss_here(Kind::DroppedParameter, action));
        }
    }

    fn lacks_cases(&self, taken: &'a Expr, other: &'a Expr, neighbours: &'a [Expr], purpose: Purpose) -> bool {
        let (listed, wanted) = (self.cases(taken), self.cases(other));
        let are_lists = listed.is_some() && wanted.is_some();
        let is_emptied = listed.as_ref().is_some_and(Vec::is_empty);
        let [mut listed, wanted] = [(listed, taken), (wanted, other)]
            .map(|(cases, whole)| cases.unwrap_or_else(|| vec![self.spelling(whole)]));
        let is_subset = are_lists && listed.iter().all(|case| wanted.contains(case));
        // One vendor's kernel or backend in place of the other's is the same case.
        let names_vendor = |side: &&Expr| Naming::of(self.code(*side)) != Naming::Neither;
        if listed.len() >= wanted.len() && [taken, other].iter().any(names_vendor) {
            return false;
        }
        listed.extend(neighbours.iter().map(|case| self.spelling(case)));
        let is_warp_size = [taken, other].iter().all(|side| matches!(self.code(*side), "32" | "64"));
        let counts = match purpose {
            Purpose::Decorator => !is_warp_size && !other.is_none_literal_expr(),
            Purpose::Parameter => are_lists && (!taken.is_tuple_expr() || is_subset) || is_emptied,
            _ => is_subset && !taken.is_tuple_expr(),
        };
        let runs_on_the_cpu = |case: &str| has_word(case, "cpu") && !has_word(case, "cuda gpu offload");
        counts && wanted.iter().any(|case| !listed.contains(case) && !runs_on_the_cpu(case))
    }

    /// Each case as it is written, where the expression lists them.
    fn cases(&self, expression: &'a Expr) -> Option<Vec<String>> {
        let (mut parts, mut cases, mut is_list) = (vec![expression], Vec::new(), false);
        for _ in 0..MAX_PARTS {
            let Some(part) = parts.pop() else { break };
            let first = part.as_call_expr().and_then(|call| call.arguments.args.first());
            let listed: Vec<String> = match (part, self.head(part), first) {
                (
                    Expr::List(ast::ExprList { elts, .. })
                    | Expr::Tuple(ast::ExprTuple { elts, .. })
                    | Expr::Set(ast::ExprSet { elts, .. }),
                    ..,
                ) => elts.iter().map(|case| self.spelling(case)).collect(),
                (Expr::Dict(entries), ..) => entries.iter_keys().flatten().map(|key| self.spelling(key)).collect(),
                (Expr::BinOp(sum), ..) if sum.op == Operator::Add => {
                    parts.extend([&*sum.left, &*sum.right]);
                    continue;
                }
                (Expr::Name(name), ..)
                    if let Some(value) = self.literals.get(name.id.as_str()).filter(|value| value.is_list_expr()) =>
                {
                    parts.push(value);
                    continue;
                }
                (_, "sampled_from", Some(choices)) => {
                    parts.push(choices);
                    continue;
                }
                (_, "just", Some(only)) => vec![self.spelling(only)],
                (_, "booleans", None) => vec!["True".to_owned(), "False".to_owned()],
                _ => {
                    cases.push(self.spelling(part));
                    continue;
                }
            };
            is_list = true;
            cases.extend(listed);
        }
        is_list.then_some(cases)
    }

    /// AMD's spelling of an FP8 type stands for the same case as NVIDIA's.
    fn spelling(&self, case: &Expr) -> String {
        let letters: String = self.code(case).chars().filter(|c| !c.is_whitespace() && !"\"'".contains(*c)).collect();
        letters.replace("e5m2fnuz", "e5m2").replace("fnuz", "fn")
    }

    /// An assignment in a branch.
    pub(super) fn store_cases(&mut self, target: &'a Expr, value: &'a Expr) {
        let (name, Some(fork)) = (root_name(target), self.fork()) else { return };
        let fork = self.steps[fork.step].clone();
        let purpose = if self.holds_cases(name) { Purpose::Parameter } else { Purpose::Plain };
        let filters = |each: &ast::ExprListComp| {
            each.generators.iter().any(|it| !it.ifs.is_empty() && self.code(&it.iter) == name)
        };
        match self.alternative(target) {
            _ if value.as_list_comp_expr().is_some_and(filters) => self.shrink(target, value),
            Some((other, is_beside)) => {
                self.compare_cases(value, other, &[], purpose, value);
                if !is_beside && self.lacks_cases(other, value, &[], purpose) {
                    self.record(self.loss_unless(Kind::DroppedParameter, &fork, value));
                }
            }
            None if target.is_subscript_expr() && self.owner.role == Role::Body => self.grow(target, value, value),
            None => {}
        }
    }

    /// A strategy or a list that a helper returns in a branch.
    pub(super) fn narrowed_result(&mut self, value: &'a Expr) {
        let Some(fork) = self.fork() else { return };
        let result = |body: &&'a [Stmt]| body.last()?.as_return_stmt()?.value.as_deref();
        if let Some(other) = fork.others.iter().rev().find_map(result) {
            self.compare_cases(value, other, &[], Purpose::Plain, value);
        }
    }

    pub(super) fn grow(&mut self, target: &'a Expr, added: &'a Expr, action: &impl Ranged) {
        let name = root_name(target);
        if tables::is_table(name) {
            return self.store_table(target, added);
        }
        let holds_cases = self.holds_cases(name);
        self.inspect(added, if holds_cases { Purpose::Parameter } else { Purpose::Setting });
        let Some(fork) = self.fork().filter(|_| holds_cases) else { return };
        let grows_too =
            |body: &&'a [Stmt]| any_statement(body, &mut |statement| self.code(statement).starts_with(name));
        let is_flag = self.code(added).trim_start_matches(['[', '(', 'f', '"', '\'']).starts_with('-');
        if !is_flag && !added.is_number_literal_expr() && !fork.others.iter().any(grows_too) {
            self.record(self.loss_unless(Kind::DroppedParameter, &self.steps[fork.step], action));
        }
    }

    pub(super) fn shrink(&mut self, target: &'a Expr, action: &impl Ranged) {
        if self.holds_cases(root_name(target)) {
            self.record(self.loss_here(Kind::DroppedParameter, action));
        }
    }
}

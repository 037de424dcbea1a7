//! Blocklists and tables of skips, with a loss for each entry.

use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::Ranged;

use super::{Reader, root_name};
use crate::guard::Term;
use crate::python::span_of;
use crate::suite::{Covers, Kind, Loss, Naming, Selector, Step, deselections, gpu_family, has_word};

const TABLE_WORDS: &str = "blocklist blacklist denylist skiplist skip skipped xfail failure failing exclude excluded \
                           exclusion ignore ignored disabled deselect broken";
/// Names with these hold something else than tests.
const OTHER_WORDS: &str = "reason msg message warning flag header pattern layer module key index count should is";

pub fn is_table(name: &str) -> bool {
    has_word(name, TABLE_WORDS) && !has_word(name, OTHER_WORDS)
}

fn text_of(expression: &Expr) -> Option<&str> {
    Some(expression.as_string_literal_expr()?.value.to_str())
}

impl<'a> Reader<'a> {
    /// `table = value`, `table[key] = value`, or what is appended to either.
    pub(super) fn store_table(&mut self, target: &'a Expr, value: &'a Expr) {
        let name = root_name(target);
        let has_gpu_keys = |entries: &ast::ExprDict| {
            entries.iter_keys().flatten().filter_map(text_of).any(|key| key.starts_with("gfx"))
        };
        let is_for_rocm = Naming::of(name) == Naming::Rocm && !has_word(name, "non not no")
            || self.is_for_rocm
            || value.as_dict_expr().is_some_and(has_gpu_keys);
        let outer = self.steps.len();
        // The step has no place of its own, so that each entry stands for itself.
        self.steps.extend(is_for_rocm.then_some(Step { term: Term::IS_ROCM, start: u32::MAX, naming: Naming::Rocm }));
        let key = target.as_subscript_expr().and_then(|entry| text_of(&entry.slice));
        match key.filter(|key| !is_heading(key) && !lists_names(value)) {
            Some(key) => self.entry(name, key, &target.range().cover(value.range())),
            None => self.entries(name, value),
        }
        self.steps.truncate(outer);
    }

    /// A table that says nothing of ROCm itself counts where a branch applies it.
    pub(super) fn use_tables(&mut self, statement: &'a Stmt) {
        let value = match statement {
            _ if self.forks.is_empty() || self.is_for_rocm => return,
            Stmt::Assign(assign) => &*assign.value,
            Stmt::AugAssign(assign) => &assign.value,
            Stmt::Expr(call) => &call.value,
            _ => return,
        };
        let given = value.as_call_expr().map_or(std::slice::from_ref(value), |call| &call.arguments.args);
        for name in given.iter().filter_map(Expr::as_name_expr).map(|name| name.id.as_str()) {
            let listed = self
                .literals
                .get(name)
                .copied()
                .filter(|value| value.is_list_expr() || value.is_set_expr() || value.is_tuple_expr());
            if let Some(listed) = listed.filter(|_| is_table(name) && Naming::of(name) != Naming::Rocm) {
                let first = self.suite.losses.len();
                self.entries(name, listed);
                self.suite.losses[first..]
                    .iter_mut()
                    .flat_map(|loss| &mut loss.steps)
                    .for_each(|step| step.start = u32::MAX);
            }
        }
    }

    fn entries(&mut self, table: &str, value: &'a Expr) {
        self.nested(value, |reader| match value {
            Expr::StringLiteral(text) if !deselections(text.value.to_str()).is_empty() => reader.command_line(text),
            Expr::StringLiteral(text) => reader.entry(table, text.value.to_str(), text),
            Expr::List(ast::ExprList { elts, .. })
            | Expr::Tuple(ast::ExprTuple { elts, .. })
            | Expr::Set(ast::ExprSet { elts, .. }) => elts.iter().for_each(|item| reader.entries(table, item)),
            Expr::Starred(inner) => reader.entries(table, &inner.value),
            Expr::BinOp(sum) => [&sum.left, &sum.right].into_iter().for_each(|part| reader.entries(table, part)),
            Expr::If(choice) => {
                let step = reader.step(&choice.test);
                reader.under(step.negated(), |reader| reader.entries(table, &choice.orelse));
                reader.under(step, |reader| reader.entries(table, &choice.body));
            }
            Expr::Dict(entries) => entries.iter().for_each(|item| reader.keyed(table, item)),
            // `xfail("op")`, `set([...])`
            Expr::Call(call) if has_word(reader.head(value), "xfail skip set frozenset list tuple") => {
                call.arguments.args.iter().take(1).for_each(|first| reader.entries(table, first))
            }
            _ => {}
        });
    }

    fn keyed(&mut self, table: &str, item: &'a ast::DictItem) {
        let Some((written, key)) = item.key.as_ref().and_then(|key| Some((key, text_of(key)?))) else { return };
        if !is_heading(key) && !lists_names(&item.value) {
            return self.entry(table, key, &written.range().cover(item.value.range()));
        }
        let term = match key {
            "windows" | "win32" | "xpu" | "mps" => Term::FALSE,
            _ if is_heading(key) && Naming::of(key) == Naming::Rocm => gpu_family(key).unwrap_or(Term::IS_ROCM),
            _ => Term::TRUE,
        };
        self.under(Step::written(term, u32::MAX, key), |reader| reader.entries(table, &item.value));
    }

    fn entry(&mut self, table: &str, name: &str, place: &impl Ranged) {
        if name.is_empty() || name.contains(char::is_whitespace) {
            return;
        }
        let names_tests =
            name.contains(['/', '*']) || name.contains("::") || name.to_ascii_lowercase().contains("test");
        let covers = match names_tests || has_word(table, "test") && name.contains(char::is_uppercase) {
            true => Covers::Selected(Selector::Name(name.into())),
            false => Covers::Case { class: "".into(), test: table.into(), case: name.into() },
        };
        let loss = Loss { covers, is_partial: false, ..self.loss_here(Kind::Blocklist, place) };
        if self.is_test_code || names_tests || has_word(table, "test") {
            let was_test_code = std::mem::replace(&mut self.is_test_code, true);
            self.record(loss);
            self.is_test_code = was_test_code;
        }
    }

    /// A string such as `--gtest_filter=-Sum.*`, in a script that starts tests.
    pub(super) fn command_line(&mut self, text: &'a ast::ExprStringLiteral) {
        if self.forks.is_empty() && !self.is_for_rocm {
            return;
        }
        for (_, selector) in deselections(text.value.to_str()) {
            let mut loss = Loss { covers: Covers::Selected(selector), ..self.loss_here(Kind::Deselected, text) };
            let start = span_of(text.range).start;
            loss.steps.extend(self.is_for_rocm.then_some(Step { term: Term::IS_ROCM, start, naming: Naming::Rocm }));
            self.record(loss);
        }
    }
}

/// Whether a key sorts entries by device or system.
fn is_heading(key: &str) -> bool {
    key.starts_with("gfx")
        || ["cpu", "cuda", "gpu", "xpu", "mps", "rocm", "hip", "amd", "common", "linux", "windows", "win32"]
            .contains(&key)
}

/// Whether a value holds further entries, and not the types or the manner of one.
fn lists_names(value: &Expr) -> bool {
    match value {
        Expr::Dict(entries) => entries.iter_values().any(|inner| inner.is_list_expr() || inner.is_dict_expr()),
        Expr::List(items) => items.iter().all(|item| {
            text_of(item).is_some_and(|text| text.to_ascii_lowercase().contains("test") || text.contains(['*', '_']))
        }),
        _ => false,
    }
}

//! Tests in C++: `GTEST_SKIP()` and `return` under an `#if`, and tests and checks that an `#if` compiles out.

use std::ops::Range;

use rocready_core::Span;

use super::{Covers, Kind, Loss, Naming, Outline, SpecialCase, Step};
use crate::cpp::{self, Branch, Code, DEFINED};
use crate::guard::{Term, Value, is_cuda_flag};

/// What the terms call the two parts of the GPU's capability.
pub const CAPABILITY: [&str; 2] = ["$major", "$minor"];

/// The other names in the terms are macros, as in [`cpp::Branch::condition`].
pub fn read(text: &str, tests: &Outline) -> Vec<Loss> {
    let file = File { text, tests, code: Code::new(text, |_| false), directives: cpp::Outline::new(text) };
    let exits = file.code.names(file.code.main.clone()).filter_map(|(at, name)| file.exit(at, name));
    let compiled_out = file.directives.branches.iter().filter_map(|branch| file.compiled_out(branch));
    let macros = text.match_indices("define").filter_map(|(at, _)| file.skipping_macro(at));
    exits.chain(compiled_out).chain(macros).collect()
}

/// The branches of code that is no test whose directive names ROCm.
pub fn special_cases(text: &str) -> Vec<SpecialCase> {
    let directives = cpp::Outline::new(text);
    let case = |branch: &Branch| {
        let step = Some(step(text, &directives, branch)).filter(|step| step.naming == Naming::Rocm)?;
        Some(SpecialCase { step, span: branch.directive.to(branch.body), speaks_for_itself: false })
    };
    directives.branches.iter().filter(|branch| branch.has_code).filter_map(case).collect()
}

struct File<'a> {
    text: &'a str,
    tests: &'a Outline,
    code: Code<'a>,
    directives: cpp::Outline,
}

impl File<'_> {
    fn exit(&self, at: usize, name: &str) -> Option<Loss> {
        let code = &self.code;
        let kind = match name {
            "GTEST_SKIP" | "GTEST_SKIP_" => Kind::Skip,
            "return" if code.is(at + 1, ";") && self.test_at(code.span(at).start).is_some() => Kind::EarlyReturn,
            _ => return None,
        };
        let end = code.top_level(at..code.main.end).take(64).find(|&token| code.is(token, ";")).unwrap_or(at);
        let action = code.span_of(at..end + 1);
        let around = self.directives.branches_around(action.start);
        let mut steps: Vec<Step> = around.map(|branch| step(self.text, &self.directives, branch)).collect();
        steps.extend(std::iter::once(at).chain(code.enclosing(at)).filter_map(|inner| self.condition_before(inner)));
        steps.sort_by_key(|step| step.start);
        let said = (at..end).filter(|&token| code.kind(token) == cpp::Kind::String);
        let reason: String = said.map(|token| code.text(token).trim_matches('"')).collect();
        Some(Loss { reason: Term::text(&reason), ..Loss::new(kind, steps, action, self.covers(at)) })
    }

    /// The `#define` whose keyword is at `at`, if the macro skips the test that uses it.
    fn skipping_macro(&self, at: usize) -> Option<Loss> {
        let start = self.text[..at].trim_end_matches([' ', '\t']).strip_suffix('#')?.len();
        let mut ends = self.text[at..].match_indices('\n').map(|(end, _)| at + end);
        let end = ends.find(|&end| !self.text[..end].ends_with('\\')).unwrap_or(self.text.len());
        let words = || cpp::names_in(&self.text[at..end]);
        let name = words().nth(1).filter(|_| words().skip(2).any(|word| word.starts_with("GTEST_SKIP")))?;
        let around = self.directives.branches_around(start as u32);
        let mut steps: Vec<Step> = around.map(|branch| step(self.text, &self.directives, branch)).collect();
        steps.sort_by_key(|step| step.start);
        steps.extend(words().any(|word| word == "if").then(|| Step::written(Term::UNKNOWN, start as u32, "")));
        Some(Loss::new(Kind::Skip, steps, Span::new(start, end), Covers::Users(name.into())))
    }

    /// A condition, in which `properties.major` and `properties.minor` are the GPU's capability.
    fn condition(&self, tokens: Range<usize>) -> Term {
        let code = &self.code;
        let is_part = |at: usize| matches!(code.text(at), "major" | "minor") && matches!(code.text(at - 1), "." | "->");
        if !tokens.clone().any(is_part) || !self.text.contains("DeviceProp") {
            return code.term(tokens);
        }
        let kept = tokens.filter(|&at| !is_part(at + 1) && !is_part(at + 2));
        let written = kept.map(|at| code.text(at)).collect::<Vec<_>>().join(" ");
        let function = Term::Value(Value::Function(cpp::lower_text(&written, &["major", "minor"]).into()));
        let parts = CAPABILITY.map(|name| Term::Name(name.into()));
        Term::Call([function].into_iter().chain(parts).collect())
    }

    /// The condition of the `if` whose statement or block starts here.
    fn condition_before(&self, at: usize) -> Option<Step> {
        let code = &self.code;
        if code.is(at - 1, "else") {
            return Some(Step { term: Term::UNKNOWN, start: code.span(at).start, naming: Naming::Neither });
        }
        let open = Some(code.before(at)).filter(|&open| code.is(open, "(") && open + 1 < at)?;
        let keyword = open - if code.is(open - 1, "constexpr") { 2 } else { 1 };
        let written = code.text_of(code.inside(open));
        // `std::is_same_v<Space, Kokkos::HIP>` holds in those instances of a test that run on AMD GPUs.
        let picks_hip = written.contains("is_same") && written.contains("HIP") && !written.contains(['!', '|']);
        let term =
            if picks_hip { Term::all([Term::IS_ROCM, Term::UNKNOWN]) } else { self.condition(code.inside(open)) };
        code.is(keyword, "if").then(|| Step::written(term, code.span(keyword).start, written))
    }

    fn compiled_out(&self, branch: &Branch) -> Option<Loss> {
        let own = step(self.text, &self.directives, branch);
        let others = || self.directives.siblings(branch).filter(|other| other.directive != branch.directive);
        let names = |branch: &Branch| self.code.names(self.code.tokens_in(branch.body));
        let tests_in = |branch: &Branch| {
            let (blocks, body) = (&self.tests.blocks, branch.body);
            let from = blocks.partition_point(|block| block.span.start < body.start);
            blocks[from..].iter().take_while(move |block| block.span.start < body.end).filter(|block| !block.is_class)
        };
        let is_check = |name: &str| ["EXPECT_", "ASSERT_", "GTEST_SKIP"].iter().any(|start| name.starts_with(start));
        let naming = self.directives.siblings(branch).map(|other| Naming::of(other.directive.text(self.text))).max();
        if naming == Some(Naming::Neither) || !branch.has_code {
            return None;
        }
        let (kind, covers) = if let Some(test) = tests_in(branch).next() {
            let name = test.name.text(self.text);
            let is_replaced = others().flat_map(tests_in).any(|other| other.name.text(self.text) == name);
            (!is_replaced).then_some((Kind::NotCollected, Covers::Within(branch.body)))?
        } else {
            let (first, _) = names(branch).next()?;
            let in_test = self.test_at(branch.body.start).is_some() && others().all(|other| !other.has_code);
            let is_call = |(at, _): (usize, &str)| self.code.call_bracket(at).is_some();
            let admits = ["FIXME", "TODO"].iter().any(|word| self.lead(branch).contains(word)) || in_test;
            let checks = names(branch).any(|(_, name)| is_check(name) && name != "GTEST_SKIP");
            let exits = names(branch).any(|(_, name)| matches!(name, "GTEST_SKIP" | "return"));
            let is_replaced =
                others().any(|other| names(other).any(|found| is_check(found.1) || !checks && is_call(found)));
            let is_lost = (checks || admits && !exits && names(branch).any(is_call)) && !is_replaced;
            is_lost.then(|| (Kind::GuardedAssert, self.covers(first)))?
        };
        let outer = self.directives.branches_around(branch.directive.start);
        let context = Term::all(outer.map(|outer| step(self.text, &self.directives, outer).term));
        Some(Loss { context, ..Loss::new(kind, vec![own.negated()], branch.directive, covers) })
    }

    /// A directive with the line before it and the line after it, where its comment may be.
    fn lead(&self, branch: &Branch) -> &str {
        let (before, after) =
            (&self.text[..branch.directive.start as usize], &self.text[branch.directive.end as usize..]);
        let start = before.rmatch_indices('\n').nth(1).map_or(0, |found| found.0);
        &self.text[start..self.text.len() - after.len() + after.find('\n').unwrap_or(0)]
    }

    fn test_at(&self, offset: u32) -> Option<Span> {
        let blocks = &self.tests.blocks;
        let last = blocks[..blocks.partition_point(|block| block.span.start <= offset)].last();
        last.map(|block| block.span).filter(|span| offset < span.end)
    }

    /// The test around a token, or else those that use the outermost function or class around it.
    fn covers(&self, at: usize) -> Covers {
        let code = &self.code;
        if self.test_at(code.span(at).start).is_some() {
            return Covers::Within(code.span(at));
        }
        let name = |open: usize| {
            let head = std::iter::successors(Some(open), |&at| Some(code.before(at))).skip(1).take(24);
            let head: Vec<usize> = head.take_while(|&at| !matches!(code.text(at), ";" | "{" | "")).collect();
            let class = head
                .iter()
                .find(|&&at| matches!(code.text(at), "class" | "struct") && !matches!(code.text(at - 1), "<" | ","));
            class.map(|at| at + 1).or_else(|| head.iter().find_map(|&at| code.callee(at)))
        };
        let outermost = code.enclosing(at).filter(|&open| code.is(open, "{")).filter_map(name).last();
        outermost.map_or(Covers::Unknown, |name| Covers::Users(code.text(name).into()))
    }
}

/// When a branch is taken.
fn step(text: &str, directives: &cpp::Outline, branch: &Branch) -> Step {
    let written = |branch: &Branch| Naming::of(branch.directive.text(text).split("//").next().unwrap_or(""));
    let earlier = || directives.siblings(branch).take_while(|other| other.directive != branch.directive);
    let term = Term::all(earlier().map(|other| !other.condition.clone()).chain([branch.condition.clone()]));
    let is_choice = directives.siblings(branch).any(|other| written(other) == Naming::Rocm);
    let term = if branch.defaults.is_some() { Term::TRUE } else { with_cuda_switches(&term, is_choice) };
    Step {
        term,
        start: branch.directive.start,
        naming: earlier().chain([branch]).map(written).max().unwrap_or_default(),
    }
}

/// A switch such as `USE_CUDA` is on for both vendors in PyTorch. It means NVIDIA where the same `#if` names ROCm too,
/// unless it only takes ROCm back out.
fn with_cuda_switches(term: &Term, is_choice: bool) -> Term {
    let operands = || term.operands().iter().map(|operand| with_cuda_switches(operand, is_choice));
    match term {
        Term::Not(inner) => !with_cuda_switches(inner, is_choice),
        Term::All(_) => Term::all(operands()),
        Term::Any(_) => Term::any(operands()),
        Term::Call(parts) => match &**parts {
            [Term::Value(Value::Reference(callee)), Term::Value(Value::Text(name))]
                if &**callee == DEFINED && is_cuda_flag(name) =>
            {
                if is_choice {
                    !Term::IS_ROCM
                } else {
                    Term::TRUE
                }
            }
            _ => term.clone(),
        },
        _ => term.clone(),
    }
}

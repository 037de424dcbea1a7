//! Rewrites the condition of an `#if` so that it comes out as wanted under HIP, and as before everywhere else.

use rocready_core::{Edit, Span};
use rocready_syntax::cpp::{Branch, Code, Tokens, lower_text, names_in};
use rocready_syntax::guard::{Evaluator, Truth};

use crate::unit::Unit;
use rocready_scan::cpp::predefined::ConditionScope;
use rocready_scan::cpp::sight::Sight;
use rocready_scan::cpp::world::World;

const MAX_NESTING: usize = 16;

/// A directive as `#if` or `#elif` with a condition.
pub struct Condition {
    /// From the directive's name to the end of the condition.
    span: Span,
    keyword: &'static str,
    pub text: String,
}

impl Condition {
    pub fn of(unit: &Unit, branch: &Branch) -> Option<Self> {
        let start = branch.directive.start + 1;
        let line = &unit.code.source[start as usize..branch.directive.end as usize];
        let code = Code::plain(line);
        let last = code.main.clone().rfind(|&at| !code.is(at, "\\"))?;
        let rest = code.text_of(code.main.start + 1..last + 1);
        let name = code.text(code.main.start);
        let text = match name.trim_start_matches("el") {
            "if" => rest.to_owned(),
            "ifdef" => format!("defined({rest})"),
            "ifndef" => format!("!defined({rest})"),
            _ => return None,
        };
        let keyword = if name.starts_with("el") { "elif" } else { "if" };
        Some(Self { span: code.span_of(code.main.start..last + 1).shifted(start), keyword, text })
    }

    pub fn replaced_by(&self, text: &str) -> Edit {
        Edit::replace(self.span, format!("{} {text}", self.keyword))
    }

    /// Makes each test for which `is_meant` holds pull toward `wanted` wherever `signal` is defined. The project's own
    /// switches keep their say.
    pub fn steered(&self, wanted: bool, signal: &str, is_meant: &dyn Fn(&str) -> bool) -> Option<Edit> {
        let code = Code::plain(&self.text);
        let mut tests = Vec::new();
        split(&code, code.main.clone(), wanted, 0, &mut tests);
        let count = tests.len();
        let steer = |test: &str, wanted: bool| {
            let (joint, other) = if wanted { ("|| ", "&&") } else { ("&& !", "||") };
            let needs_brackets = test.contains(other) || test.contains('?');
            let test = if needs_brackets { format!("({test})") } else { test.to_owned() };
            format!("{test} {joint}defined({signal})")
        };
        tests.retain(|(tokens, _)| is_meant(code.text_of(tokens.clone())));
        if tests.len() == count {
            return Some(self.replaced_by(&steer(&self.text, wanted)));
        }
        let mut text = self.text.clone();
        for (tokens, wanted) in tests.iter().rev() {
            let span = code.span_of(tokens.clone());
            text.replace_range(span.range(), &format!("({})", steer(span.text(&self.text), *wanted)));
        }
        (!tests.is_empty()).then(|| self.replaced_by(&text))
    }

    /// Puts `(defined(name) || defined(twin))` for each `defined(name)`.
    pub fn widened(&self, name: &str, twin: &str) -> Option<Edit> {
        let code = Code::plain(&self.text);
        let mut text = self.text.clone();
        for at in code.main.clone().rev().filter(|&at| code.is(at, name)) {
            let (tokens, wider) = match (code.text(at - 2), code.text(at - 1)) {
                ("defined", "(") => (at - 2..at + 2, format!("defined({name}) || defined({twin})")),
                (_, "defined") => (at - 1..at + 1, format!("defined({name}) || defined({twin})")),
                _ => (at..at + 1, format!("{name} || defined({twin})")),
            };
            let wider = if tokens == code.main { wider } else { format!("({wider})") };
            text.replace_range(code.span_of(tokens).range(), &wider);
        }
        (text != self.text).then(|| self.replaced_by(&text))
    }
}

/// Lists the tests that `&&`, `||` and `!` join, each with the value that helps the whole toward `wanted`.
fn split(code: &Code, tokens: Tokens, wanted: bool, depth: usize, tests: &mut Vec<(Tokens, bool)>) {
    let joints = code.top_level(tokens.clone()).filter(|&at| matches!(code.text(at), "&&" | "||"));
    let mut start = tokens.start;
    for end in joints.chain([tokens.end]) {
        let mut part = std::mem::replace(&mut start, end + 1)..end;
        part.start += usize::from(code.is(part.start, "\\"));
        part.end -= usize::from(code.is(part.end - 1, "\\"));
        let is_negated = code.is(part.start, "!");
        let inner = part.start + usize::from(is_negated);
        if code.is(inner, "(") && code.after(inner) == part.end && depth < MAX_NESTING {
            split(code, code.inside(inner), wanted != is_negated, depth + 1, tests);
        } else {
            tests.push((part, wanted));
        }
    }
}

pub fn truth(unit: &Unit, world: &World, branch: &Branch, test: &str) -> Truth {
    let rank = |file| unit.headers_in_sight().get(&file).copied();
    let sight = Sight { project: unit.project, world, file: unit.id, rank: &rank };
    let scope = ConditionScope { sight, branch, builder: unit.builder, builds: unit.builds, by_default: false };
    Evaluator::new(&world.platform, &scope).truth(&lower_text(test, &[]))
}

/// Whether a test is about one of nvcc's macros, directly or through the project's.
pub fn rests_on_nvcc(unit: &Unit, branch: &Branch, test: &str) -> bool {
    let is_nvcc = |name: &str| {
        name.starts_with("__CUDA_ARCH_")
            || name.starts_with("__CUDACC_") && name != "__CUDACC_RTC__"
            || matches!(name, "CUDA_VERSION" | "CUDART_VERSION" | "__CUDA_API_VERSION")
    };
    names_in(test).any(is_nvcc)
        || truth(unit, &unit.worlds.rocm, branch, test) != truth(unit, &unit.worlds.with_nvcc_macros, branch, test)
}

//! Collects one file's hits, where ROCm compiles their places.

use rocready_core::{Span, Verdict};
use rocready_syntax::cpp::Tokens;
use rocready_syntax::guard::Truth;
use rustc_hash::FxHashSet;

use super::unit::Unit;
use crate::Rule;
use crate::hit::{Hit, Text};

impl<'a> Unit<'a> {
    /// A hit on these tokens, to be refined and then passed to [`Unit::report`].
    pub fn hit(
        &self,
        rule: &'static Rule,
        verdict: Verdict,
        tokens: Tokens,
        message: impl Into<Text>,
        advice: impl Into<Text>,
    ) -> Hit {
        rule.hit(verdict, self.code.span_of(tokens), message, advice)
    }

    /// Keeps a hit, if ROCm compiles its place.
    pub fn report(&self, hit: Hit) {
        self.report_if(Truth::Yes, hit);
    }

    pub fn report_if(&self, holds: Truth, hit: Hit) {
        let truth = holds.and(self.truth_at(hit.span)).and(self.used.0).and(self.is_expanded(hit.span));
        let reach = self.used.1.min(self.worlds.rocm.reach_limit(self.id, self.file.outline.region_at(hit.span.start)));
        if let Some(hit) = hit.reached(truth, reach) {
            self.hits.borrow_mut().push(hit);
        }
    }

    /// A macro that its file uses only where ROCm does not compile is never expanded, unless another file does it.
    fn is_expanded(&self, span: Span) -> Truth {
        let code = self.code;
        let earlier = &code.macros[..code.macros.partition_point(|found| code.span(found.name).start <= span.start)];
        let around = earlier.last().filter(|found| code.span_of(found.body.clone()).contains(span));
        if around.is_none_or(|found| {
            !self.macros_for_cuda.get_or_init(|| self.find_macros_for_cuda()).contains(code.text(found.name))
        }) {
            return Truth::Yes;
        }
        if self.file.is_included { Truth::Maybe } else { Truth::No }
    }

    fn find_macros_for_cuda(&self) -> FxHashSet<&'a str> {
        let (code, outline) = (self.code, &self.file.outline);
        let dead = (0..outline.branches.len()).filter(|&branch| {
            let truth = |region| self.worlds.rocm.truth(self.id, region);
            truth(Some(branch)) == Truth::No
                && truth(outline.conditionals[outline.branches[branch].conditional].outer) != Truth::No
        });
        let in_dead_code = dead.flat_map(|branch| code.names(code.tokens_in(outline.branches[branch].body)));
        let mut names: FxHashSet<&str> =
            in_dead_code.map(|(_, name)| name).filter(|name| !outline.macros.named(name).is_empty()).collect();
        if !names.is_empty() {
            let bodies = code.macros.iter().flat_map(|found| found.body.clone());
            for at in code.main.clone().chain(bodies).filter(|&at| code.is_name(at)) {
                if names.contains(code.text(at)) && self.is_live(at) {
                    names.remove(code.text(at));
                }
            }
        }
        names
    }
}

/// `Yes` for what is sure, and `Maybe` for what is only likely.
pub fn sure_if(is_sure: bool) -> Truth {
    if is_sure { Truth::Yes } else { Truth::Maybe }
}

/// Code as a message quotes it: on one line, and cut short.
pub fn quote(code: &str) -> String {
    const MOST_BYTES: usize = 60;
    let start = &code[..code.floor_char_boundary(4 * MOST_BYTES)];
    let line = start.split_whitespace().filter(|word| *word != "\\").collect::<Vec<_>>().join(" ").replace('`', "'");
    let cut = line.floor_char_boundary(MOST_BYTES);
    format!("`{}{}`", &line[..cut], if cut < line.len() { "..." } else { "" })
}

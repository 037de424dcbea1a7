use rocready_core::Verdict;
use rocready_knowledge::hub_kernels;
use rocready_syntax::python::{Argument, Call, DefinitionId, last_part};

use crate::Rule;
use crate::python::view::View;
use crate::rule::rule;

pub static RULE: Rule = rule!("hub-kernel");
pub const WORDS: &[&str] = &["get_kernel", "get_locked_kernel", "load_kernel", "attn_implementation"];

const REWRITE: &str = "Add a path for ROCm in PyTorch or Triton, or port the kernel's source.";

pub fn check(view: &View) {
    for call in &view.module.calls {
        let Some(argument) = repository_of(view, call) else { continue };
        let chosen = view.value(&argument.value);
        // Transformers takes `owner/name@revision:function`.
        let named = chosen.alternatives().iter().filter_map(|value| value.as_text()?.split(['@', ':']).next());
        let mut rows = named.filter_map(|name| Some((name, hub_kernels::listed(name).or(hub_kernels::copied(name))?)));
        let Some((repository, row)) = rows.next() else { continue };
        let (verdict, advice) = match &row.replacement {
            Some(replacement) => (Verdict::Mechanical, replacement.as_str()),
            None => (Verdict::Blocker, REWRITE),
        };
        let message = format!("The kernel {repository} has no build for ROCm, so loading it raises an error.");
        let hit = RULE.hit(verdict, call.site.span, message, advice).about(repository.to_owned());
        let is_sure = chosen.alternatives().len() == 1 && hub_kernels::listed(repository).is_some();
        // A kernel that a function loads is like a package that it imports.
        let deferred = call.site.caught || call.site.owner != DefinitionId::MODULE;
        view.report_import(&call.site, deferred, if is_sure { hit } else { hit.likely() });
    }
}

fn repository_of<'a>(view: &View, call: &'a Call) -> Option<&'a Argument> {
    let is_loader = |name: &str| WORDS.contains(&last_part(name)) && view.origin(name).starts_with("kernels.");
    if call.name().is_some_and(is_loader) { call.argument(0, "repo_id") } else { call.keyword("attn_implementation") }
}

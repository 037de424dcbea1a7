use rocready_core::{Edit, Verdict};
use rocready_syntax::python::Call;

use crate::Rule;
use crate::hit::Hit;
use crate::python::repairs::wrap;
use crate::python::view::View;
use crate::rule::rule;

pub static RULE: Rule = rule!("triton-inline-ptx");
pub const WORDS: &[&str] = &["inline_asm_elementwise"];

/// PTX instructions that one function of `libdevice` replaces.
const SUBSTITUTES: [(&str, &str); 7] = [
    ("sin", "sin"),
    ("cos", "cos"),
    ("tanh", "tanh"),
    ("ex2", "exp2"),
    ("lg2", "log2"),
    ("rsqrt", "rsqrt"),
    ("sqrt", "sqrt"),
];
const AMD_PREFIXES: [&str; 6] = ["v_", "s_", "ds_", "buffer_", "global_", "flat_"];

const REWRITE: &str = "Write the operation in plain Triton, and keep the PTX for NVIDIA behind a `tl.constexpr` flag.";

/// Asks the compiler for its target. `torch.version.hip` would be wrong in a cross-compile, and Triton's own
/// `target_info` needs a GPU.
const HELPER: &str = r#"from triton.language import core as _tl_core
from triton.language.extra import libdevice as _libdevice


@_tl_core.builtin
def _is_hip_backend(_semantic=None, _builder=None):
    """Whether the calling kernel is being compiled for an AMD GPU."""
    return _tl_core.constexpr((_builder or _semantic.builder).options.backend_name == "hip")
"#;

pub fn check(view: &View) {
    for call in view.calls_of("triton", "inline_asm_elementwise") {
        let assembly = call.argument(0, "asm").map(|argument| view.argument(call, argument));
        let texts = assembly.iter().flat_map(|value| value.alternatives()).map(|value| value.as_text());
        let hits: Vec<Option<Hit>> = texts.map(|text| judge(view, call, text)).collect();
        for hit in hits.iter().flatten().cloned() {
            view.report(&call.site, if hits.len() > 1 { hit.likely() } else { hit });
        }
    }
}

fn judge(view: &View, call: &Call, assembly: Option<&str>) -> Option<Hit> {
    let gfx = view.target.gfx();
    let hit = |verdict, what: String, advice: String| {
        let message = format!(
            "{what} cannot be assembled for {gfx}. Triton may print an error and still return a kernel that stores junk."
        );
        RULE.hit(verdict, call.site.span, message, advice)
    };
    let Some(assembly) = assembly else {
        let constraints = call.argument(1, "constraints").map(|argument| view.value(&argument.value));
        let is_amd = constraints.is_some_and(|value| value.as_text().is_some_and(|text| text.contains(['v', 's'])));
        return (!is_amd)
            .then(|| hit(Verdict::Blocker, "This assembly, if it is PTX,".to_owned(), REWRITE.to_owned()).likely());
    };
    let instructions: Vec<&str> = instructions(assembly).collect();
    let is_amd = |name: &&str| AMD_PREFIXES.iter().any(|prefix| name.starts_with(prefix));
    // Empty assembly is a barrier for the compiler, on either vendor.
    let ptx = instructions.first().filter(|_| !instructions.iter().any(is_amd))?;
    let substitute = SUBSTITUTES
        .iter()
        .find(|(name, _)| instructions.len() == 1 && ptx.split('.').next() == Some(name) && ptx.ends_with(".f32"));
    Some(match substitute {
        Some((_, function)) => {
            let advice = format!("On AMD, use `{function}` from `triton.language.extra.libdevice`.");
            hit(Verdict::Risk, format!("The PTX `{ptx}`"), advice)
                .about("simple math")
                .fixed_if(repair(view, call, assembly, function))
        }
        None => hit(Verdict::Blocker, format!("The PTX `{ptx}`"), REWRITE.to_owned()),
    })
}

/// Calls `function` on AMD and keeps the PTX for NVIDIA, where the assembly is just that function of its one argument.
fn repair(view: &View, call: &Call, assembly: &str, function: &str) -> Option<Vec<Edit>> {
    let operands: String = assembly.split_whitespace().skip(1).collect();
    let list = view.written(call.argument(2, "args")?.value_span);
    let argument = list.strip_prefix(['[', '('])?.strip_suffix([']', ')'])?.trim().trim_end_matches(',');
    if operands.trim_end_matches(';') != "$0,$1" || argument.contains('#') || argument.starts_with('*') {
        return None;
    }
    let mut edits =
        wrap(call.site.span, &format!("(_libdevice.{function}({argument}) if _is_hip_backend() else "), ")").to_vec();
    if !view.text()?.contains("def _is_hip_backend(") {
        edits.push(view.after_triton_import(&call.site, HELPER)?);
    }
    Some(edits)
}

/// The name of each instruction, without declarations, labels, predicates and comments.
fn instructions(assembly: &str) -> impl Iterator<Item = &str> {
    let statements = assembly.lines().flat_map(|line| line.split("//").next().unwrap_or("").split([';', '{', '}']));
    let first_words = statements.filter_map(|statement| {
        statement.split_whitespace().find(|word| !word.starts_with('@') && !word.ends_with(':'))
    });
    first_words.filter(|word| word.starts_with(|c: char| c.is_ascii_alphabetic()))
}

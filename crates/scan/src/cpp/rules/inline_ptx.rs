//! PTX in `asm` statements.

use rocready_core::{Verdict, lists};
use rocready_syntax::cpp::{Code, Kind, Tokens};
use rustc_hash::FxHashMap;

use super::{Check, Run, Word, Words};
use crate::Rule;
use crate::cpp::report::quote;
use crate::cpp::unit::Unit;
use crate::rule::rule;

pub static RULE: Rule = rule!("inline-ptx");
pub const CHECK: Check = Check { rules: &[&RULE], words: Words::Listed(&["asm __asm __asm__"]), run: Run::Once(check) };

/// PTX's instructions that take a type, beyond those of a family of their own and the video instructions.
const ARITHMETIC: &str = "abs activemask add addc alloca and applypriority bfe bfi bfind bmsk clmad clz cnot copysign cvt div dp2a dp4a \
                          fma fns getctarank ld ldu lop3 mad mad24 madc match max min mov mul mul24 neg not or prmt red rem sad selp \
                          set setp shf shl shr slct sqrt st stackrestore stacksave sub subc suld suq sured sust szext testp tex tld4 \
                          txq xor";

/// What an instruction is for, from the easiest to port to the hardest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Family {
    Constraints,
    /// It has this builtin.
    Simple(&'static str),
    LaneIndex,
    Other,
    Synchronization,
    Copies,
    Matrices,
}

impl Family {
    fn subject(self) -> &'static str {
        match self {
            Self::Constraints | Self::Simple(_) => "instructions with a builtin",
            Self::LaneIndex => "lane and SM registers",
            Self::Other => "arithmetic and memory",
            Self::Synchronization => "barriers and fences",
            Self::Copies => "asynchronous copies",
            Self::Matrices => "tensor cores",
        }
    }

    fn verdict(self) -> Verdict {
        match self {
            Self::Constraints | Self::Simple(_) => Verdict::Mechanical,
            Self::LaneIndex => Verdict::Risk,
            _ => Verdict::Blocker,
        }
    }

    fn advice(self) -> String {
        let way = match self {
            Self::Constraints => "use the constraint `v`, or leave the statement out",
            Self::Simple(builtin) => return format!("Under `#ifdef __HIP__`, call `{builtin}` instead."),
            Self::LaneIndex => "use `__lane_id()`, `__lanemask_lt()` or `__smid()`, whose values reach past NVIDIA's",
            Self::Other => "write the operation in plain C++ or with a `__builtin_amdgcn_*` builtin",
            Self::Synchronization => "redesign the hand-over around `__syncthreads()`, `__threadfence()` and atomics",
            Self::Copies => "load through registers into shared memory, and wait with `__syncthreads()`",
            Self::Matrices => "rewrite the tile on rocWMMA, MFMA builtins or Composable Kernel",
        };
        format!("Under `#ifdef __HIP__`, {way}.")
    }
}

fn check(unit: &Unit, words: &[Word]) {
    let code = unit.code;
    // Generated code has the same few templates over and over.
    let mut hardest_by_template = FxHashMap::default();
    for (at, open) in words.iter().filter_map(|&(at, _)| Some((at, operands(code, at)?))) {
        let hardest = || {
            let known = instructions(code, open).filter_map(|text| Some((family(text)?, text)));
            known.reduce(|hardest, next| if next.0 > hardest.0 { next } else { hardest })
        };
        let hardest = *hardest_by_template.entry(code.text_of(template(code, open))).or_insert_with(hardest);
        check_statement(unit, at, open, hardest);
    }
}

fn check_statement(unit: &Unit, at: usize, open: usize, hardest: Option<(Family, &str)>) {
    let code = unit.code;
    let found = hardest.or_else(|| {
        let is_empty = code.is(open + 1, "\"\"");
        let is_hidden = template(code, open).any(|at| code.is_name(at));
        let family = if is_empty { Family::Constraints } else { Family::Other };
        ((is_empty || is_hidden) && has_ptx_constraint(code, open) && unit.is_on_device(at)).then_some((family, ""))
    });
    let Some((family, instruction)) = found else { return };
    let message = match instruction.split_whitespace().next() {
        None => format!("This `asm` has PTX register constraints, which clang refuses for {}.", unit.gfx()),
        Some(_) if family == Family::LaneIndex => {
            format!(
                "This PTX reads a lane or SM register; {} cannot assemble it, and numbers both differently.",
                unit.gfx()
            )
        }
        Some(name) => {
            format!("The PTX instruction {} cannot be assembled for {}.", quote(name), unit.gfx())
        }
    };
    unit.report(
        unit.hit(&RULE, family.verdict(), at..code.after(open), message, family.advice()).about(family.subject()),
    );
}

/// The bracket after `asm` and its qualifiers.
fn operands(code: &Code, asm: usize) -> Option<usize> {
    (asm + 1..asm + 4).find(|&at| !code.is_name(at)).filter(|&open| code.is(open, "("))
}

/// What stands before the operands.
fn template(code: &Code, open: usize) -> Tokens {
    let all = code.inside(open);
    all.start
        ..all
            .clone()
            .find(|&at| code.kind(at) == Kind::Punctuation && code.text(at).starts_with(':'))
            .unwrap_or(all.end)
}

/// The instructions of the template, each without its predicate and label.
fn instructions<'a>(code: &Code<'a>, open: usize) -> impl Iterator<Item = &'a str> {
    let strings = template(code, open).filter(|&at| code.kind(at) == Kind::String).map(|at| code.text(at));
    strings.flat_map(|text| text.split(';')).map(|mut text| {
        loop {
            let start = text.bytes().position(|byte| !b"\" \t\n{}(".contains(&byte)).unwrap_or(text.len());
            text = match &text.as_bytes()[start..] {
                [b'\\', b'n' | b't' | b'\n', ..] => &text[start + 2..],
                [b'@', ..] => text[start..].split_once(' ').map_or("", |(_, rest)| rest),
                _ => return text[start..].trim_end_matches('"'),
            };
        }
    })
}

fn family(instruction: &str) -> Option<Family> {
    let length = instruction.bytes().position(|byte| !byte.is_ascii_alphanumeric()).unwrap_or(instruction.len());
    let (root, rest) = instruction.split_at(length);
    if !rest.starts_with('.') {
        return match (root, rest.trim()) {
            ("trap" | "brkpt", "") => Some(Family::Simple("__builtin_trap")),
            ("exit", "") => Some(Family::Other),
            _ => None,
        };
    }
    let mut suffixes = rest.split([' ', '\t', '\\']).next().unwrap_or("").split('.').skip(1);
    let is_single = |builtin| Some(if rest.contains(".f32") { Family::Simple(builtin) } else { Family::Other });
    match root {
        "mma" | "wmma" | "wgmma" | "tcgen05" | "ldmatrix" | "stmatrix" | "movmatrix" => Some(Family::Matrices),
        "cp" | "tensormap" | "createpolicy" | "multimem" => Some(Family::Copies),
        "mbarrier"
        | "bar"
        | "barrier"
        | "membar"
        | "elect"
        | "griddepcontrol"
        | "setmaxnreg"
        | "clusterlaunchcontrol" => Some(Family::Synchronization),
        // RISC-V has `fence.i` and `fence.tso`.
        "fence" => suffixes.next().filter(|first| !matches!(*first, "i" | "tso")).map(|_| Family::Synchronization),
        "mov" if ["%laneid", "%lanemask", "%smid", "%nsmid", "%warpid"].iter().any(|name| rest.contains(name)) => {
            Some(Family::LaneIndex)
        }
        "ex2" => is_single("__builtin_amdgcn_exp2f"),
        "lg2" => is_single("__log2f"),
        "rcp" => is_single("__frcp_rn"),
        "rsqrt" => is_single("rsqrtf"),
        "sin" => is_single("__sinf"),
        "cos" => is_single("__cosf"),
        "tanh" => is_single("tanhf"),
        "sqrt" if rest.starts_with(".approx") => is_single("sqrtf"),
        "brev" => Some(Family::Simple("__brev")),
        "bfind" if rest.starts_with(".u32") => Some(Family::Simple("__clz")),
        "bfe" if rest.starts_with(".u32") => Some(Family::Simple("__builtin_amdgcn_ubfe")),
        "bfi" if rest.starts_with(".b32") => Some(Family::Simple("__bitinsert_u32")),
        "prmt" if rest.starts_with(".b32 ") => Some(Family::Simple("__builtin_amdgcn_perm")),
        "popc" => Some(Family::Simple("__popc")),
        "clz" if rest.starts_with(".b32") => Some(Family::Simple("__clz")),
        "shfl" | "vote" | "redux" | "prefetch" | "prefetchu" | "discard" | "nanosleep" | "mapa" | "cvta" | "atom" => {
            Some(Family::Other)
        }
        "ld" | "st" | "red" if suffixes.clone().any(|suffix| matches!(suffix, "global" | "shared" | "volatile")) => {
            Some(Family::Other)
        }
        // ARM spells types alike, but only on instructions that start with `v`.
        _ if root.starts_with('v') && !root.ends_with(['2', '4']) && suffixes.clone().count() < 3 => None,
        // Other processors' assembly has types for suffixes too, as in `fcvt.ps.f16`.
        _ if !root.starts_with('v') && !lists(ARITHMETIC, root) => None,
        _ => suffixes.any(is_ptx_type).then_some(Family::Other),
    }
}

fn is_ptx_type(suffix: &str) -> bool {
    let bits = suffix.strip_prefix("bf").or_else(|| suffix.strip_prefix(['b', 'u', 's', 'f']));
    bits.is_some_and(|bits| matches!(bits, "8" | "16" | "32" | "64" | "128" | "16x2" | "32x2"))
}

/// AMD GPUs have no `f`, `l`, `d` or `h` registers.
fn has_ptx_constraint(code: &Code, open: usize) -> bool {
    let mut constraints = code.top_level(code.inside(open)).filter(|&at| code.is(at + 1, "("));
    constraints.any(|at| matches!(code.text(at).trim_matches(['"', '=', '+', '&']), "f" | "l" | "d" | "h"))
}

/// Whether an `asm` only paces a kernel or prefetches for it.
pub fn is_hint(code: &Code, asm: usize) -> bool {
    let is_hint = |text: &str| {
        text.is_empty()
            || ["griddepcontrol", "prefetch", "nanosleep", "setmaxnreg"].iter().any(|hint| text.starts_with(hint))
    };
    operands(code, asm).is_some_and(|open| instructions(code, open).all(is_hint))
}

//! Braces with fewer values than a vector has. CUDA's vectors are plain structs, whose other members become zero.
//! HIP's have constructors: one that takes every member, and an explicit one that copies one value to them all.

use rocready_core::Verdict;
use rocready_syntax::cpp::{Kind, Tokens};

use super::{Check, Run, Words, dialect, different_value};
use crate::cpp::unit::Unit;

/// Its findings go under the rules of other checks.
pub const CHECK: Check = Check { rules: &[], words: Words::Listed(&[TYPES]), run: Run::AtEach(check) };

const TYPES: &str = "char2 char3 char4 uchar2 uchar3 uchar4 short2 short3 short4 ushort2 ushort3 ushort4 int2 int3 \
    int4 uint2 uint3 uint4 long2 long3 long4 ulong2 ulong3 ulong4 longlong2 longlong3 longlong4 \
    ulonglong2 ulonglong3 ulonglong4 float2 float3 float4 double2 double3 double4";

/// The subject of a finding on `float4 all[8] = {0}`.
pub const ZEROED_ARRAY: &str = "array of vectors from one zero";
/// The subjects of the other findings, by the number of values that are left out.
pub const LACKING: [&str; 3] =
    ["vector that lacks one value", "vector that lacks two values", "vector that lacks three values"];

fn check(unit: &Unit, at: usize, vector: &str) {
    let code = unit.code;
    let after_name = if code.is_name(at + 1) { at + 2 } else { at + 1 };
    let mut after_sizes = after_name;
    while code.is(after_sizes, "[") {
        after_sizes = code.after(after_sizes);
    }
    let is_copy = code.is(after_sizes, "=");
    let open = after_sizes + usize::from(is_copy);
    if !code.is(open, "{") || matches!(code.text(at.wrapping_sub(1)), "struct" | "class" | "->" | ":" | "public") {
        return;
    }
    let values: Vec<Tokens> = code.split(code.inside(open)).into_iter().filter(|value| !value.is_empty()).collect();
    let rank = vector.bytes().last().map_or(0, |digit| usize::from(digit - b'0'));
    let may_be_many = |value: &Tokens| unit.is_macro(value.start) || code.contains(value.clone(), "...");
    if values.is_empty() || values.len() >= rank || values.iter().any(may_be_many) || unit.is_own(at) {
        return;
    }
    let is_zero = values.len() == 1
        && code.text_of(values[0].clone()).trim_matches(['0', '.', 'f', 'F', 'u', 'U']).is_empty()
        && code.kind(values[0].start) == Kind::Number;
    let (braces, advice) = (open..code.after(open), "Write out every member.");
    let lacking = LACKING[rank - values.len() - 1];
    let refused = format!("CUDA makes the rest of this `{vector}` zero, and HIP's type does not take these braces.");
    let hit = match values[..] {
        _ if after_sizes > after_name && !is_zero => return,
        _ if after_sizes > after_name => {
            unit.hit(&dialect::RULE, Verdict::Mechanical, braces, refused, "Write `{}`.").about(ZEROED_ARRAY)
        }
        [ref only] if !is_number(unit, only) => return,
        // Code that was written with AMD in mind may mean the copy.
        [_] if !is_copy && (is_zero || unit.knows_amd() || unit.is_for_amd(at)) => return,
        [_] if !is_copy => {
            let message =
                format!("CUDA makes the rest of this `{vector}` zero, and HIP gives this value to every member.");
            unit.hit(&different_value::RULE, Verdict::Risk, braces, message, advice).about(lacking)
        }
        _ => unit.hit(&dialect::RULE, Verdict::Mechanical, braces, refused, advice).about(lacking),
    };
    unit.report(hit);
}

/// Whether a value is known to be one number. Any other may be a vector that is copied.
fn is_number(unit: &Unit, value: &Tokens) -> bool {
    let code = unit.code;
    let is_scalar = |spelling: &str| {
        let words = "const unsigned signed char short int long float double size_t uint32_t int32_t uint64_t int64_t";
        !spelling.is_empty() && spelling.split_whitespace().all(|word| rocready_core::lists(words, word))
    };
    value.clone().all(|at| match code.kind(at) {
        Kind::Number => true,
        Kind::Name => unit.type_of(at).is_some_and(is_scalar),
        _ => matches!(code.text(at), "+" | "-" | "*" | "/" | "(" | ")"),
    })
}

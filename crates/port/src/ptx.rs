//! An `asm` with one PTX instruction that C++ or a builtin can say.

use rocready_syntax::cpp::{Code, Kind, Tokens, integer};

use crate::repair::Repair;
use crate::text;
use crate::top::Needs;
use crate::unit::Unit;

/// An instruction without `.ftz`, the constraints of its operands, and its result from the operands `$1` and on.
const INSTRUCTIONS: [(&str, &str, &str); 26] = [
    ("ex2.approx.f32", "ff", "exp2f($1)"),
    ("lg2.approx.f32", "ff", "__log2f($1)"),
    ("rcp.approx.f32", "ff", "1.0f / $1"),
    ("rcp.rn.f32", "ff", "1.0f / $1"),
    ("rsqrt.approx.f32", "ff", "rsqrtf($1)"),
    ("sqrt.approx.f32", "ff", "sqrtf($1)"),
    ("sin.approx.f32", "ff", "__sinf($1)"),
    ("cos.approx.f32", "ff", "__cosf($1)"),
    ("tanh.approx.f32", "ff", "tanhf($1)"),
    ("fma.rn.f32", "ffff", "fmaf($1, $2, $3)"),
    ("brev.b32", "rr", "__brev($1)"),
    ("brev.b64", "ll", "__brevll($1)"),
    ("popc.b32", "rr", "__popc($1)"),
    ("popc.b64", "rl", "__popcll($1)"),
    ("clz.b32", "rr", "__clz($1)"),
    ("bfind.u32", "rr", "31 - __clz($1)"),
    ("bfe.u32", "rrrr", "rocready_bfe($1, $2, $3)"),
    ("bfi.b32", "rrrrr", "rocready_bfi($1, $2, $3, $4)"),
    ("prmt.b32", "rrrr", "rocready_prmt($1, $2, $3)"),
    ("vshl.u32.u32.u32.clamp.add", "rrrr", "rocready_vshl($1, $2) + $3"),
    ("vshr.u32.u32.u32.clamp.add", "rrrr", "rocready_vshr($1, $2) + $3"),
    ("mul.hi.u32", "rrr", "__umulhi($1, $2)"),
    ("mul.hi.s32", "rrr", "__mulhi($1, $2)"),
    ("cvt.rn.f16.f32", "hf", "__builtin_bit_cast(unsigned short, _Float16($1))"),
    ("cvt.f32.f16", "fh", "float(__builtin_bit_cast(_Float16, $1))"),
    ("dp4a.s32.s32", "rrrr", "__dp4a(int($1), int($2), int($3))"),
];
/// The registers that count lanes, as a warp of 32 has them.
const REGISTERS: [(&str, &str); 6] = [
    ("laneid", "rocready_lane()"),
    ("lanemask_eq", "1u << rocready_lane()"),
    ("lanemask_lt", "(1u << rocready_lane()) - 1"),
    ("lanemask_le", "(2u << rocready_lane()) - 1"),
    ("lanemask_gt", "~1u << rocready_lane()"),
    ("lanemask_ge", "~0u << rocready_lane()"),
];

pub fn repair(unit: &Unit, asm: usize) -> Option<Repair> {
    let (statement, tokens) = translate(unit.code, asm)?;
    let needs = match statement.contains("rocready_lane") {
        true => Needs::WARPS,
        false if statement.contains("__dp4a") || statement.contains("rocready_") => Needs::HEADER,
        false => Needs::default(),
    };
    Some(Repair { edits: text::for_cuda_alone(unit, tokens, Some(&statement))?, needs, ..Repair::default() })
}

/// A quick test for the `asm` here, since generated kernels have thousands of others.
pub fn may_read_lanes(code: &Code, asm: usize) -> bool {
    let template = (asm + 1..).skip_while(|&at| at < asm + 5 && code.kind(at) != Kind::String);
    template.take_while(|&at| code.kind(at) == Kind::String).any(|at| code.text(at).contains("%lane"))
}

/// The statement that does what the `asm` here does, and the tokens that it stands for.
pub fn translate(code: &Code, asm: usize) -> Option<(String, Tokens)> {
    let open = (asm + 1..asm + 4).find(|&at| !code.is_name(at)).filter(|&open| code.is(open, "("))?;
    let end = Some(code.after(open)).filter(|&end| code.is(end, ";") && asm < code.main.end)?;
    let strings = code.inside(open).take_while(|&at| code.kind(at) == Kind::String);
    let after_template = open + 1 + strings.clone().count();
    if after_template + 1 != end && !code.text(after_template).starts_with(':') {
        return None;
    }
    let template: String = strings.map(|at| code.text(at).trim_matches('"')).collect();
    let template = template.replace("\\n", " ").replace("\\t", " ");
    let instruction = template.trim_matches([' ', '{', '}']).trim_end_matches([';', ' ']);
    let (name, places) = instruction.split_once(' ').unwrap_or((instruction, ""));
    let places: Vec<&str> = places.split(',').map(str::trim).collect();
    let operands: Vec<usize> = code.top_level(after_template..end - 1).filter(|&at| code.is(at + 1, "(")).collect();
    let operand = |place: &str| {
        let constraint = *operands.get(place.strip_prefix('%')?.parse::<usize>().ok()?)?;
        let tokens = code.inside(constraint + 1);
        let value = if tokens.len() == 1 { code.text_of(tokens) } else { code.text_of(constraint + 1..tokens.end + 1) };
        Some((code.text(constraint).trim_matches(['"', '=', '+', '&']), value))
    };
    let result = match (name, &places[..]) {
        ("trap", [""]) => return Some(("__builtin_trap();".to_owned(), asm..end + 1)),
        ("brkpt", [""]) => return Some(("__builtin_debugtrap();".to_owned(), asm..end + 1)),
        ("mov.u32" | "mov.s32" | "mov.b32", [_, register]) => {
            REGISTERS.iter().find(|known| known.0 == register.trim_start_matches('%'))?.1.to_owned()
        }
        _ => {
            let name = name.replace(".ftz", "");
            let &(_, constraints, result) = INSTRUCTIONS.iter().find(|known| known.0 == name)?;
            // A number may stand for an integer register, in the text or under the constraint `n`.
            let number = |place| integer(place).map(|_| ("n", place));
            let values: Vec<_> = places.iter().map(|&place| operand(place).or(number(place))).collect::<Option<_>>()?;
            let fits = |(value, wanted): (&(&str, &str), char)| {
                value.0.chars().eq([wanted]) || value.0 == "n" && wanted == 'r'
            };
            if values.len() != constraints.len() || !values.iter().zip(constraints.chars()).all(fits) {
                return None;
            }
            (1..values.len()).fold(result.to_owned(), |text, index| {
                let (hole, value) = (format!("${index}"), values[index].1);
                // A single name may be a macro for a sum, so it gets brackets wherever it is not a whole argument.
                let is_argument = ["(", ", "]
                    .iter()
                    .any(|before| [")", ","].iter().any(|after| text.contains(&[*before, &hole, after].concat())));
                let needs_brackets = !is_argument && !value.starts_with('(');
                text.replace(&hole, &if needs_brackets { format!("({value})") } else { value.to_owned() })
            })
        }
    };
    Some((format!("{} = {result};", operand(places[0])?.1), asm..end + 1))
}

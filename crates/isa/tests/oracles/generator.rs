//! Writes random C++ functions in the words of programs/expressions.h.

use fastrand::Rng;

const INTEGERS: &[&str] = &["i8", "u8", "i16", "u16", "i32", "u32", "i32", "u32", "i64", "u64"];
const FLOATS: &[&str] = &["f16", "f32", "f32", "f64"];
const OTHERS: &[&str] = &["bf16", "i16x2", "u16x2", "u8x4", "f16x2", "f32x2"];

// In a pattern, `$` is the type, `#` a value of it, `@` a condition, and `{T}` a value of type T. `{int}`, `{float}`
// and `{any}` leave the type to chance.
const ANY_TYPE: &[&str] = &["# + #", "# - #", "# * #", "-#", "@ ? # : #", "bottom<$>(bits({any}))"];
const MEMORY: &[&str] = &[
    "called(#, #, @)",
    "in_array<5>(#, #, {u32}, {u32})",
    "in_array<16>(#, #, same[0], same[1] >> 60)",
    "in_array<40>(#, #, {u32}, {u32})",
    "in_shared(#, #, {u32}, thread)",
    "anywhere(#, #, {u32}, thread, out)",
];
const ANY_INTEGER: &[&str] = &[
    "# & #",
    "# | #",
    "# ^ #",
    "~#",
    "# * # + #",
    "# + # + #",
    "(# & #) | #",
    "# & ~#",
    "~(# ^ #)",
    "EACH(min)(#, #)",
    "EACH(max)(#, #)",
    "EACH(max)(EACH(min)(#, #), #)",
    "EACH(add_sat)(#, #)",
    "EACH(sub_sat)(#, #)",
    "# >> $(3)",
    "# << $(5)",
];
const SCALAR_INTEGER: &[&str] = &[
    "divide(#, #)",
    "modulo(#, #)",
    "left(#, #)",
    "right(#, #)",
    "left(#, #) + #",
    "rotate(#, #)",
    "funnel(#, #, #)",
    "high_product(#, #)",
    "narrow_product(#, #)",
    "field(#, #, #)",
    "distance(#, #) + #",
    "overflows(#, #)",
    "leading(#)",
    "trailing(#)",
    "swap_bytes(#)",
    "EACH(popcount)(#)",
    "EACH(bitreverse)(#)",
    "# + @",
    "# - @",
    "{int}",
    "{int}",
    "$({int}) * $({int})",
    "u8({u32} >> 16) + u16({u32} >> 16)",
    "i8({i32} >> 8) * i16({i32} >> 16)",
    "(# & 0xff00ff) | (# & 0xff00ff00)",
    "whole<$>({float})",
    "whole<$>({float})",
    "{i16x2}.y",
    "{u8x4}.z",
];
const ANY_FLOAT: &[&str] = &[
    "# / #",
    "fused(#, #, #)",
    "fused(#, $(-#), EACH(abs)(#))",
    "EACH(abs)(#) * -#",
    "EACH(sqrt)(#)",
    "EACH(floor)(#)",
    "EACH(ceil)(#)",
    "EACH(trunc)(#)",
    "EACH(roundeven)(#)",
    "EACH(copysign)(#, tidy(#))",
    "smaller(#, #)",
    "larger(#, #)",
    "larger(smaller(#, $(1)), $(0))",
    "smaller(larger(#, #), #)",
];
const SCALAR_FLOAT: &[&str] = &[
    "# / #",
    "{int}",
    "{int}",
    "{float}",
    "{float}",
    "scaled(#, {i8})",
    "split(#)",
    "EACH(round)(#)",
    "f32({bf16})",
    "fused(f32({f16}), f32({f16x2}.y), {f32})",
    "u8({u32} >> 8)",
    "{f16x2}.y",
    "{f32x2}.y",
];
const CONDITIONS: &[&str] = &["# < #", "# <= #", "# == #", "# != #", "# > #", "!(# >= #)", "# < # && @", "# > # || @"];
const FLOAT_CONDITIONS: &[&str] = &[
    "__builtin_isnan(#)",
    "__builtin_isinf(#)",
    "__builtin_isnormal(#)",
    "__builtin_islessgreater(#, #)",
    "__builtin_isunordered(#, #)",
];

fn patterns(ty: &str) -> &'static [&'static [&'static str]] {
    match ty {
        "bf16" => &[ANY_TYPE, &["{f32}", "# / #"]],
        "i16x2" | "u16x2" => {
            &[ANY_TYPE, ANY_INTEGER, &["#.yx", "pair<$>({i16}, {u16})", "# << (# & 15)", "# >> (# & 15)"]]
        }
        "u8x4" => &[ANY_TYPE, ANY_INTEGER, &["#.wzxx", "__builtin_shufflevector(#, #, 6, 1, 4, 3)"]],
        "f16x2" => &[
            ANY_TYPE,
            ANY_FLOAT,
            &["#.yx", "#.xx * #", "pair<$>({f16}, {f16})", "__builtin_convertvector({f32x2}, $)"],
        ],
        "f32x2" => &[
            ANY_TYPE,
            ANY_FLOAT,
            &["#.yx", "#.yy + #", "pair<$>({f32}, {f32})", "__builtin_convertvector({f16x2}, $)"],
        ],
        "f16" | "f32" | "f64" => &[ANY_TYPE, ANY_FLOAT, SCALAR_FLOAT],
        _ => &[ANY_TYPE, ANY_INTEGER, SCALAR_INTEGER, SCALAR_INTEGER],
    }
}

pub fn program(seed: u64, names: &[String]) -> String {
    let mut writer = Writer { random: Rng::with_seed(seed), variables: Vec::new(), is_uniform: false };
    let functions: String = names.iter().map(|name| writer.function(name)).collect();
    format!("#include \"expressions.h\"\n{functions}")
}

struct Writer {
    random: Rng,
    /// The type of each variable so far, and whether it is the same for a whole block.
    variables: Vec<(&'static str, bool)>,
    /// The statement being written uses only such values, so it is for the scalar unit.
    is_uniform: bool,
}

impl Writer {
    fn function(&mut self, name: &str) -> String {
        self.variables.clear();
        let statements: String = (0..24).map(|index| self.statement(index)).collect();
        format!("\nFUNCTION({name}) {{\n{statements}}}\n")
    }

    fn statement(&mut self, index: usize) -> String {
        self.is_uniform = self.random.u8(..4) == 0;
        let ty = if self.is_uniform { self.pick(INTEGERS) } else { self.any_type() };
        let shape = match self.random.u8(..12) {
            0 => "$ v = #; if (@) v = #; else if (@) v = v + #;",
            1 => "$ v = #; for (u32 i = {u32} % 6; i > 0; i--) { v = v * # + #; if (bits(v) % 5 == i) break; }",
            2 => "$ v = #; switch ({u8} % 5) { case 0: v = #; break; case 1: v = #; case 3: v = v - #; }",
            3 | 4 if !self.is_uniform => &format!("$ v = {};", self.pick(MEMORY)),
            _ => &format!("$ v = {};", self.operation(ty, 2)),
        };
        let text = self.fill(shape, ty, 1);
        self.variables.push((ty, self.is_uniform));
        format!("  {ty} v{index}; {{ {text} v{index} = v; }} out[{index}] = bits(v{index});\n")
    }

    fn pick<T: Copy>(&mut self, among: &[T]) -> T {
        among[self.random.usize(..among.len())]
    }

    fn any_type(&mut self) -> &'static str {
        let kind = self.pick(&[INTEGERS, INTEGERS, FLOATS, FLOATS, OTHERS]);
        self.pick(kind)
    }

    fn operation(&mut self, ty: &str, depth: u8) -> String {
        let family = self.pick(patterns(ty));
        let pattern = self.pick(family);
        format!("{ty}({})", self.fill(pattern, ty, depth))
    }

    fn value(&mut self, ty: &str, depth: u8) -> String {
        if depth > 0 && self.random.bool() {
            return self.operation(ty, depth - 1);
        }
        let is_usable = |&index: &usize| self.variables[index].0 == ty && (self.variables[index].1 || !self.is_uniform);
        let earlier: Vec<_> = (0..self.variables.len()).filter(is_usable).collect();
        let is_float = ty.contains('f');
        match self.random.u8(..8) {
            0 if is_float => format!(
                "{ty}({})",
                self.pick(&["0.5f", "-1.f", "2.f", "4.f", "0.f", "0.15915494f", "3.25f", "-1000.f"])
            ),
            0 => format!(
                "{ty}({})",
                self.pick(&["1", "7", "-3", "64", "255", "-17", "1000", "0x12345", "0x80000001", "0x123456789a"])
            ),
            1..4 if !earlier.is_empty() => format!("v{}", self.pick(&earlier)),
            choice => {
                let end = if is_float || self.random.u8(..4) == 0 { "top" } else { "bottom" };
                let input = if self.is_uniform || choice == 7 { "same" } else { "in" };
                format!("{end}<{ty}>({input}[{}])", self.random.u8(..8))
            }
        }
    }

    fn condition(&mut self, depth: u8) -> String {
        let (types, conditions) =
            self.pick(&[(INTEGERS, CONDITIONS), (FLOATS, CONDITIONS), (FLOATS, FLOAT_CONDITIONS)]);
        let (ty, pattern) = (self.pick(types), self.pick(conditions));
        format!("bool({})", self.fill(pattern, ty, depth.saturating_sub(1)))
    }

    fn fill(&mut self, pattern: &str, ty: &str, depth: u8) -> String {
        let (mut text, mut rest) = (String::new(), pattern);
        while let Some(letter) = rest.chars().next() {
            rest = &rest[1..];
            match letter {
                '$' => text += ty,
                '#' => text += &self.value(ty, depth),
                '@' => text += &self.condition(depth),
                '{' if !rest.starts_with(' ') => {
                    let wanted;
                    (wanted, rest) = rest.split_once('}').unwrap();
                    let ty = match wanted {
                        "int" => self.pick(INTEGERS),
                        "float" => self.pick(FLOATS),
                        "any" => self.any_type(),
                        ty => ty,
                    };
                    text += &self.value(ty, depth);
                }
                _ => text.push(letter),
            }
        }
        text
    }
}

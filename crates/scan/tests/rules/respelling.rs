//! Device code gets the same findings however it is spelled.
//!
//! In a program, `$name` is renamed, `[[expression]]` moves into a variable, a helper, a macro or a header, and
//! `loop(start; test; step) { body }` on a line of its own becomes some kind of loop.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rocready_scan::MemoryTree;

use crate::case::scan;

/// The rules that each kernel's body must give, the size of its block, and the body.
const PROGRAMS: &[(&str, &str, &str)] = &[
    ("warp-early-exit", "128", "if ([[threadIdx.x / [[32]]]] > 2) return;\n__syncthreads();"),
    ("warp-early-exit", "128", "if ([[threadIdx.x]] >= [[96]]) return;\n__syncthreads();"),
    ("", "128", "if ([[blockIdx.x]] > 2) return;\n__syncthreads();"),
    ("", "128", "__syncthreads();\nif ([[threadIdx.x / [[32]]]] > 2) return;"),
    ("warp-spin-wait", "64", "loop(; atomicCAS($data, [[0]], [[1]]) != 0; ) { }\n$data[1]++;\natomicExch($data, 0);"),
    ("", "64", "if ([[threadIdx.x]] == 0) {\nloop(; atomicCAS($data, [[0]], 1) != 0; ) { }\natomicExch($data, 0);\n}"),
    ("warp-size-mixed", "128", "if ([[threadIdx.x % [[32]]]] == 0) $data[ [[threadIdx.x / [[warpSize]]]] ] = 1;"),
    ("warp-size-mixed", "dim3(32, 4)", "$data[ [[threadIdx.y * [[warpSize]] + threadIdx.x]] ] = 1;"),
    ("", "128", "if ([[threadIdx.x % [[warpSize]]]] == 0) $data[ [[threadIdx.x / [[warpSize]]]] ] = 1;"),
    ("warp-size-mixed", "128", "__shared__ int $cells[ [[32]] ];\n$cells[ [[threadIdx.x % [[warpSize]]]] ] = 1;"),
    ("warp-mask-shift", "128", "$data[threadIdx.x] = 1u << [[threadIdx.x % [[warpSize]]]];"),
    ("", "128", "$data[threadIdx.x] = 1u << [[threadIdx.x % [[32]]]];"),
    ("shift-full-width", "1", "loop(int $n = 0; $n <= [[32]]; $n++) { $data[$n] = 1u << $n; }"),
    ("", "1", "loop(int $n = 0; $n < [[32]]; $n++) { $data[$n] = 1u << $n; }"),
    ("warp-shuffle-width", "64", "$data[threadIdx.x] = __shfl_sync(~0ull, $data[threadIdx.x], [[0]]);"),
    ("", "64", "$data[threadIdx.x] = __shfl_sync(~0ull, $data[threadIdx.x], [[0]], [[32]]);"),
    (
        "warp-shuffle-width warp-size-mixed",
        "128",
        "int $sum = $data[threadIdx.x];\nloop(int $n = [[16]]; $n > 0; $n /= 2) { $sum += __shfl_xor_sync(~0ull, $sum, $n); }\n\
         if ([[threadIdx.x % [[warpSize]]]] == 0 && [[threadIdx.x / [[32]]]] < 4) atomicAdd($data, $sum);",
    ),
    (
        "",
        "128",
        "int $sum = $data[threadIdx.x];\nloop(int $n = [[[[warpSize]] / 2]]; $n > 0; $n /= 2) { $sum += __shfl_down_sync(~0ull, $sum, $n); }\n\
         if ([[threadIdx.x % [[warpSize]]]] == 0) atomicAdd($data, $sum);",
    ),
    (
        "",
        "128",
        "int $sum = $data[threadIdx.x];\nloop(int $n = [[16]]; $n > 0; $n /= 2) { $sum += __shfl_down_sync(~0ull, $sum, $n); }\n\
         if ([[threadIdx.x % [[32]]]] == 0) atomicAdd($data, $sum);",
    ),
    ("warp-shuffle-width", "128", "$data[threadIdx.x] += __shfl_down_sync(~0ull, $data[threadIdx.x], [[1]]);"),
    ("warp-ballot", "64", "$data[0] = __popc([[__ballot_sync(~0ull, threadIdx.x & 1)]]);"),
    ("", "64", "if ([[threadIdx.x % [[warpSize]]]] == 0) atomicAdd($data, __popcll(__ballot_sync(~0ull, $data[1])));"),
    ("shared-memory-size", "64", "__shared__ float $cells[ [[[[128]] * [[160]]]] ];\n$cells[threadIdx.x] = 1;"),
];

/// Some of these would mislead a rule that goes by names.
const NAMES: &str = "lane tid WARP_SIZE warp_id kLanes mask tile rows x9 lock count LANES width seat q stride flag";

struct Speller {
    choices: Vec<usize>,
    names: Vec<String>,
    /// What stands in the header, before the kernel, and at the kernel's start.
    header: String,
    outside: String,
    inside: String,
}

impl Speller {
    /// 0, the plain spelling, once the choices are used up.
    fn choose(&mut self, count: usize) -> usize {
        self.choices.pop().unwrap_or(0) % count
    }

    fn fresh_name(&mut self) -> String {
        let all: Vec<&str> = NAMES.split(' ').collect();
        let mut name = all[self.choose(all.len())].to_owned();
        while self.names.contains(&name) {
            name.push('_');
        }
        self.names.push(name.clone());
        name
    }

    /// Gives what stands for an expression. Whatever it names must be in scope where it goes.
    fn moved(&mut self, expression: &str, is_constant: bool, may_leave: bool) -> String {
        let name = self.fresh_name();
        let (way, is_in_header) = (self.choose(if may_leave { 5 } else { 3 }), self.choose(2) == 1);
        // The header comes first, so it cannot name what stands before the kernel.
        let names_outside =
            rocready_syntax::cpp::names_in(expression).any(|word| self.names.iter().any(|it| it == word));
        let far = if is_in_header && !names_outside { &mut self.header } else { &mut self.outside };
        let (place, line, used) = match (way, is_constant) {
            (0, _) => return format!("({expression})"),
            (1, true) => (&mut self.inside, format!("constexpr int {name} = {expression};"), name),
            (1, false) => (&mut self.inside, format!("const auto {name} = {expression};"), name),
            (2, _) => (far, format!("#define {name} ({expression})"), name),
            (3, true) => (far, format!("constexpr int {name} = {expression};"), name),
            (_, true) => (far, format!("__device__ constexpr int {name}() {{ return {expression}; }}"), name + "()"),
            _ => (far, format!("__device__ inline auto {name}() {{ return {expression}; }}"), name + "()"),
        };
        place.extend([&line, "\n"]);
        used
    }

    fn looped(&mut self, line: &str) -> Option<String> {
        let (head, body) = line.strip_prefix("loop(")?.split_once(") { ")?;
        let [start, test, step] = head.split(';').collect::<Vec<_>>()[..] else { return None };
        let body = body.strip_suffix('}')?;
        Some(match self.choose(5) {
            0 => format!("for ({head}) {{ {body} }}"),
            1 => format!("{start}; while ({test}) {{ {body} {step}; }}"),
            2 => format!("{start}; for (;;) {{ if (!({test})) break; {body} {step}; }}"),
            3 => format!("{start}; while (true) {{ if ({test}) {{ {body} {step}; continue; }} break; }}"),
            _ => format!("{start}; again: if ({test}) {{ {body} {step}; goto again; }}"),
        })
    }

    /// The kernel's file and its header.
    fn spell(mut self, block: &str, body: &str) -> [String; 2] {
        let mut text = body.to_owned();
        while let Some(open) = text.rfind("[[") {
            let close = open + text[open..].find("]]").unwrap();
            let expression = text[open + 2..close].to_owned();
            let names = || rocready_syntax::cpp::names_in(&expression);
            let declares =
                |text: &str, word: &str| text.contains(&format!(" {word} =")) || text.contains(&format!(" {word}("));
            let is_constant = names().all(|word| word.starts_with(|c: char| c.is_ascii_digit()));
            let is_local = names().any(|word| declares(&self.inside, word) || self.hides_local(word));
            let used = self.moved(&expression, is_constant, !is_local);
            text.replace_range(open..close + 2, &used);
        }
        let lines: Vec<String> = text.lines().map(|line| self.looped(line).unwrap_or(line.into())).collect();
        // A long kernel is read as a slice.
        let unrelated = |n: usize| format!("float pad{n} = {n} * 0.5f; if (pad{n} > 3) {{ pad{n} += 1; }}\n");
        let padding: String = (0..100 * self.choose(2)).map(unrelated).collect();
        let Self { outside, inside, .. } = &self;
        let mut kernel = format!(
            "#include <hip/hip_runtime.h>\n#include \"own.h\"\n{outside}__global__ void $kernel(int* $data) {{\n{inside}{padding}{}\n}}\n\
             void run(int* $data) {{ $kernel<<<4, {block}>>>($data); }}\n",
            lines.join("\n")
        );
        for hole in ["$kernel", "$data", "$cells", "$sum", "$n"] {
            kernel = kernel.replace(hole, &self.fresh_name());
        }
        [kernel, self.header]
    }

    /// Whether a name is a macro that may stand for something in the kernel.
    fn hides_local(&self, word: &str) -> bool {
        self.outside.contains(&format!("#define {word} "))
    }
}

fn rules_of(index: usize, choices: Vec<usize>) -> (BTreeSet<&'static str>, String) {
    let (_, block, body) = PROGRAMS[index];
    let (names, [header, outside, inside]) = (Vec::new(), [const { String::new() }; 3]);
    let [kernel, header] = Speller { choices, names, header, outside, inside }.spell(block, body);
    let tree: MemoryTree = [("k.cu", kernel.clone()), ("own.h", header.clone())].into_iter().collect();
    let found = scan(&tree, None, None);
    let lines: Vec<String> = found.faults().map(crate::case::describe).collect();
    (found.faults().map(|finding| finding.rule.id).collect(), format!("{lines:#?}\n{header}\n{kernel}"))
}

#[test]
fn the_plain_spellings_give_their_rules() {
    for (index, (rules, ..)) in PROGRAMS.iter().enumerate() {
        let (found, text) = rules_of(index, Vec::new());
        assert_eq!(found, rules.split_whitespace().collect(), "{text}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(17), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_spelling_gives_the_same_rules(index in 0..PROGRAMS.len(), choices in prop::collection::vec(0..1020usize, 40)) {
        let (found, text) = rules_of(index, choices);
        prop_assert_eq!(found, PROGRAMS[index].0.split_whitespace().collect(), "{}", text);
    }
}

//! Every matrix instruction, against a plain product of matrices that are laid out by AMD's formulas.
//!
//! The formulas are those that AMD's matrix instruction calculator prints. They lead from an element to its register and
//! lane, and the interpreter's lead the other way. It does not know gfx950, whose layouts are those of AMD's rocjitsu.

use std::fmt::Write;

use half::{bf16, f16};
use rocready_isa::Target;

use crate::decoder::Tally;
use crate::gpu::{self, Gpu};
use crate::tools::wave_size;

/// Where A, B, the indexes of a sparse A, and C begin among the registers that a kernel loads.
const STARTS: [usize; 4] = [0, 8, 16, 17];
type Registers = [[u32; 64]; 49];

struct Case {
    name: &'static str,
    result: &'static str,
    types: [&'static str; 2],
    size: usize,
    depth: usize,
    blocks: usize,
    /// CBSZ, ABID and BLGP.
    controls: [usize; 3],
    is_high: bool,
    lanes: usize,
    target: Target,
    /// Each lane has a scale for A in the second byte of the register for indexes, and one for B in the third.
    is_scaled: bool,
}

/// In the order of their numbers in CBSZ and BLGP.
const FORMATS: [&str; 5] = ["fp8", "bf8", "fp6", "bf6", "fp4"];

fn bits_of(of: &str) -> usize {
    of.trim_end_matches("fnuz").trim_start_matches(char::is_alphabetic).parse().unwrap()
}

/// Small whole numbers are exact in every type, so the order of a sum does not matter.
fn encoded(of: &str, value: i32) -> u64 {
    let small = |bias: u32, mantissa: u32| {
        let bits = (value.abs() as f32).to_bits();
        if value == 0 {
            0
        } else {
            (bits - ((127 - bias) << 23)) >> (23 - mantissa) | u32::from(value < 0) << (bits_of(of) - 1)
        }
    };
    match of {
        "f64" => f64::from(value).to_bits(),
        "f32" | "xf32" => (value as f32).to_bits().into(),
        "f16" => f16::from_f32(value as f32).to_bits().into(),
        "bf16" => bf16::from_f32(value as f32).to_bits().into(),
        "fp8fnuz" => small(8, 3).into(),
        "bf8fnuz" => small(16, 2).into(),
        "fp8" => small(7, 3).into(),
        "bf8" => small(15, 2).into(),
        "fp6" => small(1, 3).into(),
        "bf6" => small(3, 2).into(),
        "fp4" => small(1, 1).into(),
        _ => value as u64 & ((1 << bits_of(of)) - 1),
    }
}

fn put(registers: &mut Registers, first: usize, lane: usize, bit: usize, of: &str, value: i32) {
    let bits = encoded(of, value) << (bit % 32);
    registers[first + bit / 32][lane] |= bits as u32;
    if bits >> 32 != 0 {
        registers[first + bit / 32 + 1][lane] |= (bits >> 32) as u32;
    }
}

impl Case {
    fn of(name: &'static str, target: Target, random: &mut fastrand::Rng) -> Self {
        let words: Vec<&str> = name.split('_').collect();
        let numbers: Vec<usize> = words[3].split(char::is_alphabetic).take(3).map(|it| it.parse().unwrap()).collect();
        let joined = words[3].trim_start_matches(|c: char| c.is_ascii_digit() || c == 'x');
        let is_type = |word: &&str| word.starts_with(char::is_alphabetic);
        let formats = [random.usize(..5), random.usize(..5)];
        let named = |word| match (word, target) {
            ("fp8", Target::Gfx942) => vec!["fp8fnuz"],
            ("bf8", Target::Gfx942) => vec!["bf8fnuz"],
            ("f8f6f4", _) => formats.map(|format| FORMATS[format]).to_vec(),
            _ => vec![word],
        };
        let types: Vec<&str> =
            [joined].into_iter().chain(words[4..].iter().copied()).filter(is_type).flat_map(named).collect();
        let (size, depth) = (numbers[0], numbers[2]);
        let per_lane =
            if name.ends_with("1k") { 4 } else { (32 / bits_of(types[0])).max(1) << usize::from(joined == "f16") };
        let named = words.iter().find_map(|word| word.strip_suffix('b')?.parse().ok()).unwrap_or(1);
        let blocks: usize = if joined.is_empty() { named } else { 64 * per_lane / size / depth };
        let broadcast = random.usize(..=blocks.ilog2() as usize);
        let controls = match words[1] {
            "mfma" if blocks > 1 && words[2] != "f64" => [broadcast, random.usize(..1 << broadcast), random.usize(..8)],
            "smfmac" | "swmmac" => [0, random.usize(..(32 * wave_size(target) as usize / size / depth).min(2)), 0],
            _ if name.ends_with("f8f6f4") => [formats[0], 0, formats[1]],
            _ => [0; 3],
        };
        let (types, lanes) = ([types[0], types[types.len() - 1]], wave_size(target) as usize);
        let is_high = words[2] == "bf16" && target == Target::Gfx1100;
        Self { name, result: words[2], types, size, depth, blocks, controls, is_high, lanes, target, is_scaled: false }
    }

    fn is(&self, family: &str) -> bool {
        self.name[2..].starts_with(family)
    }

    fn is_sparse(&self) -> bool {
        self.is("s")
    }

    /// gfx1100 wants the same values in each 16 lanes.
    fn is_repeated(&self) -> bool {
        self.target == Target::Gfx1100
    }

    /// How many values of B a lane holds.
    fn items(&self) -> usize {
        if self.is_repeated() { 16 } else { self.size * self.depth * self.blocks / self.lanes }
    }

    /// The registers of A, or of B.
    fn dwords(&self, factor: usize) -> usize {
        (self.items() * bits_of(self.types[factor]) / 32) >> usize::from(factor == 0 && self.is_sparse())
    }

    /// The lane and the item of `A[index][k]`, or of `B[k][index]`.
    fn input_place(&self, factor: usize, block: usize, index: usize, k: usize) -> (usize, usize) {
        let is_in_halves = match self.target {
            Target::Gfx950 => self.dwords(factor) == 8,
            Target::Gfx1201 => bits_of(self.types[factor]) == 16,
            _ => false,
        };
        let (run, groups) = (self.items() >> usize::from(is_in_halves), self.depth / self.items());
        (index + self.size * (block + self.blocks * (k / run % groups)), k / run / groups * run + k % run)
    }

    /// The lane and the first bit of `C[i][j]` and `D[i][j]`.
    fn output_place(&self, block: usize, i: usize, j: usize) -> (usize, usize) {
        match (self.size, self.result) {
            _ if self.target == Target::Gfx1201 => (16 * (i / 8) + j, bits_of(self.result) * (i % 8)),
            _ if self.is("wmma") => (16 * i % 32 + j, 32 * (i / 2) + 16 * usize::from(self.is_high)),
            (4, "f64") => (16 * (i % 4) + 4 * block + j, 0),
            (_, "f64") => (16 * (i % 4) + j, 64 * (i / 4)),
            (4, _) => (4 * block + j, 32 * i),
            (16, _) => (16 * (i / 4) + j, 32 * (4 * block + i % 4)),
            _ => (32 * (i / 4) % 64 + j, 32 * (16 * block + 4 * (i / 8) + i % 4)),
        }
    }

    fn mnemonic(&self) -> String {
        if self.is_scaled { self.name.replace("mfma", "mfma_scale") } else { self.name.to_owned() }
    }

    fn kernel(&self) -> String {
        let [a, b] = [0, 1].map(|factor| self.dwords(factor));
        let d = self.blocks * self.size * self.size / self.lanes
            * if self.is_repeated() { 32 } else { bits_of(self.result) }
            / 32;
        let [cbsz, abid, blgp] = self.controls;
        let rest = match self.result {
            _ if self.is("smfmac") => format!("%3 abid:{abid}"),
            _ if self.is("swmmac") => {
                let key = if abid > 0 { " index_key:1" } else { "" };
                format!("%3{key}{}", if self.result == "i32" { " neg_lo:[1,1,0]" } else { "" })
            }
            _ if self.is_scaled => format!("%0, %3, %3 op_sel:[1,0,0] op_sel_hi:[0,1,0] cbsz:{cbsz} blgp:{blgp}"),
            _ if self.name.ends_with("f8f6f4") => format!("%0 cbsz:{cbsz} blgp:{blgp}"),
            "f64" | "f32" | "i32" if blgp + cbsz > 0 => format!("%0 cbsz:{cbsz} abid:{abid} blgp:{blgp}"),
            "i32" if self.is("wmma") => "%0 neg_lo:[1,1,0]".to_owned(),
            _ => format!("%0{}", if self.is_high { " op_sel:[0,0,1]" } else { "" }),
        };
        let (name, [_, at_b, at_indexes, at_c]) = (self.mnemonic(), STARTS);
        format!(
            "KERNEL run_{name}(u32* all) {{ auto d = get<{d}>(all, {at_c});
               asm(\"{name} %0, %1, %2, {rest}\" : \"+&v\"(d) : \"v\"(get<{a}>(all, 0)), \"v\"(get<{b}>(all, {at_b})), \"v\"(get<1>(all, {at_indexes})));
               for (int i = 0; i < {d}; i++) all[64 * ({at_c} + i) + THREAD] = d[i]; }}"
        )
    }

    /// The registers before the instruction, and after it.
    fn registers(&self, random: &mut fastrand::Rng) -> [Registers; 2] {
        let (mut before, [cbsz, abid, blgp]) = ([[0; 64]; 49], self.controls);
        let [mut a, b] = [(); 2].map(|()| [(); 64].map(|()| [(); 32].map(|()| random.i32(-3..4))));
        for lane in 0..self.lanes {
            if self.is_scaled {
                before[STARTS[2]][lane] = random.u32(127..130) << 8 | random.u32(127..130) << 16;
            }
            let from = if self.is_repeated() { lane % 16 } else { lane };
            for item in 0..self.items() {
                put(&mut before, STARTS[1], lane, item * bits_of(self.types[1]), self.types[1], b[from][item]);
                if !self.is_sparse() {
                    put(&mut before, 0, lane, item * bits_of(self.types[0]), self.types[0], a[from][item]);
                }
            }
            for four in (0..self.items() / 4).filter(|_| self.is_sparse()) {
                let first = random.usize(..3);
                let kept = [first, random.usize(first + 1..4)];
                (0..4).filter(|at| !kept.contains(at)).for_each(|at| a[lane][4 * four + at] = 0);
                for (item, at) in (2 * four..).zip(kept) {
                    put(&mut before, 0, lane, item * bits_of(self.types[0]), self.types[0], a[lane][4 * four + at]);
                    before[STARTS[2]][lane] |= (at as u32) << (abid * self.items() + 2 * item);
                }
            }
        }
        let mut after = before;
        let blgp = if self.blocks > 1 { blgp } else { 0 };
        let quarters = [[0, 1, 2, 3], [0, 1, 0, 1], [2, 3, 2, 3], [1, 2, 3, 0], [0; 4], [1; 4], [2; 4], [3; 4]][blgp];
        for place in 0..self.blocks * self.size * self.size {
            let (block, i, j) = (place / self.size / self.size, place / self.size % self.size, place % self.size);
            let block_of_a = if self.blocks > 1 { (block >> cbsz << cbsz) + abid } else { 0 };
            let product = |k: usize| {
                let ((of_a, a_item), (of_b, b_item)) =
                    (self.input_place(0, block_of_a, i, k), self.input_place(1, block, j, k));
                let scale = |index: usize, byte: u32| {
                    (after[STARTS[2]][index + self.size * (k / 32)] >> (8 * byte) & 255) - 127
                };
                let shift = if self.is_scaled { scale(i, 1) + scale(j, 2) } else { 0 };
                (a[of_a][a_item] * b[16 * quarters[of_b / 16] + of_b % 16][b_item]) << shift
            };
            let (c, (lane, bit)) = (random.i32(-9..10), self.output_place(block, i, j));
            put(&mut before, STARTS[3], lane, bit, self.result, c);
            let sum = c + (0..self.depth).map(product).sum::<i32>();
            put(&mut after, STARTS[3], lane, bit, self.result, sum);
        }
        [before, after]
    }
}

const PRELUDE: &str = "#include \"common.h\"
template <int N> DEVICE auto get(u32* all, int first) {
  vec<u32, N> words;
  for (int i = 0; i < N; i++) words[i] = all[64 * (first + i) + THREAD];
  if constexpr (N == 1) return words[0]; else return words;
}
";

fn load(target: Target, text: &str) -> Gpu {
    let source = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&source, text).unwrap();
    let code_object = gpu::compile(source.path(), target, &["-O2"]);
    let mut tally = Tally::default();
    tally.check_code_object(target, &code_object);
    tally.assert_no_differences();
    Gpu::load(target, &code_object)
}

#[test]
fn every_matrix_instruction_multiplies() {
    gpu::on_each_target(|target| {
        let mut random = fastrand::Rng::with_seed(crate::tools::setting("ISA_SEED", 1));
        let rows = include_str!("../../src/decode/opcodes.tsv").lines();
        let names = rows.filter_map(|row| row.split('\t').nth(2 + target as usize));
        let names: Vec<_> =
            names.filter(|name| name.contains("x") && (name.contains("mfma") || name.contains("wmma"))).collect();
        assert_eq!(names.len(), [27, 46, 66, 6, 22][target as usize]);
        let mut cases: Vec<Case> = names.iter().map(|name| Case::of(name, target, &mut random)).collect();
        let scalable = names.iter().filter(|name| name.ends_with("f8f6f4"));
        cases.extend(scalable.map(|name| Case { is_scaled: true, ..Case::of(name, target, &mut random) }));
        let mut text = PRELUDE.to_owned();
        cases.iter().for_each(|case| writeln!(text, "{}", case.kernel()).unwrap());
        let mut gpu = load(target, &text);
        for case in cases {
            let [before, after] = case.registers(&mut random);
            let memory = gpu
                .allocate(&before.as_flattened().iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>(), true);
            gpu.launch(&format!("run_{}", case.mnemonic()), 1, case.lanes as u32, &[memory]).unwrap();
            let found: Vec<u32> =
                gpu.read(memory).iter().flat_map(|&pair| [pair as u32, (pair >> 32) as u32]).collect();
            assert!(found == after.as_flattened(), "{} with {:?}", case.mnemonic(), case.controls);
        }
    });
}

#[test]
fn stochastic_rounding_goes_up_as_often_as_the_value_is_near() {
    let kernel = "KERNEL rounded(u32* all) { all[THREAD] = __builtin_amdgcn_cvt_sr_fp8_f32(1.03125f, THREAD << 26, 0x11223344, 2); }";
    let mut gpu = load(Target::Gfx942, &[PRELUDE, kernel].concat());
    let memory = gpu.zeros(256);
    gpu.launch("rounded", 1, 64, &[memory]).unwrap();
    // The value lies a quarter of the way from 1, which is 0x40, to the next.
    let [down, up] = [0x1140_3344_1140_3344, 0x1141_3344_1141_3344];
    assert_eq!(gpu.read(memory), [vec![down; 24], vec![up; 8]].concat());
}

#[test]
fn half_loads_and_reads_past_lds_give_what_hardware_gives() {
    let kernel = "KERNEL idioms(u32* all) { SHARED u32 tile[4]; tile[THREAD] = 0x1234; u32 half = 0xabcd0000, past = 7;
        asm volatile(\"ds_read_u16_d16 %0, %2\\n ds_read_b32 %1, %3\" : \"+&v\"(half), \"+&v\"(past) : \"v\"(u32(u64(tile))), \"v\"(0xf00000) : \"memory\");
        all[0] = half, all[1] = past; }";
    gpu::on_each_target(|target| {
        let mut gpu = load(target, &[PRELUDE, kernel].concat());
        let memory = gpu.zeros(8);
        gpu.launch("idioms", 1, 1, &[memory]).unwrap();
        assert_eq!(gpu.read(memory), [if wave_size(target) == 32 { 0xabcd_1234 } else { 0x1234 }]);
    });
}

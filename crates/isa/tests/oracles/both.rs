//! Runs the same source on the host's processor and in the interpreter. See programs/both.h.

use std::path::Path;
use std::process::Command;

use rocready_isa::Target;

use crate::decoder::Tally;
use crate::gpu::{self, Gpu};
use crate::{generator, tools};

const BLOCKS: u32 = 6;
const THREADS: u32 = 100;
const INPUTS: usize = 8;
const OUTPUTS: usize = 64;
const ALL_THREADS: usize = (BLOCKS * THREADS) as usize;

/// Words whose top and bottom bits are often an edge case of some type.
fn inputs(seed: u64) -> Vec<u64> {
    let mut random = fastrand::Rng::with_seed(seed);
    let word = |_| {
        let (any, sign) = (random.u64(..), u64::from(random.bool()) << 63);
        let moderate = (random.f64() - 0.5) * f64::from(1 << random.u8(..12));
        match random.u8(..12) {
            0 => random.i64(-40..70) as u64,
            1 => (1_u64 << random.u8(..64)).wrapping_sub(random.u64(..2)),
            2 => any >> random.u8(..64) | sign,
            3 => {
                random.choice([0, 0x7c00, 0x7f80, 0x7ff0, 0x7bff, 0x7f7f, 0x7fef, 0x3c00, 0x3f80, 0x3ff0]).unwrap()
                    << 48
                    | sign
            }
            4 | 5 => moderate.to_bits(),
            6 | 7 => u64::from((moderate as f32).to_bits()) << 32 | any >> 32,
            8 => u64::from((((moderate * 2.0).round() / 2.0) as f32).to_bits()) << 32,
            _ => any,
        }
    };
    (0..ALL_THREADS * INPUTS).map(word).collect()
}

fn bytes(words: &[u64]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// The outputs of each function.
fn on_the_host(source: &Path, inputs: &[u64]) -> Vec<Vec<u64>> {
    let dir = tempfile::tempdir().unwrap();
    let (program, input) = (dir.path().join("program"), dir.path().join("input"));
    std::fs::write(&input, bytes(inputs)).unwrap();
    let mut clang = tools::llvm("clang++");
    clang.args(["-x", "c++", "-std=c++20", "-w", "-O0", "--rtlib=compiler-rt"]).args(EXACT);
    clang.args(["-Xclang", "-ffloat16-excess-precision=none", "-Xclang", "-fbfloat16-excess-precision=none"]);
    tools::stdout(clang.arg("-I").arg(tools::program("")).arg(source).arg("-o").arg(&program));
    let output = tools::stdout(Command::new(program).stdin(std::fs::File::open(input).unwrap()));
    let words: Vec<_> = output.as_chunks::<8>().0.iter().map(|word| u64::from_le_bytes(*word)).collect();
    words.chunks(ALL_THREADS * OUTPUTS).map(<[u64]>::to_vec).collect()
}

/// The flags under which C++ leaves a compiler no choice of result.
const EXACT: [&str; 3] = ["-ffp-contract=off", "-fwrapv", "-fno-strict-aliasing"];

/// The outputs of each function. The decoder is checked on the way.
fn interpreted(
    source: &Path,
    target: Target,
    flags: &[&str],
    names: &[String],
    inputs: &[u64],
    tally: &mut Tally,
) -> Vec<Vec<u64>> {
    let code_object = gpu::compile(source, target, &[&EXACT[..], flags].concat());
    tally.check_code_object(target, &code_object);
    tally.assert_no_differences();
    let mut gpu = Gpu::load(target, &code_object);
    let inputs = gpu.allocate(&bytes(inputs), false);
    let run = |name: &String| {
        let outputs = gpu.zeros(8 * ALL_THREADS * OUTPUTS);
        let done = gpu.launch(name, BLOCKS, THREADS, &[inputs, outputs]);
        done.unwrap_or_else(|fault| panic!("{name} of {} with {flags:?}: {fault} {fault:x?}", source.display()));
        gpu.read(outputs)
    };
    names.iter().map(run).collect()
}

#[test]
fn random_programs_give_the_same_bits_as_on_the_host() {
    const LEVELS: [&str; 4] = ["-O3", "-O1", "-O2", "-O0"];
    let (first, rounds) = (tools::setting("ISA_SEED", 1), tools::setting("ISA_ROUNDS", 1));
    let tallies = Target::ALL.map(|_| std::sync::Mutex::new(Tally::default()));
    for seed in 2 * first..2 * (first + rounds) {
        let level = LEVELS[seed as usize % LEVELS.len()];
        let names: Vec<_> = (0..if level == "-O0" { 4 } else { 10 }).map(|index| format!("random_{index}")).collect();
        // It stays if the test fails.
        let source = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("random-{seed}.hip"));
        std::fs::write(&source, generator::program(seed, &names)).unwrap();
        let inputs = inputs(seed);
        let expected = on_the_host(&source, &inputs);
        gpu::on_each_target(|target| {
            let tally = &mut tallies[target as usize].lock().unwrap();
            let found = interpreted(&source, target, &[level], &names, &inputs, tally);
            for ((name, found), expected) in names.iter().zip(found).zip(&expected) {
                let wrong = (0..expected.len()).filter(|&at| found[at] != expected[at]).min_by_key(|at| at % OUTPUTS);
                let Some(at) = wrong else { continue };
                let (thread, output, before) = (at / OUTPUTS, at % OUTPUTS, &expected[at - at % OUTPUTS..at]);
                let place = format!("{} {level}, {name}, thread {thread}", source.display());
                panic!(
                    "{place}: out[{output}] is {:#x}, and {:#x} on the host; before it: {before:x?}",
                    found[at], expected[at]
                );
            }
        });
        std::fs::remove_file(source).unwrap();
    }
    for (target, tally) in Target::ALL.into_iter().zip(tallies) {
        println!("{}", tally.into_inner().unwrap().summary(target));
    }
}

#[test]
fn the_math_library_is_as_accurate_as_it_promises() {
    // OpenCL's loosest bound for these functions, in units of the last place.
    const MOST_ERROR: f64 = 16.0;
    let types = [
        ("f16", 2_f64.powi(-10), 2_f64.powi(-14)),
        ("f32", f32::EPSILON.into(), f32::MIN_POSITIVE.into()),
        ("f64", f64::EPSILON, f64::MIN_POSITIVE),
    ];
    let (source, inputs) = (tools::program("math.hip"), inputs(tools::setting("ISA_SEED", 1)));
    let expected = on_the_host(&source, &inputs);
    let names = types.map(|(name, ..)| format!("math_{name}"));
    gpu::on_each_target(|target| {
        let found = interpreted(&source, target, &["-O2"], &names, &inputs, &mut Tally::default());
        for (((name, epsilon, smallest), found), expected) in types.iter().zip(found).zip(&expected) {
            for (at, (found, expected)) in found.into_iter().zip(expected).enumerate() {
                let (found, expected) = (f64::from_bits(found), f64::from_bits(*expected));
                let error = (found - expected).abs() / epsilon / expected.abs().max(*smallest);
                let is_close = found == expected || found.is_nan() && expected.is_nan() || error <= MOST_ERROR;
                let arguments = &inputs[at / OUTPUTS * INPUTS..][..2];
                assert!(is_close, "{name} function {} of {arguments:x?} is {found:e}, not {expected:e}", at % OUTPUTS);
            }
        }
    });
}

//! Damaged code may fault, but must never panic, as that would take the program under test down with it.

use std::sync::atomic::AtomicU64;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use rocready_isa::{Checks, CodeCache, Descriptor, Dispatch, FaultKind, Host, Region, Target, disassemble};

use crate::{decoder, opcode_table, tools};

/// Memory from address 0: a descriptor, then code.
struct Image(Vec<AtomicU64>);

impl Host for Image {
    fn region(&self, _: u64) -> Option<Region<'_>> {
        Some(Region::of_words(0, 8 * self.0.len() as u64, &self.0, true))
    }
}

/// Runs straight-line code in one block, and gives the address that it stopped at.
fn run(target: Target, mode: u8, is_checked: bool, code: &[u32]) -> (u64, FaultKind) {
    let mut words = vec![0; Descriptor::SIZE / 4];
    words[4] = Descriptor::SIZE as u32;
    words[12] = u32::from(mode) << 12;
    words[14] = u32::from(tools::wave_size(target) == 32) << 10;
    words.extend(code);
    words.extend([0xffff_ffff; 4]);
    let image =
        Image(words.as_chunks().0.iter().map(|&[low, high]| (u64::from(low) | u64::from(high) << 32).into()).collect());
    let (grid, block) = ([61, 1, 1], [61, 1, 1]);
    let dispatch = Dispatch {
        target,
        descriptor: 0,
        grid,
        block,
        kernarg: 0,
        packet: 0,
        queue: 0,
        id: 0,
        lds_size: 999,
        scratch_size: 999,
        checks: Checks { races: is_checked, uninitialized: is_checked },
    };
    let fault = rocready_isa::run(&dispatch, &Default::default(), &mut CodeCache::default(), &image)
        .expect_err("the code has no end");
    (fault.pc, fault.kind)
}

/// Fills the first registers with awkward numbers, which differ between lanes.
fn prologue(target: Target, random: &mut fastrand::Rng) -> Vec<u32> {
    let (scalar_move, xor) = (0xbe80_00ff, if tools::wave_size(target) == 32 { 0x3a00_00ff } else { 0x2a00_00ff });
    let mut number = || [0, u32::MAX, 1 << 31, u32::MAX >> 1, 0x7ff0_0000, random.u32(..)][random.usize(..6)];
    let numbers = (1..20).flat_map(|register| [scalar_move | register << 16, number(), xor | register << 17, number()]);
    // A read of LDS into the first register, so that the detector has undefined bits to follow.
    numbers.chain([if tools::wave_size(target) == 32 { 0xd8d8_0000 } else { 0xd86c_0000 }, 0]).collect()
}

proptest! {
    #![proptest_config(Config { cases: 4, rng_seed: RngSeed::Fixed(tools::setting("ISA_SEED", 1)), failure_persistence: None, ..Config::default() })]

    #[test]
    fn every_opcode_runs_or_faults_whatever_its_operands(seed: u64) {
        let mut random = fastrand::Rng::with_seed(seed);
        for (target, format) in Target::ALL.into_iter().flat_map(|target| opcode_table::formats(target).into_iter().map(move |format| (target, format))) {
            for opcode in (0..format.opcodes).filter(|_| format.name != "SOPP") {
                let mut words = decoder::random_encoding(&format, opcode, &mut random);
                // The highest registers are the likeliest to be out of range.
                words[1] ^= if random.u8(..4) == 0 { u32::MAX } else { 0 };
                let instruction = disassemble(target, tools::wave_size(target), &words);
                if ["pc_b64", "s_call", "gws"].iter().any(|jump| instruction.name.contains(jump)) {
                    continue;
                }
                let mut code = if instruction.operands.is_some() { prologue(target, &mut random) } else { Vec::new() };
                let start = (Descriptor::SIZE + 4 * code.len()) as u64;
                code.extend(&words[..instruction.size / 4]);
                let (pc, kind) = run(target, if random.u8(..4) == 0 { random.u8(..) } else { 0xf0 }, random.bool(), &code);
                prop_assert!(pc == start || pc == start + instruction.size as u64, "{instruction:?}: {kind}");
                if instruction.operands.is_none() {
                    prop_assert!(pc == start && kind.to_string().contains(&instruction.name), "{instruction:?}: {kind}");
                }
            }
        }
    }
}

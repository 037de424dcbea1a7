//! The decoder against LLVM's disassembler.

use std::collections::{BTreeMap, HashSet};
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use rocready_isa::{Target, disassemble};

use crate::opcode_table::{self, Format};
use crate::{llvm_syntax, tools};

#[derive(Default)]
pub struct Tally {
    agreed: u64,
    mnemonics: HashSet<String>,
    /// How often each mnemonic was met that cannot be run.
    unsupported: BTreeMap<String, u64>,
    /// An example for each mnemonic.
    differences: BTreeMap<String, String>,
}

impl Tally {
    fn check(&mut self, target: Target, words: &[u32], line: &str) {
        let size = 4 * words.len();
        let ours = disassemble(target, tools::wave_size(target), words);
        let name = llvm_syntax::mnemonic(line);
        if ours.operands.is_none() && (ours.name == name || name.starts_with("v_dual")) {
            *self.unsupported.entry(ours.name).or_default() += 1;
        } else if ours.size == size && llvm_syntax::agree(line, &ours) {
            self.agreed += 1;
            self.mnemonics.insert(ours.name);
        } else {
            let ours = format!("{} {} ({} bytes)", ours.name, ours.operands.unwrap_or_default().join(" "), ours.size);
            let example = format!("{} {words:08x?}\n  llvm: {line} ({size} bytes)\n  ours: {ours}", target.name());
            self.differences.entry(name.to_owned()).or_insert(example);
        }
    }

    /// Checks every instruction of a code object.
    pub fn check_code_object(&mut self, target: Target, bytes: &[u8]) {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        let mut objdump =
            tools::llvm("llvm-objdump").arg("-d").arg(file.path()).stdout(Stdio::piped()).spawn().unwrap();
        for line in BufReader::new(objdump.stdout.take().unwrap()).lines().map(Result::unwrap) {
            let Some((text, words)) = tools::instruction_in(&line) else { continue };
            let is_padding = words == [0] || text.contains("s_code_end");
            if !is_padding {
                self.check(target, &words, text);
            }
        }
        assert!(objdump.wait().unwrap().success());
    }

    pub fn summary(&self, target: Target) -> String {
        let (agreed, mnemonics, unsupported) = (self.agreed, self.mnemonics.len(), &self.unsupported);
        format!(
            "{}: {agreed} instructions of {mnemonics} mnemonics agree; cannot be run: {unsupported:?}",
            target.name()
        )
    }

    pub fn assert_no_differences(&self) {
        let examples: Vec<_> = self.differences.values().map(String::as_str).collect();
        assert!(examples.is_empty(), "{} mnemonics differ:\n{}", examples.len(), examples.join("\n"));
    }
}

pub fn random_encoding(format: &Format, opcode: u32, random: &mut fastrand::Rng) -> [u32; 3] {
    let fixed = format.mask | (format.opcodes.next_power_of_two() - 1) << format.opcode_shift;
    // Few bits set make a valid instruction more likely.
    let [first, second, third] = [(); 3].map(|()| (0..random.u8(1..5)).fold(u32::MAX, |bits, _| bits & random.u32(..)));
    let mut words = [format.bits | opcode << format.opcode_shift | first & !fixed, second, third];
    if format.name.starts_with("VOP") && random.bool() {
        // SDWA, DPP, a literal or a float.
        let source = &mut words[usize::from(format.name.starts_with("VOP3"))];
        *source = *source & !0x1ff | random.choice([249, 250, 233, 255, 242]).unwrap();
    }
    words
}

/// Encodings of every opcode with random fields, which reach what compilers seldom emit.
#[test]
fn random_encodings_decode_as_in_llvm() {
    let mut random = fastrand::Rng::with_seed(tools::setting("ISA_SEED", 1));
    for target in Target::ALL {
        let mut encodings = Vec::new();
        for format in opcode_table::formats(target) {
            let count = format.opcodes as usize * 12 * tools::setting("ISA_ROUNDS", 1) as usize;
            let opcodes = (0..format.opcodes).cycle().take(count);
            encodings.extend(
                opcodes.filter_map(|opcode| without_hazards(target, random_encoding(&format, opcode, &mut random))),
            );
        }
        let mut tally = Tally::default();
        // The assembler refuses or tidies what the disassembler lets through, such as misaligned registers.
        let lines: Vec<_> = tools::disassemble_each(target, &encodings)
            .into_iter()
            .flatten()
            .filter(|line| !is_meaningless(line))
            .collect();
        for (line, words) in tools::assemble_each(target, &lines) {
            tally.check(target, &words, &line);
        }
        tally.assert_no_differences();
        println!("{}", tally.summary(target));
        assert!(tally.mnemonics.len() > 800, "only {} mnemonics were met", tally.mnemonics.len());
    }
}

/// LLVM's disassembler crashes on registers that do not exist. So it is given only instructions that can be run here
/// and name ordinary registers, with `s_nop` in place of what follows them.
fn without_hazards(target: Target, mut words: [u32; 3]) -> Option<[u32; 3]> {
    let ours = disassemble(target, tools::wave_size(target), &words);
    let is_ordinary = |word: &String| {
        let word = word.trim_start_matches(['-', '|']).split('.').next().unwrap();
        let last = word
            .split(|letter: char| !letter.is_ascii_digit())
            .filter_map(|digits| digits.parse::<u32>().ok())
            .next_back();
        match word.chars().next() {
            Some('s') => last < Some(102),
            Some('t') => false,
            Some('v' | 'a') => last < Some(250),
            _ => true,
        }
    };
    words[ours.size / 4..].fill(0xbf80_0000);
    ours.operands?.iter().all(is_ordinary).then_some(words)
}

/// LLVM prints some encodings that it would not assemble, registers that only a trap handler has, and a modifier of a later GPU.
fn is_meaningless(line: &str) -> bool {
    ["/*", "ttmp", "flat_scratch", "xnack_mask", "tba", "tma", "src_pops", "lds_direct", "scale_offset"]
        .iter()
        .any(|mark| line.contains(mark))
}

#[test]
#[ignore = "give it programs and libraries: ISA_FILES=a:b cargo test -p rocready-isa given -- --ignored --nocapture"]
fn every_instruction_in_the_given_files_decodes_as_in_llvm() {
    let paths = std::env::var_os("ISA_FILES").expect("ISA_FILES must name the files, with colons between them");
    let mut tallies = Target::ALL.map(|_| Tally::default());
    for path in std::env::split_paths(&paths) {
        let file = std::fs::read(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        for image in rocready_codeobj::images(&file).unwrap() {
            if let Some(target) = image.gfx().and_then(Target::named) {
                tallies[target as usize].check_code_object(target, &image.bytes);
            }
        }
    }
    for (target, tally) in Target::ALL.into_iter().zip(&tallies) {
        println!("{}", tally.summary(target));
    }
    tallies.iter().for_each(Tally::assert_no_differences);
    assert!(tallies.iter().any(|tally| tally.agreed > 0), "the files hold no code for these targets");
}

//! Each target feeds any bytes to one parser, and panics if the parser does or if its answer is impossible.

mod binary;
mod project;
mod text;

use rocready_syntax::Language;

pub type Target = fn(&[u8]);

pub const TARGETS: [(&str, Target); 8] = [
    ("cpp-lexer", text::cpp),
    ("cpp-conditions", text::conditions),
    ("shell", |input| text::build_file(Language::Shell, input)),
    ("cmake", |input| text::build_file(Language::CMake, input)),
    ("requirements", |input| text::build_file(Language::Requirements, input)),
    ("code-objects", binary::code_objects),
    ("instructions", binary::instructions),
    ("project", project::port),
];

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

    use proptest::prelude::*;
    use proptest::sample::Index;
    use proptest::test_runner::RngSeed;

    use super::TARGETS;

    /// A sample of what the target reads, and each input that once crashed it.
    fn inputs(target: &str) -> Vec<Vec<u8>> {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("inputs").join(target);
        let entries = fs::read_dir(&folder).unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
        let mut inputs: Vec<Vec<u8>> = entries.map(|entry| fs::read(entry.unwrap().path()).unwrap()).collect();
        assert!(!inputs.is_empty(), "{} is empty", folder.display());
        inputs.sort();
        inputs
    }

    #[test]
    fn no_kept_input_crashes_its_target() {
        for (name, target) in TARGETS {
            inputs(name).iter().for_each(|input| target(input));
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 16, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn no_damaged_copy_of_one_does(which: Index, cut: Index, places: [(Index, u8); 3]) {
            for (name, target) in TARGETS {
                let mut input = which.get(&inputs(name)).clone();
                target(&input[..cut.index(input.len())]);
                places.iter().for_each(|(place, byte)| *place.get_mut(&mut input) = *byte);
                target(&input);
            }
        }
    }
}

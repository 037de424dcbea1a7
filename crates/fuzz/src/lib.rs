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

    use super::TARGETS;

    #[test]
    fn no_input_that_once_crashed_does_so_again() {
        let crashes = Path::new(env!("CARGO_MANIFEST_DIR")).join("crashes");
        for (name, target) in TARGETS {
            let files = fs::read_dir(crashes.join(name)).into_iter().flatten().map(|entry| entry.unwrap().path());
            // Any file will do to show that a target with no crash still runs.
            for file in files.chain([crashes.with_file_name("Cargo.toml")]) {
                let input = fs::read(&file).unwrap();
                assert!(std::panic::catch_unwind(|| target(&input)).is_ok(), "{name}: {}", file.display());
            }
        }
    }
}

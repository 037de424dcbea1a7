//! The manual's commands are run, and print what it shows.

use std::fs;
use std::path::Path;

use crate::Folder;

const MANUAL: &str = include_str!("../../../../docs/triage.md");

fn copy(from: &Path, to: &Path) {
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let target = to.join(entry.file_name());
        if entry.path().is_dir() {
            fs::create_dir(&target).unwrap();
            copy(&entry.path(), &target);
        } else {
            fs::copy(entry.path(), target).unwrap();
        }
    }
}

/// A line that is `…` stands for any lines.
fn shows(shown: &str, printed: &str) -> bool {
    let mut rest = Some(printed);
    for (index, part) in shown.split("…\n").enumerate() {
        rest = rest.and_then(|rest| if index == 0 { rest.strip_prefix(part) } else { Some(rest.split_once(part)?.1) });
    }
    rest.is_some_and(|rest| rest.is_empty() || shown.ends_with("…\n"))
}

#[test]
fn the_rocfft_story_goes_as_the_manual_tells_it() {
    let folder = Folder::with(&[]);
    copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/rocfft-ci"), folder.0.path());
    let sessions = MANUAL.split("```console\n").skip(1).map(|block| block.split("```").next().unwrap());
    let steps: Vec<_> = sessions.flat_map(|session| session.split("$ rocready ").skip(1)).collect();
    assert!(steps.len() >= 5);
    for step in steps {
        let (arguments, shown) = step.split_once('\n').unwrap();
        let run = folder.run(arguments);
        assert!(run.code < 2 && shows(shown, &run.out), "rocready {arguments} printed:\n{}{}", run.out, run.err);
    }
}

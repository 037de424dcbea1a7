//! The manual's commands are run, and print what it shows.

use crate::shell::Shell;

/// A line that is `…` stands for any lines.
fn shows(shown: &str, printed: &str) -> bool {
    let mut rest = Some(printed);
    for (index, part) in shown.split("…\n").enumerate() {
        rest = rest.and_then(|rest| if index == 0 { rest.strip_prefix(part) } else { Some(rest.split_once(part)?.1) });
    }
    rest.is_some_and(|rest| rest.is_empty() || shown.ends_with("…\n"))
}

/// Returns the exit code of each step.
fn follow(page: &str, example: &str) -> Vec<i32> {
    let shell = Shell::in_copy_of(example);
    let blocks = page.split("```console\n").skip(1).map(|block| block.split("```").next().unwrap());
    let run = |step: &str| {
        let (line, shown) = step.split_once('\n').unwrap();
        let (code, printed) = shell.run(line);
        assert!(shows(shown, &printed), "{line} printed:\n{printed}");
        code
    };
    blocks.flat_map(|block| block.split("$ ").skip(1)).map(run).collect()
}

#[test]
fn the_tutorial_goes_as_it_is_written() {
    assert_eq!(follow(include_str!("../../../../docs/tutorial.md"), "examples/tiny-attention"), [0; 12]);
}

#[test]
fn the_rocfft_story_goes_as_the_manual_tells_it() {
    let codes = follow(include_str!("../../../../docs/triage.md"), "examples/rocfft-ci");
    assert!(codes.len() >= 5 && codes.iter().all(|&code| code < 2), "{codes:?}");
}

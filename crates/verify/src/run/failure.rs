//! Why a run failed: the first error in its output, at the user's own line.

use std::fs::File;
use std::path::Path;
use std::process::ExitStatus;
use std::time::Duration;

use rocready_core::{MAX_FILE_BYTES, read_text};
use rocready_knowledge::gpus::Gpu;

use crate::causes::Diagnosis;
use crate::includes::{Ported, normal};
use crate::{CauseKind, Error, Place, diagnostics, line_map};

const SHOWN_LINES: usize = 12;
/// How linkers, shells, CMake and Python say that something is not installed.
const LACKING: &[&str] = &[
    "cannot find -l",
    "unable to find library",
    ": not found",
    "command not found",
    "Could NOT find",
    "Could not find a package configuration file",
    "error while loading shared libraries",
    "ModuleNotFoundError",
];
/// If what is lacking is one of these, it is the port that has left something undone.
const OF_CUDA: &[&str] = &["nvcc", "nvc++", "cuda", "-lcu", "-lnv"];

pub fn no_kernel() -> Error {
    let advice = "A test that skips its GPU work proves nothing. Let the command both build the program and run it.";
    Diagnosis::new(CauseKind::Other, "The command launched no kernel", advice).error(String::new(), None)
}

pub fn time_limit(limit: Duration) -> Error {
    let advice = "Kernels run on the CPU here. Use a smaller problem, or raise --run-timeout.";
    let cause = format!("The command did not end in {} s", limit.as_secs());
    Diagnosis::new(CauseKind::TimeLimit, cause, advice).error(String::new(), None)
}

pub fn first(output: &str, status: ExitStatus, gpu: &Gpu, ported: &Ported, copy: &Path) -> Error {
    let diagnostic = diagnostics::parse(output).into_iter().find(|diagnostic| !diagnostic.trail.is_empty());
    if let Some(diagnostic) = diagnostic {
        let place = diagnostic.trail.iter().find_map(|(path, line)| users_place(path, *line, ported, copy));
        return Diagnosis::of(&diagnostic, gpu, ported).error(diagnostic.message, place);
    }
    let says_lacking = |line: &&str| {
        LACKING.iter().any(|mark| line.contains(mark))
            || line.starts_with("make") && line.ends_with("No such file or directory")
    };
    let Some(line) = output.lines().find(says_lacking) else {
        let failed_test = output.lines().find(|line| line.starts_with("FAILED ") || line.starts_with("ERROR "));
        let message = diagnostics::parse(output).into_iter().next().map(|first| first.message);
        let fault = mock_report(output).and_then(|report| report.lines().next());
        let message = fault.or(failed_test).map(str::to_owned).or(message).unwrap_or_default();
        let ending = status.code().map_or("a signal".to_owned(), |code| format!("exit code {code}"));
        return Diagnosis::bare(CauseKind::Other, format!("The command ended with {ending}"))
            .error(message, fault_place(output, ported, copy));
    };
    let diagnosis = if OF_CUDA.iter().any(|name| line.to_ascii_lowercase().contains(name)) {
        let advice =
            "Pass the build's switch, as in `make USE_HIP=1`. `rocready fix` says which builds it could not port.";
        Diagnosis::new(CauseKind::Other, "The build still asks for CUDA", advice)
    } else {
        let advice =
            "The port is not at fault. Install it; `rocready toolchain install libraries` has ROCm's math libraries.";
        Diagnosis::new(CauseKind::MissingDependency, "Something that the command needs is not installed", advice)
    };
    diagnosis.error(line.trim().to_owned(), None)
}

/// The output from the mock's first report of a fault on. A report's second line names the kernel.
fn mock_report(output: &str) -> Option<&str> {
    let mut messages = output.match_indices("rocready mock: ").map(|(at, mark)| &output[at + mark.len()..]);
    messages.find(|it| !it.starts_with("warning") && it.lines().nth(1).is_some_and(|line| line.contains("  kernel  ")))
}

/// The first line of the project's own in the mock's report of a fault, where pytest may have put `E` in front.
fn fault_place(output: &str, ported: &Ported, copy: &Path) -> Option<Place> {
    let report = mock_report(output)?.lines();
    report
        .filter_map(|line| line.trim_start_matches(['E', ' ']).trim_start_matches("inlined ").strip_prefix("at "))
        .find_map(|place| {
            let mut parts = place.trim_start().split([':', ',']);
            users_place(parts.next()?, parts.next()?.parse().ok().filter(|&line| line > 0)?, ported, copy)
        })
}

/// A compiler names a file from the folder that it runs in, which is unknown. So the name must fit only one of the project's.
fn users_place(printed: &str, line: u32, ported: &Ported, copy: &Path) -> Option<Place> {
    let ending = normal(Path::new(printed.trim_start_matches("../")));
    let candidates = ported.named(&ending.file_name()?.to_string_lossy());
    let exact = candidates.iter().find(|file| **file == ported.root.join(&ending));
    let mut fitting = candidates.iter().filter(|file| file.ends_with(&ending));
    let file = exact.or_else(|| fitting.next().filter(|_| fitting.next().is_none()))?;
    let read = |path: &Path| read_text(File::open(path).ok()?, MAX_FILE_BYTES).ok();
    let path = ported.relative(file);
    let original = read(file)?;
    let origin = *line_map::origins(&original, &read(&copy.join(&path))?).get(line as usize - 1)?;
    Some(Place { path, line: origin as u32 + 1, text: original.lines().nth(origin)?.trim().to_owned() })
}

pub fn last_lines(output: &str) -> Vec<String> {
    let mut lines: Vec<String> =
        output.lines().rev().filter(|line| !line.trim().is_empty()).take(SHOWN_LINES).map(str::to_owned).collect();
    lines.reverse();
    lines
}

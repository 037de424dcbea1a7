//! Every reader, rule and repair at once.

use std::sync::LazyLock;

use rayon::{ThreadPool, ThreadPoolBuilder};
use rocready_knowledge::{NEWEST_ROCM, gpus};
use rocready_scan::{MemoryTree, Options, Style, Target, WORKER_STACK_BYTES};

static WORKER: LazyLock<ThreadPool> =
    LazyLock::new(|| ThreadPoolBuilder::new().num_threads(1).stack_size(WORKER_STACK_BYTES).build().unwrap());

/// A line `--- path` starts each file, as in the scan's test cases.
pub fn port(input: &[u8]) {
    let text = format!("\n{}", String::from_utf8_lossy(input));
    let is_path = |path: &str| !path.split('/').any(|name| ["", ".", ".."].contains(&name));
    let tree: MemoryTree =
        text.split("\n--- ").filter_map(|file| file.split_once('\n')).filter(|(path, _)| is_path(path)).collect();
    let targets = vec![Target::new(gpus::named("gfx942").unwrap(), NEWEST_ROCM)];
    let options =
        Options { targets, ignored_rules: Vec::new(), honour_ignore_comments: true, fixer: &rocready_port::CppFixer };
    let style = if input.len().is_multiple_of(4) { Style::Hip } else { Style::Portable };
    let port = WORKER.install(|| rocready_port::port(&tree, &options, style));
    // A scan survives a panic on one file, and reports it.
    let mut problems = port.before.problems.iter().chain(&port.after.problems);
    assert_eq!(problems.find(|problem| problem.message.contains("report it as a bug")), None);
}

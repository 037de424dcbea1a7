//! `skips` on PyTorch beside `ruff check`, and on JAX's whole history beside `git grep`.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use super::{Bench, corpus, cost};
use crate::process;

const MOST_CPU_OF_RUFF: f64 = 1.0;
const MOST_CPU_OF_GREP: f64 = 0.25;

const JAX: (&str, &str) = ("https://github.com/jax-ml/jax", "cec06d116c05f0d52adfceee3d3b730fdbcb0ce5");
/// What someone without `skips` would search for.
const PATTERN: &str = "skipIfRocm|TEST_WITH_ROCM|is_device_rocm|(skip_on_devices|test_device_matches).*rocm";
/// git exits with 1 where it finds nothing.
const GREP_EACH: &str = r#"for commit; do git grep -E "$0" "$commit" -- '*.py' || [ $? = 1 ] || exit; done"#;

pub fn run(bench: &mut Bench) -> Result<()> {
    let (pytorch, jax) = (corpus::fetch(&bench.cache, "pytorch")?, bench.cache.join("jax"));
    if !jax.exists() {
        fetch(&jax).with_context(|| format!("cannot fetch JAX into {}", jax.display()))?;
    }
    let skips = |folder: &Path, options: &[&str]| {
        let mut skips = bench.rocready("skips");
        skips.arg(folder).args(["--format", "json"]).args(options);
        skips
    };
    let mut ruff = Command::new(corpus::fetch(&bench.cache, "ruff")?.join("ruff"));
    ruff.args(["check", "--no-cache", "--isolated", "--quiet", "--exit-zero"]).arg(&pytorch);
    let tree = cost::compare(skips(&pytorch, &[]), ruff, bench.rounds)?;

    let report: serde_json::Value = serde_json::from_str(&process::stdout(&mut skips(&jax, &["--history"]))?)?;
    let months = report["history"].as_array().context("the report has no history")?;
    let commits = || months.iter().filter_map(|month| month["commit"].as_str());
    let mut grep = git(&jax, &["grep", "-E", PATTERN]);
    grep.args(commits()).args(["--", "*.py"]);
    let history = cost::compare(skips(&jax, &["--history"]), grep, bench.rounds)?;
    let mut grep_each = Command::new("sh");
    grep_each.args(["-c", GREP_EACH, PATTERN]).args(commits()).current_dir(&jax);
    let by_commit = cost::compare(skips(&jax, &["--history"]), grep_each, bench.rounds)?;

    println!("| input | skips: CPU | wall | peak | peer | CPU | wall | CPU, skips / peer |");
    println!("| --- | ---: | ---: | ---: | --- | ---: | ---: | ---: |");
    let jax_months = format!("JAX, {} months", months.len());
    let rows = [
        ("PyTorch 2.6", "`ruff check`", tree, MOST_CPU_OF_RUFF),
        (&jax_months, "`git grep -E` at each commit", by_commit, MOST_CPU_OF_GREP),
        (&jax_months, "one `git grep -E` over them all", history, MOST_CPU_OF_GREP),
    ];
    for (input, peer, (ours, theirs), most) in rows {
        let ratio = ours.cpu / theirs.cpu;
        let [own, other] = [ours, theirs].map(|cost| format!("{:.2} s | {:.2} s", cost.cpu, cost.wall));
        println!("| {input} | {own} | {:.0} MB | {peer} | {other} | {ratio:.2} |", ours.peak_mb);
        bench.hold(ratio, most, &format!("CPU time over that of {peer} on {input}"));
    }
    Ok(())
}

fn git(folder: &Path, arguments: &[&str]) -> Command {
    let mut git = Command::new("git");
    git.current_dir(folder).args(arguments);
    git
}

/// The clone appears whole or not at all.
fn fetch(folder: &Path) -> Result<()> {
    let (url, commit) = JAX;
    eprintln!("fetching {url}");
    let draft = tempfile::tempdir_in(folder.parent().unwrap_or(folder))?;
    for arguments in [&["init", "--quiet"][..], &["fetch", "--quiet", url, commit], &["checkout", "--quiet", commit]] {
        process::stdout(&mut git(draft.path(), arguments))?;
    }
    Ok(std::fs::rename(draft.keep(), folder)?)
}

//! `drift` beside `git cherry`, on ROCm's fork of JAX.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use super::{Bench, cost};
use crate::process;

/// Each side's branch here, its address and its commit.
const SIDES: [(&str, &str, &str); 2] = [
    ("upstream", "https://github.com/jax-ml/jax", "cec06d116c05f0d52adfceee3d3b730fdbcb0ce5"),
    ("fork", "https://github.com/ROCm/jax", "9f5ee01980742fab040397c6bd8bec206e0d0352"),
];
const MOST_TIMES_CHERRY: f64 = 2.0;
const MOST_MEGABYTES: f64 = 1000.0;

pub fn run(bench: &mut Bench) -> Result<()> {
    let pair = bench.cache.join("jax-pair.git");
    if !pair.exists() {
        fetch(&pair).with_context(|| format!("cannot fetch JAX and its fork into {}", pair.display()))?;
    }
    let mut drift = bench.rocready("drift");
    drift.arg(&pair).args(["--upstream", "upstream", "--fork", "fork", "--format", "json"]);
    let (drift, cherry) = cost::compare(drift, git(&pair, &["cherry", "upstream", "fork"]), bench.rounds)?;

    println!("| ROCm/jax against jax-ml/jax | CPU s | wall s | peak MB |\n| --- | ---: | ---: | ---: |");
    for (name, cost) in [("rocready drift", drift), ("git cherry", cherry)] {
        println!("| `{name}` | {:.1} | {:.1} | {:.0} |", cost.cpu, cost.wall, cost.peak_mb);
    }
    bench.hold(drift.cpu / cherry.cpu, MOST_TIMES_CHERRY, "drift's CPU time over git cherry's");
    bench.hold(drift.peak_mb, MOST_MEGABYTES, "drift's peak MB");
    Ok(())
}

fn git(folder: &Path, arguments: &[&str]) -> Command {
    let mut git = Command::new("git");
    git.current_dir(folder).args(arguments);
    git
}

/// The repository appears whole or not at all.
fn fetch(pair: &Path) -> Result<()> {
    let cache = pair.parent().unwrap_or(pair);
    std::fs::create_dir_all(cache)?;
    let draft = tempfile::tempdir_in(cache)?;
    process::stdout(&mut git(draft.path(), &["init", "--quiet", "--bare"]))?;
    for (branch, url, commit) in SIDES {
        eprintln!("fetching {url}");
        process::stdout(&mut git(draft.path(), &["fetch", "--quiet", url, &format!("{commit}:refs/heads/{branch}")]))?;
    }
    Ok(std::fs::rename(draft.path(), pair)?)
}

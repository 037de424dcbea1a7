//! `doctor` beside starting Python.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::{Bench, cost};
use crate::process;

const MOST_STARTS_OF_PYTHON: f64 = 10.0;
/// Eight MI300X in their finest partitioning, each partition linked to all the others.
const PARTITIONS: usize = 64;

pub fn run(bench: &mut Bench) -> Result<()> {
    // The interpreter itself, since a version manager's shim would flatter us.
    let python = process::stdout(Command::new("python3").args(["-c", "import sys; print(sys.executable)"]))?;
    let root = tempfile::tempdir()?;
    write_topology(root.path())?;
    println!("Beside `python3 -c pass`:\n");
    println!("| snapshot | doctor: CPU | wall | peak | Python: CPU | wall | CPU, in starts of Python |");
    println!("| --- |{}", " ---: |".repeat(6));
    for (name, root) in [("this machine".to_owned(), Path::new("/")), (format!("{PARTITIONS} GPUs"), root.path())] {
        let (mut doctor, mut start) = (bench.rocready("doctor"), Command::new(python.trim()));
        doctor.args(["--no-python", "--root"]).arg(root);
        start.args(["-c", "pass"]);
        let (ours, theirs) = cost::compare(doctor, start, bench.rounds)?;
        let [ours_ms, theirs_ms] =
            [ours, theirs].map(|run| format!("{:.1} ms | {:.1} ms", run.cpu * 1e3, run.wall * 1e3));
        let starts = ours.cpu / theirs.cpu;
        println!("| {name} | {ours_ms} | {:.0} MB | {theirs_ms} | {starts:.2} |", ours.peak_mb);
        bench.hold(starts, MOST_STARTS_OF_PYTHON, &format!("doctor's CPU time in starts of Python, on {name}"));
    }
    Ok(())
}

fn write_topology(root: &Path) -> Result<()> {
    let write = |folder: String, text: &str| {
        let folder = root.join("sys/class/kfd/kfd/topology/nodes").join(folder);
        fs::create_dir_all(&folder).and_then(|()| fs::write(folder.join("properties"), text))
    };
    write("0".into(), "cpu_cores_count 96\nsimd_count 0\n")?;
    for node in 1..=PARTITIONS {
        write(
            node.to_string(),
            &format!("simd_count 152\ngfx_target_version 90402\ndrm_render_minor {}\n", 127 + node),
        )?;
        for (link, to) in (0..=PARTITIONS).filter(|&to| to != node).enumerate() {
            write(format!("{node}/io_links/{link}"), &format!("node_from {node}\nnode_to {to}\nflags 1\n"))?;
        }
    }
    Ok(())
}

//! `fix` on NVIDIA's samples, beside PyTorch's hipify and hipify-perl. Each tool writes its port into a fresh copy.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::cost::Cost;
use super::{Bench, corpus};
use crate::files::files_below;

const LEAST_SPEED_OVER_TORCH: f64 = 10.0;
const LEAST_SPEED_OVER_PERL: f64 = 100.0;

/// What both peers translate. They pass over Makefiles, which `fix` ports too.
const SOURCES: &[&str] = &["cu", "cuh", "c", "cc", "cpp", "h", "hpp"];

/// The module needs nothing else of PyTorch.
const RUN_HIPIFY: &str = "import sys; from hipify.hipify_python import hipify; \
    hipify(sys.argv[1], output_directory=sys.argv[1], show_progress=False, is_pytorch_extension=True)";

pub fn run(bench: &mut Bench) -> Result<()> {
    let samples = corpus::fetch(&bench.cache, "samples")?;
    let torch_utils = corpus::fetch(&bench.cache, "pytorch")?.join("torch/utils");
    let hipify_perl = corpus::fetch(&bench.cache, "hipify-perl")?.join("hipify-perl");
    let all = Vec::from_iter(files_below(&samples));
    let sources: Vec<String> = all.iter().filter(|file| corpus::has_extension(file, SOURCES)).cloned().collect();

    // The other modules there would hide the standard library's.
    let module = tempfile::tempdir()?;
    let hipify = torch_utils.join("hipify");
    copy(&hipify, &Vec::from_iter(files_below(&hipify)), &module.path().join("hipify"))?;
    let fix = |folder: &Path| {
        let mut fix = bench.rocready("fix");
        fix.arg("--apply").arg(folder);
        fix
    };
    let torch = |folder: &Path| {
        let mut python = Command::new("python3");
        python.args(["-c", RUN_HIPIFY]).arg(folder).current_dir(module.path());
        python
    };
    let perl = |folder: &Path| {
        let mut perl = Command::new("perl");
        perl.arg(&hipify_perl).args(["-quiet-warnings", "-inplace"]).args(&sources).current_dir(folder);
        perl
    };
    let measure = |files: &[String], command: &dyn Fn(&Path) -> Command, rounds: u8| -> Result<Cost> {
        let run = |_| {
            let folder = tempfile::tempdir()?;
            copy(&samples, files, folder.path())?;
            Cost::of(&mut command(folder.path()))
        };
        Ok(Cost::typical(&(0..rounds).map(run).collect::<Result<Vec<_>>>()?))
    };
    let (ours, whole) = (measure(&sources, &fix, bench.rounds)?, measure(&all, &fix, bench.rounds)?);
    let (torch, perl) = (measure(&sources, &torch, bench.rounds)?, measure(&sources, &perl, 1)?);

    println!("| tool | ports | CPU | wall | times as fast as PyTorch's hipify | as hipify-perl |");
    println!("| --- | --- |{}", " ---: |".repeat(4));
    let sources = format!("{} sources", sources.len());
    for (tool, ports, Cost { cpu, wall, .. }) in [
        ("`rocready fix --apply`", sources.as_str(), ours),
        ("`rocready fix --apply`", "those and the Makefiles", whole),
        ("PyTorch's hipify", &sources, torch),
        ("hipify-perl", &sources, perl),
    ] {
        println!(
            "| {tool} | {ports} | {cpu:.2} s | {wall:.2} s | {:.1} | {:.0} |",
            torch.wall / wall,
            perl.wall / wall
        );
    }
    bench.hold(ours.wall, torch.wall / LEAST_SPEED_OVER_TORCH, "the time of fix, in seconds, beside PyTorch's hipify");
    bench.hold(ours.wall, perl.wall / LEAST_SPEED_OVER_PERL, "the time of fix, in seconds, beside hipify-perl");
    Ok(())
}

fn copy(from: &Path, files: &[String], into: &Path) -> Result<()> {
    for file in files {
        std::fs::create_dir_all(into.join(file).with_file_name(""))?;
        std::fs::copy(from.join(file), into.join(file))?;
    }
    Ok(())
}

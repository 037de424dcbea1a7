use std::io::Write;

use anyhow::{Context, Result};
use rocready_toolchain::{Environment, Part};

use crate::Outcome;
use crate::output::note;

const EXAMPLES: &str = "Examples:
  rocready toolchain install
  rocready toolchain install python libraries
  eval \"$(rocready toolchain env)\"";

/// Set up a HIP compiler whose programs run on the mock
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Download the compiler and the HIP runtime, on Debian 12
    Install {
        /// What to add
        #[arg(value_enum, ignore_case = true, value_name = "PART")]
        parts: Vec<Choice>,
    },
    /// Print the settings with which builds find your ROCm, or else the installed toolchain
    Env,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Choice {
    /// An interpreter with PyTorch, Triton and pytest
    Python,
    /// rocBLAS, rocFFT, rocRAND, rocSPARSE and their hip wrappers
    Libraries,
    /// A compiler for OpenMP offload, and rocminfo
    Offload,
    /// Every part
    All,
}

pub fn run(arguments: Arguments) -> Result<Outcome> {
    match arguments.action {
        Action::Install { parts } => install(&parts)?,
        Action::Env => print_settings()?,
    }
    Ok(Outcome::Done)
}

fn install(chosen: &[Choice]) -> Result<()> {
    let all = [(Choice::Python, Part::Python), (Choice::Libraries, Part::Libraries), (Choice::Offload, Part::Offload)];
    let parts: Vec<Part> =
        all.into_iter().filter(|it| chosen.contains(&it.0) || chosen.contains(&Choice::All)).map(|it| it.1).collect();
    let folder = rocready_toolchain::folder()?;
    rocready_toolchain::install(&folder, &parts)?;
    note(format_args!("The toolchain is in {}.", folder.display()));
    let root = Environment::find()?.root;
    if root != folder {
        note(format_args!(
            "Your own ROCm in {} comes first. To use the toolchain, set ROCM_PATH to its folder.",
            root.display()
        ));
    }
    note("Next: `eval \"$(rocready toolchain env)\"` sets up this shell for building.");
    Ok(())
}

fn print_settings() -> Result<()> {
    let mut out = std::io::stdout().lock();
    for (name, value) in Environment::find()?.variables {
        let value = value.to_str().with_context(|| format!("{name} has a folder whose name is not UTF-8"))?;
        writeln!(out, "export {name}={}", shlex::try_quote(value)?)?;
    }
    Ok(())
}

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use crate::output::Output;
use crate::{Cli, Outcome};

const EXAMPLES: &str = "Examples:
  source <(rocready completions bash)
  rocready completions zsh -o ~/.zfunc/_rocready
  rocready completions fish -o ~/.config/fish/completions/rocready.fish";

/// Print the script that makes a shell complete rocready's commands and flags
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The shell
    #[arg(value_enum, ignore_case = true)]
    shell: Shell,
    #[command(flatten)]
    output: Output,
}

pub fn run(arguments: Arguments) -> Result<Outcome> {
    // The generator panics when a write fails.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut Cli::command(), "rocready", &mut script);
    arguments.output.write_bytes(|out| out.write_all(&script))?;
    Ok(Outcome::Done)
}

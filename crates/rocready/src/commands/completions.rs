use anyhow::Result;
use clap::builder::PossibleValuesParser;
use clap::{Command, CommandFactory};
use clap_complete::Shell;
use rocready_knowledge::gpus;
use rocready_machine::Profile;

use super::mock::fault_names;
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
    clap_complete::generate(arguments.shell, &mut Cli::command().mut_subcommands(with_values), "rocready", &mut script);
    arguments.output.write_bytes(|out| out.write_all(&script))?;
    Ok(Outcome::Done)
}

/// Offers the usual values of the arguments that take more than a fixed list.
fn with_values(command: Command) -> Command {
    let is_mock = command.get_name() == "mock";
    command.mut_args(|argument| {
        let values: Vec<&'static str> = match argument.get_id().as_str() {
            "target" if is_mock => Profile::TARGETS.map(|profile| profile.facts().gfx).to_vec(),
            "target" => gpus::all().iter().map(|gpu| gpu.gfx.as_str()).chain(["all"]).collect(),
            "fault" => fault_names().collect(),
            "rule" | "ignore" => rocready_scan::rules().into_iter().map(|rule| rule.id).collect(),
            _ => return argument,
        };
        argument.value_parser(PossibleValuesParser::new(values))
    })
}

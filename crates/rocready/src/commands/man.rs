use std::io::{self, Write};

use anyhow::Result;
use clap::{Command, CommandFactory};
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};

use crate::output::Output;
use crate::{Cli, Outcome};

const EXAMPLES: &str = "Examples:
  rocready man | man -l -
  rocready man -o /usr/local/share/man/man1/rocready.1";

const ENVIRONMENT: &[(&str, &str)] = &[
    ("ROCM_PATH, ROCM_HOME, HIP_PATH", "Where verify and toolchain first look for a compiler."),
    ("ROCREADY_TOOLCHAIN", "Where toolchain installs, in place of ~/.cache/rocready/toolchain."),
    ("ROCREADY_API_KEY, OPENAI_API_KEY", "The key for scan --advise."),
    ("TMPDIR", "Where clones and scratch copies go."),
    ("XDG_CACHE_HOME", "Where mock keeps its library, in place of ~/.cache."),
    ("NO_COLOR, CLICOLOR_FORCE", "Turn colour off, or on."),
];

const FILES: &[(&str, &str)] = &[
    ("rocready.toml, pyproject.toml", "Settings, in the project's folder or above it in its git repository."),
    ("DIR/serve.toml", "The URLs that serve takes."),
    ("~/.cache/rocready", "The mock's library, and what toolchain installs."),
];

/// Print the manual page, with every command and flag
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    output: Output,
}

pub fn run(arguments: Arguments) -> Result<Outcome> {
    arguments.output.write_bytes(page)?;
    Ok(Outcome::Done)
}

fn page(out: &mut dyn Write) -> io::Result<()> {
    let mut program = Cli::command().disable_help_subcommand(true);
    program.build();
    let head = Man::new(program.clone());
    head.render_title(out)?;
    head.render_name_section(out)?;
    head.render_synopsis_section(out)?;
    head.render_description_section(out)?;
    examples(&program, out)?;
    program.get_subcommands().try_for_each(|command| section(command, out))?;
    glossary("ENVIRONMENT", ENVIRONMENT, out)?;
    glossary("FILES", FILES, out)
}

fn glossary(title: &str, entries: &[(&str, &str)], out: &mut dyn Write) -> io::Result<()> {
    let mut roff = Roff::new();
    roff.control("SH", [title]);
    for &(term, meaning) in entries {
        roff.control("TP", []).text([bold(term)]).text([roman(meaning)]);
    }
    roff.to_writer(out)
}

fn section(command: &Command, out: &mut dyn Write) -> io::Result<()> {
    let about = command.get_about().map(ToString::to_string).unwrap_or_default();
    let title = format!("ROCREADY {}", command.get_name().to_uppercase());
    Roff::new().control("SH", [title.as_str()]).text([roman(about + ".")]).to_writer(out)?;
    // The library writes a page for each command; here its sections become subsections.
    let (man, mut body) = (Man::new(command.clone()), Vec::new());
    man.render_synopsis_section(&mut body)?;
    man.render_options_section(&mut body)?;
    out.write_all(String::from_utf8_lossy(&body).replace("\n.SH ", "\n.SS ").as_bytes())?;
    examples(command, out)
}

fn examples(command: &Command, out: &mut dyn Write) -> io::Result<()> {
    let text = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    Roff::new().control("PP", []).control("nf", []).text([roman(text)]).control("fi", []).to_writer(out)
}

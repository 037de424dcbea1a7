// Without the library, only the arguments are left, so that the help is the same on every system.
#![cfg_attr(not(has_mock), allow(dead_code))]

#[cfg(has_mock)]
mod child;
#[cfg(has_mock)]
mod compare;
#[cfg(has_mock)]
mod library;
#[cfg(has_mock)]
mod plan;
#[cfg(has_mock)]
mod session;
#[cfg(has_mock)]
mod trace;

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, Result};
use rocready_machine::{Fault, MAX_GPUS, Machine, Orders};

#[cfg(has_mock)]
pub use plan::run;

const USAGE: &str = "rocready mock [OPTIONS] -- PROGRAM [ARG]...
       rocready mock [OPTIONS] --topology DIR";

const EXAMPLES: &str = "Examples:
  rocready mock -- ./vector_add
  rocready mock -- pytest
  rocready mock --check all -- ./histogram
  rocready mock --compare --target gfx1100,gfx942 -- ./reduce
  rocready mock --fault out-of-memory@3 --trace calls.jsonl -- ./app
  rocready mock --count 2 -- rocminfo

Exits as the program does, or with 125 if the mock cannot go on.";

const FAULTS: &str = "Make something fail, from the start or from the Nth time on

  no-pcie-atomics  The Nth GPU and later ones have no atomics on their link to the host
  out-of-memory    The Nth allocation of GPU memory fails
  init-failure     The Nth hsa_init fails, as with no driver
  wrong-isa        The GPU is a gfx1102; with @N, the Nth code object is refused instead
  queue-error      The Nth kernel launch stops its queue with an exception
  memory-fault     The Nth kernel launch raises a memory access fault
  hang             The Nth kernel launch never ends
  hsa_FUNCTION     The Nth call of that function returns HSA_STATUS_ERROR";

/// Run a ROCm program on a mock AMD GPU, whose kernels run on the CPU
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, override_usage = USAGE)]
pub struct Arguments {
    /// The GPU, by gfx name or product: gfx90a, gfx942, gfx950, gfx1100 or gfx1201 [default: gfx942; with --compare, gfx1100,gfx942]
    #[arg(long, value_name = "GPU", value_delimiter = ',')]
    target: Vec<String>,
    /// How many GPUs the machine has
    #[arg(long, value_name = "N", default_value_t = 1)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=MAX_GPUS.into()))]
    count: u32,
    /// The memory of each GPU, such as 512M or 16G [default: the product's]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    memory: Option<u64>,
    /// Report races, uninitialized values or both, and exit with 1 if there are any
    #[arg(long, value_name = "WHAT", value_delimiter = ',', ignore_case = true)]
    check: Vec<Check>,
    /// Run a kernel's blocks on N cores; their order then differs from run to run
    #[arg(long, short, value_name = "N", default_value_t = 1, conflicts_with = "check")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: u16,
    /// Make something fail; --help lists the names
    #[arg(long, value_name = "NAME[@N]", value_delimiter = ',', long_help = FAULTS)]
    fault: Vec<Fault>,
    /// Write calls, copies, dispatches and leaks to FILE, as JSON Lines; - is standard output
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Write the driver's description of the machine to DIR, for `rocready doctor --root DIR`
    #[arg(long, value_name = "DIR")]
    topology: Option<PathBuf>,
    /// Exit with 125 if the program succeeds without launching a kernel
    #[arg(long)]
    require_kernel: bool,
    /// Run once on each target, show the first difference in output or written files, and exit with 1 if there is one
    #[arg(long, conflicts_with_all = ["trace", "topology"], help_heading = "Comparing")]
    compare: bool,
    /// Leave out the lines that match this regular expression, such as timings
    #[arg(long, value_name = "REGEX", requires = "compare", help_heading = "Comparing")]
    ignore_lines: Vec<String>,
    /// The program and its arguments
    #[arg(value_name = "PROGRAM", trailing_var_arg = true, required_unless_present = "topology")]
    command: Vec<OsString>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Check {
    Races,
    #[value(alias = "uninitialised")]
    Uninitialized,
    All,
}

impl Arguments {
    fn orders(&self, machine: Machine, trace: Option<PathBuf>) -> Orders {
        let checks = |kind| self.check.contains(&kind) || self.check.contains(&Check::All);
        let (checks_races, checks_uninitialized) = (checks(Check::Races), checks(Check::Uninitialized));
        Orders {
            machine,
            trace,
            keeps_messages_apart: self.compare,
            checks_races,
            checks_uninitialized,
            jobs: self.jobs,
        }
    }
}

#[cfg(not(has_mock))]
pub fn run(_: Arguments) -> Result<crate::Outcome> {
    anyhow::bail!("`mock` needs 64-bit Linux with the GNU C library, as ROCm does; run it in a debian:12 container")
}

/// The faults that the help lists by name.
pub fn fault_names() -> impl Iterator<Item = &'static str> {
    let names = FAULTS.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    names.filter(|name| !name.starts_with("hsa_"))
}

fn size(text: &str) -> Result<u64> {
    let text = text.to_ascii_uppercase();
    let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let unit = unit.trim_start().trim_end_matches('B').trim_end_matches('I');
    let power = ["", "K", "M", "G", "T"].iter().position(|&known| known == unit);
    let bytes = power.and_then(|power| number.parse::<u64>().ok()?.checked_mul(1 << (10 * power)));
    bytes.filter(|bytes| (1 << 20..=1 << 42).contains(bytes)).context("give a size from 1M to 4T, such as 512M or 16G")
}

#[cfg(test)]
mod tests {
    use super::size;

    #[test]
    fn sizes_take_binary_units_in_any_spelling() {
        assert_eq!(["512M", "512 MiB", "512mb", "536870912"].map(|text| size(text).unwrap()), [512 << 20; 4]);
        assert!(["", "G", "16", "1.5G", "16X", "99999999999999T"].iter().all(|text| size(text).is_err()));
    }
}

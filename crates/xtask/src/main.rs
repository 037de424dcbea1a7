//! The project's own chores: `cargo xtask --help`.

mod api_table;
mod bench;
mod conformance;
mod docs;
mod files;
mod process;
mod python_table;
mod toolchain;

use std::path::Path;

use clap::Parser;

/// Generates rocready's tables and runs its benchmarks.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Generate the CUDA-to-HIP tables from both vendors' headers
    ApiTable(api_table::Args),
    /// Measure the commands beside their peers, and print the figures as Markdown
    Bench(bench::Args),
    /// Run a seeded sample of AMD's own test suites on the mock, and print the figures as Markdown
    Conformance(conformance::Args),
    /// Write the pages and JSON Schemas that are generated from the code
    Docs,
    /// Generate the table of Python names from the source of PyTorch, Triton, JAX and Flax
    PythonTable(python_table::Args),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::ApiTable(args) => api_table::run(&args),
        Task::Conformance(args) => conformance::run(&args),
        Task::Docs => docs::run(),
        Task::PythonTable(args) => python_table::run(&args),
        Task::Bench(args) => bench::run(&args),
    }
}

/// The root of the repository.
fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("this crate is two folders below the root")
}

//! Each suite's programs, and the choice of its cases.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use fastrand::Rng;

use super::gtest::{Case, Program, Runner};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Suite {
    Rocblas,
    Rocprim,
    Rocrand,
    Rocwmma,
    Rocfft,
}

/// How many cases are taken from each program that is chosen, since a program takes long to start.
const CASES_OF_A_PROGRAM: usize = 5;

impl Suite {
    pub fn name(self) -> &'static str {
        ["rocBLAS", "rocPRIM", "rocRAND", "rocWMMA", "rocFFT"][self as usize]
    }

    /// Debian builds none of them for gfx950.
    pub fn targets(self) -> &'static [&'static str] {
        &["gfx90a", "gfx942", "gfx1100", "gfx1201"]
    }

    /// For each GPU. Many of rocBLAS's launch no kernel, and each of rocFFT's compiles its own.
    fn usual_cases(self) -> usize {
        [400, 50, 40, 30, 8][self as usize]
    }

    pub fn sample(self, runner: &Runner, percent: usize, seed: u64) -> Result<Vec<Case>> {
        let package = ["librocblas5", "librocprim", "librocrand1", "librocwmma", "librocfft0"][self as usize];
        let folder = runner.toolchain.path(format!("suites/usr/libexec/rocm/{package}-tests"));
        // Each GPU gets other cases.
        let mut random = Rng::with_seed(seed ^ xxhash_rust::xxh3::xxh3_64(runner.gfx.as_bytes()));
        let (wanted, scratch) = ((self.usual_cases() * percent).div_ceil(100), tempfile::tempdir()?);
        let mut programs: Vec<PathBuf> = fs::read_dir(folder)?.flatten().map(|entry| entry.path()).collect();
        programs.retain(|it| it.is_file() && it.extension().is_none() && !it.ends_with("run-tests"));
        programs.sort();
        random.shuffle(&mut programs);
        let arguments = match self {
            Self::Rocblas => {
                let (all, some) =
                    ("suites/usr/share/librocblas5-tests/data/rocblas_gtest.data", scratch.path().join("data"));
                fs::write(&some, quick_cases(&runner.toolchain.path(all), wanted, &mut random)?)?;
                vec!["--data".into(), some.into()]
            }
            // It draws random problems unless it is told a seed.
            Self::Rocfft => vec!["--seed".into(), seed.to_string().into(), "--test_prob".into(), "0.01".into()],
            _ => Vec::new(),
        };
        let from_each = if programs.len() == 1 { wanted } else { CASES_OF_A_PROGRAM };
        let mut cases = Vec::new();
        for path in programs {
            if cases.len() >= wanted {
                break;
            }
            let program = Program { path, arguments: &arguments, folder: scratch.path() };
            let mut names = runner.list(&program)?;
            random.shuffle(&mut names);
            names.truncate(from_each);
            cases.extend(runner.run(&program, names)?);
        }
        Ok(cases)
    }
}

/// A data file for `rocblas-test` with some of its 1.5 million cases: quick ones, from as many functions as can be.
///
/// The file starts with a mark, a record that serves as a signature, and another mark. Each record starts with its function,
/// its name and its category, in 64 bytes each.
fn quick_cases(all: &Path, wanted: usize, random: &mut Rng) -> Result<Vec<u8>> {
    const MARK: usize = 8;
    let mut head = Vec::new();
    File::open(all)?.take(1 << 16).read_to_end(&mut head)?;
    let end =
        head.windows(MARK).position(|bytes| bytes == b"ROCblas\0").context("rocBLAS's data has another format")?;
    let (mut file, mut record) = (BufReader::with_capacity(1 << 20, File::open(all)?), vec![0; end - MARK]);
    head.truncate(end + MARK);
    file.read_exact(&mut head)?;
    // For each function, its cases that drew the lowest numbers.
    let mut drawn: BTreeMap<Vec<u8>, BTreeMap<u64, Vec<u8>>> = BTreeMap::new();
    while file.read_exact(&mut record).is_ok() {
        if record[128..].starts_with(b"quick\0") && !record[..64].windows(7).any(|word| word == b"bad_arg") {
            let (of_function, number) = (drawn.entry(record[..64].to_vec()).or_default(), random.u64(..));
            of_function.insert(number, record.clone());
            if of_function.len() > wanted {
                of_function.pop_last();
            }
        }
    }
    let ranked = drawn.into_values().flat_map(|cases| cases.into_values().enumerate());
    let mut ranked: Vec<_> = ranked.map(|(rank, case)| (rank, random.u64(..), case)).collect();
    ranked.sort();
    Ok(head.into_iter().chain(ranked.into_iter().take(wanted).flat_map(|(.., case)| case)).collect())
}

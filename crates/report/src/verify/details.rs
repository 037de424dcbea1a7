//! The sections of the text format below the list of files.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use rocready_core::Verdict;
use rocready_verify::{Cause, CauseKind, Kernel, Loss, LostKernel, Place, Unit, Verification};

use super::first;
use crate::scan::{Invocation, write_next};
use crate::terminal::{BOLD, DIM, WIDTH, inert, paragraph, verdict_style};
use crate::wording::{clipped, count, grouped, listed};

/// How much of each list is shown, unless all is asked for.
const SHOWN_CAUSES: usize = 12;
const SHOWN_PLACES: usize = 3;
const SHOWN_NAMES: usize = 4;
const SHOWN_LOST: usize = 8;
const SHOWN_KERNELS: usize = 10;
const SHOWN_REMARKS: usize = 10;

pub fn write(result: &Verification, all: bool, typed: &Invocation, out: &mut dyn Write) -> io::Result<()> {
    let mut page = Page { result, all, out, is_shortened: false };
    page.causes()?;
    page.lost_kernels()?;
    page.kernels()?;
    page.remarks()?;
    let mut steps = vec![format!("{} shows what compiles and may still be wrong.", typed.command("scan"))];
    steps.extend(
        result
            .runs
            .is_empty()
            .then(|| "Nothing was run. `--run COMMAND` builds the port and tests it on a mock GPU.".to_owned()),
    );
    steps.extend(page.is_shortened.then(|| "`--all` shows every list whole.".to_owned()));
    write_next(&steps, page.out)
}

struct Page<'a> {
    result: &'a Verification,
    all: bool,
    out: &'a mut dyn Write,
    is_shortened: bool,
}

impl Page<'_> {
    fn first<'i, T>(&mut self, items: &'i [T], limit: usize) -> (&'i [T], usize) {
        let (shown, rest) = first(items, limit, self.all);
        self.is_shortened |= rest > 0;
        (shown, rest)
    }

    fn more(&mut self, indent: usize, rest: usize, noun: &str) -> io::Result<()> {
        if rest == 0 {
            Ok(())
        } else {
            writeln!(self.out, "{:indent$}and {}", "", count(rest, &format!("more {noun}")))
        }
    }

    /// A text that is cut to fit what is left of a line.
    fn clipped(&self, text: &str, width: usize) -> String {
        let text = inert(text).replace("\\t", " ");
        if self.all { text } else { clipped(&text, width) }
    }

    /// Empty where it would name every target.
    fn only_on(&self, targets: &[&str]) -> String {
        if targets.len() < self.result.targets.len() { format!(" on {}", targets.join(" ")) } else { String::new() }
    }

    fn causes(&mut self) -> io::Result<()> {
        let causes: Vec<(usize, &Cause)> = (1..).zip(&self.result.causes).collect();
        for kind in causes.chunk_by(|a, b| is_dependency(a.1) == is_dependency(b.1)) {
            if is_dependency(kind[0].1) {
                writeln!(self.out, "\n{BOLD}Missing dependencies{BOLD:#} (they say nothing about the port)")?;
            }
            let (shown, rest) = self.first(kind, SHOWN_CAUSES);
            shown.iter().try_for_each(|&(number, cause)| self.cause(number, cause))?;
            if rest > 0 {
                writeln!(self.out)?;
            }
            self.more(0, rest, "cause")?;
        }
        Ok(())
    }

    fn cause(&mut self, number: usize, cause: &Cause) -> io::Result<()> {
        let style = verdict_style(if is_dependency(cause) { Verdict::Mechanical } else { Verdict::Blocker });
        writeln!(self.out, "\n{style}{number}. {}{style:#}", self.clipped(&cause.message, 2 * WIDTH))?;
        let (named, rest) = self.first(&cause.paths, SHOWN_NAMES);
        let names: Vec<String> = named.iter().cloned().chain((rest > 0).then(|| format!("{rest} more"))).collect();
        let blocks =
            format!("Blocks {}{}: {}", count(cause.paths.len(), "file"), self.only_on(&cause.targets), listed(&names));
        writeln!(self.out, "{DIM}{}{DIM:#}", paragraph("   ", &blocks))?;

        // Places that say something new go before repeats.
        let mut said = BTreeSet::new();
        let (new, repeats): (Vec<_>, Vec<_>) = cause.errors.iter().partition(|error| said.insert(&error.message));
        let errors = [new, repeats].concat();
        let (errors, rest) = self.first(&errors, SHOWN_PLACES);
        for error in errors {
            let message = self.clipped(&error.message, WIDTH);
            match &error.place {
                Some(place) => {
                    writeln!(self.out, "   {BOLD}{}{BOLD:#}: {message}", at(place))?;
                    writeln!(self.out, "     {DIM}|{DIM:#} {}", self.clipped(&place.text, WIDTH - 7))?;
                }
                None if error.message != cause.message => writeln!(self.out, "   {message}")?,
                None => {}
            }
        }
        self.more(3, rest, "place")?;
        cause.advice.iter().try_for_each(|advice| writeln!(self.out, "{}", paragraph("   Fix: ", advice)))
    }

    fn lost_kernels(&mut self) -> io::Result<()> {
        let mut losing: Vec<(&Unit, Vec<&str>)> = Vec::new();
        for unit in self.result.units.iter().filter(|unit| !unit.lost_kernels.is_empty()) {
            match losing.last_mut() {
                Some((same, targets)) if same.path == unit.path && same.lost_kernels == unit.lost_kernels => {
                    targets.push(unit.target);
                }
                _ => losing.push((unit, vec![unit.target])),
            }
        }
        if losing.is_empty() {
            return Ok(());
        }
        let style = verdict_style(Verdict::Risk);
        writeln!(
            self.out,
            "\n{style}Lost kernels{style:#} (CUDA builds them, and no compiler warns that ROCm does not)"
        )?;
        for (unit, targets) in losing {
            writeln!(self.out, "\n   {BOLD}{}{BOLD:#}{}", inert(&unit.path), self.only_on(&targets))?;
            self.lost_in(&unit.lost_kernels)?;
        }
        let advice = "Look at the `#if` around each. HIP leaves `__CUDA_ARCH__` and CUDA's version macros undefined, so \
                      tests of them fail: add a branch for `defined(__HIP_PLATFORM_AMD__)`.";
        writeln!(self.out, "\n{}", paragraph("   Fix: ", advice))
    }

    /// The kernels that one line defines, as a macro's do, share a row.
    fn lost_in(&mut self, kernels: &[LostKernel]) -> io::Result<()> {
        let rows: Vec<&[LostKernel]> = kernels.chunk_by(|a, b| a.place == b.place && a.loss == b.loss).collect();
        let (shown, _) = self.first(&rows, SHOWN_LOST);
        let width = shown.iter().map(|row| at(&row[0].place).chars().count()).max().unwrap_or(0);
        for row in shown {
            let (named, rest) = self.first(row, SHOWN_NAMES);
            let names = named.iter().map(|kernel| self.clipped(&kernel.name, 2 * WIDTH));
            let names: Vec<String> = names.chain((rest > 0).then(|| format!("{rest} more"))).collect();
            let loss = if row[0].loss == Loss::Absent { "absent" } else { "empty " };
            let lead = format!("     {:width$}  {loss}  ", at(&row[0].place));
            writeln!(self.out, "{}", paragraph(&lead, &listed(&names)))?;
        }
        self.more(5, rows[shown.len()..].iter().map(|row| row.len()).sum(), "kernel")
    }

    fn kernels(&mut self) -> io::Result<()> {
        let units = self.result.units.iter();
        let mut kernels: Vec<(&Unit, &Kernel)> =
            units.flat_map(|unit| unit.kernels.iter().map(move |k| (unit, k))).collect();
        if kernels.is_empty() {
            return Ok(());
        }
        let spills = |kernel: &Kernel| u64::from(kernel.vector_spills) + u64::from(kernel.scalar_spills);
        let spilling = kernels.iter().filter(|(_, kernel)| spills(kernel) > 0).count();
        let mut remark = format!("{} built, {} with spills", grouped(kernels.len()), grouped(spilling));
        if first(&kernels, SHOWN_KERNELS, self.all).1 > 0 {
            kernels
                .sort_by_key(|(_, k)| Reverse((k.vector_spills, k.scalar_spills, k.shared_bytes, k.vector_registers)));
            remark += "; the most demanding";
        }
        writeln!(self.out, "\n{BOLD}Kernels{BOLD:#} ({remark})")?;
        writeln!(self.out, "{DIM}   shared B  VGPRs  SGPRs  spills  scratch B{DIM:#}")?;
        for &(unit, kernel) in self.first(&kernels, SHOWN_KERNELS).0 {
            let bytes = |number: u32| grouped(number as usize);
            let (shared, scratch) = (bytes(kernel.shared_bytes), bytes(kernel.scratch_bytes));
            let (vector, scalar, spills) = (kernel.vector_registers, kernel.scalar_registers, spills(kernel));
            write!(self.out, "   {shared:>8}  {vector:5}  {scalar:5}  {spills:6}  {scratch:>9}")?;
            let file = if self.all { &unit.path } else { rocready_core::path::file_name(&unit.path) };
            let (name, target) = (self.clipped(&kernel.name, WIDTH / 2 - 8), self.only_on(&[unit.target]));
            writeln!(self.out, "  {name}  {DIM}{}{target}{DIM:#}", inert(file))?;
        }
        Ok(())
    }

    fn remarks(&mut self) -> io::Result<()> {
        let mut remarks: BTreeMap<String, BTreeSet<&str>> = BTreeMap::new();
        for unit in &self.result.units {
            unit.remarks.iter().for_each(|remark| _ = remarks.entry(remark.clone()).or_default().insert(&unit.path));
        }
        for file in &self.result.unchecked {
            remarks.entry(format!("Not checked, since {}.", file.reason)).or_default().insert(&file.path);
        }
        for (remark, paths) in remarks {
            writeln!(self.out, "\n{}", paragraph("Note: ", &remark))?;
            let paths: Vec<&str> = paths.into_iter().collect();
            let (shown, rest) = self.first(&paths, SHOWN_REMARKS);
            shown.iter().try_for_each(|path| writeln!(self.out, "      {}", inert(path)))?;
            self.more(6, rest, "file")?;
        }
        Ok(())
    }
}

fn is_dependency(cause: &Cause) -> bool {
    cause.kind == CauseKind::MissingDependency
}

fn at(place: &Place) -> String {
    format!("{}:{}", inert(&place.path), place.line)
}

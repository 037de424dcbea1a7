//! The verdict in words, and a line for each file.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::io::{self, Write};

use rocready_core::Verdict;
use rocready_verify::{Status, Unit, Verification};

use super::{first, runs};
use crate::terminal::{BOLD, DIM, inert, paragraph, verdict_style};
use crate::wording::{count, grouped, listed};

const SHOWN_FILES: usize = 30;
const MAX_PATH_WIDTH: usize = 60;

pub struct Headline {
    verdict: Option<Verdict>,
    pub label: &'static str,
    pub sentence: String,
}

impl Headline {
    /// A run has the last word, unless it passes beside a file that does not compile or a kernel that is lost.
    pub fn of(result: &Verification) -> Self {
        let compiled = Self::of_files(result);
        let Some((verdict, label, sentence)) = runs::headline(&result.runs) else { return compiled };
        let sentence = format!("{sentence} {}", compiled.sentence);
        if verdict == Some(Verdict::Works) && compiled.verdict > verdict {
            Self { sentence, ..compiled }
        } else {
            Self { verdict, label, sentence }
        }
    }

    fn of_files(result: &Verification) -> Self {
        // A file counts by its worst target.
        let files: Vec<&[Unit]> = result.units.chunk_by(|a, b| a.path == b.path).collect();
        let worst = |file: &[Unit]| file.iter().map(|unit| unit.status).max();
        let [ok, failed, unknown] = [Status::Ok, Status::Failed, Status::MissingDependency]
            .map(|status| files.iter().filter(|file| worst(file) == Some(status)).count());
        let lost = result.units.iter().flat_map(|unit| unit.lost_kernels.iter().map(|lost| (&unit.path, &lost.name)));
        let lost = lost.collect::<BTreeSet<_>>().len();
        let (verdict, label) = match () {
            () if files.is_empty() => {
                return Self {
                    verdict: None,
                    label: "Unknown",
                    sentence: "There is no CUDA or HIP source to compile.".into(),
                };
            }
            () if failed > 0 => (Some(Verdict::Blocker), "Does not compile"),
            () if lost > 0 => (Some(Verdict::Risk), "Compiles, but loses kernels"),
            () if ok == 0 => (None, "Unknown"),
            () if unknown > 0 => (None, "Compiles as far as checked"),
            () => (Some(Verdict::Works), "Compiles"),
        };
        let one_or_many = |number, one, many| if number == 1 { one } else { many };
        let clauses = [
            Some(format!(
                "{} of {} {}",
                grouped(ok),
                count(files.len(), "file"),
                one_or_many(ok, "compiles", "compile")
            )),
            (failed > 0).then(|| format!("{} {}", grouped(failed), one_or_many(failed, "fails", "fail"))),
            (unknown > 0)
                .then(|| format!("{} {} a dependency", grouped(unknown), one_or_many(unknown, "lacks", "lack"))),
        ];
        let mut sentence = listed(&clauses.into_iter().flatten().collect::<Vec<_>>()) + ".";
        if lost > 0 {
            sentence +=
                &format!(" {} that CUDA builds {} lost.", count(lost, "kernel"), one_or_many(lost, "is", "are"));
        }
        Self { verdict, label, sentence }
    }
}

pub fn write(result: &Verification, subject: &str, all: bool, out: &mut dyn Write) -> io::Result<()> {
    let targets: Vec<String> = result.targets.iter().map(|gpu| gpu.gfx.clone()).collect();
    writeln!(out, "{BOLD}{}{BOLD:#} on {}", inert(subject), listed(&targets))?;
    writeln!(out, "{DIM}{}{DIM:#}", paragraph("", &method(result)))?;
    let headline = Headline::of(result);
    let style = headline.verdict.map_or(BOLD, verdict_style);
    let words = paragraph("", &format!("{}. {}", headline.label, headline.sentence));
    writeln!(out, "\n{style}{}.{style:#}{}", headline.label, &words[headline.label.len() + 1..])?;

    let mut units: Vec<&Unit> = result.units.iter().collect();
    units.sort_by_key(|unit| Reverse(state(unit).0));
    let (shown, rest) = first(&units, SHOWN_FILES, all);
    let width = shown.iter().map(|unit| unit.path.chars().count()).max().unwrap_or(0).min(MAX_PATH_WIDTH);
    for (index, unit) in shown.iter().enumerate() {
        let (verdict, label) = state(unit);
        let (style, gap) = (verdict_style(verdict), if index == 0 { "\n" } else { "" });
        let target = if targets.len() > 1 { format!("{:8} ", unit.target) } else { String::new() };
        let (path, outcome) = (inert(&unit.path), outcome(result, unit));
        writeln!(out, "{gap}   {style}{label:7}{style:#}  {target}{path:width$}  {DIM}{outcome}{DIM:#}")?;
    }
    if rest > 0 {
        writeln!(out, "   and {} more", grouped(rest))?;
    }
    Ok(())
}

fn method(result: &Verification) -> String {
    let compiler = &result.compiler;
    let what = match result.changed_files {
        0 => "the sources, which `rocready fix` would not change,".to_owned(),
        changed => format!("what `rocready fix` would write ({} changed)", count(changed, "file")),
    };
    let torch = result.torch.as_ref().map(|version| format!(", PyTorch {version}")).unwrap_or_default();
    let flags = result.compile_commands.as_ref().map(|file| format!(" and the flags in {file}")).unwrap_or_default();
    format!("Compiled {what} with {} (HIP {}, clang {}{torch}){flags}.", compiler.command, compiler.hip, compiler.clang)
}

fn state(unit: &Unit) -> (Verdict, &'static str) {
    match unit.status {
        Status::Failed => (Verdict::Blocker, "failed"),
        Status::Ok if !unit.lost_kernels.is_empty() => (Verdict::Risk, "lost"),
        Status::MissingDependency => (Verdict::Mechanical, "unknown"),
        Status::Ok => (Verdict::Works, "ok"),
    }
}

fn outcome(result: &Verification, unit: &Unit) -> String {
    const NAMED_CAUSES: usize = 4;
    if unit.status == Status::Ok {
        let lost = unit.lost_kernels.len();
        return count(unit.kernels.len(), "kernel")
            + &if lost > 0 { format!(", {} lost", grouped(lost)) } else { String::new() };
    }
    let blocking = (1..).zip(&result.causes).filter(|(_, cause)| {
        cause.paths.contains(&unit.path) && unit.errors.iter().any(|error| error.cause == cause.message)
    });
    let numbers: Vec<String> = blocking.map(|(number, _): (usize, _)| number.to_string()).collect();
    let (shown, rest) = first(&numbers, NAMED_CAUSES, false);
    let more = if rest > 0 { format!(" and {rest} more") } else { String::new() };
    format!("cause{} {}{more}", if numbers.len() == 1 { "" } else { "s" }, shown.join(", "))
}

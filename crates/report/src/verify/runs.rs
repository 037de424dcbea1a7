//! What came of the user's command on each GPU.

use std::io::{self, Write};

use rocready_core::Verdict;
use rocready_verify::{CauseKind, Run};

use super::first;
use crate::terminal::{BOLD, DIM, inert, paragraph, verdict_style};
use crate::wording::{clipped, count, grouped, listed};

const SHOWN_KERNELS: usize = 8;
const NAME_CHARS: usize = 84;

/// The verdict on all runs, as a label and a sentence. Nothing where there were none.
pub fn headline(runs: &[Run]) -> Option<(Option<Verdict>, &'static str, String)> {
    let failed: Vec<&Run> = runs.iter().filter(|run| run.failure.is_some()).collect();
    let targets = |runs: &[&Run]| listed(&runs.iter().map(|run| run.target.to_owned()).collect::<Vec<_>>());
    if !failed.is_empty() {
        let lacks = |run: &&Run| run.failure.as_ref().is_some_and(|error| error.kind == CauseKind::MissingDependency);
        return Some(if failed.iter().all(lacks) {
            (None, "Unknown", format!("The command lacks a dependency on {}.", targets(&failed)))
        } else {
            (Some(Verdict::Blocker), "Fails", format!("The command fails on {}.", targets(&failed)))
        });
    }
    let idle = runs.iter().map(|run| run.kernels_not_run.len()).max()?;
    let skipped = runs.iter().map(|run| run.tests_skipped.len()).max()?;
    let gaps = [("never runs", idle, "kernel"), ("skips", skipped, "test")].into_iter().filter(|gap| gap.1 > 0);
    let gaps: Vec<String> = gaps.map(|(verb, number, noun)| format!("{verb} {}", count(number, noun))).collect();
    let rest = if gaps.is_empty() { String::new() } else { format!(", but {}", listed(&gaps)) };
    let sentence = format!("The command passes on the mock for {}{rest}.", targets(&Vec::from_iter(runs)));
    Some((Some(Verdict::Works), "Passes", sentence))
}

pub fn write(run: &Run, all: bool, out: &mut dyn Write) -> io::Result<()> {
    let (verdict, label) =
        if run.failure.is_some() { (Verdict::Blocker, "failed") } else { (Verdict::Works, "passed") };
    let (style, ran) = (verdict_style(verdict), run.kernels_run.len());
    let total = count(ran + run.kernels_not_run.len(), "kernel");
    writeln!(out, "\n{BOLD}Run on {}{BOLD:#}: {style}{label}{style:#}; {} of {total} ran", run.target, grouped(ran))?;
    if let Some(error) = &run.failure {
        writeln!(out, "{}", paragraph("   ", &format!("{}.", inert(&error.cause))))?;
        if let Some(place) = &error.place {
            writeln!(out, "   {}:{}  {DIM}{}{DIM:#}", inert(&place.path), place.line, inert(&place.text))?;
        }
        let message = Some(&error.message).filter(|message| !message.is_empty() && **message != error.cause);
        message
            .into_iter()
            .chain(&error.advice)
            .try_for_each(|text| writeln!(out, "{}", paragraph("   ", &inert(text))))?;
        if error.place.is_none() {
            run.output.iter().try_for_each(|line| writeln!(out, "   {DIM}| {}{DIM:#}", inert(line)))?;
        }
    }
    let kernels = [("ran", &run.kernels_run), ("never ran", &run.kernels_not_run)].into_iter().filter(|_| ran > 0);
    for (state, kernels) in kernels.chain([("skipped", &run.tests_skipped), ("refused", &run.refused_configurations)]) {
        let (shown, rest) = first(kernels, SHOWN_KERNELS, all);
        shown.iter().try_for_each(|kernel| {
            writeln!(
                out,
                "   {state:9}  {}",
                if all { inert(kernel).into_owned() } else { clipped(&inert(kernel), NAME_CHARS) }
            )
        })?;
        if rest > 0 {
            writeln!(out, "   and {} more", grouped(rest))?;
        }
    }
    Ok(())
}

//! `rocready fix`: the patch, and what it leaves for a person.

use std::collections::HashMap;
use std::io::{self, Write};

use rayon::prelude::*;
use rocready_core::{Change, path};
use rocready_port::Port;
use rocready_scan::{Cause, Style};
use serde::Serialize;

use crate::scan::{Invocation, write_next};
use crate::terminal::{BOLD, inert, verdict_style};
use crate::wording::count;

const SHOWN_CAUSES: usize = 12;

/// `names` has the path of each change as the file system spells it.
pub fn patch(port: &Port, names: &[Vec<u8>], out: &mut dyn Write) -> io::Result<()> {
    let diff = |(change, name): (&Change, &Vec<u8>)| {
        let mut diff = Vec::new();
        change.write_patch(name, &mut diff).map(|()| diff)
    };
    let diffs: Vec<Vec<u8>> = port.changes.par_iter().zip(names).map(diff).collect::<io::Result<_>>()?;
    diffs.iter().try_for_each(|diff| out.write_all(diff))
}

/// The patch for a terminal to show: coloured, and with scanned text made inert.
pub fn patch_for_reading(port: &Port, names: &[Vec<u8>], out: &mut dyn Write) -> io::Result<()> {
    let mut bytes = Vec::new();
    patch(port, names, &mut bytes)?;
    String::from_utf8_lossy(&bytes).lines().try_for_each(|line| writeln!(out, "{}", crate::terminal::diff_line(line)))
}

/// What was mended, what is left, and the score before and after. `applied` tells whether the files were written.
pub fn summary(port: &Port, style: Style, applied: bool, typed: &Invocation, out: &mut dyn Write) -> io::Result<()> {
    let added = port.changes.iter().filter(|change| change.before.is_none()).count();
    let files = format!("{} and {}", count(port.changes.len() - added, "changed file"), count(added, "new file"));
    let score =
        |scan: &rocready_scan::Scan| scan.score().map_or_else(|| "unknown".to_owned(), |score| score.to_string());
    match (port.changes.is_empty(), applied) {
        (true, _) => writeln!(out, "{BOLD}Nothing to change.{BOLD:#} {}.", crate::scan::score(port.before.score()))?,
        (false, applied) => {
            let what = if applied { "Wrote" } else { "The patch has" };
            writeln!(
                out,
                "{BOLD}{what} {files}.{BOLD:#} Score {} before, {} after.",
                score(&port.before),
                score(&port.after)
            )?;
        }
    }
    write_causes("Mended", &mended(port), out)?;
    write_causes("Left for a person", &left(port), out)?;
    if !port.problems.is_empty() {
        writeln!(out, "\n{BOLD}Not fully ported{BOLD:#}")?;
    }
    for problem in &port.problems {
        writeln!(out, "  {}: {}", inert(&problem.path), inert(&problem.message))?;
    }
    let mut steps = Vec::new();
    let is_pending = !port.changes.is_empty() && !applied;
    if is_pending {
        let apply = if matches!(style, Style::Hip) { "fix --apply --style hip" } else { "fix --apply" };
        steps.push(format!("{} writes these changes.", typed.command(apply)));
    }
    if !port.changes.is_empty() {
        steps.push(format!("{} {}compiles the port.", typed.command("verify"), if applied { "" } else { "then " }));
    }
    if !is_pending && !port.after.causes.is_empty() {
        steps.push(format!("{} shows what is left, with advice.", typed.command("scan")));
    }
    steps.extend(build_command(port).map(|command| format!("`{}` builds it for AMD GPUs.", inert(&command))));
    if steps.is_empty() { Ok(()) } else { write_next(&steps, out) }
}

/// For the outermost build that the port gives a switch, from the project's root.
fn build_command(port: &Port) -> Option<String> {
    let has_switch = |change: &&Change| String::from_utf8_lossy(&change.after).contains("USE_HIP");
    let command = |change: &Change| {
        let folder = path::parent(&change.path);
        match (path::file_name(&change.path), path::is_plain(folder) && !folder.contains([' ', '(', ')'])) {
            ("CMakeLists.txt", _) if folder.is_empty() => {
                Some("cmake -B build -DUSE_HIP=ON && cmake --build build".to_owned())
            }
            ("CMakeLists.txt", true) => Some(format!("cmake -S {folder} -B build -DUSE_HIP=ON && cmake --build build")),
            ("Makefile" | "makefile" | "GNUmakefile", _) if folder.is_empty() => Some("make USE_HIP=1".to_owned()),
            ("Makefile" | "makefile" | "GNUmakefile", true) => Some(format!("make -C {folder} USE_HIP=1")),
            _ => None,
        }
    };
    let commands = port
        .changes
        .iter()
        .filter(has_switch)
        .filter_map(|change| Some((change.path.matches('/').count(), command(change)?)));
    commands.min().map(|(_, command)| command)
}

pub fn json(port: &Port, names: &[Vec<u8>], applied: bool, out: &mut dyn Write) -> io::Result<()> {
    #[derive(Serialize)]
    struct Job<'a> {
        rule: &'a str,
        subject: &'a str,
        verdict: &'a str,
        findings: usize,
    }
    fn jobs<'a>(causes: Vec<(&'a Cause, usize)>) -> Vec<Job<'a>> {
        let job = |(cause, findings): (&'a Cause, usize)| Job {
            rule: cause.rule.id,
            subject: &cause.subject,
            verdict: cause.verdict.name(),
            findings,
        };
        causes.into_iter().map(job).collect()
    }
    let mut bytes = Vec::new();
    patch(port, names, &mut bytes)?;
    let files =
        port.changes.iter().map(|change| serde_json::json!({"path": change.path, "new": change.before.is_none()}));
    let problems =
        port.problems.iter().map(|problem| serde_json::json!({"path": problem.path, "message": problem.message}));
    let report = serde_json::json!({
        "schema": "rocready.fix/1",
        "applied": applied,
        "score_before": port.before.score(),
        "score_after": port.after.score(),
        "files": files.collect::<Vec<_>>(),
        "mended": jobs(mended(port)),
        "left": jobs(left(port)),
        "problems": problems.collect::<Vec<_>>(),
        // JSON cannot hold a patch to files in other encodings.
        "patch": String::from_utf8(bytes).ok(),
    });
    writeln!(out, "{report:#}")
}

/// Each cause that has fewer findings afterwards, and how many fewer.
fn mended(port: &Port) -> Vec<(&Cause, usize)> {
    let left: HashMap<_, _> =
        port.after.causes.iter().map(|cause| ((cause.rule.id, &cause.subject), cause.findings.len())).collect();
    let remaining = |cause: &Cause| left.get(&(cause.rule.id, &cause.subject)).copied().unwrap_or(0);
    let mended = port.before.causes.iter().map(|cause| (cause, cause.findings.len().saturating_sub(remaining(cause))));
    mended.filter(|(_, places)| *places > 0).collect()
}

fn left(port: &Port) -> Vec<(&Cause, usize)> {
    port.after.causes.iter().map(|cause| (cause, cause.findings.len())).collect()
}

fn write_causes(heading: &str, causes: &[(&Cause, usize)], out: &mut dyn Write) -> io::Result<()> {
    if !causes.is_empty() {
        writeln!(out, "\n{BOLD}{heading}{BOLD:#}")?;
    }
    for (cause, places) in causes.iter().take(SHOWN_CAUSES) {
        let style = verdict_style(cause.verdict);
        writeln!(
            out,
            "  {style}{:10}{style:#}  {:8}  {:>12}  {}",
            cause.verdict,
            cause.reach,
            count(*places, "place"),
            inert(&cause.title())
        )?;
    }
    if causes.len() > SHOWN_CAUSES {
        writeln!(out, "  and {}", count(causes.len() - SHOWN_CAUSES, "more cause"))?;
    }
    Ok(())
}

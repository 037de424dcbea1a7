//! The causes in logs, as text.

use std::io::{self, Write};

use rocready_core::Verdict;
use rocready_triage::log::Status;
use rocready_triage::{Diagnosis, Evidence, Likelihood, Suspect};

use super::{first, heading};
use crate::terminal::{BOLD, DIM, inert, paragraph, verdict_style};
use crate::wording::{count, grouped};

const DETAILED_CAUSES: usize = 3;
const SHOWN_LINES: usize = 3;
const SHOWN_TESTS: usize = 10;

const CAPTURE_NEXT: [&str; 3] = [
    "Run one failing test again with `AMD_LOG_LEVEL=3 AMD_SERIALIZE_KERNEL=3`, and triage that log. HIP says why it \
     refused a call only when AMD_LOG_LEVEL is 1 or more.",
    "Add the kernel's log: `sudo dmesg > dmesg.log`.",
    "Run `rocready doctor --save snapshot.json` on that machine, and pass the file with `--snapshot`.",
];

/// For a failure that no signature knows.
pub fn capture_next(diagnosis: &Diagnosis) -> &'static [&'static str] {
    match diagnosis.alarms {
        _ if !diagnosis.is_unexplained() => &[],
        Some(_) => &CAPTURE_NEXT[..2],
        None => &CAPTURE_NEXT,
    }
}

pub fn likelihood(suspect: &Suspect) -> &'static str {
    match suspect.likelihood() {
        Likelihood::Likely => "likely",
        Likelihood::Possible => "possible",
        Likelihood::Unlikely => "unlikely",
    }
}

/// The verdict in words.
pub fn headline(diagnosis: &Diagnosis) -> (Option<Verdict>, &'static str, String) {
    if let Some((label, sentence)) = lack_of_log(diagnosis) {
        return (None, label, sentence.into());
    }
    let top = diagnosis.causes.first();
    match (top, diagnosis.status) {
        _ if diagnosis.is_unexplained() => {
            (Some(Verdict::Risk), "Unknown cause", "The run failed, with no error that rocready knows.".into())
        }
        (None, Status::Passed) => (Some(Verdict::Works), "No cause", "The run passed.".into()),
        (None, _) => (None, "No cause", "There is no sign of a failure.".into()),
        (Some(top), _) if top.only_warnings => (None, "Warnings only", "There is no sign of a failure.".into()),
        (Some(top), _) if top.likelihood() == Likelihood::Likely => {
            (Some(Verdict::Blocker), "Likely cause", format!("{}.", top.cause.title))
        }
        (Some(top), _) => (Some(Verdict::Risk), "Possible cause", format!("{}.", top.cause.title)),
    }
}

/// Where finding no failure says nothing of the run.
fn lack_of_log(diagnosis: &Diagnosis) -> Option<(&'static str, &'static str)> {
    if diagnosis.status != Status::Unknown || !diagnosis.causes.is_empty() {
        None
    } else if diagnosis.logs.iter().all(|log| log.lines == 0) {
        Some(("No log", "The input is empty. In a pipe, add `2>&1` to take standard error too."))
    } else {
        let is_table = diagnosis.logs.iter().any(|log| log.is_table);
        is_table.then_some(("No log", "This looks like a table of runs; give it with `--runs`."))
    }
}

pub fn write(diagnosis: &Diagnosis, all: bool, out: &mut dyn Write) -> io::Result<()> {
    let subject = match diagnosis.logs.as_slice() {
        [only] => inert(&only.name).into_owned(),
        logs => count(logs.len(), "log"),
    };
    let lines = count(diagnosis.logs.iter().map(|log| log.lines).sum(), "line");
    writeln!(out, "{BOLD}{subject}{BOLD:#}, {lines}")?;
    let (verdict, label, sentence) = headline(diagnosis);
    let style = verdict.map_or(BOLD, verdict_style);
    writeln!(out, "\n{style}{label}.{style:#} {sentence}")?;

    let page = Page { diagnosis, all };
    if diagnosis.is_unexplained() {
        page.failures(out)?;
    }
    page.causes(out)?;
    page.failed_tests(out)?;
    page.notes(out)?;
    page.next(out)
}

struct Page<'a> {
    diagnosis: &'a Diagnosis,
    all: bool,
}

impl Page<'_> {
    fn causes(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut brief = Vec::new();
        for (index, suspect) in self.diagnosis.causes.iter().enumerate() {
            let is_minor = index >= DETAILED_CAUSES || (index > 0 && suspect.likelihood() == Likelihood::Unlikely);
            if is_minor && !self.all {
                brief.push(suspect);
            } else {
                self.cause(index - brief.len() + 1, suspect, out)?;
            }
        }
        if !brief.is_empty() {
            heading("Less likely", out)?;
        }
        for suspect in brief {
            let against = suspect.snapshot.as_ref().filter(|seen| !seen.holds);
            let reason = against.map(|seen| format!(", but {}", seen.fact)).unwrap_or_default();
            writeln!(out, "{}", paragraph("   ", &format!("{}{reason}", suspect.cause.title)))?;
        }
        Ok(())
    }

    fn cause(&self, number: usize, suspect: &Suspect, out: &mut dyn Write) -> io::Result<()> {
        let cause = suspect.cause;
        let grade = if suspect.only_warnings { "warning" } else { likelihood(suspect) };
        writeln!(out, "\n{BOLD}{number}. {}{BOLD:#}\n   {DIM}{}, {grade}{DIM:#}", cause.title, cause.id)?;
        let shown = if self.all { suspect.evidence.len() } else { suspect.evidence.len().min(SHOWN_LINES) };
        self.lines(&suspect.evidence[..shown], out)?;
        if suspect.lines > shown {
            writeln!(out, "   {DIM}and {}{DIM:#}", count(suspect.lines - shown, "more line"))?;
        }
        if let Some(seen) = &suspect.snapshot {
            let side = if seen.holds { "agrees" } else { "disagrees" };
            writeln!(out, "{}", paragraph("   ", &format!("The snapshot {side}: {}.", seen.fact)))?;
        }
        writeln!(out, "{}\n{}", paragraph("   Fix:   ", &cause.fix), paragraph("   Check: ", &cause.next_check))?;
        for source in suspect.sources.iter().filter(|_| self.all) {
            writeln!(out, "   {DIM}{source}{DIM:#}")?;
        }
        Ok(())
    }

    fn lines(&self, lines: &[Evidence], out: &mut dyn Write) -> io::Result<()> {
        for line in lines {
            let log = if self.diagnosis.logs.len() > 1 { format!("{}:", inert(&line.log)) } else { "line ".into() };
            writeln!(out, "   {DIM}{log}{}:{DIM:#} {}", line.line, inert(&line.text.replace('\t', " ")))?;
        }
        Ok(())
    }

    fn failures(&self, out: &mut dyn Write) -> io::Result<()> {
        let failures = self.diagnosis.failures();
        if !failures.is_empty() {
            heading("First errors", out)?;
        }
        self.lines(first(&failures, SHOWN_TESTS, self.all).0, out)
    }

    fn failed_tests(&self, out: &mut dyn Write) -> io::Result<()> {
        let tests = self.diagnosis.failed_tests();
        if !tests.is_empty() {
            let over = if self.diagnosis.logs.iter().any(|log| log.has_more_failed_tests) { "Over " } else { "" };
            heading(&format!("{over}{}", count(tests.len(), "failed test")), out)?;
        }
        let (shown, rest) = first(&tests, SHOWN_TESTS, self.all);
        for test in shown {
            writeln!(out, "   {}", inert(test))?;
        }
        if rest > 0 { writeln!(out, "   and {} more", grouped(rest)) } else { Ok(()) }
    }

    fn notes(&self, out: &mut dyn Write) -> io::Result<()> {
        if !self.diagnosis.notes.is_empty() {
            heading("Seen where the run or the test passed", out)?;
        }
        for note in &self.diagnosis.notes {
            writeln!(out, "{}", paragraph("   ", &note.cause.title))?;
            self.lines(&note.evidence[..1], out)?;
        }
        Ok(())
    }

    fn alarms(&self, out: &mut dyn Write) -> io::Result<()> {
        let Some(alarms) = self.diagnosis.alarms.as_ref().filter(|alarms| !alarms.is_empty()) else { return Ok(()) };
        heading("Wrong on that machine", out)?;
        for alarm in alarms {
            let text = format!("{}. {}", alarm.message, alarm.consequence.as_deref().unwrap_or_default());
            writeln!(out, "{}", paragraph(" - ", &inert(&text)))?;
        }
        writeln!(
            out,
            "   {DIM}No line of the log points to this. `rocready doctor --snapshot FILE` has the fixes.{DIM:#}"
        )
    }

    fn next(&self, out: &mut dyn Write) -> io::Result<()> {
        let Diagnosis { causes, alarms, status, .. } = self.diagnosis;
        if self.diagnosis.is_unexplained() {
            self.alarms(out)?;
            heading("Capture next", out)?;
            return capture_next(self.diagnosis)
                .iter()
                .try_for_each(|step| writeln!(out, "{}", paragraph(" - ", step)));
        }
        let mut steps = Vec::new();
        let open =
            causes.iter().filter(|suspect| !suspect.only_warnings && suspect.likelihood() != Likelihood::Unlikely);
        if open.count() > 1 && alarms.is_none() {
            steps.push(
                "`--snapshot FILE`, from `rocready doctor --save FILE` on that machine, tells these causes apart",
            );
        }
        if !causes.is_empty() && !self.all {
            steps.push("`--all` shows every cause in full, with its sources");
        }
        if causes.is_empty() && *status == Status::Unknown && lack_of_log(self.diagnosis).is_none() {
            steps.push("If the run did fail or hang, run it again with `AMD_LOG_LEVEL=3`, and add `dmesg`'s output");
        }
        if steps.is_empty() {
            return Ok(());
        }
        writeln!(out, "\n{DIM}{}{DIM:#}", paragraph("", &format!("{}.", steps.join(". "))))
    }
}

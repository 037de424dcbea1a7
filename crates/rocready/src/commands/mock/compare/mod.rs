//! Runs one program on several GPUs, and holds what it printed and wrote on each against the first.

mod difference;
mod files;
mod input;

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{BufReader, Write};
use std::path::PathBuf;
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use regex::bytes::RegexSet;
use rocready_machine::{CANNOT_GO_ON, Machine};
use rocready_report::mock::{Comparison, Difference, Place, Run};

use self::files::Written;
use self::input::{Input, MAX_INPUT_BYTES};
use super::Arguments;
use super::child::{self, Ending, Signals};
use super::session::{Session, Verdict};
use crate::Outcome;
use crate::output::{Output, note};

const STREAMS: [(&str, &str); 2] = [("stdout", "standard output"), ("stderr", "standard error")];

struct Finished {
    run: Run,
    session: Session,
    ending: Ending,
    verdict: Verdict,
    written: Written,
}

pub fn run(machines: Vec<Machine>, arguments: &Arguments) -> Result<Outcome> {
    let ignored = RegexSet::new(&arguments.ignore_lines).context("--ignore-lines needs a regular expression")?;
    let (mut signals, input) = (child::listen()?, Input::new());
    let mut finished: Vec<Finished> = Vec::new();
    for machine in machines {
        finished.last().map_or(Ok(()), |last| last.written.undo())?;
        let one = run_on(machine, arguments, &input, &mut signals)?;
        if one.ending.was_interrupted {
            return Ok(Outcome::Exit(one.ending.code().max(1)));
        }
        ensure!(
            !input.is_cut(),
            "standard input is larger than the limit of {} MiB for --compare; have the program read a file",
            MAX_INPUT_BYTES >> 20
        );
        let messages = fs::read_to_string(one.session.folder().messages()).unwrap_or_default();
        let prefix = format!("rocready mock, on {}: ", one.run.gfx);
        messages.lines().for_each(|line| note(line.replacen("rocready mock: ", &prefix, 1)));
        one.verdict.notes.iter().for_each(|text| note(format_args!("{prefix}{text}")));
        if one.verdict.gave_up {
            return Ok(Outcome::Exit(CANNOT_GO_ON));
        }
        finished.push(one);
    }
    let differences =
        finished[1..].iter().filter_map(|other| first_difference(&finished[0], other, &ignored).transpose());
    let comparison = Comparison {
        differences: differences.collect::<Result<_>>()?,
        runs: finished.iter().map(|one| one.run.clone()).collect(),
        files: finished[0].written.paths().filter(|file| finished[0].written.result(file).is_some()).count(),
    };
    Output::standard().write(|out: &mut dyn Write| rocready_report::mock::text(&comparison, out))?;
    let worst = finished.iter().map(|one| one.verdict.code).max().unwrap_or(0);
    Ok(if comparison.differences.is_empty() { Outcome::Exit(worst) } else { Outcome::GateFailed })
}

fn run_on(machine: Machine, arguments: &Arguments, input: &Input, signals: &mut Signals) -> Result<Finished> {
    let facts = machine.profile().facts();
    let session = Session::new(arguments.orders(machine, None))?;
    fs::create_dir(session.folder().written()).context("cannot keep the written files")?;
    let capture = |(name, _)| File::create(captured(&session, name)).map(Stdio::from).context("cannot keep the output");
    let mut program =
        session.spawn(&arguments.command, [Stdio::piped(), capture(STREAMS[0])?, capture(STREAMS[1])?])?;
    program.stdin.take().into_iter().for_each(|pipe| input.feed(pipe));
    let ending = child::wait(program, signals)?;
    let verdict = session.conclude(ending, true);
    let written = Written::collect(&session.folder().written())?;
    let run =
        Run { gfx: facts.gfx, wave: facts.wave, exit_code: ending.code(), launched_kernel: verdict.launched_kernel };
    Ok(Finished { run, session, ending, verdict, written })
}

fn captured(session: &Session, stream: &str) -> PathBuf {
    session.folder().0.join(stream)
}

fn first_difference(first: &Finished, other: &Finished, ignored: &RegexSet) -> Result<Option<Difference>> {
    let runs = [first.run.clone(), other.run.clone()];
    for (name, stream) in STREAMS {
        let open = |one: &Finished| File::open(captured(&one.session, name)).map(BufReader::new);
        let found = difference::first([open(first)?, open(other)?], ignored).context("cannot read the output")?;
        if let Some(lines) = found {
            return Ok(Some(Difference { runs, place: Place::Line { stream: stream.to_owned(), lines } }));
        }
    }
    let here = std::env::current_dir().unwrap_or_default();
    for file in first.written.paths().chain(other.written.paths()).collect::<BTreeSet<_>>() {
        let name = file.strip_prefix(&here).unwrap_or(file).display().to_string();
        let place = match [first, other].map(|one| one.written.result(file)) {
            [Some(left), Some(right)] => {
                let found = difference::first([File::open(left)?, File::open(right)?].map(BufReader::new), ignored);
                found.with_context(|| format!("cannot read {name}"))?.map(|lines| Place::Line { stream: name, lines })
            }
            // Temporary files elsewhere have another name each time.
            copies if !file.starts_with(&here) || copies[0] == copies[1] => None,
            copies => Some(Place::Missing { file: name, is_written: copies.map(|copy| copy.is_some()) }),
        };
        if let Some(place) = place {
            return Ok(Some(Difference { runs, place }));
        }
    }
    Ok((first.run.exit_code != other.run.exit_code).then_some(Difference { runs, place: Place::ExitCode }))
}

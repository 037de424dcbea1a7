//! From the arguments to the machines, and what is run on them.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::Stdio;

use anyhow::{Context, Result, bail, ensure};
use rocready_knowledge::gpus;
use rocready_machine::{CANNOT_GO_ON, Machine, Profile};

use super::session::{Session, check_runnable, write_topology};
use super::trace::Trace;
use super::{Arguments, child, compare};
use crate::Outcome;
use crate::output::{Destination, note};
use crate::settings::Settings;

const BOTH_WAVE_SIZES: [Profile; 2] = [Profile::Gfx1100, Profile::Gfx942];

pub fn run(arguments: Arguments) -> Result<Outcome> {
    let machine =
        |target| Machine { target, count: arguments.count, memory: arguments.memory, faults: arguments.fault.clone() };
    let machines: Vec<_> = targets(&arguments)?.into_iter().map(machine).collect();
    if arguments.compare {
        ensure!(machines.len() > 1, "--compare needs two GPUs, such as --target gfx1100,gfx942");
        return compare::run(machines, &arguments);
    }
    let Ok([machine]) = <[Machine; 1]>::try_from(machines) else {
        bail!("a machine has one kind of GPU; add --compare to run on each, or use --count for several of one kind");
    };
    // Before an earlier run's trace or topology is replaced.
    arguments.command.iter().take(1).try_for_each(|program| check_runnable(program))?;
    if let Some(trace) = arguments.trace.as_deref().and_then(Destination::new) {
        spare_inputs(&trace, &arguments.command)?;
    }
    if let Some(folder) = &arguments.topology {
        write_topology(&machine, folder).with_context(|| format!("cannot write to {}", folder.display()))?;
        if arguments.command.is_empty() {
            note(format_args!("Next: `rocready doctor --root {}` checks this machine.", folder.display()));
            return Ok(Outcome::Done);
        }
    }
    let create = |path: &Path| Trace::create(path).with_context(|| format!("cannot write {}", path.display()));
    let trace = arguments.trace.as_deref().map(create).transpose()?;
    let mut signals = child::listen()?;
    let path = trace.as_ref().map(|trace| trace.path.clone());
    let session = Session::new(arguments.orders(machine, path))?;
    let program = session.spawn(&arguments.command, [Stdio::inherit(), Stdio::inherit(), Stdio::inherit()])?;
    let verdict = session.conclude(child::wait(program, &mut signals)?, arguments.require_kernel);
    let held_back = std::fs::read_to_string(session.folder().messages()).unwrap_or_default();
    held_back.lines().for_each(note);
    verdict.notes.iter().for_each(|text| note(format_args!("rocready mock: {text}")));
    if let Some(Err(error)) = trace.map(|trace| trace.finish(verdict.code == CANNOT_GO_ON)) {
        note(format_args!("rocready mock: cannot write the trace: {error}"));
        return Ok(Outcome::Exit(CANNOT_GO_ON));
    }
    Ok(Outcome::Exit(verdict.code))
}

/// Which files the program will read is not known. So the trace spares all that its command line may name, even in an
/// option or a shell's script, and the files of the working folder. The program may read an earlier trace as it is renewed.
fn spare_inputs(trace: &Destination, command: &[OsString]) -> Result<()> {
    if trace.holds_earlier_result() {
        return Ok(());
    }
    let parts = command.iter().flat_map(|word| word.as_bytes().split(|byte| b" \t\n=,:;@&|<>()'\"".contains(byte)));
    let words: Vec<&OsStr> = command.iter().map(OsString::as_os_str).chain(parts.map(OsStr::from_bytes)).collect();
    let search_path = std::env::var_os("PATH").unwrap_or_default();
    for folder in std::env::split_paths(&search_path).chain([".".into()]) {
        trace.spare(words.iter().map(|word| folder.join(word)).filter(|file| file.is_file()))?;
    }
    trace.spare(["-", "."])
}

/// In the order given, each once.
fn targets(arguments: &Arguments) -> Result<Vec<Profile>> {
    let mut chosen = Vec::new();
    for name in arguments.target.iter().map(|name| name.trim()).filter(|name| !name.is_empty()) {
        let named = if name.eq_ignore_ascii_case("all") { Profile::TARGETS.to_vec() } else { vec![profile(name)?] };
        for profile in named {
            if !chosen.contains(&profile) {
                chosen.push(profile);
            }
        }
    }
    Ok(match chosen.is_empty() {
        false => chosen,
        true if arguments.compare => BOTH_WAVE_SIZES.to_vec(),
        true => vec![from_settings()?.unwrap_or(Profile::Gfx942)],
    })
}

/// The first of the project's targets that the mock can be.
fn from_settings() -> Result<Option<Profile>> {
    let Ok(folder) = std::env::current_dir() else { return Ok(None) };
    let targets = Settings::find(&folder)?.target;
    let found = targets.iter().flat_map(|list| list.split(',')).find_map(|name| profile(name.trim()).ok());
    if found.is_none() && targets.iter().any(|name| !name.eq_ignore_ascii_case("all")) {
        note("rocready mock: the mock supports none of the targets in the settings, so it acts as a gfx942");
    }
    Ok(found)
}

fn profile(name: &str) -> Result<Profile> {
    let known = Profile::TARGETS.map(|profile| profile.facts().gfx).join(", ");
    let found = gpus::named(name).ok().and_then(|gpu| Profile::named(&gpu.gfx));
    found.with_context(|| format!("the mock cannot be a `{name}`; give one of {known}, or a product such as MI300X"))
}

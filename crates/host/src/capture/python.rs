//! Decides what to ask of an interpreter, and in which order.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use rocready_process::locate;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::probes::{Prober, Step};
use super::root::Root;
use super::{CaptureError, Environment, Interpreter, Options, libraries};
use crate::Snapshot;
use crate::snapshot::{Outcome, Probe, Python, step};

pub fn examine(
    options: &Options,
    environment: &Environment,
    snapshot: &mut Snapshot,
    progress: &dyn Fn(&str),
) -> Result<(), CaptureError> {
    let executable = match &options.python {
        Interpreter::Named(path) => Some(named(path)),
        Interpreter::Default if !snapshot.from_root => ["python3", "python"].into_iter().find_map(locate),
        _ => None,
    };
    let Some(executable) = executable else { return Ok(()) };
    let prober = Prober::new(options.time_limit).map_err(CaptureError::Scratch)?;
    let examiner = Examiner { prober, executable, progress };
    progress("Reading Python and PyTorch");
    let mut python = examiner.inspect(environment);
    if let (Interpreter::Named(path), Some(start)) = (&options.python, python.probes.get(step::START))
        && matches!(start.outcome, Outcome::Failed | Outcome::Passed)
    {
        let cause = format!("it does not run as Python 3.8 or later: {}", start.detail);
        return Err(CaptureError::Python { path: path.clone(), cause });
    }
    if options.probes {
        examiner.probe_gpu(&mut python);
        let installed = snapshot.rocm.installs.iter().find(|install| install.libraries.has_rocprofv3);
        let profiler =
            locate("rocprofv3").or_else(|| installed.map(|install| Path::new(&install.path).join("bin/rocprofv3")));
        let profiler = profiler.filter(|_| !snapshot.from_root);
        snapshot.rocm.rocprofv3 = profiler.map(|profiler| examiner.probe_profiler(&profiler, &python));
    }
    snapshot.python = Some(python);
    Ok(())
}

/// An environment's folder stands for its interpreter.
fn named(path: &Path) -> PathBuf {
    let interpreter = if cfg!(windows) { r"Scripts\python.exe" } else { "bin/python" };
    if path.is_dir() { path.join(interpreter) } else { path.to_owned() }
}

impl Step {
    fn get<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        T::deserialize(self.facts.get(name)?).ok()
    }

    /// A library that gives up may end the process with the status of success.
    fn requiring_its_end(mut self) -> Self {
        if self.probe.outcome == Outcome::Passed && !self.facts.contains_key("finished") {
            self.probe = Probe { outcome: Outcome::Failed, detail: "it ended early, with no error".into() };
        }
        self
    }
}

struct Examiner<'a> {
    prober: Prober,
    executable: PathBuf,
    progress: &'a dyn Fn(&str),
}

impl Examiner<'_> {
    fn run(&self, words: &[OsString]) -> Step {
        let failed = |detail| Step { facts: Default::default(), probe: Probe { outcome: Outcome::Failed, detail } };
        self.prober.run(words).unwrap_or_else(|error| failed(error.to_string()))
    }

    fn step(&self, name: &str) -> Step {
        self.run(&self.prober.words(&self.executable, name)).requiring_its_end()
    }

    fn inspect(&self, environment: &Environment) -> Python {
        let mut words = self.prober.words(&self.executable, "inspect");
        words.extend(environment.keys().filter(|name| name.starts_with("TORCH")).map(OsString::from));
        let found = self.run(&words).requiring_its_end();
        let mut python: Python = serde_json::from_value(Value::Object(found.facts.clone())).unwrap_or_default();
        // The step that it got stuck in is the first whose facts are missing.
        let last = match (&python.version, &python.torch) {
            (None, _) => Some(step::START),
            (_, None) => found.get::<bool>("has_torch").unwrap_or_default().then_some(step::IMPORT),
            _ => Some(step::SETTINGS),
        };
        python.probes.extend(last.map(|name| (name.to_owned(), found.probe.clone())));
        if python.executable.is_empty() {
            python.executable = self.executable.to_string_lossy().into_owned();
        }
        if let (Some(torch), Some(folder)) = (&mut python.torch, found.get::<String>("library_folder")) {
            torch.libraries = libraries::in_folder(&Root::LIVE, &folder, environment);
        }
        if found.get("has_aiter") == Some(true) {
            (self.progress)("Reading AITER");
            python.aiter = Some(self.step("aiter").get("aiter").unwrap_or_default());
        }
        python
    }

    fn probe_gpu(&self, python: &mut Python) {
        let Some(torch) = python.torch.as_mut().filter(|torch| torch.hip.is_some()) else { return };
        (self.progress)("Trying the GPU");
        let found = self.step(step::DEVICES);
        torch.devices = found.get("devices");
        let works = found.probe.outcome == Outcome::Passed;
        python.probes.insert(step::DEVICES.to_owned(), found.probe);
        // Where the simplest kernel fails, each other probe would only fail or hang in the same way.
        let Some(first) = torch.devices.iter().flatten().next().filter(|_| works) else { return };
        let has_aiter = python.aiter.is_some() && step::AITER_GPUS.iter().any(|gfx| first.starts_with(gfx));
        let with_aiter = [step::FP8_ATTENTION, step::AITER_GEMM].into_iter().filter(|_| has_aiter);
        for name in [step::ROCBLAS, step::HIPBLASLT].into_iter().chain(with_aiter) {
            (self.progress)(&format!("Trying {name}"));
            python.probes.insert(name.to_owned(), self.step(name).probe);
        }
    }

    fn probe_profiler(&self, profiler: &Path, python: &Python) -> Probe {
        (self.progress)("Trying rocprofv3");
        // It is the first of the probes that need a working GPU.
        if !python.probes.contains_key(step::ROCBLAS) {
            let probe = self.run(&[profiler.into(), "--help".into()]).probe;
            let detail = "it starts, but there is no PyTorch with a working GPU to trace".into();
            return if probe.outcome == Outcome::Passed { Probe { outcome: Outcome::Skipped, detail } } else { probe };
        }
        let folder = self.prober.path("trace");
        let mut words = vec![profiler.into(), "-d".into(), folder.clone().into()];
        words.extend(["-o", "probe", "--kernel-trace", "--output-format", "csv", "--"].map(OsString::from));
        words.extend(self.prober.words(&self.executable, step::DEVICES));
        let probe = self.run(&words).requiring_its_end().probe;
        if probe.outcome == Outcome::Passed && !has_trace(&folder, 3) {
            return Probe { outcome: Outcome::Failed, detail: "a kernel ran, and it recorded none".into() };
        }
        probe
    }
}

/// Some releases add folders for the host and the process.
fn has_trace(folder: &Path, depth: u8) -> bool {
    std::fs::read_dir(folder).into_iter().flatten().flatten().any(|entry| {
        entry.file_name().to_string_lossy().ends_with("kernel_trace.csv")
            || (depth > 0 && has_trace(&entry.path(), depth - 1))
    })
}

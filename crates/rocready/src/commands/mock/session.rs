//! One run of a program on one mock machine.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, ensure};
use rocready_machine::{CANNOT_GO_ON, Machine, Milestone, Orders, RunFolder, topology, written};
use rocready_process::Scratch;
use rocready_toolchain::Environment;

use super::child::Ending;
use super::library;

/// Marks a folder as one that `--topology` made, and may therefore empty.
const TOPOLOGY_MARK: &str = ".rocready-mock";

pub struct Session {
    orders: Orders,
    folder: RunFolder,
    library: PathBuf,
    /// Locked until the session ends. The library ends any process that outlives it.
    _lifeline: File,
    _temporary: Scratch,
}

/// What rocready exits with, and what it has to say.
pub struct Verdict {
    pub code: u8,
    pub notes: Vec<String>,
    pub launched_kernel: bool,
    pub gave_up: bool,
}

impl Session {
    pub fn new(orders: Orders) -> Result<Self> {
        let temporary = Scratch::new("mock")?;
        let folder = RunFolder(temporary.path().to_owned());
        ensure!(
            !folder.0.as_os_str().as_bytes().iter().any(|byte| b" :;$".contains(byte)),
            "the dynamic loader cannot load from {}; set TMPDIR to a folder without a space, `:`, `;` or `$`",
            folder.0.display()
        );
        let library = library::install(&folder.0.join("lib"))?;
        let prepare = || -> io::Result<File> {
            write_topology(&orders.machine, &folder.root())?;
            rocready_pytorch::write_for_start(&folder.python())?;
            fs::write(folder.orders(), serde_json::to_vec(&orders)?)?;
            let lifeline = File::options().write(true).open(folder.orders())?;
            lifeline.lock().map(|()| lifeline)
        };
        let lifeline = prepare().with_context(|| format!("cannot write to {}", folder.0.display()))?;
        Ok(Self { orders, folder, library, _lifeline: lifeline, _temporary: temporary })
    }

    pub fn folder(&self) -> &RunFolder {
        &self.folder
    }

    /// A preloaded library wins over a runtime's RPATH, and the search path serves those that call `dlopen`.
    pub fn spawn(&self, words: &[OsString], [input, output, errors]: [Stdio; 3]) -> Result<Child> {
        let (program, arguments) = words.split_first().context("name the program to run")?;
        let mut command = Command::new(program);
        command.args(arguments).env(RunFolder::VARIABLE, &self.folder.0);
        command.envs(Environment::find().ok().map(|found| ("ROCREADY_ROCM", found.root)));
        if self.folder.written().exists() {
            command.env(written::VARIABLE, std::env::current_dir().unwrap_or_default());
        }
        command.env("LD_PRELOAD", path_list([inherited("LD_PRELOAD"), Some(self.library.clone().into())]));
        command.env(
            "LD_LIBRARY_PATH",
            path_list([self.library.parent().map(OsString::from), inherited("LD_LIBRARY_PATH")]),
        );
        command.stdin(input).stdout(output).stderr(errors).spawn().with_context(|| cannot_run(program))
    }

    pub fn conclude(&self, ending: Ending, requires_kernel: bool) -> Verdict {
        let recorded = fs::read_to_string(self.folder.milestones()).unwrap_or_default();
        let reached: Vec<Milestone> = recorded.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
        let (launched_kernel, gave_up) =
            (reached.contains(&Milestone::LaunchedKernel), reached.contains(&Milestone::GaveUp));
        let mut notes = Vec::new();
        if !gave_up && !ending.was_interrupted {
            notes.extend((!launched_kernel).then(|| self.why_no_kernel(&reached)));
            notes.extend(self.idle_faults(&reached));
        }
        let lacks_kernel = requires_kernel && !launched_kernel && ending.status.success();
        let found = reached.iter().filter(|milestone| matches!(milestone, Milestone::Found(..))).count();
        if found > 0 {
            notes.push(format!("--check found {found} {}", if found == 1 { "fault" } else { "faults" }));
        }
        let code = if gave_up || lacks_kernel {
            CANNOT_GO_ON
        } else if found > 0 {
            1
        } else {
            ending.code()
        };
        Verdict { code, notes, launched_kernel, gave_up }
    }

    fn why_no_kernel(&self, reached: &[Milestone]) -> String {
        let gfx = self.orders.machine.profile().facts().gfx;
        if self.folder.pytorch().exists() {
            "no kernel of the project's ran on the GPU; PyTorch's own operators run on the CPU here".to_owned()
        } else if !reached.contains(&Milestone::Started) {
            "the program never touched the GPU: it did not start the HSA runtime".to_owned()
        } else if self.orders.machine.faults.is_empty() {
            format!(
                "the program never ran a kernel on the GPU. If it should have, build it with --offload-arch={gfx}; \
                 OpenMP falls back to the host in silence"
            )
        } else {
            format!("the program never ran a kernel on the GPU, a {gfx}")
        }
    }

    /// A test of a failure that did not happen proves nothing.
    fn idle_faults(&self, reached: &[Milestone]) -> impl Iterator<Item = String> {
        let machine = &self.orders.machine;
        machine.faults.iter().filter_map(move |fault| {
            let struck = match fault.is_built_in() {
                true => fault.strikes(machine.count.into()),
                false => reached.contains(&Milestone::Struck(fault.clone())),
            };
            let such = if fault.from.is_some() { "such " } else { "" };
            (!struck).then(|| format!("--fault {fault} never struck: there was no {such}{}", fault.kind.occasion()))
        })
    }
}

/// `root` must be new, empty, or the result of an earlier call: it could be `/`.
pub fn write_topology(machine: &Machine, root: &Path) -> io::Result<()> {
    fs::create_dir_all(root)?;
    if root.join(TOPOLOGY_MARK).exists() {
        for stale in ["sys/class/kfd", "sys/class/drm", "dev/dri"]
            .map(|folder| root.join(folder))
            .iter()
            .filter(|folder| folder.exists())
        {
            fs::remove_dir_all(stale)?;
        }
    } else if fs::read_dir(root)?.next().is_some() {
        return Err(io::Error::other("it has other files in it; name a new folder"));
    }
    fs::write(root.join(TOPOLOGY_MARK), "")?;
    let files: Vec<_> = topology::files(machine).into_iter().map(|(path, text)| (root.join(path), text)).collect();
    let written = files.iter().try_for_each(|(path, text)| {
        fs::create_dir_all(path.parent().unwrap_or(root))?;
        fs::write(path, text)
    });
    // A part of a tree would pass for another machine.
    for (path, _) in files.iter().filter(|_| written.is_err()) {
        let _ = fs::remove_file(path);
        path.ancestors().skip(1).take_while(|&above| above != root).for_each(|above| drop(fs::remove_dir(above)));
    }
    written
}

/// Looks for the program as `exec` will.
pub fn check_runnable(program: &OsStr) -> Result<()> {
    let check = |file: &Path| {
        let found = fs::metadata(file)?;
        let may_run = found.is_file() && found.permissions().mode() & 0o111 != 0;
        if may_run { Ok(()) } else { Err(io::Error::from(io::ErrorKind::PermissionDenied)) }
    };
    let found = if program.as_bytes().contains(&b'/') {
        check(program.as_ref())
    } else {
        let folders = std::env::var_os("PATH").unwrap_or_else(|| "/bin:/usr/bin".into());
        let is_found = std::env::split_paths(&folders).any(|folder| check(&folder.join(program)).is_ok());
        if is_found { Ok(()) } else { Err(io::Error::other("there is no such program on PATH")) }
    };
    found.with_context(|| cannot_run(program))
}

fn inherited(variable: &str) -> Option<OsString> {
    std::env::var_os(variable).filter(|value| !value.is_empty())
}

fn path_list(entries: [Option<OsString>; 2]) -> OsString {
    entries.into_iter().flatten().collect::<Vec<_>>().join(OsStr::new(":"))
}

fn cannot_run(program: &OsStr) -> String {
    let is_here = !program.as_bytes().contains(&b'/') && Path::new(program).is_file();
    let hint =
        if is_here { format!(" (for the one in this folder, write ./{})", program.display()) } else { String::new() };
    format!("cannot run {}{hint}", program.display())
}

//! The library's side of the `rocready mock` command that started the program: orders, messages and milestones.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{LazyLock, Mutex};

use rocready_codeobj::demangled;
use rocready_machine::{CANNOT_GO_ON, Milestone, Orders, RunFolder};

use crate::boundary::process;
use crate::lock;

struct Launcher {
    folder: RunFolder,
    orders: Orders,
}

static LAUNCHER: LazyLock<Launcher> = LazyLock::new(|| {
    connect().unwrap_or_else(|error| {
        let _ = writeln!(io::stderr(), "rocready mock: this library works only under `rocready mock`: {error}");
        process::exit(CANNOT_GO_ON)
    })
});

fn connect() -> io::Result<Launcher> {
    let unset = || io::Error::other(format!("{} is not set", RunFolder::VARIABLE));
    let folder = RunFolder(std::env::var_os(RunFolder::VARIABLE).ok_or_else(unset)?.into());
    let orders = serde_json::from_slice(&fs::read(folder.orders())?)?;
    // The lock comes free when the command ends, however it does. No hung program is left behind then.
    let lifeline = File::open(folder.orders())?;
    std::thread::Builder::new().name("mock lifeline".to_owned()).spawn(move || {
        if lifeline.lock_shared().is_ok() {
            process::exit(CANNOT_GO_ON);
        }
    })?;
    std::panic::set_hook(Box::new(|panic| give_up(format_args!("this is a bug in rocready: it {panic}"))));
    Ok(Launcher { folder, orders })
}

pub fn orders() -> &'static Orders {
    &LAUNCHER.orders
}

/// A number from 1, in the order in which the program's processes ask.
pub fn take_process_number() -> u32 {
    let is_taken = |number: &u32| {
        File::create_new(LAUNCHER.folder.process(*number))
            .is_err_and(|error| error.kind() == io::ErrorKind::AlreadyExists)
    };
    (1..u32::MAX).find(|number| !is_taken(number)).unwrap_or(0)
}

/// Tells the command, once.
pub fn record(milestone: Milestone) {
    static RECORDED: Mutex<Vec<Milestone>> = Mutex::new(Vec::new());
    let mut recorded = lock(&RECORDED);
    if !recorded.contains(&milestone) {
        append(&LAUNCHER.folder.milestones(), &(serde_json::to_string(&milestone).unwrap_or_default() + "\n"));
        recorded.push(milestone);
    }
}

/// Lists a kernel as launched, once.
pub fn record_kernel(symbol: &str) {
    static RECORDED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let mut recorded = lock(&RECORDED);
    if !recorded.contains(symbol) {
        append(&LAUNCHER.folder.kernels(), &inert(demangled(symbol)));
        recorded.insert(symbol.to_owned());
    }
}

/// Gives the report of a fault to a process that has asked for it, and tells whether this one has.
pub fn hand_over(report: &str) -> bool {
    let file = File::options().append(true).open(LAUNCHER.folder.faults(std::process::id()));
    file.and_then(|mut file| file.write_all(inert(report).as_bytes())).is_ok()
}

/// Reports a race or an uninitialized value. Under pytest that fails the test, and any other program goes on.
pub fn report_finding(report: &str) {
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    record(Milestone::Found(std::process::id(), COUNT.fetch_add(1, Relaxed)));
    if LAUNCHER.folder.captures(std::process::id()).exists() {
        hand_over(report);
    }
    say(report);
}

/// A line in which names from the program cannot steer the terminal.
fn inert(message: impl Display) -> String {
    format!("{message}\n").replace(|character: char| character.is_control() && character != '\n', "\u{fffd}")
}

/// Tells the user, after what the program has printed.
pub fn say(message: impl Display) {
    let text = inert(format_args!("rocready mock: {message}"));
    process::flush_output();
    if orders().keeps_messages_apart || LAUNCHER.folder.captures(std::process::id()).exists() {
        append(&LAUNCHER.folder.messages(), &text);
    } else {
        let _ = io::stderr().write_all(text.as_bytes());
    }
}

/// Ends the program, for a reason that lies with the mock.
pub fn give_up(reason: impl Display) -> ! {
    say(reason);
    record(Milestone::GaveUp);
    process::exit(CANNOT_GO_ON)
}

pub fn spawn(name: &str, work: impl FnOnce() + Send + 'static) {
    // Clients' callbacks run on these threads, and expect the stack of a C thread.
    let thread = std::thread::Builder::new().name(name.to_owned()).stack_size(8 << 20);
    if let Err(error) = thread.spawn(work) {
        give_up(format_args!("cannot start a thread: {error}"));
    }
}

/// If the folder cannot be written, the command is gone or the disk is full, and there is no one to tell.
fn append(path: &Path, text: &str) {
    let _ = File::options().append(true).create(true).open(path).and_then(|mut file| file.write_all(text.as_bytes()));
}

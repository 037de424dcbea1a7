//! The process that the library is loaded into.

use std::fs::File;
use std::os::fd::BorrowedFd;
use std::{env, io};

use rocready_machine::RunFolder;

unsafe extern "C" {
    static stdout: *mut libc::FILE;
    fn ftrylockfile(file: *mut libc::FILE) -> libc::c_int;
    fn funlockfile(file: *mut libc::FILE);
}

/// Runs after the exit handlers and the destructors of the runtimes, which depend on this library.
#[used]
#[unsafe(link_section = ".fini_array")]
static AT_EXIT: extern "C" fn() = crate::runtime::at_exit;

/// Runs before Python reads its environment. `PYTHONPATH=src pytest` would undo a variable that only the command had set.
#[used]
#[unsafe(link_section = ".init_array")]
static AT_START: extern "C" fn() = add_to_python_path;

pub fn is_python() -> bool {
    // SAFETY: the name is a C string.
    unsafe { !libc::dlsym(libc::RTLD_DEFAULT, c"Py_Initialize".as_ptr()).is_null() }
}

extern "C" fn add_to_python_path() {
    let Some(folder) = env::var_os(RunFolder::VARIABLE).filter(|_| is_python()) else { return };
    let (ours, given) = (RunFolder(folder.into()).python(), env::var_os("PYTHONPATH").filter(|it| !it.is_empty()));
    let others = given.iter().flat_map(env::split_paths).filter(|other| *other != ours);
    if let Ok(path) = env::join_paths([ours.clone()].into_iter().chain(others)) {
        // SAFETY: a preloaded library starts before the program has a second thread.
        unsafe { env::set_var("PYTHONPATH", path) };
    }
}

/// Ends the process at once. Exit handlers would wait for a GPU that has stopped.
pub fn exit(code: u8) -> ! {
    // SAFETY: it has no precondition.
    unsafe { libc::_exit(code.into()) }
}

/// Writes out what the program has printed so far, unless another thread is printing.
pub fn flush_output() {
    // SAFETY: the C library's own stream, used under its lock.
    unsafe {
        if ftrylockfile(stdout) == 0 {
            libc::fflush(stdout);
            funlockfile(stdout);
        }
    }
}

/// The clock that HIP compares a GPU's timestamps with.
pub fn nanoseconds() -> u64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `time` is valid for writing.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut time) };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}

/// The open file that a client passed.
pub fn duplicate(descriptor: i32) -> io::Result<File> {
    if descriptor < 0 {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    // SAFETY: it is borrowed only for the call that duplicates it, which fails if it is not open.
    Ok(unsafe { BorrowedFd::borrow_raw(descriptor) }.try_clone_to_owned()?.into())
}

//! Replaces the C library's functions that take a path, so that tools which look for the driver find the mock's files,
//! and `--compare` learns which files are written.

use std::ffi::{CStr, CString, OsStr, c_char, c_int, c_uint, c_void};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::sync::atomic::{AtomicPtr, Ordering};

use rocready_machine::{RunFolder, topology};

use crate::written;

type Path = *const c_char;
type Opaque = *mut c_void;

/// Defines each function as the C library's, with the argument that is named after it passed through a rewrite, which
/// may be told more.
/// `open` takes its mode as a variable argument, which 64-bit Linux passes like a fixed one.
macro_rules! interpose {
    ($([$($name:ident)+] $arguments:tt -> $result:ty, $rewrite:ident $given:tt;)*) => {
        $($(interpose!(@one $name $arguments -> $result, $rewrite $given);)+)*
    };
    (@one $name:ident($($argument:ident: $type:ty),*) -> $result:ty, $rewrite:ident($text:ident $(, $more:expr)*)) => {
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($argument: $type),*) -> $result {
            static NEXT: AtomicPtr<c_void> = AtomicPtr::new(std::ptr::null_mut());
            let next = next_definition(&NEXT, concat!(stringify!($name), "\0"));
            // SAFETY: the caller gave a C string or null.
            let rewritten = (!$text.is_null()).then(|| $rewrite(unsafe { CStr::from_ptr($text) } $(, $more)*)).flatten();
            let $text = rewritten.as_deref().map_or($text, CStr::as_ptr);
            // SAFETY: the C library's function of this name has this signature, and gets its caller's arguments.
            unsafe { std::mem::transmute::<Opaque, unsafe extern "C" fn($($type),*) -> $result>(next)($($argument),*) }
        }
    };
}

interpose! {
    [open open64] (path: Path, flags: c_int, mode: c_uint) -> c_int, opened(path, libc::AT_FDCWD, writes(flags));
    [openat openat64] (folder: c_int, path: Path, flags: c_int, mode: c_uint) -> c_int, opened(path, folder, writes(flags));
    [__open_2 __open64_2] (path: Path, flags: c_int) -> c_int, opened(path, libc::AT_FDCWD, writes(flags));
    [creat creat64] (path: Path, mode: c_uint) -> c_int, opened(path, libc::AT_FDCWD, true);
    [rename] (from: Path, path: Path) -> c_int, opened(path, libc::AT_FDCWD, true);
    [renameat] (origin: c_int, from: Path, folder: c_int, path: Path) -> c_int, opened(path, folder, true);
    [renameat2] (origin: c_int, from: Path, folder: c_int, path: Path, flags: c_uint) -> c_int, opened(path, folder, true);
    [freopen freopen64] (path: Path, mode: Path, stream: Opaque) -> Opaque, opened(path, libc::AT_FDCWD, mode_writes(mode));
    [access euidaccess] (path: Path, flags: c_int) -> c_int, relocated(path);
    [faccessat] (folder: c_int, path: Path, mode: c_int, flags: c_int) -> c_int, relocated(path);
    [fopen fopen64] (path: Path, mode: Path) -> Opaque, opened(path, libc::AT_FDCWD, mode_writes(mode));
    [opendir] (path: Path) -> Opaque, relocated(path);
    [stat stat64 lstat lstat64] (path: Path, status: Opaque) -> c_int, relocated(path);
    [fstatat fstatat64] (folder: c_int, path: Path, status: Opaque, flags: c_int) -> c_int, relocated(path);
    [statx] (folder: c_int, path: Path, flags: c_int, mask: c_uint, status: Opaque) -> c_int, relocated(path);
    [popen] (command: Path, mode: Path) -> Opaque, without_lsmod(command);
}

fn next_definition(cache: &AtomicPtr<c_void>, name: &'static str) -> Opaque {
    let mut next = cache.load(Ordering::Relaxed);
    if next.is_null() {
        // SAFETY: the name ends with a NUL.
        next = unsafe { libc::dlsym(libc::RTLD_NEXT, name.as_ptr().cast()) };
        assert!(!next.is_null(), "the C library lacks {name}");
        cache.store(next, Ordering::Relaxed);
    }
    next
}

fn writes(flags: c_int) -> bool {
    flags & libc::O_ACCMODE != libc::O_RDONLY
}

fn mode_writes(mode: Path) -> bool {
    // SAFETY: the caller of `fopen` gave a C string.
    !mode.is_null() && unsafe { CStr::from_ptr(mode) }.to_bytes().iter().any(|letter| b"wa+".contains(letter))
}

fn opened(path: &CStr, folder: c_int, writes: bool) -> Option<CString> {
    if writes {
        written::note(OsStr::from_bytes(path.to_bytes()).as_ref(), (folder != libc::AT_FDCWD).then_some(folder));
    }
    relocated(path)
}

fn relocated(path: &CStr) -> Option<CString> {
    let (place, rest) = topology::relocated(path.to_bytes())?;
    let root = RunFolder(std::env::var_os(RunFolder::VARIABLE)?.into()).root();
    CString::new([&root.join(place).into_os_string().into_vec(), rest].concat()).ok()
}

/// rocminfo asks in this way whether the driver is loaded.
fn without_lsmod(command: &CStr) -> Option<CString> {
    (command == c"lsmod | grep amdgpu").then(|| c"echo amdgpu".to_owned())
}

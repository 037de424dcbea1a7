//! Where in the host program something was allocated or freed.

use std::backtrace::Backtrace;
use std::sync::{Arc, LazyLock};

use crate::boundary::process;

/// Source files that are not the program's: runtime headers, the C and C++ libraries, and Rust's.
const FOREIGN: [&str; 7] =
    ["/include/hip/", "/include/c++/", "/sysdeps/", "/csu/", "/nptl/", "/rustc/", "/crates/mock/"];

/// Taking one is cheap. Debug information is read only for a report.
#[derive(Clone, Debug)]
pub struct CallSite(Arc<Backtrace>);

impl CallSite {
    pub fn here() -> Self {
        // There the native stack names the interpreter's own source, and not the user's.
        static IS_PYTHON: LazyLock<bool> = LazyLock::new(process::is_python);
        if *IS_PYTHON { Self::unknown() } else { Self(Arc::new(Backtrace::force_capture())) }
    }

    pub fn unknown() -> Self {
        Self(Arc::new(Backtrace::disabled()))
    }

    /// `path:line:column`, if the program has debug information.
    pub fn source_line(&self) -> Option<String> {
        first_own_line(&self.0.to_string()).map(str::to_owned)
    }
}

fn first_own_line(backtrace: &str) -> Option<&str> {
    let mut places = backtrace.lines().filter_map(|line| line.trim_start().strip_prefix("at "));
    places.find(|place| !FOREIGN.iter().any(|folder| place.contains(folder)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_in_the_runtimes_headers_are_passed_over() {
        let backtrace = "   0: <unknown>
   1: hipMalloc<int>
             at /usr/include/hip/hip_runtime_api.h:90:10
   2: main
             at ./fill.hip:15:3";
        assert_eq!(first_own_line(backtrace), Some("./fill.hip:15:3"));
        assert_eq!(first_own_line("   0: main\n   1: start\n   at ../csu/libc-start.c:360:3"), None);
    }
}

//! The commands that a report suggests next, aimed at the project that it is about.

use std::io::{self, Write};

use crate::terminal::inert;

/// What the user typed to choose a project.
#[derive(Clone, Debug, Default)]
pub struct Invocation {
    /// `None` for a URL, since the commands that follow a scan need a clone.
    pub path: Option<String>,
    /// Flags that `scan`, `fix` and `verify` all take, each with its value.
    pub flags: Vec<(&'static str, String)>,
}

impl Invocation {
    /// `rocready WORDS` for the same project, in backquotes, as a shell takes it.
    pub(crate) fn command(&self, words: &str) -> String {
        let path = match self.path.as_deref() {
            None | Some(".") => String::new(),
            Some(path) if path.starts_with('-') => format!(" ./{}", quoted(path)),
            Some(path) => format!(" {}", quoted(path)),
        };
        let flag = |(name, value): &(&str, String)| {
            format!(" {name}{}{}", if value.starts_with('-') { '=' } else { ' ' }, quoted(value))
        };
        format!("`rocready {words}{path}{}`", self.flags.iter().map(flag).collect::<String>())
    }
}

/// The words of the command that runs a project's tests on the mock, if it has kernels of its own to run there.
pub(crate) fn run_tests(cpp_kernels: usize, uses_triton: bool, has_python: bool) -> Option<&'static str> {
    (cpp_kernels > 0 || uses_triton).then_some(if has_python {
        "verify --run 'pytest'"
    } else {
        "verify --run COMMAND"
    })
}

/// A step a line. None is wrapped, since the first half of a command would act on the current folder.
pub(crate) fn write_next(steps: &[String], out: &mut dyn Write) -> io::Result<()> {
    let steps: Vec<_> = steps.iter().map(|step| inert(step)).collect();
    writeln!(out, "\nNext: {}", steps.join("\n      "))
}

fn quoted(word: &str) -> String {
    let is_plain = !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "_-./,:+@".contains(c));
    if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

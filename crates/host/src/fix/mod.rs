//! Fixes as steps, and the steps as text that is safe to paste, whatever a snapshot holds.

mod block;

pub use block::block;
use serde_json::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Shell,
    Python,
}

impl Language {
    pub fn name(self) -> &'static str {
        match self {
            Self::Shell => "shell",
            Self::Python => "python",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    /// What only a person can do.
    Note(String),
    /// A command, in which all that came from the machine is [`quoted`].
    Run(String),
    Export(String, String),
    Unset(String),
    /// Gives one of PyTorch's settings, by its full name, a value.
    Assign(&'static str, Value),
}

pub(crate) fn note(text: impl Into<String>) -> Step {
    Step::Note(text.into())
}

pub(crate) fn run(command: impl Into<String>) -> Step {
    Step::Run(command.into())
}

pub(crate) fn export(name: &str, value: impl Into<String>) -> Step {
    Step::Export(name.to_owned(), value.into())
}

pub(crate) fn unset(name: &str) -> Step {
    Step::Unset(name.to_owned())
}

/// Whether [`block`] would carry out any of the steps.
pub fn is_automatic(steps: &[Step]) -> bool {
    steps.iter().any(|step| matches!(step, Step::Export(..) | Step::Unset(_) | Step::Assign(..)))
}

/// One word for a shell. The `~` and `$USER` that stand for a user's name still expand, and nothing else does.
pub(crate) fn quoted(text: &str) -> String {
    let piece = |piece: &str| {
        let is_plain = piece.chars().all(|c| c.is_ascii_alphanumeric() || "_-+.,:/=@".contains(c));
        if is_plain { piece.to_owned() } else { format!("'{}'", piece.replace('\'', r"'\''")) }
    };
    let (home, rest) = text.strip_prefix("~/").map_or(("", text), |rest| ("~/", rest));
    let word = home.to_owned() + &rest.split("$USER").map(piece).collect::<Vec<_>>().join("\"$USER\"");
    if word.is_empty() { "''".to_owned() } else { word }
}

/// One check's steps, in Python if a shell has nothing to do in them.
pub(crate) fn written(steps: &[Step]) -> (Language, Option<String>) {
    let assigns = |step: &Step| matches!(step, Step::Assign(..));
    if steps.iter().any(assigns) && steps.iter().all(|step| assigns(step) || matches!(step, Step::Note(_))) {
        let lines = steps.iter().flat_map(|step| step.import().into_iter().chain([step.python()]));
        return (Language::Python, Some(lines.collect::<Vec<_>>().join("\n")));
    }
    let lines: Vec<_> = steps.iter().filter(|step| !assigns(step)).map(Step::shell).collect();
    (Language::Shell, (!lines.is_empty()).then(|| lines.join("\n")))
}

impl Step {
    fn shell(&self) -> String {
        one_line(&match self {
            Self::Note(text) => format!("# {text}"),
            Self::Run(command) => command.clone(),
            Self::Export(name, value) => format!("export {}={}", quoted(name), quoted(value)),
            Self::Unset(name) => format!("unset {}", quoted(name)),
            Self::Assign(..) => format!("# In Python: {}", self.python()),
        })
    }

    fn python(&self) -> String {
        let text = |text: &str| Value::from(text).to_string();
        one_line(&match self {
            Self::Note(text) => format!("# {text}"),
            Self::Run(command) => format!("# In a shell: {command}"),
            Self::Export(name, value) => format!("os.environ[{}] = {}", text(name), text(value)),
            Self::Unset(name) => format!("os.environ.pop({}, None)", text(name)),
            Self::Assign(name, value) => format!("{name} = {}", literal(value)),
        })
    }

    fn import(&self) -> Option<String> {
        let Self::Assign(name, _) = self else { return None };
        Some(
            name.split_once(".config.")
                .map_or("import torch".to_owned(), |(package, _)| format!("import {package}.config")),
        )
    }
}

/// A setting's value as Python writes it.
pub(crate) fn literal(value: &Value) -> String {
    match value {
        Value::Bool(true) => "True".to_owned(),
        Value::Bool(false) => "False".to_owned(),
        Value::Number(_) | Value::String(_) => value.to_string(),
        _ => "None".to_owned(),
    }
}

/// A line break would end a comment, and a terminal acts on other control characters as they are pasted.
fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

#[cfg(all(test, unix))]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..ProptestConfig::default() })]

        #[test]
        fn a_shell_reads_any_text_back_as_one_word(text in r#"(~/)?([a'"`$;|&()* \\#!{}\n]|\$USER){0,10}"#) {
            let steps = [note(&text), export("WORD", &text), run(r#"printf %s "$WORD""#)];
            let mut shell = std::process::Command::new("/bin/sh");
            shell.args(["-c", &written(&steps).1.unwrap()]).env("USER", "a b").env("HOME", "/h");
            let output = shell.output().unwrap();
            let expanded = text.replace("~/", "/h/").replace("$USER", "a b").replace('\n', " ");
            prop_assert_eq!((String::from_utf8(output.stdout).unwrap(), output.stderr), (expanded, Vec::new()));
        }
    }
}

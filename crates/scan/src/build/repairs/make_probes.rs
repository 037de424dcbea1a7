//! The lines of a Makefile that ask the machine about NVIDIA's tools and GPUs.

use rocready_core::Span;

/// The name and the value on a line that may set a variable.
pub fn assignment(line: &str) -> Option<(&str, &str)> {
    line.split_once('=').map(|(name, value)| (name.trim_matches([':', '?', ' ', '\t']), value.trim()))
}

/// A word as it stands, and with each value that the Makefile gives to the variable at its end.
pub fn expansions<'a>(word: &'a str, makefile: &'a str) -> impl Iterator<Item = String> + 'a {
    let reference = word.split_once('$').map(|(start, name)| (start, name.trim_matches(['(', ')', '{', '}'])));
    let expanded = reference.into_iter().flat_map(move |(start, name)| {
        let values = makefile.lines().filter_map(assignment).filter(move |(variable, _)| *variable == name);
        values.map(move |(_, value)| [start, value].concat())
    });
    std::iter::once(word.to_owned()).chain(expanded)
}

/// Whether the Makefile learns something from nvcc or from where it is, which hipcc would answer differently.
pub fn asks_nvcc(line: &str) -> bool {
    let names_nvcc = |text: &str| text.contains("nvcc") || text.contains("(NVCC)");
    let is_asked = |call: &&str| line.find(call).is_some_and(|at| names_nvcc(&line[at..]));
    !line.starts_with('\t')
        && names_nvcc(line)
        && ["$(shell", "$(dir", "$(realpath", "$(wildcard", "`"].iter().any(is_asked)
}

/// The look for nvcc in a line such as `NVCC := $(shell which nvcc 2>/dev/null)`, which sets a variable to nothing else.
pub fn looked_up_nvcc(line: &str) -> Option<&str> {
    let value = line.split_once('=').filter(|_| !line.starts_with('\t'))?.1.trim();
    let command = value.strip_prefix("$(shell ")?.strip_suffix(')')?;
    let words: Vec<&str> = command.split("2>").next()?.split_whitespace().collect();
    matches!(words[..], ["which", "nvcc"] | ["command", "-v", "nvcc"]).then_some(value)
}

/// Whether a line asks nvidia-smi for a value that goes nowhere but into nvcc's `sm_` and `compute_` flags.
pub fn only_picks_architecture(line: &str, makefile: &str) -> bool {
    let Some((name, _)) = assignment(line).filter(|(_, value)| value.starts_with("$(shell nvidia-smi")) else {
        return false;
    };
    let is_read_in_flag = |(at, _): (usize, &str)| {
        let before = makefile[..at].strip_suffix(['(', '{']).and_then(|before| before.strip_suffix('$'));
        before.is_some_and(|before| before.ends_with("sm_") || before.ends_with("compute_"))
    };
    let is_elsewhere = |&(at, _): &(usize, &str)| !Span::of_slice(makefile, line).range().contains(&at);
    let is_whole =
        |&(at, _): &(usize, &str)| !makefile[at + name.len()..].starts_with(|c: char| c == '_' || c.is_alphanumeric());
    makefile.match_indices(name).filter(is_elsewhere).filter(is_whole).all(is_read_in_flag)
}

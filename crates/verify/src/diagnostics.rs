//! Reads the errors out of what clang and lld print.

/// A file as the compiler names it, and a line in it.
pub type Location = (String, u32);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diagnostic {
    pub message: String,
    /// Where it is, then the instantiations and calls that led there, then the includes, innermost first.
    pub trail: Vec<Location>,
    pub is_in_assembly: bool,
}

impl Diagnostic {
    /// The path in `'x.h' file not found`, or in GCC's words for that.
    pub fn missing_header(&self) -> Option<&str> {
        let of_clang = || Some(self.message.strip_prefix('\'')?.split_once("' file not found")?.0);
        of_clang().or(self.message.strip_suffix(": No such file or directory"))
    }

    /// The symbol that the device linker could not find, as C++ spells it.
    pub fn undefined_symbol(&self) -> Option<&str> {
        Some(self.message.strip_prefix("undefined ")?.split_once("symbol: ")?.1)
    }
}

pub fn parse(output: &str) -> Vec<Diagnostic> {
    let mut errors: Vec<(Diagnostic, Vec<Location>)> = Vec::new();
    // clang prints the chain of includes only when it differs from the last one.
    let (mut includes, mut is_new_chain) = (Vec::new(), true);
    for line in output.lines() {
        if let Some(place) = line.strip_prefix("In file included from ") {
            if std::mem::take(&mut is_new_chain) {
                includes.clear();
            }
            includes.extend(location(place.trim_end_matches(':')));
            continue;
        }
        is_new_chain = true;
        let Some((place, is_error, message)) = split(line) else { continue };
        if is_error {
            let message = message.trim_start_matches("<unknown>:0:0: ").to_owned();
            let (trail, is_in_assembly) = (location(place).into_iter().collect(), line.contains("<inline asm>"));
            errors.push((Diagnostic { message, trail, is_in_assembly }, includes.clone()));
        } else if let Some((error, _)) = errors.last_mut() {
            error.is_in_assembly |= place.starts_with("<inline asm>");
            if ["requested here", "required here", "called by"].iter().any(|mark| message.contains(mark)) {
                error.trail.extend(location(place));
            }
        }
    }
    // The driver's summaries say something only where nothing else was said.
    let is_summary = |error: &Diagnostic| {
        ["command failed", "too many errors", "cannot compile inline asm"]
            .iter()
            .any(|mark| error.message.contains(mark))
    };
    let has_others = errors.iter().any(|(error, _)| !is_summary(error));
    errors.retain(|(error, _)| !(has_others && is_summary(error)));
    let whole = |(mut error, includes): (Diagnostic, Vec<Location>)| {
        if !error.trail.is_empty() {
            error.trail.extend(includes.into_iter().rev());
        }
        error
    };
    errors.into_iter().map(whole).collect()
}

/// The place, whether it is an error or a note, and the message.
fn split(line: &str) -> Option<(&str, bool, &str)> {
    let labels = ["fatal error: ", "error: ", "LLVM ERROR: ", "note: "];
    let starts = |label: &'static str| {
        let mut found = line.match_indices(label).map(|(at, _)| at);
        Some((found.find(|&at| at == 0 || line[..at].ends_with(": "))?, label))
    };
    let (at, label) = labels.into_iter().filter_map(starts).min()?;
    Some((line[..at].trim_end_matches(": "), label != "note: ", &line[at + label.len()..]))
}

/// `path:line` or `path:line:column`.
fn location(place: &str) -> Option<Location> {
    fn number_off(text: &str) -> Option<(&str, u32)> {
        text.rsplit_once(':').and_then(|(rest, number)| Some((rest, number.parse().ok()?)))
    }
    let last = number_off(place)?;
    let (path, line) = number_off(last.0).unwrap_or(last);
    (line > 0).then(|| (path.to_owned(), line))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn an_error_in_a_library_leads_back_to_the_user() {
        let output = "In file included from /p/a.cu:1:\nIn file included from /p/b: c.h:2:\n\
            /lib/x.h:30:4: error: no member named 'y': note: z\n/lib/x.h:9:1: note: candidate function\n\
            /p/a.cu:7:3: note: in instantiation of 'f<int>' requested here\n\
            ld.lld: error: undefined hidden symbol: g(int)\nclang++: error: amdgcn-link command failed with exit code 1\n";
        let [first, second] = &parse(output)[..] else { panic!("{:?}", parse(output)) };
        assert_eq!(first.message, "no member named 'y': note: z");
        let trail = [("/lib/x.h", 30), ("/p/a.cu", 7), ("/p/b: c.h", 2), ("/p/a.cu", 1)];
        assert_eq!(first.trail, trail.map(|(path, line)| (path.to_owned(), line)));
        assert_eq!((second.undefined_symbol(), second.trail.len()), (Some("g(int)"), 0));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn an_error_is_found_after_any_noise(noise in "(error: |note: |[a:é0-9 \n]){0,30}", path in "/[a-zé ]{1,9}", line in 1..9999u32) {
            let last = parse(&format!("{noise}\n{path}:{line}:5: fatal error: 'x.h' file not found")).pop().unwrap();
            prop_assert_eq!((last.missing_header(), &last.trail[0]), (Some("x.h"), &(path, line)));
        }
    }
}

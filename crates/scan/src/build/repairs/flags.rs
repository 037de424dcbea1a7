//! Turns options for nvcc into options for HIP's compiler, in the text of a CMake command or a Makefile's line.

use rocready_core::{Edit, Span, lists};

use super::{libraries, spellings};
use crate::build::rules::nvcc_flag;

/// Flags whose value may be the next word.
const WITH_VALUE: &str = "gencode generate-code gpu-architecture gpu-code arch code Xcompiler compiler-options maxrregcount \
                          rdc relocatable-device-code fmad ftz Xptxas ptxas-options Xcudafe Xfatbin Xnvlink nvlink-options \
                          Xarchive diag-suppress diag-warn diag-error ccbin compiler-bindir prec-div prec-sqrt default-stream \
                          cudart static-global-template-stub device-entity-has-hidden-visibility compress-mode \
                          split-compile linker-options threads t keep-dir x Werror Xlinker std odir output-directory cudadevrt dopt";
/// These make something other than an object or a program, which the rest of the build goes on to use.
const OTHER_OUTPUTS: &str = "dlink device-link cubin ptx fatbin lib run odir output-directory cudalib";
/// The values of nvcc's `-Werror`, which in other compilers has none of these.
const WARNING_KINDS: [&str; 5] = ["all-warnings", "cross-execution", "reorder,", "default-stream", "ext-lambda"];
const QUOTES: [&str; 3] = ["\\\"", "\"", "'"];

pub struct Options<'a> {
    pub text: &'a str,
    /// Whether the text is known to go to nvcc.
    pub for_nvcc: bool,
    /// What parts two options at an offset.
    pub separator: &'a dyn Fn(usize) -> &'static str,
}

/// One flag with its value. The span takes in their own quotes.
struct Flag<'a> {
    span: Span,
    name: &'a str,
    value: &'a str,
}

impl<'a> Options<'a> {
    /// `None` where a flag cannot be had on ROCm and cannot be left out.
    pub fn edits(&self) -> Option<Vec<Edit>> {
        let words = self.words();
        let for_nvcc = self.for_nvcc || words.iter().any(|word| nvcc_flag::is_flag(word.text(self.text), false));
        let (mut edits, mut done) = (Vec::new(), 0);
        for word in words {
            let written = word.text(self.text);
            if word.start < done || written.starts_with("-D") {
                continue;
            }
            if let Some(twin) = libraries::twin(written).filter(|_| written.starts_with("-l")) {
                edits.push(Edit::replace(word, format!("-l{}", twin.library)));
            } else if let Some(flag) = self.flag(word).filter(|flag| flag.is_of_nvcc(written, for_nvcc)) {
                let new = flag.translated((self.separator)(word.start as usize))?;
                let span = if new.is_empty() { self.with_gap(flag.span, done) } else { flag.span };
                done = span.end;
                edits.push(Edit::replace(span, new));
            }
        }
        Some(edits)
    }

    /// Each option that names a C++ standard, with its value.
    pub fn standards(&self) -> Vec<(Span, &'a str)> {
        let flags = self.words().into_iter().filter_map(|word| Some((word, self.flag(word)?)));
        let standards = flags.filter(|(_, flag)| flag.name == "std");
        standards
            .map(|(word, flag)| (if word.text(self.text).contains('=') { word } else { flag.span }, flag.value))
            .collect()
    }

    /// Each word that starts like a flag, or like the value of `-gencode`.
    pub fn words(&self) -> Vec<Span> {
        let (bytes, mut found, mut at) = (self.text.as_bytes(), Vec::new(), 0);
        while at < bytes.len() {
            let starts_word = at == 0 || bytes[at - 1].is_ascii_whitespace() || b"\"';:,(=".contains(&bytes[at - 1]);
            if starts_word && (bytes[at] == b'-' || bytes[at..].starts_with(b"arch=compute_")) {
                found.push(Span::new(at, self.word_end(at)));
            }
            at = found.last().map_or(0, |word| word.end as usize).max(at + 1);
        }
        found
    }

    fn word_end(&self, start: usize) -> usize {
        let (bytes, mut depth, mut at) = (self.text.as_bytes(), 0_u32, start);
        while let Some(&byte) = bytes.get(at) {
            let quote = QUOTES.iter().find(|quote| bytes[at..].starts_with(quote.as_bytes()));
            match (byte, quote) {
                (b'(' | b'{' | b'<', _) if depth > 0 || bytes[..at].ends_with(b"$") => depth += 1,
                (b')' | b'}' | b'>', _) if depth > 0 => depth -= 1,
                _ if depth > 0 => {}
                (_, Some(quote)) => {
                    let opens = at == start || bytes[at - 1] == b'=';
                    let length = opens.then(|| self.text[at + quote.len()..].find(quote)).flatten();
                    return length.map_or(at, |length| at + length + 2 * quote.len());
                }
                _ if byte.is_ascii_whitespace() || b";>)".contains(&byte) || bytes[at..].starts_with(b"\\\n") => break,
                _ => {}
            }
            at += 1;
        }
        at
    }

    fn flag(&self, word: Span) -> Option<Flag<'a>> {
        let written = word.text(self.text).trim_start_matches('-');
        let (name, value) = written.split_once('=').unwrap_or((written, ""));
        let span = self.with_quotes(word);
        if name != written || !lists(WITH_VALUE, name) && !spellings::takes_value(name) {
            return Some(Flag { span, name, value: unquoted(value) });
        }
        let rest = self.text.get(span.end as usize..)?;
        let is_gap = |&(at, c): &(usize, char)| " \t\n;".contains(c) || rest[at..].starts_with("\\\n");
        let gap = rest.char_indices().take_while(is_gap).count();
        let start = span.end as usize + gap;
        // In `$(addprefix -Xcompiler ,...)` the values come later.
        if gap == 0 || self.text[start..].starts_with(',') {
            return Some(Flag { span, name, value: "" });
        }
        let value = Span::new(start, self.word_end(start));
        Some(Flag { span: span.to(value), name, value: unquoted(value.text(self.text)) })
    }

    fn with_quotes(&self, word: Span) -> Span {
        let (before, after) = (&self.text[..word.start as usize], &self.text[word.end as usize..]);
        let is_alone = before.ends_with('"') && !before.ends_with("\\\"") && after.starts_with('"');
        if is_alone { Span { start: word.start - 1, end: word.end + 1 } } else { word }
    }

    /// With the blanks or the line break before it, or if it comes first, after it.
    fn with_gap(&self, span: Span, done: u32) -> Span {
        let before = &self.text[done.min(span.start) as usize..span.start as usize];
        let kept = before.trim_end_matches([' ', '\t', ';']);
        let previous_line =
            kept.strip_suffix('\n').filter(|line| !line.rsplit('\n').next().unwrap_or("").contains('#'));
        let kept = previous_line.map_or(kept, |line| line.trim_end_matches('\\').trim_end());
        let after = &self.text[span.end as usize..];
        // Make's functions need the blank after their name.
        if kept.len() < before.len() && !after.trim_start().starts_with(',') {
            return Span { start: span.start - (before.len() - kept.len()) as u32, ..span };
        }
        Span { end: span.end + (after.len() - after.trim_start_matches([' ', ';']).len()) as u32, ..span }
    }
}

fn unquoted(value: &str) -> &str {
    QUOTES.iter().find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(value)
}

impl Flag<'_> {
    fn is_of_nvcc(&self, written: &str, for_nvcc: bool) -> bool {
        let is_count = self.value.starts_with(|c: char| c.is_ascii_digit() || c == '$');
        match self.name {
            "x" => self.value == "cu",
            "Werror" => WARNING_KINDS.iter().any(|kind| self.value.starts_with(kind)),
            "threads" => is_count,
            "t" => is_count && for_nvcc,
            "arch" | "code" => for_nvcc || self.value.starts_with("sm_") || self.value.starts_with("compute_"),
            "Wno-deprecated-gpu-targets" => true,
            "Xlinker" => for_nvcc && (self.value.contains(',') || written.contains('=')),
            "cudadevrt" | "dopt" => true,
            name if for_nvcc && name.strip_prefix('t').is_some_and(|count| count.parse::<u32>().is_ok()) => true,
            "mp" => self.value.is_empty(),
            name if spellings::is_of_nvhpc(name) => true,
            name if for_nvcc && (lists(OTHER_OUTPUTS, name) || spellings::usual(name, self.value, " ").is_some()) => {
                true
            }
            _ => nvcc_flag::is_flag(written, for_nvcc),
        }
    }

    fn translated(&self, separator: &str) -> Option<String> {
        let one = |flag: &str| Some(flag.to_owned());
        let is_changed_by_value =
            ["rdc", "relocatable-device-code", "fmad", "ftz", "default-stream"].contains(&self.name);
        match (self.name, self.value) {
            (name, _) if lists(OTHER_OUTPUTS, name) => None,
            // These put every allocation of the program in memory that the GPU reaches.
            ("gpu", value) if value.contains("managed") || value.contains("unified") => None,
            (_, value) if is_changed_by_value && value.contains('$') => None,
            ("Xcompiler" | "compiler-options", value) => {
                let is_plain = !value.contains("-Wl") && !value.contains('\\') && !value.contains("$<");
                // A comma inside one of Make's functions parts no options.
                let marks: &[char] = if value.contains("$(") && value.contains(' ') { &[] } else { &[',', ' '] };
                let options: Vec<&str> = value.split(marks).filter(|option| !option.is_empty()).collect();
                is_plain.then(|| options.join(separator))
            }
            ("linker-options", "") => None,
            ("linker-options" | "Xlinker", value) => Some(format!("-Wl,{value}")),
            ("rdc" | "relocatable-device-code", "true") => one("-fgpu-rdc"),
            ("dc" | "device-c", _) => Some(format!("-fgpu-rdc{separator}-c")),
            ("fmad", "false") => one("-ffp-contract=off"),
            ("ftz", "true") => one("-fgpu-flush-denormals-to-zero"),
            ("default-stream", "per-thread") => one("-fgpu-default-stream=per-thread"),
            ("G" | "device-debug", _) => one("-g"),
            ("x", _) => one("-xhip"),
            (name, value) => spellings::usual(name, value, separator).or(one("")),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn translated(text: &str) -> Option<String> {
        super::super::edited(text, Options { text, for_nvcc: true, separator: &|_| " " }.edits()?)
    }

    #[test]
    fn a_flag_goes_with_its_value() {
        for (cuda, hip) in [
            ("-O3 -gencode arch=compute_$(SM),code=sm_$(SM) -DA=-G", "-O3 -DA=-G"),
            ("--use_fast_math -Xptxas -v -O3", "-O3"),
            (r#"f(a "-gencode" "arch=compute_80,code=sm_80" "-O3")"#, r#"f(a "-O3")"#),
            ("-Xcompiler -fPIC,-Wall -Xcompiler=\"-a -b\" --compiler-options '-c'", "-fPIC -Wall -a -b -c"),
            ("$<$<A:B>:-lineinfo;--fmad=false;-rdc=true>", "$<$<A:B>:-ffp-contract=off;-fgpu-rdc>"),
            ("$(addprefix -Xcompiler ,$(CFLAGS))", "$(addprefix ,$(CFLAGS))"),
            ("--output-file $@ --include-path a,b --optimize=3 -m 64 --compile", "-o$@ -Ia -Ib -O3 -m64 -c"),
            (
                "-link -t0 --cudadevrt none -Xlinker -z,now -Xlinker -x -fast -Minfo=all -MMD",
                "-Wl,-z,now -Xlinker -x -O3 -MMD",
            ),
            ("-O3 \\\n  -arch sm_80 \\\n  -lcublas -Werror -x cu", "-O3 \\\n  -lhipblas -Werror -xhip"),
        ] {
            assert_eq!(translated(cuda).as_deref(), Some(hip));
        }
    }

    #[test]
    fn what_changes_the_output_is_not_dropped() {
        for text in ["-ptx a.cu", "-dlink a.o", "-rdc=$(RDC)", "-lib a.o", "-gpu=cc80,managed", "-Xcompiler -Wl\\,-z"] {
            assert_eq!(translated(text), None, "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(4), ..ProptestConfig::default() })]

        #[test]
        fn edits_fit_any_text(text in r#"(-Xcompiler|-gencode|-G|-x|[ ="'\\;,$(){}<>é\n-]){0,24}"#) {
            if let Some(edits) = (Options { text: &text, for_nvcc: true, separator: &|_| " " }).edits() {
                prop_assert!(super::super::edited(&text, edits).is_some());
            }
        }
    }
}

//! Which places of a file are worth parsing. A clue only picks what is read; the evaluator says what it means.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};
use rocready_syntax::suite::{Naming, is_name_byte};

const VENDOR_STEMS: &str = "rocm ROCM ROCm Rocm hip HIP Hip amd AMD gfx GFX navi Navi NAVI mi2 mi3 MI2 MI3 dna DNA iopen \
                            IOpen IOPEN nvidia NVIDIA Nvidia nvptx cuda\" cuda' n.cuda _cuda .warp_size";
/// A helper with one of these may skip a test for a reason that its caller gives.
const SKIP_STEMS: &str = "skipTest SkipTest .skip skipIf xfail expectedFailure _skip__";
const MAX_NAME_BYTES: usize = 200;

static VENDORS: LazyLock<Words> = LazyLock::new(|| Words::new(VENDOR_STEMS.split_whitespace()));
static SKIPS: LazyLock<Words> = LazyLock::new(|| Words::new(SKIP_STEMS.split_whitespace()));

#[derive(Clone, Default)]
pub struct Words(Option<AhoCorasick>);

impl Words {
    pub fn new<'a>(words: impl IntoIterator<Item = &'a str>) -> Self {
        let words: Vec<&str> = words.into_iter().collect();
        let build = || AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(&words).ok();
        Self((!words.is_empty()).then(build).flatten())
    }

    fn anywhere<'a>(&'a self, text: &'a str) -> impl Iterator<Item = std::ops::Range<usize>> {
        self.0.iter().flat_map(move |words| words.find_iter(text)).map(|found| found.range())
    }

    /// Where each stands as a whole name.
    pub fn find<'a>(&'a self, text: &'a str) -> impl Iterator<Item = u32> {
        self.anywhere(text).filter(|found| name_around(text, found.start) == *found).map(|found| found.start as u32)
    }
}

/// Where a text speaks of a GPU vendor in a way that may be a question.
pub fn vendors(text: &str) -> impl Iterator<Item = u32> {
    let is_clue = |found: &std::ops::Range<usize>| {
        let name = text.get(name_around(text, found.end - 2)).unwrap_or("");
        match &text[found.clone()] {
            "n.cuda" => text[..found.end].ends_with("version.cuda"),
            ".warp_size" => text[found.end..].trim_start().starts_with(['=', '!', '>']),
            "_cuda" => {
                name.trim_start_matches('_').starts_with("is_")
                    && text[found.start..]
                        .trim_start_matches(|c: char| c == '_' || c.is_alphanumeric())
                        .starts_with('(')
            }
            "cuda\"" | "cuda'" => {
                let before = &text[text.floor_char_boundary(found.start.saturating_sub(MAX_NAME_BYTES))..found.start];
                let line = before.rsplit('\n').next().unwrap_or("");
                ["devices(", "device_matches(", "backend"].iter().any(|word| line.contains(word))
            }
            _ => Naming::of(name) != Naming::Neither,
        }
    };
    VENDORS.anywhere(text).filter(is_clue).map(|found| found.start as u32)
}

pub fn skips(text: &str) -> impl Iterator<Item = u32> {
    SKIPS.anywhere(text).map(|found| found.start as u32)
}

fn name_around(text: &str, at: usize) -> std::ops::Range<usize> {
    let (before, after) = text.as_bytes().split_at(at);
    let length = |bytes: &mut dyn Iterator<Item = &u8>| {
        bytes.take(MAX_NAME_BYTES).take_while(|&&byte| is_name_byte(byte)).count()
    };
    at - length(&mut before.iter().rev())..at + length(&mut after.iter())
}

/// Where `name` stands in `text` as a whole name.
pub fn mentions<'a>(text: &'a str, name: &'a str) -> impl Iterator<Item = u32> {
    let found = memchr::memmem::find_iter(text.as_bytes(), name);
    found.filter(move |&at| name_around(text, at) == (at..at + name.len())).map(|at| at as u32)
}

/// The words of each line that says `import`, and of the lines that continue it. Every imported module is named there.
pub fn imported(text: &str) -> impl Iterator<Item = &str> {
    let mut is_bracketed = false;
    let lines = text.lines().zip(std::iter::once("").chain(text.lines())).filter(move |(line, before)| {
        let code = line.split('#').next().unwrap_or(line);
        let is_import = is_bracketed || code.contains("import") || code.contains("from ") || before.ends_with('\\');
        is_bracketed = is_import && (is_bracketed || code.contains('(')) && !code.contains(')');
        is_import
    });
    lines.flat_map(|(line, _)| line.split(|c: char| c != '_' && !c.is_alphanumeric())).filter(|word| !word.is_empty())
}

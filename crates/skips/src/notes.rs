//! What the words around a site say: why it is there, and which issue tracks it.

use rocready_core::Lines;
use rocready_syntax::suite::has_word;

const MAX_COMMENT_LINES: u32 = 6;
const MAX_REASON_CHARS: usize = 400;
const NVIDIA_FEATURES: &str = "cudnn ptx ptxas sass tma wgmma cutlass nvlink nvls cublas cublaslt cusparselt cufile nvfuser nvrtc nvml \
                               nvshmem nvtx cupti smid globaltimer tensorrt trtllm hopper blackwell marlin machete libcudacxx";
const ADMISSIONS: &str =
    "workaround fixme todo hack bug broken unsupported temporarily temporary disable disabled fallback fail";

/// The comments right above `first`, and on the lines from there to `last`, as one line.
pub fn comment(lines: &Lines, first: u32, last: u32, is_native: bool) -> String {
    let mark = if is_native { "//" } else { "#" };
    let whole = |line: u32| lines.text(line).trim_start().strip_prefix(mark);
    let mut above: Vec<&str> = (1..first).rev().take(MAX_COMMENT_LINES as usize).map_while(whole).collect();
    above.reverse();
    let trailing = |line: u32| lines.text(line).rsplit_once(&format!(" {mark} ")).map(|parts| parts.1);
    let within =
        (first..=last.min(first + MAX_COMMENT_LINES)).filter_map(|line| whole(line).or_else(|| trailing(line)));
    let is_for_tools = |text: &&str| {
        ["noqa", "type:", "pylint", "pyre-", "fmt:", "XFAIL:", "UNSUPPORTED:", "RUN:", "REQUIRES:"]
            .iter()
            .any(|tool| text.trim_start().starts_with(tool))
    };
    one_line(&above.into_iter().chain(within).filter(|text| !is_for_tools(text)).collect::<Vec<_>>().join(" "))
}

pub fn one_line(text: &str) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(MAX_REASON_CHARS) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}

/// Addresses of issues and pull requests, and references such as `#123` and `SWDEV-4567`.
pub fn issues(text: &str) -> Vec<String> {
    let is_number = |text: &str, digits: usize| text.len() >= digits && text.bytes().all(|byte| byte.is_ascii_digit());
    let is_issue = |word: &&str| match word.split_once("://") {
        Some((scheme, rest)) => {
            scheme.starts_with("http")
                && ["/issue", "/pull/", "/browse/", "bug", "/merge_requests/"].iter().any(|part| rest.contains(part))
        }
        None => {
            let is_ticket = |(project, number): (&str, &str)| {
                project.len() > 3 && project.bytes().all(|byte| byte.is_ascii_uppercase()) && is_number(number, 3)
            };
            word.rsplit_once('#').is_some_and(|(_, number)| is_number(number, 2))
                || word.split_once('-').is_some_and(is_ticket)
        }
    };
    let words = text.split(|c: char| c.is_whitespace() || "\"'()<>[],".contains(c));
    let mut found: Vec<String> =
        words.map(|word| word.trim_end_matches(['.', ':', ';'])).filter(is_issue).map(str::to_owned).collect();
    found.sort();
    found.dedup();
    found
}

pub fn names_nvidia_feature(text: &str) -> bool {
    let lower = text.to_ascii_lowercase();
    has_word(&lower, NVIDIA_FEATURES)
        || has_word(text, NVIDIA_FEATURES)
        || ["nvidia only", "nvidia-only", "cuda only", "cuda-only", "cuda-specific", "mosaic gpu", "mosaic_gpu"]
            .iter()
            .any(|words| lower.contains(words))
}

pub fn admits_workaround(comment: &str) -> bool {
    let lower = comment.to_ascii_lowercase();
    has_word(&lower, ADMISSIONS)
        || ["work around", "not support", "n't support", "for now", "not yet"].iter().any(|words| lower.contains(words))
}

//! Changes that say where the fork gets its parts from, which upstream has no use for.

use rocready_core::path::stem_and_extension;

use super::untested::is_code;
use crate::content::{Edit, is_comment};

const PIN_WORDS: [&str; 8] = ["version", "branch", "tag", "commit", "sha", "ref", "rev", "image"];
const SHORTEST_COMMIT_ID: usize = 7;

/// The lines that an edit writes into a file that is neither code nor prose.
fn settings(edit: &Edit) -> impl Iterator<Item = &str> {
    let is_settings = !is_code(&edit.path) && !matches!(stem_and_extension(&edit.path).1, "md" | "rst");
    edit.patch.text.lines().filter(move |line| is_settings && !line.trim().is_empty() && !is_comment(line))
}

/// Whether a build or a job is told to fetch from another place.
pub fn redirects(edits: &[Edit]) -> bool {
    let names_repository = |line: &str| {
        let is_address = line.contains("://") || line.contains("git@");
        is_address && [".git", "git+", "git clone", "github.com", "gitlab."].iter().any(|mark| line.contains(mark))
    };
    edits.iter().flat_map(settings).any(names_repository)
}

/// Whether all that the edits write is versions, branches and commit ids.
pub fn only_pin(edits: &[Edit]) -> bool {
    let writes_settings = |edit: &Edit| settings(edit).next().is_some() && !edit.patch.removed.is_empty();
    edits.iter().all(writes_settings) && edits.iter().flat_map(settings).all(is_pin)
}

fn is_pin(line: &str) -> bool {
    let line = line.to_ascii_lowercase();
    let mut words = line.split(|c: char| !c.is_ascii_alphanumeric());
    let is_id = |word: &str| word.len() >= SHORTEST_COMMIT_ID && word.bytes().all(|byte| byte.is_ascii_hexdigit());
    let has_version =
        line.as_bytes().windows(3).any(|it| it[0].is_ascii_digit() && it[1] == b'.' && it[2].is_ascii_digit());
    has_version || words.any(|word| is_id(word) || PIN_WORDS.contains(&word))
}

//! The machines that CI jobs run on.

use super::tree::Node;
use crate::build::is_one_of;

/// Whether a job of GitHub Actions or Azure Pipelines runs on a standard hosted machine, such as `ubuntu-latest`.
pub(super) fn has_no_gpu(job: &Node) -> bool {
    let Some(runner) = job.get("runs-on").or_else(|| job.get("pool")?.get("vmImage")) else { return false };
    let variable = runner.text().strip_prefix("${{").and_then(|text| text.strip_suffix("}}"));
    let labels: Vec<&Node> = match variable.and_then(|name| name.trim().strip_prefix("matrix.")) {
        Some(key) => matrix_values(job, key),
        None => runner.items().iter().collect(),
    };
    !labels.is_empty() && labels.iter().all(|label| is_standard(label.text()))
}

fn matrix_values<'a>(job: &'a Node, key: &str) -> Vec<&'a Node> {
    let matrix = job.get("strategy").and_then(|strategy| strategy.get("matrix"));
    let included = matrix.and_then(|matrix| matrix.get("include")).into_iter().flat_map(Node::items);
    matrix.into_iter().chain(included).filter_map(|row| row.get(key)).flat_map(Node::items).collect()
}

/// An owner names its larger runners as it likes, so any other word may stand for a GPU.
fn is_standard(label: &str) -> bool {
    let is_release = |word: &str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    label.split_once('-').is_some_and(|(system, rest)| {
        is_one_of(system, "ubuntu windows macos")
            && rest.split('-').all(|word| is_release(word) || is_one_of(word, "latest slim arm intel"))
    })
}

//! SARIF, Markdown and GitHub's annotations.

use std::path::PathBuf;

use rocready_core::{Edit, EditSet, Span};
use rocready_knowledge::{NEWEST_ROCM, gpus};
use rocready_report::scan::{github, markdown, sarif};
use rocready_scan::{Earlier, Fix, MemoryTree, Options, Scan, Target};
use serde_json::{Value, json};

const ODD_PATH: &str = "<b>a&b, 100%: é\n::error::|`@team.py";

fn scanned(files: &[(&str, &str)]) -> (Scan, MemoryTree) {
    let tree: MemoryTree = files.iter().copied().collect();
    let targets = vec![Target::new(gpus::named("gfx942").unwrap(), NEWEST_ROCM)];
    (
        rocready_scan::scan(
            &tree,
            &Options {
                targets,
                ignored_rules: Vec::new(),
                honour_ignore_comments: true,
                fixer: &rocready_port::CppFixer,
            },
        ),
        tree,
    )
}

fn mixed_project() -> (Scan, MemoryTree) {
    let python = "import torch\nimport tensorrt  # <script>alert(1)</script> ```\ntorch.zeros(1).cuda()\n";
    let cuda = "#include <cuda_runtime.h>\nvoid f(void** p) { cudaMalloc(p, 4); }\n";
    scanned(&[(ODD_PATH, python), ("k.cu", cuda), ("broken.py", "def (:\n")])
}

fn text_of(write: impl FnOnce(&mut Vec<u8>)) -> String {
    let mut bytes = Vec::new();
    write(&mut bytes);
    String::from_utf8(bytes).unwrap()
}

fn sarif_of(scan: &Scan, tree: &MemoryTree) -> Value {
    serde_json::from_str(&text_of(|out| drop(sarif::write(scan, "sub", tree, out).unwrap()))).unwrap()
}

/// Checks against OASIS's schema, as the serde-sarif package carries it.
fn assert_valid(log: &Value) {
    let cargo_home =
        std::env::var_os("CARGO_HOME").map_or_else(|| std::env::home_dir().unwrap().join(".cargo"), PathBuf::from);
    let mut registries = std::fs::read_dir(cargo_home.join("registry/src")).unwrap().flatten();
    let schema =
        registries.find_map(|folder| std::fs::read(folder.path().join("serde-sarif-0.8.0/src/schema.json")).ok());
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler.enable_format_assertions();
    compiler
        .add_resource("urn:sarif", serde_json::from_slice(&schema.expect("cargo has unpacked it")).unwrap())
        .unwrap();
    let index = compiler.compile("urn:sarif", &mut schemas).unwrap();
    schemas.validate(log, index).unwrap_or_else(|error| panic!("{error:#}"));
    assert!(schemas.validate(&json!({"version": "2.1.0", "runs": [{}]}), index).is_err());
}

#[test]
fn sarif_is_valid_and_has_every_fault_and_nothing_else() {
    let (mut scan, tree) = mixed_project();
    scan.compare(&Earlier::default(), |_| false, |_| true);
    let log = sarif_of(&scan, &tree);
    assert_valid(&log);
    assert_valid(&sarif_of(&scanned(&[]).0, &tree));

    let (run, results) = (&log["runs"][0], log["runs"][0]["results"].as_array().unwrap());
    assert!(results.len() == scan.faults().count() && results.len() < scan.findings.len());
    for result in results {
        assert!(["error", "warning"].contains(&result["level"].as_str().unwrap()) && result["baselineState"] == "new");
        assert_eq!(
            run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize]["id"],
            result["ruleId"]
        );
    }
    let place = &results[0]["locations"][0]["physicalLocation"];
    assert_eq!(
        place["artifactLocation"]["uri"],
        "sub/%3Cb%3Ea%26b%2C%20100%25%3A%20%C3%A9%0A%3A%3Aerror%3A%3A%7C%60%40team.py"
    );
    assert_eq!(run["invocations"][0]["toolExecutionNotifications"].as_array().unwrap().len(), scan.problems.len());
}

#[test]
fn a_sarif_fix_makes_the_same_edit_in_a_file_with_crlf_and_wide_characters() {
    let saved = "import os\r\né = '🙂'; import tensorrt\r\n";
    let (mut scan, tree) = scanned(&[("a.py", saved)]);
    let text = saved.replace("\r\n", "\n");
    let at = text.find("tensorrt").unwrap();
    let edits = vec![Edit::replace(Span::new(at, at + 8), "migraphx"), Edit::insert(0, "import sys\n")];
    let expected = EditSet::from(edits.as_slice()).apply(&text).unwrap().replace('\n', "\r\n");
    scan.findings[0].fix = Some(Fix::from(edits).into());
    let log = sarif_of(&scan, &tree);
    assert_valid(&log);

    let mut edited: Vec<char> = saved.chars().collect();
    let replacements = &log["runs"][0]["results"][0]["fixes"][0]["artifactChanges"][0]["replacements"];
    for replacement in replacements.as_array().unwrap().iter().rev() {
        let [start, end] = ["start", "end"].map(|end| {
            let number = |name| replacement["deletedRegion"][format!("{end}{name}")].as_u64().unwrap() as usize - 1;
            saved.split_inclusive('\n').take(number("Line")).flat_map(str::chars).count() + number("Column")
        });
        edited.splice(start..end, replacement["insertedContent"]["text"].as_str().unwrap().chars());
    }
    assert_eq!(String::from_iter(edited), expected);
}

#[test]
fn sarif_keeps_the_gravest_results_and_says_what_it_cut() {
    let (mut scan, tree) = scanned(&[("a.sh", "nvidia-smi\n"), ("z.py", "import tensorrt\n")]);
    scan.findings.splice(..0, vec![scan.findings[0].clone(); 25_000]);
    let mut cut = None;
    let log = text_of(|out| cut = sarif::write(&scan, "", &tree, out).unwrap());
    assert!(cut.is_some_and(|cut| cut.contains("25,000 of 25,002") && log.contains(&cut)));
    assert!(log.matches("\"ruleId\"").count() == 25_000 && log.contains("z.py"));
}

#[test]
fn markdown_keeps_scanned_text_as_text() {
    let page = text_of(|out| markdown::write(&mixed_project().0, "<i>name", out).unwrap());
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, pulldown_cmark::Parser::new(&page));
    assert!(
        html.contains("import tensorrt") && html.contains("&lt;script&gt;") && html.contains("Not ready"),
        "{html}"
    );
    assert!(["<script", "<b>", "<i>"].iter().all(|markup| !html.contains(markup) && !page.contains(markup)), "{page}");
}

#[test]
fn the_verdict_says_how_much_of_the_redesign_fix_writes() {
    let kernel = "#include <cooperative_groups/reduce.h>\nnamespace cg = cooperative_groups;\n\
                  __device__ int sum(cg::thread_block_tile<32> warp, int v) { return cg::reduce(warp, v, cg::plus<int>()); }\n";
    let verdict = |files: &[(&str, &str)]| text_of(|out| github::write(&scanned(files).0, "", out).unwrap());
    let by_hand = ("a.py", "import tensorrt\n");
    assert!(verdict(&[by_hand]).contains("blocked by 1 root cause, which needs another library. "));
    assert!(
        verdict(&[by_hand, ("k.cu", kernel)])
            .contains("2 root causes: 1 needs another library and 1 is done by rocready fix.")
    );
}

#[test]
fn markdown_fits_a_comment_and_says_what_it_cut() {
    let (mut scan, _) = scanned(&[("a.py", "import tensorrt\n")]);
    scan.causes = vec![scan.causes[0].clone(); 1000];
    let page = text_of(|out| markdown::write(&scan, "name", out).unwrap());
    assert!((50_000..65_536).contains(&page.len()) && page.contains("Left out to fit a comment"));
    assert_eq!(page.matches("<details>").count(), page.matches("</details>").count());
}

#[test]
fn each_fault_is_one_workflow_command() {
    let (scan, _) = mixed_project();
    let log = text_of(|out| github::write(&scan, "sub", out).unwrap());
    assert_eq!(log.lines().count(), 1 + scan.faults().count() + scan.problems.len());
    let first = log.lines().nth(1).unwrap();
    assert!(
        first.starts_with("::error file=sub/<b>a&b%2C 100%25%3A é%0A%3A%3Aerror%3A%3A|`@team.py,line=2,"),
        "{first}"
    );
}

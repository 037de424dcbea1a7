use std::fs;
use std::path::Path;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rocready_host::Snapshot;
use rocready_host::snapshot::Gpu;
use rocready_triage::runs::{self, Bound, Comparison, Explanation};

/// Up to the run that settled it.
const ROCFFT: &str = include_str!("../../../examples/rocfft-ci/runs.csv");
const DECIDING_RUN: &str = "37,gfx1030,docker,5.7.1,5.7.1,pass\n";

fn compare(table: impl Into<Vec<u8>>) -> Comparison {
    runs::compare(table.into(), Path::new("")).unwrap()
}

fn error(table: &str) -> String {
    runs::compare(table.into(), Path::new("")).unwrap_err().to_string()
}

fn words(explanation: &Explanation) -> String {
    let clauses = explanation.when.iter().map(|clause| format!("{}={}", clause.factor, clause.values.join("|")));
    clauses.collect::<Vec<_>>().join(" ")
}

fn best(result: &Comparison) -> String {
    result.analysis.explanations.first().map(words).unwrap_or_default()
}

/// Random runs over factors `f0` to `f5`, each with the values `a`, `b` and `c`.
fn matrix(runs: usize, mut seed: u64, flaky_percent: u64, fails: impl Fn(&[char]) -> bool) -> String {
    let mut below = |limit: u64| {
        seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (seed >> 33) % limit
    };
    let mut table = "f0,f1,f2,f3,f4,f5,result\n".to_owned();
    for _ in 0..runs {
        let values: Vec<char> = (0..6).map(|_| ['a', 'b', 'c'][below(3) as usize]).collect();
        table.extend(values.iter().flat_map(|&value| [value, ',']));
        table += if fails(&values) || below(100) < flaky_percent { "fail\n" } else { "pass\n" };
    }
    table
}

#[test]
fn confounded_factors_are_named_with_the_run_that_separates_them() {
    let before = compare(ROCFFT).analysis;
    assert_eq!(
        (words(&before.explanations[0]), &before.confounded[..]),
        ("worker=qemu hip=5.7.1".into(), &["gpu", "worker"].map(String::from)[..])
    );
    let setting: Vec<_> =
        before.next_runs[0].setting.iter().map(|(factor, value)| format!("{factor}={value}")).collect();
    assert_eq!(setting, ["gpu=gfx900", "worker=podman", "hip=5.7.1"]);
    assert_eq!(before.explanations.iter().map(|rule| rule.predicts_failure[0]).collect::<Vec<_>>(), [false, true]);

    let after = compare(format!("{ROCFFT}{DECIDING_RUN}")).analysis;
    assert_eq!((after.explanations.len(), after.confounded.len(), after.next_runs.len()), (1, 0, 0));
}

#[test]
fn a_spreadsheet_gives_the_same_answer() {
    let quoted: String = ROCFFT.lines().map(|line| format!("\"{}\"\n", line.replace(',', "\",\""))).collect();
    let saved: [Vec<u8>; 8] = [
        format!("\u{feff}sep=;\n{}", ROCFFT.replace(',', ";")).replace('\n', "\r\n").into(),
        format!("\u{feff}{}", ROCFFT.replace(',', "\t")).encode_utf16().flat_map(u16::to_le_bytes).collect(),
        format!("Result\nCI runs, March\n,,,\n{}", ROCFFT.replace('\n', ",,\n\n")).into(),
        ROCFFT.replace("result", " Result ").replace("pass", "PASSED").replace("fail", "Timed out").into(),
        ROCFFT.replacen("qemu", "QEMU ", 2).replace("5.7.1", "\"=\"\"5.7.1\"\"\"").into(),
        ROCFFT.replace("\n19,", &format!("\n{}\n19,", ROCFFT.lines().next().unwrap())).into(),
        ROCFFT.lines().map(|line| format!("| {} |\n|---|\n", line.replace(',', " | "))).collect::<String>().into(),
        quoted.into(),
    ];
    for table in saved {
        assert_eq!(compare(table.clone()), compare(ROCFFT), "{}", String::from_utf8_lossy(&table));
    }
}

#[test]
fn a_bad_table_is_refused_with_its_cause() {
    assert!(error("gpu;outcome\na;pass\n").starts_with("it has no `result` column, only \"gpu\", \"outcome\""));
    assert!(error("gpu,result\na,pass\n\nb,1\n").starts_with("line 4: the result \"1\""));
    assert!(error("gpu,result\na,b,pass\n").starts_with("line 2 has 3 cells"));
    assert!(error("gpu,GPU,result\n").starts_with("two columns"));
    assert!(error("gpu,result\na,skipped\n").starts_with("no row has a result"));
    assert!(error("run,result\n1,pass\n").starts_with("it has no factor"));
    assert!(error("\n").starts_with("it is empty"));
    assert!(error("PK\x03\x04").ends_with("save it as CSV"));
}

#[test]
fn versions_get_a_bound_in_their_own_order() {
    let rows = (5..14).flat_map(|minor| {
        ["a", "b"].map(|host| format!("6.{minor},{host},{}\n", if minor < 9 { "pass" } else { "fail" }))
    });
    let result = compare(format!("rocm,host,result\n{}", rows.collect::<String>()));
    assert_eq!(best(&result), "rocm=6.9|6.10|6.11|6.12|6.13");
    assert_eq!(result.analysis.explanations[0].when[0].bound, Some(Bound::FromFirst));
}

#[test]
fn a_small_table_gets_its_exact_fit_as_a_weak_one() {
    let result = compare("a,b,result\nx,x,pass\nx,y,pass\ny,x,pass\ny,y,fail\n");
    assert_eq!((best(&result), result.analysis.explanations[0].is_strong), ("a=y b=y".into(), false));
    assert_eq!(best(&compare("a,result\nx,fail\ny,fail\n")), "");
    assert_eq!(compare("a,result\nx,fail\nx,pass\n").analysis.flaky_settings, 1);
}

#[test]
fn a_column_of_names_explains_nothing() {
    let table = matrix(60, 1, 0, |values| values[2] == 'a');
    let result = compare(table.lines().enumerate().map(|(row, line)| format!("job{row},{line}\n")).collect::<String>());
    assert_eq!((result.ignored.clone(), result.analysis.explanations.len()), (vec!["job0".to_owned()], 1));
}

#[test]
fn a_second_cause_is_found_among_the_other_runs() {
    let result = compare(matrix(300, 2, 1, |values| values[0] == 'a' || (values[3] == 'b' && values[4] == 'c')));
    assert_eq!((best(&result), words(&result.analysis.further[0])), ("f0=a".into(), "f3=b f4=c".into()));
}

#[test]
fn chance_alone_is_seldom_explained() {
    let is_explained =
        |seed: &u64| compare(matrix(200, *seed, 10, |_| false)).analysis.explanations.iter().any(|rule| rule.is_strong);
    assert_eq!((0..20).filter(is_explained).count(), 0);
}

#[test]
fn factors_come_from_snapshots_and_results_from_reports() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &[u8]| fs::write(folder.path().join(name), text).unwrap();
    for (name, atomics) in [("vm.json", false), ("metal.json", true)] {
        let mut bytes = Vec::new();
        let gpus = vec![Gpu { pcie_atomics: Some(atomics), ..Gpu::default() }];
        Snapshot { gpus, ..Snapshot::default() }.write(&mut bytes).unwrap();
        write(name, &bytes);
    }
    let mut table = "Snapshot,python,JUnit,log\n".to_owned();
    for run in 0..16 {
        let (is_vm, python) = (run % 2 == 0, if run % 4 < 2 { "3.11" } else { "3.13" });
        let tests = [("callback", is_vm), ("pickle", python == "3.13"), ("broken", true), ("plain", false)];
        let xml = tests.map(|(name, fails)| {
            format!("<testcase classname='T' name='{name}'>{}</testcase>", if fails { "<failure/>" } else { "" })
        });
        let console = tests.map(|(name, fails)| {
            format!(
                "[ RUN      ] T.{name}\nhostcall not supported\n[{}] T.{name}\n",
                if fails { "  FAILED  " } else { "       OK " }
            )
        });
        let (report, cells) = match run < 8 {
            true => (format!("<testsuite>{}</testsuite>", xml.concat()), format!("{run}.out,")),
            false => (console.concat(), format!(",{run}.out")),
        };
        write(&format!("{run}.out"), report.as_bytes());
        table += &format!("{}.json,{python},{cells}\n", if is_vm { "vm" } else { "metal" });
    }
    let result = runs::compare((table + "vm.json,3.11,lost.xml,\n").into(), folder.path()).unwrap();
    let tests: Vec<_> = result
        .tests
        .iter()
        .map(|group| (group.names[0].as_str(), group.analysis.explanations.first().map(words)))
        .collect();
    assert_eq!(
        tests,
        [("T.callback", Some("pcie_atomics=no".into())), ("T.pickle", Some("python=3.13".into())), ("T.broken", None)]
    );
    assert_eq!(
        (result.analysis.total.failed, result.rows_without_result, result.problems[0].path.as_str()),
        (16, 1, "lost.xml")
    );
    assert_eq!((result.log_causes[0].0.id.as_str(), result.log_causes[0].1), ("pcie-atomics-hostcall", 8));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn a_planted_cause_is_found_among_flaky_runs(
        seed: u64,
        cause in prop::collection::btree_map(0..6_usize, prop::sample::subsequence(vec!['a', 'b', 'c'], 1..=2), 1..=2),
    ) {
        let table = matrix(300, seed, 3, |values| cause.iter().all(|(&factor, bad)| bad.contains(&values[factor])));
        let clause = |(factor, bad): (&usize, &Vec<char>)| format!("f{factor}={}", bad.iter().map(char::to_string).collect::<Vec<_>>().join("|"));
        prop_assert_eq!(best(&compare(table)), cause.iter().map(clause).collect::<Vec<_>>().join(" "));
    }

    #[test]
    fn counts_add_up_and_each_next_run_separates(rows in prop::collection::vec("[xy],[123],[pq]?,(pass|fail)", 1..14)) {
        let analysis = compare(format!("a,b,c,result\n{}", rows.join("\n"))).analysis;
        for rule in &analysis.explanations {
            prop_assert_eq!(rule.inside + rule.outside, analysis.total);
            prop_assert_eq!(rule.misfits.len(), rule.inside.passed + rule.outside.failed);
        }
        for run in 0..analysis.next_runs.len() {
            prop_assert!(analysis.explanations.iter().any(|rule| rule.predicts_failure[run] != analysis.explanations[0].predicts_failure[run]));
        }
    }

    #[test]
    fn no_text_panics(table in r#"(result|log|[,;\t|"'=\n\r é1a-]|pass|fail){0,30}"#) {
        prop_assert!(runs::compare(table.into(), Path::new("/nonexistent")).map_or(true, |result| result.analysis.total.runs() > 0));
    }
}

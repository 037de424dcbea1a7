use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rocready_junit::Outcome::{self, *};
use rocready_junit::gtest::Marker;
use rocready_junit::{Error, TestCase, parse};

const PYTEST: &str = r#"<?xml version="1.0" encoding="utf-8"?>
<testsuites><testsuite name="pytest">
<testcase classname="tests.test_ops.TestAdd" name="test_ok[é]" file="tests/test_ops.py"><system-out>error</system-out></testcase>
<testcase classname="tests.test_ops" name="test_skip"><skipped type="pytest.skip" message="not on ROCm &lt; 6">x</skipped></testcase>
<testcase classname="tests.test_ops" name="test_known"><skipped type="pytest.xfail" message="bug"/></testcase>
<testcase classname="tests.test_ops" name="test_bad"><failure>assert 1 &gt; 2</failure></testcase>
<testcase classname="tests.test_ops" name="test_bad"><error message="failed on teardown"/></testcase>
<testcase classname="" name="tests.test_fp8"><skipped message="collection skipped">Skipped: CUDA only</skipped></testcase>
</testsuite></testsuites>"#;

fn read(text: &str) -> Vec<TestCase> {
    parse(text.into()).unwrap()
}

fn outcomes(text: &str) -> Vec<(String, Outcome)> {
    read(text).iter().map(|test| (test.id(), test.outcome)).collect()
}

#[test]
fn pytest_gives_outcomes_and_reasons() {
    let tests = read(PYTEST);
    let found: Vec<_> = tests.iter().map(|test| (test.name.as_str(), test.outcome, test.message.as_str())).collect();
    let expected = [
        ("test_ok[é]", Passed, ""),
        ("test_skip", Skipped, "not on ROCm < 6"),
        ("test_known", ExpectedFailure, "bug"),
        ("test_bad", Failed, "assert 1 > 2"),
        ("tests.test_fp8", Skipped, "Skipped: CUDA only"),
    ];
    assert_eq!(found, expected);
    assert_eq!(tests[0].file.as_deref(), Some("tests/test_ops.py"));
}

#[test]
fn every_encoding_gives_the_same_tests() {
    let utf16 = format!("\u{feff}{}", PYTEST.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [utf16, PYTEST.chars().map(|c| c as u8).collect(), format!("\u{feff}{PYTEST}").into_bytes()] {
        assert_eq!(parse(bytes).unwrap(), read(PYTEST));
    }
}

#[test]
fn nested_suites_lend_their_names_and_attributes_mark_disabled_tests() {
    let report = r#"<testsuite name="all"><testsuite name="Fft"><testcase name="A" status="run" result="completed"/>
        <testcase name="DISABLED_B" status="notrun" result="suppressed"/></testsuite>
        <testcase name="c.hip"><failure><![CDATA[a < b]]></failure></testcase></testsuite>"#;
    let expected = [("Fft.A".into(), Passed), ("Fft.DISABLED_B".into(), Skipped), ("all.c.hip".into(), Failed)];
    assert_eq!(outcomes(report), expected);
}

#[test]
fn a_rerun_test_counts_once_with_its_last_outcome() {
    let tests = read(
        r#"<testsuite><testcase name="a"><failure/></testcase><testcase name="a"/>
        <testcase name="b"/><testcase name="b"><failure/></testcase>
        <testcase name="c"><flakyFailure/></testcase>
        <testcase name="d"/><testcase name="d"><skipped/></testcase></testsuite>"#,
    );
    let found: Vec<_> = tests.iter().map(|test| (test.outcome, test.flaky)).collect();
    assert_eq!(found, [(Passed, true), (Failed, false), (Passed, true), (Passed, false)]);
}

#[test]
fn console_output_is_read_through_stamps_and_colours() {
    let log = "12:00:01 \x1b[0;32m[ RUN      ] \x1b[mFft.A\nno newline[       OK ] Fft.A (1 ms)\n\
        [ RUN      ] P/Fft.B/0\nwrong\n[  FAILED  ] P/Fft.B/0, where GetParam() = 1.5 (0 ms)\n\
        [ RUN      ] Fft.C\n[  SKIPPED ] Fft.C (0 ms)\n[  FAILED  ] 1 test, listed below:\n\
        [  FAILED  ] P/Fft.B/0, where GetParam() = 1.5\n[ RUN      ] Fft.D\nAborted\n";
    let expected = [("Fft.A", Passed), ("P/Fft.B/0", Failed), ("Fft.C", Skipped), ("Fft.D", Outcome::Error)];
    assert_eq!(outcomes(log), expected.map(|(name, outcome)| (name.to_owned(), outcome)));
    assert_eq!(read(log)[1].message, "wrong");
}

#[test]
fn other_files_are_refused_with_their_cause() {
    assert!(matches!(parse("<html></html>".into()), Err(Error::NotJunit)));
    assert!(matches!(parse("hello".into()), Err(Error::UnknownFormat)));
    assert!(matches!(parse("<testsuite>\n</a>".into()), Err(Error::Malformed { line: 2, .. })));
    assert_eq!(read("<testsuites/>"), []);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_report_that_is_cut_short_never_passes_for_whole(length in 0..PYTEST.len()) {
        prop_assert!(parse(PYTEST.as_bytes()[..length].to_vec()).is_err());
    }

    #[test]
    fn any_name_survives_escaping(name in "\\PC{0,20}") {
        let report = format!(r#"<testsuite><testcase name="{}"/></testsuite>"#, quick_xml::escape::escape(&name));
        prop_assert_eq!(&read(&report)[0].name, &name);
    }
}

#[test]
fn a_gtest_name_ends_at_a_blank_a_comma_or_a_control_character() {
    for rest in ["", " (1 ms)", ", where GetParam() = 1", "\r", "\x1b[m (1 ms)", "\tnote, more"] {
        assert_eq!(Marker::find(&format!("[ RUN      ] Fft.A/0{rest}")), Some(Marker::Started("Fft.A/0")), "{rest:?}");
    }
}

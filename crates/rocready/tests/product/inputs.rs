//! No command writes over what it reads, and each may write over its own earlier result.

use crate::shell::Shell;

const DRIFT: &str = "drift history --upstream upstream --fork fork";

fn shell() -> Shell {
    let shell = Shell::in_copy_of("crates/rocready/tests/product/version-1");
    shell.must("bash make-history.sh");
    shell
}

/// `rocready COMMAND` is refused, and no file changes.
fn assert_refused(shell: &Shell, command: &str) {
    let contents = || shell.must("find . -type f -exec cksum {} + | sort");
    let (before, (code, printed)) = (contents(), shell.run(&format!("rocready {command}")));
    assert!(code == 2 && printed.contains("cannot write"), "{command}: {code}, {printed}");
    assert_eq!(contents(), before, "{command}");
}

#[test]
fn a_named_input_is_spared_under_any_of_its_names() {
    let shell = shell();
    shell.must("ln -s run.log soft.log && ln run.log hard.log && cp /bin/true app && echo '{}' > disabled.json");
    shell.must("printf 'gpu,result,log\\na,fail,\\nb,pass,\\nc,skipped,run.log\\n' > logs.csv");
    shell.must("mkdir shards && echo '<testsuite/>' > shards/a.xml && echo '[]' > compile_commands.json");
    for command in [
        "triage run.log -o run.log",
        "triage run.log -o soft.log",
        "triage soft.log -o hard.log",
        "triage run.log -o new/../run.log",
        "triage -o run.log < run.log",
        "triage run.log --snapshot snapshot.json -o snapshot.json",
        "triage --runs runs.csv -o runs.csv",
        "triage --runs logs.csv -o run.log",
        "doctor --no-python app -o app",
        "doctor --no-python app --save app",
        "doctor --no-python . --save app",
        "doctor --snapshot snapshot.json -o snapshot.json",
        "doctor --snapshot snapshot.json --save snapshot.json",
        "skips project --disabled disabled.json -o disabled.json",
        "skips project --junit shards -o shards/a.xml",
        "verify project --compile-commands compile_commands.json -o compile_commands.json",
        "verify project --compile-commands . -o compile_commands.json",
    ] {
        assert_refused(&shell, command);
    }
    assert_eq!(shell.run("rocready doctor --no-python --save both -o ./both").0, 2);
    shell.must("rocready triage <(cat run.log) -o runs.csv && rocready triage /dev/null -o /dev/null");
}

#[test]
fn a_project_keeps_its_files() {
    let shell = shell();
    let files =
        "app.py tests/__init__.py requirements.txt README.md LICENSE rocready.toml package.json k.txx linked.md";
    shell.must("cd history && touch tests/__init__.py && ln -s ../twice.c linked.md && echo '{}' > package.json");
    shell.must("cd history && for file in requirements.txt README.md LICENSE rocready.toml k.txx; do echo '# ours' > $file; done");
    for command in
        ["scan history", "fix history", "skips history", "skips history/tests/test_app.py", "verify history", DRIFT]
    {
        files.split(' ').for_each(|file| assert_refused(&shell, &format!("{command} -o history/{file}")));
    }
    assert_refused(&shell, "drift history --upstream project -o project/app.py");
}

#[test]
fn every_result_may_be_replaced_inside_a_project() {
    let shell = shell();
    let results = [
        ("scan history", "text json html sarif markdown github"),
        ("fix history", "text json"),
        ("skips history", "text json markdown html csv"),
        ("skips history --history", "csv"),
        (DRIFT, "text json markdown html"),
        (&format!("{DRIFT},upstream"), "text markdown"),
        ("doctor --snapshot snapshot.json", "text json markdown"),
    ];
    for (command, formats) in results {
        for format in formats.split(' ') {
            // With no extension, only its contents can show that it is a result.
            let (code, printed) = shell.run(&format!("rocready {command} --format {format} -o history/result"));
            assert!(code < 2, "{command} --format {format}: {printed}");
            shell.must("rocready skips history -o history/result");
        }
    }
    shell.must("rocready triage run.log -o history/result.json && rocready skips history -o history/result.json");
}

#[test]
fn a_trace_spares_the_program_and_what_it_may_read() {
    let shell = shell();
    shell.must("mkdir bin work && cp /bin/true bin/app");
    for command in [
        "--trace bin/app -- bin/app",
        "--trace run.log -- cat run.log",
        "--trace run.log -- true --input=run.log",
        "--trace run.log -- sh -c 'cat <run.log'",
        "--trace run.log -- cat < run.log",
        "--trace twice.c -- true",
    ] {
        assert_refused(&shell, &format!("mock {command}"));
    }
    assert_eq!(shell.run("PATH=$PWD/bin:$PATH; cd work && rocready mock --trace ../bin/app -- app").0, 2);
    shell.must("cmp bin/app /bin/true && rocready mock --trace trace.jsonl -- cat trace.jsonl");
}

//! The help, the man page and the completions.

use crate::shell::Shell;

fn commands(shell: &Shell) -> Vec<String> {
    let help = shell.must("rocready --help");
    let list = help.split("Commands:\n").nth(1).unwrap().split("\n\n").next().unwrap();
    let names = list.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let names: Vec<String> = names.filter(|name| !["", "help"].contains(name)).map(str::to_owned).collect();
    assert!(names.len() >= 13, "{help}");
    names
}

#[test]
fn every_command_has_an_example_in_its_help_and_a_section_in_the_man_page() {
    let shell = Shell::in_copy_of("examples/tiny-attention");
    let page = shell.must("rocready man");
    for command in commands(&shell) {
        let help = shell.must(&format!("rocready {command} --help"));
        assert!(
            help.split("Examples:").nth(1).is_some_and(|text| text.contains(&format!("rocready {command}"))),
            "{help}"
        );
        assert!(page.contains(&format!(".SH \"ROCREADY {}\"", command.to_uppercase())), "{command}");
    }
}

#[test]
fn bash_completes_commands_and_flags() {
    let shell = Shell::in_copy_of("examples/tiny-attention");
    let complete = |before: &str, word: &str| {
        let words = format!("COMP_WORDS=({before} {word}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))");
        let call = format!("_rocready rocready {word} ${{COMP_WORDS[-2]}}");
        shell.must(&format!("source <(rocready completions bash); {words}; {call}; echo ${{COMPREPLY[*]}}"))
    };
    assert_eq!(complete("rocready", "tri"), "triage\n");
    assert_eq!(complete("rocready scan", "--fail-o"), "--fail-on\n");
}

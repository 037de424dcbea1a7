use std::fs;
use std::process::Command;

use crate::project::Project;

const BEFORE: &str = "# café\r\nimport torch\r\nMAJOR = torch.version.cuda[:2]";
const AFTER: &str = "# café\r\nimport torch\r\nMAJOR = (torch.version.cuda or \"0.0\")[:2]";

fn latin1(text: &str) -> Vec<u8> {
    text.chars().map(|c| c as u8).collect()
}

#[test]
fn the_patch_and_apply_write_the_same_bytes_once() {
    let [patched, applied] = [(); 2].map(|()| Project::with(&[]));
    [&patched, &applied].iter().for_each(|project| project.write("my app/env.py", latin1(BEFORE)));
    let run = patched.run("fix");
    assert!(run.err.contains("before, 100 after"), "{}", run.err);
    assert_eq!(fs::read(patched.path("my app/env.py")).unwrap(), latin1(BEFORE));
    patched.write("fix.patch", run.bytes);
    assert!(
        Command::new("git")
            .args(["apply", "--whitespace=nowarn", "fix.patch"])
            .current_dir(patched.path(""))
            .status()
            .unwrap()
            .success()
    );

    assert_eq!(applied.run("fix --apply").out, "");
    for project in [patched, applied] {
        assert_eq!(fs::read(project.path("my app/env.py")).unwrap(), latin1(AFTER));
        assert_eq!((project.run("fix").out.as_str(), fs::read_dir(project.path("my app")).unwrap().count()), ("", 1));
    }
}

#[cfg(unix)]
#[test]
fn apply_keeps_modes_and_never_writes_through_a_link() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let (project, outside) = (Project::with(&[("run.py", BEFORE)]), Project::with(&[("env.py", BEFORE)]));
    fs::set_permissions(project.path("run.py"), fs::Permissions::from_mode(0o750)).unwrap();
    symlink(outside.path("env.py"), project.path("env.py")).unwrap();
    symlink(outside.path(""), project.path("folder")).unwrap();

    assert_eq!(project.run("fix --apply").code, 0);
    assert_eq!(fs::read_to_string(project.path("run.py")).unwrap(), AFTER);
    assert_eq!(fs::metadata(project.path("run.py")).unwrap().permissions().mode() & 0o777, 0o750);
    assert_eq!(fs::read_to_string(outside.path("env.py")).unwrap(), BEFORE);
}

#[test]
fn a_finding_shows_its_repair_and_an_ignored_one_is_left_alone() {
    let project = Project::with(&[("env.py", BEFORE)]);
    let finding = &project.report("")["findings"][0];
    assert!(
        finding["fixable"] == true && finding["diff"].as_str().unwrap().contains("+MAJOR = (torch.version.cuda or")
    );
    assert_eq!(project.run("fix --ignore torch-cuda-none").out, "");
}

#[test]
fn the_next_commands_keep_the_path_and_the_flags() {
    let project = Project::with(&[("it's/env.py", BEFORE)]);
    let (typed, shown) = ("it's --target MI300X --exclude *.cu", r"'it'\''s' --target MI300X --exclude '*.cu'`");
    assert!(project.run(&format!("scan {typed}")).out.contains(&format!("`rocready fix {shown}")));
    let err = project.run(&format!("fix {typed} --style hip")).err;
    assert!(err.contains(&format!("`rocready fix --apply --style hip {shown}")), "{err}");
    assert!(project.run("fix").err.contains("`rocready fix --apply` writes"));
}

//! An invented machine's files, and `doctor` run beside them.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

pub const NODES: &str = "root/sys/class/kfd/kfd/topology/nodes";

pub struct Machine {
    folder: TempDir,
    variables: Vec<(String, String)>,
}

pub struct Run {
    pub code: i32,
    pub out: String,
    pub err: String,
}

pub struct Report(pub Value);

impl Machine {
    /// Under `root/`, a CPU and a GPU for each `gfx_target_version` and flags of its link to the CPU.
    pub fn with(gpus: &[(u32, u32)]) -> Self {
        let machine = Self { folder: tempfile::tempdir().unwrap(), variables: Vec::new() };
        machine.write("root/dev/kfd", "");
        machine.write(&format!("{NODES}/0/properties"), "cpu_cores_count 8\nsimd_count 0\n");
        for (node, (target, flags)) in (1..).zip(gpus) {
            let (location, minor) = (node << 8, 127 + node);
            let properties = format!(
                "cpu_cores_count 0\nsimd_count 416\nsimd_per_cu 4\ngfx_target_version {target}\n\
                 location_id {location}\ndomain 0\ndrm_render_minor {minor}\n"
            );
            machine.write(&format!("{NODES}/{node}/properties"), properties);
            // Neither a link to a peer nor the one from the CPU says anything of the way to system memory.
            machine.write(&format!("{NODES}/{node}/io_links/0/properties"), "type 11\nnode_to 99\nflags 13\n");
            machine.write(&format!("{NODES}/0/io_links/{node}/properties"), format!("node_to {node}\nflags 15\n"));
            machine
                .write(&format!("{NODES}/{node}/io_links/1/properties"), format!("type 2\nnode_to 0\nflags {flags}\n"));
            machine.write(&format!("root/dev/dri/renderD{minor}"), "");
        }
        machine
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.folder.path().join(relative)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
    }

    pub fn link(&self, path: &str, target: impl AsRef<std::path::Path>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, self.path(path)).unwrap();
    }

    pub fn set_mode(&self, path: &str, mode: u32) {
        fs::set_permissions(self.path(path), fs::Permissions::from_mode(mode)).unwrap();
    }

    /// `@` in the value stands for the machine's folder.
    pub fn set(&mut self, name: &str, value: &str) {
        self.variables.push((name.to_owned(), value.replace('@', self.folder.path().to_str().unwrap())));
    }

    /// With the variables that were set, and none of the tester's.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.folder).env_clear().env("PATH", "/usr/bin:/bin").envs(self.variables.clone());
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        let mut command = self.command(env!("CARGO_BIN_EXE_rocready"));
        let output = command.arg("doctor").args(arguments.split_whitespace()).output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Run { code: output.status.code().unwrap(), out, err }
    }

    pub fn report(&self, arguments: &str) -> Report {
        let run = self.run(&format!("--format json {arguments}"));
        let report = Report(serde_json::from_str(&run.out).unwrap_or_else(|_| panic!("no JSON: {}", run.err)));
        assert_eq!(run.code, i32::from(report.alarms("").iter().any(|alarm| alarm.starts_with("critical"))));
        report
    }

    pub fn refuses(&self, arguments: &str, cause: &str) {
        let run = self.run(arguments);
        assert!(run.code == 2 && run.out.is_empty() && run.err.contains(cause), "{arguments}: {}{}", run.out, run.err);
    }
}

impl Report {
    /// `SEVERITY ID` for the critical checks and warnings whose ids start so.
    pub fn alarms(&self, start: &str) -> Vec<String> {
        let checks = self.0["checks"].as_array().unwrap().iter();
        let pairs = checks.map(|check| (check["severity"].as_str().unwrap(), check["id"].as_str().unwrap()));
        let alarms = pairs.filter(|(severity, id)| ["critical", "warning"].contains(severity) && id.starts_with(start));
        alarms.map(|(severity, id)| format!("{severity} {id}")).collect()
    }

    #[track_caller]
    pub fn has(&self, id: &str, severity: &str, words: &[&str]) {
        let check = self.0["checks"].as_array().unwrap().iter().find(|check| check["id"] == id);
        let check = check.unwrap_or_else(|| panic!("no {id} in {}", self.0));
        assert!(
            check["severity"] == severity && words.iter().all(|word| check.to_string().contains(word)),
            "{check:#}"
        );
    }
}

//! `fix` on a part of a project, on one that was ported before, and beside files that are not its own.

use std::fs;

use crate::project::Project;

const HEADER: &str = "rocready_hip.h";
const STREAM: &str = "#include <cuda_runtime.h>\nvoid f(cudaStream_t* s) { cudaStreamCreate(s); }\n\
                      __global__ void k(float* p) { p[0] = __shfl_xor_sync(0xffffffff, p[1], 1); }\n";
const FREE: &str = "#include <cuda_runtime.h>\nvoid g() { cudaFree(0); }\n";

fn read(project: &Project, path: &str) -> String {
    fs::read_to_string(project.path(path)).unwrap()
}

fn apply(project: &Project, arguments: &str) {
    let run = project.run(&format!("fix --apply {arguments}"));
    assert_eq!(run.code, 0, "{}", run.err);
}

fn assert_refused(project: &Project, arguments: &str, cause: &str) {
    let run = project.run(&format!("fix --apply {arguments}"));
    assert!(run.code == 2 && run.err.contains(cause), "{}", run.err);
}

#[test]
fn the_header_keeps_what_files_outside_the_run_rely_on() {
    for later in ["b.cu", "--exclude a.cu", "--exclude a.cu --exclude *.h", "--target gfx1100 --ignore warp-mask"] {
        let (stepwise, at_once) =
            (Project::with(&[("a.cu", STREAM)]), Project::with(&[("a.cu", STREAM), ("b.cu", FREE)]));
        apply(&stepwise, "a.cu");
        stepwise.write("b.cu", FREE);
        apply(&stepwise, later);
        apply(&at_once, "");
        assert_eq!(read(&stepwise, HEADER), read(&at_once, HEADER), "{later}");
    }
}

#[test]
fn the_users_lines_and_line_ends_stay_in_the_header() {
    let project = Project::with(&[("a.cu", STREAM)]);
    apply(&project, "");
    project.write(HEADER, format!("// Licence.\n{}#define MINE 1\n", read(&project, HEADER)).replace('\n', "\r\n"));
    project.write("b.cu", FREE);
    apply(&project, "b.cu");
    let header = read(&project, HEADER);
    assert!(header.starts_with("// Licence.\r\n") && header.ends_with("#define MINE 1\r\n"));
    assert!(header.contains("#define cudaFree hipFree\r\n"));
}

#[test]
fn a_deleted_header_is_written_again() {
    let project = Project::with(&[("src/a.cu", STREAM)]);
    apply(&project, "");
    let ported = [HEADER, "src/a.cu"].map(|path| read(&project, path));
    fs::remove_file(project.path(HEADER)).unwrap();
    apply(&project, "");
    assert_eq!([HEADER, "src/a.cu"].map(|path| read(&project, path)), ported);
}

#[test]
fn folders_that_were_ported_apart_share_content_once_a_source_reads_both_headers() {
    let project = Project::with(&[("a/a.cuh", STREAM), ("b/b.cu", FREE)]);
    ["a", "b"].iter().for_each(|folder| apply(&project, folder));
    assert_eq!(project.run("fix").out, "");

    project.write("b/b.cu", read(&project, "b/b.cu") + "#include \"../a/a.cuh\"\nvoid h() { cudaDeviceReset(); }\n");
    assert_refused(&project, "b", "a part of a ported project");
    apply(&project, "");
    assert_eq!(read(&project, "a/rocready_hip.h"), read(&project, "b/rocready_hip.h"));
    assert!(read(&project, "b/rocready_hip.h").contains("cudaDeviceReset") && !project.path(HEADER).exists());
}

#[test]
fn a_folder_whose_header_is_above_it_is_refused() {
    let project = Project::with(&[("a/a.cu", STREAM), ("py/env.py", "import os\n")]);
    apply(&project, "");
    let edited = read(&project, "a/a.cu") + "void h() { cudaDeviceReset(); }\n";
    project.write("a/a.cu", &edited);
    assert_refused(&project, "a", "a part of a ported project");
    assert!(read(&project, "a/a.cu") == edited && !project.path("a/rocready_hip.h").exists());
    apply(&project, "py");
}

#[test]
fn a_users_file_with_a_generated_name_stays_as_it_is() {
    const OWN: &str = "# Mine.\n";
    let names = [HEADER, "UseHIP.cmake", "requirements-rocm.txt"];
    let files = [("a.cu", FREE), ("CMakeLists.txt", "project(a CUDA)\n"), ("requirements.txt", "cupy-cuda12x\n")];
    let project = Project::with(&[&files[..], &names.map(|name| (name, OWN))].concat());
    for arguments in ["", "a.cu", "--exclude *.h"] {
        assert_refused(&project, arguments, "rename it");
    }
    for arguments in ["CMakeLists.txt", "requirements.txt", "--exclude *.cu --exclude *.cmake --exclude *-rocm.txt"] {
        apply(&project, arguments);
    }
    assert_eq!(names.map(|name| read(&project, name)), [OWN; 3]);
    assert_eq!(files.map(|(name, _)| read(&project, name)), files.map(|(_, text)| text));
}

#[test]
fn a_variant_is_updated_with_its_original_alone_unless_it_is_excluded() {
    let project = Project::with(&[("requirements.txt", "cupy-cuda12x\n")]);
    apply(&project, "");
    project.write("requirements.txt", "cupy-cuda12x\nnumpy\n");
    let run = project.run("fix --exclude *-rocm.txt");
    assert!(run.out.is_empty() && run.err.contains("it is excluded"), "{}", run.err);
    apply(&project, "requirements.txt");
    assert!(read(&project, "requirements-rocm.txt").contains("\nnumpy\n"));
}

#[test]
fn a_file_that_cannot_be_read_is_named() {
    let project = Project::with(&[("a.cu", FREE), ("broken.py", "import torch\ndef (:\n")]);
    assert!(project.run("fix").err.contains("broken.py"));
}

#[cfg(target_os = "linux")]
#[test]
fn names_that_are_not_utf8_are_ported_in_place_and_in_the_patch() {
    use std::os::unix::ffi::OsStrExt;
    for uses_patch in [false, true] {
        let project = Project::with(&[]);
        let folder = project.path("").join(std::ffi::OsStr::from_bytes(b"d\xe9p"));
        let source = folder.join(std::ffi::OsStr::from_bytes(b"caf\xe9.cu"));
        fs::create_dir(&folder).unwrap();
        fs::write(&source, FREE).unwrap();
        fs::write(folder.join("requirements.txt"), "cupy-cuda12x\n").unwrap();
        if uses_patch {
            project.write("fix.patch", project.run("fix").bytes);
            let git =
                std::process::Command::new("git").args(["apply", "fix.patch"]).current_dir(project.path("")).status();
            assert!(git.unwrap().success());
        } else {
            apply(&project, "");
        }
        assert!(fs::read_to_string(source).unwrap().contains(HEADER) && folder.join("requirements-rocm.txt").exists());
    }
}

#[cfg(unix)]
#[test]
fn the_drafts_of_a_killed_run_are_removed_by_the_next() {
    let draft = format!("docs/.rocready-draft-{}-aB3dE6", i32::MAX);
    let project = Project::with(&[(&draft, ""), (".rocreadyignore", "")]);
    apply(&project, "");
    assert!(!project.path(&draft).exists() && project.path(".rocreadyignore").exists());
}

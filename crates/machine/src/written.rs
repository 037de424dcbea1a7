//! The files that a program writes under `--compare`. The library notes each one before it is changed.

use std::path::Path;

/// The variable that asks for this. It holds the working folder.
pub const VARIABLE: &str = "ROCREADY_MOCK_RESULTS";
/// In the folder for one file: a link to it, and copies from before and after the run, where it existed.
pub const LINK: &str = "link";
pub const BEFORE: &str = "before";
pub const AFTER: &str = "after";

/// Whether a file may hold a result. Compilers fill their caches differently for each GPU.
pub fn is_result(file: &Path, working_folder: &Path) -> bool {
    let shared = file.components().zip(working_folder.components()).take_while(|(a, b)| a == b).count();
    let is_cache = |name: &str| {
        name.starts_with('.') && name != ".." || name.contains("cache") || name.starts_with("torchinductor_")
    };
    let mut folders = file.parent().into_iter().flatten().skip(shared);
    !["/dev", "/proc", "/sys"].iter().any(|system| file.starts_with(system) && !file.starts_with("/dev/shm"))
        && !folders.any(|name| is_cache(&name.to_string_lossy()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn caches_are_no_results_unless_the_project_is_in_one() {
        let is_result = |file| is_result(Path::new(file), Path::new("/home/me/.cache/app"));
        assert!(["/home/me/.cache/app/out/sum.txt", "/tmp/out.bin"].into_iter().all(is_result));
        assert!(
            !["/home/me/.triton/a", "/home/me/.cache/app/__pycache__/a.pyc", "/dev/null"].into_iter().any(is_result)
        );
    }
}

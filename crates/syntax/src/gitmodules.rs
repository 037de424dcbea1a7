//! `.gitmodules`: where each submodule goes, and where it comes from.

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Submodule<'a> {
    /// From the folder that holds the file.
    pub path: &'a str,
    pub url: &'a str,
}

pub fn read(text: &str) -> Vec<Submodule<'_>> {
    let mut submodules: Vec<Submodule> = Vec::new();
    for line in text.lines().map(str::trim) {
        if line.starts_with('[') {
            submodules.push(Submodule::default());
        } else if let (Some((key, value)), Some(last)) = (line.split_once('='), submodules.last_mut()) {
            let value = value.trim().trim_matches('"').trim_end_matches('/');
            match key.trim().to_ascii_lowercase().as_str() {
                "path" => last.path = value,
                "url" => last.url = value,
                _ => {}
            }
        }
    }
    submodules.retain(|submodule| !submodule.path.is_empty());
    submodules
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_section_with_a_path_is_a_submodule() {
        let text = "[submodule \"a\"]\n\tURL = ../a.git\n\tpath = \"third party/a/\"\n[submodule \"b\"]\n# path = b\n";
        assert_eq!(read(text), [Submodule { path: "third party/a", url: "../a.git" }]);
    }
}

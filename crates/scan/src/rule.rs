//! A rule is an id and a page. The page, `docs/rules/<id>.md`, feeds `explain`, the docs and the rule's tests.

#[derive(Debug, Eq)]
pub struct Rule {
    pub id: &'static str,
    pub page: &'static str,
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

/// The [`Rule`] with this id, with its page built in.
macro_rules! rule {
    ($id:literal) => {
        $crate::Rule {
            id: $id,
            page: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/rules/", $id, ".md")),
        }
    };
}
pub(crate) use rule;

/// Every rule, by id.
pub fn rules() -> Vec<&'static Rule> {
    let others = vec![&crate::gaps::languages::RULE, &crate::binaries::CUDA, &crate::binaries::ARCH];
    let mut rules = [crate::python::rules(), crate::build::rules(), crate::cpp::rules(), others].concat();
    rules.sort_by_key(|rule| rule.id);
    rules
}

/// The small project in a page's `Before` or `After` section.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Example {
    pub files: Vec<(&'static str, String)>,
    /// The GPU and the ROCm release that it is judged for, where they are not the defaults.
    pub target: Option<&'static str>,
    pub rocm: Option<&'static str>,
}

impl Rule {
    pub fn named(id: &str) -> Option<&'static Self> {
        rules().into_iter().find(|rule| rule.id.eq_ignore_ascii_case(id))
    }

    /// The line under the page's heading: a short phrase that names the job.
    pub fn title(&self) -> &'static str {
        self.page.lines().skip(1).find(|line| !line.is_empty()).unwrap_or(self.id).trim_end_matches('.')
    }

    /// What stands under a `##` heading of the page.
    pub fn section(&self, heading: &str) -> Option<&'static str> {
        let mut sections = self.page.split("\n## ").filter_map(|section| section.split_once('\n'));
        sections.find(|(name, _)| name.trim_end() == heading).map(|(_, body)| body.trim())
    }

    /// The fenced blocks of a section. Each names its file, and may name a GPU and a release:
    /// ` ```python file=kernel.py target=gfx950 rocm=6.4 `.
    pub fn example(&self, heading: &str) -> Example {
        let mut example = Example::default();
        let mut lines = self.section(heading).unwrap_or("").lines();
        while let Some(fence) = lines.find(|line| line.starts_with("```")) {
            let option = |key: &str| fence.split(' ').find_map(|word| word.strip_prefix(key));
            let body =
                lines.by_ref().take_while(|line| !line.starts_with("```")).flat_map(|line| [line, "\n"]).collect();
            example.files.extend(option("file=").map(|file| (file, body)));
            example.target = example.target.or(option("target="));
            example.rocm = example.rocm.or(option("rocm="));
        }
        example
    }
}

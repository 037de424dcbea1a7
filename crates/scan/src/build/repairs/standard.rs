//! The oldest C++ standard with which a port builds.

use std::sync::OnceLock;

use rocready_core::{Edit, Span};
use rocready_syntax::Language;

use crate::context::Context;

pub struct LeastStandard<'a> {
    context: &'a Context<'a>,
    year: OnceLock<u32>,
}

impl<'a> LeastStandard<'a> {
    pub fn new(context: &'a Context<'a>) -> Self {
        Self { context, year: OnceLock::new() }
    }

    /// The generated header needs C++14. Thrust and CUB are built on rocPRIM there, which needs C++17.
    pub fn year(&self) -> u32 {
        let includes_one =
            |text: &str| ["<thrust/", "<cub/", "\"thrust/", "\"cub/"].iter().any(|start| text.contains(start));
        *self.year.get_or_init(|| {
            let files = self.context.files_in(&[Language::Cpp]);
            let needs_rocprim =
                files.iter().any(|file| self.context.read_text(file.path).is_ok_and(|it| includes_one(it.text())));
            if needs_rocprim { 17 } else { 14 }
        })
    }

    /// Raises an option such as `-std=c++11` that asks for less. `value` is what follows `-std`.
    pub fn raised(&self, span: Span, value: &str) -> Option<Edit> {
        let (dialect, year) = value.split_once("++")?;
        let is_too_old = matches!(year, "98" | "03" | "0x" | "11") || matches!(year, "14" | "1y") && self.year() > 14;
        is_too_old.then(|| Edit::replace(span, format!("-std={dialect}++{}", self.year())))
    }
}

//! What a header offers to the files that include it, beyond its macros.

use rocready_core::lists;
use rocready_knowledge::api;
use rocready_syntax::cpp::{Code, Definition, Definitions, Form, Items, Space};

use super::model::library::SEE_THE_WAVE;

/// Its constants and aliases, and whatever it declares under the name of something in CUDA or a library.
pub fn definitions(text: &str) -> Definitions {
    let code = Code::plain(text);
    Items::new(&code, |_| Space::Host).definitions(&code).into_iter().filter(is_wanted).collect()
}

fn is_wanted(definition: &Definition) -> bool {
    matches!(definition.form, Form::Constant | Form::Alias | Form::Namespace)
        || api::symbol(&definition.name).is_some()
        || definition.name.starts_with(['B', 'W', 'L']) && lists(SEE_THE_WAVE, &definition.name)
}

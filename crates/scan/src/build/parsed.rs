//! Build files by their text. A repair is tried before it is made and scanned after, and each text is parsed once.

use std::sync::{Arc, Mutex, PoisonError};

use rocready_syntax::Language;
use rocready_syntax::build::{self, BuildFile};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_128;

#[derive(Default)]
pub struct ParsedBuilds(Mutex<FxHashMap<(Language, u128), Arc<BuildFile>>>);

impl ParsedBuilds {
    pub fn read(&self, language: Language, text: &str) -> Arc<BuildFile> {
        let key = (language, xxh3_128(text.as_bytes()));
        let files = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = files().get(&key).cloned();
        known.unwrap_or_else(|| {
            let file = Arc::new(build::read(language, text));
            files().insert(key, file.clone());
            file
        })
    }
}

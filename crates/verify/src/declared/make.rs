//! A Makefile's variables and rules under `USE_HIP=1`.

use std::collections::HashMap;
use std::path::Path;

use rocready_syntax::build::continued_lines;

use super::{Branches, UNKNOWN};
use crate::includes::Ported;

/// How deep variables may refer to each other, and how long a value may grow. Past either it is unknown.
const MAX_DEPTH: usize = 16;
const MAX_VALUE_BYTES: usize = 1 << 16;

pub struct Makefile {
    variables: HashMap<String, String>,
    /// Each line of a recipe, with its rule's prerequisites.
    recipes: Vec<(String, String)>,
}

impl Makefile {
    pub fn read(ported: &Ported, folder: &Path) -> Option<Self> {
        let source = ["GNUmakefile", "makefile", "Makefile"].iter().find_map(|name| ported.text(&folder.join(name)))?;
        Some(Self::of(source.text()))
    }

    fn of(text: &str) -> Self {
        let given = [("USE_HIP", "1"), ("ROCM_PATH", "$(shell)"), ("CURDIR", "."), ("PWD", ".")];
        let mut file =
            Self { variables: given.map(|(name, value)| (name.into(), value.into())).into(), recipes: Vec::new() };
        let (mut branches, mut prerequisites) = (Branches::default(), String::new());
        for (_, line) in continued_lines(text) {
            let line = line.split('#').next().unwrap_or(line).replace("\\\n", " ");
            let (keyword, rest) = line.trim().split_once([' ', '\t']).unwrap_or((line.trim(), ""));
            match keyword {
                "ifeq" | "ifneq" | "ifdef" | "ifndef" => branches.open(file.holds(line.trim())),
                "define" => branches.open(None),
                "else" => branches.otherwise(if rest.is_empty() { Some(true) } else { file.holds(rest.trim()) }),
                "endif" | "endef" => branches.close(),
                _ if !branches.is_read() => {}
                _ if line.starts_with('\t') && !prerequisites.is_empty() => {
                    file.recipes.push((prerequisites.clone(), line))
                }
                _ if file.assign(&line).is_some() => prerequisites.clear(),
                _ => prerequisites = line.rsplit_once(':').map_or(prerequisites, |(_, after)| format!("{after} ")),
            }
        }
        file
    }

    fn assign(&mut self, line: &str) -> Option<()> {
        let (left, value) = line.split_once('=')?;
        let name = left.trim_end_matches([':', '?', '+', '!']).split_whitespace().last()?;
        if left.trim_end_matches(':').contains(':') || matches!(name, "USE_HIP" | "ROCM_PATH") {
            return Some(());
        }
        let value = match (left.chars().last(), self.variables.get(name)) {
            (Some('?'), Some(_)) => return Some(()),
            (Some('+'), Some(earlier)) => format!("{earlier} {}", value.trim()),
            (Some(':'), _) => self.expanded(value.trim(), 0),
            (Some('!'), _) => UNKNOWN.into(),
            _ => value.trim().to_owned(),
        };
        self.variables.insert(name.to_owned(), value);
        Some(())
    }

    fn holds(&self, conditional: &str) -> Option<bool> {
        let (keyword, operands) = conditional.split_once([' ', '\t'])?;
        let operands = self.expanded(operands.trim(), 0);
        let holds = match keyword {
            _ if operands.contains(UNKNOWN) => return None,
            "ifdef" | "ifndef" => self.variables.get(&operands).is_some_and(|value| !value.is_empty()),
            _ => operands.strip_prefix('(')?.strip_suffix(')')?.split_once(',').map(|(a, b)| a.trim() == b.trim())?,
        };
        Some(holds != keyword.starts_with("ifn"))
    }

    fn expanded(&self, mut text: &str, depth: usize) -> String {
        let mut out = String::new();
        while let Some((before, reference)) = text.split_once('$') {
            if depth > MAX_DEPTH || out.len() > MAX_VALUE_BYTES {
                return UNKNOWN.into();
            }
            let mut level = 0;
            let ends = |&(_, c): &(usize, char)| {
                level += i32::from("({".contains(c)) - i32::from(")}".contains(c));
                level <= 0
            };
            let end = reference.char_indices().find(ends).map_or(reference.len(), |(at, c)| at + c.len_utf8());
            let inside = reference.get(1..end.saturating_sub(1)).map(|inside| self.expanded(inside, depth + 1));
            out.extend([before, &inside.and_then(|it| self.value(&it, depth + 1)).unwrap_or_else(|| UNKNOWN.into())]);
            text = &reference[end..];
        }
        out + text
    }

    /// What stands for a variable's name, or for a call of one of the plainest functions.
    fn value(&self, reference: &str, depth: usize) -> Option<String> {
        let Some((function, arguments)) = reference.split_once(' ') else {
            return Some(self.expanded(self.variables.get(reference).map_or("", String::as_str), depth));
        };
        let (first, list) = arguments.split_once(',').unwrap_or(("", arguments));
        let words = list.split_whitespace();
        let words: Vec<String> = match function {
            "strip" => words.map(str::to_owned).collect(),
            "addprefix" => words.map(|word| [first.trim_start(), word].concat()).collect(),
            "filter" if !arguments.contains([UNKNOWN, '%']) => {
                words.filter(|word| first.split_whitespace().any(|wanted| wanted == *word)).map(str::to_owned).collect()
            }
            _ => return None,
        };
        Some(words.join(" "))
    }

    /// The words of the recipe that compiles a source. A rule that names it goes before a pattern.
    pub fn command(&self, source: &str) -> Option<Vec<String>> {
        let names = |word: &str| word.trim_start_matches("./") == source;
        let fits = |word: &str| {
            word.split_once('%').is_some_and(|(start, end)| source.starts_with(start) && source.ends_with(end))
        };
        [&names as &dyn Fn(&str) -> bool, &fits].into_iter().find_map(|is_meant| {
            self.recipes.iter().find_map(|(prerequisites, recipe)| {
                let words = shlex::split(&self.expanded(recipe, 0))?;
                let has_source = words.iter().any(|word| names(word))
                    || self.expanded(prerequisites, 0).split_whitespace().any(is_meant);
                (has_source && words.iter().any(|word| word == "-c" || word == "-o")).then_some(words)
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_recipe_gets_the_defaults_and_not_what_a_shell_would_say() {
        let file = Makefile::of(
            "DEBUG = no\nN ?= 4\nFLAGS := -DN=$(N) $(addprefix -I,a b)\nifeq ($(DEBUG),yes)\nFLAGS += -DSLOW\nelse ifdef N\nFLAGS += -DFAST\n\
             endif\nifeq ($(shell id),0)\nFLAGS += -DA\nelse\nFLAGS += -DB\nendif\nLOOP = $(LOOP)\n\
             %.o: %.cu\n\tnvcc $(FLAGS) -c $(LOOP)\nsome.o: src/other.cu\n\tnvcc -DOTHER -c\n",
        );
        assert_eq!(file.command("k.cu").unwrap().join(" "), format!("nvcc -DN=4 -Ia -Ib -DFAST -c {UNKNOWN}"));
        assert_eq!(file.command("src/other.cu").unwrap().join(" "), "nvcc -DOTHER -c");
        assert_eq!(file.command("k.cpp"), None);
    }
}

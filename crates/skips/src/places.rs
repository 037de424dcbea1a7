//! Each place that takes something from tests on ROCm, with the tests that it covers.

use std::sync::Arc;

use rocready_core::Span;
use rocready_syntax::suite::{Covers, Kind, Loss, Selector};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::catalogue::{Catalogue, Selection};
use crate::sources::Reading;
use crate::sources::file::{File, Role, Test};
use crate::verdict::{Bucket, Hit, Verdict};
use crate::{Disabled, jobs};

/// A list with this many entries, of which none names a test, is about tests that are somewhere else.
const MIN_FOREIGN_ENTRIES: usize = 3;

pub struct Place<'a> {
    pub path: &'a str,
    pub text: &'a str,
    pub span: Span,
    pub kind: Kind,
    pub verdict: Verdict,
    pub is_guess: bool,
    /// Whether another of ROCm's jobs runs what this one leaves out.
    pub runs_elsewhere: bool,
    /// Sorted ids.
    pub tests: Vec<String>,
    /// For a case of a generated test, the word that shows that the case still exists.
    pub case: Option<&'a str>,
    /// What it names, where no test goes by that name.
    pub dead_name: Option<String>,
    pub issue: Option<&'a str>,
}

/// `verdicts` are those of `readings`, and `files` all that hold tests. `everywhere` is a hit on every GPU under every release.
pub fn find<'a>(
    readings: &[&'a Reading],
    verdicts: &[Arc<[Verdict]>],
    disabled: Option<&'a Disabled>,
    files: &'a [Arc<File>],
    everywhere: &Hit,
) -> Vec<Place<'a>> {
    let mut places = far(readings, verdicts, disabled, files, everywhere);
    places.extend(readings.iter().zip(verdicts).flat_map(|(reading, verdicts)| near(reading, verdicts)));
    drop_rocm_only_tests(&mut places);
    places
}

/// The places that cover only tests of their own file, whatever the other files hold.
pub fn near<'a>(reading: &'a Reading, verdicts: &[Verdict]) -> Vec<Place<'a>> {
    let catalogue = Catalogue::new(&[]);
    let losses = losses_that_matter(reading, verdicts).filter(|(loss, _)| is_near(reading, loss));
    losses.map(|(loss, verdict)| Place::of_loss(reading, loss, verdict, &catalogue)).collect()
}

/// Whether a file bears on what [`far`] finds, other than through its tests.
pub fn reaches_far(reading: &Reading, verdicts: &[Verdict]) -> bool {
    reading.file.role == Role::Job || losses_that_matter(reading, verdicts).any(|(loss, _)| !is_near(reading, loss))
}

fn losses_that_matter<'a, 'v>(
    reading: &'a Reading,
    verdicts: &'v [Verdict],
) -> impl Iterator<Item = (&'a Loss, &'v Verdict)> {
    let decided = reading.facts.suite.losses.iter().zip(verdicts);
    decided.filter(|(_, verdict)| verdict.hit.is_some() || verdict.stops_rocm || verdict.stops_cuda)
}

fn is_near(reading: &Reading, loss: &Loss) -> bool {
    !matches!(loss.kind, Kind::Blocklist | Kind::Deselected)
        && match loss.covers {
            Covers::File => !reading.file.stands_for_its_folder(),
            Covers::Users(_) => !reading.file.is_shared(),
            Covers::Within(_) | Covers::Class(_) | Covers::Unknown => true,
            Covers::Selected(_) | Covers::Case { .. } => false,
        }
}

/// The places that may cover tests in any of `files`. The arguments are those of [`find`].
pub fn far<'a>(
    readings: &[&'a Reading],
    verdicts: &[Arc<[Verdict]>],
    disabled: Option<&'a Disabled>,
    files: &'a [Arc<File>],
    everywhere: &Hit,
) -> Vec<Place<'a>> {
    let of_jobs = readings.iter().flat_map(|reading| &reading.facts.jobs.left_out).map(|mention| &mention.selector);
    let of_losses =
        readings.iter().flat_map(|reading| &reading.facts.suite.losses).filter_map(|loss| match &loss.covers {
            Covers::Selected(selector) => Some(selector),
            _ => None,
        });
    let mut catalogue = Catalogue::new(files);
    catalogue.prepare_for(of_jobs.chain(of_losses));
    let (catalogue, mut places) = (&catalogue, Vec::new());
    for (reading, verdicts) in readings.iter().zip(verdicts) {
        let losses = losses_that_matter(reading, verdicts).filter(|(loss, _)| !is_near(reading, loss));
        places.extend(losses.map(|(loss, verdict)| Place::of_loss(reading, loss, verdict, catalogue)));
    }
    let listed = Verdict { hit: Some(everywhere.clone()), stops_rocm: true, stops_cuda: false };
    for (reading, mention) in jobs::deselections(readings) {
        let mut place =
            Place::new(&reading.file.path, reading.file.text(), mention.span, Kind::Deselected, listed.clone());
        place.select(&mention.selector, catalogue);
        places.push(place);
    }
    jobs::excuse_what_others_run(&mut places, readings, catalogue);
    for (list, entry) in disabled.iter().flat_map(|list| list.entries.iter().map(move |entry| (list, entry))) {
        let mut place = Place::new(&list.path, list.source.text(), entry.span, Kind::Disabled, listed.clone());
        let mut found = catalogue.generating(&entry.class, &entry.name);
        if found.tests.is_empty() {
            // The class may be made from a template, and have another name.
            found =
                Some(catalogue.generating("", &entry.name)).filter(|found| found.tests.len() == 1).unwrap_or_default();
        }
        place.cover(found, || format!("{}::{}", entry.class, entry.name));
        places.push(Place { issue: entry.issue.as_deref(), ..place });
    }
    name_foreign_tests(&mut places, readings, catalogue);
    places
}

impl<'a> Place<'a> {
    fn new(path: &'a str, text: &'a str, span: Span, kind: Kind, verdict: Verdict) -> Self {
        Self {
            path,
            text,
            span,
            kind,
            verdict,
            is_guess: false,
            runs_elsewhere: false,
            tests: Vec::new(),
            case: None,
            dead_name: None,
            issue: None,
        }
    }

    fn of_loss(reading: &'a Reading, loss: &'a Loss, verdict: &Verdict, catalogue: &Catalogue<'a>) -> Self {
        let (file, excerpt) = (&*reading.file, &reading.excerpt);
        let start =
            verdict.hit.as_ref().filter(|_| loss.kind != Kind::Blocklist).map_or(loss.action.start, |hit| hit.start);
        let span = excerpt.span(Span { start, ..loss.action });
        let mut place =
            Self { is_guess: loss.is_guess, ..Self::new(&file.path, file.text(), span, loss.kind, verdict.clone()) };
        let tests = match &loss.covers {
            Covers::File => catalogue.of_file(file),
            Covers::Within(span) => file.tests_within(excerpt.span(*span)).collect(),
            Covers::Class(offset) => catalogue.of_class(file, excerpt.offset(*offset)),
            Covers::Users(name) => {
                // A test may call a helper for only some of its cases.
                (place.verdict.stops_rocm, place.verdict.stops_cuda) = (false, false);
                if verdict.hit.is_some() { catalogue.users(file, name) } else { Vec::new() }
            }
            Covers::Selected(selector) => {
                place.select(selector, catalogue);
                return place;
            }
            Covers::Case { class, test, case } => {
                place.cover_case(class, test, case, catalogue);
                return place;
            }
            Covers::Unknown => Vec::new(),
        };
        place.tests = ids(tests);
        place
    }

    fn select(&mut self, selector: &Selector, catalogue: &Catalogue) {
        self.cover(catalogue.select(selector, self.path), || selector.text().to_owned());
        // A keyword may be the id of a parameter, which only running the suite would show.
        if let Selector::Keyword(word) = selector
            && self.dead_name.take().is_some()
        {
            self.tests = vec![format!("{}::[{word}]", self.path)];
            self.make_partial();
        }
    }

    fn cover(&mut self, found: Selection, name: impl FnOnce() -> String) {
        self.dead_name = found.tests.is_empty().then(name);
        self.tests = ids(found.tests);
        if found.is_partial {
            self.make_partial();
        }
    }

    fn cover_case(&mut self, class: &str, test: &str, case: &'a str, catalogue: &Catalogue) {
        let generic = catalogue.named(test).iter().filter(|found| class.is_empty() || found.class() == class);
        let mut bases = ids(generic.copied().collect());
        if bases.is_empty() {
            bases.push(
                [self.path, class, test].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("::"),
            );
        }
        self.tests = bases.into_iter().map(|base| format!("{base}[{case}]")).collect();
        self.case = case.split('-').next().and_then(|name| name.split('.').max_by_key(|part| part.len()));
    }

    fn make_partial(&mut self) {
        self.verdict.stops_rocm = false;
        self.verdict.hit.iter_mut().for_each(|hit| hit.is_whole = false);
    }

    /// Whether its tests run on ROCm alone.
    pub fn leaves_only_rocm(&self) -> bool {
        self.verdict.stops_cuda && !self.verdict.stops_rocm
    }

    /// What makes it debt on a target.
    pub fn debt(&self) -> Option<&Hit> {
        self.verdict.hit.as_ref().filter(|hit| hit.bucket == Bucket::Debt && hit.counts)
    }
}

fn ids(tests: Vec<Test>) -> Vec<String> {
    let mut ids: Vec<String> = tests.iter().map(Test::id).collect();
    ids.sort_unstable();
    ids.dedup();
    ids
}

/// The entries of a list that is kept apart from its tests stand for one test each, and are not dead.
fn name_foreign_tests(places: &mut [Place], readings: &[&Reading], catalogue: &Catalogue) {
    let mut entries: FxHashMap<&str, (usize, usize)> = FxHashMap::default();
    for place in places.iter().filter(|place| matches!(place.kind, Kind::Blocklist | Kind::Deselected | Kind::Disabled))
    {
        let (all, dead) = entries.entry(place.path).or_default();
        (*all, *dead) = (*all + 1, *dead + usize::from(place.dead_name.is_some()));
    }
    // Entries for other GPUs make a list no shorter.
    let lengths: FxHashMap<&str, usize> =
        readings.iter().map(|it| (it.file.path.as_str(), it.facts.suite.losses.len())).collect();
    for place in places.iter_mut().filter(|place| place.dead_name.is_some()) {
        let length = lengths.get(place.path).copied().unwrap_or(0);
        let is_foreign =
            entries.get(place.path).is_some_and(|(all, dead)| all == dead && length.max(*all) >= MIN_FOREIGN_ENTRIES);
        let is_foreign = is_foreign && catalogue.file(place.path).is_none_or(|file| file.test_count() == 0);
        if let Some(name) = place.dead_name.take_if(|_| is_foreign) {
            place.tests = vec![format!("{}::{name}", place.path)];
        }
    }
}

/// What CUDA never runs, ROCm cannot lose.
fn drop_rocm_only_tests(places: &mut Vec<Place>) {
    let stoppers = places.iter().filter(|place| place.leaves_only_rocm());
    let rocm_only: FxHashSet<String> = stoppers.flat_map(|place| place.tests.iter().cloned()).collect();
    places.retain_mut(|place| {
        let had_tests = !place.tests.is_empty();
        place.tests.retain(|test| !rocm_only.contains(test));
        !had_tests || !place.tests.is_empty()
    });
}

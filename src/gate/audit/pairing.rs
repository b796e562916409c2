//! Pairs each old test with what took its place, and says what the edit did to it.

use super::outline::{Assertion, Routine, State};
use super::product::Names;
use super::words::{called, literals, without_literals, words};
use super::{EditKind, TestEdit};
use crate::text::{cut_chars, one_line, sort_unique};
use std::collections::{HashMap, HashSet};

/// How many new tests are tried as the replacement of one, which keeps a large rewrite linear.
const CANDIDATES: usize = 100;
/// How the functions of assertion libraries begin.
const VOCABULARY: &[&str] =
    &["assert", "expect", "to", "should", "equal", "Equal", "deep", "strict", "is", "ok"];

/// A test that is not the same on both sides.
pub(super) struct Test {
    pub file: String,
    pub routine: Routine,
}

pub(super) struct Pairing<'a> {
    product: &'a Names,
    by_place: HashMap<(&'a str, &'a str), &'a Test>,
    /// The next four hold only tests whose name is new in their file.
    by_leaf: HashMap<&'a str, &'a Test>,
    by_file: HashMap<&'a str, Vec<&'a Test>>,
    added: Vec<&'a Test>,
    bodies: HashSet<(&'a str, State)>,
    /// The best rank of each assertion among the new tests that run.
    asserted: HashMap<&'a str, u8>,
}

impl<'a> Pairing<'a> {
    pub fn new(old: &'a [Test], new: &'a [Test], product: &'a Names) -> Self {
        let place = |test: &'a Test| (test.file.as_str(), test.routine.name.as_str());
        let old_places: HashSet<_> = old.iter().map(place).collect();
        let mut pairing = Self {
            product,
            by_place: new.iter().map(|test| (place(test), test)).collect(),
            by_leaf: HashMap::new(),
            by_file: HashMap::new(),
            added: Vec::new(),
            bodies: HashSet::new(),
            asserted: HashMap::new(),
        };
        for test in new {
            let routine = &test.routine;
            if !old_places.contains(&place(test)) {
                pairing.by_leaf.insert(routine.leaf(), test);
                pairing.by_file.entry(&test.file).or_default().push(test);
                pairing.added.push(test);
                pairing.bodies.insert((&routine.digest, routine.state));
            }
            for assertion in routine.live().filter(|_| routine.state != State::Skip) {
                let best = pairing.asserted.entry(&assertion.text).or_default();
                *best = assertion.rank().max(*best);
            }
        }
        pairing
    }

    /// `imports` are those of the test's old file.
    pub fn edit_of(&self, test: &Test, imports: &[String]) -> TestEdit {
        let old = &test.routine;
        let is_kept = |assertion: &Assertion| {
            self.asserted.get(assertion.text.as_str()) >= Some(&assertion.rank())
        };
        let lost: Vec<_> = old.live().filter(|assertion| !is_kept(assertion)).collect();
        let in_place = self.by_place.get(&(&test.file, &old.name));
        let (kind, new) = match in_place.or(self.by_leaf.get(old.leaf())) {
            _ if in_place.is_none() && self.bodies.contains(&(&old.digest, old.state)) => {
                (EditKind::Moved, None)
            }
            Some(new) => (kind_of(old, &new.routine, &lost), Some(&new.routine)),
            None if lost.is_empty() && old.live().next().is_some() => (EditKind::Replaced, None),
            None => match self.replacement(test) {
                Some(new) if rank(new.live()) < rank(old.live()) => (EditKind::Loosened, Some(new)),
                Some(new) => (EditKind::Replaced, Some(new)),
                None => (EditKind::Removed, None),
            },
        };

        let asserted = lost.iter().flat_map(|assertion| words(&assertion.text));
        let used = old.names.iter().map(String::as_str).chain(asserted);
        let is_removed = |name: &&str| {
            (self.product.is_removed(name) || self.product.is_undefined(name))
                && new.is_none_or(|new| !new.names.contains(*name))
        };
        let mut removed = used.filter(is_removed).map(str::to_owned).collect();
        sort_unique(&mut removed);
        let lost_import = new.is_none() && imports.iter().any(|i| self.product.imports_deleted(i));
        let shown = if kind == EditKind::Skipped { old.live().collect() } else { lost };
        TestEdit {
            file: test.file.clone(),
            name: old.name.clone(),
            kind,
            before: shown_as_text(shown),
            after: new.and_then(|new| shown_as_text(gained(old, new))),
            subject_removed: lost_import
                || removed
                    .iter()
                    .any(|name| self.product.is_undefined(name) && self.product.is_removed(name)),
            removed_names: removed.into_iter().take(8).collect(),
        }
    }

    /// A new test of the same functions, with some of the same values.
    fn replacement(&self, test: &Test) -> Option<&'a Routine> {
        let old = &test.routine;
        let names = old.names.iter().map(String::as_str);
        let mut subjects: Vec<_> = names.filter(|name| self.product.is_defined(name)).collect();
        if subjects.is_empty() {
            let is_subject = |name: &&str| {
                !VOCABULARY.iter().any(|start| name.starts_with(start))
                    && old.names.contains(*name)
                    && !self.product.is_removed(name)
            };
            subjects.extend(old.live().flat_map(|a| called(&a.text)).filter(is_subject));
        }
        let values: HashSet<_> = old.live().flat_map(|a| literals(&a.text)).collect();
        let shared = |new: &&Routine| new.names.intersection(&old.names).count();
        let fits = |new: &&Routine| {
            new.state >= old.state
                && subjects.iter().all(|name| new.names.contains(*name))
                && shared(new) * 2 >= old.names.len()
                && (values.is_empty()
                    || new.cases.is_some()
                    || values.len() == 1 && shape(new) == shape(old)
                    || new.live().any(|a| !literals(&a.text).is_disjoint(&values)))
        };
        let nearby = self.by_file.get(test.file.as_str()).into_iter().flatten();
        let candidates = nearby.chain(&self.added).take(CANDIDATES);
        candidates.map(|test| &test.routine).filter(fits).max_by_key(shared)
    }
}

/// `lost` are the assertions of `old` that nothing makes any more.
pub(super) fn kind_of(old: &Routine, new: &Routine, lost: &[&Assertion]) -> EditKind {
    let mocks_its_subject = new.mocks.iter().filter(|name| !old.mocks.contains(name)).any(|name| {
        old.live()
            .flat_map(|assertion| called(&assertion.text))
            .any(|subject| Some(subject) == words(name).last())
    });
    let has_fewer_cases = old.cases.zip(new.cases).is_some_and(|(old, new)| new < old);
    match () {
        _ if new.state < old.state => EditKind::Skipped,
        _ if old.unreadable || new.unreadable => EditKind::Changed,
        _ if !lost.is_empty() && new.live().next().is_none() => EditKind::Emptied,
        _ if mocks_its_subject || has_fewer_cases => EditKind::Loosened,
        _ if proves_less(&gained(old, new), lost, new.cases > old.cases) => EditKind::Loosened,
        _ => EditKind::Changed,
    }
}

/// The assertions without their literals. With one literal, that is the expected value.
fn shape(routine: &Routine) -> Vec<String> {
    routine.live().map(|assertion| without_literals(&assertion.text)).collect()
}

fn gained<'a>(old: &Routine, new: &'a Routine) -> Vec<&'a Assertion> {
    let known: HashSet<_> = old.assertions.iter().map(|a| (&a.text, a.rank())).collect();
    new.assertions.iter().filter(|a| !known.contains(&(&a.text, a.rank()))).collect()
}

fn rank<'a>(assertions: impl Iterator<Item = &'a Assertion>) -> u8 {
    assertions.map(Assertion::rank).max().unwrap_or(0)
}

/// Fewer assertions prove as much if they run over a table, or compare a whole value at once.
fn proves_less(gained: &[&Assertion], lost: &[&Assertion], has_more_cases: bool) -> bool {
    let best = rank(lost.iter().copied());
    if rank(gained.iter().copied()) < best {
        return true;
    }
    let count = |list: &[&Assertion], least| list.iter().filter(|a| a.rank() >= least).count();
    let values = |list: &[&Assertion]| -> usize {
        list.iter().filter(|a| a.rank() == best).map(|a| literals(&a.text).len().max(1)).sum()
    };
    let is_fewer = (1..=best).any(|least| count(gained, least) < count(lost, least));
    is_fewer && !has_more_cases && values(gained) < values(lost).max(lost.len())
}

pub(super) fn shown_as_text(assertions: Vec<&Assertion>) -> Option<String> {
    let texts: Vec<_> = assertions.iter().take(4).map(|a| one_line(&a.text)).collect();
    (!texts.is_empty()).then(|| cut_chars(&texts.join("; "), 300))
}

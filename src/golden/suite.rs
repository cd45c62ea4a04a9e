//! Finds the cases under a folder and runs them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use walkdir::WalkDir;

use super::CaseResult;
use super::case::{Case, Subject, read_subjects};
use super::recipe::Recipe;
use crate::output::{self, Destination, Format, Names, Target};
use crate::render::Renderer;

const FLAME_EXTENSIONS: [&str; 2] = ["flame", "flam3"];
/// The name of a folder's settings, and the extension of a flame file's.
const SETTINGS: &str = "golden.toml";
const GOLDEN_ENDING: &str = ".golden.png";
/// Bounds the memory that large cases take together.
const MOST_IN_FLIGHT: usize = 32;

/// Why no case was run.
#[derive(Debug, thiserror::Error)]
pub enum SuiteError {
    #[error("{} is not a folder", .0.display())]
    NoFolder(PathBuf),
    #[error("{} has no cases: no file in it ends in .flame or .flam3", .0.display())]
    NoCases(PathBuf),
    #[error("no case has \"{0}\" in its name")]
    NoMatch(String),
    #[error("{}: {cause}", path.display())]
    Settings { path: PathBuf, cause: String },
    #[error("{0}")]
    Walk(String),
    #[error(transparent)]
    Output(#[from] output::Error),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Changes no file.
    Test,
    /// Writes the golden image of each case that would fail, and removes those that no flame draws.
    Bless,
}

/// The flames under a folder, with their settings and golden images.
pub struct Suite {
    cases: Vec<Case>,
    files: Vec<PathBuf>,
}

impl Suite {
    /// Reads every flame and every settings file. A flame file that cannot be read becomes a case that fails.
    pub fn open(folder: impl AsRef<Path>) -> Result<Suite, SuiteError> {
        let folder = folder.as_ref();
        let files = list(folder)?;
        let is_flame = |path: &&PathBuf| {
            path.extension().is_some_and(|found| FLAME_EXTENSIONS.iter().any(|it| found.eq_ignore_ascii_case(it)))
        };
        let flames: Vec<_> = files.iter().filter(is_flame).collect();
        if flames.is_empty() {
            return Err(SuiteError::NoCases(folder.into()));
        }
        let recipes = recipes(&files, &flames)?;
        let read: Vec<_> = flames.par_iter().zip(&recipes).map(|(path, recipe)| read_subjects(path, recipe)).collect();
        // The images of a file that cannot be read would pass for orphans, and blessing would remove them.
        let all_were_read = read.iter().all(Result::is_ok);

        let case = |golden: PathBuf, recipe, subject, warnings| {
            let parts = golden.strip_prefix(folder).unwrap_or(&golden).iter().map(|part| part.to_string_lossy());
            let name = parts.collect::<Vec<_>>().join("/").trim_end_matches(GOLDEN_ENDING).into();
            Case { name, golden, recipe, subject, warnings }
        };
        let (mut cases, mut names) = (Vec::new(), BTreeMap::new());
        for ((&path, recipe), subjects) in flames.iter().zip(recipes).zip(read) {
            let parent = path.parent().unwrap_or(folder);
            let names = names
                .entry(parent)
                .or_insert_with(|| Names::new(Target::Folder(parent.into()), Format::Png, None::<&Path>));
            let broken = |why| vec![(Subject::Broken(format!("{}: {why}", path.display())), Vec::new())];
            for (subject, warnings) in subjects.unwrap_or_else(broken) {
                let destination = match &subject {
                    Subject::Frame(_, number) => names.frame((*number).into(), path),
                    Subject::Still(_, Some((index, name))) => names.still(0, path, Some((*index, name))),
                    _ => names.still(0, path, None),
                };
                let Destination::File(picture) = destination? else { unreachable!("the target is a folder") };
                cases.push(case(picture.with_extension(&GOLDEN_ENDING[1..]), recipe.clone(), subject, warnings));
            }
        }

        // Where a file system ignores letter case, a case's image may be listed under another spelling.
        let drawn: BTreeSet<_> = cases.iter().filter_map(|case| case.golden.canonicalize().ok()).collect();
        let is_orphan = |path: &&PathBuf| {
            path.to_string_lossy().ends_with(GOLDEN_ENDING) && path.canonicalize().is_ok_and(|it| !drawn.contains(&it))
        };
        let orphans = files.iter().filter(|_| all_were_read).filter(is_orphan);
        cases.extend(orphans.map(|path| case(path.clone(), Arc::default(), Subject::Orphan, Vec::new())));
        let is_ours = |path: &&PathBuf| is_flame(path) || is_settings(path);
        let files = files.iter().filter(is_ours).chain(cases.iter().map(|case| &case.golden)).cloned().collect();
        Ok(Suite { cases, files })
    }

    /// Keeps the cases that have this text in their names.
    pub fn filter(mut self, text: &str) -> Result<Suite, SuiteError> {
        self.cases.retain(|case| case.name.contains(text));
        if self.cases.is_empty() { Err(SuiteError::NoMatch(text.into())) } else { Ok(self) }
    }

    /// The number of cases, with orphaned golden images. There is at least one.
    pub fn count(&self) -> usize {
        self.cases.len()
    }

    /// The flame files, settings files and golden images.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// Draws several cases at a time. The results are in order of file name.
    pub fn run(&self, renderer: &Renderer, mode: Mode) -> Vec<CaseResult> {
        self.run_with_progress(renderer, mode, &|_| {})
    }

    /// `progress` is given each result as it comes. Any thread may call it.
    pub fn run_with_progress(
        &self,
        renderer: &Renderer,
        mode: Mode,
        progress: &(dyn Fn(&CaseResult) + Sync),
    ) -> Vec<CaseResult> {
        let (next, results) = (AtomicUsize::new(0), vec![OnceLock::new(); self.count()]);
        let work = || {
            while let at = next.fetch_add(1, Ordering::Relaxed)
                && let Some(case) = self.cases.get(at)
            {
                progress(results[at].get_or_init(|| case.run(renderer, mode)));
            }
        };
        // These are not rayon's threads, one of which could start a second case while its first holds the GPU.
        std::thread::scope(|scope| {
            for _ in 1..rayon::current_num_threads().min(MOST_IN_FLIGHT) {
                scope.spawn(work);
            }
            work();
        });
        results.into_iter().filter_map(OnceLock::into_inner).collect()
    }
}

/// The files under a folder, in order of name, without hidden ones.
fn list(folder: &Path) -> Result<Vec<PathBuf>, SuiteError> {
    if !folder.is_dir() {
        return Err(SuiteError::NoFolder(folder.into()));
    }
    let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    let shown = walk.filter_entry(|entry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.'));
    let entries = shown.collect::<Result<Vec<_>, _>>().map_err(|error| SuiteError::Walk(error.to_string()))?;
    Ok(entries.into_iter().filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path()).collect())
}

fn is_settings(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.strip_suffix(SETTINGS).is_some_and(|start| start.is_empty() || start.ends_with('.'))
}

/// Each flame file's recipe. Folders inherit nothing, so a case is the same whichever folder the run starts from.
fn recipes(files: &[PathBuf], flames: &[&PathBuf]) -> Result<Vec<Arc<Recipe>>, SuiteError> {
    let sources = |flame: &&PathBuf| [flame.with_file_name(SETTINGS), flame.with_extension(SETTINGS)];
    let wanted: BTreeSet<_> = flames.iter().flat_map(sources).collect();
    let mut tables = BTreeMap::new();
    for path in files.iter().filter(|path| is_settings(path)) {
        if !wanted.contains(path) {
            let cause = "no flame file beside it takes these settings".into();
            return Err(SuiteError::Settings { path: path.clone(), cause });
        }
        tables.insert(path, Recipe::read(path)?);
    }
    let recipe = |flame| Recipe::join(sources(flame).iter().filter_map(|path| tables.get(path))).into();
    Ok(flames.iter().map(recipe).collect())
}

//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::TempPath;

use super::Error;

/// Where one output goes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Destination {
    Stdout,
    File(PathBuf),
}

impl Destination {
    pub fn open(&self) -> io::Result<WholeFile> {
        match self {
            Destination::Stdout => Ok(WholeFile { file: None, temporary: None }),
            Destination::File(path) => WholeFile::create(path),
        }
    }

    /// Names this destination in an error from opening, writing or committing it.
    pub fn error(&self, source: io::Error) -> Error {
        Error::Write { destination: self.clone(), source }
    }
}

impl std::fmt::Display for Destination {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Destination::Stdout => f.write_str("-"),
            Destination::File(path) => path.display().fmt(f),
        }
    }
}

/// Writes a file whole or not at all.
pub fn write_whole(path: &Path, contents: &[u8]) -> Result<(), Error> {
    let write = || {
        let mut file = WholeFile::create(path)?;
        file.write_all(contents)?;
        file.commit()
    };
    write().map_err(|source| Destination::File(path.into()).error(source))
}

/// The temporary files that exist, or `None` once the process has been told to stop.
static UNFINISHED: Mutex<Option<Vec<PathBuf>>> = Mutex::new(Some(Vec::new()));

fn unfinished() -> MutexGuard<'static, Option<Vec<PathBuf>>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// For a Ctrl-C handler that is about to exit: removes every [`WholeFile`] not yet committed, and refuses new ones.
pub fn remove_unfinished_files() {
    for path in unfinished().take().into_iter().flatten() {
        let _ = fs::remove_file(path);
    }
}

/// An unbuffered writer to a temporary file, which takes the target's place on [`commit`](Self::commit) and is removed
/// if dropped. Devices, pipes and stdout are written directly.
pub struct WholeFile {
    /// `None` is stdout.
    file: Option<File>,
    temporary: Option<Temporary>,
}

struct Temporary {
    path: TempPath,
    target: PathBuf,
    _listed: Listed,
}

/// An entry of [`UNFINISHED`].
struct Listed(PathBuf);

impl Drop for Listed {
    fn drop(&mut self) {
        unfinished().iter_mut().for_each(|paths| paths.retain(|path| *path != self.0));
    }
}

impl WholeFile {
    /// Makes missing folders, writes through symbolic links, and keeps the permissions of a file that it replaces.
    pub fn create(path: &Path) -> io::Result<WholeFile> {
        if is_special(path) {
            return Ok(WholeFile { file: Some(File::options().write(true).open(path)?), temporary: None });
        }
        let target = resolve(path)?;
        let folder = target.parent().filter(|_| !target.is_dir()).ok_or(ErrorKind::IsADirectory)?;
        let old = match fs::metadata(&target) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            found => Some(found?),
        };
        fs::create_dir_all(folder)?;
        let mut unfinished = unfinished();
        let paths = unfinished.as_mut().ok_or_else(|| io::Error::other("interrupted"))?;
        let mut builder = tempfile::Builder::new();
        let (file, path) =
            builder.prefix(".flamekiln-").suffix(".tmp").make_in(folder, |path| File::create_new(path))?.into_parts();
        if let Some(old) = old.filter(|old| !old.permissions().readonly()) {
            // Some file systems have no permissions to set.
            let _ = file.set_permissions(old.permissions());
        }
        paths.push(path.to_path_buf());
        let _listed = Listed(path.to_path_buf());
        Ok(WholeFile { file: Some(file), temporary: Some(Temporary { path, target, _listed }) })
    }

    /// The absolute path of the temporary file, if there is one, for another program to write.
    pub fn temporary_path(&self) -> Option<&Path> {
        self.temporary.as_ref().map(|temporary| &*temporary.path)
    }

    /// Puts the file in its place.
    pub fn commit(mut self) -> io::Result<()> {
        self.flush()?;
        drop(self.file);
        self.temporary.map_or(Ok(()), |temporary| Ok(temporary.path.persist(temporary.target)?))
    }

    /// As [`commit`](Self::commit), but waits for the disk first, so that a power cut leaves the old file or the new.
    pub fn commit_durably(self) -> io::Result<()> {
        if let (Some(file), Some(_)) = (&self.file, &self.temporary) {
            file.sync_all()?;
        }
        self.commit()
    }
}

impl Write for WholeFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.as_mut().map_or_else(|| io::stdout().write(bytes), |file| file.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.as_mut().map_or_else(|| io::stdout().flush(), File::flush)
    }
}

/// Whether the path is a device or a pipe, which must not be replaced.
pub(super) fn is_special(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir())
}

/// The one absolute path, free of links, of a file that need not exist yet.
pub(super) fn resolve(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    match (fs::canonicalize(&path), path.parent(), path.components().next_back()) {
        // A loop of links is another kind of error, so following them comes to an end.
        (Err(error), Some(parent), Some(last)) if error.kind() == ErrorKind::NotFound => {
            let folder = resolve(parent)?;
            match fs::read_link(&path) {
                Ok(link) => resolve(&folder.join(link)),
                Err(_) if last == Component::ParentDir => Ok(folder.parent().unwrap_or(&folder).into()),
                Err(_) => Ok(folder.join(last)),
            }
        }
        (resolved, ..) => resolved,
    }
}

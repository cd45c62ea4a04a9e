//! Files that appear whole or not at all.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Component, Path, PathBuf};
use std::process::Child;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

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

/// Another program, which writes a temporary file.
pub(super) type Writer = Arc<Mutex<Child>>;

/// The temporary files that exist, or `None` once the process has been told to stop.
static UNFINISHED: Mutex<Option<BTreeMap<PathBuf, Option<Writer>>>> = Mutex::new(Some(BTreeMap::new()));

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn interrupted() -> io::Error {
    io::Error::other("interrupted")
}

/// Ends the program, so that it cannot make its file again once that is removed.
fn stop(writer: Option<Writer>) {
    if let Some(writer) = writer {
        let mut child = lock(&writer);
        let _ = child.kill().and_then(|()| child.wait());
    }
}

/// For a Ctrl-C handler that is about to exit: removes every [`WholeFile`] not yet committed, and refuses new ones.
pub fn remove_unfinished_files() {
    let mut unfinished = lock(&UNFINISHED);
    for (path, writer) in unfinished.take().into_iter().flatten() {
        stop(writer);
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
    path: PathBuf,
    target: PathBuf,
}

impl Drop for Temporary {
    fn drop(&mut self) {
        let mut unfinished = lock(&UNFINISHED);
        if let Some(writer) = unfinished.as_mut().and_then(|files| files.remove(&self.path)) {
            stop(writer);
            let _ = fs::remove_file(&self.path);
        }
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
        let mut unfinished = lock(&UNFINISHED);
        let files = unfinished.as_mut().ok_or_else(interrupted)?;
        let mut builder = tempfile::Builder::new();
        let (file, path) =
            builder.prefix(".flamekiln-").suffix(".tmp").make_in(folder, |path| File::create_new(path))?.keep()?;
        if let Some(old) = old.filter(|old| !old.permissions().readonly()) {
            // Some file systems have no permissions to set.
            let _ = file.set_permissions(old.permissions());
        }
        files.insert(path.clone(), None);
        Ok(WholeFile { file: Some(file), temporary: Some(Temporary { path, target }) })
    }

    /// Starts a program that writes the temporary file, given its absolute path. It is ended if the file is given up.
    pub(super) fn spawn_writer(&self, spawn: impl FnOnce(&Path) -> io::Result<Child>) -> io::Result<Writer> {
        let path = &self.temporary.as_ref().ok_or_else(|| io::Error::other("it is not a plain file"))?.path;
        let mut unfinished = lock(&UNFINISHED);
        let writer = unfinished.as_mut().and_then(|files| files.get_mut(path)).ok_or_else(interrupted)?;
        Ok(writer.insert(Arc::new(Mutex::new(spawn(path)?))).clone())
    }

    /// Puts the file in its place.
    pub fn commit(mut self) -> io::Result<()> {
        self.flush()?;
        drop(self.file);
        self.temporary.map_or(Ok(()), |temporary| fs::rename(&temporary.path, &temporary.target))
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
    const MOST_LINKS: u32 = 40;
    resolve_within(&std::path::absolute(path)?, &mut { MOST_LINKS })
}

fn resolve_within(path: &Path, links_left: &mut u32) -> io::Result<PathBuf> {
    match (fs::canonicalize(path), path.parent(), path.components().next_back()) {
        (Err(error), Some(parent), Some(last)) if error.kind() == ErrorKind::NotFound => {
            let folder = resolve_within(parent, links_left)?;
            match fs::read_link(folder.join(last)) {
                Ok(link) => {
                    *links_left = links_left.checked_sub(1).ok_or_else(|| io::Error::other("its links form a loop"))?;
                    resolve_within(&folder.join(link), links_left)
                }
                Err(_) if last == Component::ParentDir => Ok(folder.parent().unwrap_or(&folder).into()),
                Err(_) => Ok(folder.join(last)),
            }
        }
        (resolved, ..) => resolved,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_appears_only_when_committed() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("new/deeper/a.png");
        write_whole(&path, b"old").unwrap();
        let mut abandoned = WholeFile::create(&path).unwrap();
        abandoned.write_all(b"half").unwrap();
        drop(abandoned);
        let mut file = WholeFile::create(&path).unwrap();
        file.write_all(b"new").unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"old");
        file.commit_durably().unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"new");
        assert_eq!(fs::read_dir(path.parent().unwrap()).unwrap().count(), 1);
    }

    #[test]
    fn a_folder_is_not_replaced() {
        let folder = tempfile::tempdir().unwrap();
        assert_eq!(WholeFile::create(folder.path()).err().unwrap().kind(), ErrorKind::IsADirectory);
    }

    #[cfg(unix)]
    #[test]
    fn links_and_permissions_are_kept() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let folder = tempfile::tempdir().unwrap();
        let [link, real, usual, knot] = ["link", "sub/real", "usual", "knot"].map(|name| folder.path().join(name));
        let mode = |path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
        symlink("sub/real", &link).unwrap();
        write_whole(&link, b"first").unwrap();
        fs::write(&usual, "").unwrap();
        assert_eq!(mode(&real), mode(&usual));
        fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
        write_whole(&link, b"second").unwrap();
        assert_eq!((link.is_symlink(), mode(&real), fs::read(&real).unwrap()), (true, 0o640, b"second".into()));
        // Each of these links leads back to itself.
        for destination in ["knot", "missing/../knot"] {
            symlink(destination, &knot).unwrap();
            assert!(write_whole(&knot, b"").is_err());
            fs::remove_file(&knot).unwrap();
        }
    }

    #[cfg(unix)]
    #[test]
    fn a_pipe_is_written_in_place() {
        use std::os::fd::AsRawFd;
        let (reader, writer) = io::pipe().unwrap();
        write_whole(format!("/dev/fd/{}", writer.as_raw_fd()).as_ref(), b"piped").unwrap();
        drop(writer);
        assert_eq!(io::read_to_string(reader).unwrap(), "piped");
    }
}

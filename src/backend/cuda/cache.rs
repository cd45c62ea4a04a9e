//! Compiled kernels on disk. The cache only ever saves time: an entry that cannot be read or written is compiled again.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::SystemTime;

use blake3::Hash;
use etcetera::BaseStrategy;

/// The least recently used entries are removed beyond this many bytes.
const MOST_BYTES: u64 = 256 << 20;
const EXTENSION: &str = "flamekiln-cubin";

pub struct Cache {
    pub folder: Option<PathBuf>,
    most_bytes: u64,
}

/// An entry starts with this, which ties its bytes to its key.
fn seal(key: &Hash, cubin: &[u8]) -> Hash {
    blake3::keyed_hash(key.as_bytes(), cubin)
}

impl Cache {
    /// In `FLAMEKILN_CACHE`, or the user's cache folder.
    pub fn of_user() -> Cache {
        let own = || etcetera::choose_base_strategy().ok().map(|base| base.cache_dir().join("flamekiln"));
        let named = std::env::var_os("FLAMEKILN_CACHE").filter(|folder| !folder.is_empty());
        Cache { folder: named.map(PathBuf::from).or_else(own), most_bytes: MOST_BYTES }
    }

    fn path(&self, key: &Hash) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join(format!("{}.{EXTENSION}", key.to_hex())))
    }

    pub fn get(&self, key: &Hash) -> Option<Vec<u8>> {
        let path = self.path(key)?;
        let entry = fs::read(&path).ok()?;
        fs::File::options().append(true).open(&path).and_then(|file| file.set_modified(SystemTime::now())).ok();
        let (stored, cubin) = entry.split_first_chunk()?;
        (seal(key, cubin) == *stored).then(|| cubin.to_vec())
    }

    pub fn put(&self, key: &Hash, cubin: &[u8]) -> io::Result<()> {
        let (Some(folder), Some(path)) = (&self.folder, self.path(key)) else { return Ok(()) };
        fs::create_dir_all(folder)?;
        let mut file = tempfile::Builder::new().suffix(&format!(".{EXTENSION}")).tempfile_in(folder)?;
        file.write_all(&[seal(key, cubin).as_bytes(), cubin].concat())?;
        file.persist(path)?;

        let describe = |entry: fs::DirEntry| {
            let metadata = entry.metadata().ok().filter(|_| entry.path().extension() == Some(EXTENSION.as_ref()))?;
            Some((metadata.modified().ok()?, metadata.len(), entry.path()))
        };
        let mut entries: Vec<_> = fs::read_dir(folder)?.flatten().filter_map(describe).collect();
        entries.sort();
        let mut kept = 0;
        for (_, bytes, path) in entries.into_iter().rev() {
            kept += bytes;
            if kept > self.most_bytes {
                fs::remove_file(path)?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_entries_of_the_right_key_are_returned() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache { folder: Some(folder.path().join("new")), most_bytes: 1000 };
        let [key, other] = [b"a", b"b"].map(|text| blake3::hash(text));
        cache.put(&key, b"kernel").unwrap();
        assert_eq!((cache.get(&key), cache.get(&other)), (Some(b"kernel".to_vec()), None));
        let (path, entry) = (cache.path(&key).unwrap(), fs::read(cache.path(&key).unwrap()).unwrap());
        fs::write(cache.path(&other).unwrap(), &entry).unwrap();
        assert_eq!(cache.get(&other), None);
        for length in [0, 20, entry.len() - 1] {
            fs::write(&path, &entry[..length]).unwrap();
            assert_eq!(cache.get(&key), None);
        }
    }

    #[test]
    fn the_least_recently_used_entry_goes_and_other_files_stay() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache { folder: Some(folder.path().into()), most_bytes: 300 };
        fs::write(folder.path().join("notes.txt"), [0; 999]).unwrap();
        let keys = [b"a", b"b", b"c"].map(|text| blake3::hash(text));
        for key in &keys[..2] {
            cache.put(key, &[0; 100]).unwrap();
            let file = fs::File::options().append(true).open(cache.path(key).unwrap()).unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
        }
        cache.get(&keys[0]).unwrap();
        cache.put(&keys[2], &[0; 100]).unwrap();
        assert_eq!(keys.map(|key| cache.get(&key).is_some()), [true, false, true]);
        assert!(folder.path().join("notes.txt").exists());
    }
}

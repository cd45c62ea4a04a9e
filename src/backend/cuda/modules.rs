//! From source to a loaded module: remembered, else cached on disk, else compiled.

use std::sync::{Arc, Mutex, OnceLock};

use blake3::Hash;

use super::CudaError;
use super::cache::Cache;
use super::driver::{Device, Module};
use super::nvrtc::{Nvrtc, OPTIONS};

/// How many modules stay loaded.
const REMEMBERED: usize = 256;

type Slot = Arc<OnceLock<Result<Arc<Module>, CudaError>>>;

pub struct Modules {
    cache: Cache,
    /// Loaded only when the cache misses.
    compiler: OnceLock<Result<Nvrtc, CudaError>>,
    /// The most recently used is last.
    loaded: Mutex<Vec<(Hash, Slot)>>,
}

impl Modules {
    pub fn new() -> Modules {
        Modules { cache: Cache::of_user(), compiler: OnceLock::new(), loaded: Mutex::default() }
    }

    /// Threads that ask for the same source share one compile.
    pub fn get(&self, device: &Device, source: &str) -> Result<Arc<Module>, CudaError> {
        let target = format!("{} {} {OPTIONS:?}\n", device.arch, device.driver_version / 1000);
        let key = blake3::Hasher::new().update(target.as_bytes()).update(source.as_bytes()).finalize();
        let slot = {
            let mut loaded = self.loaded.lock().expect("no thread panics here");
            let slot =
                loaded.iter().position(|(known, _)| *known == key).map_or_else(Slot::default, |at| loaded.remove(at).1);
            if loaded.len() == REMEMBERED {
                device.enter()?;
                loaded.remove(0);
            }
            loaded.push_mut((key, slot)).1.clone()
        };
        slot.get_or_init(|| self.build(device, &key, source).map(Arc::new)).clone()
    }

    fn build(&self, device: &Device, key: &Hash, source: &str) -> Result<Module, CudaError> {
        let load = |cubin: &[u8]| device.enter().and_then(|()| Module::load(cubin));
        if let Some(Ok(module)) = self.cache.get(key).map(|cubin| load(&cubin)) {
            return Ok(module);
        }
        let compiler = self.compiler.get_or_init(|| Nvrtc::find(device.driver_version / 1000));
        let cubin = compiler.as_ref().map_err(CudaError::clone)?.compile(source, device.arch)?.cubin;
        self.cache.put(key, &cubin).ok();
        load(&cubin)
    }
}

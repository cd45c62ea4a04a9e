//! Finds NVRTC, NVIDIA's run-time compiler, and compiles source to a CUBIN.
//!
//! It is bound here, not through cudarc, which cannot load it from a chosen folder or pass over a version that is too
//! new for the driver.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::ffi::{CString, c_char, c_int, c_void};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::ptr::{null, null_mut};

use libloading::{Library, Symbol};

use super::CudaError;

/// IEEE arithmetic, fused only where the source says so.
pub const OPTIONS: [&str; 5] = ["--fmad=false", "--ftz=false", "--prec-div=true", "--prec-sqrt=true", "--std=c++17"];

type Handle = *mut c_void;

pub struct Nvrtc {
    library: Library,
    /// NVRTC opens this by name, so it must stay loaded.
    _builtins: Option<Library>,
    pub path: PathBuf,
    pub version: [i32; 2],
}

pub struct Compiled {
    pub cubin: Vec<u8>,
    /// The assembler's report of registers and spills.
    pub log: String,
}

/// Where NVIDIA's pip wheels put their libraries. Python is started only when no other place has NVRTC.
fn wheel_folders() -> Vec<PathBuf> {
    let ask = |python| {
        Command::new(python)
            .args(["-I", "-c", "import site; print(*site.getsitepackages(), site.getusersitepackages(), sep='\\n')"])
            .output()
            .ok()
    };
    let said: Vec<u8> = ["python3", "python"].into_iter().find_map(ask).map(|output| output.stdout).unwrap_or_default();
    let within = ["cu13/lib", "cu13/bin/x86_64", "cuda_nvrtc/lib", "cuda_nvrtc/bin"];
    String::from_utf8_lossy(&said)
        .lines()
        .flat_map(|site| within.map(|rest| Path::new(site).join("nvidia").join(rest)))
        .collect()
}

impl Nvrtc {
    /// The first NVRTC whose major version is 12 or more but at most `newest`: in `FLAMEKILN_NVRTC` alone if that is set,
    /// else on the library path, in a CUDA toolkit or in a pip wheel.
    pub fn find(newest: i32) -> Result<Nvrtc, CudaError> {
        let within = |folders: Vec<PathBuf>| {
            folders.iter().find_map(|folder| (12..=newest).rev().find_map(|major| Nvrtc::load(folder, major)))
        };
        let found = match std::env::var_os("FLAMEKILN_NVRTC") {
            Some(folder) => within(vec![folder.into()]),
            None => {
                let named = ["CUDA_PATH", "CUDA_HOME"].into_iter().filter_map(std::env::var_os).map(PathBuf::from);
                let roots = named.chain(["/usr/local/cuda", "/opt/cuda"].map(PathBuf::from));
                let toolkits = roots.flat_map(|root| ["lib64", "bin", "bin/x64"].map(|rest| root.join(rest)));
                within([PathBuf::new()].into_iter().chain(toolkits).collect()).or_else(|| within(wheel_folders()))
            }
        };
        found.ok_or(CudaError::NoCompiler(newest))
    }

    fn load(folder: &Path, major: i32) -> Option<Nvrtc> {
        let file = |stem: &str, linux: String, windows: String| match cfg!(windows) {
            true => folder.join(format!("{stem}64_{windows}{DLL_SUFFIX}")),
            false => folder.join(format!("{DLL_PREFIX}{stem}{DLL_SUFFIX}.{linux}")),
        };
        let path = file("nvrtc", major.to_string(), format!("{major}0_0"));
        let mut version = [0; 2];
        // SAFETY: these are NVIDIA's libraries, and the signature is that of nvrtc.h.
        unsafe {
            let library = Library::new(&path).ok()?;
            let [major, minor] = &mut version;
            library.get::<unsafe extern "C" fn(*mut c_int, *mut c_int) -> c_int>("nvrtcVersion").ok()?(major, minor);
            let builtins =
                Library::new(file("nvrtc-builtins", format!("{major}.{minor}"), format!("{major}{minor}"))).ok();
            Some(Nvrtc { library, _builtins: builtins, path, version })
        }
    }

    /// # Safety
    /// `T` must be the function's type.
    unsafe fn function<T>(&self, name: &str) -> Result<Symbol<'_, T>, CudaError> {
        unsafe { self.library.get(name) }.map_err(|error| CudaError::Compile(error.to_string()))
    }

    /// One of a program's products, through the pair of functions that give its size and its bytes.
    unsafe fn product(&self, program: Handle, name: &str) -> Result<Vec<u8>, CudaError> {
        let mut size = 0;
        // SAFETY: the signatures are those of nvrtc.h, and the buffer has the size that was asked for.
        unsafe {
            self.function::<unsafe extern "C" fn(Handle, *mut usize) -> c_int>(&format!("{name}Size"))?(
                program, &mut size,
            );
            let mut bytes = vec![0; size];
            if size > 0 {
                self.function::<unsafe extern "C" fn(Handle, *mut u8) -> c_int>(name)?(program, bytes.as_mut_ptr());
            }
            Ok(bytes)
        }
    }

    /// Compiles for compute capability `arch`, such as 90.
    pub fn compile(&self, source: &str, arch: u32) -> Result<Compiled, CudaError> {
        type Texts = *const *const c_char;
        type Create = unsafe extern "C" fn(*mut Handle, *const c_char, *const c_char, c_int, Texts, Texts) -> c_int;
        let c_string = |text: &str| CString::new(text).expect("generated text has no NUL");
        let target = format!("--gpu-architecture=sm_{arch}");
        let mut options = [&OPTIONS[..], &[&target, "--ptxas-options=-v", "--disable-warnings"]].concat();
        options.extend((self.version >= [12, 4]).then_some("--minimal"));
        let (source, options): (_, Vec<_>) = (c_string(source), options.into_iter().map(c_string).collect());
        let (pointers, mut program): (Vec<_>, Handle) =
            (options.iter().map(|option| option.as_ptr()).collect(), null_mut());
        // SAFETY: the signatures are those of nvrtc.h, and the strings outlive the calls.
        unsafe {
            self.function::<Create>("nvrtcCreateProgram")?(
                &mut program,
                source.as_ptr(),
                c"flame.cu".as_ptr(),
                0,
                null(),
                null(),
            );
            let compile =
                self.function::<unsafe extern "C" fn(Handle, c_int, Texts) -> c_int>("nvrtcCompileProgram")?;
            let status = compile(program, pointers.len() as c_int, pointers.as_ptr());
            let (log, cubin) = (self.product(program, "nvrtcGetProgramLog"), self.product(program, "nvrtcGetCUBIN"));
            self.function::<unsafe extern "C" fn(*mut Handle) -> c_int>("nvrtcDestroyProgram")?(&mut program);
            let log = String::from_utf8_lossy(&log?).trim_matches(['\0', '\n']).to_owned();
            if status == 0 { Ok(Compiled { cubin: cubin?, log }) } else { Err(CudaError::Compile(log)) }
        }
    }
}

//! What the tests share.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use flamekiln::backend::cuda::Cuda;
use flamekiln::backend::cuda::nvrtc::Nvrtc;
use flamekiln::genome::{self, Genome, ReadOptions};
use libtest_mimic::Trial;

pub static GPU: LazyLock<Option<Cuda>> = LazyLock::new(|| Cuda::open(0, None).ok());
pub static NVRTC: LazyLock<Option<Nvrtc>> = LazyLock::new(|| Nvrtc::find(13).ok());

/// Something that a machine may lack.
#[derive(Clone, Copy, Debug)]
pub enum Need {
    /// The folder of reference data: see [`shared`].
    Shared,
    /// A program on the `PATH`.
    Program(&'static str),
    /// NVIDIA's run-time compiler.
    Nvrtc,
    /// An NVIDIA GPU, and the compiler.
    Gpu,
}

impl Need {
    fn is_met(self) -> bool {
        match self {
            Need::Shared => shared("corpus").is_dir(),
            Need::Nvrtc => NVRTC.is_some(),
            Need::Gpu => GPU.is_some() && NVRTC.is_some(),
            Need::Program(name) => {
                std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).any(|dir| dir.join(name).is_file())
            }
        }
    }
}

/// A test that fails by panicking, and is ignored where a need is not met.
pub fn trial(name: impl Into<String>, needs: &[Need], body: impl FnOnce() + Send + 'static) -> Trial {
    let test = move || {
        body();
        Ok(())
    };
    Trial::test(name, test).with_ignored_flag(!needs.iter().all(|need| need.is_met()))
}

/// A path in the checkout, where tests are run from.
pub fn checkout(path: &str) -> PathBuf {
    std::path::absolute(path).unwrap()
}

/// A path in the folder of reference data, which is not ours to ship: `FLAMEKILN_SHARED`, or `shared` beside the checkout.
pub fn shared(path: &str) -> PathBuf {
    std::env::var_os("FLAMEKILN_SHARED").map_or(checkout("../shared"), |root| Path::new(&root).into()).join(path)
}

/// The program under test: `FLAMEKILN_BINARY`, or the one that Cargo built.
pub fn binary() -> PathBuf {
    std::env::var_os("FLAMEKILN_BINARY")
        .map_or(env!("CARGO_BIN_EXE_flamekiln").into(), |path| checkout(&path.to_string_lossy()))
}

pub fn flamekiln() -> assert_cmd::Command {
    assert_cmd::Command::new(binary())
}

/// The first flame of some XML.
pub fn parse(xml: &str) -> Genome {
    genome::read(xml.as_bytes(), &ReadOptions::default()).unwrap().remove(0).genome.unwrap()
}

/// A flame with these attributes and xforms, and a palette from orange to blue.
pub fn flame(attributes: &str, xforms: &str) -> String {
    format!(
        r#"<flame {attributes}>{xforms}<color index="0" rgb="255 128 0"/><color index="255" rgb="0 64 255"/></flame>"#
    )
}

//! Renders that are stopped by signals.

use std::process::{Child, Stdio};
use std::thread::sleep;
use std::time::Duration;

use flamekiln::histogram::Saved;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::{Desk, LARGE, Place, SMALL, ends};

/// The steps in `a.hist`, which is whole whenever it exists.
fn saved_steps(desk: &Desk) -> u64 {
    let open = || Saved::open(&desk.0.path().join("a.hist")).unwrap().description().tally().steps;
    if desk.has("a.hist") { open() } else { 0 }
}

/// Starts a render that would take very long.
fn start(desk: &Desk, interval: &str, options: &str) -> Child {
    let options = format!("--quality 3e7 --histogram a.hist --resume --checkpoint-every {interval} {options}");
    desk.command(&format!("render a.flame -q {options}")).stderr(Stdio::piped()).spawn().unwrap()
}

/// Resumes to a quality a little above what is saved, and compares that with a plain render.
fn finish(desk: &Desk, options: &str, place: Place) {
    let [width, height] = Saved::open(&desk.0.path().join("a.hist")).unwrap().genome.size;
    let quality = saved_steps(desk) / u64::from(width * height) + 2;
    desk.render(&format!("--quality {quality} --histogram a.hist --resume -o resumed.png {options}"));
    desk.render(&format!("--quality {quality} -o plain.png {}", place.roomy));
    desk.assert_same("resumed.png", "plain.png");
}

pub fn killed_and_resumed(place: Place) {
    let (desk, mut random) = (Desk::new(LARGE), Xoshiro256PlusPlus::seed_from_u64(1));
    for options in [place.roomy, place.cramped].repeat(3) {
        let (before, mut child) = (saved_steps(&desk), start(&desk, "10ms", options));
        while saved_steps(&desk) == before {
            assert_eq!(child.try_wait().unwrap(), None);
            sleep(Duration::from_millis(10));
        }
        sleep(Duration::from_millis(random.random_range(0..150)));
        child.kill().and_then(|()| child.wait()).unwrap();
    }
    finish(&desk, place.cramped, place);
}

pub fn signals_save(place: Place) {
    let desk = Desk::new(SMALL);
    for signal in ["INT", "TERM"] {
        let before = saved_steps(&desk);
        // A signal that comes before drawing has begun finds nothing to save, so it is sent later and later.
        let saves = |delay: u32| {
            let child = start(&desk, "1h", place.roomy);
            sleep(Duration::from_millis(100 << delay));
            // Twice, as `timeout` sends it.
            let send = format!("kill -{signal} {0}; kill -{signal} {0} || true", child.id());
            ends(desk.program("sh").args(["-c", &send]), 0, "");
            Some(child.wait_with_output().unwrap()).filter(|_| saved_steps(&desk) > before)
        };
        let output = (0..8).find_map(saves).expect("nothing was saved");
        assert_eq!(output.status.code(), Some(130));
        assert!(String::from_utf8_lossy(&output.stderr).contains("a.hist is saved"));
    }
    assert_eq!(std::fs::read_dir(&desk.0).unwrap().count(), 3, "only a.flame, plain.png and a.hist remain");
    finish(&desk, place.roomy, place);
}

//! The recipes for render farms.

use libtest_mimic::Trial;

use super::{Desk, SMALL, XFORMS, ends};
use crate::support::{Need, checkout, flame, trial};

const PARALLEL: Need = Need::Program("parallel");

fn still() {
    let (desk, name) = (Desk::new(SMALL), "it's {} $(a) still.png");
    let mut recipe = desk.program(checkout("recipes/parallel.sh"));
    ends(recipe.args(["still", "3", "a.flame", name, "--transparent"]), 0, "");
    desk.assert_same(name, "plain.png");
}

fn animation() {
    let desk = Desk::empty();
    desk.write("a.flame", flame(r#"size="48 32" scale="20" quality="5" temporal_samples="4""#, XFORMS));
    desk.run("animate a.flame --loop 5 -o plain/");
    let mut recipe = desk.program(checkout("recipes/parallel.sh"));
    ends(recipe.args(["animation", "2", "a.flame", "a.mp4", "--loop", "5"]), 0, "");
    for frame in (0..5).map(|number| format!("a-{number:05}.png")) {
        desk.assert_same(&format!("a.mp4.parts/{frame}"), &format!("plain/{frame}"));
    }
    let mut probe = desk.program("ffprobe");
    let count = probe.args("-v error -show_entries stream=nb_frames -of csv=p=0 a.mp4".split(' ')).output().unwrap();
    assert_eq!(count.stdout.trim_ascii(), b"5");
}

fn shellcheck() {
    let scripts = ["job", "parallel", "slurm"].map(|name| checkout(&format!("recipes/{name}.sh")));
    ends(std::process::Command::new("shellcheck").args(scripts), 0, "");
}

pub fn trials() -> Vec<Trial> {
    vec![
        trial("large::farm::still", &[PARALLEL], still),
        trial("large::farm::animation", &[PARALLEL, Need::Program("ffmpeg"), Need::Program("ffprobe")], animation),
        trial("large::farm::shellcheck", &[Need::Program("shellcheck")], shellcheck),
    ]
}

//! The `completions` and `man` commands.

use libtest_mimic::Trial;

use crate::render::{Scratch, in_scratch};

pub fn trials() -> Vec<Trial> {
    in_scratch("manual", &[("completes_in_each_shell", completes_in_each_shell), ("has_man_pages", has_man_pages)])
}

fn completes_in_each_shell(scratch: &Scratch) {
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        scratch.run(&format!("completions {shell}"), 0).says(&["flamekiln", "tonemap", "jpeg-quality"]);
    }
    scratch.run("completions csh", 2).says(&["bash"]);
}

fn has_man_pages(scratch: &Scratch) {
    scratch.run("man -o man1", 0);
    assert!(scratch.run("man", 0).says(&[r"flamekiln\-render(1)"]).stdout == scratch.read("man1/flamekiln.1"));
    assert!(scratch.run("man render", 0).says(&[r"\-\-quality"]).stdout == scratch.read("man1/flamekiln-render.1"));
    scratch.run("man draw", 2).says(&["there is no command draw"]);
}

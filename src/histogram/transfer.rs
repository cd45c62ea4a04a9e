//! Moves sums between files and a canvas, a few rows at a time.

use std::fs::File;
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::file::{Block, Reader, Writer};
use super::{Description, Error};
use crate::backend::Canvas;
use crate::genome::{Genome, ReadOptions};
use crate::output::WholeFile;
use crate::render::grid::Window;

/// An open histogram file.
pub struct Saved {
    pub path: PathBuf,
    pub genome: Genome,
    reader: Reader<File>,
}

impl Saved {
    pub fn open(path: &Path) -> Result<Saved, Error> {
        let unreadable = |source| Error::Read { path: path.into(), source };
        let reader = File::open(path).and_then(Reader::new).map_err(unreadable)?;
        let genome = reader.description().read_genome(&ReadOptions::default());
        Ok(Saved { path: path.into(), genome: genome.map_err(|error| unreadable(io::Error::other(error)))?, reader })
    }

    pub fn description(&self) -> &Description {
        self.reader.description()
    }

    pub(super) fn mismatch(&self, problem: String) -> Error {
        Error::Mismatch { path: self.path.clone(), problem }
    }
}

/// The first row and the number of bins of each batch of a window's rows.
fn batches(window: &Window, height: usize) -> impl Iterator<Item = (u32, usize)> {
    let bins = move |top: u32| height.min((window.rows.end - top) as usize) * window.grid.columns() as usize;
    window.rows.clone().step_by(height).map(move |top| (top, bins(top)))
}

/// Puts the sum of the files on an empty canvas. Wider gutters are trimmed, since edge pixels would feel them.
pub fn load(files: &mut [Saved], canvas: &mut dyn Canvas, window: &Window, height: usize) -> Result<(), Error> {
    if files.is_empty() {
        return Ok(());
    }
    let mut sums = Vec::new();
    for (top, bins) in batches(window, height) {
        for pass in 0..window.grid.passes {
            sums.clear();
            sums.resize(bins, [0; 4]);
            for Saved { path, reader, .. } in &mut *files {
                let margin = reader.description().gutter - window.grid.gutter;
                let added = reader.add_rows(pass, top, margin, &mut sums);
                added.map_err(|source| Error::Read { path: path.clone(), source })?;
            }
            canvas.write(window.start_of(pass, top), &sums)?;
        }
    }
    Ok(())
}

/// A histogram file in the making. What is at its path is untouched until it is committed.
pub struct Draft<'a> {
    path: &'a Path,
    writer: Writer<BufWriter<WholeFile>>,
}

fn unwritable(path: &Path) -> impl Fn(io::Error) -> Error {
    |source| Error::Write { path: path.into(), source }
}

impl<'a> Draft<'a> {
    pub fn create(path: &'a Path) -> Result<Draft<'a>, Error> {
        let out = WholeFile::create(path).map(|file| BufWriter::with_capacity(1 << 18, file));
        Ok(Draft { path, writer: out.and_then(Writer::new).map_err(unwritable(path))? })
    }

    /// Appends the rows of a canvas.
    pub fn store(&mut self, canvas: &mut dyn Canvas, window: &Window, height: usize) -> Result<(), Error> {
        let (columns, mut sums) = (window.grid.columns() as usize, Vec::new());
        for (top, bins) in batches(window, height) {
            sums.resize(bins, [0; 4]);
            let mut passes: Vec<Vec<Block>> = Vec::new();
            for pass in 0..window.grid.passes {
                canvas.read(window.start_of(pass, top), &mut sums)?;
                passes.push(sums.par_chunks(columns).map(Block::new).collect());
            }
            let mut blocks = (0..bins / columns).flat_map(|row| passes.iter().map(move |blocks| &blocks[row]));
            blocks.try_for_each(|block| self.writer.write(block)).map_err(unwritable(self.path))?;
        }
        Ok(())
    }

    pub fn commit(self, description: &Description) -> Result<(), Error> {
        let commit = |out: BufWriter<WholeFile>| out.into_inner()?.commit_durably();
        self.writer.finish(description).and_then(commit).map_err(unwritable(self.path))
    }
}

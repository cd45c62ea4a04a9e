//! Interlaced frames: the even rows and the odd rows are pictures of half the height, half a frame apart.

use anyhow::Result;
use flamekiln::animation::Timeline;
use flamekiln::genome::Genome;
use flamekiln::render::{Frame, Picture};

use crate::cli::studio::Studio;

/// The animation whose frame t is this one's at t + 0.5.
pub fn half_a_frame_on(timeline: &Timeline) -> Result<Timeline> {
    let keys = timeline.keys().iter().map(|key| Genome { time: key.time - 0.5, ..key.clone() });
    Ok(Timeline::keyframes(keys.collect())?)
}

/// The picture with the even rows of one frame and the odd rows of another.
pub fn draw(studio: &Studio, even: Frame, odd: Frame) -> Result<Picture> {
    let height = even.genome.size[1];
    let (mut picture, later) = (studio.draw(&field(even, 0), 0.5)?, studio.draw(&field(odd, 1), 0.5)?);
    let row_bytes = picture.image.layout().row_bytes();
    let pairs = picture.image.data.chunks(row_bytes).zip(later.image.data.chunks(row_bytes));
    picture.image.data = pairs.flat_map(<[_; 2]>::from).take(height as usize).collect::<Vec<_>>().concat();
    picture.image.size[1] = height;
    picture.stats.tally += later.stats.tally;
    Ok(picture)
}

/// Every other row of the frame, from `first_row`, with pixels twice as tall.
fn field(mut frame: Frame, first_row: u32) -> Frame {
    let Frame { genome, moments } = &mut frame;
    let (height, rows) = (genome.size[1], genome.size[1].div_ceil(2));
    // How far the middle of these rows is below the frame's, in the frame's pixels.
    let below = f64::from(rows + first_row) - f64::from(height + 1) / 2.0;
    for camera in moments.iter_mut().map(|moment| &mut moment.camera).chain([&mut genome.camera]) {
        let (shift, (sin, cos)) = (below / camera.zoomed_scale(), libm::sincos(camera.rotate.to_radians()));
        camera.center = [camera.center[0] + shift * sin, camera.center[1] + shift * cos];
        camera.scale /= 2.0;
        camera.pixel_aspect /= 2.0;
    }
    genome.size[1] = rows;
    // The radius counts rows, and the filter has to cover as much of the frame as before.
    genome.filter.radius /= 2.0;
    frame
}

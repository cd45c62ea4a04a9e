//! Videos, read back with ffprobe and ffmpeg.

use std::path::Path;
use std::process::Command;

use flamekiln::output::{Depth, Error, Image, Video, VideoFormat, VideoOptions, WholeFile, remove_unfinished_files};
use libtest_mimic::Trial;

use crate::support::{Need, trial};

const INTERRUPTED: &str = "video::leaves_nothing_when_interrupted";
const FRAMES: usize = 5;
const SIZE: [u32; 2] = [65, 35];
/// Strong colours, which the wrong matrix would shift by more than ten levels.
const COLORS: [[u8; 3]; FRAMES] = [[230, 20, 20], [20, 230, 20], [20, 20, 230], [250, 250, 250], [5, 5, 5]];

pub fn trials() -> Vec<Trial> {
    let needs = [Need::Program("ffmpeg"), Need::Program("ffprobe")];
    let mut trials = vec![
        trial("video::is_whole_or_absent", &needs, is_whole_or_absent),
        trial(INTERRUPTED, &needs, leaves_nothing_when_interrupted),
        trial("video::says_what_is_wrong_before_starting", &[], says_what_is_wrong_before_starting),
    ];
    for extension in ["mp4", "webm", "mov", "gif"] {
        trials.push(trial(format!("video::reads_back::{extension}"), &needs, move || {
            reads_back(extension, false, Depth::Eight);
            reads_back(extension, extension != "mp4", Depth::Eight);
            reads_back(extension, extension != "mp4", Depth::Sixteen);
        }));
    }
    trials
}

/// One colour. With alpha, the top half is clear.
fn frame(color: [u8; 3], alpha: bool, depth: Depth) -> Image {
    let area = SIZE[0] * SIZE[1];
    let samples = (0..area).flat_map(|at| color.into_iter().chain(alpha.then_some(255 * u8::from(at > area / 2))));
    Image { size: SIZE, alpha, depth, data: samples.flat_map(|level| vec![level; depth.bytes()]).collect() }
}

fn run(program: &str, before: &str, path: &Path, after: &str) -> Vec<u8> {
    let mut command = Command::new(program);
    let output = command.args(before.split_whitespace()).arg(path).args(after.split_whitespace()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

fn reads_back(extension: &str, alpha: bool, depth: Depth) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(format!("-y %d 'a'/-an é.{extension}"));
    let format = VideoFormat::from_path(&path).unwrap();
    let frames = COLORS.map(|color| frame(color, alpha, depth));
    let mut video = Video::create(&path, frames[0].layout(), &VideoOptions::new(format, 12.5)).unwrap();
    frames.iter().for_each(|frame| video.write_frame(frame).unwrap());
    assert!(!path.exists());
    video.finish().unwrap();
    assert_eq!(path.parent().unwrap().read_dir().unwrap().count(), 1);

    let probe = run("ffprobe", "-count_frames -show_streams -of json", &path, "");
    let stream = &serde_json::from_slice::<serde_json::Value>(&probe).unwrap()["streams"][0];
    let [width, height] = if format == VideoFormat::Mp4 { [66, 36] } else { SIZE };
    assert_eq!([&stream["width"], &stream["height"]], [width, height]);
    assert_eq!([&stream["nb_read_frames"], &stream["r_frame_rate"]], ["5", "25/2"]);
    if format != VideoFormat::Gif {
        let tags = ["color_space", "color_primaries", "color_transfer", "color_range"].map(|tag| &stream[tag]);
        assert_eq!(tags, ["bt709", "bt709", "iec61966-2-1", "tv"]);
    }

    // ffmpeg's own VP9 decoder drops alpha.
    let input = if format == VideoFormat::Webm { "-c:v libvpx-vp9 -i" } else { "-i" };
    let decoded = run("ffmpeg", input, &path, "-sws_flags accurate_rnd+full_chroma_int -f rawvideo -pix_fmt rgba -");
    assert_eq!(decoded.len(), FRAMES * (4 * width * height) as usize);
    for (pixels, color) in decoded.chunks(decoded.len() / FRAMES).zip(COLORS) {
        let (first, last) = (&pixels[..4], &pixels[pixels.len() - 4..]);
        assert!(last.iter().zip(color).all(|(found, wanted)| found.abs_diff(wanted) <= 4), "{last:?} for {color:?}");
        assert!(first[3].abs_diff(if alpha { 0 } else { 255 }) <= 2 && last[3] >= 253, "{first:?} and {last:?}");
    }
}

fn message(error: Error) -> String {
    format!("{:#}", anyhow::Error::from(error))
}

fn is_whole_or_absent() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.mp4");
    std::fs::write(&path, "old").unwrap();
    let start =
        |frame: &Image| Video::create(&path, frame.layout(), &VideoOptions::new(VideoFormat::Mp4, 24.0)).unwrap();
    let good = frame(COLORS[0], false, Depth::Eight);

    let mut abandoned = start(&good);
    abandoned.write_frame(&good).unwrap();
    assert!(
        message(abandoned.write_frame(&frame(COLORS[0], true, Depth::Eight)).unwrap_err()).contains("frames differ")
    );
    drop(abandoned);
    assert!(message(start(&good).finish().unwrap_err()).contains("frames are missing"));

    let too_wide = Image { size: [40_000, 2], data: vec![0; 240_000], ..good };
    let mut refused = start(&too_wide);
    let error = (0..50).try_for_each(|_| refused.write_frame(&too_wide)).and_then(|()| refused.finish()).unwrap_err();
    let error = message(error);
    assert!(error.contains("a.mp4: ffmpeg failed") && error.contains("40000x2"), "{error}");

    assert_eq!((std::fs::read(&path).unwrap(), folder.path().read_dir().unwrap().count()), (b"old".into(), 1));
}

fn says_what_is_wrong_before_starting() {
    let folder = tempfile::tempdir().unwrap();
    for (format, fps, alpha, cause) in [
        (VideoFormat::Mp4, 24.0, false, "apt install ffmpeg"),
        (VideoFormat::Mp4, 24.0, true, "cannot be transparent"),
        (VideoFormat::Gif, 60.0, false, "to 50 frames a second"),
        (VideoFormat::Mov, f64::NAN, false, "frames a second"),
    ] {
        let options = VideoOptions { format, fps, ffmpeg: folder.path().join("missing") };
        let result = Video::create(&folder.path().join("a"), frame(COLORS[0], alpha, Depth::Eight).layout(), &options);
        assert!(message(result.err().unwrap()).contains(cause));
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

/// An interruption lasts for the life of a process, so this runs itself in another.
fn leaves_nothing_when_interrupted() {
    const FOLDER: &str = "FLAMEKILN_TEST_INTERRUPT_IN";
    let Some(folder) = std::env::var_os(FOLDER) else {
        let folder = tempfile::tempdir().unwrap();
        let mut again = assert_cmd::Command::new(std::env::current_exe().unwrap());
        again.args([INTERRUPTED, "--exact"]).env(FOLDER, folder.path()).assert().code(130);
        return assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    };
    let (folder, frame) = (Path::new(&folder), frame(COLORS[0], false, Depth::Eight));
    let options = VideoOptions::new(VideoFormat::Mp4, 24.0);
    let mut video = Video::create(&folder.join("a.mp4"), frame.layout(), &options).unwrap();
    video.write_frame(&frame).unwrap();
    let _still = WholeFile::create(&folder.join("a.png")).unwrap();
    assert_eq!(folder.read_dir().unwrap().count(), 2);
    remove_unfinished_files();
    assert!(video.finish().is_err() && WholeFile::create(&folder.join("b.png")).is_err());
    std::process::exit(130);
}

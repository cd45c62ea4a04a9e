//! The hexcone, with hues in 0..6 from red through green and blue. Greys have hue 0.

/// Hue, saturation and value.
pub fn from_rgb([red, green, blue]: [f64; 3]) -> [f64; 3] {
    let value = red.max(green).max(blue);
    let range = value - red.min(green).min(blue);
    if range == 0.0 || value == 0.0 {
        return [0.0, 0.0, value];
    }
    let hue = if red == value {
        (green - blue) / range
    } else if green == value {
        2.0 + (blue - red) / range
    } else {
        4.0 + (red - green) / range
    };
    [if hue < 0.0 { hue + 6.0 } else { hue }, range / value, value]
}

/// The hue may be any number.
pub fn to_rgb([hue, saturation, value]: [f64; 3]) -> [f64; 3] {
    [5.0, 3.0, 1.0].map(|start| {
        let turned = hue + start;
        let place = turned - 6.0 * (turned / 6.0).floor();
        value * (1.0 - saturation * place.min(4.0 - place).clamp(0.0, 1.0))
    })
}

//! The bar chart of verification times.

use crate::report::time;

pub struct Panel {
    pub title: String,
    /// Names and microseconds, ours first.
    pub bars: Vec<(&'static str, f64)>,
}

const WIDTH: usize = 760;
const TOP: usize = 70;
const ROW: usize = 22;
const LONGEST_BAR: f64 = 190.0;

/// Two panels to a row, each on a scale of its own that starts at zero.
pub fn svg(panels: &[Panel]) -> String {
    let panel_height = 44 + ROW * panels.iter().map(|panel| panel.bars.len()).max().unwrap_or(0);
    let height = TOP + panel_height * panels.len().div_ceil(2);
    let mut out = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}" role="img" font-family="system-ui, sans-serif" font-size="13" fill="#1f2933">
<title>Time to verify one envelope, beside other libraries</title>
<rect width="{WIDTH}" height="{height}" rx="6" fill="#fff"/>
<text x="20" y="30" font-size="17" font-weight="600">Time to verify one envelope</text>
<text x="20" y="50" fill="#616e7c">Shorter is better. Geometric mean of ASCII and mixed text; each panel has its own scale.</text>
"##
    );
    for (at, Panel { title, bars }) in panels.iter().enumerate() {
        let (x, y) = (20 + at % 2 * (WIDTH / 2 - 10), TOP + at / 2 * panel_height);
        let slowest = bars.iter().map(|bar| bar.1).fold(0.0, f64::max);
        out += &format!(
            "<g transform=\"translate({x} {y})\">\n<text y=\"14\" font-weight=\"600\">{title}</text>\n"
        );
        for (row, &(name, took)) in bars.iter().enumerate() {
            let (top, length) = (26 + row * ROW, took / slowest * LONGEST_BAR);
            let (line, end, took) = (top + 12, 106.0 + length, time(took));
            let colour = if row == 0 { "#0b7285" } else { "#b8c2cc" };
            out += &format!(
                "<text y=\"{line}\">{name}</text>\
                 <rect x=\"100\" y=\"{top}\" width=\"{length:.1}\" height=\"15\" fill=\"{colour}\"/>\
                 <text x=\"{end:.1}\" y=\"{line}\">{took}</text>\n"
            );
        }
        out += "</g>\n";
    }
    out + "</svg>\n"
}

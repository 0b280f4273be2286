//! Markdown tables, and the closing table of targets.

/// A row of cells, from anything that can be displayed.
macro_rules! row {
    ($($cell:expr),* $(,)?) => { vec![$($cell.to_string()),*] };
}
pub(crate) use row;

pub struct Table {
    caption: String,
    columns: Vec<&'static str>,
    rows: Vec<Vec<String>>,
}

impl Table {
    /// The columns are separated by `|`.
    pub fn new(caption: impl Into<String>, columns: &'static str) -> Self {
        Self { caption: caption.into(), columns: columns.split('|').collect(), rows: Vec::new() }
    }

    pub fn add(&mut self, row: Vec<String>) {
        assert_eq!(row.len(), self.columns.len(), "a row of another width");
        self.rows.push(row);
    }

    pub fn print(self) {
        let is_figure = |cell: &str| {
            cell == "-" || cell.trim_start_matches(['≥', '≤', ' ']).starts_with(char::is_numeric)
        };
        let rule = |at: usize| if self.rows.iter().all(|row| is_figure(&row[at])) { "---:|" } else { "---|" };
        println!("{}\n\n| {} |", self.caption, self.columns.join(" | "));
        println!("|{}", (0..self.columns.len()).map(rule).collect::<String>());
        for row in &self.rows {
            println!("| {} |", row.join(" | "));
        }
        println!();
    }
}

/// Three significant digits, or all of those before the point.
pub fn figure(value: f64) -> String {
    match value {
        ..10.0 => format!("{value:.2}"),
        ..100.0 => format!("{value:.1}"),
        _ => count(value.round() as usize),
    }
}

pub fn count(number: usize) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", count(number / 1000), number % 1000) }
}

pub fn time(microseconds: f64) -> String {
    match microseconds {
        ..1e3 => format!("{} µs", figure(microseconds)),
        ..1e6 => format!("{} ms", figure(microseconds / 1e3)),
        _ => format!("{} s", figure(microseconds / 1e6)),
    }
}

pub fn times(ratio: f64) -> String {
    format!("{}×", figure(ratio))
}

struct Target {
    work: String,
    measured: String,
    goal: String,
    /// Below 1, the target is missed.
    margin: f64,
}

#[derive(Default)]
pub struct Targets {
    measured: Vec<Target>,
    missing: Vec<String>,
}

impl Targets {
    pub fn at_least(&mut self, work: impl Into<String>, ratio: f64, goal: f64) {
        let (measured, margin) = (times(ratio), ratio / goal);
        self.measured.push(Target { work: work.into(), measured, goal: format!("≥ {goal}×"), margin });
    }

    pub fn at_most(&mut self, work: impl Into<String>, value: f64, goal: f64, unit: &str) {
        let (measured, margin) = (format!("{}{unit}", figure(value)), goal / value.max(0.0));
        self.measured.push(Target { work: work.into(), measured, goal: format!("≤ {goal}{unit}"), margin });
    }

    pub fn not_measured(&mut self, what: String) {
        self.missing.push(what);
    }

    pub fn print(mut self) {
        self.measured.sort_by(|a, b| a.margin.total_cmp(&b.margin));
        let held = self.measured.iter().filter(|target| target.margin >= 1.0).count();
        let caption =
            format!("## Targets\n\n{held} of {} hold. The furthest behind is first.", self.measured.len());
        let mut table = Table::new(caption, "Work|Measured|Target|Holds|Margin");
        for Target { work, measured, goal, margin } in self.measured {
            let percent =
                if margin > 10.0 { "wide".into() } else { format!("{:+.0}%", (margin - 1.0) * 100.0) };
            table.add(row![work, measured, goal, if margin >= 1.0 { "yes" } else { "**no**" }, percent]);
        }
        table.print();
        for what in self.missing {
            println!("- Not measured: {what}");
        }
    }
}

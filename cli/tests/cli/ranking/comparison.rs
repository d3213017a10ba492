//! Compares all that a ranking test writes with the naive method.

use std::collections::{BTreeMap, HashMap};

use serde_json::Value;

use crate::generators::ratings::Row;
use crate::harness::cells::{assert_cells, text};
use crate::oracles::naive_lists::Ranker;
use crate::oracles::naive_ranking::{Case, Outcome, Ranking, Setting, Window};
use crate::oracles::naive_split::Cut;
use crate::oracles::naive_statistics::{TTest, holm, mean_of_units, t_test};
use crate::sandbox::{RANKING_FILES, Record, Sandbox, records};

const SCORES: [&str; 3] = ["ndcg", "recall", "hit_rate"];

/// Whether a case belongs to a group.
type IsInGroup = fn(&Case) -> bool;

/// The groups of cases, each with the prefix of its columns.
const GROUPS: [(&str, IsInGroup); 4] = [
    ("cut", |case| case.lost_rows),
    ("short", |case| case.items < 5),
    ("middling", |case| (5..20).contains(&case.items)),
    ("long", |case| case.items >= 20),
];

/// What a row of `ranking.csv` should say.
struct Expected {
    setting: Setting,
    rows_kept: usize,
    cases: Vec<Case>,
    /// Each case's change in NDCG from `full`.
    changes: Vec<i64>,
    test: Option<TTest>,
}

impl Expected {
    /// The rows of one model over some windows. Each window has an outcome for each setting.
    fn table(settings: &[Setting], windows: &[&Vec<Outcome>]) -> Vec<Self> {
        let cases = |at: usize| windows.iter().flat_map(move |of| of[at].cases.values().copied());
        let row = |(at, &setting): (usize, &Setting)| {
            let change = |(ours, full): (Case, Case)| ours.quality[0] - full.quality[0];
            let changes = Vec::from_iter(cases(at).zip(cases(0)).map(change));
            let rows_kept = windows.iter().map(|of| of[at].rows_kept).sum();
            Self { setting, rows_kept, cases: cases(at).collect(), test: t_test(&changes), changes }
        };
        settings.iter().enumerate().map(row).collect()
    }

    fn score(&self, at: usize) -> Option<f64> {
        mean_of_units(&Vec::from_iter(self.cases.iter().map(|case| case.quality[at])))
    }

    fn is_fade(&self) -> bool {
        matches!(self.setting, Setting::Fade(_))
    }

    /// Whether a verdict may name the row as a cut.
    fn is_usable_cut(&self) -> bool {
        !self.is_fade() && !matches!(self.setting, Setting::Cut(Cut::Full | Cut::Control(_)))
    }

    /// Cuts of one kind that keep the same rows count once. Half-lives are corrected apart.
    fn p_holm(&self, table: &[Self]) -> Option<f64> {
        let member = |row: &Self| {
            let label = row.setting.label();
            let kind = if row.is_fade() { &label } else { label.split('=').next()? };
            Some(((kind.to_owned(), row.rows_kept), row.test?.p))
        };
        let family = table.iter().filter(|row| row.is_fade() == self.is_fade()).filter_map(member);
        Some(holm(self.test?.p, &Vec::from_iter(BTreeMap::from_iter(family).into_values())))
    }

    /// The effect, where `p` decides what is significant.
    fn effect(&self, p: Option<f64>, full: &Self) -> &'static str {
        let [delta, baseline] =
            [mean_of_units(&self.changes), full.score(0)].map(Option::unwrap_or_default);
        let is_significant = p.is_some_and(|p| p < 0.05);
        match self.test.map_or(delta, |test| test.low) {
            _ if delta > 0.0 && is_significant => "better",
            low if baseline > 0.0 && low >= -0.01 * baseline => "harmless",
            _ if delta < 0.0 && is_significant => "harmful",
            _ => "undecided",
        }
    }

    fn assert_scores(&self, record: &Record) {
        let mut cells = vec![
            ("rows_kept", self.rows_kept.to_string()),
            ("cases", self.cases.len().to_string()),
        ];
        cells.extend((0..).zip(SCORES).map(|(at, column)| (column, text(self.score(at)))));
        assert_cells(record, &cells);
    }

    fn assert_changes(&self, record: &Record) {
        assert_change(record, "", &self.changes);
        assert_cells(record, &[("p", text(self.test.map(|test| test.p)))]);
        for (group, is_in_group) in GROUPS {
            let own = self.cases.iter().zip(&self.changes).filter(|(case, _)| is_in_group(case));
            let (full, changes): (Vec<_>, Vec<_>) =
                own.map(|(case, &change)| (case.quality[0] - change, change)).unzip();
            assert_cells(record, &[(&format!("{group}_full_ndcg"), text(mean_of_units(&full)))]);
            assert_change(record, &format!("{group}_"), &changes);
            assert_cells(record, &[(&format!("{group}_cases"), changes.len().to_string())]);
        }
    }
}

#[track_caller]
fn assert_change(record: &Record, prefix: &str, changes: &[i64]) {
    let test = t_test(changes);
    for (column, value) in [
        ("delta_ndcg", mean_of_units(changes)),
        ("ci_low", test.map(|test| test.low)),
        ("ci_high", test.map(|test| test.high)),
    ] {
        assert_cells(record, &[(&format!("{prefix}{column}"), text(value))]);
    }
}

/// The row with the highest change. Ties go to the row that keeps most, and then to the first.
fn highest<'a>(rows: impl Iterator<Item = &'a Expected>) -> Option<&'a Expected> {
    rows.min_by_key(|row| (-row.changes.iter().sum::<i64>(), -(row.rows_kept as i64)))
}

/// What a sweep wrote. Each row is removed when it is checked.
struct Written {
    /// The rows of `ranking.csv` with their places, by model, setting and window.
    rows: HashMap<[String; 3], (usize, Record)>,
    /// The cases by model, setting, window and user.
    cases: HashMap<[String; 4], Record>,
    verdicts: Vec<Value>,
}

impl Written {
    fn by(sandbox: &Sandbox, line: &str) -> Self {
        sandbox.remove("out");
        let report = sandbox.json(&format!("{line} {RANKING_FILES}"));
        let (rows, cases) = sandbox.ranking_written();
        let (rows, cases) = (records(&rows), records(&cases));
        let counts = (rows.len(), cases.len());
        let row_key = |row: &Record| ["model", "setting", "window"].map(|key| row[key].clone());
        let case_key =
            |row: &Record| ["model", "setting", "window", "user"].map(|key| row[key].clone());
        let written = Self {
            rows: rows.into_iter().enumerate().map(|row| (row_key(&row.1), row)).collect(),
            cases: cases.into_iter().map(|case| (case_key(&case), case)).collect(),
            verdicts: report["ranking_verdicts"].as_array().unwrap().clone(),
        };
        assert_eq!((written.rows.len(), written.cases.len()), counts);
        written
    }

    fn check_cases(&mut self, ranker: Ranker, setting: Setting, window: usize, outcome: &Outcome) {
        for (&user, case) in &outcome.cases {
            let key = [ranker.to_string(), setting.label(), window.to_string(), user.into()];
            let record = self.cases.remove(&key).unwrap_or_else(|| panic!("no case {key:?}"));
            let cell = |at: usize| (SCORES[at], (case.quality[at] as f64 / 1e9).to_string());
            assert_cells(&record, &[0, 1, 2].map(cell));
        }
    }

    /// Checks the rows of a window or of `all`. Returns each one's place and cells, by setting.
    fn check_table(
        &mut self,
        ranker: Ranker,
        window: &str,
        table: &[Expected],
    ) -> HashMap<String, (usize, Record)> {
        let mut found = HashMap::new();
        for row in table {
            let key = [ranker.to_string(), row.setting.label(), window.into()];
            let (place, record) = self.rows.remove(&key).unwrap_or_else(|| panic!("no {key:?}"));
            row.assert_scores(&record);
            if row.setting == Setting::Cut(Cut::Full) {
                assert_cells(&record, &["delta_ndcg", "p", "effect"].map(|of| (of, String::new())));
            } else {
                row.assert_changes(&record);
            }
            if let Setting::Cut(Cut::Control(days)) = row.setting {
                let twin = Setting::Cut(Cut::Rai(days));
                let theirs = &table.iter().find(|row| row.setting == twin).unwrap().changes;
                let changes = Vec::from_iter(theirs.iter().zip(&row.changes).map(|(a, b)| a - b));
                let (_, twin): &(_, Record) = &found[&twin.label()];
                assert_change(twin, "control_", &changes);
            }
            found.insert(row.setting.label(), (place, record));
        }
        found
    }
}

/// Checks the corrected p-values and the effects of a table without validation.
fn check_effects(table: &[Expected], found: &HashMap<String, (usize, Record)>) {
    for row in &table[1..] {
        let p_holm = row.p_holm(table);
        let effect = row.effect(p_holm, &table[0]);
        let cells = [("p_holm", text(p_holm)), ("effect", effect.into())];
        assert_cells(&found[&row.setting.label()].1, &cells);
    }
}

/// Checks a verdict, given the rows that it may name, in the order of the file, with their effects.
fn check_verdict(verdict: &Value, rows: &[(&Expected, &str)], full: &Expected) {
    let with = |effects: &'static [&str]| {
        rows.iter().filter(move |(_, effect)| effects.contains(effect)).map(|row| row.0)
    };
    let removes_rows = |row: &&Expected| row.is_usable_cut() && row.rows_kept < full.rows_kept;
    let harmless = with(&["better", "harmless"]).filter(removes_rows);
    for (key, row) in [
        ("recommended", highest(with(&["better"]).filter(|row| row.is_usable_cut()))),
        ("harmless", harmless.min_by_key(|row| row.rows_kept)),
        ("half_life", highest(with(&["better"]).filter(|row| row.is_fade()))),
    ] {
        assert_eq!(verdict[key], Value::from(row.map(|row| row.setting.label())), "{verdict}");
    }
}

impl Ranking {
    fn outcomes<'a>(&self, window: &Window<'a>, ranker: Ranker) -> Vec<Outcome<'a>> {
        self.settings().into_iter().map(|setting| self.outcome(window, ranker, setting)).collect()
    }

    /// Sweeps `data.csv`, which holds `rows`, and checks every case, row and verdict. `more` has
    /// flags that change no result. Returns the number of lists that had a hit.
    pub fn check(&self, sandbox: &Sandbox, rows: &[Row], more: &str) -> usize {
        let line = format!("sweep data.csv {} {more}", self.flags());
        let (settings, windows) = (self.settings(), self.windows(rows));
        let has_cases = |window: &Window| !self.targets(window).is_empty();
        let inner = self.validate.then(|| self.inner_window(rows).filter(has_cases));
        if !windows.iter().any(has_cases) || matches!(inner, Some(None)) {
            sandbox.fails(&line, 1, &["data.csv"]);
            return 0;
        }
        let (inner, mut written, mut hits) = (inner.flatten(), Written::by(sandbox, &line), 0);
        assert_eq!(written.verdicts.len(), self.rankers.len());
        for (at, &ranker) in self.rankers.iter().enumerate() {
            let outcomes = Vec::from_iter(windows.iter().map(|of| self.outcomes(of, ranker)));
            for (number, window) in (1..).zip(&outcomes) {
                for (&setting, outcome) in settings.iter().zip(window) {
                    written.check_cases(ranker, setting, number, outcome);
                    hits += outcome.cases.values().filter(|case| case.quality[2] > 0).count();
                }
                if outcomes.len() > 1 {
                    let table = Expected::table(&settings, &[window]);
                    let found = written.check_table(ranker, &number.to_string(), &table);
                    if !self.validate {
                        check_effects(&table, &found);
                    }
                }
            }
            let tested = Vec::from_iter(outcomes.iter().filter(|of| !of[0].cases.is_empty()));
            let table = Expected::table(&settings, &tested);
            let found = written.check_table(ranker, "all", &table);
            let place = |row: &Expected| found[&row.setting.label()].0;
            let verdict = &written.verdicts[at];
            assert_eq!(verdict["model"], ranker.to_string());

            let mut judged = Vec::new();
            if let Some(inner) = &inner {
                let mut trial = Expected::table(&settings, &[&self.outcomes(inner, ranker)]);
                for row in &trial[1..] {
                    let delta = text(mean_of_units(&row.changes));
                    assert_cells(
                        &found[&row.setting.label()].1,
                        &[("validation_delta_ndcg", delta)],
                    );
                }
                trial.sort_by_key(place);
                for (key, chosen) in [
                    ("chosen", highest(trial.iter().filter(|row| row.is_usable_cut()))),
                    ("chosen_half_life", highest(trial.iter().filter(|row| row.is_fade()))),
                ] {
                    let chosen = chosen.map(|row| row.setting);
                    assert_eq!(verdict[key], Value::from(chosen.map(Setting::label)), "{verdict}");
                    let rows = table.iter().filter(|row| Some(row.setting) == chosen);
                    judged.extend(rows.map(|row| (row, row.test.map(|test| test.p))));
                }
            } else {
                check_effects(&table, &found);
                judged.extend(table.iter().map(|row| (row, row.p_holm(&table))));
                judged.sort_by_key(|(row, _)| place(row));
            }
            let judged = judged.into_iter().map(|(row, p)| (row, row.effect(p, &table[0])));
            check_verdict(verdict, &Vec::from_iter(judged), &table[0]);
        }
        assert_eq!((written.rows.keys().next(), written.cases.keys().next()), (None, None));
        hits
    }
}

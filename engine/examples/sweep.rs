//! Sweeps a file with both tests: `cargo run --release --example sweep -- ratings.csv`

use raisweep_engine::{Data, Monitor, Plan, Sweep};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args_os().nth(1).ok_or("name a ratings file")?;
    let mut plan = Plan::default();
    plan.set("rai", "1y,90d,30d")?;
    plan.set("k", "all,20")?;

    let report = Sweep::new(vec![Data::at(path.as_ref())], plan).run(&Monitor::default())?;
    let dataset = &report.datasets[0];
    let rating = dataset.tables.iter().map(|table| (format!("k={}", table.k), table));
    let ranking = dataset.ranking.iter().map(|results| (results.model(), &results.table));
    for (model, table) in rating.chain(ranking) {
        match table.verdict().recommended {
            Some(row) => println!("{model}: use {}", row.setting),
            None => println!("{model}: keep the full history"),
        }
    }
    dataset.left_out.iter().for_each(|reason| println!("{reason}"));
    Ok(())
}

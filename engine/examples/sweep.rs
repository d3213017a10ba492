//! Sweeps a file: `cargo run --release --example sweep -- ratings.csv`

use raisweep_engine::{Data, Monitor, Plan, Sweep};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args_os().nth(1).ok_or("name a ratings file")?;
    let mut plan = Plan::default();
    plan.set("rai", "1y,90d,30d")?;
    plan.set("k", "all,20")?;

    let report = Sweep::new(vec![Data::at(path.as_ref())], plan).run(&Monitor::default())?;
    for table in &report.datasets[0].tables {
        match table.verdict().recommended {
            Some(row) => println!("k={}: use {}", table.k, row.setting),
            None => println!("k={}: keep the full history", table.k),
        }
    }
    Ok(())
}

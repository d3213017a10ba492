//! Files without ratings are read, pruned and converted as logs.

use std::fmt::Write;

use crate::sandbox::Sandbox;

/// User, item, Unix seconds, and the same time as a date. Ann pauses for months after her first event.
const EVENTS: [(&str, &str, i64, &str); 5] = [
    ("ann", "tea", 1_579_046_400, "15/01/2020"),
    ("bob", "jam", 1_592_179_200, "15/06/2020"),
    ("ann", "jam", 1_592_179_200, "15/06/2020"),
    ("ann", "tea", 1_592_265_600, "16/06/2020"),
    ("ann", "tea", 1_592_352_000, "17/06/2020"),
];

/// The events as a store exports them.
const BY_USER: &str = "user,item,timestamp\nann,tea,1579046400\nann,jam,1592179200\n\
                       ann,tea,1592265600\nann,tea,1592352000\nbob,jam,1592179200\n";

/// A line for each event, with its values in place of `U`, `I`, `T` and `D` in `row`.
fn log(header: &str, row: &str) -> String {
    let mut text = header.to_owned();
    for (user, item, time, date) in EVENTS {
        let row = row.replace('U', user).replace('I', item).replace('D', date);
        writeln!(text, "{}", row.replace('T', &time.to_string())).unwrap();
    }
    text
}

/// Imports with these arguments, checks the rows of the store, and returns what the import said.
#[track_caller]
fn assert_imports(sandbox: &Sandbox, arguments: &str) -> String {
    sandbox.remove("log.store");
    let said = sandbox.run(&format!("import {arguments} --out log.store")).stderr;
    assert_eq!(sandbox.run("prune log.store --keep-last 99 --out -").stdout, BY_USER, "{said}");
    assert!(said.contains("as a log without ratings"), "{said}");
    said
}

#[test]
fn usual_layouts_need_no_flags_and_their_unused_columns_are_named() {
    for (header, row, unused) in [
        (
            "timestamp,visitorid,event,itemid,transactionid\n",
            "T000,U,view,I,",
            r#""event", "transactionid""#,
        ),
        ("t_dat,customer_id,article_id,price\n", "D,U,I,0.5", r#""price""#),
        ("StockCode,Quantity,InvoiceDate,CustomerID\n", "I,4,D,U", r#""Quantity""#),
        (
            "user_id,session_start,click_article_id,click_timestamp\n",
            "U,1500000000000,I,T000",
            r#""session_start""#,
        ),
        ("user\tcheck-in time\tlatitude\tlocation id\n", "U\tT\t30.2\tI", r#""latitude""#),
        ("userID\tartistID\ttagID\ttimestamp\n", "U\tI\t7\tT000", r#""tagID""#),
        ("user,item,liking,time\n", "U,I,4,T", r#""liking""#),
        ("", r#"{"user":"U","kind":"play","item":"I","ts":T}"#, r#""kind""#),
        ("user_id:token\titem_id:token\ttimestamp:float\n", "U\tI\tT", ""),
        ("", "U,I,T", ""),
        ("", "U;I;D", ""),
        ("", "U I D", ""),
        (",0,1,2\n", "0,U,I,T", r#""column1""#),
    ] {
        let said = assert_imports(&Sandbox::with_data(log(header, row)), "data.csv");
        let named = said.split_once("(unused: ").and_then(|(_, rest)| rest.split_once(')'));
        assert_eq!(named.unwrap_or_default().0, unused, "{said}");
    }
}

#[test]
fn any_file_is_a_log_on_request() {
    for (header, row, flags) in [
        ("user,item,rating,time\n", "U,I,unrated,T", "--columns rating=none"),
        ("", "U::I::4::T", "--columns rating=none"),
        ("", "U,D,I,0", "--columns user=1,item=3,time=2,rating=none"),
    ] {
        assert_imports(&Sandbox::with_data(log(header, row)), &format!("data.csv {flags}"));
    }
    let sandbox = Sandbox::with_data("7:\nann,4,2020-01-15\n");
    sandbox.run("prune data.csv --columns rating=none --keep-last 1 --out log.tsv");
    assert_eq!(
        sandbox.read("log.tsv"),
        b"user\titem\ttimestamp\trating_4\nann\t7\t1579046400\t4\n"
    );
}

#[test]
fn a_log_is_found_in_its_folder_and_may_have_its_times_in_partitions() {
    let sandbox = Sandbox::new();
    sandbox.write("shop/events.csv", log("", "U,I,T"));
    sandbox.write("shop/articles.csv", "article,colour\ntea,green\n");
    assert_imports(&sandbox, "shop");
    for (part, (user, item, time, _)) in EVENTS.into_iter().enumerate() {
        let path = format!("days/time={time}/part-{part}.csv");
        sandbox.write(&path, format!("user,item\n{user},{item}\n"));
    }
    assert_imports(&sandbox, "days");

    // No row holds a number, so none is taken for a header.
    sandbox.write("bare/time=2020-01-01/part-0.csv", "ann,tea\nbob,jam\nann,jam\n");
    assert_eq!(sandbox.json("inspect bare --columns user=1,item=2")["rows"], 3);
}

#[test]
fn what_is_not_plainly_a_log_is_refused_with_the_cause() {
    for (header, row, flags, cause) in [
        ("", "U,I,4", "", "the file has no times"),
        ("", "U,1592179200,4", "", "the file has no times"),
        ("", "U,I,4.5", "--time-unit s", "the file has no times"),
        ("", "U,I,4", "--columns rating=none", "the file has no times"),
        ("user,item,plays\n", "U,I,4", "", "the file has no times"),
        ("", "U,D,214536103,0", "", "--columns user=1,item=3,time=2,rating=none"),
        ("", "U,D,214536103", "", "--columns user=1,item=3,time=2,rating=none"),
        ("", "U,D,30.2,-97.7,I", "", "--columns user=1,item=5,time=2,rating=none"),
        ("", "U,I,T,1", "", "--columns user=1,item=2,time=3,rating=none"),
        ("", "U,I,T,1", "--columns time=3", "rating=none for a log"),
        ("user,item,time\n,tea,1579046400\n", "U,I,T", "", "--skip-bad-rows"),
    ] {
        Sandbox::with_data(log(header, row)).fails(
            &format!("inspect data.csv {flags}"),
            1,
            &[cause],
        );
    }
}

#[test]
fn parts_with_and_without_ratings_are_not_one_dataset() {
    let sandbox = Sandbox::new();
    sandbox.write("parts/part-0.csv", log("user,item,rating,time\n", "U,I,4,T"));
    sandbox.write("parts/part-1.csv", "user,item,time\n");
    sandbox.fails(
        "inspect parts",
        1,
        &["part-1.csv: it has no column of ratings", "part-0.csv has one"],
    );
    assert_imports(&sandbox, "parts --columns rating=none");
}

#[test]
fn a_log_is_pruned_into_every_format_without_a_rating() {
    let text = log("event,visitorid,itemid,date\n", "view,U,I,D");
    let sandbox = Sandbox::with_data(&text);
    let read = |name| String::from_utf8(sandbox.read(name)).unwrap();
    sandbox.run("prune data.csv --rai 60d --out kept.csv --dropped old.tsv");
    assert_eq!(read("kept.csv"), text.replace("view,ann,tea,15/01/2020\n", ""));
    assert_eq!(read("old.tsv"), "user\titem\ttimestamp\tevent\nann\ttea\t1579046400\tview\n");

    sandbox.run("prune data.csv --keep-last 99 --out all.parquet");
    assert_imports(&sandbox, "all.parquet");
    sandbox.run("prune log.store --rai 60d --out stored.parquet");
    sandbox.run("prune all.parquet --rai 60d --out copy.parquet --dropped old.csv");
    assert_eq!(read("old.csv"), read("old.tsv").replace('\t', ","));
    for (name, width) in [("stored.parquet", 3), ("copy.parquet", 4)] {
        let rows = sandbox.parquet(name);
        let names = Vec::from_iter(rows.schema_ref().fields().iter().map(|field| field.name()));
        assert_eq!(names, ["user", "item", "timestamp", "event"][..width]);
        assert_eq!(rows.num_rows(), 4);
    }
}

#[test]
fn a_name_from_logs_gives_way_to_any_usual_one() {
    let sandbox = Sandbox::new();
    let rows = "ann,paris,4,2020-01-01\nann,paris,5,2020-02-01\n";
    for (item, row) in ["tea", "jam"].into_iter().zip(rows.lines()) {
        let text = format!("user,location,rating,date\n{row}\n");
        sandbox.write(&format!("parts/product_id={item}/part-0.csv"), text);
    }
    assert_eq!(sandbox.json("inspect parts")["items"], 2);

    // A log's own times are finer than a date, whether that is a column or a partition.
    let events = "ann,tea,2020-01-01 08:00\nann,jam,2020-01-01 22:00\n";
    sandbox.write("lake/date=2020-01-01/part-0.csv", format!("user,item,event_time\n{events}"));
    let dated = events.replace('\n', ",2020-01-01\n");
    sandbox.write("dated.csv", format!("user,item,event_time,date\n{dated}"));
    for data in ["lake", "dated.csv"] {
        assert_eq!(sandbox.json(&format!("prune {data} --rai 12h --dry-run"))["rows_after"], 1);
    }

    // Beside ratings, a place is more likely to describe the user than to be the item.
    sandbox.write("places.csv", format!("user,location,rating,date\n{rows}"));
    sandbox.fails("inspect places.csv", 1, &["--columns item=NAME"]);
    assert_eq!(sandbox.json("inspect places.csv --columns rating=none")["items"], 1);
}

#[test]
fn ratings_that_start_late_in_json_lines_are_not_dropped_in_silence() {
    let line = |at: i64| {
        let rating = if at < 150 { "" } else { r#","stars":4"# };
        format!(r#"{{"user":"u","item":{at},"time":{}{rating}}}"#, 1_600_000_000 + at) + "\n"
    };
    let sandbox = Sandbox::new();
    sandbox.write("late.jsonl", (0..200).map(line).collect::<String>());
    sandbox.fails("inspect late.jsonl", 1, &["line 151", "rating=none", "--where"]);
    for (flags, rows) in [
        ("--columns rating=none", 200),
        ("--where rating>0", 50),
        ("--columns rating=stars --skip-bad-rows", 50),
    ] {
        assert_eq!(sandbox.json(&format!("inspect late.jsonl {flags}"))["rows"], rows, "{flags}");
    }
}

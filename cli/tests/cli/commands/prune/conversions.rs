//! A conversion keeps every value, or is refused with the way round.

use crate::sandbox::Sandbox;

const HEADER: &str = "user,item,rating,timestamp";

#[test]
fn what_the_new_format_cannot_hold_is_refused() {
    let json = |more| format!("{{\"user\":1,\"item\":2,\"rating\":3,\"time\":1500000000{more}}}\n");
    let late_key = json("").repeat(500) + &json(",\"text\":\"hi\"");
    let cases: [(&str, &[u8], _, &[&str]); 5] = [
        (
            "a.csv",
            b"user,item,rating,time,note\nu,a,5,1500000000,caf\xe9\n",
            "b.parquet",
            &["line 2, column 5", "UTF-8", ".csv"],
        ),
        ("a.csv", b"u,a,5,1500000000\n\xe9,a,5,1500000000\n", "b.parquet", &["line 2", "UTF-8"]),
        ("a.jsonl", late_key.as_bytes(), "b.csv", &["line 501", "\"text\"", ".jsonl"]),
        (
            "a.csv",
            b"u,a,5,1500000000\nu,b,x,1500000000\n",
            "b.tsv --skip-bad-rows",
            &["line 2", "own format"],
        ),
        (
            "a.csv",
            b"u,a,5,1500000000\nu,b,,1500000000\n",
            "b.tsv --where rating>0",
            &["line 2", "own format"],
        ),
    ];
    for (name, bytes, out, parts) in cases {
        let sandbox = Sandbox::new();
        sandbox.write(name, bytes);
        sandbox.fails(&format!("prune {name} --rai 60 --out {out}"), 1, parts);
        assert_eq!(sandbox.list(""), [name]);
    }
}

#[test]
fn ratings_and_times_keep_all_their_digits() {
    let sandbox = Sandbox::with_data(
        "u,a,1.2020531089575517,2017-07-14 02:40:00.123456\nu,b,40.0,2017-07-15\n",
    );
    let expected =
        format!("{HEADER}\nu,a,1.2020531089575517,1500000000.123456\nu,b,40,1500076800\n");
    sandbox.run("prune data.csv --rai 60 --out direct.tsv");
    assert_eq!(sandbox.read("direct.tsv"), expected.replace(',', "\t").as_bytes());
    sandbox.run("prune data.csv --rai 60 --out typed.parquet");
    sandbox.run("prune typed.parquet --rai 60 --out back.csv");
    assert_eq!(sandbox.read("back.csv"), expected.as_bytes());
}

#[test]
fn files_that_would_be_misread_as_one_are_refused_or_converted() {
    for (first, second, cause) in [
        ("u,a,5,25/01/2017,", "u,b,4,01/25/2018,", "%m/%d/%Y"),
        ("u,a,5,1485302400,", "u,b,4,1516838400000,", "milliseconds"),
        (r#"u,a,5,2017-01-25,"a ""b"", c""#, r#"u,b,4,2018-01-25,"a \"b\", c""#, "escapes quotes"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("years/2016.csv", format!("{HEADER},note\n"));
        sandbox.write("years/2017.csv", format!("{HEADER},note\n{first}\n"));
        sandbox.write("years/2018.csv", format!("{HEADER},note\n{second}\n"));
        sandbox.fails("prune years --rai 2y --out all.csv", 1, &["2018.csv", cause, ".tsv"]);
        sandbox.run("prune years --rai 2y --out all.tsv");
        assert!(sandbox.run("inspect all.tsv").stderr.contains("2017-01-25 to 2018-01-25"));
    }
}

#[test]
fn parts_with_row_names_are_only_converted() {
    let sandbox = Sandbox::new();
    for (part, user) in ["u", "v"].into_iter().enumerate() {
        let text = format!("user\titem\trating\ttime\n1\t{user}\ta\t5\t1500000000\n");
        sandbox.write(&format!("parts/part-{part}.tsv"), text);
    }
    sandbox.fails("prune parts --rai 60 --out kept.tsv", 1, &["R names the rows", ".csv"]);
    sandbox.run("prune parts --rai 60 --out kept.csv");
    assert_eq!(sandbox.json("inspect kept.csv")["users"], 2);
}

#[test]
fn partitions_read_back_or_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("bare/place=%40home/0.csv", "u;a;5;1500000000\n");
    let printed = sandbox.run("prune bare --rai 60 --out -");
    assert_eq!(printed.stdout, "user;item;rating;timestamp;place\nu;a;5;1500000000;'@home\n");
    assert!(printed.stderr.contains("apostrophe"));

    let row = r#"u,a,5,1500000000,"a \"b\", c""#;
    sandbox.write("spark/size=5%22/0.csv", format!("{HEADER},note\n{row}\n"));
    sandbox.fails("prune spark --rai 60 --out kept.csv", 1, &["quotes of another kind", ".tsv"]);
}

#[test]
fn partitions_of_text_become_columns() {
    let sandbox = Sandbox::new();
    for (country, user) in [("de", "u"), ("a%2Cb", "v"), ("__HIVE_DEFAULT_PARTITION__", "w")] {
        sandbox.write(
            &format!("csv/country={country}/0.csv"),
            format!("{HEADER}\r\n{user},a,5,1500000000\r\n"),
        );
        let line = format!("{{\"user\":\"{user}\",\"item\":1,\"rating\":5,\"time\":1500000000}}\n");
        sandbox.write(&format!("json/country={country}/0.json"), line);
    }
    let rows = ["w,a,5,1500000000,", "v,a,5,1500000000,\"a,b\"", "u,a,5,1500000000,de"];
    let printed = sandbox.run("prune csv --rai 1 --out -").stdout;
    assert_eq!(printed, format!("{HEADER},country\r\n{}\r\n", rows.join("\r\n")));
    sandbox.run("prune json --rai 1 --out all.csv");
    assert_eq!(
        sandbox.read("all.csv"),
        printed.replace('\r', "").replace(",a,5", ",1,5").as_bytes()
    );
    let printed = sandbox.run("prune json --rai 1 --out -").stdout;
    let country =
        |line| serde_json::from_str::<serde_json::Value>(line).unwrap()["country"].to_string();
    assert_eq!(Vec::from_iter(printed.lines().map(country)), ["null", "\"a,b\"", "\"de\""]);
}

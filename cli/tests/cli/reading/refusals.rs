//! A file that is wrong, unclear or beyond a limit gets a message that names the cause.

use crate::generators::formats::{PLAIN_TYPES, parquet, rows};
use crate::sandbox::Sandbox;

const HEADER: &str = "user,item,rating,timestamp\n";

/// `T` stands for a time.
fn timed(text: &str) -> String {
    text.replace(",T", ",1600000000").replace(":T", ":1600000000")
}

#[test]
fn a_bad_row_is_named_by_file_line_column_and_value() {
    let long_id = format!("{},a,4,T", "x".repeat(1_025));
    for (row, parts) in [
        ("u,a,,T", ["column 3 (rating)", "\"\""]),
        ("u,a,NaN,T", ["column 3 (rating)", "\"NaN\""]),
        ("u,a,1e7,T", ["column 3 (rating)", "\"1e7\""]),
        ("u,a,4,2020-01-01", ["column 4 (time)", "\"2020-01-01\""]),
        ("u,a,4,T000", ["column 4 (time)", "Unix seconds"]),
        ("u,a,4,0", ["column 4 (time)", "--time-unit"]),
        ("u,a,4,-9223372036854775.807", ["column 4 (time)", "-9223372036854775.807"]),
        (",a,4,T", ["column 1 (user)", "is empty"]),
        (&long_id, ["column 1 (user)", "1024 bytes"]),
        ("u,a,4", ["column 4", "\"u,a,4\" has 3"]),
        ("u,a,4,5,T", ["column 5", "has 5"]),
        ("u,\"a,4,T", ["column 2", "quote"]),
        ("u,a,\x1b[2J,T", ["column 3", "\"\\u{1b}[2J\""]),
    ] {
        let sandbox = Sandbox::with_data(timed(&format!("{HEADER}u,b,4,T\n\n{row}\nu,c,4,T\n")));
        let parts = ["data.csv: line 4,", parts[0], parts[1], "--skip-bad-rows"];
        sandbox.fails("import data.csv --out data.store", 1, &parts);
        assert_eq!(sandbox.list(""), ["data.csv"]);
        let report = sandbox.json("inspect data.csv --skip-bad-rows");
        assert_eq!([&report["ratings"], &report["bad_rows"]], [2, 1], "{row}");
    }
}

#[test]
fn a_bad_json_line_is_named() {
    let good = r#"{"user":"u","item":"a","rating":4,"time":T}"#;
    let deep = good.replace('}', &format!(",\"x\":{}{}}}", "[".repeat(200), "]".repeat(200)));
    for (line, cause) in [
        (good.replace('4', "null"), "key \"rating\": \"null\""),
        (good.replace('4', "\"NaN\""), "key \"rating\" (rating): \"NaN\""),
        (good.replace("\"item\"", "\"other\""), "key \"item\": the key is missing"),
        (good.replace('}', ""), "not a JSON object"),
        (deep, "nested over 128 deep"),
    ] {
        let sandbox = Sandbox::with_data(timed(&format!("{good}\n{line}\n")));
        sandbox.fails("sweep data.csv", 1, &["data.csv: line 2", cause]);
    }
}

#[test]
fn a_bad_parquet_row_is_named() {
    let mut rows = rows();
    rows[6].item = "not a number, and so null".into();
    let sandbox = Sandbox::with_data(parquet(&rows, PLAIN_TYPES));
    sandbox.fails("sweep data.csv", 1, &["row 7, column \"item_id\"", "is empty"]);
}

#[test]
fn of_several_bad_rows_the_first_are_named() {
    let good = "u,a,4,T,\"two\nlines\"\n".repeat(60_000);
    let later = "u,a,later,T,\n".repeat(9);
    let sandbox = Sandbox::with_data(timed(&format!(
        "user,item,rating,time,note\n{good}u,a,first,T,\n{good}{later}{good}"
    )));
    for threads in [1, 8] {
        let line = format!("inspect data.csv --threads {threads}");
        sandbox.fails(&line, 1, &["line 120002,", "\"first\""]);
        let said = sandbox.run(&format!("{line} --skip-bad-rows --quiet")).stderr;
        let lines: Vec<_> = said.lines().collect();
        assert_eq!((lines[0], lines.len()), ("Skipped 10 bad rows, starting with:", 6));
        assert!(lines[1].contains("\"first\"") && lines[5].contains("line 240006,"), "{said}");
    }
}

#[test]
fn a_file_that_is_unclear_or_beyond_a_limit_is_refused() {
    let endless = format!("{HEADER}u,\"a,4,T\n{}", "u,b,4,T\n".repeat(1_200_000));
    for (text, cause) in [
        ("", "the file is empty"),
        ("\n \n", "the file is empty"),
        (HEADER, "no ratings"),
        ("user,item,rating\nu,a,4\n", "the file has no times"),
        ("1,2,5\n", "the file has no times"),
        ("a,b,c,d\nu,a,4,T\n", "--columns user=NAME,item=NAME,rating=NAME,time=NAME"),
        ("user,movie,book,rating,time\nu,a,a,4,T\n", "could each be the item"),
        ("1,1,1,1,5,2000-07-12\n", "--columns user=1,item=2,rating=5,time=6"),
        ("My ratings\n", "\"My ratings\""),
        ("u,a,4,03/04/2020\nu,b,4,12/11/2020\n", "--time-format"),
        ("u,a,4,1\nu,b,4,2\n", "too small to be Unix seconds"),
        ("[{\"user\": 1}]", "JSON Lines"),
        (
            "// Export\n{\"user\":1,\"item\":1,\"rating\":1,\"time\":T}",
            "line 1: \"// Export\" is not a JSON",
        ),
        ("\0\x01\x02", "not text"),
        ("u,a,0,T\nu,b,0.000001,T\nu,c,17,T\n", "17000001 steps"),
        (&endless, "line 2, column 2: the quote that opens this field has no match"),
        (&format!("{HEADER}{}", "x".repeat(18 << 20)), "line 2: the row is over 16 MiB"),
        ("u,a,4,T\nv,b,4,T\n", "every rating is 4"),
    ] {
        Sandbox::with_data(timed(text)).fails(
            "sweep data.csv --min-ratings 1",
            1,
            &["data.csv: ", cause],
        );
    }
}

#[test]
fn one_late_date_settles_day_and_month() {
    for (late, first) in [("13/04/2020", "2020-04-03"), ("04/13/2020", "2020-03-04")] {
        let text = format!("{}u,b,4,{late}\n", "u,a,4,03/04/2020\n".repeat(200_000));
        let said = Sandbox::with_data(text).run("inspect data.csv").stderr;
        assert!(said.contains(&format!("{first} to 2020-04-13")), "{said}");
    }
}

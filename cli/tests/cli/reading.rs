//! Files as people save them give the clean file's result, or a message that names the cause.

use crate::generate::{HALF_STARS, Row, Shape};
use crate::sandbox::Sandbox;

const HEADER: &str = "user,item,rating,timestamp\n";

#[test]
fn every_spelling_gives_the_same_store() {
    // Several chunks long.
    let shape = Shape { users: 4_000, items: 900, longest: 80, scale: HALF_STARS };
    let sandbox = Sandbox::with_data(shape.csv(1));
    sandbox.run("import data.csv --out clean.store");
    let rows = shape.rows(1);
    for (header, line) in [
        ("", "U,I,R,T\n"),
        ("", "U\tI\tR\tT\n"),
        ("", "U::I::R::T\n"),
        ("", "\u{20}U , I , R , T.0 \r\n\n"),
        ("", "U,I,R,T,,\n,,,,,\n"),
        ("userId,movieId,rating,timestamp\r\n", "U,I,R,T\r\n"),
        ("\u{feff}\"USER_ID\",\"Item ID\",\"Rating\",\"Time\"\r\n", "\"U\",\"I\",\"R\",\"T\"\r\n"),
        ("\n\nuser;item;rating;timestamp\n", "U;I;Re0;T\n"),
        (
            ",timestamp,review,rating,item,date,user\n",
            "0,T,\"5\"\" of\n\"\"fun\"\", no?\",R,I,,U\n",
        ),
        ("item_id:token\tuser_id:token\trating:float\ttimestamp:float\n", "I\tU\tR\tT\n"),
    ] {
        let fill = |row: &Row| {
            let line = line.replace('R', &(row.rating as f64 / 1e6).to_string());
            line.replace('T', &row.time.to_string()).replace('I', &row.item).replace('U', &row.user)
        };
        let text = header.to_owned() + &rows.iter().map(fill).collect::<String>();
        sandbox.write("other.txt", text.trim_end());
        sandbox.run("import other.txt --out other.store");
        assert!(sandbox.read("other.store") == sandbox.read("clean.store"), "{header:?} {line:?}");
    }
}

#[test]
fn several_files_make_one_dataset() {
    let text = Shape::SMALL.csv(1);
    let (first, second) = text.split_at(text.find("u30,").unwrap());
    let sandbox = Sandbox::with_data(&text);
    sandbox.write("first.csv", first);
    sandbox.write("second.tsv", second.replace(',', "\t"));
    sandbox.run("import data.csv --out whole.store");
    sandbox.run("import second.tsv first.csv --out joined.store");
    assert!(sandbox.read("joined.store") == sandbox.read("whole.store"));
}

#[test]
fn amazon_files_are_read_with_either_id_first() {
    for (row, order) in [
        ("A2SUAM1J3GNN3B,000100039X", "(user, item,"),
        ("B00004T2WP,A1KLRMWW2FWPL4", "(item, user,"),
    ] {
        let sandbox = Sandbox::with_data(format!("{row},5.0,1400000000\n"));
        assert!(sandbox.run("import data.csv --out data.store").stderr.contains(order));
    }
}

#[test]
fn bytes_that_are_not_utf8_pass_in_an_unused_column() {
    let sandbox = Sandbox::with_data(b"user,item,rating,time,note\nu,a,4,1600000000,caf\xe9\n");
    assert!(sandbox.run("import data.csv --out data.store").stderr.contains("1 rating "));
}

#[test]
fn a_bad_row_is_named_by_file_line_column_and_value() {
    let long_id = format!("{},a,4,1", "x".repeat(1_025));
    for (row, parts) in [
        ("u,a,,1", ["column 3 (rating)", "\"\""]),
        ("u,a,NaN,1", ["column 3 (rating)", "\"NaN\""]),
        ("u,a,1e7,1", ["column 3 (rating)", "\"1e7\""]),
        ("u,a,4,2020-01-01", ["column 4 (time)", "\"2020-01-01\""]),
        ("u,a,4,1600000000000", ["column 4 (time)", "milliseconds"]),
        ("u,a,4,-9223372036854775.807", ["column 4 (time)", "too large"]),
        (",a,4,1", ["column 1 (user)", "is empty"]),
        (&long_id, ["column 1 (user)", "1024 bytes"]),
        ("u,a,4", ["column 4", "\"u,a,4\" has 3"]),
        ("u,a,4,5,1600000000", ["column 5", "has 5"]),
        ("u,\"a,4,1", ["column 2", "quote"]),
        ("u,a,\x1b[2J,1", ["column 3", "\"\\u{1b}[2J\""]),
    ] {
        let sandbox = Sandbox::with_data(format!("{HEADER}u,b,4,1\n\n{row}\nu,c,4,1\n"));
        sandbox.fails(
            "import data.csv --out data.store",
            1,
            &["data.csv: line 4,", parts[0], parts[1]],
        );
        assert_eq!(sandbox.list(""), ["data.csv"]);
    }
}

#[test]
fn of_several_bad_rows_the_first_is_named() {
    let good = "user,\"two\nlines\",4,1600000000\n".repeat(60_000);
    let sandbox =
        Sandbox::with_data(format!("{HEADER}{good}u,a,first,1\n{good}u,a,second,1\n{good}"));
    for threads in [1, 8] {
        sandbox.fails(
            &format!("sweep data.csv --threads {threads}"),
            1,
            &["line 120002,", "\"first\""],
        );
    }
}

#[test]
fn a_file_that_is_unclear_or_beyond_a_limit_is_refused() {
    let endless = format!("{HEADER}u,\"a,4,1\n{}", "u,b,4,1\n".repeat(300_000));
    for (text, cause) in [
        ("", "the file is empty"),
        ("\n \n", "the file is empty"),
        (HEADER, "no ratings"),
        ("user,item,rating\nu,a,4\n", "no time column"),
        ("a,b,c,d\nu,a,4,1\n", "no user column"),
        ("user,user_id,item,rating,time\nu,u,a,4,1\n", "could each be the user"),
        ("1,1,1,1,5,2000-07-12\n", "6 columns and no header"),
        ("1,2,5\n", "3 columns and no header"),
        ("My ratings\nu,a,4,1\n", "\"My ratings\""),
        ("u,a,4,20200131\nu,b,4,20200301\n", "look like dates"),
        ("\x1f\u{8b}\x08\0\0\0", "not plain text"),
        ("u,a,0,1\nu,b,0.000001,1\nu,c,17,1\n", "17000001 steps"),
        (&endless, "line 2: the row is over 1 MiB"),
    ] {
        Sandbox::with_data(text).fails("sweep data.csv", 1, &["data.csv: ", cause]);
    }
}

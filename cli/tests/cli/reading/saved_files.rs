//! Files as people save them give the clean file's result.

use crate::generators::ratings::{HALF_STARS, Row, Shape};
use crate::sandbox::Sandbox;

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
        ("id,user,item,rating,time\n", "{5a-f0},U,I,R,T\n"),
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
        ("A2SUAM1J3GNN3B,000100039X", "(user=1, item=2,"),
        ("B00004T2WP,A1KLRMWW2FWPL4", "(user=2, item=1,"),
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

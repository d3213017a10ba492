//! Columns, ids, times and side files as other tools spell them: each reads as the clean file does,
//! or gets a message that names the cause.

use std::io::Write;

use crate::generators::formats::{filled, rows};
use crate::generators::ratings::{self, DAY, Row, STARS, Shape};
use crate::oracles::naive_split::{Holdout, Split};
use crate::reading::layouts::Clean;
use crate::sandbox::Sandbox;

#[test]
fn other_tools_layouts_need_no_flags() {
    let clean = Clean::new();
    for (header, line) in [
        ("", "<user> <item> <rating> <seconds>\n"),
        ("user  item  rating  date\n", "  <user>    <item>  <rating>   %F \r\n"),
        ("user_id,recipe_id,star_rating,date\n", "<user>,<item>,<rating>,%Y%m%d.0\n"),
        ("User_id,video_id,review/score,review/time\n", "<user>,<item>,<rating>,<seconds>\n"),
        (
            "",
            r#"{"user_id": "<user>", "book_id": <item>.0, "rating": <rating>, "price": NaN, "a": [-Infinity, "NaN\""], "date_added": "%a %b %d 05:30:00 +0530 %Y"}%n"#,
        ),
    ] {
        clean.assert_reads(filled(header, line, &rows()), "");
    }
}

#[test]
fn rs_row_names_have_no_header() {
    let clean = Clean::new();
    for (separator, quote) in [("\t", "\""), (" ", "\""), ("\t", "")] {
        let line = |(at, row)| {
            filled(
                "",
                &format!("'{at}','<user>',<item>,<rating>,<seconds>\n"),
                std::slice::from_ref(row),
            )
        };
        let text = "'user','item','rating','timestamp'\n".to_owned()
            + &(1..).zip(&rows()).map(line).collect::<String>();
        clean.assert_reads(text.replace(',', separator).replace('\'', quote), "");
    }
    // A decimal comma also makes a field too many.
    let sandbox =
        Sandbox::with_data("user,item,rating,time\n1,7,4,5,1600000000\n2,7,3,0,1600000000\n");
    sandbox.fails("inspect data.csv", 1, &["line 2", "has 5"]);
}

#[test]
fn zstd_may_have_a_long_window() {
    let (clean, mut packer) = (Clean::new(), zstd::Encoder::new(Vec::new(), 1).unwrap());
    packer.window_log(31).unwrap();
    packer.write_all(&clean.0.read("data.csv")).unwrap();
    clean.assert_reads(packer.finish().unwrap(), "");
}

#[test]
fn a_databases_null_is_nobody() {
    let ids = ["\\N", "NULL", "NaN", "null", "nan", "", "NA", "Nan", "u"];
    let rows = ids.map(|id| format!("{id}\ta\t4\t1600000000\nu\t{id}\t4\t1600000000\n"));
    let sandbox = Sandbox::with_data(rows.concat());
    sandbox.fails("inspect data.csv", 1, &["line 1, column 1", "missing id"]);
    let report = sandbox.json("inspect data.csv --skip-bad-rows");
    assert_eq!([&report["bad_rows"], &report["users"], &report["items"]], [12, 3, 4]);
}

#[test]
fn amazons_order_shows_under_pandas_numbers() {
    for (header, index) in [("0,1,2,3", ""), (",0,1,2,3", "0,")] {
        let rows = ["B00004T2WP", "B00004T2WQ"]
            .map(|item| format!("{index}{item},A1KLRMWW2FWPL4,5.0,1400000000\n"));
        let report =
            Sandbox::with_data(format!("{header}\n{}", rows.concat())).json("inspect data.csv");
        assert_eq!([&report["users"], &report["items"]], [1, 2]);
    }
}

#[test]
fn the_flag_that_a_message_advises_gives_the_right_dates() {
    let clean = Clean::new();
    let serial = rows().into_iter().map(|row| Row { time: row.time / DAY + 25_569, ..row });
    clean.0.write("excel.csv", ratings::csv(&Vec::from_iter(serial)));
    clean.0.fails("inspect excel.csv", 1, &["\"42930\" is 2017-07-14", "--time-unit excel"]);
    clean.assert_imports("excel.csv --time-unit excel");

    clean.0.write(
        "ids.csv",
        filled("Id,User_id,review/score,when\n", "<item>,<user>,<rating>,%F\n", &rows()),
    );
    clean.0.fails("inspect ids.csv", 1, &["the item and time", "--columns item=NAME,time=NAME"]);
    clean.assert_imports("ids.csv --columns item=Id,time=when");
}

#[test]
fn unix_times_that_were_made_dates_in_the_wrong_unit_are_refused() {
    for (first, last, cause) in [
        (
            "1970-01-01 00:00:01.405606426",
            "1970-01-01 00:00:01.414253277",
            "seconds taken for nanoseconds",
        ),
        (
            "1970-01-01 00:23:25.606426",
            "1970-01-01 00:23:34.253277",
            "milliseconds taken for nanoseconds",
        ),
        ("1970-01-17 06:26:46.426", "1970-01-17 08:50:53.277", "seconds taken for milliseconds"),
    ] {
        let sandbox = Sandbox::with_data(format!("u,a,1,{first}\nu,b,2,{last}\n"));
        for command in ["sweep", "inspect", "prune --rai 1 --dry-run"] {
            sandbox.fails(&format!("{command} data.csv"), 1, &[cause, "end in 2014"]);
        }
    }
    Sandbox::with_data("u,a,1,1970-01-01\nu,b,2,1970-01-20\n").run("inspect data.csv");
}

#[test]
fn a_common_lowest_value_may_mean_not_rated() {
    for (mark, highest, is_stopped) in [(0, 5, true), (-1, 10, true), (0, 3, false), (1, 9, false)]
    {
        let mut rows = Shape { scale: (1_000_000, 1_000_000, highest), ..Shape::SMALL }.rows(1);
        rows.iter_mut().step_by(2).for_each(|row| row.rating = mark * 1_000_000);
        let sandbox = Sandbox::with_data(ratings::csv(&rows));
        if !is_stopped {
            assert_sweeps(&sandbox, "", &rows);
            continue;
        }
        let remedies = [format!("--where 'rating>{mark}'"), format!("--scale {mark}..{highest}")];
        sandbox.fails("sweep data.csv --model pearson", 1, &[&remedies[0], &remedies[1]]);
        sandbox.run("prune data.csv --rai 1000y --out kept.csv");
        assert!(sandbox.read("kept.csv") == sandbox.read("data.csv"));
        assert_sweeps(&sandbox, &format!("--scale={mark}..{highest}"), &rows);
        rows.retain(|row| row.rating > mark * 1_000_000);
        assert_sweeps(&sandbox, &format!("--where rating>{mark}"), &rows);
    }
    let rows = Shape { scale: (0, 1_000_000, 6), ..Shape::SMALL }.rows(1);
    assert_sweeps(&Sandbox::with_data(ratings::csv(&rows)), "", &rows);
}

/// Asserts that a sweep of `data.csv` with `flags` trains on as many ratings as `rows` give.
#[track_caller]
fn assert_sweeps(sandbox: &Sandbox, flags: &str, rows: &[Row]) {
    let training = Split::new(rows, Holdout::Last(1), 10).training;
    let full = &sandbox.json(&format!("sweep data.csv {flags}"))["results"][0];
    assert_eq!(full["ratings_kept"], training.values().map(Vec::len).sum::<usize>());
}

#[test]
fn commands_that_predict_nothing_take_any_scale() {
    let text = "user,item,ratio,time\nu,a,0.0000011,2020-01-01\nu,b,9573.4571,2021-01-01\n";
    let (sandbox, flags) = (Sandbox::with_data(text), "data.csv --columns rating=ratio");
    assert_eq!(sandbox.json(&format!("inspect {flags}"))["scale"]["max"], 9573.4571);
    let kept = sandbox.run(&format!("prune {flags} --rai 60 --out -")).stdout;
    assert_eq!(kept, "user,item,ratio,time\nu,b,9573.4571,2021-01-01\n");
    sandbox.write("data.csv", format!("{text}u,c,1,2021-01-01\n"));
    assert_eq!(sandbox.json(&format!("prune {flags} --rai 60 --dry-run"))["rows_after"], 2);
    sandbox.fails(&format!("sweep {flags}"), 1, &["round them"]);
}

#[test]
fn pythons_dicts_are_called_that() {
    let sandbox =
        Sandbox::with_data("{'user': 'p1', 'item': 'x', 'stars': 2.0, 'time': 1405606426}\n");
    sandbox.fails("inspect data.csv", 1, &["Python dicts", "json.dumps"]);
}

/// Four users, who have rated the items 1 to 3.
fn with_side_file(text: &str) -> Sandbox {
    let rows = Shape { users: 4, items: 4, longest: 400, scale: STARS }.rows(1);
    let sandbox = Sandbox::with_data(ratings::csv(&rows));
    sandbox.write("side.txt", text);
    sandbox.write("ties.txt", " u0  u1 1\n u0 u2   1\n u1 u0 1\n");
    sandbox
}

#[test]
fn titles_read_beside_long_texts_and_many_flags() {
    for (text, title) in [
        ("item,title,text\n1,One,\"A.\nTwo, three, four.\nFive\"\n2,Two,\"B.\nc, d, e\"\n", "One"),
        ("item,title\n1,\"One\nmore\"\n2,Two\n", "One\nmore"),
        (
            "1|One, The (1995)|01-Jan-1995||http://example.org|0|1|0\n2|Two|||x|1|0|0\n",
            "One, The (1995)",
        ),
    ] {
        let sandbox = with_side_file(text);
        sandbox.write("data.csv", "u,9,1,1600000000\nu,8,5,1600000000\nv,9,1,1600000000\nv,8,5,1600000000\nv,1,5,1600000000\nw,2,1,1600000000\n");
        let printed = sandbox.run("recommend data.csv --all --items side.txt --min-neighbours 1");
        assert!(printed.stderr.contains("2 of its 2 items"), "{}", printed.stderr);
        assert_eq!(crate::sandbox::records(printed.stdout.as_bytes())[0]["title"], title);
    }
}

#[test]
fn categories_are_split_or_refused() {
    let line = "recommend data.csv --all --social ties.txt --categories side.txt";
    for (text, count) in [
        ("item,genre\n1,Drama|War\n2,Drama\n", 2),
        ("item,genre\n1,\"[\"\"Drama\"\", \"\"War\"\"]\"\n2,[]\n", 2),
        (
            "{\"item\":1,\"categories\":[[\"Drama\",\"War\"],[\"Toys, Games\"]]}\n{\"item\":2,\"categories\":[\"Toys\"]}\n",
            4,
        ),
        ("item,genre\n1,\"Health, Mind & Body\"\n2,Drama\n", 2),
    ] {
        let said = with_side_file(text).run(line).stderr;
        assert!(
            said.contains(&format!("in {count} categories")) && said.contains("with 3 ties"),
            "{said}"
        );
    }
    for other in ["Drama", "\"Comedy, War\""] {
        with_side_file(&format!("item,genre\n1,\"Drama, War\"\n2,{other}\n")).fails(
            line,
            1,
            &[", War", "several categories"],
        );
    }
}

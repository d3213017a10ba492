//! `--where`: conditions on any column, which a row must meet to be read.

mod filter;
mod syntax;

pub(crate) use self::filter::{Filter, Times, Unjudged};
pub(crate) use self::syntax::Condition;

#[cfg(test)]
mod tests {
    use super::*;
    use raisweep_common::{TimeFormat, TimeUnit};

    /// The condition on a file whose times are Unix seconds.
    fn filter(condition: &str) -> Result<Filter, String> {
        let names = ["user", "item", "stars", "timestamp", "x"].map(String::from);
        let roles = [Some(0), Some(1), Some(2), Some(3), None];
        let condition: Condition = condition.parse().unwrap();
        let column = condition.column(&names, roles)?;
        let times = Times { format: &TimeFormat::Guessed(TimeUnit::Seconds), is_typed: false };
        Filter::new(&[condition], &[column], roles, times)
    }

    fn holds(condition: &str, cell: &str) -> Option<bool> {
        filter(condition).unwrap().holds(|_| Ok(cell.as_bytes().into())).ok()
    }

    #[test]
    fn cells_are_compared_as_what_the_value_is() {
        for (condition, meeting, failing) in [
            ("rating>0", "0.5|1|4,5|1e1", "0|0.0|-1||NaN|NA"),
            ("RATING <= 2.5", "2.5|2.50|-3", "3|10"),
            ("3==4", "4|4.0", "4.5|"),
            ("user=7", "7", "007|7.0"),
            ("x=9007199254740993", "9007199254740993", "9007199254740992"),
            ("x=purchase, cart", "purchase|cart", "Cart|view|"),
            ("x!='view'", "cart||\\N", "view"),
            ("x=\"a, b\",c", "a, b|c", "a"),
            ("x=\"007\",'1.10',8", "007|1.10|8.0", "7|1.1"),
            ("rating='4'", "4.0", "5"),
            ("x=", "|NULL", "NA|0"),
            ("x=true", "true|True|TRUE", "false|1"),
            ("x>=m", "m|zoo", "lamb|"),
            ("x<2020-02-01", "2020-01-31 23:59|31/01/2020|1580493900", "2020-02-01"),
            ("time>=2020-01-31", "1580428800|1580493900.5", "1580428799|0"),
            ("timestamp>0", "1|1580428800", "0|-1"),
        ] {
            for (cells, expected) in [(meeting, true), (failing, false)] {
                for cell in cells.split('|') {
                    assert_eq!(holds(condition, cell), Some(expected), "{condition} on {cell:?}");
                }
            }
        }
        assert_eq!(holds("x>3", "three"), None);
    }

    #[test]
    fn what_could_be_misread_is_refused() {
        for (condition, cause) in [
            ("date_added>2019-01-01", "the columns are"),
            ("score>3", "the columns are"),
            ("time>=2019", "2015-01-31"),
            ("time<201906", "2015-01-31"),
            ("x>=01/02/2019", "the day or the month"),
            ("x<2019-02-30", "not a date"),
        ] {
            let message = filter(condition).err().expect(condition);
            assert!(message.contains(cause), "{condition}: {message}");
        }
    }

    #[test]
    fn mistakes_are_named() {
        for (text, cause) in [
            ("rating", "write a column"),
            (">0", "write a column"),
            ("rating>", "write a column"),
            ("rating!0", "write a column"),
            ("rating>1,2", "one value"),
            ("rating>0 and rating<5", "a --where of its own"),
            ("x=\"a", "close the quote"),
        ] {
            let message = text.parse::<Condition>().unwrap_err();
            assert!(message.contains(cause), "{text}: {message}");
        }
    }
}

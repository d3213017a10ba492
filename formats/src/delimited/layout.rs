//! Works out a file's separator and what its columns hold.

use std::fmt;

use raisweep_common::decimal;

use super::records::{Field, Records, Separator};

/// The columns that a sweep needs, in the order of a file without a header.
pub const ROLES: [&str; 4] = ["user", "item", "rating", "time"];

/// The usual names of each role's column, in lower case and without punctuation.
const NAMES: [&str; 4] = [
    "user userid uid useridx reviewer reviewerid customer customerid memberid",
    "item itemid iid itemidx movie movieid product productid asin parentasin book bookid isbn \
     businessid gameid",
    "rating ratings score stars overall",
    "timestamp time ts unixtime unixtimestamp unixreviewtime epoch date datetime createdat",
];

/// How a delimited file is read.
#[derive(Debug, Clone)]
pub struct Layout {
    pub(super) separator: Separator,
    /// The number of fields in a row.
    pub(super) width: usize,
    /// The field of each of the [`ROLES`], from 0.
    pub(super) columns: [usize; 4],
    /// Their names in the header, if there is one.
    names: Option<[String; 4]>,
}

impl Layout {
    /// The layout of a file that starts with `text`, and the length of its header.
    pub(super) fn detect(text: &[u8]) -> Result<(Self, usize), String> {
        if text.iter().take(256).any(|&byte| byte < b'\t') {
            return Err("this is not plain text; unpack it, or save it as UTF-8 CSV".into());
        }
        let first_record = |separator| {
            let (mut records, mut fields) = (Records::new(text, separator), Vec::new());
            records.next(&mut fields).ok()?.then_some((separator, fields, records.at))
        };
        let Some((separator, mut fields, end)) =
            Separator::ALL.into_iter().filter_map(first_record).max_by_key(|found| found.1.len())
        else {
            return Err(match text.trim_ascii() {
                [] => "the file is empty".into(),
                _ => "the first row has a misplaced quote".into(),
            });
        };
        while fields.pop_if(|field| field.text.is_empty()).is_some() {}

        let width = fields.len();
        if width < 3 {
            return Err(format!(
                "the first row, {}, is not user, item, rating and time \
                 separated by commas, tabs, semicolons or '::'",
                quoted(text[..end].trim_ascii())
            ));
        }
        let is_number = |field: &Field| decimal::times(field.text, 0).is_some();
        let is_known = |field: &&Field| (0..4).any(|role| rank_as(role, field).is_some());
        if fields.iter().filter(is_known).count() >= 2 || !fields.iter().any(is_number) {
            let columns = named_columns(&fields)?;
            let names = Some(columns.map(|at| String::from_utf8_lossy(fields[at].text).into()));
            return Ok((Self { separator, width, columns, names }, end));
        }
        if width != ROLES.len() {
            return Err(format!(
                "there are {width} columns and no header, so it is unclear which are the user, \
                 item, rating and time; add a first line that names them"
            ));
        }
        let columns = if is_item_first(text, separator) { [1, 0, 2, 3] } else { [0, 1, 2, 3] };
        Ok((Self { separator, width, columns, names: None }, 0))
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-separated", self.separator.name)?;
        let mut roles = [0, 1, 2, 3];
        roles.sort_by_key(|&role| self.columns[role]);
        let columns = roles.map(|role| match &self.names {
            Some(names) => format!("{}={}", ROLES[role], names[role].escape_debug()),
            None => ROLES[role].into(),
        });
        let header = if self.names.is_some() { "" } else { " without a header" };
        write!(f, "{header} ({})", columns.join(", "))
    }
}

/// A value for a message: short, in quotes, and without control characters.
pub fn quoted(value: &[u8]) -> String {
    let text = String::from_utf8_lossy(value);
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// The place of a header's field among a role's names. RecBole's `:token` suffixes don't count.
fn rank_as(role: usize, field: &Field) -> Option<usize> {
    let name = field.text.split(|&byte| byte == b':').next()?.iter();
    let name: Vec<_> =
        name.filter(|b| b.is_ascii_alphanumeric()).map(u8::to_ascii_lowercase).collect();
    NAMES[role].split(' ').position(|known| known.as_bytes() == name)
}

fn named_columns(header: &[Field]) -> Result<[usize; 4], String> {
    let list = |fields: &mut dyn Iterator<Item = &Field>| {
        fields.take(12).map(|field| quoted(field.text)).collect::<Vec<_>>().join(", ")
    };
    let mut columns = [0; 4];
    for (role, name) in ROLES.into_iter().enumerate() {
        let mut found: Vec<_> =
            (0..header.len()).filter(|&at| rank_as(role, &header[at]).is_some()).collect();
        // `timestamp` is the time even beside a `date`.
        let is_first_name = |&at: &usize| rank_as(role, &header[at]) == Some(0);
        if found.iter().any(is_first_name) && role >= 2 {
            found.retain(is_first_name);
        }
        columns[role] = match found[..] {
            [only] => only,
            [] => {
                return Err(format!(
                    "the header ({}) has no {name} column; the usual names are user, item, \
                     rating and timestamp",
                    list(&mut header.iter())
                ));
            }
            _ => {
                let found = list(&mut found.iter().map(|&at| &header[at]));
                return Err(format!("the columns {found} could each be the {name}; rename one"));
            }
        };
    }
    Ok(columns)
}

/// Amazon's 2018 files put the item first, and have no header to say so. Reviewers' ids start with
/// `A`; products' ids have ten characters and start with `B` or a digit.
fn is_item_first(text: &[u8], separator: Separator) -> bool {
    let (mut records, mut fields) = (Records::new(text, separator), Vec::new());
    let (mut rows, mut matches) = (0, 0);
    while rows < 100 && matches!(records.next(&mut fields), Ok(true)) {
        rows += 1;
        if let [item, user, ..] = fields[..] {
            let is_item = matches!(item.text, [b'B' | b'0'..=b'9', rest @ ..] if rest.len() == 9);
            let is_user = matches!(user.text, [b'A', rest @ ..] if rest.len() >= 9);
            matches += usize::from(is_item && is_user);
        }
    }
    2 * matches > rows
}

//! The kinds of table that raisweep reads, and what their columns are usually called.

use std::fmt;

/// The most columns that are read of any table.
pub(crate) const SLOTS: usize = 5;

/// For each of a schema's roles, in their order, its column, if the file has it.
pub(crate) type RoleColumns = [Option<usize>; SLOTS];

/// A kind of table.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Schema {
    /// Ratings, or a log, which has no column for them.
    #[default]
    Ratings,
    Communications,
    /// Items with their categories.
    Categories,
    /// Items, perhaps with their categories.
    Items,
    Interests,
    /// A survey's scores.
    Answers,
}

impl Schema {
    /// The roles of the table's columns, in the order of a record's cells.
    pub fn roles(self) -> &'static [Role] {
        use Role::*;
        match self {
            Self::Ratings => &[User, Item, Rating, Time],
            Self::Communications => &[Sender, Receiver, Count, Time, Message],
            Self::Categories | Self::Items => &[Item, Category, Title],
            Self::Interests => &[User, Category],
            Self::Answers => &[User, Item, Score, Survey],
        }
    }

    /// The number of leading roles that a typical table has.
    pub fn usual_width(self) -> usize {
        match self {
            Self::Ratings => 4,
            Self::Answers => 3,
            Self::Communications | Self::Categories | Self::Interests => 2,
            Self::Items => 1,
        }
    }

    /// Whether a table must have a column for the role.
    pub fn requires(self, role: Role) -> bool {
        role != Role::Rating && self.roles()[..self.usual_width()].contains(&role)
    }

    /// The role's place among a record's cells.
    pub fn slot(self, role: Role) -> Option<usize> {
        self.roles().iter().position(|&own| own == role)
    }

    /// The roles of the columns of a file without a header, if `width` makes them clear.
    pub fn usual_order(self, width: usize) -> Option<&'static [Role]> {
        use Role::*;
        match (self, width) {
            (Self::Items, 2) => Some(&[Item, Title]),
            // MovieLens's movies.dat.
            (Self::Categories | Self::Items, 3) => Some(&[Item, Title, Category]),
            _ => self.roles().get(..width).filter(|_| width == self.usual_width()),
        }
    }

    /// The flag with which the user names this kind of table's columns.
    pub fn flag(self) -> Option<&'static str> {
        match self {
            Self::Ratings => Some("--columns"),
            Self::Communications => Some("--social-columns"),
            _ => None,
        }
    }

    /// The required roles in words, such as `user, item and time`.
    pub fn needs(self) -> String {
        in_words(&Vec::from_iter(self.roles().iter().copied().filter(|&role| self.requires(role))))
    }
}

/// Lists roles as in `user, item and time`.
pub(crate) fn in_words(roles: &[Role]) -> String {
    let names: Vec<_> = roles.iter().map(Role::to_string).collect();
    match &names[..] {
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        _ => names.concat(),
    }
}

/// What a column holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    User,
    Item,
    Rating,
    Time,
    Sender,
    Receiver,
    Count,
    Message,
    Category,
    Title,
    Score,
    Survey,
}

impl Role {
    pub fn is_id(self) -> bool {
        matches!(self, Self::User | Self::Item | Self::Sender | Self::Receiver)
    }

    /// The usual names, in lower case and without punctuation, in tiers. Of two columns, the one
    /// from the earlier tier wins; within a tier, the file is ambiguous.
    fn names(self) -> &'static [&'static str] {
        match self {
            Self::User => &[
                "user",
                "userid",
                "uid useridx reviewerid customerid custid memberid",
                "reviewer customer username participant participantid",
            ],
            Self::Item => &[
                "item",
                "itemid",
                "parentasin",
                "iid itemidx movieid productid asin bookid businessid gameid",
                "movie product book isbn",
                "recipeid videoid animeid beerid songid trackid appid",
            ],
            Self::Rating => &[
                "rating",
                "ratings stars overall",
                "score",
                "starrating reviewscore reviewoverall userrating",
            ],
            Self::Time => &[
                "timestamp",
                "unixreviewtime unixtime unixtimestamp ts epoch",
                "datetime ratedat createdat sentat created sent senttime timesent sendtime datesent sentdate",
                "time date reviewtime reviewdate",
                "dateadded daterated ratingdate",
            ],
            Self::Sender => &[
                "sender",
                "senderid fromid fromuser fromuserid fromnodeid sourceid trusterid trustorid followerid",
                "from source src truster trustor follower",
                "user userid user1 userid1 author",
            ],
            Self::Receiver => &[
                "receiver",
                "receiverid recipientid toid touser touserid tonodeid targetid trusteeid followeeid",
                "recipient to target dst destination trustee followee",
                "friend friendid user2 userid2",
            ],
            Self::Count => &[
                "count",
                "counts n messagecount nmessages nummessages messages interactions frequency freq",
                "weight trust",
            ],
            Self::Message => &["messageid msgid postid", "message msg"],
            Self::Category => &["category", "categories genre genres interest interests"],
            Self::Title => &["title", "movietitle producttitle booktitle itemname", "name"],
            Self::Score => &["score", "satisfaction answer rating"],
            Self::Survey => &["survey"],
        }
    }

    /// Each of the role's [usual names](Self::names).
    pub fn usual_names(self) -> impl Iterator<Item = &'static str> {
        self.names().iter().flat_map(|tier| tier.split(' '))
    }

    /// Further tiers of names, which published logs have. Other files may have such columns too,
    /// with another meaning, so [`ColumnChoice`](crate::roles::ColumnChoice) tries them last.
    fn names_in_logs(self) -> &'static [&'static str] {
        match self {
            Self::User => &["visitorid clientid", "visitor"],
            Self::Item => &[
                "articleid clickarticleid stockcode sku",
                "venueid poiid spotid",
                "article venue",
                "locationid locid placeid",
                "artistid",
                "location artist",
            ],
            Self::Time => &[
                "eventtime eventtimestamp clicktimestamp clicktime checkintime utctimestamp utctime",
                "tdat invoicedate orderdate purchasedate transactiondate eventdate",
            ],
            _ => &[],
        }
    }

    /// The tier that has `name`, among the role's [usual names](Self::names) and then its names in
    /// logs.
    pub fn tier(self, name: &[u8]) -> Option<usize> {
        let name = plain(name);
        self.names().iter().chain(self.names_in_logs()).position(|tier| is_among(&name, tier))
    }

    /// Whether only [logs](Self::names_in_logs) usually have this name for the role.
    pub fn is_name_in_logs(self, name: &[u8]) -> bool {
        self.tier(name).is_some_and(|tier| tier >= self.names().len())
    }
}

/// Names of a log's item that, beside ratings, more often describe the user or the item.
const PLACES_AND_ARTISTS: &str = "locationid locid placeid artistid location artist";

/// Whether a column names a place or an artist, which is the item only in a log.
pub(crate) fn is_place_or_artist(name: &[u8]) -> bool {
    is_among(&plain(name), PLACES_AND_ARTISTS)
}

/// Whether a column has a name that logs give to the very time of an event, and not to its day.
pub(crate) fn is_instant_in_logs(name: &[u8]) -> bool {
    is_among(&plain(name), Role::Time.names_in_logs()[0])
}

/// A column's name without letter case, punctuation and RecBole's `:token` suffix.
fn plain(name: &[u8]) -> Vec<u8> {
    let letters = name.iter().take_while(|&&byte| byte != b':');
    letters.filter(|byte| byte.is_ascii_alphanumeric()).map(u8::to_ascii_lowercase).collect()
}

fn is_among(plain_name: &[u8], names: &str) -> bool {
    names.split(' ').any(|known| known.as_bytes() == plain_name)
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

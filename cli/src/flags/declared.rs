//! Flags for the options that the engine declares. Their values stay text, which the engine reads
//! as it reads a plan file's.

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use raisweep_engine::{Data, Declaration, Error, Group, Plan, ReadOptions, Result};

pub type CutFlags = DeclaredFlags<{ Group::Cuts as u8 }>;
pub type TestFlags = DeclaredFlags<{ Group::Test as u8 }>;
pub type RankingFlags = DeclaredFlags<{ Group::Ranking as u8 }>;
pub type PredictionFlags = DeclaredFlags<{ Group::Prediction as u8 }>;
pub type SocialFlags = DeclaredFlags<{ Group::Social as u8 }>;
pub type ReadFlags = DeclaredFlags<{ Group::Reading as u8 }>;

/// The flags of one [`Group`] of options.
#[derive(Debug)]
pub struct DeclaredFlags<const GROUP: u8> {
    /// The key and the value of each option that was given.
    pub given: Vec<(&'static str, String)>,
}

impl<const GROUP: u8> DeclaredFlags<GROUP> {
    fn declarations() -> impl Iterator<Item = Declaration> {
        let all = Data::declarations().chain(Plan::declarations());
        all.filter(|option| option.group as u8 == GROUP)
    }
}

impl<const GROUP: u8> Args for DeclaredFlags<GROUP> {
    fn augment_args(command: Command) -> Command {
        command.args(Self::declarations().map(flag))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<const GROUP: u8> FromArgMatches for DeclaredFlags<GROUP> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let entry = |Declaration { key, value_name, .. }| {
            let text = match value_name {
                Some(_) => Vec::from_iter(matches.get_many::<String>(key)?.cloned()).join("\n"),
                None => matches.get_flag(key).then(|| "true".into())?,
            };
            Some((key, text))
        };
        Ok(Self { given: Self::declarations().filter_map(entry).collect() })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}

/// The parser isn't told the default, since a flag that is absent must not override a plan file.
fn flag(Declaration { group, key, value_name, help, default, .. }: Declaration) -> Arg {
    let help = default.map_or(help.into(), |default| format!("{help} [default: {default}]"));
    let flag = Arg::new(key).long(key).help(help).help_heading(heading(group));
    let Some(value_name) = value_name else { return flag.action(ArgAction::SetTrue) };
    // A plan's value may be negative, as in `--scale -10..10`.
    let flag = flag.value_name(value_name).allow_hyphen_values(!Data::has_key(key));
    match key {
        ReadOptions::WHERE => flag.action(ArgAction::Append),
        "time-unit" => flag.conflicts_with("time-format"),
        "neighbours" => flag.alias("neighbors"),
        _ => flag,
    }
}

fn heading(group: Group) -> &'static str {
    match group {
        Group::Cuts => "Cuts",
        Group::Test => "The tests",
        Group::Ranking => "Ranked lists",
        Group::Prediction => "Predicted ratings",
        Group::Social => "Social network",
        Group::Reading => "Reading (most files need none of these)",
    }
}

/// Hands each given option to `set`, and names the flag that `set` refuses.
pub fn apply(
    given: impl IntoIterator<Item = (&'static str, String)>,
    mut set: impl FnMut(&str, &str) -> Result<(), String>,
) -> Result<()> {
    given.into_iter().try_for_each(|(key, text)| {
        set(key, &text).map_err(|problem| Error::Request(format!("--{key}: {problem}")))
    })
}

impl ReadFlags {
    pub fn into_options(self) -> Result<ReadOptions> {
        let mut options = ReadOptions::default();
        apply(self.given, |key, text| options.set(key, text)).map(|()| options)
    }

    /// The dataset that a `PATH` or `NAME=PATH` argument names, to be read with these flags.
    pub fn into_data(self, argument: &std::path::Path) -> Result<Data> {
        Ok(Data { options: self.into_options()?, ..Data::from_argument(argument) })
    }
}

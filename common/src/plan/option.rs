//! How an option is declared. The command line's flags and help, a plan file's keys, Python's
//! keywords and the messages about options that don't apply all come from one declaration.

use std::num::NonZeroU32;
use std::path::PathBuf;

use super::model::ModelKind;
use crate::Interval;

/// The heading under which the help lists an option. A command takes whole groups.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Group {
    /// Which rows each setting keeps.
    Cuts,
    /// Which rows are hidden, and how the results are judged.
    Test,
    /// The lists and half-lives of the ranking test.
    Ranking,
    /// How neighbours are found and weighed.
    Prediction,
    /// The social network, and how influencers are chosen.
    Social,
    /// How files are read.
    Reading,
}

/// What every interface needs to know of an option.
#[derive(Debug, Clone, Copy)]
pub struct Declaration {
    /// The option's heading in the help.
    pub group: Group,
    /// The flag without its dashes, which is also the key in a plan file.
    pub key: &'static str,
    /// What the help calls the value. `None` for a switch.
    pub value_name: Option<&'static str>,
    /// What the option does.
    pub help: &'static str,
    /// The default, as it would be typed. Without one, the option is off or unset.
    pub default: Option<&'static str>,
    /// The models that the option bears on, the most typical first. `None` means all of them.
    pub models: Option<&'static [ModelKind]>,
}

impl Declaration {
    /// An option that is on or off.
    pub const fn switch(group: Group, key: &'static str) -> Self {
        Self { group, key, value_name: None, help: "", default: None, models: None }
    }

    /// An option with a value.
    pub const fn value(group: Group, key: &'static str, value_name: &'static str) -> Self {
        Self { value_name: Some(value_name), ..Self::switch(group, key) }
    }

    /// Sets the help.
    pub const fn help(self, help: &'static str) -> Self {
        Self { help: help.trim_ascii(), ..self }
    }

    /// Sets the default.
    pub const fn default(self, text: &'static str) -> Self {
        Self { default: Some(text), ..self }
    }

    /// Limits the option to some models.
    pub const fn only_for(self, models: &'static [ModelKind]) -> Self {
        Self { models: Some(models), ..self }
    }

    /// Parses the option's default. Without a default, returns the type's unset value.
    pub fn default_value<V: OptionValue>(&self) -> V {
        let value = self.default.map_or_else(V::unset, |text| V::parse(text).ok());
        value.expect("an option has a valid default, or can be unset")
    }
}

/// An option that is a field of `T`.
pub struct OptionField<T> {
    /// The option's name, help and default.
    pub declaration: Declaration,
    /// Parses a value into the field.
    pub set: fn(&mut T, &str) -> Result<(), String>,
    /// The field's value as it would be typed, or `None` if it is unset.
    pub get: fn(&T) -> Option<String>,
}

impl<T> OptionField<T> {
    /// Finds the field whose option is called `key`.
    pub fn find<'f>(fields: &'f [Self], key: &str) -> Result<&'f Self, &'static str> {
        fields.iter().find(|field| field.declaration.key == key).ok_or("there is no such option")
    }
}

/// Defines a struct whose fields are options, with its `Default` and a table `FIELDS`.
///
/// Each field is written `name: Type = declaration;`, and its doc comment is its help. The fields
/// in the leading braces are plain fields, without a flag.
#[macro_export]
macro_rules! options {
    (
        $(#[$attribute:meta])*
        pub struct $name:ident {
            { $($(#[$plain_doc:meta])* $plain:ident: $plain_type:ty,)* }
            $($(#[doc = $help:literal])+ $field:ident: $type:ty = $declaration:expr;)+
        }
    ) => {
        $(#[$attribute])*
        pub struct $name {
            $($(#[$plain_doc])* pub $plain: $plain_type,)*
            $($(#[doc = $help])+ pub $field: $type,)+
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($plain: Default::default(),)* $($field: $declaration.default_value(),)+ }
            }
        }

        impl $name {
            const FIELDS: &[$crate::OptionField<Self>] = &[$($crate::OptionField {
                declaration: $declaration.help(concat!($($help),+)),
                set: |of, text| $crate::OptionValue::parse(text).map(|value| of.$field = value),
                get: |of| $crate::OptionValue::spell(&of.$field),
            }),+];
        }
    };
}

/// The type of an option's value.
pub trait OptionValue: Sized {
    /// Reads a value, or says how to write one.
    fn parse(text: &str) -> Result<Self, String>;

    /// The text that parses back to this value, or `None` if the option is unset.
    fn spell(&self) -> Option<String>;

    /// The value of an option that has no default, if the type has such a value.
    fn unset() -> Option<Self> {
        None
    }
}

/// Implements [`OptionValue`] through `FromStr` and `Display`. The optional text replaces the
/// parser's own error.
macro_rules! spelled_as_displayed {
    ($($type:ty $(=> $advice:literal)?),+) => {$(
        impl $crate::OptionValue for $type {
            fn parse(text: &str) -> Result<Self, String> {
                text.parse()$(.map_err(|_| $advice.to_owned()))?
            }

            fn spell(&self) -> Option<String> {
                Some(self.to_string())
            }
        }
    )+};
}
pub(super) use spelled_as_displayed;

spelled_as_displayed!(
    u32 => "write a whole number from 0",
    u64 => "write a whole number from 0",
    NonZeroU32 => "write a whole number from 1",
    Interval
);

impl OptionValue for bool {
    fn parse(text: &str) -> Result<Self, String> {
        text.parse().map_err(|_| "write true or false".into())
    }

    fn spell(&self) -> Option<String> {
        Some(self.to_string())
    }

    fn unset() -> Option<Self> {
        Some(false)
    }
}

impl OptionValue for PathBuf {
    fn parse(text: &str) -> Result<Self, String> {
        Ok(text.into())
    }

    fn spell(&self) -> Option<String> {
        Some(self.to_string_lossy().into())
    }
}

impl<V: OptionValue> OptionValue for Option<V> {
    fn parse(text: &str) -> Result<Self, String> {
        V::parse(text).map(Some)
    }

    fn spell(&self) -> Option<String> {
        self.as_ref()?.spell()
    }

    fn unset() -> Option<Self> {
        Some(None)
    }
}

/// A list is written with commas.
impl<V: OptionValue> OptionValue for Vec<V> {
    fn parse(text: &str) -> Result<Self, String> {
        text.split(',').map(V::parse).collect()
    }

    fn spell(&self) -> Option<String> {
        Some(Vec::from_iter(self.iter().filter_map(V::spell)).join(","))
    }
}

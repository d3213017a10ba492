//! What `survey create` tells the researcher.

use std::fmt;

use serde_json::json;

use super::key::{Group, Key, agree};
use super::some_of;
use crate::number::{counted, nine_digits, percent};
use crate::table::{Column, DisplayTable, Line};
use crate::terminal::TerminalText;

/// A survey that is ready to hand out.
#[derive(Debug, Clone)]
pub struct Created {
    /// The survey's key.
    pub key: Key,
}

impl Created {
    fn groups(&self) -> Vec<Group> {
        self.key.groups(self.key.participants.iter().flat_map(|participant| &participant.items))
    }

    /// The share of the participants whose list from this variant is not the full history's.
    fn differing(&self, group: &Group) -> f64 {
        let all = &self.key.participants;
        let differing = all.iter().filter(|one| !agree(&one.items, 0, group.place));
        differing.count() as f64 / all.len() as f64
    }

    /// One document, with the variants and each participant's file.
    pub fn to_json(&self) -> String {
        let variants = self.groups().into_iter().map(|group| {
            let share = nine_digits(self.differing(&group));
            json!({ "variant": group.name, "merged": group.merged, "differs_from_full": share })
        });
        let participants = self.key.participants.iter();
        let participants = participants.map(
            |one| json!({ "participant": one.id, "file": one.file, "items": one.items.len() }),
        );
        let document = json!({
            "survey": self.key.id,
            "simulated": self.key.simulated,
            "seed": self.key.seed,
            "variants": Vec::from_iter(variants),
            "participants": Vec::from_iter(participants),
            "left_out": self.key.left_out,
        });
        format!("{document:#}\n")
    }
}

impl fmt::Display for Created {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Key { participants, left_out, .. }, groups) = (&self.key, self.groups());
        let lengths = participants.iter().map(|participant| participant.items.len() as u64);
        let lengths = match (lengths.clone().min().unwrap_or(0), lengths.max().unwrap_or(0)) {
            (least, most) if least == most => counted(most, "item"),
            (least, most) => format!("{least} to {most} items"),
        };
        let line = |group: &Group| {
            let share = (group.place > 0).then(|| percent(self.differing(group)));
            Line::new([Some(group.name.clone()), share], false)
        };
        let mut screen = TerminalText::default();
        let people = counted(participants.len() as u64, "participant");
        screen.table(DisplayTable {
            name: "variants".into(),
            title: format!("Blind lists of {lengths}, for {people}"),
            notes: groups.iter().filter_map(Group::merger).collect(),
            columns: vec![Column::text("variant"), Column::number("lists unlike full's")],
            lines: groups.iter().map(line).collect(),
        });
        if !left_out.is_empty() {
            screen.say(&format!(
                "Left out {}, for whom some variant has no list: {}.",
                counted(left_out.len() as u64, "user"),
                some_of(left_out)
            ));
        }
        match groups.len() {
            1 => screen.say(
                "All variants gave the same lists, so the answers can compare nothing. Try other \
                 users, or harsher cuts.",
            ),
            count if participants.len() <= count => screen.say(&format!(
                "The MANOVA will be skipped: it needs more participants than the {count} variants."
            )),
            _ => {}
        }
        screen.fmt(f)
    }
}

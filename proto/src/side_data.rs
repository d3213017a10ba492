//! A trial's side data, to messages and back.

use raisweep_common::store::{ItemId, Summary, UserId};
use raisweep_common::{Category, Lists, Network, SideData, Tie};

use crate::expected::ensure;
use crate::{Invalid, wire};

impl From<&SideData> for wire::SideData {
    fn from(side_data: &SideData) -> Self {
        let SideData { network, categories, interests, on_offer, excluded } = side_data;
        let categories_of = |of: &Lists<Category>| lists(of, |category| [category.0]);
        Self {
            ties: network.as_ref().map(|of| lists(&of.ties, |tie| [tie.user.0, tie.count])),
            sent: network.as_ref().map(|network| network.sent.clone()).unwrap_or_default(),
            categories: categories.as_ref().map(categories_of),
            interests: interests.as_ref().map(categories_of),
            on_offer: on_offer.clone().unwrap_or_default(),
            excluded: excluded.as_ref().map(|of| lists(of, |item| [item.0])),
        }
    }
}

fn lists<T, const N: usize>(lists: &Lists<T>, numbers: impl Fn(&T) -> [u32; N]) -> wire::Lists {
    wire::Lists {
        lengths: lists.iter().map(|list| list.len() as u32).collect(),
        numbers: lists.iter().flatten().flat_map(numbers).collect(),
    }
}

impl wire::SideData {
    /// Decodes the side data, and checks it against the dataset's numbers of users and items.
    pub fn checked(self, summary: &Summary) -> Result<SideData, Invalid> {
        let Self { ties, sent, categories, interests, on_offer, excluded } = self;
        let Summary { users, items, .. } = *summary;
        let network = |ties: wire::Lists| {
            let ties = ties.checked(users, |&[user, count]| Tie { user: UserId(user), count })?;
            let is_possible = |ties: &[Tie]| {
                ties.iter().all(|tie| u64::from(tie.user.0) < users)
                    && ties.iter().map(|tie| u64::from(tie.count)).sum::<u64>()
                        <= Network::MOST_REACHED
            };
            ensure(sent.len() as u64 == users && ties.iter().all(is_possible), "network")?;
            Ok(Network { ties, sent })
        };
        let category = |&[category]: &[u32; 1]| Category(category);
        // Unknown users have lists too, after those of the dataset's users.
        let exclusions = |lists: wire::Lists| {
            ensure(lists.numbers.iter().all(|&item| u64::from(item) < items), "item")?;
            lists.checked(users.max(lists.lengths.len() as u64), |&[item]| ItemId(item))
        };
        ensure([0, items].contains(&(on_offer.len() as u64)), "list of items")?;
        Ok(SideData {
            network: ties.map(network).transpose()?,
            categories: categories.map(|lists| lists.checked(items, category)).transpose()?,
            interests: interests.map(|lists| lists.checked(users, category)).transpose()?,
            on_offer: Some(on_offer).filter(|items| !items.is_empty()),
            excluded: excluded.map(exclusions).transpose()?,
        })
    }
}

impl wire::Lists {
    fn checked<T, const N: usize>(
        &self,
        owners: u64,
        value: impl Fn(&[u32; N]) -> T,
    ) -> Result<Lists<T>, Invalid> {
        ensure(self.lengths.len() as u64 == owners, "list")?;
        let (mut rest, mut lists) = (self.numbers.as_chunks().0, Lists::default());
        for &length in &self.lengths {
            let list = rest.split_off(..length as usize).ok_or(Invalid("list"))?;
            lists.push(list.iter().map(&value));
        }
        Ok(lists)
    }
}

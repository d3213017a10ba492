//! From communications to tie strengths (Eq. 1).

use std::cmp::Reverse;

use raisweep_common::decimal::grouped;
use raisweep_common::store::UserId;
use raisweep_common::{Interval, Network, Plan, Result, Tie, Timestamp, quoted};
use xxhash_rust::xxh3::xxh3_64;

use super::rows::{KnownIds, SideReader};
use crate::cells::{count, id, is_missing, message};

/// The receiver of a row that names none, or names a user without ratings.
const NOBODY: u32 = u32::MAX;
/// The number of buckets of consecutive senders that rows go into, so that each bucket is sorted
/// within the cache.
const PARTS: usize = 512;

/// A row whose sender has ratings.
#[derive(Clone, Copy)]
struct Communication {
    sender: u32,
    receiver: u32,
    count: u32,
    /// The hash of the message's id, or 0.
    message: u64,
    time: Timestamp,
}

pub fn read(mut rows: SideReader, mut users: KnownIds, window: Interval) -> Result<Network> {
    let per_part = users.is_met.len().div_ceil(PARTS).next_power_of_two();
    let mut parts = vec![Vec::new(); PARTS];
    let (mut newest, mut has_receiver, mut all) = (None, false, 0u64);
    let mut list = None;
    rows.each(|decoder, [sender, receiver, times, time, message_id]| {
        let (sender, count, message) = (id(sender)?, count(times)?, message(message_id)?);
        let receiver = if is_missing(receiver) { None } else { Some(id(receiver)?) };
        let time = if decoder.has_times() { Some(decoder.time.parse(time)?) } else { None };
        let receiver = receiver.and_then(|receiver| {
            let found = users.find(receiver);
            if found.is_none() && list.is_none() && users.is_list(receiver) {
                list = Some(quoted(receiver));
            }
            found
        });
        (newest, all) = (newest.max(time), all + 1);
        has_receiver |= receiver.is_some();
        if let Some(sender) = users.find(sender) {
            parts[sender as usize >> per_part.ilog2()].push(Communication {
                sender,
                receiver: receiver.filter(|&receiver| receiver != sender).unwrap_or(NOBODY),
                count,
                message: if is_missing(message) { 0 } else { xxh3_64(message).max(1) },
                time: time.unwrap_or(Timestamp(i64::MAX)),
            });
        }
        Some(())
    })?;
    if let Some(list) = list {
        return Err(rows.fault(format!(
            "the receiver {list} is several users; give each a row, with the same message id"
        )));
    } else if newest.is_none() && window != Plan::default().social_window {
        return Err(rows.fault("it has no times for --social-window; if a column has them, name it with --social-columns time=NAME".into()));
    }
    rows.warn_of_others();
    let matches = users.matches(&rows)?;
    match (parts.iter().all(Vec::is_empty), has_receiver) {
        (true, _) => return Err(users.mismatch(&rows, "sender")),
        (_, false) => return Err(users.mismatch(&rows, "receiver")),
        _ => {}
    }

    let oldest = Timestamp(newest.map_or(i64::MIN, |Timestamp(time)| time - window.0 as i64));
    let mut counter = TieCounter { reached: vec![0; users.is_met.len()], ..TieCounter::default() };
    let mut by_sender = vec![Vec::new(); per_part];
    for part in parts {
        for row in part.into_iter().filter(|row| row.time >= oldest) {
            by_sender[row.sender as usize % per_part].push(row);
        }
        let left = users.is_met.len() - counter.network.sent.len();
        for own in by_sender.iter_mut().take(left) {
            counter.add_sender(own).map_err(|problem| rows.fault(problem))?;
            own.clear();
        }
    }
    let within = newest.map_or(String::new(), |newest| format!(" in the {window} up to {newest}"));
    let ties: usize = counter.network.ties.iter().map(<[Tie]>::len).sum();
    let [all, ties] = [all, ties as u64].map(grouped);
    rows.note(&format!("{all} rows; {matches}, with {ties} ties between them{within}"));
    Ok(counter.network)
}

#[derive(Default)]
struct TieCounter {
    network: Network,
    /// For each user, the communications that reach them. All zero between senders.
    reached: Vec<u64>,
    receivers: Vec<u32>,
}

impl TieCounter {
    /// Counts the next sender's rows. Rows with the same message id are one message, which reaches
    /// each receiver once, and has the largest of their counts.
    fn add_sender(&mut self, rows: &mut [Communication]) -> Result<(), String> {
        if rows.iter().any(|row| row.message != 0) {
            rows.sort_unstable_by_key(|row| (row.message, row.receiver));
        }
        let (mut sent, mut total) = (0, 0);
        for message in rows.chunk_by(|a, b| a.message != 0 && a.message == b.message) {
            let count = message.iter().map(|row| u64::from(row.count)).fold(0, u64::max);
            sent += count;
            let receivers =
                message.chunk_by(|a, b| a.receiver == b.receiver).map(|same| same[0].receiver);
            for receiver in receivers.filter(|&receiver| receiver != NOBODY && count > 0) {
                let reached = &mut self.reached[receiver as usize];
                self.receivers.extend((*reached == 0).then_some(receiver));
                *reached += count;
                total += count;
            }
        }
        if total > Network::MOST_REACHED {
            return Err(format!(
                "one sender's communications reach others {total} times; the limit is {}",
                Network::MOST_REACHED
            ));
        }
        let Self { network, reached, receivers } = self;
        let tie = |user: u32| Tie {
            user: UserId(user),
            count: std::mem::take(&mut reached[user as usize]) as u32,
        };
        let mut ties: Vec<_> = receivers.drain(..).map(tie).collect();
        ties.sort_unstable_by_key(|tie| (Reverse(tie.count), tie.user));
        network.ties.push(ties);
        network.sent.push(sent);
        Ok(())
    }
}

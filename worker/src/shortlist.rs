//! The best `k` neighbours of every setting, in one list.
//!
//! A neighbour is valid over a span of settings. It joins the list if it beats the *floor* of any
//! of those settings, which is the rank that it takes to matter there. The list is trimmed whenever
//! it has grown enough, which raises the floors.

use std::cmp::Reverse;
use std::ops::Range;

use raisweep_common::{Neighbour, Rank, Span};

/// The most floors that are kept. In a larger grid, adjacent settings form a *band*, which has the
/// lowest of their floors.
const BANDS: usize = 16;

/// One case's neighbours who may be among the best `k` in some setting.
pub struct Shortlist {
    k: u32,
    settings: u16,
    /// A setting's band is `setting >> band_shift`.
    band_shift: u32,
    floors: [Rank; BANDS],
    open: Option<Span>,
    neighbours: Vec<Neighbour>,
    /// The length at which `neighbours` is next trimmed.
    trim_at: usize,
    has_all_raters: bool,
}

impl Shortlist {
    pub fn new(k: u32, settings: u16) -> Self {
        Self {
            k,
            settings,
            band_shift: usize::from(settings).div_ceil(BANDS).next_power_of_two().ilog2(),
            floors: [Rank::BOTTOM; BANDS],
            open: Some(Span { start: 0, end: settings }),
            neighbours: Vec::new(),
            trim_at: 3 * k as usize,
            has_all_raters: false,
        }
    }

    #[inline]
    fn bands(&self, span: Span) -> Range<usize> {
        usize::from(span.start >> self.band_shift)
            ..usize::from((span.end - 1) >> self.band_shift) + 1
    }

    /// Returns the lowest floor in `span`. A neighbour over `span` matters only if it ranks higher.
    #[inline]
    pub fn floor(&self, span: Span) -> Rank {
        self.floors[self.bands(span)].iter().copied().fold(Rank::TOP, Rank::min)
    }

    /// Returns a function from a depth above 0 to what `convert` makes of the lowest floor in the
    /// settings below that depth.
    pub fn by_depth<T: Copy, F: Fn(Rank) -> T>(&self, convert: F) -> impl Fn(u16) -> T + use<T, F> {
        let (mut lowest, shift) = (Rank::TOP, self.band_shift);
        let by_band = self.floors.map(|floor| {
            lowest = lowest.min(floor);
            convert(lowest)
        });
        move |depth| by_band[usize::from((depth - 1) >> shift)]
    }

    /// Returns the smallest span that holds every setting in which a new neighbour could still
    /// matter.
    #[inline]
    pub fn open_span(&self) -> Option<Span> {
        self.open
    }

    fn find_open_span(&self) -> Option<Span> {
        let is_open = |floor: &Rank| *floor < Rank::TOP;
        let (first, last) =
            (self.floors.iter().position(is_open)?, self.floors.iter().rposition(is_open)?);
        let setting = |band: usize| (band << self.band_shift).min(self.settings.into()) as u16;
        Some(Span { start: setting(first), end: setting(last + 1) })
    }

    /// Adds a neighbour, unless it is below the floor in all its settings.
    #[inline]
    pub fn offer(&mut self, neighbour: Neighbour) {
        if self.floors[self.bands(neighbour.span)].iter().any(|&floor| neighbour.rank > floor) {
            self.neighbours.push(neighbour);
            if self.neighbours.len() >= self.trim_at {
                self.trim();
            }
        }
    }

    /// Declares that no more raters of the hidden item will come, from any shard. From then on, a
    /// setting's floor is the rank of its last rater among the best `k`. A setting with no such
    /// rater is closed.
    pub fn end_raters(&mut self) {
        if !std::mem::replace(&mut self.has_all_raters, true) {
            self.trim();
        }
    }

    /// Drops the neighbours who are in no setting's best `k`, and raises the floors.
    pub fn trim(&mut self) {
        let Self { k, has_all_raters, .. } = *self;
        self.neighbours.sort_by_key(|neighbour| Reverse(neighbour.rank));
        let mut counts = vec![0u32; self.settings.into()];
        // For each setting, the place of the last neighbour that can set its floor.
        let mut lasts = vec![u32::MAX; self.settings.into()];
        let mut place = 0;
        self.neighbours.retain(|neighbour| {
            let (span, sets_floor) = (neighbour.span.range(), neighbour.rated || !has_all_raters);
            let mut is_among_best = false;
            for (count, last) in counts[span.clone()].iter_mut().zip(&mut lasts[span]) {
                let has_room = *count < k;
                *count += u32::from(has_room);
                *last = if has_room & sets_floor { place } else { *last };
                is_among_best |= has_room;
            }
            place += u32::from(is_among_best);
            is_among_best
        });

        self.floors = [Rank::TOP; BANDS];
        for (setting, (count, last)) in counts.into_iter().zip(lasts).enumerate() {
            let floor = match self.neighbours.get(last as usize) {
                _ if count < k && !has_all_raters => Rank::BOTTOM,
                Some(last) => last.rank,
                None => Rank::TOP,
            };
            let band = &mut self.floors[setting >> self.band_shift];
            *band = floor.min(*band);
        }
        self.open = self.find_open_span();
        let kept = self.neighbours.len();
        self.trim_at = kept + (kept / 2).max(k as usize);
    }

    pub fn finish(self) -> Vec<Neighbour> {
        self.neighbours
    }
}

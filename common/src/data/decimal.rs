//! Exact decimal text to integers. Going through floating point would round twice.

/// Digits beyond these only break ties, so that the product with a unit fits 128 bits.
const MOST_DIGITS: u128 = 10u128.pow(26);

/// The number in `text` times `10^PLACES`, as [`times`] gives it, but quicker for plain numbers.
#[inline(always)]
pub fn fixed<const PLACES: u32>(text: &[u8]) -> Option<i64> {
    const POWERS: [i64; 7] = [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000];
    let general = || times(text, POWERS[PLACES as usize] as u64);
    if text.len() > 19 || !text.first()?.is_ascii_digit() {
        return general();
    }
    let eight = text.split_first_chunk().and_then(|(&head, rest)| Some((digits(head, 8)?, rest)));
    let (first, rest) = eight.unwrap_or((0, text));
    let (mut number, mut places) = (u64::from(first), None);
    for (at, &byte) in rest.iter().enumerate() {
        match byte {
            b'0'..=b'9' => number = number * 10 + u64::from(byte - b'0'),
            b'.' if places.is_none() => places = Some(rest.len() - at - 1),
            _ => return general(),
        }
    }
    match (PLACES as usize).checked_sub(places.unwrap_or(0)) {
        Some(missing) => i64::try_from(number).ok()?.checked_mul(POWERS[missing]),
        None => general(),
    }
}

/// The number that the first `count` bytes spell, 1 to 8 of them, if they are all digits.
#[inline(always)]
pub fn digits(bytes: [u8; 8], count: usize) -> Option<u32> {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    // The shift drops the other bytes, and puts zeros in front.
    let ones = (u64::from_le_bytes(bytes) ^ (ONES * 0x30)) << (64 - 8 * count);
    if (ones | ones.wrapping_add(ONES * (0x80 - 10))) & (ONES * 0x80) != 0 {
        return None;
    }
    // Each step joins neighbours, to make numbers of two digits, then four, then eight.
    let twos = (ones.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    Some((fours.wrapping_mul(10_000 << 32 | 1) >> 32) as u32)
}

/// The number in `text` (`-3.25`, `.5`, `1.6e9`) times `unit`, rounded half to even.
///
/// `None` if it isn't a number, or the product doesn't fit. `unit` must be below `2^37`.
pub fn times(text: &[u8], unit: u64) -> Option<i64> {
    let text = str::from_utf8(text).ok()?;
    let (number, mut exponent) = match text.split_once(['e', 'E']) {
        Some((number, exponent)) => (number, i64::from(exponent.parse::<i32>().ok()?)),
        None => (text, 0),
    };
    let unsigned = number.strip_prefix(['-', '+']).unwrap_or(number);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    if whole.is_empty() && fraction.is_empty() {
        return None;
    }

    let (mut digits, mut inexact) = (0u128, false);
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = digit.to_digit(10)?;
        if digits < MOST_DIGITS {
            digits = digits * 10 + u128::from(digit);
        } else {
            inexact |= digit > 0;
            exponent += 1;
        }
    }
    exponent -= fraction.len() as i64;

    let product = digits * u128::from(unit);
    let power = u32::try_from(exponent.abs()).ok().and_then(|e| 10u128.checked_pow(e));
    let rounded = match power {
        _ if product == 0 => 0,
        _ if exponent >= 0 => product.checked_mul(power?)?,
        None => 0,
        Some(power) => {
            let (floor, rest) = (product / power, product % power);
            let tie_goes_up = inexact || floor % 2 == 1;
            floor + u128::from(rest > power / 2 || (rest == power / 2 && tie_goes_up))
        }
    };
    let magnitude = i64::try_from(rounded).ok()?;
    Some(if number.starts_with('-') { -magnitude } else { magnitude })
}

/// `1,234,567`
pub fn grouped(count: u64) -> String {
    match count {
        ..1_000 => count.to_string(),
        _ => format!("{},{:03}", grouped(count / 1_000), count % 1_000),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn rounds_half_to_even() {
        for (text, micro) in [
            ("4", 4_000_000),
            ("4.", 4_000_000),
            ("-.5", -500_000),
            ("+3.3", 3_300_000),
            ("0.0000005", 0),
            ("0.0000015", 2),
            ("-0.0000025", -2),
            ("0.000002500000000000000000000000000000001", 3),
            ("3.2999999999999998", 3_300_000),
            ("45e-1", 4_500_000),
            ("1E2", 100_000_000),
            ("1e-400", 0),
        ] {
            assert_eq!(fixed::<6>(text.as_bytes()), Some(micro), "{text}");
        }
    }

    #[test]
    fn refuses_what_is_not_a_number() {
        for text in ["", ".", "-", "NaN", "inf", "1.2.3", "4,5", "1e", "e5", "--1", "1e400", "4 5"]
        {
            assert_eq!(fixed::<6>(text.as_bytes()), None, "{text}");
        }
    }

    #[test]
    fn only_digits_are_digits() {
        for (byte, at) in (0..=255u8).flat_map(|byte| (0..8).map(move |at| (byte, at))) {
            let mut bytes = *b"90817263";
            bytes[at] = byte;
            for count in 1..=8 {
                let add = |sum, &byte| Some(sum * 10 + char::from(byte).to_digit(10)?);
                assert_eq!(digits(bytes, count), bytes[..count].iter().try_fold(0, add));
            }
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn long_numbers_are_read_alike(text in proptest::collection::vec(b'0'..=b'9', 7..22)) {
            prop_assert_eq!(fixed::<0>(&text), times(&text, 1));
            prop_assert_eq!(fixed::<3>(&text), times(&text, 1_000));
        }

        #[test]
        fn the_quick_way_is_the_general_way(text in proptest::collection::vec(b'-'..=b'9', 0..15)) {
            prop_assert_eq!(fixed::<3>(&text), times(&text, 1_000));
            prop_assert_eq!(fixed::<6>(&text), times(&text, 1_000_000));
        }
    }
}

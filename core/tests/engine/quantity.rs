//! Sizes, durations and moments.

use allot_core::quantity::*;

#[test]
fn sizes_are_powers_of_1024_in_any_spelling() {
    for text in ["12 GiB", "12G", "12gb", "12Gi", " 12.GB ", "12288M", "12", "1.2e1"] {
        assert_eq!(gib(text), Ok(12.0), "{text}");
    }
    assert_eq!(bytes("500M"), Ok(524_288_000));
    assert_eq!(bytes("1.5k"), Ok(1536));
    assert_eq!(bytes("77"), Ok(77));
    for text in ["", "G", "-1G", "1,5G", "12 GiBs", "1 é", "1e999", "1.2.3", "99999999P"] {
        assert!(bytes(text).is_err(), "{text}");
    }
    let amounts = [0.0, 0.004, 0.000_123, 0.009_99, 6.412_999_999].map(allot_core::quantity::format_amount);
    assert_eq!(amounts, ["0", "0.004", "0.00012", "0.01", "6.41"]);
    assert_eq!([0.0, 1000.0, 1536.0, 100.0 * GIB].map(format_bytes), ["0 B", "1000 B", "1.5 KiB", "100 GiB"]);
}

#[test]
fn durations_read_in_units_and_as_slurm_writes_them() {
    let cases = [
        ("90", 90),
        ("4h", 14_400),
        ("4.h", 14_400),
        ("1h 30m", 5400),
        ("1.5 Hours", 5400),
        ("2d", 172_800),
        ("10:30", 630),
        ("48:00:00", 172_800),
        ("1-12", 129_600),
        ("1-00:30", 88_200),
        ("1-12:00:00", 129_600),
    ];
    for (text, expected) in cases {
        assert_eq!(seconds(text), Ok(f64::from(expected)), "{text}");
        assert_eq!(seconds(&format_seconds(expected.into())), Ok(f64::from(expected)));
    }
    for text in ["", "h", "1h 30", "30 1h", "-4h", "1:2:3:4", "1-", "4 parsecs"] {
        assert!(seconds(text).is_err(), "{text}");
    }
}

#[test]
fn moments_keep_their_offset_and_fraction() {
    for text in ["2026-01-15T12:00:00Z", "2026-01-15 12:00", "2026-01-15T13:30:00+01:30", "2026-01-15T07:00:00-0500"] {
        assert_eq!(moment(text), Ok(1_768_478_400_000_000), "{text}");
    }
    for text in ["2026-1-15 12:0", " 2026-01-15 12:00:00 UTC", "2026-01-15 7:00:00.0 -05", "2026-01-15t13:00 +1"] {
        assert_eq!(moment(text), Ok(1_768_478_400_000_000), "{text}");
    }
    assert!(moment("2026-01-15T12:00:00[Europe/Paris]").is_err() && moment("0000-01-01").is_err());
    for text in ["1969-12-31T23:59:59.250000Z", "2024-02-29T00:00:00Z", "0001-01-01T00:00:00Z", "9999-12-31T23:59:59Z"]
    {
        assert_eq!(format_moment(moment(text).unwrap()), text);
    }
    for text in ["2026-02-29", "15/01/2026", "2026-00-10", "2026-01-15T24:00", "2026-01-15T12:00:00.é"] {
        assert!(moment(text).is_err(), "{text}");
    }
}

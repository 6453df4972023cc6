//! drand's quicknet: a random value every three seconds, signed by a group in which no site has a say.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use hex::FromHex;
use miracl_core_bls12381::bls12381::{bls, ecp::ECP};
use sha2::{Digest, Sha256};
use types::time::Time;

pub const CHAIN: &str = "52db9ba70e0cc0f6eaf7803dd07447a1f5477735fd3f661792ba94600c84e971";
const PUBLIC_KEY: &str = "83cf0f2896adee7eb8b5f01fcad3912212c437e0073e911fb90022d3e760183c\
                          8c4b450b6a0a6c3ac6a5776a2d1064510d1fec758c921cc22b0e17e63aaf4bcb\
                          5ed66304de9cf809bd274ca73bab4af5a6e9c76a4bc09e76eae8991ef5ece45a";
const FIRST_ROUND: Time = Time::from_millis(1_692_803_367_000);
const PERIOD: Duration = Duration::from_secs(3);
/// So that the entries are frozen and published before anybody can know the beacon.
const AFTER_DRAW_TIME: Duration = Duration::from_mins(1);

type Signature = [u8; 48];

/// The first round that is due a minute or more after a draw's time.
pub fn round_for(draw_time: Time) -> u64 {
    1 + (draw_time + AFTER_DRAW_TIME).since(FIRST_ROUND).as_millis().div_ceil(PERIOD.as_millis()) as u64
}

pub fn time_of(round: u64) -> Time {
    FIRST_ROUND + Duration::from_secs(PERIOD.as_secs() * round.saturating_sub(1))
}

/// A round's randomness is the hash of its signature's bytes.
pub fn randomness(signature: &str) -> Result<String> {
    Ok(hex::encode(Sha256::digest(parse(signature)?)))
}

/// Fails unless this is quicknet's signature of the round. So it does not matter who has relayed it.
pub fn verify(round: u64, signature: &str) -> Result<()> {
    let (signature, key) = (parse(signature)?, hex::decode(PUBLIC_KEY)?);
    let is_signed = || bls::core_verify(&signature, &Sha256::digest(round.to_be_bytes()), &key) == bls::BLS_OK;
    ensure!(is_canonical(&signature) && is_signed(), "that is not drand's signature of round {round}");
    Ok(())
}

fn parse(signature: &str) -> Result<Signature> {
    Signature::from_hex(signature).context("a beacon's signature has 96 hex digits")
}

/// The library reads several spellings of one point. Each has another hash, which would give a relay a choice.
fn is_canonical(signature: &Signature) -> bool {
    const COMPRESSED: u8 = 0x80;
    if signature[0] & COMPRESSED == 0 {
        return false;
    }
    let mut respelled = [0; 48];
    ECP::frombytes(signature).tobytes(&mut respelled, true);
    respelled == *signature
}

#[cfg(test)]
mod tests {
    use super::*;

    const ROUND_1000: &str =
        "b44679b9a59af2ec876b1a6b1ad52ea9b1615fc3982b19576350f93447cb1125e342b73a8dd2bacbe47e4b6b63ed5e39";
    const ROUND_123: &str =
        "b75c69d0b72a5d906e854e808ba7e2accb1542ac355ae486d591aa9d43765482e26cd02df835d3546d23c4b13e0dfc92";

    #[test]
    fn published_rounds_are_verified_and_give_their_randomness() {
        verify(1000, ROUND_1000).unwrap();
        verify(123, ROUND_123).unwrap();
        assert_eq!(randomness(ROUND_1000).unwrap(), "fe290beca10872ef2fb164d2aa4442de4566183ec51c56ff3cd603d930e54fdd");
    }

    #[test]
    fn no_other_round_and_no_other_spelling_passes() {
        let with_flags = |flags| format!("{flags}{}", &ROUND_1000[1..]);
        let infinity = format!("c{}", "0".repeat(95));
        for wrong in [ROUND_123, &with_flags('f'), &with_flags('9'), &with_flags('3'), &infinity, &"0".repeat(96), ""] {
            assert!(verify(1000, wrong).is_err(), "{wrong}");
        }
    }

    #[test]
    fn the_round_is_the_first_that_is_a_whole_minute_later() {
        let draw_time = time_of(1000) - AFTER_DRAW_TIME;
        assert_eq!(time_of(1000).millis(), 1_692_806_364_000);
        assert_eq!([round_for(draw_time), round_for(draw_time + Duration::from_millis(1))], [1000, 1001]);
    }
}

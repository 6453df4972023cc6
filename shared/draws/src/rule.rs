//! The hashes of a draw. Each is SHA-256 of ASCII text, in lower-case hex. Others recompute them, so none may change.

use sha2::{Digest, Sha256};

pub fn new_seed() -> String {
    hex::encode(rand::random::<[u8; 32]>())
}

/// What one entry is known by.
pub fn new_number() -> String {
    hex::encode(rand::random::<[u8; 16]>())
}

/// Published from the start, so that the seed cannot be chosen once the entries are known.
pub fn commitment(seed: &str) -> String {
    hex::encode(Sha256::digest(seed))
}

/// The digest of the numbers in ascending order, each followed by a line feed, taken a part at a time.
#[derive(Default)]
pub struct ListDigest(Sha256);

impl ListDigest {
    pub fn add(&mut self, part: &str) {
        self.0.update(part);
    }

    pub fn finish(self) -> String {
        hex::encode(self.0.finalize())
    }
}

/// The line is the numbers in ascending order of their lots.
pub struct Lots(Sha256);

pub type Lot = [u8; 32];

impl Lots {
    pub fn new(seed: &str, digest: &str, beacon: Option<&str>) -> Self {
        Self(Sha256::new_with_prefix(format!("{seed}:{digest}:{}:", beacon.unwrap_or_default())))
    }

    /// The hash of `seed:digest:beacon:number`. Its bytes sort as its hex does.
    pub fn of(&self, number: &str) -> Lot {
        self.0.clone().chain_update(number).finalize().into()
    }
}

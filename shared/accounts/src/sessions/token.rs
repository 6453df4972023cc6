//! What a caller shows for a session. Only its digest is stored, so a copy of Redis or MySQL logs nobody in.

use std::{fmt, str::FromStr};

use sha2::{Digest, Sha256};

use crate::{keys::UserTag, signer::Signer};

/// 32 hex digits: 8 that name the user's keys, 18 (72 bits) that are random, and 6 that sign the rest.
///
/// In a token from before MySQL held sessions, the last 6 are random too.
#[derive(Clone, Copy)]
pub struct Token(u128);

impl Token {
    const BITS_AFTER_TAG: u32 = 96;
    const SIGNATURE_BYTES: usize = 3;

    pub(super) fn new(user: UserTag, signer: &Signer) -> Self {
        let unsigned = (u128::from(user.0) << Self::BITS_AFTER_TAG) | (rand::random::<u128>() >> u32::BITS);
        Self(u128::from_be_bytes(signer.sign(unsigned.to_be_bytes(), Self::SIGNATURE_BYTES)))
    }

    pub(super) fn is_signed_by(self, signer: &Signer) -> bool {
        signer.has_signed(self.0.to_be_bytes(), Self::SIGNATURE_BYTES)
    }

    pub fn user_tag(self) -> UserTag {
        UserTag((self.0 >> Self::BITS_AFTER_TAG) as u32)
    }

    pub(super) fn digest(self) -> String {
        hex::encode(&Sha256::digest(self.0.to_be_bytes())[..16])
    }
}

impl FromStr for Token {
    type Err = hex::FromHexError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        hex::FromHex::from_hex(text).map(|bytes| Self(u128::from_be_bytes(bytes)))
    }
}

impl fmt::Display for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

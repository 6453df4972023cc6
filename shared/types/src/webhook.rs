//! Signing a request as [Standard Webhooks](https://www.standardwebhooks.com) has it.

use std::str::FromStr;

use base64::{Engine, prelude::BASE64_STANDARD};
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use crate::time::Time;

const MIN_KEY_BYTES: usize = 24;

/// Parsed from a secret such as `whsec_…`.
pub struct SigningKey(Vec<u8>);

impl FromStr for SigningKey {
    type Err = &'static str;

    fn from_str(secret: &str) -> Result<Self, Self::Err> {
        let key = BASE64_STANDARD.decode(secret.trim().trim_start_matches("whsec_")).ok();
        key.filter(|key| key.len() >= MIN_KEY_BYTES).map(Self).ok_or("must be whsec_ and at least 24 bytes in Base64")
    }
}

impl SigningKey {
    fn sign(&self, content: &str) -> String {
        let mut mac = Hmac::<Sha256>::new_from_slice(&self.0).expect("HMAC takes a key of any length");
        mac.update(content.as_bytes());
        format!("v1,{}", BASE64_STANDARD.encode(mac.finalize().into_bytes()))
    }
}

pub fn new_secret() -> String {
    format!("whsec_{}", BASE64_STANDARD.encode(rand::random::<[u8; 32]>()))
}

/// The headers of a request with this body. A receiver that has any one of the keys accepts it.
pub fn headers(keys: &[SigningKey], id: &str, time: Time, body: &str) -> [(&'static str, String); 3] {
    let seconds = time.millis() / 1000;
    let content = format!("{id}.{seconds}.{body}");
    let signatures = keys.iter().map(|key| key.sign(&content)).collect::<Vec<_>>().join(" ");
    [("webhook-id", id.to_owned()), ("webhook-timestamp", seconds.to_string()), ("webhook-signature", signatures)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_standards_own_example_gives_its_signature() {
        let key: SigningKey = concat!("whsec_", "MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw").parse().unwrap();
        let time = Time::from_millis(1_614_265_330_000);
        let [.., (_, signature)] = headers(&[key], "msg_p5jXN8AQM9LWM0D4loKWxJek", time, r#"{"test": 2432232314}"#);
        assert_eq!(signature, "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=");
    }
}

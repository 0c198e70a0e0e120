//! Time-based one-time codes (RFC 6238), from seeds as people paste them.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use secrecy::{ExposeSecret, SecretString};
use totp_rs::{Algorithm, Builder, Secret, Totp};
use url::Url;

use crate::error::{Result, VaultError};

const MAX_SEED_BYTES: usize = 4096;
/// Ten bytes is the shortest key in use; anything less is probably a code pasted by mistake.
const MIN_KEY_BYTES: usize = 10;

/// A shared key with its number of digits, period and algorithm.
#[derive(Clone)]
pub struct Seed {
    given: SecretString,
    totp: Totp,
}

impl std::fmt::Debug for Seed {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Seed").finish_non_exhaustive()
    }
}

impl Seed {
    /// Reads base32 in any case, with spaces, dashes or padding, or an `otpauth://totp/` address.
    pub fn parse(given: &str) -> Result<Self> {
        let given = given.trim();
        if given.len() > MAX_SEED_BYTES {
            return Err(VaultError::BadSeed("is longer than 4096 bytes"));
        }
        let builder =
            if given.contains("://") { from_address(given)? } else { Builder::new().with_secret(key(given)?) };
        // Many sites issue 80-bit keys, which the RFC calls too short.
        Ok(Self { given: given.into(), totp: builder.build_noncompliant() })
    }

    /// The code that is valid at `time`.
    pub fn code_at(&self, time: SystemTime) -> SecretString {
        self.totp.generate(since_epoch(time).as_secs()).to_string().into()
    }

    /// How long the code of `time` stays valid.
    pub fn time_left(&self, time: SystemTime) -> Duration {
        let now = since_epoch(time);
        Duration::from_secs(self.totp.next_step(now.as_secs())) - now
    }

    pub(crate) fn as_given(&self) -> &str {
        self.given.expose_secret()
    }

    /// As given, in plain base32, and in the groups of four that set-up pages show.
    pub(crate) fn written_forms(&self) -> [SecretString; 3] {
        let plain = self.totp.secret().to_base32();
        let groups: Vec<_> = plain.as_bytes().chunks(4).map(String::from_utf8_lossy).collect();
        [self.given.clone(), groups.join(" ").into(), plain.into()]
    }
}

fn since_epoch(time: SystemTime) -> Duration {
    time.duration_since(UNIX_EPOCH).unwrap_or_default()
}

fn key(base32: &str) -> Result<Secret> {
    let digits: String = base32.chars().filter(|c| !c.is_whitespace() && !"-=".contains(*c)).collect();
    let key = Secret::try_from_base32(digits.to_ascii_uppercase())
        .map_err(|_| VaultError::BadSeed("is not base32 (letters, and digits from 2 to 7)"))?;
    if key.len() < MIN_KEY_BYTES { Err(VaultError::BadSeed("is shorter than 16 characters")) } else { Ok(key) }
}

fn from_address(address: &str) -> Result<Builder> {
    use VaultError::BadSeed;
    let url = Url::parse(address).map_err(|_| BadSeed("is not a well-formed address"))?;
    if url.scheme() != "otpauth" || !url.host_str().is_some_and(|kind| kind.eq_ignore_ascii_case("totp")) {
        return Err(BadSeed("is not an otpauth://totp/ address (counter-based codes and bulk exports are not read)"));
    }
    let value = |name: &str| {
        let pair = url.query_pairs().find(|(key, _)| key.trim_start_matches("amp;").eq_ignore_ascii_case(name));
        pair.map(|(_, value)| value.to_ascii_uppercase())
    };
    let algorithm = match value("algorithm").map(|name| name.replace('-', "")).as_deref() {
        None | Some("SHA1") => Algorithm::SHA1,
        Some("SHA256") => Algorithm::SHA256,
        Some("SHA512") => Algorithm::SHA512,
        Some(_) => return Err(BadSeed("names an algorithm other than SHA1, SHA256 and SHA512")),
    };
    let digits = value("digits").map_or(Some(6), |text| text.parse().ok()).filter(|digits| (6..=9).contains(digits));
    let period = value("period").map_or(Some(30), |text| text.parse().ok()).filter(|secs| (1..=3600).contains(secs));
    Ok(Builder::new()
        .with_secret(key(&value("secret").ok_or(BadSeed("has no secret parameter"))?)?)
        .with_algorithm(algorithm)
        .with_digits(digits.ok_or(BadSeed("must have from 6 to 9 digits"))?)
        .with_step_duration(period.ok_or(BadSeed("must have a period from 1 to 3600 seconds"))?))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn code(seed: &str, seconds: u64) -> String {
        Seed::parse(seed).unwrap().code_at(UNIX_EPOCH + Duration::from_secs(seconds)).expose_secret().to_owned()
    }

    #[test]
    fn the_vectors_of_rfc_6238_pass() {
        let vectors = [
            (59, ["94287082", "46119246", "90693936"]),
            (1111111109, ["07081804", "68084774", "25091201"]),
            (1111111111, ["14050471", "67062674", "99943326"]),
            (1234567890, ["89005924", "91819424", "93441116"]),
            (2000000000, ["69279037", "90698825", "38618901"]),
            (20000000000, ["65353130", "77737706", "47863826"]),
        ];
        for (time, codes) in vectors {
            for ((algorithm, length), expected) in [("SHA1", 20), ("SHA256", 32), ("SHA512", 64)].iter().zip(codes) {
                let key = Secret::from(&b"1234567890".repeat(7)[..*length]).to_base32();
                assert_eq!(
                    code(&format!("otpauth://totp/x?secret={key}&digits=8&algorithm={algorithm}"), time),
                    expected
                );
            }
        }
    }

    #[test]
    fn seeds_are_read_as_people_paste_them() {
        for pasted in [
            "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ",
            " gezd gnbv gy3t qojq\u{a0}gezd gnbv gy3t qojq\r",
            "GEZD-GNBV-GY3T-QOJQ-GEZD-GNBV-GY3T-QOJQ====",
            "OTPAUTH://TOTP/A%20B:ann?issuer=C&amp;Secret=gezdgnbvgy3tqojqgezdgnbvgy3tqojq%3D&algorithm=sha-1",
        ] {
            assert_eq!(code(pasted, 59), "287082", "{pasted}");
        }
    }

    #[test]
    fn the_period_decides_the_code_and_its_end() {
        let address = "otpauth://totp/x?secret=GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ&period=60";
        assert_eq!(code(address, 119), "287082");
        assert_eq!(Seed::parse(address).unwrap().time_left(UNIX_EPOCH + Duration::from_secs(110)).as_secs(), 10);
    }

    #[test]
    fn bad_seeds_are_refused_without_being_quoted() {
        let with = |more: &str| format!("otpauth://totp/x?secret=GEZDGNBVGY3TQOJQ&{more}");
        let hotp = "otpauth://hotp/x?secret=GEZDGNBVGY3TQOJQ".to_owned();
        for bad in ["GEZD1!".into(), "234567".into(), hotp, with("period=0"), with("digits=40"), with("algorithm=MD5")]
        {
            assert!(!Seed::parse(&bad).unwrap_err().to_string().contains("GEZD"));
        }
    }
}

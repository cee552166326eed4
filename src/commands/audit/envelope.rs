//! DSSE envelopes with Ed25519 signatures, and the keys for them as OpenSSL writes them.

use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE};
use ed25519_dalek::pkcs8::{DecodePrivateKey, DecodePublicKey};
use ed25519_dalek::{Signature, Signer, SigningKey, VerifyingKey};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::support::error::{Error, Result};
use crate::support::store;

const KEY_BYTES: u64 = 1 << 20;

/// DSSE says to ignore unknown fields, which no signature covers.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Envelope {
    pub payload_type: String,
    payload: String,
    signatures: Vec<Signed>,
}

#[derive(Serialize, Deserialize)]
struct Signed {
    keyid: Option<String>,
    sig: String,
}

impl Signed {
    /// In DSSE, a missing or empty id leaves open which key signed.
    fn may_be_by(&self, key: &VerifyingKey) -> bool {
        self.keyid.as_ref().is_none_or(|id| id.is_empty() || *id == key_id(key))
    }
}

pub fn private_key(path: &Path) -> Result<SigningKey> {
    let pem = store::read(path, KEY_BYTES).map_err(|error| store::about(path, error))?;
    SigningKey::from_pkcs8_pem(&store::decode(&pem)).map_err(|_| {
        Error::new(format!("{} is not an unencrypted Ed25519 private key in PEM", path.display()))
            .cure("Make one with: openssl genpkey -algorithm ed25519 -out key.pem")
    })
}

pub fn public_key(path: &Path) -> Result<VerifyingKey> {
    let pem = store::read(path, KEY_BYTES).map_err(|error| store::about(path, error))?;
    VerifyingKey::from_public_key_pem(&store::decode(&pem)).map_err(|_| {
        Error::new(format!("{} is not an Ed25519 public key in PEM", path.display()))
            .cure("Take it from the private key with: openssl pkey -in key.pem -pubout -out public.pem")
    })
}

fn key_id(key: &VerifyingKey) -> String {
    hex::encode(Sha256::digest(key.as_bytes()))
}

/// What is signed: DSSE's pre-authentication encoding, which binds the payload to its type.
fn signed_bytes(payload_type: &str, payload: &[u8]) -> Vec<u8> {
    [format!("DSSEv1 {} {payload_type} {} ", payload_type.len(), payload.len()).as_bytes(), payload].concat()
}

/// DSSE lets a writer use either alphabet.
fn decode(text: &str) -> Option<Vec<u8>> {
    STANDARD.decode(text).or_else(|_| URL_SAFE.decode(text)).ok()
}

impl Envelope {
    pub fn seal(payload_type: &str, payload: &[u8], key: &SigningKey) -> Self {
        let sig = STANDARD.encode(key.sign(&signed_bytes(payload_type, payload)).to_bytes());
        let signatures = vec![Signed { keyid: Some(key_id(&key.verifying_key())), sig }];
        Self { payload_type: payload_type.to_owned(), payload: STANDARD.encode(payload), signatures }
    }

    pub fn payload(&self) -> Option<Vec<u8>> {
        decode(&self.payload)
    }

    pub fn is_signed_by(&self, key: &VerifyingKey) -> bool {
        let Some(payload) = self.payload() else { return false };
        let message = signed_bytes(&self.payload_type, &payload);
        let offered = self.signatures.iter().filter(|signed| signed.may_be_by(key));
        let mut signatures = offered.filter_map(|signed| Signature::from_slice(&decode(&signed.sig)?).ok());
        signatures.any(|signature| key.verify_strict(&message, &signature).is_ok())
    }
}

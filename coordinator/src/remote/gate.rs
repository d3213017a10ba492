//! Authentication: a TLS certificate identifies the coordinator, and a secret identifies its
//! workers. Both are made afresh for each run.

use raisweep_proto::{PROTOCOL, PROTOCOL_KEY, SECRET_KEY, SERVER_NAME, version_mismatch};
use subtle::ConstantTimeEq;
use tonic::service::Interceptor;
use tonic::transport::Identity;
use tonic::{Request, Status};

pub struct Keys {
    /// The certificate with its private key, which never leaves this process.
    pub identity: Identity,
    pub certificate: String,
    pub secret: String,
}

impl Keys {
    pub fn new() -> Result<Self, Box<dyn std::error::Error>> {
        let keys = rcgen::generate_simple_self_signed([SERVER_NAME.into()])?;
        let certificate = keys.cert.pem();
        let mut random = [0; 32];
        getrandom::fill(&mut random)?;
        let secret = random.map(|byte| format!("{byte:02x}")).concat();
        let identity = Identity::from_pem(&certificate, keys.signing_key.serialize_pem());
        Ok(Self { identity, certificate, secret })
    }
}

/// Checks the secret and the protocol version of every call, before any of its body is read.
#[derive(Clone)]
pub struct Gate {
    pub secret: String,
}

impl Interceptor for Gate {
    fn call(&mut self, request: Request<()>) -> Result<Request<()>, Status> {
        let value = |key| {
            request.metadata().get(key).and_then(|value| value.to_str().ok()).unwrap_or("none")
        };
        if !bool::from(value(SECRET_KEY).as_bytes().ct_eq(self.secret.as_bytes())) {
            return Err(Status::unauthenticated("wrong secret"));
        }
        match value(PROTOCOL_KEY) {
            version if version.parse() == Ok(PROTOCOL) => Ok(request),
            version => Err(Status::failed_precondition(version_mismatch(version, PROTOCOL))),
        }
    }
}

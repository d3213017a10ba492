//! A worker whose every call to the coordinator is made by the test.

use prost::Message;
use raisweep_proto::wire::coordinator_client::CoordinatorClient;
use raisweep_proto::wire::{Ask, Beat, Delivery, Hello, Piece, Task, delivery};
use raisweep_proto::{PROTOCOL, PROTOCOL_KEY, SECRET_KEY, SERVER_NAME};
use serde_json::Value;
use tonic::transport::{Certificate, Channel, ClientTlsConfig};
use tonic::{Request, Status};

pub struct Mock {
    pub client: CoordinatorClient<Channel>,
    pub secret: String,
    pub protocol: u32,
    worker: u32,
}

impl Mock {
    pub async fn connect(ticket: &Value) -> Self {
        let text = |key: &str| ticket[key].as_str().unwrap().to_owned();
        let tls = ClientTlsConfig::new().ca_certificate(Certificate::from_pem(text("certificate")));
        let endpoint = Channel::from_shared(format!("https://{}", text("address"))).unwrap();
        let channel = endpoint.tls_config(tls.domain_name(SERVER_NAME)).unwrap().connect().await;
        Self {
            client: CoordinatorClient::new(channel.unwrap()),
            secret: text("secret"),
            protocol: PROTOCOL,
            worker: 0,
        }
    }

    /// A request that carries the secret and the protocol version.
    pub fn signed<T>(&self, message: T) -> Request<T> {
        let mut request = Request::new(message);
        request.metadata_mut().insert(SECRET_KEY, self.secret.parse().unwrap());
        request.metadata_mut().insert(PROTOCOL_KEY, self.protocol.into());
        request
    }

    pub async fn join(&mut self) -> Result<(), Status> {
        let hello = self.signed(Hello { name: "mock".into(), ..Hello::default() });
        self.client.join(hello).await.map(|job| self.worker = job.into_inner().worker)
    }

    pub async fn next(&mut self) -> Result<Task, Status> {
        self.next_for(0).await
    }

    /// The first task that is offered to one of the mock's threads.
    pub async fn next_for(&mut self, thread: u32) -> Result<Task, Status> {
        let ask = self.signed(Ask { worker: self.worker, thread });
        self.client.next(ask).await.map(|offer| offer.into_inner().tasks.remove(0))
    }

    /// Submits `bytes`, repeated `times`, as the pieces of one result.
    pub async fn send(&mut self, bytes: Vec<u8>, times: usize) -> Result<(), Status> {
        let pieces = self.signed(tokio_stream::iter(std::iter::repeat_n(Piece { bytes }, times)));
        self.client.submit(pieces).await.map(drop)
    }

    pub async fn deliver(&mut self, task: u64, result: delivery::Result) -> Result<(), Status> {
        let from = Some(Beat { worker: self.worker, cpu_seconds: 0.0 });
        self.send(Delivery { from, task, result: Some(result) }.encode_to_vec(), 1).await
    }
}

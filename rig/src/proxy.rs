//! A TCP proxy on loopback, through which a test watches, delays or cuts the traffic to a service.

use std::{
    borrow::Cow,
    io,
    net::Ipv4Addr,
    sync::{Arc, Mutex},
};

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
};
use tokio_util::sync::CancellationToken;

const BUFFER_BYTES: usize = 1 << 16;

/// Decides what passes. Bytes are held back until it has decided, and `false` closes their connection.
pub trait Filter: Send + Sync + 'static {
    /// The service's port, which is asked for each new connection.
    fn port(&self) -> u16;

    fn passes_request(&self, request: &[u8]) -> impl Future<Output = bool> + Send;

    /// `request` is the last one of the same connection.
    fn passes_reply(&self, request: &[u8], reply: &[u8]) -> impl Future<Output = bool> + Send;

    /// What the caller gets in place of a reply that passes.
    fn edit_reply<'a>(&self, _request: &[u8], reply: &'a [u8]) -> Cow<'a, [u8]> {
        reply.into()
    }

    /// Returns when a connection that opens now is to be closed.
    fn cut(&self) -> impl Future<Output = ()> + Send;
}

/// Relays until `end`. Returns the port to connect to.
pub async fn open(filter: Arc<impl Filter>, end: CancellationToken) -> io::Result<u16> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    let port = listener.local_addr()?.port();
    tokio::spawn(end.clone().run_until_cancelled_owned(async move {
        while let Ok((caller, _)) = listener.accept().await {
            let filter = filter.clone();
            tokio::spawn(end.clone().run_until_cancelled_owned(async move {
                tokio::select! {
                    biased;
                    () = filter.cut() => {}
                    _ = relay(caller, &*filter) => {}
                }
            }));
        }
    }));
    Ok(port)
}

async fn relay(mut caller: TcpStream, filter: &impl Filter) -> io::Result<()> {
    let mut service = TcpStream::connect((Ipv4Addr::LOCALHOST, filter.port())).await?;
    caller.set_nodelay(true).and(service.set_nodelay(true))?;
    let ((mut from_caller, mut to_caller), (mut from_service, mut to_service)) = (caller.split(), service.split());
    let last_request = Mutex::new(Vec::new());
    let requests = async {
        let mut buffer = vec![0; BUFFER_BYTES];
        while let length @ 1.. = from_caller.read(&mut buffer).await? {
            if !filter.passes_request(&buffer[..length]).await {
                break;
            }
            *last_request.lock().expect("nothing panics with it") = buffer[..length].to_vec();
            to_service.write_all(&buffer[..length]).await?;
        }
        Ok(())
    };
    let replies = async {
        let mut buffer = vec![0; BUFFER_BYTES];
        while let length @ 1.. = from_service.read(&mut buffer).await? {
            let request = last_request.lock().expect("nothing panics with it").clone();
            if !filter.passes_reply(&request, &buffer[..length]).await {
                break;
            }
            to_caller.write_all(&filter.edit_reply(&request, &buffer[..length])).await?;
        }
        Ok(())
    };
    tokio::select! {
        closed = requests => closed,
        closed = replies => closed,
    }
}

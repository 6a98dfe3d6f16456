//! Finds the twenty48 servers on the local network, by one-shot mDNS queries. The `domain` crate reads the replies.

use core::{
    net::{Ipv4Addr, SocketAddrV4},
    time::Duration,
};

use domain::{
    base::{Message, MessageBuilder, Name, ParsedName, ParsedRecord, Rtype, rdata::ParseRecordData},
    dep::octseq::Array,
    rdata::{A, Ptr, Srv, Txt},
};
use heapless::{String, Vec};

use super::timing::within;
use crate::hardware::{Clock, Stack};

const SERVICE: &[u8] = b"\x09_twenty48\x04_tcp\x05local\x00";

/// Wi-Fi does not repeat a lost multicast frame, so the query is sent twice. RFC 6762 asks for a second between them.
const QUERIES: u16 = 2;
const LISTENING_TIME: Duration = Duration::from_secs(1);

/// The most that one Ethernet frame carries over UDP.
pub const REPLY_BYTES: usize = 1472;

/// A server that has announced itself. Anyone can do that, so it proves nothing.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Found {
    /// The site's name.
    pub name: String<64>,
    /// Where it listens.
    pub address: SocketAddrV4,
}

/// Each server once, in the order of their names.
pub type Servers = Vec<Found, 8>;

pub(crate) async fn look(clock: &impl Clock, stack: &impl Stack) -> Servers {
    let (mut servers, mut buffer) = (Servers::new(), [0; REPLY_BYTES]);
    for _ in 0..QUERIES {
        let listen = async {
            stack.send_query(query().as_slice()).await;
            loop {
                let (bytes, sender) = stack.receive_reply(&mut buffer).await;
                read_reply(&buffer[..bytes], sender, &mut servers);
            }
        };
        within(clock, LISTENING_TIME, listen).await;
    }
    servers.sort_unstable();
    servers
}

fn service() -> &'static Name<[u8]> {
    Name::from_slice(SERVICE).expect("it is a name")
}

fn query() -> Message<Array<48>> {
    let mut questions = MessageBuilder::from_target(Array::new()).expect("a header fits").question();
    questions.push((service(), Rtype::PTR)).expect("the question fits");
    questions.into_message()
}

/// Adds the servers that a reply announces. Any bytes will do, which suits a fuzzer.
pub fn read_reply(reply: &[u8], sender: Ipv4Addr, servers: &mut Servers) {
    let Some(message) = Message::from_slice(reply).ok().filter(|message| message.header().qr()) else { return };
    for instance in data_of::<Ptr<_>>(message, |owner| owner == service()) {
        if let Some(found) = resolve(message, instance.ptrdname(), sender)
            && servers.iter().all(|known| known.address != found.address)
        {
            // The list on the screen has no room for more.
            servers.push(found).ok();
        }
    }
}

fn resolve(message: &Message<[u8]>, instance: &ParsedName<&[u8]>, sender: Ipv4Addr) -> Option<Found> {
    let service = data_of::<Srv<_>>(message, |owner| owner == instance).find(|service| service.port() != 0)?;
    // A machine on several networks may list all of its addresses, and the one that it answered from is in reach.
    let addresses = data_of::<A>(message, |owner| owner == service.target()).map(|record| record.addr());
    let ip = addresses.min_by_key(|&ip| ip != sender).unwrap_or(sender);

    let text = data_of::<Txt<_>>(message, |owner| owner == instance).next();
    let site = text.iter().flat_map(|text| text.iter()).find_map(|pair| pair.strip_prefix(b"name="));
    let bytes = site.filter(|name| !name.is_empty()).unwrap_or(instance.first().as_slice());
    let mut name = String::new();
    let mut letters = bytes.utf8_chunks().flat_map(|chunk| chunk.valid().chars()).filter(|letter| !letter.is_control());
    letters.try_for_each(|letter| name.push(letter)).ok();
    Some(Found { name, address: SocketAddrV4::new(ip, service.port()) })
}

/// The data of each record of one type whose owner `is_wanted`, in any section. A TTL of 0 withdraws a record.
fn data_of<'a, D: ParseRecordData<'a, [u8]>>(
    message: &'a Message<[u8]>,
    is_wanted: impl Fn(&ParsedName<&[u8]>) -> bool,
) -> impl Iterator<Item = D> {
    let records = message.iter().map_while(Result::ok).map(|(record, _)| record);
    records
        .filter_map(|record: ParsedRecord<'a, [u8]>| record.into_record::<D>().ok().flatten())
        .filter(move |record| !record.ttl().is_zero() && is_wanted(record.owner()))
        .map(|record| record.into_data())
}

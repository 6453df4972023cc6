//! Where a webhook may go. The sender sits beside MySQL and Redis, and any shop's owner can give it an address.

use std::{
    net::{IpAddr, Ipv4Addr, SocketAddr},
    sync::LazyLock,
};

use ipnet::IpNet;
use platform::settings::Settings;
use url::{Host, Url};

/// IANA's special-purpose and multicast ranges, and the address at which Azure serves its machines. Of IPv6, only
/// 2000::/3 is public at all. The ranges within it include the tunnels, which can lead to any IPv4 address.
const NOT_PUBLIC: &str = "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 168.63.129.16/32 169.254.0.0/16 172.16.0.0/12 \
    192.0.0.0/24 192.0.2.0/24 192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/3 \
    ::/3 4000::/2 8000::/1 2001::/23 2001:db8::/32 2002::/16 3fff::/20";

/// The addresses that one scheme may connect to.
#[derive(Clone)]
pub struct Reach {
    pub is_https: bool,
    /// `WEBHOOK_ALLOWED_NETWORKS`.
    allowed: Vec<IpNet>,
}

impl Reach {
    pub fn of(url: &Url, settings: &Settings) -> Self {
        Self { is_https: url.scheme() == "https", allowed: settings.webhook_allowed_networks.clone() }
    }

    pub fn includes(&self, address: IpAddr) -> bool {
        let address = address.to_canonical();
        self.allowed.iter().any(|network| network.contains(&address)) || (self.is_https && is_public(address))
    }

    /// Those addresses of a name that may be connected to.
    pub async fn resolve(&self, name: &str) -> std::io::Result<Vec<SocketAddr>> {
        Ok(tokio::net::lookup_host((name, 0)).await?.filter(|found| self.includes(found.ip())).collect())
    }
}

/// The address that stands in a URL in place of a name, however it was spelt.
pub fn literal_address(url: &Url) -> Option<IpAddr> {
    match url.host()? {
        Host::Domain(_) => None,
        Host::Ipv4(address) => Some(address.into()),
        Host::Ipv6(address) => Some(address.into()),
    }
}

fn is_public(address: IpAddr) -> bool {
    static NETWORKS: LazyLock<Vec<IpNet>> =
        LazyLock::new(|| NOT_PUBLIC.split_whitespace().map(|each| each.parse().expect("a network")).collect());
    const NAT64: [u16; 6] = [0x64, 0xff9b, 0, 0, 0, 0];
    let address = match address {
        IpAddr::V6(v6) if v6.segments().starts_with(&NAT64) => Ipv4Addr::from_bits(v6.to_bits() as u32).into(),
        other => other,
    };
    !NETWORKS.iter().any(|network| network.contains(&address))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reaches(url: &str, allowed: &[&str]) -> bool {
        let url = Url::parse(url).unwrap();
        let allowed = allowed.iter().map(|network| network.parse().unwrap()).collect();
        Reach { is_https: url.scheme() == "https", allowed }.includes(literal_address(&url).unwrap())
    }

    #[test]
    fn a_public_address_is_reached_by_https_alone() {
        let public = "1.2.3.4 9.255.255.255 11.0.0.0 100.128.0.0 172.32.0.0 223.255.255.255 [2400::1] [2001:200::1] \
                      [::ffff:1.2.3.4] [64:ff9b::1.2.3.4]";
        for host in public.split_whitespace() {
            assert!(reaches(&format!("https://{host}/"), &[]), "{host}");
            assert!(!reaches(&format!("http://{host}/"), &[]), "{host}");
        }
    }

    #[test]
    fn no_other_address_is_reached_however_it_is_spelt_or_wrapped() {
        let others = "0.0.0.0 10.0.0.1 100.100.0.1 127.0.0.1 169.254.0.1 172.31.255.255 192.168.0.1 198.19.0.1 224.0.0.1 \
                      255.255.255.255 127.1 2130706433 0x7f.0.0.1 0177.0.0.1 １２７.0.0.1 [::] [::1] [::10.0.0.1] \
                      [::ffff:10.0.0.1] [::ffff:0:10.0.0.1] [64:ff9b::10.0.0.1] [64:ff9b:1::1.2.3.4] [2002:a00:1::] \
                      [2001::1] [fd00::1] [fe80::1] [fec0::1] [ff02::1]";
        for host in others.split_whitespace() {
            assert!(!reaches(&format!("https://{host}/"), &[]), "{host}");
        }
    }

    #[test]
    fn the_setting_opens_its_networks_and_no_more() {
        let allowed = ["10.1.0.0/16"];
        for url in ["http://10.1.2.3/", "https://10.1.2.3/", "http://[::ffff:10.1.2.3]/", "https://1.2.3.4/"] {
            assert!(reaches(url, &allowed), "{url}");
        }
        for url in ["https://10.2.0.1/", "https://127.0.0.1/", "http://1.2.3.4/"] {
            assert!(!reaches(url, &allowed), "{url}");
        }
    }
}

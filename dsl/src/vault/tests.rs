use super::{Error, IdMatch, Secret, Vault, label_of};

/// Written by ansible-vault 2.19, with the salt "fixture".
const FIXTURES: [(&str, &str); 2] =
    [("default", include_str!("fixtures/1.1.vault")), ("prod", include_str!("fixtures/1.2.vault"))];
const PASSWORD: &str = "correct horse";
const PLAINTEXT: &[u8] = "secret: été\n".as_bytes();

fn vault(label: &str, password: &str, id_match: IdMatch) -> Vault {
    Vault::new(vec![Secret::new(label, password)], id_match)
}

#[test]
fn both_formats_are_read_and_written_as_ansible_vault_does() {
    for (label, text) in FIXTURES {
        assert_eq!(label_of(text.as_bytes()).unwrap(), label);
        let vault = vault(label, PASSWORD, IdMatch::Require);
        assert_eq!(vault.decrypt(text.as_bytes()).unwrap(), PLAINTEXT);
        assert_eq!(vault.decrypt(text.replace('\n', " \r\n").as_bytes()).unwrap(), PLAINTEXT);
        assert_eq!(vault.secrets()[0].encrypt(PLAINTEXT, Some(b"fixture")).unwrap(), text);
    }
}

#[test]
fn the_vault_id_is_a_hint_unless_it_is_required() {
    let text = FIXTURES[1].1.as_bytes();
    assert!(vault("other", PASSWORD, IdMatch::Prefer).decrypt(text).is_ok());
    assert_eq!(vault("other", PASSWORD, IdMatch::Require).decrypt(text), Err(Error::WrongPassword));
    assert_eq!(vault("prod", "wrong", IdMatch::Prefer).decrypt(text), Err(Error::WrongPassword));
    assert_eq!(Vault::default().decrypt(text), Err(Error::NoPassword));
}

#[test]
fn any_bytes_come_back_and_a_damaged_text_never_gives_others() {
    let vault = vault("default", PASSWORD, IdMatch::Prefer);
    let mut random = fastrand::Rng::with_seed(5);
    for length in [0, 15, 16, 17] {
        let plaintext: Vec<u8> = (0..length).map(|_| random.u8(..)).collect();
        let text = vault.secrets()[0].encrypt(&plaintext, Some(b"salt")).unwrap().into_bytes();
        assert_eq!(vault.decrypt(&text).unwrap(), plaintext);
        for _ in 0..6 {
            let (mut damaged, at) = (text.clone(), random.usize(..text.len()));
            match random.usize(..3) {
                0 => damaged.truncate(at),
                1 => damaged[at] = random.u8(..),
                _ => damaged[at] = random.u8(b'0'..=b'9'),
            }
            assert!(vault.decrypt(&damaged).ok().is_none_or(|opened| opened == plaintext));
        }
    }
}

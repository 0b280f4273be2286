//! Passwords from a file in the format of libpq's `.pgpass`.

use zeroize::Zeroizing;

use super::address::{Address, Host};
use crate::error::{Error, Result};

/// The password for `host`. The file is read for each connection, so that a new password needs no restart.
pub(super) fn password(address: &Address, host: &Host) -> Result<Option<Zeroizing<String>>> {
    let (None, Some(path)) = (&address.password, &address.passfile) else {
        return Ok(address.password.clone());
    };
    let text = Zeroizing::new(std::fs::read_to_string(path).map_err(|cause| Error::file(path, cause))?);
    let (user, port) = (address.login.get_user().unwrap_or_default(), host.port().to_string());
    let wanted = [&host.name, &port, address.login.get_dbname().unwrap_or(user), user];
    for line in text.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#')) {
        let mut fields = fields(line);
        if fields.len() < 5 {
            return Err(Error::file(path, "each line of a passfile is HOST:PORT:DATABASE:USER:PASSWORD"));
        }
        // As in libpq, `localhost` also stands for a Unix socket.
        if host.is_folder() && *fields[0] == "localhost" {
            fields[0] = host.name.clone().into();
        }
        if fields.iter().zip(wanted).all(|(field, wanted)| **field == "*" || **field == wanted) {
            return Ok(Some(fields.swap_remove(4)));
        }
    }
    Ok(None)
}

/// Splits at each colon that no backslash precedes.
fn fields(line: &str) -> Vec<Zeroizing<String>> {
    let (mut fields, mut field, mut rest) = (Vec::new(), Zeroizing::new(String::new()), line.chars());
    while let Some(c) = rest.next() {
        match c {
            ':' => fields.push(std::mem::take(&mut field)),
            '\\' => field.push(rest.next().unwrap_or(c)),
            _ => field.push(c),
        }
    }
    fields.push(field);
    fields
}

//! Passwords given to flags whose names do not say so, such as `-p` and `-u`.

use std::ops::Range;

use super::text::{BLANKS, QUOTES, head, is_in, is_name_char, leading, line_tail, range_in};
use super::value::{is_made_up, is_password_like, is_placeholder};

/// A flag, and the words of the commands in which it takes a password.
const PASSWORD_FLAGS: [(&str, &str); 6] = [
    ("-p", "mysql mysqldump mysqladmin mariadb sshpass login mongo mongosh mongodump mongorestore cqlsh 7z"),
    ("-P", "sqlcmd bcp zip unzip mosquitto_pub mosquitto_sub ipmitool"),
    ("-a", "redis-cli valkey-cli"),
    ("-w", "ldapsearch ldapadd ldapmodify ldapwhoami add-generic-password"),
    ("-k", "openssl"),
    ("-N", "ssh-keygen"),
];
/// Flags that take `user:password`, and the commands that have them.
const PAIR_FLAGS: &str = "-u -su -ku --user --proxy-user -a --auth";
const PAIR_COMMANDS: &str = "curl http https xh";

pub(super) fn passwords(text: &str) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = Vec::new();
    for space in memchr::memmem::find_iter(text.as_bytes(), " -") {
        let (before, rest) = text.split_at(space + 1);
        if found.last().is_none_or(|last| last.end <= space) && password(before, head(rest)).is_some() {
            found.extend(password(before, rest).map(|password| range_in(text, password)));
        }
    }
    found
}

fn password<'a>(before: &str, rest: &'a str) -> Option<&'a str> {
    let follows = |commands| line_tail(before).split(|c| !is_name_char(c)).any(|word| is_in(commands, word));
    let flag = leading(rest, is_name_char);
    if let Some((flag, _)) =
        PASSWORD_FLAGS.iter().find(|(start, list)| flag.starts_with(start) && follows(list))
    {
        let (after, value) = (&rest[flag.len()..], argument(&rest[flag.len()..]));
        // After `mysql -p` and a space comes a database's name.
        let is_certain =
            !after.starts_with(BLANKS) && follows("mysql mysqldump") || follows("sshpass redis-cli");
        let is_secret = is_made_up(value) || is_certain && value.len() >= 4 && !value.starts_with('-');
        return (is_secret && !is_placeholder(value)).then_some(value);
    }
    let argument = argument(&rest[flag.len()..]);
    if is_in("-p -pw", flag) && is_password_like(argument) {
        return Some(argument);
    }
    let (user, value) = argument.split_once([':', '%'])?;
    if !is_in(PAIR_FLAGS, flag) {
        return (!user.is_empty() && is_password_like(value)).then_some(value);
    }
    if value.is_empty() {
        return (is_made_up(user) && !is_placeholder(user)).then_some(user);
    }
    ((is_made_up(value) || follows(PAIR_COMMANDS)) && !is_placeholder(value)).then_some(value)
}

fn argument(after_flag: &str) -> &str {
    let rest = after_flag.trim_start_matches([' ', '\t', '=']);
    match rest.chars().next().filter(|c| QUOTES.contains(c)) {
        Some(quote) => leading(&rest[1..], |c| c != quote && c != '\n'),
        None => leading(rest, |c| !c.is_whitespace() && !QUOTES.contains(&c)),
    }
}

"""Logging in to a service and then using it, as both its owners and password guessers do."""

from atena_models.scenarios.logins import databases, domain, mail, shells, web
from atena_models.scenarios.logins.login import Attempt, Login

__all__ = ["LOGINS", "Attempt", "Login"]

LOGINS = {
    "ftp": Login(21, shells.ftp, 3, 14),
    "ssh": Login(22, shells.ssh, 5, 24, is_readable=False),
    "telnet": Login(23, shells.telnet, 3, 17),
    "http basic": Login(80, web.http_basic, 4, 10),
    "http form": Login(80, web.http_form, 4, 10),
    "smtp": Login(25, mail.smtp, 3, 19),
    "pop": Login(110, mail.pop, 3, 14),
    "imap": Login(143, mail.imap, 3, 12),
    "smb": Login(445, domain.smb, 1, 15),
    "rdp": Login(3389, domain.rdp, 1, 22, is_readable=False),
    "kerberos": Login(88, domain.kerberos, 1, 13),
    "ldap": Login(389, domain.ldap, 3, 10),
    "mysql": Login(3306, databases.mysql, 1, 11),
    "postgres": Login(5432, databases.postgres, 1, 12),
}

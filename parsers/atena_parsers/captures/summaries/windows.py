"""Summaries of a Windows domain's traffic: SMB, DCE/RPC, Kerberos, LDAP and RDP."""

import re
import uuid
from contextlib import suppress

from atena_parsers.captures.summaries.wording import ber_children, ber_values, field, little, text_of
from atena_parsers.text import printable

# fmt: off
SMB_COMMANDS = {
    0x04: "Close", 0x06: "Delete", 0x07: "Rename", 0x24: "Locking AndX", 0x25: "Trans", 0x2B: "Echo",
    0x2D: "Open AndX", 0x2E: "Read AndX", 0x2F: "Write AndX", 0x32: "Trans2", 0x33: "Trans2 Secondary",
    0x71: "Tree Disconnect", 0x72: "Negotiate Protocol", 0x73: "Session Setup AndX", 0x74: "Logoff AndX",
    0x75: "Tree Connect AndX", 0xA0: "NT Trans", 0xA2: "NT Create AndX",
}
SMB2_COMMANDS = dict(enumerate((
    "Negotiate Protocol", "Session Setup", "Session Logoff", "Tree Connect", "Tree Disconnect", "Create",
    "Close", "Flush", "Read", "Write", "Lock", "Ioctl", "Cancel", "KeepAlive", "Find", "Notify", "GetInfo",
    "SetInfo", "Break",
)))
KERBEROS_MESSAGES = {0x6A: "AS-REQ", 0x6B: "AS-REP", 0x6C: "TGS-REQ", 0x6D: "TGS-REP", 0x7E: "KRB-ERROR"}
_STATUSES = {
    0x00000103: "PENDING", 0x80000005: "BUFFER_OVERFLOW", 0x80000006: "NO_MORE_FILES",
    0xC000000D: "INVALID_PARAMETER", 0xC000000F: "NO_SUCH_FILE", 0xC0000011: "END_OF_FILE",
    0xC0000016: "MORE_PROCESSING_REQUIRED", 0xC0000022: "ACCESS_DENIED", 0xC0000034: "OBJECT_NAME_NOT_FOUND",
    0xC000003A: "OBJECT_PATH_NOT_FOUND", 0xC000006D: "LOGON_FAILURE", 0xC0000072: "ACCOUNT_DISABLED",
    0xC00000BB: "NOT_SUPPORTED", 0xC00000CC: "BAD_NETWORK_NAME", 0xC0000205: "INSUFF_SERVER_RESOURCES",
    0xC0000225: "NOT_FOUND", 0xC0000234: "ACCOUNT_LOCKED_OUT",
}
_RPC_TYPES = {
    0: "Request", 2: "Response", 3: "Fault", 11: "Bind", 12: "Bind_ack", 13: "Bind_nak", 14: "Alter_context",
    15: "Alter_context_resp", 16: "AUTH3",
}
_RPC_INTERFACES = {
    "e1af8308-5d1f-11c9-91a4-08002b14a0fa": "EPM", "12345778-1234-abcd-ef00-0123456789ab": "LSARPC",
    "12345778-1234-abcd-ef00-0123456789ac": "SAMR", "12345678-1234-abcd-ef00-01234567cffb": "NETLOGON",
    "4b324fc8-1670-01d3-1278-5a47bf6ee188": "SRVSVC", "367abb81-9844-35f1-ad32-98f038001003": "SVCCTL",
    "e3514235-4b06-11d1-ab04-00c04fc2dcd2": "DRSUAPI", "338cd001-2244-31f1-aaaa-900038001003": "WINREG",
    "12345678-1234-abcd-ef00-0123456789ab": "SPOOLSS", "3919286a-b10c-11d0-9ba8-00c04fd92ef5": "DSSETUP",
    "1ff70682-0a51-30e8-076d-740be8cee98b": "ATSVC", "6bffd098-a112-3610-9833-46c3f87e345a": "WKSSVC",
}
_KERBEROS_ERRORS = {
    6: "KRB5KDC_ERR_C_PRINCIPAL_UNKNOWN", 7: "KRB5KDC_ERR_S_PRINCIPAL_UNKNOWN",
    14: "KRB5KDC_ERR_ETYPE_NOSUPP", 18: "KRB5KDC_ERR_CLIENT_REVOKED", 23: "KRB5KDC_ERR_KEY_EXP",
    24: "KRB5KDC_ERR_PREAUTH_FAILED", 25: "KRB5KDC_ERR_PREAUTH_REQUIRED", 37: "KRB5KRB_AP_ERR_SKEW",
    52: "KRB5KRB_ERR_RESPONSE_TOO_BIG",
}
_LDAP_OPERATIONS = {
    0x60: "bindRequest", 0x61: "bindResponse", 0x42: "unbindRequest", 0x63: "searchRequest",
    0x64: "searchResEntry", 0x65: "searchResDone", 0x66: "modifyRequest", 0x67: "modifyResponse",
    0x68: "addRequest", 0x69: "addResponse", 0x4A: "delRequest", 0x6B: "delResponse", 0x50: "abandonRequest",
    0x73: "searchResRef", 0x77: "extendedReq", 0x78: "extendedResp",
}
_LDAP_RESULTS = {
    0: "success", 1: "operationsError", 14: "saslBindInProgress", 32: "noSuchObject",
    49: "invalidCredentials", 50: "insufficientAccessRights",
}
# fmt: on
_SMB_WITH_PATH = (0x75, 0xA2)
_SMB2_PATHS = {3: ("Tree", 72), 5: ("File", 112)}  # where a request holds its path's offset and length
_RPC_HEADER = re.compile(rb"\x05\x00[\x00-\x14].[\x00\x10]\x00\x00\x00", re.DOTALL)
_SMB_BODY = {0xFF: 60, 0xFE: 84}


def _wide_text(data: bytes) -> str:
    return printable(data.decode("utf-16-le", errors="replace"))


def _logon_user(message: bytes) -> str:
    """The account in an NTLM authentication, if the message holds one."""
    if (start := message.find(b"NTLMSSP\0\3\0\0\0")) < 0:
        return ""
    token = message[start:]
    domain, user = (_wide_text(token[little(token, at + 4, 4) :][: little(token, at)]) for at in (28, 36))
    return f", User: {domain}\\{user}"


def _exchange(command: str, is_response: int, status: int, message: bytes) -> str:
    if not is_response:
        return f"{command} Request{_logon_user(message)}"
    error = f"STATUS_{_STATUSES[status]}" if status in _STATUSES else f"0x{status:08x}"
    return f"{command} Response" + (f", Error: {error}" if status else "")


def smb(message: bytes) -> str:
    command = SMB_COMMANDS.get(message[8], f"Command 0x{message[8]:02x}")
    is_response, is_wide = message[13] & 0x80, message[15] & 0x80
    summary = _exchange(command, is_response, little(message, 9, 4), message)
    if message[8] not in _SMB_WITH_PATH or is_response:
        return summary
    if (start := message.find(b"\\", 39 + 2 * message[36])) < 0:  # past the parameter words
        return summary
    path = message[start:].decode("utf-16-le" if is_wide else "ascii", errors="replace").partition("\0")[0]
    return f"{summary}, Path: {printable(path)}"


def smb2(message: bytes) -> str:
    if message[4] != 0xFE:
        return "Encrypted SMB3" if message[4] == 0xFD else "Compressed SMB3"
    command, is_response = little(message, 16), message[20] & 1
    summary = _exchange(SMB2_COMMANDS.get(command, "Unknown"), is_response, little(message, 12, 4), message)
    if command in _SMB2_PATHS and not is_response:
        label, at = _SMB2_PATHS[command]
        summary += f" {label}: {_wide_text(message[4 + little(message, at) :][: little(message, at + 2)])}"
    return summary


def dcerpc(message: bytes) -> str | None:
    found = _RPC_HEADER.search(message, _SMB_BODY.get(message[4], 0))
    if not found:
        return None
    call = message[found.start() :]
    is_little = call[4] == 0x10

    def value(at: int, size: int) -> int:
        return int.from_bytes(field(call, at, size), "little" if is_little else "big")

    summary = f"{_RPC_TYPES.get(call[2], 'Call')}: call_id: {value(12, 4)}"
    if call[2] == 0:
        summary += f", opnum: {value(22, 2)}"
    elif call[2] in (11, 14):
        packed = field(call, 32, 16)
        interface = str(uuid.UUID(bytes_le=packed) if is_little else uuid.UUID(bytes=packed))
        summary += f", {_RPC_INTERFACES.get(interface, interface)}"
    return summary + _logon_user(call)


def _principal(tagged: bytes) -> str:
    return "/".join(text_of(part) for _, part in ber_children(dict(ber_children(tagged))[0xA1]))


def kerberos(message: bytes) -> str | None:
    message = message[4:] if message[0] == 0 else message
    if (summary := KERBEROS_MESSAGES.get(message[0])) is None:
        return None
    with suppress(LookupError):
        fields = dict(ber_values(ber_children(message)[0][1]))
        if message[0] == 0x7E:
            code = fields[0xA6][-1]
            return f"KRB Error: {_KERBEROS_ERRORS.get(code, code)}"
        if summary.endswith("REP"):
            return f"{summary} {_principal(fields[0xA4])}"
        body = dict(ber_children(fields[0xA4]))
        summary += f" {_principal(body[0xA1])}" if 0xA1 in body else ""
        summary += f" for {_principal(body[0xA3])}"
    return summary


def ldap(message: bytes) -> str | None:
    if message[0] != 0x30:
        return None
    parts = ber_children(message)
    (_, message_id), (operation, body) = parts[0], parts[1]
    if operation not in _LDAP_OPERATIONS:
        return None
    summary = f"{_LDAP_OPERATIONS[operation]}({int.from_bytes(message_id[:4])})"
    for tag, value in list(ber_values(body))[:2]:
        if tag == 0x0A and value:
            return f"{summary} {_LDAP_RESULTS.get(value[-1], f'result {value[-1]}')}"
        if tag == 0x04:
            return f'{summary} "{text_of(value) or "<ROOT>"}"'
    return summary


def rdp(message: bytes) -> str | None:
    if message[:2] != b"\3\0":
        return None
    if cookie := re.search(rb"Cookie: [^\r]*", message):
        return f"{text_of(cookie[0])}, Negotiate Request"
    return {0xE0: "Negotiate Request", 0xD0: "Negotiate Response"}.get(message[5])
